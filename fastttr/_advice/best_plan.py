"""Which network to plan for: the searches that a plan takes, and a rough answer beyond them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from fastttr._advice.reach import Reach
from fastttr._base.arrays import Ints
from fastttr._board.cards import hand_of
from fastttr._board.constants import CARD_KINDS, NO_TICKET
from fastttr._board.names import City
from fastttr._board.pieces import Ticket
from fastttr._graph.programs import programs_of
from fastttr._queries.draws import draw_bounds
from fastttr._queries.networks import cheapest_network, good_routes
from fastttr._queries.stations import place_stations
from fastttr._solvers.network.planning import (
    CARD_RATE,
    POINT,
    Found,
    Search,
    Table,
    TooBigError,
    completed,
)
from fastttr._solvers.objective import Groups, Objective, objective_on

WORK = 7_000_000
"""What the main search may do. It takes about 25 ms."""
_KEEN = 8
"""How many times its points an open ticket loses, in a search that is keen to complete it."""
_MANY_TICKETS = 7
"""From so many on, the search needs a good network to start from."""
_FEW_TICKETS = 5
_MOST_GROUPS = 9
"""Exact networks for more groups of tickets take too long for a start."""
_DEAREST = 1000


def table_of(reach: Reach) -> Table:
    """Cards that I have not named count as none."""
    view = reach.view
    hand = hand_of(view.cards) if view.cards else np.zeros(CARD_KINDS, np.int64)
    weights = reach.weights(view._owners)
    return Table(reach.board, view._owners, weights, reach.trains, hand, reach.sites)


def objective_of(reach: Reach, tickets: Sequence[int]) -> Objective:
    return objective_on(reach.board, [reach.board.tickets[i] for i in tickets])


def best_plan(reach: Reach, table: Table) -> Found:
    objective = objective_of(reach, reach.held)
    try:
        search = Search(table, objective)
    except TooBigError:
        return Found(rough_plan(reach, table, reach.held), False)
    is_large = completed(table, objective, ()).count(None) >= _MANY_TICKETS
    start = _cheapest_that_fits(reach, table, reach.held) if is_large else ()
    work = WORK * 2 // 3 if is_large else WORK
    if objective.mandala:
        plain = Search(table, replace(objective, mandala=())).best(work // 12, start).routes
        found = search.best(work // 12, search.with_loops(work * 2 // 5, plain))
    else:
        found = search.best(work, start)
    return _with_more_tickets(table, objective, search, found) if found.is_proven else found


def _with_more_tickets(table: Table, objective: Objective, search: Search, best: Found) -> Found:
    """A ticket that hardly pays is still completed, unless other routes would score more."""
    undone = completed(table, objective, best.routes).count(None)
    if not undone:
        return best
    keen = Search(table, objective, _KEEN).best(WORK // 12, best.routes).routes
    if completed(table, objective, keen).count(None) >= undone:
        return best
    rival = search.outdo(keen, WORK // 6)
    return rival if rival == Found(keen, is_proven=True) else best


def rough_plan(reach: Reach, table: Table, held: Sequence[int]) -> tuple[int, ...]:
    """`_cheapest_that_fits`, and then stations for the tickets that it leaves undone."""
    board, position = table.board, table.owners.copy()
    routes = list(_cheapest_that_fits(reach, table, held))
    for ticket in sorted(held, key=lambda t: -board.tickets[t].points):
        position[routes] = reach.view.seat
        spare = table.trains - int(table.weights[routes].clip(0).sum())
        way = reach.station_paths(position).for_ticket(board.tickets[ticket], spare)
        if way is None or way.cars > spare:
            continue
        with_way = position.copy()
        with_way[list(way.borrows.values())] = reach.view.seat
        more = [*routes, *way.borrows.values(), *reach.path(ticket, with_way).to_claim]
        borrowed = [route for route in more if table.weights[route] < 0]
        if place_stations(board, table.sites, borrowed) is not None:
            routes = more
    return tuple(routes)


def _cheapest_that_fits(reach: Reach, table: Table, held: Sequence[int]) -> tuple[int, ...]:
    """The cheapest network at the plan's rates, or else in cars, for the tickets that fit."""
    tickets, joined = sorted(held, key=lambda t: -table.board.tickets[t].points), table.joined(())
    while _count_groups([table.board.tickets[t] for t in tickets], joined) > _MOST_GROUPS:
        tickets.pop()
    tickets = list(compress(tickets, fitting(reach, tickets, table.owners[np.newaxis])[0]))
    prices = np.where(table.claimable, CARD_RATE * table.missing - table.worth, POINT)
    mine = reach.at(table.owners)
    for weights in ((1 + prices // CARD_RATE).clip(max=_DEAREST), None):
        network = cheapest_network(table.board, tickets, mine, allow_bound=True, weights=weights)
        if table.weights[list(network.routes)].sum() <= table.trains:
            return network.routes
    return ()


def _count_groups(tickets: list[Ticket], joined: Groups) -> int:
    """Of the open tickets, where those that meet are one group."""
    groups: list[set[City]] = []
    for ticket in tickets:
        start, end, _ = ticket.choices[0]
        cities = {joined[start], joined[end]}
        if len(cities) > 1:
            met = cities.union(*(group for group in groups if group & cities))
            groups = [met, *(group for group in groups if not group & cities)]
    return len(groups)


def cars_for(reach: Reach, hands: Ints, positions: Ints) -> Ints:
    """For each row. Upper bounds, for large hands on a board where exact networks are slow."""
    compiled = reach.board._compiled
    is_small = (hands != NO_TICKET).sum(axis=1).max() <= _FEW_TICKETS
    if is_small or programs_of(compiled).with_trees.trees.cells:
        return draw_bounds(reach.board, [], reach.at(positions, hands), threads=1).costs[:, 0]
    cars = []
    for hand, weights in zip(hands, map(reach.weights, positions), strict=True):
        routes = good_routes(compiled, weights, weights, hand[hand != NO_TICKET])
        cars.append(weights[routes].sum())
    return np.array(cars)


def fitting(reach: Reach, tickets: Sequence[int], positions: Ints) -> Ints:
    """[positions, tickets]: those to go on with, so that my trains suffice without stations.

    It sheds the lowest ticket that makes the rest fit or, while none does, the one that earns
    least for the cars that it adds.
    """
    ids, points, trains = np.array(tickets, np.int64), reach.points(tickets), reach.trains
    alone = reach.cars(tickets, positions)
    kept, rows = alone <= trains, np.arange(len(positions) if tickets else 0)
    # The first way leaves out no ticket, and each other way leaves out one.
    ways = ~np.eye(len(ids) + 1, len(ids), -1, np.bool_)
    while len(rows):
        is_open = kept[rows] & (alone[rows] > 0)
        hands = np.where(is_open[:, np.newaxis] & ways, ids, NO_TICKET).reshape(-1, len(ids))
        cars = cars_for(reach, hands, positions[rows].repeat(len(ways), axis=0))
        cars = cars.reshape(len(rows), -1)
        is_short, fits = cars[:, 0] > trains, cars[:, 1:] <= trains
        waste = np.where(is_open, (cars[:, :1] - cars[:, 1:] + 0.5) / (points + 0.5), -np.inf)
        lowest = np.where(fits, points, np.inf).argmin(axis=1)
        shed = np.where(fits.any(axis=1), lowest, waste.argmax(axis=1))
        kept[rows[is_short], shed[is_short]] = False
        rows = rows[is_short & ~fits.any(axis=1)]
    return kept
