"""The colours of routes, as people write them."""

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.constants import COLORS, GRAY

_COLOR_WORDS = {
    **{color: color for color in COLORS},
    **dict(zip("roygbpwk", COLORS, strict=True)),
    **dict.fromkeys((GRAY, "grey", "x", "none", "any", ""), GRAY),
    "purple": "pink",
}


def color_name(value: object) -> str:
    """The standard name of a route's colour. None is gray."""
    color = GRAY if value is None else known_color(value) if isinstance(value, str) else None
    if color is None:
        raise FastTTRError(f"unknown colour {quoted(value)}; use {', '.join(COLORS)} or {GRAY}")
    return color


def known_color(word: str) -> str | None:
    """The route colour that a word or a letter stands for, if any."""
    return _COLOR_WORDS.get(word.strip().lower())
