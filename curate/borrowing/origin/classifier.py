"""Classifiers that learn each origin's typical forms and meanings within one language."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import log_softmax

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.core.kernels import kernel
from curate.core.threads import map_in_threads

Hashes = NDArray[np.uint64]
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FOLD_COUNT = 5
_MAX_TRAINING_WORDS = 20_000
# The number of epochs is this many updates over the number of words, within the bounds.
_UPDATE_BUDGET, _MIN_EPOCHS, _MAX_EPOCHS = 20_000, 2, 8
_LEARNING_RATE, _INITIAL_ACCUMULATOR = 0.7, 0.02


class HashedFeatures(NamedTuple):
    """Occurrences of binary features: feature `hashes[i]` belongs to word `rows[i]`."""

    rows: Ints
    hashes: Hashes


def hash_texts(texts: Sequence[str]) -> Hashes:
    """Return a hash of each text that is the same in every process."""
    return np.array([zlib.crc32(text.encode()) + 1 for text in texts], np.uint64)


def encode_characters(texts: Sequence[str]) -> Ragged:
    """Return the code points of `texts`."""
    code_points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    return Ragged(code_points, compute_offsets(list(map(len, texts))))


def hash_ngrams(sequences: Ragged, max_order: int, namespace: int) -> HashedFeatures:
    """Hash all n-grams up to `max_order` of non-zero symbols, with 0 marking the word edges."""
    count = len(sequences.starts) - 1
    edges = np.concatenate([sequences.starts[:-1], sequences.starts[1:]])
    symbols = np.insert(sequences.values.astype(np.uint64), np.sort(edges), 0)
    rows = np.repeat(np.arange(count, dtype=np.int32), sequences.lengths + 2)
    hashes = np.full(len(symbols), namespace, np.uint64)
    all_rows, all_hashes = [], []
    for offset in range(min(max_order, len(symbols))):
        size = len(symbols) - offset
        hashes = (hashes[:size] + symbols[offset:] + np.uint64(1)) * _HASH_MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
        is_within_word = rows[:size] == rows[offset:]
        all_rows.append(rows[:size][is_within_word])
        all_hashes.append(hashes[is_within_word])
    return HashedFeatures(
        np.concatenate([rows[:0], *all_rows]), np.concatenate([hashes[:0], *all_hashes])
    )


class SparseClassifier(NamedTuple):
    """Multinomial logistic regression. `matrix` has a row per word and a column per hash."""

    hashes: Hashes
    matrix: csr_array

    @classmethod
    def build(cls, groups: Sequence[HashedFeatures], word_count: int) -> Self:
        """Keep the features that occur more than once."""
        import pandas as pd

        rows, hashes = (np.concatenate(arrays) for arrays in zip(*groups, strict=True))
        columns, distinct_hashes = pd.factorize(hashes)
        is_repeated = np.bincount(columns, minlength=len(distinct_hashes)) > 1
        is_kept = is_repeated[columns]
        columns = (np.cumsum(is_repeated) - 1)[columns[is_kept]]
        shape = word_count, int(is_repeated.sum())
        return cls(
            distinct_hashes[is_repeated], build_feature_matrix(rows[is_kept], columns, shape)
        )

    def cross_predict(self, targets: Floats, weights: Floats, seed: int) -> Floats:
        """Return log P(class | word) - log P(class) from models that did not see the word.

        `targets` has shape (words, classes) and rows that sum to 1; `weights` has one per word.
        """
        order = np.random.default_rng(seed).permutation(len(targets))
        log_prior = compute_log_shares(targets, weights)
        log_ratios = np.zeros(targets.shape, np.float32)

        def predict_fold(fold: int) -> None:
            is_held_out = np.arange(len(order)) % _FOLD_COUNT == fold
            coefficients = self.fit(order[~is_held_out], targets, weights)
            rows = order[is_held_out]
            logits = self.matrix[rows] @ coefficients + log_prior
            log_ratios[rows] = log_softmax(logits, axis=1) - log_prior

        list(map_in_threads(predict_fold, range(_FOLD_COUNT)))
        return log_ratios

    def fit(self, rows: Ints, targets: Floats, weights: Floats) -> Floats:
        """Return coefficients of shape (features, classes), fitted on shuffled `rows`."""
        rows = rows[weights[rows] > 0]
        heaviest = np.argsort(-weights[rows], kind="stable")[:_MAX_TRAINING_WORDS]
        rows = rows[np.sort(heaviest)]
        epochs = int(np.clip(_UPDATE_BUDGET // max(1, len(rows)), _MIN_EPOCHS, _MAX_EPOCHS))
        class_count = targets.shape[1]
        coefficients = np.zeros((len(self.hashes), class_count), np.float32)
        _run_adagrad(
            self.matrix.indptr.astype(np.int64),
            self.matrix.indices.astype(np.int32, copy=False),
            self.matrix.data,
            np.tile(rows.astype(np.int64), epochs),
            np.ascontiguousarray(targets, np.float32),
            weights.astype(np.float32),
            compute_log_shares(targets, weights).astype(np.float32),
            coefficients,
            np.full(len(self.hashes), _INITIAL_ACCUMULATOR, np.float32),
            np.empty(class_count, np.float32),
        )
        return coefficients


def build_feature_matrix(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """Return a binary matrix whose rows are scaled to unit length."""
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
    counts = np.diff(matrix.indptr)
    matrix.data = np.repeat(np.maximum(counts, 1) ** -0.5, counts).astype(np.float32)
    return matrix


def compute_log_shares(probabilities: Floats, weights: Floats) -> Floats:
    """Return the log of each class's weighted share, with Jeffreys smoothing."""
    totals = (weights[:, None] * probabilities).sum(axis=0) + 0.5
    log_shares: Floats = np.log(totals / totals.sum())
    return log_shares


@kernel
def _run_adagrad(
    offsets: Ints,
    columns: Ints,
    values: Floats,
    order: Ints,
    targets: Floats,
    weights: Floats,
    bias: Floats,
    coefficients: Floats,
    accumulators: Floats,
    gradient: Floats,
) -> None:
    """Update `coefficients` (features, classes) by one AdaGrad step for each row in `order`.

    `offsets`, `columns` and `values` are a CSR matrix. With g = weight · (softmax(x · W + bias) -
    target), accumulators[j] += |g|² x[j]² and W[j] -= rate · g · x[j] / sqrt(accumulators[j]).
    `gradient` (classes) is scratch space.
    """
    class_count = len(bias)
    for row in order:
        for k in range(class_count):
            gradient[k] = bias[k]
        for cell in range(offsets[row], offsets[row + 1]):
            for k in range(class_count):
                gradient[k] += values[cell] * coefficients[columns[cell], k]
        largest, total, squared_norm = gradient[0], np.float32(0), np.float32(0)
        for k in range(class_count):
            largest = max(largest, gradient[k])
        for k in range(class_count):
            gradient[k] = np.exp(gradient[k] - largest)
            total += gradient[k]
        for k in range(class_count):
            gradient[k] = weights[row] * (gradient[k] / total - targets[row, k])
            squared_norm += gradient[k] * gradient[k]
        for cell in range(offsets[row], offsets[row + 1]):
            column, value = columns[cell], values[cell]
            accumulators[column] += squared_norm * value * value
            step = np.float32(_LEARNING_RATE) * value / np.sqrt(accumulators[column])
            for k in range(class_count):
                coefficients[column, k] -= step * gradient[k]
