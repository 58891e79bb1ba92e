import gzip

import pandas as pd
import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file, write_pair_list
from hypothesis import given, strategies as st

from curate import api
from curate.core import limits
from curate.formats.tables.writer import write_table

CLEAN = "donor\trecipient\tnote\nbus\tバス\tred one\nbook\tブック\t\n"


def gather_rows(curate, text, *options, name="list.txt", encoding="utf-8"):
    curate("gather", write_file(name, text, encoding), "--pair", "en-ja", "-o", "out.tsv", *options)
    return [{k: v for k, v in row.items() if k != "source"} for row in read_tsv_rows("out.tsv")]


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n\t\t\n"),
        "Loans, heard in Kyoto; 2019\n\n" + CLEAN,
        CLEAN.replace("\t", ";"),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", " , "),
        CLEAN.replace("donor\trecipient", "Donor\tRECIPIENT "),
        CLEAN.replace("\n", "\t\t\n"),
        CLEAN.replace("ブック\t\n", "ブック"),
        CLEAN + "donor\trecipient\tnote\n",
        '"donor"\t"recipient"\t"note"\n"bus"\t"バス"\t"red one"\n"book"\t"ブック"\t""\n',
        'donor,recipient,note\nbus,バス,"red\none"\nbook,ブック,\n',
    ],
)
def test_dialect_variants_parse_like_clean_tsv(curate, variant):
    assert gather_rows(curate, variant) == gather_rows(curate, CLEAN)


def test_non_utf8_input_requires_encoding_option(curate):
    write_file("list.txt", CLEAN, "utf-16")
    error = curate("gather", "list.txt", "--pair", "en-ja", status=1).err
    assert "list.txt:1" in error and "--encoding" in error
    assert gather_rows(curate, CLEAN, "--encoding", "utf-16", encoding="utf-16") == gather_rows(
        curate, CLEAN
    )
    curate("gather", "list.txt", "--pair", "en-ja", "--encoding", "hex", status=2)


def test_a_decoding_error_names_its_line(curate, tmp_path):
    (tmp_path / "list.tsv").write_bytes(CLEAN.encode() + b"caf\xe9\tx\n")
    assert "list.tsv:4" in curate("gather", "list.tsv", "--pair", "en-ja", status=1).err


def test_quotation_marks_in_tsv_are_text(curate):
    gathered_rows = gather_rows(
        curate, 'donor\trecipient\n"bus\tバス\nbook\tブック\ninch"\tインチ\n'
    )
    assert [row["donor"] for row in gathered_rows] == ['"bus', "book", 'inch"']


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "list.csv: the file is empty"),
        ("bus,バス\n", "--donor-column"),
        ("donor,recipient\nbus,バス\nwell, now,ウェル\n", "list.csv:3: 3 fields"),
        ('donor,recipient\n"bus,バス\nbook,ブック\n', "list.csv:2: a quotation mark"),
        ('donor\trecipient\tnote\nbus\t"バ\nス"\tred\n', "list.csv:2: a quoted field spans"),
        ("donor,recipient,Donor\na,b,c\n", "two columns are named 'donor'"),
        (
            "donor,recipient\n" + "a" * (limits.MAX_LINE_CHARACTERS + 1),
            "list.csv:2: the line is longer",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_rejects_malformed_table_with_specific_message(curate, text, expected_message):
    assert (
        expected_message
        in curate("gather", write_file("list.csv", text), "--pair", "en-ja", status=1).err
    )


def test_selects_headerless_columns_by_number(curate):
    gathered_rows = gather_rows(
        curate, "バス\tbus\n", "--donor-column", "2", "--recipient-column", "1"
    )
    assert (gathered_rows[0]["donor"], gathered_rows[0]["recipient"]) == ("bus", "バス")


def test_reports_truncated_gzip_file(curate, tmp_path):
    (tmp_path / "list.tsv.gz").write_bytes(gzip.compress(CLEAN.encode())[:-12])
    assert (
        "list.tsv.gz: the file is damaged"
        in curate("gather", "list.tsv.gz", "--pair", "en-ja", status=1).err
    )


def test_stages_preserve_na_like_words(curate):
    write_pair_list("list.tsv", [("null", "ヌル"), ("nan", "ナン"), ("NA", "エヌエー")])
    curate("gather", "list.tsv", "--pair", "en-ja", "-o", "0.tsv")
    for step, command in enumerate(["pronounce", "align", "split", "export"]):
        curate(command, f"{step}.tsv", "-o", f"{step + 1}.tsv")
    assert read_tsv_column("4.tsv", "donor") == ["null", "nan", "NA"]


def test_reports_row_and_column_of_invalid_value(curate):
    write_file("t.tsv", "donor\trecipient\tscore\nbus\tバス\t0,5\ncat\tキャット\thigh\n")
    assert "t.tsv:3:score" in curate("split", "t.tsv", status=1).err


def test_validate_reports_all_issues(curate):
    header = "donor\trecipient\tdonor_lang\trecipient_lang\tkind\tdonor_ipa\n"
    write_file(
        "t.tsv", header + "bus\t\ten\tja\tloam\tb ʌ s\ncat\tキャット\ten\tja\tloan\tk 4 t\tx\n"
    )
    locations = [
        line.split(": ")[0] for line in curate("validate", "t.tsv", status=1).out.splitlines()
    ]
    assert sorted(locations) == [
        "t.tsv:2:kind",
        "t.tsv:2:recipient",
        "t.tsv:3:7",
        "t.tsv:3:donor_ipa",
    ]


cell_strategy = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff"), max_size=8
)


@given(st.lists(st.tuples(cell_strategy, cell_strategy), max_size=5))
def test_round_trip_replaces_line_breaks_with_spaces(tmp_path_factory, pairs):
    path = tmp_path_factory.mktemp("table") / "t.tsv"
    table = pd.DataFrame([(f"<{a}>", f"<{b}>") for a, b in pairs], columns=["donor", "recipient"])
    write_table(table, path)
    expected = [
        [" ".join(cell.splitlines()).replace("\t", " ") for cell in row] for row in table.to_numpy()
    ]
    assert api.read_pairs(path).to_numpy().tolist() == expected
