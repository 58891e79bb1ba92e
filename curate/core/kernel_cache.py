"""A variant of numba's compilation cache that loads faster and tolerates I/O errors.

It uses numba's private API. If it raises, the caller runs without a cache.
"""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from curate.core.kernels import COMPILATION_LABEL
from curate.core.progress import start_task


def enable_disk_cache(compiled: Any, dependencies: str) -> None:
    """Like `cache=True`, but cached code is invalidated when `dependencies` changes."""
    cache = compiled._cache = _KernelCache(compiled.py_func, dependencies)
    load_or_compile = compiled.compile

    def compile_exclusively(signature: Any) -> Any:
        """Wait for a process that is compiling this kernel, and then load its code."""
        with ExitStack() as stack:
            if not cache.index_path.exists():
                from filelock import FileLock

                # Without a lock, both processes compile.
                with suppress(OSError, NotImplementedError), start_task(COMPILATION_LABEL):
                    stack.enter_context(FileLock(f"{cache.index_path}.lock"))
            return load_or_compile(signature)

    compiled.compile = compile_exclusively


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any, dependencies: str) -> None:
        super().__init__(function)
        self.index_path = Path(self._cache_file._index_path)  # type: ignore[has-type]
        self._cache_file = _ValidatedCacheFile(self._cache_file, dependencies)  # type: ignore[has-type]

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The base class imports the whole compiler and SciPy first. Compiled code needs only
            # the runtime.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # unpickling a corrupt file can raise any exception
            with suppress(Exception):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):  # the disk is full, or the index is corrupt and cannot be reset
            super().save_overload(signature, result)


class _ValidatedCacheFile:
    """Stores each code object with its key and dependency digest, and checks both on load.

    numba writes its index before the code and reuses file names. After a kill or on a full disk,
    the index could otherwise point to stale code.
    """

    def __init__(self, files: Any, dependencies: str) -> None:
        self._files = files
        self._dependencies = dependencies
        self.flush = files.flush

    def save(self, key: Any, code: Any) -> None:
        self._files.save(key, ((key, self._dependencies), code))

    def load(self, key: Any) -> Any:
        label, code = self._files.load(key) or (None, None)
        return code if label == (key, self._dependencies) else None
