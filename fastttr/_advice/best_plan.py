"""Which network to plan for: the searches that a plan takes, and a rough answer beyond them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from fastttr._advice.clock import is_last_round
from fastttr._advice.map_rules import barred_in_last_turn, claim_worths
from fastttr._advice.plan_points import Scorer
from fastttr._advice.reach import Reach
from fastttr._base.arrays import Ints
from fastttr._board.cards import hand_of
from fastttr._board.constants import CARD_KINDS, NO_TICKET
from fastttr._board.names import City
from fastttr._board.pieces import Ticket
from fastttr._graph.programs import programs_of
from fastttr._queries.draws import draw_bounds
from fastttr._queries.networks import cheapest_network, good_routes, network_routes
from fastttr._queries.stations import place_stations
from fastttr._solvers.network.planning import (
    CARD_RATE,
    POINT,
    Found,
    Search,
    Table,
    TooBigError,
)
from fastttr._solvers.objective import Groups, Objective, objective_on

WORK = 6_000_000
"""What the searches for a plan may do. It takes about 20 ms."""
_KEEN = 3
"""How many times its points an open ticket loses, so that one that hardly pays is completed."""
_TRIES = 3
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
    table = Table(reach.board, view._owners, weights, reach.trains, hand, reach.sites)
    is_last = is_last_round(view)
    if view.board._map_rules:
        barred = barred_in_last_turn(view) if is_last else view._barred(view.seat)
        table = replace(table, by_rules=claim_worths(view, is_last), barred=barred)
        table = replace(table, set_size=view._set_size(view.seat))
    if not is_last:
        return table
    any_number = max(reach.trains, reach.board.rules.stations)
    return replace(table, at_face_value=True, may_lack=any_number if view.cards is None else 0)


def objective_of(reach: Reach, tickets: Sequence[int]) -> Objective:
    return objective_on(reach.board, [reach.board.tickets[i] for i in tickets])


def best_plan(reach: Reach, table: Table) -> Found:
    try:
        if table.may_lack is not None:
            return Search(table, objective_of(reach, reach.held)).best(WORK)
        return _checked_plan(reach, table)
    except TooBigError:
        return Found(rough_plan(reach, table, reach.held), False)


def _checked_plan(reach: Reach, table: Table) -> Found:
    """If the same effort would score more without some tickets, it plans again without them."""
    objective, aims = objective_of(reach, reach.held), reach.held
    scorer, at_face_value = Scorer(table, objective), table.changed(at_face_value=True)
    undone = scorer.completed(()).count(None)
    is_large = undone >= _MANY_TICKETS
    # The rest of a long plan takes longer, so less time is left to search.
    work = WORK * 2 // 3 if undone >= _FEW_TICKETS or objective.mandala else WORK
    for _ in range(_TRIES):
        search = Search(table, objective_of(reach, aims), _KEEN)
        start = _cheapest_that_fits(reach, table, aims) if is_large else ()
        routes = _preferred(table, objective_of(reach, aims), search, start, work * 3 // 5)
        work -= search.work_done
        check = Search(at_face_value, objective)
        rival = check.outdo(routes, work)
        work -= check.work_done
        before, after = scorer.completed(routes), scorer.completed(rival.routes)
        scores = zip(reach.held, before, after, strict=True)
        dropped = {ticket for ticket, was, now in scores if was is not None and now is None}
        if not dropped or work <= 0:
            break
        aims = [ticket for ticket in aims if ticket not in dropped]
    return rival


def _preferred(
    table: Table, objective: Objective, search: Search, start: Sequence[int], work: int
) -> tuple[int, ...]:
    if objective.mandala:
        plain = Search(table, replace(objective, mandala=()), _KEEN).best(work // 6, start).routes
        return search.best(work // 6, search.with_loops(work * 2 // 3, plain)).routes
    return search.best(work, start).routes


def rough_plan(reach: Reach, table: Table, held: Sequence[int]) -> tuple[int, ...]:
    """`_cheapest_that_fits`, and then stations for the tickets that it leaves undone."""
    if table.may_lack is not None:
        return _best_claim(table, objective_of(reach, held))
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


def _best_claim(table: Table, objective: Objective) -> tuple[int, ...]:
    """The one route that scores most, with the tickets that it completes."""
    gains, labels = table.gains.copy(), np.sort(table.groups_with(())[table.ends])
    for goal in objective.goals(table.joined(()), None, losses=1):
        if not goal.needs_all:
            joins = [
                gain * (labels == sorted(map(table.board.city_id, pair))).all(axis=1)
                for *pair, gain in goal.pairs
            ]
            gains += np.max(joins, axis=0)
    return (int(np.where(table.claimable, gains, -1).argmax()),) if table.claimable.any() else ()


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


def are_networks_exact(reach: Reach, hands: Ints) -> bool:
    """Not for large hands on a board where exact networks are slow."""
    is_small = (hands != NO_TICKET).sum(axis=1).max() <= _FEW_TICKETS
    return bool(is_small or programs_of(reach.board._compiled).with_trees.trees.cells)


def shortest_networks(reach: Reach, hands: Ints, positions: Ints) -> list[list[int]]:
    """For each row. See `are_networks_exact`."""
    if are_networks_exact(reach, hands):
        networks = network_routes(reach.board, None, reach.at(positions, hands), threads=1)
        return [np.flatnonzero(network).tolist() for network in networks]
    return [
        good_routes(reach.board._compiled, weights, weights, hand[hand != NO_TICKET]).tolist()
        for hand, weights in zip(hands, map(reach.weights, positions), strict=True)
    ]


def _cars_for(reach: Reach, hands: Ints, positions: Ints) -> Ints:
    if are_networks_exact(reach, hands):
        return draw_bounds(reach.board, [], reach.at(positions, hands), threads=1).costs[:, 0]
    cars = reach.board._compiled.graph.routes["length"]
    return np.array([cars[routes].sum() for routes in shortest_networks(reach, hands, positions)])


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
        cars = _cars_for(reach, hands, positions[rows].repeat(len(ways), axis=0))
        cars = cars.reshape(len(rows), -1)
        is_short, fits = cars[:, 0] > trains, cars[:, 1:] <= trains
        waste = np.where(is_open, (cars[:, :1] - cars[:, 1:] + 0.5) / (points + 0.5), -np.inf)
        lowest = np.where(fits, points, np.inf).argmin(axis=1)
        shed = np.where(fits.any(axis=1), lowest, waste.argmax(axis=1))
        kept[rows[is_short], shed[is_short]] = False
        rows = rows[is_short & ~fits.any(axis=1)]
    return kept
