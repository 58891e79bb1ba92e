"""`gather` on third-party workbooks, JSON Lines, CLDF and dictionaries."""

import datetime
import json
from pathlib import Path

import openpyxl
import pytest
from helpers import parse_tsv_rows, read_tsv_column, write_file


def gather_rows(curate, source, pair="en-ja"):
    return parse_tsv_rows(curate("gather", source, "--pair", pair).out)


def test_reads_workbook_with_title_rows_and_typed_cells(curate):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("words")
    for row in (["My list"], [], ["Donor", "Recipient", "seen"], [True, "トゥルー", 3.0]):
        sheet.append(row)
    sheet.append(["=1+1", "ニ", datetime.date(2020, 1, 2)])
    workbook.save("list.xlsx")
    records = [
        (row["donor"], row["seen"], row["source"]) for row in gather_rows(curate, "list.xlsx")
    ]
    assert records == [("TRUE", "3", "list.xlsx:4"), ("=1+1", "2020-01-02", "list.xlsx:5")]


def test_json_lines_with_differing_keys(curate):
    lines = [
        '{"donor": "null", "recipient": "ヌル"}',
        "",
        '{"recipient": "バス", "donor": "bus", "n": [1]}',
    ]
    records = gather_rows(curate, write_file("list.jsonl", "\ufeff" + "\r\n".join(lines)))
    assert [(row["donor"], row["n"]) for row in records] == [("null", ""), ("bus", "[1]")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "list.jsonl",
            '{"donor": "a", "recipient": "b"}\n{"donor"',
            "list.jsonl:2: expected one JSON",
        ),
        ("list.json", '[{"donor": "a"}]', "name the file .jsonl"),
        ("list.xlsx", "donor,recipient", "not a whole .xlsx"),
        ("list.xls", "old", "save this spreadsheet as .xlsx"),
    ],
)
def test_rejects_corrupt_files(curate, name, text, message):
    assert message in curate("gather", write_file(name, text), "--pair", "en-ja", status=1).err


def write_wold_dataset(target="sw-1"):
    languages = "ID,Name,Glottocode,ISO639P3code\nSwahili,Swahili,swah1253,swh\nHausa,Hausa,,hau\n"
    write_file("wold/cldf/languages.csv", languages)
    write_file("wold/cldf/parameters.csv", "ID,Name\n1,the book\n2,the bus\n")
    write_file(
        "wold/cldf/words.csv",
        "ID,Language_ID,Parameter_ID,Word,Segments\n"
        "sw-1,Swahili,1,kitabu,k i + t a b u\nsw-2,Swahili,2,basi,\nha-1,Hausa,1,littafi,\n",
    )
    write_file(
        "wold/cldf/borrowings.csv",
        "ID,Target_Form_ID,Source_Form_ID,Source,Source_word,Source_certain,Source_languoid\n"
        f"1,{target},,x,kitāb,yes,Standard Arabic\n2,sw-2,,,bus,yes,English\n"
        "3,ha-1,,,kitāb,no,Arabic\n4,sw-2,,,,no,Arabic\n",
    )
    terms = "http://cldf.clld.org/v1.0/terms.rdf#"
    word = {"name": "Word", "propertyUrl": f"{terms}form"}
    tables = [
        {"url": url, "dc:conformsTo": terms + name, "tableSchema": {"columns": columns}}
        for url, name, columns in [
            ("words.csv", "FormTable", [word]),
            ("borrowings.csv", "BorrowingTable", []),
        ]
    ]
    return write_file("wold/cldf/cldf-metadata.json", json.dumps({"tables": tables}))


def test_reads_wold_layout(curate):
    metadata = write_wold_dataset()
    result = curate("gather", "wold", "--pair", "ar-sw", "-o", "pairs.tsv")
    assert "passed over 2 of other languages" in result.err
    assert read_tsv_column("pairs.rejected.tsv", "reason") == ["no donor"]
    (row,) = parse_tsv_rows(Path("pairs.tsv").read_text("utf-8"))
    assert (row["donor"], row["recipient"], row["gloss"]) == ("kitāb", "kitabu", "the book")
    assert (row["recipient_ipa"], row["Source_certain"]) == ("k i t a b u", "yes")
    curate("validate", "pairs.tsv")
    assert [row["donor"] for row in gather_rows(curate, metadata, "en-sw")] == ["bus"]
    assert "no fr-sw borrowings" in curate("gather", metadata, "--pair", "fr-sw", status=1).err


def test_rejects_borrowing_with_unknown_form_id(curate):
    result = curate("gather", write_wold_dataset("sw-9"), "--pair", "ar-sw", status=1)
    assert "borrowings.csv:2:Target_Form_ID: there is no form 'sw-9'" in result.err


def test_handles_manually_edited_cldf(curate):
    write_wold_dataset("")
    loans, forms = Path("wold/cldf/borrowings.csv"), Path("wold/cldf/words.csv")
    write_file(loans, loans.read_text("utf-8").replace("Source_word", "source_word"))
    curate("gather", "wold", "--pair", "ar-sw", "-o", "pairs.tsv")
    assert read_tsv_column("pairs.rejected.tsv", "reason") == ["no recipient", "no donor"]
    write_file(forms, forms.read_text("utf-8") + "sw-2,Swahili,2,chai,\n")
    assert "words.csv:5:ID" in curate("gather", "wold", "--pair", "ar-sw", status=1).err


def test_a_translation_table_is_filtered(curate):
    write_file("words.tsv", "ja\ten\nバス\tbus\nバス\tcoach\nアルバイト\tjob\n")
    assert [row["donor"] for row in gather_rows(curate, "words.tsv")] == ["bus"]


def test_freedict_is_filtered_and_credited(curate):
    terms = "FreeDict. GNU General Public License ver. 2.0 and\n any later version.\n"
    write_file("freedict-swh-eng.dict", f"hoteli\nhotel\nmaji\nwater\n{terms}")
    write_file("freedict-swh-eng.index", "hoteli\tA\tN\nmaji\tN\tL\n")
    curate("gather", "freedict-swh-eng.index", "--pair", "en-sw", "-o", "pairs.tsv")
    assert read_tsv_column("pairs.tsv", "recipient") == ["hoteli"]
    manifest = json.loads(Path("pairs.tsv.manifest.json").read_bytes())
    assert manifest["sources"][0]["licence"] == "GPL-2.0-or-later"
    assert "freedict-swh-eng.dict" in manifest["inputs"]
    write_file(
        "freedict-swh-eng.dict", f"hoteli\nhotel\nmaji\nwater\n{terms}".replace("\n", "\r\n")
    )
    assert "moved" in curate("gather", "freedict-swh-eng.index", "--pair", "en-sw", status=1).err
