"""A quicker way to compile the parts of kernels.

Numba optimises every function, with all that it calls, and turns that into machine code. A part is
only ever linked into a kernel, where both happen again, so here they are left out.
"""

import functools
from typing import Any

from numba import njit
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.cpu import CPUTargetOptions

from fastttr._runtime.fallback import NO_PIPELINE, or_plain_numba


def part_options(allocates: bool) -> dict[str, Any]:
    """What `njit` needs to compile a part in this way."""
    if not hasattr(CPUTargetOptions, "_nrt"):
        raise AttributeError("njit has no option _nrt")
    return {"pipeline_class": _QuickIfItWorks, "_nrt": allocates}


class _NoEngine:
    """A code generator in which nothing is loaded."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def set_env(self, *_: object) -> None:
        pass


class _LinkedOnly(JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        return _NoEngine(self._codegen)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()  # type: ignore[no-untyped-call]
        return 0


class _Quick(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), func.__qualname__)  # type: ignore[no-untyped-call]
        return super().compile_extra(func)  # type: ignore[no-untyped-call]


class _QuickIfItWorks(_Quick):
    def compile_extra(self, func: Any) -> Any:
        if _quick_works():
            return super().compile_extra(func)
        return Compiler.compile_extra(self, func)  # type: ignore[no-untyped-call]


@functools.cache
def _quick_works() -> bool:
    """Try it on a tiny kernel first. In a real one, a failure could be the kernel's own."""
    with or_plain_numba(NO_PIPELINE):
        jit: Any = njit
        part = jit(pipeline_class=_Quick, no_cpython_wrapper=True)(lambda number: number + 1)
        jit(lambda number: part(number))(1)
        return True
    return False
