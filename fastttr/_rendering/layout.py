"""The geometry of a board: where its cities go, and the curve and the spaces of each route.

A point is a complex number, in pixels, with y pointing down.
"""

import cmath
import math
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._board.board import Board
from fastttr._rendering.palette import BOARDS_KEPT, sites_of

Array: TypeAlias = NDArray[Any]

CAR = 37.0
"""The length of a car and the gap after it."""
CAR_WIDTH = 9.0
LANE = 13.5
"""From the middle of a route to the middle of its twin."""
_CITY_ROOM = 14.0
"""Routes stop this far from a city's centre."""
_MOST_CARS = 12
"""A longer route is drawn as one bar, with its length written on it."""

_CAR_GAP = 4.8
_USUAL_CARS = 4
_CITY_DISTANCE = 104.0
_ROUTE_DISTANCE = 54.0
_STEPS = 150
_STEPS_PER_SIDE_CHECK = 3
_LONGEST_STEP = 6.0
_PIVOTS = 30
_MOST_EXTENT = 60_000.0
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

# Tidying compares everything with everything, so bigger boards go without.
_TIDY_CITIES = 200
_TIDY_PAIRS = 400
_BENDS = np.array([0, *(side * step * 0.04 for step in range(1, 9) for side in (1, -1))])
_ALONG = np.linspace(0, 1, 17)
_PASSES = 3
_SPAN_PER_LETTER = 19.0
_LETTERS_PER_BADGE = 4
_MOST_STRETCH = 1.8


class Layout(NamedTuple):
    cities: Array
    tracks: Array
    """A row of evenly spaced points for each route, from one city's edge to the other's."""
    tidy: bool


@lru_cache(maxsize=BOARDS_KEPT)
def lay_out(board: Board) -> Layout:
    groups = list(board._routes_by_pair.values())
    ends = np.array([(min(pair), max(pair)) for pair in board._routes_by_pair])
    wanted = _spans(np.array([max(board.routes[i].length for i in ids) for ids in groups]))
    tidy = len(board.cities) <= _TIDY_CITIES and len(groups) <= _TIDY_PAIRS
    cities = _place_cities(board, ends, wanted, tidy)
    stretch = _stretch(board, wanted)
    cities, wanted = cities * stretch, wanted * stretch
    lanes = np.array([len(ids) for ids in groups])
    bends = _choose_bends(cities, ends, wanted, lanes) if tidy else np.zeros(len(ends))
    curves = _arcs(cities[ends[:, 0]], cities[ends[:, 1]], bends)
    sideways = 1j * _unit(np.gradient(curves, axis=1))
    group = np.empty(len(board.routes), np.int64)
    shift = np.empty(len(board.routes))
    for index, ids in enumerate(groups):
        for lane, route in enumerate(ids):
            group[route], shift[route] = index, (lane - (len(ids) - 1) / 2) * LANE
    return Layout(cities, curves[group] + sideways[group] * shift[:, None], tidy)


def _stretch(board: Board, wanted: Array) -> float:
    """How much to enlarge a map with long names and short routes, which the names would hide."""
    sites = sites_of(board)
    badges = np.mean([bool(site.attraction) + len(site.badges) for site in sites])
    letters = np.mean([len(str(site.name)) for site in sites]) + _LETTERS_PER_BADGE * badges
    return float(np.clip(letters * _SPAN_PER_LETTER / wanted.mean(), 1, _MOST_STRETCH))


def _arcs(a: Array, b: Array, bends: Array) -> Array:
    """Circular arcs whose middles stand off the chord by `bends` times its length."""
    half_angle = 2 * np.arctan(2 * np.where(bends == 0, 1e-6, bends))[..., None]
    chord = (b - a)[..., None]
    length = np.abs(chord) * half_angle / np.sin(half_angle)
    trim = _CITY_ROOM / np.maximum(length, 3 * _CITY_ROOM)
    along = trim + (1 - 2 * trim) * _ALONG
    turn = np.expm1(2j * half_angle * along) / np.expm1(2j * half_angle)
    arcs: Array = a[..., None] + chord * turn
    return arcs


