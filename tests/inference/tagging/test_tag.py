import gzip
import io
import json
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from curate import api
from curate.errors import DataError, UsageError
from curate.inference.tagging import readers, word_types

COLUMNS = [
    "line",
    "start",
    "end",
    "token",
    "lemma",
    "label",
    "donor_lang",
    "donor",
    "loan_probability",
]
SENTENCE = "Mtoto na Juma wana kitabu."
CONLLU = (
    "# sent_id = a\n"
    "1-2\tnaye\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tna\tna\tADP\t_\t_\t3\tcase\t_\t_\n"
    "2\tye\tyeye\tPRON\t_\t_\t3\tnmod\t_\t_\n"
    "3\tkitabu\tkitabu\tNOUN\t_\t_\t0\troot\t_\tSpaceAfter=No\n"
    "3.1\tni\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "4\t.\t.\tPUNCT\t_\t_\t3\tpunct\t_\t_\n\n"
)


def build_model(directory, language, words):
    donor_file, path = directory / "ar.tsv", directory / f"{language}.model"
    donor_file.write_text("word\tgloss\tipa\nكتاب\tbook\tk i t aː b\n", "utf-8")
    origins = ["ar" if word == "kitabu" else "native" for word in words]
    glosses = ["book" if word == "kitabu" else "thing" for word in words]
    table = pd.DataFrame({"word": words, "gloss": glosses, "origin": origins})
    api.detect(table, language=language, donors={"ar": donor_file}, save=path)
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    words = ["kitabu", "mtoto", "maji", "na", "wana", "ng'ombe", "n'", "mti", "nyumba", "to"]
    return build_model(tmp_path_factory.mktemp("tag"), "sw", words)


def get_labels(model, text):
    return " ".join(api.tag(model, [text])["label"])


def read_tsv(text):
    return pd.read_csv(io.StringIO(text), sep="\t", quoting=3, dtype=str, na_filter=False)


def test_table_has_offsets_and_origins(model):
    table = api.tag(model, ["", "😀 Maji, 12 kitabu"])
    assert list(table) == COLUMNS
    assert table[COLUMNS[:-1]].to_numpy().tolist() == [
        [2, 2, 6, "Maji", "maji", "native", "", ""],
        [2, 11, 17, "kitabu", "kitabu", "loan", "ar", "كتاب"],
    ]
    assert (table["loan_probability"] >= 0.5).tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mtoto na Juma. Kitabu", "native native name loan"),
        ("Juma Hamisi na maji", "name name native native"),
        ("Juma na maji. mtoto na Juma", "name native native native native name"),
        ("MTOTO NA KITABU", "native native loan"),
        ("mtoto na UNESCO", "native native name"),
        ("mtoto to maji", "native native native"),
        ("mtoto should want to know this maji", "native " + "foreign " * 5 + "native"),
        ("mtoto λόγος", "native foreign"),
        ("mtoto na Out of this", "native native name name name"),
    ],
)
def test_context_decides_names_and_code_switching(model, text, expected):
    assert get_labels(model, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ng’ombe n'kitabu", ["ng’ombe", "n'", "kitabu"]),
        ("maji https://example.org/mti a@example.org mti", ["maji", "mti"]),
        ("ki\u00adtabu mti-maji", ["ki\u00adtabu", "mti", "maji"]),
        ("12 … !", []),
    ],
)
def test_tokenisation(model, text, expected):
    assert api.tag(model, [text])["token"].tolist() == expected


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.text("aN’'\u00ad\u0301 .\n\0@1😀ก", max_size=20), max_size=6))
def test_offsets_select_the_token(model, lines):
    table = api.tag(model, lines)
    selected = [lines[row.line - 1][row.start : row.end] for row in table.itertuples()]
    assert selected == table["token"].tolist()


def test_batches_and_cache_eviction_keep_the_rows(model, monkeypatch):
    lines = [SENTENCE, "", "12", "maji kitabu", SENTENCE]
    expected = api.tag(model, lines)
    monkeypatch.setattr(readers, "_BATCH_CHARACTERS", 1)
    monkeypatch.setattr(word_types, "_MAX_CACHED_TYPE_COUNT", 2)
    pd.testing.assert_frame_equal(api.tag(model, lines), expected)


