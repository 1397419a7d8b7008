"""Everything that can be asked for, by number or by word."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from fastttr._advisor.advisor import Advisor
from fastttr._base.results import text_table
from fastttr._board.board import Board
from fastttr._cli.prompt import draws, hands, moves, questions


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
    Entry("draw", "", "draw tickets", draws.draw),
    Entry("status", "", "how my tickets stand", lambda advisor, _: advisor.status()),
    Entry("score", "", "my score", lambda advisor, _: advisor.score()),
)
"""These also answer to their place, from 0."""
ENTRIES = (
    *_NUMBERED,
    Entry("offer", "A B, C D, ...", "a draw of real tickets", draws.offer),
    Entry("hold", "[WHO] A B [POINTS]", "add a ticket to a hand", moves.hold),
    Entry("station", "[WHO] CITY [pay CARDS]", "build a station", moves.station),
    Entry("cards", "3 red 1 loco | +1 red", "set my cards, or add (+) and remove (-)", hands.cards),
    Entry("row", "CARDS | -red +blue", "set or change the face-up cards", hands.row),
    Entry("counts", "WHO 6 cards 3 tickets", "say how much an opponent holds", hands.counts),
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
