"""JMdict and JMnedict: the installed copy, the XML files, and their EDICT editions."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from xml.etree.ElementTree import Element

from curate.core.package_data import get_package_directory
from curate.core.text_io import iter_numbered_lines
from curate.core.xml import stream_elements
from curate.datasets.gather.entries import DictionarySense, SenseOrigin
from curate.datasets.provenance.credits import JMDICT, JMNEDICT
from curate.errors import DataError

PAIR = "en-ja"
FETCHED_PATHS = {JMDICT: "raw/jmdict/JMdict.xml", JMNEDICT: "raw/jmnedict/JMnedict.xml"}
_LANGUAGE_ATTRIBUTE = "xml:lang"
# Irregular and search-only readings are treated as misspellings. Maps tag code to tag text.
_MISSPELLING_TAGS = {"ik": "irregular kana", "sk": "search-only kana"}
_KATAKANA_CONDITION = "text >= 'ァ' AND text < 'ー'"


def is_installed() -> bool:
    """The package cannot be built on Windows, where the files come through `fetch`."""
    return find_spec("jamdict_data") is not None


def _read_fetched(name: str) -> Iterator[DictionarySense]:
    if not Path(FETCHED_PATHS[name]).is_file():
        raise DataError(f"{name} is not installed; run `curate fetch {name}` first")
    return read_xml(Path(FETCHED_PATHS[name]))


def iter_installed_words(*, only_with_origins: bool = False) -> Iterator[DictionarySense]:
    if not is_installed():
        # Origins only refine the filter of a user's list, so they are optional.
        yield from () if only_with_origins else _read_fetched(JMDICT)
        return
    entry_query = (
        "SELECT idseq FROM Sense WHERE ID IN (SELECT sid FROM SenseSource)"
        if only_with_origins
        else f"SELECT idseq FROM Kana WHERE {_KATAKANA_CONDITION}"
    )
    misspelling_condition = " OR ".join(
        f"text LIKE '%{text}%'" for text in _MISSPELLING_TAGS.values()
    )
    entry_condition = f"idseq IN ({entry_query})"
    headwords = _query_grouped(
        f"SELECT idseq, text FROM Kana WHERE {entry_condition} AND ID NOT IN "
        f"(SELECT kid FROM KNI WHERE {misspelling_condition}) ORDER BY ID"
    )
    glosses = _query_grouped(
        "SELECT sid, text FROM SenseGloss WHERE sid IN (SELECT ID FROM Sense WHERE "
        f"{entry_condition}) "
        "ORDER BY rowid"
    )
    restricted_readings = _query_grouped("SELECT sid, text FROM stagr")
    origins = _query_grouped("SELECT sid, lang || ':' || coalesce(text, '') FROM SenseSource")
    for entry, senses in _query_grouped(
        f"SELECT idseq, ID FROM Sense WHERE {entry_condition} ORDER BY ID"
    ).items():
        for sense in senses:
            sense_origins = [SenseOrigin(*origin.split(":", 1)) for origin in origins[sense]]
            yield DictionarySense(
                f"{JMDICT}:{entry}",
                restricted_readings[sense] or headwords[entry],
                glosses[sense],
                sense_origins,
            )


def iter_installed_names() -> Iterator[DictionarySense]:
    if not is_installed():
        yield from _read_fetched(JMNEDICT)
        return
    headwords = _query_grouped(
        f"SELECT idseq, text FROM NEKana WHERE {_KATAKANA_CONDITION} ORDER BY ID"
    )
    glosses = _query_grouped(
        "SELECT idseq, text FROM NETransGloss JOIN NETranslation ON tid = ID WHERE idseq IN "
        f"(SELECT idseq FROM NEKana WHERE {_KATAKANA_CONDITION}) ORDER BY NETransGloss.rowid"
    )
    for entry, names in headwords.items():
        yield DictionarySense(f"{JMNEDICT}:{entry}", names, glosses[entry], [], "name")


def _query_grouped(query: str) -> defaultdict[str, list[str]]:
    """Run a two-column `query` and group the second column's values by the first."""
    database = (get_package_directory("jamdict_data") / "jamdict.db").as_uri()
    groups = defaultdict(list)
    with closing(sqlite3.connect(f"{database}?immutable=1", uri=True)) as connection:
        for key, value in connection.execute(query):
            groups[key].append(value)
    return groups


