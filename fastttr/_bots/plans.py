"""One network for a whole hand of tickets, within the trains and stations that are left.

A bot sets its own `route_costs`. The network is a cheap one by those, but not always the cheapest.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, MAX_SEATS
from fastttr._bots.moves import SearchRecord, can_have, is_free, search_in
from fastttr._game.entries import graph_of
from fastttr._game.layout import (
    CITY_SLOTS,
    ROUTE_SLOTS,
    SHAREABLE,
    TICKET_SLOTS,
    BoardRecord,
    ViewRecord,
)
from fastttr._graph.dijkstra import FAR, NO_ROUTE, Search, across, find_path, spread
from fastttr._graph.greedy_forest import Layout, improve, lay_tickets
from fastttr._graph.weights import CLOSED
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.records import Record, dtype_of, field

POINT = 16
"""Costs and weights count in these fractions of a point."""
MOST_TICKETS = 24
"""Of more open tickets than this, only the most valuable are planned for."""
_SQUEEZE = 8 * POINT
"""Added for each car when trains run short."""
_FEE = 5 * POINT
"""For each locomotive that it takes to claim a route beside its owner."""
_PATHS_TO_IMPROVE = 3
"""For each ticket, roughly."""


class PlanRecord(Record):
    route_costs: Ints = field(np.int64, ROUTE_SLOTS)  # At least 1 for every route.
    station_cost: int = field(np.int64)
    point_worth: int = field(np.int64)  # What to pay for each point of a ticket's better choice.
    # The result.
    routes: Ints = field(np.int64, ROUTE_SLOTS)  # Still to claim.
    size: int = field(np.int64)
    cars: int = field(np.int64)
    cost: int = field(np.int64)  # By those costs.
    points: int = field(np.int64)  # Of the open tickets that it completes.
    lost: int = field(np.int64)  # Of those that it gives up.
    lost_count: int = field(np.int64)
    chance: float = field(np.float64)  # Of building it in time. Only an exact plan has one.
    shared: int = field(np.int64)  # Of its routes, those to claim beside their owners.
    new_stations: Ints = field(np.int64, MAX_SEATS)
    new_station_count: int = field(np.int64)
    is_done: Ints = field(np.int8, TICKET_SLOTS)  # By my own routes, and for good.
    # What it was made for.
    is_made: int = field(np.int64)
    tickets_held: int = field(np.int64)
    trains: int = field(np.int64)
    stations_built: int = field(np.int64)
    effort: int = field(np.int64)  # About how many paths have been sought, for all plans so far.
    # Working memory.
    search: SearchRecord = field(dtype_of(SearchRecord))
    weights: Ints = field(np.int64, ROUTE_SLOTS)
    uses: Ints = field(np.int64, ROUTE_SLOTS)
    prices: Ints = field(np.int64, ROUTE_SLOTS)
    tickets: Ints = field(np.int64, MOST_TICKETS + 1)
    ticket_count: int = field(np.int64)
    ends: Ints = field(np.int32, (MOST_TICKETS, 2))
    extra_points: Ints = field(np.int32, MOST_TICKETS)  # Of the choice that those ends stand for.
    paths: Ints = field(np.int16, (2, MOST_TICKETS, CITY_SLOTS))
    sizes: Ints = field(np.int64, (2, MOST_TICKETS))
    is_lending: Ints = field(np.int8, CITY_SLOTS)
    never_halt: Ints = field(np.uint8, (1,))


@inlined
def is_theirs(view: ViewRecord, owner: int) -> bool:
    return bool((owner != FREE) & (owner != view.mine.seat))


@inner
def needs_new_plan(view: ViewRecord, plan: PlanRecord) -> bool:
    """Whether I have new tickets, or an opponent has got in the way."""
    table, seat = view.table, view.mine.seat
    is_outdated = plan.is_made == 0 or plan.tickets_held != table.ticket_counts[seat]
    shared = 0
    for i in range(plan.size):
        route = plan.routes[i]
        is_outdated |= not can_have(view, route) and table.owners[route] != seat
        shared += view.mine.locked_routes[route] == SHAREABLE
    is_outdated |= shared > plan.shared
    for i in range(plan.new_station_count):
        is_outdated |= is_theirs(view, table.station_owners[plan.new_stations[i]])
    return bool(is_outdated)


@inner
def has_built(view: ViewRecord, plan: PlanRecord) -> bool:
    table, seat = view.table, view.mine.seat
    has_new_station = plan.stations_built != table.stations_built[seat]
    return bool(has_new_station or plan.trains != table.trains[seat])


@separate
@inner
def make_plan(
    board: BoardRecord, view: ViewRecord, plan: PlanRecord, kept: int, is_thorough: bool
) -> None:
    """Plan for my tickets, and for those of the offer whose bits are set in `kept`."""
    list_tickets(board, view, plan, kept)
    is_squeezed = False
    while True:
        choose_ends(board, plan, 0 if is_squeezed else plan.point_worth)
        lay_roughly(board, plan, is_thorough)
        spoiler = _read_layout(board, view, plan)
        if spoiler != NO_ROUTE:
            plan.weights[spoiler] = CLOSED
        elif plan.cars <= plan.trains:
            break
        elif is_squeezed:
            _give_up_one(board, plan)
        else:
            is_squeezed = True
            _weigh(board, view, plan, _SQUEEZE)
    _count_points(board, view, plan, kept == 0)


@inner
def list_tickets(board: BoardRecord, view: ViewRecord, plan: PlanRecord, kept: int) -> None:
    """Begin a plan, with its tickets and the routes' weights."""
    table, seat = view.table, view.mine.seat
    plan.is_made, plan.tickets_held = kept == 0, table.ticket_counts[seat]
    plan.trains, plan.stations_built = table.trains[seat], table.stations_built[seat]
    plan.ticket_count = plan.lost = plan.lost_count = 0
    for i in range(table.ticket_counts[seat]):
        _add_ticket(board, plan, view.mine.tickets[i])
    for i in range(table.offer_sizes[seat]):
        if kept >> i & 1:
            _add_ticket(board, plan, view.mine.offer[i])
    _weigh(board, view, plan, 0)


