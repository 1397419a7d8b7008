"""What is being compiled, and a clock that stands still meanwhile. This does not import Numba.

Numba compiles on one thread at a time, so there is one such state for the whole process.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple


class Compiling(NamedTuple):
    what: str
    done: int
    total: int


watchers: list[Callable[[Compiling | None], None]] = []
"""Each is called as compiling goes on, and with None when it stops."""

_kernels: list[tuple[str, set[Any], int]] = []
"""Those that are being compiled: each one's name, its functions that are left, and their number."""
_paused: tuple[float, float | None] = (0.0, None)
"""The seconds that the clock has stood still before, and since when it does now."""
_this_thread = threading.local()


def clock() -> float:
    """Seconds for a time limit. A kernel can compile at any time, when it takes a new path."""
    before, since = _paused
    return (time.monotonic() if since is None else since) - before


def report(state: Compiling | None) -> None:
    for watcher in watchers:
        watcher(state)


@contextlib.contextmanager
def compiling(kernel: Any, functions: set[Any]) -> Iterator[None]:
    """A kernel that another one needs at once counts as a part of that one."""
    global _paused
    if _kernels:
        yield
        note_compiled(kernel)
        return
    before, since = _paused[0], time.monotonic()
    try:
        _paused = before, since
        topic = kernel.__module__.split(".")[1].strip("_")
        _kernels.append((f"{kernel.__name__.strip('_')} ({topic})", functions, len(functions)))
        note_compiled(None)
        yield
    finally:
        _kernels.clear()
        _paused = before + time.monotonic() - since, None
        report(None)


def note_compiled(function: Any) -> None:
    for name, left, total in _kernels:
        left.discard(function)
        report(Compiling(name, total - len(left), total))


@contextlib.contextmanager
def abandoned_when(halt: Any) -> Iterator[None]:
    """For a thread that Python waits for at exit: stop compiling once this flag is set."""
    _this_thread.halt = halt
    try:
        yield
    finally:
        del _this_thread.halt


def stop_if_abandoned() -> None:
    if getattr(_this_thread, "halt", [0])[0]:
        raise KeyboardInterrupt
