"""`solve`, and its result."""

from __future__ import annotations

import functools
import importlib.util
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.lines import wrapped
from fastttr._base.text import counted
from fastttr._base.values import checked_seconds
from fastttr.crew._cards import Trick
from fastttr.crew._deal import Deal
from fastttr.crew._tasks import Task

_INSTALL = "pip install 'fastttr[crew]'"


@dataclass(frozen=True)
class Solution:
    """The verdict on a deal, with a winning line if one was found.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> print(ttr.crew.solve(deal))
    Solvable in 1 trick.
     1. Player 0 leads B9 B1 B2; player 0 takes it, fulfilling B1
    """

    solvable: bool | None
    """None if time ran out. False is proven."""
    play: tuple[Trick, ...] = ()
    """A winning line, up to the trick that fulfils the last task."""
    tasks: tuple[Task, ...] = ()
    """For that line: every task with its player, and with its token as finally placed."""
    note: str = ""
    """If the deal is undecided, what would help."""

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {
            "solvable": self.solvable,
            "play": [[str(card) for card in trick] for trick in self.play],
            "tasks": [task.to_dict() for task in self.tasks],
            "note": self.note,
        }

    def __str__(self) -> str:
        verdict, *tricks = self._lines()
        return "\n".join([wrapped(verdict), *tricks])

    def _lines(self) -> list[str]:
        """The verdict, and then each trick, wrapped."""
        if self.solvable is None:
            return [f"Undecided: {self.note}."]
        if not self.solvable:
            return ["Unsolvable: no line of play fulfils every task."]
        lines = [f"Solvable in {counted(len(self.play), 'trick')}."]
        for number, trick in enumerate(self.play, 1):
            # With tokens, because the crew may have swapped or moved those of the deal.
            done = ", ".join(
                str(Task(t.card, None, t.token)) for t in self.tasks if t.card in trick
            )
            line = f"Player {trick.leader} leads {' '.join(trick)}; player {trick.winner} takes it"
            if done:
                line += f", fulfilling {done}"
            lines.append(f"{number:>2}. {wrapped(line, indent='    ').lstrip()}")
        return lines


def solve(
    deal: Deal | Mapping[str, Any], time_limit: float = 60, *, sat: bool | None = None
) -> Solution:
    """Find a winning line, with a draft for any open tasks, or prove that there is none.

    Parameters
    ----------
    deal : Deal or dict
    time_limit : float
        In seconds, after compiling.
    sat : bool, optional
        Whether a SAT solver helps on hard deals. By default it does if it is installed.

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
    deal = deal if isinstance(deal, Deal) else Deal.from_dict(deal)
    time_limit = checked_seconds(time_limit)
    if sat is not None and not isinstance(sat, bool):
        raise FastTTRError(f"sat must be True, False or None, not {quoted(sat)}")
    if sat and not _has_sat():
        raise FastTTRError(f"the SAT solver is not installed: {_INSTALL}")
    if not deal.tasks:
        return Solution(True)
    with_sat = sat is not False and _has_sat()
    turns = _compiled_turns()(deal, with_sat)
    began = time.monotonic()
    for win in turns:
        if win:
            draft, play = win
            takers = {card: trick.winner for trick in play for card in trick}
            tasks = (
                Task(task.card, takers[task.card], task.token) if task.player is None else task
                for task in draft.tasks
            )
            return Solution(True, tuple(play), tuple(tasks))
        if time.monotonic() - began >= time_limit:
            return Solution(None, note=_advice(time_limit, with_sat))
    return Solution(False)


@functools.cache
def _has_sat() -> bool:
    return importlib.util.find_spec("pysat") is not None


@functools.cache
def _compiled_turns() -> Any:
    """Numba is loaded, and the kernels compiled, on the first call and before its clock starts."""
    from fastttr.crew._solver.drafts import drafts
    from fastttr.crew._solver.searches import Searches
    from fastttr.crew._solver.turns import take_turns

    deal = Deal(["B1", "B2", "B3"], 0, [Task("B1", 2)])
    searches = Searches(deal, drafts(deal)[0])
    searches.beam(1)
    searches.exhaust(1)
    return take_turns


def _advice(seconds: float, with_sat: bool) -> str:
    advice = f"no verdict within {seconds:g} s; allow more time"
    if with_sat:
        return advice
    return f"{advice}, or let the SAT solver help" + ("" if _has_sat() else f" ({_INSTALL})")