@inner
def follow_network(
    board: BoardRecord, view: ViewRecord, plan: PlanRecord, network: Ints, dropped: int
) -> bool:
    """Finish a plan on the marked routes, without the tickets whose bits are set.

    False if its stations cannot all be placed.
    """
    for i in range(plan.ticket_count - 1, -1, -1):
        if dropped >> i & 1:
            _give_up(board, plan, i)
    for route in range(board.route_count):
        if plan.weights[route] and not network[route]:
            plan.weights[route] = CLOSED
    lay_roughly(board, plan, False)
    _weigh(board, view, plan, 0)
    for route in range(board.route_count):
        plan.prices[route] = 0 if plan.uses[route] else plan.weights[route]
    if _read_layout(board, view, plan) != NO_ROUTE:
        return False
    _count_points(board, view, plan, True)
    return True


@inner
def tick_off(board: BoardRecord, view: ViewRecord, plan: PlanRecord) -> bool:
    """Bring a plan up to date after my own claims. False if it must be made again."""
    table, seat = view.table, view.mine.seat
    plan.trains = table.trains[seat]
    for route in range(board.route_count):
        if table.owners[route] == seat:
            plan.weights[route] = plan.prices[route] = 0
        elif table.owners[route] == FREE and not is_free(view, route):
            if plan.uses[route]:
                return False
            plan.weights[route] = plan.prices[route] = CLOSED
    has_new_station = plan.stations_built != table.stations_built[seat]
    if has_new_station or _read_layout(board, view, plan) != NO_ROUTE:
        return False
    _count_points(board, view, plan, True)
    return bool(plan.cars <= plan.trains)


@inner
def _add_ticket(board: BoardRecord, plan: PlanRecord, ticket: int) -> None:
    """Keep them in descending order of points."""
    if plan.is_done[ticket]:
        return
    place, points = plan.ticket_count, board.ticket_points[ticket]
    while place > 0 and board.ticket_points[plan.tickets[place - 1]] < points:
        plan.tickets[place] = plan.tickets[place - 1]
        place -= 1
    plan.tickets[place] = ticket
    if plan.ticket_count == MOST_TICKETS:
        _lose(board, plan, plan.tickets[MOST_TICKETS])
    plan.ticket_count = min(plan.ticket_count + 1, MOST_TICKETS)


@inlined
def _lose(board: BoardRecord, plan: PlanRecord, ticket: int) -> None:
    plan.lost += board.ticket_points[ticket]
    plan.lost_count += 1


