import json
import re
from pathlib import Path

import pandas as pd
import pytest
from helpers import parse_tsv_rows, read_tsv_column, write_file
from hypothesis import given, settings, strategies as st
from scipy.stats import binomtest

from curate import api
from curate.cli.recipes.recipe import RecipeStep
from curate.cli.summary import print_summary
from curate.errors import DataError, UsageError

ORIGIN_TABLE = """\
word|gloss|loan_probability|donor_lang|base|form_of|origin_source
kitap|book|1.0|ar|||dictionary
kitap|scripture|0.9|ar|||model
kitapçı|bookseller|0.1|ar|kitap||model
kitaplar|book|0.8|ar||kitap|model
su|water|0.2|fa|||model
tren|train|0.5|fr|||model
pilav|pilaf|0.7||||model
???|||||||
""".replace("|", "\t")


def get_counts(summary):
    return dict(zip(summary.table["origin"], summary.table["count"], strict=True))


@pytest.fixture
def origins(curate):
    return write_file("origins.tsv", ORIGIN_TABLE)


def test_counts_each_word_family_once(curate, origins):
    result = curate("summarize", origins)
    columns = ("origin", "count", "total", "predicted_count")
    assert [tuple(map(row.get, columns)) for row in parse_tsv_rows(result.out)] == [
        ("native", "1", "4", "1"),
        ("ar", "1", "4", "0"),
        ("fr", "1", "4", "1"),
        ("loan", "1", "4", "1"),
    ]
    assert "No semantic field: 1 of 4 words, and 1 of 3 loans" in result.err


def test_uncounted_rows_are_saved_with_reasons(curate, origins):
    curate("summarize", origins, "-o", "summary.tsv")
    assert read_tsv_column("summary.rejected.tsv", "reason") == [
        "repeated word",
        "derivative",
        "inflected or variant form",
        "no origin",
    ]
    assert json.loads(Path("summary.tsv.manifest.json").read_text("utf-8"))["kept"] == 4


@pytest.mark.parametrize(
    ("words", "bases", "expected"),
    [("bc", "aa", 1), ("cba", "ba ", 1), ("cb", "ba", 1), ("abc", "bab", 1), ("ab", "ab", 2)],
    ids=["absent base", "chain", "chain to absent base", "cycle", "own base"],
)
def test_family_is_counted_once(words, bases, expected):
    table = pd.DataFrame({"word": list(words), "base": list(bases), "origin": "native"})
    assert get_counts(api.summarize(table)) == {"native": expected}


ROW = st.tuples(*map(st.sampled_from, ("abcd", ("sw", "tr"), "xy", ("native", "ar", "loan"))))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(ROW, min_size=1, max_size=30), st.booleans())
def test_counts_equal_pandas_group_by(rows, all_rows):
    table = pd.DataFrame(rows, columns=["word", "language", "layer", "origin"])
    keys = ["language", "layer", "origin"]
    groups = table.groupby(keys)["word"]
    counts = api.summarize(table, by=keys[:2], all_rows=all_rows).table
    expected = groups.size() if all_rows else groups.nunique()
    assert counts.set_index(keys)["count"].to_dict() == expected.to_dict()


def test_intervals_equal_scipy_wilson_intervals():
    counts = api.summarize(pd.DataFrame({"origin": ["ar"] * 3 + ["native"] * 17})).table
    for row in counts.to_dict("records"):
        expected = binomtest(row["count"], 20).proportion_ci(method="wilson")
        assert (row["share_low"], row["share_high"]) == pytest.approx(expected, abs=1e-4)


def test_list_with_only_an_origin_column(curate):
    labels = ["Arabic", "ar", "Proto-Bantu", "2. probably borrowed", "3. perhaps borrowed", "?"]
    path = write_file("list.csv", "\n".join(["Origin", *labels]))
    assert get_counts(api.summarize(path)) == {"native": 1, "ar": 2, "Proto-Bantu": 1, "loan": 1}


def test_numeric_groups_are_sorted_by_magnitude():
    table = pd.DataFrame({"origin": "ar", "count": ["10", "", "9"]})
    assert api.summarize(table, by="count").table["user_count"].tolist() == ["9", "10", "(none)"]


