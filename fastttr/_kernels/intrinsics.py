"""Single machine instructions that Numba does not offer."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from fastttr._board.graph import Ints


def instruction(define: Callable[..., Any]) -> Any:
    """Numba's `intrinsic`: `define` takes argument types, and gives a signature and an emitter."""
    return intrinsic(define)


def new_halt() -> Ints:
    """A flag that long kernels poll. Setting its element makes them give up at once."""
    return np.zeros(1, np.uint8)


@instruction
def halted(_: Any, halt: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # A plain load would be hoisted out of the loop that polls it.
        data = context.make_array(halt)(context, builder, args[0]).data
        flag = builder.load_atomic(data, "monotonic", 1)
        return builder.icmp_unsigned("!=", flag, flag.type(0))

    return types.boolean(halt), emit


@instruction
def bit_count(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), emit


@instruction
def lowest_bit(_: Any, bits: Any) -> Any:
    """The index of the lowest bit that is set; 64 if none is."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit


@instruction
def pick(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two integers, by a conditional move that LLVM will not turn back into a branch."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), emit
