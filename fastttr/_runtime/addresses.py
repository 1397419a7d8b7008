"""Calling a compiled function at its address, in place of copying its code into the caller.

The caller holds only the callee's name and types. On its first call it asks Python for the address,
and only then is the callee loaded or compiled.
"""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.serialize import dumps

from fastttr._runtime.fingerprint import fingerprint

_cgutils: Any = cgutils


def call_by_address(dispatcher: Any) -> None:
    """Make all compiled code call this function at its address."""
    write_call = functools.partial(_write_call, dispatcher)
    any_arguments = (types.VarArg(types.Any),)  # type: ignore[no-untyped-call]
    dispatcher.targetctx.insert_func_defn([(write_call, dispatcher, any_arguments)])


def address_of(dispatcher: Any, signature: Any) -> int:
    """Load or compile a function. Callers that users have cached name this, so it must not move."""
    dispatcher.compile(signature.args)
    compiled = dispatcher.overloads[signature.args]
    if compiled.signature != signature:
        raise TypeError(f"{dispatcher.__name__} has changed: delete the cache of what calls it")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _write_call(dispatcher: Any, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    gives, takes = signature.return_type, signature.args
    find = functools.partial(address_of, dispatcher, gives(*takes))
    name = f"{dispatcher.__name__}-{fingerprint(dispatcher.__module__, takes)}"
    # A user's library keeps no such list.
    getattr(context.active_code_library, "callees", {})[name] = dumps(find)  # type: ignore[no-untyped-call]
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
