"""Routes and tickets as people type them: A-B, A:B, and A-B:COLOUR."""

import re

import fastttr as ttr
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.names import name_key

_SEPARATORS = (":", "–", "-")
_LONGEST_TEXT = 500


def parse_pair(board: "ttr.Board", text: str) -> tuple[str, str]:
    """Split `text` into two cities or countries, whose names may hold hyphens themselves."""
    splits = _splits(text)
    if not splits:
        raise FastTTRError(f"expected two cities, as in A-B or A:B, not {quoted(text)}")
    readings: dict[tuple[object, object], tuple[str, str]] = {}
    for a, b in splits:
        if _is_place(board, a) and _is_place(board, b):
            readings.setdefault((board._place(a), board._place(b)), (a, b))
    if len(readings) > 1:
        options = " or ".join(quoted(f"{a}:{b}") for a, b in readings.values())
        raise FastTTRError(f"{quoted(text)} could be {options}")
    if readings:
        return next(iter(readings.values()))
    # The split with a known city on one side gives the most useful complaint about the other.
    a, b = max(splits, key=lambda split: any(_is_place(board, name) for name in split))
    board._place(a)
    board._place(b)
    return a, b


def parse_ticket(board: "ttr.Board", text: str) -> int:
    return board.ticket_id(*parse_pair(board, text))


def parse_routes(board: "ttr.Board", text: str) -> list[int]:
    """The ids of the routes that `text` can mean: several if they are alike in every way.

    After the cities may come a colon and a colour, or a route's id if colour cannot tell.
    """
    cities, choice = _split_choice(board, text)
    a, b = parse_pair(board, cities)
    if _is_country(board, a) or _is_country(board, b):
        return _routes_into_country(board, a, b, choice)
    parallel = board.route_ids(a, b)
    if choice in map(str, parallel):
        return [int(choice)]
    from fastttr._board.pieces import kind_of

    chosen = kind_of(board.routes[board.route_id(a, b, choice or None)])
    return [i for i in parallel if kind_of(board.routes[i]) == chosen]


def _routes_into_country(board: "ttr.Board", a: str, b: str, choice: str) -> list[int]:
    """A city may have several routes into one country, each to a border point of its own."""
    from fastttr._board.colors import color_name
    from fastttr._board.pieces import kind_of

    starts, ends = board._cities_at(a), board._cities_at(b)
    ids = [i for start in starts for end in ends for i in board.route_ids(start, end)]
    if choice in map(str, ids):
        return [int(choice)]
    between = f"between {board._place(a)} and {board._place(b)}"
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
    has_choice = _is_pair(board, cities) or (_splits(cities) and known_color(choice))
    return (cities, choice) if has_choice and not _is_pair(board, text) else (text, "")


def _splits(text: str) -> list[tuple[str, str]]:
    """The ways to cut `text` in two, at the strongest separator that it holds."""
    separator = next((s for s in _SEPARATORS if s in text), None)
    if separator is None or len(text) > _LONGEST_TEXT:
        return []
    cuts = ((text[: m.start()], text[m.end() :]) for m in re.finditer(separator, text))
    return [(a.strip(), b.strip()) for a, b in cuts if a.strip() and b.strip()]


def _is_pair(board: "ttr.Board", text: str) -> bool:
    return any(_is_place(board, a) and _is_place(board, b) for a, b in _splits(text))


def _is_country(board: "ttr.Board", name: str) -> bool:
    return name_key(name) in map(name_key, board.countries)


def _is_place(board: "ttr.Board", name: str) -> bool:
    try:
        return board._index.find(name) is not None or _is_country(board, name)
    except FastTTRError:
        return False
