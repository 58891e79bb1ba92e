"""A feed-forward network whose parameters are stored in one flat array."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, compute_offsets
from curate.core.kernels import kernel

# The first blocks of parameters. Each layer's weights and biases follow.
EMBEDDINGS, HISTORY, LAYERS = 0, 1, 2
_CACHE_LINE_BYTES = 64
# A query with fewer positions may run with interpreted kernels, so numpy sums its table rows.
_MIN_KERNEL_POSITION_COUNT = 128


class Network(NamedTuple):
    """Row k of `blocks` has the start, rows and columns of one matrix in `weights`.

    The input is one embedding per slot. Previous outputs enter at the last hidden layer, as rows
    of HISTORY, so a search computes the lower layers only once per position.
    """

    weights: Floats
    blocks: Ints
    tanh: bool

    def get_block(self, block_index: int) -> Floats:
        start, rows, columns = self.blocks[block_index].tolist()
        return self.weights[start : start + rows * columns].reshape(rows, columns)

    @property
    def sizes(self) -> list[int]:
        """The units of each layer, from the inputs to the outputs."""
        return [int(self.blocks[LAYERS, 1]), *self.blocks[LAYERS::2, 2].tolist()]

    def activate(self, sums: Floats) -> Floats:
        return np.tanh(sums, out=sums) if self.tanh else np.maximum(sums, 0, out=sums)

    def compute_context(self, slots: Ints, tables: Floats | None = None) -> Floats:
        """Return the inputs' contribution to the last hidden layer: (positions, units)."""
        sums: Floats
        if tables is None:
            sums = self.get_block(EMBEDDINGS)[slots].reshape(len(slots), -1) @ self.get_block(
                LAYERS
            )
        elif len(slots) < _MIN_KERNEL_POSITION_COUNT:
            sums = tables[np.arange(len(tables)), slots].sum(axis=1)
        else:
            sums = copy_aligned(np.broadcast_to(np.float32(0), (len(slots), tables.shape[2])))
            _add_rows(tables, slots, sums)
        sums += self.get_block(LAYERS + 1)
        for block_index in range(LAYERS + 2, len(self.blocks) - 2, 2):
            sums = self.activate(sums) @ self.get_block(block_index)
            sums += self.get_block(block_index + 1)
        return sums

    def precompute_tables(self) -> Floats:
        """Return each embedding's first-layer contribution per slot: (slots, embeddings, units).

        Table lookup is faster than matrix multiplication.
        """
        embeddings, weights = self.get_block(EMBEDDINGS), self.get_block(LAYERS)
        return copy_aligned(embeddings @ weights.reshape(-1, embeddings.shape[1], weights.shape[1]))

    def compute_outputs(self, slots: Ints) -> Floats:
        """The output units of a network without history: (positions, units)."""
        return self.activate(self.compute_context(slots)) @ self.get_block(-2) + self.get_block(-1)


@kernel
def _add_rows(tables: Floats, slots: Ints, sums: Floats) -> None:
    """sums[position] += Σ tables[slot, slots[position, slot]]"""
    count = slots.shape[1]
    for position in range(len(slots)):
        total, symbols = sums[position], slots[position]
        # Unrolled by four, which saves three quarters of the stores.
        for slot in range(0, count - 3, 4):
            first, second = tables[slot, symbols[slot]], tables[slot + 1, symbols[slot + 1]]
            third, fourth = tables[slot + 2, symbols[slot + 2]], tables[slot + 3, symbols[slot + 3]]
            for k in range(len(total)):
                total[k] += first[k] + second[k] + third[k] + fourth[k]
        for slot in range(count - count % 4, count):
            first = tables[slot, symbols[slot]]
            for k in range(len(total)):
                total[k] += first[k]


def copy_aligned(values: Floats) -> Floats:
    """Return a float32 copy aligned to a cache line, so that no SIMD load spans two lines."""
    buffer = np.empty(values.size + _CACHE_LINE_BYTES, np.float32)
    start = -buffer.ctypes.data % _CACHE_LINE_BYTES // buffer.itemsize
    copy = buffer[start : start + values.size].reshape(values.shape)
    copy[:] = values
    return copy


def allocate_blocks(shapes: Sequence[tuple[int, int]]) -> tuple[Floats, Ints]:
    """Return a flat zero array for matrices of `shapes`, and each one's (start, rows, columns)."""
    starts = compute_offsets([rows * columns for rows, columns in shapes])
    return copy_aligned(np.zeros(starts[-1])), np.column_stack([starts[:-1], shapes])


def create_network(
    embeddings: Floats,
    history_row_count: int,
    sizes: Sequence[int],
    tanh: bool,
    rng: np.random.Generator,
) -> Network:
    shapes = [(len(embeddings), embeddings.shape[1]), (history_row_count, sizes[-2])]
    for inputs, units in pairwise(sizes):
        shapes += [(inputs, units), (1, units)]
    network = Network(*allocate_blocks(shapes), tanh)
    network.get_block(EMBEDDINGS)[:] = embeddings
    for block_index in range(LAYERS, len(shapes), 2):
        network.get_block(block_index)[:] = rng.normal(
            0, shapes[block_index][0] ** -0.5, shapes[block_index]
        )
    return network
