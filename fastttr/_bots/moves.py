"""Small decisions that several bots make alike, and what a claim earns at once.

Those that choose an action give NO_ACTION if they have nothing legal.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE
from fastttr._bots.random import random_action
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    NO_ACTION,
    PASS,
    PAY_TUNNEL,
    TAKE_FACE_UP,
    claim_action,
    claim_of,
)
from fastttr._game.layout import (
    CITY_SLOTS,
    LOCKED,
    OPENING_MIX,
    PAYING,
    ROUTE_SLOTS,
    TURN,
    BoardRecord,
    ViewRecord,
)
from fastttr._game.legal import can_claim_with_sets, is_legal_choice, is_legal_rare, rare_range
from fastttr._game.map_rules import price_to_pay
from fastttr._game.piles import card_sources, cards_left, mix_range, row_size
from fastttr._graph.dijkstra import NO_ROUTE, Search
from fastttr._graph.weights import CLOSED
from fastttr._map_rules._rule import RATE_SLOTS
from fastttr._rules import hooks
from fastttr._rules.hooks import RULE_COUNT
from fastttr._rules.paying import (
    NO_PAYMENT,
    can_lay,
    colored_spaces,
    fewest_sets,
    suits,
    thrifty_payment,
)
from fastttr._runtime.compiler import allocating, inlined, inner, separate
from fastttr._runtime.records import Record, field

_FULL_WEIGHTS = np.ones(RULE_COUNT)
_LOWEST = -(1 << 30)
_LOCOMOTIVE, _WANTED, _SPARE, _SERVES = range(4)
"""The kinds of card to lay, from the last resort to the first choice."""


class SearchRecord(Record):
    """Room for a `Search` in a bot's memory."""

    distance: Ints = field(np.int64, CITY_SLOTS)
    via: Ints = field(np.int64, CITY_SLOTS)
    wanted: Ints = field(np.int64, CITY_SLOTS)
    heap: Ints = field(np.int64, CITY_SLOTS + 2 * ROUTE_SLOTS)


@inlined
def check_memory(memory: Ints, size: int) -> None:
    """Users can call a built-in bot from one of their own."""
    if memory.nbytes < size:
        raise FastTTRError("a built-in bot needs all of its own memory: see load_bot(name).memory")


@inlined
def is_among(value: int, values: Ints, count: int) -> bool:
    """Whether it is one of the first few."""
    is_found = False
    for i in range(count):
        is_found |= values[i] == value
    return is_found


@inlined
def is_free(view: ViewRecord, route: int) -> int:
    """1 if I may claim it: now, or once a map's rule no longer bars it."""
    return view.mine.open_routes[route] | view.mine.locked_routes[route] & LOCKED  # type: ignore[no-any-return]


@inlined
def can_have(view: ViewRecord, route: int) -> bool:
    """Whether it is free, or a map's rule lets me claim it beside its owner."""
    return bool(view.mine.open_routes[route] | view.mine.locked_routes[route])


@inner
def search_in(board: BoardRecord, room: SearchRecord) -> Search:
    return Search(room.distance[: board.city_count], room.via[:], room.wanted[:], room.heap[:])


@inner
def weigh_by_cars(board: BoardRecord, view: ViewRecord, weights: Ints) -> None:
    for route in range(board.route_count):
        is_mine, is_open = view.table.owners[route] == view.mine.seat, is_free(view, route)
        # Arithmetic, because branches on the owners would be mispredicted.
        weights[route] = board.cars[route] * is_open + CLOSED * (1 - is_open - is_mine)


@inner
def keep_open(view: ViewRecord, routes: Ints, size: int) -> int:
    """Close up a list of routes to those that I can still claim. Returns their number."""
    count = 0
    for i in range(size):
        routes[count] = routes[i]
        count += is_free(view, routes[i])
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
    action: int = board.set_claims[route]
    return (
        action if action and can_claim_with_sets(board, view.table, view.mine, route) else NO_ACTION
    )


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
    if action >= board.first_rule_action:
        return int(board.rule_actions[action - board.first_rule_action].route)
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
    best, best_rank = NO_ACTION, (_LOWEST, 0)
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


# What a claim earns at once beside its route's points: attractions, and by the maps' rules.


