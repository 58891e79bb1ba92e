"""Links between tokens: their symmetrisations, and the Pharaoh format.

A link is one integer, sentence << 32 | left token << 16 | right token, and links are kept sorted.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curate.core.arrays import Bools, Ints, Ragged, compute_offsets
from curate.core.kernels import kernel

Symmetrisation = Literal[
    "agreement",
    "forward",
    "reverse",
    "intersect",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
]
SYMMETRISATIONS = get_args(Symmetrisation)

_PHARAOH = re.compile(r"\s*(?:\d{1,4}-\d{1,4}(?:\s+|$))*")


def pack_links(sentences: Ints, left: Ints, right: Ints) -> Ints:
    """Pack sentence indices and token positions into sorted links."""
    return np.sort(sentences.astype(np.int64) << 32 | left.astype(np.int64) << 16 | right)


def unpack_links(links: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the sentence indices, left positions and right positions of `links`."""
    return links >> 32, links >> 16 & 0xFFFF, links & 0xFFFF


def build_directional_links(best_positions: Ints, target: Ragged, *, is_left: bool) -> Ints:
    """Link each token of `target` to its source position in `best_positions`, unless that is -1."""
    tokens = np.flatnonzero(best_positions >= 0)
    sentences = target.row_indices[tokens]
    positions = tokens - target.starts[sentences], best_positions[tokens]
    return pack_links(sentences, *(positions if is_left else positions[::-1]))


def symmetrise(forward: Ints, reverse: Ints, method: Symmetrisation) -> Ints:
    """Combine `forward` links (one per right token) and `reverse` links (one per left token)."""
    if method in ("forward", "reverse"):
        return forward if method == "forward" else reverse
    union, direction_counts = np.unique(np.concatenate([forward, reverse]), return_counts=True)
    if method == "union":
        return union
    chosen = direction_counts == 2
    if method.startswith("grow-diag"):
        _, left, right = unpack_links(union)
        size = max(left.max(initial=0), right.max(initial=0)) + 3
        starts = np.append(np.flatnonzero(np.diff(union >> 32, prepend=-1)), len(union))
        is_forward = np.isin(union, forward, assume_unique=True, kind="sort")
        unlinked_needed = {"grow-diag": 3, "grow-diag-final": 1, "grow-diag-final-and": 2}[method]
        grid, linked = np.zeros((size, size), bool), np.zeros((2, size), np.int8)
        _apply_grow_diag(
            starts, left + 1, right + 1, is_forward, unlinked_needed, grid, linked, chosen
        )
    links: Ints = union[chosen]
    return links


@kernel
def _apply_grow_diag(
    starts: Ints,
    left: Ints,
    right: Ints,
    is_forward: Bools,
    unlinked_needed: int,
    grid: Bools,
    linked: Ints,
    chosen: Bools,
) -> None:
    """Apply Koehn's heuristic, which grows `chosen` from the intersection towards the union.

    First add neighbours of chosen links that have an unlinked token, until a fixed point. Then
    add the forward links, and the reverse ones, with at least `unlinked_needed` unlinked tokens.

    `left`, `right` (1-based positions), `is_forward` and `chosen` have shape (links,). `starts`
    has the sentence offsets. `grid` (size, size) and `linked` (2, size) are zeroed scratch arrays.
    """
    for sentence in range(len(starts) - 1):
        phase = 0  # 0 marks the intersection, 1 grows, 2 and 3 add the rest
        while phase < 4:
            has_changed = False
            for k in range(starts[sentence], starts[sentence + 1]):
                i, j = left[k], right[k]
                unlinked = 2 - linked[0, i] - linked[1, j]
                if phase == 0:
                    should_add = chosen[k]
                elif phase == 1:
                    should_add = False
                    for neighbour in range(9 if unlinked else 0):
                        should_add |= grid[i - 1 + neighbour // 3, j - 1 + neighbour % 3]
                else:
                    should_add = is_forward[k] == (phase == 2) and unlinked >= unlinked_needed
                if should_add:
                    chosen[k] = grid[i, j] = has_changed = True
                    linked[0, i] = linked[1, j] = 1
            phase += not (phase == 1 and has_changed)
        for k in range(starts[sentence], starts[sentence + 1]):
            grid[left[k], right[k]] = False
            linked[0, left[k]] = linked[1, right[k]] = 0


def to_pharaoh(links: Ints, sentence_count: int) -> list[str]:
    """Return one line of `i-j` pairs for each sentence."""
    distinct = pa.array(links & 0xFFFFFFFF).dictionary_encode()
    names = [f"{pair >> 16}-{pair & 0xFFFF}" for pair in distinct.dictionary.to_pylist()]
    starts = np.searchsorted(links, np.arange(sentence_count + 1) << 32)
    lines = pa.LargeListArray.from_arrays(
        starts, pa.array(names, pa.string()).take(distinct.indices)
    )
    text: list[str] = pc.binary_join(lines, " ").to_pylist()
    return text


def is_pharaoh(line: str) -> bool:
    return bool(_PHARAOH.fullmatch(line))


def from_pharaoh(lines: Sequence[str], *, swapped: bool = False) -> Ints:
    numbers = [line.replace("-", " ").split() for line in lines]
    starts = compute_offsets([len(line) // 2 for line in numbers])
    positions = np.fromiter(map(int, chain.from_iterable(numbers)), np.int64).reshape(-1, 2)
    sentences = np.repeat(np.arange(len(lines)), np.diff(starts))
    return np.unique(pack_links(sentences, *(positions.T[::-1] if swapped else positions.T)))
