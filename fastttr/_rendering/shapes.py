"""The pieces of the game as SVG elements, for the map and its legend alike."""

from functools import lru_cache
from html import escape

from fastttr._base.text import plain
from fastttr._board.constants import FREE
from fastttr._map_rules._rule import Badge
from fastttr._rendering.layout import CAR_WIDTH, Track, xy
from fastttr._rendering.palette import (
    ATTRACTION,
    CLOSED,
    DONE,
    FONT_SIZE,
    FONTS,
    INK,
    OPEN,
    OWNER_COLORS,
    PAPER,
    PLAN,
    TICKET_COLORS,
    Site,
    text_width,
)

_KEPT = 4096
"""How many of each shape are remembered. From one position to the next, few of them change."""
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
_TICK = "M-6 0.5-2 5 6-5"
_SMALL_CROSS = "M-3.5-3.5 3.5 3.5M-3.5 3.5 3.5-3.5"
_LARGE_CROSS = "M-5-5 5 5M-5 5 5-5"
_PLAIN_SITE = Site("")
_CITY_COLOR = "#d9703c"
_BADGE_TEXT = 12.0
_BADGE_GAP = 4.0
_ROUTE_BADGE = 0.75
_FIGURE_WIDTH = 11.0
_MOST_PIXELS = 8000.0


def opening(title: str, corner: complex, size: complex, more: str = "") -> str:
    """The start of a document that shows the area of this size from `corner`."""
    shown = size * min(1.0, _MOST_PIXELS / max(size.real, size.imag))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{shown.real:.0f}" '
        f'height="{shown.imag:.0f}" viewBox="{xy(corner)} {xy(size)}" '
        f'style="max-width:100%;height:auto"{more} fill="{INK}" font-family="{FONTS}">\n'
        f"<title>{escape(title)}</title>"
    )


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


@lru_cache(maxsize=_KEPT)
def site_label(words: str, at: complex, site: Site) -> str:
    """A city's name and then its badges, centred together on `at`."""
    marks, marks_width = badges(site)
    width = text_width(words)
    # Whatever font shows the name, it is made to take just the room that it was given.
    style = f' textLength="{width:.1f}" lengthAdjust="spacingAndGlyphs"'
    if site.is_border:
        style += ' font-style="italic"'
    if not marks:
        return label(words, at, more=style)
    end = at + (width - marks_width) / 2
    name = label(words, end, anchor="end", more=style)
    return f'{name}<g transform="translate({xy(end)})">{marks}</g>'


@lru_cache(maxsize=_KEPT)
def label_width(words: str, site: Site) -> float:
    return text_width(words) + badges(site)[1]


def badges(site: Site) -> tuple[str, float]:
    """A site's attraction and other badges, in a row from the origin, and the row's width."""
    marks, x = "", 0.0
    if site.attraction:
        marks, x = _badge(f"+{site.attraction}", _BADGE_GAP, ATTRACTION)
    for badge in site.badges:
        mark, x = _badge(plain(badge.text), x + _BADGE_GAP, "#fff", badge.figure)
        marks += mark
    return marks, x


@lru_cache(maxsize=_KEPT)
def route_badges(middle: complex, own: tuple[Badge, ...]) -> str:
    """Small, and centred on the middle of a route."""
    marks, width = badges(Site("", badges=own))
    at = middle - _ROUTE_BADGE * (width + _BADGE_GAP) / 2
    return f'<g transform="translate({xy(at)}) scale({_ROUTE_BADGE})">{marks}</g>'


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


def band(track: Track, color: str, width: float) -> str:
    return stroke(track.line, color, width, ' stroke-linecap="round"')


def plan_band(track: Track) -> str:
    return band(track, INK, 23) + band(track, PLAN, 20)


def planned_station(at: complex, ticket: str = "") -> str:
    """A house in the plan's colour. It takes the place of the city's marker."""
    ring = f'<circle r="17" fill="{TICKET_COLORS[ticket]}"/>' if ticket else ""
    house = f'<path class="planned" d="{_HOUSE}" transform="scale(1.1)" fill="{PLAN}"/>'
    plus = stroke("M-4.5 1h9M0-3.5v9", INK, 2.4)
    style = f'stroke="{INK}" stroke-width="2"'
    return f'<g transform="translate({xy(at)})" {style}>{ring}{house}{plus}</g>'


