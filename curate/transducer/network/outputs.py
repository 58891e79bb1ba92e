"""The output options at each position: chunks of segments, scored by their groups' units."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Ints, Numbering, Ragged, compute_offsets, factorize_keys, pack
from curate.phonology.features import is_vowel
from curate.phonology.segments import GROUPS

# Segment IDs start at 1, so that 0 is the empty group.
Chunk = tuple[int, ...]
# The history is the last option, HISTORY_LENGTH segments, and the last segment on each tier.
HISTORY_LENGTH, TIER_COUNT = 3, 2
# An option has one unit per group, and may have a dedicated unit.
UNITS_PER_OPTION = len(GROUPS) + 1
# A chunk with at least this count gets a dedicated output unit, in addition to its groups' units.
_MIN_COUNT_FOR_CHUNK_UNIT = 30
# For a symbol with at least this count, a chunk seen only once is treated as an alignment error.
_SINGLETON_PRUNING_THRESHOLD = 1_000
_COMMON_INSERTION_COUNT = 4
_STRESS_OR_TONE = re.compile("[ˈ˥-˩¹²³⁴⁵\u0300-\u0302\u0304\u030b\u030c\u030f\u0311]")


class OutputOptions(NamedTuple):
    """`chunks[option]` has an option's segments, and `units[option]` its output units or -1.

    `allowed[symbol]` lists the options of each input symbol. Its last entry has them all.
    """

    chunks: Ragged
    units: Ints
    allowed: Ragged

    @property
    def size(self) -> int:
        return int(self.units.max()) + 1


def list_used_units(allowed: Ragged, units: Ints) -> Ragged:
    """Return, for each list of options in `allowed`, the distinct `units` of those options."""
    is_used = np.zeros((len(allowed.lengths), int(units.max()) + 2), bool)
    is_used[allowed.row_indices[:, None], units[allowed.values]] = True
    is_used = is_used[:, :-1]  # the last column has the padding
    return Ragged(is_used.nonzero()[1].astype(np.int32), compute_offsets(is_used.sum(axis=1)))


def split_chunks(targets: Ragged, ends: Ints) -> list[Chunk]:
    """Split `targets.values` at the offsets `ends`."""
    flat = tuple(targets.values.tolist())
    return [flat[start:end] for start, end in pairwise([0, *ends.tolist()])]


def index_output_chunks(targets: Ragged, ends: Ints) -> tuple[list[Chunk], Ints]:
    """Return the distinct chunks of `split_chunks`, and each position's index into them."""
    lengths = np.diff(ends, prepend=0)
    # Chunks are numbered one segment at a time, as the nodes of a trie.
    chunk_ids, base = np.zeros(len(ends), np.int64), int(targets.values.max()) + 1
    for depth in range(lengths.max()):
        longer = np.flatnonzero(lengths > depth)
        keys = chunk_ids[longer] * base + targets.values[ends[longer] - lengths[longer] + depth]
        id_count = int(chunk_ids.max()) + 1
        chunk_ids[longer] = factorize_keys(keys, id_count * base)[1] + id_count
    _, first, chunk_ids = np.unique(chunk_ids, return_index=True, return_inverse=True)
    spans = zip((ends - lengths)[first].tolist(), ends[first].tolist(), strict=True)
    return [tuple(targets.values[start:end].tolist()) for start, end in spans], chunk_ids


def split_into_groups(chunk: Chunk, segments: Sequence[str]) -> Chunk:
    """A chunk's head, added consonant and added vowel."""
    if len(chunk) == 2 and is_vowel(segments[chunk[1]]):
        return chunk[0], 0, chunk[1]
    return (*chunk, 0, 0, 0)[:3]


def index_group_units(segments: Sequence[str]) -> Numbering[tuple[int, int]]:
    """The unit of each (group, segment): any head, consonant or vowel, and each group's blank."""
    return Numbering(
        (group, segment_id)
        for group, role in enumerate(GROUPS)
        for segment_id, name in enumerate(segments)
        if role == "head" or not name or is_vowel(name) == (role == "vowel")
    )


