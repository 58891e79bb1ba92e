"""An origin table as the input of `export`, `gather`, `validate` and `adaptations`."""

import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import parse_tsv_rows, read_tsv_column, read_tsv_rows
from publishing_helpers import write_tsv
from pycldf import Dataset

from curate import api

ORIGINS = """\
word|gloss|part_of_speech|loan_probability|donor_lang|donor|donor_probability|donor_ipa|route|origin_source|count|reason
basi|bus|noun|0.9|en|bus|0.8|b ʌ s|en|model|4
hoteli|hotel|noun|1|en|hotel (n.)|1||fr en|dictionary|2
meza|table|noun|1|pt|mesa|1|m e z ɐ|pt|label|7
kalamu|pen|noun|0.8|ar|قلب|0.1|q a l b|ar|model|1
duka|shop|noun|0.7|||||| model|0
maji|water|noun|0.02|en|magic|0.01|m æ d͡ʒ ɪ k|en|model|9
0.|zeroth|adj||||||||0|unreadable"""
WORDS = ["basi", "hoteli", "meza", "kalamu", "duka", "maji", "0."]


@pytest.fixture
def origins(curate):
    return write_tsv("origins.tsv", ORIGINS, language="sw", speaker="Asha", note="private")


def index_rows(path, key="word"):
    return {row[key]: row for row in read_tsv_rows(path)}


def test_export_has_every_word_and_no_guess(curate, origins):
    curate("export", origins, "-o", "out.tsv")
    columns = ("origin_type", "donor_lang", "donor", "route", "origin_source")
    rows = {word: [row[name] for name in columns] for word, row in index_rows("out.tsv").items()}
    assert list(rows) == WORDS
    assert rows["meza"] == ["loan", "pt", "mesa", "pt", "label"]
    assert rows["kalamu"] == ["loan", "ar", "", "ar", "model"]
    assert rows["maji"] == ["native", "", "", "", "model"]
    assert rows["0."] == ["unknown", "", "", "", ""]
    curate("validate", "out.tsv")


@pytest.mark.parametrize("name", ["jsonl", "datapackage", "cldf", "lingpy"])
def test_user_columns_and_guesses_are_in_no_file(curate, origins, name):
    curate("export", origins, "--format", name, "--min-score", "0.75", "-o", "export/out")
    text = "".join(p.read_text("utf-8") for p in Path("export").rglob("*") if p.is_file())
    assert all(word in text for word in WORDS)
    assert not any(cell in text for cell in ("Asha", "private", "magic", "قلب"))
    assert read_tsv_column("export/out.rejected.tsv", "word") == ["duka"]


def test_cldf_is_valid_and_reads_back(curate, origins):
    curate("export", origins, "--format", "cldf", "--column", "speaker", "-o", "dataset")
    dataset = Dataset.from_metadata("dataset/cldf-metadata.json")
    assert dataset.validate()
    assert {row["ID"] for row in dataset["LanguageTable"]} == {"sw", "en", "pt", "ar", "fr"}
    forms = {row["ID"]: row for row in dataset["FormTable"]}
    assert (forms["6"]["Segments"][:2], forms["6"]["speaker"]) == (["m", "a"], "Asha")
    loans = [
        (row["Source_languoid"], forms.get(row["Source_Form_ID"], {}).get("Form"), row["route"])
        for row in dataset["BorrowingTable"]
    ]
    assert loans[1:4] == [("en", "hotel", "fr en"), ("pt", "mesa", "pt"), ("ar", None, "ar")]
    assert len(loans) == 5
    card = Path("dataset/README.md").read_text("utf-8")
    assert "2 origins are known, and 4 are a model's predictions" in card
    assert "| loan from English | 0 | 1 | 1 | 2 | 2 |" in card
    curate("gather", "dataset", "--pair", "pt-sw", "-o", "pairs.tsv")
    (row,) = read_tsv_rows("pairs.tsv")
    assert (row["donor"], row["part_of_speech"], row["origin_source"]) == ("mesa", "noun", "label")