def click_area(track: Track) -> str:
    """Unseen, it takes the clicks that fall between two cars."""
    return f'<path d="{track.line}" fill="none" stroke-width="13" pointer-events="stroke"/>'


@lru_cache(maxsize=_KEPT)
def closed_route(track: Track) -> str:
    """A thin line, with each space crossed out."""
    crosses = (
        stroke(_SMALL_CROSS, CLOSED, 2, f' transform="translate({xy(middle)}){turn}"')
        for middle, turn in track.spaces
    )
    return stroke(track.line, CLOSED, 1.2) + "".join(crosses)


@lru_cache(maxsize=_KEPT)
def route(
    track: Track,
    color: str,
    owner: int = FREE,
    tunnel: bool = False,
    locomotives: int = 0,
    mountains: int = 0,
    any_cards: int = 0,
) -> str:
    """A row of spaces in `color`, or a train of the owner's cars."""
    cars, spaces, length = track.cars, track.spaces, track.length
    square = ' stroke-linecap="square"'
    parts = [stroke(track.line, INK, 17, ' stroke-dasharray="3 3.6"')] if tunnel else []
    if owner != FREE:
        parts.append(stroke(track.line, INK, 13))
        parts.append(stroke(cars, OWNER_COLORS[owner], CAR_WIDTH + 1.8, square))
        parts += [_stamp(_MARKS[owner], middle, "#fff") for middle, _ in spaces]
    else:
        parts.append(stroke(cars, INK, CAR_WIDTH + 1.8, square))
        parts.append(stroke(cars, color, CAR_WIDTH, square + ' class="cars"'))
        engine = "#fff" if sum(bytes.fromhex(color[1:])) < 300 else INK
        for middle, turn in spaces[:locomotives]:
            parts.append(_stamp(_LOCOMOTIVE, middle, engine, turn))
        # From the far end, away from a ferry's locomotives.
        for middle, turn in spaces[::-1][: mountains if track.is_countable else 0]:
            place = f' class="mountain" transform="translate({xy(middle)}){turn}"'
            parts.append(stroke(_CROSS, engine, 2.2, place))
    notes = []
    if not track.is_countable:
        notes.append(f"{length:,} + {mountains:,}" if mountains else f"{length:,}")
    if any_cards and owner == FREE:
        notes.append(f"{any_cards}:1")
    if notes:
        parts.append(label(", ".join(notes), track.middle, 12))
    return "".join(parts)


@lru_cache(maxsize=_KEPT)
def city(at: complex, station: int = FREE, ticket: str = "", site: Site = _PLAIN_SITE) -> str:
    """A city's marker. `ticket` is the state of a ticket that ends there, if any does."""

    def disc(radius: float, color: str, more: str = "") -> str:
        return f'<circle r="{radius}" fill="{color}"{more}/>'

    is_small = station == FREE and site.color is None
    shape = ""
    if ticket:
        # A large marker has no room for the cross, so its ring is broken as well as red.
        broken = "" if is_small or ticket in (OPEN, DONE) else ' stroke-dasharray="4 4"'
        shape = disc(13 if is_small else 16, TICKET_COLORS[ticket], broken)
    if station != FREE:
        if ticket:  # Or a red house would be lost in a red ring.
            shape += disc(12, "#fff", ' stroke="none"')
        shape += f'<path d="{_HOUSE}" fill="{OWNER_COLORS[station]}"/>'
        shape += f'<path d="{_MARKS[station]}" transform="scale(1.3)" fill="#fff" stroke="none"/>'
    elif is_small and ticket not in ("", OPEN):
        shape += stroke(_TICK if ticket == DONE else _LARGE_CROSS, "#fff", 3.2)
    elif site.color is None:
        shape += disc(7.5, INK if ticket else _CITY_COLOR)
    elif site.district and not site.is_border:
        shape += disc(11, site.color)
        points = str(site.district.points)
        size = min(13.0, 30 / len(points))
        shape += text(points, 0, "middle", size, ' stroke="none" font-weight="bold"')
    else:
        shape += f'<path class="border" d="M-9-9h18v18h-18z" fill="{site.color}"/>'
    return f'<g transform="translate({xy(at)})" stroke="{INK}" stroke-width="2">{shape}</g>'
