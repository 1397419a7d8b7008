"""Routes and tickets as people type them: A-B, A:B, and A-B:COLOUR."""

import re

import fastttr as ttr
from fastttr._base.errors import FastTTRError, quoted

_SEPARATORS = (":", "–", "-")
_LONGEST_TEXT = 500


def parse_pair(board: "ttr.Board", text: str) -> tuple[str, str]:
    """Split `text` into two cities of the board, whose names may hold hyphens themselves."""
    splits = _splits(text)
    if not splits:
        raise FastTTRError(f"expected two cities, as in A-B or A:B, not {quoted(text)}")
    readings: dict[tuple[int, int], tuple[str, str]] = {}
    for a, b in splits:
        if _is_city(board, a) and _is_city(board, b):
            readings.setdefault((board.city_id(a), board.city_id(b)), (a, b))
    if len(readings) > 1:
        options = " or ".join(quoted(f"{a}:{b}") for a, b in readings.values())
        raise FastTTRError(f"{quoted(text)} could be {options}")
    if readings:
        return next(iter(readings.values()))
    # The split with a known city on one side gives the most useful complaint about the other.
    a, b = max(splits, key=lambda split: any(_is_city(board, name) for name in split))
    board.city_id(a)
    board.city_id(b)
    return a, b


def parse_ticket(board: "ttr.Board", text: str) -> int:
    return board.ticket_id(*parse_pair(board, text))


def parse_routes(board: "ttr.Board", text: str) -> list[int]:
    """The ids of the routes that `text` can mean: several if they are alike in every way.

    After the cities may come a colon and a colour, or a route's id if colour cannot tell.
    """
    cities, choice = _split_choice(board, text)
    a, b = parse_pair(board, cities)
    parallel = board.route_ids(a, b)
    if choice in map(str, parallel):
        return [int(choice)]
    from fastttr._board.pieces import kind_of

    chosen = kind_of(board.routes[board.route_id(a, b, choice or None)])
    return [i for i in parallel if kind_of(board.routes[i]) == chosen]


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
    return any(_is_city(board, a) and _is_city(board, b) for a, b in _splits(text))


def _is_city(board: "ttr.Board", name: str) -> bool:
    try:
        return board._index.find(name) is not None
    except FastTTRError:
        return False
