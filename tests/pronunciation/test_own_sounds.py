"""A row's IPA matches its current word, and excludes the cell's notes and other variants."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import read_tsv_rows, write_file, write_pair_list
from hypothesis import given, strategies as st

from curate import api
from curate.formats.tables.variants import parse_cell


def align_pair(donor, recipient, **columns):
    row = {"donor": donor, "recipient": recipient, "donor_lang": "it", "recipient_lang": "ro"}
    return api.align(pd.DataFrame([row | columns]))


@pytest.fixture
def align_after_edit(curate):
    write_pair_list("list.tsv", [("garage", "garaj"), ("opera", "operă"), ("banca", "bancă")])
    curate("gather", "list.tsv", "--pair", "it-ro", "-o", "pairs.tsv")
    curate("align", "pairs.tsv", "-o", "aligned.tsv")

    def edit_and_align(*replacements, dropped_columns=()):
        text = Path("aligned.tsv").read_text("utf-8")
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        table = api.read_pairs(write_file("edited.tsv", text)).drop(columns=list(dropped_columns))
        return api.align(table).kept.iloc[0]

    return edit_and_align


@pytest.mark.parametrize("word", ["remiză", "garaje"])
def test_an_edited_word_is_pronounced_and_aligned_again(align_after_edit, word):
    row, expected = align_after_edit(("garaj", word)), align_pair("garage", word).kept.iloc[0]
    assert (
        row["recipient_ipa"]
        == expected["recipient_ipa"]
        != read_tsv_rows("aligned.tsv")[0]["recipient_ipa"]
    )
    assert api.validate(row.to_frame().T).empty


def test_detects_edit_in_table_without_checksums(align_after_edit):
    source = read_tsv_rows("aligned.tsv")[0]["recipient_ipa_source"]
    row = align_after_edit(
        ("garaj", "remiză"), (source, "epitran"), dropped_columns=["pronounced_as"]
    )
    assert row["recipient_ipa"].startswith("r e m i z")


def test_keeps_ipa_edited_together_with_its_word(align_after_edit):
    ipa = read_tsv_rows("aligned.tsv")[0]["recipient_ipa"]
    assert (
        align_after_edit(("garaj", "remiză"), (ipa, "r e m i s a"))["recipient_ipa"]
        == "r e m i s a"
    )


@pytest.mark.parametrize(
    ("donor", "recipient", "pairs", "note"),
    [
        ("banca", "bancă [rar]", ["banca bancă"], "recipient: rar"),
        ("banca (f.)", "bancă (n.)", ["banca bancă"], "donor: f.; recipient: n."),
        ("banca, pl. banche", "bancă, f.", ["banca bancă"], "donor: pl. banche; recipient: f."),
        ("banca²", "bancă1", ["banca bancă"], "donor: ²; recipient: 1"),
        ("banca, banche", "bancă, bănci", ["banca bancă", "banche bănci"], ""),
        ("banca", "bancă, banca", ["banca bancă", "banca banca"], ""),
        ("banca", "bancă/banca", ["banca bancă", "banca banca"], ""),
        ("banca", "bancă\nbanca", ["banca bancă", "banca banca"], ""),
        ("burò", "bi(u)rou", ["burò birou", "burò biurou"], ""),
    ],
)
def test_extracts_notes_and_expands_variants_to_rows(donor, recipient, pairs, note):
    kept = align_pair(donor, recipient).kept
    assert (kept["donor"] + " " + kept["recipient"]).tolist() == pairs
    assert kept.iloc[0].get("note", "") == note
    expected_ipa = [align_pair(*pair.split()).kept["recipient_ipa"].item() for pair in pairs]
    assert kept["recipient_ipa"].tolist() == expected_ipa


def test_user_ipa_variants_are_paired_with_word_variants():
    kept = align_pair("banca", "bancă, bănci", recipient_ipa="bankə, bəntʃ").kept
    assert [ipa.replace(" ", "")[:3] for ipa in kept["recipient_ipa"]] == ["ban", "bən"]


def test_rejects_ambiguous_slash_with_reason():
    assert "slash" in align_pair("tè/chai", "ceai").rejected["reason"].item()


@pytest.mark.parametrize("word", ["mp3", "route 66", "1,000", "ka1fei1", "on/off", "[basi]"])
def test_other_digits_and_marks_belong_to_the_word(word):
    assert parse_cell(word) == ([word], [])


@given(
    st.lists(st.text("abcșé", min_size=1, max_size=6), min_size=1, max_size=4, unique=True),
    st.sampled_from([", ", ";", " / ", "\n"]),
)
def test_parse_cell_splits_joined_forms(forms, separator):
    assert parse_cell(separator.join(forms) + " (a note, too)") == (forms, ["a note, too"])
