"""What Ctrl-C, a closed terminal and `kill` do to a command."""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from types import FrameType

_Handler = Callable[[int, FrameType | None], object] | signal.Handlers
_ENDING = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class _Ended(BaseException):
    """A signal is about to end the process."""


def ctrl_c_ends_at_once() -> contextlib.AbstractContextManager[None]:
    """Python's own handler would wait for LLVM or a kernel."""
    return _swapped([signal.SIGINT], signal.default_int_handler, signal.SIG_DFL)


def ctrl_c_raises() -> contextlib.AbstractContextManager[None]:
    """For a prompt, where Ctrl-C only cancels the question in hand."""
    return _swapped([signal.SIGINT], signal.SIG_DFL, signal.default_int_handler)


@contextlib.contextmanager
def tidy_ending() -> Iterator[None]:
    """Let the block's `finally` clauses run before a signal ends the process."""
    received = []

    def unwind(number: int, _frame: FrameType | None) -> None:
        received.append(number)
        # A closing terminal sends two signals, and the second must not cut the tidying short.
        if not isinstance(sys.exception(), _Ended):
            raise _Ended

    try:
        with _swapped(_ENDING, signal.SIG_DFL, unwind):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextlib.contextmanager
def _swapped(numbers: list[signal.Signals], old: _Handler, new: _Handler) -> Iterator[None]:
    """A signal with any other handler than `old`, as under `nohup`, is left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in numbers if is_main and signal.getsignal(number) is old]
    try:
        for number in taken:
            signal.signal(number, new)
        yield
    finally:
        for number in taken:
            signal.signal(number, old)
