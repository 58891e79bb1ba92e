import gzip
import io
import json
import tarfile
from pathlib import Path

import pytest
from helpers import parse_tsv_rows, read_tsv_column, read_tsv_rows, write_file
from hypothesis import given, strategies as st
from toy_dictionaries import build_stardict_files

from curate.errors import DataError
from curate.formats.dictionaries import (
    Etymon,
    list_dictionary_files,
    read_dictionary,
    read_dictionary_source,
    read_translations,
    reader,
)
from curate.formats.dictionaries.glosses import parse_sense

ARTICLES = {
    "كتاب": "<i>noun</i><br><ol><li>(literary) book (bound), letter &amp; note</li></ol>",
    "كتب": "<i>verb</i><br><ol><li>to write</li></ol><br>"
    "<i>noun</i><br><ol><li>plural of كِتَاب (kitāb)</li></ol>",
}


def write_tar_archive(path, parts):
    with tarfile.open(path, "w:gz") as archive:
        for name, data in parts.items():
            member = tarfile.TarInfo(f"folder/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path


def test_reads_archived_and_extracted_stardict(tmp_path):
    parts = build_stardict_files(
        ARTICLES, [("kitāb", 0), ("الْكِتَاب", 0), ("כתאב", 0), ("في كتاب", 0)]
    )
    for name, data in parts.items():
        (tmp_path / name).write_bytes(data)
    dictionary = read_dictionary(write_tar_archive(tmp_path / "wiktionary.ar.tar.gz", parts))
    assert dictionary == read_dictionary(tmp_path / "d.ifo") == read_dictionary(tmp_path)
    assert {file.name for file in list_dictionary_files(tmp_path / "d.ifo")} == set(parts)
    book, verb, plural = dictionary.entries
    assert (book.glosses, book.labels) == (("book, letter & note",), ("literary",))
    assert (book.forms, book.romanisations) == (("الْكِتَاب", "كتب"), ("kitāb",))
    assert (plural.form_of, plural.glosses) == ("كتاب", book.glosses)
    assert dictionary.lemmas() == [book, verb]
    assert (dictionary.language, dictionary.gloss_language) == ("ar", "en")
    assert read_dictionary_source(tmp_path / "d.ifo").licence == "CC-BY-SA-3.0"
    assert read_translations(tmp_path / "d.ifo", "en", "ar")["write"] == {"كتب": 1.0}


@pytest.mark.parametrize(
    ("types", "text"), [("tm", "kitaːb\0001. book\n2. letter"), ("", "tkitaːb\0mbook\nletter\0")]
)
def test_reads_stardict_typed_fields(tmp_path, types, text):
    parts = build_stardict_files({"كتاب": text}, types=types)
    (entry,) = read_dictionary(write_tar_archive(tmp_path / "d.tgz", parts)).entries
    assert (entry.pronunciations, entry.glosses) == (("kitaːb",), ("book", "letter"))


@pytest.mark.parametrize(
    ("change", "expected_message"),
    [
        ({"d.idx": b"x"}, "index has 0 words, not 2"),
        ({"d.dict.dz": gzip.compress(b"")}, "points past the end"),
        ({"d.dict.dz": b"plain"}, "corrupt"),
        ({"d.ifo": b"synwordcount=2"}, "syn file has 0 words, not 2"),
        ({"d.ifo": b""}, "ifo file is empty"),
        ({"e.ifo": b""}, "multiple dictionaries"),
    ],
)
def test_rejects_corrupt_stardict(tmp_path, change, expected_message):
    with pytest.raises(DataError, match=expected_message):
        read_dictionary(
            write_tar_archive(tmp_path / "d.tar.gz", build_stardict_files(ARTICLES) | change)
        )


@pytest.mark.parametrize("name", ["u.tar (1).gz", "U.TAR.GZ", "download"])
def test_detects_stardict_archive_and_verifies_its_checksum(tmp_path, name):
    path = write_tar_archive(tmp_path / name, build_stardict_files({"قلم": "pen"}))
    assert read_dictionary(path).entries[0].glosses == ("pen",)
    data = path.read_bytes()
    path.write_bytes(data[:-8] + bytes([data[-8] ^ 1]) + data[-7:])
    with pytest.raises(DataError, match="corrupt"):
        read_dictionary(path)


def test_reads_wikdict_translations_without_definitions(tmp_path):
    article = (
        '<div>/<font color="gray">fits</font>/<br><div><font class="grammar" color="green">noun'
        "</font></div>tweewieler<ol><li><div>bicycle</div></li><li><div>bike</div></li></ol></div>"
    )
    path = write_tar_archive(tmp_path / "d.tgz", build_stardict_files({"fiets": article}))
    (entry,) = read_dictionary(path).entries
    assert (entry.glosses, entry.part_of_speech) == (("bicycle", "bike"), "noun")
    assert entry.pronunciations == ("fits",)


@pytest.mark.parametrize(
    ("name", "stated_code", "code"),
    [("Mon", "mon", "mnw"), ("Ainu", "aib", "ain"), ("Serbo-Croatian", "hbs", "hr")],
)
def test_stardict_language_name_overrides_its_code(tmp_path, name, stated_code, code):
    info = f"bookname={name}-English Wiktionary dictionary ({stated_code}-en)\nsametypesequence=h"
    parts = build_stardict_files({"voda": "water"}) | {"d.ifo": info.encode()}
    path = write_tar_archive(tmp_path / "d.tgz", parts)
    assert read_translations(path, code, "en") == {"voda": {"water": 1.0}}


def test_reports_rows_without_a_language(tmp_path):
    path = write_file(tmp_path / "d.csv", "word,language\nmaji,sw\nmti,\nsu,tr\n")
    dictionary = read_dictionary(path, "sw")
    assert [entry.headword for entry in dictionary.entries] == ["maji"]
    assert dictionary.skipped == [(3, "no language")]


def test_cache_is_rebuilt_when_stale_or_corrupt(tmp_path, monkeypatch):
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(reader, "_MIN_CACHED_BYTES", 0)
    file = write_tar_archive(tmp_path / "d.tar.gz", build_stardict_files(ARTICLES))
    first = read_dictionary(file)
    assert read_dictionary(file) == first
    (cached,) = (tmp_path / "cache").iterdir()
    cached.write_bytes(cached.read_bytes()[:-5] + b"wrong")
    assert read_dictionary(file) == first
    write_tar_archive(file, build_stardict_files({"قلم": "pen"}))
    assert [entry.headword for entry in read_dictionary(file).entries] == ["قلم"]


def test_wiktionary_csv_drops_examples_and_cross_references(tmp_path):
    text = """L2_orth,L2_ipa,L2_gloss,L2_etym
surfen,[ˈsʏr.fə(n)],"(sports) to surf, (computing) to browse (the web, a",surf
rood,-oːt,"red, Veel daken zijn rood - Many roofs",
wende,,"turn, Synonyms: draai, wending",
rode,,inflection of rood:,
"""
    surf, red, turn, inflected = read_dictionary(write_file(tmp_path / "nl.csv", text)).entries
    assert (surf.glosses, surf.part_of_speech) == (("to surf", "to browse"), "verb")
    assert (surf.pronunciations, surf.etymology[0].word) == (("ˈsʏr.fən", "ˈsʏr.fə"), "surf")
    assert (red.glosses, red.pronunciations, red.forms) == (("red",), (), ("rode",))
    assert (turn.glosses, inflected.relation) == (("turn",), "inflection")


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("nl.csv", "L2 Orth,L2 Ipa,L2 Gloss,L2 Etym"),
        ("nl.csv", "Dutch words. " * 20 + "\nL2_orth,L2_ipa,L2_gloss,L2_etym"),
        ("nl.tsv", "L2_orth,L2_ipa,L2_gloss,L2_etym"),
    ],
)
def test_reads_wiktionary_csv_exported_by_spreadsheet(tmp_path, name, header):
    text = f"{header}\nrood,/roːt/,red,\n".replace(",", "\t" if name == "nl.tsv" else ",")
    (red,) = read_dictionary(write_file(tmp_path / name, text)).entries
    assert (red.headword, red.pronunciations, red.glosses) == ("rood", ("roːt",), ("red",))


