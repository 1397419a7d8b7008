"""The expert's plan: the best of some exact networks, for the tickets that are worth going for.

Each network is the cheapest for a subset of the tickets, at one set of prices: for points, in
turns, or in cars. The one that should score most in the turns and trains that are left is laid out
as any other plan is.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, NO_TICKET, OTHER, UNREACHABLE
from fastttr._bots.moves import can_have, is_free
from fastttr._bots.planner.notes import WeightsRecord
from fastttr._bots.plans import (
    MOST_TICKETS,
    POINT,
    PlanRecord,
    choose_ends,
    follow_network,
    has_choices,
    lay_roughly,
    list_tickets,
    worth_of_a_car,
)
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._game.models import model_of_board
from fastttr._graph.ends import Ends
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.programs import Programs
from fastttr._graph.tree_draws import tree_draw_costs
from fastttr._graph.weights import CLOSED, Batch
from fastttr._rules.lacking import cards_lacking
from fastttr._rules.paying import best_color
from fastttr._rules.scoring import gather
from fastttr._runtime.compiler import allocating, inner, separate
from fastttr._runtime.halting import never_halt
from fastttr._runtime.records import read_only
from fastttr._values.pace import turns_for
from fastttr._values.plans import TURN, turn_price

_PRICINGS = 4
_FOR_POINTS, _FOR_BOTH, _FOR_TURNS, _FOR_CARS = range(_PRICINGS)
_MOST_OPTIONAL = 3
"""The tickets that it may give up are those that earn least for their cars."""
_COARSENESS = 5
"""A plan's costs are divided by this, so that a network's fit a byte."""
_EFFORT = 100
"""About as long as this many paths take."""


@separate
@allocating
def plan_exactly(
    board: BoardRecord, view: ViewRecord, plan: PlanRecord, turns: float, weights: WeightsRecord
) -> bool:
    """Make the plan, for a game with so many turns left. False if no exact network will do."""
    programs = model_of_board(board).programs
    list_tickets(board, view, plan, 0)
    count = plan.ticket_count
    if count == 0 or not programs.trees.cells:
        return False
    pairs, extra_points = _aims(board, plan)
    optional = _least_rewarding(board, plan)
    draws = np.empty((_PRICINGS, len(optional)), np.int64)
    held = np.empty((_PRICINGS, count), np.int64)
    for pricing in range(_PRICINGS):
        first = count * (pricing >= _FOR_TURNS)  # These go for the nearest choices.
        for i in range(count):
            held[pricing, i] = first + i
        for place, i in enumerate(optional):
            draws[pricing, place], held[pricing, i] = first + i, NO_TICKET
    ends = Ends(read_only(pairs), *programs.ends[1:])
    costs = np.empty((_PRICINGS, 1 << len(optional)), np.int32)
    networks = np.zeros((costs.size, board.route_count), np.bool_)
    aimed = Programs(programs.graph, ends, programs.paths, programs.trees)
    tree_draw_costs(aimed, _priced(board, view, plan), draws, held, costs, networks, never_halt())
    plan.effort += _EFFORT

    best, most, best_chance, routes = -1, -np.inf, 0.0, np.empty(board.route_count + 1, np.int64)
    for number in range(costs.size):
        pricing, way = divmod(number, costs.shape[1])
        if costs[pricing, 0] == PAST_THE_LIMIT or costs[pricing, way] == UNREACHABLE:
            continue
        stake = 0
        for i in range(count):
            if plan.sizes[0, i] > 0 and not _is_left_out(optional, way, i):
                extra = extra_points[count * (pricing >= _FOR_TURNS) + i]
                stake += 2 * board.ticket_points[plan.tickets[i]] + extra
        network = routes[: gather(networks[number], 1, routes)]
        chance, cost = _prospects(board, view, plan, network, turns, weights)
        if chance >= 0 and stake * chance - cost > most:
            best, most, best_chance = number, stake * chance - cost, chance
    if best < 0:
        return False
    pricing, way = divmod(best, costs.shape[1])
    dropped, first = 0, count * (pricing >= _FOR_TURNS)
    for i in range(count):
        plan.ends[i, 0], plan.ends[i, 1] = pairs[first + i, 0], pairs[first + i, 1]
        plan.extra_points[i] = extra_points[first + i]
        dropped |= _is_left_out(optional, way, i) << i
    plan.chance = best_chance
    return follow_network(board, view, plan, networks[best], dropped)


@allocating
def _aims(board: BoardRecord, plan: PlanRecord) -> tuple[Ints, Ints]:
    """Each ticket's two cities and its extra points: for the best choices, then for the nearest."""
    count, any_choices = plan.ticket_count, False
    pairs, extra_points = np.empty((2 * count, 2), np.int32), np.empty(2 * count, np.int64)
    for i in range(count):
        any_choices |= has_choices(board, plan.tickets[i])
    for first in (count, 0):
        if first or any_choices:
            choose_ends(board, plan, 0 if first else plan.point_worth)
        for i in range(count):
            pairs[first + i, 0], pairs[first + i, 1] = plan.ends[i, 0], plan.ends[i, 1]
            extra_points[first + i] = plan.extra_points[i]
    return pairs, extra_points