def _choose_bends(cities: Array, ends: Array, wanted: Array, lanes: Array) -> Array:
    """Bend each route in turn to fit its cars, and to keep clear of cities and other routes."""
    options = _arcs(cities[ends[:, :1]], cities[ends[:, 1:]], _BENDS)
    lengths = np.abs(np.diff(options)).sum(axis=2) + 2 * _CITY_ROOM
    costs = 60 * np.abs(_BENDS) + 1200 * (lengths / wanted[:, None] - 1) ** 2
    half_widths = lanes * LANE / 2
    for index, pair in enumerate(ends):
        gaps = np.abs(options[index, :, :, None] - np.delete(cities, pair))
        costs[index] += (np.maximum(half_widths[index] + 22 - gaps, 0) ** 2).sum(axis=(1, 2))
    chosen = np.zeros(len(ends), np.int64)
    every = np.arange(len(ends))
    for _ in range(_PASSES):
        for index, arcs in enumerate(options):
            points = options[every, chosen]
            near = np.abs(points - arcs[0].mean()) < lengths[index, 0] / 2 + 2 * LANE
            near[index] = False
            room = half_widths[index] + half_widths[near.nonzero()[0]] + 5
            overlap = np.maximum(room - np.abs(arcs[:, :, None] - points[near]), 0)
            chosen[index] = (costs[index] + 0.06 * (overlap**2).sum(axis=(1, 2))).argmin()
    bends: Array = _BENDS[chosen]
    return bends


def _points_along(track: Array, fractions: Array) -> Array:
    points: Array = np.interp(fractions, np.linspace(0, 1, len(track)), track)
    return points


