"""Per-step search costs for one loanword, and admissible lower bounds on the remaining cost."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from curate.core.arrays import Floats, Ints
from curate.core.kernels import kernel
from curate.training.ot.adapt.derive import (
    SUFFIXES,
    FaithfulnessCosts,
    compute_edit_cost,
    fill_loan_affix_costs,
    to_int32,
    to_uint32,
)
from curate.training.ot.grammar.space import AffixAutomaton

MAP, DELETE, FINAL_STEP = range(3)
ADVANCE, FINISH = range(2)
# Heights (remaining donor segments) below this have their own bounds; this one covers any height.
UNBOUNDED_HEIGHT = 7


class SearchBounds(NamedTuple):
    """Costs at each loan position j after input p. A loan of m segments has m + 1 positions.

    `affix_costs` is the output of `fill_loan_affix_costs`. `steps[p, x, j]` has the costs of
    mapping input x, deleting it, and finishing with it as the stem's last segment. `insert[p, j]`
    is the insertion cost. `remaining[h, p, j]` is a lower bound on the cost of finishing with at
    most h more donor segments. `mask_bounds[byte, bits, j]` has the minimum costs of advancing past
    j and of finishing at j, over the symbols in one byte of a node's `symbol_mask`.
    """

    affix_costs: Floats
    steps: Floats
    insert: Floats
    remaining: Floats
    mask_bounds: Floats


class BoundsWorkspace(NamedTuple):
    """Costs with the previous input p as the last axis, along which the kernels are vectorised.

    `steps` is indexed (j, x, kind, p); `tail` and `min_cost` are indexed (j, p). `min_cost` starts
    as the minimum cost of finishing with one input. `affix_boundaries` is scratch space.
    """

    steps: Floats
    tail: Floats
    min_cost: Floats
    affix_boundaries: Ints


def allocate_bounds(input_count: int, width: int) -> tuple[SearchBounds, BoundsWorkspace]:
    """Allocate the arrays of `fill_bounds` for loans of at most `width` positions."""
    bounds = SearchBounds(
        np.empty((2, width), float32),
        np.empty((input_count, input_count, width, 3), float32),
        np.empty((input_count, width), float32),
        np.empty((UNBOUNDED_HEIGHT + 1, input_count, width + 1), float32),
        np.empty((4, 256, width, 2), float32),
    )
    scratch = BoundsWorkspace(
        np.empty((width, input_count, 3, input_count), float32),
        np.empty((width + 1, input_count), float32),
        np.empty((width, input_count), float32),
        np.empty((2, width), np.int32),
    )
    return bounds, scratch


@kernel
def fill_bounds(
    loan: Ints,
    m: int,
    costs: FaithfulnessCosts,
    automaton: AffixAutomaton,
    symbols: Ints,
    scratch: BoundsWorkspace,
    out: SearchBounds,
) -> None:
    """Compute the bounds for the edge-padded `loan`. `symbols` maps trie symbols to inputs."""
    for p in range(len(out.insert)):
        for j in range(m + 1):
            scratch.min_cost[j, p] = out.remaining[0, p, j] = np.inf
        for h in range(UNBOUNDED_HEIGHT + 1):
            out.remaining[h, p, m + 1] = np.inf
    fill_loan_affix_costs(
        loan, m, costs.affixes, automaton, out.affix_costs, scratch.affix_boundaries
    )
    _fill_steps(loan, m, costs, out.affix_costs[SUFFIXES], scratch, out)
    _fill_remaining(m, scratch, out)
    _fill_remaining_unbounded(m, scratch, out)
    _fill_mask_bounds(m, scratch.steps, out.insert, symbols, out.mask_bounds)


@kernel
def _fill_steps(
    loan: Ints,
    m: int,
    costs: FaithfulnessCosts,
    suffix_costs: Floats,
    scratch: BoundsWorkspace,
    out: SearchBounds,
) -> None:
    """Fill `steps` and `insert`, and `tail`, the cost of finishing with insertions and suffixes.

    tail[j, p] = min(suffix_costs[j], insertion cost + tail[j+1, p])
    """
    edits, input_count, tail = costs.edits, to_uint32(len(out.insert)), scratch.tail
    null, non_edge, infinity, min_deletion_cost = (
        to_int32(0),
        to_int32(1),
        float32(np.inf),
        float32(costs.min_deletion_cost),
    )
    for j in range(m, -1, -1):
        y0, y, y1 = loan[j], loan[j + 1], loan[min(j + 2, m + 1)]
        for p in range(input_count):
            out.insert[p, j] = (
                compute_edit_cost(edits, null, y, to_int32(p), non_edge, y0, y1) if y else infinity
            )
            final_insertion = (
                compute_edit_cost(edits, null, y, to_int32(p), null, y0, y1) if y else infinity
            )
            tail[j, p] = (
                min(suffix_costs[j], final_insertion + tail[j + 1, p]) if y else suffix_costs[j]
            )
        for x in range(to_uint32(1), input_count):
            map_base = (
                edits[0, x, y, 0] + edits[3, x, y, y0] + edits[4, x, y, y1] if y else infinity
            )
            delete_base = edits[0, x, 0, 0] + edits[3, x, 0, y0] + edits[4, x, 0, y]
            map_final = edits[2, x, y, 0] + tail[j + 1, x] if y else infinity
            map_nonfinal, delete_nonfinal, delete_final = (
                edits[2, x, y, 1],
                edits[2, x, 0, 1],
                edits[2, x, 0, 0],
            )
            steps, min_cost, tail_cost = scratch.steps[j, x], scratch.min_cost[j], tail[j, x]
            map_left_context, delete_left_context = edits[1, x, y], edits[1, x, 0]
            for p in range(input_count):
                mapping, deletion = (
                    map_base + map_left_context[p],
                    delete_base + delete_left_context[p],
                )
                steps[MAP, p] = mapping + map_nonfinal
                steps[DELETE, p] = max(min_deletion_cost, deletion + delete_nonfinal)
                steps[FINAL_STEP, p] = min(
                    mapping + map_final, max(min_deletion_cost, deletion + delete_final) + tail_cost
                )
                min_cost[p] = min(min_cost[p], steps[FINAL_STEP, p])
    for p in range(input_count):
        for x in range(to_uint32(1), input_count):
            for j in range(to_uint32(m + 1)):
                for kind in range(3):
                    out.steps[p, x, j, kind] = scratch.steps[j, x, kind, p]


@kernel
def _update_min_cost(
    min_cost: Floats, steps: Floats, after_mapping: float32, after_deletion: float32
) -> None:
    """min_cost[p] = min(min_cost[p], map[p] + after_mapping, delete[p] + after_deletion)"""
    mapping, deletion = steps[MAP], steps[DELETE]
    for p in range(len(min_cost)):
        min_cost[p] = min(min_cost[p], mapping[p] + after_mapping, deletion[p] + after_deletion)


@kernel
def _fill_remaining(m: int, scratch: BoundsWorkspace, bounds: SearchBounds) -> None:
    """remaining[h, p, j] = min(insert + remaining[h, p, j+1], min over x of step bound at h - 1)

    See `compute_step_bound`. The bound is non-increasing in h, so `min_cost` is reused across h.
    """
    insert, remaining = bounds.insert, bounds.remaining
    for h in range(1, UNBOUNDED_HEIGHT):
        for j in range(m, -1, -1):
            min_cost = scratch.min_cost[j]
            for x in range(1, len(insert)):
                _update_min_cost(
                    min_cost,
                    scratch.steps[j, x],
                    remaining[h - 1, x, j + 1],
                    remaining[h - 1, x, j],
                )
            for p in range(len(insert)):
                remaining[h, p, j] = min(min_cost[p], insert[p, j] + remaining[h, p, j + 1])


@kernel
def _fill_remaining_unbounded(m: int, scratch: BoundsWorkspace, bounds: SearchBounds) -> None:
    """Fill `remaining[UNBOUNDED_HEIGHT]`, the bound for any number of remaining inputs."""
    insert, unbounded, infinity = bounds.insert, bounds.remaining[UNBOUNDED_HEIGHT], float32(np.inf)
    for j in range(m, -1, -1):
        min_cost, overall_min = scratch.min_cost[j], infinity
        for x in range(1, len(insert)):
            _update_min_cost(min_cost, scratch.steps[j, x], unbounded[x, j + 1], infinity)
        for p in range(len(insert)):
            min_cost[p] = min(min_cost[p], insert[p, j] + unbounded[p, j + 1])
            overall_min = min(overall_min, min_cost[p])
        # A deletion stays at j and has non-negative cost, so `overall_min` bounds what follows.
        for x in range(1, len(insert)):
            _update_min_cost(min_cost, scratch.steps[j, x], infinity, overall_min)
        for p in range(len(insert)):
            unbounded[p, j] = min_cost[p]


@kernel
def compute_step_bound(bounds: SearchBounds, h: int, p: int, x: int, j: int) -> float32:
    """Return a lower bound on finishing from j with input x next and at most h inputs after it."""
    _, steps, _, remaining, _ = bounds
    mapping = steps[p, x, j, MAP] + remaining[h, x, j + to_uint32(1)]
    min_cost: float32 = min(
        mapping, steps[p, x, j, DELETE] + remaining[h, x, j], steps[p, x, j, FINAL_STEP]
    )
    return min_cost


@kernel
def compute_mask_bound(mask_bounds: Floats, symbol_mask: int, j: int, kind: int) -> float32:
    """Return the minimum `kind` cost in `mask_bounds` over the four bytes of `symbol_mask`."""
    low = min(
        mask_bounds[0, to_uint32(symbol_mask & 255), j, kind],
        mask_bounds[1, to_uint32(symbol_mask >> 8 & 255), j, kind],
    )
    high = min(
        mask_bounds[2, to_uint32(symbol_mask >> 16 & 255), j, kind],
        mask_bounds[3, to_uint32(symbol_mask >> 24), j, kind],
    )
    min_cost: float32 = min(low, high)
    return min_cost


@kernel
def _fill_mask_bounds(
    m: int, steps: Floats, insert: Floats, symbols: Ints, mask_bounds: Floats
) -> None:
    """mask_bounds[byte, bits | bit] = min(mask_bounds[byte, bits], costs of the bit's symbols)

    `mask_bounds` has shape (4, 256, at least m + 1, 2).
    """
    for j in range(m + 1):
        insertion = float32(np.inf)
        for p in range(len(insert)):
            insertion = min(insertion, insert[p, j])
        for byte in range(4):
            mask_bounds[byte, 0, j, ADVANCE], mask_bounds[byte, 0, j, FINISH] = insertion, np.inf
            for bit in range(8):
                mapping, final_step = float32(np.inf), float32(np.inf)
                for symbol in range(8 * byte + bit, len(symbols), 32):
                    for p in range(len(insert)):
                        mapping = min(mapping, steps[j, symbols[symbol], MAP, p])
                        final_step = min(final_step, steps[j, symbols[symbol], FINAL_STEP, p])
                for bits in range(1 << bit):
                    mask_bounds[byte, bits | 1 << bit, j, ADVANCE] = min(
                        mask_bounds[byte, bits, j, ADVANCE], mapping
                    )
                    mask_bounds[byte, bits | 1 << bit, j, FINISH] = min(
                        mask_bounds[byte, bits, j, FINISH], final_step
                    )
