"""Machine instructions for writing many small arrays. Offsets count bytes, and are not checked."""

from typing import Any

from llvmlite import ir
from numba import types

from fastttr._board.elimination import LANES
from fastttr._kernels.intrinsics import instruction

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
def prefetch(_: Any, record: Any) -> Any:
    """Start to bring a record into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start = builder.bitcast(args[0], _BYTE.as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [start.type, _INT32, _INT32, _INT32])
        fetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for offset in (*range(0, record.size, _CACHE_LINE), record.size - 1):
            builder.call(fetch, [builder.gep(start, [_INT32(offset)]), _TO_READ, _KEEP_NEAR, _DATA])

    return types.none(record), emit
