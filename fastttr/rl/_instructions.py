"""Machine instructions for writing many small arrays. Offsets count bytes, and are not checked."""

from typing import Any

from llvmlite import ir
from numba import types

from fastttr._rules.paying import CARD_KINDS
from fastttr._runtime.intrinsics import instruction
from fastttr._runtime.vectors import LANES

LARGEST = 255
_BYTE, _INT32 = ir.IntType(8), ir.IntType(32)
_FLAGS, _BYTES = ir.VectorType(ir.IntType(1), LANES), ir.VectorType(_BYTE, LANES)
CACHE_LINE = 64
_TO_READ, _KEEP_NEAR, _DATA = _INT32(0), _INT32(3), _INT32(1)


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
