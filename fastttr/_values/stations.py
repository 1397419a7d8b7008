"""A seat's stations, for its plans: those that its tickets need already, and those to build.

A row of *sites* has an entry for each city: FREE, OTHER, or the seat's own IDLE or LENDING station.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE, MAX_SEATS, NO_TICKET, OTHER
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._graph.weights import Batch, row_of
from fastttr._rules.scoring import QUICKLY, new_tally, score_table
from fastttr._rules.worth import SCORE, Scoring
from fastttr._runtime.compiler import allocating, inlined, inner

IDLE, LENDING = range(2)
_NO_SITE = MAX_SEATS + 1
"""More stations than a seat can have."""


@allocating
def lend_routes(
    scoring: Scoring, batch: Batch, stations: Ints, seats: NDArray[Any], held: Ints
) -> tuple[Batch, Ints]:
    """The positions with each route that a held ticket borrows as the seat's own, and the sites."""
    if not scoring.bonuses[0].stations:
        return batch, np.full((1, stations.shape[1]), FREE, np.int8)
    owners = np.empty((len(seats), batch.owners.shape[1]), np.int8)
    sites, deck = np.empty((len(seats), stations.shape[1]), np.int8), len(scoring.ticket_points)
    holders, scores = np.full(deck, FREE, np.int8), np.empty(MAX_SEATS, SCORE)
    tally, quickly = new_tally(scoring.graph, deck), QUICKLY.copy()
    for row in range(len(seats)):
        real, me = batch.owners[row_of(batch.owners, row)], batch.seats[row_of(batch.seats, row)]
        built, hand = stations[row_of(stations, row)], held[row_of(held, row)]
        for route in range(len(real)):
            owners[row, route] = real[route]
        for city in range(len(built)):
            sites[row, city] = IDLE if built[city] == me else FREE if built[city] == FREE else OTHER
        if stations_left(scoring, sites[row]) == scoring.bonuses[0].stations:
            continue
        hold(hand, me, holders)
        taken = seats[row].holdings[:]
        score_table(scoring, real, holders, built, taken, scores[: me + 1], tally, quickly)
        hold(hand, FREE, holders)
        for city in range(len(built)):
            if built[city] == me and tally.borrowed[city] != NO_ROUTE:
                owners[row, tally.borrowed[city]], sites[row, city] = me, LENDING
    return Batch(owners, batch.seats, batch.close_twins, batch.prices, batch.fits_bytes), sites


@inlined
def hold(hand: Ints, seat: int, holders: Ints) -> None:
    for i in range(len(hand)):
        if hand[i] != NO_TICKET:
            holders[hand[i]] = seat


@inner
def stations_left(scoring: Scoring, sites: Ints) -> int:
    built = 0
    for city in range(len(sites) if scoring.bonuses[0].stations else 0):
        built += sites[city] in (IDLE, LENDING)
    return int(scoring.bonuses[0].stations - built)


@inner
def place_stations(graph: Graph, owners: Ints, plan: Ints, sites: Ints, placed: Ints) -> int:
    """Fill `placed` with the sites once each claimed route of a plan has a station to lend it.

    Returns how many new stations that takes.
    """
    new = 0
    for city in range(len(sites)):
        placed[city] = sites[city]
    for i in range(len(plan)):
        if owners[plan[i]] != FREE:
            a, b = graph.routes[plan[i]].city_a, graph.routes[plan[i]].city_b
            city = b if placed[b] == IDLE or placed[a] not in (IDLE, FREE) else a
            if placed[city] in (IDLE, FREE):
                new, placed[city] = new + (placed[city] == FREE), LENDING
            else:
                new += _NO_SITE
    return new
