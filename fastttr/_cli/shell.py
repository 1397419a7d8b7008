"""The shell of `advise` and `play`: its entries, its menu, and a loop that loses no game.

Lines come from a terminal, with Tab completion, or from a pipe.
"""

import argparse
import contextlib
import io
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, TypeVar

from fastttr._advice.advisor import Advisor
from fastttr._advice.players import UnknownPlayersError
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import column_table, plain, wrapped_lines
from fastttr._board.board import Board
from fastttr._board.names import name_key
from fastttr._cli import destinations, grammar, output
from fastttr._cli.saving import Autosave
from fastttr._cli.signals import ctrl_c_raises, tidy_ending

T = TypeVar("T")
Step = Callable[[], None]
"""Such as asking for a line and obeying it."""
has_stations = attrgetter("rules.stations")
"""What an entry may need of a board."""


class Entry(NamedTuple):
    """Something that can be typed at a prompt."""

    word: str
    usage: str
    """What may follow the word. If this is empty, nothing may."""
    about: str
    run: Callable[[Any, str], object]
    """Takes the shell and the rest of the line, and returns the answer to print, if any."""
    needs: Callable[[Board], object] = lambda _: True
    """On a board that lacks this, it is not in the menu, and answers only to its whole word."""


class Shell(ABC):
    numbered: ClassVar[int] = 0
    """How many of the first entries also answer to their place, from 0."""
    synonyms: ClassVar[Mapping[str, str]] = {
        "exit": "quit",
        "q": "quit",
        "?": "help",
        "menu": "help",
        "tickets": "status",
    }
    unknown_word: ClassVar[str]
    """What to say of a word that is no entry."""

    def __init__(
        self, board: Board, entries: Sequence[Entry], autosave: Autosave, args: argparse.Namespace
    ) -> None:
        self.board, self.entries, self.autosave, self.args = board, entries, autosave, args
        self.has_ended = False
        self._menu = [entry for entry in self.entries if entry.needs(board)]

    @abstractmethod
    def advisor(self) -> Advisor:
        """The one that answers the player's questions."""

    @abstractmethod
    def steps(self) -> Iterator[Step]:
        """All that happens, in order. The game is saved after each."""

    def tips(self) -> Iterator[str]:
        """The lines under the menu."""
        tab = "" if sys.platform == "win32" else "; Tab completes"  # Windows has no readline.
        yield f"Any unique start of a word or a name will do{tab}."

    def run(self, more_words: Iterable[str]) -> None:
        """Tab completes the entries, the places and `more_words`."""
        words = (entry.word for entry in self._menu)
        _prepare_input([*self.board.cities, *self.board.countries, *words, *more_words])
        with ctrl_c_raises(), tidy_ending():
            try:
                for step in self.steps():
                    self._attempt(step)
                    if self.has_ended:
                        break
            finally:
                self.autosave.leave()

    def obey(self, line: str) -> None:
        if not line:
            return
        first, rest = grammar.first_word(line)
        entry = self.entry_named(first) or self._entry_like(first)
        # Ignoring the rest would make `undo par fra` undo another move, and `q par fra` exit.
        if rest and not entry.usage:
            raise FastTTRError(f"{entry.word} takes nothing after it; nothing was changed")
        if (answer := entry.run(self, rest)) is not None:
            tell(answer)

    def entry_named(self, word: str) -> Entry | None:
        """By its whole word, a synonym or its number."""
        known = {entry.word: entry for entry in self.entries}
        known |= {str(n): entry for n, entry in enumerate(self.entries[: self.numbered])}
        return known.get(self.synonyms.get(word.lower(), word.lower()))

    def _entry_like(self, start: str) -> Entry:
        found = {entry.word: entry for entry in self._menu if entry.word.startswith(start.lower())}
        if not found:
            raise FastTTRError(f"{quoted(start)} {self.unknown_word}")
        return grammar.meant(quoted(start), found)

    def _attempt(self, step: Step) -> None:
        try:
            try:
                step()
            except FastTTRError as error:
                apologise(error)
            finally:
                self.autosave.save_changes()
        except EOFError:
            output.say()
            self.has_ended = True
        except KeyboardInterrupt:
            self.has_ended = not is_interactive()
            tell("\nCancelled." if self.has_ended else "\nCancelled. Type quit to exit.")

    # The entries that both prompts have

    def help(self, word: str) -> str:
        """The menu, or only one entry of it, or the tips that explain a word that is no entry."""
        begins_entry = any(entry.word.startswith(word.lower()) for entry in self._menu)
        if not (begins_entry or self.entry_named(word)):
            whole_word = re.compile(rf"\b{re.escape(word)}\b", re.IGNORECASE)
            if tips := [tip for tip in self.tips() if whole_word.search(tip)]:
                return "\n".join(tips)
        shown = [self.entry_named(word) or self._entry_like(word)] if word else self._menu
        places = map(self.entries.index, shown)
        numbers = [n if n < self.numbered else "" for n in places]
        columns: dict[str, Iterable[object] | None] = {
            ">": numbers if any(n != "" for n in numbers) else None,
            "Type": [f"{entry.word} {entry.usage}" for entry in shown],
            "To": [entry.about for entry in shown],
        }
        return "\n".join([column_table(columns), *([] if word else self.tips())])

    def save(self, name: str) -> None:
        self.autosave.name_file(name or ask("File: "))

    def picture(self, line: str) -> str:
        first, rest = grammar.first_word(line)
        only_mine = first.lower() == "mine"
        name = (rest if only_mine else line) or ask("File (.svg, .png or .dot): ")
        if self.autosave.holds(name):
            raise FastTTRError(f"{name} holds this game; name another file")
        destinations.check(self.args, name)
        self.advisor().picture(plan=not only_mine, only_mine=only_mine).save(name)
        return f"Wrote {name}."

    def quit(self, _: str) -> None:
        self.has_ended = True


