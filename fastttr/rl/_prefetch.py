"""Fetching only those stretches of a game's records that its board uses.

A batch outgrows the nearest caches, so a step's time follows the bytes that it touches. The records
have room for the largest board, and a step never reads the rest of that room.
"""

from typing import Any

import numpy as np

from fastttr._game.layout import (
    ROUTE_SLOTS,
    SECRET,
    TABLE,
    BoardRecord,
    SecretRecord,
    TableRecord,
)
from fastttr._runtime.compiler import inlined
from fastttr.rl._instructions import CACHE_LINE, prefetch_at


def _start(kind: np.dtype[Any], name: str) -> int:
    assert kind.fields
    return int(kind.fields[name][1])


# A table is its routes, its stations, its counts and what only rare rules use, in that order.
_OWNERS, _STATIONS = _start(TABLE, "owners"), _start(TABLE, "station_owners")
_COUNTS, _RARE = _start(TABLE, "player"), _start(TABLE, "long_pile_size")
_TABLE_END = TABLE.itemsize
# A secret is its open routes, and then the tickets and the hand.
_OPEN_ROUTES, _TICKETS = _start(SECRET, "open_routes"), _start(SECRET, "tickets")
_SECRET_END = SECRET.itemsize
_USUAL_ROUTES = ROUTE_SLOTS // 2


@inlined
def prefetch_table(board: BoardRecord, table: TableRecord) -> None:
    _prefetch_routes(board, table, _OWNERS)
    if board.stations:
        _prefetch(table, _STATIONS, _STATIONS + board.city_count)
    _prefetch(table, _COUNTS, _RARE)
    if board.first_set_claim < board.action_count:
        _prefetch(table, _RARE, _TABLE_END)


@inlined
def prefetch_secret(board: BoardRecord, mine: SecretRecord) -> None:
    _prefetch_routes(board, mine, _OPEN_ROUTES)
    _prefetch(mine, _TICKETS, _SECRET_END)


@inlined
def _prefetch_routes(board: BoardRecord, record: Any, start: int) -> None:
    """In fixed stretches, as `look_again` copies them, so that the loops compile away."""
    _prefetch(record, start, start + _USUAL_ROUTES)
    if board.route_count > _USUAL_ROUTES:
        _prefetch(record, start + _USUAL_ROUTES, start + ROUTE_SLOTS)


@inlined
def _prefetch(record: Any, start: int, stop: int) -> None:
    for offset in range(start, stop, CACHE_LINE):
        prefetch_at(record, offset)
    prefetch_at(record, stop - 1)
