"""What a bot is: a function with a memory, or an object that is made afresh for each seat."""

from __future__ import annotations

import copy
import functools
import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

import numpy as np
from numba import from_dtype, njit, types
from numba.core.dispatcher import Dispatcher
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import file_path
from fastttr._base.values import whole_number
from fastttr._board.names import city_label
from fastttr._bots.named_weights import NamedWeights
from fastttr._game.game import Game
from fastttr._game.layout import BOARD, VIEW
from fastttr._game.setup import board_words, checked_seed
from fastttr._runtime.chance import branch
from fastttr._runtime.records import record_of

_MAX_MEMORY = 1 << 24
_DEFAULT_MEMORY = 256
SIGNATURE = types.int64(from_dtype(BOARD), from_dtype(VIEW), types.int64[::1], types.uint64[::1])
_ARGUMENTS = ("board", "view", "memory", "stream")


class Player(Protocol):
    """A bot that is an object."""

    def choose(self, board: Any, view: Any, memory: Ints, stream: Ints, /) -> Any: ...


def _fresh_memory(bot: Bot) -> Ints:
    """A new copy of the memory that the bot starts with. Writing to it changes no other game."""
    memory = np.array(vars(bot)["memory"])
    return memory.view(_MemoryWithPlayer) if bot._is_factory else memory


@dataclass(frozen=True, init=False, eq=False)
class Bot:
    """A player: a function that chooses actions, with its name and its memory.

    Parameters
    ----------
    choose : callable
        `choose(board, view, memory, stream)` returns an action, as docs/bots.md describes. It is a
        `numba.njit` function or, far slower, any Python callable. It may also be a class, or a
        function of no arguments, that makes an object for each seat of each game. That object is
        called in the same way, or else its method `choose` is. An object that has this method, and
        cannot be called, is copied for each seat of each game.
    name : str, optional
        For results and errors. The default is the function's name.
    memory : int or array_like of int, [size]
        The bot's int64 array at the start of each game: its values, or a number of zeros.
    version : int, optional
        Recorded in results. Change it when the bot's play changes.

    Raises
    ------
    FastTTRError
        If `choose` cannot be called, the name is not text, or the memory is not one row of at
        most 2**24 integers.

    Examples
    --------
    >>> def first_legal(board, view, memory, stream):
    ...     return jit.legal_actions(board, view)[0]
    >>> bot = ttr.Bot(first_legal, memory=0, version=1)
    >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
    >>> bot.name, bot.act(game) == game.legal_actions()[0]
    ('first_legal', True)
    """

    choose: Callable[..., Any] = field(repr=False)
    name: str
    memory: Ints = field(repr=False, default=cast(Any, property(_fresh_memory)))
    version: int | None = None
    _is_factory: bool = field(default=False, init=False, repr=False)
    _weights: NamedWeights | None = field(default=None, init=False, repr=False)

    def __init__(
        self,
        choose: Callable[..., Any] | Player,
        name: str | None = None,
        *,
        memory: ArrayLike = _DEFAULT_MEMORY,
        version: int | None = None,
    ) -> None:
        if isinstance(choose, Bot) or not (callable(choose) or hasattr(choose, "choose")):
            raise FastTTRError(
                f"a bot is a name, a function, a class or a Bot, not {quoted(choose)}"
            )
        if not callable(choose):
            choose = _Copier(choose)
        if version is not None:
            version = whole_number(version, "a bot's version", 0, 2**31)
        name = _checked_name(choose, name)
        vars(self).update(choose=choose, name=name, memory=_checked_memory(memory), version=version)
        vars(self).update(_is_factory=_is_factory(choose))

    @property
    def is_compiled(self) -> bool:
        """Whether `choose` is a Numba function, so that games can run with no Python."""
        return isinstance(self.choose, Dispatcher)

    @property
    def weights(self) -> dict[str, Any]:
        """A copy of the weights by name: numbers, and for the expert also its layers as arrays.

        It is empty for a bot that has none. `with_weights` changes them.

        Examples
        --------
        >>> ttr.load_bot("planner").weights["car"]
        2.437
        """
        return self._weights.read(self.memory) if self._weights else {}

    def with_weights(
        self,
        weights: Mapping[str, Any] | str | os.PathLike[str] | None = None,
        *,
        name: str | None = None,
        **changes: Any,
    ) -> Bot:
        """A bot like this one, with other weights and no version. Nothing is compiled again.

        Parameters
        ----------
        weights : dict or path, optional
            Some or all of the weights by name, or a file that `save_weights` or training wrote.
        name : str, optional
            For results. By default it stays the same.
        **changes
            More weights by name. A change to the planner's `car` is also one to `map_car`, which
            it uses on most boards, unless you give that too; and likewise for its other numbers.

        Returns
        -------
        Bot

        Raises
        ------
        FastTTRError
            If the bot has no such weight, a value is out of range, or the file is damaged or is
            for another bot.

        Examples
        --------
        >>> eager = ttr.load_bot("planner").with_weights(more_threshold=-5, name="eager")
        >>> eager.name, eager.weights["more_threshold"], eager.weights["map_more_threshold"]
        ('eager', -5.0, -5.0)
        """
        named, memory = self._named_weights(), self.memory
        if isinstance(weights, Mapping):
            changes = {**weights, **changes}
        elif isinstance(weights, str | os.PathLike):
            named.load(memory, file_path(weights))
        elif weights is not None:
            raise FastTTRError(f"weights must be a dict or a file's path, not {quoted(weights)}")
        named.change(memory, changes)
        name = self.name if name is None else _checked_name(self.choose, name)
        return self._with(name=name, memory=frozen(memory), version=None)

    def save_weights(self, path: str | os.PathLike[str]) -> None:
        """Write the weights to a JSON file, for `with_weights` or for `--bots BOT@FILE`.

        Raises
        ------
        FastTTRError
            If the bot has no weights, or the file cannot be written.

        Examples
        --------
        >>> ttr.load_bot("expert").save_weights("expert.json")  # doctest: +SKIP
        """
        self._named_weights().save(self.memory, file_path(path))

    def act(self, game: Game, *, seed: int = 0, memory: Ints | None = None) -> int:
        """The action that this bot chooses for the player to move. The game is not changed.

        The bot sees only that player's view.

        Parameters
        ----------
        game : Game
        seed : int
            With the number of actions played, it sets the bot's random numbers.
        memory : ndarray of int64, optional
            The bot reads it and writes to it. To let a bot remember its plans, take `bot.memory`
            once for each seat of a game, and pass that array each time. A bot that is an
            object has one object for each such array. By default the bot starts afresh.

        Returns
        -------
        int
            A legal action, for `game.step`.

        Raises
        ------
        FastTTRError
            If the game is over, `memory` is not like `bot.memory`, or the action is illegal.

        Examples
        --------
        >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
        >>> bot = ttr.load_bot("greedy")
        >>> while not game.is_over:
        ...     game.step(bot.act(game))
        """
        if not isinstance(game, Game):
            raise FastTTRError(f"act takes a Game, not {quoted(game)}")
        if game.is_over:
            raise FastTTRError("the game is over, so there is no action to choose")
        memory = self.memory if memory is None else self._own_memory(memory)
        stream = np.array([branch(checked_seed(seed), len(game.history))], np.uint64)
        board = record_of(board_words(game.board, game.players).copy(), BOARD)
        view = record_of(game._view_words(game.current_player), VIEW)
        choose = pointable(self) if self.is_compiled else self._ask
        action = choose(board, view, memory, stream)
        is_integer = isinstance(action, int | np.integer) and not isinstance(action, bool)
        if not is_integer or action not in game.legal_actions():
            raise FastTTRError(
                f"the bot {quoted(self.name)} chose {quoted(action)}, which is not a legal action"
            )
        return int(action)

    def _ask(self, board: Any, view: Any, memory: Any, stream: Ints) -> Any:
        """The bot's answer, from Python. `memory` must have come from `self.memory`."""
        if not self._is_factory:
            return self.choose(board, view, memory, stream)
        if memory.player is None:
            memory.player = _new_player(self.choose)
        return memory.player(board, view, np.asarray(memory), stream)

    def _with(self, **fields: Any) -> Bot:
        bot = copy.copy(self)
        vars(bot).update(fields)
        return bot

    def _named_weights(self) -> NamedWeights:
        if self._weights is None:
            raise FastTTRError(f"the bot {quoted(self.name)} has no weights")
        return self._weights

    def _own_memory(self, memory: Any) -> Any:
        shape = vars(self)["memory"].shape
        kind = _MemoryWithPlayer if self._is_factory else np.ndarray
        is_writable = isinstance(memory, kind) and memory.flags.carray
        if not is_writable or memory.shape != shape or memory.dtype != np.int64:
            raise FastTTRError(
                f"memory must be an array taken from this bot's `memory`: {shape[0]:,} int64 "
                "values that can be written"
            )
        return memory


