"""EM over monotone alignments that map each source symbol to a chunk of the target word."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, factorize_keys
from curate.core.kernels import kernel

# A pair with a lower total weight has no alignment, or one too small to normalise by.
_MIN_TOTAL_WEIGHT = 1e-280
# Pseudo-count of the prior, per symbol.
_PRIOR_STRENGTH = 2.0
# Of two paths that differ only by rounding error, the one with the shorter chunk is preferred.
_TIE_BREAK_FACTOR = 1 + 1e-9


class ChunkedTargets(NamedTuple):
    """Target words indexed by chunk. Word k, of m segments, has m + 1 rows from `starts[k]`.

    `chunks[j, size]` is the ID of the chunk of `size` segments that ends at j, or -1 if none is
    allowed. `before[j]` is the weight of leaving the prefix up to j unaligned, and `after[j]` that
    of leaving the suffix from j unaligned.
    """

    starts: Ints
    chunks: Ints
    before: Floats
    after: Floats


def fit_chunk_weights(
    sources: Ragged,
    targets: ChunkedTargets,
    prior: Floats,
    iterations: int,
    prior_exponent: float = 0.0,
) -> Floats:
    """Estimate P(chunk | symbol) by EM. The result is shaped like `prior`: (symbols, chunks).

    Each iteration multiplies the estimate by `prior ** prior_exponent`. Without this bias, on
    noisy pairs EM learns to delete every vowel and reinsert it in the consonants' chunks.
    """
    bias = (prior / prior.max(axis=1, keepdims=True)) ** prior_exponent
    prior = prior / prior.sum(axis=1, keepdims=True)
    weight: Floats = prior
    forward, backward = _allocate_lattice(sources, targets), _allocate_lattice(sources, targets)
    for _ in range(iterations):
        counts = _PRIOR_STRENGTH * prior
        _accumulate_expected_counts(sources, targets, weight, forward, backward, counts)
        weight = bias * counts / counts.sum(axis=1, keepdims=True)
    return weight


def find_best_chunks(sources: Ragged, targets: ChunkedTargets, weight: Floats) -> Ints:
    """Return the (start, end) of each source symbol's chunk, or -1 if its pair cannot align."""
    spans = np.full((len(sources.values), 2), -1, np.int32)
    _run_viterbi(sources, targets, weight, _allocate_lattice(sources, targets), spans)
    return spans


def _allocate_lattice(sources: Ragged, targets: ChunkedTargets) -> Floats:
    return np.empty((sources.lengths.max() + 1, np.diff(targets.starts).max()))


@kernel
def _run_forward(
    sources: Ragged,
    targets: ChunkedTargets,
    pair: int,
    weight: Floats,
    forward: Floats,
    use_max: np.bool_,
) -> tuple[int, int, int, int]:
    """Fill `forward`, of shape (n + 1, m + 1), with sums, or with maxima if `use_max` is true.

    forward[0, j] = before[j]
    forward[i, j] = Σ_size forward[i-1, j-size] · weight[source[i-1], chunks[j, size]]
    """
    a, b = sources.starts[pair], targets.starts[pair]
    n, m = sources.starts[pair + 1] - a, targets.starts[pair + 1] - b - 1
    for j in range(m + 1):
        forward[0, j] = targets.before[b + j]
    for i in range(n):
        symbol = sources.values[a + i]
        for j in range(m + 1):
            total = 0.0
            for size in range(targets.chunks.shape[1]):
                chunk = targets.chunks[b + j, size]
                if chunk >= 0:
                    path_weight = forward[i, j - size] * weight[symbol, chunk]
                    total = max(total, path_weight) if use_max else total + path_weight
            forward[i + 1, j] = total
    return a, b, n, m


