import json
from pathlib import Path

import pytest
from helpers import read_tsv_rows, write_file
from hypothesis import given, strategies as st

from curate.formats.dictionaries import read_dictionary
from curate.formats.dictionaries.etymology import parse_etymology

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("English: bus", "", [("English", "bus", "borrowed")]),
        ("Arabic <i>saa</i>", "", [("Arabic", "saa", "borrowed")]),
        ("", "English bus", [("English", "bus", "borrowed")]),
        ("bus", "from English", [("English", "bus", "borrowed")]),
        ("English", "", [("English", "", "borrowed")]),
        ("English loanword", "", [("English", "", "borrowed")]),
        ("< Eng. bus 'coach'", "", [("Eng.", "bus", "borrowed")]),
        ("loan : pt mesa 'table'", "", [("pt", "mesa", "borrowed")]),
        ("Borrowed from Tok Pisin kaikai.", "", [("Tok Pisin", "kaikai", "borrowed")]),
        ("al'ahad", "Arabic", [("Arabic", "al'ahad", "borrowed")]),
        ("Bora", "German", [("German", "Bora", "borrowed")]),
        (
            "Hindi cay < Persian cay",
            "",
            [("Hindi", "cay", "borrowed"), ("Persian", "cay", "derived")],
        ),
        ("Urdu (Persian): aam", "", [("Urdu", "aam", "borrowed"), ("Persian", "", "derived")]),
        ("Persian via Urdu", "", [("Urdu", "", "borrowed"), ("Persian", "", "derived")]),
        ("Arabic saa", "Malay", [("Malay", "", "borrowed"), ("Arabic", "saa", "derived")]),
        ("*mata", "proto-Austronesian", [("proto-Austronesian", "*mata", "inherited")]),
        ("Proto-Bantu *ntu", "", [("Proto-Bantu", "*ntu", "inherited")]),
        ("*rumaq", "POc", [("POc", "*rumaq", "inherited")]),
        ("perhaps from Arabic saa", "", [("Arabic", "saa", "unspecified")]),
        ("saa?", "Arabic", [("Arabic", "saa", "unspecified")]),
        ("", "Malay or Javanese", [("Malay or Javanese", "", "borrowed")]),
        ("loanword", "", [("", "", "borrowed")]),
        ("loanword", "English", [("English", "", "borrowed")]),
        ("came with the first traders", "Arabic", [("Arabic", "", "borrowed")]),
        ("la mesa", "", [("", "la mesa", "unspecified")]),
        ("mesa", "Johnson 1939", [("", "mesa", "unspecified")]),
        ("cf. Arabic kitab", "", []),
        ("unknown", "no", []),
    ],
)
def test_parses_etymology_fields(text, source, expected):
    etyma = parse_etymology(text, source)
    assert [(etymon.language, etymon.word, etymon.descent) for etymon in etyma] == expected


FRAGMENTS = st.lists(
    st.sampled_from(["Arabic", "kitab", "from", "<", ":", "(", ")", "'", "via", "loan", "?", "*"])
).map(" ".join)


@given(FRAGMENTS, FRAGMENTS)
def test_etymon_language_occurs_in_the_fields(text, source):
    for etymon in parse_etymology(text, source):
        assert set(etymon.language) <= set(text + source)


def gather_pairs(curate, path, pair):
    stderr = curate("gather", path, "--pair", pair, "-o", "out.tsv").err
    return [(row["donor"], row["recipient"]) for row in read_tsv_rows("out.tsv")], stderr


def build_lift_entry(word, etymon, attributes='type="proto" source=""', tag="en", notes=""):
    return (
        f'<entry><lexical-unit><form lang="sw"><text>{word}</text></form></lexical-unit>'
        f'<etymology {attributes}><form lang="{tag}"><text>{etymon}</text></form>'
        f'<field type="languagenotes"><form lang="en"><text>{notes}</text></form></field>'
        '</etymology><sense><gloss lang="en"><text>thing</text></gloss></sense></entry>\n'
    )


