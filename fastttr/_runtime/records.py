"""Records inside kernels, where they are plain pointers and cost nothing to pass."""

from typing import TYPE_CHECKING, Any, Generic, SupportsIndex, TypeVar, overload

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed

from fastttr._base.arrays import Ints
from fastttr._runtime.intrinsics import instruction

_WORD = np.dtype(np.int64).itemsize


class Record:
    """The base of a record's type, which lists its fields for readers and for mypy.

    It is never made. A value of such a type is a NumPy record of the dtype that `dtype_of` gives.
    """

    if TYPE_CHECKING:  # From Python, fields are quicker to reach by name.

        def __getitem__(self, name: str) -> Any: ...
        def __setitem__(self, name: str, value: Any) -> None: ...


Kind = TypeVar("Kind", bound=Record)

if TYPE_CHECKING:

    class Records(np.ndarray[Any, Any], Generic[Kind]):
        """An array of records."""

        @overload  # type: ignore[override]
        def __getitem__(self, index: SupportsIndex) -> Kind: ...
        @overload
        def __getitem__(self, index: Any) -> Any: ...
        def __getitem__(self, index: Any) -> Any: ...

else:
    Records = list


def field(kind: Any, shape: int | tuple[int, ...] = ()) -> Any:
    """A field of a `Record`: a NumPy type or another record's dtype, or an array of those."""
    return np.dtype((kind, shape))


def dtype_of(kind: type[Record]) -> np.dtype[Any]:
    return record_type(**{name: getattr(kind, name) for name in kind.__annotations__})


def record_type(**fields: Any) -> np.dtype[Any]:
    """An aligned record, for fields that are listed by code."""
    return np.dtype(list(fields.items()), align=True)


def new_words(kind: np.dtype[Any]) -> Ints:
    """Zeroed room for one record. Plain words are far quicker to copy and to pass than records."""
    return np.zeros(-(-kind.itemsize // _WORD), np.int64)


def record_of(words: Ints, kind: np.dtype[Any]) -> Any:
    """The record that lies in `words`, for Python: its fields are attributes, as in a kernel."""
    return np.frombuffer(words, (np.record, kind), 1)[0]


def record_reader(kind: np.dtype[Any]) -> Any:
    """`record_of` for kernels. The record is valid until the function that took it ends."""
    record = from_dtype(kind)

    def read(_: Any, words: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            data = context.make_array(words)(context, builder, args[0]).data
            return builder.bitcast(data, context.get_value_type(record))

        return record(words), emit

    return instruction(read)


@instruction
def copy_record(_: Any, target: Any, source: Any) -> Any:
    """Numba's own assignment moves a record byte by byte, which is slow to run and to compile."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[0], args[1], ir.IntType(64)(target.size), 1)  # type: ignore[no-untyped-call]

    return (types.none(target, source), emit) if target == source else None


@instruction
def borrowed(_: Any, array: Any) -> Any:
    """An array that is not reference counted. Something else must keep its memory alive."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = context.make_array(array)(context, builder, args[0])
        parts.meminfo, parts.parent = parts.meminfo.type(None), parts.parent.type(None)
        return parts._getvalue()

    return array(array), emit


@instruction
def read_only(_: Any, array: Any) -> Any:
    """The same array, with the type of one that `frozen` gives."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return impl_ret_borrowed(context, builder, signature.return_type, args[0])  # type: ignore[no-untyped-call]

    return array.copy(readonly=True)(array), emit


@instruction
def clear_record(_: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.memset(builder, args[0], ir.IntType(64)(target.size), 0)  # type: ignore[no-untyped-call]

    return types.none(target), emit
