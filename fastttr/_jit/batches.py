"""Arguments that may have a batch axis, in users' compiled code.

Whether one has it is a matter of its type, so each call compiles to one form or the other. A query
adds up the `batch_axis` of its arguments, works on rows, and gives its result to `shaped`.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.constants import FREE, OTHER
from fastttr._runtime.compiler import allocating, inner
from fastttr._runtime.intrinsics import instruction

_cgutils: Any = cgutils
_types: Any = types
_borrowed: Any = impl_ret_borrowed
_TypingError: Any = TypingError
_BYTE_ROWS = _types.Array(types.int8, 2, "C")


def _is_batch(kind: Any, axes: int) -> bool:
    has = getattr(getattr(kind, "type", kind), "ndim", 0)  # An optional array has a `type`.
    if kind != types.none and has not in (axes, axes + 1):
        raise _TypingError(f"expected {axes} axes, or {axes + 1} for a batch, not {kind}")
    return bool(has > axes)


@instruction
def batch_axis(_: Any, value: Any, axes: Any) -> Any:
    """`(n,)` for a batch of values with so many axes. `()` for one value, or for None."""
    if not isinstance(axes, types.IntegerLiteral):
        return None
    is_batch = _is_batch(value, axes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sizes = []
        if is_batch:
            shape = context.make_array(signature.args[0])(context, builder, args[0]).shape
            sizes.append(builder.extract_value(shape, 0))
        return context.make_tuple(builder, signature.return_type, sizes)

    if is_batch:
        return _types.UniTuple(types.intp, 1)(getattr(value, "type", value), axes), emit
    return _types.Tuple(())(value, axes), emit


@instruction
def as_rows(_: Any, value: Any, axes: Any) -> Any:
    """A batch as it is, and one value as a batch of one row. Nothing is copied."""
    if not isinstance(axes, types.IntegerLiteral):
        return None
    value = _types.unliteral(getattr(value, "type", value))
    if _is_batch(value, axes.literal_value):
        return value(value, axes), _same_value
    if isinstance(value, types.Array):
        rows = value.copy(ndim=value.ndim + 1, layout="C" if value.layout == "C" else "A")
        return rows(value, axes), _one_row
    return _types.UniTuple(value, 1)(value, axes), _one_number


def _same_value(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _borrowed(context, builder, signature.return_type, args[0])


def _one_number(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.make_tuple(builder, signature.return_type, args[:1])


def _one_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    row = context.make_array(signature.args[0])(context, builder, args[0])
    rows = context.make_array(signature.return_type)(context, builder)
    shape = [row.nitems.type(1), *_cgutils.unpack_tuple(builder, row.shape)]
    strides = [builder.mul(row.nitems, row.itemsize), *_cgutils.unpack_tuple(builder, row.strides)]
    memory = {"data": row.data, "itemsize": row.itemsize, "meminfo": row.meminfo}
    context.populate_array(rows, shape=shape, strides=strides, **memory)
    return _borrowed(context, builder, signature.return_type, rows._getvalue())


@inner
def row_count(sizes: tuple[int, ...]) -> int:
    """The rows that some batch axes agree on; 1 if there are none."""
    if len(sizes) == 0:
        return 1
    for size in sizes:
        if size != sizes[0]:
            raise FastTTRError("the arguments with a batch axis must have the same number of rows")
    return sizes[0]


@allocating
def shaped(result: Ints, sizes: tuple[int, ...]) -> Ints:
    """A result with the batch axis only if some argument had one."""
    if len(sizes) == 0:
        return result[0]  # type: ignore[no-any-return]
    return result


@allocating
def owner_rows(owners: Ints) -> Ints:
    """As int8[n, pieces]. A value that is out of range stays so, and does not wrap."""
    rows = as_rows(owners, 1)
    return _as_bytes(rows, _if_bytes(rows))


@instruction
def _if_bytes(_: Any, rows: Any) -> Any:
    """The rows if kernels can read them as they lie, or else None."""
    if rows.dtype == types.int8 and rows.layout == "C":
        return _BYTE_ROWS(rows), _same_value
    return types.none(rows), lambda context, *_: context.get_dummy_value()


@allocating
def _as_bytes(rows: Ints, ready: Ints | None) -> Ints:
    if ready is not None:
        return ready
    copy = np.empty(rows.shape, np.int8)
    for row in range(len(rows)):
        for i in range(rows.shape[1]):
            owner = rows[row, i] | 0  # Floats have no `|`, so they do not compile.
            copy[row, i] = min(max(owner, FREE - 1), OTHER + 1)
    return copy
