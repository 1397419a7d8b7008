"""A scene as an SVG document, over a canvas that is kept for each board."""

from functools import lru_cache
from html import escape

import numpy as np

from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.constants import FREE
from fastttr._board.pieces import Route
from fastttr._map_rules._rule import Badge
from fastttr._rendering import shapes
from fastttr._rendering.labels import Labels
from fastttr._rendering.layout import Track, lay_out, xy
from fastttr._rendering.legend import draw_legend
from fastttr._rendering.palette import (
    BOARDS_KEPT,
    PAPER,
    ROUTE_COLORS,
    heat_color,
    marks_of,
    sites_of,
    title_lines,
)
from fastttr._rendering.scene import Scene, printable

_MARGIN = 30.0
_TITLE_SIZE = 24.0
_TITLE_LINE = 30.0
_LEAST_WIDTH = 420.0


class _Canvas:
    """All that a picture takes from the board alone. It is kept, so drawing again is quick."""

    def __init__(self, board: Board) -> None:
        layout, sites = lay_out(board), sites_of(board)
        self.cities: list[complex] = layout.cities.tolist()
        self.tracks = [
            Track(points, route.length)
            for points, route in zip(layout.tracks, board.routes, strict=True)
        ]
        self.route_titles = [escape(printable(_about(route))) for route in board.routes]
        self.route_ids = [
            f'data-route="{i}" data-city-a="{board.city_id(route.city_a)}" '
            f'data-city-b="{board.city_id(route.city_b)}"'
            for i, route in enumerate(board.routes)
        ]
        self.city_ids = [
            f'data-city="{i}" data-name="{escape(printable(city))}"'
            for i, city in enumerate(board.cities)
        ]
        self.names = [printable(site.name) for site in sites]
        marked = {route for marks in marks_of(board) for route in marks.routes}
        notes = [
            track.middle
            for i, (track, route) in enumerate(zip(self.tracks, board.routes, strict=True))
            if route.any_cards or not track.is_countable or i in marked
        ]
        widths = tuple(map(shapes.label_width, self.names, sites))
        self.labels = Labels(layout, widths, np.array(notes, complex))
        drawn = np.concatenate([layout.cities, layout.tracks.ravel()])
        x, y = drawn.real, drawn.imag
        self.corners = np.array([complex(x.min(), y.min()), complex(x.max(), y.max())])


_canvas_of = lru_cache(maxsize=BOARDS_KEPT)(_Canvas)


def _about(route: Route) -> str:
    about = f"{route.city_a}–{route.city_b}, {route.length} {route.color}"
    return f"{about}, {counted(route.mountains, 'mountain')}" if route.mountains else about


def to_svg(scene: Scene) -> str:
    canvas = _canvas_of(scene.board)
    texts = list(canvas.names)
    for city in scene.letters:
        texts[city] = scene.label(city)
    centres, halves = canvas.labels.place(tuple(map(shapes.label_width, texts, scene.sites)))
    drawn = np.concatenate([canvas.corners, centres - halves, centres + halves])
    left, top, bottom = drawn.real.min(), drawn.imag.min(), drawn.imag.max()
    width = max(np.ptp(drawn.real), _LEAST_WIDTH)

    parts = [*_routes(scene, canvas), *_route_badges(scene, canvas), *_cities(scene, canvas)]
    # A click on a name goes through to the route beneath it.
    parts.append('<g class="labels" pointer-events="none">')
    parts += [*map(shapes.site_label, texts, centres.tolist(), scene.sites), "</g>"]
    if scene.title:
        lines = title_lines(scene.title, width, _TITLE_SIZE)
        top -= _TITLE_LINE * len(lines) + _TITLE_SIZE
        for i, line in enumerate(lines):
            at = complex(left, top + 8 + i * _TITLE_LINE)
            parts.append(shapes.text(line, at, size=_TITLE_SIZE, more=' class="title"'))
    legend, taken = draw_legend(scene, complex(left, bottom + _MARGIN), width)
    corner = complex(left - _MARGIN, top - _MARGIN)
    size = complex(max(width, taken.real), bottom - top + taken.imag) + _MARGIN * (2 + 2.5j)
    title = scene.title or printable(scene.board.name)
    head = [
        shapes.opening(title, corner, size, ' font-weight="bold"'),
        f'<path d="M{xy(corner)}h{size.real:.1f}v{size.imag:.1f}H{corner.real:.1f}z" '
        f'fill="{PAPER}"/>',
    ]
    return "\n".join([*head, *parts, legend, "</svg>\n"])


