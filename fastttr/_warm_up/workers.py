"""Compiling features on every core. A worker is this module, run as a program.

A worker takes an exercise, or a function that an earlier task could have called but did not reach.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import IO, Any, NamedTuple

from fastttr._base.errors import FastTTRError
from fastttr._runtime.cores import usable_cores
from fastttr._runtime.watching import Compiling, report

_READABLE_BY_ALL = 0o022
_POLL_SECONDS = 0.25


class _Task(NamedTuple):
    name: str
    callee: bytes = b""
    """The pickled call that finds a function. Empty for an exercise."""


def fill(folder: Path, exercises: Sequence[str]) -> list[Path]:
    """Compile all that these exercises could reach, for any like machine. Gives their entries."""
    waiting = deque(map(_Task, exercises))
    entries: set[Path] = set()
    known, done = set(exercises), 0
    with contextlib.ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(usable_cores()))
        stack.callback(report, None)
        idle = [_Worker(folder, stack, number % 2 == 0) for number in range(usable_cores())]
        busy: dict[Future[Any], tuple[_Worker, _Task]] = {}
        while waiting or busy:
            while waiting and idle:
                # Neighbouring tasks share most of their parts, and a process compiles each part
                # once. So workers start from opposite ends, and take their own discoveries next.
                worker = idle.pop()
                task = waiting.popleft() if worker.is_at_front else waiting.pop()
                busy[threads.submit(worker.start().do, task)] = worker, task
            names = ", ".join(task.name.partition("-")[0] for _, task in busy.values())
            report(Compiling(names, done, len(known)))
            for future in wait(busy, _POLL_SECONDS, FIRST_COMPLETED).done:
                worker, _ = busy.pop(future)
                paths, callees = future.result()
                new = [_Task(*callee) for callee in callees.items() if callee[0] not in known]
                (waiting.extendleft if worker.is_at_front else waiting.extend)(new)
                entries.update(paths)
                known.update(callees)
                idle.append(worker)
                done += 1
    return sorted(entries)


class _Worker:
    """A new process, since this one would not compile again what it holds already, nor save it."""

    def __init__(self, folder: Path, stack: contextlib.ExitStack, is_at_front: bool) -> None:
        self._folder, self._stack, self.is_at_front = folder, stack, is_at_front
        self._process: Any = None

    def start(self) -> "_Worker":
        if self._process is None:
            self._errors = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            # With this process's search path, it runs the same copy of the package.
            path = os.pathsep.join(map(os.path.abspath, sys.path))
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=os.environ | {"FASTTTR_CACHE_DIR": str(self._folder), "PYTHONPATH": path},
                umask=_READABLE_BY_ALL,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
            )
            self._stack.enter_context(self._process)
            self._stack.callback(self._process.kill)
        return self

    def do(self, task: _Task) -> Any:
        try:
            _send(tuple(task), self._process.stdin)
            return pickle.load(self._process.stdout)
        except (EOFError, OSError):
            status = self._process.wait()
            self._errors.seek(0)
            reason = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise FastTTRError(
                f"could not warm up {self._folder}: {reason or f'exit status {status}'}"
            ) from None


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _tasks() -> Iterator[_Task]:
    with contextlib.suppress(EOFError):
        while True:
            yield _Task(*pickle.load(sys.stdin.buffer))


def _serve() -> None:
    from fastttr._runtime import entries, processors
    from fastttr._warm_up import exercises

    processors.compile_portably()
    for task in _tasks():
        work = pickle.loads(task.callee) if task.callee else getattr(exercises, task.name)
        work()
        for name, reason in entries.unsaved.items():
            sys.exit(f"the kernel {name} could not be saved: {reason}")
        callees = {name: find for each in entries.used.values() for name, find in each.items()}
        _send((list(entries.used), callees), sys.stdout.buffer)
        entries.used.clear()


if __name__ == "__main__":
    _serve()
