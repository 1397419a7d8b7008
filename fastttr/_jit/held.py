"""Records that own their memory, so that in compiled code they are values as arrays are.

Numba's own record is a bare pointer. One that points to the stack is overwritten by the next turn
of a loop, and one that points into an array dangles once that array is freed. A held record is that
pointer with a reference count, which its inner records and arrays share.
"""

from typing import Any

import numba.extending
import numpy as np
from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.typeconv.castgraph import Conversion
from numba.core.typing import templates

from fastttr._runtime.intrinsics import instruction

_cgutils: Any = cgutils
_extending: Any = numba.extending
_imputils: Any = imputils
_templates: Any = templates
_types: Any = types

_WORD = ir.IntType(64)
_ALIGNMENT = 64
_SPARE_BITS = 8
"""There are 2**8 places for spare blocks, so that two threads seldom pick the same one."""
_SCATTER = 0x9E3779B97F4A7C15
"""The multiplier of Fibonacci hashing."""


class Held(_types.Type):  # type: ignore[misc]
    """The Numba type of a held record. It can be passed wherever the plain record can."""

    def __init__(self, record: Any) -> None:
        self.record = self.lent_as = record  # So no kernel is compiled a second time for it.
        super().__init__(f"Held({record})")

    @property
    def mangling_args(self) -> Any:
        return "Held", (self.record,)

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == self.record else None

    def unify(self, context: Any, other: Any) -> Any:
        # A variable that may be of either kind must keep the count.
        return self if other == self.record else None


@_extending.register_model(Held)
class _Model(_extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, held: Held) -> None:
        block, record = _types.MemInfoPointer(_types.byte), _types.CPointer(held.record)
        super().__init__(manager, held, [("meminfo", block), ("record", record)])


def held_maker(kind: np.dtype[Any]) -> Any:
    """A function for compiled code that gives a new held record, which is not cleared."""
    held = Held(numba.from_dtype(kind))

    def make(_: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            block = _free_block(context, builder, kind.itemsize)
            data = context.nrt.meminfo_data(builder, block)
            record = builder.bitcast(data, context.get_value_type(held.record))
            return _hold(context, builder, held, record, block)

        return held(), emit

    return instruction(make)


def _free_block(context: Any, builder: Any, size: int) -> Any:
    """A counted block of memory that nothing else uses.

    To allocate one for each step would slow a quick game. So each thread keeps a spare
    block for ever, and allocates only while an earlier record still lives in that one.
    """
    nothing = _cgutils.voidptr_t(None)
    result = _cgutils.alloca_once(builder, nothing.type)
    spare_place = _spare_place(builder, stack_address=result)
    spare = builder.load_atomic(spare_place, "acquire", 8)
    builder.store(nothing, result)
    with _cgutils.if_likely(builder, _cgutils.is_not_null(builder, spare)):
        # A block starts with its count, which is 1 when only its place holds it.
        count = builder.bitcast(spare, _WORD.as_pointer())
        taken = builder.cmpxchg(count, _WORD(1), _WORD(2), "acquire", "monotonic")
        builder.store(builder.select(builder.extract_value(taken, 1), spare, nothing), result)
    with _cgutils.if_unlikely(builder, _cgutils.is_null(builder, builder.load(result))):
        block = context.nrt.meminfo_alloc_aligned(builder, _WORD(size), _ALIGNMENT)
        builder.store(block, result)
        with builder.if_then(_cgutils.is_null(builder, spare)):
            builder.store(_WORD(2), builder.bitcast(block, _WORD.as_pointer()))
            builder.store_atomic(block, spare_place, "release", 8)
    return builder.load(result)


def _spare_place(builder: Any, stack_address: Any) -> Any:
    """Where this thread keeps its spare block. Threads are told apart by their stacks."""
    row = ir.ArrayType(_cgutils.voidptr_t, 1 << _SPARE_BITS)
    spares = _cgutils.add_global_variable(builder.module, row, "spare_blocks")
    spares.linkage, spares.initializer = "internal", row(None)
    scattered = builder.mul(builder.ptrtoint(stack_address, _WORD), _WORD(_SCATTER))
    return builder.gep(spares, [_WORD(0), builder.lshr(scattered, _WORD(64 - _SPARE_BITS))])


def _hold(context: Any, builder: Any, held: Held, record: Any, block: Any) -> Any:
    parts = context.make_helper(builder, held)
    parts.meminfo, parts.record = block, record
    return parts._getvalue()


@_extending.lower_cast(Held, _types.Record)  # type: ignore[untyped-decorator]
def _lend(context: Any, builder: Any, held: Held, _: Any, value: Any) -> Any:
    return context.make_helper(builder, held, value).record


@_extending.lower_cast(_types.Record, Held)  # type: ignore[untyped-decorator]
def _borrow(context: Any, builder: Any, _: Any, held: Held, record: Any) -> Any:
    return _hold(context, builder, held, record, _cgutils.voidptr_t(None))


@_extending.box(Held)  # type: ignore[untyped-decorator]
def _to_python(held: Held, value: Any, boxer: Any) -> Any:
    copy = boxer.box(held.record, boxer.context.make_helper(boxer.builder, held, value).record)
    boxer.context.nrt.decref(boxer.builder, held, value)
    return copy


@_templates.infer_getattr
class _Fields(_templates.AttributeTemplate):  # type: ignore[misc]
    key = Held

    def generic_resolve(self, held: Held, name: str) -> Any:
        if name not in held.record.fields:
            return None
        kind = held.record.typeof(name)
        return Held(kind) if isinstance(kind, _types.Record) else kind


def _get_field(context: Any, builder: Any, held: Held, value: Any, name: str) -> Any:
    parts, kind = context.make_helper(builder, held, value), held.record.typeof(name)
    read = context.get_getattr(held.record, name)
    found = read(context, builder, held.record, parts.record, name)
    if isinstance(kind, _types.Record):
        kind = Held(kind)
        found = _hold(context, builder, kind, found, parts.meminfo)
    elif isinstance(kind, _types.Array):
        array = context.make_array(kind)(context, builder, found)
        array.meminfo = parts.meminfo
        found = array._getvalue()
    return _imputils.impl_ret_borrowed(context, builder, kind, found)


_extending.lower_getattr_generic(Held)(_get_field)


@_extending.lower_setattr_generic(Held)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> Any:
    held, kind = signature.args
    write = context.get_setattr(name, _types.none(held.record, kind))
    return write(builder, (context.make_helper(builder, held, args[0]).record, args[1]))


@_templates.infer
class _FieldsByName(_templates.AbstractTemplate):  # type: ignore[misc]
    key = "static_getitem"

    def generic(self, args: Any, _: Any) -> Any:
        held, name = args
        if isinstance(held, Held) and isinstance(name, str) and name in held.record.fields:
            kind = self.context.resolve_getattr(held, name)
            return _templates.signature(kind, held, _types.literal(name))
        return None


@_extending.lower_builtin("static_getitem", Held, _types.StringLiteral)  # type: ignore[untyped-decorator]
def _get_by_name(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    held, name = signature.args
    return _get_field(context, builder, held, args[0], name.literal_value)
