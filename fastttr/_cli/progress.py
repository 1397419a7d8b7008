"""The progress of games and of compiling, on standard error, for a person at a terminal."""

import contextlib
import shutil
import sys
import time
from collections.abc import Callable, Iterator

from fastttr._cli.output import notice
from fastttr._runtime.watching import Compiling, watchers

_CELLS = 24
_REDRAW_SECONDS = 0.1
_PATIENT_SECONDS = 1.5
"""Of compiling. With the start of the process, that is a wait of two seconds."""


@contextlib.contextmanager
def progress_bar(noun: str) -> Iterator[Callable[[int, int], None] | None]:
    """A function to call with the work done and the work in all; None if nobody is watching."""
    first: tuple[float, int] | None = None

    def update(done: int, total: int) -> None:
        nonlocal first
        now = time.monotonic()
        # The pace is taken from the first report on, since the work before it may have compiled.
        began, done_then = first = first or (now, done)
        line = f"[{_cells(done, total)}] {done:,} of {total:,} {noun}"
        if done > done_then:
            left = round((now - began) * (total - done) / (done - done_then))
            line += f", {left // 60}:{left % 60:02} left"
        show(line)

    with status_line() as show:
        yield update if sys.stderr.isatty() else None


@contextlib.contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """A function that shows a line in place of the last, if somebody is watching.

    It never hides the cursor: Ctrl-C ends the process with no chance to bring that back.
    """
    width, next_draw, is_watched = 0, 0.0, sys.stderr.isatty()

    def show(line: str) -> None:
        nonlocal width, next_draw
        if is_watched and time.monotonic() >= next_draw:
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:<{width}}", end="", file=sys.stderr, flush=True)
            width, next_draw = len(line), time.monotonic() + _REDRAW_SECONDS

    try:
        yield show
    finally:
        if width:
            print(f"\r{' ' * width}\r", end="", file=sys.stderr, flush=True)


@contextlib.contextmanager
def showing_compiles(announces: bool) -> Iterator[None]:
    """At a terminal, a long wait shows what is compiling. Elsewhere, it may be announced."""
    watcher = _CompileLine(announces).update
    watchers.append(watcher)
    try:
        yield
    finally:
        watchers.remove(watcher)


class _CompileLine:
    def __init__(self, announces: bool) -> None:
        self._announces = announces and not sys.stderr.isatty()
        self._line = contextlib.ExitStack()
        self._show: Callable[[str], None] | None = None
        self._began: float | None = None
        self._waited = 0.0

    def update(self, state: Compiling | None) -> None:
        now = time.monotonic()
        if state is None:
            # The command may print next, so the line goes whenever compiling stops.
            self._line.close()
            self._waited += now - (self._began or now)
            self._began = None
            return
        if self._began is None:
            if self._announces and self._show is None:
                notice("compiling for this computer; later runs will start quickly")
            self._began = now
            self._show = self._line.enter_context(status_line())
        waited = self._waited + now - self._began
        if self._show and waited > _PATIENT_SECONDS:
            bar = f"[{_cells(state.done, state.total)}] {state.done} of {state.total}"
            self._show(f"Compiling, once: {waited:.0f} s {bar}, {state.what}")


def _cells(done: int, total: int) -> str:
    return f"{'#' * (_CELLS * done // total):<{_CELLS}}"
