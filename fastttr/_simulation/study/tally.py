"""Running sums of a study's counts, and the estimates that they give.

All are Python integers, so the way that games fall into chunks cannot change a bit of the result.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._simulation.intervals import (
    Estimate,
    ShareSums,
    Sums,
    grouped_mean,
    grouped_share,
    mean,
)
from fastttr._simulation.study.counts import MEANS, STYLE_MEANS, Counts, Figure, Setup

K = TypeVar("K")


@dataclass
class Tally:
    games: int = 0
    sums: dict[Figure, Any] = field(default_factory=dict)
    """For each figure, [the fields of ShareSums, rows]."""
    scores: Counter[int] = field(default_factory=Counter)
    """How many players ended on each score."""
    score_squares: Counter[int] = field(default_factory=Counter)
    """For each score, the sum over games of the square of that number."""
    winning_scores: Counter[int] = field(default_factory=Counter)

    def count(self, counts: Counts, scores: Ints) -> None:
        """Take in a block of games."""
        sums = {
            figure: np.array([_sums(x), _sums(y), products(x, x), products(y, y), products(x, y)])
            for figure, (x, y) in counts.items()
        }
        add_sums(self.sums, sums)
        self.games += len(scores)
        self.scores.update(scores.ravel().tolist())
        self.winning_scores.update(scores.max(axis=1).tolist())
        for column in scores.T:
            self.score_squares.update(scores[scores == column[:, None]].tolist())

    def add(self, other: "Tally") -> None:
        self.games += other.games
        add_sums(self.sums, other.sums)
        self.scores.update(other.scores)
        self.score_squares.update(other.score_squares)
        self.winning_scores.update(other.winning_scores)

    def sums_of(self, figure: Figure, row: int) -> ShareSums:
        return ShareSums(*self.sums[figure][:, row])

    def estimate(self, figure: Figure, row: int) -> Estimate | None:
        """None if there was no trial, as for the completion of a ticket that nobody kept."""
        sums = self.sums_of(figure, row)
        if figure in MEANS:
            return mean(Sums(self.games, sums.hits, sums.hit_squares), sums.trials // self.games)
        if not sums.trials:
            return None
        return grouped_mean(sums) if figure in STYLE_MEANS else grouped_share(sums)

    def estimates(self, table: str, row: int) -> dict[str, Any]:
        """Those of a row, by column."""
        return {f[1]: self.estimate(f, row) for f in self.sums if f[0] == table}


def tally_games(setup: Setup, start: int, stop: int, halt: Ints) -> Tally:
    tally = Tally()
    for counts, scores in setup.play(start, stop, halt):
        tally.count(counts, scores)
    return tally


def add_sums(totals: dict[K, Any], more: dict[K, Any]) -> None:
    for key, sums in more.items():
        totals[key] = totals.get(key, 0) + sums


def products(x: Ints, y: Ints) -> Any:
    """The sum of x * y down each column."""
    if len(x) * _largest(x) * _largest(y) < 2**63:
        return np.einsum("gr,gr->r", x, y).astype(object)
    return (x.astype(object) * y.astype(object)).sum(axis=0)


def _sums(x: Ints) -> Any:
    return x.sum(axis=0).astype(object)


def _largest(x: Ints) -> int:
    return max(int(x.max(initial=0)), -int(x.min(initial=0)))