@kernel
def _accumulate_expected_counts(
    sources: Ragged,
    targets: ChunkedTargets,
    weight: Floats,
    forward: Floats,
    backward: Floats,
    counts: Floats,
) -> None:
    """E-step: add the expected counts to `counts`, of shape (symbols, chunks).

    counts[source[i], chunk] += forward[i, j-size] · weight[source[i], chunk] · backward[i+1, j]
    `forward` and `backward` are (n + 1, m + 1); `backward` is normalised by the pair's total.
    """
    for pair in range(len(sources.starts) - 1):
        a, b, n, m = _run_forward(sources, targets, pair, weight, forward, np.False_)
        total_weight = 0.0
        for j in range(m + 1):
            total_weight += forward[n, j] * targets.after[b + j]
        if total_weight < _MIN_TOTAL_WEIGHT:
            continue
        for j in range(m + 1):
            backward[n, j] = targets.after[b + j] / total_weight
        for i in range(n - 1, -1, -1):
            symbol = sources.values[a + i]
            for j in range(m + 1):
                backward[i, j] = 0.0
                for size in range(targets.chunks.shape[1]):
                    chunk = targets.chunks[b + j, size]
                    if chunk >= 0:
                        suffix_weight = weight[symbol, chunk] * backward[i + 1, j]
                        backward[i, j - size] += suffix_weight
                        counts[symbol, chunk] += forward[i, j - size] * suffix_weight


@kernel
def _run_viterbi(
    sources: Ragged, targets: ChunkedTargets, weight: Floats, forward: Floats, spans: Ints
) -> None:
    """Backtrace the max-product `_run_forward` lattice into `spans`: (source symbols, 2)."""
    for pair in range(len(sources.starts) - 1):
        a, b, n, m = _run_forward(sources, targets, pair, weight, forward, np.True_)
        best, end = _MIN_TOTAL_WEIGHT, -1
        for j in range(m + 1):
            if forward[n, j] * targets.after[b + j] > best:
                best, end = forward[n, j] * targets.after[b + j], j
        for i in range(n - 1 if end >= 0 else -1, -1, -1):
            best, start = 0.0, end
            for size in range(targets.chunks.shape[1]):
                chunk = targets.chunks[b + end, size]
                if chunk >= 0:
                    path_weight = forward[i, end - size] * weight[sources.values[a + i], chunk]
                    if path_weight > best * _TIE_BREAK_FACTOR:
                        best, start = path_weight, end - size
            spans[a + i, 0], spans[a + i, 1] = start, end
            end = start


def index_chunks(
    words: Ragged, symbol_count: int, max_chunk_length: int
) -> tuple[Ints, Ints, Ints]:
    """Return `starts` and `chunks` of `ChunkedTargets`, and each chunk's segments, padded with -1.

    Chunk 0 is the empty one.
    """
    starts = words.starts + np.arange(len(words.starts))
    position = np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))
    last = np.zeros(starts[-1], np.int64)
    last[position > 0] = words.values
    chunks = np.full((starts[-1], max_chunk_length + 1), -1, np.int32)
    chunks[:, 0] = 0
    segments = np.full((1, max_chunk_length), -1)
    # Each chunk extends a chunk of length size - 1, whose IDs start at `first`, by one segment.
    first = 0
    for size in range(1, max_chunk_length + 1):
        ends, shorter_count = np.flatnonzero(position >= size), len(segments) - first
        keys = last[ends] * shorter_count + (chunks[ends - 1, size - 1] - first)
        distinct, indices = factorize_keys(keys, symbol_count * shorter_count)
        added, extended = np.divmod(distinct, shorter_count)
        longer = segments[first + extended]
        longer[:, size - 1] = added
        first, segments = len(segments), np.concatenate([segments, longer])
        chunks[ends, size] = first + indices
    return starts, chunks, segments


def build_chunked_targets(
    words: Ragged, symbol_count: int, max_chunk_length: int
) -> tuple[ChunkedTargets, Ints]:
    """Return targets that must be aligned in full, and each chunk's segments."""
    starts, chunks, segments = index_chunks(words, symbol_count, max_chunk_length)
    before, after = np.zeros((2, starts[-1]))
    before[starts[:-1]] = after[starts[1:] - 1] = 1
    return ChunkedTargets(starts, chunks, before, after), segments
