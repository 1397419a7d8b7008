"""Tickets changing hands: dealt, named, kept, returned and dropped."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number
from fastttr._board.constants import MAX_DRAW
from fastttr._board.names import City
from fastttr._board.pieces import Ticket
from fastttr._board.rows import check_rows
from fastttr._game.knowledge import Card, Knowledge, out_of_pile
from fastttr._rules.dealing import deal_tickets, draw_terms, put_under
from fastttr._rules.standings import read_ticket


def find_card(table: Knowledge, given: Any, offered: Sequence[Card] = ()) -> Card:
    """The card that a user names: a copy from the deck that nobody holds, or one of their own."""
    board = table.board
    ticket = read_ticket(board, given)
    ids = board._tickets_between(ticket.city_a, ticket.city_b)
    copies = [Card(board.tickets[i], i) for i in ids if board.tickets[i].points == ticket.points]
    if isinstance(given, int | np.integer):
        copies.sort(key=lambda card: card.id != given)
    if not copies:
        turned = Card(Ticket(ticket.city_b, ticket.city_a, ticket.points, ticket.long), None)
        copies = [turned if _who_has(table, turned, offered) else Card(ticket, None)]
    for card in copies:
        if not _who_has(table, card, offered):
            return card
    raise FastTTRError(f"{_who_has(table, copies[0], offered)} the ticket {ticket}")


def _who_has(table: Knowledge, card: Card, offered: Sequence[Card]) -> str | None:
    """The start of a sentence that says where a card is; None if it is free."""
    if card in offered:
        return "the draw already has"
    for held, seat in table.held:
        if held == card:
            return table.subject(seat, "already hold")
    return None


def with_ticket(table: Knowledge, given: Any, seat: int) -> Knowledge:
    card = find_card(table, given)
    if card in table.offer:
        raise FastTTRError(f"the ticket {card.ticket} is in the open draw; keep it from there")
    return replace(
        out_of_pile(table, _ids([card])),
        held=(*table.held, (card, seat)),
        is_opening=table.is_opening and (seat != table.seat or bool(table.offer)),
    )


def held_card(table: Knowledge, city_a: Any, city_b: City | None, seat: int) -> Card:
    """The latest card in a hand between two cities. With no `city_b`, `city_a` is a ticket."""
    board, cards = table.board, table.hand(seat)
    if city_b is None:
        ticket = read_ticket(board, city_a)
        city_a, city_b = ticket.city_a, ticket.city_b
        cards = [card for card in cards if card.ticket.points == ticket.points]
    pair = board._pair(city_a, city_b)
    for card in reversed(cards):
        if board._pair(card.ticket.city_a, card.ticket.city_b) == pair:
            return card
    raise FastTTRError(f"{table.subject(seat, 'hold')} no ticket {board._between(city_a, city_b)}")


def without_ticket(table: Knowledge, card: Card, seat: int) -> Knowledge:
    held = tuple(entry for entry in table.held if entry != (card, seat))
    # With nothing kept, laid or seen, the opening deal is still to come.
    untouched = len(table.hand(seat)) == 1 and not (
        table.laid(seat) or table.returned or table.offer
    )
    opening = table.is_opening or (seat == table.seat and untouched)
    return replace(table, is_opening=opening, held=held, pile=_under(table.pile, _ids([card])))


def with_draw(table: Knowledge) -> Knowledge:
    """Deal from the seeded pile."""
    if table.offer:
        raise FastTTRError("a draw is already open; keep some of its tickets first")
    terms = draw_terms(table.board.rules, table.is_opening)
    cards = []
    for long, wanted in ((True, terms.long), (False, terms.regular)):
        pile = np.array([i for i in table.pile if table.board.tickets[i].long == long], np.int64)
        dealt = np.empty(wanted, np.int64)
        count = deal_tickets(pile, len(pile), wanted, dealt)
        cards += [Card(table.board.tickets[i], i) for i in dealt[:count].tolist()]
    if not cards:
        raise FastTTRError("there are no tickets left to draw")
    return _offering(table, cards, None)


def without_offer(table: Knowledge) -> Knowledge:
    return replace(table, pile=(*table.pile, *_ids(table.offer)[::-1]), offer=(), must_keep=0)


def with_offer(table: Knowledge, tickets: Any, keep_at_least: int | None) -> Knowledge:
    """Offer the tickets that the user names. Those of an open draw go back on top."""
    table = without_offer(table)
    cards: list[Card] = []

    def add(given: Any) -> None:
        if len(cards) == MAX_DRAW:
            raise FastTTRError(f"a draw has at most {MAX_DRAW} tickets")
        cards.append(find_card(table, given, cards))

    check_rows("tickets", tickets, add, MAX_DRAW + 1)
    if not cards:
        raise FastTTRError("a draw needs at least one ticket")
    return _offering(table, cards, keep_at_least)


def with_kept(table: Knowledge, indices: Any) -> Knowledge:
    if not table.offer:
        raise FastTTRError("no draw is open")
    last = len(table.offer) - 1
    picks = check_rows("keep", indices, lambda i: whole_number(i, "an index", 0, last), 100)
    kept = [table.offer[i] for i in dict.fromkeys(picks)]
    if len(kept) < table.must_keep:
        raise FastTTRError(f"too few tickets: {table.must_keep - len(kept)} more must be kept")
    # A long ticket leaves the game, wherever the others go.
    returned = _ids(card for card in table.offer if card not in kept and not card.ticket.long)
    if not draw_terms(table.board.rules, table.is_opening).returns_under:
        returned = []
    return replace(
        table,
        held=(*table.held, *((card, table.seat) for card in kept)),
        pile=_under(table.pile, returned),
        returned=table.returned.union(returned),
        offer=(),
        must_keep=0,
        is_opening=False,
    )


def _offering(table: Knowledge, cards: list[Card], keep_at_least: int | None) -> Knowledge:
    fewest = min(draw_terms(table.board.rules, table.is_opening).keep, len(cards))
    if keep_at_least is not None:
        fewest = whole_number(keep_at_least, "keep_at_least", 0, len(cards))
    return replace(out_of_pile(table, _ids(cards)), offer=tuple(cards), must_keep=fewest)


def _ids(cards: Iterable[Card]) -> list[int]:
    return [card.id for card in cards if card.id is not None]


def _under(pile: tuple[int, ...], ids: list[int]) -> tuple[int, ...]:
    array = np.array([*pile, *ids], np.int64)
    for size, ticket in enumerate(ids, start=len(pile)):
        put_under(array, size, ticket)
    return tuple(array.tolist())
