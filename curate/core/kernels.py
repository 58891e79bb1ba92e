"""Decorators for numba kernels. numba is imported on the first call, not at import time."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property, update_wrapper
from itertools import count
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILATION_LABEL = "Compiling kernels (first run only)"
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Allows vectorisation but preserves the semantics of infinities.
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
    "no_cfunc_wrapper": True,
}
_interpreting = ContextVar("interpreting", default=False)
# Loading numba and the cached kernels costs about as much as this many interpreted blocks. A count,
# unlike a timeout, keeps results reproducible: compiled kernels round differently.
_MAX_INTERPRETED_BLOCKS = 3
_interpreted_block_counter = count()


def kernel(function: Function) -> Function:
    """Compile `function` with numba on first use, cache it on disk, and release the GIL.

    `function` must not allocate or return arrays. It is compiled without numba's reference
    counting, to speed up both compilation and calls between kernels.
    """
    return cast(Function, _Kernel(function, {**_OPTIONS, "_nrt": False}))


def allocating_kernel(function: Function) -> Function:
    """Like `kernel`, but `function` may allocate and return arrays."""
    return cast(Function, _Kernel(function, {**_OPTIONS, "_nrt": True}))


@contextmanager
def use_interpreter(enabled: bool) -> Iterator[None]:
    """If `enabled`, run the kernels in this block as Python, to avoid importing numba.

    Kernels are compiled anyway if numba is already imported, or after `_MAX_INTERPRETED_BLOCKS`
    blocks in this process. `enabled=False` overrides an enclosing block.
    """
    token = _interpreting.set(
        enabled
        and "numba" not in sys.modules
        and next(_interpreted_block_counter) < _MAX_INTERPRETED_BLOCKS
    )
    try:
        yield
    finally:
        _interpreting.reset(token)


class _Kernel:
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.py_func, self._options = function, options

    def __call__(self, *arguments: Any) -> Any:
        return (self.py_func if _interpreting.get() else self._compiled)(*arguments)

    @cached_property
    def _compiled(self) -> Any:
        compiled = _create_dispatcher(self.py_func, self._options, "EntryCompiler")
        # Without a writable cache directory or a compatible numba, every process recompiles.
        with suppress(Exception):
            from curate.core.kernel_cache import enable_disk_cache

            enable_disk_cache(compiled, self.dependency_digest)
        return compiled

    @cached_property
    def callee_dispatcher(self) -> Any:
        """The dispatcher that other kernels call. It has no Python wrapper, so it compiles faster.

        It is always inlined. Otherwise a newly compiled caller would run the callee's own machine
        code and a cached caller a re-optimised copy, and under fastmath they round differently.
        """
        options = {**self._options, "no_cpython_wrapper": True, "forceinline": True}
        return _create_dispatcher(self.py_func, options, "CalleeCompiler")

    @cached_property
    def dependency_digest(self) -> str:
        """A digest of the constants and kernels that this kernel references, transitively.

        numba's own invalidation checks only the kernel's source file.
        """
        files = (self.py_func.__code__.co_filename, __file__)
        parts: list[object] = [Path(file).stat().st_mtime_ns for file in files]
        for value in _iter_referenced_globals(self.py_func):
            if isinstance(value, _Kernel) and value is not self:
                parts.append(value.dependency_digest)
            elif isinstance(value, int | float | str | tuple):
                parts.append(value)
            elif hasattr(value, "tobytes") and not isinstance(value, type):
                parts.append(value.tobytes())
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def _iter_referenced_globals(function: Callable[..., Any]) -> Iterator[Any]:
    """Yield the values of the globals that `function` references as `name` or `module.name`."""
    names = function.__code__.co_names
    for name in names:
        value = function.__globals__.get(name)
        if isinstance(value, ModuleType):
            yield from map(vars(value).get, names)
        else:
            yield value


def _create_dispatcher(function: Callable[..., Any], options: dict[str, Any], pipeline: str) -> Any:
    """Create a numba dispatcher. `pipeline` names a class of `kernel_compiler`."""
    import numba

    options = {name: value for name, value in options.items() if name in _initialize_numba()}
    with suppress(ImportError, AttributeError):
        options["pipeline_class"] = resolve_name(f"curate.core.kernel_compiler:{pipeline}")
    return numba.njit(**options)(function)


@cache
def _initialize_numba() -> set[str]:
    """Register `_Kernel` as a numba type and return the supported option names.

    The undocumented options affect only speed, so they can be dropped if unsupported.
    """
    import numba
    from numba.extending import typeof_impl

    typeof_impl.register(_Kernel, lambda kernel, _context: numba.typeof(kernel.callee_dispatcher))
    supported_options = {"nogil", "error_model", "fastmath", "forceinline"}
    with suppress(AttributeError):
        supported_options.update(dir(numba.core.cpu.CPUTargetOptions))
    return supported_options
