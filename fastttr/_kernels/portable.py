"""The decorator for a small rule that both kernels and Python ask about."""

from typing import Any, cast

from numba import extending

from fastttr._runtime.compiler import Function


def portable(function: Function) -> Function:
    """Compile a function into the kernels that call it. Python calls it as it is written."""
    register: Any = extending.register_jitable
    return cast(Function, register(forceinline=True)(function))
