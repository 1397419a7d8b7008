"""Arrays, as every layer names them."""

from typing import Any, TypeAlias, TypeVar

from numpy.typing import NDArray

Ints: TypeAlias = NDArray[Any]
"""An array of integers, of whatever width its maker chose."""
Array = TypeVar("Array", bound=NDArray[Any])


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
