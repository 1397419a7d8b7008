"""How often a mission can be won, with all hands known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import wrapped
from fastttr._base.values import whole_number
from fastttr.crew._missions import MAX_SEED, deal
from fastttr.crew._solution import widened_interval
from fastttr.crew._solve import solve

_MAX_DEALS = 1_000_000


@dataclass(frozen=True)
class Verdicts(Result):
    """The verdicts of random deals. `undecided_seeds` lets `deal` make the open cases again.

    Examples
    --------
    >>> verdicts = ttr.crew.Verdicts(solvable=90, unsolvable=10)
    >>> print(verdicts)
    Can be won: 90.0% (95% interval: 82.6% to 94.5%).
    Deals: 90 solvable, 10 unsolvable, 0 undecided.
    """

    solvable: int
    unsolvable: int
    undecided_seeds: tuple[int, ...] = ()
    note: str = ""

    _DERIVED = ("deals", "undecided", "rate", "interval")

    @property
    def undecided(self) -> int:
        """How many deals had no verdict within the time limit."""
        return len(self.undecided_seeds)

    @property
    def deals(self) -> int:
        """How many deals were tried."""
        return self.solvable + self.unsolvable + self.undecided

    @property
    def rate(self) -> float | None:
        """The solvable share of the decided deals, if there are any."""
        decided = self.solvable + self.unsolvable
        return self.solvable / decided if decided else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, widened to hold however the undecided deals would turn out."""
        return widened_interval(self.solvable, self.unsolvable, self.deals)

    def __str__(self) -> str:
        low, high = self.interval
        rate = "unknown" if self.rate is None else f"{self.rate:.1%}"
        if self.undecided and self.rate is not None:
            rate += " of the decided deals"
        lines = [
            f"Can be won: {rate} (95% interval: {low:.1%} to {high:.1%}).",
            f"Deals: {self.solvable:,} solvable, {self.unsolvable:,} unsolvable, "
            f"{self.undecided:,} undecided.",
        ]
        if self.undecided:
            lines.append("The interval allows for either verdict on the undecided deals.")
        if self.note:
            lines.append(f"Undecided: {self.note}.")
        return "\n".join(map(wrapped, lines))


def estimate(
    players: int,
    tasks: int | None = None,
    seed: int = 0,
    *,
    tokens: Sequence[str] = (),
    mission: int | None = None,
    assigned: bool = False,
    deals: int = 1000,
    time_limit: float = 60,
    progress: Callable[[int, int], object] | None = None,
) -> Verdicts:
    """Solve random deals, as `deal` makes them, and count how many can be won.

    In mission 12, each deal gets one random draw, after the solver's draft and first trick.

    Parameters
    ----------
    seed : int
        Deal `i` has the seed `1_000_000 * seed + i`, so two seeds share no deal.
    deals : int
        From 1 to a million.
    time_limit : float
        In seconds, for each deal.
    progress : callable, optional
        Is called with the deals done and the deals in all.
    players, tasks, tokens, mission, assigned
        As for `deal`.

    Returns
    -------
    Verdicts

    Raises
    ------
    FastTTRError
        For what `deal` refuses, or a number out of range.

    Examples
    --------
    >>> verdicts = ttr.crew.estimate(players=4, mission=1, deals=10)
    >>> verdicts.deals, verdicts.undecided
    (10, 0)
    """
    deals = whole_number(deals, "the number of deals", 1, _MAX_DEALS)
    first = _MAX_DEALS * whole_number(seed, "the seed", 0, MAX_SEED // _MAX_DEALS - 1)
    if progress is not None and not callable(progress):
        raise FastTTRError(f"progress must be a function, not {quoted(progress)}")
    solvable, undecided, note = 0, [], ""
    for done, each in enumerate(range(first, first + deals), 1):
        dealt = deal(players, tasks, each, tokens=tokens, mission=mission, assigned=assigned)
        solution = solve(dealt, time_limit, draws=1)
        chance = solution.chance
        if solution.solvable is None or (chance and chance.undecided):
            undecided.append(each)
            note = solution.note
        elif solution.solvable and not (chance and chance.lost):
            solvable += 1
        if progress:
            progress(done, deals)
    return Verdicts(solvable, deals - solvable - len(undecided), tuple(undecided), note)
