"""95% intervals from running sums, and how results put them in words.

The sums are Python integers, which neither round nor overflow. So they come out the same however
the samples were divided among workers, and so does everything computed from them.
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.values import Z, wilson

MARGIN_NOTE = "± is the longer side of a 95% interval."
NO_VALUE = "–"
_PLACES = ("1st", "2nd", "3rd", "4th", "5th")


@dataclass(frozen=True)
class Estimate(Result):
    """A value and its 95% interval. An end that the sample cannot bound is infinite.

    Attributes
    ----------
    value : float
    low, high : float
        The ends of the interval.

    Examples
    --------
    >>> result = ttr.arena(ttr.load_board("usa"), ["greedy", "random"], deals=10)
    >>> score = result.entrants[0].mean_score
    >>> score.low < score.value < score.high
    True
    >>> print(ttr.Estimate(12.0, 10.5, 13.5))
    12.0 (10.5 to 13.5)
    """

    value: float
    low: float
    high: float
    _is_share: bool = field(default=False, repr=False, compare=False)
    _is_difference: bool = field(default=False, repr=False, compare=False)

    def __str__(self) -> str:
        scale, unit = (100, "%") if self._is_share else (1, "")
        style = "+z.1f" if self._is_difference else "z.1f"
        value, low, high = (format(scale * x, style) for x in (self.value, self.low, self.high))
        if math.isinf(self.high - self.low):
            return f"{value}{unit} (no interval)"
        return f"{value}{unit} ({low} to {high})"

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, with None for an infinite end."""
        return {name: x if math.isfinite(x) else None for name, x in super().to_dict().items()}


def estimate_columns(name: str, estimates: list[Any], missing: Any) -> dict[str, list[Any]]:
    """The columns NAME, NAME_low and NAME_high, with `missing` where an estimate is None."""
    parts = {name: "value", f"{name}_low": "low", f"{name}_high": "high"}
    return {key: [getattr(e, part, missing) for e in estimates] for key, part in parts.items()}