def test_reads_freedict_plurals_and_nested_notes(tmp_path):
    write_file(
        tmp_path / "x-swh-eng.dict", "vitabu\n Plural of {kitabu}: book (a (b))\n See: {x}\n"
    )
    index = write_file(tmp_path / "x-swh-eng.index", "vitabu\tA\tz\n")
    assert read_translations(index, "sw", "en") == {"vitabu": {"book": 1.0}}
    with pytest.raises(DataError, match="it is for sw-en"):
        read_translations(index, "ar", "en")


@pytest.mark.parametrize(
    ("definition", "gloss", "form_of", "relation"),
    [
        ("(rare) Diminutive of uyoga: small mushroom", "small mushroom", "uyoga", "derivation"),
        ("genitive plural of пола́ (polá, “hem”)", "hem", "пола́", "inflection"),
        ("Alternative spelling of paspoti.", "", "paspoti", "variant"),
        ("short masculine singular of нов", "", "нов", "inflection"),
        ("Short for televisheni", "", "televisheni", "abbreviation"),
        ("a rare form of cancer", "a rare form of cancer", "", ""),
        ("<b>salt</b>&nbsp;**and** [pepper](LX1)", "salt and pepper", "", ""),
        ("state of mind", "state of mind", "", ""),
        ("a surname from Ukrainian", "a surname", "", ""),
    ],
)
def test_distinguishes_cross_references_from_glosses(definition, gloss, form_of, relation):
    sense = parse_sense(definition)
    assert (sense.gloss, sense.form_of, sense.relation) == (gloss, form_of, relation)


