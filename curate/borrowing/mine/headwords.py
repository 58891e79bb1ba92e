"""Group a language's word forms by headword.

A form's headword comes from a dictionary, or else a lemmatiser, or else is its shortest stem that
occurs in the text. An affix is stripped only if the stem shares a translation with the form.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from curate.borrowing.lemmatiser import Lemmatiser
from curate.borrowing.matching.meanings import group_by_root, select_top_k_per_row
from curate.borrowing.matching.vocabulary import to_keys
from curate.borrowing.mine.counts import TOKEN_COUNT_COLUMN
from curate.borrowing.mine.evidence import TranslationEvidence
from curate.core.arrays import Bools, Ints, Numbering
from curate.phonology.languages.affixes import AffixMatcher

_TOP_TRANSLATION_COUNT = 4
# An affix that no language file lists is learned if it occurs with at least this many stems.
_MIN_STEMS_PER_AFFIX = 4
# A learned affix is less reliable than a listed one, so it must leave a longer stem.
_MIN_LEARNED_STEM_LENGTH, _MAX_AFFIX_LENGTH = 4, 8


class HeadwordMap(NamedTuple):
    """For each word ID: its headword's ID, and whether the word is a known dictionary form.

    `counts` is `WordCounts.counts`, summed into the rows of the headwords.
    """

    headword_ids: Ints
    is_lemma: Bools
    counts: Ints


def build_identity_map(evidence: TranslationEvidence, code: str) -> HeadwordMap:
    """Return the map in which every form of language `code` is its own headword."""
    words = evidence.words[code]
    return HeadwordMap(np.arange(len(words.keys)), np.zeros(len(words.keys), bool), words.counts)


def group_forms(evidence: TranslationEvidence, code: str, *, lemmatise: bool) -> HeadwordMap:
    """Map each form of language `code` to its headword, adding missing lemmas to `evidence`."""
    resolver = _HeadwordResolver(evidence, code, lemmatise=lemmatise)
    headwords = resolver.resolve_headwords()
    new_headwords = [
        headword for headword in dict.fromkeys(headwords) if headword not in resolver.id_by_key
    ]
    new_ids = evidence.add_words(code, [resolver.lemmas[headword] for headword in new_headwords])
    id_by_key = resolver.id_by_key | dict(zip(new_headwords, new_ids.tolist(), strict=True))
    words = evidence.words[code]
    headword_ids = np.arange(len(words.keys))
    headword_ids[: len(headwords)] = [id_by_key[headword] for headword in headwords]
    counts = np.zeros_like(words.counts)
    np.add.at(counts, headword_ids, words.counts)
    return HeadwordMap(
        headword_ids, np.array([key in resolver.lemmas for key in words.keys], bool), counts
    )


class _HeadwordResolver:
    """Resolves word keys to headword keys. `lemmas` maps each known lemma's key to its spelling."""

    def __init__(self, evidence: TranslationEvidence, code: str, *, lemmatise: bool) -> None:
        self._language, self._words = evidence.languages[code], evidence.words[code]
        self._lemmatiser = Lemmatiser(self._language) if lemmatise else None
        self._affixes = AffixMatcher(self._language)
        keys = self._words.keys
        self.id_by_key = dict(Numbering(keys))
        self.lemmas = {
            keys[word_id]: self._words.forms[word_id] for word_id in evidence.entries[code]
        }
        self._headwords = frozenset(self.lemmas)
        self._headwords_by_form = _index_inflected_forms(evidence, code)
        self._translations = _index_top_translations(evidence, code)

    def resolve_headwords(self) -> list[str]:
        """Return the headword key of each word, in word ID order."""
        keys, learned_affixes = self._words.keys, self._learn_affixes()
        spellings = dict(zip(keys, self._words.forms, strict=True))
        self._add_lemmas({key: spellings[key] for key in keys if not self._look_up_headwords(key)})
        stems = {
            key: self._list_stems(key, learned_affixes)
            for key in keys
            if not self._look_up_headwords(key)
        }
        new_stems = {
            stem for word_stems in stems.values() for stem in word_stems if stem not in spellings
        }
        self._add_lemmas(
            {stem: stem for stem in sorted(new_stems) if not self._look_up_headwords(stem)}
        )
        headwords = {
            key: candidates[0]
            if len(candidates) == 1
            else max(candidates, key=lambda headword: self._score_headword(key, headword))
            for key in keys
            if (candidates := self._look_up_headwords(key))
        }
        # Shorter words first, since a longer one takes the headword of its stem.
        for key in sorted(stems, key=len):
            if key not in headwords:
                headwords[key] = self._resolve_from_stems(key, stems[key], headwords)
        selected_headwords = set(headwords.values())
        return [key if key in selected_headwords else headwords[key] for key in keys]

    def _look_up_headwords(self, key: str) -> list[str]:
        """Return the headwords of `key` from a dictionary, or else from the lemmatiser."""
        return [key] if key in self._headwords else self._headwords_by_form.get(key, [])

    def _add_lemmas(self, spellings: dict[str, str]) -> None:
        """Lemmatise `spellings`, and resolve each lemma to its dictionary headwords, if any."""
        lemma_by_spelling = self._lemmatiser(list(spellings.values())) if self._lemmatiser else {}
        headwords_by_form = {}
        for key, spelling in spellings.items():
            if lemma := lemma_by_spelling.get(spelling):
                lemma_key = self._language.to_key(lemma)
                headwords_by_form[key] = self._look_up_headwords(lemma_key) or [lemma_key]
                if lemma_key in headwords_by_form[key]:
                    self.lemmas.setdefault(lemma_key, lemma)
        self._headwords_by_form |= headwords_by_form

    def _score_headword(self, form: str, headword: str) -> tuple[int, int]:
        count = (
            self._words.counts[self.id_by_key[headword], TOKEN_COUNT_COLUMN]
            if headword in self.id_by_key
            else 0
        )
        return self._count_shared_translations(form, headword), count

    def _count_shared_translations(self, first: str, second: str) -> int:
        empty: frozenset[int] = frozenset()
        return len(self._translations.get(first, empty) & self._translations.get(second, empty))

    def _list_stems(self, key: str, learned_affixes: set[tuple[str, str]]) -> list[str]:
        """Return the stems of `key` after stripping listed or learned affixes, longest first."""
        if key not in self._translations:  # a stem is only confirmed by a shared translation
            return []
        stems = [
            key[analysis.start : analysis.end] for analysis in self._affixes.iter_analyses(key)
        ]
        stems += [stem for stem, affix in _iter_affix_splits(key) if affix in learned_affixes]
        return sorted(dict.fromkeys(stem for stem in stems if stem != key), key=len, reverse=True)

    def _resolve_from_stems(self, key: str, stems: list[str], headwords: dict[str, str]) -> str:
        """Return the headword of the longest known stem, or else of the shortest in the text."""
        fallback = key
        for stem in stems:
            for headword in self._look_up_headwords(stem):
                if self._count_shared_translations(
                    key, headword
                ) or self._count_shared_translations(key, stem):
                    return headword
            if stem in headwords and self._count_shared_translations(key, stem):
                fallback = headwords[stem]
        return fallback

    def _learn_affixes(self) -> set[tuple[str, str]]:
        """Return the (prefix, suffix) pairs that often distinguish words sharing a translation."""
        translations = self._translations
        stem_counts = Counter(
            affix
            for key, roots in translations.items()
            if key not in self._headwords
            for stem, affix in _iter_affix_splits(key)
            if stem in translations and not roots.isdisjoint(translations[stem])
        )
        return {affix for affix, count in stem_counts.items() if count >= _MIN_STEMS_PER_AFFIX}


