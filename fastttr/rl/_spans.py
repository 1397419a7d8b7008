"""Copying and fetching only those stretches of a game's records that its board uses.

A batch outgrows the nearest caches, so a step's time follows the bytes that it touches. The records
have room for the largest board, and the rest of that room never changes during a game.
"""

from typing import Any

import numpy as np

from fastttr._game.layout import (
    SECRET,
    TABLE,
    BoardRecord,
    SecretRecord,
    StateRecord,
    TableRecord,
    ViewRecord,
)
from fastttr._runtime.compiler import inlined
from fastttr._runtime.vectors import LANES
from fastttr.rl._instructions import CACHE_LINE, copy_bytes, prefetch_at


def _start(kind: np.dtype[Any], name: str) -> int:
    assert kind.fields
    return int(kind.fields[name][1])


# A table is its routes, its stations, its counts and its waiting passengers, in that order.
_OWNERS, _STATIONS = _start(TABLE, "owners"), _start(TABLE, "station_owners")
_COUNTS, _WAITING, _TABLE_END = _start(TABLE, "player"), _start(TABLE, "waiting"), TABLE.itemsize
# A secret is its open routes, and then the tickets and the hand.
_OPEN_ROUTES, _TICKETS = _start(SECRET, "open_routes"), _start(SECRET, "tickets")
_SECRET_END = SECRET.itemsize


@inlined
def look_again(board: BoardRecord, state: StateRecord, seat: int, view: ViewRecord) -> None:
    """`look`, into a view that has been filled from some game on this board."""
    table, mine = state.table, state.secrets[seat]
    for first in range(0, board.route_count, LANES):
        copy_bytes(view.table, table, _OWNERS + first, LANES)
        copy_bytes(view.mine, mine, _OPEN_ROUTES + first, LANES)
    for first in range(0, board.city_count if board.stations else 0, LANES):
        copy_bytes(view.table, table, _STATIONS + first, LANES)
    copy_bytes(view.table, table, _COUNTS, _WAITING - _COUNTS)
    if board.passenger_count:
        copy_bytes(view.table, table, _WAITING, _TABLE_END - _WAITING)
    copy_bytes(view.mine, mine, _TICKETS, _SECRET_END - _TICKETS)


@inlined
def prefetch_table(board: BoardRecord, table: TableRecord) -> None:
    _prefetch(table, _OWNERS, _OWNERS + board.route_count)
    if board.stations:
        _prefetch(table, _STATIONS, _STATIONS + board.city_count)
    _prefetch(table, _COUNTS, _WAITING)
    if board.passenger_count:
        _prefetch(table, _WAITING, _TABLE_END)


@inlined
def prefetch_secret(board: BoardRecord, mine: SecretRecord) -> None:
    _prefetch(mine, _OPEN_ROUTES, _OPEN_ROUTES + board.route_count)
    _prefetch(mine, _TICKETS, _SECRET_END)


@inlined
def _prefetch(record: Any, start: int, stop: int) -> None:
    for offset in range(start, stop, CACHE_LINE):
        prefetch_at(record, offset)
    prefetch_at(record, stop - 1)
