"""The prompt's loop. Whatever ends it, the game is not lost."""

import argparse
import contextlib

from fastttr._advisor.advisor import Advisor
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import file_path
from fastttr._board.board import Board
from fastttr._cli import destinations, output
from fastttr._cli.prompt import moves, terminal
from fastttr._cli.prompt.menu import ENTRIES, Entry, entries_for, menu_text
from fastttr._cli.prompt.saving import SaveFile, new_save_file, spare_path
from fastttr._cli.signals import ctrl_c_raises, tidy_ending

_SYNONYMS = {"exit": "quit", "q": "quit", "?": "help", "menu": "help", "tickets": "status"}


class Session:
    """After every move the game is on disk: in the player's file, or else in a spare one."""

    def __init__(self, advisor: Advisor, file: SaveFile | None, args: argparse.Namespace) -> None:
        self._advisor, self._file, self._args = advisor, file, args
        self._saved = advisor.to_dict()
        self._spare = spare_path()
        self._spared: object = None
        """The position that the spare file holds."""

    def run(self, opening_draw: bool) -> None:
        advisor = self._advisor
        places, entries = (
            (*advisor.board.cities, *advisor.board.countries),
            entries_for(advisor.board),
        )
        terminal.prepare([*places, *advisor.names, *(entry.word for entry in entries)])
        with tidy_ending():
            if self._file and self._args.save:
                self._file.write(advisor)
        with ctrl_c_raises(), tidy_ending():
            try:
                going = not opening_draw or self._attempt("draw")
                if going:
                    output.say_lines(menu_text(self._advisor.board))
                while going:
                    going = self._attempt(None)
            finally:
                self._leave()

    def _attempt(self, line: str | None) -> bool:
        """Do one line, asked for if it is None. False when it is time to leave."""
        try:
            try:
                return self._obey(terminal.ask("> ") if line is None else line)
            except FastTTRError as error:
                output.say_lines(moves.apology(error))
            finally:
                self._save_changes()
        except EOFError:
            output.say()
            return False
        except KeyboardInterrupt:
            going = terminal.is_interactive()
            output.say_lines("\nCancelled. Type 0 to exit." if going else "\nCancelled.")
            return going
        return True

    def _obey(self, line: str) -> bool:
        if not line:
            return True
        first, rest = [*line.split(maxsplit=1), ""][:2]
        entry = _entry(self._advisor.board, first, by_prefix=False)
        # Ignoring the rest would make `undo par fra` undo another move, and `q par fra` exit.
        surplus = entry and rest and not entry.usage and entry.word not in ("draw", "help")
        player = moves.player_named(self._advisor, first, by_prefix=bool(rest))
        if entry and not surplus:
            player = None
        if player is not None:
            word, more = [*rest.split(maxsplit=1), "", ""][:2]
            if word.lower() in ("station", "hold", "drop", "unclaim", "passengers"):
                return self._obey(f"{word} {self._word_for(player)} {more}")
            output.say_lines(moves.claim(self._advisor, rest, player))
            return True
        entry = entry or (None if rest else _entry(self._advisor.board, first, by_prefix=True))
        if entry is None:
            raise FastTTRError(f"{quoted(first)} is no number, command or player; try help")
        if surplus:
            raise FastTTRError(f"{entry.word} takes nothing after it; nothing was changed")
        if entry.run:
            output.say_lines(entry.run(self._advisor, rest))
        elif entry.word == "save":
            self._name_file(rest or terminal.ask("File: "))
        elif entry.word == "picture":
            self._draw_picture(rest or terminal.ask("File (.svg or .dot): "))
        elif entry.word == "help":
            output.say_lines(menu_text(self._advisor.board))
        return entry.word != "quit"

    @staticmethod
    def _word_for(player: int | str) -> str:
        return player if isinstance(player, str) else f"seat{player}"

    def _draw_picture(self, name: str) -> None:
        if self._file and destinations.is_same_file(file_path(name), self._file.path):
            raise FastTTRError(f"{name} holds this game; name another file")
        destinations.check(self._args, name)
        self._advisor.picture().save(name)
        output.say_lines(f"Wrote {name}.")

    def _name_file(self, name: str) -> None:
        file = self._file
        if file is None or file.path != file_path(name):
            file = new_save_file(name)
        file.write(self._advisor)
        self._file, self._saved = file, self._advisor.to_dict()
        output.say_lines(f"Saved to {file.path}, as each move will be.")

    def _save_changes(self) -> None:
        position = self._advisor.to_dict()
        try:
            if self._file and position != self._saved:
                self._file.write(self._advisor)
                self._saved = position
        except FastTTRError as error:
            output.say_lines(f"Not saved: {error}. Name another file with: save FILE")
        with contextlib.suppress(OSError, FastTTRError):  # `_leave` tries again, and reports it.
            self._update_spare()

    def _update_spare(self) -> None:
        position = self._advisor.to_dict()
        if position == self._saved:
            self._spared = None
            with contextlib.suppress(OSError):
                self._spare.unlink()
        elif position != self._spared:
            self._spare.parent.mkdir(parents=True, exist_ok=True)
            self._advisor.save(self._spare)
            self._spared = position

    def _leave(self) -> None:
        try:
            self._update_spare()
        except (OSError, FastTTRError) as error:
            output.notice(f"this game could not be saved: {error}")
            return
        if self._spared:
            output.notice(f"this game was not saved, so it is kept for --resume in {self._spare}")


def _entry(board: Board, word: str, by_prefix: bool) -> Entry | None:
    word = _SYNONYMS.get(word.lower(), word.lower())
    shown = entries_for(board) if by_prefix else []
    found = [
        entry
        for number, entry in enumerate(ENTRIES)
        if word in (str(number), entry.word) or (entry in shown and entry.word.startswith(word))
    ]
    return found[0] if len(found) == 1 else None
