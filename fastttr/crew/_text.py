"""How deals and results print."""

import re
from collections.abc import Sequence
from typing import Any

from fastttr._base.lines import wrapped

LEGEND = "B is blue, P is pink, G is green, Y is yellow, and R is a rocket."
_PLAYER = re.compile(r"\b[Pp]layer ([0-4])\b")
_NUMBERED = re.compile(r" ?\d+\. ")


def with_names(text: str, names: Sequence[str]) -> str:
    """All our text writes each player out as "player 2", so that a name can take that place."""
    known = {str(seat): name for seat, name in enumerate(names)}
    return _PLAYER.sub(lambda found: known.get(found[1], found[0]), text)


def printed(lines: Sequence[str], names: Sequence[str] = ()) -> str:
    return "\n".join(_wrapped(with_names(line, names)) for line in lines)


def _wrapped(line: str) -> str:
    if number := _NUMBERED.match(line):
        return number[0] + wrapped(line[number.end() :], indent=" " * number.end()).lstrip()
    return wrapped(line, hanging="  ")


class Printed:
    def _lines(self) -> list[str]:
        """Not yet wrapped."""
        raise NotImplementedError

    def __str__(self) -> str:
        return printed(self._lines())

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))