@pytest.mark.parametrize(
    ("gloss", "part_of_speech", "concept", "field"),
    [
        ("a camel (animal)", "", "CAMEL", "Animals"),
        ("fly", "noun", "FLY (INSECT)", "Animals"),
        ("to fly", "", "FLY (MOVE THROUGH AIR)", "Motion"),
        ("to be thirsty", "verb", "THIRSTY", "Food and drink"),
        ("vanadium", "noun", "", ""),
        ("a small wooden canoe with a sail", "noun", "", "Motion"),
        ("Turkey", "name", "", ""),
        ("thank you", "", "", ""),
        ("a generous person", "noun", "", ""),
        ("plural of camel", "noun", "", ""),
        ("camel, shirt", "noun", "", ""),
        ("(", "", "", ""),
    ],
)
def test_concept_and_field_of_gloss(gloss, part_of_speech, concept, field):
    table = pd.DataFrame({"gloss": [gloss], "part_of_speech": part_of_speech, "origin": "ar"})
    row = api.summarize(table).rows.kept.iloc[0]
    assert (row["concepticon_gloss"], row["semantic_field"]) == (concept, field)


@pytest.mark.parametrize(
    ("columns", "gloss_language", "expected"),
    [
        ({"gloss": ["camel", "dog"], "semantic_field": ["Trade", ""]}, "en", ["Trade", "(none)"]),
        ({"concepticon_id": [1277, None]}, "en", ["The body", "(none)"]),
        ({"gloss": ["pie"]}, "es", ["The body"]),
    ],
)
def test_sources_of_fields(columns, gloss_language, expected):
    table = pd.DataFrame(columns).assign(origin="ar")
    summary = api.summarize(table, by="semantic_field", gloss_language=gloss_language)
    assert summary.table["semantic_field"].tolist() == expected


def test_latex_is_escaped_and_rectangular(curate):
    write_file("list.tsv", "origin\tlayer\nar\tR&D_1\nfr\tR&D_1\nnative\t[old]\n")
    text = curate("summarize", "list.tsv", "--by", "layer", "--format", "latex").out
    assert r"R\&D\_1 & 2 & 2 & 100.0 & 34.2--100.0 & 1 & 1 \\" in text
    assert "\n{[}old] & 1 & 0 &" in text and r"\begin{tabular}{lrrrrrr}" in text
    assert not re.search(r"(?<!\\)%", text.partition("\n")[2])


def test_html_is_escaped_and_has_a_chart(curate):
    table = pd.DataFrame({"origin": ["ar", "native"], "layer": "<b>$x^$"})
    api.summarize(table, "summary.html", by="layer", plots=["pdf"])
    page = Path("summary.html").read_text("utf-8")
    assert "&lt;b&gt;" in page and "<td>50.0</td>" in page and "data:image/svg+xml" in page
    assert Path("summary.chart.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        ("word\nsu\n", [], 1, "run `curate detect`"),
        ("word\torigin\nsu\t\n", [], 1, "no row has a value"),
        ("origin\nar\nnativve\n", [], 1, "list.tsv:3:origin: 'nativve'"),
        ("loan_probability\n85\n", [], 1, "list.tsv:2:loan_probability"),
        ("origin\tlayer\nar\tx\n", ["--by", "layr"], 2, "layer"),
        ("origin\nar\n", ["--by", "semantic_field"], 2, "requires a gloss column"),
        ("origin\nar\n", ["--plots", "pdf"], 2, "--plots requires an output"),
        ("origin\nar\n", ["--format", "docx"], 2, "latex"),
    ],
)
def test_invalid_input(curate, text, options, status, message):
    path = write_file("list.tsv", text)
    assert message in curate("summarize", path, *options, status=status).err


def test_invalid_python_arguments():
    with pytest.raises(UsageError, match="DataFrame or a path; got list"):
        api.summarize(["ar"])
    with pytest.raises(DataError, match="loan_probability or origin"):
        api.summarize(pd.DataFrame({"word": ["su"]}))


def test_run_prints_shares_and_loans(curate, capsys):
    path = write_file(
        "origins.tsv",
        "word\tgloss\tloan_probability\tdonor_lang\tdonor\tdonor_probability\n"
        "tren\ttrain\t0.9\tfr\ttrain\t0.9\n"
        "gişe\tcounter\t0.9\tfr\tgîte\t0.1\n"
        "su\twater\t0.1\tfr\tsous\t0.3\n",
    )
    print_summary([(RecipeStep(1, "detect", [], path, False, [], None), "unchanged")])
    output = capsys.readouterr().out
    assert re.search(r"French +2 +66\.7", output)
    assert re.search(r"tren +French +train", output)
    assert "gîte" not in output and "sous" not in output
