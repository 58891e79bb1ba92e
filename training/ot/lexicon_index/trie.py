"""A trie of a lexicon's pronunciations, with per-subtree statistics for pruning the search."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Ints, Ragged, compute_offsets
from curate.pronunciation.lexicon.rarity import RARITY_LEVEL_COUNT

# A node is one record, so that visiting it reads one cache line. `symbol` labels its incoming
# edge, and its children run from `children` up to the next node's `children`. `min_rarity` is the
# minimum over the words in its subtree. `symbol_mask` has bit `symbol % 32` set for each
# descendant, and `height` is the length of the longest downward path, capped at 255.
NODE_DTYPE = np.dtype(
    [
        ("children", "u4"),
        ("symbol_mask", "u4"),
        ("symbol", "u2"),
        ("min_rarity", "u1"),
        ("height", "u1"),
    ],
    align=True,
)


class Trie(NamedTuple):
    """`nodes` are in breadth-first order, siblings by ascending rarity, with a final sentinel.

    The entries that end at node k are `entries[ends[k] : ends[k + 1]]`. Field names are array
    names in the cache.
    """

    nodes: NDArray[Any]
    ends: Ints
    entries: Ints


def build_trie(sounds: Ragged, symbol_count: int, rarity: Ints) -> Trie:
    """Build the trie level by level; a level's nodes are its distinct (parent, symbol) pairs."""
    lengths = sounds.lengths
    node, active = np.zeros(len(lengths), np.int64), np.arange(len(lengths))
    edges, min_rarities, node_count = [np.array([-symbol_count])], [np.zeros(1, np.uint8)], 1
    for depth in range(lengths.max()):
        active = active[lengths[active] > depth]
        edge_codes = node[active] * symbol_count + sounds.values[sounds.starts[active] + depth]
        level, inverse = np.unique(edge_codes, return_inverse=True)
        level_min_rarity = np.full(len(level), RARITY_LEVEL_COUNT - 1, np.uint8)
        np.minimum.at(level_min_rarity, inverse, rarity[active])
        order = np.lexsort((level_min_rarity, level // symbol_count))
        node[active] = node_count + np.argsort(order)[inverse]
        edges.append(level[order])
        min_rarities.append(level_min_rarity[order])
        node_count += len(level)
    parent, symbol = np.divmod(np.concatenate(edges), symbol_count)
    symbol_mask, height = np.zeros((2, node_count), np.uint32)
    for start, end in reversed(list(pairwise(compute_offsets(list(map(len, edges)))[1:]))):
        bits = (1 << symbol[start:end] % 32).astype(np.uint32)
        np.bitwise_or.at(symbol_mask, parent[start:end], symbol_mask[start:end] | bits)
        np.maximum.at(height, parent[start:end], height[start:end] + 1)
    nodes = np.zeros(node_count + 1, NODE_DTYPE)
    nodes["children"] = 1 + compute_offsets(np.bincount(parent[1:], minlength=node_count))
    nodes["symbol"][:-1], nodes["min_rarity"][:-1] = symbol, np.concatenate(min_rarities)
    nodes["symbol_mask"][:-1], nodes["height"][:-1] = symbol_mask, height.clip(max=255)
    ends = compute_offsets(np.bincount(node, minlength=node_count)).astype(np.int32)
    return Trie(nodes, ends, np.argsort(node, kind="stable").astype(np.int32))
