"""Selection of the largest values in each row of a sparse matrix."""

import numpy as np

from curate.core.arrays import Floats, Ints
from curate.core.kernels import kernel


def find_top_k(values: Floats, columns: Ints, offsets: Ints, k: int) -> Ints:
    """Return the indices of the `k` largest `values` of each CSR row, by row and largest first.

    Of equal values, the one with the lower item of `columns` is first.
    """
    indices = np.empty(np.minimum(np.diff(offsets), k).sum(), np.int64)
    _insert_top_k(
        np.ascontiguousarray(values, np.float64),
        np.ascontiguousarray(columns, np.int32),
        np.ascontiguousarray(offsets, np.int64),
        k,
        indices,
    )
    return indices


@kernel
def _insert_top_k(values: Floats, columns: Ints, offsets: Ints, k: int, indices: Ints) -> None:
    """Fill `indices` by an insertion sort of each row that is truncated to `k` items."""
    end = 0
    for row in range(len(offsets) - 1):
        start = end
        for cell in range(offsets[row], offsets[row + 1]):
            slot = end
            end += end - start < k
            while slot > start:
                other = indices[slot - 1]
                if values[other] > values[cell] or (
                    values[other] == values[cell] and columns[other] < columns[cell]
                ):
                    break
                if slot < end:
                    indices[slot] = other
                slot -= 1
            if slot < end:
                indices[slot] = cell
