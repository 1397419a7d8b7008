"""The train cards and the tickets: dealing, drawing, keeping and discarding them."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE, NO_TICKET, ROW
from fastttr._game.layout import (
    NO_CARD,
    OPENING,
    OPENING_MIX,
    OUT,
    TICKET_SLOTS,
    UNSEEN,
    BoardRecord,
    SecretRecord,
    StateRecord,
    TableRecord,
)
from fastttr._rules.cards import deal_tickets, put_under
from fastttr._runtime.chance import below, shuffle
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.intrinsics import bit_count

_MAX_REPLACEMENTS = 1000
"""With hundreds of locomotives and three coloured cards, a good row might take for ever."""


# The train cards: the deck, the discards, the face-up row and the hands.


@inner
def cards_left(table: TableRecord) -> int:
    """The cards that can still be drawn blind."""
    count: int = table.deck_size + table.discard_size
    return count


@inner
def row_size(table: TableRecord) -> int:
    size = 0
    for place in range(ROW):
        size += table.face_up[place] != NO_CARD
    return size


@inlined
def card_sources(board: BoardRecord, table: TableRecord) -> int:
    """How many places a card can come from: those of the row, in order, and then the deck."""
    if cards_left(table):
        return ROW + 1
    return 0 if board.frozen_row else row_size(table)


@inner
def has_second_card(board: BoardRecord, table: TableRecord) -> bool:
    if cards_left(table):
        return True
    for place in range(card_sources(board, table)):
        if table.face_up[place] != LOCOMOTIVE or not board.locomotive_takes_turn:
            return True
    return False


@inner
def take_unreplaced(table: TableRecord, place: int) -> int:
    """Take a card that nothing is left to replace. The row closes up."""
    card: int = table.face_up[place]
    for later in range(place + 1, ROW):
        table.face_up[later - 1] = table.face_up[later]
    table.face_up[ROW - 1] = NO_CARD
    return card


@inner
def pick_card(counts: Ints, size: int, stream: Ints) -> int:
    """Take a card by chance out of `size` cards, counted by kind."""
    place, kind = below(stream, size), 0
    for earlier in range(CARD_KINDS - 1):
        place -= counts[earlier]
        kind += place >= 0  # Arithmetic, because a branch on chance is mispredicted.
    counts[kind] -= 1
    return kind


@inlined
def draw_card(state: StateRecord) -> int:
    """The next card of the deck. There must be one, or one in the discards."""
    table = state.table
    if table.deck_size == 0:
        for kind in range(CARD_KINDS):
            state.deck[kind], table.discards[kind] = table.discards[kind], 0
        table.deck_size, table.discard_size = table.discard_size, 0
    table.deck_size -= 1
    return pick_card(state.deck, table.deck_size + 1, state.stream)


@inner
def discard(table: TableRecord, kind: int, count: int) -> None:
    table.discards[kind] += count
    table.discard_size += count


@inner
def spend(table: TableRecord, mine: SecretRecord, kind: int, count: int) -> None:
    mine.hand[kind] -= count
    table.card_counts[mine.seat] -= count
    table.seen_cards[mine.seat, kind] = max(0, table.seen_cards[mine.seat, kind] - count)
    discard(table, kind, count)


@inner
def _row_is_bad(board: BoardRecord, table: TableRecord) -> bool:
    locomotives = 0
    for place in range(ROW):
        locomotives += table.face_up[place] == LOCOMOTIVE
    return locomotives >= board.replace_row_at


@inner
def deal_row(state: StateRecord) -> None:
    for place in range(ROW):
        state.table.face_up[place] = draw_card(state)


@inlined
def tidy_row(board: BoardRecord, state: StateRecord) -> None:
    """Fill up a short row. Replace one with too many locomotives, if a better one is possible."""
    if state.table.face_up[ROW - 1] == NO_CARD:
        _fill_row(state)
    if _row_is_bad(board, state.table):
        _replace_row(board, state)


@inner
def _fill_row(state: StateRecord) -> None:
    table = state.table
    for place in range(row_size(table), ROW):
        if cards_left(table):
            table.face_up[place] = draw_card(state)


@inner
def _replace_row(board: BoardRecord, state: StateRecord) -> None:
    table = state.table
    colored = cards_left(table) - state.deck[LOCOMOTIVE] - table.discards[LOCOMOTIVE]
    for place in range(row_size(table)):
        colored += table.face_up[place] != LOCOMOTIVE
    if colored > ROW - board.replace_row_at:
        for _ in range(_MAX_REPLACEMENTS):
            for place in range(ROW):
                discard(table, table.face_up[place], 1)
            deal_row(state)
            if not _row_is_bad(board, table):
                return


# The tickets: the piles, offers, and keeping some.


@inlined
def tickets_left(table: TableRecord) -> int:
    """The tickets that can still be drawn."""
    count: int = table.pile_size + table.long_pile_size
    return count


@inner
def fewest_to_keep(board: BoardRecord, table: TableRecord) -> int:
    fewest: int = board.first_keep if table.phase == OPENING else board.later_keep
    return min(fewest, table.offer_sizes[table.player])


@inner
def may_keep(board: BoardRecord, table: TableRecord, mine: SecretRecord, kept: int) -> bool:
    """Whether the offered tickets whose bits are set are enough, and not too many of them long."""
    if bit_count(np.uint64(kept)) < fewest_to_keep(board, table):
        return False
    long, offered = 0, table.offer_sizes[table.player]
    for i in range(offered if offered > board.most_long_kept else 0):
        long += (kept >> i & 1) * board.ticket_is_long[mine.offer[i]]
    return bool(long <= board.most_long_kept)


@inner
def mix_range(board: BoardRecord, table: TableRecord) -> tuple[int, int]:
    """The long tickets that a mixed draw can have: the fewest, and one past the most."""
    size = _mix_size(board, table)
    return max(0, size - table.pile_size), min(size, table.long_pile_size) + 1


@inner
def _mix_size(board: BoardRecord, table: TableRecord) -> int:
    wanted: int = board.first_tickets if table.phase == OPENING_MIX else board.later_tickets
    return min(wanted, tickets_left(table))


@inner
def offer_mix(board: BoardRecord, state: StateRecord, long: int) -> None:
    table = state.table
    size = _mix_size(board, table)
    offer_tickets(board, state, table.player, long, True)
    offer_tickets(board, state, table.player, size - long, False)
    table.long_offered[table.player] = long


@inner
def deal_opening(board: BoardRecord, state: StateRecord) -> None:
    """Offer every seat its long tickets, and then its others. Undealt long ones leave the game.

    With mixed tickets the piles are only shuffled, since each seat names its own mix.
    """
    table = state.table
    for ticket in range(TICKET_SLOTS):
        state.ticket_owners[ticket] = FREE
    table.long_pile_size = _shuffle_pile(board, state.long_pile[:], True, state.stream[:])
    table.pile_size = _shuffle_pile(board, state.pile[:], False, state.stream[:])
    if board.mixed_tickets:
        return
    for seat in range(board.players):
        offer_tickets(board, state, seat, board.first_long_tickets, True)
        offer_tickets(board, state, seat, board.first_tickets, False)
    table.long_pile_size = table.long_pile_dealt = 0


@inner
def _shuffle_pile(board: BoardRecord, pile: Ints, long: bool, stream: Ints) -> int:
    size = 0
    for ticket in range(board.ticket_count):
        if board.ticket_is_long[ticket] == long:
            pile[size] = ticket
            size += 1
    shuffle(pile[:size], stream)
    return size


@inner
def offer_tickets(
    board: BoardRecord, state: StateRecord, seat: int, wanted: int, long: bool
) -> None:
    table = state.table
    dealt: Ints = state.secrets[seat].offer[table.offer_sizes[seat] :]
    if board.returns_face_up:
        _shuffle_face_up(board, state, wanted, long)
    if long:
        count = deal_tickets(state.long_pile[:], table.long_pile_size, wanted, dealt)
        table.long_pile_size -= count
        table.long_pile_dealt += count
    else:
        count = deal_tickets(state.pile[:], table.pile_size, wanted, dealt)
        table.pile_size -= count
        table.pile_dealt += count
    table.offer_sizes[seat] += count
    for i in range(count):
        state.times_offered[dealt[i]] += 1
        _lose_sight(board, state, dealt[i])


@separate
@inner
def _shuffle_face_up(board: BoardRecord, state: StateRecord, wanted: int, long: bool) -> None:
    """Face-up tickets lie under their pile, where all see them, until a draw reaches them."""
    table, face_up = state.table, 0
    pile = state.long_pile[: table.long_pile_size] if long else state.pile[: table.pile_size]
    for place in range(len(pile)):
        face_up += state.secrets[0].ticket_places[pile[place]] >= 0
    if wanted > len(pile) - face_up:
        _shuffle_again(board, state, pile[:face_up])


@inlined
def _lose_sight(board: BoardRecord, state: StateRecord, ticket: int) -> None:
    for seat in range(board.players):
        state.secrets[seat].ticket_places[ticket] = UNSEEN


@inner
def give_ticket(state: StateRecord, seat: int, ticket: int) -> None:
    state.secrets[seat].tickets[state.table.ticket_counts[seat]] = ticket
    state.table.ticket_counts[seat] += 1
    state.ticket_owners[ticket] = seat


@inner
def keep_tickets(board: BoardRecord, state: StateRecord, kept: int) -> None:
    """Keep the offered tickets whose bits are set. The others go back in the order offered."""
    table = state.table
    seat, mine, is_first = table.player, state.secrets[table.player], table.phase == OPENING
    under = board.first_returns_under if is_first else board.later_returns_under
    shuffled = board.first_returns_shuffled if is_first else board.later_returns_shuffled
    size, long_size = table.pile_size, table.long_pile_size
    for i in range(table.offer_sizes[seat]):
        ticket, mine.offer[i] = mine.offer[i], NO_TICKET
        is_long = board.ticket_is_long[ticket] == 1
        if kept >> i & 1:
            give_ticket(state, seat, ticket)
            table.long_counts[seat] += is_long & board.mixed_tickets
        elif (under or shuffled) and (board.mixed_tickets or not is_long):
            mine.ticket_places[ticket] = _return_ticket(state, ticket, is_long)
            for other in range(board.players if board.returns_face_up else 0):
                state.secrets[other].ticket_places[ticket] = mine.ticket_places[ticket]
        else:
            mine.ticket_places[ticket] = OUT
    table.offer_sizes[seat] = table.long_offered[seat] = 0
    if shuffled and table.long_pile_size > long_size:
        _shuffle_again(board, state, state.long_pile[: table.long_pile_size])
    if shuffled and table.pile_size > size:
        _shuffle_again(board, state, state.pile[: table.pile_size])


@inner
def _return_ticket(state: StateRecord, ticket: int, long: bool) -> int:
    """Put a ticket under its pile. Returns its entry for `ticket_places`."""
    table = state.table
    if long:
        put_under(state.long_pile[:], table.long_pile_size, ticket)
        table.long_pile_size += 1
        return int((table.long_pile_dealt + table.long_pile_size - 1) % TICKET_SLOTS)
    put_under(state.pile[:], table.pile_size, ticket)
    table.pile_size += 1
    return int((table.pile_dealt + table.pile_size - 1) % TICKET_SLOTS)


@inner
def _shuffle_again(board: BoardRecord, state: StateRecord, pile: Ints) -> None:
    shuffle(pile, state.stream[:])
    for place in range(len(pile)):
        _lose_sight(board, state, pile[place])
