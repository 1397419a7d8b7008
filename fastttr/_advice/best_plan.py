"""Which network to plan for: the searches that a plan takes, and a rough answer beyond them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fastttr._advice.reach import Reach
from fastttr._base.arrays import Ints
from fastttr._board.cards import hand_of
from fastttr._board.constants import CARD_KINDS, MAX_ENDPOINTS
from fastttr._queries.choices import choose_tickets
from fastttr._queries.draws import draw_bounds
from fastttr._queries.networks import cheapest_network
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
from fastttr._solvers.objective import Objective, objective_on

WORK = 7_000_000
"""What the main search may do. It takes about 25 ms."""
_KEEN = 8
"""How many times its points an open ticket loses, in a search that is keen to complete it."""
_MAX_CHOICE = MAX_ENDPOINTS // 2
"""The most tickets whose every subset is sure to be within the exact limit."""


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
    if objective.mandala:
        plain = Search(table, replace(objective, mandala=())).best(WORK // 12).routes
        found = search.best(WORK // 6, search.with_loops(WORK // 2, plain))
    else:
        found = search.best(WORK)
    return _with_more_tickets(table, objective, search, found) if found.is_proven else found


def _with_more_tickets(table: Table, objective: Objective, search: Search, best: Found) -> Found:
    """A ticket that hardly pays is still completed, unless other routes would score more."""
    undone = completed(table, objective, best.routes).count(None)
    if not undone:
        return best
    keen = Search(table, objective, _KEEN).best(WORK // 8, best.routes).routes
    if completed(table, objective, keen).count(None) >= undone:
        return best
    rival = search.outdo(keen, WORK // 4)
    return rival if rival == Found(keen, is_proven=True) else best


def rough_plan(reach: Reach, table: Table, held: Sequence[int]) -> tuple[int, ...]:
    """The cheapest network for the tickets that fit the trains, and then stations for the rest."""
    board, position = table.board, table.owners.copy()
    alone = reach.cars(held, position)
    tickets = [t for t, cars in zip(held, alone, strict=True) if 0 < cars <= table.trains]
    tickets = _within_trains(reach, tickets, position)
    prices = np.where(table.claimable, CARD_RATE * table.missing - table.worth, POINT)
    for weights in ((1 + prices // CARD_RATE).clip(max=1000), None):
        network = cheapest_network(
            board, tickets, reach.at(position), allow_bound=True, weights=weights
        )
        routes = list(network.routes)
        if table.weights[routes].sum() <= table.trains:
            break
    for ticket in sorted({*held} - {*tickets}, key=lambda t: -board.tickets[t].points):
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


def _within_trains(reach: Reach, tickets: list[int], position: Ints) -> list[int]:
    def cars_of(hands: list[list[int]]) -> Ints:
        return draw_bounds(reach.board, [], reach.at(position, hands), threads=1).costs[:, 0]

    cars = cars_of([tickets])[0] if tickets else 0
    while len(tickets) > _MAX_CHOICE and cars > reach.trains:
        # Too many to try every subset: shed the ticket that earns least for the cars it adds.
        hands = [tickets[:i] + tickets[i + 1 :] for i in range(len(tickets))]
        rest = cars_of(hands)
        worst = int(((cars - rest + 0.5) / (reach.points(tickets) + 0.5)).argmax())
        tickets, cars = hands[worst], rest[worst]
    if cars <= reach.trains:
        return tickets
    best = choose_tickets(reach.board, tickets, reach.at(position), threads=1, trains=reach.trains)
    return [ticket for ticket, builds in zip(tickets, best.build, strict=True) if builds]
