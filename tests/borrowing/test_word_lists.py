"""Reading of word lists: column selection, origin labels, varieties and transcriptions."""

import pandas as pd
import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file

from curate import api
from curate.borrowing.detect.word_list import read_word_list
from curate.borrowing.detect.words import collect_distinct_words
from curate.errors import DataError, UsageError
from curate.formats.dictionaries import Entry
from curate.formats.tables.variants import parse_cell
from curate.phonology.languages import load_language
from curate.pronunciation.pronouncer import Pronouncer

CELLS = {
    "W": ["kalamu", "nyumba", "mvua"],
    "G": ["pen", "house", "rain"],
    "N": ["1", "2", "3"],
    "X": ["pɛnɛ", "ntlɔ", "pula"],
}


def write_sheet(path, header, layout):
    """Write `header` above the `CELLS` columns that the letters of `layout` name."""
    rows = [",".join(cells) for cells in zip(*map(CELLS.get, layout), strict=True)]
    return write_file(path, "\n".join([*filter(None, [header]), *rows]) + "\n")


def read_origins(values, requested_language="sw", **columns):
    table = pd.DataFrame({"word": "neno", "origin": values, **columns})
    return read_word_list(table, requested_language, "utf-8").get_origins()


@pytest.fixture
def donor(curate):
    write_file("es.tsv", "word\tgloss\tipa\nvaca\tcow\tbaka\nagua\twater\taɡwa\n")
    return "es=es.tsv"


@pytest.mark.parametrize(
    ("header", "layout", "language"),
    [
        ("Gloss,Sɛsotho,Swahili,Zulu", "GXWX", "sw"),
        ("gloss,sɛsotho,swahili", "GXW", "sw"),
        ("Meaning,Sesotho,isiZulu", "GXW", "zu"),
        ("Speaker,Kiswahili,gloss", "XWG", "sw"),
        ("Speaker,Kiswahili,gloss", "XWG", ""),
        ("No,Sakha,English,POS", "NWGX", "sah"),
        ("No,Sakha,English,POS", "NWGX", ""),
        ("Sakha,English", "WG", "sah"),
        ("English,Swahili", "GW", ""),
        ("French,English,Swahili", "XGW", "sw"),
        ("Word,Zulu,Swahili", "GXW", "sw"),
        ("Entry,Hausa,Meaning", "NWG", "ha"),
        ("concept,zul,swh", "GXW", "sw"),
        ("en,sw", "GW", "sw"),
        ("sep=,\nEnglish,Swahili", "GW", "sw"),
        ("Values,,Forms,\nNo,Gloss,Sotho,Swahili", "NGXW", "sw"),
        ("Survey of 2020\n\nEnglish,Zulu,Swahili", "GXW", "sw"),
    ],
)
def test_selects_word_and_gloss_columns(tmp_path, header, layout, language):
    word_list = read_word_list(write_sheet(tmp_path / "w.csv", header, layout), language, "utf-8")
    assert (word_list.get_column("word"), word_list.get_column("gloss")) == (CELLS["W"], CELLS["G"])


@pytest.mark.parametrize(
    ("header", "layout", "language"),
    [
        ("Gloss,Sesotho,Zulu", "GXX", "sw"),
        ("Gloss,Swahili,Zulu", "GWX", ""),
        ("Nambari,Neno,Maana", "NWG", "sw"),
    ],
)
def test_ambiguous_header_error_names_option(curate, header, layout, language):
    options = ("--language", language) if language else ()
    result = curate("detect", write_sheet("w.csv", header, layout), *options, status=1)
    assert "w.csv:1: any of" in result.err
    assert "--word-column" in result.err


@pytest.mark.parametrize(
    ("header", "word_column"), [("Gloss,Coast,Hill", "hill"), ("Gloss,Coast,Hill", "3"), ("", "3")]
)
def test_word_column_selects_by_title_or_number(tmp_path, header, word_column):
    path = write_sheet(tmp_path / "w.csv", header, "GXW")
    word_list = read_word_list(path, "", "utf-8", word_column)
    assert (word_list.get_column("word"), word_list.get_column("gloss")) == (CELLS["W"], CELLS["G"])


def test_rejects_unknown_word_column(curate):
    path = write_sheet("w.csv", "Gloss,Coast,Hill", "GXW")
    assert "Hill" in curate("detect", path, "--word-column", "Hil", status=1).err


def test_commands_report_word_column(curate):
    path = write_sheet("w.csv", "Speaker,Kiswahili,gloss", "XWG")
    result = curate("lexicon", "sw", "--words", path)
    assert "w.csv: reading words from column 'Kiswahili'" in result.err