@inlined
def claim_points(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """A route's points, with its mountains and a rough figure for all else that it earns."""
    points: int = board.route_points[route]
    if board.bonuses[0].has_rare_measures:
        points += side_points(board, view, route)
    return points


@separate
@inner
def side_points(board: BoardRecord, view: ViewRecord, route: int) -> int:
    points = int(np.floor(usual_worth(board, view, route, board.rule_bits) + 0.5))
    for city in (board.routes[route].city_a, board.routes[route].city_b):
        points += new_attraction(board, view, city)
    return points


@inlined
def usual_worth(board: BoardRecord, view: ViewRecord, route: int, bits: int) -> float:
    """What a claim gains by the rules whose bits are set, at their usual rates."""
    if not bits:
        return 0.0
    seat, rates = view.mine.seat, board.usual_rates[:]
    return hooks.worth_of_claim(bits, board, view.table, seat, route, rates, _FULL_WEIGHTS)


@inner
def new_attraction(board: BoardRecord, view: ViewRecord, city: int) -> int:
    """The points of a city's attraction, unless one of my routes touches it already."""
    points: int = board.places[city].attraction
    if points:
        for arc in range(board.first_arc[city], board.first_arc[city + 1]):
            if view.table.owners[board.arcs[arc].route] == view.mine.seat:
                return 0
    return points


# Choices in the phases that only some maps have: laying cards, a mix of tickets, a rule's question.


@separate
@inner
def rare_action(board: BoardRecord, view: ViewRecord) -> int:
    """A sensible action in any phase after OVER, for a bot that has no plans for its cards."""
    if view.table.phase == PAYING:
        return lay_card(board, view, view.mine.hand[:])
    if view.table.phase > PAYING:
        return _best_answer(board, view)
    # Long tickets need most of a player's trains, so they are for the start.
    long = board.first_tickets // 2 if view.table.phase == OPENING_MIX else 0
    return mix_action(board, view, long)


@inner
def mix_action(board: BoardRecord, view: ViewRecord, long: int) -> int:
    """Draw as near to this many long tickets as the piles allow."""
    fewest, too_many = mix_range(board, view.table)
    return int(board.first_mix + max(fewest, min(long, too_many - 1)))


@separate
@allocating
def _best_answer(board: BoardRecord, view: ViewRecord) -> int:
    first, stop = rare_range(board, view.table)
    rule, rates = board.rule_actions[first - board.first_rule_action].rule, np.zeros(RATE_SLOTS)
    hooks.rate(rule, board, view.table, view.mine.seat, rates)
    best, most, wanted = first, -np.inf, np.zeros(ROUTE_SLOTS, np.int8)
    for action in range(first, stop):
        if is_legal_rare(board, view.table, view.mine, action):
            choice = board.rule_actions[action - board.first_rule_action].choice
            worth = hooks.action_worth(rule, board, view.table, choice, rates, wanted)
            if worth > most:
                best, most = action, worth
    return best


@separate
@inner
def lay_card(board: BoardRecord, view: ViewRecord, spare: Ints) -> int:
    """Pay with the fewest sets, and fill them with `spare` cards, from the smallest pile first."""
    laid, hand, price = view.table.laid, view.mine.hand, price_to_pay(board, view.table, view.mine)
    color = _paying_color(board, view, spare)
    colored = min(laid[color] + hand[color], colored_spaces(price))
    sets = fewest_sets(price, colored, laid[LOCOMOTIVE] + hand[LOCOMOTIVE])
    best, best_rank = PASS, (-1, 0)
    for kind in range(CARD_KINDS):
        if kind == LOCOMOTIVE:
            use = _SERVES if laid[kind] < price.length - sets - colored else _LOCOMOTIVE
        elif kind == color and laid[kind] < colored:
            use = _SERVES
        else:
            use = _SPARE if spare[kind] else _WANTED
        rank = (use, -int(hand[kind]))
        if rank > best_rank and can_lay(price, laid, hand, kind):
            best, best_rank = board.first_lay + kind, rank
    return best


@inner
def _paying_color(board: BoardRecord, view: ViewRecord, spare: Ints) -> int:
    """The colour that covers most spaces. Of equals, the one begun, and then the most spare."""
    laid, price = view.table.laid, price_to_pay(board, view.table, view.mine)
    best, best_rank = 0, (-1, 0, 0)
    for color in range(LOCOMOTIVE):
        covered = min(laid[color] + view.mine.hand[color], colored_spaces(price))
        rank = (int(covered), int(laid[color]), int(spare[color]))
        if suits(price, color) and rank > best_rank:
            best, best_rank = color, rank
    return best
