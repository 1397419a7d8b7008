"""The decorators that every kernel uses.

Importing this module does not import Numba, so that `--help` stays quick.
"""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from fastttr._base.errors import FastTTRError

Function = TypeVar("Function", bound=Callable[..., Any])

_waiting_for_compile: list[Callable[[], None]] = []


def kernel(function: Function) -> Function:
    """Compile an entry point: cached on disk, free of the GIL, and allowed to allocate."""
    return cast(Function, _cached(_dispatcher(function, no_cfunc_wrapper=True)))


def callback(function: Function) -> Function:
    """Compile a kernel that others can call through a pointer, as the engine calls a bot."""
    return cast(Function, _cached(_dispatcher(function)))


def separate(function: Function) -> Function:
    """Above another decorator: compile a large function once, and not again in each caller.

    It is cached on its own, and can never be inlined. A call costs a few nanoseconds.
    """
    from fastttr._runtime.fallback import NO_PIPELINE, or_plain_numba

    with or_plain_numba(NO_PIPELINE):
        from fastttr._runtime.addresses import call_by_address

        call_by_address(function)
        _cached(function)
    return function


def _cached(dispatcher: Any) -> Any:
    from fastttr._runtime.fallback import NO_CACHE, or_plain_numba

    _listen_for_compiles()
    with or_plain_numba(NO_CACHE):
        from fastttr._runtime.cache import KernelCache

        if not hasattr(dispatcher, "_cache"):
            raise AttributeError("a dispatcher has no _cache")
        dispatcher._cache = KernelCache(dispatcher.py_func, cache_root())
    return dispatcher


def inner(function: Function) -> Function:
    """Compile a part of a kernel. It may neither allocate nor return an array.

    That spares it reference counting, which can cost more than the work itself. It is cached as
    part of the kernels that call it, and cannot be called from Python.
    """
    return cast(Function, _part(function, allocates=False))


def inlined(function: Function) -> Function:
    """`inner`, for a small part on a hot path that LLVM would leave as a call."""
    return cast(Function, _part(function, allocates=False, forceinline=True))


def allocating(function: Function) -> Function:
    """Compile a part of a kernel that makes or returns arrays. Not callable from Python."""
    return cast(Function, _part(function, allocates=True))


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


def on_compile(notify: Callable[[], None]) -> None:
    """Call `notify` once, when a kernel that is not in the cache starts to compile."""
    _waiting_for_compile.append(notify)


def cache_root() -> Path:
    """The folder that holds compiled kernels."""
    chosen = os.environ.get("FASTTTR_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    if chosen:
        return Path(chosen).absolute()
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA", "~")
    elif sys.platform == "darwin":
        base = "~/Library/Caches"
    else:
        base = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(base), "fastttr")


def _part(function: Callable[..., Any], allocates: bool, **options: Any) -> Any:
    from fastttr._runtime.fallback import NO_PIPELINE, or_plain_numba

    with or_plain_numba(NO_PIPELINE):
        from fastttr._runtime.pipeline import part_options

        options |= part_options(allocates)
    # Leaving out the wrappers for Python and C halves the time to compile a small function.
    dispatcher = _dispatcher(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    dispatcher.__class__ = _dispatcher_classes()[1]
    return dispatcher


@functools.cache
def _dispatcher_classes() -> tuple[type, type]:
    from numba.core.registry import CPUDispatcher

    class Kernel(CPUDispatcher):
        def __reduce__(self) -> Any:
            # By name. Sent to another process as code, it would lose its cache there.
            return self.py_func.__name__

    class Part(Kernel):
        def __call__(self, *args: object, **kwargs: object) -> None:
            # Without its Python wrapper, the call would crash the interpreter.
            raise TypeError(f"{self.py_func.__name__} can only be called from a kernel")

    return Kernel, Part


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    from numba import config, njit, types

    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        raise FastTTRError(
            "NUMBA_DISABLE_JIT is set, but fastttr's kernels use machine instructions that Python "
            "cannot run. Unset it; to debug a function of your own, take off its @njit"
        )
    dispatcher: Any = njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher.__class__ = _dispatcher_classes()[0]
    resolve = dispatcher.get_call_template

    def widen(kind: Any) -> Any:
        kind = types.unliteral(kind)  # type: ignore[no-untyped-call]
        return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind

    # Numba would compile a callee again for each constant and each width of integer it is given.
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(widen, args)), kws)
    return dispatcher


@functools.cache
def _listen_for_compiles() -> None:
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, event: object) -> None:
            while _waiting_for_compile:
                _waiting_for_compile.pop()()

        def on_end(self, event: object) -> None:
            pass

    event.register("numba:compile", Listener())  # type: ignore[no-untyped-call]
