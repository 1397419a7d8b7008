"""The distress signal."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr.crew._cards import LEFT, Card, Printed, Table
from fastttr.crew._check import tricks_before_draw
from fastttr.crew._deal import Deal, read_deal
from fastttr.crew._solution import Solution, handed_on
from fastttr.crew._solve import Engine, as_solution


@dataclass(frozen=True)
class Rescue(Printed, Result):
    """Whether the distress signal rescues a deal, and how.

    Examples
    --------
    >>> print(ttr.crew.Rescue(needed=True, rescued=False, solution=ttr.crew.Solution(False)))
    The deal is lost, and no distress signal rescues it.
    """

    needed: bool | None
    """Whether the deal is lost without it. None if that is undecided."""
    rescued: bool | None
    """Whether the deal can be won with it. False if it is not needed, and None if undecided."""
    solution: Solution
    """For the deal after the signal, if that rescues it; and otherwise for the deal as it is."""
    direction: str | None = None
    """"left", which is to the next player, or "right"."""
    cards: tuple[Card, ...] = ()
    """The card that each player passes."""
    deal: Deal | None = None
    """The deal after the signal."""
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
    plain, needed = as_solution(engine, deal, verdict), None if verdict is None else not verdict
    if verdict:
        return Rescue(False, False, plain)
    win = engine.decide(some_signal(deal, tricks_before_draw(deal), engine.with_sat))
    note = engine.advice if win is None or needed is None else ""
    if not win:
        return Rescue(needed, win, plain, note=note)
    table = Table(deal.hands, deal.leader)
    table.pass_on(win.signal, win.direction, "the signal")
    after = replace(deal, hands=tuple(map(tuple, table.hands)))
    direction = "left" if win.direction == LEFT else "right"
    return Rescue(needed, True, as_solution(engine, after, win), direction, win.signal, after, note)
