"""What a bot is."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numba import from_dtype, njit, types
from numba.core.dispatcher import Dispatcher
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.names import city_label
from fastttr._game.layout import BOARD, VIEW

MAX_MEMORY = 1 << 24
DEFAULT_MEMORY = 256
SIGNATURE = types.int64(from_dtype(BOARD), from_dtype(VIEW), types.int64[::1], types.uint64[::1])


@dataclass(frozen=True, init=False, eq=False)
class Bot:
    """A player: `choose(board, view, memory, stream)` returns an action. See docs/bots.md.

    Args:
        choose: a `numba.njit` function or, far slower, any Python callable.
        name: for results and errors; the function's name by default.
        memory: the bot's int64 array at the start of each game: its values, or a number of zeros.
        version: recorded in results. Change it when the bot's play changes.
    """

    choose: Callable[..., Any] = field(repr=False)
    name: str
    memory: Ints = field(repr=False)
    version: int | None

    def __init__(
        self,
        choose: Callable[..., Any],
        name: str | None = None,
        *,
        memory: ArrayLike = DEFAULT_MEMORY,
        version: int | None = None,
    ) -> None:
        if not callable(choose):
            raise FastTTRError(f"a bot is a name, a function or a Bot, not {quoted(choose)}")
        if version is not None:
            version = whole_number(version, "a bot's version", 0, 2**31)
        name = _checked_name(choose, name)
        vars(self).update(choose=choose, name=name, memory=_checked_memory(memory), version=version)

    @property
    def is_compiled(self) -> bool:
        return isinstance(self.choose, Dispatcher)


def _checked_name(choose: Callable[..., Any], name: str | None) -> str:
    name = getattr(choose, "__name__", type(choose).__name__) if name is None else name
    try:
        return str(city_label(name))
    except FastTTRError:
        raise FastTTRError(f"a bot's name is empty, too long or not text: {quoted(name)}") from None


def _checked_memory(memory: Any) -> Ints:
    if not isinstance(memory, list | tuple) and not getattr(memory, "ndim", 0):
        return frozen(np.zeros(whole_number(memory, "a bot's memory", 0, MAX_MEMORY), np.int64))
    try:
        words = np.array(memory)
    except ValueError:
        words = np.array(None)
    if words.ndim != 1 or len(words) > MAX_MEMORY or (len(words) and words.dtype.kind not in "iub"):
        raise FastTTRError(f"a bot's memory must be one row of at most {MAX_MEMORY:,} integers")
    return frozen(words.astype(np.int64))


def pointable(bot: Bot) -> Any:
    """A compiled bot as the engine calls it: through a pointer, with exactly SIGNATURE."""
    try:
        function = _returning_int64(bot.choose)
    except Exception as error:  # Numba's are of many kinds: an unknown field is a bare KeyError.
        text = f"unknown field or key {error}" if isinstance(error, KeyError) else str(error)
        lines = [line for line in text.splitlines() if line and "Failed in" not in line]
        raise FastTTRError(
            f"the bot {quoted(bot.name)} does not compile for (board, view, memory, stream): "
            f"{quoted(lines[0] if lines else error, 200)}"
        ) from error
    if function is None:
        raise FastTTRError(f"the bot {quoted(bot.name)} must return an integer on every path")
    return function


@functools.lru_cache(maxsize=64)
def _returning_int64(choose: Any) -> Any:
    if SIGNATURE.args not in choose.overloads:
        choose.compile(SIGNATURE.args)  # Given the return type too, Numba would round a float.
    returned = choose.overloads[SIGNATURE.args].signature.return_type
    if not isinstance(returned, types.Integer):
        return None
    if returned == types.int64:
        return choose
    return njit(SIGNATURE)(lambda board, view, memory, stream: choose(board, view, memory, stream))
