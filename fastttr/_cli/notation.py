"""Places, routes and tickets in a command's arguments: A, A-B, A:B, and A-B:COLOUR.

A whole name wins over a longer one that begins with it. The rest is as at the prompt.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import product

import fastttr as ttr
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.names import City, name_key
from fastttr._cli import places

_SEPARATORS = (":", "–", "-", " ")
_LONGEST_TEXT = 500
_MOST_MEANINGS = 100


def parse_place(board: "ttr.Board", text: str) -> City:
    if not _is_place(board, text) and _places_like(board, text):
        return places.one_city(board, places.split(text))
    return board._place(text)


def parse_pair(
    board: "ttr.Board", text: str, joined: Callable[[City, City], object]
) -> tuple[City, City]:
    """Split `text` into two cities or countries, whose names may hold hyphens themselves.

    Of several readings, those that `joined` accepts win.
    """
    splits = _splits(text)
    if readings := _whole_readings(board, text) or _short_readings(board, text):
        return places.pair_meant(text, readings, joined)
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
    from fastttr._board.colors import known_color
    from fastttr._board.pieces import kind_of

    cities, choice = _split_choice(board, text)
    a, b = parse_pair(board, cities, partial(_routes_between, board))
    parallel = _routes_between(board, a, b)
    if choice in map(str, parallel):
        return [int(choice)]
    if choice and not known_color(choice) and places.colors_like(choice):
        choice = places.color_meant(board, choice, parallel)
    if a in board.countries or b in board.countries:
        return _routes_into_country(board, parallel, f"between {a} and {b}", choice)
    chosen = kind_of(board.routes[board.route_id(a, b, choice or None)])
    return [i for i in parallel if kind_of(board.routes[i]) == chosen]


def _routes_into_country(
    board: "ttr.Board", ids: list[int], between: str, choice: str
) -> list[int]:
    """A city may have several routes into one country, each to a border point of its own."""
    from fastttr._board.colors import color_name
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
    from fastttr._board.colors import known_color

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
    return places.cities_like(board, places.split(name))[:_MOST_MEANINGS]


def _is_country(board: "ttr.Board", name: str) -> bool:
    return name_key(name) in map(name_key, board.countries)


def _is_place(board: "ttr.Board", name: str) -> bool:
    try:
        return board._index.find(name) is not None or _is_country(board, name)
    except FastTTRError:
        return False
