"""Each export format is read back with the tool that it targets."""

import inspect
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file
from hypothesis import given, settings, strategies as st
from publishing_helpers import SPECIAL_STRINGS, write_scored_pairs, write_special_string_pairs

from curate import api
from curate.core.atomic import compute_checksum
from curate.errors import UsageError
from curate.publishing.export.formats import FORMATS

OUTPUTS = {
    "tsv": "out.tsv",
    "parquet": "out.parquet",
    "jsonl": "out.jsonl",
    "xlsx": "out.xlsx",
    "cldf": "out",
    "datapackage": "out",
    "hf": "out",
    "lingpy": "out.tsv",
    "wikipron": "out.tsv",
    "three-group": "out.npz",
}
ROUND_TRIP_FORMATS = ["tsv", "parquet", "jsonl", "xlsx", "cldf"]


@pytest.fixture
def export_as(curate):
    def export(form, output=None):
        curate("export", table, "--format", form, "--all-columns", "-o", output or OUTPUTS[form])
        return Path(output or OUTPUTS[form])

    table = write_special_string_pairs(curate)
    return export


@pytest.mark.parametrize("format_name", FORMATS)
def test_writer_reference_resolves(format_name):
    writer = FORMATS[format_name].load_writer()
    assert len(inspect.signature(writer).parameters) == 2


@pytest.mark.parametrize("form", ROUND_TRIP_FORMATS)
def test_round_trip_is_lossless(curate, export_as, form):
    curate("gather", export_as(form), "--pair", "en-ja", "-o", "back.tsv")
    assert Path("back.tsv").read_bytes() == Path("aligned.tsv").read_bytes()
    manifest = json.loads(Path("back.tsv.manifest.json").read_bytes())
    assert manifest["sources"][0]["licence"] == "CC BY 4.0"


@settings(max_examples=8)
@pytest.mark.parametrize("form", ROUND_TRIP_FORMATS)
@given(
    st.lists(st.text(min_size=1).filter(lambda w: w.isprintable() and w == w.strip()), min_size=1)
)
def test_round_trip_preserves_arbitrary_words(tmp_path_factory, form, words):
    pairs = {"donor": words, "recipient": "x", "donor_lang": "en", "recipient_lang": "ja"}
    table = api.gather(pd.DataFrame(pairs), "en-ja").kept
    path = tmp_path_factory.mktemp("words") / OUTPUTS[form]
    api.export(table, path, form)
    assert api.gather(path, "en-ja").kept["donor"].tolist() == words


@pytest.mark.parametrize("form", OUTPUTS)
def test_output_is_reproducible(export_as, form):
    first = compute_checksum(export_as(form))
    assert compute_checksum(export_as(form)) == first


@pytest.mark.parametrize("form", OUTPUTS)
def test_writes_output_when_filter_rejects_all_rows(curate, form):
    result = curate(
        "export", write_scored_pairs(), "--format", form, "--kind", "name", "-o", OUTPUTS[form]
    )
    assert "0 of 40 kept" in result.err
    assert Path(OUTPUTS[form]).exists()


def test_parquet_has_types_and_no_local_path(curate, tmp_path):
    curate("export", write_scored_pairs(tmp_path / "pairs.tsv"), "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")["score"].tolist()[:2] == [0.5, 0.51]
    assert pd.read_parquet("out.parquet").attrs == {}


def test_xlsx_stores_words_as_text(export_as):
    sheet = openpyxl.load_workbook(export_as("xlsx")).active
    columns = {cells[0].value: cells[1 : len(SPECIAL_STRINGS) + 1] for cells in sheet.columns}
    for cells in (columns["donor"], columns["gloss"]):
        assert {cell.data_type for cell in cells} == {"s"}
        assert [openpyxl.utils.escape.unescape(cell.value) for cell in cells] == SPECIAL_STRINGS


