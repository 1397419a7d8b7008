"""Vectors of 64 unsigned bytes, as values inside kernels.

They are written in portable LLVM IR, which becomes AVX-512, AVX2, SSE2 or NEON with equal results.
Offsets count bytes from the start of a contiguous array, and are not checked.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.datamodel import models
from numba.extending import register_model

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import allocating
from fastttr._runtime.intrinsics import instruction
from fastttr._runtime.vectors import CUT_OFF, LANES

Lanes: TypeAlias = Any

TILE = 16
"""Columns are transposed this many at a time: byte shuffles work within 128 bits."""

WORD_BYTES = 4
WORD_LANES = LANES // WORD_BYTES
"""A cell can hold this many int32s instead, for costs that do not fit a byte."""

_BYTE, _INT32, _INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, LANES)
_QUARTER = ir.VectorType(_BYTE, TILE)
_COSTS = ir.VectorType(_INT32, TILE)
_WORDS = ir.VectorType(_INT32, WORD_LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)  # type: ignore[no-untyped-call]


_lanes = _LanesType()


@allocating
def new_cells(size: int) -> Ints:
    """Uninitialised bytes that start on a cache line, so that no vector straddles two."""
    memory = np.empty(size + LANES, np.uint8)
    start = -np.int64(memory.ctypes.data) & (LANES - 1)
    return memory[start : start + size]


@instruction
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = _data(context, builder, array, args[0])
        return builder.load(_pointer(builder, start, args[1], _VECTOR), align=1)

    return _lanes(array, types.int64), emit


@instruction
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = _data(context, builder, array, args[0])
        builder.store(args[2], _pointer(builder, start, args[1], _VECTOR), align=1)

    return types.none(array, types.int64, _lanes), emit


@instruction
def load_word(_: Any, array: Any, cell: Any, lane: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = _pointer(builder, _data(context, builder, array, args[0]), args[1], _INT32)
        return builder.zext(builder.load(builder.gep(words, [args[2]])), _INT64)

    return types.int64(array, types.int64, types.int64), emit


@instruction
def load_pair(_: Any, records: Any, index: Any, word: Any) -> Any:
    """Two uint32s of a record, from this one on, in one load. The processor is little-endian."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        record = builder.mul(args[1], _INT64(records.dtype.size))
        place = builder.add(record, builder.mul(args[2], _INT64(WORD_BYTES)))
        start = _data(context, builder, records, args[0])
        both = builder.load(_pointer(builder, start, place, _INT64), align=1)
        halves = [builder.and_(both, _INT64(2**32 - 1)), builder.lshr(both, _INT64(32))]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.int64, 2)(records, types.int64, types.int64), emit  # type: ignore[no-untyped-call]


@instruction
def store_word(_: Any, array: Any, cell: Any, lane: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = _pointer(builder, _data(context, builder, array, args[0]), args[1], _INT32)
        builder.store(builder.trunc(args[3], _INT32), builder.gep(words, [args[2]]))

    return types.none(array, types.int64, types.int64, types.int64), emit


@instruction
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring a line into the second-level cache, which leaves the first to the cells."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = builder.gep(_data(context, builder, array, args[0]), [args[1]])
        kind = ir.FunctionType(ir.VoidType(), [place.type, _INT32, _INT32, _INT32])
        fetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for_reading, locality, is_data = _INT32(0), _INT32(2), _INT32(1)
        builder.call(fetch, [place, for_reading, locality, is_data])

    return types.none(array, types.int64), emit


@instruction
def splat(_: Any, value: Any) -> Any:
    """The low byte of an integer, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), builder.trunc(args[0], _BYTE), _INT32(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _lanes(types.int64), emit


@instruction
def splat_word(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_WORDS(None), builder.trunc(args[0], _INT32), _INT32(0))
        return builder.bitcast(_shuffle(builder, first, first, [0] * WORD_LANES), _VECTOR)

    return _lanes(types.int64), emit


@instruction
def lesser_words(_: Any, a: Any, b: Any) -> Any:
    """One bit for each word, set where the first is less than the second."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_less = builder.icmp_signed("<", *(builder.bitcast(each, _WORDS) for each in args))
        return builder.zext(builder.bitcast(is_less, ir.IntType(WORD_LANES)), _INT64)

    return types.int64(_lanes, _lanes), emit


@instruction
def where_less(_: Any, a: Any, b: Any, if_less: Any, otherwise: Any) -> Any:
    """Word by word, with their signs."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right, *either = (builder.bitcast(each, _WORDS) for each in args)
        chosen = builder.select(builder.icmp_signed("<", left, right), *either)
        return builder.bitcast(chosen, _VECTOR)

    return _lanes(_lanes, _lanes, _lanes, _lanes), emit


@instruction
def zero_lanes(_: Any, value: Any) -> Any:
    """One bit for each lane, set where the lane is zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.icmp_unsigned("==", args[0], _VECTOR(None)), _INT64)

    return types.uint64(_lanes), emit


