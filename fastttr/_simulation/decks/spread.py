"""How far apart the win rates of a deck's tickets lie, and how much of that is chance."""

from __future__ import annotations

import math
import statistics
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._simulation.intervals import Estimate, Z
from fastttr._simulation.study.study import Study


@dataclass(frozen=True)
class Spread(Result):
    """How much the win rates of the tickets' holders differ. All figures are shares of 1.

    Attributes
    ----------
    deviation : float
        The standard deviation of the win rates, over the tickets that were ever kept.
    noise : float
        About the deviation that perfectly fair tickets would show in this many games.
    beyond_noise : float
        An estimate of the deviation in endless games: the root of `deviation**2 - noise**2`.
    lowest, highest : float
        The extreme win rates. Noise pushes them apart too.
    win_rates : tuple of Estimate or None
        For each ticket, how often its holder wins. It is None if nobody kept the ticket.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> spread = ttr.tune_tickets(usa, ["greedy", "greedy"], games=50, rounds=1).before
    >>> spread.beyond_noise <= spread.deviation, len(spread.win_rates)
    (True, 30)
    """

    deviation: float
    noise: float
    beyond_noise: float
    lowest: float
    highest: float
    win_rates: tuple[Estimate | None, ...]


class Edges(NamedTuple):
    """For each ticket, its holder's win rate less the deck's mean, and the standard error."""

    values: NDArray[np.float64]
    errors: NDArray[np.float64]

    def outliers(self) -> list[int]:
        """The tickets whose edge is more than chance, the surest first."""
        margins = np.abs(self.values) - Z * self.errors
        return [i for i in np.argsort(-margins, kind="stable").tolist() if margins[i] > 0]


def spread_of(study: Study) -> Spread:
    rates = tuple(row.holder_win_rate for row in study.tickets)
    known = [rate for rate in rates if rate is not None]
    if len(known) < 2:
        raise FastTTRError(
            f"the bots kept {counted(len(known), 'ticket')} in {counted(study.games, 'game')}, "
            "so there are no win rates to compare"
        )
    values = [rate.value for rate in known]
    deviation = statistics.stdev(values)
    noise = math.sqrt(statistics.fmean(_error(rate) ** 2 for rate in known))
    beyond_noise = math.sqrt(max(deviation**2 - noise**2, 0))
    return Spread(deviation, noise, beyond_noise, min(values), max(values), rates)


def edges_of(spread: Spread) -> Edges:
    """A ticket that nobody kept has no edge, and an infinite error."""
    mean = statistics.fmean(rate.value for rate in spread.win_rates if rate)
    values = [rate.value - mean if rate else 0 for rate in spread.win_rates]
    errors = [_error(rate) if rate else math.inf for rate in spread.win_rates]
    return Edges(np.array(values), np.array(errors))


def _error(rate: Estimate) -> float:
    return (rate.high - rate.low) / (2 * Z)