def read_xml(path: Path) -> Iterator[DictionarySense]:
    entry_count = 0
    for line, entry, _ in stream_elements(path, {"entry"}):
        entry_count += 1
        location = f"{path.name}:{line}"
        readings = [
            reading.findtext("reb", "").strip()
            for reading in entry.iter("r_ele")
            if not any(map(_has_misspelling_tag, _get_english_texts(reading, "re_inf")))
        ]
        for sense in entry.iter("sense"):
            sense_origins = [
                SenseOrigin(source.get(_LANGUAGE_ATTRIBUTE, "eng"), source.text or "")
                for source in sense.iter("lsource")
            ]
            yield DictionarySense(
                location,
                _get_english_texts(sense, "stagr") or readings,
                _get_english_texts(sense, "gloss"),
                sense_origins,
            )
        for translation in entry.iter("trans"):
            yield DictionarySense(
                location, readings, _get_english_texts(translation, "trans_det"), [], "name"
            )
    if not entry_count:
        raise DataError(f"{path}: no <entry> element; expected JMdict or JMnedict XML")


def _has_misspelling_tag(note: str) -> bool:
    return any(
        note == code or f"({code})" in note or text in note
        for code, text in _MISSPELLING_TAGS.items()
    )


def _get_english_texts(parent: Element, tag: str) -> list[str]:
    english = (
        child for child in parent.iter(tag) if child.get(_LANGUAGE_ATTRIBUTE, "eng") == "eng"
    )
    return ["".join(child.itertext()).strip() for child in english]


EDICT_LINE = re.compile(r"([^\s/,]+) +(?:\[([^\]]+)\] +)?/(.*/)?\s*$")
_TAGS = re.compile(r"^(?:[({][\w,.:;-]+[)}] *)+")
_ORIGINS = re.compile(r"\(((?:[a-z]{3}|wasei):[^()]*)\)")
_ORIGIN = re.compile(r"([a-z]{3}|wasei): ?([^,]*)")
# ENAMDICT's codes for surnames, places, given names, companies and so on.
_NAME_TAG = re.compile(r"^\((?:(?:[supgfmhoc]|pr|st|wk),?)+\)")


def read_edict(path: Path, encoding: str) -> Iterator[DictionarySense]:
    """EDICT, EDICT2 and ENAMDICT: `headword [reading] /(tags) gloss/gloss/`."""
    for number, line in iter_numbered_lines(path, encoding):
        entry = EDICT_LINE.match(line.strip(" \t"))
        if entry is None:
            if line.startswith("\u3000"):  # the file's own title
                continue
            raise DataError(f"{path}:{number}: expected an EDICT entry, `word [reading] /gloss/`")
        forms = (entry[2] or entry[1]).split(";")
        headwords = [form.partition("(")[0] for form in forms if not _has_misspelling_tag(form)]
        fields = [f for f in (entry[3] or "").split("/") if f and not re.match(r"EntL\d|\(P\)$", f)]
        if not fields or _has_misspelling_tag(fields[0]):
            continue
        kind = "name" if _NAME_TAG.match(fields[0]) else "loan"
        senses: list[DictionarySense] = []
        for field in fields:
            tags = _TAGS.match(field)
            if not senses or (tags and re.search(r"\(\d+\)", tags[0])):
                senses.append(DictionarySense(f"{path.name}:{number}", headwords, [], [], kind))
            senses[-1].glosses.append(_ORIGINS.sub("", _TAGS.sub("", field)).strip())
            for language, word in _ORIGIN.findall(",".join(_ORIGINS.findall(field))):
                senses[-1].origins.append(
                    SenseOrigin(language.replace("wasei", "eng"), word.strip())
                )
        yield from senses
