"""What the library raises and warns."""


class FastTTRError(ValueError):
    """The base of every error that input can cause. The message names the cause and the place."""


class BotError(FastTTRError):
    """A bot raised an exception, or chose an illegal action.

    `Game.from_dict(error.record)` is the game at the moment when the bot was asked.
    """

    bot: str
    game: int
    record: dict[str, object]


class FastTTRWarning(UserWarning):
    """Input was accepted, but read in a way that its author should know about."""


# Tracebacks and pickles use the public names.
FastTTRError.__module__ = BotError.__module__ = FastTTRWarning.__module__ = "fastttr"


def quoted(value: object, limit: int = 60) -> str:
    """A user's value as a message shows it: on one line, and cut short if it is long."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()  # type: ignore[attr-defined]
    if isinstance(value, int) and value.bit_length() > 3 * limit:
        return "a huge number"
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."
