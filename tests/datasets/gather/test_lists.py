"""Gathering from annotated lists, workbooks and the output of `detect`."""

import openpyxl
import pandas as pd
import pytest
from helpers import parse_tsv_rows, read_tsv_column, read_tsv_rows, write_file

from curate import api


def get_pairs(table_rows):
    return [(row["donor"], row["recipient"]) for row in table_rows]


@pytest.mark.parametrize(
    ("cells", "pairs", "note"),
    [
        ("bureau,birou [rar]", [("bureau", "birou")], "recipient: rar"),
        ("bureau (m.),birou (n.)", [("bureau", "birou")], "donor: m.; recipient: n."),
        ("bureau,birou²", [("bureau", "birou")], "recipient: ²"),
        ('"bureau, bureaux","birou, birouri"', [("bureau", "birou"), ("bureaux", "birouri")], ""),
        ('bureau,"birou, biurou"', [("bureau", "birou"), ("bureau", "biurou")], ""),
        ('bureau,"birou\nbiurou"', [("bureau", "birou"), ("bureau", "biurou")], ""),
    ],
)
def test_extracts_notes_and_expands_variants_to_rows(curate, cells, pairs, note):
    file = write_file("list.csv", f"donor,recipient\n{cells}\n")
    table_rows = parse_tsv_rows(curate("gather", file, "--pair", "fr-ro").out)
    assert get_pairs(table_rows) == pairs
    assert {(row["note"], row["source"]) for row in table_rows} == {(note, "list.csv:2")}


def test_the_sheet_with_the_columns_is_read_unless_another_is_named(curate):
    book = openpyxl.Workbook()
    book.active.title = "Read me"
    book.active.append(["About", "Loans that I heard"])
    for title, pair in (("2019", ["bus", "basi"]), ("Later", ["shirt", "shati"])):
        sheet = book.create_sheet(title)
        sheet.append(["donor", "recipient"])
        sheet.append(pair)
    book.save("list.xlsx")
    command = ("gather", "list.xlsx", "--pair", "en-sw")
    first = curate(*command)
    assert get_pairs(parse_tsv_rows(first.out)) == [("bus", "basi")]
    assert "ignored 'Read me', 'Later'" in first.err
    assert get_pairs(parse_tsv_rows(curate(*command, "--sheet", "later").out)) == [
        ("shirt", "shati")
    ]
    assert "did you mean 'Later'" in curate(*command, "--sheet", "latr", status=1).err


DETECT_OUTPUT = """word\tgloss\tipa\tloan_probability\tdonor_lang\tdonor
kitabu\tbook\tk i t a b u\t0.97\tar\tكتاب
basi\tbus\t\t0.9\ten\tbus
mtu\tperson\t\t0.02\t\t
bibi\tlady\t\t0.3\tar\tحبيب
b4\t\t\t\t\t
"""


def test_gathers_detect_output(curate):
    curate("gather", write_file("found.tsv", DETECT_OUTPUT), "--pair", "ar-sw", "-o", "pairs.tsv")
    (row,) = read_tsv_rows("pairs.tsv")
    assert (row["donor"], row["recipient"], row["gloss"]) == ("كتاب", "kitabu", "book")
    assert (row["score"], row["recipient_ipa"]) == ("0.97", "k i t a b u")
    assert read_tsv_column("pairs.rejected.tsv", "reason") == [
        "from another language: en",
        "probably native",
        "low score: under 0.5",
        "could not be read",
    ]
    curate("validate", "pairs.tsv")
    assert api.gather(pd.read_table("found.tsv"), "en-sw").kept["donor"].tolist() == ["bus"]


def test_normalises_detected_word_and_rejects_low_probability_donor(curate):
    text = (
        "word,ipa,loan_probability,donor_lang,donor,donor_probability,other_donors,reason\n"
        "-safiri (v.),/-safir+i/,0.9,ar,سافر,0.8,سفر,\nhadithi,,0.9,ar,حدث,0.1,,\n"
    )
    curate("gather", write_file("found.csv", text), "--pair", "ar-sw", "-o", "pairs.tsv")
    (row,) = read_tsv_rows("pairs.tsv")
    assert (row["recipient"], row["note"]) == ("safiri", "recipient: -safiri (v.)")
    assert (row["recipient_ipa"], row["other_donors"]) == ("safir i", "سفر")
    assert read_tsv_column("pairs.rejected.tsv", "reason") == [
        "low score: unsure of the donor word"
    ]
