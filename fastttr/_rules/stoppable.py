"""Scoring that Ctrl-C can stop, without paying for a thread in the usual case.

Scoring does a little work even when it is halted, which is nearly always enough. So the first
attempt is made with a flag that is set already, and only a hard position goes to another thread.
"""

import math
from collections.abc import Callable

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._runtime.threads import run_rows

QUICKLY = np.ones(1, np.uint8)
"""The halt flag of a first attempt."""
SLOW_SECONDS = 1.0
"""An estimate that makes `run_rows` keep the calling thread free for Ctrl-C."""

_FEW_ROUTES = 32
_FEW_BORROWINGS = 100_000


def run_scoring(attempt: Callable[[Ints], bool]) -> None:
    """Score one position. `attempt` takes a halt flag, and says whether it finished."""

    def work(_start: int, _stop: int, halt: Ints) -> None:
        attempt(halt)

    if not attempt(QUICKLY):
        run_rows(work, 1, SLOW_SECONDS)


def may_score_slowly(board: Board) -> bool:
    """Whether one seat could own a big network, or have stations with a great many choices."""
    graph, rules = board._compiled.graph, board.rules
    # Nobody may own both routes of a double.
    lengths = graph.routes["spaces"]
    shortest = sorted(lengths[twins].min() for twins in board._routes_by_pair.values())
    most_routes = np.count_nonzero(np.cumsum(shortest) <= rules.trains)
    busiest = sorted(np.diff(graph.first_arc).tolist(), reverse=True)[: rules.stations]
    borrowings = math.prod(routes + 1 for routes in busiest)
    return bool(most_routes > _FEW_ROUTES or borrowings > _FEW_BORROWINGS)
