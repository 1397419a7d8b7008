"""Asking for lines, from a terminal or a pipe. Whatever ends the loop, no game is lost."""

import contextlib
import io
import sys
from collections.abc import Callable, Iterable

from fastttr._advice.players import UnknownPlayersError
from fastttr._base.errors import FastTTRError
from fastttr._base.text import plain, wrapped_lines
from fastttr._board.names import name_key
from fastttr._cli import output
from fastttr._cli.prompt.saving import Keeper
from fastttr._cli.signals import ctrl_c_raises, tidy_ending

# Asking for a line, from a terminal with Tab completion or from a pipe, and answering it.


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def ask(prompt: str) -> str:
    """A line without its outer spaces. Raises EOFError at the end of input."""
    if sys.stdin is None:
        raise EOFError
    line = input(plain(prompt)).strip("\ufeff").strip()
    if not is_interactive():
        output.say(line)  # A transcript should show the answers too.
    return line


def first_word(line: str) -> tuple[str, str]:
    """And the rest of the line. Either may be empty."""
    first, rest, *_ = *line.split(maxsplit=1), "", ""
    return first, rest


def tell(answer: object) -> None:
    output.say_lines(wrapped_lines(answer))


def apologise(error: FastTTRError) -> None:
    if isinstance(error, UnknownPlayersError):
        tell(f"Sorry: {error.reason}. Type it first, as in: players 3")
        return
    tell(f"Sorry: {error}{'' if str(error).endswith('?') else '.'}")


def prepare(vocabulary: Iterable[object]) -> None:
    """Let Tab complete these words and names, and let no byte of input be an error."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        with contextlib.suppress(io.UnsupportedOperation):
            sys.stdin.reconfigure(errors="replace")
    if not is_interactive():
        return
    try:
        import readline
    except ImportError:
        return
    # Spacing never matters in a name, so one of several words completes as one.
    names = [str(name).replace(" ", "_") for name in vocabulary]

    def complete(text: str, index: int) -> str | None:
        found = [name for name in names if name_key(name).startswith(name_key(text))]
        found = found or [name for name in names if name.lower().startswith(text.lower())]
        return f"{found[index]} " if index < len(found) else None

    readline.set_completer(complete)
    readline.set_completer_delims(" ,:-")
    is_libedit = "libedit" in (readline.__doc__ or "")
    readline.parse_and_bind("bind ^I rl_complete" if is_libedit else "tab: complete")


# A prompt's loop. Whatever ends it, the game is not lost.

Step = Callable[[], bool]
"""Such as asking for a line and obeying it. False when it is time to leave."""


def run_steps(keeper: Keeper, steps: Iterable[Step]) -> None:
    with ctrl_c_raises(), tidy_ending():
        try:
            for step in steps:
                if not _attempt(keeper, step):
                    break
        finally:
            keeper.leave()


def _attempt(keeper: Keeper, step: Step) -> bool:
    try:
        try:
            return step()
        except FastTTRError as error:
            apologise(error)
        finally:
            keeper.save_changes()
    except EOFError:
        output.say()
        return False
    except KeyboardInterrupt:
        going = is_interactive()
        tell("\nCancelled. Type quit to exit." if going else "\nCancelled.")
        return going
    return True
