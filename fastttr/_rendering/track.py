"""A route's curve, cut into the spaces for its cars."""

import cmath
import math

import numpy as np

from fastttr._rendering.layout import points_along
from fastttr._rendering.places import MOST_CARS, Array, unit

CAR_WIDTH = 9.0
_CAR_GAP = 4.8


class Track:
    """SVG paths and points, which do not depend on the route's colour or its owner."""

    def __init__(self, points: Array, length: int) -> None:
        span = float(np.abs(np.diff(points)).sum())
        self.length = length
        self.is_countable = length <= MOST_CARS and span / length > CAR_WIDTH + _CAR_GAP
        self.line = _line(points)
        self.middle = complex(points[len(points) // 2])
        count = length if self.is_countable else 1
        # Square caps add half a car's width at each end, and give the outline all four sides.
        inset = (CAR_WIDTH + _CAR_GAP) / 2 / max(span, CAR_WIDTH + _CAR_GAP + 1)
        starts = np.arange(count) / count
        backs = points_along(points, starts + inset)
        fronts = points_along(points, starts + 1 / count - inset)
        self.cars = "".join(f"M{xy(a)} {xy(b)}" for a, b in zip(backs, fronts, strict=True))
        middles = (backs + fronts) / 2
        if count == 1:
            self.cars = _line(points_along(points, np.linspace(inset, 1 - inset, 9)))
            middles = points_along(points, np.array([0.5 if self.is_countable else 0.25]))
        # Each space's middle, and the turn that lays a mark along it.
        self.spaces = list(zip(middles.tolist(), map(_upright, unit(fronts - backs)), strict=True))


def xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def _line(points: Array) -> str:
    return "M" + " ".join(map(xy, points.tolist()))


def _upright(way: complex) -> str:
    """A mark is never upside down."""
    return f" rotate({math.degrees(cmath.phase(way if way.real >= 0 else -way)):.0f})"
