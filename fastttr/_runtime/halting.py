"""The flag that stops a long kernel, since compiled code does not hear Ctrl-C."""

from typing import Any

import numpy as np
from numba import types

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import allocating
from fastttr._runtime.intrinsics import instruction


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


NEVER_HALT = new_halt()


@allocating
def never_halt() -> Ints:
    """NEVER_HALT, for compiled code."""
    halt = np.empty(1, np.uint8)
    halt[0] = 0
    return halt
