"""What the printed results of simulations share: short estimates, and seats in words."""

import math
from collections.abc import Iterable, Sequence

from fastttr._simulation.intervals import Estimate

MARGIN_NOTE = "± is the longer side of a 95% interval."
NO_VALUE = "–"
_PLACES = ("1st", "2nd", "3rd", "4th", "5th")


def turn_order(seat: int) -> str:
    return _PLACES[seat]


def distinct_labels(names: Iterable[str]) -> list[str]:
    """The names, with a number after any that is taken."""
    labels: list[str] = []
    for name in names:
        label, number = name, 1
        while label in labels:
            number += 1
            label = f"{name} ({number})"
        labels.append(label)
    return labels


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
