"""Between an advisor and a `Game`. What a hint was not told is assumed, and listed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fastttr._advisor.hand import my_hand
from fastttr._advisor.passengers import fitted_passengers
from fastttr._advisor.seating import (
    USUAL_MIX,
    Counts,
    filled_in,
    remembered_tickets,
    seated,
    told_counts,
    usual_ticket_counts,
)
from fastttr._advisor.sightings import with_sightings
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._game.actions import DRAW_BLIND, TAKE_FACE_UP
from fastttr._game.game import Game, require_game
from fastttr._game.knowledge import Knowledge
from fastttr._game.layout import ROW
from fastttr._game.names import kept_places
from fastttr._game.observation import observed_knowledge
from fastttr._game.observed_table import view_words
from fastttr._rules.cards import check_in_pack, hand_of, pack_of
from fastttr._rules.dealing import draw_terms
from fastttr._simulation.hint import Hint, RatedAction

_MYSELF = ("me", "i", "you", "myself")
_TURN_CARDS = 2


def table_from_game(game: Game, seat: int | None) -> Knowledge:
    view = require_game(game).view(seat)
    is_opening = view.phase == "opening mix" or (view.phase == "opening" and bool(view.offer))
    must_keep = min(draw_terms(game.board.rules, is_opening).keep, len(view.offer))
    seen = view.to_dict()
    table = observed_knowledge(game.board, seen)
    if view.phase in ("opening", "opening mix"):
        seen["ticket_counts"] = ()  # Not all are chosen yet.
    table = with_sightings(table, seen)
    return replace(table, must_keep=must_keep, is_opening=is_opening)


def game_from(
    table: Knowledge, cards: Counts, tickets: Counts, second_card: bool, waiting: object
) -> tuple[Game, list[str]]:
    """The game with me to act, and what had to be assumed."""
    assumed: list[str] = []
    if table.cards is None and table.offer:
        # The opening draw comes before there was any chance to name my cards.
        mine = table.board.rules.starting_cards
        assumed.append(f"you hold {counted(mine, 'random card')}")
    else:
        mine = int(my_hand(table).sum())
        check_row(table)
    if second_card and table.offer:
        raise FastTTRError("a ticket draw is open, so there is no second card to take")
    table = seated(table, assumed)
    if table.face_up is None:
        assumed.append("the face-up cards are random ones, so none of them is suggested")
    view = view_from(
        table, _usual_cards(table, mine), assumed, cards, tickets, second_card, waiting
    )
    if not _is_short(table.face_up):
        assumed.append("any card that you cannot see may be in the deck")
    return Game._from_view(table.board, table.seats, 0, view), assumed


def view_from(
    table: Knowledge,
    likely_cards: list[int],
    assumed: list[str],
    cards: Counts = None,
    tickets: Counts = None,
    second_card: bool = False,
    waiting: object = None,
) -> Ints:
    """The view of a seated table, where a seat whose cards are untold holds its `likely_cards`."""
    table = fitted_passengers(table, assumed)
    details = _ticket_details(table, tickets, assumed)
    details["card_counts"] = _card_counts(table, likely_cards, cards, assumed)
    details["face_up"], details["waiting"] = table.face_up, waiting
    if table.board.passengers:
        assumed.append("the waiting passengers that you did not list are random ones")
    if second_card:
        details["phase"] = "second card"
    return view_words(table, details)


def real_actions(game: Game, table: Knowledge, candidates: list[int]) -> list[int]:
    """The actions to try: those that I can make at the table, and not just in the made-up game."""
    legal, row = game.legal_actions(), table.face_up
    if table.offer:
        possible = [action for action in legal if len(kept_places(action)) >= table.must_keep]
        candidates = candidates + possible[::-1]  # The made-up game may allow keeping fewer.
    elif row is None:
        if DRAW_BLIND not in legal and min(legal) < DRAW_BLIND:
            raise FastTTRError("the deck is empty, so a hint needs the face-up cards")
        return [max(action, DRAW_BLIND) for action in candidates]
    elif _is_short(row):
        takes = [TAKE_FACE_UP + row.index(card) for card in row]
        possible = [action for action in legal if action in takes or action > DRAW_BLIND]
        candidates = takes + candidates
    else:
        return candidates
    if not possible:
        raise FastTTRError("there is no card that you may take, and nothing else to do")
    return [action for action in candidates if action in possible] or possible


def by_name(hint: Hint, table: Knowledge) -> Hint:
    """A `Game` knows only seats, but the table may know my name."""
    seat, name = f"Seat {table.seat}", table.name_of(table.seat)

    def described(rated: RatedAction) -> str:
        if name.casefold() in _MYSELF:
            return f"You {rated._command}."
        return rated.description.replace(seat, name, 1)

    return replace(hint, actions=tuple(replace(a, description=described(a)) for a in hint.actions))


def check_row(table: Knowledge) -> None:
    """A remembered row may still show cards that I have taken since."""
    try:
        check_in_pack(table.board.rules, my_hand(table) + hand_of(Counter(table.face_up)))
    except FastTTRError as error:
        raise FastTTRError(f"your cards and the face-up row do not agree: {error}") from None


def _is_short(row: Sequence[str] | None) -> bool:
    return row is not None and len(row) < ROW


def _usual_cards(table: Knowledge, mine: int) -> list[int]:
    """As many as I hold. But half the pack at most, so that there is still a deck to draw from."""
    rules = table.board.rules
    usual = min(max(mine, rules.starting_cards), int(pack_of(rules).sum()) // (2 * table.seats))
    return [mine if seat == table.seat else usual for seat in range(table.seats)]


def _card_counts(
    table: Knowledge, likely: list[int], given: Counts, assumed: list[str]
) -> list[int]:
    mine, told = likely[table.seat], told_counts(table, given, dict(table.card_counts), "card")
    pack, untold = int(pack_of(table.board.rules).sum()), max(1, table.seats - 1 - len(told))
    row = ROW if table.face_up is None else len(table.face_up)
    spare = pack - row - mine - sum(told.values())
    if spare < 0:
        raise FastTTRError(
            f"your cards, the face-up row and the opponents' cards come to "
            f"{counted(-spare, 'card')} more than the game has"
        )
    if row < ROW:
        likely = [spare] * table.seats  # The deck has run out, so the rest are in their hands.
    usual = [min(count, spare // untold) for count in likely]
    counts = filled_in(table, told, usual, "card", assumed)
    counts[table.seat] = mine
    if row < ROW:
        _make_up_row(table, counts, pack)
        assumed.append("the deck is empty, but the games are played out with a full row")
    return counts


def _make_up_row(table: Knowledge, counts: list[int], pack: int) -> None:
    """A `Game` lets nobody draw without a full row and a deck, so the opponents lend the cards."""
    others = [seat for seat in range(table.seats) if seat != table.seat]
    for _ in range(sum(counts) + ROW + _TURN_CARDS - pack):
        richest = max(others, key=counts.__getitem__)
        counts[richest] = max(0, counts[richest] - 1)


def is_opening_deal(table: Knowledge) -> bool:
    """Any other offer is played out as a later draw."""
    rules, long = table.board.rules, sum(card.ticket.long for card in table.offer)
    if not (table.offer and table.is_opening) or table.claims or table.stations or table.held:
        return False
    is_whole = len(table.offer) == rules.first_tickets + rules.first_long_tickets
    return is_whole and (rules.mixed_tickets or long == rules.first_long_tickets)


def _ticket_details(table: Knowledge, given: Counts, assumed: list[str]) -> dict[str, Any]:
    usual, phase = usual_ticket_counts(table), "tickets" if table.offer else "turn"
    remembered = remembered_tickets(table)
    if is_opening_deal(table):
        phase, usual[table.seat :] = "opening", [0] * (table.seats - table.seat)
        # In a game the seats choose in order, though at a table they all choose at once.
        remembered = {seat: count for seat, count in remembered.items() if seat < table.seat}
    if any(seat != table.seat for _, seat in table.held):
        assumed.append("opponents' tickets follow from their routes, even those that you named")
    if table.board.rules.mixed_tickets:
        assumed.append(USUAL_MIX)
    told = told_counts(table, given, remembered, "ticket")
    # Those who are still choosing hold none, which is no guess.
    if phase == "opening":
        told = dict.fromkeys(range(table.seat, table.seats), 0) | told
    return {"phase": phase, "ticket_counts": filled_in(table, told, usual, "ticket", assumed)}
