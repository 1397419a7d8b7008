"""Tickets changing hands: dealt, named, kept, returned and dropped."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import MAX_DRAW
from fastttr._board.names import City
from fastttr._board.rows import check_rows
from fastttr._game.knowledge import Card, Knowledge
from fastttr._rules.dealing import deal_tickets, draw_terms, put_under
from fastttr._rules.standings import read_ticket
from fastttr._runtime.chance import shuffle


def shuffled_pile(board: Board, seed: int) -> tuple[int, ...]:
    pile = np.arange(len(board.tickets), dtype=np.int64)
    shuffle(pile, np.array([whole_number(seed, "seed", 0, 2**64 - 1)], np.uint64))
    return tuple(pile.tolist())


def find_card(table: Knowledge, given: Any, also_taken: Iterable[Card] = ()) -> Card:
    """The card that a user names: a copy from the deck that nobody holds, or one of their own."""
    board = table.board
    ticket = read_ticket(board, given)
    pair = board._pair(ticket.city_a, ticket.city_b)
    ids = board._tickets_by_pair.get(pair, ())
    copies = [Card(board.tickets[i], i) for i in ids if board.tickets[i].points == ticket.points]
    holders = {card: table.subject(seat, "already hold") for card, seat in table.held}
    holders |= dict.fromkeys(also_taken, "the draw already has")
    turned = Card(type(ticket)(ticket.city_b, ticket.city_a, ticket.points, ticket.long), None)
    cards = copies or [turned if turned in holders else Card(ticket, None)]
    free = [card for card in cards if card not in holders]
    if not free:
        raise FastTTRError(f"{holders[cards[0]]} the ticket {ticket}")
    return free[0]


def with_ticket(table: Knowledge, given: Any, seat: int) -> Knowledge:
    card = find_card(table, given)
    if card in table.offer:
        raise FastTTRError(f"the ticket {card.ticket} is in the open draw; keep it from there")
    return replace(
        _out_of_pile(table, [card]),
        held=(*table.held, (card, seat)),
        is_opening=table.is_opening and (seat != table.seat or bool(table.offer)),
    )


def without_ticket(table: Knowledge, city_a: City, city_b: City, seat: int) -> Knowledge:
    board = table.board
    pair = board._pair(city_a, city_b)
    cards = [c for c in table.hand(seat) if board._pair(c.ticket.city_a, c.ticket.city_b) == pair]
    if not cards:
        holds = table.subject(seat, "hold")
        raise FastTTRError(f"{holds} no ticket {board._between(city_a, city_b)}")
    held = tuple(entry for entry in table.held if entry != (cards[-1], seat))
    # With nothing kept, laid or seen, the opening deal is still to come.
    untouched = len(table.hand(seat)) == 1 and not (
        table.laid(seat) or table.returned or table.offer
    )
    opening = table.is_opening or (seat == table.seat and untouched)
    return replace(table, is_opening=opening, held=held, pile=_under(table.pile, _ids(cards[-1:])))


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
    returned = _ids(card for card in table.offer if card not in kept)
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
    return replace(_out_of_pile(table, cards), offer=tuple(cards), must_keep=fewest)


def _ids(cards: Iterable[Card]) -> list[int]:
    return [card.id for card in cards if card.id is not None]


def _out_of_pile(table: Knowledge, cards: Iterable[Card]) -> Knowledge:
    ids = set(_ids(cards))
    pile = tuple(i for i in table.pile if i not in ids)
    return replace(table, pile=pile, returned=table.returned - ids)


def _under(pile: tuple[int, ...], ids: list[int]) -> tuple[int, ...]:
    array = np.array([*pile, *ids], np.int64)
    for size, ticket in enumerate(ids, start=len(pile)):
        put_under(array, size, ticket)
    return tuple(array.tolist())
