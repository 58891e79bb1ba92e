"""Plain tables: word lists, lexicons, glossaries, and translations under two language codes."""

import re

from curate.errors import DataError
from curate.formats.dictionaries.dictionary import Dictionary, Entry
from curate.formats.dictionaries.entries import (
    build_entries_from_senses,
    normalize_part_of_speech,
    parse_pronunciation_variants,
)
from curate.formats.dictionaries.format import (
    DictionaryFormat,
    ReadRequest,
    build_missing_language_error,
)
from curate.formats.dictionaries.glosses import parse_sense
from curate.formats.dictionaries.word_table import WordTable, read_word_table
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import normalise_code
from curate.phonology.languages.names import get_language_name

_COLUMNS = ("word", "part_of_speech", "gloss", "forms", "ipa", "language")
_FORM_SEPARATOR = re.compile(r"\s*[,;|]\s*")


def _read_table(request: ReadRequest) -> Dictionary:
    table = read_word_table(request.path, request.encoding, language=request.language)
    if table.languages:
        return _build_translation_table(table, *table.languages)
    dictionary = Dictionary([], SourceMetadata(request.path.name))
    rows = zip(
        table.get_line_numbers(),
        table.parse_frequencies(),
        *map(table.get_column, _COLUMNS),
        strict=True,
    )
    for line, frequency, word, part_of_speech, gloss, forms, ipa, language in rows:
        if not word:
            dictionary.skipped.append((line, "no word"))
            continue
        entry = Entry(word, frequency=frequency, language=language, line=line)
        if part_of_speech:
            entry.part_of_speech = normalize_part_of_speech(part_of_speech)
        if forms:
            entry.forms = tuple(filter(None, _FORM_SEPARATOR.split(forms)))
        if ipa:
            entry.pronunciations = parse_pronunciation_variants(ipa)
        dictionary.entries += (
            build_entries_from_senses(entry, [parse_sense(gloss)]) if gloss else [entry]
        )
    _select_language(dictionary, request)
    return dictionary


def _build_translation_table(table: WordTable, language: str, gloss_language: str) -> Dictionary:
    entries = []
    rows = zip(
        table.get_line_numbers(),
        table.get_column("word"),
        table.get_column("gloss"),
        table.parse_frequencies(),
        strict=True,
    )
    for line, word, translation, weight in rows:
        if not (word and translation):
            raise DataError(f"{table.path}:{line}: the word or translation cell is empty")
        entries.append(Entry(word, glosses=(translation,), frequency=weight, line=line))
    source = SourceMetadata(table.path.name)
    return Dictionary(entries, source, language, gloss_language, is_translation_table=True)


def _select_language(dictionary: Dictionary, request: ReadRequest) -> None:
    """In a multilingual table, keep the entries that match `request.language` by code or name."""
    entries = dictionary.entries
    languages = sorted({entry.language for entry in entries} - {""})
    if len(languages) < 2 or not request.language:
        return
    name = get_language_name(request.language).casefold()
    matching_languages = {
        language
        for language in languages
        if language.casefold() == name or normalise_code(language) == request.language
    }
    if not matching_languages:
        raise build_missing_language_error(request, languages)
    dictionary.skipped += [(entry.line, "no language") for entry in entries if not entry.language]
    dictionary.entries = [entry for entry in entries if entry.language in matching_languages]


FORMAT = DictionaryFormat("table", lambda _path: True, _read_table)
