"""Single machine instructions that Numba lacks, and sets of things as the bits of a word."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import intrinsic

from fastttr._runtime.compiler import inlined

# Single machine instructions that Numba does not offer.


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


# Sets of up to 64 things as the bits of a word. Mixing in a signed integer would give a float.

Mask: TypeAlias = Any
MASK_BITS = 64
NONE = np.uint64(0)


@inlined
def bit(index: int) -> Mask:
    return np.uint64(1) << np.uint64(index)


@inlined
def has(mask: Mask, index: int) -> bool:
    return bool(mask & bit(index))


@inlined
def without_lowest(mask: Mask) -> Mask:
    return mask & (mask - np.uint64(1))