def count_letters(word: str) -> int:
    """Count the base letters of `word`. A Hangul syllable block counts as its jamo."""
    return list(map(unicodedata.combining, unicodedata.normalize("NFD", word))).count(0)


def _iter_affix_splits(key: str) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield `(stem, (prefix, suffix))` for each split of `key` into a stem and one affix."""
    min_stem_length = math.ceil(_MIN_LEARNED_STEM_LENGTH * len(key) / max(1, count_letters(key)))
    for affix_length in range(1, min(_MAX_AFFIX_LENGTH, len(key) - min_stem_length) + 1):
        yield key[affix_length:], (key[:affix_length], "")
        yield key[:-affix_length], ("", key[-affix_length:])


def _index_inflected_forms(evidence: TranslationEvidence, code: str) -> dict[str, list[str]]:
    """Map the key of each inflected form in the dictionaries to its headword keys."""
    language, words = evidence.languages[code], evidence.words[code]
    headwords_by_form: defaultdict[str, list[str]] = defaultdict(list)
    if words.counts.any():
        for word_id, entries in evidence.entries[code].items():
            paradigms = dict.fromkeys(entry.forms for entry in entries if entry.forms)
            for key in set(to_keys([form for forms in paradigms for form in forms], language)):
                headwords_by_form[key].append(words.keys[word_id])
    return dict(headwords_by_form)


def _index_top_translations(evidence: TranslationEvidence, code: str) -> dict[str, frozenset[int]]:
    """Map the key of each linked word to the root IDs of its highest-weighted translations."""
    roots_by_key: defaultdict[str, set[int]] = defaultdict(set)
    keys, offset = evidence.words[code].keys, 0
    for codes in evidence.bitext_links | evidence.dictionary_links:
        if code not in codes:
            continue
        links = evidence.sum_links(codes)
        other_code = codes[1] if code == codes[0] else codes[0]
        links = links if code == codes[0] else csr_array(links.T)
        other_keys = evidence.words[other_code].keys
        function_words = set(evidence.languages[other_code].function_words.split())
        is_content = np.array([key not in function_words for key in other_keys], bool)
        links.data *= is_content[links.indices]
        words, translations = select_top_k_per_row(links, _TOP_TRANSLATION_COUNT).tocoo().coords
        roots = offset + group_by_root(other_keys)[1][translations]
        for word, root in zip(words.tolist(), roots.tolist(), strict=True):
            roots_by_key[keys[word]].add(root)
        offset += len(other_keys)
    return {key: frozenset(roots) for key, roots in roots_by_key.items()}
