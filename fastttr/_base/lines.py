"""Fitting text to a line of 80 columns."""

import re
from collections.abc import Callable

from fastttr._base.text import plain

WIDTH = 80
# A line may break at a space, or after the dash between two cities.
_WORD = re.compile(r" *(?:[^ –]+–?|–)")


def columns_of(text: str) -> int:
    """How much of a terminal's line it takes. A Chinese character takes two columns."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def split_to_fit(
    text: str, width: float, measure: Callable[[str], float] = columns_of
) -> list[str]:
    """One line or more. Only a word that is wider than a whole line is cut."""
    if measure(text) <= width:
        return [text]
    lines = [""]
    for word in _WORD.findall(text):
        pieces = [word] if measure(word.lstrip()) <= width else list(word)
        for piece in pieces:
            if lines[-1] and measure(lines[-1] + piece) > width:
                lines.append("")
            lines[-1] += piece if lines[-1] else piece.lstrip()
    return [line.rstrip() for line in lines if line] or [""]


def wrapped(text: object, indent: str = "", hanging: str = "") -> str:
    """A paragraph. Every line starts with `indent`, and all but the first with `hanging` too."""
    whole = plain(text)
    if columns_of(indent + whole) <= WIDTH:
        return indent + whole
    lines = split_to_fit(whole, WIDTH - len(indent + hanging))
    return indent + f"\n{indent}{hanging}".join(lines)
