"""Building a `Vocabulary` from a dictionary or from installed word lists."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path

import numpy as np
import regex

from curate.borrowing.caching import get_result_path
from curate.borrowing.lemmatiser import Lemmatiser, has_lemmatiser
from curate.borrowing.matching import romanisation
from curate.borrowing.matching.meanings import build_gloss_meanings
from curate.borrowing.matching.vocabulary import Vocabulary, build_vocabulary, to_keys
from curate.borrowing.saved.storage import TextIndex
from curate.core.arrays import Floats
from curate.core.value_cache import memoize_value
from curate.errors import DataError, UnreadableWordError
from curate.formats.dictionaries import Entry, read_dictionary
from curate.phonology.languages import Language
from curate.phonology.languages.language import detect_script
from curate.phonology.segments import segment
from curate.pronunciation.lexicon.word_sources import (
    find_installed_packages,
    list_frequent_words,
    load_installed_words,
)
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.transcriber import TranscriptionResult
from curate.pronunciation.vocabulary import MIN_READABLE_SHARE, build_unreadable_error

NON_WORD_CATEGORIES = frozenset(
    {"prefix", "suffix", "infix", "interfix", "circumfix", "affix", "root", "character"}
    | {"symbol", "punct", "phrase", "prep_phrase", "proverb", "romanization", "syllable"}
)
FREQUENCY_PACKAGE = "wordfreq"
# How many installed word forms supply a donor without a dictionary, and the gloss language.
INSTALLED_FORM_COUNT, GLOSS_LANGUAGE_FORM_COUNT = 50_000, 20_000
# The count for a source of pronunciations that takes about a millisecond per word.
_SLOW_SOURCES, _SLOW_SOURCE_FORM_COUNT = ("orthography2ipa", "arabic"), 10_000
_MAX_PHRASE_WORDS = 3
_RANKED_WORD_COUNT, _TOP_FREQUENCY = 100_000, 6e7
_WORD = regex.compile(r"[\p{L}\p{M}]{2,40}")


def load_dictionary_vocabulary(
    path: Path, pronouncer: Pronouncer, gloss_language: Language
) -> Vocabulary:
    """Return the lemmas of the dictionary at `path`, with homographs merged."""
    language = pronouncer.language
    entries_by_headword: dict[str, list[Entry]] = {}
    for entry in read_dictionary(path, language.code).lemmas():
        is_word = entry.part_of_speech not in NON_WORD_CATEGORIES
        if (
            is_word
            and entry.relation != "abbreviation"
            and entry.headword.count(" ") < _MAX_PHRASE_WORDS
        ):
            # A hyphen marks a bound stem, as in Swahili -saidia.
            entries_by_headword.setdefault(entry.headword.strip("-"), []).append(entry)
    if not entries_by_headword:
        raise DataError(f"{path}: the dictionary has no words")
    spellings, entries = list(entries_by_headword), list(entries_by_headword.values())
    results = pronounce_headwords(spellings, entries, pronouncer)
    errors = [result.error for result in results if result.error]
    if len(errors) > (1 - MIN_READABLE_SHARE) * len(results):
        raise build_unreadable_error(f"{path}: most words cannot be read", errors, language.code)
    glosses = [[gloss for entry in group for gloss in entry.glosses] for group in entries]
    if language.code == gloss_language.code:
        glosses = [[spelling] for spelling in spellings]
    return build_vocabulary(
        language,
        spellings,
        [result.variants for result in results],
        sources=(result.source for result in results),
        entries=entries,
        meanings=build_gloss_meanings(glosses, gloss_language),
        frequencies=look_up_frequencies(spellings, language),
    )


def load_installed_vocabulary(
    pronouncer: Pronouncer, form_count: int, gloss_words: Iterable[str] | None = None
) -> Vocabulary:
    """Return the lemmas of the `form_count` most frequent installed words, which have no meanings.

    For the language of the glosses, pass their words as `gloss_words`. They are then included, and
    each word means itself.
    """
    language = pronouncer.language
    if language.pronunciation in _SLOW_SOURCES:
        form_count = min(form_count, _SLOW_SOURCE_FORM_COUNT)
    lemmas = list_frequent_lemmas(language, form_count)
    spellings = list(dict.fromkeys([*lemmas, *filter(_WORD.fullmatch, gloss_words or ())]))
    results = pronounce_headwords(spellings, [[] for _ in spellings], pronouncer)
    glosses = [[spelling] for spelling in spellings]
    return build_vocabulary(
        language,
        spellings,
        [result.variants for result in results],
        sources=[*find_installed_packages(language.code)[:1], *(r.source for r in results)],
        meanings=None if gloss_words is None else build_gloss_meanings(glosses, language),
        frequencies=look_up_frequencies(spellings, language),
    )


def list_frequent_lemmas(language: Language, form_count: int) -> list[str]:
    """Return the lemmas of the `form_count` most frequent installed words, most frequent first."""
    packages = find_installed_packages(language.code)
    if not (packages and form_count):
        return []
    if FREQUENCY_PACKAGE in packages:
        forms = list_frequent_words(language, form_count)
    else:
        forms = list(load_installed_words(packages[0], language).frequencies)[:form_count]
    forms = [form for form in forms if _WORD.fullmatch(form)]
    if not has_lemmatiser(language):
        return forms
    lemma_by_form = Lemmatiser(language)(forms)
    return list(dict.fromkeys(lemma_by_form[form] for form in forms if form in lemma_by_form))


def look_up_frequencies(spellings: Sequence[str], language: Language) -> Floats:
    """Return each word's frequency per billion, by Zipf's law from its installed rank, or 0."""
    if FREQUENCY_PACKAGE not in find_installed_packages(language.code):
        return np.zeros(len(spellings))

    def index_ranks() -> TextIndex:
        keys = to_keys(list_frequent_words(language, _RANKED_WORD_COUNT), language)
        return TextIndex.build(dict(zip(reversed(keys), range(len(keys), 0, -1), strict=True)))

    index = memoize_value(get_result_path("word-ranks", language), TextIndex, index_ranks)
    ranks = index.find_rows(to_keys(spellings, language))
    return np.where(ranks > 0, _TOP_FREQUENCY / ranks, 0)


def pronounce_headwords(
    spellings: Sequence[str],
    entries: Sequence[list[Entry]],
    pronouncer: Pronouncer,
    *,
    romanised: bool = False,
) -> list[TranscriptionResult]:
    """Pronounce by the user's lexicon, a dictionary's vowels, or the language's rules, in order.

    A word that none of these can read falls back to its entries' IPA or romanisation.
    `romanised` is as in `Pronouncer`.
    """
    by_romanisation = romanisation.pronounce_romanisations(spellings, entries, pronouncer)
    needs_rules = [
        not variants or pronouncer.is_in_lexicon(spelling)
        for variants, spelling in zip(by_romanisation, spellings, strict=True)
    ]
    by_rule = iter(pronouncer(compress(spellings, needs_rules), romanised=romanised))
    results = []
    for spelling, group, variants, is_by_rule in zip(
        spellings, entries, by_romanisation, needs_rules, strict=True
    ):
        result = next(by_rule) if is_by_rule else TranscriptionResult(variants, romanisation.SOURCE)
        if result.error and (ipa := _find_fallback_ipa(spelling, group, pronouncer.language)):
            result = TranscriptionResult((ipa,), "")
        results.append(result)
    return results


def _find_fallback_ipa(spelling: str, entries: list[Entry], language: Language) -> str:
    for ipa in (ipa for entry in entries for ipa in entry.pronunciations):
        with suppress(UnreadableWordError):
            return " ".join(segment(ipa))
    romanisations = [text for entry in entries for text in entry.romanisations]
    if romanisations:
        return romanisation.approximate_ipa(min(romanisations, key=len))
    is_latin = (
        language.pronunciation != "lexicon"
        and language.script == "Latn"
        and detect_script(spelling) == "LATIN"
    )
    return romanisation.approximate_ipa(spelling) if is_latin and spelling.isalpha() else ""
