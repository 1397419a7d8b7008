"""Picking turns of a finished game, and going back for the position at the start of each."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, MAX_SEATS, ROW
from fastttr._game.layout import (
    CITY_SLOTS,
    ROUTE_SLOTS,
    TICKET_SLOTS,
    TURN,
    BoardRecord,
    StateRecord,
    board_in,
    state_in,
)
from fastttr._game.turns import SHUFFLES, play, start_game
from fastttr._rules import hooks
from fastttr._rules.hooks import holdings_in
from fastttr._runtime.chance import below, branch
from fastttr._runtime.compiler import allocating, inner, kernel, separate
from fastttr._runtime.records import Record, Records, dtype_of, field


class TurnStartRecord(Record):
    owners: Ints = field(np.int8, ROUTE_SLOTS)
    station_owners: Ints = field(np.int8, CITY_SLOTS)
    ticket_owners: Ints = field(np.int8, TICKET_SLOTS)
    held: Ints = field(np.int8, TICKET_SLOTS)
    cards: Ints = field(np.int16, CARD_KINDS)
    face_up: Ints = field(np.int8, ROW)
    seat_trains: Ints = field(np.int32, MAX_SEATS)
    card_counts: Ints = field(np.int16, MAX_SEATS)
    ticket_counts: Ints = field(np.int16, MAX_SEATS)
    trains: int = field(np.int32)
    turn: int = field(np.int32)
    player: int = field(np.int8)
    is_filled: bool = field(np.bool_)


TURN_START = dtype_of(TurnStartRecord)

_TURNS_PER_PICK = 10
_PICKS = SHUFFLES + 1 + MAX_SEATS
"""The branch of a game's seed that picks turns: the first that neither shuffles nor seats use."""


@kernel
def pick_turn_starts(
    words: Ints,
    state_words: Ints,
    seed: np.uint64,
    actions: Ints,
    starts: Records[TurnStartRecord],
    holdings: Ints,
) -> None:
    """`replay_turn_starts`, for Python."""
    replay_turn_starts(board_in(words), state_in(state_words), seed, actions, starts, holdings)


@separate
@allocating
def replay_turn_starts(
    board: BoardRecord,
    state: StateRecord,
    seed: np.uint64,
    actions: Ints,
    starts: Records[TurnStartRecord],
    holdings: Ints,
) -> None:
    """Fill `starts` from the front with one turn in ten of a game, or as many as it has room for.

    `state` comes as the game ended, and is used up. The game is cut into equal stretches, and each
    gives a random turn: a fixed stride would favour some seats. `holdings` gets a row beside each
    start, on a board with rules of its own.
    """
    table, turns = state.table, state.table.turn
    picks = min(len(starts), max(1, turns // _TURNS_PER_PICK))
    stream = np.empty(1, np.uint64)
    stream[0] = branch(seed, _PICKS)
    start_game(board, state, seed)
    step = 0
    for pick in range(picks):
        first, stop = pick * turns // picks, (pick + 1) * turns // picks
        turn = first + below(stream, stop - first)
        while table.turn < turn or table.phase != TURN:
            play(board, state, actions[step])
            step += 1
        copy_position(state, starts[pick])
        held = holdings_in(table)
        for i in range(holdings.shape[1]):
            holdings[pick, i] = held[i]
        if board.rule_bits:
            hooks.show_all_routes(board.rule_bits, held, table.player, starts[pick].owners[:])


@inner
def copy_position(state: StateRecord, start: TurnStartRecord) -> None:
    table, mine = state.table, state.secrets[state.table.player]
    for route in range(ROUTE_SLOTS):
        start.owners[route] = table.owners[route]
    for city in range(CITY_SLOTS):
        start.station_owners[city] = table.station_owners[city]
    for ticket in range(TICKET_SLOTS):
        start.ticket_owners[ticket] = state.ticket_owners[ticket]
        start.held[ticket] = mine.tickets[ticket]
    for kind in range(CARD_KINDS):
        start.cards[kind] = mine.hand[kind]
    for slot in range(ROW):
        start.face_up[slot] = table.face_up[slot]
    for seat in range(MAX_SEATS):
        start.seat_trains[seat] = table.trains[seat]
        start.card_counts[seat] = table.card_counts[seat]
        start.ticket_counts[seat] = table.ticket_counts[seat]
    start.player = table.player
    start.trains = table.trains[table.player]
    start.turn = table.turn
    start.is_filled = True
