"""The quickest network for each way to keep a draw, with the cards in hand and with stations."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, LOCOMOTIVE, NO_TICKET, OTHER, UNREACHABLE
from fastttr._graph.dijkstra import nearest_pair
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.greedy_forest import good_network
from fastttr._graph.networks import network_rows
from fastttr._graph.programs import Programs
from fastttr._graph.tree_draws import tree_draw_costs
from fastttr._graph.weights import CLOSED, Batch, row_of, weigh_row
from fastttr._rules.paying import ANY_COLOR, Price, colored_spaces, required_colored
from fastttr._rules.scoring import gather
from fastttr._rules.worth import Scoring
from fastttr._runtime.compiler import allocating, inlined, inner, separate
from fastttr._runtime.halting import halted
from fastttr._values.map_rules import claim_worth, is_unlearned
from fastttr._values.model import Model, SeatRecord
from fastttr._values.pace import turns_for
from fastttr._values.stations import IDLE, lend_routes, place_stations, stations_left

TURN = 4
"""Prices count in these fractions of a turn, so that a network's price fits a byte."""
ME = 0
"""My seat in a plan's position."""
_HELD_CARD = 0.8
"""How much a card in hand counts for, since other routes may want it too."""
_STATION_TURNS = 5
"""For the points that a station gives up, and that a route would have scored."""
_POINTS_PER_TURN = 3.0
_LONGEST_PRICED = 100
_STARTS = 2


class Plans(NamedTuple):
    """For each row, or for each way of each row."""

    positions: Batch
    """They are priced in turns. An opponent's route is free there if a station could borrow it."""
    sites: Ints
    cars: Ints
    """The fewest, as `draw_costs` gives them. PAST_THE_LIMIT where that is not known."""
    routes: Ints
    """Marks the routes to claim or to borrow."""


@allocating
def make_plans(
    model: Model,
    scoring: Scoring,
    batch: Batch,
    stations: Ints,
    seats: NDArray[Any],
    draws: Ints,
    held: Ints,
    halt: Ints,
) -> Plans:
    programs, graph = model.programs, model.programs.graph
    rows, ways = len(seats), 1 << draws.shape[1]
    batch, sites = lend_routes(scoring, batch, stations, seats, held)
    owners = np.empty((rows, len(graph.routes)), np.int8)
    prices, weights = np.empty(owners.shape, np.int32), np.empty(len(graph.routes), np.int64)
    for row in range(rows):
        weigh_row(graph, batch, row, weights)
        mine = sites[row_of(sites, row)]
        _price(model, scoring, batch, row, weights, mine, seats[row], owners[row], prices[row])
    priced = Batch(owners, np.zeros(1, np.int8), False, prices, False)
    cars, turns = np.empty((rows, ways), np.int32), np.empty((rows, ways), np.int32)
    routes = np.zeros((rows * ways, len(graph.routes)), np.bool_)
    if programs.trees.cells:
        tree_draw_costs(programs, batch, draws, held, cars, routes[:0], halt)
        tree_draw_costs(programs, priced, draws, held, turns, routes, halt)
    for row in range(0 if halted(halt) else rows):
        if not programs.trees.cells or PAST_THE_LIMIT in (cars[row, 0], turns[row, 0]):
            for way in range(ways):
                cars[row, way] = PAST_THE_LIMIT
            hand, draw = held[row_of(held, row)], draws[row_of(draws, row)]
            _plan_roughly(programs, priced, row, draw, hand, routes[row * ways :], halt)
    plans = Plans(priced, sites, cars, routes)
    if not halted(halt):
        _plan_by_cars(programs, scoring, batch, seats, draws, held, plans, halt)
    return plans


