"""A whole state from one seat's view, with all that is hidden dealt by chance."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE
from fastttr._game.layout import (
    NO_CARD,
    OPENING,
    PAYING,
    STATE,
    TICKET_SLOTS,
    UNSEEN,
    BoardRecord,
    StateRecord,
    TableRecord,
    ViewRecord,
)
from fastttr._game.legal import can_go_on_paying
from fastttr._game.piles import pick_card, row_size
from fastttr._game.turns import blank_secret
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE
from fastttr._runtime.chance import below, shuffle
from fastttr._runtime.compiler import allocating, inner, separate
from fastttr._runtime.records import clear_record, copy_record, record_of

_FAIR_DEALS = 100
"""A player in the midst of paying needs a hand that can finish. After these, one is built."""


@separate
@allocating
def sample_state(board: BoardRecord, view: ViewRecord, state: StateRecord, seed: np.uint64) -> None:
    """Fill `state`, so that its view for the same seat is `view` again."""
    clear_record(state)
    state.stream[0] = seed
    copy_record(state.table, view.table)
    for seat in range(board.players):
        blank_secret(board, view.table, state.secrets[seat], seat)
    copy_record(state.secrets[view.mine.seat], view.mine)
    table = view.table
    for deal in range(_FAIR_DEALS + LOCOMOTIVE):
        _sample_cards(board, view, state, max(NO_CARD, deal - _FAIR_DEALS))
        if table.phase != PAYING or can_go_on_paying(board, table, state.secrets[table.player]):
            break
    _sample_tickets(board, view, state)


@inner
def _sample_cards(board: BoardRecord, view: ViewRecord, state: StateRecord, favored: int) -> None:
    """Unless `favored` is NO_CARD, the payer first gets what helps to pay in that colour."""
    table, me = view.table, view.mine.seat
    size = -row_size(table)
    for kind in range(CARD_KINDS):
        state.deck[kind] = board.cards[kind] - table.discards[kind]
        for seat in range(board.players):
            if seat != me:
                state.secrets[seat].hand[kind] = table.seen_cards[seat, kind]
            state.deck[kind] -= state.secrets[seat].hand[kind]
        size += state.deck[kind]
    for place in range(row_size(table)):
        state.deck[table.face_up[place]] -= 1
    if favored != NO_CARD:
        price = board.prices[table.claimed]
        size -= _give_payer(state, LOCOMOTIVE, price.wilds)
        size -= _give_payer(state, favored, price.length)
    for seat in range(board.players):
        hand, unknown = state.secrets[seat].hand, table.card_counts[seat]
        for kind in range(CARD_KINDS):
            unknown -= hand[kind]
        for _ in range(unknown):
            hand[pick_card(state.deck, size, state.stream)] += 1
            size -= 1


@inner
def _give_payer(state: StateRecord, kind: int, wanted: int) -> int:
    """Move cards from the deck to the current player's hidden hand. Returns how many."""
    hand, room = state.secrets[state.table.player].hand, state.table.card_counts[state.table.player]
    for held in range(CARD_KINDS):
        room -= hand[held]
    count: int = max(0, min(wanted - hand[kind], room, state.deck[kind]))
    hand[kind] += count
    state.deck[kind] -= count
    return count


@allocating
def _sample_tickets(board: BoardRecord, view: ViewRecord, state: StateRecord) -> None:
    table, me = view.table, view.mine.seat
    regular, long = unseen_tickets(board, view, False), unseen_tickets(board, view, True)
    shuffle(regular, state.stream[:])
    shuffle(long, state.stream[:])
    regular = regular[_fill_pile(board, view, state.pile[:], regular, False) :]
    long_held = np.zeros(board.players, np.int64)
    if board.mixed_tickets:
        long = long[_fill_pile(board, view, state.long_pile[:], long, True) :]
        for seat in range(board.players):
            long_held[seat] = table.long_counts[seat]
    else:
        _share_long_tickets(board, view, len(regular), long_held, state.stream)
    for ticket in range(TICKET_SLOTS):
        state.ticket_owners[ticket] = FREE
    for seat in range(board.players):
        secret, held, offered = (
            state.secrets[seat],
            table.ticket_counts[seat],
            table.offer_sizes[seat],
        )
        if seat != me:
            long_offered = _long_offered(board, table, seat)
            long = long[_move(long, secret.tickets[: long_held[seat]]) :]
            long = long[_move(long, secret.offer[:long_offered]) :]
            regular = regular[_move(regular, secret.tickets[long_held[seat] : held]) :]
            regular = regular[_move(regular, secret.offer[long_offered:offered]) :]
        for i in range(held):
            state.ticket_owners[secret.tickets[i]] = seat


