"""Places, routes and tickets as people type them.

A whole name wins over a longer one that begins with it. The rest is as at the prompt.
"""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, TypeVar

import fastttr as ttr
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import plain
from fastttr._board.constants import COLORS, GRAY
from fastttr._board.names import City, known_color, name_key, suggestion

if TYPE_CHECKING:
    from fastttr._board.board import Board

# Places and colours as people type them, at a prompt or in a command: any beginning will do.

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


# Places, routes and tickets in a command's arguments: A, A-B, A:B, and A-B:COLOUR.

_SEPARATORS = (":", "–", "-", " ")
_LONGEST_TEXT = 500
_MOST_MEANINGS = 100


def parse_place(board: "ttr.Board", text: str) -> City:
    if not _is_place(board, text) and _places_like(board, text):
        return one_city(board, split(text))
    return board._place(text)


def parse_pair(
    board: "ttr.Board", text: str, joined: Callable[[City, City], object]
) -> tuple[City, City]:
    """Split `text` into two cities or countries, whose names may hold hyphens themselves.

    Of several readings, those that `joined` accepts win.
    """
    splits = _splits(text)
    if readings := _whole_readings(board, text) or _short_readings(board, text):
        return pair_meant(text, readings, joined)
    if not splits or _places_like(board, text):
        raise FastTTRError(f"expected two cities, as in A-B or A:B, not {quoted(text)}")
    # The split with a known city on one side gives the most useful complaint about the other.
    names = max(splits, key=lambda split: sum(len(n) for n in split if _places_like(board, n)))
    for name in names:
        if not _places_like(board, name):
            board._place(name)
    raise FastTTRError(f"expected two different cities, not {quoted(text)}")


def parse_ticket(board: "ttr.Board", text: str) -> int:
    return board.ticket_id(*parse_pair(board, text, board._tickets_between))


def parse_routes(board: "ttr.Board", text: str) -> list[int]:
    """The ids of the routes that `text` can mean: several if they are alike in every way.

    After the cities may come a colon and a colour, or a route's id if colour cannot tell.
    """
    from fastttr._board.names import known_color
    from fastttr._board.pieces import kind_of

    cities, choice = _split_choice(board, text)
    a, b = parse_pair(board, cities, partial(_routes_between, board))
    parallel = _routes_between(board, a, b)
    if choice in map(str, parallel):
        return [int(choice)]
    if choice and not known_color(choice) and colors_like(choice):
        choice = color_meant(board, choice, parallel)
    if a in board.countries or b in board.countries:
        return _routes_into_country(board, parallel, f"between {a} and {b}", choice)
    chosen = kind_of(board.routes[board.route_id(a, b, choice or None)])
    return [i for i in parallel if kind_of(board.routes[i]) == chosen]


def _routes_into_country(
    board: "ttr.Board", ids: list[int], between: str, choice: str
) -> list[int]:
    """A city may have several routes into one country, each to a border point of its own."""
    from fastttr._board.names import color_name
    from fastttr._board.pieces import kind_of

    matches = [i for i in ids if not choice or board.routes[i].color == color_name(choice)]
    if not matches:
        color = f"{color_name(choice)} " if choice else ""
        raise FastTTRError(f"there is no {color}route {between}")
    if len({kind_of(board.routes[i]) for i in matches}) > 1:
        options = " or ".join(f"{board.routes[i].color} (id {i})" for i in matches)
        raise FastTTRError(f"the routes {between} differ; choose {options}")
    return matches


def _split_choice(board: "ttr.Board", text: str) -> tuple[str, str]:
    """The cities, and what follows their last colon if that is not the second city."""
    from fastttr._board.names import known_color

    cities, _, choice = text.rpartition(":")
    for readings in (_whole_readings, _short_readings):
        if readings(board, text):
            return text, ""
        if readings(board, cities):
            return cities, choice
    return (cities, choice) if _splits(cities) and known_color(choice) else (text, "")


def _routes_between(board: "ttr.Board", a: City, b: City) -> list[int]:
    ends = product(board._cities_at(a), board._cities_at(b))
    return [i for start, end in ends for i in board.route_ids(start, end)]


def _splits(text: str) -> list[tuple[str, str]]:
    """The ways to cut `text` in two, at the strongest separator that it holds."""
    separator = next((s for s in _SEPARATORS if s in text), None)
    if separator is None or len(text) > _LONGEST_TEXT:
        return []
    cuts = ((text[: m.start()], text[m.end() :]) for m in re.finditer(separator, text))
    return [(a.strip(), b.strip()) for a, b in cuts if a.strip() and b.strip()]


def _whole_readings(board: "ttr.Board", text: str) -> list[tuple[City, City]]:
    whole = (split for split in _splits(text) if all(_is_place(board, name) for name in split))
    return [(board._place(a), board._place(b)) for a, b in whole]


def _short_readings(board: "ttr.Board", text: str) -> list[tuple[City, City]]:
    return [
        (a, b)
        for start, end in _splits(text)
        for a, b in product(_places_like(board, start), _places_like(board, end))
        if a != b
    ]


def _places_like(board: "ttr.Board", name: str) -> list[City]:
    if _is_place(board, name):
        return [board._place(name)]
    return cities_like(board, split(name))[:_MOST_MEANINGS]


def _is_country(board: "ttr.Board", name: str) -> bool:
    return name_key(name) in map(name_key, board.countries)


def _is_place(board: "ttr.Board", name: str) -> bool:
    try:
        return board._index.find(name) is not None or _is_country(board, name)
    except FastTTRError:
        return False
