"""Renewing a view between the steps of a game, which is much of what a quick game costs."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from fastttr._game.layout import (
    CITY_SLOTS,
    ROUTE_SLOTS,
    SECRET,
    TABLE,
    BoardRecord,
    SecretRecord,
    StateRecord,
    TableRecord,
    ViewRecord,
)
from fastttr._runtime.compiler import inlined
from fastttr._runtime.intrinsics import instruction
from fastttr._runtime.lanes import load, store
from fastttr._runtime.vectors import LANES

_USUAL_ROUTES = 2 * LANES


def _field_copier(kind: np.dtype[Any], first: str, stop: str | None = None) -> Any:
    """A copy of a record's fields from `first` up to `stop`. If short, it needs no call."""
    offsets = {name: place[1] for name, place in (kind.fields or {}).items()}
    start, end = offsets[first], offsets[stop] if stop else kind.itemsize

    def copy(_: Any, target: Any, source: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            to, origin = (cgutils.pointer_add(builder, record, start) for record in args)  # type: ignore[no-untyped-call]
            cgutils.raw_memcpy(builder, to, origin, ir.IntType(64)(end - start), 1)  # type: ignore[no-untyped-call]

        return types.none(target, source), emit

    return instruction(copy)


_copy_counts = _field_copier(TABLE, "player", "long_pile_size")
_copy_rare_rules = _field_copier(TABLE, "long_pile_size")
_copy_hand = _field_copier(SECRET, "tickets")


@inlined
def look_again(board: BoardRecord, state: StateRecord, seat: int, view: ViewRecord) -> None:
    """`look`, for a view that has been filled on this board before. It skips what cannot change."""
    table, mine = state.table, state.secrets[seat]
    # Loops of a fixed length compile to a few moves, and most boards fit the shorter ones.
    for first in range(0, _USUAL_ROUTES, LANES):
        _copy_routes(table, mine, view, first)
    if board.route_count > _USUAL_ROUTES:
        for first in range(_USUAL_ROUTES, ROUTE_SLOTS, LANES):
            _copy_routes(table, mine, view, first)
    if board.stations:
        for first in range(0, CITY_SLOTS, LANES):
            store(view.table.station_owners, first, load(table.station_owners, first))
    _copy_counts(view.table, table)
    _copy_hand(view.mine, mine)
    if board.action_count > board.first_set_claim:
        _copy_rare_rules(view.table, table)


@inlined
def _copy_routes(table: TableRecord, mine: SecretRecord, view: ViewRecord, first: int) -> None:
    store(view.table.owners, first, load(table.owners, first))
    store(view.mine.open_routes, first, load(mine.open_routes, first))
