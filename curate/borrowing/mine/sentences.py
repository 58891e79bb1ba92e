"""Sentence identity across corpora: untranslated lines, and sentences that two corpora share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.core.arrays import Bools, Ints
from curate.core.progress import start_task
from curate.formats.bitext.corpora import Bitext, LanguageCodes
from curate.formats.bitext.shards import Shard
from curate.formats.bitext.tokenization import tokenize
from curate.phonology.languages import Language

_BATCH_SIZE = 50_000
_ASCII_NON_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalpha())
# One word that is the same in two languages may be a loan in a glossary.
_MIN_UNTRANSLATED_WORD_COUNT = 2
# Above this share of identical lines a bitext is a copy, and single words are skipped too.
_MAX_IDENTICAL_SHARE = 0.9
_NO_HASHES = np.zeros(0, np.int64)


class SentenceFlags(NamedTuple):
    """For one shard: `hashes` and `is_new` have shape (2, pairs), `is_untranslated` (pairs,).

    `is_new` is false for a sentence whose tokens were counted with another language pair.
    """

    hashes: Ints
    is_new: Bools
    is_untranslated: Bools


class SentenceIndex:
    """The sentences of all corpora, by hash.

    A sentence that occurs in the text of two languages is untranslated in one of them. It is
    skipped in every language pair, since a pivot would otherwise link its words to themselves.
    """

    def __init__(self, bitexts: Mapping[LanguageCodes, Sequence[Bitext]]) -> None:
        hashes_by_language = defaultdict(list)
        copied_hashes = [_NO_HASHES]
        for codes, pair_bitexts in bitexts.items():
            for bitext in pair_bitexts:
                left, right = _hash_bitext(bitext)
                hashes_by_language[codes[0]].append(left)
                hashes_by_language[codes[1]].append(right)
                if np.count_nonzero(left == right) > _MAX_IDENTICAL_SHARE * len(left):
                    copied_hashes.append(left[left == right])
        distinct = [pd.unique(np.concatenate(parts)) for parts in hashes_by_language.values()]
        hashes, counts = np.unique(np.concatenate([_NO_HASHES, *distinct]), return_counts=True)
        self._multilingual_hashes = hashes[counts > 1]
        self._copied_hashes = np.unique(np.concatenate(copied_hashes))
        self._counted_hashes: defaultdict[str, Ints] = defaultdict(lambda: _NO_HASHES)

    def create_filter(self, languages: tuple[Language, Language]) -> "SentenceFilter":
        """Return the filter for the shards of one language pair."""
        counted = [self._counted_hashes[language.code] for language in languages]
        return SentenceFilter(languages, self._multilingual_hashes, self._copied_hashes, counted)

    def add_counted(self, codes: LanguageCodes, hashes: Sequence[Ints]) -> None:
        """Record the `hashes` of the sentences that were counted on each side of `codes`."""
        for code, side_hashes in zip(codes, hashes, strict=True):
            self._counted_hashes[code] = np.concatenate([self._counted_hashes[code], side_hashes])


class SentenceFilter:
    """Flags the sentences of one language pair. Each shard must be passed once, in order.

    A sentence that was counted n times before is new from its occurrence n + 1 here.
    """

    def __init__(
        self,
        languages: tuple[Language, Language],
        multilingual_hashes: Ints,
        copied_hashes: Ints,
        counted_hashes: Sequence[Ints],
    ) -> None:
        self._languages = languages
        self._multilingual_hashes, self._copied_hashes = multilingual_hashes, copied_hashes
        self._unmatched = [np.unique(hashes, return_counts=True) for hashes in counted_hashes]

    def flag_sentences(self, shard: Shard) -> SentenceFlags:
        sides = shard.left.to_pylist(), shard.right.to_pylist()
        hashes = np.stack([_hash_sentences(sentences) for sentences in sides])
        is_untranslated = np.zeros(len(shard.left), bool)
        for sentences, side_hashes, language in zip(sides, hashes, self._languages, strict=True):
            indices = np.flatnonzero(np.isin(side_hashes, self._multilingual_hashes))
            is_copied = np.isin(side_hashes[indices], self._copied_hashes)
            for index, is_copy in zip(indices.tolist(), is_copied.tolist(), strict=True):
                tokens = tokenize(sentences[index], language)
                word_count = sum(any(map(str.isalpha, token)) for token in tokens)
                if word_count >= (1 if is_copy else _MIN_UNTRANSLATED_WORD_COUNT):
                    is_untranslated[index] = True
        is_new = np.ones(hashes.shape, bool)
        for side, (counted, remaining) in enumerate(self._unmatched):
            indices = np.flatnonzero(np.isin(hashes[side], counted) & ~is_untranslated)
            matches = np.searchsorted(counted, hashes[side, indices])
            ranks = pd.Series(matches).groupby(matches).cumcount().to_numpy()
            is_new[side, indices] = ranks >= remaining[matches]
            np.subtract.at(remaining, matches, 1)
        return SentenceFlags(hashes, is_new, is_untranslated)


def _hash_bitext(bitext: Bitext) -> Ints:
    """Return the sentence hashes of `bitext`, with shape (2, lines)."""
    segments, batches = bitext.read(), [np.zeros((2, 0), np.int64)]
    with start_task(f"Reading {bitext.name}") as advance:
        while batch := list(islice(segments, _BATCH_SIZE)):
            _, *sides = zip(*batch, strict=True)
            batches.append(np.stack([_hash_sentences(sentences) for sentences in sides]))
            advance(len(batch))
    return np.concatenate(batches, axis=1)


def _hash_sentences(sentences: Iterable[str]) -> Ints:
    """Return hashes that are stable across processes, and ignore case and ASCII non-letters."""
    keys = [text.lower().encode().translate(None, _ASCII_NON_LETTERS) for text in sentences]
    return np.asarray(pd.util.hash_array(np.array(keys, object), categorize=False)).view(np.int64)
