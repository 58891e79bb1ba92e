"""Files saved by each release open completely and give the same answers."""

import shlex
from pathlib import Path

import pytest
from helpers import parse_tsv_rows, read_tsv_rows, write_file

from curate import api
from curate.formats.tables.manifest import read_manifest

LOCATIONS = {
    "fixtures": Path(__file__).with_name("released"),
    "shared": Path(__file__).resolve().parents[2] / "shared" / "released",
}


@pytest.fixture(
    params=["fixtures/0.1.0", "fixtures/0.2.0", "fixtures/0.3.0", "shared/0.1.0", "shared/0.2.0"]
)
def released(request):
    """The directory of files that one release saved."""
    location, version = request.param.split("/")
    if location == "shared" and not LOCATIONS[location].is_dir():
        pytest.skip("needs the released files in ../shared/released")
    return LOCATIONS[location] / version


def test_models_give_the_same_answers_in_the_same_order(curate, released, monkeypatch):
    monkeypatch.chdir(released)
    blocks = (released / "answers.txt").read_text("utf-8").split("$ curate ")[1:]
    assert blocks
    for block in blocks:
        command, _, output = block.partition("\n")
        actual, expected = parse_tsv_rows(curate(*shlex.split(command)).out), parse_tsv_rows(output)
        for name in ("word", "rank", "answer"):
            assert [row[name] for row in actual] == [row[name] for row in expected], command
        costs = [float(row["cost"]) for row in expected]
        assert [float(row["cost"]) for row in actual] == pytest.approx(costs, abs=0.01), command


@pytest.mark.parametrize("name", ["en-ja.tsv", "ar-sw.tsv"])
def test_tables_open_with_their_manifests(curate, released, name):
    saved = read_tsv_rows(released / name)
    curate("validate", released / name)
    curate("align", released / name, "-o", "realigned.tsv")
    assert [{key: row[key] for key in saved[0]} for row in read_tsv_rows("realigned.tsv")] == saved
    assert read_manifest(released / name).sources
    curate("export", released / name, "--format", "cldf", "-o", "dataset")


def test_corrections_still_apply(released):
    table = api.read_pairs(released / "ar-sw.tsv")
    outcome = api.apply_corrections(table, released / "corrections.tsv")
    decisions = {
        row["recipient"].lower(): row["decision"]
        for row in read_tsv_rows(released / "corrections.tsv")
    }
    rejected = {word for word, decision in decisions.items() if decision == "reject"}
    assert set(outcome.rejected["recipient"]) == rejected
    reviewed = outcome.kept[outcome.kept["review"] != ""]
    assert set(reviewed["recipient"].str.lower()) == set(decisions) - rejected


def test_saved_aligner_still_links(curate, released):
    write_file("a.sw", "serikali na polisi\n")
    write_file("a.en", "police and government\n")
    links = curate("word-align", "a.sw", "a.en", "--load", released / "sw-en.aligner").out
    assert {"0-2", "2-0"} <= set(links.split())


def test_origin_model_and_table_open(curate):
    directory = LOCATIONS["fixtures"] / "0.3.0"
    expected = read_tsv_rows(directory / "lookup.tsv")
    words = [row["word"] for row in expected]
    actual = parse_tsv_rows(curate("lookup", directory / "origins.model", *words).out)
    for name in ("word", "verdict", "donor_lang", "donor"):
        assert [row[name] for row in actual] == [row[name] for row in expected]
    curate("validate", directory / "origins.tsv")
