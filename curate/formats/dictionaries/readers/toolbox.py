"""Toolbox and Shoebox lexicons: Standard Format (SFM) with the field markers of MDF."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from curate.core.text_io import iter_numbered_lines, read_ascii_prefix
from curate.errors import DataError
from curate.formats.dictionaries.dictionary import Dictionary, Entry, Etymon
from curate.formats.dictionaries.entries import (
    build_entries_from_senses,
    normalize_part_of_speech,
    parse_pronunciation_variants,
)
from curate.formats.dictionaries.etymology import is_language_name, parse_etymology
from curate.formats.dictionaries.format import DictionaryFormat, ReadRequest
from curate.formats.dictionaries.glosses import ParsedSense, expand_interlinear_gloss, parse_sense
from curate.formats.tables.manifest import SourceMetadata
from curate.formats.tables.variants import parse_cell

_FIELD = re.compile(r"\s*\\(\S+)\s*(.*)")
_SIGNATURE = re.compile(r"\A\\_sh\s|^\\lx\s|\A\\\w+\s.*\n\s*\\\w+\s", re.M | re.I)
# Character styles: `fv:word`, and `|fv{several words}`.
_STYLE_CODE = re.compile(r"\b(?:f[vernsbil]|u[cbi]|sc):(?=\S)|\|\w+\{([^{}]*)\}")
_HEADWORD_MARKERS = ("lx", "se")
# Variants, and the singular and plural.
_FORM_MARKERS = ("va", "a", "sg", "pl")
# The (gloss, definition) markers of English, the national language and the regional language.
_MEANING_MARKERS = (("ge", "de"), ("gn", "dn"), ("gr", "dr"))


class _Field(NamedTuple):
    marker: str
    value: str
    line: int


def _is_toolbox(path: Path) -> bool:
    return bool(_SIGNATURE.search(read_ascii_prefix(path)))


def _read_toolbox(request: ReadRequest) -> Dictionary:
    path = request.path
    records = list(_iter_records(path, request.encoding))
    if not records:
        raise DataError(
            f"{path}: this Toolbox (SFM) file has no \\lx field; expected an MDF lexicon"
        )
    markers = {field.marker for record in records for field in record if field.value}
    meaning_markers = next((pair for pair in _MEANING_MARKERS if markers & set(pair)), ("", ""))
    dictionary = Dictionary([], SourceMetadata(path.name))
    if meaning_markers == _MEANING_MARKERS[0]:
        dictionary.gloss_language = "en"
    for record in records:
        if entries := _build_entries(record, *meaning_markers):
            dictionary.entries += entries
        elif record[0].marker == "lx" or any(field.value for field in record):
            dictionary.skipped.append((record[0].line, f"\\{record[0].marker} is empty"))
    return dictionary


def _iter_records(path: Path, encoding: str) -> Iterator[list[_Field]]:
    """Yield the fields of each entry and subentry. A line without a marker continues a field."""
    record: list[_Field] = []
    for line, text in iter_numbered_lines(path, encoding):
        if match := _FIELD.match(text):
            field = _Field(match[1].lower(), match[2].strip(), line)
            # Templates leave empty \se fields, after which the entry continues.
            if field.marker == "lx" or (field.marker == "se" and field.value):
                if record:
                    yield record
                record = [field]
            elif record and field.marker not in _HEADWORD_MARKERS:
                record.append(field)
        elif record:
            record[-1] = record[-1]._replace(value=f"{record[-1].value} {text.strip()}".strip())
    if record:
        yield record


def _strip_styles(value: str) -> str:
    return " ".join(_STYLE_CODE.sub(lambda code: code[1] or "", value).split())


def _get_values(record: list[_Field], *markers: str) -> list[str]:
    values = (_strip_styles(field.value) for field in record if field.marker in markers)
    return list(filter(None, values))


def _get_forms(record: list[_Field], *markers: str) -> list[str]:
    return [form for value in _get_values(record, *markers) for form in parse_cell(value).forms]


def _build_entries(record: list[_Field], gloss_marker: str, definition_marker: str) -> list[Entry]:
    spellings = _get_forms(record, "lc") + _get_forms(record, *_HEADWORD_MARKERS)
    if not spellings:
        return []
    headword, *forms = dict.fromkeys(spellings + _get_forms(record, *_FORM_MARKERS))
    ipa = (v for value in _get_values(record, "ph") for v in parse_pronunciation_variants(value))
    pronunciations, etymology = tuple(dict.fromkeys(ipa)), _parse_etyma(record)
    senses: dict[str, list[ParsedSense]] = {}
    for part_of_speech, fields in _iter_senses(record):
        glosses = map(expand_interlinear_gloss, _get_values(fields, gloss_marker))
        meanings = list(glosses) or _get_values(fields, definition_marker)
        if meanings:
            senses.setdefault(part_of_speech, []).extend(map(parse_sense, meanings))
    if not senses:
        part_of_speech = next(iter(_get_values(record, "ps")), "")
        senses[part_of_speech] = [
            ParsedSense("", form_of=main_entry, relation="variant")
            for main_entry in _get_forms(record, "mn")
        ]
    entries = []
    for part_of_speech, group in senses.items():
        entry = Entry(
            headword,
            normalize_part_of_speech(part_of_speech),
            forms=tuple(forms),
            pronunciations=pronunciations,
            etymology=etymology,
            line=record[0].line,
        )
        entries += build_entries_from_senses(entry, group)
    return entries


def _iter_senses(record: list[_Field]) -> Iterator[tuple[str, list[_Field]]]:
    """Yield each sense's part of speech and fields. The first `ps` also covers earlier fields."""
    part_of_speech = next(iter(_get_values(record, "ps")), "")
    fields: list[_Field] = []
    for field in record:
        if field.marker in ("ps", "sn"):
            yield part_of_speech, fields
            fields = []
        if field.marker == "ps" and field.value:
            part_of_speech = field.value
        fields.append(field)
    yield part_of_speech, fields


def _parse_etyma(record: list[_Field]) -> tuple[Etymon, ...]:
    """`bw` is the donor language and `et` the etymon. `es` is a language or a citation."""
    texts = _get_values(record, "et")
    sources = _get_values(record, "bw") or [
        value for value in _get_values(record, "es") if is_language_name(value)
    ]
    if len(texts) == len(sources):
        fields = list(zip(texts, sources, strict=True))
    elif len(sources) == 1 and texts:
        fields = [(texts[0], sources[0]), *((text, "") for text in texts[1:])]
    else:
        fields = [("", source) for source in sources] + [(text, "") for text in texts]
    return tuple(etymon for text, source in fields for etymon in parse_etymology(text, source))


FORMAT = DictionaryFormat("Toolbox", _is_toolbox, _read_toolbox)