@inner
def _price(
    model: Model,
    scoring: Scoring,
    batch: Batch,
    row: int,
    cars: Ints,
    sites: Ints,
    seat: SeatRecord,
    owners: Ints,
    prices: Ints,
) -> None:
    real = batch.owners[row_of(batch.owners, row)]
    largest, left = 0, stations_left(scoring, sites)
    for color in range(LOCOMOTIVE):
        largest = max(largest, seat.cards[color])
    next_station = turns_for(1, scoring.bonuses[0].stations - left + 1) + _STATION_TURNS
    for route in range(len(cars)):
        price = model.prices[route]
        pile = largest if price.color == ANY_COLOR else max(0, seat.cards[price.color])
        owners[route], prices[route] = FREE if cars[route] else ME, turn_price(price, pile)
        if is_unlearned(scoring):
            saved = int(TURN * claim_worth(seat, route) / _POINTS_PER_TURN)
            prices[route] = max(TURN // 2, min(prices[route] - saved, 3 * prices[route]))
        if cars[route] == CLOSED:
            ends = scoring.graph.routes[route]
            has_station = IDLE in (sites[ends.city_a], sites[ends.city_b])
            can_borrow = real[route] != FREE and (has_station or left > 0)
            owners[route] = FREE if can_borrow and scoring.bonuses[0].stations else OTHER
            prices[route] = 1 if has_station else int(TURN * next_station)


@inlined
def turn_price(price: Price, pile: int) -> int:
    """To claim a route, and to draw the cards for it beside a `pile` that suits it."""
    cards = min(price.length, _LONGEST_PRICED) - _HELD_CARD * min(pile, colored_spaces(price))
    # A card of just one kind is harder to find.
    cards += 0.5 * min(price.ferry + required_colored(price), _LONGEST_PRICED)
    return max(TURN, int(TURN * turns_for(1, cards) + 0.5))  # type: ignore[arg-type]


@allocating
def _plan_by_cars(
    programs: Programs,
    scoring: Scoring,
    batch: Batch,
    seats: NDArray[Any],
    draws: Ints,
    held: Ints,
    plans: Plans,
    halt: Ints,
) -> None:
    """Where the quickest network takes too many trains or stations, take the one of fewest cars."""
    graph, ways = programs.graph, plans.cars.shape[1]
    listed = np.empty(len(graph.routes) + 1, np.int64)
    placed = np.empty(plans.sites.shape[1], np.int8)
    again, count = np.empty(len(plans.routes), np.int64), 0
    for row in range(len(seats)):
        real, me = batch.owners[row_of(batch.owners, row)], batch.seats[row_of(batch.seats, row)]
        sites, trains = plans.sites[row_of(plans.sites, row)], seats[row].trains[me]
        for way in range(ways):
            if not 0 <= plans.cars[row, way] < UNREACHABLE:
                continue
            routes, cars, new = listed[: gather(plans.routes[row * ways + way], 1, listed)], 0, 0
            for i in range(len(routes)):
                cars += graph.routes[routes[i]].length * (real[routes[i]] == FREE)
            if scoring.bonuses[0].stations:
                new = place_stations(graph, real, routes, sites, placed)
                new -= stations_left(scoring, sites)
            again[count] = row * ways + way
            count += new > 0 or cars > trains >= plans.cars[row, way]
    if count == 0:
        return
    owners, players = np.empty((count, len(graph.routes)), np.int8), np.empty(count, np.int8)
    hands = np.empty((count, held.shape[1] + draws.shape[1]), np.int64)
    for i in range(count):
        row, way = again[i] // ways, again[i] % ways
        for route in range(len(graph.routes)):
            owners[i, route] = batch.owners[row_of(batch.owners, row), route]
        players[i] = batch.seats[row_of(batch.seats, row)]
        list_hand(held[row_of(held, row)], draws[row_of(draws, row)], way, hands[i])
    cheapest = np.zeros(owners.shape, np.bool_)
    plain = Batch(owners, players, batch.close_twins, batch.prices, batch.fits_bytes)
    network_rows(programs, plain, hands, cheapest, halt)
    for i in range(count):
        for route in range(len(graph.routes)):
            plans.routes[again[i], route] = cheapest[i, route]


@inner
def list_hand(held: Ints, draw: Ints, way: int, hand: Ints) -> None:
    """The held tickets and then the draw, with NO_TICKET for those that are not kept."""
    for i in range(len(held)):
        hand[i] = held[i]
    for i in range(len(draw)):
        hand[len(held) + i] = draw[i] if way >> i & 1 else NO_TICKET


@separate
@allocating
def _plan_roughly(
    programs: Programs, priced: Batch, row: int, draw: Ints, held: Ints, routes: Ints, halt: Ints
) -> None:
    """Good networks, for a board or a hand that is too big for exact ones."""
    graph, ends, weights = programs.graph, programs.ends, np.empty(routes.shape[1], np.int64)
    weigh_row(graph, priced, row, weights)
    hand, pairs = (
        np.empty(len(held) + len(draw), np.int64),
        np.empty((2, len(held) + len(draw), 2), np.int32),
    )
    list_hand(held, draw, (1 << len(draw)) - 1, hand)
    for i in range(len(hand)):
        if hand[i] != NO_TICKET and not halted(halt):
            a, b = ends.of_ticket[hand[i], 0], ends.of_ticket[hand[i], 1]
            starts = ends.cities[ends.first_city[a] : ends.first_city[a + 1]].copy()
            finishes = ends.cities[ends.first_city[b] : ends.first_city[b + 1]].copy()
            pairs[0, i, 0], pairs[0, i, 1] = nearest_pair(graph, weights, starts, finishes)
    for way in range(1 << len(draw)):
        if halted(halt):
            return
        list_hand(held, draw, way, hand)
        count = 0
        for i in range(len(hand)):
            pairs[1, count, 0], pairs[1, count, 1] = pairs[0, i, 0], pairs[0, i, 1]
            count += hand[i] != NO_TICKET
        good_network(graph, weights, pairs[1, :count], _STARTS, routes[way], halt)
        for route in range(len(weights)):
            routes[way, route] &= weights[route] > 0
