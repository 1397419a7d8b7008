"""A prompt's loop. Whatever ends it, the game is not lost."""

from collections.abc import Callable, Iterable

from fastttr._base.errors import FastTTRError
from fastttr._cli import output
from fastttr._cli.prompt import terminal
from fastttr._cli.prompt.saving import Keeper
from fastttr._cli.signals import ctrl_c_raises, tidy_ending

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
            terminal.apologise(error)
        finally:
            keeper.save_changes()
    except EOFError:
        output.say()
        return False
    except KeyboardInterrupt:
        going = terminal.is_interactive()
        terminal.tell("\nCancelled. Type quit to exit." if going else "\nCancelled.")
        return going
    return True
