"""The prompt's loop. Whatever ends it, the game is not lost."""

import os
import signal
import threading
import time
from pathlib import Path
from typing import Any

from fastttr._advisor.advisor import Advisor
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import file_path
from fastttr._cli import output
from fastttr._cli.prompt import moves, terminal
from fastttr._cli.prompt.menu import ENTRIES, Entry, menu_text
from fastttr._runtime.compiler import cache_root

_SYNONYMS = {"exit": "quit", "q": "quit", "?": "help", "menu": "help", "tickets": "status"}


def new_save_file(name: str) -> Path:
    path = file_path(name)
    if os.path.lexists(path):
        raise FastTTRError(f"{path} already exists; choose another name, or --resume it")
    return path


class Session:
    def __init__(self, advisor: Advisor, file: Path | None) -> None:
        self._advisor = advisor
        self._file = file
        self._saved: dict[str, Any] = advisor.to_dict()

    def run(self, opening_draw: bool) -> None:
        advisor = self._advisor
        terminal.prepare([*advisor.board.cities, *advisor.names, *(e.word for e in ENTRIES)])
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            going = not opening_draw or self._attempt("draw")
            if going:
                terminal.show(menu_text())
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
                terminal.show(f"Sorry: {error}{'' if str(error).endswith('?') else '.'}")
            finally:
                self._save_changes()
        except EOFError:
            output.say()
            return False
        except KeyboardInterrupt:
            terminal.show("\nCancelled." + " Type 0 to exit." * terminal.is_interactive())
            return terminal.is_interactive()
        return True

    def _obey(self, line: str) -> bool:
        if not line:
            return True
        first, rest = [*line.split(maxsplit=1), ""][:2]
        entry = _entry(first, by_prefix=False)
        # Ignoring the rest would make `undo par fra` undo another move, and `q par fra` exit.
        surplus = entry and rest and not entry.usage and entry.word not in ("draw", "help")
        player = moves.player_named(self._advisor, first, by_prefix=bool(rest))
        if entry and not surplus:
            player = None
        if player is not None:
            word, more = [*rest.split(maxsplit=1), "", ""][:2]
            if word.lower() in ("station", "hold", "drop", "unclaim"):
                return self._obey(f"{word} {self._word_for(player)} {more}")
            terminal.show(moves.claim(self._advisor, rest, player))
            return True
        entry = entry or (None if rest else _entry(first, by_prefix=True))
        if entry is None:
            raise FastTTRError(f"{quoted(first)} is no number, command or player; try help")
        if surplus:
            raise FastTTRError(f"{entry.word} takes nothing after it; nothing was changed")
        if entry.run:
            terminal.show(entry.run(self._advisor, rest))
        elif entry.word == "save":
            self._name_file(rest or terminal.ask("File: "))
        elif entry.word == "help":
            terminal.show(menu_text())
        return entry.word != "quit"

    @staticmethod
    def _word_for(player: int | str) -> str:
        return player if isinstance(player, str) else f"seat{player}"

    def _name_file(self, name: str) -> None:
        path = self._file if file_path(name) == self._file else new_save_file(name)
        assert path
        self._advisor.save(path)
        self._file, self._saved = path, self._advisor.to_dict()
        terminal.show(f"Saved to {path}, as each move will be.")

    def _save_changes(self) -> None:
        position = self._advisor.to_dict()
        if self._file and position != self._saved:
            try:
                self._advisor.save(self._file)
                self._saved = position
            except FastTTRError as error:
                terminal.show(f"Not saved: {error}. Name another file with: save FILE")

    def _leave(self) -> None:
        if self._advisor.to_dict() == self._saved:
            return
        path = cache_root() / "games" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.json"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._advisor.save(path)
            output.notice(f"this game was not saved, so it is kept for --resume in {path}")
        except (OSError, FastTTRError) as error:
            output.notice(f"this game could not be saved: {error}")


def _entry(word: str, by_prefix: bool) -> Entry | None:
    word = _SYNONYMS.get(word.lower(), word.lower())
    found = [
        entry
        for number, entry in enumerate(ENTRIES)
        if word in (str(number), entry.word) or (by_prefix and entry.word.startswith(word))
    ]
    return found[0] if len(found) == 1 else None
