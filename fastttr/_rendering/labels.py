"""Where the cities' names go: clear of each other, of cities, and if possible of routes."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from fastttr._rendering.layout import LANE, Array, Layout
from fastttr._rendering.palette import FONT_SIZE

_MARKER_RADIUS = 17.0
"""No city's marker reaches further, even with a station and a ticket's ring."""

_HALF_HEIGHT = FONT_SIZE * 0.55
_DIRECTIONS = np.exp(-2j * np.pi * np.arange(24) / 24)
_REACHES = np.array([0.0, 5.0, 11.0, 18.0, 27.0, 38.0])
_REACH = np.repeat(_REACHES, len(_DIRECTIONS))
_WAY = np.tile(_DIRECTIONS, len(_REACHES))
_MOST_PASSES = 8
_BETWEEN_LABELS = 8 + 1j
_RIVAL_ROOM = 42.0
_CLEARLY_NEARER, _JUST_NEARER = 1.6, 1.4
_COLLISION = 1e5


class Labels:
    """The places of one board's labels. A label is a box, of the width that it is given.

    The bare names are placed once. When tickets' letters widen some of them, only those move, with
    any that are then in their way.
    """

    def __init__(self, layout: Layout, widths: tuple[float, ...], notes: Array) -> None:
        """`notes` are the points at which routes have text of their own."""
        self._layout = layout
        self._obstacles = np.concatenate([layout.cities, notes])
        self._options = lru_cache(maxsize=1024)(self._rate_options)
        self.place = lru_cache(maxsize=32)(self._place)
        self._halves = _halves(widths)
        self._centres = layout.cities - 1j * (_MARKER_RADIUS + FONT_SIZE)
        if layout.tidy:
            for city, half in enumerate(self._halves):
                options, costs = self._options(city, half)
                self._centres[city] = options[costs.argmin()]
            self._settle(self._centres, self._halves, range(len(widths)))

    def _place(self, widths: tuple[float, ...]) -> tuple[Array, Array]:
        """The centre of each label, and the way from there to a corner of its box."""
        centres, halves = self._centres.copy(), _halves(widths)
        if self._layout.tidy:
            self._settle(centres, halves, np.flatnonzero(halves != self._halves).tolist())
        return centres, halves

    def _settle(self, centres: Array, halves: Array, moving: Iterable[int]) -> None:
        """Move some labels to their best places, and then any that collide, until none does."""
        for _ in range(_MOST_PASSES):
            for city in moving:
                options, costs = self._options(city, halves[city])
                clash = _depth(options, centres, halves + halves[city] + _BETWEEN_LABELS)
                clash[:, city] = 0
                centres[city] = options[(costs + _COLLISION * np.sqrt(clash).sum(1)).argmin()]
            clash = _depth(centres, centres, halves + halves[:, None] + _BETWEEN_LABELS)
            np.fill_diagonal(clash, 0)
            moving = np.flatnonzero(clash.any(axis=1)).tolist()
            if not moving:
                return

    def _rate_options(self, city: int, half: complex) -> tuple[Array, Array]:
        """The places that a label could take, and how bad each is, whatever the others do."""
        cities, tracks, _ = self._layout
        options = cities[city] + _WAY * (_MARKER_RADIUS + 0.5 + _REACH)
        options += half.real * np.clip(1.6 * _WAY.real, -1, 1)
        options += 1j * half.imag * np.clip(1.6 * _WAY.imag, -1, 1)
        track = tracks.ravel()
        share = np.abs(tracks[:, 1] - tracks[:, 0]).repeat(tracks.shape[1])
        near = np.abs(track - cities[city]) < 2 * half.real + _REACHES[-1] + 3 * LANE
        covered = _depth(options, track[near], half + LANE / 2 * (1 + 1j))
        costs = 0.28 * covered @ share[near] + 1.3 * _REACH
        gaps = _gaps(options, self._obstacles, half)
        costs += _COLLISION * np.sqrt(np.maximum(_MARKER_RADIUS - gaps, 0)).sum(axis=1)
        # A name must not seem to belong to another city.
        others = np.delete(cities, city)
        costs += 5 * _depth(options, others, half + _RIVAL_ROOM * (1 + 1j)).sum(axis=1)
        rival = np.delete(gaps[:, : len(cities)], city, axis=1).min(axis=1, initial=np.inf)
        costs += 40 * np.maximum(_CLEARLY_NEARER * gaps[:, city] - rival, 0)
        # Where it is crowded, that matters more than the room round a route's badge.
        costs += _COLLISION * np.maximum(_JUST_NEARER * gaps[:, city] - rival, 0)
        return options, costs


def _halves(widths: tuple[float, ...]) -> Array:
    halves: Array = np.array(widths) / 2 + complex(1, _HALF_HEIGHT)
    return halves


def _gaps(centres: Array, points: Array, half: complex) -> Array:
    """How far each point lies outside the box around each centre."""
    across = np.abs(centres.real[:, None] - points.real) - half.real
    down = np.abs(centres.imag[:, None] - points.imag) - half.imag
    gaps: Array = np.hypot(np.maximum(across, 0), np.maximum(down, 0))
    return gaps


def _depth(centres: Array, points: Array, half: Array | complex) -> Array:
    """How far each point lies inside the box around each centre."""
    across = half.real - np.abs(centres.real[:, None] - points.real)
    down = half.imag - np.abs(centres.imag[:, None] - points.imag)
    depth: Array = np.maximum(np.minimum(across, down), 0)
    return depth
