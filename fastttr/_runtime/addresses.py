"""Calling a compiled function at its address, in place of copying its code into the caller.

Numba copies a callee into each caller, and optimises it again there. For a large one that takes
many seconds each time. Here the caller holds only the callee's name and types. On its first call it
asks Python for the address, so it can be cached by anyone, and loaded in any order.
"""

import functools
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.core.base import OverloadSelector
from numba.core.compiler import Compiler

from fastttr._runtime.fallback import NO_PIPELINE, or_plain_numba

_cgutils: Any = cgutils


def call_by_address(dispatcher: Any) -> None:
    """Make all compiled code call this function at its address."""
    add_overload = dispatcher.add_overload

    def add(compiled: Any) -> None:
        add_overload(compiled)
        with or_plain_numba(NO_PIPELINE):
            ways: Any = OverloadSelector()  # type: ignore[no-untyped-call]
            ways.append(_caller(dispatcher, compiled.signature), compiled.signature.args)
            dispatcher.targetctx._defns[compiled.entry_point] = ways

    # Unlike other parts, it needs machine code of its own.
    dispatcher._compiler.pipeline_class = Compiler
    dispatcher.add_overload = add


def address_of(dispatcher: Any, signature: Any) -> int:
    """Load or compile a function. Callers that users have cached name this, so it must not move."""
    dispatcher.compile(signature.args)
    compiled = dispatcher.overloads[signature.args]
    if compiled.signature != signature:
        raise TypeError(f"{dispatcher.__name__} has changed: delete the cache of what calls it")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _caller(dispatcher: Any, signature: Any) -> Any:
    """What Numba runs to write a call to one version of a function."""
    find = functools.partial(address_of, dispatcher, signature)
    gives, takes = signature.return_type, signature.args

    def write_call(context: Any, builder: Any, _: Any, values: Any) -> Any:
        convention = context.call_conv
        pointer = convention.get_function_type(gives, takes).as_pointer()
        slot = _cgutils.add_global_variable(builder.module, pointer, "callee")
        slot.linkage, slot.initializer = "internal", pointer(None)
        with _cgutils.if_unlikely(builder, _cgutils.is_null(builder, builder.load(slot))):
            _fill_slot(context, builder, slot, find)
        status, result = convention.call_function(builder, builder.load(slot), gives, takes, values)
        with _cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return write_call


def _fill_slot(context: Any, builder: Any, slot: ir.GlobalVariable, find: Any) -> None:
    """Write `slot = find()`, which holds the GIL and passes an exception on."""
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    finder = python.unserialize(python.serialize_object(find))
    found = python.call_function_objargs(finder, [])
    python.decref(finder)
    with _cgutils.if_unlikely(builder, _cgutils.is_null(builder, found)):
        python.gil_release(gil)
        context.call_conv.return_exc(builder)
    builder.store(builder.bitcast(python.long_as_voidptr(found), slot.value_type), slot)
    python.decref(found)
    python.gil_release(gil)
