"""Depth-first search of the trie. Each node holds one column of the `derive_loans` lattice.

A subtree is pruned when an admissible bound for its most frequent word exceeds the limit.
Indices are unsigned, so that numba omits its checks for negative indices.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint32

from curate.core.arrays import Floats, Ints
from curate.core.kernels import kernel
from curate.training.ot.adapt.derive import to_int64, to_uint32
from curate.training.ot.grammar.space import AffixAutomaton
from curate.training.ot.search.bounds import (
    ADVANCE,
    DELETE,
    FINAL_STEP,
    FINISH,
    MAP,
    UNBOUNDED_HEIGHT,
    SearchBounds,
    compute_mask_bound,
    compute_step_bound,
)
from curate.training.ot.search.hits import DonorArrays, HitBuffer, record_stem_hits

_INFINITY = float32(np.inf)
_ONE = to_uint32(1)
# Column indices of `SearchStack.path`.
_CHILD, _END, _SEGMENT, _LOW, _HIGH = range(5)


class SearchStack(NamedTuple):
    """`columns[d, j]` is the minimum cost of mapping d stem segments to j loan segments.

    `path[d]` has the range of unvisited children, the segment, and the range of unpruned j.
    `lower_bounds[d]` bounds the cost of any word in that subtree, excluding rarity.
    `remaining_costs` and `queue` are scratch space.
    """

    columns: Floats
    path: Ints
    lower_bounds: Floats
    remaining_costs: Floats
    queue: Ints


def allocate_stack(depth: int, width: int, affix_nodes: int) -> SearchStack:
    return SearchStack(
        np.empty((depth + 2, width), float32),
        np.empty((depth + 2, 5), uint32),
        np.empty(depth + 2, float32),
        np.empty(width, float32),
        np.empty((affix_nodes, 2), np.int32),
    )


@kernel
def search_subtree(
    root: int,
    width: int,
    donors: DonorArrays,
    affixes: Floats,
    automaton: AffixAutomaton,
    bounds: SearchBounds,
    stack: SearchStack,
    hits: HitBuffer,
) -> None:
    """Record the hits in the subtree of `root`, for a loan with `width` positions.

    `stack.columns[0]` must hold the column of `root`.
    """
    nodes, (columns, path, lower_bounds, _, queue) = donors.trie.nodes, stack
    path[0, _CHILD], path[0, _END] = nodes[root]["children"], nodes[root + 1]["children"]
    path[0, _SEGMENT], path[0, _LOW], path[0, _HIGH] = 0, 0, width
    lower_bounds[0] = -_INFINITY
    depth = 0
    while depth >= 0:
        d = to_uint32(depth)
        depth -= 1  # backtrack, unless the loop descends into a child
        p, low, high = path[d, _SEGMENT], path[d, _LOW], path[d, _HIGH]
        for child in range(path[d, _CHILD], path[d, _END]):
            node = nodes[child]
            budget = hits.limit[0] - donors.rarity_lower_bound[node["min_rarity"]]
            if lower_bounds[d] > budget:  # siblings are sorted by rarity, so later ones fail too
                break
            x, h = (
                to_uint32(donors.symbols[node["symbol"]]),
                to_uint32(min(node["height"], UNBOUNDED_HEIGHT)),
            )
            lower_bound, final_cost = _INFINITY, _INFINITY
            for j in range(low, high):
                lower_bound = min(
                    lower_bound, columns[d, j] + compute_step_bound(bounds, h, p, x, j)
                )
            if lower_bound > budget:
                continue
            for j in range(low, high):
                final_cost = min(final_cost, columns[d, j] + bounds.steps[p, x, j, FINAL_STEP])
            if final_cost <= budget:
                record_stem_hits(
                    donors, automaton, affixes, to_int64(child), final_cost, queue, hits
                )
            if h:
                _fill_next_column(bounds, stack, width, d, x, h, node["symbol_mask"], budget)
                if lower_bounds[d + _ONE] <= budget:
                    path[d, _CHILD] = child + _ONE
                    depth += 2
                    path[depth, _CHILD] = node["children"]
                    path[depth, _END] = nodes[child + _ONE]["children"]
                    break


@kernel
def _fill_next_column(
    bounds: SearchBounds,
    stack: SearchStack,
    width: int,
    d: int,
    x: int,
    h: int,
    symbol_mask: int,
    budget: float32,
) -> None:
    """Fill level d + 1 of the stack for the input x.

    column[j] = min(parent[j] + delete, parent[j-1] + map, column[j-1] + insert)
    remaining_costs[j] = lower bound on finishing from j with at most h symbols of `symbol_mask`
    """
    (columns, path, lower_bounds, remaining_costs, _), steps = stack, bounds.steps
    p, low, high = path[d, _SEGMENT], path[d, _LOW], path[d, _HIGH]
    cost = _INFINITY
    for offset in range(to_uint32(width - low)):
        j = to_uint32(width - _ONE - offset)
        advance_cost = compute_mask_bound(bounds.mask_bounds, symbol_mask, j, ADVANCE) + cost
        cost = min(compute_mask_bound(bounds.mask_bounds, symbol_mask, j, FINISH), advance_cost)
        remaining_costs[j] = max(cost, bounds.remaining[h, x, j])
    first, last, cost, lower_bound = width, to_uint32(0), _INFINITY, _INFINITY
    for j in range(low, width):
        parent_cost = columns[d, j] if j < high else _INFINITY
        cost = min(cost, parent_cost + steps[p, x, j, DELETE])
        columns[d + _ONE, j] = cost
        total = cost + remaining_costs[j]
        first = min(first, j if total <= budget else width)
        last = to_uint32(j + _ONE) if total <= budget else last
        lower_bound = min(lower_bound, total)
        cost = min(cost + bounds.insert[x, j], parent_cost + steps[p, x, j, MAP])
    path[d + _ONE, _SEGMENT], path[d + _ONE, _LOW], path[d + _ONE, _HIGH] = x, first, last
    lower_bounds[d + _ONE] = lower_bound
