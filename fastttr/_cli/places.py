"""Places and colours as people type them, at a prompt or in a command: any beginning will do."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import plain
from fastttr._board.colors import known_color
from fastttr._board.constants import COLORS, GRAY
from fastttr._board.names import City, name_key, suggestion

if TYPE_CHECKING:
    from fastttr._board.board import Board

T = TypeVar("T")

_MAX_WORDS = 40
_MOST_LISTED = 12
_ROUTE_COLORS = (*COLORS, GRAY, "grey", "purple")
_BETWEEN_WORDS = re.compile(r"[\s:–\-]+")


class AmbiguousNameError(FastTTRError):
    """What was typed has several meanings, and nobody said which."""


def split(line: str) -> list[str]:
    words = [word for word in _BETWEEN_WORDS.split(line.replace('"', " ")) if word]
    if len(words) > _MAX_WORDS:
        raise FastTTRError("that line is too long")
    return words


def cities_like(board: "Board", words: Sequence[str]) -> list[City]:
    """The city or country with this name or else those that begin so, as a whole or by words."""
    if not words:
        return []
    text = " ".join(words)
    keys = {city: name_key(city) for city in (*board.cities, *board.countries)}
    if same := [city for city, key in keys.items() if key == name_key(text)]:
        return [city for city in same if str(city) == text] or same

    def begins(city: City) -> bool:
        parts = split(str(city)[:80])
        return keys[city].startswith(name_key(text)) or (
            len(words) <= len(parts) and all(map(_begins, parts, words))
        )

    found = [city for city in keys if isinstance(city, str) and begins(city)]
    # A country stands for its border points, whose names tend to begin with its own.
    countries = set(found) & set(board.countries)
    return [city for city in found if board._places.country_of.get(city) not in countries]


def one_city(board: "Board", words: Sequence[str], may_ask: bool = True) -> City:
    text = " ".join(words)
    if found := cities_like(board, words):
        return meant(quoted(text), {str(city): city for city in found}, may_ask)
    inland = (city for city in board.cities if city not in board._places.country_of)
    near = suggestion(text, [*inland, *board.countries])
    raise FastTTRError(f"unknown city {quoted(text)}{near}")


def pair_meant(
    text: str,
    pairs: Iterable[tuple[City, City]],
    joined: Callable[[City, City], object],
    may_ask: bool = True,
) -> tuple[City, City]:
    """One of the readings of `text`. Those that `joined` accepts win over the others."""
    pairs = list(dict.fromkeys(pairs))
    pairs = list({frozenset(pair): pair for pair in pairs if joined(*pair)}.values()) or pairs
    labels = [f"{a}–{b}" for a, b in pairs]
    if len(set(labels)) < len(labels):  # The names hold dashes themselves.
        labels = [f"{a}:{b}" for a, b in pairs]
    return meant(quoted(text), dict(zip(labels, pairs, strict=True)), may_ask)


def colors_like(word: str) -> list[str]:
    found = (known_color(color) for color in _ROUTE_COLORS if color.startswith(word.lower()))
    return [color for color in dict.fromkeys(found) if color]


def color_meant(board: "Board", word: str, routes: Iterable[int], may_ask: bool = True) -> str:
    """One of `colors_like(word)`. Those that these routes have win over the others."""
    colors, there = colors_like(word), {board.routes[i].color for i in routes}
    colors = [color for color in colors if color in there] or colors
    return meant(f"the colour {quoted(word)}", {color: color for color in colors}, may_ask)


def meant(typed: str, meanings: Mapping[str, T], may_ask: bool = True) -> T:
    """The only meaning, or the one that the user picks. With no terminal to ask at, it raises."""
    labels = list(meanings)
    if len(labels) == 1:
        return meanings[labels[0]]
    has_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    if may_ask and has_terminal and len(labels) <= _MOST_LISTED:
        answer = _ask_which(typed, labels)
        picks = [label for n, label in enumerate(labels, start=1) if answer == str(n)]
        picks = picks or [label for label in labels if _begins(label, answer)]
        if len(picks) == 1:
            return meanings[picks[0]]
    if len(labels) > _MOST_LISTED:
        labels[_MOST_LISTED:] = ["others"]
    raise AmbiguousNameError(f"{typed} could be {' or '.join(labels)}")


def _ask_which(typed: str, labels: Sequence[str]) -> str:
    """The question goes to standard error, since a command's results may be going to a file."""
    for line in (f"{typed} could be:", *(f"{n}. {x}" for n, x in enumerate(labels, start=1))):
        print(plain(line), file=sys.stderr)
    question = "Which one? "
    if not sys.stdout.isatty():
        print(question, end="", file=sys.stderr, flush=True)
        question = ""
    try:
        return input(question).strip()
    except (EOFError, UnicodeDecodeError):
        print(file=sys.stderr)
        return ""


def _begins(name: str, start: str) -> bool:
    name, start = name.lstrip("(") or name, start.lstrip("(") or start
    return name.lower().startswith(start.lower()) or name_key(name).startswith(name_key(start))
