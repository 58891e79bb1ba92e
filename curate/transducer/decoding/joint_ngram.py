"""A joint n-gram model over (input symbol, output chunk) tokens (Bisani & Ney 2008).

It memorises long sequences that a window network smooths over. The model is interpolated modified
Kneser-Ney, stored as a trie with backoff links for incremental scoring in a beam search.
"""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged
from curate.core.kernels import kernel

# The word boundary token, the node of the empty history, and the node of a word start.
EDGE, ROOT, START = 0, 0, 1
# N-grams with at least this count share one discount.
_MAX_DISCOUNT_COUNT = 3


class JointNgram(NamedTuple):
    """A node is an n-gram. Its children are `children[node] : children[node + 1]`, by token.

    `costs` is −log P(the last token | the others). `suffixes` has the node without its first token,
    and `backoffs` the cost of backing off to it. `costs[ROOT]` is the cost of an unseen token.
    """

    tokens: Ints
    costs: Floats
    children: Ints
    suffixes: Ints
    backoffs: Floats


NO_NGRAM = JointNgram(*(np.zeros(0, kind) for kind in ("i4", "f4", "i4", "i4", "f4")))


class _NgramLevel(NamedTuple):
    """The n-grams of one length. `parents` and `suffixes` are nodes of the order below."""

    tokens: Ints
    parents: Ints
    suffixes: Ints
    counts: Ints
    is_initial: Ints


def fit_joint_ngram(words: Ragged, order: int) -> JointNgram:
    """Fit a model of the given `order` on `words`, whose token IDs start at 1."""
    orders = _count_ngrams(words, order)
    tokens, parents, suffixes, counts, is_initial = (
        np.concatenate([[0], *arrays]) for arrays in zip(*orders, strict=True)
    )
    # Kneser-Ney continuation counts: distinct preceding tokens, except for word-initial n-grams.
    continuations = np.bincount(suffixes[1:], minlength=len(tokens))
    counts = np.where((continuations > 0) & (is_initial == 0), continuations, counts)
    bounds = np.cumsum([1, *(len(level.tokens) for level in orders)])
    probabilities, backoff_weights = np.empty(len(tokens)), np.ones(len(tokens))
    probabilities[ROOT] = 1 / (len(orders[0].tokens) + 1)
    for nodes in map(slice, bounds[:-1], bounds[1:]):
        count, parent = counts[nodes], parents[nodes]
        discounts = _estimate_discounts(count)
        totals = np.bincount(parent, count)[parent]
        backoff_weights[parent] = np.bincount(parent, discounts)[parent] / totals
        probabilities[nodes] = (count - discounts) / totals + backoff_weights[
            parent
        ] * probabilities[suffixes[nodes]]
    children = np.searchsorted(parents[1:], np.arange(len(tokens) + 1)) + 1
    return JointNgram(
        tokens.astype(np.int32),
        -np.log(probabilities, dtype=np.float32),
        children.astype(np.int32),
        suffixes.astype(np.int32),
        -np.log(backoff_weights, dtype=np.float32),
    )


def _count_ngrams(words: Ragged, order: int) -> list[_NgramLevel]:
    text = np.insert(words.values, np.repeat(words.starts, 2)[1:-1], EDGE).astype(np.int64)
    lengths = words.lengths + 2
    depth = np.arange(len(text)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    # The node of the n-gram that ends at each position, for the previous n.
    node_at, next_node, base = np.full(len(text), ROOT), START, text.max() + 1
    orders = []
    for size in range(1, order + 1):
        positions = np.flatnonzero(depth >= size - 1)
        keys, inverse, counts = np.unique(
            node_at[positions - 1] * base + text[positions], return_inverse=True, return_counts=True
        )
        example = np.empty(len(keys), int)
        example[inverse] = positions
        is_initial = (depth[example] == size - 1) & (size > 1)
        orders.append(
            _NgramLevel(keys % base, keys // base, node_at[example], counts, is_initial.astype(int))
        )
        node_at[positions] = inverse + next_node
        next_node += len(keys)
    return orders


def _estimate_discounts(counts: Ints) -> Floats:
    """Return Chen & Goodman's discounts, estimated from the counts of counts."""
    count_of_counts = (
        np.bincount(counts, minlength=_MAX_DISCOUNT_COUNT + 2)[: _MAX_DISCOUNT_COUNT + 2] + 1
    )
    scale = count_of_counts[1] / (count_of_counts[1] + 2 * count_of_counts[2])
    count = np.arange(_MAX_DISCOUNT_COUNT + 1)
    by_count = count - (count + 1) * scale * count_of_counts[1:] / count_of_counts[:-1]
    discounts: Floats = by_count.clip(0.1 * count, 0.95 * count)[
        counts.clip(max=_MAX_DISCOUNT_COUNT)
    ]
    return discounts


@kernel
def score_token(model: JointNgram, node: int, token: int) -> tuple[float, int]:
    """Return the cost of `token` after the history `node`, and the next history node.

    cost(node, token) = costs[child], if there is one; else backoffs[node] + cost(suffix, token)
    """
    cost = 0.0
    while True:
        low, end = np.int64(model.children[node]), np.int64(model.children[node + 1])
        high = end
        while low < high:
            middle = (low + high) // 2
            if model.tokens[middle] < token:
                low = middle + 1
            else:
                high = middle
        if low < end and model.tokens[low] == token:
            return cost + model.costs[low], int(low)
        cost += model.backoffs[node]
        if node == ROOT:
            return cost + model.costs[ROOT], int(node)
        node = int(np.int64(model.suffixes[node]))
