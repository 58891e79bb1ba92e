"""Exports contain no private column or unquotable sentence, and text remains text."""

import csv
import gzip
import hashlib
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file
from publishing_helpers import write_tsv
from pycldf import Dataset

from curate import api
from curate.core.atomic import list_files
from curate.datasets.fetch.registry import RegistryEntry, RegistryFile
from curate.datasets.provenance import quoting, sentence_digests
from curate.formats.bitext.corpora import find_bitexts
from curate.formats.tables.manifest import read_manifest

FIELD_LIST = """donor|recipient|gloss|kind|donor_ipa|Speaker|phone|place
bus|バス|bus|loan|b ʌ s|PRIVATE Amina|PRIVATE 0712|PRIVATE Lamu
cup|カップ|cup|name|k ʌ p|PRIVATE Juma|PRIVATE 0713|PRIVATE Pate
map|マップ|map|loan|m æ p|PRIVATE Juma|PRIVATE 0713|PRIVATE Pate"""
FORMULAS = ["=1+1", "+1+1", "-saidia", "@SUM(A1)", '=HYPERLINK("x","y")']
SENTENCES = {"es": ["Un gato duerme.", "Un perro ladra."], "en": ["A cat naps.", "A dog barks."]}


def write_pairs(text):
    return write_tsv("pairs.tsv", text, donor_lang="en", recipient_lang="ja")


def read_exported_text(directory):
    """Return the decoded content of every file under `directory`."""
    texts = []
    for file in list_files(Path(directory)):
        if file.suffix == ".parquet":
            texts.append(pd.read_parquet(file).to_csv())
        elif zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                texts += [archive.read(name).decode() for name in archive.namelist()]
        else:
            texts.append(file.read_text("utf-8"))
    return "\n".join(texts)


@pytest.mark.parametrize(
    "format_name", ["tsv", "parquet", "jsonl", "xlsx", "datapackage", "hf", "cldf"]
)
def test_user_columns_and_review_notes_are_omitted_from_every_file(curate, format_name):
    write_tsv("decisions.tsv", "donor|recipient|decision|note\nmap|マップ|reject|PRIVATE remark")
    options = ("--format", format_name, "--kind", "loan", "--corrections", "decisions.tsv")
    result = curate("export", write_pairs(FIELD_LIST), *options, "-o", f"out/set.{format_name}")
    text = read_exported_text("out")
    assert "カップ" in text and "マップ" in text
    assert "PRIVATE" not in text and "Speaker" not in text
    assert "Speaker, phone, place" in result.err and "--column" in result.err


@pytest.mark.parametrize(
    ("options", "expected"),
    [(["--column", "speaker"], ["Speaker"]), (["--all-columns"], ["Speaker", "phone"])],
)
def test_user_columns_are_exported_on_request(curate, options, expected):
    curate("export", write_pairs(FIELD_LIST), "--kind", "loan", *options, "-o", "out.tsv")
    for path in ("out.tsv", "out.rejected.tsv"):
        assert [name for name in read_tsv_rows(path)[0] if name in ("Speaker", "phone")] == expected


def test_unknown_requested_column_is_a_usage_error(curate):
    result = curate("export", write_pairs(FIELD_LIST), "--column", "fone", "-o", "x.tsv", status=2)
    assert "did you mean 'phone'" in result.err


def test_detect_output_omits_user_columns(curate):
    text = """word|language|loan_probability|donor_lang|donor|Speaker
    basi|sw|0.9|en|bus|PRIVATE
    maji|sw|0.1|en|match|PRIVATE"""
    curate("export", write_tsv("origins.tsv", text), "--format", "cldf", "-o", "out/set")
    assert "maji" in read_exported_text("out") and "PRIVATE" not in read_exported_text("out")


@pytest.mark.parametrize(("format_name", "source"), [("cldf", ""), ("datapackage", "/pairs.csv")])
def test_csv_has_no_formula_and_round_trips(curate, format_name, source):
    rows = "".join(f"\n{text}|{text}|{text}|x" for text in FORMULAS)
    table = write_pairs(f"donor|recipient|gloss|=title{rows}")
    curate("export", table, "--format", format_name, "--all-columns", "-o", "set")
    for file in Path("set").glob("*.csv"):
        for row in csv.reader(file.read_text("utf-8").splitlines()):
            assert [cell for cell in row if cell.startswith(tuple("=+-@"))] == []
    restored = api.gather(f"set{source}", "en-ja").kept
    assert restored["gloss"].tolist() == restored["donor"].tolist() == FORMULAS
    assert "=title" in restored
    if format_name == "cldf":
        wordlist = Dataset.from_metadata("set/cldf-metadata.json")
        assert [row["Name"] for row in wordlist["ParameterTable"]] == FORMULAS