@inner
def _weigh(board: BoardRecord, view: ViewRecord, plan: PlanRecord, per_car: int) -> None:
    table, seat = view.table, view.mine.seat
    for route in range(board.route_count):
        cars = board.cars[route]
        is_open = is_free(view, route) & (cars <= plan.trains)
        weight = plan.route_costs[route] + per_car * cars if is_open else CLOSED
        plan.weights[route] = 0 if table.owners[route] == seat else weight
    for route in range(board.route_count if board.has_locks else 0):
        if view.mine.locked_routes[route] == SHAREABLE and board.cars[route] <= plan.trains:
            plan.weights[route] = _shared_cost(board, plan, route) + per_car * board.cars[route]
    for route in range(board.route_count if board.stations else 0):
        if is_theirs(view, table.owners[route]) and not can_have(view, route):
            ends = board.routes[route]
            if seat in (table.station_owners[ends.city_a], table.station_owners[ends.city_b]):
                plan.weights[route] = 1
            elif plan.stations_built < board.stations:
                plan.weights[route] = plan.station_cost + per_car


@inlined
def fee_for(board: BoardRecord, route: int) -> int:
    """The locomotives that it takes to claim a route beside its owner."""
    return int(board.rule_actions[board.rule_claims[route] - board.first_rule_action].fee)


@separate
@inner
def _shared_cost(board: BoardRecord, plan: PlanRecord, route: int) -> int:
    return int(plan.route_costs[route] + _FEE * fee_for(board, route))


@inner
def choose_ends(board: BoardRecord, plan: PlanRecord, per_point: int) -> None:
    """A ticket with choices takes the pair that best suits the network of the other tickets."""
    any_choices = False
    for i in range(plan.ticket_count):
        ends = board.ticket_ends[plan.tickets[i]]
        plan.ends[i, 0], plan.ends[i, 1], plan.extra_points[i] = ends[0], ends[1], 0
        if has_choices(board, plan.tickets[i]):
            plan.ends[i, 1], any_choices = ends[0], True  # It needs no routes for now.
    if not any_choices:
        return
    lay_roughly(board, plan, False)
    search, prices = search_in(board, plan.search), plan.prices[: board.route_count]
    for i in range(plan.ticket_count):
        if has_choices(board, plan.tickets[i]):
            start, end, extra = best_pair(board, prices, plan.tickets[i], per_point, search)
            plan.ends[i, 0], plan.ends[i, 1], plan.extra_points[i] = start, end, extra
            path = plan.paths[0, i]
            for step in range(find_path(graph_of(board), prices, start, end, search, path)):
                prices[path[step]] = 0


@inner
def lay_roughly(board: BoardRecord, plan: PlanRecord, is_thorough: bool) -> None:
    layout = Layout(
        plan.uses[:], plan.prices[:], plan.paths[0], plan.sizes[0], plan.paths[1], plan.sizes[1]
    )
    graph, search = graph_of(board), search_in(board, plan.search)
    weights = plan.weights[: board.route_count]
    ends, halt = plan.ends[: plan.ticket_count], plan.never_halt[:]
    lay_tickets(graph, weights, ends, 0, search, layout, halt)
    plan.effort += plan.ticket_count
    if is_thorough and plan.ticket_count > 1:
        plan.effort += _PATHS_TO_IMPROVE * plan.ticket_count
        improve(graph, weights, ends, search, layout, halt)


@inner
def _read_layout(board: BoardRecord, view: ViewRecord, plan: PlanRecord) -> int:
    """List the routes and stations. Returns an opponent's route that no station can borrow."""
    plan.size = plan.cars = plan.cost = plan.new_station_count = plan.shared = 0
    for city in range(board.city_count if board.stations else 0):
        plan.is_lending[city] = 0
    for route in range(board.route_count):
        if plan.uses[route] and plan.weights[route]:
            if can_have(view, route):
                plan.routes[plan.size] = route
                plan.size += 1
                plan.cars += board.cars[route]
                is_shared = view.mine.locked_routes[route] == SHAREABLE
                plan.cost += (
                    _shared_cost(board, plan, route) if is_shared else plan.route_costs[route]
                )
                plan.shared += is_shared
            elif not _borrow(board, view, plan, route):
                return route
    return NO_ROUTE


