"""Viktor Martinović's extracts of Wiktionary: `L2_orth, L2_ipa, L2_gloss, L2_etym`.

A gloss cell holds an entry's senses, examples and cross-references, comma-joined and truncated.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from curate.core.text_io import open_bytes, strip_compression_suffix
from curate.formats.dictionaries.dictionary import Dictionary, Entry, Etymon
from curate.formats.dictionaries.entries import (
    build_entries_from_senses,
    detect_script,
    parse_pronunciation_variants,
)
from curate.formats.dictionaries.format import (
    DictionaryFormat,
    ReadRequest,
    build_wiktionary_source,
)
from curate.formats.dictionaries.glosses import ParsedSense, parse_sense
from curate.formats.tables.manifest import SourceMetadata
from curate.formats.tables.rows import get_cell, normalize_column_name, read_rows, split_header

_COLUMNS = ("l2_orth", "l2_ipa", "l2_gloss", "l2_etym")
# A bytes pattern, since the format is detected before the encoding is known.
_FIRST_TITLE = re.compile(rb'\bl2[ _-]orth[ "]*[,;|\t\r\n]', re.I)
_SNIFF_BYTES = 4_000
_GLOSS_ITEM = re.compile(r"(?:\((?:[^()]|\([^()]*\))*\)?|“[^”]*”?|[^,(“])+")
_CROSS_REFERENCE = re.compile(
    r"\b(?:(?:Syn|Ant|Hyp(?:er|o)|Mer|Hol|Trop)o?nyms?|Coordinate terms?|See also|"
    r"Alternative forms?):"
)
# A dated quotation, or an example with its translation.
_CITATION = re.compile(r"^(?:ca?\. )?\d{4}\b|―|[a-z][.?!][A-Z]|^For quotations")


def _is_wiktionary_csv(path: Path) -> bool:
    if (
        strip_compression_suffix(path).suffix.lower() not in (".csv", ".tsv", ".txt")
        or not path.is_file()
    ):
        return False
    with open_bytes(path) as stream:
        return bool(_FIRST_TITLE.search(stream.read(_SNIFF_BYTES)))


def _build_source(path: Path) -> SourceMetadata:
    url = "https://github.com/martino-vic/wiktionary_cldf"
    return build_wiktionary_source(f"Wiktionary ({path.name})", "Viktor Martinović", url, "3.0")


def _is_header(cells: list[str]) -> bool:
    return _COLUMNS[0] in map(normalize_column_name, cells)


def _read_wiktionary_csv(request: ReadRequest) -> Dictionary:
    path = request.path
    dictionary = Dictionary([], _build_source(path), gloss_language="en")
    header, rows = split_header(path, read_rows(path, _is_header, request.encoding), _is_header)
    keys = list(map(normalize_column_name, header[1])) if header else []
    indices = [keys.index(name) if name in keys else None for name in _COLUMNS]
    for line, cells in rows:
        headword, ipa, gloss, etymon = (get_cell(cells, index) for index in indices)
        if not headword:
            dictionary.skipped.append((line, "no word"))
            continue
        senses = list(_iter_senses(gloss, headword))
        entry = Entry(
            headword,
            _infer_part_of_speech(headword, senses),
            # Where an entry has no pronunciation, the cell may hold its rhyme.
            pronunciations=parse_pronunciation_variants(ipa) if ipa.startswith(("/", "[")) else (),
            etymology=(Etymon("", etymon, "unspecified"),) if etymon else (),
            line=line,
        )
        dictionary.entries += build_entries_from_senses(entry, senses)
    return dictionary


def _iter_senses(cell: str, headword: str) -> Iterator[ParsedSense]:
    """Yield the senses before the first example or cross-reference, whose end is not marked."""
    text = _CROSS_REFERENCE.split(cell.partition("\n")[0])[0]
    script = detect_script(headword)
    for index, item in enumerate(map(str.strip, _GLOSS_ITEM.findall(text))):
        sense = parse_sense(item)
        if index and not sense.form_of:
            is_foreign = script != "LATIN" and detect_script(sense.gloss) == script
            if is_foreign or _CITATION.search(item) or _is_example_sentence(sense.gloss, headword):
                return
        yield sense


def _is_example_sentence(text: str, headword: str) -> bool:
    """Return whether `text` is capitalised, and has over two words or contains `headword`."""
    words = text.lower().split()
    if not text[:1].isupper() or len(words) < 2 or words[0] in ("a", "an", "the", "to"):
        return False
    return len(words) > 2 or headword.lower() in words


def _infer_part_of_speech(headword: str, senses: list[ParsedSense]) -> str:
    """Infer the part of speech from the English gloss: *to* marks verbs, and capitals names."""
    gloss = senses[0].gloss if senses else ""
    if gloss.startswith(("to ", "To ")):
        return "verb"
    is_name = gloss[:1].isupper() or re.search(r"\b(?:given name|surname|village|hamlet)\b", gloss)
    return "name" if headword.istitle() and is_name else ""


FORMAT = DictionaryFormat(
    "Wiktionary CSV", _is_wiktionary_csv, _read_wiktionary_csv, _build_source, is_cached=True
)
