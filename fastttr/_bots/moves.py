"""Small decisions that several bots make alike. Each gives NO_ACTION if it has nothing legal."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._bots.random import random_action
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    NO_ACTION,
    PAY_TUNNEL,
    TAKE_FACE_UP,
    claim_action,
)
from fastttr._game.cards import cards_left
from fastttr._game.layout import CITY_SLOTS, ROUTE_SLOTS, ROW, TURN, BoardRecord, ViewRecord
from fastttr._game.legal import is_legal_choice
from fastttr._kernels.dijkstra import Search
from fastttr._kernels.weights import CLOSED
from fastttr._rules.paying import LOCOMOTIVE, NO_PAYMENT, thrifty_payment
from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.records import Record, dtype_of, field


class SearchRecord(Record):
    """Room for a `Search` in a bot's memory."""

    distance: Ints = field(np.int64, CITY_SLOTS)
    via: Ints = field(np.int64, CITY_SLOTS)
    wanted: Ints = field(np.int64, CITY_SLOTS)
    heap: Ints = field(np.int64, CITY_SLOTS + 2 * ROUTE_SLOTS)


SEARCH = dtype_of(SearchRecord)


@inlined
def check_memory(memory: Ints, size: int) -> None:
    """Users can call a built-in bot from one of their own."""
    if memory.nbytes < size:
        raise FastTTRError("a built-in bot needs all of its own memory: see load_bot(name).memory")


@inner
def search_in(board: BoardRecord, room: SearchRecord) -> Search:
    return Search(room.distance[: board.city_count], room.via[:], room.wanted[:], room.heap[:])


@inner
def weigh_by_cars(board: BoardRecord, view: ViewRecord, weights: Ints) -> None:
    for route in range(board.route_count):
        is_mine, is_open = view.table.owners[route] == view.mine.seat, view.mine.open_routes[route]
        weights[route] = board.cars[route] * is_open + CLOSED * (1 - is_open - is_mine)


@inner
def keep_open(view: ViewRecord, routes: Ints, size: int) -> int:
    """Close up a list of routes to those that I can still claim. Returns their number."""
    count = 0
    for i in range(size):
        routes[count] = routes[i]
        count += view.mine.open_routes[routes[i]]
    return count


@inner
def thrifty_claim(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """Claim a route with the fewest locomotives."""
    mine = view.mine
    if not mine.open_routes[route] or board.cars[route] > view.table.trains[mine.seat]:
        return NO_ACTION
    color, locomotives = thrifty_payment(board.prices[route], mine.hand)
    return NO_ACTION if color == NO_PAYMENT else claim_action(board, route, color, locomotives)


@inner
def claim_either(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """Claim a route, or else a parallel one that is no longer."""
    action, twin = thrifty_claim(board, view, route), board.routes[route].twin
    while action == NO_ACTION and twin != route:
        if board.length[twin] <= board.length[route]:
            action = thrifty_claim(board, view, twin)
        twin = board.routes[twin].twin
    return action


@inner
def longest_claim(board: BoardRecord, view: ViewRecord, shortest: int) -> int:
    """Claim the longest route that my cards pay for, if it has at least `shortest` cars."""
    best = NO_ACTION
    for route in range(board.route_count):
        if board.length[route] >= shortest:
            action = thrifty_claim(board, view, route)
            if action != NO_ACTION:
                best, shortest = action, board.length[route] + 1
    return best


@inner
def finish_tunnel(board: BoardRecord, view: ViewRecord) -> int:
    """Pay with the fewest locomotives, and back out only if that is impossible."""
    for action in range(PAY_TUNNEL, PAY_TUNNEL + view.table.tunnel_extra + 1):
        if is_legal_choice(board, view.table, view.mine, action):
            return action
    return BACK_OUT


@inner
def take_wanted(view: ViewRecord, wanted: Ints) -> int:
    """Take the face-up colour that is `wanted` most; if none is, a blind card."""
    if cards_left(view.table) == 0:
        return NO_ACTION
    best, most = DRAW_BLIND, 0
    for place in range(ROW):
        card = view.table.face_up[place]
        if card != LOCOMOTIVE and wanted[card] > most:
            best, most = TAKE_FACE_UP + place, wanted[card]
    return best


@inner
def last_resort(board: BoardRecord, view: ViewRecord, stream: Ints) -> int:
    """For when no card can be drawn. This always gives a legal action."""
    action = longest_claim(board, view, 1) if view.table.phase == TURN else NO_ACTION
    return random_action(board, view.table, view.mine, stream) if action == NO_ACTION else action
