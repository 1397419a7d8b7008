"""Kernels that score rows of unchecked int8 owners.

An input has a row for each row of the result, or one for them all. Only the rows of the result
that start with PENDING are worked on, and those that were halted stay so. Each kernel returns
SCORED, HALTED or a fault, with the row of the fault.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, OTHER
from fastttr._board.graph import Graph
from fastttr._rules.longest import longest_path
from fastttr._rules.points import UNKNOWN, scoring_from
from fastttr._rules.scoring import gather, new_tally, score_table
from fastttr._rules.worth import SCORE, Scoring
from fastttr._runtime.compiler import hot, inlined, inner, kernel

SCORED, HALTED, BAD_OWNER, BAD_HOLDER, BAD_BUILDER, TOO_MANY_STATIONS, NO_POINTS, TOO_BIG = range(8)
PENDING = int(np.iinfo(np.int32).min)
MAX_SCORE = int(np.iinfo(np.int32).max)


@hot
@kernel
def longest_path_rows(graph: Graph, owners: Ints, paths: Ints, halt: Ints) -> tuple[int, int]:
    """Fill `paths` [n, players]."""
    tally, position = new_tally(graph, 0), np.empty(len(graph.routes), np.int8)
    players, outcome = paths.shape[1], SCORED
    for row in range(len(paths)):
        if paths[row, 0] != PENDING:
            continue
        if not _read_row(owners, row, players, OTHER, position):
            return BAD_OWNER, row
        for seat in range(players):
            routes = tally.routes[: gather(position, seat, tally.routes)]
            cars, is_exact = longest_path(graph, routes, tally.network, tally.group, halt)
            paths[row, seat] = cars
            if not is_exact:
                paths[row, 0], outcome = PENDING, HALTED
                break
    return outcome, 0


@hot
@kernel
def final_score_rows(
    graph: Graph,
    table: Ints,
    owners: Ints,
    ticket_owners: Ints,
    station_owners: Ints,
    passengers: Ints,
    totals: Ints,
    halt: Ints,
) -> tuple[int, int]:
    """Fill `totals` [n, players]. The `points_table` must have the points of every held ticket.

    `passengers` is [rows, players, colours], and is checked already.
    """
    tickets = ticket_owners.shape[1]
    scoring, tally = scoring_from(graph, tickets, table), new_tally(graph, tickets)
    players, outcome = totals.shape[1], SCORED
    scores = np.empty(players, SCORE)
    position = np.empty(len(graph.routes), np.int8)
    holders = np.empty(tickets, np.int8)
    builders = np.empty(len(graph.first_arc) - 1, np.int8)
    for row in range(len(totals)):
        if totals[row, 0] != PENDING:
            continue
        if not _read_row(owners, row, players, OTHER, position):
            return BAD_OWNER, row
        if not _read_row(ticket_owners, row, players, FREE, holders):
            return BAD_HOLDER, row
        if not _read_row(station_owners, row, players, FREE, builders):
            return BAD_BUILDER, row
        if _has_too_many_stations(scoring, builders, players):
            return TOO_MANY_STATIONS, row
        if _has_route_without_points(scoring, position):
            return NO_POINTS, row
        taken = passengers[min(row, len(passengers) - 1)]
        if not score_table(scoring, position, holders, builders, taken, scores, tally, halt):
            outcome = HALTED
            continue
        for seat in range(players):
            if abs(scores[seat].total) > MAX_SCORE:
                return TOO_BIG, row
            totals[row, seat] = scores[seat].total
    return outcome, 0


@inner
def _read_row(rows: Ints, row: int, players: int, also_allowed: int, copy: Ints) -> bool:
    """Copy a row, so that no other thread can change it once it is checked."""
    given, is_valid = rows[min(row, len(rows) - 1)], True
    for i in range(len(copy)):
        owner = copy[i] = given[i]
        is_valid &= ((owner >= FREE) & (owner < players)) | (owner == also_allowed)
    return is_valid


@inlined
def _has_too_many_stations(scoring: Scoring, builders: Ints, players: int) -> bool:
    for seat in range(players):
        built = 0
        for city in range(len(builders)):
            built += builders[city] == seat
        if built > scoring.bonuses[0].stations:
            return True
    return False


@inlined
def _has_route_without_points(scoring: Scoring, owners: Ints) -> bool:
    found = False
    for route in range(len(owners)):
        is_scored = (owners[route] != FREE) & (owners[route] != OTHER)
        found |= is_scored & (scoring.route_points[route] == UNKNOWN)
    return found
