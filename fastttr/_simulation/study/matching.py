"""Which rows of one board's tables are which of another's. Ids play no part."""

from collections.abc import Hashable
from typing import NamedTuple

from fastttr._board.names import name_key
from fastttr._board.pieces import Route, Ticket
from fastttr._simulation.study.counts import Setup, colors_of


class Pair(NamedTuple):
    """An item, and its row on each board that has it."""

    label: str
    before: int | None
    after: int | None


class _Item(NamedTuple):
    label: str
    key: tuple[Hashable, ...]
    """What it is, and then details, of which the last are the first to be overlooked."""


def pair_rows(before: Setup, after: Setup) -> dict[str, list[Pair]]:
    """For each table, the items of `before` in order, and then those that are new."""
    old, new = _items(before), _items(after)
    return {table: _pair(old[table], new[table]) for table in old}


def _pair(old: list[_Item], new: list[_Item]) -> list[Pair]:
    found: dict[int, int] = {}
    left = dict(enumerate(new))
    # The closest likenesses go first, so that a double route's unchanged half finds itself.
    for depth in range(max((len(item.key) for item in old), default=0), 0, -1):
        for i, item in enumerate(old):
            alike = (j for j, other in left.items() if other.key[:depth] == item.key[:depth])
            if i not in found and (j := next(alike, None)) is not None:
                found[i] = j
                del left[j]
    pairs = [Pair(item.label, i, found.get(i)) for i, item in enumerate(old)]
    return pairs + [Pair(item.label, None, j) for j, item in left.items()]


def _items(setup: Setup) -> dict[str, list[_Item]]:
    board = setup.match.board
    return {
        "overall": [_Item("all", ("all",))],
        "tickets": [_between(t, "", t.long, t.points) for t in board.tickets],
        "routes": [
            _between(r, f" ({r.color})", r.color, r.length, r.locomotives, r.tunnel)
            for r in board.routes
        ],
        "colors": [_Item(color, (color,)) for color in colors_of(board)],
        "chokepoints": [_between(board.routes[ids[0]], "") for ids in setup.links.routes],
        "seats": [_Item(f"seat {seat}", (seat,)) for seat in range(len(setup.match.bots))],
    }


def _between(piece: Route | Ticket, note: str, *details: Hashable) -> _Item:
    cities = piece.city_a, piece.city_b
    # Exact spellings come last, for a board on which two cities differ only by an accent.
    key = frozenset(map(name_key, cities)), *details, frozenset(cities)
    return _Item(f"{piece.city_a}–{piece.city_b}{note}", key)
