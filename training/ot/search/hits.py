"""Collect search hits: the words at a trie node, and the running list of the best words."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from curate.core.arrays import Floats, Ints
from curate.core.kernels import kernel
from curate.training.ot.adapt.derive import to_int64
from curate.training.ot.grammar.space import DONOR_SUFFIX, AffixAutomaton
from curate.training.ot.lexicon_index.trie import Trie

# Tolerance for floating-point sums of the same costs in different orders.
COST_TOLERANCE = 1e-3
# Queue columns: a trie node, and the state of the affix automaton at that node.
NODE_COLUMN, STATE_COLUMN = range(2)


class DonorArrays(NamedTuple):
    """The lexicon index as kernel arguments. `symbols` maps trie symbols to grammar inputs.

    A word costs `rarity_costs[rarity[word]]`, plus `spelling_costs[word]` unless that is empty.
    `rarity_lower_bound[node["min_rarity"]]` bounds this cost for all words in a node's subtree.
    """

    trie: Trie
    symbols: Ints
    word_indices: Ints
    rarity: Ints
    rarity_costs: Floats
    rarity_lower_bound: Floats
    spelling_costs: Floats
    depth: int


class HitBuffer(NamedTuple):
    """All entries that were within `limit` when visited, and the best words so far, sorted.

    `size` and `limit` are one-element arrays, so that kernels can update them.
    """

    entries: Ints
    costs: Floats
    size: Ints
    top_words: Ints
    top_costs: Floats
    limit: Floats


def allocate_hits(capacity: int, top: int) -> HitBuffer:
    """Allocate an empty buffer. If `top` is 0, the limit is never lowered."""
    return HitBuffer(
        entries=np.empty(capacity, np.int32),
        costs=np.empty(capacity, float32),
        size=np.zeros(1, np.int64),
        top_words=np.empty(top, np.int32),
        top_costs=np.empty(top, float32),
        limit=np.empty(1, float32),
    )


@kernel
def start_query(hits: HitBuffer, max_cost: float) -> None:
    """Clear the best words, and limit the following hits to `max_cost`."""
    for rank in range(len(hits.top_words)):
        hits.top_words[rank], hits.top_costs[rank] = -1, max_cost
    hits.limit[0] = max_cost + COST_TOLERANCE


@kernel
def finish_query(hits: HitBuffer, start: int) -> None:
    """Remove the hits from index `start` onwards that exceed the query's final limit."""
    size = start
    for k in range(start, hits.size[0]):
        if hits.costs[k] <= hits.limit[0]:
            hits.entries[size], hits.costs[size] = hits.entries[k], hits.costs[k]
            size += 1
    hits.size[0] = size


@kernel
def enqueue_affix_paths(
    donors: DonorArrays, automaton: AffixAutomaton, node: int, kind: int, queue: Ints
) -> int:
    """Write (node, state) to `queue` for `node` and each descendant on an affix path of `kind`.

    `queue` has shape (capacity, 2). Returns the number of rows written.
    """
    queue[0, NODE_COLUMN], queue[0, STATE_COLUMN] = node, kind
    nodes, head, count = donors.trie.nodes, 0, 1
    while head < count:
        node, state = queue[head, NODE_COLUMN], queue[head, STATE_COLUMN]
        for child in range(nodes[node]["children"], nodes[node + 1]["children"]):
            next_state = automaton.transitions[state, donors.symbols[nodes[child]["symbol"]]]
            if next_state >= 0 and count < len(queue):
                queue[count, NODE_COLUMN], queue[count, STATE_COLUMN] = child, next_state
                count += 1
        head += 1
    return count


@kernel
def _record_hit(hits: HitBuffer, entry: int, word: int, cost: float) -> None:
    """Record a hit, and lower `hits.limit` to the cost of the last of the top words."""
    if hits.size[0] < len(hits.entries):
        hits.entries[hits.size[0]], hits.costs[hits.size[0]] = entry, cost
    hits.size[0] += 1
    rank = len(hits.top_words) - 1
    for k in range(rank):
        if hits.top_words[k] == word:
            rank = k
    if rank >= 0 and cost < hits.top_costs[rank]:
        while rank and hits.top_costs[rank - 1] > cost:
            hits.top_words[rank] = hits.top_words[rank - 1]
            hits.top_costs[rank] = hits.top_costs[rank - 1]
            rank -= 1
        hits.top_words[rank], hits.top_costs[rank] = word, cost
        hits.limit[0] = min(hits.limit[0], hits.top_costs[-1] + COST_TOLERANCE)


@kernel
def record_stem_hits(
    donors: DonorArrays,
    automaton: AffixAutomaton,
    affixes: Floats,
    stem: int,
    cost: float32,
    queue: Ints,
    hits: HitBuffer,
) -> None:
    """Record the words that end at node `stem`, or after a donor suffix that follows it."""
    for k in range(enqueue_affix_paths(donors, automaton, stem, to_int64(DONOR_SUFFIX), queue)):
        node, affix = queue[k, NODE_COLUMN], automaton.accepted_affix[queue[k, STATE_COLUMN]]
        if k and affix < 0:
            continue
        for position in range(donors.trie.ends[node], donors.trie.ends[node + 1]):
            entry = donors.trie.entries[position]
            word = donors.word_indices[entry]
            total = cost + donors.rarity_costs[donors.rarity[word]] + (affixes[affix] if k else 0.0)
            total += donors.spelling_costs[word] if len(donors.spelling_costs) else 0.0
            if total <= hits.limit[0]:
                _record_hit(hits, entry, word, total)
