"""Weighted edit distance between the stems of two words, used by the sound-change model."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, compute_offsets
from curate.core.kernels import kernel
from curate.core.threads import map_in_threads

# Finite sentinel cost for disallowed edits. Sums that include it can still be compared.
DISALLOWED_COST = 1e6
_BATCH_SIZE = 100_000
# Tolerance for comparing float32 sums.
_TOLERANCE = 1e-4


class WordCosts(NamedTuple):
    """Concatenated words, as in `Ragged`, with three costs per segment.

    `gap` is the cost of leaving the segment unmatched, `enter` of starting the stem at it, and
    `leave` of ending the stem after it.
    """

    values: Ints
    starts: Ints
    gap: Floats
    enter: Floats
    leave: Floats


class EditPaths(NamedTuple):
    """The edits on the minimum-cost path of each pair, in order.

    `pair`, `donor` and `loan` have one value per edit: the pair's row, and the indices of its two
    segments into `WordCosts.values`, or -1 for a gap. `stems` has shape (pairs, 4): the start and
    end of the donor's stem within its word, then those of the loan's stem.
    """

    pair: Ints
    donor: Ints
    loan: Ints
    stems: Ints


def compute_edit_costs(
    donors: WordCosts, loans: WordCosts, pairs: Ints, substitute: Floats
) -> Floats:
    """Return the minimum cost for each row (donor, loan) of `pairs`. Words must be non-empty."""
    costs = np.empty(len(pairs), np.float32)
    shape = _get_lattice_shape(donors, loans)
    shift = max(0, len(donors.starts).bit_length() - 16)

    def score_batch(first: int) -> None:
        batch = pairs[first : first + _BATCH_SIZE]
        # Reading the donors in order avoids cache misses. A stable 16-bit sort is a radix sort.
        order = np.argsort((batch[:, 0] >> shift).astype(np.uint16), kind="stable")
        batch = np.ascontiguousarray(batch.take(order, axis=0), np.int64)
        batch_costs, lattice = np.empty(len(batch), np.float32), np.empty(shape, np.float32)
        _compute_costs(donors, loans, batch, substitute, lattice, batch_costs)
        costs[first + order] = batch_costs

    list(map_in_threads(score_batch, range(0, len(pairs), _BATCH_SIZE)))
    return costs


def find_best_paths(
    donors: WordCosts, loans: WordCosts, pairs: Ints, substitute: Floats
) -> EditPaths:
    """Return the minimum-cost edit path for each row (donor, loan) of `pairs`."""
    pairs = np.ascontiguousarray(pairs, np.int64)
    max_edit_counts = np.diff(donors.starts)[pairs[:, 0]] + np.diff(loans.starts)[pairs[:, 1]]
    ends = compute_offsets(max_edit_counts)[1:]
    edits = np.full((max_edit_counts.sum(), 2), -1, np.int32)
    stems = np.empty((len(pairs), 4), np.int32)
    lattice = np.empty(_get_lattice_shape(donors, loans), np.float32)
    _trace_paths(donors, loans, pairs, substitute, lattice, ends, edits, stems)
    donor, loan = edits.T
    is_edit = (donor >= 0) | (loan >= 0)
    return EditPaths(
        np.repeat(np.arange(len(pairs)), max_edit_counts)[is_edit],
        donor[is_edit],
        loan[is_edit],
        stems,
    )


def _get_lattice_shape(donors: WordCosts, loans: WordCosts) -> list[int]:
    return [np.diff(side.starts).max(initial=0) + 1 for side in (donors, loans)]


@kernel
def _fill_lattice(
    donors: WordCosts, loans: WordCosts, donor: int, loan: int, substitute: Floats, cost: Floats
) -> tuple[np.float32, np.int64, np.int64]:
    """Fill `cost`, of shape (n + 1, m + 1), and return the minimum total and its end cell (i, j).

    cost[i, j] = min(enter[i] + enter[j], cost[i-1, j-1] + substitute[a[i-1], b[j-1]],
                     cost[i-1, j] + gap[i-1], cost[i, j-1] + gap[j-1])
    A total adds leave[i-1] + leave[j-1] to the last three, so that no stem is empty on both sides.
    """
    # Unsigned indices avoid numba's check for negative indices.
    one, disallowed = np.uint64(1), np.float32(DISALLOWED_COST)
    a, b = np.uint64(donors.starts[donor]), np.uint64(loans.starts[loan])
    n, m = np.uint64(donors.starts[donor + 1]) - a, np.uint64(loans.starts[loan + 1]) - b
    left = donors.enter[a] + loans.enter[b]
    for j in range(m):
        left = min(left, donors.enter[a] + loans.enter[b + j])
        cost[0, j] = left
        left += loans.gap[b + j]
    cost[0, m] = left
    best, best_i, best_j = np.float32(np.inf), n, m
    for i in range(n):
        symbol, gap, leave = np.uint64(donors.values[a + i]), donors.gap[a + i], donors.leave[a + i]
        enter = donors.enter[a + i + one] if i + one < n else disallowed
        left = cost[i, 0] + gap
        for j in range(m):
            left = min(left, enter + loans.enter[b + j])
            cost[i + one, j] = left
            matched = cost[i, j] + substitute[symbol, np.uint64(loans.values[b + j])]
            left = min(matched, cost[i, j + one] + gap, left + loans.gap[b + j])
            total = left + leave + loans.leave[b + j]
            if total < best:
                best, best_i, best_j = total, i + one, j + one
        cost[i + one, m] = left
    return best, np.int64(best_i), np.int64(best_j)


@kernel
def _compute_costs(
    donors: WordCosts,
    loans: WordCosts,
    pairs: Ints,
    substitute: Floats,
    lattice: Floats,
    costs: Floats,
) -> None:
    """costs[k] = minimum total of `_fill_lattice` for pairs[k]. `pairs` has shape (pairs, 2)."""
    for k in range(len(pairs)):
        costs[k], _, _ = _fill_lattice(donors, loans, pairs[k, 0], pairs[k, 1], substitute, lattice)


@kernel
def _trace_paths(
    donors: WordCosts,
    loans: WordCosts,
    pairs: Ints,
    substitute: Floats,
    cost: Floats,
    ends: Ints,
    edits: Ints,
    stems: Ints,
) -> None:
    """Backtrace pair k into the rows of `edits`, of shape (steps, 2), that end at `ends[k]`."""
    for k in range(len(pairs)):
        _, end_i, end_j = _fill_lattice(donors, loans, pairs[k, 0], pairs[k, 1], substitute, cost)
        stems[k, 1], stems[k, 3] = end_i, end_j
        i, j, row = end_i, end_j, ends[k]
        a, b = donors.starts[pairs[k, 0]] - 1, loans.starts[pairs[k, 1]] - 1
        while i or j:
            matched = deleted = inserted = np.inf
            if i and j:
                matched = cost[i - 1, j - 1] + substitute[donors.values[a + i], loans.values[b + j]]
            if i:
                deleted = cost[i - 1, j] + donors.gap[a + i]
            if j:
                inserted = cost[i, j - 1] + loans.gap[b + j]
            min_cost = min(matched, deleted, inserted)
            if row < ends[k] and min_cost > cost[i, j] + _TOLERANCE:
                break
            row -= 1
            if matched <= min_cost + _TOLERANCE:
                edits[row, 0], edits[row, 1] = a + i, b + j
                i, j = i - 1, j - 1
            elif deleted <= min_cost + _TOLERANCE:
                edits[row, 0] = a + i
                i -= 1
            else:
                edits[row, 1] = b + j
                j -= 1
        stems[k, 0], stems[k, 2] = i, j
