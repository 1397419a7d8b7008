"""A board and a position as the search reads them, and the records of the search.

What the player has joined is one city. A *group* is a set of tickets that one connected piece of
the network completes. The search decides the groups one after the other, the one with the most
trains first, and then their routes.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board
from fastttr._board.compiled import ARC, compile_graph
from fastttr._board.constants import CARD_KINDS, FREE
from fastttr._board.names import City
from fastttr._board.pieces import Route
from fastttr._graph.twins import NO_TWIN, blocking_twin
from fastttr._graph.weights import label_groups
from fastttr._rules.paying import PRICE, Price
from fastttr._rules.worth import points_of
from fastttr._runtime.records import (
    Record,
    Records,
    dtype_of,
    field,
    new_words,
    record_of,
    record_reader,
)
from fastttr._solvers.mandala import MANDALA, MandalaRecord, set_mandala
from fastttr._solvers.objective import Goal, Objective, groups_of

CITY_SLOTS = 64
ROUTE_SLOTS = 128
MAX_TICKETS = 128
TICKET_SLOTS = 384
"""To the search, each pair of cities of a ticket with choices, or of a district, is a ticket."""
MAX_TRAINS = 1000
_STATION_SLOTS = 8
_PRICE_SLOTS = 512
SCALE = 840
"""Prices are in these fractions of a point, so that points per car are exact up to 8 cars."""
HOPELESS = -(1 << 60)
NO_GROUP = -1
NOTHING = -1

OPEN, TAKEN, DEFERRED, DROPPED, POINTLESS = range(5)
"""What is decided about a ticket. A deferred one is left for a later group. A pointless one would
add nothing to its goal, so it may be connected or not."""
UNDECIDED, CLAIMED, REFUSED = range(3)
"""The same for a route."""

_PRICE_STEP = 1.1


class PieceRecord(Record):
    city_a: int = field(np.int64)
    city_b: int = field(np.int64)
    points: int = field(np.int64)


PIECE = dtype_of(PieceRecord)


class EffortRecord(Record):
    """What a plan is charged for. All is 0 in a search for points alone."""

    is_charged: int = field(np.int64)
    car_rate: int = field(np.int64)
    claim_rate: int = field(np.int64)
    card_rate: int = field(np.int64)  # For each one that is missing.
    station_rate: int = field(np.int64)
    hand: Ints = field(np.int64, CARD_KINDS)
    hand_size: int = field(np.int64)
    # Of each route, and from ROUTE_SLOTS on, of my next stations.
    prices: Sequence[Price] = field(PRICE, ROUTE_SLOTS + _STATION_SLOTS)
    cards: Ints = field(np.int64, ROUTE_SLOTS)  # The fewest that each route takes,
    missing: Ints = field(np.int64, ROUTE_SLOTS)  # and those that it lacks with the whole hand.
    stations: int = field(np.int64)
    stations_left: int = field(np.int64)
    ends: Ints = field(np.int64, (ROUTE_SLOTS, 2))  # As the board numbers them.
    to_build: Ints = field(np.int64, CITY_SLOTS)  # 0 at my station; too many at an opponent's.
    # With an allowance, only networks within it count.
    has_allowance: int = field(np.int64)
    claims_allowed: int = field(np.int64)
    missing_allowed: int = field(np.int64)


class SpentRecord(Record):
    """What some routes take."""

    cars: int = field(np.int64)
    claims: int = field(np.int64)  # A new station counts as one.
    cards: int = field(np.int64)
    missing: int = field(np.int64)
    stations: int = field(np.int64)
    on_stations: int = field(np.int64)  # The cost of those that no route's points include.
    borrowings: int = field(np.int64)
    borrowed: Ints = field(np.int64, ROUTE_SLOTS)
    sides: int = field(np.int64)  # A bit for each of those: the end that its station is at.
    paid: Ints = field(np.int64, ROUTE_SLOTS + _STATION_SLOTS)


class ProblemRecord(Record):
    city_count: int = field(np.int64)
    route_count: int = field(np.int64)
    ticket_count: int = field(np.int64)
    price_count: int = field(np.int64)
    trains: int = field(np.int64)
    routes: Records[PieceRecord] = field(PIECE, ROUTE_SLOTS)
    length: Ints = field(np.int64, ROUTE_SLOTS)
    first_twin: Ints = field(np.int64, ROUTE_SLOTS)  # Parallel routes lie side by side.
    tickets: Records[PieceRecord] = field(PIECE, TICKET_SLOTS)  # In the order of branching.
    goal_count: int = field(np.int64)
    first_ticket: Ints = field(np.int64, TICKET_SLOTS + 1)  # Of each `Goal`.
    goal_of: Ints = field(np.int64, TICKET_SLOTS)
    needs_all: Ints = field(np.int8, TICKET_SLOTS)
    own_cost: Ints = field(np.int64, TICKET_SLOTS)  # What each goal costs a later group, at least.
    path_cost: Ints = field(np.int64, TICKET_SLOTS)  # The same for each ticket, but shared.
    has_bonuses: int = field(np.int64)  # For attractions or the mandala.
    attraction: Ints = field(np.int64, CITY_SLOTS)  # For a first route into each city.
    link: Ints = field(np.int64, ROUTE_SLOTS)  # Of each route, in `mandala`.
    mandala: MandalaRecord = field(MANDALA)
    effort: EffortRecord = field(dtype_of(EffortRecord))
    tickets_at: Ints = field(np.int64, (CITY_SLOTS, TICKET_SLOTS))
    tickets_at_count: Ints = field(np.int64, CITY_SLOTS)
    arcs: NDArray[Any] = field(ARC, 2 * ROUTE_SLOTS)
    first_arc: Ints = field(np.int64, CITY_SLOTS + 1)
    prices: Ints = field(np.int64, _PRICE_SLOTS)  # What a train may be charged, in ascending order.
    # The most that all groups but the first gain at each price.
    surplus: Ints = field(np.int64, _PRICE_SLOTS)


PROBLEM = dtype_of(ProblemRecord)


class NodeRecord(Record):
    bound: int = field(np.int64)
    depth: int = field(np.int32)
    price: int = field(np.int16)  # The index of the price that gave the bound.
    pools_cards: int = field(np.int8)  # Which of the two bounds on missing cards gave it.
    groups: int = field(np.int8)
    is_growing: int = field(np.int8)  # Whether the last group can still take tickets.
    group_of: Ints = field(np.int8, CITY_SLOTS)  # For the ends of taken tickets.
    tickets: Ints = field(np.int8, TICKET_SLOTS)
    routes: Ints = field(np.int8, ROUTE_SLOTS)


NODE = dtype_of(NodeRecord)


class LaneRecord(Record):
    """What one thread works with."""

    best: int = field(np.int64)
    best_routes: Ints = field(np.int8, ROUTE_SLOTS)
    size: int = field(np.int64)  # Of its stack of nodes.
    visited: int = field(np.int64)
    work: int = field(np.int64)  # Beside the mandala's, and in its units: about 3 ns.
    node: NodeRecord = field(NODE)
    mandala: MandalaRecord = field(MANDALA)  # A copy of the problem's, to work in.
    # For bounds.
    taken: int = field(np.int64)  # What the goals give for the tickets that are taken,
    gain: Ints = field(np.int64, TICKET_SLOTS)  # and what each other would add; both by SCALE.
    most_bonus: int = field(np.int64)
    spent: SpentRecord = field(dtype_of(SpentRecord))
    members: Ints = field(np.uint64, CITY_SLOTS)  # By group, as is `banned`.
    banned: Ints = field(np.uint64, CITY_SLOTS)
    cost: Ints = field(np.int64, ROUTE_SLOTS)
    slack: Ints = field(np.int64, 2 * ROUTE_SLOTS)
    cut: Ints = field(np.int64, 2 * ROUTE_SLOTS)
    moat: Ints = field(np.uint64, CITY_SLOTS)
    prize: Ints = field(np.int64, TICKET_SLOTS)
    payers: Ints = field(np.int64, CITY_SLOTS)
    # For leaves.
    via: Ints = field(np.int64, CITY_SLOTS)
    leaders: Ints = field(np.int64, CITY_SLOTS)
    chosen: Ints = field(np.int8, ROUTE_SLOTS)
    filled: Ints = field(np.int32, (ROUTE_SLOTS + 1, MAX_TRAINS + 1))


LANE = dtype_of(LaneRecord)

problem_in = record_reader(PROBLEM)
lane_in = record_reader(LANE)


class Problem(NamedTuple):
    board: Board
    weights: Ints
    objective: Objective
    trains: int
    words: Ints
    route_ids: Ints
    """The board's id of each of the problem's routes."""
    earned: int
    """The points that the position has already, but for the mandala, which the search counts."""
    ceiling: int
    """All the points that there are besides."""


def check_size(board: Board, tickets: int) -> None:
    _check_count(len(board.cities), CITY_SLOTS, "cities")
    _check_count(len(board.routes), ROUTE_SLOTS, "routes")
    _check_count(tickets, MAX_TICKETS, "tickets")


def _check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise FastTTRError(f"best_network takes at most {most} {what}, not {count:,}")


def new_problem(board: Board, weights: Ints, objective: Objective, trains: int) -> Problem:
    compiled = board._compiled
    city = np.empty(compiled.cities, np.int64)
    label_groups(compiled.graph, weights, 0, city)
    points = np.array([points_of(route, board.rules) for route in board.routes], np.int64)
    mine = [board.routes[route] for route in np.flatnonzero(weights == 0)]
    groups = groups_of(mine)
    earned = int(points[weights == 0].sum()) + objective.bonus_points(mine)[0]
    earned += sum(objective.best_choice(ticket, groups) or 0 for ticket in objective.tickets)

    words = new_words(PROBLEM)
    problem = record_of(words, PROBLEM)
    problem["city_count"] = compiled.cities
    ids = _set_routes(problem, compiled.graph.routes, weights, points, city, trains)
    problem["trains"] = min(trains, int(weights[ids].sum()))
    if problem["trains"] > MAX_TRAINS:
        raise FastTTRError(f"best_network takes at most {MAX_TRAINS:,} trains, not {trains:,}")
    goals = objective.goals(groups, None, losses=0)
    goals.sort(key=lambda goal: len(goal.pairs) > 1)  # Other tickets settle many of their pairs.
    set_goals(problem, goals, dict(zip(board.cities, city.tolist(), strict=True)))
    prizes = sum(goal.gain for goal in goals)
    _set_prices(problem, points[ids], weights[ids], prizes)
    bonuses = set_bonuses(problem, board, objective, mine, ids)
    ceiling = int(points[ids].sum()) + prizes + bonuses
    return Problem(board, weights, objective, trains, words, ids, earned, ceiling)


def _set_routes(
    problem: ProblemRecord, routes: Ints, weights: Ints, points: Ints, city: Ints, trains: int
) -> Ints:
    """Between two cities not yet joined directly, keep the best route for each number of trains."""
    pairs = [(min(a, b), max(a, b)) for a, b in routes[["city_a", "city_b"]].tolist()]
    mine = np.where(weights == 0, 0, FREE)  # As seat 0. What others close is in the weights.
    usable: dict[tuple[tuple[int, int], int], int] = {}
    for route in np.argsort(-points, kind="stable").tolist():
        if 0 < weights[route] <= trains and blocking_twin(routes, mine, route, 0, False) == NO_TWIN:
            usable.setdefault((pairs[route], int(weights[route])), route)
    ids = np.array([usable[key] for key in sorted(usable)], np.int64)
    kept = [pairs[route] for route in ids]
    lay_routes(problem, np.array(kept, np.int64).reshape(-1, 2), city, weights[ids], points[ids])
    return ids


def lay_routes(problem: ProblemRecord, pairs: Ints, city: Ints, cars: Ints, points: Ints) -> None:
    """`pairs` has each route's two cities, the lower first, and is sorted."""
    ends, count, keys = city[pairs], len(pairs), pairs @ [len(city), 1]
    graph = compile_graph(len(city), ends, cars.tolist())
    problem["route_count"] = count
    routes: Any = problem["routes"][:count]
    routes["city_a"], routes["city_b"], routes["points"] = *ends.T, points
    problem["length"][:count] = cars
    problem["first_twin"][:count] = np.searchsorted(keys, keys)
    problem["arcs"][: 2 * count] = graph.arcs
    problem["first_arc"][: len(city) + 1] = graph.first_arc


