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

LEAST_ROUNDS = 21
LEAST_SECONDS = 0.8
YARDSTICKS_PER_ROUND = 100
PASSES = 3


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
        if not self._benchmark.enabled:
            reference.run()
            return self._benchmark(job)
        job()
        one_round = _seconds(reference.run) + _seconds(job)
        rounds = max(LEAST_ROUNDS, int(LEAST_SECONDS / one_round))
        result, ratio, seconds = self._alternate(job, items, reference, rounds)
        figure = Figure(title, ratio, reference.phrase, duration(seconds), peer)
        if at_least is not None:
            figure = figure._replace(target=f"at least {at_least:.3g}", met=ratio >= at_least)
        self._record(figure)
        return result

    def wait(self, title, job, *, under, rounds, warm_up=True):
        """A job that a person waits for, with a target in seconds."""
        if not self._benchmark.enabled:
            return self._benchmark(job)
        if warm_up:
            job()
        result, _, seconds = self._alternate(job, 1, yardstick(), rounds)
        target = f"under {under:g} s"
        self._record(Figure(title, each=duration(seconds), target=target, met=seconds < under))
        return result

    def slowest(self, title, jobs, *, under):
        """The longest that any of the jobs takes, with a target in seconds.

        Each job counts at its best of a few passes, or the figure would be the system's pauses.
        """
        results = self._benchmark.pedantic(lambda: [job() for job in jobs])
        if self._benchmark.enabled:
            passes = [[_seconds(job) for job in jobs] for _ in range(PASSES)]
            seconds, target = max(map(min, *passes)), f"under {duration(under)}"
            self._record(Figure(title, each=duration(seconds), target=target, met=seconds < under))
        return results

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

    def _alternate(self, job, items, reference, rounds):
        """The job's result, its median ratio to the reference, and its median time per item."""
        theirs = []

        def time_reference():
            theirs.append(_seconds(reference.run) / reference.items)

        result = self._benchmark.pedantic(job, setup=time_reference, rounds=rounds)
        ours = [seconds / items for seconds in self._benchmark.stats.stats.data]
        ratios = [a / b for a, b in zip(theirs, ours, strict=True)]
        self._benchmark.extra_info["rounds"] = list(zip(theirs, ratios, strict=True))
        return result, statistics.median(ratios), statistics.median(ours)


def _seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start
