"""A whole state from one seat's view, with hidden tickets that fit the routes.

Chance deals all that is hidden, and then the opponents' tickets are drawn again by the evidence. A
game's record notes who got which, so that it replays whatever becomes of that second step.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE
from fastttr._game.guess import unseen_tickets
from fastttr._game.hands import evidence_in, fit_hands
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
    board_in,
    state_in,
    view_in,
)
from fastttr._game.legal import can_go_on_paying
from fastttr._game.map_rules import GUESSES, guess_secrets, price_to_pay
from fastttr._game.piles import pick_card, row_size
from fastttr._game.turns import blank_secret
from fastttr._runtime.chance import below, branch, shuffle
from fastttr._runtime.compiler import allocating, inner, kernel, separate
from fastttr._runtime.records import clear_record, copy_record, new_words, record_of

_FAIR_DEALS = 100
"""A player in the midst of paying needs a hand that can finish. After these, one is built."""
_FITTING = 1 << 21
"""The branch of a deal's seed that picks the opponents' tickets."""
_DEALS_PER_CALL = 10_000
"""Ctrl-C is heard between calls."""


def complete_views(board: Ints, view: Ints, seeds: Ints) -> NDArray[Any]:
    """STATE[seeds]: a game for each seed that agrees with a view, whose counts must add up."""
    seeds = np.array(seeds, np.uint64)
    states = np.tile(new_words(STATE), (len(seeds), 1))
    for first in range(0, len(seeds), _DEALS_PER_CALL):
        rows = slice(first, first + _DEALS_PER_CALL)
        _complete_views(board, view, seeds[rows], states[rows])
    return states.ravel().view(STATE)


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


@kernel
def _complete_views(board: Ints, view: Ints, seeds: Ints, states: Ints) -> None:
    evidence = evidence_in(board_in(board), view_in(view))
    for row in range(len(seeds)):
        complete_view(board_in(board), view_in(view), state_in(states[row]), evidence, seeds[row])


@kernel
def repeat_deal(
    board_words: Ints, view_words: Ints, words: Ints, seed: np.uint64, owners: Ints
) -> bool:
    """Deal as `complete_view` did when it gave the tickets these `owners`. False if it cannot have.

    With no owners, the tickets stay as chance deals them.
    """
    board, view, state = board_in(board_words), view_in(view_words), state_in(words)
    _sample_state(board, view, state, seed)
    if len(owners):
        if not _could_hold(board, view, owners):
            return False
        _give_tickets(board, view, state, owners)
    return True


@separate
@allocating
def complete_view(
    board: BoardRecord,
    view: ViewRecord,
    state: StateRecord,
    evidence: NDArray[Any],
    seed: np.uint64,
) -> None:
    """Fill `state`, so that its view for the same seat is `view` again, by that view's evidence."""
    _sample_state(board, view, state, seed)
    owners, unseen, spare = state.ticket_owners[:], _all_unseen(board, view), np.zeros(2, np.int64)
    holders = np.empty(len(unseen), np.int8)
    for i in range(len(unseen)):
        holders[i] = owners[unseen[i]]
    if not _none_are_out(board):
        for long in range(2):
            spare[long] = _spare_tickets(board, view, owners, long == 1)
    # With a stream of its own, a better fit changes nothing that `repeat_deal` does.
    stream = np.empty(1, np.uint64)
    stream[0] = branch(seed, _FITTING)
    fit_hands(board, view.table, evidence, unseen, holders, spare, stream)
    for i in range(len(unseen)):
        owners[unseen[i]] = holders[i]
    _give_tickets(board, view, state, owners)


@allocating
def _all_unseen(board: BoardRecord, view: ViewRecord) -> Ints:
    regular, long = unseen_tickets(board, view, False), unseen_tickets(board, view, True)
    both = np.empty(len(regular) + len(long), np.int8)
    _move(regular, both[: len(regular)])
    _move(long, both[len(regular) :])
    return both


@allocating
def _spare_tickets(board: BoardRecord, view: ViewRecord, owners: Ints, long: bool) -> int:
    """How many unseen tickets of a kind are left over from the hands, the offers and its pile."""
    table = view.table
    spare = len(_unheld(board, view, owners, long))
    if board.mixed_tickets or not long:
        spare -= table.long_pile_size if long else table.pile_size
        for ticket in range(board.ticket_count):
            spare += view.mine.ticket_places[ticket] >= 0 and board.ticket_is_long[ticket] == long
    for seat in range(board.players):
        if seat != view.mine.seat:
            long_offered = _long_offered(board, table, seat)
            spare -= long_offered if long else table.offer_sizes[seat] - long_offered
    return spare


@allocating
def _could_hold(board: BoardRecord, view: ViewRecord, owners: Ints) -> bool:
    """Whether each opponent has its number of unseen tickets, and enough are left over."""
    table, held = view.table, np.zeros((board.players, 2), np.int64)
    for ticket in _all_unseen(board, view):
        if owners[ticket] != FREE:
            held[owners[ticket], board.ticket_is_long[ticket]] += 1
    for i in range(table.ticket_counts[view.mine.seat]):
        held[view.mine.seat, 0] -= owners[view.mine.tickets[i]] != view.mine.seat
    for seat in range(board.players):
        count, is_mine = 0, seat == view.mine.seat
        for ticket in range(board.ticket_count):
            count += owners[ticket] == seat
        unseen = 0 if is_mine else count
        if count != table.ticket_counts[seat] or held[seat, 0] + held[seat, 1] != unseen:
            return False
        if board.mixed_tickets and not is_mine and held[seat, 1] != table.long_counts[seat]:
            return False
    regular, long = (
        _spare_tickets(board, view, owners, False),
        _spare_tickets(board, view, owners, True),
    )
    return min(regular, long) >= 0


