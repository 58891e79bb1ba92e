"""Exact search for loanwords' lowest-cost donors: branch and bound over the lexicon's trie."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.core.kernels import kernel
from curate.core.threads import get_thread_count, map_in_threads
from curate.training.ot.adapt.derive import (
    PREFIXES,
    FaithfulnessCosts,
    pad_word,
    to_int64,
    to_uint32,
)
from curate.training.ot.grammar.space import DONOR_PREFIX, INFEASIBLE_COST, AffixAutomaton
from curate.training.ot.search.bounds import (
    BoundsWorkspace,
    SearchBounds,
    allocate_bounds,
    fill_bounds,
)
from curate.training.ot.search.hits import (
    NODE_COLUMN,
    STATE_COLUMN,
    DonorArrays,
    HitBuffer,
    allocate_hits,
    enqueue_affix_paths,
    finish_query,
    start_query,
)
from curate.training.ot.search.queries import EncodedLoans, combine_indices
from curate.training.ot.search.trie_search import SearchStack, allocate_stack, search_subtree

# Size of the hit buffer. If it overflows, the search is repeated with a larger one.
_INITIAL_HIT_CAPACITY = 65_536
# Several trie symbols may map to one grammar segment, so an affix may match several paths.
_MAX_PATHS_PER_AFFIX = 8
# Queries per task. Small tasks balance the threads, because search times vary widely.
_MAX_CHUNK_SIZE = 32


class _SearchWorkspace(NamedTuple):
    """Scratch arrays for one loan at a time: the padded `loan`, and the queue of stem `roots`."""

    loan: Ints
    roots: Ints
    bounds: SearchBounds
    bounds_workspace: BoundsWorkspace
    stack: SearchStack


def search_lexicon(
    loans: EncodedLoans,
    donors: DonorArrays,
    costs: FaithfulnessCosts,
    automaton: AffixAutomaton,
    top: int,
    max_costs: Floats,
) -> tuple[Ragged, Floats]:
    """Return the best entry and cost of the `top` lowest-cost words of each query, including ties.

    Row q of the result is sorted by cost, and excludes words that cost more than `max_costs[q]`.
    """
    max_costs = np.minimum(max_costs, INFEASIBLE_COST, dtype=float)
    query_count = len(max_costs)
    chunk_size = min(_MAX_CHUNK_SIZE, -(-query_count // get_thread_count()))

    def search_chunk(start: int) -> tuple[Ints, Floats, Ints]:
        end, capacity = min(start + chunk_size, query_count), _INITIAL_HIT_CAPACITY
        chunk = loans._replace(offsets=loans.offsets[start : end + 1])
        workspace = _allocate_workspace(chunk, donors, costs, automaton)
        counts = np.empty(end - start, np.int64)
        while True:
            hits = allocate_hits(capacity, top if top <= len(donors.rarity) else 0)
            limits = max_costs[start:end]
            _search_all(chunk, limits, donors, costs, automaton, workspace, hits, counts)
            if (size := hits.size.item()) <= capacity:
                return hits.entries[:size].copy(), hits.costs[:size].copy(), counts
            capacity = 2 * size

    chunks = map_in_threads(search_chunk, range(0, query_count, chunk_size))
    entries, hit_costs, counts = map(np.concatenate, zip(*chunks, strict=True))
    query_indices = np.repeat(np.arange(query_count), counts)
    order = np.lexsort((entries, hit_costs, query_indices))
    keys = combine_indices(query_indices, donors.word_indices[entries[order]])
    first_indices = np.sort(np.unique(keys, return_index=True)[1])
    starts = compute_offsets(np.bincount(query_indices[first_indices], minlength=query_count))
    return Ragged(entries[order[first_indices]], starts), hit_costs[order[first_indices]]


def _allocate_workspace(
    loans: EncodedLoans, donors: DonorArrays, costs: FaithfulnessCosts, automaton: AffixAutomaton
) -> _SearchWorkspace:
    width = int(np.diff(loans.forms.starts[loans.offsets[0] : loans.offsets[-1] + 1]).max()) + 1
    path_count = _MAX_PATHS_PER_AFFIX * len(automaton.accepted_affix)
    stack = allocate_stack(donors.depth, width, path_count)
    bounds = allocate_bounds(costs.edits.shape[1], width)
    return _SearchWorkspace(
        np.empty(width + 1, np.int32), np.empty_like(stack.queue), *bounds, stack
    )


@kernel
def _search_all(
    loans: EncodedLoans,
    max_costs: Floats,
    donors: DonorArrays,
    costs: FaithfulnessCosts,
    automaton: AffixAutomaton,
    workspace: _SearchWorkspace,
    hits: HitBuffer,
    counts: Ints,
) -> None:
    """Append the hits of each query to `hits`, and write their number to `counts`.

    A stem starts at the trie's root, or at the end of a donor prefix. The search stops early if
    `hits` overflows.
    """
    loan, roots, bounds, bounds_workspace, stack = workspace
    root_count = enqueue_affix_paths(donors, automaton, to_int64(0), to_int64(DONOR_PREFIX), roots)
    for query in range(len(counts)):
        start = hits.size[0]
        start_query(hits, max_costs[query])
        for row in range(loans.offsets[query], loans.offsets[query + 1]):
            m = pad_word(
                loans.forms.values, loans.forms.starts[row], loans.forms.starts[row + 1], loan
            )
            fill_bounds(loan, m, costs, automaton, donors.symbols, bounds_workspace, bounds)
            for root in range(root_count):
                affix, insertion_cost = automaton.accepted_affix[roots[root, STATE_COLUMN]], np.inf
                if root and affix < 0:
                    continue
                affix_cost = costs.affixes[affix] if root else 0.0
                for j in range(m + 1):
                    prefix_cost = bounds.affix_costs[PREFIXES, j] + affix_cost
                    stack.columns[0, j] = min(prefix_cost, insertion_cost)
                    insertion_cost = stack.columns[0, j] + bounds.insert[0, j]
                node, width = roots[root, NODE_COLUMN], to_uint32(m + 1)
                search_subtree(node, width, donors, costs.affixes, automaton, bounds, stack, hits)
        if hits.size[0] > len(hits.entries):
            return
        finish_query(hits, start)
        counts[query] = hits.size[0] - start