PICTURE = Entry("picture", "[mine] FILE", "draw the board, or only my routes", Shell.picture)
SAVE = Entry("save", "FILE", "save now, and after each move", Shell.save)
HELP = Entry("help", "[WORD]", "show this menu", Shell.help)
QUIT = Entry("quit", "", "exit; the game can be resumed", Shell.quit)


def for_advisor(
    word: str, usage: str, about: str, run: Callable[[Advisor, str], object], **more: Any
) -> Entry:
    """An entry that needs nothing of the shell but its advisor."""
    return Entry(word, usage, about, lambda shell, line: run(shell.advisor(), line), **more)


# Talking to the player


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


def choose(options: Sequence[tuple[object, T]], colors: Sequence[str] = ()) -> T:
    """The value whose label the player picks, by its number or by its colour if each has one."""
    if len(options) == 1:
        return options[0][1]
    tell(numbered_lines(label for label, _ in options))
    answer = ask(f"Which one, by number{' or colour' if colors else ''} (Enter for none)? ").lower()
    picks = [i for i in range(len(options)) if answer == str(i + 1)]
    picks = picks or [i for i, color in enumerate(colors) if color in grammar.colors_like(answer)]
    if len(picks) != 1:
        raise FastTTRError(f"{quoted(answer)} is not just one of them; nothing was changed")
    return options[picks[0]][1]


def numbered_lines(labels: Iterable[object]) -> str:
    return "\n".join(f"{number}. {label}" for number, label in enumerate(labels, start=1))


def tell(answer: object) -> None:
    output.say_lines(wrapped_lines(answer))


def apologise(error: FastTTRError) -> None:
    if isinstance(error, UnknownPlayersError):
        tell(f"Sorry: {error.reason}. Type it first, as in: players 3")
        return
    tell(f"Sorry: {error}{'' if str(error).endswith('?') else '.'}")


def _prepare_input(vocabulary: Iterable[object]) -> None:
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
