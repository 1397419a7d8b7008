"""The advisor's own pile of tickets, and tickets that are dealt, kept, returned and dropped."""

import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, read_ticket
from fastttr._board.cards import DrawTerms, draw_terms
from fastttr._board.names import City
from fastttr._board.pieces import Ticket, places_of
from fastttr._board.rows import check_rows
from fastttr._game.assumptions import most_long_dealt, usual_tickets
from fastttr._game.setup import checked_seed
from fastttr._queries.rows import are_alike
from fastttr._queries.samples import seeded
from fastttr._queries.telling import is_named_from, with_declined, with_offer
from fastttr._queries.view import SeenTicket, View
from fastttr._rules.cards import deal_tickets, put_under
from fastttr._runtime.chance import shuffle

Pile = tuple[int, ...]
"""The tickets that may be in the pile, by id, top last. Long ones are a pile of their own."""


def shuffled_pile(view: View, seed: int) -> Pile:
    """The unseen tickets in an order that the seed picks, with the returned ones under them."""
    order = np.arange(len(view.board.tickets), dtype=np.int64)
    shuffle(order, np.array([checked_seed(seed)]))
    unseen = set(view._unseen)
    return (*_ids(view.returned)[::-1], *(i for i in order.tolist() if i in unseen))


def still_in(pile: Pile, view: View) -> Pile:
    """The pile, less the tickets that have turned up since."""
    left = set(view._in_pile)
    return tuple(i for i in pile if i in left)


def with_draw(view: View, pile: Pile, long_tickets: int | None) -> View:
    """Deal from the pile. Unless a mix is named, it is the most even one."""
    require_no_offer(view)
    terms = draw_terms(view.board.rules, view.is_opening)
    short, long_count = min(mixes(view, terms, long_tickets), key=max)
    drawn = []
    for long, wanted in ((True, long_count), (False, short)):
        alike = np.array([i for i in pile if view.board.tickets[i].long == long], np.int64)
        dealt = np.empty(wanted, np.int64)
        drawn += dealt[: deal_tickets(alike, len(alike), wanted, dealt)].tolist()
    if not drawn:
        raise FastTTRError("there are no tickets left to draw")
    return with_offer(view, drawn, None)


def require_no_offer(view: View) -> None:
    if view.offer:
        raise FastTTRError("a draw is already open; keep some of its tickets first")


def without_offer(view: View, pile: Pile) -> tuple[View, Pile]:
    """The tickets of any open draw go back on top."""
    return replace(view, offer=(), keep_at_least=0), (*pile, *_ids(view.offer)[::-1])


def with_kept(view: View, pile: Pile, indices: Any) -> tuple[View, Pile]:
    if not view.offer:
        raise FastTTRError("no draw is open")
    last = len(view.offer) - 1
    picks = check_rows("keep", indices, lambda i: whole_number(i, "an index", 0, last), 100)
    kept = [view.offer[i] for i in dict.fromkeys(picks)]
    if len(kept) < view.keep_at_least:
        raise FastTTRError(f"too few tickets: {view.keep_at_least - len(kept)} more must be kept")
    check_long_kept(view.board, [seen.ticket for seen in kept])
    view, pile = _with_returned(view, pile, _ids(seen for seen in view.offer if seen not in kept))
    held = (*view.tickets, *kept)
    return replace(view, tickets=held, offer=(), keep_at_least=0, is_opening=False), pile


def without_ticket(view: View, pile: Pile, seen: SeenTicket, seat: int) -> tuple[View, Pile]:
    pile = _under(pile, _ids([seen]))
    if seat != view.seat:
        theirs = tuple(entry for entry in view.their_tickets if entry != (seat, seen))
        return replace(view, their_tickets=theirs), pile
    held = tuple(other for other in view.tickets if other != seen)
    # With nothing kept, laid or seen, the opening deal is still to come.
    is_untouched = not (held or view._laid[seat] or view.returned or view.offer)
    return replace(view, tickets=held, is_opening=view.is_opening or is_untouched), pile


def held_ticket(view: View, city_a: Any, city_b: City | None, seat: int) -> SeenTicket:
    """The latest ticket in a hand between two places. With no `city_b`, `city_a` is a ticket."""
    board, hand = view.board, view._tickets_of(seat)
    if city_b is None:
        ticket = read_ticket(board, city_a)
        cards = [seen for seen in hand if are_alike(board, seen.ticket, ticket)]
        named = ticket_name(ticket)
    else:
        start, end = board._place(city_a), board._place(city_b)
        cards = [seen for seen in hand if {start, end} in map(set, places_of(seen.ticket))]
        deck = (board.tickets[i] for i in board._tickets_between(start, end))
        if any(ticket._choices and ticket.city_a == start for ticket in deck):
            cards = [seen for seen in cards if is_named_from(seen.ticket, start)]
        named = f"between {start} and {end}"
    if not cards:
        raise FastTTRError(f"{view._subject(seat, 'hold')} no ticket {named}")
    return cards[-1]


