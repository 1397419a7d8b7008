"""A board and a position as the search reads them: what the player has joined is one city."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board
from fastttr._board.constants import FREE
from fastttr._board.graph import compile_graph
from fastttr._board.names import City
from fastttr._board.pieces import Route
from fastttr._kernels.twins import NO_TWIN, blocking_twin
from fastttr._kernels.weights import label_groups
from fastttr._rules.worth import points_of
from fastttr._runtime.records import new_words, record_of
from fastttr._solvers.mandala import set_mandala
from fastttr._solvers.network.layout import (
    CITY_SLOTS,
    MAX_TICKETS,
    MAX_TRAINS,
    PROBLEM,
    ROUTE_SLOTS,
    SCALE,
    TICKET_SLOTS,
    ProblemRecord,
)
from fastttr._solvers.objective import Goal, Objective, groups_of

_PRICE_STEP = 1.1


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
    earned = int(points[weights == 0].sum()) + objective.place_points(mine)
    earned += sum(objective.best_choice(ticket, groups) or 0 for ticket in objective.tickets)

    words = new_words(PROBLEM)
    problem = record_of(words, PROBLEM)
    problem["city_count"] = compiled.cities
    ids = _set_routes(problem, compiled.graph.routes, weights, points, city, trains)
    problem["trains"] = min(trains, int(weights[ids].sum()))
    if problem["trains"] > MAX_TRAINS:
        raise FastTTRError(f"best_network takes at most {MAX_TRAINS:,} trains, not {trains:,}")
    goals = objective.goals(groups, None, can_lose=False)
    goals.sort(key=lambda goal: len(goal.pairs) > 1)  # Other tickets settle many of their pairs.
    _set_goals(problem, goals, dict(zip(board.cities, city.tolist(), strict=True)))
    prizes = sum(goal.gain for goal in goals)
    _set_prices(problem, points[ids], weights[ids], prizes)
    bonuses = _set_bonuses(problem, board, objective, mine, ids)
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
    kept, count = [pairs[route] for route in ids], len(ids)
    ends = city[np.array(kept, np.int64).reshape(-1, 2)]
    graph = compile_graph(len(city), ends, weights[ids].tolist())
    problem["route_count"] = count
    problem["routes"][:count] = list(zip(*ends.T, points[ids], strict=True))
    problem["length"][:count] = weights[ids]
    problem["first_twin"][:count] = [kept.index(pair) for pair in kept]
    problem["arcs"][: 2 * count] = graph.arcs
    problem["first_arc"][: len(city) + 1] = graph.first_arc
    return ids


def _set_goals(problem: ProblemRecord, goals: list[Goal], number: Mapping[City, int]) -> None:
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


def _set_bonuses(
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