def test_bibtex_fields_are_escaped(curate):
    credit = r"Smith & Jones_2024, 100% #1 {$~^\ Ñ"
    curate("export", write_pairs(FIELD_LIST), "--format", "cldf", "--credit", credit, "-o", "set")
    (source,) = Dataset.from_metadata("set/cldf-metadata.json").sources
    assert source["note"].startswith(
        r"Smith \& Jones\_2024, 100\% \#1 \textbraceleft{}\$\textasciitilde{}"
        r"\textasciicircum{}\textbackslash{} Ñ"
    )


def test_cldf_column_names_are_meaningful_and_unique(curate):
    table = write_pairs("donor|recipient|source|ID|my note|my/note|Ауыл|?\nbus|バス|x:1|a|b|c|d|e")
    curate("export", table, "--format", "cldf", "--all-columns", "-o", "set")
    wordlist = Dataset.from_metadata("set/cldf-metadata.json")
    assert wordlist.validate()
    (row,) = wordlist["BorrowingTable"]
    expected = ["source_location", "user_ID", "my_note", "user_my_note", "Ауыл", "column"]
    assert [row[name] for name in expected] == ["x:1", *"abcde"]


def test_excerpt_of_flores_is_not_quoted(curate, tmp_path, monkeypatch):
    monkeypatch.setattr(sentence_digests, "_DIGEST_TABLE_PATH", tmp_path / "digests.tsv")
    monkeypatch.setattr(
        sentence_digests, "_load_digests", sentence_digests._load_digests.__wrapped__
    )
    sentence_digests.write_digest_table([write_file(tmp_path / "flores.es", "Un gato duerme.\n")])
    table = write_pairs(
        """donor|recipient|example|example_place
        cat|gato|un gato duerme .|wiki.es:1
        dog|perro|Un perro ladra.|wiki.es:2"""
    )
    curate("export", table, "-o", "out.tsv")
    assert read_tsv_column("out.tsv", "example") == ["", "Un perro ladra."]


@pytest.fixture
def toy_benchmark(monkeypatch):
    """Register the Spanish `SENTENCES` as an unquotable data set."""
    content = "".join(f"{line}\n" for line in SENTENCES["es"]).encode()
    blob = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    files = (RegistryFile("toy.es", git_blob=blob),)
    entry = RegistryEntry(title="Toy", base="unused", files=files, unquotable=("toy.*",))
    monkeypatch.setattr(quoting, "load_registry", lambda: {"toy": entry})


@pytest.mark.parametrize("layout", ["plain", "gzip-crlf", "columns", "different"])
def test_unquotable_data_set_is_identified_by_checksum(tmp_path, toy_benchmark, layout):
    if layout == "columns":
        rows = [tuple(SENTENCES), *zip(*SENTENCES.values(), strict=True)]
        write_file(tmp_path / "wiki[1].tsv", "".join("\t".join(row) + "\n" for row in rows))
    for code, lines in () if layout == "columns" else SENTENCES.items():
        if layout == "gzip-crlf":
            (tmp_path / f"Wiki.{code}.gz").write_bytes(gzip.compress("\r\n".join(lines).encode()))
        else:
            suffix = "!" if layout == "different" else ""
            write_file(tmp_path / f"wiki.{code}", "\n".join(lines) + suffix)
    (bitext,) = find_bitexts([tmp_path], [("es", "en")], ("es", "en"))["es", "en"]
    assert quoting.is_quotable(bitext) == (layout == "different")


def test_mined_table_records_renamed_unquotable_files(curate, toy_benchmark):
    paths = [write_file(f"wiki.{code}", "\n".join(lines)) for code, lines in SENTENCES.items()]
    curate("mine-bitext", *paths, "--pair", "en-es", "-o", "mined.tsv")
    (source,) = (item for item in read_manifest(Path("mined.tsv")).sources if item.name == "Toy")
    assert source.unquotable == ("toy.*", "wiki.en", "wiki.es")


def test_published_flores_is_identified(shared, tmp_path):
    for code in ("es", "th"):
        content = (shared / "bitext" / "flores" / f"flores.{code}.gz").read_bytes()
        (tmp_path / f"wiki.{code}.gz").write_bytes(content)
    (bitext,) = find_bitexts([tmp_path], [("es", "th")], ("es", "th"))["es", "th"]
    assert not quoting.is_quotable(bitext)
    assert all(sentence_digests.is_flores_sentence(text) for _, text, _ in bitext.read())
