"""The origin table of a synthetic language, which borrows from two donors that share words."""

import json
import random
import string
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from helpers import read_tsv_rows, write_file
from hypothesis import given, strategies as st
from toy_dictionaries import generate_glosses, generate_words

from curate import api
from curate.borrowing.origin.contacts import load_contacts
from curate.errors import DataError
from curate.formats.tables.origins import (
    CompetingOrigin,
    format_competing_origins,
    parse_competing_origins,
)

RNG = random.Random(0)
GLOSSES = generate_glosses(300)
# Words 0-59 are in both donors, 60-99 only in the first, and 100-119 only in the second.
FIRST = generate_words(RNG, 300, "bdfzrsl", "aeio", syllables=(3,))
SECOND = FIRST[:60] + generate_words(RNG, 240, "bdvrsnt", "aeio", syllables=(4,))
WORDS = FIRST[:100] + SECOND[100:120] + generate_words(RNG, 180, "pkmnwh", "aiu", syllables=(3,))
FIRST_AS_MAJOR = "language\tmajor\tminor\nyaq\taz:70\tuz:5\naz\tuz\t\n"
SECOND_AS_MAJOR = "Language;Major;Minor\nYaqui;uz:70;az:5\n"


def build_list(words, glosses=GLOSSES, **columns):
    return pd.DataFrame({"word": words, "gloss": glosses, "ipa": words, **columns})


@pytest.fixture
def donors(curate):
    for code, words in (("az", FIRST), ("uz", SECOND)):
        build_list(words).to_csv(f"{code}.tsv", sep="\t", index=False)
    return {"az": "az.tsv", "uz": "uz.tsv"}


def detect(words, donors, contacts=FIRST_AS_MAJOR, **options):
    path = write_file("contacts.csv", contacts)
    return api.detect(words, language="yaq", donors=donors, contacts=path, **options)


def test_contact_table_decides_between_donors_that_share_a_word(donors):
    for contacts, expected in ((FIRST_AS_MAJOR, "az"), (SECOND_AS_MAJOR, "uz")):
        table = detect(build_list(WORDS), donors, contacts)
        assert (table["donor_lang"][:60] == expected).mean() > 0.9
        assert (table["donor_lang"][60:120] == ["az"] * 40 + ["uz"] * 20).mean() > 0.9
        assert (table["loan_probability"][120:] < 0.5).mean() > 0.97


def test_route_includes_the_language_that_the_donor_borrowed_from(donors):
    routes = detect(build_list(WORDS), donors)["route"]
    assert (routes[:60] == "uz az").mean() > 0.8
    assert (routes[60:100] == "az").mean() > 0.9


@pytest.mark.parametrize(
    ("first_row", "second_row", "expected_route"),
    [
        pytest.param("uz:60", "az:20", "uz az", id="donor-mostly-borrows"),
        pytest.param("uz:20", "az:60", "az", id="donor-mostly-lends"),
        pytest.param("la:60 uz:10", "la:60", "az", id="both-borrow-from-a-third-language"),
    ],
)
def test_route_of_a_shared_word_follows_the_contact_shares(
    donors, first_row, second_row, expected_route
):
    contacts = f"language\tmajor\nyaq\taz:70 uz:5\naz\t{first_row}\nuz\t{second_row}\n"
    routes = detect(build_list(WORDS), donors, contacts)["route"]
    assert (routes[:60] == expected_route).mean() > 0.8


def test_derivative_names_its_base(donors):
    bases, glosses = WORDS[90:130], GLOSSES[90:130]
    words = build_list(
        WORDS + [f"{w}mukan" for w in bases], GLOSSES + [f"maker of {g}" for g in glosses]
    )
    derivatives = detect(words, donors)[300:]
    assert (derivatives["base"] == bases).mean() > 0.7


def test_labels_that_are_all_loans_do_not_turn_native_words_into_loans(donors):
    origins = ["loan"] * 100 + [""] * 195 + ["native"] * 5
    table = detect(build_list(WORDS, origin=origins), donors)
    assert (table["loan_probability"][120:] >= 0.5).sum() <= 3
    assert set(table["origin_source"][:100]) == {"label"}
    assert set(table["origin_source"][100:295]) == {"model"}


def test_corrections_are_labels_and_the_last_line_wins(donors):
    lines = [
        (FIRST[0], WORDS[0], "accept", ""),
        (FIRST[0], WORDS[0], "", "native"),
        (FIRST[70], WORDS[70], "reject", ""),
        ("-", WORDS[200], "", "uz"),
    ]
    corrections = pd.DataFrame(lines, columns=["donor", "recipient", "decision", "origin"])
    table = detect(build_list(WORDS), donors, corrections=corrections)
    assert table.loc[0, ["loan_probability", "origin_source"]].tolist() == [0, "label"]
    assert table.loc[200, ["loan_probability", "donor_lang"]].tolist() == [1, "uz"]
    assert table.loc[70, "donor_lang"] != "az"


