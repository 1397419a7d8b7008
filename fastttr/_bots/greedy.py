"""The bot that follows the shortest path for one ticket at a time."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE, MAX_DRAW
from fastttr._bots.moves import (
    SearchRecord,
    check_memory,
    claim_either,
    finish_tunnel,
    is_free,
    keep_open,
    last_resort,
    rare_action,
    richest_claim,
    search_in,
    set_claim,
    take_wanted,
    weigh_by_cars,
)
from fastttr._bots.plans import best_pair
from fastttr._bots.purchases import ShoppingRecord, list_purchases, purchase, want_nothing
from fastttr._game.actions import DRAW_TICKETS, KEEP, NO_ACTION
from fastttr._game.entries import graph_of
from fastttr._game.layout import (
    CITY_SLOTS,
    NOT_LAST_ROUND,
    OVER,
    ROUTE_SLOTS,
    TUNNEL,
    TURN,
    BoardRecord,
    ViewRecord,
)
from fastttr._game.piles import fewest_to_keep, tickets_left
from fastttr._graph.dijkstra import FAR, find_path
from fastttr._rules.paying import best_color, colored_spaces
from fastttr._runtime.compiler import callback, inner, separate
from fastttr._runtime.records import Record, dtype_of, field, record_reader
from fastttr._values.pace import cars_in_a_claim

VERSION = 1

_CLAIMS_FOR_TICKETS = 3
"""It draws tickets if it has the trains for this many claims."""
_PLENTY = 3
"""It pays with sets if it holds this many cards for each route of its path, and for each car."""


class GreedyMemory(Record):
    search: SearchRecord = field(dtype_of(SearchRecord))
    weights: Ints = field(np.int64, ROUTE_SLOTS)
    path: Ints = field(np.int64, CITY_SLOTS)
    path_size: int = field(np.int64)
    tickets_behind: int = field(np.int64)  # Those that are done or given up.
    wanted: Ints = field(np.int64, CARD_KINDS)
    offer_cars: Ints = field(np.int64, MAX_DRAW)
    shopping: ShoppingRecord = field(dtype_of(ShoppingRecord))


MEMORY = dtype_of(GreedyMemory)
_memory_in = record_reader(MEMORY)
_MEMORY_BYTES = MEMORY.itemsize


@callback
def greedy(board: BoardRecord, view: ViewRecord, memory: Ints, stream: Ints) -> int:
    check_memory(memory, _MEMORY_BYTES)
    table, notes = view.table, _memory_in(memory)
    if table.phase > OVER:
        return rare_action(board, view)
    if table.phase == TUNNEL:
        return finish_tunnel(board, view)
    if table.offer_sizes[table.player]:
        return _keep_nearest(board, view, notes)
    _update_path(board, view, notes)
    action = _claim_or_tickets(board, view, notes) if table.phase == TURN else NO_ACTION
    if action == NO_ACTION:
        _count_wanted(board, view, notes)
        action = take_wanted(board, view, notes.wanted)
    return last_resort(board, view, stream) if action == NO_ACTION else action


@inner
def _cars_for(board: BoardRecord, notes: GreedyMemory, ticket: int) -> int:
    """The cars of a ticket's nearest choice by the weights in `notes`, where its path is left."""
    search = search_in(board, notes.search)
    start, end, _ = best_pair(board, notes.weights[:], ticket, 0, search)
    size = find_path(graph_of(board), notes.weights[:], start, end, search, notes.path[:])
    notes.path_size = max(0, size)
    cars: int = search.distance[end]
    return cars


