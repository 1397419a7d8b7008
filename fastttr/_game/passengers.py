"""Passengers: placing them, and taking one from each end of a claimed route."""

import numpy as np

from fastttr._game.layout import NO_PASSENGER, PASSENGER, BoardRecord, StateRecord, TableRecord
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import inner, separate
from fastttr._runtime.intrinsics import bit_count, lowest_bit

_ENDS = 2


@separate
@inner
def place_passengers(board: BoardRecord, state: StateRecord) -> None:
    """Draw them from a bag, city by city. The first seat's counts serve as that bag."""
    bag, size = state.table.passengers[0], PASSENGER_KINDS * board.passengers_per_color
    for color in range(PASSENGER_KINDS):
        bag[color] = board.passengers_per_color
    for slot in range(board.passenger_count):
        place, color = below(state.stream, size - slot), 0
        for earlier in range(PASSENGER_KINDS - 1):
            place -= bag[earlier]
            color += place >= 0
        bag[color] -= 1
        state.table.waiting[slot] = color
    for color in range(PASSENGER_KINDS):
        bag[color] = 0


@inner
def colors_waiting(board: BoardRecord, table: TableRecord, city: int) -> int:
    """A bit for each colour of passenger that is still in a city."""
    colors = 0
    for slot in range(board.first_waiting[city], board.waiting_stop[city]):
        if table.waiting[slot] != NO_PASSENGER:
            colors |= 1 << table.waiting[slot]
    return colors


@inner
def boarding_city(board: BoardRecord, table: TableRecord) -> int:
    """The end of the claimed route whose passenger comes next."""
    route = board.routes[table.claimed]
    return int(route.city_b if table.claimed_end else route.city_a)


@inner
def board_passengers(board: BoardRecord, table: TableRecord) -> bool:
    """Go on through the claimed route's ends. False if the player has to pick a colour."""
    while table.claimed_end < _ENDS:
        colors = np.uint64(colors_waiting(board, table, boarding_city(board, table)))
        if bit_count(colors) > 1:
            table.phase = PASSENGER
            return False
        if colors:
            take_passenger(board, table, lowest_bit(colors))
        else:
            table.claimed_end += 1
    table.claimed = table.claimed_end = 0
    return True


@inner
def take_passenger(board: BoardRecord, table: TableRecord, color: int) -> None:
    """One of this colour must be waiting in the boarding city."""
    slot = board.first_waiting[boarding_city(board, table)]
    while table.waiting[slot] != color:
        slot += 1
    table.waiting[slot] = NO_PASSENGER
    table.passengers[table.player, color] += 1
    table.claimed_end += 1
