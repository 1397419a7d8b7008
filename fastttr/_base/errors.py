"""What the library raises and warns."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastttr._base.text import plain


class FastTTRError(ValueError):
    """The base of every error that input can cause. The message names the cause and the place.

    Examples
    --------
    >>> ttr.load_board("usa").city_id("Denvr")
    Traceback (most recent call last):
    fastttr.FastTTRError: ...Denver...
    """

    def __str__(self) -> str:
        # A message may hold a path or a name from somebody else's file.
        return "\n".join(map(plain, super().__str__().split("\n")))


class BotError(FastTTRError):
    """A bot raised an exception, or chose an illegal action.

    `Game.from_dict(error.record)` is the game at the moment when the bot was asked.

    Attributes
    ----------
    bot : str
        The bot's name.
    game : int
        The number of the game.
    record : dict
        The game so far.

    Examples
    --------
    >>> def stubborn(board, view, memory, stream):
    ...     return jit.PASS
    >>> try:
    ...     ttr.simulate(ttr.load_board("usa"), [stubborn, "random"], games=1)
    ... except ttr.BotError as error:
    ...     print(error.bot, error.game)
    stubborn 0
    """

    bot: str
    game: int
    record: dict[str, object]


class AmbiguousRouteError(FastTTRError):
    """Parallel routes differ, and nothing says which is meant. `routes` holds their ids.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=4)
    >>> try:
    ...     advisor.claim("Boston", "New York")
    ... except ttr.AmbiguousRouteError as error:
    ...     print(sorted(advisor.board.routes[i].color for i in error.routes))
    ['red', 'yellow']
    """

    routes: tuple[int, ...] = ()


class RowError(FastTTRError):
    """A fault in one row. A file's reader turns the index into a line number."""

    def __init__(self, table: str, index: int, reason: str) -> None:
        super().__init__(table, index, reason)
        self.table, self.index, self.reason = table, index, reason

    def __str__(self) -> str:
        return f"{self.table}[{self.index}]: {self.reason}"


class FastTTRWarning(UserWarning):
    """Input was accepted, but read in a way that its author should know about.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", ttr.FastTTRWarning)  # Refuse doubtful files.
    ...     usa = ttr.load_board("usa")
    """


# Tracebacks and pickles use the public names.
for _kind in (FastTTRError, BotError, AmbiguousRouteError, FastTTRWarning):
    _kind.__module__ = "fastttr"


def quoted(value: object, limit: int = 60) -> str:
    """A user's value as a message shows it: on one line, and cut short if it is long."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()  # type: ignore[attr-defined]
    if isinstance(value, int) and value.bit_length() > 3 * limit:
        return "a huge number"
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."


@contextmanager
def errors_in(where: object) -> Iterator[None]:
    """Begin the message of any error with the part of the input that it is about."""
    try:
        yield
    except AmbiguousRouteError as error:
        error.args = (f"{where}: {error}",)
        raise
    except FastTTRError as error:
        raise FastTTRError(f"{where}: {error}") from None
