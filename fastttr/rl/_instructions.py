"""Machine instructions for the environments: small writes, early fetches and pointers to bots.

Offsets count bytes, and are not checked.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import Signature

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS
from fastttr._board.holdings import HOLDING_FIELDS
from fastttr._bots.contract import SIGNATURE
from fastttr._game.layout import ROUTE_SLOTS, SECRET, TABLE, BoardRecord, SecretRecord, TableRecord
from fastttr._runtime.compiler import inlined, kernel
from fastttr._runtime.intrinsics import instruction
from fastttr._runtime.vectors import LANES

LARGEST = 255
_BYTE, _INT32 = ir.IntType(8), ir.IntType(32)
_FLAGS, _BYTES = ir.VectorType(ir.IntType(1), LANES), ir.VectorType(_BYTE, LANES)
CACHE_LINE = 64
_TO_READ, _KEEP_NEAR, _DATA = _INT32(0), _INT32(3), _INT32(1)

_BOT = types.FunctionType(SIGNATURE)
_ROOM = 8
"""Words for each bot. Numba's function takes three."""


@instruction
def store_bits(_: Any, array: Any, offset: Any, bits: Any) -> Any:
    """Write the 64 bits of a word as 64 bytes, each 0 or 1."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        flags = builder.zext(builder.bitcast(args[2], _FLAGS), _BYTES)
        builder.store(flags, builder.bitcast(start, _BYTES.as_pointer()), align=1)

    return types.none(array, types.int64, types.uint64), emit


@instruction
def store_cards(_: Any, array: Any, offset: Any, counts: Any) -> Any:
    """Write an int16 count for each kind of card as bytes, which stop at 255."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        wide, narrow = (ir.VectorType(ir.IntType(bits), CARD_KINDS) for bits in (16, 8))
        source = context.make_array(counts)(context, builder, args[2]).data
        values = builder.load(builder.bitcast(source, wide.as_pointer()), align=2)
        largest = wide([LARGEST] * CARD_KINDS)
        values = builder.select(builder.icmp_unsigned("<", values, largest), values, largest)
        start = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        builder.store(builder.trunc(values, narrow), builder.bitcast(start, narrow.as_pointer()), 1)

    return (types.none(array, types.int64, counts), emit) if counts.dtype == types.int16 else None


@instruction
def keep_bits(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Clear the bits in 64 bytes of an array that are not set in a vector."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        place = builder.bitcast(_byte_at(builder, data, args[1]), _BYTES.as_pointer())
        builder.store(builder.and_(builder.load(place, align=1), args[2]), place, align=1)

    return types.none(array, types.int64, lanes), emit


@instruction
def prefetch_at(_: Any, record: Any, offset: Any) -> Any:
    """Start to bring a line of a record into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _fetch(builder, args[0], args[1])

    return types.none(record, types.int64), emit


@instruction
def prefetch_line(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _fetch(builder, context.make_array(array)(context, builder, args[0]).data, args[1])

    return types.none(array, types.int64), emit


def _byte_at(builder: Any, start: Any, offset: Any) -> Any:
    return builder.gep(builder.bitcast(start, _BYTE.as_pointer()), [offset])


def _fetch(builder: Any, start: Any, offset: Any) -> None:
    place = _byte_at(builder, start, offset)
    kind = ir.FunctionType(ir.VoidType(), [place.type, _INT32, _INT32, _INT32])
    fetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    builder.call(fetch, [place, _TO_READ, _KEEP_NEAR, _DATA])


# Fetching only those stretches of a game's records that its board uses. A batch outgrows the
# nearest caches, so a step's time follows the bytes that it touches. The records have room for the
# largest board, and a step never reads the rest of that room.


def _start(kind: np.dtype[Any], name: str) -> int:
    assert kind.fields
    return int(kind.fields[name][1])


# A table is its routes, its stations, its counts and what only rare rules use, in that order.
_OWNERS, _STATIONS = _start(TABLE, "owners"), _start(TABLE, "station_owners")
_COUNTS, _RARE = _start(TABLE, "player"), _start(TABLE, "long_pile_size")
_TABLE_END = _start(TABLE, next(iter(HOLDING_FIELDS)))
# A secret is its open routes, and then the tickets and the hand.
_OPEN_ROUTES, _TICKETS = _start(SECRET, "open_routes"), _start(SECRET, "tickets")
_SECRET_END = _start(SECRET, "locked_routes")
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


# Compiled bots as plain words, which are valid in this process while their functions live. Numba
# takes about 30 µs, under the GIL, to look up each function that Python passes to a kernel. These
# are looked up once.


def bot_pointers(functions: Sequence[Any]) -> Ints:
    """A row of words for each `pointable` bot."""
    rows = np.zeros((len(functions), _ROOM), np.int64)
    for row, function in zip(rows, functions, strict=True):
        _compiled_pin()(row, function)
    return rows


@instruction
def bot_in(_: Any, words: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_place(context, builder, words, args[0]))

    return Signature(_BOT, (words,), None), emit  # type: ignore[no-untyped-call]


@instruction
def _store_bot(_: Any, words: Any, bot: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], _place(context, builder, words, args[0]))

    return types.none(words, _BOT), emit


def _place(context: Any, builder: Any, kind: Any, words: Any) -> Any:
    data = context.make_array(kind)(context, builder, words).data
    return builder.bitcast(data, context.get_value_type(_BOT).as_pointer())


@kernel
def _pin(words: Ints, bot: Any) -> None:
    _store_bot(words, bot)


@functools.cache
def _compiled_pin() -> Any:
    return _pin.compile((types.int64[::1], _BOT))  # type: ignore[attr-defined]