def _checked_name(choose: Callable[..., Any], name: str | None) -> str:
    if name is None:
        named = _unwrapped(choose) if _is_factory(choose) else choose
        name = getattr(named, "__name__", type(named).__name__)
    try:
        return str(city_label(name))
    except FastTTRError:
        raise FastTTRError(f"a bot's name is empty, too long or not text: {quoted(name)}") from None


def _checked_memory(memory: Any) -> Ints:
    if not isinstance(memory, list | tuple) and not getattr(memory, "ndim", 0):
        return frozen(np.zeros(whole_number(memory, "a bot's memory", 0, _MAX_MEMORY), np.int64))
    try:
        words = np.array(memory)
    except ValueError:
        words = np.array(None)
    if (
        words.ndim != 1
        or len(words) > _MAX_MEMORY
        or (len(words) and words.dtype.kind not in "iub")
    ):
        raise FastTTRError(f"a bot's memory must be one row of at most {_MAX_MEMORY:,} integers")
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


# Bots that are objects, made afresh for each seat of each game by a class or a factory.


class _MemoryWithPlayer(np.ndarray[Any, np.dtype[np.int64]]):
    """One seat's memory for one game. The seat's object lives as long as this does."""

    player: Callable[..., Any] | None = None


class _Copier:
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


def _is_factory(given: Callable[..., Any]) -> bool:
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


def _new_player(factory: Callable[[], Any]) -> Callable[..., Any]:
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
