"""A scene as an SVG document."""

from html import escape

import numpy as np

from fastttr._base.text import counted
from fastttr._board.constants import FREE
from fastttr._rendering import shapes
from fastttr._rendering.labels import place_labels, text_width
from fastttr._rendering.layout import lay_out
from fastttr._rendering.legend import draw_legend
from fastttr._rendering.palette import INK, PAPER, ROUTE_COLORS, heat_color
from fastttr._rendering.places import Array
from fastttr._rendering.scene import Scene, printable

_MARGIN = 30.0
_TITLE_SIZE = 24.0
_LEAST_WIDTH = 420.0
_MOST_PIXELS = 8000.0


def to_svg(scene: Scene) -> str:
    layout = lay_out(scene.board)
    texts = [scene.label(city) for city in range(len(layout.cities))]
    padding = np.array(list(map(shapes.label_padding, texts, scene.sites)))
    centres, halves = place_labels(layout, texts, padding)
    drawn = np.concatenate(
        [layout.cities, layout.tracks.ravel(), centres - halves, centres + halves]
    )
    left, top, bottom = drawn.real.min(), drawn.imag.min(), drawn.imag.max()
    width = max(np.ptp(drawn.real), _LEAST_WIDTH, text_width(scene.title, _TITLE_SIZE))

    parts = _routes(scene, layout.tracks)
    for city, (at, site) in enumerate(zip(layout.cities, scene.sites, strict=True)):
        parts.append(shapes.city(at, scene.stations[city], city in scene.letters, site))
    parts += ['<g class="labels">', *map(shapes.site_label, texts, centres, scene.sites), "</g>"]
    if scene.title:
        top -= 2 * _TITLE_SIZE
        parts.append(shapes.text(scene.title, complex(left, top + 8), size=_TITLE_SIZE))
    legend, taken = draw_legend(scene, complex(left, bottom + _MARGIN), width)
    corner = complex(left - _MARGIN, top - _MARGIN)
    size = complex(max(width, taken.real), bottom - top + taken.imag) + _MARGIN * (2 + 2.5j)
    shown = size * min(1.0, _MOST_PIXELS / max(size.real, size.imag))
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{shown.real:.0f}" '
        f'height="{shown.imag:.0f}" viewBox="{shapes.xy(corner)} {shapes.xy(size)}" '
        f'style="max-width:100%;height:auto" font-weight="bold" fill="{INK}" '
        'font-family="Arial, Helvetica, Liberation Sans, sans-serif">',
        f"<title>{escape(scene.title or printable(scene.board.name))}</title>",
        f'<path d="M{shapes.xy(corner)}h{size.real:.1f}v{size.imag:.1f}H{corner.real:.1f}z" '
        f'fill="{PAPER}"/>',
    ]
    return "\n".join([*head, *parts, legend, "</svg>\n"])


def _routes(scene: Scene, tracks: Array) -> list[str]:
    """Free routes lie lowest, and fade if there are claims or a plan to look at."""
    fade = scene.heat is None and (scene.plan or max(scene.owners) != FREE)
    faded: list[str] = []
    bands: list[str] = []
    bold: list[str] = []
    for i, (route, owner) in enumerate(zip(scene.board.routes, scene.owners, strict=True)):
        color = ROUTE_COLORS[route.color]
        about = f"{route.city_a}–{route.city_b}, {route.length} {route.color}"
        if route.mountains:
            about += f", {counted(route.mountains, 'mountain')}"
        if owner != FREE:
            about += f", {scene.names[owner]}"
        if i in scene.plan:
            about += ", in the plan"
            bands.append(shapes.plan_band(tracks[i]))
        shape = ""
        if scene.heat is not None:
            color = heat_color(scene.heat[i], *scene.heat_range)
            if scene.heat[i] is not None:
                about += f": {scene.heat[i]:g}"
            if owner != FREE:  # The train would hide the heat, which becomes its rim.
                shape = shapes.band(tracks[i], color, 19)
        marks = route.tunnel, route.locomotives, route.mountains, route.any_cards
        shape += shapes.route(tracks[i], route.length, color, owner, *marks)
        group = f'<g class="route"><title>{escape(printable(about))}</title>{shape}</g>'
        is_faded = fade and owner == FREE and i not in scene.plan
        (faded if is_faded else bold).append(group)
    return [*bands, '<g opacity="0.7">', *faded, "</g>", *bold]
