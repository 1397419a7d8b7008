"""A progress bar on standard error, for a person at a terminal."""

import contextlib
import shutil
import sys
import time
from collections.abc import Callable, Iterator

_CELLS = 24
_REDRAW_SECONDS = 0.1


@contextlib.contextmanager
def progress_bar(noun: str) -> Iterator[Callable[[int, int], None] | None]:
    """A function to call with the work done and the work in all; None if nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = _Bar(noun)
    try:
        yield bar.update
    finally:
        bar.erase()


class _Bar:
    """It never hides the cursor: Ctrl-C ends the process with no chance to bring that back."""

    def __init__(self, noun: str) -> None:
        self._noun, self._width = noun, 0
        self._first: tuple[float, int] | None = None
        self._next_draw = 0.0

    def update(self, done: int, total: int) -> None:
        now = time.monotonic()
        if now < self._next_draw:
            return
        self._next_draw = now + _REDRAW_SECONDS
        # The pace is taken from the first report on, since the work before it may have compiled.
        began, done_then = self._first = self._first or (now, done)
        line = f"[{'#' * (_CELLS * done // total):<{_CELLS}}] {done:,} of {total:,} {self._noun}"
        if done > done_then:
            left = round((now - began) * (total - done) / (done - done_then))
            line += f", {left // 60}:{left % 60:02} left"
        line = line[: shutil.get_terminal_size().columns - 1]
        print(f"\r{line:<{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def erase(self) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