def set_goals(problem: ProblemRecord, goals: list[Goal], number: Mapping[City, int]) -> None:
    pairs = [pair for goal in goals for pair in goal.pairs]
    _check_count(len(pairs), TICKET_SLOTS, "pairs of cities on tickets and districts")
    problem["goal_count"], problem["ticket_count"] = len(goals), len(pairs)
    sizes = [len(goal.pairs) for goal in goals]
    problem["first_ticket"][1 : len(goals) + 1] = np.cumsum(sizes)
    problem["goal_of"][: len(pairs)] = np.repeat(np.arange(len(goals)), np.array(sizes, np.int64))
    problem["needs_all"][: len(goals)] = [goal.needs_all for goal in goals]
    for ticket, (a, b, points) in enumerate(pairs):
        ends = sorted((number[a], number[b]))
        problem["tickets"][ticket] = (*ends, points)
        for city in ends:
            problem["tickets_at"][city, problem["tickets_at_count"][city]] = ticket
            problem["tickets_at_count"][city] += 1


def set_bonuses(
    problem: ProblemRecord, board: Board, objective: Objective, mine: list[Route], ids: Ints
) -> int:
    """Returns the most that attractions and the mandala could give."""
    attractions = objective.unvisited(mine)
    for name, points in attractions.items():
        problem["attraction"][board.city_id(name)] = points
    free = [board.routes[route] for route in ids]
    problem["link"][: len(ids)] = set_mandala(problem["mandala"], objective, mine, free)
    most = sum(attractions.values()) + max(objective.mandala, default=0)
    problem["has_bonuses"] = most > 0
    return most


def _set_prices(problem: ProblemRecord, points: Ints, lengths: Ints, prizes: int) -> None:
    """The points per car of the routes, where bounds bend; then steps up to all there is."""
    prices = sorted({0, *(SCALE * points // lengths).tolist()})
    while prices[-1] <= SCALE * (prizes + int(points.max(initial=0))):
        prices.append(max(int(prices[-1] * _PRICE_STEP), prices[-1] + SCALE // 8))
    problem["price_count"] = len(prices)
    problem["prices"][: len(prices)] = prices