def test_lift_donor_is_never_a_project_writing_system(curate):
    entries = [
        build_lift_entry("safari", "safar", tag="sw", notes="Arabic"),
        build_lift_entry("dunia", "dunya", notes="Arabic"),
        build_lift_entry("habari", "خبر", tag="ar"),
        build_lift_entry("baiskeli", "bicycle", 'type="borrowed" source="English"'),
        build_lift_entry("gereza", "loanword", 'type="borrowed" source=""'),
        build_lift_entry("leso", "lenço", 'type="borrowed" source=""'),
        build_lift_entry("mtu", "*ntu"),
    ]
    write_file("words.lift", f"<lift>{''.join(entries)}</lift>")
    pairs, _ = gather_pairs(curate, "words.lift", "ar-sw")
    assert pairs == [("safar", "safari"), ("dunya", "dunia"), ("خبر", "habari")]
    pairs, stderr = gather_pairs(curate, "words.lift", "en-sw")
    assert pairs == [("bicycle", "baiskeli")]
    assert "unknown-sw (2)" in stderr


TOOLBOX = r"""\_sh v3.0  400  MDF 4.0

\lx -tabu
\lc kitabu
\ph kiˈtabu
\ps n
\sn 1
\ge school_book
\sn 2
\de a written
  |fv{work}
\pl vitabu
\bw Arabic
\et kitab
\se kitabu cha hesabu
\ps n
\ge ledger

\lx
\ge orphan

\lx skuli
\ge school
\se
\bw Eng. school
"""


@pytest.mark.parametrize(
    ("name", "encoding", "newline"), [("a.db", "utf-8", "\n"), ("a.txt", "utf-16", "\r\n")]
)
def test_reads_toolbox(tmp_path, name, encoding, newline):
    path = write_file(tmp_path / name, TOOLBOX.replace("\n", newline), encoding)
    dictionary = read_dictionary(path, encoding=encoding)
    book, ledger, school = dictionary.entries
    assert (book.headword, book.forms, book.part_of_speech) == (
        "kitabu",
        ("-tabu", "vitabu"),
        "noun",
    )
    assert (book.glosses, book.pronunciations) == (("school book", "a written work"), ("kiˈtabu",))
    assert (ledger.headword, ledger.etymology, school.line) == ("kitabu cha hesabu", (), 22)
    assert dictionary.skipped == [(19, r"\lx is empty")]


def test_gathers_toolbox_loans(curate):
    write_file("lexicon.sfm", TOOLBOX)
    assert gather_pairs(curate, "lexicon.sfm", "ar-sw")[0] == [("kitab", "kitabu")]
    assert gather_pairs(curate, "lexicon.sfm", "en-sw")[0] == [("school", "skuli")]


TEI = """<?xml version="1.0"?><!DOCTYPE TEI SYSTEM "freedict-P5.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>Swahili-English FreeDict Dictionary</title></titleStmt><publicationStmt>
<availability><p>GNU General Public License ver. 3.0 and any later version</p></availability>
</publicationStmt></fileDesc></teiHeader><text><body>
<entry><form><orth>duka</orth><pron>ˈduka</pron><form type="infl"><orth>maduka</orth></form></form>
<gramGrp><pos>n</pos></gramGrp>
<etym>From <lang>Arabic</lang> <mentioned>dukkan</mentioned>, from <lang>Aramaic</lang>
<mentioned>dukkana</mentioned></etym>
<sense><cit type="trans"><quote>shop</quote></cit><sense><def>mahali pa kuuza</def></sense>
<cit type="example"><quote>duka langu</quote><cit type="trans"><quote>my shop</quote></cit></cit>
</sense></entry>
<entry><form><orth>mti</orth></form><etym>cf. <lang>Arabic</lang> <mentioned>x</mentioned></etym>
<sense><def><note>large</note> tree</def></sense></entry>
<entry><form><orth>miti</orth></form><sense><note type="def">Plural of <ref>mti</ref>:</note>
<def>trees</def></sense></entry>
<entry><form><orth>maji</orth></form><trans><tr>water</tr></trans></entry>
</body></text></TEI>"""


