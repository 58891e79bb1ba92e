"""numba compiler pipelines that skip redundant LLVM work, which is most of the compilation time.

They override private methods of numba. If this module cannot be imported, the caller uses numba's
default pipeline.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from curate.core.kernels import COMPILATION_LABEL
from curate.core.progress import start_task

_get_module_for_linking = JITCodeLibrary._get_module_for_linking
_WRAPPER_PREFIX = "_ZN7cpython"


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only inlined. Its callers optimise it and generate its machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Keep a copy of the functions for callers to link, and emit no machine code here."""
        self._finalized = True
        if _get_module_for_linking(self) is not self._final_module:
            for function in self._final_module.functions:
                if not function.is_declaration:
                    function.linkage = "available_externally"
        super()._finalize_final_module()


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A kernel and its Python wrapper. The wrapper only unpacks arguments, so is not optimised."""

    def _optimize_functions(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER_PREFIX):
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
        super()._optimize_functions(module)


class _KernelCompiler(Compiler):  # type: ignore[misc]
    library_class: type[JITCodeLibrary]

    def define_pipelines(self) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()
        return super().define_pipelines()


class CalleeCompiler(_KernelCompiler):
    library_class = _CalleeLibrary


class EntryCompiler(_KernelCompiler):
    library_class = _EntryLibrary

    def compile_extra(self, function: Any) -> Any:
        with start_task(COMPILATION_LABEL):
            return super().compile_extra(function)
