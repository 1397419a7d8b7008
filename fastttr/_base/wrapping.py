"""Fitting a result of several lines into 80 columns."""

import re

from fastttr._base.lines import wrapped

_NOTE = re.compile(r" \([^()]{1,32}\)")
_NO_BREAK_SPACE = "\xa0"


def wrapped_lines(text: object) -> str:
    """Each line that is too long goes on over further lines, which are indented."""
    lines = []
    for line in str(text).split("\n"):
        words = line.lstrip(" ")
        lines.append(wrapped_whole(words, indent=line.removesuffix(words), hanging="  "))
    return "\n".join(lines)


def wrapped_whole(paragraph: str, indent: str = "", hanging: str = "") -> str:
    """As `wrapped`, but a short note, as in "Denver–Omaha (4 pink)", stays whole and in place."""
    glued = _NOTE.sub(lambda note: note[0].replace(" ", _NO_BREAK_SPACE), paragraph)
    return wrapped(glued, indent, hanging).replace(_NO_BREAK_SPACE, " ")
