"""Running numbered games in chunks, on threads or on an executor, in bounded memory.

A bot may take any time, so chunks are sized by the clock. Results never depend on their size.
"""

import functools
import pickle
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias, TypeVar

from numba.core.serialize import dumps

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._bots.contract import Bot
from fastttr._runtime.halting import NEVER_HALT, new_halt
from fastttr._runtime.threads import INLINE_SECONDS, check_progress, thread_count
from fastttr._runtime.watching import abandoned_when, clock
from fastttr._simulation.driver import compile_bots

T = TypeVar("T")
Task: TypeAlias = Callable[[int, int, Ints], T]
"""Does the games from start to stop, and gives up if the halt flag is set. It must pickle."""
Chunk: TypeAlias = tuple[int, int, T]
"""Its start, its stop and the task's result."""
Progress: TypeAlias = Callable[[int, int], object]

MAX_GAMES = 10**9
_LARGEST_CHUNK = 32_768
_GROWTH = 16
_SHRINKAGE = 4
"""How much shorter the last chunks may be. Shorter still, their overhead would outweigh them."""
_THREAD_SECONDS = 0.05
_EXECUTOR_SECONDS = 0.5
_EXECUTOR_CHUNKS = 256
"""How many are submitted ahead. An executor does not say how many workers it has."""
_TASKS_KEPT = 64


@dataclass(frozen=True)
class Workers:
    """Where games run, and whom to tell how many are done."""

    threads: int | None = None
    executor: Executor | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        thread_count(self.threads)
        if self.executor is not None and not isinstance(self.executor, Executor):
            raise FastTTRError(
                f"executor must be a concurrent.futures executor, not {quoted(self.executor)}; "
                "for Dask, pass client.get_executor()"
            )
        check_progress(self.progress)

    def run(self, task: Task[T], games: int, bots: Sequence[Bot]) -> Iterator[Chunk[T]]:
        """The chunks, in order. `bots` are those that will play."""
        for start, stop, result in self._chunks(task, games, bots):
            yield start, stop, result
            if self.progress:
                self.progress(stop, games)

    def _chunks(self, task: Task[T], games: int, bots: Sequence[Bot]) -> Iterator[Chunk[T]]:
        if self.executor is not None:
            pickled, ahead = _PickledTask(task), _EXECUTOR_CHUNKS
            yield from _submit(self.executor, pickled, games, ahead, _EXECUTOR_SECONDS, NEVER_HALT)
            return
        if not compile_bots(bots):
            # Python bots gain nothing from threads, and may not expect them.
            yield from ((i, i + 1, task(i, i + 1, NEVER_HALT)) for i in range(games))
            return
        threads, halt = min(thread_count(self.threads), games), new_halt()
        pool = ThreadPoolExecutor(threads)
        try:
            yield from _submit(pool, task, games, 2 * threads, _THREAD_SECONDS, halt)
        finally:
            halt.fill(1)
            pool.shutdown(wait=False)


def checked_games(games: Any) -> int:
    return whole_number(games, "games", 1, MAX_GAMES)


def _submit(
    executor: Executor, task: Task[T], games: int, ahead: int, seconds: float, halt: Ints
) -> Iterator[Chunk[T]]:
    pending: deque[tuple[int, int, Future[tuple[T, float]]]] = deque()
    submitted, size, least, window = 0, 1, 1, min(ahead, _GROWTH)
    try:
        while pending or submitted < games:
            while len(pending) < window and submitted < games:
                # Chunks shrink towards the end, so that workers finish together.
                share = max((games - submitted) // ahead, least)
                stop = min(submitted + min(size, share), games)
                pending.append((submitted, stop, _start(executor, task, submitted, stop, halt)))
                submitted = stop
            start, stop, future = pending[0]
            _wait_for(future)
            if future.cancelled():
                raise FastTTRError(
                    "the executor dropped the run: it was shut down, or it lost its scheduler"
                )
            result, taken = future.result()
            pending.popleft()
            fitting = int((stop - start) * seconds / max(taken, 1e-6))
            size = max(1, min(fitting, _GROWTH * size, _LARGEST_CHUNK))
            least = max(1, fitting // _SHRINKAGE)
            window = min(ahead, window + 1)
            yield start, stop, result
    finally:
        for _, _, future in pending:
            future.cancel()


def _wait_for(future: Future[Any]) -> None:
    """Not by `concurrent.futures.wait`: Ctrl-C in that can release a lock that a worker holds."""
    done: SimpleQueue[None] = SimpleQueue()
    future.add_done_callback(lambda _: done.put(None))
    while not future.done():
        with suppress(Empty):
            done.get(timeout=INLINE_SECONDS)  # On Windows an endless wait ignores Ctrl-C.


def _start(
    executor: Executor, task: Task[T], start: int, stop: int, halt: Ints
) -> Future[tuple[T, float]]:
    try:
        return executor.submit(_timed, task, start, stop, halt)
    except FastTTRError:  # From an executor that plays the games at once.
        raise
    except Exception as error:  # Each kind of executor has its own way to say that it is closed.
        raise FastTTRError(f"the executor refused the games: {quoted(str(error), 200)}") from error


def _timed(task: Task[T], start: int, stop: int, halt: Ints) -> tuple[T, float]:
    began = clock()
    with abandoned_when(halt):
        return task(start, stop, halt), clock() - began


class _PickledTask:
    """Calls a task. It is pickled once for a whole run, and loaded once by each worker thread.

    Otherwise every chunk would pickle the board, then check it and compile its arrays again.
    """

    def __init__(self, task: Callable[..., Any]) -> None:
        self._task: Callable[..., Any] | None = task
        self._pickled = b""
        self._run = uuid.uuid4().hex

    def __call__(self, *args: Any) -> Any:
        task = self._task or _loaded(self._run, self._pickled, threading.get_ident())
        return task(*args)

    def __getstate__(self) -> dict[str, Any]:
        if not self._pickled:
            self._pickled = dumps(self._task)  # type: ignore[no-untyped-call]
        return vars(self) | {"_task": None}

    def __dask_tokenize__(self) -> str:
        """Dask merges tasks that look alike, and one run's cancelling would then reach another."""
        return self._run


@functools.lru_cache(maxsize=_TASKS_KEPT)
def _loaded(run: str, pickled: bytes, thread: int) -> Any:
    """Each run and thread gets its own copy, since a Python bot may be an object with state."""
    try:
        return pickle.loads(pickled)
    except (ImportError, AttributeError) as error:
        raise FastTTRError(
            f"a worker cannot load the bots: {quoted(str(error), 200)}; "
            "it needs their modules, and the same version of fastttr"
        ) from error
