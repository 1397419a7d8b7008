"""The geometry of a board: its cities' points, and the curve of each route."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fastttr._board.board import Board
from fastttr._rendering.places import CITY_ROOM, Array, place_cities, spans, unit
from fastttr._rendering.sites import BOARDS_KEPT, sites_of

LANE = 13.5
"""From the middle of a route to the middle of its twin."""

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
    wanted = spans(np.array([max(board.routes[i].length for i in ids) for ids in groups]))
    tidy = len(board.cities) <= _TIDY_CITIES and len(groups) <= _TIDY_PAIRS
    cities = place_cities(board, ends, wanted, tidy)
    stretch = _stretch(board, wanted)
    cities, wanted = cities * stretch, wanted * stretch
    lanes = np.array([len(ids) for ids in groups])
    bends = _choose_bends(cities, ends, wanted, lanes) if tidy else np.zeros(len(ends))
    curves = _arcs(cities[ends[:, 0]], cities[ends[:, 1]], bends)
    sideways = 1j * unit(np.gradient(curves, axis=1))
    group = np.empty(len(board.routes), np.int64)
    shift = np.empty(len(board.routes))
    for index, ids in enumerate(groups):
        for lane, route in enumerate(ids):
            group[route], shift[route] = index, (lane - (len(ids) - 1) / 2) * LANE
    return Layout(cities, curves[group] + sideways[group] * shift[:, None], tidy)


def _stretch(board: Board, wanted: Array) -> float:
    """How much to enlarge a map with long names and short routes, which the names would hide."""
    sites = sites_of(board)
    badges = np.mean([bool(site.attraction) + bool(site.passengers) for site in sites])
    letters = np.mean([len(str(site.name)) for site in sites]) + _LETTERS_PER_BADGE * badges
    return float(np.clip(letters * _SPAN_PER_LETTER / wanted.mean(), 1, _MOST_STRETCH))


def _arcs(a: Array, b: Array, bends: Array) -> Array:
    """Circular arcs whose middles stand off the chord by `bends` times its length."""
    half_angle = 2 * np.arctan(2 * np.where(bends == 0, 1e-6, bends))[..., None]
    chord = (b - a)[..., None]
    length = np.abs(chord) * half_angle / np.sin(half_angle)
    trim = CITY_ROOM / np.maximum(length, 3 * CITY_ROOM)
    along = trim + (1 - 2 * trim) * _ALONG
    turn = np.expm1(2j * half_angle * along) / np.expm1(2j * half_angle)
    arcs: Array = a[..., None] + chord * turn
    return arcs


def _choose_bends(cities: Array, ends: Array, wanted: Array, lanes: Array) -> Array:
    """Bend each route in turn to fit its cars, and to keep clear of cities and other routes."""
    options = _arcs(cities[ends[:, :1]], cities[ends[:, 1:]], _BENDS)
    lengths = np.abs(np.diff(options)).sum(axis=2) + 2 * CITY_ROOM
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


def points_along(track: Array, fractions: Array) -> Array:
    points: Array = np.interp(fractions, np.linspace(0, 1, len(track)), track)
    return points
