"""The advisor's prompt: all that can be asked for, and finding what a line asks for."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from fastttr._advice.advisor import Advisor
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import text_table
from fastttr._board.board import Board
from fastttr._cli.prompt import moves, questions, terminal
from fastttr._cli.prompt.questions import write_picture
from fastttr._cli.prompt.saving import Keeper
from fastttr._cli.prompt.terminal import Step, run_steps

# Everything that can be asked for, by number or by word.


class Entry(NamedTuple):
    word: str
    usage: str
    about: str
    run: Callable[[Advisor, str], object] | None
    """Takes the rest of the line. None for the entries that the session handles itself."""


_NUMBERED = (
    Entry("quit", "", "exit", None),
    Entry("board", "", "show the board", lambda advisor, _: advisor.all_routes()),
    Entry("mine", "", "show my routes", lambda advisor, _: advisor.my_routes()),
    Entry("free", "", "list the free routes", lambda advisor, _: advisor.free_routes()),
    Entry("claim", "A B [COLOUR] [pay CARDS]", "claim a route for me", moves.claim),
    Entry("taken", "[WHO] A B [COLOUR]", "claim for an opponent", moves.claim_for_opponent),
    Entry("draw", "", "draw tickets", questions.draw),
    Entry("status", "", "how my tickets stand", lambda advisor, _: advisor.status()),
    Entry("score", "", "my score", lambda advisor, _: advisor.score()),
)
"""These also answer to their place, from 0."""
ENTRIES = (
    *_NUMBERED,
    Entry("offer", "A B, C D, ...", "a draw of real tickets", questions.offer),
    Entry("hold", "[WHO] A B [POINTS]", "add a ticket to a hand", moves.hold),
    Entry("station", "[WHO] CITY [pay CARDS]", "build a station", moves.station),
    Entry("cards", "3 red 1 loco | +1 red", "set my cards, or add (+) and remove (-)", moves.cards),
    Entry("row", "CARDS | -red +blue", "set or change the face-up cards", moves.row),
    Entry("counts", "WHO 6 cards 3 tickets", "say how much an opponent holds", moves.counts),
    Entry(
        "passengers", "[WHO] [=] COLOURS", "add to passengers, or set them with =", moves.passengers
    ),
    Entry("players", "N", "say how many are playing", moves.players),
    Entry("plan", "", "my cheapest network, and what to claim next", lambda a, _: a.plan()),
    Entry("hint", "[FACE-UP CARDS]", "my best few moves, with their win chances", questions.hint),
    Entry("worth", "", "whether to draw tickets now", questions.worth),
    Entry("afford", "[all]", "the best routes that I can pay for", questions.afford),
    Entry("path", "A B", "the path that needs the fewest further cards", questions.card_path),
    Entry("best", "[TURNS]", "the highest score that my cards can reach", questions.best_play),
    Entry("reach", "", "my groups of cities, and those out of reach", questions.reach),
    Entry("rescue", "", "where a station would save a ticket", lambda a, _: a.rescues()),
    Entry("likely", "[WHO]", "guess the opponents' tickets", questions.likely_tickets),
    Entry("standings", "", "everybody's score, as far as I know it", questions.standings),
    Entry("map", "[CITY]", "list each city's neighbours", questions.neighbours),
    Entry("picture", "[mine] FILE", "draw the board, or only my routes", None),
    Entry("undo", "", "take back the last move", moves.undo),
    Entry("unclaim", "[WHO] A B [COLOUR]", "take back any claim, and its cards", moves.unclaim),
    Entry("drop", "[WHO] A B", "take back any ticket", moves.drop),
    Entry("unstation", "CITY", "take back any station, and its cards", moves.unstation),
    Entry("save", "FILE", "save now, and after each move", None),
    Entry("help", "", "show this menu", None),
)


def number_of(entry: Entry) -> str | None:
    return str(_NUMBERED.index(entry)) if entry in _NUMBERED else None


def entries_for(board: Board) -> list[Entry]:
    """Those that the menu shows. The others still answer to their whole word."""
    return [entry for entry in ENTRIES if board.passengers or entry.word != "passengers"]


def menu_text(board: Board, names: Sequence[str] = ()) -> str:
    rows = [(number_of(e) or "", f"{e.word} {e.usage}", e.about) for e in entries_for(board)]
    tab = "" if sys.platform == "win32" else "; Tab completes"  # Windows has no readline.
    who = ", ".join(names) if names else "me, seat1, seat2 and so on,"
    return (
        f"{text_table(('>', 'Type', 'To'), rows)}\n"
        "Or claim in one line: WHO A B [COLOUR], as in: me par fra white\n"
        f"WHO is {who} or someone.\nAny unique start of a name will do{tab}."
        + "".join(f"\n{tip}" for tip in _tips(board))
    )


def _tips(board: Board) -> Iterator[str]:
    """How to type what only some maps have."""
    for ticket in [ticket for ticket in board.tickets if len(ticket.choices) > 1][:1]:
        yield f"Name a ticket with several choices by its start, as in: hold {ticket.city_a}"
    if board.rules.mixed_tickets:
        yield "To be dealt a mix of the two piles, type: draw 1 long"
    if board.passengers:
        yield "End a claim with its passengers, as in: take red blue"


# The advisor's prompt: finding what a line asks for, and doing it.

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
        if moves.is_change(line):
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
