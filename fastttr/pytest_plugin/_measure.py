"""What the `measure` fixture gives: the ways to take one figure."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import checked_seconds, whole_number
from fastttr.pytest_plugin._report import Figure, duration
from fastttr.pytest_plugin._rounds import Reference, median_ratio, take_rounds, yardstick
from fastttr.pytest_plugin._run import Run

T = TypeVar("T")
_LEAST_ROUNDS = 11
_MOST = 10**15
_PASSES = 3


class Measure:
    """Each method returns what the job returned, for the test to check.

    A target is shown in the table, as met or missed, and fails nothing. In an untimed run, as under
    --benchmark-disable or xdist, the job runs once and no figure is taken.
    """

    def __init__(self, benchmark: Any, run: Run, board: str | None) -> None:
        self._benchmark = benchmark
        self._run = run
        self._board = board

    def speed(
        self,
        title: str,
        job: Callable[[], T],
        items: int = 1,
        *,
        at_least: float | None = None,
        against: Reference | None = None,
        peer: str | None = None,
    ) -> T:
        """The rate of a job. Its corrected time for one item is saved and compared.

        Parameters
        ----------
        title : str
        job : callable
            It takes no arguments, and is called many times. The first call is not timed.
        items : int
            The draws, games or other units of work in one call.
        at_least : float, optional
            A target for the items done in the time of one yardstick.
        against : (str, callable, int), optional
            A unit, another job and its items. The table then gives the rate against that job.
        peer : str, optional
            The job is this library's way to do the benchmark of the same title.

        Examples
        --------
        >>> def test_games(measure, fastttr_board):
        ...     job = lambda: ttr.simulate(fastttr_board, ["greedy"] * 2, 100, threads=1)
        ...     measure.speed("greedy games", job, 100, at_least=0.25)
        """
        _check(title, job)
        work = Reference(title, job, whole_number(items, "items", 1, _MOST))
        other = None if against is None else Reference(*against)
        reference = other or yardstick()
        reference.run()
        if not self._benchmark.enabled:
            return self._run.unguarded(self._benchmark, job)
        result, seconds = job(), self._run.least_seconds
        rounds = self._run.guarded(
            self._benchmark, lambda: take_rounds(work, other, _LEAST_ROUNDS, seconds)
        )
        ratio, each = median_ratio(rounds), statistics.median(each.job for each in rounds)
        figure = Figure(title, ratio, reference.phrase, duration(each), peer)
        if at_least is not None:
            figure = figure._replace(target=f"at least {at_least:.3g}", met=ratio >= at_least)
        self._record(figure._replace(change=self._run.change(self._benchmark, rounds)))
        return result

    def wait(
        self,
        title: str,
        job: Callable[[], T],
        *,
        under: float | None = None,
        rounds: int = 5,
        warm_up: bool = True,
    ) -> T:
        """The time of a long job that a person waits for. Corrected, it is saved and compared.

        Parameters
        ----------
        title : str
        job : callable
        under : float, optional
            A target in seconds.
        rounds : int
        warm_up : bool
            Whether an untimed call comes first.

        Examples
        --------
        >>> def test_study(measure, fastttr_board):
        ...     measure.wait("a study", lambda: ttr.study(fastttr_board, threads=1), under=60)
        """
        _check(title, job)
        count = whole_number(rounds, "rounds", 1, _MOST)
        under = None if under is None else checked_seconds(under, "under")
        if not self._benchmark.enabled:
            return self._run.unguarded(self._benchmark, job)
        latest = [job()] if warm_up else []

        def call() -> None:
            latest[:] = [job()]

        work = Reference(title, call, 1)
        taken = self._run.guarded(self._benchmark, lambda: take_rounds(work, None, count, 0))
        figure = _timed(title, statistics.median(each.job for each in taken), under)
        self._record(figure._replace(change=self._run.change(self._benchmark, taken)))
        return latest[0]

    def slowest(
        self, title: str, jobs: Iterable[Callable[[], T]], *, under: float | None = None
    ) -> list[T]:
        """The longest that any of the jobs takes, with a target in seconds. It is not saved.

        Each job counts at its best of a few passes, or the figure would be the system's pauses.

        Examples
        --------
        >>> def test_first_move(measure, fastttr_board):
        ...     bot, games = ttr.load_bot("planner"), [ttr.Game(fastttr_board, 2, 0)]
        ...     measure.slowest("first move", [partial(bot.act, g) for g in games], under=0.1)
        """
        jobs = list(jobs)
        _check(title, *jobs)
        under = None if under is None else checked_seconds(under, "under")
        results = self._run.unguarded(self._benchmark, lambda: [job() for job in jobs])
        if self._benchmark.enabled:
            passes = [[_seconds(job) for job in jobs] for _ in range(_PASSES)]
            self._record(_timed(title, max(map(min, *passes)), under))
        return results

    def memory(self, title: str, job: Callable[[], T], *, under: float) -> T:
        """The peak of what a job allocates beyond any array that it returns. It is not saved.

        The figure and its target are in MB.

        Examples
        --------
        >>> def test_memory(measure, real_hands):
        ...     job = lambda: ttr.ticket_costs(real_hands.board, real_hands)
        ...     measure.memory("ticket costs", job, under=50)
        """
        _check(title, job)
        if not self._benchmark.enabled:
            return self._run.unguarded(self._benchmark, job)
        job()
        tracemalloc.start()
        try:
            result = self._run.unguarded(self._benchmark, job)
            extra = (tracemalloc.get_traced_memory()[1] - getattr(result, "nbytes", 0)) / 1e6
        finally:
            tracemalloc.stop()
        self._record(Figure(title, extra, "MB", target=f"under {under:g} MB", met=extra < under))
        return result

    def _record(self, figure: Figure) -> None:
        title = figure.title if self._board is None else f"{figure.title} [{self._board}]"
        self._run.figures.append(figure._replace(title=title))


def _check(title: object, *jobs: object) -> None:
    if not isinstance(title, str):
        raise FastTTRError(f"a title must come first, then the job, not {quoted(title)}")
    if not jobs:
        raise FastTTRError(f"{title}: there are no jobs")
    for job in jobs:
        if not callable(job):
            raise FastTTRError(f"{title}: a job must be a function to call, not {quoted(job)}")


def _timed(title: str, seconds: float, under: float | None) -> Figure:
    figure = Figure(title, each=duration(seconds))
    if under is None:
        return figure
    return figure._replace(target=f"under {duration(under)}", met=seconds < under)


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start
