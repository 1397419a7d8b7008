"""Between an advisor and a `Game`. What a hint was not told is assumed, and listed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fastttr._advisor.hand import my_hand
from fastttr._advisor.passengers import fitted_passengers
from fastttr._advisor.seating import USUAL_MIX, Counts, filled_in, seated, usual_ticket_counts
from fastttr._base.errors import FastTTRError, quoted
from fastttr._game.actions import DRAW_BLIND, TAKE_FACE_UP
from fastttr._game.game import Game, require_game
from fastttr._game.knowledge import Knowledge
from fastttr._game.layout import ROW
from fastttr._game.observation import observed_knowledge
from fastttr._game.observed_table import view_words
from fastttr._rules.cards import pack_of
from fastttr._rules.dealing import draw_terms
from fastttr._simulation.hint import Hint


def table_from_game(game: Game, seat: int | None) -> Knowledge:
    view = require_game(game).view(seat)
    is_opening = view.phase == "opening mix" or (view.phase == "opening" and bool(view.offer))
    must_keep = min(draw_terms(game.board.rules, is_opening).keep, len(view.offer))
    table = observed_knowledge(game.board, view.to_dict())
    return replace(table, must_keep=must_keep, is_opening=is_opening)


def game_from(
    table: Knowledge,
    face_up: Sequence[str] | None,
    cards: Counts,
    tickets: Counts,
    second_card: bool,
    waiting: object = None,
) -> tuple[Game, list[str]]:
    """The game with me to act, and what had to be assumed."""
    hand, assumed = my_hand(table), list[str]()
    if face_up is not None and (not isinstance(face_up, list | tuple) or len(face_up) != ROW):
        raise FastTTRError(f"face_up must be a list of {ROW} cards, not {quoted(face_up)}")
    if second_card and table.offer:
        raise FastTTRError("a ticket draw is open, so there is no second card to take")
    table = fitted_passengers(seated(table, assumed), assumed)
    if face_up is None:
        assumed.append("the face-up cards are random ones, so none of them is suggested")
    details = _ticket_details(table, tickets, assumed)
    rules, mine = table.board.rules, int(hand.sum())
    pack = int(pack_of(rules).sum())
    # Half the pack at most, so that there is still a deck to draw from.
    usual = [min(max(mine, rules.starting_cards), pack // (2 * table.seats))] * table.seats
    usual[table.seat] = mine
    details["card_counts"] = filled_in(table, cards, usual, "card", assumed)
    details["face_up"], details["waiting"] = face_up, waiting
    if table.board.passengers:
        assumed.append("the waiting passengers that you did not list are random ones")
    if second_card:
        details["phase"] = "second card"
    assumed.append("any card that you cannot see may be in the deck")
    return Game._from_view(table.board, table.seats, 0, view_words(table, details)), assumed


def blind_for_face_up(action: int) -> int:
    """The action to try when the row is made up."""
    return DRAW_BLIND if TAKE_FACE_UP <= action < TAKE_FACE_UP + ROW else action


def by_name(hint: Hint, table: Knowledge) -> Hint:
    """A `Game` knows only seats, but the table may know my name."""
    if not table.names:
        return hint
    seat, name = f"Seat {table.seat}", table.name_of(table.seat)
    actions = (replace(a, description=a.description.replace(seat, name, 1)) for a in hint.actions)
    return replace(hint, actions=tuple(actions))


def _ticket_details(table: Knowledge, counts: Counts, assumed: list[str]) -> dict[str, Any]:
    usual, phase = usual_ticket_counts(table), "tickets" if table.offer else "turn"
    if table.offer and table.is_opening and not (table.claims or table.stations or table.held):
        phase, usual[table.seat :] = "opening", [0] * (table.seats - table.seat)
    if any(seat != table.seat for _, seat in table.held):
        assumed.append("opponents' tickets follow from their routes, even those that you named")
    if table.board.rules.mixed_tickets:
        assumed.append(USUAL_MIX)
    return {"phase": phase, "ticket_counts": filled_in(table, counts, usual, "ticket", assumed)}
