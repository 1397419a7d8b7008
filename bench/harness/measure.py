"""Taking one figure: a job timed in turns with a reference, or its memory."""

import functools
import statistics
import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

from scipy.sparse import csgraph

import fastttr as ttr
from bench.harness.report import Figure, duration
from bench.harness.workloads import PLAYERS, positions

ROUNDS = 21
YARDSTICKS_PER_ROUND = 100


class Reference(NamedTuple):
    """What a job is timed against. One call of `run` does `items` units of work."""

    phrase: str
    run: Callable[[], object]
    items: int


@functools.cache
def yardstick():
    """One csgraph.floyd_warshall on a prebuilt masked USA position."""
    board, owners = positions("usa", 1)
    matrix = ttr.to_csr(board, owners[0], players=PLAYERS)

    def run():
        for _ in range(YARDSTICKS_PER_ROUND):
            csgraph.floyd_warshall(matrix)

    return Reference("per yardstick", run, YARDSTICKS_PER_ROUND)


class Measure:
    """Each method returns what the job returned, for the benchmark to check.

    In an untimed run the job runs once and no figure is taken.
    """

    def __init__(self, benchmark, record):
        self._benchmark = benchmark
        self._record = record

    def speed(self, title, job, items, *, at_least=None, against=None, peer=None):
        """Items done in the time of one yardstick, or of one item of `against`.

        With `peer`, the job is that library's way to do our benchmark of the same title.
        """
        reference = against or yardstick()
        result, ratio, seconds = self._alternate(job, items, reference, ROUNDS, warm_up=True)
        if self._benchmark.enabled:
            figure = Figure(title, ratio, reference.phrase, duration(seconds), peer)
            if at_least is not None:
                figure = figure._replace(target=f"at least {at_least:g}", met=ratio >= at_least)
            self._record(figure)
        return result

    def wait(self, title, job, *, under, rounds, warm_up=True):
        """A job that a person waits for, with a target in seconds."""
        result, _, seconds = self._alternate(job, 1, yardstick(), rounds, warm_up)
        if self._benchmark.enabled:
            target = f"under {under:g} s"
            self._record(Figure(title, each=duration(seconds), target=target, met=seconds < under))
        return result

    def memory(self, title, job, *, under):
        """The peak of what a job allocates beyond the array that it returns, in MB."""
        if not self._benchmark.enabled:
            return self._benchmark(job)
        job()
        tracemalloc.start()
        try:
            result = self._benchmark.pedantic(job)
            extra = (tracemalloc.get_traced_memory()[1] - result.nbytes) / 1e6
        finally:
            tracemalloc.stop()
        self._record(Figure(title, extra, "MB", target=f"under {under:g} MB", met=extra < under))
        return result

    def _alternate(self, job, items, reference, rounds, warm_up):
        """The job's result, its median ratio to the reference, and its median time per item."""
        if not self._benchmark.enabled:
            reference.run()
            return self._benchmark(job), None, None
        theirs = []

        def time_reference():
            start = time.perf_counter()
            reference.run()
            theirs.append((time.perf_counter() - start) / reference.items)

        result = self._benchmark.pedantic(
            job, setup=time_reference, rounds=rounds, warmup_rounds=int(warm_up)
        )
        ours = [seconds / items for seconds in self._benchmark.stats.stats.data]
        ratio = statistics.median(a / b for a, b in zip(theirs[-rounds:], ours, strict=True))
        self._benchmark.extra_info["ratio"] = ratio
        return result, ratio, statistics.median(ours)
