"""A board and a position as the search reads them: what the player has joined is one city."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board
from fastttr._board.constants import FREE
from fastttr._board.graph import compile_graph
from fastttr._kernels.twins import NO_TWIN, blocking_twin
from fastttr._kernels.weights import label_groups
from fastttr._runtime.records import new_words, record_of
from fastttr._solvers.network.layout import (
    CITY_SLOTS,
    MAX_TRAINS,
    PROBLEM,
    ROUTE_SLOTS,
    SCALE,
    TICKET_SLOTS,
    ProblemRecord,
)

_PRICE_STEP = 1.1


class Problem(NamedTuple):
    words: Ints
    route_ids: Ints
    """The board's id of each of the problem's routes."""
    earned: int
    """The points that the position has already."""


def check_size(board: Board, tickets: int) -> None:
    for count, most, what in (
        (len(board.cities), CITY_SLOTS, "cities"),
        (len(board.routes), ROUTE_SLOTS, "routes"),
        (tickets, TICKET_SLOTS, "tickets"),
    ):
        if count > most:
            raise FastTTRError(f"best_network takes at most {most} {what}, not {count:,}")


def new_problem(board: Board, weights: Ints, tickets: Ints, trains: int) -> Problem:
    compiled = board._compiled
    city = np.empty(compiled.cities, np.int64)
    label_groups(compiled.graph, weights, 0, city)
    points = np.array([board.rules.points_for(route.length) for route in board.routes], np.int64)
    earned = int(points[weights == 0].sum())

    prizes: Counter[tuple[int, int]] = Counter()
    for ticket in tickets.tolist():
        a, b = sorted(city[compiled.tickets[ticket]].tolist())
        if a == b:
            earned += board.tickets[ticket].points
        else:
            prizes[a, b] += board.tickets[ticket].points

    words = new_words(PROBLEM)
    problem = record_of(words, PROBLEM)
    problem["city_count"] = compiled.cities
    ids = _set_routes(problem, compiled.graph.routes, weights, points, city, trains)
    problem["trains"] = min(trains, int(weights[ids].sum()))
    if problem["trains"] > MAX_TRAINS:
        raise FastTTRError(f"best_network takes at most {MAX_TRAINS:,} trains, not {trains:,}")
    _set_tickets(problem, +prizes)
    _set_prices(problem, points[ids], weights[ids], sum(prizes.values()))
    return Problem(words, ids, earned)


def _set_routes(
    problem: ProblemRecord, routes: Ints, weights: Ints, points: Ints, city: Ints, trains: int
) -> Ints:
    """Keep one route of each length between two cities that the player has not joined directly."""
    pairs = [(min(a, b), max(a, b)) for a, b in routes[["city_a", "city_b"]].tolist()]
    mine = np.where(weights == 0, 0, FREE)  # As seat 0. What others close is in the weights.
    usable: dict[tuple[tuple[int, int], int], int] = {}
    for route, pair in enumerate(pairs):
        if 0 < weights[route] <= trains and blocking_twin(routes, mine, route, 0, False) == NO_TWIN:
            usable.setdefault((pair, int(weights[route])), route)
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


def _set_tickets(problem: ProblemRecord, prizes: Counter[tuple[int, int]]) -> None:
    problem["ticket_count"] = len(prizes)
    for ticket, (ends, points) in enumerate(prizes.most_common()):
        problem["tickets"][ticket] = (*ends, points)
        for city in ends:
            problem["tickets_at"][city, problem["tickets_at_count"][city]] = ticket
            problem["tickets_at_count"][city] += 1


def _set_prices(problem: ProblemRecord, points: Ints, lengths: Ints, prizes: int) -> None:
    """The points per car of the routes, where bounds bend; then steps up to all there is."""
    prices = sorted({0, *(SCALE * points // lengths).tolist()})
    while prices[-1] <= SCALE * (prizes + int(points.max(initial=0))):
        prices.append(max(int(prices[-1] * _PRICE_STEP), prices[-1] + SCALE // 8))
    problem["price_count"] = len(prices)
    problem["prices"][: len(prices)] = prices
