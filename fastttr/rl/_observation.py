"""The one writer of observations. It is given only the table and one seat's secrets."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._game.cards import row_size
from fastttr._game.layout import (
    NO_PASSENGER,
    OUT,
    PASSENGER,
    PAYING,
    TUNNEL,
    UNSEEN,
    BoardRecord,
    SecretRecord,
    TableRecord,
    board_in,
    view_in,
)
from fastttr._game.passengers import boarding_city
from fastttr._rules.measures import PASSENGER_KINDS
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE
from fastttr._runtime.compiler import hot, inlined, inner, kernel, separate
from fastttr._runtime.lanes import differs, load, splat, zero_lanes
from fastttr._runtime.masks import NONE, Mask
from fastttr._runtime.records import Record, record_reader, record_type
from fastttr._runtime.vectors import LANES
from fastttr.rl._instructions import LARGEST, store_bits, store_cards
from fastttr.rl._masks import find_legal, prices_in, write_mask

RARE_PARTS = (
    *("long_pile_size", "long_counts", "long_offered", "claimed_route", "laid_cards"),
    *("passengers", "waiting", "passenger_city"),
)
"""A board has each of these only if it has the rule."""
PARTS = (
    *("routes", "open_routes", "stations", "returned", "removed"),
    *("tickets", "offer", "cards", "face_up", "discards", "seen_cards"),
    *("trains", "route_points", "card_counts", "ticket_counts", "offer_sizes"),
    *("seat", "current_player", "phase", "deck_size", "pile_size", "turns_left", "idle_turns"),
    *("tunnel_route", "tunnel_cards", "tunnel_extra", *RARE_PARTS, "ticket_costs"),
)
"""In order. Those before "tickets" are written as whole vectors, which overhang their ends: each
part overwrites what the one before spilled, and more than a vector of other parts comes last."""
STARTS = record_type(**dict.fromkeys(PARTS, np.uint32))
starts_in = record_reader(STARTS)


class StartsRecord(Record):
    """Where each of the PARTS starts in a row."""

    if TYPE_CHECKING:

        def __getattr__(self, part: str) -> int: ...


@hot
@kernel
def observe(
    board: Ints, starts: Ints, prices: Ints, view: Ints, legal: Ints, row: Ints, mask: Ints
) -> None:
    table, mine = view_in(view).table, view_in(view).mine
    write_observation(board_in(board), starts_in(starts), table, mine, row)
    find_legal(board_in(board), prices_in(prices), table, mine, legal)
    write_mask(legal, mask)


@inlined
def write_observation(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    """Fill every byte of `row`. Ticket costs are left at 0."""
    _write_planes(board, at, table, mine, row)
    for start in range(at.tickets, len(row) - LANES, LANES):
        store_bits(row, start, NONE)
    store_bits(row, len(row) - LANES, NONE)
    for i in range(table.ticket_counts[mine.seat]):
        _put(row, at.tickets + mine.tickets[i], 1)
    for i in range(table.offer_sizes[mine.seat]):
        _put(row, at.offer + i * board.ticket_count + mine.offer[i], 1)
    store_cards(row, at.cards, mine.hand)
    store_cards(row, at.discards, table.discards)
    for place in range(row_size(table)):
        _put(row, at.face_up + place * CARD_KINDS + table.face_up[place], 1)
    _write_seats(board, at, table, mine, row)
    _put(row, at.phase + table.phase, 1)
    _put(row, at.deck_size, table.deck_size)
    _put(row, at.pile_size, table.pile_size)
    _put(row, at.turns_left, max(table.turns_left, 0))
    _put(row, at.idle_turns, table.idle_turns)
    if table.phase == TUNNEL:
        laid = table.tunnel
        _put(row, at.tunnel_route + laid.route, 1)
        _put(row, at.tunnel_cards + laid.color, board.length[laid.route] - laid.locomotives)
        _put(row, at.tunnel_cards + LOCOMOTIVE, laid.locomotives)
        _put(row, at.tunnel_extra, table.tunnel_extra)
    if board.first_set_claim < board.action_count:  # Each rule with rare parts has rare actions.
        _write_rare(board, at, table, mine, row)


@inlined
def seat_after(board: BoardRecord, seat: int, places: int) -> int:
    later: int = seat + places
    return later - board.players if later >= board.players else later


@inlined
def _write_planes(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    routes, cities = board.route_count, board.city_count
    for i in range(board.players):
        _put_matches(row, at.routes + i * routes, table.owners, routes, _seat(board, mine, i))
    _put_matches(row, at.open_routes, mine.open_routes, routes, 1)
    for i in range(board.players if board.stations else 0):
        start = at.stations + i * cities
        _put_matches(row, start, table.station_owners, cities, _seat(board, mine, i))
    for first in range(0, board.ticket_count, LANES):
        places = mine.ticket_places
        elsewhere = _matches(places, first, UNSEEN) | _matches(places, first, OUT)
        store_bits(row, at.returned + first, ~elsewhere)
    _put_matches(row, at.removed, mine.ticket_places, board.ticket_count, OUT)


@inlined
def _write_seats(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    for i in range(board.players):
        seat = _seat(board, mine, i)
        store_cards(row, at.seen_cards + i * CARD_KINDS, table.seen_cards[seat])
        _put(row, at.trains + i, table.trains[seat])
        _put(row, at.route_points + i, table.route_points[seat])
        _put(row, at.card_counts + i, table.card_counts[seat])
        _put(row, at.ticket_counts + i, table.ticket_counts[seat])
        _put(row, at.offer_sizes + i, table.offer_sizes[seat])
        _put(row, at.current_player + i, int(seat == table.player))
    _put(row, at.seat + mine.seat, 1)


@separate
@inner
def _write_rare(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    if board.mixed_tickets:
        _put(row, at.long_pile_size, table.long_pile_size)
        for i in range(board.players):
            _put(row, at.long_counts + i, table.long_counts[_seat(board, mine, i)])
            _put(row, at.long_offered + i, table.long_offered[_seat(board, mine, i)])
    if table.phase in (PAYING, PASSENGER):
        _put(row, at.claimed_route + table.claimed, 1)
    if table.phase == PAYING:
        store_cards(row, at.laid_cards, table.laid)
    if board.passenger_count:
        _write_passengers(board, at, table, mine, row)


@inlined
def _write_passengers(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    for i in range(board.players):
        taken = table.passengers[_seat(board, mine, i)]
        for color in range(PASSENGER_KINDS):
            _put(row, at.passengers + i * PASSENGER_KINDS + color, taken[color])
    for city in range(board.city_count):
        for slot in range(board.first_waiting[city], board.waiting_stop[city]):
            if table.waiting[slot] != NO_PASSENGER:
                row[at.waiting + city * PASSENGER_KINDS + table.waiting[slot]] += 1
    if table.phase == PASSENGER:
        _put(row, at.passenger_city + boarding_city(board, table), 1)


@inlined
def _seat(board: BoardRecord, mine: SecretRecord, places: int) -> Any:
    return np.uint32(seat_after(board, mine.seat, places))  # Unsigned, as in `_put`.


@inlined
def _matches(values: Ints, first: int, wanted: int) -> Mask:
    return zero_lanes(differs(load(values, first), splat(wanted)))


@inlined
def _put_matches(row: Ints, start: int, values: Ints, count: int, wanted: int) -> None:
    for first in range(0, count, LANES):
        store_bits(row, start + first, _matches(values, first, wanted))


@inlined
def _put(row: Ints, place: int, value: int) -> None:
    row[np.uint64(place)] = min(value, LARGEST)  # Unsigned, which spares a test for wrapping.
