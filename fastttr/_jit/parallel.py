"""Making a `prange` loop raise the errors of the kernels that it calls.

Numba raises such an error on the worker's thread, where it is lost, and skips the rest of that
worker's rows. Here the worker leaves the error with the function that runs the loop, which raises
it once all the workers have stopped. Loops that do not call fastttr are compiled as before.
"""

from typing import Any

from llvmlite import ir
from numba.core import callconv, cgutils, types
from numba.np.ufunc import wrappers
from numba.parfors import parfor_lowering

_callconv: Any = callconv
_cgutils: Any = cgutils
_lowering: Any = parfor_lowering
_types: Any = types
_Worker: Any = wrappers._GufuncWrapper
_write_plain_loop = _lowering.call_parallel_gufunc
_write_plain_share = _Worker.gen_loop_body

_FAILURE = ir.LiteralStructType([_callconv.errcode_t, _callconv.excinfo_ptr_t])
"""The status code of the first worker to fail, or 0, and its exception."""


def raise_from_parallel_loops() -> None:
    _lowering.call_parallel_gufunc = _write_loop


def _write_loop(
    lowerer: Any, body: Any, shapes: Any, signature: Any, names: Any, kinds: Any, *rest: Any
) -> None:
    # The body's code holds that of all its callees, and with it the names of their exceptions.
    if "fastttr" not in body.library.get_llvm_str():
        _write_plain_loop(lowerer, body, shapes, signature, names, kinds, *rest)
        return
    # Numba cannot hand a record, such as a board, to the workers. It can hand them its address.
    kinds = [_types.CPointer(kind) if isinstance(kind, _types.Record) else kind for kind in kinds]
    builder, convention = lowerer.builder, lowerer.context.call_conv
    failure = _cgutils.alloca_once_value(builder, _FAILURE(None))
    address = builder.bitcast(failure, _cgutils.voidptr_t)
    _Worker.gen_loop_body = _write_share  # Numba compiles one function at a time.
    try:
        _write_plain_loop(lowerer, body, shapes, signature, names, kinds, *rest)
    finally:
        _Worker.gen_loop_body = _write_plain_share
    # Every threading layer hands the launch's last argument to the workers. Numba leaves it null.
    launch = next(filter(_is_launch, reversed(builder.block.instructions)))
    launch.replace_usage(launch.args[-1], address)
    code, exception = _cgutils.unpack_tuple(builder, builder.load(failure), 2)
    status = convention._get_return_status(builder, code, exception)
    with _cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)


def _is_launch(instruction: Any) -> bool:
    return bool(instruction.opname == "call" and instruction.callee.name.startswith(".kernel."))


def _write_share(worker: Any, builder: Any, _: Any, body: Any, args: Any) -> tuple[Any, Any]:
    """Write one worker's call of the loop's body."""
    gives, takes = worker.signature.return_type, worker.signature.args
    for i, kind in enumerate(takes):
        if isinstance(kind, _types.Record):  # Numba has read a whole record where its address lies.
            place = args[i].operands[0]
            args[i] = builder.load(builder.bitcast(place, place.type.as_pointer()))
    status, _ = worker.call_conv.call_function(builder, body, gives, takes, args)
    with _cgutils.if_unlikely(builder, status.is_error):
        failure = builder.bitcast(builder.function.args[-1], _FAILURE.as_pointer())
        code, exception = (_cgutils.gep_inbounds(builder, failure, 0, i) for i in range(2))
        swap = builder.cmpxchg(code, _callconv.RETCODE_OK, status.code, "monotonic", "monotonic")
        is_first = builder.extract_value(swap, 1)
        with builder.if_then(is_first):
            builder.store(status.excinfoptr, exception)
    return status.code, status.is_error
