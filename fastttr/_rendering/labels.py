"""Where the cities' names go: clear of each other, of cities, and if possible of routes."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from fastttr._rendering.layout import LANE, Layout
from fastttr._rendering.places import CITY_ROOM, Array

FONT_SIZE = 14.0

_DIRECTIONS = np.exp(-2j * np.pi * np.arange(24) / 24)
_REACHES = np.array([0.0, 5.0, 11.0, 18.0, 27.0, 38.0])
_PASSES = 2
_DOT = 11.0
_RIVAL_ROOM = 42.0
_CLEARLY_NEARER = 1.6
# Widths in bold Arial, as shares of the font's size, rounded up.
_WIDTHS = {
    **dict.fromkeys("iljI.,' ", 0.29),
    **dict.fromkeys("frt[]()-", 0.38),
    **dict.fromkeys("aceksvxyz0123456789", 0.57),
    **dict.fromkeys("mwMW@%…", 0.95),
}


def text_width(text: str, size: float = FONT_SIZE) -> float:
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    return _WIDTHS.get(letter, 0.75 if letter.isupper() else 0.62)


def place_labels(
    layout: Layout, texts: Sequence[str], padding: Array | float = 0.0
) -> tuple[Array, Array]:
    """The centre of each label, and the way from there to a corner of its padded box."""
    cities = layout.cities
    halves = np.array([complex(text_width(text) / 2 + 1, FONT_SIZE * 0.55) for text in texts])
    halves += padding / 2
    if not layout.tidy:
        return cities - 1j * (CITY_ROOM + FONT_SIZE), halves
    reach = np.repeat(_REACHES, len(_DIRECTIONS))
    way = np.tile(_DIRECTIONS, len(_REACHES))
    corner = np.clip(1.6 * way.real, -1, 1), np.clip(1.6 * way.imag, -1, 1)
    options = cities[:, None] + way * (CITY_ROOM - 1 + reach)
    options += halves.real[:, None] * corner[0] + 1j * halves.imag[:, None] * corner[1]
    track = layout.tracks.ravel()
    share = np.abs(layout.tracks[:, 1] - layout.tracks[:, 0]).repeat(layout.tracks.shape[1])
    costs = np.empty(options.shape)
    for city, half in enumerate(halves):
        near = np.abs(track - cities[city]) < 2 * half.real + _REACHES[-1] + 3 * LANE
        covered = _depth(options[city], track[near], half + LANE / 2 * (1 + 1j))
        costs[city] = 0.28 * covered @ share[near] + 1.3 * reach
        costs[city] += 500 * _depth(options[city], cities, half + _DOT * (1 + 1j)).sum(axis=1)
        # A name must not seem to belong to another city.
        others = np.delete(cities, city)
        costs[city] += 5 * _depth(options[city], others, half + _RIVAL_ROOM * (1 + 1j)).sum(axis=1)
        gaps = _gaps(options[city], cities, half)
        rival = np.delete(gaps, city, axis=1).min(axis=1, initial=np.inf)
        costs[city] += 40 * np.maximum(_CLEARLY_NEARER * gaps[:, city] - rival, 0)
    centres: Array = options[np.arange(len(cities)), costs.argmin(axis=1)]
    for _ in range(_PASSES):
        for city, half in enumerate(halves):
            clash = _depth(options[city], centres, halves + half + (6 + 1j))
            clash[:, city] = 0
            centres[city] = options[city, (costs[city] + 1000 * np.sqrt(clash).sum(1)).argmin()]
    return centres, halves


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