@allocating
def unseen_tickets(board: BoardRecord, view: ViewRecord, long: bool) -> Ints:
    """The long tickets, or the others, of which a seat does not know where they are."""
    mine, unseen = view.mine, np.empty(TICKET_SLOTS, np.int8)
    for ticket in range(board.ticket_count):
        unseen[ticket] = mine.ticket_places[ticket] == UNSEEN
    for i in range(view.table.ticket_counts[mine.seat]):
        unseen[mine.tickets[i]] = False
    for i in range(view.table.offer_sizes[mine.seat]):
        unseen[mine.offer[i]] = False
    count = 0
    for ticket in range(board.ticket_count):
        if unseen[ticket] and board.ticket_is_long[ticket] == long:
            unseen[count] = ticket
            count += 1
    return unseen[:count]


@inner
def _move(tickets: Ints, places: Ints) -> int:
    for i in range(len(places)):
        places[i] = tickets[i]
    return len(places)


@inner
def _fill_pile(board: BoardRecord, view: ViewRecord, pile: Ints, tickets: Ints, long: bool) -> int:
    """Lay `tickets` around those that the seat put back itself. Returns how many that took."""
    table, used = view.table, 0
    size = table.long_pile_size if long else table.pile_size
    dealt = table.long_pile_dealt if long else table.pile_dealt
    for place in range(size):
        pile[place] = UNSEEN
    for ticket in range(board.ticket_count):
        if view.mine.ticket_places[ticket] >= 0 and board.ticket_is_long[ticket] == long:
            depth = (view.mine.ticket_places[ticket] - dealt) % TICKET_SLOTS
            pile[size - 1 - depth] = ticket
    for place in range(size):
        if pile[place] == UNSEEN:
            pile[place] = tickets[used]
            used += 1
    return used


@inner
def _long_offered(board: BoardRecord, table: TableRecord, seat: int) -> int:
    if board.mixed_tickets:
        return int(table.long_offered[seat])
    return board.first_long_tickets if table.phase == OPENING and table.offer_sizes[seat] else 0


@inner
def _share_long_tickets(
    board: BoardRecord, view: ViewRecord, regular: int, held: Ints, stream: Ints
) -> None:
    """Decide how many long tickets each opponent kept, given the `regular` ones to go round."""
    table, dealt = view.table, board.first_tickets + board.first_long_tickets
    spare, most = regular, min(board.first_long_tickets, board.most_long_kept)
    for seat in range(board.players):
        if seat != view.mine.seat:
            for i in range(table.opening_kept[seat]):
                held[seat] += below(stream, dealt - i) < board.first_long_tickets - held[seat]
            held[seat] = min(held[seat], most)
            spare -= table.ticket_counts[seat] - held[seat]
            spare -= table.offer_sizes[seat] - _long_offered(board, table, seat)
    # The size of the pile can give away how many were kept.
    none_are_out = board.first_returns_under or board.first_returns_shuffled
    none_are_out &= board.later_returns_under or board.later_returns_shuffled
    first = below(stream, board.players)
    for i in range(board.players):
        seat = (first + i) % board.players
        kept = table.opening_kept[seat] if seat != view.mine.seat else 0
        while spare < 0 and held[seat] < min(kept, most):
            held[seat], spare = held[seat] + 1, spare + 1
        while spare > 0 and none_are_out and held[seat] > max(0, kept - board.first_tickets):
            held[seat], spare = held[seat] - 1, spare - 1


# The same position with another future: the same hands, and a shuffled deck and piles.


def reshuffled(words: Ints, players: int, seeds: Ints) -> NDArray[Any]:
    """STATE[seeds]. A ticket that a seat put under a pile stays there, since that seat knows it."""
    state = record_of(words, STATE)
    states: NDArray[Any] = np.tile(words, len(seeds)).view(STATE)
    states["stream"][:, 0] = seeds  # The deck has no order: the stream picks each card.
    is_known = (state["secrets"]["ticket_places"][:players] >= 0).any(axis=0)
    for pile in ("pile", "long_pile"):
        tickets = state[pile][: state["table"][f"{pile}_size"]]
        places = np.flatnonzero(~is_known[tickets])
        orders = np.tile(places.astype(np.int64), (len(seeds), 1))
        for order, stream in zip(orders, states["stream"], strict=True):
            shuffle(order, stream)
        states[pile][:, places] = tickets[orders]
    return states
