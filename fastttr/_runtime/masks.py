"""Sets of up to 64 things as the bits of a word. Mixing in a signed integer would give a float."""

from typing import Any, TypeAlias

import numpy as np

from fastttr._runtime.compiler import inlined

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
