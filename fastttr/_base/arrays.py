"""Arrays, as every layer names them."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastttr._base.errors import FastTTRError

Ints: TypeAlias = NDArray[Any]
"""An array of integers, of whatever width its maker chose."""
Array = TypeVar("Array", bound=NDArray[Any])


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


def new_rows(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Room for a result whose size the caller chose."""
    try:
        return np.empty(shape, dtype)
    except MemoryError:
        raise FastTTRError(
            f"a result of {shape[0]:,} rows does not fit in memory; ask for fewer at a time"
        ) from None
