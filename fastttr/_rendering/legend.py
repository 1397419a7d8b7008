"""The key under the map, which explains only what the picture holds, and a heat map's scale."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from fastttr._base.text import counted
from fastttr._board.constants import FREE, GRAY
from fastttr._board.pieces import places_of
from fastttr._rendering import shapes
from fastttr._rendering.layout import CAR, Track, xy
from fastttr._rendering.palette import (
    INK,
    NO_HEAT,
    OPEN,
    ROUTE_COLORS,
    Site,
    area_color,
    heat_color,
    text_width,
)
from fastttr._rendering.scene import Scene, printable

_Entry = tuple[str, float, str]
"""A sample as SVG, its width, and the words that explain it."""

_SCALE_WIDTH = 300.0
_SHADES = 50
_MOST_TICKS = 8
_TICK_TEXT = 11.0
_TICK_GAP = 12.0
_ROW = 36.0
_GAP = 26.0
_MOST_DISTRICTS = 30
_FONT_SLACK = 1.1
"""The legend is not bold, so no font is much wider than the bold Arial that is measured."""
_GRAY = ROUTE_COLORS[GRAY]
_SAMPLE = Track(np.linspace(0, 2 * CAR, 3).astype(complex), 2)


def draw_legend(scene: Scene, corner: complex, width: float) -> tuple[str, complex]:
    """The legend's elements, in rows from `corner`, and the width and height that they take."""
    owners = (_route(name, INK, owner=owner) for owner, name in scene.names.items())
    parts, y, widest = [], 0.0, 0.0
    for entries in (owners, _signs(scene), _places(scene), _tickets(scene)):
        x = 0.0
        for sample, sample_width, words in entries:
            needed = sample_width + 8 + _FONT_SLACK * text_width(words)
            if not x or x + needed > width:
                x, y = 0.0, y + _ROW
            caption = shapes.text(words, sample_width + 8)
            at = xy(corner + complex(x, y - _ROW / 2))
            parts.append(f'<g transform="translate({at})">{sample}{caption}</g>')
            widest = max(widest, x + needed)
            x += needed + _GAP
    return f'<g class="legend" font-weight="normal">{"".join(parts)}</g>', complex(widest, y)


def _route(words: str, color: str = _GRAY, **marks: Any) -> _Entry:
    return shapes.route(_SAMPLE, color, **marks), 2 * CAR, words


def _signs(scene: Scene) -> Iterator[_Entry]:
    routes = [scene.board.routes[i] for i in scene.routes]
    if scene.heat is not None:
        yield _heat_scale(*scene.heat_range)
        if None in scene.heat:
            yield _route("No value", NO_HEAT)
    elif not scene.only_mine and any(route.color == GRAY for route in routes):
        yield _route("Any one colour")
    if any(route.tunnel for route in routes):
        yield _route("Tunnel", tunnel=True)
    if any(route.locomotives for route in routes):
        yield _route("Ferry, with its locomotives", locomotives=1)
    if any(route.mountains for route in routes):
        yield _route("Mountain: one more train", mountains=1)
    for cards in sorted({route.any_cards for route in routes} - {0}):
        sample = f'<g font-weight="bold">{shapes.route(_SAMPLE, _GRAY, any_cards=cards)}</g>'
        yield sample, 2 * CAR, f"Any {counted(cards, 'card')} for one"
    if scene.closed.intersection(scene.routes):
        yield shapes.closed_route(_SAMPLE), 2 * CAR, "Closed: its twin is claimed"
    if scene.plan:
        yield shapes.plan_band(_SAMPLE) + shapes.route(_SAMPLE, _GRAY), 2 * CAR + 10, "Plan"
    if scene.plan_stations:
        yield shapes.planned_station(16), 32, "Station to build"
    if builders := set(scene.stations) - {FREE}:
        yield shapes.city(12, min(builders)), 24, "Station, with its owner's mark"


def _places(scene: Scene) -> Iterator[_Entry]:
    board, sites = scene.board, scene.sites
    if border := next((site for site in sites if site.is_border), None):
        yield shapes.city(10, site=border), 20, "Border of a country, which cannot be crossed"
    if attraction := next((site.attraction for site in sites if site.attraction), 0):
        yield *shapes.badges(Site("", attraction=attraction)), "Attraction, with its points"
    for badge in (badge for marks in scene.marks for badge in marks.legend):
        yield *shapes.badges(Site("", badges=(badge,))), printable(badge.note)
    for i, district in enumerate(board.districts[:_MOST_DISTRICTS]):
        sample = shapes.city(12, site=Site("", district=district, color=area_color(i)))
        points = counted(district.points, "point")
        yield sample, 24, f"District {printable(district.name)}: {points}"


def _tickets(scene: Scene) -> Iterator[_Entry]:
    for letter, (_, ticket, state) in scene.tickets.items():
        cities = f"{printable(ticket.city_a)}–{printable(ticket.city_b)}"
        if len(places_of(ticket)) > 1:
            cities = printable(ticket)
        words = f"[{letter}] {cities}" if state == OPEN else f"[{letter}] {cities}: {state}"
        yield shapes.city(13, ticket=state), 26, words


@lru_cache(maxsize=8)
def _heat_scale(low: float, high: float) -> _Entry:
    """A legend's entry: the lowest value and the bar, their width, and the highest value."""
    start, step = text_width(_figure(low)) + 12, _SCALE_WIDTH / _SHADES
    parts = [shapes.text(_figure(low), start - 8, "end")]
    for i in range(_SHADES):
        share = i / (_SHADES - 1)
        color = heat_color(low * (1 - share) + high * share, low, high)
        overlap = 1 if i < _SHADES - 1 else 0  # No seam may show between two steps.
        parts.append(shapes.stroke(f"M{start + i * step:.1f} -1h{step + overlap}", color, 14))
    for share, words in _ticks(low, high):
        x = start + share * _SCALE_WIDTH
        parts.append(shapes.stroke(f"M{x:.1f} 3v8", INK, 1.2, ' class="tick"'))
        parts.append(shapes.text(words, complex(x, 17), "middle", _TICK_TEXT))
    return "".join(parts), start + _SCALE_WIDTH, _figure(high)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """How far along the bar each tick is, and its number. The step is 1, 2 or 5 times 10**n."""
    first = Fraction(low)  # Fractions neither overflow nor round.
    spread = Fraction(high) - first
    if not spread:
        return [(0.5, _figure(low))]
    exponent = math.floor(math.log10(spread.numerator) - math.log10(spread.denominator)) - 1
    steps = (n * Fraction(10) ** e for e in itertools.count(exponent) for n in (1, 2, 5))
    while True:
        step = next(steps)
        multiples = range(math.ceil(first / step), math.floor((first + spread) / step) + 1)
        ticks = [
            (float((n * step - first) / spread), f"{float(n * step):,.15g}") for n in multiples
        ]
        widest = max((text_width(words, _TICK_TEXT) for _, words in ticks), default=0)
        if len(ticks) <= _MOST_TICKS and widest + _TICK_GAP <= _SCALE_WIDTH * (step / spread):
            return ticks