def test_reads_lingpy_list_with_only_segments(tmp_path):
    text = (
        "@author: me\n# DATA\nID\tDOCULECT\tCONCEPT\tTOKENS\tCOGID\tSTRUCTURE\n#\n"
        "1\tHausa\tdog\tk a r e\t1\tCVCV\n#2\tHausa\tcat\tm a\t2\tCV\n"
        "#\n3\tHausa\tfish\tk iː f i\t3\tCVCV\n"
    )
    word_list = read_word_list(write_file(tmp_path / "w.tsv", text), "", "utf-8")
    assert word_list.get_column("word") == ["kare", "kiːfi"]
    assert word_list.get_column("ipa") == ["k a r e", "k iː f i"]
    assert word_list.lines == [5, 8]


def test_language_selects_variety_by_name(curate, donor):
    write_file("w.tsv", "DOCULECT\tCONCEPT\tFORM\nHill_A\tcow\twaka\nHill_B\tcow\tbaka\n")
    curate("detect", "w.tsv", "--language", "hill a", "--donor", donor, "-o", "out.tsv")
    assert read_tsv_column("out.tsv", "reason") == ["", "in another language: Hill_B"]
    assert "(Hill_A, Hill_B)" in curate("detect", "w.tsv", "--language", "Hill_C", status=2).err


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["NA", "na", "N/A", "#N/A", "NaN", "<NA>", "null", ".", "-", "??", "unknown", None], ""),
        (["no", "No", "N", "FALSE", "F", "0", "non-loan", "sw", "swh", "Kiswahili"], "native"),
        (["yes", "Y", "TRUE", "T", "1", "1.0", "Borrowed", "loan word"], "loan"),
        ([True, True], "loan"),
        (["ar", "ara", "Arabic", "ar-EG"], "ar"),
        (["Nauru"], "na"),
    ],
)
def test_parses_origin_conventions(values, expected):
    assert read_origins(values) == [expected] * len(values)


def test_own_language_is_per_row():
    origins = read_origins(["sw", "sw", "Hill"], "", language=["sw", "Hausa", "Hill"])
    assert origins == ["native", "sw", "native"]


@pytest.mark.parametrize("value", ["nan", "inh", "none", "si", "2", "x", "ar?", "ar-fa"])
def test_ambiguous_origin_error_names_cell(value):
    with pytest.raises(DataError, match=r":3:origin: '.+' is (ambiguous|not a language)"):
        read_origins(["no", value])


def test_missing_values_are_not_glosses_or_languages():
    table = pd.DataFrame({"word": ["NA"], "gloss": ["NA"], "language": ["NA"]})
    word_list = read_word_list(table, "", "utf-8")
    assert [word_list.get_column(name) for name in table] == [["NA"], [""], [""]]


def test_reads_latin_transcription_of_cyrillic_language():
    pronouncer = Pronouncer(load_language("kk"))
    words = collect_distinct_words(
        list(map(Entry, ["mašina", "köl", "бала"])), [""] * 3, pronouncer, load_language("en")
    )
    assert words.errors == [""] * 3
    assert list(words.vocabulary.pronunciations[0]) == ["m a ʃ i n a"]
    words = collect_distinct_words(
        list(map(Entry, ["online", "көл", "бала"])), [""] * 3, pronouncer, load_language("en")
    )
    assert words.vocabulary.is_readable.tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("cell", "forms", "notes"),
    [
        ("garaj – rar", ["garaj"], ["rar"]),
        ("garaj - rar, vechi", ["garaj"], ["rar, vechi"]),
        ("garaj (n.)—rar; garaz", ["garaj", "garaz"], ["n.", "rar"]),
        ("week-end", ["week-end"], []),
        ("nord–sud", ["nord–sud"], []),
    ],
)
def test_text_after_dash_is_note(cell, forms, notes):
    assert parse_cell(cell) == (forms, notes)


def test_gather_moves_text_after_dash_to_note(curate):
    write_file("l.tsv", "donor\trecipient\ngarage\tgaraj – rar\n")
    curate("gather", "l.tsv", "--pair", "fr-ro", "-o", "out.tsv")
    (row,) = read_tsv_rows("out.tsv")
    assert (row["recipient"], row["note"]) == ("garaj", "recipient: rar")


@pytest.mark.parametrize("container", [list, iter, pd.Series, lambda words: {words[0]: "cow"}])
def test_detect_accepts_collection_of_words(donor, container):
    assert api.detect(container(["waka"]), donors=donor)["word"].tolist() == ["waka"]


def test_detect_rejects_nested_collection():
    with pytest.raises(UsageError, match="must contain strings"):
        api.detect([("waka", "cow")])