def ticket_name(ticket: Ticket) -> str:
    """To follow the word "ticket"."""
    return str(ticket) if ticket._choices else f"between {ticket.city_a} and {ticket.city_b}"


def mixes(view: View, terms: DrawTerms, long_tickets: int | None) -> list[tuple[int, int]]:
    """The (short, long) sizes that a draw can have. `long_tickets` picks one, with two piles."""
    if not terms.is_mixed:
        if long_tickets not in (None, 0):
            raise FastTTRError("this board has one pile of tickets, so there is no mix to name")
        return [(terms.regular, terms.long)]
    pile = view._in_pile
    long = sum(view.board.tickets[i].long for i in pile)
    size = min(terms.regular, len(pile))
    fewest, most = max(0, size - (len(pile) - long)), min(size, long)
    if long_tickets is not None:
        fewest = most = whole_number(long_tickets, "the number of long tickets", fewest, most)
    return [(size - count, count) for count in range(fewest, most + 1)]


def possible_draws(view: View, short: int, long: int, most: int, seed: int) -> tuple[Ints, bool]:
    """Equally likely draws of a mix [n, k], and whether they are all that can come.

    If over `most` can, it is a sample in which each ticket turns up about equally often. They
    have no tickets if the opponents are thought to hold all that I have not seen.
    """
    piles = [_next_in_pile(view, False, short), _next_in_pile(view, True, long)]
    known = [ticket for _, _, returned in piles for ticket in returned]
    if math.prod(math.comb(len(unseen), size) for unseen, size, _ in piles) <= most:
        ways = product(*(combinations(unseen, size) for unseen, size, _ in piles))
        return np.array([[*one, *other, *known] for one, other in ways], np.int64), True
    generator, parts = seeded(seed), [np.tile(np.array(known, np.int64), (most, 1))]
    for unseen, size, _ in piles:
        if size:
            in_a_deck = len(unseen) // size
            decks = generator.permuted(np.tile(unseen, (math.ceil(most / in_a_deck), 1)), axis=1)
            parts.append(decks[:, : in_a_deck * size].reshape(-1, size)[:most])
    return np.hstack(parts), False


def _next_in_pile(view: View, is_long: bool, wanted: int) -> tuple[list[int], int, list[int]]:
    """A pile's unseen tickets, how many of them a draw takes, and the returned ones it reaches."""
    tickets, rules = view.board.tickets, view.board.rules
    unseen = [i for i in view._unseen if tickets[i].long == is_long]
    returned = [seen.id for seen in view.returned if tickets[seen.id].long == is_long]
    counts = dict(enumerate(usual_tickets(view))) | view._told(view.ticket_counts)
    hidden = [counts[seat] - len(view._tickets_of(seat)) for seat in view._opponents]
    if rules.mixed_tickets:
        in_hands = max(0, sum(hidden)) * len(unseen) // max(1, len(view._unseen))
    else:
        in_hands = sum(max(0, count - most_long_dealt(rules)) for count in hidden)
    size = min(wanted, max(0, len(unseen) - in_hands))
    return unseen, size, returned[: wanted - size]


def check_long_kept(board: Board, kept: Sequence[Ticket]) -> None:
    most = board.rules.most_long_kept
    if sum(ticket.long for ticket in kept) > most:
        raise FastTTRError(f"at most {counted(most, 'long ticket')} may be kept")


def _with_returned(view: View, pile: Pile, declined: list[int]) -> tuple[View, Pile]:
    """Without a pile of its own, a long ticket leaves the game, wherever the others go."""
    terms, tickets = draw_terms(view.board.rules, view.is_opening), view.board.tickets
    if terms.returns == "out":
        return with_declined(view, removed=declined), pile
    ids = [i for i in declined if terms.is_mixed or not tickets[i].long]
    view = with_declined(view, removed=(i for i in declined if i not in ids))
    if terms.returns_under:
        return with_declined(view, returned=ids), _under(pile, ids)
    order, kinds = np.array(_under(pile, ids), np.int64), {tickets[i].long for i in ids}
    places = [place for place, i in enumerate(order) if tickets[i].long in kinds]
    shuffled = order[places]
    # The pile's order seeds the shuffle, so that a saved game goes on as it would have.
    shuffle(shuffled, np.array([zlib.crc32(str(order.tolist()).encode())], np.uint64))
    order[places] = shuffled
    unshuffled = tuple(seen for seen in view.returned if seen.ticket.long not in kinds)
    return replace(view, returned=unshuffled), tuple(order.tolist())


def _ids(tickets: Iterable[SeenTicket]) -> list[int]:
    return [seen.id for seen in tickets if seen.id is not None]


def _under(pile: Pile, ids: list[int]) -> Pile:
    array = np.array([*pile, *ids], np.int64)
    for size, ticket in enumerate(ids, start=len(pile)):
        put_under(array, size, ticket)
    return tuple(array.tolist())
