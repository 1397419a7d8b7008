"""The entries of both prompts that ask the advisor something, and change nothing.

Also the players, as either prompt lets a person name them.
"""

import math
import re
from collections.abc import Callable
from typing import Any

from fastttr._advice.advisor import Advisor
from fastttr._advice.hand import Payable
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted, text_table
from fastttr._board.board import Board
from fastttr._board.cards import cards_text
from fastttr._board.names import City, name_key
from fastttr._board.pieces import kind_of
from fastttr._cli import grammar
from fastttr._cli.grammar import first_word
from fastttr._cli.neighbours import Neighbours
from fastttr._cli.shell import Entry, ask, for_advisor, has_stations
from fastttr._rules.worth import points_of

CLAUSES = ("pay", "take", "by")
"""What may follow a claim."""
Player = int | str
"""A seat, or "someone"."""
_AFFORDABLE_SHOWN = 6


def players_like(advisor: Advisor, word: str, by_prefix: bool = True) -> dict[str, Player]:
    """The player that a word names, or else those whose names begin so."""
    if word in advisor.names:
        return {word: advisor.names.index(word)}
    known: dict[str, Player] = {"me": advisor.seat, "someone": "someone"}
    known |= {f"seat{seat}": seat for seat in range(advisor.players or 5)}
    known |= {name_key(name): seat for seat, name in enumerate(advisor.names)}
    key = name_key(word)
    if key in known:
        return {word: known[key]}
    found = {player: name for name, player in known.items() if by_prefix and name.startswith(key)}
    return {name: player for player, name in found.items()}


def whose(
    advisor: Advisor, line: str, read: Callable[[Board, str, bool], object]
) -> tuple[Player | None, str]:
    """The player that a line starts with, if any, and the rest of it, which is for `read`.

    The mere start of a name may be that of a city too, so it counts only if the line needs it to.
    """
    first, rest = first_word(line)

    def meanings(text: str) -> float:
        """One is best, several are next best, and none is worst."""
        try:
            read(advisor.board, grammar.clauses(text, *CLAUSES)[0], False)
        except grammar.AmbiguousNameError:
            return 2
        except FastTTRError:
            return math.inf
        return 1

    player = player_named(advisor, first, meanings(rest) < meanings(line)) if rest else None
    return player, line if player is None else rest


def player_named(advisor: Advisor, word: str, by_prefix: bool = True) -> Player | None:
    """None unless the word stands for just one player."""
    found = list(players_like(advisor, word, by_prefix).values())
    return found[0] if len(found) == 1 else None


def ask_place(advisor: Advisor, prompt: str) -> City:
    return grammar.place(advisor.board, ask(prompt))


def _afford(advisor: Advisor, line: str) -> object:
    """The routes of my plan, most urgent first, and then those that score most."""
    if line.lower() not in ("", "all"):
        raise FastTTRError(f"afford takes the word all, or nothing; not {quoted(line)}")
    payable = advisor.affordable()
    if not payable:
        return payable
    plan, rules = advisor.plan(), advisor.board.rules
    planned = [step.route for step in plan.routes]
    # The other half of a double serves the plan as well.
    urgency = {frozenset((r.city_a, r.city_b)): rank for rank, r in enumerate(planned)}

    def rank(item: Payable) -> int:
        return urgency.get(frozenset((item.route.city_a, item.route.city_b)), len(planned))

    unlike = {(p.route.city_a, p.route.city_b, kind_of(p.route)): p for p in payable}.values()
    ranked = sorted(
        unlike, key=lambda p: (rank(p), -points_of(p.route, rules), p.pay.get("locomotive", 0))
    )
    in_plan = sum(rank(item) < len(planned) for item in ranked)
    shown = ranked if line else ranked[:_AFFORDABLE_SHOWN]
    rows = [
        (p.route, points_of(p.route, rules), cards_text(p.pay), "yes" if i < in_plan else "")
        for i, p in enumerate(shown)
    ]
    routes = counted(len(ranked), "route")
    lines = [
        f"You can pay for {routes}, {in_plan or 'none'} of them in your plan.",
        text_table(("Route", ">Points", "Pay", "In plan"), rows),
    ]
    if any(item.route.tunnel for item in shown):
        lines.append("A tunnel may ask for more cards.")
    if len(shown) < len(ranked):
        lines.append(f"For the other {len(ranked) - len(shown)}, type: afford all")
    return "\n".join(lines)


def _card_path(advisor: Advisor, line: str) -> object:
    if line:
        return advisor.card_path(*grammar.two_places(advisor.board, line))
    return advisor.card_path(ask_place(advisor, "From: "), ask_place(advisor, "To: "))


def _best_play(advisor: Advisor, line: str) -> object:
    if line and not re.fullmatch("[0-9]{1,6}", line):
        raise FastTTRError(f"best takes the number of turns left, or nothing; not {quoted(line)}")
    return advisor.best_play(int(line) if line else None)


def _likely_tickets(advisor: Advisor, line: str) -> object:
    player = player_named(advisor, line) if line else None
    if line and player is None:
        raise FastTTRError(f"{quoted(line)} is not a player")
    return advisor.likely_tickets(player)


def _reach(advisor: Advisor) -> str:
    return f"Connected:\n{advisor.groups()}\nOut of reach:\n{advisor.out_of_reach()}"


def _neighbours(advisor: Advisor, line: str) -> Neighbours:
    neighbours = Neighbours(advisor.board, [grammar.place(advisor.board, line)] if line else [])
    neighbours.mark(advisor, advisor.name_of)
    return neighbours


def _question(word: str, about: str, answer: Callable[[Advisor], object], **more: Any) -> Entry:
    """One that takes nothing after its word."""
    return for_advisor(word, "", about, lambda advisor, _: answer(advisor), **more)


BOARD = _question("board", "show the board", Advisor.all_routes)
MINE = _question("mine", "show my routes", Advisor.my_routes)
FREE = _question("free", "list the free routes", Advisor.free_routes)
STATUS = _question("status", "how my tickets stand", Advisor.status)
SCORE = _question("score", "my score", Advisor.score)
OTHERS = (
    _question("plan", "what to build for the most points, urgent first", Advisor.plan),
    _question("worth", "whether to draw tickets now", Advisor.should_draw),
    for_advisor("afford", "[all]", "the best routes that I can pay for", _afford),
    for_advisor("path", "A B", "the path that needs the fewest further cards", _card_path),
    for_advisor("best", "[TURNS]", "the highest score that my cards can reach", _best_play),
    _question("reach", "my groups of cities, and those out of reach", _reach),
    _question(
        "rescue", "where a station saves a ticket or cars", Advisor.rescues, needs=has_stations
    ),
    for_advisor("likely", "[WHO]", "guess the opponents' tickets", _likely_tickets),
    for_advisor("map", "[CITY]", "list each city's neighbours", _neighbours),
)