def test_table_without_loans_exports_and_counts_nothing(curate):
    path = write_tsv(
        "origins.tsv", "word|loan_probability|donor_lang|donor\nmaji|0.1", language="sw"
    )
    curate("export", path, "--format", "cldf", "-o", "dataset")
    assert Dataset.from_metadata("dataset/cldf-metadata.json").validate()
    for options in ([], ["--digest"], ["--wide"]):
        assert parse_tsv_rows(curate("adaptations", path, *options).out) == []


def test_data_package_declares_the_origins_schema(curate, origins):
    curate("export", origins, "--format", "datapackage", "-o", "out")
    (resource,) = json.loads(Path("out/datapackage.json").read_bytes())["resources"]
    types = {field["name"]: field["type"] for field in resource["schema"]["fields"]}
    assert (resource["path"], types["loan_probability"]) == ("origins.csv", "number")


def test_per_pair_format_reports_its_selection(curate, origins):
    result = curate("export", origins, "--format", "wikipron", "-o", "out.tsv")
    assert "Selected en-sw only; excluded 2 loans" in result.err


def test_corrections_change_origins(curate, origins):
    corrections = write_tsv(
        "corrections.tsv",
        """donor|recipient|decision|origin|new_donor|gloss|note
        bus|basi|reject||||secret
        |meza||native
        |duka||ar|دكان|store
        |0.|remove""",
    )
    curate("export", origins, "--corrections", corrections, "-o", "out.tsv")
    rows = index_rows("out.tsv")
    assert (rows["basi"]["origin_type"], rows["basi"]["donor"]) == ("unknown", "")
    assert (rows["meza"]["origin_type"], rows["meza"]["donor"]) == ("native", "")
    names = ("donor_lang", "donor", "gloss", "origin_source")
    assert [rows["duka"][name] for name in names] == ["ar", "دكان", "store", "label"]
    assert read_tsv_column("out.rejected.tsv", "word") == ["0."]


def test_gather_keeps_origin_columns_under_their_names(curate):
    path = write_tsv("origins.tsv", ORIGINS, language="sw")
    assert "renamed" not in curate("gather", path, "--pair", "en-sw", "-o", "pairs.tsv").err
    curate("align", "pairs.tsv", "-o", "aligned.tsv")
    row = index_rows("aligned.tsv", "recipient")["hoteli"]
    assert (row["donor"], row["count"], row["route"]) == ("hotel", "2", "fr en")
    assert row["donor_ipa_source"] == "cmudict"
    assert "Omitted" not in curate("export", "aligned.tsv", "-o", "out.tsv").err


def test_gather_and_align_succeed_without_rows(curate, origins):
    curate("gather", origins, "--pair", "ar-sw", "-o", "pairs.tsv")
    curate("align", "pairs.tsv", "-o", "aligned.tsv")
    assert read_tsv_rows("aligned.tsv") == []
    assert read_tsv_column("pairs.rejected.tsv", "recipient") == WORDS


@pytest.mark.parametrize(
    ("column", "value"),
    [("loan_probability", "1.5"), ("origin_source", "guess"), ("route", "fr pt"), ("count", "x")],
)
def test_validate_reports_invalid_cell(column, value):
    row = {"word": "basi", "loan_probability": "0.9", "donor_lang": "en", "donor": "bus"}
    assert api.validate(pd.DataFrame([row])).empty
    assert api.validate(pd.DataFrame([row | {column: value}]))["column"].tolist() == [column]


def test_adaptations_has_every_donor_and_accounts_for_every_row(curate, origins):
    curate("adaptations", origins, "-o", "counts.tsv")
    assert set(read_tsv_column("counts.tsv", "donor_lang")) == {"en", "pt"}
    assert sorted(read_tsv_column("counts.rejected.tsv", "recipient")) == sorted(WORDS[3:])
    assert "donor_lang" not in curate("adaptations", origins, "--pair", "pt-sw").out
