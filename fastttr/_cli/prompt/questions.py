"""The entries that ask the advisor something, and need to read their line or trim the answer."""

import re
from collections.abc import Collection
from dataclasses import replace

from fastttr._advisor.advisor import Advisor
from fastttr._advisor.forecasts import no_forecast
from fastttr._advisor.hand import Payable
from fastttr._advisor.players import UnknownPlayersError
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import text_table
from fastttr._base.text import counted
from fastttr._board.pieces import kind_of
from fastttr._cli import places
from fastttr._cli.neighbours import neighbours_of, neighbours_text
from fastttr._cli.prompt import hands, moves, words
from fastttr._game.names import kept_places
from fastttr._rules.cards import cards_text
from fastttr._rules.worth import points_of

_AFFORDABLE_SHOWN = 6
_HINTED_MOVES, _ALL_MOVES = 3, 1000


def afford(advisor: Advisor, line: str) -> object:
    """The routes of my plan, most urgent first, and then those that score most."""
    if line.lower() not in ("", "all"):
        raise FastTTRError(f"afford takes the word all, or nothing; not {quoted(line)}")
    payable = advisor.affordable()
    if not payable:
        return payable
    plan, rules = advisor.plan(), advisor.board.rules
    planned = [step.route for step in (plan.within_trains or plan).routes]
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


def worth(advisor: Advisor, _: str) -> object:
    """Whether to draw. With no games to go by, what a draw is worth if time does not count."""
    deals = advisor._deals(None)
    if deals == 0:
        return advisor.draw_value()
    try:
        return advisor.should_draw(deals=deals)
    except UnknownPlayersError:
        raise
    except FastTTRError as error:
        return f"{advisor.draw_value()}\n{no_forecast(str(error))}"


def card_path(advisor: Advisor, line: str) -> object:
    if line:
        return advisor.card_path(
            *words.two_cities(advisor.board, places.split(line), lambda *_: True)
        )
    return advisor.card_path(moves.ask_city(advisor, "From: "), moves.ask_city(advisor, "To: "))


def best_play(advisor: Advisor, line: str) -> object:
    if line and not re.fullmatch("[0-9]{1,6}", line):
        raise FastTTRError(f"best takes the number of turns left, or nothing; not {quoted(line)}")
    return advisor.best_play(int(line) if line else None)


def hint(advisor: Advisor, line: str, kept: Collection[int] = ()) -> object:
    """`kept` are the places of the offered tickets that I have chosen already.

    A row that comes with the question is remembered, once it has led to an answer.
    """
    row = hands.read_row(advisor, line) if line else None
    found = advisor.hint(face_up=row, count=_ALL_MOVES)
    still_open = [a for a in found.actions if not kept or {*kept} <= {*kept_places(a.action)}]
    found = replace(found, actions=tuple(still_open[:_HINTED_MOVES] or found.actions[:1]))
    if row is not None:
        advisor.set_face_up(row)
    # The row changes at every turn, so say which one the hint went by.
    return found if advisor.face_up is None else f"{found}\n{hands.row(advisor, '')}"


def likely_tickets(advisor: Advisor, line: str) -> object:
    player = moves.player_named(advisor, line) if line else None
    if line and player is None:
        raise FastTTRError(f"{quoted(line)} is not a player")
    return advisor.likely_tickets(player)


def standings(advisor: Advisor, _: str) -> object:
    table = advisor.standings()
    if not table.unknown_hands:
        return table
    return f"{table}\nTo complete a hand, type: counts WHO 3 tickets, and for each: hold WHO A B"


def reach(advisor: Advisor, _: str) -> str:
    return f"Connected:\n{advisor.groups()}\nOut of reach:\n{advisor.out_of_reach()}"


def neighbours(advisor: Advisor, line: str) -> str:
    board = advisor.board
    wanted = [places.one_city(board, places.split(line))] if line else []
    notes = {}
    for state in advisor.all_routes():
        if state.closed:
            notes[state.id] = "closed"
        elif state.owner is not None:
            notes[state.id] = (
                "mine" if state.owner == advisor.seat else advisor.name_of(state.owner)
            )
    return neighbours_text(board, neighbours_of(board, wanted), notes)
