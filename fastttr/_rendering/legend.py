"""The key under the map. It explains only what the picture holds."""

from collections.abc import Iterator

import numpy as np

from fastttr._base.text import counted
from fastttr._board.constants import FREE, GRAY
from fastttr._board.pieces import places_of
from fastttr._rendering import shapes
from fastttr._rendering.judging import OPEN
from fastttr._rendering.lettering import text_width
from fastttr._rendering.palette import INK, NO_HEAT, ROUTE_COLORS, area_color
from fastttr._rendering.places import CAR
from fastttr._rendering.scale import heat_scale
from fastttr._rendering.scene import Scene, printable
from fastttr._rendering.sites import Site
from fastttr._rendering.track import Track, xy

_ROW = 36.0
_GAP = 26.0
_MOST_DISTRICTS = 30
_FONT_SLACK = 1.1
"""The legend is not bold, so no font is much wider than the bold Arial that is measured."""
_SAMPLE = Track(np.linspace(0, 2 * CAR, 3).astype(complex), 2)


def draw_legend(scene: Scene, corner: complex, width: float) -> tuple[str, complex]:
    """The legend's elements, in rows from `corner`, and the width and height that they take."""
    parts, y, widest = [], 0.0, 0.0
    for entries in (_owners(scene), _signs(scene), _places(scene), _tickets(scene)):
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


def _owners(scene: Scene) -> Iterator[tuple[str, float, str]]:
    for owner, name in scene.names.items():
        yield shapes.route(_SAMPLE, INK, owner), 2 * CAR, name


def _signs(scene: Scene) -> Iterator[tuple[str, float, str]]:
    gray = ROUTE_COLORS[GRAY]
    routes = [scene.board.routes[i] for i in scene.routes]
    free = shapes.route(_SAMPLE, gray)
    if scene.heat is not None:
        yield heat_scale(*scene.heat_range)
        if None in scene.heat:
            yield shapes.route(_SAMPLE, NO_HEAT), 2 * CAR, "No value"
    elif not scene.only_mine and any(route.color == GRAY for route in routes):
        yield free, 2 * CAR, "Any one colour"
    if any(route.tunnel for route in routes):
        yield shapes.route(_SAMPLE, gray, tunnel=True), 2 * CAR, "Tunnel"
    if any(route.locomotives for route in routes):
        yield shapes.route(_SAMPLE, gray, locomotives=1), 2 * CAR, "Ferry, with its locomotives"
    if any(route.mountains for route in routes):
        yield shapes.route(_SAMPLE, gray, mountains=1), 2 * CAR, "Mountain: one more train"
    for cards in sorted({route.any_cards for route in routes} - {0}):
        sample = f'<g font-weight="bold">{shapes.route(_SAMPLE, gray, any_cards=cards)}</g>'
        yield sample, 2 * CAR, f"Any {counted(cards, 'card')} for one"
    if scene.closed.intersection(scene.routes):
        yield shapes.closed_route(_SAMPLE), 2 * CAR, "Closed: its twin is claimed"
    if scene.plan:
        yield shapes.plan_band(_SAMPLE) + free, 2 * CAR + 10, "Plan"
    if builders := set(scene.stations) - {FREE}:
        yield shapes.city(12, min(builders)), 24, "Station, with its owner's mark"


def _places(scene: Scene) -> Iterator[tuple[str, float, str]]:
    board, sites = scene.board, scene.sites
    if border := next((site for site in sites if site.is_border), None):
        yield shapes.city(10, site=border), 20, "Border of a country, which cannot be crossed"
    if attraction := next((site.attraction for site in sites if site.attraction), 0):
        yield *shapes.badges(Site("", attraction=attraction)), "Attraction, with its points"
    if any(site.passengers for site in sites):
        words = "Passengers at the start"
        if any(site.passengers and site.is_border for site in sites):
            words += "; a country's borders share theirs"
        yield *shapes.badges(Site("", passengers=1)), words
    for i, district in enumerate(board.districts[:_MOST_DISTRICTS]):
        sample = shapes.city(12, site=Site("", district=district, color=area_color(i)))
        yield (
            sample,
            24,
            f"District {printable(district.name)}: {counted(district.points, 'point')}",
        )


def _tickets(scene: Scene) -> Iterator[tuple[str, float, str]]:
    for letter, (_, ticket, state) in scene.tickets.items():
        cities = f"{printable(ticket.city_a)}–{printable(ticket.city_b)}"
        if len(places_of(ticket)) > 1:
            cities = printable(ticket)
        words = f"[{letter}] {cities}" if state == OPEN else f"[{letter}] {cities}: {state}"
        yield shapes.city(13, ticket=state), 26, words