@given(st.lists(st.sampled_from(["(", ")", "[", "plural of ", "a", " ", ":", "“", "”", ","])))
def test_no_gloss_keeps_an_opening_bracket(fragments):
    assert not set(parse_sense("".join(fragments)).gloss) & set("([")


def build_wiktextract_record(word, *templates, code="sw", pos="noun", **overrides):
    template_records = [
        {"name": name, "args": dict(zip("12345", [code, *arguments], strict=False))}
        for name, *arguments in templates
    ]
    fields = {"word": word, "pos": pos, "lang_code": code, "etymology_templates": template_records}
    return json.dumps(fields | {"senses": [{"glosses": ["a thing"]}]} | overrides) + "\n"


WIKTEXTRACT = "".join(
    [
        build_wiktextract_record(
            "kitabu", ("bor", "ar", "كِتَاب<t:book><tr:kitāb>"), sounds=[{"ipa": "/kiˈtabu/"}]
        ),
        build_wiktextract_record("kitabu", ("bor+", "ar", "كِتَاب"), pos="verb"),
        build_wiktextract_record(
            "Misri", ("etymon", ":bor", "ar:مِصْر<id:Egypt>", ":influence", "ar:x"), pos="name"
        ),
        build_wiktextract_record("chai", ("bor", "hi", "चाय"), ("der", "ar", "شاي")),
        build_wiktextract_record("saa", ("bor", "ar", "-")),
        build_wiktextract_record("mtu", ("inh", "bnt-pro", "*mʊ̀ntʊ̀"), ("cog", "ar", "x")),
        '{"title": "a redirect"}\n{"word": "cut sho\n',
        build_wiktextract_record("kitap", ("bor", "ar", "كِتَاب"), code="tr"),
    ]
)


def test_gathers_pairs_from_wiktextract_etymologies(curate):
    stderr = curate(
        "gather", write_file("d.jsonl", WIKTEXTRACT), "--pair", "ar-sw", "-o", "out.tsv"
    ).err
    assert "skipped 1 invalid line (line 8" in stderr
    pairs = [(row["donor"], row["recipient"], row["kind"]) for row in read_tsv_rows("out.tsv")]
    assert pairs == [("كِتَاب", "kitabu", "loan"), ("مِصْر", "Misri", "name")]
    assert read_tsv_column("out.tsv", "donor_romanisation") == ["kitāb", ""]
    assert read_tsv_column("out.rejected.tsv", "reason") == [
        "not a direct borrowing: derived",
        "no donor",
    ]
    manifest = json.loads(Path("out.tsv.manifest.json").read_bytes())
    assert [source["licence"] for source in manifest["sources"]] == ["CC-BY-SA-4.0"]
    assert "kitap" in curate("gather", "d.jsonl", "--pair", "ar-tr").out
    assert "no fr-sw borrowings" in curate("gather", "d.jsonl", "--pair", "fr-sw", status=1).err
    assert "available: sw, tr" in curate("gather", "d.jsonl", "--pair", "ar-fa", status=1).err


