"""The pieces of the game as SVG elements, for the map and its legend alike."""

import cmath
import math
from html import escape

import numpy as np

from fastttr._board.constants import FREE
from fastttr._rendering.labels import FONT_SIZE
from fastttr._rendering.layout import points_along
from fastttr._rendering.palette import INK, OWNER_COLORS, PAPER, PLAN
from fastttr._rendering.places import MOST_CARS, Array, unit

# The outlines of `OWNER_MARKS`, which no font is then needed for.
_MARKS = (
    "M-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0",
    "M0-4.2 4.3 3.3H-4.3z",
    "M-3-3h6v6h-6z",
    "M0-4.5 4.2 0 0 4.5-4.2 0z",
    "M0-4.8 1.3-1.5 4.8-1.3 2.1 1 3 4.3 0 2.4-3 4.3-2.1 1-4.8-1.3-1.3-1.5z",
    "M-4-2.6-2.6-4 0-1.4 2.6-4 4-2.6 1.4 0 4 2.6 2.6 4 0 1.4-2.6 4-4 2.6-1.4 0z",
)
_LOCOMOTIVE = (
    "M-7-3.8h5.5v2.4h4.5v-2.4h2.2v2.4h1.3v2l1.5 1.6h-2.4a1.6 1.6 0 0 1-3.2 0h-1"
    "a1.6 1.6 0 0 1-3.2 0h-1a1.6 1.6 0 0 1-3.2 0h-.5v-4.8h-.5z"
)
_HOUSE = "M0-13 12-3H9V9H-9V-3H-12z"
_CAR_WIDTH = 9.0
_CAR_GAP = 4.8


def xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def text(
    words: str, at: complex, anchor: str = "start", size: float = FONT_SIZE, more: str = ""
) -> str:
    """A line of text whose middle is level with `at`."""
    return (
        f'<text x="{at.real:.1f}" y="{at.imag + 0.35 * size:.1f}" text-anchor="{anchor}" '
        f'font-size="{size:g}"{more}>{escape(words)}</text>'
    )


def label(words: str, at: complex, size: float = FONT_SIZE) -> str:
    """Centred text with a rim of paper, which keeps it readable over a route."""
    rim = f' stroke="{PAPER}" stroke-width="4" stroke-linejoin="round" aria-hidden="true"'
    return text(words, at, "middle", size, rim) + text(words, at, "middle", size)


def stroke(path: str, color: str, width: float, more: str = "") -> str:
    return f'<path d="{path}" fill="none" stroke="{color}" stroke-width="{width:g}"{more}/>'


def _stamp(outline: str, at: complex, color: str, more: str = "") -> str:
    return f'<path d="{outline}" transform="translate({xy(at)}){more}" fill="{color}"/>'


def _line(track: Array) -> str:
    return "M" + " ".join(map(xy, track.tolist()))


def band(track: Array, color: str, width: float) -> str:
    return stroke(_line(track), color, width, ' stroke-linecap="round"')


def plan_band(track: Array) -> str:
    return band(track, INK, 23) + band(track, PLAN, 20)


def route(
    track: Array,
    length: int,
    color: str,
    owner: int = FREE,
    tunnel: bool = False,
    locomotives: int = 0,
) -> str:
    """A row of spaces in `color`, or a train of the owner's cars."""
    span = float(np.abs(np.diff(track)).sum())
    countable = length <= MOST_CARS and span / length > _CAR_WIDTH + _CAR_GAP
    count = length if countable else 1
    # Square caps add half a car's width at each end, and give the outline all four sides.
    inset = (_CAR_WIDTH + _CAR_GAP) / 2 / max(span, _CAR_WIDTH + _CAR_GAP + 1)
    starts = np.arange(count) / count
    backs = points_along(track, starts + inset)
    fronts = points_along(track, starts + 1 / count - inset)
    cars = "".join(f"M{xy(a)} {xy(b)}" for a, b in zip(backs, fronts, strict=True))
    middles = (backs + fronts) / 2
    if count == 1:
        cars = _line(points_along(track, np.linspace(inset, 1 - inset, 9)))
        middles = points_along(track, np.array([0.5 if countable else 0.25]))
    square = ' stroke-linecap="square"'
    parts = [stroke(_line(track), INK, 17, ' stroke-dasharray="3 3.6"')] if tunnel else []
    if owner != FREE:
        parts.append(stroke(_line(track), INK, 13))
        parts.append(stroke(cars, OWNER_COLORS[owner], _CAR_WIDTH + 1.8, square))
        parts += [_stamp(_MARKS[owner], middle, "#fff") for middle in middles]
    else:
        parts.append(stroke(cars, INK, _CAR_WIDTH + 1.8, square))
        parts.append(stroke(cars, color, _CAR_WIDTH, square + ' class="cars"'))
        engine = "#fff" if sum(bytes.fromhex(color[1:])) < 300 else INK
        for middle, way in list(zip(middles, unit(fronts - backs), strict=True))[:locomotives]:
            upright = math.degrees(cmath.phase(way if way.real >= 0 else -way))
            parts.append(_stamp(_LOCOMOTIVE, middle, engine, f" rotate({upright:.0f})"))
    if not countable:
        parts.append(label(f"{length:,}", track[len(track) // 2], 12))
    return "".join(parts)


def city(at: complex, station: int = FREE, on_ticket: bool = False) -> str:
    def disc(radius: float, color: str) -> str:
        return f'<circle r="{radius}" fill="{color}"/>'

    shape = disc(13 if station == FREE else 16, "#fff") if on_ticket else ""
    if station == FREE:
        shape += disc(7.5, INK if on_ticket else "#d9703c")
    else:
        shape += f'<path d="{_HOUSE}" fill="{OWNER_COLORS[station]}"/>'
        shape += f'<path d="{_MARKS[station]}" transform="scale(1.3)" fill="#fff" stroke="none"/>'
    return f'<g transform="translate({xy(at)})" stroke="{INK}" stroke-width="2">{shape}</g>'
