"""`solve`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from math import prod
from typing import Any

from fastttr._base.values import whole_number
from fastttr.crew._chance import Chance
from fastttr.crew._deal import Deal, read_deal
from fastttr.crew._engine import Engine, Verdict
from fastttr.crew._history import tricks_before_draw
from fastttr.crew._solution import Solution, solution_of

MOST_DRAWS = 1_000_000


def solve(
    deal: Deal | Mapping[str, Any],
    time_limit: float = 60,
    *,
    sat: bool | None = None,
    draws: int = 30,
) -> Solution:
    """Find a winning line, with a draft for any open tasks and roles, or prove that there is none.

    Parameters
    ----------
    deal : Deal or dict
    time_limit : float
        In seconds, after compiling.
    sat : bool, optional
        Whether a SAT solver helps on hard deals. By default it does if it is installed.
    draws : int
        For a deal with a `Draw`, how many to sample. If no more are possible, the share is exact.

    Returns
    -------
    Solution
        Its `solvable` is None if time ran out.

    Raises
    ------
    FastTTRError
        For a bad deal or limit, or if `sat` is True and the solver is not installed.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> ttr.crew.solve(deal).play
    (Trick('B9 B1 B2', leader=0, winner=0),)
    """
    deal, draws = read_deal(deal), whole_number(draws, "draws", 1, MOST_DRAWS)
    engine = Engine(time_limit, sat)
    if not (deal.tasks or deal.conditions or deal.roles):
        return Solution(True)
    draw_after = tricks_before_draw(deal) if deal.conditions else None
    if draw_after is not None and deal.tricks_left > draw_after:
        return _solve_with_draw(engine, deal, draw_after, draws)
    return as_solution(engine, deal, engine.decide(engine.turns(deal)))


def as_solution(engine: Engine, deal: Deal, verdict: Verdict) -> Solution:
    if verdict:
        return solution_of(deal, verdict)
    return Solution(None, note=engine.advice) if verdict is None else Solution(False)


def _solve_with_draw(engine: Engine, deal: Deal, after: int, most: int) -> Solution:
    from fastttr.crew._solver.passing import draws, good_opening, unplayed, with_opening
    from fastttr.crew._solver.puzzle import puzzle_of
    from fastttr.crew._solver.turns import take_turns

    puzzle = puzzle_of(deal)
    scouted = good_opening(puzzle, after) if engine.seconds_left > 0 else None
    win = scouted or engine.decide(engine.turns(deal))
    if not win:
        return as_solution(engine, deal, win)
    # Fresh draws, because those that chose the opening would flatter it.
    opening = with_opening(puzzle, win, after)
    sample = islice(draws(opening, "sample"), most)
    verdicts = engine.decide_all([partial(take_turns, d, engine.with_sat) for d, _ in sample])
    lost, undecided = verdicts.count(False), verdicts.count(None)
    possible = prod(map(len, unplayed(opening)))
    chance = Chance(len(verdicts) - lost - undecided, lost, undecided, possible)
    return replace(solution_of(deal, win), chance=chance, note=engine.advice if undecided else "")
