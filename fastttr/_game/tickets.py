"""The tickets: the pile, offers, and keeping some."""

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, NO_TICKET
from fastttr._game.layout import (
    OPENING,
    OUT,
    TICKET_SLOTS,
    UNSEEN,
    BoardRecord,
    StateRecord,
    TableRecord,
)
from fastttr._rules.dealing import deal_tickets, put_under
from fastttr._runtime.chance import shuffle
from fastttr._runtime.compiler import inner


@inner
def fewest_to_keep(board: BoardRecord, table: TableRecord) -> int:
    fewest: int = board.first_keep if table.phase == OPENING else board.later_keep
    return min(fewest, table.offer_sizes[table.player])


@inner
def deal_opening(board: BoardRecord, state: StateRecord) -> None:
    """Offer every seat its long tickets, and then its others. Undealt long ones leave the game."""
    for ticket in range(TICKET_SLOTS):
        state.ticket_owners[ticket] = FREE
    for long in (True, False):
        size = 0
        for ticket in range(board.ticket_count):
            if board.ticket_is_long[ticket] == long:
                state.pile[size] = ticket
                size += 1
        shuffle(state.pile[:size], state.stream[:])
        state.table.pile_size, state.table.pile_dealt = size, 0
        for seat in range(board.players):
            offer_tickets(
                board, state, seat, board.first_long_tickets if long else board.first_tickets
            )


@inner
def offer_tickets(board: BoardRecord, state: StateRecord, seat: int, wanted: int) -> None:
    table = state.table
    dealt: Ints = state.secrets[seat].offer[table.offer_sizes[seat] :]
    count = deal_tickets(state.pile[:], table.pile_size, wanted, dealt)
    table.pile_size -= count
    table.pile_dealt += count
    table.offer_sizes[seat] += count
    for i in range(count):
        state.times_offered[dealt[i]] += 1
        for other in range(board.players):
            state.secrets[other].ticket_places[dealt[i]] = UNSEEN


@inner
def give_ticket(state: StateRecord, seat: int, ticket: int) -> None:
    state.secrets[seat].tickets[state.table.ticket_counts[seat]] = ticket
    state.table.ticket_counts[seat] += 1
    state.ticket_owners[ticket] = seat


@inner
def keep_tickets(board: BoardRecord, state: StateRecord, kept: int) -> None:
    """Keep the offered tickets whose bits are set. The others go back in the order offered."""
    table = state.table
    mine = state.secrets[table.player]
    under = board.first_returns_under if table.phase == OPENING else board.later_returns_under
    for i in range(table.offer_sizes[table.player]):
        ticket, mine.offer[i] = mine.offer[i], NO_TICKET
        if kept >> i & 1:
            give_ticket(state, table.player, ticket)
        elif under and not board.ticket_is_long[ticket]:
            mine.ticket_places[ticket] = (table.pile_dealt + table.pile_size) % TICKET_SLOTS
            put_under(state.pile[:], table.pile_size, ticket)
            table.pile_size += 1
        else:
            mine.ticket_places[ticket] = OUT
    table.offer_sizes[table.player] = 0
