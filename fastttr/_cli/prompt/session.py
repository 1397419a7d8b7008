"""The advisor's prompt: finding what a line asks for, and doing it."""

import argparse
from collections.abc import Iterator
from itertools import repeat

from fastttr._advisor.advisor import Advisor
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._cli.prompt import hands, moves, terminal
from fastttr._cli.prompt.loop import Step, run_steps
from fastttr._cli.prompt.menu import ENTRIES, Entry, entries_for, menu_text, number_of
from fastttr._cli.prompt.pictures import write_picture
from fastttr._cli.prompt.saving import Keeper

_SYNONYMS = {"exit": "quit", "q": "quit", "?": "help", "menu": "help", "tickets": "status"}
_AFTER_A_PLAYER = ("station", "hold", "drop", "unclaim", "passengers", "counts")


class Session:
    def __init__(self, advisor: Advisor, keeper: Keeper, args: argparse.Namespace) -> None:
        self._advisor, self._keeper, self._args = advisor, keeper, args

    def run(self, opening_draw: bool) -> None:
        board = self._advisor.board
        commands = (entry.word for entry in entries_for(board))
        terminal.prepare([*board.cities, *board.countries, *self._advisor.names, *commands])
        run_steps(self._keeper, self._steps(opening_draw))

    def _steps(self, opening_draw: bool) -> Iterator[Step]:
        advisor = self._advisor
        # Without double routes, and with no games to play, few answers need the number.
        needs_players = self._args.deals or _has_double_routes(advisor.board)
        if advisor.players is None and needs_players:
            yield self._ask_players
        if opening_draw:
            yield lambda: self._obey("draw")
        yield lambda: self._obey("help")
        yield from repeat(lambda: self._obey(terminal.ask("> ")))

    def _ask_players(self) -> bool:
        """A saved game may fit no number until it is corrected, so the answer can wait."""
        while answer := terminal.ask("How many are playing (Enter to say later)? "):
            try:
                terminal.tell(moves.players(self._advisor, answer))
            except FastTTRError as error:
                terminal.apologise(error)
            else:
                break
        return True

    def _obey(self, line: str) -> bool:
        """False when it is time to leave."""
        if not line:
            return True
        if hands.is_change(line):
            return self._obey(f"cards {line}")
        first, rest = terminal.first_word(line)
        entry = _entry(self._advisor.board, first, by_prefix=False)
        # Ignoring the rest would make `undo par fra` undo another move, and `q par fra` exit.
        surplus = entry and rest and not entry.usage and entry.word not in ("draw", "help")
        player = moves.player_named(self._advisor, first, by_prefix=bool(rest))
        if entry and not surplus:
            player = None
        if player is not None:
            word, more = terminal.first_word(rest)
            word = "counts" if word.lower() == "has" and more[:1].isdecimal() else word.lower()
            if word in _AFTER_A_PLAYER:
                return self._obey(f"{word} {self._word_for(player)} {more}")
            terminal.tell(moves.claim(self._advisor, rest, player))
            return True
        entry = entry or (None if rest else _entry(self._advisor.board, first, by_prefix=True))
        if entry is None:
            raise FastTTRError(f"{quoted(first)} is no number, command or player; try help")
        if surplus:
            raise FastTTRError(f"{entry.word} takes nothing after it; nothing was changed")
        if entry.run:
            terminal.tell(entry.run(self._advisor, rest))
        elif entry.word == "save":
            self._keeper.name_file(rest or terminal.ask("File: "))
        elif entry.word == "picture":
            write_picture(self._advisor, rest, self._keeper, self._args)
        elif entry.word == "help":
            terminal.tell(menu_text(self._advisor.board, self._advisor.names))
        return entry.word != "quit"

    @staticmethod
    def _word_for(player: int | str) -> str:
        return player if isinstance(player, str) else f"seat{player}"


def _has_double_routes(board: Board) -> bool:
    return any(len(board.route_ids(route.city_a, route.city_b)) > 1 for route in board.routes)


def _entry(board: Board, word: str, by_prefix: bool) -> Entry | None:
    word = _SYNONYMS.get(word.lower(), word.lower())
    shown = entries_for(board) if by_prefix else []
    found = [
        entry
        for entry in ENTRIES
        if word in (number_of(entry), entry.word)
        or (entry in shown and entry.word.startswith(word))
    ]
    return found[0] if len(found) == 1 else None