@pytest.mark.parametrize("code", ["sr", "hr", "bs"])
def test_wiktextract_serbo_croatian_matches_each_standard(curate, code):
    records = [
        build_wiktextract_record("čaj", ("bor", "tr", "çay"), code="sh"),
        build_wiktextract_record("haiduc", ("bor", "sh", "hajduk"), code="ro"),
    ]
    write_file("d.jsonl", "".join(records))
    assert "çay\tčaj" in curate("gather", "d.jsonl", "--pair", f"tr-{code}").out
    assert "hajduk\thaiduc" in curate("gather", "d.jsonl", "--pair", f"{code}-ro").out


@pytest.mark.parametrize(
    ("code", "tags_by_ipa", "expected"),
    [
        ("fa", {"/kitaːb/": ["Classical-Persian"], "[ketɒːb]": ["Iran", "formal"]}, ("ketɒːb",)),
        ("zh", {"/ta/": ["Mandarin", "Chengdu"], "/tʰa/": ["Mandarin", "standard"]}, ("tʰa",)),
        ("zh", {"/tʰiːn/": ["Cantonese"]}, ()),
        ("fr", {"\\a.ʁɪv\\": ["Quebec"], "\\a.ʁiv\\": []}, ("a.ʁiv", "a.ʁɪv")),
    ],
)
def test_wiktextract_uses_the_standard_variety(tmp_path, code, tags_by_ipa, expected):
    sounds = [{"ipa": ipa, "tags": tags} for ipa, tags in tags_by_ipa.items()]
    path = write_file(tmp_path / "d.jsonl", build_wiktextract_record("w", code=code, sounds=sounds))
    assert read_dictionary(path).entries[0].pronunciations == expected


def test_a_dictionary_serves_as_a_lexicon_and_as_a_word_list(curate):
    write_file(
        "d.jsonl",
        build_wiktextract_record("basi", sounds=[{"ipa": "[ɓasi]"}])
        + build_wiktextract_record("chai"),
    )
    write_file("list.tsv", "donor\trecipient\nbus\tbasi\n")
    curate("gather", "list.tsv", "--pair", "en-sw", "-o", "pairs.tsv")
    (row,) = parse_tsv_rows(curate("pronounce", "pairs.tsv", "--lexicon", "sw=d.jsonl").out)
    assert row["recipient_ipa"] == "ɓ a s i"
    lexicon_rows = parse_tsv_rows(curate("lexicon", "sw", "--words", "d.jsonl").out)
    assert {row["word"] for row in lexicon_rows} == {"basi", "chai"}


LIFT = """<?xml version="1.0" encoding="UTF-8"?>
<lift version="0.13">
<entry id="1"><lexical-unit><form lang="swh"><text>-tabu</text></form></lexical-unit>
<citation><form lang="swh"><text>kitabu</text></form></citation>
<pronunciation><form lang="swh-fonipa"><text>kiˈtabu</text></form></pronunciation>
<etymology type="borrowed" source="Arabic"><form lang="ar"><text>كتاب</text></form></etymology>
<sense><grammatical-info value="Noun"/><gloss lang="fr"><text>livre</text></gloss>
<gloss lang="en"><text>school.<span>book</span></text></gloss></sense></entry>
<entry id="2" dateDeleted="2020-01-01"/>
<entry id="3"><lexical-unit><form lang="swh"><text>maji</text></form></lexical-unit>
<sense><definition><form lang="en"><text>water</text></form></definition></sense></entry>
</lift>"""


@pytest.mark.parametrize("name", ["words.lift", "words.xml"])
def test_reads_lift(curate, name):
    dictionary = read_dictionary(write_file(name, LIFT))
    book, water = dictionary.entries
    assert (dictionary.language, dictionary.gloss_language) == ("sw", "en")
    assert (book.headword, book.forms, book.part_of_speech) == ("kitabu", ("-tabu",), "noun")
    assert (book.glosses, water.glosses) == (("school book",), ("water",))
    assert (book.pronunciations, book.etymology) == (("kiˈtabu",), (Etymon("Arabic", "كتاب"),))
    (row,) = parse_tsv_rows(curate("gather", name, "--pair", "ar-sw").out)
    assert (row["donor"], row["recipient"], row["source"]) == ("كتاب", "kitabu", f"{name}:3")


