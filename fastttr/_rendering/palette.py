"""The colours and marks that both formats use, what is said of each city, and how wide text is."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from fastttr._board.board import Board
from fastttr._board.names import City
from fastttr._board.pieces import District
from fastttr._map_rules._rule import Badge, Marks

# A picture cannot know the font that will show it, so it plans for Arial.
FONT_SIZE = 14.0
FONTS = "Arial, Helvetica, Liberation Sans, DejaVu Sans, Noto Sans, sans-serif"
_WIDEST_FONT = 1.3
"""How much wider than bold Arial a bold font that stands in for it may be."""

# Widths in bold Arial, as shares of the font's size.
_WIDTHS = {
    **dict.fromkeys("ijlI.,'/ ", 0.28),
    **dict.fromkeys("ft[]()-:;!", 0.33),
    "r": 0.39,
    "z": 0.5,
    **dict.fromkeys("aceksvxyJ0123456789–", 0.56),
    **dict.fromkeys("FLTZ", 0.61),
    **dict.fromkeys("EPSVXY", 0.67),
    **dict.fromkeys("wGOQ", 0.78),
    "M": 0.83,
    **dict.fromkeys("mæ%", 0.89),
    **dict.fromkeys("WÆ@…—", 0.97),
}
# A line may break at a space, or after the dash between two cities.
_WORD = re.compile(r" *(?:[^ –]+–?|–)")

INK = "#26211c"
PAPER = "#f6efdf"
PLAN = "#5ff2e0"
"""No route and no owner has a colour like it."""
CLOSED = "#7d766a"
OPEN, DONE, CUT_OFF, FAILED = "open", "done", "cut off", "failed"
TICKET_COLORS = {OPEN: "#ffffff", DONE: "#1f9d4a", CUT_OFF: "#d92b2b", FAILED: "#d92b2b"}
NO_HEAT = "#ffffff"
ROUTE_COLORS = {
    "red": "#dc3b32",
    "orange": "#f28f24",
    "yellow": "#f7d633",
    "green": "#4aa648",
    "blue": "#3585d6",
    "pink": "#de7fc2",
    "white": "#ffffff",
    "black": "#33333a",
    "gray": "#b3b0aa",
}
# These are by owner: the five seats, then OTHER.
OWNER_COLORS = ("#1553b8", "#c4161c", "#0d7a3b", "#b87400", "#7a2fa8", "#5f5f66")
OWNER_MARKS = ("●", "▲", "■", "◆", "★", "×")
ATTRACTION = "#ffd84d"
# These are by country or by district, and start again after the last. Ink is legible on all.
_AREA_COLORS = (
    *("#8fc1f0", "#f5a3a0", "#9fd89a", "#f7d27a", "#cdb0ea"),
    *("#8fdcd6", "#f3b6dc", "#d3d98a", "#d9b99b", "#c9ccd4"),
)

# From light to dark, so that the order survives in grey.
_HEAT_RAMP = ((255, 240, 170), (253, 174, 72), (227, 74, 51), (150, 20, 90), (45, 10, 80))
# For values of both signs: blue below 0, grey at it, and red above.
_SIGNED_RAMP = ((20, 70, 150), (110, 170, 215), (220, 220, 220), (240, 140, 100), (165, 15, 35))

BOARDS_KEPT = 10
"""For how many boards the work of drawing is remembered."""


def text_width(text: str, size: float = FONT_SIZE) -> float:
    return size * sum(map(_letter_width, text))


@lru_cache(maxsize=1024)
def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    unaccented = unicodedata.normalize("NFD", letter)[0]
    return _WIDTHS.get(unaccented, 0.72 if letter.isupper() else 0.61)


def area_color(index: int) -> str:
    return _AREA_COLORS[index % len(_AREA_COLORS)]


def heat_color(value: float | None, low: float, high: float) -> str:
    if value is None:
        return NO_HEAT
    spread = high / 2 - low / 2  # Halves cannot overflow.
    share = (value / 2 - low / 2) / spread if spread else 0.5
    ramp = _HEAT_RAMP
    if low < 0 < high:
        ramp, share = _SIGNED_RAMP, (1 + value / max(-low, high)) / 2
    place = min(max(share, 0), 1) * (len(ramp) - 1)
    stop = min(int(place), len(ramp) - 2)
    parts = zip(ramp[stop], ramp[stop + 1], strict=True)
    return "#" + bytes([round(a + (b - a) * (place - stop)) for a, b in parts]).hex()


class Site(NamedTuple):
    """What a picture says of a city."""

    name: City
    """A border point goes by the name of its country."""
    is_border: bool = False
    district: District | None = None
    color: str | None = None
    """That of its country, or else of its district."""
    attraction: int = 0
    badges: tuple[Badge, ...] = ()
    """Those of the maps' rules."""


@lru_cache(maxsize=BOARDS_KEPT)
def sites_of(board: Board) -> tuple[Site, ...]:
    """One for each city."""
    sites = {city: Site(city) for city in board.cities}
    for i, district in enumerate(board.districts):
        for city in district.cities:
            sites[city] = Site(city, district=district, color=area_color(i))
    for i, (country, points) in enumerate(board.countries.items()):
        for city in points:
            sites[city] = sites[city]._replace(name=country, is_border=True, color=area_color(i))
    plain = tuple(
        site._replace(attraction=board.attractions.get(c, 0)) for c, site in sites.items()
    )
    return with_badges(board, plain, marks_of(board))


def marks_of(board: Board, owners: Sequence[int] = (), view: Any = None) -> list[Marks]:
    """What each of the maps' rules shows: by default, before any claim."""
    return [rule.marks(board, owners, view) for rule in board._map_rules]


def with_badges(board: Board, sites: tuple[Site, ...], marks: list[Marks]) -> tuple[Site, ...]:
    if not marks:
        return sites
    return tuple(
        site._replace(badges=tuple(each.cities[city] for each in marks if city in each.cities))
        for city, site in zip(board.cities, sites, strict=True)
    )


def title_lines(text: str, width: float, size: float) -> list[str]:
    """One line or more, which fit in any font. Only a word that is wider than a line is cut."""

    def fits(line: str) -> bool:
        return text_width(line, size * _WIDEST_FONT) <= width

    if fits(text):
        return [text]
    lines = [""]
    for word in _WORD.findall(text):
        pieces = [word] if fits(word.lstrip()) else list(word)
        for piece in pieces:
            if lines[-1] and not fits(lines[-1] + piece):
                lines.append("")
            lines[-1] += piece if lines[-1] else piece.lstrip()
    return [line.rstrip() for line in lines if line] or [""]
