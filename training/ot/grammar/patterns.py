"""Constraints too large for a cell table: those with multiple contexts or a long sequence.

Each pattern is one bit, and matches where that bit is set for every segment that it inspects.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Bools, Floats, Ints, Ragged
from curate.core.kernels import kernel

MAX_PATTERN_COUNT = 63  # value bits of an int64
MAX_SEQUENCE_LENGTH = 4


class EditPattern(NamedTuple):
    """An edit mask of shape (inputs, outputs), and a mask for each required neighbour.

    Field names must match those of `PatternBits`.
    """

    edits: Bools
    input_left: Bools
    input_right: Bools
    output_left: Bools


class SequencePattern(NamedTuple):
    """A sequence of output segments, as one mask per position."""

    masks: Sequence[Bools]


Pattern = EditPattern | SequencePattern


class PatternBits(NamedTuple):
    """Pattern bitsets for `edits[input, output]`, each neighbour and `sequences[offset, output]`.

    `offset` counts back from the last segment of a sequence. Field names are keys in saved models.
    """

    edits: Ints
    input_left: Ints
    input_right: Ints
    output_left: Ints
    sequences: Ints

    @property
    def pattern_count(self) -> int:
        bits = np.bitwise_or.reduce(np.append(self.edits, self.sequences))
        return int(bits).bit_length()

    def match_sequences(self, words: Ragged) -> tuple[Ints, Ints]:
        """Return the matching bits at each segment and word end, and the word index of each."""
        padding = MAX_SEQUENCE_LENGTH - 1
        padding_positions = np.append(np.repeat(words.starts[:-1], padding), len(words.values))
        padded = np.insert(words.values, padding_positions, 0)
        word_indices = np.repeat(np.arange(len(words.lengths)), words.lengths + 1)
        positions = np.arange(len(word_indices)) + word_indices * (padding - 1) + padding
        bits = [
            self.sequences[offset, padded[positions - offset]]
            for offset in range(MAX_SEQUENCE_LENGTH)
        ]
        return np.bitwise_and.reduce(bits), word_indices


def encode_patterns(
    patterns: Sequence[Pattern], input_count: int, output_count: int
) -> PatternBits:
    """Encode `patterns` as bitsets. Both segment counts include the null segment."""
    bits = PatternBits(
        edits=np.zeros((input_count, output_count), np.int64),
        input_left=np.zeros(input_count, np.int64),
        input_right=np.zeros(input_count, np.int64),
        output_left=np.zeros(output_count, np.int64),
        sequences=np.zeros((MAX_SEQUENCE_LENGTH, output_count), np.int64),
    )
    for pattern_index, pattern in enumerate(patterns):
        bit = 1 << pattern_index
        if isinstance(pattern, EditPattern):
            for name, mask in pattern._asdict().items():
                getattr(bits, name)[mask] |= bit
        else:
            bits.sequences[len(pattern.masks) :] |= bit
            for offset, mask in enumerate(reversed(pattern.masks)):
                bits.sequences[offset, mask] |= bit
    return bits


def find_set_bits(bits: Ints, pattern_count: int) -> tuple[Ints, Ints]:
    """Return the position in `bits` and the pattern index of each set bit."""
    positions = np.flatnonzero(bits)
    rows, pattern_indices = np.nonzero(bits[positions, None] >> np.arange(pattern_count) & 1)
    return positions[rows], pattern_indices


@kernel
def sum_pattern_weights(bits: int, weights: Floats) -> float:
    """Return the sum of `weights[k]` over the set bits k. `weights` has shape (patterns,)."""
    total, pattern_index = 0.0, 0
    while bits:
        if bits & 1:
            total += weights[pattern_index]
        bits >>= 1
        pattern_index += 1
    return total
