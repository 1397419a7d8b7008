"""How wide text is. A picture cannot know the font that will show it, so it plans for Arial."""

import unicodedata
from functools import lru_cache

FONT_SIZE = 14.0
FONTS = "Arial, Helvetica, Liberation Sans, DejaVu Sans, Noto Sans, sans-serif"
WIDEST_FONT = 1.3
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


def text_width(text: str, size: float = FONT_SIZE) -> float:
    return size * sum(map(_letter_width, text))


@lru_cache(maxsize=1024)
def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    unaccented = unicodedata.normalize("NFD", letter)[0]
    return _WIDTHS.get(unaccented, 0.72 if letter.isupper() else 0.61)