def test_rerun_reuses_the_matches_and_equals_an_uncached_run(donors, monkeypatch, tmp_path):
    corrections = pd.DataFrame({"recipient": WORDS[:10], "origin": ["native", "uz"] * 5})
    run_detect = partial(detect, build_list(WORDS), donors, gloss_language="yaq")
    expected = run_detect(corrections=corrections, save="uncached.model")
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CURATE_THREADS", "1")
    monkeypatch.setattr("curate.borrowing.caching.MIN_CACHED_WORD_COUNT", 0)
    monkeypatch.setattr("curate.borrowing.donor_sources._MIN_CACHED_BYTES", 0)
    run_detect(save="first.model")
    for name in (
        "lexicons.read_dictionary",
        "origin.donors.match_donor",
        "saved.fitting.DonorWords",
    ):
        monkeypatch.delattr(f"curate.borrowing.{name}")
    table = run_detect(corrections=corrections, save="rerun.model")
    pd.testing.assert_frame_equal(table, expected, check_exact=True)
    assert Path("rerun.model").read_bytes() == Path("uncached.model").read_bytes()


def test_etymologies_are_labels_unless_ignored(donors):
    chains = [
        [("bor", "fa", "ketâb"), ("der", "ar", "kitāb")],
        [("inh", "ota", "qalem"), ("der", "ar", "qalam")],
        [("inh", "trk-pro", "*sub")],
        [],
    ]
    records = [
        {
            "word": word,
            "lang_code": "tr",
            "pos": "noun",
            "senses": [{"glosses": [gloss]}],
            "etymology_templates": [
                {"name": name, "args": {"1": "tr", "2": code, "3": etymon}}
                for name, code, etymon in chain
            ],
        }
        for word, gloss, chain in zip(
            ["kitap", "kalem", "su", "taş"], GLOSSES, chains, strict=False
        )
    ]
    path = write_file("tr.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    table = api.detect(path, language="tr", donors=donors)
    assert table["origin_source"].tolist() == ["dictionary"] * 3 + ["model"]
    assert table["route"][:3].tolist() == ["ar fa", "ar", ""]
    assert table["donor"][:2].tolist() == ["ketâb", "qalam"]
    assert table["loan_probability"][:3].tolist() == [1, 1, 0]
    ignored = api.detect(path, language="tr", donors=donors, ignore_etymologies=True)
    assert set(ignored["origin_source"]) == {"model"}


def test_language_without_contacts_screens_the_fetched_dictionaries(donors):
    unrelated = build_list(generate_words(random.Random(1), 300, "ɡʃtr", "eo"))
    write_file("raw/wiktionary/wiktionary.nl.csv", build_list(FIRST).to_csv(index=False))
    write_file("raw/wiktionary/wiktionary.sv.csv", unrelated.to_csv(index=False))
    table = api.detect(build_list(WORDS))
    assert set(table["donor_lang"]) - {""} == {"nl"}


def test_mining_rejects_a_word_that_another_donor_explains_better(curate, donors):
    build_list(WORDS).to_csv("rw.tsv", sep="\t", index=False)
    write_file("contacts.tsv", FIRST_AS_MAJOR.replace("yaq", "rw"))
    options = "--pair uz-rw --dictionary uz=uz.tsv --dictionary rw=rw.tsv --contacts contacts.tsv"
    curate("mine-bitext", *options.split(), "--other-donor", "az=az.tsv", "-o", "m.tsv")
    reasons = {row["recipient"]: row["reason"] for row in read_tsv_rows("m.rejected.tsv")}
    assert sum(reasons.get(word) == "other donor: az" for word in WORDS[:60]) > 50
    assert len({row["recipient"] for row in read_tsv_rows("m.tsv")} & set(WORDS[100:120])) > 15
    assert "az.tsv" in Path("m.tsv.manifest.json").read_text("utf-8")


def test_built_in_contacts_cover_their_donors():
    contacts = load_contacts()
    assert sum(bool(row.major) for row in contacts.values()) >= 100
    for code, row in contacts.items():
        assert set(row.donors) <= set(contacts) - {code}, code
        assert sum(row.shares.values()) <= 1, code


@pytest.mark.parametrize("cell", ["az:120", "Klingonese"])
def test_invalid_contact_names_its_line(donors, cell):
    with pytest.raises(DataError, match=rf"contacts\.csv:2: .*{cell}"):
        detect(build_list(WORDS), donors, f"language\tmajor\nyaq\t{cell}\n")


TEXT = st.text(string.ascii_letters + " ,;كتاب", max_size=12).map(str.strip)
ORIGIN = st.builds(
    CompetingOrigin,
    st.sampled_from(["fa", "native"]),
    st.integers(0, 100).map(lambda n: n / 100),
    TEXT,
    TEXT,
    TEXT,
)


@given(st.lists(ORIGIN, max_size=3))
def test_competing_origins_round_trip(origins):
    assert parse_competing_origins(format_competing_origins(origins)) == origins


def test_words_without_usable_glosses_are_matched_by_sound(curate, shared):
    (dictionary,) = (shared / "dictionaries" / "stardict").glob("Arabic-*")
    for name in ("no-glosses.tsv", "german-glosses.tsv"):
        path = shared.with_name("cases") / "glosses" / name
        result = curate(
            "detect", path, "--language", "sw", "--donor", f"ar={dictionary}", "-o", "o.tsv"
        )
        assert "matched by sound only" in result.err
        is_loan = [float(row["loan_probability"]) >= 0.5 for row in read_tsv_rows("o.tsv")]
        assert sum(is_loan[:20]) > 10 and sum(is_loan[20:]) <= 2
