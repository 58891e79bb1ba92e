"""Matrix multiplication for kernels, by SciPy's BLAS.

numba's `np.dot` calls the same routine, but takes seconds to compile and needs reference counting.
"""

import ctypes
from typing import Any, NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints
from curate.core.kernels import kernel

# Fortran's flags. They are not Python ints, for which numba would specialise on each value.
NORMAL, TRANSPOSED = np.int64(ord("N")), np.int64(ord("T"))
_SGEMM_ARGUMENT_COUNT = 13


class Blas(NamedTuple):
    """`sgemm` takes every argument by address, so its scalars are stored in the two arrays."""

    sgemm: Any
    flags_and_sizes: Ints
    factors: Floats


def load_blas() -> Blas:
    """Return a `Blas` for use by one thread."""
    from numba.extending import get_cython_function_address

    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_size_t] * _SGEMM_ARGUMENT_COUNT)
    address = get_cython_function_address("scipy.linalg.cython_blas", "sgemm")
    return Blas(prototype(address), np.zeros(5, "<i4"), np.array([1, 0], np.float32))


@kernel
def multiply_matrices(
    blas: Blas,
    left: Floats,
    right: Floats,
    product: Floats,
    shape: tuple[int, int, int],
    flags: tuple[np.int64, np.int64],
) -> None:
    """product (m, n) = left (m, k) @ right (k, n), where `shape` is (m, k, n).

    Each matrix is the row-major start of a flat array. If its item of `flags` is `TRANSPOSED`,
    the array holds its transpose.
    """
    scalars = blas.flags_and_sizes
    scalars[0], scalars[1] = flags
    scalars[2], scalars[3], scalars[4] = shape
    left_flag, alpha = np.int64(scalars.ctypes.data), np.int64(blas.factors.ctypes.data)
    right_flag, m, k, n = left_flag + 4, left_flag + 8, left_flag + 12, left_flag + 16
    left_stride = k if flags[0] == NORMAL else m
    right_stride = n if flags[1] == NORMAL else k
    # BLAS is column-major, so compute productᵀ = rightᵀ @ leftᵀ.
    blas.sgemm(
        right_flag,
        left_flag,
        n,
        m,
        k,
        alpha,
        right.ctypes.data,
        right_stride,
        left.ctypes.data,
        left_stride,
        alpha + 4,
        product.ctypes.data,
        n,
    )
