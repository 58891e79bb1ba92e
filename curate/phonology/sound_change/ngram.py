"""The n-gram model of a language's phonotactics, with Dirichlet smoothing.

Segment IDs start at 1. ID 0 is the word boundary.
"""

from typing import NamedTuple, Self

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged

EDGE = 0


class NGram(NamedTuple):
    """`table[first, …, last]` is log P(last | the segments before it)."""

    table: Floats

    @classmethod
    def fit(
        cls,
        words: Ragged,
        symbol_count: int,
        *,
        order: int,
        smoothing: float,
        weights: Floats | None = None,
    ) -> Self:
        """Fit the model. `symbol_count` includes the boundary, and `weights` is per word.

        Each order's prior is the next lower order, with a pseudo-count of `smoothing`.
        """
        shape = (symbol_count,) * order
        cells = np.ravel_multi_index(_build_windows(words, order), shape)
        per_window = None if weights is None else np.repeat(weights, words.lengths + 1)
        counts = np.bincount(cells, per_window, symbol_count**order).reshape(shape)
        model = np.full(symbol_count, 1 / symbol_count)
        for dropped_axis_count in reversed(range(order)):
            marginal_counts = counts.sum(axis=tuple(range(dropped_axis_count)))
            model = (marginal_counts + smoothing * model) / (
                marginal_counts.sum(axis=-1, keepdims=True) + smoothing
            )
        return cls(np.log(model).astype(np.float32))

    def score_words(self, words: Ragged) -> Floats:
        """Return the log probability of each word, including its end boundary."""
        count = len(words.lengths)
        word_indices = np.repeat(np.arange(count), words.lengths + 1)
        return np.bincount(word_indices, self._score_windows(words), count).astype(float)

    def score_segments(self, words: Ragged) -> Floats:
        """Return the log probability of each of `words.values`."""
        ends = words.starts[1:] + np.arange(len(words.lengths))
        return np.delete(self._score_windows(words), ends)

    def _score_windows(self, words: Ragged) -> Floats:
        return self.table[_build_windows(words, self.table.ndim)]


def _build_windows(words: Ragged, order: int) -> tuple[Ints, ...]:
    """Return `order` index arrays: the n-gram that ends at each segment and at each word end."""
    last = np.insert(words.values, words.starts[1:], EDGE)
    columns = [last]
    for distance in range(1, order):
        shifted = np.roll(last, distance)
        if distance > 1:
            shifted[columns[0] == EDGE] = EDGE
        columns.insert(0, shifted)
    return tuple(columns)
