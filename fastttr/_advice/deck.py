"""Tickets changing hands: dealt, named, kept, returned and dropped."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import MAX_DRAW
from fastttr._board.names import City
from fastttr._board.pieces import Ticket, places_of
from fastttr._board.rows import check_rows
from fastttr._game.knowledge import Card, Knowledge, face_of, is_named_from, out_of_pile
from fastttr._rules.cards import DrawTerms, deal_tickets, draw_terms, put_under
from fastttr._rules.standings import read_ticket
from fastttr._runtime.chance import shuffle


def find_card(table: Knowledge, given: Any, offered: Sequence[Card] = ()) -> Card:
    """The card that a user names: a copy from the deck that nobody holds, or one of their own."""
    board = table.board
    ticket = read_ticket(board, given)
    ids = board._tickets_between(ticket.city_a, ticket.city_b)
    face = face_of(ticket)
    copies = [Card(board.tickets[i], i) for i in ids if face_of(board.tickets[i]) == face]
    if isinstance(given, int | np.integer):
        copies.sort(key=lambda card: card.id != given)
    if not copies and ticket._choices:
        copies = [Card(ticket, None)]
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
    """The latest card in a hand between two places. With no `city_b`, `city_a` is a ticket."""
    board, hand = table.board, table.hand(seat)
    if city_b is None:
        ticket = read_ticket(board, city_a)
        cards = [card for card in hand if face_of(card.ticket) == face_of(ticket)]
        named = ticket_name(ticket)
    else:
        start, end = board._place(city_a), board._place(city_b)
        cards = [card for card in hand if {start, end} in map(set, places_of(card.ticket))]
        deck = (board.tickets[i] for i in board._tickets_between(start, end))
        if any(ticket._choices and ticket.city_a == start for ticket in deck):
            cards = [card for card in cards if is_named_from(card.ticket, start)]
        named = f"between {start} and {end}"
    if not cards:
        raise FastTTRError(f"{table.subject(seat, 'hold')} no ticket {named}")
    return cards[-1]


def ticket_name(ticket: Ticket) -> str:
    """To follow the word "ticket"."""
    return str(ticket) if ticket._choices else f"between {ticket.city_a} and {ticket.city_b}"


def without_ticket(table: Knowledge, card: Card, seat: int) -> Knowledge:
    held = tuple(entry for entry in table.held if entry != (card, seat))
    # With nothing kept, laid or seen, the opening deal is still to come.
    untouched = len(table.hand(seat)) == 1 and not (
        table.laid(seat) or table.returned or table.offer
    )
    opening = table.is_opening or (seat == table.seat and untouched)
    return replace(table, is_opening=opening, held=held, pile=_under(table.pile, _ids([card])))


def mixes(table: Knowledge, terms: DrawTerms, long_tickets: int | None) -> list[tuple[int, int]]:
    """The (short, long) sizes that a draw can have. `long_tickets` picks one, with two piles."""
    if not terms.is_mixed:
        if long_tickets not in (None, 0):
            raise FastTTRError("this board has one pile of tickets, so there is no mix to name")
        return [(terms.regular, terms.long)]
    long = sum(table.board.tickets[i].long for i in table.pile)
    size = min(terms.regular, len(table.pile))
    fewest, most = max(0, size - (len(table.pile) - long)), min(size, long)
    if long_tickets is not None:
        fewest = most = whole_number(long_tickets, "the number of long tickets", fewest, most)
    return [(size - count, count) for count in range(fewest, most + 1)]


def with_draw(table: Knowledge, long_tickets: int | None) -> Knowledge:
    """Deal from the seeded pile. Unless a mix is named, it is the most even one."""
    if table.offer:
        raise FastTTRError("a draw is already open; keep some of its tickets first")
    terms = draw_terms(table.board.rules, table.is_opening)
    short, long_count = min(mixes(table, terms, long_tickets), key=max)
    cards = []
    for long, wanted in ((True, long_count), (False, short)):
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
    check_long_kept(table.board, [card.ticket for card in kept])
    return replace(
        _with_returned(table, [card for card in table.offer if card not in kept]),
        held=(*table.held, *((card, table.seat) for card in kept)),
        offer=(),
        must_keep=0,
        is_opening=False,
    )


def check_long_kept(board: Board, kept: Sequence[Ticket]) -> None:
    most = board.rules.most_long_kept
    if sum(ticket.long for ticket in kept) > most:
        raise FastTTRError(f"at most {counted(most, 'long ticket')} may be kept")


def _with_returned(table: Knowledge, cards: list[Card]) -> Knowledge:
    """Without a pile of its own, a long ticket leaves the game, wherever the others go."""
    terms, tickets = draw_terms(table.board.rules, table.is_opening), table.board.tickets
    ids = _ids(card for card in cards if terms.is_mixed or not card.ticket.long)
    if terms.returns == "out":
        return table
    pile = np.array(_under(table.pile, ids), np.int64)
    if terms.returns_under:
        return replace(table, pile=tuple(pile.tolist()), returned=table.returned.union(ids))
    kinds = {tickets[i].long for i in ids}
    places = [place for place, i in enumerate(pile) if tickets[i].long in kinds]
    shuffled = pile[places]
    # The pile's order seeds the shuffle, so that a saved game goes on as it would have.
    shuffle(shuffled, np.array([zlib.crc32(str(pile.tolist()).encode())], np.uint64))
    pile[places] = shuffled
    return replace(table, pile=tuple(pile.tolist()), returned=table.returned - {*shuffled.tolist()})


def _offering(table: Knowledge, cards: list[Card], keep_at_least: int | None) -> Knowledge:
    rules, long = table.board.rules, sum(card.ticket.long for card in cards)
    most = len(cards) - max(0, long - rules.most_long_kept)
    fewest = min(draw_terms(rules, table.is_opening).keep, most)
    if keep_at_least is not None:
        fewest = whole_number(keep_at_least, "keep_at_least", 0, most)
    return replace(out_of_pile(table, _ids(cards)), offer=tuple(cards), must_keep=fewest)


def _ids(cards: Iterable[Card]) -> list[int]:
    return [card.id for card in cards if card.id is not None]


def _under(pile: tuple[int, ...], ids: list[int]) -> tuple[int, ...]:
    array = np.array([*pile, *ids], np.int64)
    for size, ticket in enumerate(ids, start=len(pile)):
        put_under(array, size, ticket)
    return tuple(array.tolist())
