"""A letter trigram model of one language's spelling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints

_HASH_BITS = 18
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# The pseudo-count with which each order backs off to the next lower one.
_BACKOFF_COUNT = 8.0
_UNSEEN_LETTER_PROBABILITY = 1e-3


class Ngrams(NamedTuple):
    """`hashes[n - 1, i]` hashes the n letters that end at index i of the padded words."""

    hashes: Ints
    # The indices of each word's letters and of its end marker.
    indices: Ints
    word_indices: Ints


def hash_ngrams(words: Sequence[str]) -> Ngrams:
    text = "".join(["\n\n" + word for word in words]) + "\n"
    letters = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    hashes, state = [], np.zeros_like(letters)
    for _ in range(3):
        state = (np.roll(state, 1) + letters) * _HASH_MULTIPLIER
        hashes.append((state >> np.uint64(64 - _HASH_BITS)).astype(np.int64))
    word_indices = np.repeat(np.arange(len(words)), [len(word) + 1 for word in words])
    return Ngrams(np.array(hashes), np.arange(len(word_indices)) + word_indices + 2, word_indices)


class SpellingModel:
    """Trigram counts over the word types in `words`, with Dirichlet smoothing."""

    def __init__(self, words: Sequence[str]) -> None:
        hashes, indices, _ = hash_ngrams(words)
        size = 1 << _HASH_BITS
        self._letter_count = len(indices)
        self._counts = [np.bincount(row[indices], minlength=size) for row in hashes]
        self._context_counts = [np.bincount(row[indices - 1], minlength=size) for row in hashes[:2]]

    def compute_log_probabilities(self, ngrams: Ngrams) -> Floats:
        """Return the base-10 log probability of each word of `ngrams`."""
        hashes, indices, word_indices = ngrams
        totals = [
            self._letter_count,
            *(
                counts[row[indices - 1]]
                for counts, row in zip(self._context_counts, hashes, strict=False)
            ),
        ]
        probabilities = np.full(len(indices), _UNSEEN_LETTER_PROBABILITY)
        for counts, row, total in zip(self._counts, hashes, totals, strict=True):
            smoothed_counts = counts[row[indices]] + _BACKOFF_COUNT * probabilities
            probabilities = smoothed_counts / (total + _BACKOFF_COUNT)
        return np.bincount(word_indices, np.log10(probabilities)).astype(float)
