"""Compiled bots as plain words, which are valid in this process while their functions live.

Numba takes about 30 µs, under the GIL, to look up each function that Python passes to a kernel.
These are looked up once.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core.typing.templates import Signature

from fastttr._base.arrays import Ints
from fastttr._bots.contract import SIGNATURE
from fastttr._runtime.compiler import kernel
from fastttr._runtime.intrinsics import instruction

_BOT = types.FunctionType(SIGNATURE)
_ROOM = 8
"""Words for each bot. Numba's function takes three."""


def bot_pointers(functions: Sequence[Any]) -> Ints:
    """A row of words for each `pointable` bot."""
    rows = np.zeros((len(functions), _ROOM), np.int64)
    for row, function in zip(rows, functions, strict=True):
        _compiled_pin()(row, function)
    return rows


@instruction
def bot_in(_: Any, words: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_place(context, builder, words, args[0]))

    return Signature(_BOT, (words,), None), emit  # type: ignore[no-untyped-call]


@instruction
def _store_bot(_: Any, words: Any, bot: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], _place(context, builder, words, args[0]))

    return types.none(words, _BOT), emit


def _place(context: Any, builder: Any, kind: Any, words: Any) -> Any:
    data = context.make_array(kind)(context, builder, words).data
    return builder.bitcast(data, context.get_value_type(_BOT).as_pointer())


@kernel
def _pin(words: Ints, bot: Any) -> None:
    _store_bot(words, bot)


@functools.cache
def _compiled_pin() -> Any:
    return _pin.compile((types.int64[::1], _BOT))  # type: ignore[attr-defined]
