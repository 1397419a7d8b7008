"""Where the cities go. A point is a complex number, in pixels, with y pointing down."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._board.board import Board

Array: TypeAlias = NDArray[Any]

CAR = 37.0
"""The length of a car and the gap after it."""
CITY_ROOM = 14.0
"""Routes stop this far from a city's centre."""
MOST_CARS = 12
"""A longer route is drawn as one bar, with its length written on it."""

_USUAL_CARS = 4
_CITY_DISTANCE = 104.0
_ROUTE_DISTANCE = 54.0
_STEPS = 150
_STEPS_PER_SIDE_CHECK = 3
_LONGEST_STEP = 6.0
_PIVOTS = 30
_MOST_EXTENT = 60_000.0
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def spans(lengths: Array) -> Array:
    """How far apart the ends of routes of these lengths should be."""
    cars = lengths / max(1.0, float(np.median(lengths)) / _USUAL_CARS)
    wanted: Array = np.clip(cars, 1.3, MOST_CARS) * CAR + 2 * CITY_ROOM
    return wanted


def place_cities(board: Board, ends: Array, wanted: Array, tidy: bool) -> Array:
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
        goals = points + distance * unit(points[:, None] - points)
        points = (points + (weight * goals).sum(axis=1) / weight.sum(axis=1)) / 2
    return points


def _on_grid(x: Array, y: Array, spacing: float) -> Array:
    """A cell for each city, in the order of x and y, so that no two cities meet."""
    rows = math.isqrt(len(x))
    column = x.argsort(kind="stable").argsort() // rows
    row = np.lexsort((y, column)).argsort() % rows
    points: Array = (column + 1j * row) * max(spacing, _CITY_DISTANCE)
    return points


def unit(vectors: Array) -> Array:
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
        pull = unit(chords) * slack * np.where((slack < 0) & (wanted > 5 * CAR), 0.5, 1.0)
        apart = points[:, None] - points
        force = (unit(apart) * np.maximum(_CITY_DISTANCE - np.abs(apart), 0)).sum(axis=1)
        offsets = points[:, None] - points[a]
        along = np.clip((offsets * chords.conj()).real / (np.abs(chords) ** 2 + 1e-9), 0, 1)
        away = offsets - along * chords
        push = 2.5 * unit(away) * np.maximum(_ROUTE_DISTANCE - np.abs(away), 0) * foreign
        push = np.where(
            wrong_side & (np.abs(away) < _CITY_DISTANCE), -2 * _CITY_DISTANCE * unit(away), push
        )
        force += push.sum(axis=1) + 0.03 * (start - points)
        np.add.at(force, a, pull - (push * (1 - along)).sum(axis=0))
        np.add.at(force, b, -pull - (push * along).sum(axis=0))
        limit = _LONGEST_STEP * (1 - step / _STEPS)
        points += unit(force) * np.minimum(0.12 * np.abs(force), limit)
    return points
