"""Cache arrays as a directory of `.npy` files, which are memory-mapped on load."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate.core.atomic import stage_output
from curate.core.progress import log
from curate.errors import DataError

Arrays = dict[str, NDArray[Any]]

# The kernels do not check bounds, so corrupt arrays must be detected on load.
_CHECKSUM_FILENAME = "checksums.json"


def load_or_build_arrays(directory: Path, build: Callable[[], Arrays]) -> Arrays:
    """Load the arrays in `directory`; call `build` and cache them if missing or corrupt."""
    if arrays := _load_arrays(directory):
        return arrays
    arrays = build()
    try:
        _write_arrays(directory, arrays)
    except DataError as error:
        log.debug("not using the cache: %s", error)
    return arrays


def _load_arrays(directory: Path) -> Arrays | None:
    arrays = {}
    try:
        for name, checksum in json.loads((directory / _CHECKSUM_FILENAME).read_bytes()).items():
            path = directory / f"{name}.npy"
            if _compute_checksum(path) != checksum:
                return None
            # Copy-on-write, because numba would recompile every kernel for read-only arrays.
            arrays[name] = np.asarray(np.load(path, mmap_mode="c"))
    except (OSError, ValueError):
        return None
    return arrays


def _write_arrays(directory: Path, arrays: Arrays) -> None:
    with stage_output(directory) as staging_directory:
        staging_directory.mkdir()
        for name, array in arrays.items():
            np.save(staging_directory / f"{name}.npy", array)
        checksums = {name: _compute_checksum(staging_directory / f"{name}.npy") for name in arrays}
        (staging_directory / _CHECKSUM_FILENAME).write_text(json.dumps(checksums), "utf-8")


def _compute_checksum(path: Path) -> int:
    return zlib.crc32(np.memmap(path, mode="r").data)
