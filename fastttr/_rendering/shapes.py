"""The pieces of the game as SVG elements, for the map and its legend alike."""

import cmath
import math
from html import escape

import numpy as np

from fastttr._board.constants import FREE
from fastttr._rendering.labels import FONT_SIZE, text_width
from fastttr._rendering.layout import points_along
from fastttr._rendering.palette import ATTRACTION, INK, OWNER_COLORS, PAPER, PLAN
from fastttr._rendering.places import MOST_CARS, Array, unit
from fastttr._rendering.sites import Site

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
_CROSS = "M-5.5-3.4 5.5 3.4M-5.5 3.4 5.5-3.4"
_PASSENGER = "M0-7a2.8 2.8 0 1 1 0 5.6a2.8 2.8 0 1 1 0-5.6M-4.6 6.5v-3a4.6 4.6 0 0 1 9.2 0v3z"
_PLAIN_SITE = Site("")
_CITY_COLOR = "#d9703c"
_BADGE_TEXT = 12.0
_BADGE_GAP = 4.0
_LARGE_MARKER_ROOM = 14.0
_FONT_SLACK = 0.12
"""How much wider than Arial the font that stands in for it may be."""
_FIGURE_WIDTH = 11.0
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


def label(
    words: str, at: complex, size: float = FONT_SIZE, anchor: str = "middle", more: str = ""
) -> str:
    """Text with a rim of paper, which keeps it readable over a route."""
    rim = f' stroke="{PAPER}" stroke-width="4" stroke-linejoin="round" aria-hidden="true"'
    return text(words, at, anchor, size, more + rim) + text(words, at, anchor, size, more)


def site_label(words: str, at: complex, site: Site) -> str:
    """A city's name and then its badges, centred together on `at`."""
    marks, width = badges(site)
    style = ' font-style="italic"' if site.is_border else ""
    if not marks:
        return label(words, at, more=style)
    # The name ends where the badges start, so they cannot cover it in a wider font.
    end = at + (text_width(words) * (1 + _FONT_SLACK) - width) / 2
    name = label(words, end, anchor="end", more=style)
    return f'{name}<g transform="translate({xy(end)})">{marks}</g>'


def label_padding(words: str, site: Site) -> float:
    """The width that a label needs beyond its words: for badges, and beside a large marker."""
    width = badges(site)[1]
    if width:
        width += _FONT_SLACK * text_width(words)
    return width + (_LARGE_MARKER_ROOM if site.color else 0)


def badges(site: Site) -> tuple[str, float]:
    """A site's attraction and passengers, in a row from the origin, and the row's width."""
    marks, x = "", 0.0
    if site.attraction:
        mark, x = _badge(f"+{site.attraction}", x + _BADGE_GAP, ATTRACTION)
        marks += mark
    if site.passengers:
        mark, x = _badge(str(site.passengers), x + _BADGE_GAP, "#fff", _PASSENGER)
        marks += mark
    return marks, x


def _badge(words: str, left: float, color: str, figure: str = "") -> tuple[str, float]:
    """Words in a rounded box, after any figure, and where the box ends."""
    start = left + 4 + (_FIGURE_WIDTH if figure else 0)
    right = start + text_width(words, _BADGE_TEXT) + 4
    parts = [
        f'<rect class="badge" x="{left:.1f}" y="-8" width="{right - left:.1f}" height="16" rx="6" '
        f'fill="{color}" stroke="{INK}"/>',
        text(words, start, size=_BADGE_TEXT, more=' font-weight="bold"'),
    ]
    if figure:
        parts.append(_stamp(figure, left + 8.5, INK, " scale(0.85)"))
    return "".join(parts), right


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
    mountains: int = 0,
    any_cards: int = 0,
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
        spaces = list(zip(middles, map(_upright, unit(fronts - backs)), strict=True))
        for middle, turn in spaces[:locomotives]:
            parts.append(_stamp(_LOCOMOTIVE, middle, engine, turn))
        # From the far end, away from a ferry's locomotives.
        for middle, turn in spaces[::-1][: mountains if countable else 0]:
            place = f' class="mountain" transform="translate({xy(middle)}){turn}"'
            parts.append(stroke(_CROSS, engine, 2.2, place))
    notes = []
    if not countable:
        notes.append(f"{length:,} + {mountains:,}" if mountains else f"{length:,}")
    if any_cards and owner == FREE:
        notes.append(f"{any_cards}:1")
    if notes:
        parts.append(label(", ".join(notes), track[len(track) // 2], 12))
    return "".join(parts)


def _upright(way: complex) -> str:
    """The turn that lays a mark along a route, and never upside down."""
    return f" rotate({math.degrees(cmath.phase(way if way.real >= 0 else -way)):.0f})"


def city(
    at: complex, station: int = FREE, on_ticket: bool = False, site: Site = _PLAIN_SITE
) -> str:
    def disc(radius: float, color: str) -> str:
        return f'<circle r="{radius}" fill="{color}"/>'

    is_small = station == FREE and site.color is None
    shape = disc(13 if is_small else 16, "#fff") if on_ticket else ""
    if station != FREE:
        shape += f'<path d="{_HOUSE}" fill="{OWNER_COLORS[station]}"/>'
        shape += f'<path d="{_MARKS[station]}" transform="scale(1.3)" fill="#fff" stroke="none"/>'
    elif site.color is None:
        shape += disc(7.5, INK if on_ticket else _CITY_COLOR)
    elif site.district and not site.is_border:
        shape += disc(11, site.color)
        points = str(site.district.points)
        size = min(13.0, 30 / len(points))
        shape += text(points, 0, "middle", size, ' stroke="none" font-weight="bold"')
    else:
        shape += f'<path class="border" d="M-9-9h18v18h-18z" fill="{site.color}"/>'
    return f'<g transform="translate({xy(at)})" stroke="{INK}" stroke-width="2">{shape}</g>'
