"""Selection of each token's most probable link candidates on the other side.

This is IBM Model 2 with fast_align's diagonal prior, run word by word and not sentence by
sentence. One word's translation probabilities then fit a dense row that is rebuilt when it is
needed, so there is no hashing and no table of all word pairs.

The side whose words are iterated over is `rows`, with tokens i; the other is `columns`, with
tokens j. For a row word e, with `a` the diagonal prior, two EM steps from a uniform start are

    t1(f) ∝ Σ a(i, j)                 over e's tokens i and the tokens j of f in their sentences
    Z(j)  = Σ_i t1(f_j | e_i) a(i, j)
    t2(f) ∝ t1(f) Σ a(i, j) / Z(j)
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint32

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.core.kernels import kernel
from curate.core.threads import map_in_threads

# Z is summed in fixed point, so that it does not depend on how words are assigned to threads.
FIXED_POINT_SCALE = 2.0**29
POSTERIOR_SCALE = 2.0**14
MAX_CANDIDATES = 5
_MIN_POSTERIOR = float32(0.04)


class Occurrences(NamedTuple):
    """Row tokens sorted by word: word e has entries `starts[e]` to `starts[e + 1]`.

    `tokens` is (entries, 3): the token index, and the offset and length of its column sentence.
    `positions` is (entries, 2): its relative position in [0, 1], and 1 / its sentence's length.
    """

    starts: Ints
    tokens: Ints
    positions: Floats


class LinkPrior(NamedTuple):
    """Prior link counts, as a CSR matrix of row words by column words."""

    starts: Ints
    words: Ints
    counts: Floats


class SweepState(NamedTuple):
    """One thread's row words, inputs and scratch arrays.

    `inverse_z` is empty until Z is known. `row`, of shape (column words, 2), is zero between
    words. `cooccurring` lists the column words that co-occur with the current row word.
    """

    words: Ints
    occurrences: Occurrences
    columns: Ints
    inverse_z: Floats
    prior: LinkPrior
    row: Floats
    cooccurring: Ints


class Shortlist(NamedTuple):
    """Row token i has `candidate_counts[i]` candidates; row word e has `slot_counts[e]` slots.

    `candidates` is (row tokens, MAX_CANDIDATES, 2): the word pair's 0-based slot, and
    `posterior << 16 | column position`, packed so that a token's entries share a cache line.
    """

    candidate_counts: Ints
    candidates: Ints
    slot_counts: Ints


def build_shortlist(
    sides: tuple[Ragged, Ragged],
    row_counts: Ints,
    column_word_count: int,
    prior: LinkPrior,
    thread_count: int,
) -> Shortlist:
    """Return up to `MAX_CANDIDATES` column tokens for each row token, with their posteriors."""
    rows, columns = sides
    token_count, max_length = len(rows.values), columns.lengths.max(initial=0)
    occurrences = Occurrences(
        compute_offsets(row_counts),
        np.empty((token_count, 3), np.int32),
        np.empty((token_count, 2), np.float32),
    )
    _sort_by_word(rows, columns.starts, occurrences.starts.copy(), occurrences)
    by_frequency = np.argsort(-row_counts, kind="stable")[: np.count_nonzero(row_counts)]
    partitions = [by_frequency[thread::thread_count].copy() for thread in range(thread_count)]

    def create_sweep_state(words: Ints, inverse_z: Floats) -> SweepState:
        row, cooccurring = (
            np.zeros((column_word_count, 2), np.float32),
            np.zeros(column_word_count + 1, np.int32),
        )
        return SweepState(words, occurrences, columns.values, inverse_z, prior, row, cooccurring)

    def compute_normalizers(words: Ints) -> Ints:
        z = np.zeros(len(columns.values), np.int32)
        _accumulate_normalizers(create_sweep_state(words, np.zeros(0, np.float32)), z)
        return z

    inverse_z = np.divide(
        FIXED_POINT_SCALE,
        sum(map_in_threads(compute_normalizers, partitions), np.int32(1)),
        dtype=np.float32,
    )
    candidates = np.empty((token_count, MAX_CANDIDATES, 2), np.int32)
    result = Shortlist(
        np.zeros(token_count, np.int8), candidates, np.zeros(len(row_counts), np.int64)
    )

    def select_candidates(words: Ints) -> None:
        positions, weights = (
            np.zeros(max_length + 1, np.int32),
            np.zeros(max_length + 1, np.float32),
        )
        slot_by_word = np.full(column_word_count, -1, np.int32)
        _select_candidates(
            create_sweep_state(words, inverse_z), slot_by_word, positions, weights, result
        )

    list(map_in_threads(select_candidates, partitions))
    return result


@kernel
def _sort_by_word(rows: Ragged, column_starts: Ints, next_entry: Ints, out: Occurrences) -> None:
    """Fill `out` by counting sort. `next_entry` is a copy of `out.starts`, used as cursors."""
    for sentence in range(len(rows.starts) - 1):
        first, length = rows.starts[sentence], rows.starts[sentence + 1] - rows.starts[sentence]
        for i in range(length):
            entry = next_entry[rows.values[first + i]]
            next_entry[rows.values[first + i]] += 1
            out.tokens[entry, 0] = first + i
            out.tokens[entry, 1] = column_starts[sentence]
            out.tokens[entry, 2] = column_starts[sentence + 1] - column_starts[sentence]
            out.positions[entry, 0] = (i + 0.5) / length
            out.positions[entry, 1] = 1 / length


@kernel
def _compute_diagonal_prior(distance: float32) -> float32:
    """Approximate exp(-4 · |distance|), for a `distance` between relative positions in [0, 1]."""
    closeness = float32(1) - float32(0.55) * abs(distance)
    closeness *= closeness
    return closeness * closeness * closeness


@kernel
def _compute_translation_row(e: int, sweep: SweepState) -> int:
    """Write t1 for word `e` to `row[:, 0]`, or t2 if Z is known. Return the co-occurring count."""
    _, occurrences, columns, inverse_z, prior, row, cooccurring = sweep
    count = 0
    has_z = len(inverse_z) > 0
    for entry in range(occurrences.starts[e], occurrences.starts[e + 1]):
        first, length = uint32(occurrences.tokens[entry, 1]), uint32(occurrences.tokens[entry, 2])
        step = float32(1) / float32(length)
        distance = float32(0.5) * step - occurrences.positions[entry, 0]
        for j in range(first, first + length):
            f = uint32(columns[j])
            diagonal_weight = occurrences.positions[entry, 1] * _compute_diagonal_prior(distance)
            distance += step
            cooccurring[uint32(count)] = f
            count += row[f, 0] == 0
            row[f, 0] += diagonal_weight
            if has_z:
                row[f, 1] += diagonal_weight * inverse_z[j]
    for step_number in range(2 if has_z else 1):
        total = float32(0)
        if step_number:
            for k in range(count):
                row[cooccurring[k], 0] *= row[cooccurring[k], 1]
        for k in range(count):
            total += row[cooccurring[k], 0]
        # Normalise so that the counts sum to the word's token count, plus the prior's counts.
        token_count = float32(occurrences.starts[e + 1] - occurrences.starts[e])
        prior_total = float32(0)
        for k in range(prior.starts[e], prior.starts[e + 1]):
            prior_total += prior.counts[k]
            if row[prior.words[k], 0] > 0:
                row[prior.words[k], 0] += prior.counts[k] * total / token_count
        for k in range(count):
            row[cooccurring[k], 0] *= token_count / total / (token_count + prior_total)
    return count


@kernel
def _accumulate_normalizers(sweep: SweepState, z: Ints) -> None:
    """Add Σ_i t1(f_j | e_i) a(i, j) over `sweep.words` to `z`, of shape (column tokens,)."""
    words, occurrences, columns, _, _, row, cooccurring = sweep
    for e in words:
        count = _compute_translation_row(e, sweep)
        for entry in range(occurrences.starts[e], occurrences.starts[e + 1]):
            first, length = occurrences.tokens[entry, 1], occurrences.tokens[entry, 2]
            step = float32(1) / float32(length)
            start = float32(0.5) * step - occurrences.positions[entry, 0]
            scale = float32(FIXED_POINT_SCALE) * occurrences.positions[entry, 1]
            for j in range(uint32(length)):
                token = uint32(first + j)
                diagonal_weight = scale * _compute_diagonal_prior(start + step * float32(j))
                z[token] += np.int32(row[uint32(columns[token]), 0] * diagonal_weight)
        for k in range(count):
            row[cooccurring[k], 0] = 0


@kernel
def _select_candidates(
    sweep: SweepState, slot_by_word: Ints, positions: Ints, weights: Floats, out: Shortlist
) -> None:
    """Write the candidates with the highest t2(f_j) a(i, j) / Z(j) for each token to `out`.

    `slot_by_word` (column words,) is -1 between words. `positions` and `weights` are scratch
    arrays of shape (maximum sentence length + 1,).
    """
    words, occurrences, columns, inverse_z, _, row, cooccurring = sweep
    for e in words:
        count = _compute_translation_row(e, sweep)
        slot_count = 0
        for entry in range(occurrences.starts[e], occurrences.starts[e + 1]):
            i = occurrences.tokens[entry, 0]
            first, length = occurrences.tokens[entry, 1], occurrences.tokens[entry, 2]
            step = float32(1) / float32(length)
            start = float32(0.5) * step - occurrences.positions[entry, 0]
            candidate_count = 0
            for j in range(uint32(length)):
                token = uint32(first + j)
                diagonal_weight = occurrences.positions[entry, 1] * _compute_diagonal_prior(
                    start + step * float32(j)
                )
                weight = row[uint32(columns[token]), 0] * diagonal_weight * inverse_z[token]
                weights[uint32(candidate_count)], positions[uint32(candidate_count)] = weight, j
                candidate_count += weight > _MIN_POSTERIOR
            while candidate_count > MAX_CANDIDATES:
                worst = 0
                for k in range(candidate_count):
                    worst = k if weights[k] < weights[worst] else worst
                candidate_count -= 1
                weights[worst], positions[worst] = (
                    weights[candidate_count],
                    positions[candidate_count],
                )
            out.candidate_counts[i] = candidate_count
            for k in range(candidate_count):
                f = uint32(columns[first + positions[k]])
                is_new = slot_by_word[f] < 0
                slot_by_word[f] = slot_count if is_new else slot_by_word[f]
                slot_count += is_new
                posterior = np.int32(min(weights[k], float32(1)) * float32(POSTERIOR_SCALE))
                out.candidates[i, k, 0], out.candidates[i, k, 1] = (
                    slot_by_word[f],
                    posterior << 16 | positions[k],
                )
        out.slot_counts[e] = slot_count
        for k in range(count):
            row[cooccurring[k], 0], row[cooccurring[k], 1], slot_by_word[cooccurring[k]] = 0, 0, -1