class _Addable:
    def __add__(self, other: Self) -> Self:
        return type(self)(*map(operator.add, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class Sums(_Addable):
    """Of one integer from each independent sample. Add them with `+`."""

    count: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        row = _exact(values)
        return cls(len(row), int(row.sum()), int(row @ row))


@dataclass(frozen=True)
class ShareSums(_Addable):
    """Of the hits and the trials in each independent sample. Add them with `+`."""

    hits: int = 0
    trials: int = 0
    hit_squares: int = 0
    trial_squares: int = 0
    products: int = 0

    @classmethod
    def of(cls, hits: ArrayLike, trials: ArrayLike) -> Self:
        """`trials` may be one number for every sample."""
        x, y = map(_exact, np.broadcast_arrays(hits, trials))
        return cls(*map(int, (x.sum(), y.sum(), x @ x, y @ y, x @ y)))

    @property
    def residuals(self) -> int:
        """The sum of the squares by which samples miss the overall rate, times trials squared."""
        return (
            self.hit_squares * self.trials**2
            - 2 * self.products * self.hits * self.trials
            + self.trial_squares * self.hits**2
        )

    @property
    def groups(self) -> float:
        """How many samples they are worth: fewer than there are, if their sizes differ."""
        return self.trials**2 / self.trial_squares


def mean(sums: Sums, scale: int = 1) -> Estimate:
    """Student's interval for the mean of one or more samples, each divided by `scale`."""
    count = sums.count
    value = sums.total / (count * scale)
    if count == 1:
        return Estimate(value, -math.inf, math.inf)
    return _student(value, math.sqrt(_scatter(sums, scale) / (count - 1) / count), count)


def grouped_mean(sums: ShareSums) -> Estimate:
    """The mean of values that come in groups of unequal size, by the delta method.

    `hits` is a group's total and `trials` its size. There must be a value.
    """
    value, groups = sums.hits / sums.trials, sums.groups
    if groups < 2:
        return Estimate(value, -math.inf, math.inf)
    error = math.sqrt(sums.residuals * groups / (groups - 1)) / sums.trials**2
    return _student(value, error, groups)


def _student(value: float, error: float, samples: float) -> Estimate:
    from scipy.special import stdtrit

    margin = float(stdtrit(samples - 1, 0.975)) * error
    return Estimate(value, value - margin, value + margin)


def grouped_share(sums: ShareSums) -> Estimate:
    """For trials that come in correlated groups, such as a deal's games. There must be a trial.

    It is Wilson's interval for the number of independent trials that would vary as much as the
    groups do. A few imagined all-or-nothing groups keep a small or uniform sample from looking
    certain. For groups of at most one trial it is Wilson's own.
    """
    hits, trials, groups = sums.hits, sums.trials, sums.groups
    spread = 1.0  # The variance, as a part of what all-or-nothing groups would have.
    if 0 < hits < trials:
        spread = sums.residuals / (sums.trial_squares * hits * (trials - hits))
        spread = (groups * spread + Z**2) / (groups + Z**2)
    return Estimate(hits / trials, *wilson(hits / trials, groups / spread), True)


def difference(first: Estimate, second: Estimate, correlation: float = 0) -> Estimate:
    """`first` less `second`: Newcombe's way to join two intervals, whose errors may correlate."""

    def joined(a: float, b: float) -> float:
        if not correlation or math.isinf(a + b):
            return math.hypot(a, b)
        return math.sqrt(max(0.0, a * a + b * b - 2 * correlation * a * b))

    value = first.value - second.value
    below = joined(first.value - first.low, second.high - second.value)
    above = joined(first.high - first.value, second.value - second.low)
    return Estimate(value, value - below, value + above, first._is_share, True)


def paired_difference(gaps: Sums, scale: int = 1) -> Estimate:
    """The difference of two means, from the gap between them in each sample."""
    gap = mean(gaps, scale)
    return Estimate(gap.value, gap.low, gap.high, False, True)


def paired_share_difference(gaps: Sums, scale: int = 1) -> Estimate:
    """The difference of two shares, from gaps that lie between `-scale` and `scale`.

    This is Bonett and Price's interval, which imagines one more sample at each extreme.
    """
    padded = gaps + Sums.of([-scale, scale])
    value, centre = (sums.total / (sums.count * scale) for sums in (gaps, padded))
    margin = Z * math.sqrt(_scatter(padded, scale)) / padded.count
    low, high = min(value, centre - margin), max(value, centre + margin)
    return Estimate(value, max(low, -1.0), min(high, 1.0), True, True)


def _scatter(sums: Sums, scale: int) -> float:
    """The sum of the squared distances from the mean."""
    return (sums.count * sums.squares - sums.total**2) / (sums.count * scale**2)


def products(x: Ints, y: Ints) -> Any:
    """The sum of x * y down each column, as Python integers."""
    if len(x) * _largest(x) * _largest(y) < 2**63:
        return np.einsum("gr,gr->r", x, y).astype(object)
    return (x.astype(object) * y.astype(object)).sum(axis=0)


def _exact(values: ArrayLike) -> Any:
    """A row whose sums of products cannot overflow."""
    row = np.asarray(values, np.int64).ravel()
    return row if len(row) * _largest(row) ** 2 < 2**63 else row.astype(object)


def _largest(x: Ints) -> int:
    return max(int(x.max(initial=0)), -int(x.min(initial=0)))


# In words


def turn_order(seat: int) -> str:
    return _PLACES[seat]


def value_text(estimate: Estimate | None) -> str:
    if estimate is None:
        return NO_VALUE
    style = "+z.1" if estimate._is_difference else "z.1"
    return format(estimate.value, style + ("%" if estimate._is_share else "f"))


def margin_text(estimate: Estimate | None) -> str:
    """In the units of the value. It is ±? where the games are too few for an interval."""
    if estimate is None:
        return ""
    margin = max(estimate.value - estimate.low, estimate.high - estimate.value)
    if math.isinf(margin):
        return "±?"
    return f"±{100 * margin if estimate._is_share else margin:.1f}"


def brief(estimate: Estimate) -> str:
    return f"{value_text(estimate)} {margin_text(estimate)}"


def brief_column(estimates: Sequence[Estimate | None]) -> list[str]:
    """Cells whose values line up when they are aligned to the right."""
    margins = [margin_text(estimate) for estimate in estimates]
    width = max(map(len, margins), default=0)
    return [f"{value_text(e)} {m:<{width}}" for e, m in zip(estimates, margins, strict=True)]
