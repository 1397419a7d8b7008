"""A scene as an SVG document."""

from functools import partial
from html import escape

import numpy as np

from fastttr._base.lines import split_to_fit
from fastttr._board.constants import FREE
from fastttr._rendering import shapes
from fastttr._rendering.canvas import Canvas, canvas_of
from fastttr._rendering.legend import draw_legend
from fastttr._rendering.lettering import FONTS, WIDEST_FONT, text_width
from fastttr._rendering.palette import INK, PAPER, ROUTE_COLORS, heat_color
from fastttr._rendering.scene import Scene, printable
from fastttr._rendering.track import xy

_MARGIN = 30.0
_TITLE_SIZE = 24.0
_TITLE_LINE = 30.0
_LEAST_WIDTH = 420.0
_MOST_PIXELS = 8000.0


def to_svg(scene: Scene) -> str:
    canvas = canvas_of(scene.board)
    texts = list(canvas.names)
    for city in scene.letters:
        texts[city] = scene.label(city)
    centres, halves = canvas.labels.place(tuple(map(shapes.label_width, texts, scene.sites)))
    drawn = np.concatenate([canvas.corners, centres - halves, centres + halves])
    left, top, bottom = drawn.real.min(), drawn.imag.min(), drawn.imag.max()
    width = max(np.ptp(drawn.real), _LEAST_WIDTH)

    parts = [*_routes(scene, canvas), *_cities(scene, canvas)]
    # A click on a name goes through to the route beneath it.
    parts.append('<g class="labels" pointer-events="none">')
    parts += [*map(shapes.site_label, texts, centres.tolist(), scene.sites), "</g>"]
    if scene.title:
        measure = partial(text_width, size=_TITLE_SIZE * WIDEST_FONT)
        lines = split_to_fit(scene.title, width, measure)
        top -= _TITLE_LINE * len(lines) + _TITLE_SIZE
        for i, line in enumerate(lines):
            at = complex(left, top + 8 + i * _TITLE_LINE)
            parts.append(shapes.text(line, at, size=_TITLE_SIZE, more=' class="title"'))
    legend, taken = draw_legend(scene, complex(left, bottom + _MARGIN), width)
    corner = complex(left - _MARGIN, top - _MARGIN)
    size = complex(max(width, taken.real), bottom - top + taken.imag) + _MARGIN * (2 + 2.5j)
    shown = size * min(1.0, _MOST_PIXELS / max(size.real, size.imag))
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{shown.real:.0f}" '
        f'height="{shown.imag:.0f}" viewBox="{xy(corner)} {xy(size)}" '
        f'style="max-width:100%;height:auto" font-weight="bold" fill="{INK}" '
        f'font-family="{FONTS}">',
        f"<title>{escape(scene.title or printable(scene.board.name))}</title>",
        f'<path d="M{xy(corner)}h{size.real:.1f}v{size.imag:.1f}H{corner.real:.1f}z" '
        f'fill="{PAPER}"/>',
    ]
    return "\n".join([*head, *parts, legend, "</svg>\n"])


def _routes(scene: Scene, canvas: Canvas) -> list[str]:
    """Free routes lie lowest, and fade if there are claims or a plan to look at."""
    fade = scene.heat is None and (scene.plan or max(scene.owners) != FREE)
    names = {owner: escape(name) for owner, name in scene.names.items()}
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
        if i in scene.plan:
            about += ", in the plan"
            data += ' data-plan="true"'
            bands.append(shapes.plan_band(canvas.tracks[i]))
        if scene.heat is not None and scene.heat[i] is not None:
            about += f": {scene.heat[i]:g}"
        group = f'<g class="route" {data}><title>{about}</title>{_route(scene, canvas, i)}</g>'
        is_faded = fade and owner == FREE and i not in scene.plan
        (faded if is_faded else bold).append(group)
    return [*bands, '<g opacity="0.7">', *faded, "</g>", *bold]


def _route(scene: Scene, canvas: Canvas, i: int) -> str:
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


def _cities(scene: Scene, canvas: Canvas) -> list[str]:
    groups = []
    for city, (at, site) in enumerate(zip(canvas.cities, scene.sites, strict=True)):
        station, state = scene.stations[city], scene.state_at(city)
        data = f'{canvas.city_ids[city]} data-owner="{station}"'
        if state:
            ids = " ".join(str(scene.tickets[letter].id) for letter in scene.letters[city])
            data += f' data-tickets="{ids}" data-state="{state}"'
        groups.append(f'<g class="city" {data}>{shapes.city(at, station, state, site)}</g>')
    return groups
