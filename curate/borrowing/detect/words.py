"""The distinct words of one language, with their pronunciations and glosses."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.borrowing.lexicons import pronounce_headwords
from curate.borrowing.matching.meanings import build_gloss_meanings
from curate.borrowing.matching.vocabulary import Vocabulary, build_vocabulary
from curate.core import limits
from curate.core.arrays import Ints, Numbering
from curate.core.progress import format_count, log
from curate.datasets.gather.detected import MORPHEME_SEPARATOR, extract_citation_form
from curate.formats.dictionaries import Entry
from curate.formats.dictionaries.cldf_dataset import convert_segments_to_ipa
from curate.formats.dictionaries.entries import parse_pronunciation_variants
from curate.phonology.languages import Language
from curate.phonology.languages.language import detect_script
from curate.phonology.segments import BOUNDARY, segment
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.transcriber import TranscriptionResult, build_failure, transcribe_each

_IS_SEGMENTED_WITH_SPELLING = re.compile(r"\s\S+/\S|^[^/\s]+/\S+\s")
# IPA for the conventions that romanisations and Americanist transcriptions have in common.
_IPA_BY_GRAPHEME = {
    **{"sh": "ʃ", "zh": "ʒ", "ch": "tʃ", "kh": "x", "gh": "ɣ"},
    **{"š": "ʃ", "ş": "ʃ", "ž": "ʒ", "č": "tʃ", "ǰ": "dʒ", "ǯ": "dʒ", "ğ": "ɣ", "ñ": "ɲ"},
    **{"ä": "æ", "ö": "ø", "ü": "y", "ï": "ɨ", "ı": "ɯ"},
    **{"ā": "aː", "ē": "eː", "ī": "iː", "ō": "oː", "ū": "uː"},
}
_GRAPHEME = re.compile("|".join(_IPA_BY_GRAPHEME))


class DistinctWords(NamedTuple):
    """`word_by_row` maps a row index to a word index. `errors` has each word's error, or ""."""

    vocabulary: Vocabulary
    errors: list[str]
    word_by_row: Ints


def collect_distinct_words(
    row_entries: Sequence[Entry],
    ipa: Sequence[str],
    pronouncer: Pronouncer,
    gloss_language: Language,
) -> DistinctWords:
    """Merge the rows that have the same form and `ipa` into one word with all their entries."""
    word_indices: Numbering[tuple[str, str]] = Numbering()
    word_by_row = [
        word_indices[extract_citation_form(entry.headword), text]
        for entry, text in zip(row_entries, ipa, strict=True)
    ]
    entries: list[list[Entry]] = [[] for _ in word_indices]
    for word, entry in zip(word_by_row, row_entries, strict=True):
        entries[word].append(entry)
    readings = _transcribe_words(list(word_indices), entries, pronouncer)
    glosses = [
        list(dict.fromkeys(g for entry in group for g in entry.glosses)) for group in entries
    ]
    vocabulary = build_vocabulary(
        pronouncer.language,
        [form for form, _ in word_indices],
        [reading.variants for reading in readings],
        sources=(reading.source for reading in readings),
        entries=entries,
        meanings=build_gloss_meanings(glosses, gloss_language),
    )
    return DistinctWords(vocabulary, [r.error for r in readings], np.array(word_by_row, int))


def _transcribe_words(
    words: list[tuple[str, str]], entries: list[list[Entry]], pronouncer: Pronouncer
) -> list[TranscriptionResult]:
    """Parse the IPA of each (form, IPA). If it is missing or invalid, transcribe the form."""
    readings = transcribe_each([ipa for _, ipa in words], _parse_ipa, "given")
    failed_indices = [index for index, reading in enumerate(readings) if reading.error]
    fallbacks = _transcribe_spellings(
        [words[index][0] for index in failed_indices],
        [entries[index] for index in failed_indices],
        pronouncer,
    )
    for index, reading in zip(failed_indices, fallbacks, strict=True):
        has_ipa = bool(words[index][1])
        if not (has_ipa and reading.error):
            readings[index] = reading
    for index, (form, ipa) in enumerate(words):
        if max(len(form), len(ipa) // 4) > limits.MAX_WORD_CHARACTERS:
            limit = limits.MAX_WORD_CHARACTERS
            readings[index] = build_failure(f"too long: over the limit of {limit} characters")
        elif not (form or ipa):
            readings[index] = build_failure("no word")
    return readings


def _transcribe_spellings(
    forms: list[str], entries: list[list[Entry]], pronouncer: Pronouncer
) -> list[TranscriptionResult]:
    """Apply `pronouncer`. Parse letters as IPA if the language has no rules for their script."""
    readings = pronounce_headwords(forms, entries, pronouncer, romanised=True) if forms else []
    language = pronouncer.language
    texts = {
        index: _convert_letters(forms[index], language)
        for index, reading in enumerate(readings)
        if reading.error
    }
    if language.pronunciation == "lexicon":
        cause = "has no pronunciation rules"
    elif _is_latin_transcription(forms, language):
        cause = "has no pronunciation rules for Latin script"
        texts = {
            index: _GRAPHEME.sub(lambda match: _IPA_BY_GRAPHEME[match[0]], text)
            for index, text in texts.items()
            if detect_script(forms[index]) == "LATIN"
        }
    else:
        return readings
    letter_readings = transcribe_each(list(texts.values()), _parse_ipa, "given")
    for index, reading in zip(texts, letter_readings, strict=True):
        readings[index] = reading
    if parsed_count := sum(not reading.error for reading in letter_readings):
        log.info(
            "The letters of %s are read as IPA, since '%s' %s. "
            "For exact pronunciations, add a column named ipa",
            format_count(parsed_count, "word"),
            language.code,
            cause,
        )
    return readings


def _is_latin_transcription(forms: list[str], language: Language) -> bool:
    """Return whether most `forms` are in Latin script, and `language` is not written in it."""
    if "Latn" in language.script.split():
        return False
    scripts = list(filter(None, map(detect_script, forms)))
    return scripts.count("LATIN") * 2 > len(scripts)


def _convert_letters(form: str, language: Language) -> str:
    return language.to_key(form).replace("'", "ʔ").replace(" ", f" {BOUNDARY} ")


def _parse_ipa(ipa: str) -> list[list[str]]:
    if _IS_SEGMENTED_WITH_SPELLING.search(ipa) and not ipa.startswith("/"):
        ipa = convert_segments_to_ipa(ipa)
    variants = parse_pronunciation_variants(ipa[: 4 * limits.MAX_WORD_CHARACTERS]) if ipa else ()
    return [segment(MORPHEME_SEPARATOR.sub(" ", variant)) for variant in variants]
