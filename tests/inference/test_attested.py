"""`predict` and `explain` on the words that a model was trained on, for both kinds of model."""

import zlib

import pandas as pd
import pytest
from helpers import parse_tsv_rows, run_python, write_file

from curate import api
from curate.core.archive import load_archive
from curate.publishing.export.grammar import render_html_tableaux

PRIVATE_TEXT = "Mwanaisha0755"
COLUMNS = ["donor", "donor_ipa", "recipient", "count", "split"]
ROWS = [
    ("كِتَاب", "k i t aː b", "kitabu", 1, "train"),
    ("قَبْلَ", "q a b l a", "kabla", 1, "train"),
    ("خَبَر", "x a b a r", "kabari", 1, "train"),
    ("خَبَر", "x a b a r", "habari", 9, "train"),
    ("قَلَم", "q a l a m", "kalamu", 1, "train"),
    ("سَفَر", "s a f a r", "safari", 1, "train"),
    ("عَافِيَة", "ʕ aː f i j a", "afya", 1, "train"),
    ("سَمَك", "s a m a k", "samaki", 1, "test"),
]


@pytest.fixture(scope="module")
def table():
    private_columns = dict.fromkeys(["gloss", "note", "source", "example", "speaker"], PRIVATE_TEXT)
    rows = pd.DataFrame(ROWS, columns=COLUMNS)
    return api.align(rows.assign(donor_lang="ar", recipient_lang="sw", **private_columns)).kept


@pytest.fixture(scope="module")
def model_paths(table, tmp_path_factory):
    directory = tmp_path_factory.mktemp("attested")
    entries = "".join(f"{donor}\t{ipa}\n" for donor, ipa, *_ in ROWS)
    lexicons = {
        "ar": write_file(directory / "ar.tsv", entries),
        "sw": write_file(directory / "sw.tsv", "kitabu\tk i t a b u\n"),
    }
    api.train_mlp(table, preset="paper", settings={"epochs": 2}).model.save(directory / "mlp")
    api.train_ot(table, preset="paper", uniform=True, lexicons=lexicons).model.save(
        directory / "ot"
    )
    return {kind: directory / kind for kind in ("mlp", "ot")}


@pytest.fixture(params=["mlp", "ot"])
def model(request, model_paths):
    return model_paths[request.param]


def predict_marked(model, words, **options):
    answers = api.predict(model, words, **options)
    return list(zip(answers["answer"], answers["attested"], strict=True))


def test_attested_loanwords_come_first_by_count(model):
    answers = predict_marked(model, "خَبَر", top=5)
    assert answers[:2] == [("habari", True), ("kabari", True)]
    assert not any(is_attested for _, is_attested in answers[2:])
    assert len(dict(answers)) == len(answers) == 5
    assert predict_marked(model, "خَبَر", script="ipa")[0][0].startswith("h a")


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("كتاب", True),
        ("كِتاب", True),
        ("كتاب /kitaːb/", True),
        ("كُتَّاب", False),
        ("كتاب /kuttaːb/", False),
        ("/kitaːb/", False),
        ("سَمَك", False),
    ],
)
def test_only_the_training_word_is_attested(model, word, expected):
    assert api.predict(model, word)["attested"].tolist() == [expected]


def test_phrases_use_attested_words(model):
    assert predict_marked(model, "كتاب سفر") == [("kitabu safari", True)]
    ((predicted, _),) = predict_marked(model, "سَمَك")
    assert predict_marked(model, "كتاب سَمَك") == [(f"kitabu {predicted}", False)]


def test_katakana_phrases_have_no_spaces_and_initialisms_are_distinct():
    words = {"donor": ["coffee", "cup", "us"], "recipient": ["コーヒー", "カップ", "アス"]}
    pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    model, _ = api.train_mlp(pairs, preset="paper", settings={"epochs": 2})
    assert predict_marked(model, ["Coffee cup", "coffee-cup"]) == [("コーヒーカップ", True)] * 2
    assert api.predict(model, ["Us", "US"])["attested"].tolist() == [True, False]


