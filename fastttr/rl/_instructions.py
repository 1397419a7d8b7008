"""Machine instructions for writing many small arrays. Offsets count bytes, and are not checked."""

from typing import Any

from llvmlite import ir
from numba import types

from fastttr._board.elimination import LANES
from fastttr._kernels.intrinsics import instruction
from fastttr._rules.paying import CARD_KINDS

LARGEST = 255
_BYTE, _INT32 = ir.IntType(8), ir.IntType(32)
_FLAGS, _BYTES = ir.VectorType(ir.IntType(1), LANES), ir.VectorType(_BYTE, LANES)
_CACHE_LINE = 64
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
        start = builder.gep(builder.bitcast(data, _BYTE.as_pointer()), [args[1]])
        place = builder.bitcast(start, _BYTES.as_pointer())
        builder.store(builder.and_(builder.load(place, align=1), args[2]), place, align=1)

    return types.none(array, types.int64, lanes), emit


@instruction
def prefetch(_: Any, part: Any) -> Any:
    """Start to bring a record, or an array inside one, into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data, size = args[0], part.size
        if isinstance(part, types.NestedArray):
            data = context.make_array(part)(context, builder, data).data
            size *= part.nitems
        start = builder.bitcast(data, _BYTE.as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [start.type, _INT32, _INT32, _INT32])
        fetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for offset in (*range(0, size, _CACHE_LINE), size - 1):
            builder.call(fetch, [builder.gep(start, [_INT32(offset)]), _TO_READ, _KEEP_NEAR, _DATA])

    return types.none(part), emit
