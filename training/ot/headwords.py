"""Conversion of a dictionary to a lexicon of headwords, pronunciations and frequencies."""

from contextlib import suppress
from pathlib import Path

from curate.core.text_io import read_first_lines
from curate.errors import UnreadableWordError
from curate.formats.dictionaries import Entry, is_word_table, read_dictionary
from curate.formats.dictionaries.word_table import read_word_table
from curate.formats.tables.rows import is_binary_table
from curate.phonology.languages import Language
from curate.pronunciation.lexicon_reader import Lexicon, read_lexicon
from curate.training.ot.lexicon_index.gloss_index import GLOSS_LANGUAGE, Translations

_EXCLUDED_PARTS_OF_SPEECH = (
    "prefix",
    "suffix",
    "infix",
    "interfix",
    "affix",
    "root",
    "character",
    "proverb",
)
_LEXICON_HEADER = ["word", "ipa", "frequency"]


def read_headword_lexicon(path: Path, language: Language) -> Lexicon:
    """Read `path` as a lexicon. Inflected forms are excluded, since an etymon is a headword."""
    if _has_only_pronunciations(path, language):
        return read_lexicon(path, language.code)
    entries: dict[str, list[Entry]] = {}
    for entry in read_dictionary(path, language.code).lemmas():
        if (
            entry.part_of_speech not in _EXCLUDED_PARTS_OF_SPEECH
            and entry.headword == entry.headword.strip("-")
        ):
            entries.setdefault(entry.headword, []).append(entry)
    frequencies = _get_frequencies(entries, language)
    lexicon = Lexicon([], [], [])
    for word, variants in _pronounce_headwords(entries, language).items():
        for ipa in variants:
            lexicon.words.append(word)
            lexicon.ipa.append(ipa)
            lexicon.frequencies.append(frequencies[word])
    return lexicon


def read_headword_glosses(path: Path, language: Language) -> Translations:
    """Return the glosses in `path`; empty for a lexicon or a dictionary not glossed in English."""
    if _has_only_pronunciations(path, language):
        return {}
    dictionary = read_dictionary(path, language.code)
    return (
        dictionary.get_translations() if dictionary.gloss_language in ("", GLOSS_LANGUAGE) else {}
    )


def list_headword_sources(path: Path, language: Language) -> list[str]:
    """Return the sources that may supply the headwords' frequencies and pronunciations."""
    from curate.phonology.languages.pronunciation_sources import SOURCES
    from curate.pronunciation.lexicon.word_sources import find_installed_packages

    if _has_only_pronunciations(path, language):
        return []
    frequency_sources = [
        package for package in find_installed_packages(language.code) if package == "wordfreq"
    ]
    return [*frequency_sources, SOURCES[language.pronunciation].label]


def _has_only_pronunciations(path: Path, language: Language) -> bool:
    if not is_word_table(path):
        return False
    # A lexicon written by curate may have a million lines, so check only its header.
    if not is_binary_table(path) and [line.split() for line in read_first_lines(path)[:1]] == [
        _LEXICON_HEADER
    ]:
        return True
    columns = read_word_table(path, language=language.code, second_column="ipa").columns
    return "ipa" in columns and "gloss" not in columns


def _pronounce_headwords(
    entries: dict[str, list[Entry]], language: Language
) -> dict[str, tuple[str, ...]]:
    """Priority: the dictionary's IPA, vowels from its romanisations, the default source."""
    from curate.borrowing.matching.romanisation import pronounce_romanisations
    from curate.pronunciation.pronouncer import build_pronouncer
    from curate.pronunciation.vocabulary import transcribe_vocabulary

    pronouncer = build_pronouncer(language)
    romanised = pronounce_romanisations(list(entries), list(entries.values()), pronouncer)
    variants_by_word = {
        word: _segment_transcriptions(word_entries) or variants
        for (word, word_entries), variants in zip(entries.items(), romanised, strict=True)
    }
    unpronounced = [word for word, variants in variants_by_word.items() if not variants]
    # If the dictionary pronounces most words, unreadable words in the remainder are not an error.
    if len(unpronounced) * 2 > len(variants_by_word):
        readings = transcribe_vocabulary(pronouncer, unpronounced).readings
    else:
        readings = pronouncer(unpronounced, romanised=False)
    return variants_by_word | {
        word: reading.variants for word, reading in zip(unpronounced, readings, strict=True)
    }


def _segment_transcriptions(entries: list[Entry]) -> tuple[str, ...]:
    from curate.phonology.segments import segment

    variants = []
    for ipa in (ipa for entry in entries for ipa in entry.pronunciations):
        with suppress(UnreadableWordError):
            variants.append(" ".join(segment(ipa)))
    return tuple(dict.fromkeys(filter(None, variants)))


def _get_frequencies(entries: dict[str, list[Entry]], language: Language) -> dict[str, float]:
    """Priority: the dictionary's frequencies, wordfreq's, the number of senses."""
    from curate.pronunciation.lexicon.word_sources import (
        FrequencyList,
        add_frequencies,
        find_installed_packages,
    )

    frequencies = {
        word: max(entry.frequency or 0.0 for entry in word_entries)
        for word, word_entries in entries.items()
    }
    if any(frequencies.values()):
        return frequencies
    if "wordfreq" in find_installed_packages(language.code):
        return add_frequencies(FrequencyList("", frequencies), language).frequencies
    return {
        word: float(sum(len(entry.glosses) for entry in word_entries))
        for word, word_entries in entries.items()
    }
