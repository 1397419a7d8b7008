"""Timing a job in turns with the yardstick."""

import functools
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from scipy.sparse import csgraph

import fastttr as ttr
from fastttr.pytest_plugin._workloads import PLAYERS

USUAL_YARDSTICK = 40e-6
"""Saved times are those of a machine on which the yardstick takes this many seconds."""
_YARDSTICKS_PER_CALL = 10
_SHORTEST_TURN = 0.1
"""Many of the system's time slices, so that each turn gets the same share of a busy core."""
_LONGEST_MATCHED_TURN = 0.25


class Reference(NamedTuple):
    """Something to time. One call of `run` does `items` units of work."""

    phrase: str
    run: Callable[[], object]
    items: int


class Round(NamedTuple):
    """The seconds for one item of each."""

    job: float
    yardstick: float
    reference: float

    @property
    def corrected(self) -> float:
        return self.job / self.yardstick * USUAL_YARDSTICK


@functools.cache
def yardstick() -> Reference:
    """One csgraph.floyd_warshall on a prebuilt masked USA position."""
    board = ttr.load_board("usa")
    matrix = ttr.to_csr(board, ttr.random_positions(board, 1, seed=0)[0], players=PLAYERS)

    def run() -> None:
        for _ in range(_YARDSTICKS_PER_CALL):
            csgraph.floyd_warshall(matrix)

    run()
    return Reference("per yardstick", run, _YARDSTICKS_PER_CALL)


def take_rounds(
    job: Reference, against: Reference | None, count: int, seconds: float
) -> list[Round]:
    """At least `count` rounds, for at least `seconds`.

    The yardstick's turn is as long as the job's. On a busy machine a shorter one would often slip
    through between two interruptions, while the job never did.
    """
    rounds: list[Round] = []
    end = time.perf_counter() + seconds
    while len(rounds) < count or time.perf_counter() < end:
        ours, length = _turn(job, _SHORTEST_TURN)
        length = min(length, _LONGEST_MATCHED_TURN)
        usual, _ = _turn(yardstick(), length)
        theirs = usual if against is None else _turn(against, length)[0]
        rounds.append(Round(ours, usual, theirs))
    return rounds


def median_ratio(rounds: list[Round]) -> float:
    """The job's items in the time of one of the reference's."""
    return statistics.median(each.reference / each.job for each in rounds)


def _turn(work: Reference, at_least: float) -> tuple[float, float]:
    """The seconds for one item, and for the whole turn."""
    calls, length, start = 0, 0.0, time.perf_counter()
    while length < at_least:
        work.run()
        calls += 1
        length = time.perf_counter() - start
    return length / (calls * work.items), length
