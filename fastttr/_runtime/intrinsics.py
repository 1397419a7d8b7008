"""Single machine instructions that Numba does not offer."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic


def instruction(define: Callable[..., Any]) -> Any:
    """Numba's `intrinsic`: `define` takes argument types, and gives a signature and an emitter."""
    return intrinsic(define)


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