def test_command_writes_table_and_summary(curate, model):
    Path("text.txt").write_text("Kitabu maji kitabu\nmaji\n")
    printed = curate("tag", model, "text.txt")
    curate("tag", model, "text.txt", "-o", "tags.tsv")
    assert Path("tags.tsv").read_text("utf-8") == printed.out
    assert read_tsv(printed.out)["line"].tolist() == ["1", "1", "1", "2"]
    assert "50.0%" in printed.err
    summary = read_tsv(Path("tags.summary.tsv").read_text()).to_numpy().tolist()
    assert summary == [
        ["native", "", "2", "0.5", "1", "0.5"],
        ["loan", "ar", "2", "0.5", "1", "0.5"],
    ]


def test_json_lines_match_plain_text(model, tmp_path):
    path = tmp_path / "text.jsonl.gz"
    path.write_bytes(gzip.compress(b"\n" + json.dumps({"body": SENTENCE}).encode()))
    expected = api.tag(model, ["", SENTENCE])
    pd.testing.assert_frame_equal(api.tag(model, path, text_field="body"), expected)


def test_conllu_input_keeps_its_annotation(model, tmp_path):
    source, output, retagged = (tmp_path / name for name in ("in", "a.conllu", "b.conllu"))
    source.write_text(CONLLU * 2)
    table = api.tag(model, source, conllu=output)
    assert table[COLUMNS[:4]].to_numpy().tolist()[2:] == [[2, 0, 4, "naye"], [2, 5, 11, "kitabu"]]
    rows = output.read_text("utf-8").splitlines()
    assert [row.split("\t")[:9] for row in rows] == [
        row.split("\t")[:9] for row in (CONLLU * 2).splitlines()
    ]
    assert "\tSpaceAfter=No|Origin=loan|DonorLang=ar|Donor=كتاب|" in rows[4]
    api.tag(model, output, conllu=retagged)
    assert retagged.read_bytes() == output.read_bytes()


def test_conllu_output_round_trips(model, tmp_path):
    path = tmp_path / "out.conllu"
    expected = api.tag(model, [SENTENCE, "(maji, 3.5) mti!"], conllu=path)
    pd.testing.assert_frame_equal(api.tag(model, path), expected)


def test_html_escapes_and_highlights(model, tmp_path):
    text, path = '<script>kitabu</script> & "maji"', tmp_path / "page.html"
    api.tag(model, [text], html=path)
    elements, data, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: elements.append((name, dict(attributes)))
    parser.handle_data = data.append
    parser.feed(path.read_text("utf-8"))
    assert text in "".join(data)
    assert "script" not in dict(elements)
    assert any(name == "mark" and "كتاب" in values["title"] for name, values in elements)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "maji"}\n{"text": ', "a.jsonl:2: invalid JSON"),
        ("a.jsonl", "[1]", "a.jsonl:1: expected a JSON object"),
        ("a.jsonl", '{"body": "maji"}', "set --text-field. The record's fields are: body"),
        ("a.conllu", "# c\n1\tmaji\n", "a.conllu:2: expected 10 tab-separated"),
        ("a.conllu", "x" + "\t_" * 9, "a.conllu:1: invalid CoNLL-U ID 'x'"),
        ("a.conllu", CONLLU[:-1] * 2, "a.conllu:9: expected a blank line"),
    ],
)
def test_invalid_input_writes_nothing(curate, model, name, content, message):
    Path(name).write_text(content)
    result = curate("tag", model, name, "-o", "tags.tsv", "--html", "page.html", status=1)
    assert message in result.err
    assert not Path("tags.tsv").exists()
    assert not Path("page.html").exists()


def test_invalid_arguments(model, tmp_path):
    path = tmp_path / "text.conllu"
    path.write_text(CONLLU)
    with pytest.raises(UsageError, match="would replace the input"):
        api.tag(model, path, conllu=path)
    with pytest.raises(DataError, match="text:2: expected a string; got float"):
        api.tag(model, ["maji", float("nan")])
