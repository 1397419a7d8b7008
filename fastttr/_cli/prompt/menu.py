"""Everything that can be asked for, by number or by word."""

import re
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fastttr._advisor.advisor import Advisor
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import text_table
from fastttr._board.board import Board
from fastttr._cli.prompt import moves, words

_FACE_UP = 5


class Entry(NamedTuple):
    word: str
    usage: str
    about: str
    run: Callable[[Advisor, str], object] | None
    """Takes the rest of the line. None for the entries that the session handles itself."""


def _card_path(advisor: Advisor, line: str) -> object:
    if line:
        return advisor.card_path(
            *words.two_cities(advisor.board, words.split(line), lambda *_: True)
        )
    return advisor.card_path(moves.ask_city(advisor, "From: "), moves.ask_city(advisor, "To: "))


def _best_play(advisor: Advisor, line: str) -> object:
    if line and not re.fullmatch("[0-9]{1,6}", line):
        raise FastTTRError(f"best takes the number of turns left, or nothing; not {quoted(line)}")
    return advisor.best_play(int(line) if line else None)


def _hint(advisor: Advisor, line: str) -> object:
    cards = words.card_words(line.split()) if line else {}
    if line and sum(cards.values()) != _FACE_UP:
        raise FastTTRError(f"hint takes all {_FACE_UP} face-up cards, as in 2 red 2 blue 1 loco")
    return advisor.hint(face_up=[name for name, n in cards.items() for _ in range(n)] or None)


def _likely_tickets(advisor: Advisor, line: str) -> object:
    player = moves.player_named(advisor, line) if line else None
    if line and player is None:
        raise FastTTRError(f"{quoted(line)} is not a player")
    return advisor.likely_tickets(player)


def _reach(advisor: Advisor, _: str) -> str:
    return f"Connected:\n{advisor.groups()}\nOut of reach:\n{advisor.out_of_reach()}"


# An entry's place is its number. New ones go at the end, since scripts rely on the numbers.
ENTRIES = (
    Entry("quit", "", "exit", None),
    Entry("board", "", "show the board", lambda advisor, _: advisor.all_routes()),
    Entry("mine", "", "show my routes", lambda advisor, _: advisor.my_routes()),
    Entry("free", "", "list the free routes", lambda advisor, _: advisor.free_routes()),
    Entry("claim", "A B [COLOUR] [pay CARDS]", "claim a route for me", moves.claim),
    Entry("taken", "[WHO] A B [COLOUR]", "claim for an opponent", moves.claim_for_opponent),
    Entry("draw", "", "draw tickets", moves.draw),
    Entry("status", "", "how my tickets stand", lambda advisor, _: advisor.status()),
    Entry("score", "", "my score", lambda advisor, _: advisor.score()),
    Entry("plan", "", "my cheapest network, and what to claim next", lambda a, _: a.plan()),
    Entry("offer", "A B, C D, ...", "a draw of real tickets", moves.offer),
    Entry("hold", "[WHO] A B [POINTS]", "add a ticket to a hand", moves.hold),
    Entry("cards", "3 red 1 loco", "say which cards I hold", moves.cards),
    Entry("afford", "", "the routes that I can pay for", lambda advisor, _: advisor.affordable()),
    Entry("path", "A B", "the path that needs the fewest further cards", _card_path),
    Entry("worth", "", "what a further draw is worth", lambda advisor, _: advisor.draw_value()),
    Entry("reach", "", "my groups of cities, and those out of reach", _reach),
    Entry("station", "[WHO] CITY", "build a station", moves.station),
    Entry("rescue", "", "where a station would save a ticket", lambda a, _: a.rescues()),
    Entry("standings", "", "the whole table's final scores", lambda a, _: a.standings()),
    Entry("picture", "FILE", "draw the board with my plan", None),
    Entry("undo", "", "take back the last move", lambda advisor, _: advisor.undo()),
    Entry("unclaim", "[WHO] A B [COLOUR]", "take back any claim", moves.unclaim),
    Entry("drop", "[WHO] A B", "take back any ticket", moves.drop),
    Entry("unstation", "CITY", "take back any station", moves.unstation),
    Entry("save", "FILE", "save now, and after each move", None),
    Entry("help", "", "show this menu", None),
    Entry("best", "[TURNS]", "the highest score that my cards can reach", _best_play),
    Entry("hint", "[FACE-UP CARDS]", "my best few moves, with estimated win chances", _hint),
    Entry("likely", "[WHO]", "guess the opponents' tickets", _likely_tickets),
    Entry(
        "passengers", "[WHO] [=] COLOURS", "add to passengers, or set them with =", moves.passengers
    ),
)


def entries_for(board: Board) -> list[Entry]:
    """Those that the menu shows. The others still answer to their whole word."""
    return [entry for entry in ENTRIES if board.passengers or entry.word != "passengers"]


def menu_text(board: Board) -> str:
    rows = [(ENTRIES.index(e), f"{e.word} {e.usage}", e.about) for e in entries_for(board)]
    tab = "" if sys.platform == "win32" else "; Tab completes"  # Windows has no readline.
    return (
        f"{text_table(('>', 'Type', 'To'), rows)}\n"
        "Or claim in one line: WHO A B [COLOUR], as in: me par fra white\n"
        f"WHO is me, someone, seat1 or a name. Any unique start of a name will do{tab}."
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
