"""Improving a network that the search is slow to prove: lift some routes, and search for the rest.

A search goes where its bound is highest, so on a hard board it finds good networks late.
"""

from collections.abc import Callable

import numpy as np

from fastttr._runtime.watching import clock
from fastttr._solvers.network.frontier import Frontier
from fastttr._solvers.network.problem import Problem, new_problem

_TRAINS_FOR_A_TRY = (6, 18)
_SECONDS_FOR_A_TRY = 0.5
_TRIES_WITHOUT_GAIN = 60


def polish(
    problem: Problem,
    search: Frontier,
    deadline: float,
    solve: Callable[[Problem, float], Frontier],
    report: Callable[[], object],
) -> None:
    """Raise `search.best`, and change `search.routes` to match."""
    rng, failures = np.random.default_rng(0), 0
    while failures < _TRIES_WITHOUT_GAIN and (left := deadline - clock()) > 0:
        trains = min(problem.trains, int(rng.integers(*_TRAINS_FOR_A_TRY)))
        shuffled, weights = (
            rng.permutation(problem.route_ids[search.routes]),
            problem.weights.copy(),
        )
        kept = shuffled[weights[shuffled].cumsum() <= problem.trains - trains]
        trains = min(problem.trains - int(weights[kept].sum()), max(_TRAINS_FOR_A_TRY))
        weights[kept] = 0
        rest = new_problem(problem.board, weights, problem.objective, trains)
        found = solve(rest, min(left, _SECONDS_FOR_A_TRY))
        score = rest.earned + found.best - problem.earned
        failures = 0 if score > search.best else failures + 1
        if score > search.best:
            claims = [*kept, *rest.route_ids[found.routes]]
            search.best, search.routes = score, np.flatnonzero(np.isin(problem.route_ids, claims))
        report()