def test_option_and_scores_use_only_the_models_own_answers(curate, model_paths, table):
    model, rows = model_paths["mlp"], table[table["split"] == "train"]
    own_rows = parse_tsv_rows(curate("predict", model, *rows["donor"], "--no-attested").out)
    assert {row["attested"] for row in own_rows} == {"false"}
    pairs = set(zip(rows["donor"], rows["recipient"], strict=True))
    correct_words = {row["word"] for row in own_rows if (row["word"], row["answer"]) in pairs}
    expected = 100 * len(correct_words) / rows["donor"].nunique()
    assert expected < 100
    assert api.evaluate(model, table, split="train")["accuracy"] == pytest.approx(expected, abs=0.1)


def test_saved_answers_are_valid(curate, model):
    curate("predict", model, "كتاب", "سَمَك", "123", "-o", "answers.tsv")
    curate("validate", "answers.tsv")


def test_model_stores_no_other_column(model):
    contents = [model.read_bytes()]
    for array in load_archive(model).arrays.values():
        if array.tobytes().startswith(zlib.compress(b"")[:1]) and array.dtype == "uint8":
            contents.append(zlib.decompress(array.tobytes()))
    stored = b"".join(contents)
    assert b"habari" in stored
    assert PRIVATE_TEXT.lower().encode() not in stored.lower()
    assert b"samaki" not in stored


def test_explain_uses_the_training_pronunciation(model):
    assert "/qabla/" in api.explain(model, "قَبْلَ").replace(" ", "")
    by_spelling, by_ipa = (
        api.predict(model, word, top=3, attested=False) for word in ("قَبْلَ", "قَبْلَ /qabla/")
    )
    assert by_spelling["answer"].tolist() == by_ipa["answer"].tolist()


def test_explain_and_report_show_the_same_tableau(model_paths, table):
    model = api.load_model(model_paths["ot"])
    expected = render_html_tableaux(model, table[table["recipient"] == "kabla"])
    assert api.explain(model, "قَبْلَ", format="html") == expected


@pytest.mark.parametrize(
    ("word", "script"), [("computer", "Latin"), ("café", "Latin"), ("книга", "Cyrillic")]
)
def test_word_in_another_script_has_no_answer(curate, model, word, script):
    result = curate("predict", model, word)
    assert parse_tsv_rows(result.out)[0]["answer"] == ""
    message = f"expected Arabic script or /IPA/; got {script} script"
    assert message in result.err
    assert message in curate("explain", model, word, status=1).err


def test_romanisation_is_read_if_scholarly_or_used_in_training(model_paths):
    assert api.predict(model_paths["mlp"], "kitāb")["answer"].item()
    pairs = pd.DataFrame({"donor": ["kitab", "safar"], "recipient": ["kitabu", "safari"]})
    model, _ = api.train_mlp(api.gather(pairs, "ar-sw").kept, preset="paper")
    assert api.predict(model, "sabab")["answer"].item()


@pytest.mark.parametrize("header", ["", "word\n"])
@pytest.mark.parametrize(
    "lines", [["/ʕ aː f i j a/"], ["[k i t aː b]", "كتاب", "/q a l a m/", "سفر /s a f a r/"]]
)
def test_ipa_lines_of_input_match_arguments(curate, model, header, lines):
    path = write_file("words.txt", header + "\n".join(lines))
    assert curate("predict", model, "--input", path).out == curate("predict", model, *lines).out


def test_repeated_queries_load_the_model_once_and_switch_to_compiled_kernels(model_paths):
    script = """
import sys
from curate import api
from curate.training import model
paths, load_model = [], model.load_model
model.load_model = lambda path: paths.append(path) or load_model(path)
results = [(api.predict(sys.argv[1], "/samak/", top=3), "numba" in sys.modules) for _ in range(5)]
(first, was_compiled), (last, is_compiled) = results[0], results[-1]
assert (len(paths), was_compiled, is_compiled) == (1, False, True)
assert first["answer"].equals(last["answer"]) and (first["cost"] - last["cost"]).abs().max() < 1e-3
"""
    result = run_python("-c", script, str(model_paths["mlp"]))
    assert result.returncode == 0, result.stderr.decode()


def test_replaced_model_file_is_reloaded(model_paths, tmp_path):
    for source in model_paths.values():
        (tmp_path / "model").write_bytes(source.read_bytes())
        assert api.explain(tmp_path / "model", "كتاب") == api.explain(source, "كتاب")