def test_cldf_validates(export_as):
    from pycldf import Dataset

    metadata = export_as("cldf") / "cldf-metadata.json"
    process = subprocess.run(
        [sys.executable, "-m", "pycldf", "validate", metadata], capture_output=True, check=False
    )
    assert (process.returncode, process.stdout + process.stderr) == (0, b"")
    wordlist = Dataset.from_metadata(metadata)
    forms = {row["ID"]: row for row in wordlist["FormTable"]}
    donors = [forms[row["Source_Form_ID"]] for row in wordlist["BorrowingTable"]]
    assert [form["Form"] for form in donors[: len(SPECIAL_STRINGS)]] == SPECIAL_STRINGS
    assert donors[0]["Segments"] == ["b", "ʌ", "s"]
    assert [row["ISO639P3code"] for row in wordlist["LanguageTable"]] == ["eng", "jpn"]


def test_datapackage_validates(export_as):
    import frictionless

    package = frictionless.Package(str(export_as("datapackage") / "datapackage.json"))
    assert package.validate().flatten(["message"]) == []
    assert package.licenses[0]["name"] == "CC-BY-4.0"
    records = package.get_resource("pairs").read_rows()
    assert [row["donor"] for row in records[: len(SPECIAL_STRINGS)]] == SPECIAL_STRINGS


