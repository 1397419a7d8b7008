"""Numba's compiler, fitted to kernels and their parts. It takes under half of Numba's own time."""

import atexit
import contextlib
import functools
import gc
from collections.abc import Iterator
from typing import Any

from llvmlite.binding import ffi
from numba.core import compiler, compiler_machinery, typed_passes, untyped_passes
from numba.core.dispatcher import Dispatcher
from numba.core.targetconfig import ConfigStack

from fastttr._runtime import watching
from fastttr._runtime.fingerprint import values_used
from fastttr._runtime.libraries import KernelLibrary, PartLibrary
from fastttr._runtime.lowering import Lower
from fastttr._runtime.processors import codegen, processors

_compiler: Any = compiler
_machinery: Any = compiler_machinery
_typed: Any = typed_passes

_NOT_NEEDED = (
    untyped_passes.WithLifting,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
    typed_passes.NoPythonSupportedFeatureValidation,
)
"""The passes for features of Numba that no kernel uses."""


@_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(_typed.NativeLowering):  # type: ignore[misc]
    _name = "fastttr_lowering"
    lowering_class = Lower


class _Passes(_machinery.PassManager):  # type: ignore[misc]
    def _runPass(self, index: int, step: Any, state: Any) -> None:
        """Numba's own writes out every argument's type for each pass, for a log."""
        watching.stop_if_abandoned()
        step.analysis = self._analysis
        step.run_pass(state)


class _Compiler(_compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        [usual], passes = super().define_pipelines(), _Passes("nopython")
        for step, about in usual.passes:
            if step not in _NOT_NEEDED:
                passes.add_pass(_Lowering if step is _typed.NativeLowering else step, about)
        passes.finalize()
        return [passes]


class PartCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = PartLibrary(codegen(), function.__qualname__)
        compiled = super().compile_extra(function)
        watching.note_compiled(function)
        return compiled


class KernelCompiler(_Compiler):
    def __init__(self, dispatcher: Any, *args: Any) -> None:
        self._dispatcher, self._args = dispatcher, args

    def compile_extra(self, function: Any) -> Any:
        parts = {part.py_func for part in _new_parts(self._dispatcher)}
        with watching.compiling(function, parts), _in_a_hurry():
            super().__init__(*self._args)  # The first time, this sets up all of Numba's compiler.
            library = self.state.library = KernelLibrary(codegen(), function.__qualname__)
            self.state.flags.no_compile = True
            compiled = super().compile_extra(function)
            context, about = compiled.target_context, compiled.fndesc
            symbols = {about.llvm_func_name, context.get_env_name(about)}
            symbols |= {about.llvm_cpython_wrapper_name, about.llvm_cfunc_wrapper_name}
            library.make(symbols, processors()[0], self._dispatcher.is_hot)
        entry_point = context.get_executable(library, about, compiled.environment)
        context.insert_user_function(entry_point, about, [library])
        return compiled._replace(entry_point=entry_point)


def _new_parts(kernel: Any) -> list[Any]:
    """The kernel, and all that must be compiled with it."""
    found = [kernel]
    for caller in found:
        for value in values_used(caller.py_func):
            callee: Any = getattr(value, "part", value)
            is_new = isinstance(callee, Dispatcher) and not callee.overloads and callee not in found
            if is_new and callee.returns is None:
                found.append(callee)
    return found


@contextlib.contextmanager
def _in_a_hurry() -> Iterator[None]:
    """Compile Numba's own small functions, such as `min`, as parts too, and collect no garbage."""
    _keep_llvm_idle_at_exit()
    generator = codegen()
    create, collects = generator.create_library, gc.isenabled()

    def create_library(name: str) -> Any:
        flags = ConfigStack.top_or_none()  # type: ignore[no-untyped-call]
        is_part = flags is not None and flags.no_cpython_wrapper
        return PartLibrary(generator, name) if is_part else create(name)

    try:
        generator.create_library = create_library
        gc.disable()
        yield
    finally:
        generator.create_library = create
        if collects:
            gc.enable()


@functools.cache
def _keep_llvm_idle_at_exit() -> None:
    """After Ctrl-C a thread may still be compiling, and would crash as LLVM is taken down."""
    atexit.register(_LlvmStopper().arm)


class _LlvmStopper:
    """Takes LLVM's lock for good when Python drops its exit handlers, after running them all.

    A handler that took it would hang any later one whose threads need a kernel.
    """

    _is_armed = False  # A child of multiprocessing drops the handlers without running them.

    def arm(self) -> None:
        self._is_armed = True

    def __del__(self) -> None:
        if self._is_armed:
            ffi.lib._lock._lock.acquire()
