"""A hash of all that a kernel's machine code depends on, and of nothing else.

Numba's own cache checks only a function's file, and would serve stale code after a callee changed.
This follows the names in the bytecode, through callees, instructions and constants. Docstrings,
comments, line numbers and the other functions of a module do not count.
"""

import functools
import hashlib
import opcode
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

_types: Any = types
_PACKAGE = "fastttr."
_CONSTANTS = frozenset(opcode.hasconst)
_LOAD_GLOBAL, _STORE_NAME = opcode.opmap["LOAD_GLOBAL"], opcode.opmap["STORE_NAME"]
_PLAIN = (
    type(None),
    type(...),
    bool,
    int,
    float,
    str,
    bytes,
    slice,
    np.generic,
    ir.Type,
    ir.Constant,
)


def fingerprint(*values: Any) -> str:
    return _digest(_describe(values))


def values_used(function: FunctionType) -> Iterator[Any]:
    """The globals and the closure that a function reads, and what it reads of our modules."""
    for name, attributes in _globals_in(function.__code__):
        value = function.__globals__.get(name)  # None for a builtin.
        if isinstance(value, ModuleType) and value.__name__.startswith(_PACKAGE):
            yield from (vars(value)[word] for word in attributes if word in vars(value))
        else:
            yield value
    yield from (cell.cell_contents for cell in function.__closure__ or ())


def _describe(value: Any) -> str:
    """A value in words. A kind that is not known here is refused, and never passed over."""
    if isinstance(value, _PLAIN):
        return f"{type(value).__name__} {value!s}"
    if isinstance(value, Dispatcher):
        return _describe_callee(value)
    if isinstance(value, _Intrinsic):
        return _describe(value._defn)
    if isinstance(value, types.Type):
        return _describe_type(value)
    if isinstance(value, tuple | list):
        return f"{_describe(type(value))}({', '.join(map(_describe, value))})"
    if isinstance(value, set | frozenset):
        return str(sorted(map(_describe, value)))
    if isinstance(value, dict):
        return _describe(list(value.items()))
    if isinstance(value, np.dtype):
        return _digest(repr(value))
    if isinstance(value, np.ndarray):
        return _digest(f"{_describe(value.dtype)} {value.shape} {value.tobytes().hex()}")
    if isinstance(value, CodeType):
        return _describe_code(value)
    if isinstance(value, ModuleType | np.ufunc):
        return value.__name__
    if callable(value) and hasattr(value, "__qualname__"):
        return _describe_named(value)
    raise TypeError(f"a kernel depends on {value!r}, which has no fingerprint")


def _describe_callee(callee: Any) -> str:
    if callee.returns is not None:  # A separate function: its callers hold only how to call it.
        code = callee.py_func.__code__
        takes = _describe((code.co_varnames[: code.co_argcount], callee.py_func.__defaults__))
        return f"{callee.__module__}.{callee.__qualname__} {takes} -> {callee.returns}"
    return _describe((callee.py_func, callee.targetoptions, callee.is_called_by_address))


def _describe_type(kind: Any) -> str:
    """The name of a named tuple's type leaves out those of its fields."""
    if isinstance(kind, _types.BaseNamedTuple):
        return _describe((kind.instance_class, *kind.types))
    return _describe(kind.types) if isinstance(kind, _types.BaseTuple) else kind.name


@functools.cache
def _describe_named(value: Any) -> str:
    """A function or a class. Those of other packages count by their names and versions."""
    name = f"{getattr(value, '__module__', '')}.{value.__qualname__}"
    value = getattr(value, "__wrapped__", value)
    if not name.startswith(_PACKAGE):
        return name
    if isinstance(value, FunctionType):
        return _digest(name + _describe((value.__code__, value.__defaults__, *values_used(value))))
    return f"{name}{getattr(value, '_fields', '')}"  # An exception, or a named tuple.


def _describe_code(code: CodeType) -> str:
    """A constant counts by its value, since a docstring moves the others to new places."""
    steps: list[tuple[int, int | str]] = []
    for operation, argument in _steps(code):
        if operation == _STORE_NAME and code.co_names[argument] == "__doc__":
            steps.pop()  # The docstring of a module or a class.
        elif operation in _CONSTANTS:
            steps.append((operation, _describe(code.co_consts[argument])))
        else:
            steps.append((operation, argument))
    return _digest(f"{steps}{code.co_names}{code.co_varnames}{code.co_argcount}")


def _globals_in(code: CodeType) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each global that is read, with the names that may be its attributes."""
    places = {argument >> 1 for operation, argument in _steps(code) if operation == _LOAD_GLOBAL}
    yield from ((code.co_names[place], code.co_names) for place in sorted(places))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_in(constant)


def _steps(code: CodeType) -> Iterator[tuple[int, int]]:
    """Operations and their arguments. `dis` would take a tenth of a second for a large kernel."""
    high = 0
    for operation, low in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if operation == opcode.EXTENDED_ARG:
            high = (high | low) << 8
        elif operation:  # 0 is padding.
            yield operation, high | low
            high = 0


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:20]