@pytest.mark.parametrize("name", ["swh-eng.tei", "dictionary.xml"])
def test_reads_tei(curate, name):
    dictionary = read_dictionary(write_file(name, TEI))
    assert (dictionary.language, dictionary.gloss_language) == ("sw", "en")
    assert dictionary.source.licence == "GPL-3.0-or-later"
    assert [(entry.headword, entry.glosses, entry.forms) for entry in dictionary.lemmas()] == [
        ("duka", ("shop",), ("maduka",)),
        ("mti", ("tree",), ("miti",)),
        ("maji", ("water",), ()),
    ]
    assert dictionary.entries[0].pronunciations == ("ˈduka",)
    assert gather_pairs(curate, name, "ar-sw")[0] == [("dukkan", "duka")]
    assert read_tsv_rows("out.rejected.tsv") == []


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("<words>\n<item>maji</item>\n</words>\n", "markup"),
        ("<!DOCTYPE html>\n<p>maji\n", "markup"),
        ("{\\rtf1\\ansi\nmaji\\par\n}", "markup"),
        ("\\ref 001\n\\tx nina maji\n", "Toolbox"),
    ],
)
@pytest.mark.parametrize(
    "command", [("lexicon", "sw", "--words"), ("gather", "--pair", "en-sw")], ids=["words", "pairs"]
)
def test_rejects_markup(curate, command, text, expected_message):
    assert expected_message in curate(*command, write_file("words.txt", text), status=1).err


def write_cldf_metadata(module, tables=()):
    metadata = {"dc:conformsTo": TERMS + module, "tables": list(tables)}
    write_file("set/cldf-metadata.json", json.dumps(metadata))


def test_gathers_cldf_dictionary_etymologies(curate):
    write_cldf_metadata("Dictionary")
    write_file(
        "set/entries.csv",
        "ID,Language_ID,Headword,Etymology,Source_Language\n1,ind,kantor,kantoor,Dutch\n"
        "2,ind,sepatu,sapato,Portuguese\n3,ind,rem,Dutch: rem,\n4,ind,blek,blik,\n",
    )
    assert gather_pairs(curate, "set", "nl-id")[0] == [("kantoor", "kantor"), ("rem", "rem")]


def write_cldf_word_list(borrowings):
    write_file("set/languages.csv", "ID,Name,ISO639P3code\n1,Finnish,fin\n2,Swedish,swe\n")
    write_file(
        "set/forms.csv",
        "ID,Language_ID,Form\n1,1,katu\n2,2,gata\n3,2,gatu\n4,1,tuoli\n5,1,lusikka\n",
    )
    write_file("set/borrowings.csv", borrowings)


def test_cldf_borrowing_keeps_its_own_donor_language(curate):
    write_cldf_word_list("ID,Target_Form_ID,SourceLanguoid\na,1,Swedish\nb,4,\nc,5,Russian\n")
    _, stderr = gather_pairs(curate, "set", "ru-fi")
    assert [row["recipient"] for row in read_tsv_rows("out.rejected.tsv")] == ["lusikka"]
    assert "Swedish-fi (1), unknown-fi (1)" in stderr


def test_splits_list_valued_cldf_column(curate):
    write_cldf_word_list("ID,Target_Form_ID,Source_Form_ID\na,1,2;3\n")
    columns = [
        {"name": "ID"},
        {"name": "Target_Form_ID"},
        {"name": "Source_Form_ID", "separator": ";"},
    ]
    table = {"url": "borrowings.csv", "dc:conformsTo": TERMS + "BorrowingTable"}
    write_cldf_metadata("Wordlist", [table | {"tableSchema": {"columns": columns}}])
    assert gather_pairs(curate, "set", "sv-fi")[0] == [("gata", "katu"), ("gatu", "katu")]
    street = read_dictionary(Path("set"), "fi").entries[0]
    assert [etymon.word for etymon in street.etymology] == ["gata", "gatu"]
