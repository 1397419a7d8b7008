"""`solve`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from fastttr._base.values import whole_number
from fastttr.crew._cards import Card
from fastttr.crew._chance import Chance
from fastttr.crew._deal import Deal, read_deal
from fastttr.crew._engine import Engine, Verdict
from fastttr.crew._history import tricks_before_draw, turns_of
from fastttr.crew._solution import Solution, solution_of
from fastttr.crew._table import Play

USUAL_DRAWS, MOST_DRAWS = 30, 1_000_000


def solve(
    deal: Deal | Mapping[str, Any],
    time_limit: float = 60,
    *,
    sat: bool | None = None,
    play: Play = (),
    draw: Iterable[str] | None = None,
    draws: int = USUAL_DRAWS,
) -> Solution:
    """Find a winning line, with a draft for any open tasks and roles, or prove that there is none.

    Parameters
    ----------
    deal : Deal or dict
    time_limit : float
        In seconds, after compiling.
    sat : bool, optional
        Whether a SAT solver helps on hard deals. By default it does if it is installed.
    play : sequence of tricks
        Those played so far, each from the lead on. The last may be unfinished. The line begins
        with them.
    draw : cards, optional
        Once the play has reached the `Draw`, the card that each player lost.
    draws : int
        For a deal with a `Draw`, how many to sample. If no more are possible, the share is exact.

    Returns
    -------
    Solution
        Its `solvable` is None if time ran out.

    Raises
    ------
    FastTTRError
        For a bad deal, play or limit, or if `sat` is True and the solver is not installed.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> ttr.crew.solve(deal).play
    (Trick('B9 B1 B2', leader=0, winner=0),)
    """
    deal, draws = read_deal(deal), whole_number(draws, "draws", 1, MOST_DRAWS)
    engine = Engine(time_limit, sat)
    if play == () and draw is None:
        return solve_from(engine, deal, (), (), draws)
    turn = turns_of(deal, play, draw)[-1]
    return solve_from(engine, deal, turn.played, turn.draw, draws)


def solve_from(
    engine: Engine, deal: Deal, played: tuple[Card, ...], draw: tuple[Card, ...], draws: int
) -> Solution:
    if not (deal.tasks or deal.conditions or deal.roles):
        return Solution(True)
    draw_after = tricks_before_draw(deal) if deal.conditions and not draw else None
    if draw_after is not None and deal.tricks_left > draw_after:
        return _solve_before_draw(engine, deal, played, draw_after, draws)
    solution = as_solution(engine, deal, engine.decide(engine.turns(deal, played, draw)))
    return replace(solution, draw=draw) if draw and solution.solvable else solution


def as_solution(engine: Engine, deal: Deal, verdict: Verdict) -> Solution:
    if verdict:
        return solution_of(deal, verdict)
    return Solution(None, note=engine.advice) if verdict is None else Solution(False)


def _solve_before_draw(
    engine: Engine, deal: Deal, played: tuple[Card, ...], after: int, draws: int
) -> Solution:
    from fastttr.crew._solver.passing import good_opening, sample_of_draws, with_opening
    from fastttr.crew._solver.puzzle import puzzle_of

    puzzle = puzzle_of(deal, played)
    scouted = good_opening(puzzle, after) if engine.seconds_left > 0 else None
    win = scouted or engine.decide(engine.turns(deal, played))
    if not win:
        return as_solution(engine, deal, win)
    # Fresh draws, because those that chose the opening would flatter it.
    sample, possible = sample_of_draws(with_opening(puzzle, win, after), draws, engine.with_sat)
    verdicts = engine.decide_all(sample)
    lost, undecided = verdicts.count(False), verdicts.count(None)
    chance = Chance(len(verdicts) - lost - undecided, lost, undecided, possible)
    return replace(solution_of(deal, win), chance=chance, note=engine.advice if undecided else "")