@inner
def _keep_nearest(board: BoardRecord, view: ViewRecord, notes: GreedyMemory) -> int:
    """Keep the fewest tickets allowed, those that take the fewest cars, and any that are done."""
    offered, kept = view.table.offer_sizes[view.mine.seat], 0
    weigh_by_cars(board, view, notes.weights)
    for i in range(offered):
        notes.offer_cars[i] = _cars_for(board, notes, view.mine.offer[i])
    notes.path_size = 0
    count = long = 0
    for _ in range(offered):
        nearest = int(np.argmin(notes.offer_cars[:offered]))
        is_long = board.ticket_is_long[view.mine.offer[nearest]]
        is_wanted = count < fewest_to_keep(board, view.table) or notes.offer_cars[nearest] == 0
        if is_wanted and long + is_long <= board.most_long_kept:
            kept |= 1 << nearest
            count, long = count + 1, long + is_long
        notes.offer_cars[nearest] = FAR + 1
    return KEEP + kept


@inner
def _update_path(board: BoardRecord, view: ViewRecord, notes: GreedyMemory) -> None:
    """Keep the path while all of it is open; else find one for the first ticket that fits."""
    is_open = notes.path_size > 0
    for i in range(notes.path_size):
        is_open &= is_free(view, notes.path[i]) == 1
    seat = view.mine.seat
    if is_open or notes.tickets_behind == view.table.ticket_counts[seat]:
        return
    weigh_by_cars(board, view, notes.weights)
    while notes.tickets_behind < view.table.ticket_counts[seat]:
        cars = _cars_for(board, notes, view.mine.tickets[notes.tickets_behind])
        if 0 < cars <= view.table.trains[seat]:
            notes.path_size = keep_open(view, notes.path[:], notes.path_size)
            return
        notes.tickets_behind += 1
    notes.path_size = 0


@inner
def _claim_or_tickets(board: BoardRecord, view: ViewRecord, notes: GreedyMemory) -> int:
    table = view.table
    action = _buy(board, view, notes) if board.purchase_count else NO_ACTION
    if action != NO_ACTION:
        return action
    for i in range(notes.path_size):
        action = claim_either(board, view, notes.path[i])
        if action != NO_ACTION:
            return action
    if table.turns_left != NOT_LAST_ROUND:
        return richest_claim(board, view, 1)
    if notes.path_size:
        has_sets = board.first_set_claim < board.first_lay
        return _claim_with_sets(board, view, notes) if has_sets else NO_ACTION
    trains = table.trains[view.mine.seat]
    if trains >= _CLAIMS_FOR_TICKETS * cars_in_a_claim(board.trains) and tickets_left(table):
        return DRAW_TICKETS
    # With no ticket to work on, short routes wait for the last round.
    shortest = min(int(cars_in_a_claim(board.trains)), trains - board.last_round_trains)
    return richest_claim(board, view, shortest)


@separate
@inner
def _buy(board: BoardRecord, view: ViewRecord, notes: GreedyMemory) -> int:
    """What the path needs. With no path, whatever the routes that are left need."""
    want_nothing(board, notes.shopping)
    spare = view.table.card_counts[view.mine.seat]
    for i in range(notes.path_size):
        notes.shopping.wanted[notes.path[i]] = 1
        spare -= board.length[notes.path[i]]
    for route in range(0 if notes.path_size else board.route_count):
        notes.shopping.wanted[route] = is_free(view, route)
    list_purchases(board, view, notes.shopping)
    return purchase(board, view, notes.shopping.needed, view.mine.hand[LOCOMOTIVE], spare)


@separate
@inner
def _claim_with_sets(board: BoardRecord, view: ViewRecord, notes: GreedyMemory) -> int:
    for i in range(notes.path_size):
        route = notes.path[i]
        plenty = _PLENTY * (notes.path_size + board.length[route])
        if board.prices[route].sets and view.table.card_counts[view.mine.seat] >= plenty:
            action = set_claim(board, view, route)
            if action != NO_ACTION:
                return action
    return NO_ACTION


@inner
def _count_wanted(board: BoardRecord, view: ViewRecord, notes: GreedyMemory) -> None:
    for kind in range(CARD_KINDS):
        notes.wanted[kind] = -view.mine.hand[kind]
    for i in range(notes.path_size):
        route = notes.path[i]
        color = best_color(board.color[route], view.mine.hand)
        notes.wanted[color] += colored_spaces(board.prices[route])
        notes.wanted[LOCOMOTIVE] += board.prices[route].wilds
