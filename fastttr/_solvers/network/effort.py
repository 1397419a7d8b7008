"""What a plan's routes cost together, beyond what each costs alone: cards and stations.

To the search, an opponent's route that a station could borrow is a route that takes no trains.
"""

from collections.abc import Sequence

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._rules.lacking import cards_lacking
from fastttr._rules.paying import Price
from fastttr._runtime.compiler import inner, kernel, separate
from fastttr._runtime.intrinsics import NONE, bit, has
from fastttr._solvers.network.problem import (
    CLAIMED,
    NOTHING,
    REFUSED,
    ROUTE_SLOTS,
    UNDECIDED,
    EffortRecord,
    LaneRecord,
    NodeRecord,
    ProblemRecord,
    SpentRecord,
)


@kernel
def missing_alone(prices: Sequence[Price], hand: Ints) -> Ints:
    """The cards that each route lacks, if it has the whole hand."""
    missing, routes = np.empty(len(prices), np.int64), np.arange(len(prices))
    for route in range(len(prices)):
        missing[route] = cards_lacking(prices, routes[route : route + 1], hand)
    return missing


@kernel
def missing_together(prices: Sequence[Price], hand: Ints) -> int:
    return cards_lacking(prices, np.arange(len(prices)), hand)


@separate
@inner
def count_spent(problem: ProblemRecord, lane: LaneRecord, states: Ints) -> bool:
    """Fill `lane.spent` for the claimed routes. False if they cannot all be had."""
    effort, spent = problem.effort, lane.spent
    claims = charged = 0
    spent.cars = spent.cards = spent.borrowings = 0
    for route in range(problem.route_count):
        if states[route] == CLAIMED and problem.length[route]:
            spent.paid[claims] = route
            spent.cars += problem.length[route]
            claims += 1
        elif states[route] == CLAIMED:
            spent.borrowed[spent.borrowings] = route
            spent.borrowings += 1
            charged += effort.cards[route] > 0
    spent.stations = _place_stations(effort, spent)
    if spent.stations == NOTHING:
        return False
    for station in range(spent.stations):
        spent.paid[claims + station] = ROUTE_SLOTS + station
    spent.claims = claims + spent.stations
    for i in range(spent.claims):
        spent.cards += effort.prices[spent.paid[i]].length
    spent.missing = cards_lacking(effort.prices, spent.paid[: spent.claims], effort.hand[:])
    spent.on_stations = effort.station_rate * (spent.stations - charged)
    if effort.has_allowance:
        return spent.claims <= effort.claims_allowed and spent.missing <= effort.missing_allowed
    return True


@inner
def _place_stations(effort: EffortRecord, spent: SpentRecord) -> int:
    """Give each borrowed route a station of its own. Returns the fewest new ones, or NOTHING."""
    if spent.borrowings > effort.stations:
        return NOTHING
    fewest = effort.stations_left + 1
    for sides in range(1 << spent.borrowings):
        used, new = NONE, 0
        for i in range(spent.borrowings):
            city = effort.ends[spent.borrowed[i], sides >> i & 1]
            new += effort.stations + 1 if has(used, city) else effort.to_build[city]
            used |= bit(city)
        if new < fewest:
            fewest, spent.sides = new, sides
    return fewest if fewest <= effort.stations_left else NOTHING


@inner
def refuse_more_stations(problem: ProblemRecord, lane: LaneRecord) -> None:
    """Once all are built, only those that stood before can borrow anything else."""
    if lane.spent.stations == problem.effort.stations_left:
        for route in range(problem.route_count):
            needs_one = problem.length[route] == 0 and problem.effort.cards[route] > 0
            if needs_one and lane.node.routes[route] == UNDECIDED:
                lane.node.routes[route] = REFUSED


@inner
def refuse_dearer(problem: ProblemRecord, node: NodeRecord, margin: int) -> None:
    """Once its tickets are complete, a network can add only routes that cost less than it gains."""
    effort = problem.effort
    for route in range(problem.route_count):
        cost = effort.card_rate * effort.missing[route] - problem.routes[route].points
        if node.routes[route] == UNDECIDED and (cost >= margin or problem.length[route] == 0):
            node.routes[route] = REFUSED


@inner
def joint_cost(effort: EffortRecord, spent: SpentRecord, pools_cards: int) -> int:
    """With `pools_cards`, any card pays for anything, and each one left over is a gain."""
    missing = spent.cards - effort.hand_size if pools_cards else spent.missing
    return spent.on_stations + effort.card_rate * missing


@inner
def unused_allowance(problem: ProblemRecord, spent: SpentRecord) -> int:
    """Networks that all pay for the whole allowance rank by their scores alone."""
    effort = problem.effort
    cost = effort.car_rate * (problem.trains - spent.cars)
    cost += effort.claim_rate * (effort.claims_allowed - spent.claims)
    cost += effort.card_rate * (effort.missing_allowed - spent.missing)
    return cost * effort.has_allowance
