"""Word lists, lexicons and `--input`, which share one reader."""

import openpyxl
import pytest
from helpers import parse_tsv_rows, run_python, write_file
from hypothesis import given, strategies as st

from curate.cli.query_io import read_words
from curate.errors import DataError
from curate.formats.dictionaries import read_dictionary
from curate.formats.dictionaries.entries import parse_pronunciation_variants
from curate.pronunciation.lexicon_reader import read_lexicon


def read_query_words(tmp_path, text, side="donor", name="words.txt"):
    return read_words(None, write_file(tmp_path / name, text), side)


@pytest.mark.parametrize("header", ["word", "donor", "Words", "English", "My list\n\nDonor", ""])
@pytest.mark.parametrize("name", ["words.txt", "words.csv"])
def test_header_is_not_read_as_word(tmp_path, header, name):
    assert read_query_words(tmp_path, f"{header}\nbus\ncat\n", name=name) == [
        ("bus", ""),
        ("cat", ""),
    ]


@pytest.mark.parametrize(
    "words", [["word"], ["bus", "word", "donor"], ["form", "bus"], ["route 66", "oh, my"]]
)
def test_word_is_not_read_as_header(tmp_path, words):
    assert [word for word, _ in read_query_words(tmp_path, "\n".join(words))] == words


@pytest.mark.parametrize("text", ["Swahili\nchai\nbasi\n", "Swahili,Count\nchai,3\nbasi,1\n"])
def test_accepts_language_name_as_header(curate, text):
    lexicon_rows = parse_tsv_rows(
        curate("lexicon", "sw", "--words", write_file("words.txt", text)).out
    )
    assert {row["word"] for row in lexicon_rows} == {"chai", "basi"}


@pytest.mark.parametrize(
    "text",
    [
        "word\tipa\nplab\t[plæb]\nbus\t\n",
        "donor,recipient,donor_ipa,recipient_ipa\nplab,x,plæb,y\nbus,x,,y\n",
    ],
)
def test_attaches_ipa_column_to_word(tmp_path, text):
    assert read_query_words(tmp_path, text) == [("plab /plæb/", ""), ("bus", "")]


def test_reads_ipa_only_list(tmp_path):
    assert (
        read_query_words(tmp_path, "ipa\nplæb\n")
        == read_query_words(tmp_path, "/plæb/\n")
        == [("/plæb/", "")]
    )


def test_glosses_follow_a_tab_or_a_header(tmp_path):
    for text in ("kitabu\tbook, letter\n", 'Meaning;Recipient\n"book, letter";kitabu\n'):
        assert read_query_words(tmp_path, text, "recipient") == [("kitabu", "book, letter")]


def test_reading_words_does_not_import_pandas(tmp_path):
    code = (
        "import sys, pathlib; from curate.cli.query_io import read_words;"
        "read_words(None, pathlib.Path(sys.argv[1]), 'donor'); print('pandas' in sys.modules)"
    )
    assert (
        run_python("-c", code, str(write_file(tmp_path / "w.txt", "word\nbus\n"))).stdout.strip()
        == b"False"
    )


@pytest.mark.parametrize(
    "text",
    [
        "petit\tp ə t i\npetit\tp t i\nami\ta m i\n",
        "petit\t/pəti/, /pti/\nami\t/ami/\n",
        "petit\tp (ə) t i\nami\ta m i\n",
        "petit\t0.99\t0.1\t1.0\t1.0\tp ə t i\npetit\t0.5\tp t i\nami\ta m i\n<unk>\tspn",
        "petit p ə t i\npetit p t i\nami a m i\n",
        "petit;p ə t i\npetit;p t i\nami;a m i\n",
        "French\tIPA\npetit\tp(ə)ti\nami\tami\n",
    ],
    ids=["WikiPron", "ipa-dict", "optional", "MFA", "MFA 1", "semicolons", "headed"],
)
def test_reads_published_lexicon_formats(tmp_path, text):
    lexicon = read_lexicon(write_file(tmp_path / "fr.txt", text))
    assert lexicon.words == ["petit", "petit", "ami"]
    assert lexicon.ipa == ["p ə t i", "p t i", "a m i"]


def test_invalid_lines_are_skipped_and_reported(curate):
    write_file("en.tsv", "bus\tb ʊ s\nodd\t% ?\ncat\tk a t\nbare\ndog\td o g\n")
    write_file("list.tsv", "donor\trecipient\nbus\tバス\n")
    curate("gather", "list.tsv", "--pair", "en-ja", "-o", "pairs.tsv")
    result = curate("pronounce", "pairs.tsv", "--lexicon", "en=en.tsv")
    assert "\tb ʊ s\t" in result.out
    assert "skipped 2 invalid lines (line 2: not IPA" in result.err


def test_rejects_lexicon_with_majority_of_invalid_lines(tmp_path):
    with pytest.raises(DataError, match=r"words\.tsv:1: not IPA"):
        read_lexicon(write_file(tmp_path / "words.tsv", "bus\tバス\ncat\tキャット\nmap\tmap\n"))


@given(st.lists(st.tuples(st.text("ptk", min_size=1), st.text("aə", min_size=1)), max_size=3))
def test_expands_all_combinations_of_optional_segments(parts):
    expected = {"s"}
    for fixed, optional in parts:
        expected = {start + fixed + end for start in expected for end in (optional, "")}
    transcription = "s" + "".join(f"{fixed}({optional})" for fixed, optional in parts)
    assert set(parse_pronunciation_variants(f"/{transcription}/")) == expected


def test_reads_table_with_all_fields(tmp_path):
    text = (
        "Language;Headword;POS;Meaning;Forms;IPA;Count\n"
        "Swahili;kitabu;n.;book (bound);vitabu, kitab;/kitabu/;1,5\nHausa;littafi;;book;;;\n"
    )
    (entry,) = read_dictionary(write_file(tmp_path / "d.csv", text), "sw").entries
    assert (entry.headword, entry.part_of_speech, entry.glosses) == ("kitabu", "noun", ("book",))
    assert (entry.forms, entry.pronunciations) == (("vitabu", "kitab"), ("kitabu",))
    assert entry.frequency == 1.5


def test_reads_translation_table_in_both_directions(tmp_path):
    file = write_file(
        tmp_path / "t.tsv", "en\tsw\tweight\nthe book\tkitabu\t0.75\nletter\tkitabu\t\n"
    )
    assert read_dictionary(file, "sw").get_translations() == {
        "kitabu": {"the book": 0.75, "letter": 1}
    }
    assert read_dictionary(file).get_translations()["letter"] == {"kitabu": 1}


def test_finds_word_list_on_later_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "These are my words"])
    sheet = book.create_sheet("list")
    for row in (["word"], ["bus"]):
        sheet.append(row)
    book.save(tmp_path / "w.xlsx")
    assert read_words(None, tmp_path / "w.xlsx", "donor") == [("bus", "")]