@allocating
def _least_rewarding(board: BoardRecord, plan: PlanRecord) -> Ints:
    """The places of the tickets that it may give up. It lays a rough network to tell."""
    lay_roughly(board, plan, False)
    rewards, places = np.empty(MOST_TICKETS), np.empty(_MOST_OPTIONAL, np.int64)
    for i in range(plan.ticket_count):
        rewards[i] = worth_of_a_car(board, plan, i)
    for count in range(_MOST_OPTIONAL):
        places[count] = 0
        for i in range(plan.ticket_count):
            places[count] = i if rewards[i] < rewards[places[count]] else places[count]
        if rewards[places[count]] == np.inf:
            return places[:count]
        rewards[places[count]] = np.inf
    return places


@inner
def _is_left_out(optional: Ints, way: int, ticket: int) -> bool:
    is_left_out = False
    for place in range(len(optional)):
        is_left_out |= optional[place] == ticket and not way >> place & 1
    return is_left_out


@allocating
def _priced(board: BoardRecord, view: ViewRecord, plan: PlanRecord) -> Batch:
    owners, hand = np.empty((1, board.route_count), np.int8), view.mine.hand
    prices = np.empty((_PRICINGS, board.route_count), np.int32)
    for route in range(board.route_count):
        weight = plan.weights[route]
        owners[0, route] = OTHER if weight == CLOSED else FREE if weight else 0
        for_points = for_turns = for_cars = max(1, weight // _COARSENESS)
        if is_free(view, route):
            color = best_color(board.color[route], hand[:])
            for_turns = turn_price(board.prices[route], hand[color])
            for_cars = TURN * board.cars[route] + 1
        prices[_FOR_POINTS, route], prices[_FOR_TURNS, route] = for_points, for_turns
        prices[_FOR_BOTH, route] = (for_points + for_turns + 1) // 2
        prices[_FOR_CARS, route] = for_cars
    return Batch(owners, np.zeros(1, np.int8), False, prices, False)


@inner
def _prospects(
    board: BoardRecord,
    view: ViewRecord,
    plan: PlanRecord,
    network: Ints,
    turns: float,
    weights: WeightsRecord,
) -> tuple[float, float]:
    """The chance of building a network, or -1 if it does not fit; and its cost in points."""
    claims = stations = cars = cost = 0
    for i in range(len(network)):
        route = network[i]
        cost += plan.weights[route]
        if can_have(view, route):
            network[claims], claims, cars = route, claims + 1, cars + board.cars[route]
        else:
            stations += plan.weights[route] > 1
    if cars > plan.trains or plan.stations_built + stations > board.stations:
        return -1.0, 0.0
    lacking = cards_lacking(board.prices[:], network[:claims], view.mine.hand[:])
    needed = turns_for(claims + stations, lacking)
    if needed == 0:
        return 1.0, 0.0
    slack = weights.exact_turn * turns + weights.exact_grace - needed
    doubt = max(0.1, weights.exact_doubt + weights.exact_turn_doubt * needed)
    in_time = 1 / (1 + np.exp(-slack / doubt))
    risk = claims * (weights.exact_risk + weights.exact_tight_risk / (1 + plan.trains - cars))
    return float(
        in_time * np.exp(-max(0.0, risk))
    ), weights.exact_cost * cost / POINT + weights.exact_turn_cost * needed