def compute_tier_masks(segments: Sequence[str]) -> Ints:
    """Return masks of the vowels and of the stressed or toned segments: (TIER_COUNT, segments).

    Vowel harmony and one-accent-per-word constraints need more context than the last few segments.
    """
    vowels = [bool(name) and is_vowel(name) for name in segments]
    accented = [bool(_STRESS_OR_TONE.search(unicodedata.normalize("NFD", s))) for s in segments]
    return np.array([vowels, accented], np.int32)


def fit_output_options(
    symbols: Ints,
    targets: Ragged,
    ends: Ints,
    symbol_count: int,
    segments: Sequence[str],
    joint: bool,
) -> tuple[OutputOptions, Ints]:
    """Return each symbol's options, and each position's option (-1 for an alignment error)."""
    chunks, chunk_ids = index_output_chunks(targets, ends)
    codes, first, pair_indices, counts = np.unique(
        symbols.astype(np.int64) * len(chunks) + chunk_ids, True, True, True
    )
    pairs = [(code // len(chunks), chunks[code % len(chunks)]) for code in codes.tolist()]
    totals = np.bincount(symbols, minlength=symbol_count)
    allowed: list[list[Chunk]] = [[] for _ in range(symbol_count)]
    for pair in np.lexsort([first, -counts]).tolist():
        symbol, chunk = pairs[pair]
        if counts[pair] > 1 or totals[symbol] < _SINGLETON_PRUNING_THRESHOLD or not allowed[symbol]:
            allowed[symbol].append(chunk)
    chunk_counts = Counter[Chunk]()
    for pair in np.argsort(first).tolist():
        chunk_counts[pairs[pair][1]] += int(counts[pair])
    _allow_epenthesis(allowed, chunk_counts)
    # Always include the empty chunk, so that deletion can make an output well formed.
    options = Numbering([*(chunk for symbol_chunks in allowed for chunk in symbol_chunks), ()])
    all_chunks = list(options)
    outputs = OutputOptions(
        pack(all_chunks, {segment_id: segment_id for segment_id in range(len(segments))}),
        _assign_units(all_chunks, chunk_counts, segments, joint),
        pack([*(symbol_chunks or all_chunks for symbol_chunks in allowed), all_chunks], options),
    )
    allowed_sets = [set(symbol_chunks) for symbol_chunks in allowed]
    answers = [options[chunk] if chunk in allowed_sets[symbol] else -1 for symbol, chunk in pairs]
    return outputs, np.array(answers, np.int32)[pair_indices]


def _allow_epenthesis(allowed: list[list[Chunk]], chunk_counts: Counter[Chunk]) -> None:
    """Allow each symbol's most frequent head to take the common insertions, even if unobserved."""
    insertion_counts = Counter[Chunk]()
    for chunk, count in chunk_counts.items():
        insertion_counts[chunk[1:]] += count
    for symbol_chunks in allowed:
        if symbol_chunks and symbol_chunks[0]:
            added = [
                symbol_chunks[0][:1] + tail
                for tail, _ in insertion_counts.most_common(_COMMON_INSERTION_COUNT)
            ]
            symbol_chunks.extend([chunk for chunk in added if chunk not in symbol_chunks])


def _assign_units(
    chunks: list[Chunk], counts: Counter[Chunk], segments: Sequence[str], joint: bool
) -> Ints:
    numbering: Numbering[tuple[int, int]] = index_group_units(segments)
    units = np.full((len(chunks), UNITS_PER_OPTION), -1, np.int32)
    for option, chunk in enumerate(chunks):
        units[option, :-1] = [
            numbering[part] for part in enumerate(split_into_groups(chunk, segments))
        ]
        if len(chunk) > len(GROUPS) or (
            joint and len(chunk) > 1 and counts[chunk] >= _MIN_COUNT_FOR_CHUNK_UNIT
        ):
            units[option, -1] = numbering[len(GROUPS), option]
    return units
