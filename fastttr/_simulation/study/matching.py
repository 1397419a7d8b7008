"""Which rows of one board's tables are which of another's. Ids play no part."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from fastttr._board.board import Board
from fastttr._board.names import name_key
from fastttr._board.pieces import Route, Ticket, kind_of
from fastttr._simulation.study.bonuses import bonus_names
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
    board = setup.board
    return {
        "overall": [_Item("all", ("all",))],
        "tickets": list(_tickets(board)),
        "routes": [_between(r, f" ({r.color})", *kind_of(r)) for r in board.routes],
        "colors": [_Item(color, (color,)) for color in colors_of(board)],
        "chokepoints": [_between(board.routes[ids[0]], "") for ids in setup.links.routes],
        "seats": [_Item(f"seat {seat}", (seat,)) for seat in range(setup.lineup.players)],
        "bonuses": [_Item(name, (name,)) for name in bonus_names(board)],
    }


def _tickets(board: Board) -> Iterator[_Item]:
    """Copies of a card are numbered, and are matched in order."""
    copies: Counter[Hashable] = Counter()
    for ticket in board.tickets:
        label, key = _ticket(ticket)
        copies[key] += 1
        yield _Item(f"{label} (copy {copies[key]})" if copies[key] > 1 else label, key)


def _ticket(ticket: Ticket) -> _Item:
    """It is known by the places of all its choices, since new points can change the lowest."""
    points = {frozenset(map(name_key, (a, b))): worth for a, b, worth in ticket.choices}
    spellings = frozenset(frozenset((a, b)) for a, b, _ in ticket.choices)
    ends = " or ".join(str(end) for _, end, _ in ticket.choices)
    key = frozenset(points), ticket.long, frozenset(points.items()), spellings
    return _Item(f"{ticket.city_a}–{ends}", key)


def _between(route: Route, note: str, *details: Hashable) -> _Item:
    cities = route.city_a, route.city_b
    # Exact spellings come last, for a board on which two cities differ only by an accent.
    key = frozenset(map(name_key, cities)), *details, frozenset(cities)
    return _Item(f"{route.city_a}–{route.city_b}{note}", key)