class Track:
    """A route's curve, cut into the spaces for its cars, whatever its colour or its owner."""

    def __init__(self, points: Array, length: int) -> None:
        span = float(np.abs(np.diff(points)).sum())
        self.length = length
        self.is_countable = length <= _MOST_CARS and span / length > CAR_WIDTH + _CAR_GAP
        self.line = _line(points)
        self.middle = complex(points[len(points) // 2])
        count = length if self.is_countable else 1
        # Square caps add half a car's width at each end, and give the outline all four sides.
        inset = (CAR_WIDTH + _CAR_GAP) / 2 / max(span, CAR_WIDTH + _CAR_GAP + 1)
        starts = np.arange(count) / count
        backs = _points_along(points, starts + inset)
        fronts = _points_along(points, starts + 1 / count - inset)
        self.cars = "".join(f"M{xy(a)} {xy(b)}" for a, b in zip(backs, fronts, strict=True))
        middles = (backs + fronts) / 2
        if count == 1:
            self.cars = _line(_points_along(points, np.linspace(inset, 1 - inset, 9)))
            middles = _points_along(points, np.array([0.5 if self.is_countable else 0.25]))
        # Each space's middle, and the turn that lays a mark along it.
        self.spaces = list(zip(middles.tolist(), map(_upright, _unit(fronts - backs)), strict=True))


def xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def _line(points: Array) -> str:
    return "M" + " ".join(map(xy, points.tolist()))


def _upright(way: complex) -> str:
    """A mark is never upside down."""
    return f" rotate({math.degrees(cmath.phase(way if way.real >= 0 else -way)):.0f})"


def _spans(lengths: Array) -> Array:
    """How far apart the ends of routes of these lengths should be."""
    cars = lengths / max(1.0, float(np.median(lengths)) / _USUAL_CARS)
    wanted: Array = np.clip(cars, 1.3, _MOST_CARS) * CAR + 2 * _CITY_ROOM
    return wanted


def _place_cities(board: Board, ends: Array, wanted: Array, tidy: bool) -> Array:
    """A point for each city. `ends` are the pairs of cities to keep `wanted` apart."""
    count = len(board.cities)
    points = _given(board, ends, wanted)
    if points is None:
        points = _from_distances(count, ends, wanted, tidy)
    if not tidy:
        return points
    # Cities on one spot, or on one line, need a direction in which to part.
    points = points + np.exp(1j * _GOLDEN_ANGLE * np.arange(count))
    return _relax(points, ends, wanted)


def _given(board: Board, ends: Array, wanted: Array) -> Array | None:
    if board.coordinates is None:
        return None
    x, y = np.array(board.coordinates).T
    if board.geographic:
        if np.ptp(x % 360) < np.ptp(x) - 1:  # The board lies across the date line.
            x = x % 360
        x = (x - x.mean()) * np.cos(np.radians((y + y.mean()) / 2))
    points: Array = x - 1j * y
    points -= points.mean()
    apart = np.abs(points[ends[:, 0]] - points[ends[:, 1]]).sum()
    if apart < 1e-100:
        return None
    return points * float(min(wanted.sum() / apart, _MOST_EXTENT / np.abs(points).max()))


def _from_distances(count: int, ends: Array, wanted: Array, tidy: bool) -> Array:
    """Pivot scaling (Brandes and Pich), then stress majorisation if the board is small."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    a, b = ends.T.astype(np.int32)
    graph = csr_array((wanted, (a, b)), shape=(count, count))
    pivots = np.linspace(0, count - 1, count if tidy else min(count, _PIVOTS)).astype(np.int32)
    distance = dijkstra(graph, directed=False, indices=pivots).T
    joined = np.isfinite(distance)
    distance[~joined] = max(distance[joined].max(), _CITY_DISTANCE * math.sqrt(count))
    squares = distance**2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(squares.T @ squares)[1][:, [-1, -2]]
    axes *= np.sign(axes[np.abs(axes).round(9).argmax(axis=0), [0, 1]])
    x, y = (squares @ axes).T
    if not tidy:
        return _on_grid(x, y, float(np.median(wanted)))
    points: Array = (x + 1j * y) * distance.max() / np.ptp(x)
    points += np.exp(1j * _GOLDEN_ANGLE * np.arange(count))
    weight = (1 - np.eye(count)) / np.maximum(distance, 1) ** 2
    for _ in range(_STEPS):
        goals = points + distance * _unit(points[:, None] - points)
        points = (points + (weight * goals).sum(axis=1) / weight.sum(axis=1)) / 2
    return points


def _on_grid(x: Array, y: Array, spacing: float) -> Array:
    """A cell for each city, in the order of x and y, so that no two cities meet."""
    rows = math.isqrt(len(x))
    column = x.argsort(kind="stable").argsort() // rows
    row = np.lexsort((y, column)).argsort() % rows
    points: Array = (column + 1j * row) * max(spacing, _CITY_DISTANCE)
    return points


def _unit(vectors: Array) -> Array:
    units: Array = vectors / np.maximum(np.abs(vectors), 1e-9)
    return units


def _on_wrong_side(points: Array, a: Array, b: Array, foreign: Array) -> Array:
    """For each city and route, whether at least two, and half, of the city's routes cross it."""
    side = np.sign(((points[:, None] - points[a]) * (points[b] - points[a]).conj()).imag) * foreign
    straddles = side[a] * side[b] < 0
    crossing, crossed = (straddles & straddles.T).nonzero()
    crossings = np.zeros(foreign.shape)
    np.add.at(crossings, (a[crossing], crossed), 1)
    np.add.at(crossings, (b[crossing], crossed), 1)
    wrong_side: Array = crossings >= np.maximum((~foreign).sum(axis=1, keepdims=True) / 2, 2)
    return wrong_side


def _relax(start: Array, ends: Array, wanted: Array) -> Array:
    """Pull routes towards their lengths, and push cities off each other and off routes."""
    a, b = ends.T
    points = start.copy()
    cities = np.arange(len(points))[:, None]
    foreign = (cities != a) & (cities != b)
    for step in range(_STEPS):
        if step % _STEPS_PER_SIDE_CHECK == 0:
            wrong_side = _on_wrong_side(points, a, b, foreign)
        chords = points[b] - points[a]
        slack = np.abs(chords) - wanted
        # A route with too little room can bend, so it pushes less than a stretched one pulls.
        pull = _unit(chords) * slack * np.where((slack < 0) & (wanted > 5 * CAR), 0.5, 1.0)
        apart = points[:, None] - points
        force = (_unit(apart) * np.maximum(_CITY_DISTANCE - np.abs(apart), 0)).sum(axis=1)
        offsets = points[:, None] - points[a]
        along = np.clip((offsets * chords.conj()).real / (np.abs(chords) ** 2 + 1e-9), 0, 1)
        away = offsets - along * chords
        push = 2.5 * _unit(away) * np.maximum(_ROUTE_DISTANCE - np.abs(away), 0) * foreign
        push = np.where(
            wrong_side & (np.abs(away) < _CITY_DISTANCE), -2 * _CITY_DISTANCE * _unit(away), push
        )
        force += push.sum(axis=1) + 0.03 * (start - points)
        np.add.at(force, a, pull - (push * (1 - along)).sum(axis=0))
        np.add.at(force, b, -pull - (push * along).sum(axis=0))
        limit = _LONGEST_STEP * (1 - step / _STEPS)
        points += _unit(force) * np.minimum(0.12 * np.abs(force), limit)
    return points
