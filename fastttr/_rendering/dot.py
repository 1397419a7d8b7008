"""A scene in Graphviz's DOT language, with the cities pinned where the SVG has them."""

from collections.abc import Iterator

from fastttr._base.text import counted
from fastttr._board.constants import FREE
from fastttr._rendering.layout import lay_out
from fastttr._rendering.palette import (
    CLOSED,
    INK,
    OPEN,
    OWNER_COLORS,
    OWNER_MARKS,
    ROUTE_COLORS,
    TICKET_COLORS,
    Site,
    heat_color,
)
from fastttr._rendering.scene import Scene, printable

_PIXELS_PER_INCH = 46
_BACKGROUND = "#e6dcc3"  # Dark enough for white routes, which have no outline here.


def to_dot(scene: Scene) -> str:
    board = scene.board
    key = "   ".join(f"{OWNER_MARKS[owner]} {name}" for owner, name in scene.names.items())
    has_mountains = any(route.mountains for route in board.routes)
    mountain_key = "3+1: three spaces, one of them a mountain" if has_mountains else ""
    caption = _quote("   ".join(filter(None, (scene.title, key, mountain_key))))
    lines = [
        f"graph {_quote(board.name)} {{",
        f'  graph [layout=neato, splines=true, bgcolor="{_BACKGROUND}", label={caption}];',
        f'  node [shape=box, style="rounded,filled", fillcolor=white, color="{INK}", '
        'fontname=Helvetica, margin="0.06,0.03", width=0, height=0];',
        "  edge [fontname=Helvetica];",
    ]
    for city, point in enumerate(lay_out(board).cities / _PIXELS_PER_INCH):
        words = scene.label(city)
        if scene.stations[city] != FREE:
            words += f" (station {OWNER_MARKS[scene.stations[city]]})"
        if city in scene.plan_stations:
            words += " (build a station)"
        place = f'pos="{point.real:.2f},{-point.imag:.2f}!"'
        ring = ", peripheries=2" if city in scene.letters else ""
        site = scene.sites[city]
        marked = ((letter, scene.tickets[letter].state) for letter in scene.letters.get(city, ()))
        notes = [f"{letter}: {state}" for letter, state in marked if state != OPEN]
        if scene.state_at(city) not in ("", OPEN):
            ring += f', color="{TICKET_COLORS[scene.state_at(city)]}"'
        # Graphviz breaks a label's line at \n.
        label = "\\n".join(_escaped(line) for line in (words, *notes, *_site_notes(site)))
        lines.append(f'  {city} [label="{label}", {place}{ring}{_site_style(site)}];')
    lines += [_edge(scene, route) for route in scene.routes]
    return "\n".join([*lines, "}\n"])


def _site_notes(site: Site) -> Iterator[str]:
    if site.district:
        yield f"district {site.district.name} ({counted(site.district.points, 'point')})"
    if site.attraction:
        yield f"attraction +{site.attraction}"
    yield from (badge.note for badge in site.badges)


def _site_style(site: Site) -> str:
    fill = f', fillcolor="{site.color}"' if site.color else ""
    return f'{fill}, style=filled, fontname="Helvetica-Oblique"' if site.is_border else fill


def _edge(scene: Scene, route_id: int) -> str:
    route, owner = scene.board.routes[route_id], scene.owners[route_id]
    color, notes = ROUTE_COLORS[route.color], [str(route.length)]
    if route.mountains:
        notes[0] += f"+{route.mountains}"
    if route.locomotives:
        notes.append(f"({counted(route.locomotives, 'loco')})")
    if route.any_cards:
        notes.append(f"(any {route.any_cards} for 1)")
    notes += [f"({badge.note})" for badge in scene.route_badges(route_id)]
    if owner != FREE:
        color = OWNER_COLORS[owner]
        notes.append(OWNER_MARKS[owner])
    if route_id in scene.closed:
        color = CLOSED
        notes.append("closed")
    if route_id in scene.plan:
        notes.append("plan")
    if scene.heat is not None:
        value = scene.heat[route_id]
        color = heat_color(value, *scene.heat_range)
        if value is not None:
            notes.append(f"[{value:.3g}]")
    width = 7 if owner != FREE or route_id in scene.plan else 3
    a, b = map(scene.board.city_id, (route.city_a, route.city_b))
    label, dashes = _quote(" ".join(notes)), ", style=dashed" if route.tunnel else ""
    if route_id in scene.closed:
        width, dashes = 1, ", style=dotted"
    return f'  {a} -- {b} [label={label}, color="{color}", penwidth={width}{dashes}];'


def _quote(words: str) -> str:
    return f'"{_escaped(words)}"'


def _escaped(words: str) -> str:
    """Graphviz reads backslash codes and HTML entities even inside quotes."""
    return printable(words).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
