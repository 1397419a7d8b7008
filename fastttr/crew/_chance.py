"""The share of random draws after which a mission can be won."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

from fastttr._base.results import Result
from fastttr.crew._text import Printed

_Z_95 = 1.959964


@dataclass(frozen=True)
class Chance(Printed, Result):
    """The verdicts after random draws: after all that are `possible`, or after a sample of them.

    Examples
    --------
    >>> print(ttr.crew.Chance(won=6, lost=2, undecided=0, possible=8))
    Exactly 6 of the 8 draws can be won (75.0%).
    """

    won: int
    lost: int
    undecided: int
    possible: int

    @property
    def tried(self) -> int:
        """How many draws were solved, or ran out of time."""
        return self.won + self.lost + self.undecided

    @property
    def exact(self) -> bool:
        """Whether every possible draw has a verdict."""
        return self.won + self.lost == self.possible

    @property
    def share(self) -> float | None:
        """The share of the decided draws that can be won, if any is decided."""
        return self.won / (self.won + self.lost) if self.won + self.lost else None

    @property
    def interval(self) -> tuple[float, float]:
        """For a sample, Wilson's 95% interval. It holds however undecided draws would turn out."""
        if self.tried == self.possible:
            return self.won / self.possible, (self.won + self.undecided) / self.possible
        return wilson_interval(self.won, self.lost, self.tried)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        derived = {"share": self.share, "exact": self.exact, "interval": list(self.interval)}
        return super().to_dict() | derived

    def _lines(self) -> list[str]:
        if self.exact:
            won = f"{self.won:,} of the {self.possible:,} draws"
            return [f"Exactly {won} can be won ({self.share:.1%})."]
        low, high = self.interval
        undecided = f", and {self.undecided:,} are undecided" if self.undecided else ""
        if self.tried == self.possible:
            tried, share = f"all {self.possible:,} draws", f"between {low:.1%} and {high:.1%}"
        else:
            tried = f"a sample of {self.tried:,} of the {self.possible:,} draws"
            share = f"95% interval: {low:.1%} to {high:.1%}"
        return [f"Of {tried}, {self.won:,} can be won{undecided} ({share})."]


def wilson_interval(won: int, lost: int, trials: int) -> tuple[float, float]:
    """Widened to hold however the other trials would turn out."""
    return _at_least(won, trials), 1 - _at_least(lost, trials)


def _at_least(hits: int, trials: int) -> float:
    """The lower end of Wilson's score interval."""
    if not hits:
        return 0.0
    spread = _Z_95 * sqrt(hits * (trials - hits) / trials + _Z_95**2 / 4)
    return (hits + _Z_95**2 / 2 - spread) / (trials + _Z_95**2)
