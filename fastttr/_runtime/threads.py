"""Running a batch in chunks: on threads, in bounded memory, and open to Ctrl-C.

Threads are started for each call. A pool that outlived the call would hang in a forked child,
and Numba's own `parallel=True` is not safe under fork or from several threads.
"""

import _thread
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._runtime.cores import usable_cores
from fastttr._runtime.halting import NEVER_HALT, new_halt
from fastttr._runtime.vectors import LANES

Work: TypeAlias = Callable[[int, int, Ints], None]
"""Does the rows from start to stop, and gives up if the halt flag is set."""

INLINE_SECONDS = 0.25
"""The longest that the calling thread may stay in a kernel, deaf to Ctrl-C."""

_MAX_THREADS = 1024
_SECONDS_WORTH_A_THREAD = 0.0004
_CHUNK_SECONDS = 0.02
_CHUNK_BYTES = 4 << 20

# Until a large block has been freed, glibc hands a kernel's working memory back to the system after
# every chunk, and the next one pays to map it again. That costs draws 7% of their time.
np.empty(2 * _CHUNK_BYTES, np.uint8)


def thread_count(threads: int | None) -> int:
    if threads is None:
        return usable_cores()
    return whole_number(threads, "threads", 1, _MAX_THREADS)


def check_progress(progress: object) -> None:
    if progress is not None and not callable(progress):
        raise FastTTRError(f"progress must be a function, not {quoted(progress)}")


def run_rows(
    work: Work,
    rows: int,
    row_seconds: float,
    threads: int | None = 1,
    row_bytes: int = 1,
    worst_seconds: float = 0,
) -> None:
    """Do all rows. `row_bytes` is what a row may copy.

    `row_seconds` is a rough worst case or, if `worst_seconds` is that, what a row usually takes.
    """
    worthwhile = int(rows * row_seconds / _SECONDS_WORTH_A_THREAD)
    workers = max(1, min(thread_count(threads), worthwhile, rows))
    size = max(LANES, int(_CHUNK_SECONDS / row_seconds))
    size = max(1, min(size, _CHUNK_BYTES // row_bytes, rows))
    chunks = _chunks(rows, size, workers)
    caller_works = size * max(row_seconds, worst_seconds) <= INLINE_SECONDS
    if workers == 1 and caller_works:
        for start, stop in chunks:
            work(start, stop, NEVER_HALT)
    else:
        _run_on_threads(work, deque(chunks), workers, caller_works)


def _chunks(rows: int, largest: int, workers: int) -> Iterator[tuple[int, int]]:
    """Chunks shrink towards the end, so that threads finish together."""
    smallest = max(1, rows // (12 * workers))
    start = 0
    while start < rows:
        size = min(largest, max(smallest, (rows - start) // (2 * workers - 1)))
        if LANES < size < rows - start:
            size -= size % LANES
        yield start, min(start + size, rows)
        start += size


def _run_on_threads(
    work: Work, chunks: deque[tuple[int, int]], workers: int, caller_works: bool
) -> None:
    halt = new_halt()
    failures: dict[int, Exception] = {}

    def drain() -> None:
        while not failures and not halt[0]:
            try:
                # Without the GIL, a shared iterator could hand one chunk to two threads.
                start, stop = chunks.popleft()
            except IndexError:
                return
            try:
                work(start, stop, halt)
            except Exception as error:
                failures[start] = error

    def help_out(busy: "_thread.LockType") -> None:
        try:
            drain()
        finally:
            busy.release()

    helpers = []
    try:
        for _ in range(workers - 1 if caller_works else workers):
            busy = _thread.allocate_lock()
            busy.acquire()
            # `threading.Thread.start` waits for the thread to wake: a tenth of a typical batch.
            _thread.start_new_thread(help_out, (busy,))
            helpers.append(busy)
        if caller_works:
            drain()
        for busy in helpers:
            while not busy.acquire(timeout=INLINE_SECONDS):
                pass  # On Windows an endless wait ignores Ctrl-C.
    finally:
        halt[0] = 1
    if failures:
        raise failures[min(failures)]  # The earliest row's, whatever the threads did.
