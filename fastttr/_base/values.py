"""Single values: checks on numbers, seconds and yes-or-no, and how sure a share is."""

import math
import numbers
import operator
import sys
from typing import Any

from fastttr._base.errors import FastTTRError, quoted

Z = 1.959963984540054
"""95% of a normal distribution lies within this many deviations of its mean."""


def whole_number(value: Any, what: str, low: int, high: int) -> int:
    """`value` as an int, if it is an integer from `low` to `high`."""
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or not low <= number <= high:
        raise FastTTRError(
            f"{what} must be a whole number from {low:,} to {high:,}, not {quoted(value)}"
        )
    return number


def checked_seconds(value: Any, what: str = "time_limit") -> float:
    """`value` as a float, if it is a number of seconds. It may be 0, or infinite."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not value >= 0:  # type: ignore[operator]
        raise FastTTRError(f"{what} must be a number of seconds, 0 or more, not {quoted(value)}")
    return float(min(value, sys.float_info.max))  # type: ignore[arg-type]


def without_point_zero(value: Any) -> Any:
    """3 for 3.0: tables and arrays often hold whole numbers as floats."""
    if type(value) is int or isinstance(value, numbers.Integral):
        return value
    if isinstance(value, numbers.Real) and float(value).is_integer():
        return int(float(value))
    return value


def yes_or_no(value: Any, what: str) -> bool:
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise FastTTRError(f"{what} must be true or false, not {quoted(value)}")
    return bool(value)


def wilson(share: float, trials: float) -> tuple[float, float]:
    """The ends of Wilson's 95% interval, for a share of that many independent trials."""
    pull = Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return 0.0 if share == 0 else centre - margin, 1.0 if share == 1 else centre + margin
