"""`solve` and `distress_signal`, behind a clock. Numba is loaded only when a solver is made."""

from __future__ import annotations

import functools
import importlib.util
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import checked_seconds, whole_number
from fastttr._runtime.watching import clock
from fastttr.crew._cards import LEFT, Card, Play, Printed, Table
from fastttr.crew._check import turns_of
from fastttr.crew._deal import Deal, read_deal
from fastttr.crew._solution import Chance, Solution, handed_on, solution_of
from fastttr.crew._tasks import Task

if TYPE_CHECKING:
    from fastttr.crew._solver.turns import Turns, Win


Verdict: TypeAlias = "Win | Literal[False] | None"
"""None if time ran out."""

_INSTALL = "pip install 'fastttr[crew]'"
_FIRST_SECONDS, _GROWTH = 0.1, 6

USUAL_DRAWS, MOST_DRAWS = 30, 1_000_000


class Engine:
    def __init__(self, time_limit: float, sat: bool | None = None) -> None:
        self._limit = checked_seconds(time_limit)
        if sat is not None and not isinstance(sat, bool):
            raise FastTTRError(f"sat must be True, False or None, not {quoted(sat)}")
        if sat and not _has_sat():
            raise FastTTRError(f"the SAT solver is not installed: {_INSTALL}")
        self.with_sat = sat is not False and _has_sat()
        self._turns_for = _compiled()
        self._deadline = clock() + self._limit

    @property
    def seconds_left(self) -> float:
        return self._deadline - clock()

    @property
    def advice(self) -> str:
        advice = f"no verdict within {self._limit:g} s; allow more time"
        if self.with_sat:
            return advice
        return f"{advice}, or let the SAT solver help" + ("" if _has_sat() else f" ({_INSTALL})")

    def turns(self, deal: Deal, played: tuple[Card, ...] = (), draw: Sequence[Card] = ()) -> Turns:
        """The work on a position. If a draw is still to come, any draw that wins will do."""
        turns: Turns = self._turns_for(deal, played, draw, self.with_sat)
        return turns

    def decide(self, turns: Turns, seconds: float = math.inf) -> Verdict:
        deadline = min(self._deadline, clock() + seconds)
        for win in turns:
            if win:
                return win
            if clock() >= deadline:
                return None
        return False

    def allowances(self) -> Iterator[float]:
        """Growing seconds for each of many questions, so that a hard one holds up no easy one."""
        seconds = _FIRST_SECONDS
        while self.seconds_left > 0:
            yield seconds
            seconds *= _GROWTH

    def decide_all(self, questions: Sequence[Callable[[], Turns]]) -> list[Verdict]:
        verdicts: list[Verdict] = [None] * len(questions)
        for seconds in self.allowances():
            waiting = [i for i, verdict in enumerate(verdicts) if verdict is None]
            if not waiting:
                break
            for i in waiting:
                if self.seconds_left <= 0:
                    break
                verdicts[i] = self.decide(questions[i](), seconds if waiting[1:] else math.inf)
        return verdicts


@functools.cache
def _has_sat() -> bool:
    return importlib.util.find_spec("pysat") is not None


@functools.cache
def _compiled() -> Any:
    """The kernels compile on the first call, and before its clock starts."""
    from fastttr.crew._solver.puzzle import drafts, puzzle_of
    from fastttr.crew._solver.searches import Searches
    from fastttr.crew._solver.turns import turns_for

    puzzle = puzzle_of(Deal(["B1", "B2", "B3"], 0, [Task("B1", 2)]))
    searches = Searches(puzzle, next(drafts(puzzle)))
    searches.beam(1)
    searches.exhaust(1)
    return turns_for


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
    if not draw and deal._draw_after is not None and deal.tricks_left > deal._draw_after:
        return _solve_before_draw(engine, deal, played, draws)
    solution = _as_solution(engine, deal, engine.decide(engine.turns(deal, played, draw)))
    return replace(solution, draw=draw) if draw and solution.solvable else solution


def _as_solution(engine: Engine, deal: Deal, verdict: Verdict) -> Solution:
    if verdict:
        return solution_of(deal, verdict)
    return Solution(None, note=engine.advice) if verdict is None else Solution(False)


