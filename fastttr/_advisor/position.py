"""An advisor's table as a `Game`, for a hint. What it was not told is assumed, and listed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fastttr._advisor.hand import my_hand
from fastttr._advisor.seating import Counts, filled_in, on_the_board, seated, usual_ticket_counts
from fastttr._base.errors import FastTTRError, quoted
from fastttr._game.actions import DRAW_BLIND, TAKE_FACE_UP
from fastttr._game.game import Game
from fastttr._game.knowledge import Card, Knowledge
from fastttr._game.layout import ROW
from fastttr._rules.cards import named_cards
from fastttr._simulation.hint import Hint


def game_from(
    table: Knowledge,
    face_up: Sequence[str] | None,
    cards: Counts,
    tickets: Counts,
    second_card: bool,
) -> tuple[Game, list[str]]:
    """The game with me to act, and what had to be assumed."""
    hand, assumed = my_hand(table), list[str]()
    if face_up is not None and (not isinstance(face_up, list | tuple) or len(face_up) != ROW):
        raise FastTTRError(f"face_up must be a list of {ROW} cards, not {quoted(face_up)}")
    if second_card and table.offer:
        raise FastTTRError("a ticket draw is open, so there is no second card to take")
    table = seated(table, assumed)
    if face_up is None:
        assumed.append("the face-up cards are random ones, so none of them is suggested")
    seen = on_the_board(table) | _tickets(table, tickets, assumed)
    rules, mine = table.board.rules, int(hand.sum())
    pack = len(rules.card_colors) * rules.cards_per_color + rules.locomotive_cards
    # Half the pack at most, so that there is still a deck to draw from.
    usual = [min(max(mine, rules.starting_cards), pack // (2 * table.seats))] * table.seats
    usual[table.seat] = mine
    seen["card_counts"] = filled_in(table, cards, usual, "card", assumed)
    seen |= {"cards": named_cards(hand), "face_up": face_up}
    if second_card:
        seen["phase"] = "second card"
    assumed.append("any card that you cannot see may be in the deck")
    return Game.from_observation(table.board, seen), assumed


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


def _tickets(table: Knowledge, counts: Counts, assumed: list[str]) -> dict[str, Any]:
    usual, phase = usual_ticket_counts(table), "tickets" if table.offer else "turn"
    if table.offer and table.is_opening and not (table.claims or table.stations or table.held):
        phase, usual[table.seat :] = "opening", [0] * (table.seats - table.seat)
    if any(seat != table.seat for _, seat in table.held):
        assumed.append("opponents' tickets follow from their routes, even those that you named")
    return {
        "phase": phase,
        "tickets": _ids(table.hand(table.seat)),
        "offer": _ids(table.offer),
        "returned": [i for i in reversed(table.pile) if i in table.returned],
        "ticket_counts": filled_in(table, counts, usual, "ticket", assumed),
    }


def _ids(cards: Sequence[Card]) -> list[int | None]:
    for card in cards:
        if card.id is None:
            raise FastTTRError(f"a hint needs tickets from the board's deck, not {card.ticket}")
    return [card.id for card in cards]