# Stored games replay by all that follows, so what it deals for a seed must never change.


@separate
@allocating
def _sample_state(
    board: BoardRecord, view: ViewRecord, state: StateRecord, seed: np.uint64
) -> None:
    """Deal all that is hidden by chance alone."""
    clear_record(state)
    state.stream[0] = seed
    copy_record(state.shown, board.shown)
    copy_record(state.table, view.table)
    if board.rule_bits & GUESSES:
        guess_secrets(board, state.table, state.stream[:])
    for seat in range(board.players):
        blank_secret(board, state.table, state.secrets[seat], seat)
        for ticket in range(board.ticket_count if board.returns_face_up else 0):
            if view.mine.ticket_places[ticket] >= 0:
                state.secrets[seat].ticket_places[ticket] = view.mine.ticket_places[ticket]
    copy_record(state.secrets[view.mine.seat], view.mine)
    table = view.table
    for deal in range(_FAIR_DEALS + LOCOMOTIVE):
        _sample_cards(board, view, state, max(NO_CARD, deal - _FAIR_DEALS))
        if table.phase != PAYING or can_go_on_paying(board, table, state.secrets[table.player]):
            break
    for ticket in range(TICKET_SLOTS):
        state.ticket_owners[ticket] = FREE
    _sample_tickets(board, view, state, True)


@separate
@allocating
def _give_tickets(board: BoardRecord, view: ViewRecord, state: StateRecord, owners: Ints) -> None:
    """Make these the opponents' tickets, and deal their offers and the piles from the rest."""
    counts = np.zeros(board.players, np.int64)
    for ticket in range(board.ticket_count):
        seat = state.ticket_owners[ticket] = owners[ticket]
        if seat != FREE and seat != view.mine.seat:
            state.secrets[seat].tickets[counts[seat]] = ticket
            counts[seat] += 1
    _sample_tickets(board, view, state, False)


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
        price = price_to_pay(board, table, state.secrets[table.player])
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


@separate
@allocating
def _sample_tickets(
    board: BoardRecord, view: ViewRecord, state: StateRecord, to_hands: bool
) -> None:
    """Deal the tickets that have no owner to the piles and the offers, and perhaps `to_hands`."""
    table, me, owners = view.table, view.mine.seat, state.ticket_owners[:]
    regular, long = _unheld(board, view, owners, False), _unheld(board, view, owners, True)
    shuffle(regular, state.stream[:])
    shuffle(long, state.stream[:])
    regular = regular[_fill_pile(board, view, state.pile[:], regular, False) :]
    long_held = np.zeros(board.players, np.int64)
    if board.mixed_tickets:
        long = long[_fill_pile(board, view, state.long_pile[:], long, True) :]
    if to_hands:
        _share_long_tickets(board, view, len(regular), long_held, state.stream)
    for seat in range(board.players):
        secret, held = state.secrets[seat], table.ticket_counts[seat]
        if seat != me:
            hand = secret.tickets[: held if to_hands else 0]
            offer = secret.offer[: table.offer_sizes[seat]]
            long_offered = _long_offered(board, table, seat)
            long = long[_move(long, hand[: long_held[seat]]) :]
            long = long[_move(long, offer[:long_offered]) :]
            regular = regular[_move(regular, hand[long_held[seat] :]) :]
            regular = regular[_move(regular, offer[long_offered:]) :]
        for i in range(held):
            owners[secret.tickets[i]] = seat


@allocating
def _unheld(board: BoardRecord, view: ViewRecord, owners: Ints, long: bool) -> Ints:
    tickets, count = unseen_tickets(board, view, long), 0
    for ticket in tickets:
        if owners[ticket] == FREE:
            tickets[count], count = ticket, count + 1
    return tickets[:count]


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
    if board.mixed_tickets:
        for seat in range(board.players):
            held[seat] = table.long_counts[seat]
        return
    spare, most = regular, min(board.first_long_tickets, board.most_long_kept)
    for seat in range(board.players):
        if seat != view.mine.seat:
            for i in range(table.opening_kept[seat]):
                held[seat] += below(stream, dealt - i) < board.first_long_tickets - held[seat]
            held[seat] = min(held[seat], most)
            spare -= table.ticket_counts[seat] - held[seat]
            spare -= table.offer_sizes[seat] - _long_offered(board, table, seat)
    # The size of the pile can give away how many were kept.
    none_are_out = _none_are_out(board)
    first = below(stream, board.players)
    for i in range(board.players):
        seat = (first + i) % board.players
        kept = table.opening_kept[seat] if seat != view.mine.seat else 0
        while spare < 0 and held[seat] < min(kept, most):
            held[seat], spare = held[seat] + 1, spare + 1
        while spare > 0 and none_are_out and held[seat] > max(0, kept - board.first_tickets):
            held[seat], spare = held[seat] - 1, spare - 1


@inner
def _none_are_out(board: BoardRecord) -> bool:
    """Whether every regular ticket that is not kept goes back to the pile."""
    first = board.first_returns_under or board.first_returns_shuffled
    return first and (board.later_returns_under or board.later_returns_shuffled)