def test_hf_loads(curate, export_as, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    import datasets

    loaded = datasets.load_dataset(
        str(export_as("hf").resolve()), cache_dir=str(tmp_path / "cache")
    )
    splits = read_tsv_column("aligned.tsv", "split")
    assert {name: len(part) for name, part in loaded.items()} == {
        "train": splits.count("train"),
        "validation": splits.count("dev"),
        "test": splits.count("test"),
    }
    assert set(SPECIAL_STRINGS) <= {word for part in loaded.values() for word in part["donor"]}
    curate("export", "pairs.tsv", "--format", "hf", "-o", "out")
    assert (
        len(datasets.load_dataset("./out", cache_dir="cache")["train"]) == len(SPECIAL_STRINGS) + 40
    )
    curate("export", "pairs.tsv", "--format", "hf", "--kind", "name", "-o", "out")
    assert len(datasets.load_dataset("./out", cache_dir="cache")["train"]) == len(SPECIAL_STRINGS)


def test_lingpy_reads_words_and_alignments(export_as, tmp_path):
    # Use a subprocess: LingPy reconfigures logging and writes to the home directory.
    script = """import json, sys, lingpy
words = lingpy.Wordlist(sys.argv[1])
names = ("doculect", "form", "tokens", "alignment")
print(json.dumps([[str(words[k, name]) for name in names] for k in sorted(words)]))"""
    home = {name: str(tmp_path) for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")}
    command = [sys.executable, "-c", script, export_as("lingpy")]
    records = json.loads(subprocess.check_output(command, env=os.environ | home).splitlines()[-1])
    assert [form for _, form, *_ in records[::2]][: len(SPECIAL_STRINGS)] == SPECIAL_STRINGS
    for (*_, donor_alignment), (doculect, _, tokens, recipient_alignment) in zip(
        records[::2], records[1::2], strict=True
    ):
        assert (doculect, len(donor_alignment.split())) == (
            "Japanese",
            len(recipient_alignment.split()),
        )
        assert recipient_alignment.replace("-", "").split() == tokens.split()
    assert ["English", "cat", "k æ t", "k - æ t - -"] in records


def test_wikipron_has_a_file_for_each_language(export_as):
    assert "バス\tb a s u" in export_as("wikipron").read_text("utf-8").splitlines()
    assert "=1+1\tb ʌ s" in Path("out.donor.tsv").read_text("utf-8").splitlines()


def test_three_group_items(export_as):
    items = read_tsv_rows(export_as("three-group", "items.tsv"))
    cat = [item for item in items if item["donor"] == "cat"]
    names = ["before_2", "before_1", "segment", "after_1", "after_2", "head", "consonant", "vowel"]
    assert [" ".join(item[name] for name in names) for item in cat] == [
        "_ _ k æ t k j _",
        "_ k æ t _ a _ _",
        "k æ t _ _ t t o",
    ]
    assert [item["segment_syllabic"] for item in cat] == ["0", "1", "0"]
    arrays = np.load(export_as("three-group"), allow_pickle=False)
    assert arrays["features"].shape == (len(items), 65)
    features = [[float(item[name]) for name in arrays["feature_names"]] for item in items]
    assert np.allclose(arrays["features"], features, atol=1e-3)
    assert arrays["head_labels"][arrays["head"]].tolist() == [item["head"] for item in items]


def test_filters_and_missing_stages(curate):
    filters = ("--min-score", "0.6", "--split", "train", "--kind", "loan")
    result = curate("export", write_scored_pairs(), "--format", "lingpy", *filters, "-o", "out.tsv")
    kept, rejected = (
        len(read_tsv_rows("out.tsv")) // 2,
        read_tsv_column("out.rejected.tsv", "reason"),
    )
    assert f"{kept} pairs: {kept} loan" in result.err
    assert kept + len(rejected) == 40
    assert {reason.partition(":")[0] for reason in rejected} == {"low score", "split not asked for"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--format", "parqet", "-o", "out"], "did you mean 'parquet'"),
        (["-o", "out"], "--format"),
        (["--format", "tsv", "-o", "out.xlsx"], "misread"),
        (["--format", "praat", "-o", "out.txt"], "--model"),
        (["-o", "pairs.tsv"], "would replace the input"),
        (["--format", "hf", "-o", "mine"], "curate did not write"),
    ],
)
def test_rejects_invalid_options(curate, arguments, message):
    write_file("mine/README.md", "mine")
    assert message in curate("export", write_scored_pairs(), *arguments, status=2).err
    assert [file.read_text() for file in Path("mine").iterdir()] == ["mine"]


def test_preserves_user_files_in_output_directory(curate):
    export = ("export", write_scored_pairs(), "-o", "set", "--format")
    curate(*export, "cldf")
    user_files = [
        write_file("set/.DS_Store", "a"),
        write_file("set/.git/HEAD", "b"),
        write_file("set/notes.md", "c"),
    ]
    write_file("set/README.md", "edited")
    assert "README.md.old" in curate(*export, "datapackage").err
    assert [file.read_text() for file in user_files] == ["a", "b", "c"]
    assert Path("set/README.md.old").read_text() == "edited"
    assert Path("set/pairs.csv").exists()
    assert not Path("set/forms.csv").exists()


def test_api_does_not_overwrite_user_files(tmp_path):
    table = api.read_pairs(write_scored_pairs(tmp_path / "pairs.tsv"))
    write_file(tmp_path / "mine/README.md", "mine")
    with pytest.raises(UsageError, match="curate did not write"):
        api.export(table, tmp_path / "mine", "hf")
    for part in (table, table[:1]):  # simulates rerunning a notebook cell
        api.export(part, tmp_path / "set", "hf")
    assert len(api.read_pairs(tmp_path / "set/data/train.parquet")) == 1


def test_validate_skips_third_party_formats(curate, export_as):
    for form in ("lingpy", "wikipron", "three-group"):
        export_as(form, f"{form}.tsv")
    for form in ("parquet", "jsonl", "xlsx"):
        export_as(form)
    Path("list.tsv").unlink()
    write_file("corrections.tsv", "donor\trecipient\tdonor_ipa\nbus\tバス\tbʌs\n")
    write_file("words.tsv", "ar\ten\tweight\nكتاب\tbook\t0.5\n")
    result = curate("validate", ".")
    assert result.err.count("passed over") == 4
    assert "words.tsv: 1 row, valid" in result.err
    write_file("corrections.tsv", "donor\trecipient\tdecision\nbus\tバス\tmaybe\n")
    write_file("words.tsv", "ar\ten\tweight\nكتاب\t\t-1\n")
    error_locations = [
        line.partition(" ")[0] for line in curate("validate", ".", status=1).out.splitlines()
    ]
    assert error_locations == [
        "corrections.tsv:2:decision:",
        "words.tsv:2:en:",
        "words.tsv:2:weight:",
    ]
