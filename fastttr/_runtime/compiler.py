"""The decorators that every kernel uses."""

import functools
import os
import typing
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import config, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.sigutils import normalize_signature
from numba.core.typing.templates import make_concrete_template

from fastttr._base.errors import FastTTRError
from fastttr._runtime.addresses import call_by_address
from fastttr._runtime.entries import KernelCache
from fastttr._runtime.pipeline import KernelCompiler, PartCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_Dispatcher: Any = CPUDispatcher
_types: Any = types
_PLAIN_TYPES = {None: types.none, bool: types.boolean, int: types.int64, float: types.float64}
_OPTIONS = {
    **{"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True},
    # Left out, these would be taken from whichever function happened to call first.
    **{"_nrt": True, "forceinline": False, "fastmath": False},
}

if hasattr(os, "register_at_fork"):
    # A child would wait for ever for a thread of its parent to finish compiling.
    _lock: Any = global_compiler_lock._lock
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def kernel(function: Function) -> Function:
    """Compile an entry point: cached on disk, free of the GIL, and allowed to allocate."""
    return cast(Function, _with_machine_code(Kernel(function)))


def callback(function: Function) -> Function:
    """Compile a kernel that others can call through a pointer, as the engine calls a bot."""
    return cast(Function, _with_machine_code(Kernel(function, no_cfunc_wrapper=False)))


def inner(function: Function) -> Function:
    """Compile a part of a kernel. It may neither allocate nor return an array.

    That spares it reference counting, which can cost more than the work itself. It is cached as
    part of the kernels that call it, and cannot be called from Python.
    """
    return cast(Function, Kernel(function, no_cpython_wrapper=True, _nrt=False))


def inlined(function: Function) -> Function:
    """`inner`, for a small part on a hot path that LLVM would leave as a call."""
    return cast(Function, Kernel(function, no_cpython_wrapper=True, _nrt=False, forceinline=True))


def allocating(function: Function) -> Function:
    """Compile a part of a kernel that makes or returns arrays. Not callable from Python."""
    return cast(Function, Kernel(function, no_cpython_wrapper=True))


def portable(function: Function) -> Function:
    """`inlined`, for a small rule that Python asks about too. Python runs it as it is written."""
    part: Any = inlined(function)
    function.part = part  # type: ignore[attr-defined]
    part.typingctx.insert_global(function, _types.Dispatcher(part))
    return function


def separate(function: Function) -> Function:
    """Above another decorator: compile a function on its own, when a call first reaches it.

    Use it for a path that many runs never take, and for a large function that several kernels call.
    Callers go by its annotation, so it must return None, a number or a tuple of numbers. It is
    never inlined, and a call costs a few nanoseconds.
    """
    dispatcher: Any = exported(function)
    dispatcher.returns = _numba_type(dispatcher.py_func.__annotations__["return"])
    return function


def hot(function: Function) -> Function:
    """Above a kernel or a `separate` function: also unroll and vectorise its loops.

    That takes longer to compile, and most kernels gain nothing by it. Let a benchmark decide.
    """
    function.is_hot = True  # type: ignore[attr-defined]
    return function


def exported(function: Function) -> Function:
    """Above `kernel`, for users' compiled code: they call it at its address, and do not copy it.

    Unlike a `separate` function, it compiles with its caller, so that wrong types are refused then.
    """
    dispatcher: Any = _with_machine_code(function)
    dispatcher.is_called_by_address = True
    call_by_address(dispatcher)
    return function


def direct(entry: Function) -> Function:
    """A kernel without Numba's dispatch, which takes 3 µs to find the types of a board's arrays.

    Nothing is checked: every call must pass exactly the types that the first one did.
    """
    compiled: Any = None

    def call(*args: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            dispatcher: Any = entry
            compiled = dispatcher.compile(tuple(map(dispatcher.typeof_pyval, args)))
        return compiled(*args)

    return cast(Function, call)


class Kernel(_Dispatcher):  # type: ignore[misc]
    """Numba's dispatcher, with this package's ways to compile, to cache and to be called."""

    returns: Any = None
    """The type that it is declared to return, if its callers compile without it."""
    is_called_by_address = False
    is_hot = False

    def __new__(cls, function: Callable[..., Any], **options: Any) -> Any:
        return super().__new__(_Part if options.get("no_cpython_wrapper") else cls)

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        if config.DISABLE_JIT:  # type: ignore[attr-defined]
            raise FastTTRError(
                "NUMBA_DISABLE_JIT is set, but fastttr's kernels use machine instructions that "
                "Python cannot run. Unset it; to debug a function of your own, take off its @njit"
            )
        super().__init__(function, {}, _OPTIONS | options, PartCompiler)

    def __reduce__(self) -> Any:
        # By name. Sent to another process as code, it would lose its cache there.
        return self.py_func.__name__

    def compile(self, signature: Any) -> Any:
        if self.returns is not None:
            arguments, _ = normalize_signature(signature)  # type: ignore[no-untyped-call]
            signature = self.returns(*arguments)
        return super().compile(signature)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Numba would compile a callee again for each constant and each width of integer.
        arguments = tuple(map(_widened, arguments))
        if self.returns is None:
            return super().get_call_template(arguments, keywords)
        parameters, arguments = self._compiler.fold_argument_types(arguments, keywords)
        declared = [self.returns(*arguments)]
        template = make_concrete_template(self.__name__, self.__name__, declared)  # type: ignore[no-untyped-call]
        return template, parameters, arguments, {}

    def get_overload(self, signature: Any) -> Any:
        """The key under which Numba finds the way to write a call."""
        return self if self.is_called_by_address else super().get_overload(signature)

    def _compilation_chain_init_hook(self) -> None:
        """Numba would load every package's extensions here, even for a kernel that is cached."""


class _Part(Kernel):
    def __call__(self, *args: object, **kwargs: object) -> None:
        # Without its Python wrapper, the call would crash the interpreter.
        raise TypeError(f"{self.py_func.__name__} can only be called from a kernel")


def _with_machine_code(dispatcher: Any) -> Any:
    dispatcher._compiler.pipeline_class = functools.partial(KernelCompiler, dispatcher)
    dispatcher._cache = KernelCache(dispatcher)
    return dispatcher


def _widened(kind: Any) -> Any:
    kind = _types.unliteral(getattr(kind, "lent_as", kind))
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind


def _numba_type(annotation: Any) -> Any:
    if typing.get_origin(annotation) is tuple:
        return _types.BaseTuple.from_types(list(map(_numba_type, typing.get_args(annotation))))
    return _PLAIN_TYPES[annotation]
