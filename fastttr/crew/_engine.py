"""The solver behind a clock. Numba is loaded only when one is made."""

from __future__ import annotations

import functools
import importlib.util
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import checked_seconds
from fastttr._runtime.watching import clock
from fastttr.crew._cards import Card
from fastttr.crew._deal import Deal
from fastttr.crew._history import tricks_before_draw
from fastttr.crew._tasks import Task

if TYPE_CHECKING:
    from fastttr.crew._solver.turns import Turns, Win

Verdict: TypeAlias = "Win | Literal[False] | None"
"""None if time ran out."""

_INSTALL = "pip install 'fastttr[crew]'"
_FIRST_SECONDS, _GROWTH = 0.1, 6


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
        draw_after = tricks_before_draw(deal) if deal.conditions else None
        turns: Turns = self._turns_for(deal, played, draw_after, draw, self.with_sat)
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
    from fastttr.crew._solver.drafts import drafts
    from fastttr.crew._solver.passing import turns_for
    from fastttr.crew._solver.puzzle import puzzle_of
    from fastttr.crew._solver.searches import Searches

    puzzle = puzzle_of(Deal(["B1", "B2", "B3"], 0, [Task("B1", 2)]))
    searches = Searches(puzzle, next(drafts(puzzle)))
    searches.beam(1)
    searches.exhaust(1)
    return turns_for