@separate
@inner
def _borrow(board: BoardRecord, view: ViewRecord, plan: PlanRecord, route: int) -> bool:
    can_build = plan.stations_built + plan.new_station_count < board.stations
    for owner in (np.int64(view.mine.seat), np.int64(FREE)):
        for city in (board.routes[route].city_a, board.routes[route].city_b):
            is_usable = view.table.station_owners[city] == owner and not plan.is_lending[city]
            if is_usable and (owner != FREE or can_build):
                plan.is_lending[city] = 1
                if owner == FREE:
                    plan.new_stations[plan.new_station_count] = city
                    plan.new_station_count += 1
                    plan.cost += plan.station_cost
                return True
    return False


@inner
def _give_up_one(board: BoardRecord, plan: PlanRecord) -> None:
    """The ticket that earns the least for its share of the cars."""
    worst, lowest = 0, np.inf
    for i in range(plan.ticket_count):
        if worth_of_a_car(board, plan, i) < lowest:
            worst, lowest = i, worth_of_a_car(board, plan, i)
    _give_up(board, plan, worst)


@inner
def worth_of_a_car(board: BoardRecord, plan: PlanRecord, place: int) -> float:
    """A ticket's points over its share of the cars; infinite if it takes none."""
    cars = 0.0
    for step in range(plan.sizes[0, place]):
        route = plan.paths[0, place, step]
        if plan.weights[route] > 1:
            cars += board.cars[route] / plan.uses[route] ** 2
    return float(board.ticket_points[plan.tickets[place]] / cars) if cars else np.inf


@inner
def _give_up(board: BoardRecord, plan: PlanRecord, place: int) -> None:
    _lose(board, plan, plan.tickets[place])
    plan.ticket_count -= 1
    for i in range(place, plan.ticket_count):
        plan.tickets[i], plan.extra_points[i] = plan.tickets[i + 1], plan.extra_points[i + 1]
        plan.ends[i, 0], plan.ends[i, 1] = plan.ends[i + 1, 0], plan.ends[i + 1, 1]


@inlined
def _count_points(board: BoardRecord, view: ViewRecord, plan: PlanRecord, marks_done: bool) -> None:
    plan.points = 0
    for i in range(plan.ticket_count):
        ticket, is_done = plan.tickets[i], marks_done and plan.sizes[0, i] != NO_ROUTE
        for step in range(plan.sizes[0, i]):
            is_done &= view.table.owners[plan.paths[0, i, step]] == view.mine.seat
        # A better choice may come within reach later.
        plan.is_done[ticket] = is_done and not has_choices(board, ticket)
        if plan.sizes[0, i] == NO_ROUTE:
            _lose(board, plan, ticket)
        elif not is_done:
            plan.points += board.ticket_points[ticket] + plan.extra_points[i]


@inlined
def is_planned(board: BoardRecord, plan: PlanRecord, route: int) -> bool:
    """Whether the plan takes this route, or one parallel to it."""
    uses, twin = plan.uses[route], board.routes[route].twin
    while twin != route:
        uses, twin = uses + plan.uses[twin], board.routes[twin].twin
    return bool(uses)


# Which pair of cities to aim at, for a ticket that has several.


@inlined
def has_choices(board: BoardRecord, ticket: int) -> bool:
    return bool(board.first_pair[ticket + 1] - board.first_pair[ticket] > 1)


@separate
@inner
def best_pair(
    board: BoardRecord, weights: Ints, ticket: int, per_point: int, search: Search
) -> tuple[int, int, int]:
    """The two cities that cost least to join, less `per_point` for each of their extra points.

    Gives those points too. If every pair is cut off, it gives the first.
    """
    first, stop = board.first_pair[ticket], board.first_pair[ticket + 1]
    best = board.pairs[first]
    if not has_choices(board, ticket):
        return int(best.city_a), int(best.city_b), 0
    # All the choices start at one place, so one search from all its cities serves them all.
    for city in range(board.city_count):
        search.distance[city] = FAR
    for i in range(first, stop):
        search.distance[board.pairs[i].city_a] = 0
    spread(graph_of(board), weights, search)
    lowest = FAR
    for i in range(first, stop):
        pair = board.pairs[i]
        cost = search.distance[pair.city_b] - per_point * pair.extra
        if search.distance[pair.city_b] < FAR and cost < lowest:
            best, lowest = pair, cost
    start = int(best.city_a if lowest == FAR else best.city_b)
    while search.via[start] != NO_ROUTE:
        start = across(graph_of(board), search.via[start], start)
    return start, int(best.city_b), int(best.extra)