@instruction
def lane_sum(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.VectorType(_INT32, LANES)
        name = f"llvm.vector.reduce.add.v{LANES}i32"
        add = builder.module.declare_intrinsic(name, fnty=ir.FunctionType(_INT32, [wide]))
        return builder.zext(builder.call(add, [builder.zext(args[0], wide)]), _INT64)

    return types.int64(_lanes), emit


@instruction
def lane_holding(_: Any, counts: Any, item: Any) -> Any:
    """Number the items that the lanes count: the lane that holds this one, and its place there."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.VectorType(ir.IntType(16), LANES)
        sums = own = builder.zext(args[0], wide)
        for shift in (1 << power for power in range(LANES.bit_length() - 1)):
            picks = [lane - shift if lane >= shift else LANES for lane in range(LANES)]
            sums = builder.add(sums, _shuffle(builder, sums, wide(None), picks))
        wanted = builder.insert_element(wide(None), builder.trunc(args[1], wide.element), _INT32(0))
        passed = builder.icmp_unsigned("<=", sums, _shuffle(builder, wanted, wanted, [0] * LANES))
        lane = builder.ctpop(builder.bitcast(passed, _INT64))
        before = builder.zext(builder.extract_element(builder.sub(sums, own), lane), _INT64)
        place = builder.sub(args[1], before)
        return context.make_tuple(builder, signature.return_type, [lane, place])

    return types.UniTuple(types.int64, 2)(_lanes, types.int64), emit  # type: ignore[no-untyped-call]


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def define(_: Any, a: Any, b: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _c, builder, _s, args: operation(builder, *args)

    return instruction(define)


def _llvm(name: str) -> Callable[[Any, Any, Any], Any]:
    def call(builder: Any, a: Any, b: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        function = builder.module.declare_intrinsic(f"llvm.{name}.v{LANES}i8", fnty=kind)
        return builder.call(function, [a, b])

    return call


def _in_words(operation: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any, Any], Any]:
    def call(builder: Any, a: Any, b: Any) -> Any:
        words = operation(builder, builder.bitcast(a, _WORDS), builder.bitcast(b, _WORDS))
        return builder.bitcast(words, _VECTOR)

    return call


plus_words = _lane_by_lane(_in_words(lambda builder, a, b: builder.add(a, b)))
least_words = _lane_by_lane(_in_words(lambda b, x, y: b.select(b.icmp_unsigned("<", x, y), x, y)))
most_words = _lane_by_lane(_in_words(lambda b, x, y: b.select(b.icmp_signed(">", x, y), x, y)))
"""This takes the words as signed, and `least_words` takes them as unsigned."""
minus_words = _lane_by_lane(_in_words(lambda builder, a, b: builder.sub(a, b)))
plus = _lane_by_lane(_llvm("uadd.sat"))
"""The sum, which stops at CUT_OFF."""
least = _lane_by_lane(_llvm("umin"))
most = _lane_by_lane(_llvm("umax"))
wrapping_plus = _lane_by_lane(lambda builder, a, b: builder.add(a, b))
excess = _lane_by_lane(_llvm("usub.sat"))
"""How far the first is above the second, or 0."""
differs = _lane_by_lane(lambda b, x, y: b.sext(b.icmp_unsigned("!=", x, y), _VECTOR))
"""CUT_OFF where the two differ, and 0 where they are equal."""


@instruction
def columns_to_cells(_: Any, table: Any, offset: Any, stride: Any, cells: Any, first: Any) -> Any:
    """Turn TILE columns of LANES rows of bytes into TILE cells, side by side from `first`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = builder.gep(_data(context, builder, table, args[0]), [args[1]])
        target = builder.gep(_data(context, builder, cells, args[3]), [args[4]])

        def piece(row: int) -> Any:
            place = builder.mul(args[2], _INT64(row))
            return builder.load(_pointer(builder, source, place, _QUARTER), align=1)

        rows = [_join(builder, [piece(r) for r in range(i, LANES, TILE)]) for i in range(TILE)]
        for i, column in enumerate(_transpose(builder, rows)):
            builder.store(column, _pointer(builder, target, _INT64(i * LANES), _VECTOR), align=1)

    return types.none(table, types.int64, types.int64, cells, types.int64), emit


@instruction
def cells_to_costs(
    _: Any, cells: Any, chosen: Any, table: Any, offset: Any, stride: Any, infinite: Any
) -> Any:
    """Write the first TILE `chosen` cells as int32 columns of LANES rows; offsets count int32s.

    CUT_OFF is written as `infinite`.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = _data(context, builder, cells, args[0])
        places = context.make_array(chosen)(context, builder, args[1]).data
        target = builder.gep(context.make_array(table)(context, builder, args[2]).data, [args[3]])

        def cell(i: int) -> Any:
            place = builder.zext(builder.load(builder.gep(places, [_INT64(i)])), _INT64)
            return builder.load(_pointer(builder, source, place, _VECTOR), align=1)

        rows = _transpose(builder, [cell(i) for i in range(TILE)])
        large = builder.insert_element(_COSTS(None), builder.trunc(args[5], _INT32), _INT32(0))
        large = _shuffle(builder, large, large, [0] * TILE)
        for row in range(LANES):
            quarter, vector = row // TILE * TILE, rows[row % TILE]
            part = _shuffle(builder, vector, vector, list(range(quarter, quarter + TILE)))
            costs = builder.zext(part, _COSTS)
            cut_off = builder.icmp_unsigned("==", costs, _COSTS([CUT_OFF] * TILE))
            costs = builder.select(cut_off, large, costs)
            place = builder.mul(args[4], _INT64(row))
            builder.store(costs, _pointer(builder, target, place, _COSTS), align=4)

    return types.none(cells, chosen, table, types.int64, types.int64, types.int64), emit


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, _BYTE.as_pointer())


def _pointer(builder: Any, start: Any, offset: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(start, [offset]), kind.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT32, len(picks))(picks))


def _join(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        picks = list(range(2 * parts[0].type.count))
        parts = [_shuffle(builder, parts[i], parts[i + 1], picks) for i in range(0, len(parts), 2)]
    return parts[0]


def _transpose(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose the TILE × TILE bytes in each quarter of TILE vectors, by four interleavings."""
    half = TILE // 2
    low = [q + i + side for q in range(0, LANES, TILE) for i in range(half) for side in (0, LANES)]
    high = [pick + half for pick in low]
    for _ in range(TILE.bit_length() - 1):
        pairs = zip(rows[:half], rows[half:], strict=True)
        rows = [_shuffle(builder, a, b, picks) for a, b in pairs for picks in (low, high)]
    return rows
