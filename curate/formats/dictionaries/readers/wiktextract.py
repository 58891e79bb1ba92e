"""Streaming reader for Wiktextract JSON Lines from kaikki.org, which can be gigabytes long."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from curate.core import limits
from curate.core.text_io import open_bytes, strip_compression_suffix
from curate.errors import DataError
from curate.formats.dictionaries.dictionary import Dictionary, Entry, EtymologyType, Etymon
from curate.formats.dictionaries.entries import (
    build_entries_from_senses,
    parse_pronunciation_variants,
    partition_forms,
)
from curate.formats.dictionaries.format import (
    DictionaryFormat,
    ReadRequest,
    build_missing_language_error,
    build_wiktionary_source,
)
from curate.formats.dictionaries.glosses import ParsedSense, parse_sense
from curate.formats.dictionaries.wiktionary import get_wiktionary_code, select_standard_accent
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import normalise_code

_ETYMOLOGY_TYPE_BY_TEMPLATE: dict[str, EtymologyType] = {
    **dict.fromkeys(("bor", "bor+", "lbor", "ubor", "slbor", "borrowed"), "borrowed"),
    **dict.fromkeys(("inh", "inh+", "inherited"), "inherited"),
    **dict.fromkeys(("der", "der+", "uder", "obor", "derived"), "derived"),
}
_TREE_TEMPLATES = ("etymon", "ety")
_NON_FORM_TAGS = {
    "table-tags",
    "inflection-template",
    "class",
    "classifier",
    "counter",
    "auxiliary",
}
# Tags of a transcription that do not name a regional or historical variety.
_NON_ACCENT_TAGS = {"standard", "Standard", "formal", "Sinological-IPA", "IPA", "phonemic"}
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_ROMANISATION_MODIFIER = re.compile(r"<tr:([^<>]*)>")
_SNIFF_BYTES = 1_000_000


class _WiktextractReference(msgspec.Struct):
    word: str = ""


class _WiktextractSense(msgspec.Struct):
    glosses: list[str] = []
    tags: list[str] = []
    form_of: list[_WiktextractReference] = []
    alt_of: list[_WiktextractReference] = []


class _WiktextractForm(msgspec.Struct):
    form: str = ""
    tags: list[str] = []


class _WiktextractSound(msgspec.Struct):
    ipa: str = ""
    tags: list[str] = []
    raw_tags: list[str] = []
    note: str = ""


class _WiktextractTemplate(msgspec.Struct):
    name: str = ""
    args: dict[str, Any] = {}


class _WiktextractHeader(msgspec.Struct):
    """Only the language of a record, so that other languages are skipped without full decoding."""

    lang_code: str = ""


class _WiktextractRecord(_WiktextractHeader):
    word: str = ""
    pos: str = ""
    senses: list[_WiktextractSense] = []
    forms: list[_WiktextractForm] = []
    sounds: list[_WiktextractSound] = []
    etymology_templates: list[_WiktextractTemplate] = []
    # Only the English edition has these.
    head_templates: msgspec.Raw = msgspec.Raw()


_decode_language = msgspec.json.Decoder(_WiktextractHeader).decode
_decode_record = msgspec.json.Decoder(_WiktextractRecord).decode
_normalize_code = cache(normalise_code)


def _is_wiktextract(path: Path) -> bool:
    if (
        strip_compression_suffix(path).suffix.lower() not in (".jsonl", ".ndjson", ".json")
        or path.is_dir()
    ):
        return False
    with open_bytes(path) as stream:
        start = stream.read(_SNIFF_BYTES)
    return bool(re.search(rb'"senses": ?\[', start))


def _build_source(path: Path) -> SourceMetadata:
    name = f"Wiktionary ({path.name})"
    return build_wiktionary_source(name, "Wiktextract (Tatu Ylonen)", "https://kaikki.org", "4.0")


def _read_wiktextract(request: ReadRequest) -> Dictionary:
    dictionary = Dictionary([], _build_source(request.path))
    languages: Counter[str] = Counter()
    wiktionary_code = get_wiktionary_code(request.language)
    for line, data in _iter_lines(request.path):
        try:
            if language := _normalize_code(_decode_language(data).lang_code):
                language = request.language if language == wiktionary_code else language
                languages[language] += 1
            if request.language and language not in ("", request.language):
                continue
            record = _decode_record(data)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            dictionary.skipped.append((line, str(error)))
            continue
        if record.word:  # redirects have no word
            dictionary.entries += _build_entries(record, language, line)
        if record.head_templates:
            dictionary.gloss_language = "en"
    if request.language in languages:
        dictionary.language = request.language
    elif len(languages) > 1 and request.language:
        raise build_missing_language_error(request, [code for code, _ in languages.most_common()])
    elif len(languages) == 1:
        (dictionary.language,) = languages
        if request.language:  # the caller may invert the dictionary
            return _read_wiktextract(request._replace(language=dictionary.language))
    return dictionary


def iter_language_lines(path: Path, code: str) -> Iterator[bytes]:
    """Yield the lines of the language `code` from a file of many languages, unchanged."""
    codes = (code, get_wiktionary_code(code))
    for line, data in _iter_lines(path):
        try:
            if _normalize_code(_decode_language(data).lang_code) in codes:
                yield data
        except msgspec.DecodeError as error:
            raise DataError(f"{path}:{line}: {error}") from error


def _iter_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with open_bytes(path) as stream:
        lines = iter(lambda: stream.readline(limits.MAX_XML_ENTRY_BYTES), b"")
        for number, line in enumerate(lines, 1):
            if len(line) == limits.MAX_XML_ENTRY_BYTES:
                raise DataError(
                    f"{path}:{number}: the entry exceeds the limit of {len(line):,} bytes"
                )
            if not line.isspace():
                yield number, line.removeprefix(codecs.BOM_UTF8)


def _build_entries(record: _WiktextractRecord, language: str, line: int) -> list[Entry]:
    marked, romanisations, inflections = "", [], []
    for form in record.forms:
        if "canonical" in form.tags:
            marked = marked or form.form
        elif "romanization" in form.tags:
            romanisations.append(form.form)
        elif _NON_FORM_TAGS.isdisjoint(form.tags):
            inflections.append(form.form)
    sounds = [(sound.ipa, _get_accent_tags(sound)) for sound in record.sounds if sound.ipa]
    transcriptions = select_standard_accent(language, sounds)
    variants = (ipa for text in transcriptions for ipa in parse_pronunciation_variants(text))
    entry = Entry(
        record.word,
        record.pos,
        forms=partition_forms(record.word, inflections)[0],
        pronunciations=tuple(dict.fromkeys(variants)),
        marked="" if marked == record.word else marked,
        romanisations=tuple(dict.fromkeys(romanisations)),
        etymology=tuple(dict.fromkeys(_iter_etyma(record.etymology_templates))),
        language=language,
        line=line,
    )
    return build_entries_from_senses(
        entry, [_convert_sense(sense) for sense in record.senses if sense.glosses]
    )


def _get_accent_tags(sound: _WiktextractSound) -> frozenset[str]:
    """Return the tags that name the variety. Unrecognised ones are in `raw_tags` or `note`."""
    tags = frozenset(sound.tags) - _NON_ACCENT_TAGS
    return tags or frozenset(filter(None, [*sound.raw_tags, sound.note]))


def _convert_sense(sense: _WiktextractSense) -> ParsedSense:
    """Convert `sense`. The glosses of a subsense start with those of its parent senses."""
    labels = tuple(sense.tags)
    references = sense.form_of or sense.alt_of
    if not references:
        return parse_sense(sense.glosses[-1])._replace(labels=labels)
    parsed = parse_sense(sense.glosses[0])
    if parsed.relation:
        return ParsedSense(parsed.gloss, labels, references[0].word, parsed.relation)
    return ParsedSense("", labels, references[0].word, "inflection" if sense.form_of else "variant")


def _iter_etyma(templates: list[_WiktextractTemplate]) -> Iterator[Etymon]:
    """Yield the etyma in `templates`. A borrowing by an inherited ancestor counts as derived."""
    is_inherited = False
    for template in templates:
        arguments = {name: str(value) for name, value in template.args.items()}
        if template.name in _TREE_TEMPLATES:
            yield from _iter_tree_etyma(arguments)
        elif descent := _ETYMOLOGY_TYPE_BY_TEMPLATE.get(template.name):
            if descent == "borrowed" and is_inherited:
                descent = "derived"
            is_inherited = is_inherited or descent == "inherited"
            term = arguments.get("3") or arguments.get("4") or arguments.get("alt", "")
            for language in arguments.get("2", "").split(","):
                yield _build_etymon(language, term, descent, arguments.get("tr", ""))


def _iter_tree_etyma(arguments: dict[str, str]) -> Iterator[Etymon]:
    """Yield the etyma of `{{etymon|sw|:bor|ar:kitāb}}`. A keyword applies to subsequent terms."""
    descent = None
    for number in sorted(filter(str.isdecimal, arguments), key=int)[1:]:
        argument = arguments[number]
        head = argument.partition("<")[0]
        if head.startswith(":") or head in _ETYMOLOGY_TYPE_BY_TEMPLATE:
            descent = _ETYMOLOGY_TYPE_BY_TEMPLATE.get(head.removeprefix(":"))
        elif descent and ":" in head:
            language, _, term = argument.partition(":")
            yield _build_etymon(language, term, descent)


def _build_etymon(
    language: str, term: str, descent: EtymologyType, romanisation: str = ""
) -> Etymon:
    if modifier := _ROMANISATION_MODIFIER.search(term):
        romanisation = modifier[1]
    word = _LINK.sub(r"\1", term.partition("<")[0]).partition("#")[0].strip()
    # A variety such as fa-cls maps to its language, but a proto-language keeps its code.
    code = language.strip() if language.endswith("-pro") else _normalize_code(language.strip())
    return Etymon(code, "" if word == "-" else word, descent, romanisation.strip("-"))


FORMAT = DictionaryFormat(
    "Wiktextract", _is_wiktextract, _read_wiktextract, _build_source, is_cached=True
)
