"""Bots that are objects, made afresh for each seat of each game by a class or a factory."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from fastttr._base.errors import FastTTRError, quoted

_ARGUMENTS = ("board", "view", "memory", "stream")


class MemoryWithPlayer(np.ndarray[Any, np.dtype[np.int64]]):
    """One seat's memory for one game. The seat's object lives as long as this does."""

    player: Callable[..., Any] | None = None


class Copier:
    """Makes copies of an object, as it was when it became a bot."""

    def __init__(self, player: object) -> None:
        self.__name__ = type(player).__name__
        try:
            self._player = copy.deepcopy(player)
        except Exception as error:  # An object's own code for copying may raise anything.
            raise FastTTRError(
                f"the bot {quoted(self.__name__)} cannot be copied for each game: "
                f"{quoted(str(error), 200)}; pass its class, or a function that makes one"
            ) from error

    def __call__(self) -> object:
        return copy.deepcopy(self._player)


def is_factory(given: Callable[..., Any]) -> bool:
    """A class is one. So is a function that needs no arguments, and cannot take a bot's four."""
    if isinstance(given, Dispatcher):
        return False
    if not inspect.isclass(_unwrapped(given)):
        return _takes(given) is True and not _takes(given, *_ARGUMENTS)
    if _takes(given) is False:
        name = quoted(_unwrapped(given).__name__)
        raise FastTTRError(
            f"the class {name} needs arguments; give them with functools.partial or a lambda"
        )
    return True


def name_of(given: Callable[..., Any]) -> str:
    named = _unwrapped(given) if is_factory(given) else given
    return getattr(named, "__name__", type(named).__name__)


def new_player(factory: Callable[[], Any]) -> Callable[..., Any]:
    """The function that chooses for a new object."""
    made = factory()
    choose: Callable[..., Any] = made if callable(made) else getattr(made, "choose", made)
    if not callable(choose):
        raise FastTTRError(
            f"a bot's class or factory made {quoted(made)}, which has no method "
            f"choose({', '.join(_ARGUMENTS)})"
        )
    return choose


def _unwrapped(given: Callable[..., Any]) -> Callable[..., Any]:
    return given.func if isinstance(given, functools.partial) else given


def _takes(function: Callable[..., Any], *arguments: object) -> bool | None:
    """None if Python cannot tell."""
    try:
        # A decorator may take other arguments than the function that it wraps.
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
    except TypeError:
        return False
    except ValueError:
        return None
    return True
