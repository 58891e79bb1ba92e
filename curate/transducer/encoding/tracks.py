"""Concatenated sound or letter sequences of phrases, and sliding windows over them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Ints, Numbering, Ragged, compute_offsets, pack, pack_tokens
from curate.phonology.segments import BOUNDARY, split_long_vowels

# Positions before and after a phrase, at which the recipient may add a prefix and a suffix.
OPENING, CLOSING = "<", ">"
EDGES = (OPENING, CLOSING)


class SymbolTrack(NamedTuple):
    """The symbols of several phrases, concatenated. A position is an index into all of them.

    `symbols` has one row of indices into `names` per phrase. Per position, `left_counts` and
    `right_counts` are the numbers of symbols on each side within the word, and `word_indices` is
    the word's index among all words. The methods take `values` with one item per position.
    """

    names: list[str]
    symbols: Ragged
    left_counts: Ints
    right_counts: Ints
    word_indices: Ints

    def extract_windows(self, values: Ints, radius: int) -> Ints:
        """The values around each position, with 0 past its word's ends: (positions, 2r + 1)."""
        # Separate the words with `radius` zeros, so that no window overlaps another word.
        first = np.arange(len(values)) + radius * self.word_indices
        padded = np.zeros(first[-1] + 2 * radius + 1, np.uint16)
        padded[first + radius] = values
        shape = first[-1] + 1, 2 * radius + 1
        windows: Ints = np.ndarray(shape, padded.dtype, padded, 0, 2 * padded.strides)[first]
        return windows

    def extract_endings(self, values: Ints, length: int) -> Ints:
        """The last values of each position's word, reversed, 0-padded: (positions, length)."""
        offsets, last = np.arange(length), np.flatnonzero(self.right_counts == 0)[:, None]
        endings = np.where(
            offsets <= self.left_counts[last], values.take(last - offsets, mode="clip"), 0
        )
        return endings.astype(np.uint16).take(self.word_indices, axis=0)

    def extract_boundary_neighbours(self, values: Ints) -> Ints:
        """At a word's first and last position, the value across the boundary: (positions, 2)."""
        neighbours = np.zeros((len(values), 2), values.dtype)
        is_inner_start = self.left_counts == 0
        is_inner_start[self.symbols.starts[:-1]] = False
        starts = is_inner_start.nonzero()[0]
        neighbours[starts, 0], neighbours[starts - 1, 1] = values[starts - 1], values[starts]
        return neighbours


def build_letter_track(
    phrases: Sequence[str], *, boundaries: bool, edges: bool = False
) -> SymbolTrack:
    """Build a track from `#`-separated spellings. Without `boundaries`, a phrase is one word.

    With `edges`, each phrase is enclosed in the symbols `OPENING` and `CLOSING`.
    """
    if edges:
        phrases = [f"{OPENING}{phrase}{CLOSING}" for phrase in phrases]
    numbering = Numbering([BOUNDARY])
    return _split_at_boundaries(pack(phrases, numbering), numbering, boundaries)


def build_sound_track(ipa: Sequence[str], *, boundaries: bool, edges: bool) -> SymbolTrack:
    """Like `build_letter_track`, for the `parse_input_segments` of each pronunciation."""
    if edges:
        ipa = [f"{OPENING} {phrase} {CLOSING}" for phrase in ipa]
    token_numbering, numbering = Numbering[str](), Numbering([BOUNDARY])
    segments = pack_tokens(ipa, token_numbering)
    sounds = segments.expand_values(
        pack(list(map(parse_input_segments, token_numbering)), numbering)
    )
    return _split_at_boundaries(sounds, numbering, boundaries)


def parse_input_segments(ipa: str) -> list[str]:
    """Return the input segments of `ipa`, with long vowels split; stress and `#` are kept."""
    return split_long_vowels(ipa.split())


def _split_at_boundaries(
    with_boundaries: Ragged, names: Iterable[str], boundaries: bool
) -> SymbolTrack:
    """Build a track from symbol IDs in which 0, the first of `names`, is the word boundary."""
    is_symbol = with_boundaries.values > 0
    offsets = compute_offsets(is_symbol)
    breaks = starts = offsets[with_boundaries.starts]
    if boundaries and offsets[-1] < len(is_symbol):
        breaks = np.sort(np.append(starts, offsets[:-1][~is_symbol]))
    lengths = breaks[1:] - breaks[:-1]
    before = np.arange(starts[-1]) - breaks[:-1].repeat(lengths)
    after = lengths.repeat(lengths) - before - 1
    symbols = Ragged(with_boundaries.values[is_symbol] - 1, starts)
    return SymbolTrack(list(names)[1:], symbols, before, after, (before == 0).cumsum() - 1)
