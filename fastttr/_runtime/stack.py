"""Room on the stack, for a part of a kernel that may not allocate."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype

from fastttr._runtime.intrinsics import instruction

_WORD = ir.IntType(64)


def stack_maker(kind: np.dtype[Any]) -> Any:
    """A function for kernels that gives a record, not cleared. It lasts until its caller ends."""
    record, words = from_dtype(kind), -(-kind.itemsize // 8)

    def make(_: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            with builder.goto_entry_block():
                room = builder.alloca(ir.ArrayType(_WORD, words))
            return builder.bitcast(room, context.get_value_type(record))

        return record(), emit

    return instruction(make)
