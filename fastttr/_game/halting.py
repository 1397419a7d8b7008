"""How a bot that thinks for long hears of Ctrl-C.

A bot's arguments are fixed, so the driver leaves the address of its halt flag in the board.
"""

from typing import Any

import numpy as np
from numba import types
from numba.np.numpy_support import carray

from fastttr._base.arrays import Ints
from fastttr._game.layout import BoardRecord
from fastttr._runtime.compiler import allocating, inlined
from fastttr._runtime.intrinsics import instruction


@instruction
def _byte_at(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

    return types.CPointer(types.uint8)(types.uint64), emit  # type: ignore[no-untyped-call]


@inlined
def show_halt(shown: BoardRecord, halt: Ints) -> None:
    """Put the flag in a driver's own copy of the board. It must outlive the bots' calls."""
    shown.halt_address = np.uint64(halt.ctypes.data)


@allocating
def halt_of(board: BoardRecord) -> Ints:
    """The driver's flag; outside a driver, one that is never set."""
    if board.halt_address == 0:
        return np.zeros(1, np.uint8)
    return carray(_byte_at(board.halt_address), 1)
