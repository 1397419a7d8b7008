"""Small decisions that several bots make alike. Each gives NO_ACTION if it has nothing legal."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._bots.random import random_action
from fastttr._bots.rewards import claim_points
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    NO_ACTION,
    PAY_TUNNEL,
    TAKE_FACE_UP,
    claim_action,
    claim_of,
)
from fastttr._game.cards import card_sources, cards_left, row_size
from fastttr._game.layout import CITY_SLOTS, ROUTE_SLOTS, TURN, BoardRecord, ViewRecord
from fastttr._game.legal import is_legal_choice
from fastttr._game.rare_moves import can_claim_with_sets
from fastttr._kernels.dijkstra import NO_ROUTE, Search
from fastttr._kernels.weights import CLOSED
from fastttr._rules.paying import LOCOMOTIVE, NO_PAYMENT, thrifty_payment
from fastttr._runtime.compiler import inlined, inner, separate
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
        # Arithmetic, because branches on the owners would be mispredicted.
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


@separate
@inner
def set_claim(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """Claim a route with sets of any cards, which are then laid one by one."""
    if can_claim_with_sets(board, view.table, view.mine, route):
        for action in range(board.first_set_claim, board.first_lay):
            if board.set_routes[action - board.first_set_claim] == route:
                return action
    return NO_ACTION


@inlined
def any_claim(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """`thrifty_claim`, or else one with sets."""
    action = thrifty_claim(board, view, route)
    if action == NO_ACTION and board.prices[route].sets:
        return set_claim(board, view, route)
    return action


@inner
def route_claimed(board: BoardRecord, action: int) -> int:
    """The route of a claim, with sets or without. NO_ROUTE for any other action."""
    if board.first_claim[0] <= action < board.first_set_claim:
        return int(claim_of(board, action).route)
    if board.first_set_claim <= action < board.first_lay:
        return int(board.set_routes[action - board.first_set_claim])
    return NO_ROUTE


@inner
def claim_either(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """Claim a route, or else a parallel one that is no longer."""
    action, twin = thrifty_claim(board, view, route), board.routes[route].twin
    while action == NO_ACTION and twin != route:
        if board.cars[twin] <= board.cars[route]:
            action = thrifty_claim(board, view, twin)
        twin = board.routes[twin].twin
    return action


@inner
def richest_claim(board: BoardRecord, view: ViewRecord, shortest: int) -> int:
    """Claim the route that scores most, of those with at least `shortest` cars. Ties go long."""
    best, best_rank = NO_ACTION, (-1, 0)
    for route in range(board.route_count):
        if board.cars[route] >= shortest:
            rank = (int(claim_points(board, view, route)), int(board.cars[route]))
            action = any_claim(board, view, route) if rank > best_rank else NO_ACTION
            if action != NO_ACTION:
                best, best_rank = action, rank
    return best


@inner
def finish_tunnel(board: BoardRecord, view: ViewRecord) -> int:
    """Pay with the fewest locomotives, and back out only if that is impossible."""
    for action in range(PAY_TUNNEL, PAY_TUNNEL + view.table.tunnel_extra + 1):
        if is_legal_choice(board, view.table, view.mine, action):
            return action
    return BACK_OUT


@inner
def take_wanted(board: BoardRecord, view: ViewRecord, wanted: Ints) -> int:
    """Take the face-up card that is `wanted` most; if none is, a blind card.

    It never takes a locomotive that would use up the turn. With no blind card, any other will do.
    """
    if card_sources(board, view.table) == 0:
        return NO_ACTION
    best, most = (DRAW_BLIND, 0) if cards_left(view.table) else (NO_ACTION, -1)
    for place in range(row_size(view.table)):
        card = view.table.face_up[place]
        if wanted[card] > most and (card != LOCOMOTIVE or not board.locomotive_takes_turn):
            best, most = TAKE_FACE_UP + place, wanted[card]
    return best


@separate
@inner
def last_resort(board: BoardRecord, view: ViewRecord, stream: Ints) -> int:
    """For when no card can be drawn. This always gives a legal action."""
    action = richest_claim(board, view, 1) if view.table.phase == TURN else NO_ACTION
    return random_action(board, view.table, view.mine, stream) if action == NO_ACTION else action


@inner
def take_best(values: Ints) -> int:
    """The place of the highest value, which is then struck out; far below 0 if none is left."""
    best, most = -(1 << 30), -np.inf
    for place in range(len(values)):
        if values[place] > most:
            best, most = place, values[place]
    if best >= 0:
        values[best] = -np.inf
    return best