def _routes(scene: Scene, canvas: _Canvas) -> list[str]:
    """Free routes lie lowest, and fade if there are claims or a plan to look at."""
    fade = scene.heat is None and (scene.plan or max(scene.owners) != FREE)
    names = {owner: escape(name) for owner, name in scene.names.items()}
    # A band reaches under its route's twin, and would show through if that were faded.
    pairs = scene.board._routes_by_pair.values() if scene.plan else ()
    at_band = {i for twins in pairs if not scene.plan.isdisjoint(twins) for i in twins}
    faded: list[str] = []
    bands: list[str] = []
    bold: list[str] = []
    for i in scene.routes:
        owner, about, state = scene.owners[i], canvas.route_titles[i], "free"
        if owner != FREE:
            about, state = f"{about}, {names[owner]}", "claimed"
        elif i in scene.closed:
            about, state = f"{about}, closed", "closed"
        data = f'{canvas.route_ids[i]} data-owner="{owner}" data-state="{state}"'
        about += "".join(f", {escape(printable(badge.note))}" for badge in scene.route_badges(i))
        if i in scene.plan:
            about += ", in the plan"
            data += ' data-plan="true"'
            bands.append(shapes.plan_band(canvas.tracks[i]))
        if scene.heat is not None and scene.heat[i] is not None:
            about += f": {scene.heat[i]:g}"
        group = f'<g class="route" {data}><title>{about}</title>{_route(scene, canvas, i)}</g>'
        is_faded = fade and owner == FREE and i not in at_band
        (faded if is_faded else bold).append(group)
    return [*bands, '<g opacity="0.7">', *faded, "</g>", *bold]


def _route_badges(scene: Scene, canvas: _Canvas) -> list[str]:
    """Above all routes. Twins that are marked alike share one badge, which lies between them."""
    shown, marks = set(scene.routes) - scene.closed, []
    for twins in scene.board._routes_by_pair.values() if scene.marks else ():
        alike: dict[tuple[Badge, ...], list[complex]] = {}
        for i in shown.intersection(twins):
            alike.setdefault(scene.route_badges(i), []).append(canvas.tracks[i].middle)
        alike.pop((), None)
        marks += [shapes.route_badges(sum(at) / len(at), own) for own, at in alike.items()]
    return [f'<g pointer-events="none">{"".join(marks)}</g>'] if marks else []


def _route(scene: Scene, canvas: _Canvas, i: int) -> str:
    route, track, owner = scene.board.routes[i], canvas.tracks[i], scene.owners[i]
    color, under = ROUTE_COLORS[route.color], shapes.click_area(track)
    if scene.heat is not None:
        color = heat_color(scene.heat[i], *scene.heat_range)
        if owner != FREE or i in scene.closed:  # With no free spaces to shade, the heat is a rim.
            under += shapes.band(track, color, 19)
    if i in scene.closed:
        return under + shapes.closed_route(track)
    marks = route.tunnel, route.locomotives, route.mountains, route.any_cards
    return under + shapes.route(track, color, owner, *marks)


def _cities(scene: Scene, canvas: _Canvas) -> list[str]:
    groups = []
    for city, (at, site) in enumerate(zip(canvas.cities, scene.sites, strict=True)):
        station, state = scene.stations[city], scene.state_at(city)
        data = f'{canvas.city_ids[city]} data-owner="{station}"'
        if state:
            ids = " ".join(str(scene.tickets[letter].id) for letter in scene.letters[city])
            data += f' data-tickets="{ids}" data-state="{state}"'
        marker = shapes.city(at, station, state, site)
        if city in scene.plan_stations and station == FREE:
            data, marker = f'{data} data-plan="true"', shapes.planned_station(at, state)
        groups.append(f'<g class="city" {data}>{marker}</g>')
    return groups