def _solve_before_draw(
    engine: Engine, deal: Deal, played: tuple[Card, ...], draws: int
) -> Solution:
    from fastttr.crew._solver.puzzle import puzzle_of
    from fastttr.crew._solver.turns import good_opening, sample_of_draws, with_opening

    puzzle = puzzle_of(deal, played)
    scouted = good_opening(puzzle) if engine.seconds_left > 0 else None
    win = scouted or engine.decide(engine.turns(deal, played))
    if not win:
        return _as_solution(engine, deal, win)
    # Fresh draws, because those that chose the opening would flatter it.
    sample, possible = sample_of_draws(with_opening(puzzle, win), draws, engine.with_sat)
    verdicts = engine.decide_all(sample)
    lost, undecided = verdicts.count(False), verdicts.count(None)
    chance = Chance(len(verdicts) - lost - undecided, lost, undecided, possible)
    return replace(solution_of(deal, win), chance=chance, note=engine.advice if undecided else "")


@dataclass(frozen=True)
class Rescue(Printed):
    """Whether the distress signal rescues a deal, and how.

    Attributes
    ----------
    needed : bool | None
        Whether the deal is lost without it. None if that is undecided.
    rescued : bool | None
        Whether the deal can be won with it. False if it is not needed, and None if undecided.
    solution : Solution
        For the deal after the signal, if that rescues it; and otherwise for the deal as it is.
    direction : str | None
        "left", which is to the next player, or "right".
    cards : tuple[Card, ...]
        The card that each player passes.
    deal : Deal | None
        The deal after the signal.
    note : str

    Examples
    --------
    >>> print(ttr.crew.Rescue(needed=True, rescued=False, solution=ttr.crew.Solution(False)))
    The deal is lost, and no distress signal rescues it.
    """

    needed: bool | None
    rescued: bool | None
    solution: Solution
    direction: str | None = None
    cards: tuple[Card, ...] = ()
    deal: Deal | None = None
    note: str = ""

    def _lines(self) -> list[str]:
        if self.needed is False:
            return ["The deal needs no distress signal.", *self.solution._lines()]
        if self.rescued:
            first = "rescues the deal." if self.needed else "wins, but may not be needed."
            passing = f"To the {self.direction}, {handed_on(self.cards, 'passes')}."
            return [f"The distress signal {first}", passing, *self.solution._lines()]
        if self.rescued is False and self.needed:
            return ["The deal is lost, and no distress signal rescues it."]
        known = "The deal is lost without a distress signal. " * bool(self.needed)
        known += "No distress signal wins the deal. " * (self.rescued is False)
        return [f"{known}Undecided: {self.note}."]


def distress_signal(deal: Deal | Mapping[str, Any], time_limit: float = 60) -> Rescue:
    """Find whether a lost deal can be won if each player first passes a colour card to a neighbour.

    Parameters
    ----------
    deal : Deal or dict
        Before play. Open tasks and roles are chosen together with the cards.
    time_limit : float
        In seconds, after compiling. The deal as it is gets up to half.

    Returns
    -------
    Rescue

    Raises
    ------
    FastTTRError
        For a bad deal, or one with cards on the table.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B1", "B2", "B9"], 0, [ttr.crew.Task("B1", 0)])
    >>> rescue = ttr.crew.distress_signal(deal)
    >>> rescue.rescued, rescue.direction, rescue.cards
    (True, 'left', ('B1', 'B2', 'B9'))
    """
    deal = read_deal(deal)
    if deal.table:
        raise FastTTRError("the distress signal comes before play, but cards are on the table")
    engine = Engine(time_limit)
    from fastttr.crew._solver.turns import some_signal

    verdict = engine.decide(engine.turns(deal), engine.seconds_left / 2)
    plain, needed = _as_solution(engine, deal, verdict), None if verdict is None else not verdict
    if verdict:
        return Rescue(False, False, plain)
    win = engine.decide(some_signal(deal, engine.with_sat))
    note = engine.advice if win is None or needed is None else ""
    if not win:
        return Rescue(needed, win, plain, note=note)
    table = Table(deal.hands, deal.leader)
    table.pass_on(win.signal, win.direction, "the signal")
    after = replace(deal, hands=tuple(map(tuple, table.hands)))
    direction = "left" if win.direction == LEFT else "right"
    return Rescue(needed, True, solution_of(after, win), direction, win.signal, after, note)