def write_sabor_style_dataset():
    write_file(
        "set/languages.csv", "ID,Name,ISO639P3code\nSpanish,Spanish,spa\nSwahili,Swahili,swh\n"
    )
    write_file("set/parameters.csv", "ID,Name,Concepticon_ID\n1,TABLE,1380\n")
    write_file(
        "set/forms.csv",
        "ID,Language_ID,Parameter_ID,Form,Segments,Donor_Language,Donor_Value\n"
        "a,Spanish,1,mesa,m e s a,,\nb,Swahili,1,meza,m é/e + z a,Spanish,mesa\n",
    )
    return Path("set")


def test_reads_cldf_word_list_with_donor_columns(curate):
    assert [entry.language for entry in read_dictionary(write_sabor_style_dataset()).entries] == [
        "es",
        "sw",
    ]
    (entry,) = read_dictionary(Path("set"), "sw").entries
    assert (entry.glosses, entry.pronunciations) == (("TABLE",), ("m e z a",))
    (row,) = parse_tsv_rows(curate("gather", "set", "--pair", "es-sw").out)
    assert (row["donor"], row["recipient"], row["concepticon_id"]) == ("mesa", "meza", "1380")


@pytest.mark.parametrize(
    ("row", "expected_message"),
    [
        ("c,Swahili.,1,kiti", "forms.csv:4:Language_ID: languages.csv has no ID 'Swahili.'"),
        ("c,Swahili,1.0,kiti", "forms.csv:4:Parameter_ID: parameters.csv has no ID '1.0'"),
        ("c,Swahili,1,", "line 4: no word in forms.csv"),
    ],
)
def test_warns_about_invalid_cldf_form(curate, row, expected_message):
    forms = write_sabor_style_dataset() / "forms.csv"
    write_file(forms, f"{forms.read_text('utf-8')}{row}\n")
    assert expected_message in curate("lexicon", "sw", "--words", "set").err


def test_warns_about_dangling_cldf_sense(curate):
    metadata = {"dc:conformsTo": "http://cldf.clld.org/v1.0/terms.rdf#Dictionary", "tables": []}
    write_file("set/cldf-metadata.json", json.dumps(metadata))
    write_file("set/entries.csv", "ID,Language_ID,Headword\n1,swh,meza\n")
    write_file("set/senses.csv", "ID,Entry_ID,Description\n1,1.0,table\n")
    stderr = curate("lexicon", "sw", "--words", "set").err
    assert "senses.csv:2:Entry_ID: entries.csv has no ID '1.0'" in stderr


def test_rejects_external_schema_in_cldf_metadata(curate):
    table = {"url": "forms.csv", "tableSchema": "schema.json"}
    metadata = {"dc:conformsTo": "http://cldf.clld.org/v1.0/terms.rdf#Wordlist", "tables": [table]}
    write_file(write_sabor_style_dataset() / "cldf-metadata.json", json.dumps(metadata))
    assert "links to an external" in curate("gather", "set", "--pair", "es-sw", status=1).err


def test_reads_published_wold_and_sabor(curate, shared):
    curate("gather", shared / "wordlists" / "wold-cldf", "--pair", "ru-sah", "-o", "wold.tsv")
    assert len(read_tsv_rows("wold.tsv")) > 250
    (source,) = json.loads(Path("wold.tsv.manifest.json").read_bytes())["sources"]
    assert source["licence"] == "CC-BY-4.0"
    assert "Sakha vocabulary" in source["citation"]
    sabor = curate("gather", shared / "wordlists" / "sabor-cldf", "--pair", "es-yaq").out
    assert "continente\tkontinente" in sabor


def test_reads_published_wiktextract(shared):
    for file in sorted((shared / "dictionaries" / "wiktextract").iterdir()):
        dictionary = read_dictionary(file)
        assert (dictionary.language, dictionary.skipped) == (file.name[:2], [])
