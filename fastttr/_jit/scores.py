"""Scoring, one position at a time.

Arrays are one-dimensional, of any signed integer type. Bad values raise `FastTTRError`.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.constants import FREE, OTHER
from fastttr._board.graph import Graph
from fastttr._jit.tables import Tables, graph_in
from fastttr._kernels.dijkstra import EVERY_CITY, FAR, new_search, search_from
from fastttr._rules.measures import PASSENGER_KINDS
from fastttr._rules.points import UNKNOWN
from fastttr._rules.score_rows import (
    BAD_BUILDER,
    BAD_HOLDER,
    BAD_OWNER,
    NO_POINTS,
    PENDING,
    TOO_BIG,
    TOO_MANY_STATIONS,
    final_score_rows,
    longest_path_rows,
)
from fastttr._runtime.compiler import allocating, exported, inner, kernel
from fastttr._runtime.halting import never_halt

_MOST_PASSENGERS = np.iinfo(np.int8).max


@exported
@kernel
def longest_paths(tables: Tables, owners: Ints, players: int) -> NDArray[np.int32]:
    """As `fastttr.longest_paths`, for one position.

    Parameters
    ----------
    tables : Tables
        From `jit.tables`.
    owners : integers [routes]
        FREE, a seat or OTHER for each route.
    players : int
        The seats at the table.

    Returns
    -------
    int32[players]

    Raises
    ------
    FastTTRError
        For a value that is out of range, or an array of the wrong shape.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> owners[usa.route_id("Denver", "Santa Fe")] = 1
    >>> jit.longest_paths(tables, owners, 2).tolist()
    [0, 2]
    """
    paths = _new_result(tables, len(owners), players)
    _raise_for(longest_path_rows(graph_in(tables), _as_row(owners), paths, never_halt())[0])
    return paths[0]  # type: ignore[no-any-return]


@exported
@kernel
def final_scores(
    tables: Tables,
    owners: Ints,
    ticket_owners: Ints,
    players: int,
    station_owners: Ints | None = None,
    passengers: Ints | None = None,
) -> NDArray[np.int32]:
    """As `fastttr.final_scores`, for one position.

    Parameters
    ----------
    tables : Tables
        From `jit.tables`.
    owners : integers [routes]
        FREE, a seat or OTHER for each route.
    players : int
        The seats at the table.
    ticket_owners, station_owners : integers [tickets] and [cities]
        FREE or a seat for each. Without `station_owners`, no station is built.
    passengers : integers [players, 6], optional
        The passengers that each seat has taken, by colour. A board with passengers needs them.

    Returns
    -------
    int32[players]

    Raises
    ------
    FastTTRError
        For a value that is out of range, or an array of the wrong shape.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> owners[usa.route_id("Denver", "Santa Fe")] = 1
    >>> jit.final_scores(tables, owners, np.full(30, ttr.FREE, np.int8), 2).tolist()
    [0, 12]
    """
    totals = _new_result(tables, len(owners), players)
    graph, ends = graph_in(tables), tables.ends
    if len(ticket_owners) != len(ends):
        raise FastTTRError("ticket_owners must have one entry for each ticket")
    cities = len(graph.first_arc) - 1
    builders = _nobody(cities) if station_owners is None else _as_row(station_owners)
    if builders.shape[1] != cities:
        raise FastTTRError("station_owners must have one entry for each city")
    position, holders = _as_row(owners), _as_row(ticket_owners)
    table = points_with_tickets(tables, holders[0] != FREE)
    taken = np.zeros((1, players, PASSENGER_KINDS), np.int8)
    if passengers is not None:
        _copy_passengers(passengers, taken[0])
    elif tables.has_passengers:
        raise FastTTRError("this board scores passengers, so passengers must be given")
    outcome, _ = final_score_rows(
        graph, table, position, holders, builders, taken, totals, never_halt()
    )
    _raise_for(outcome)
    return totals[0]  # type: ignore[no-any-return]


@allocating
def _new_result(tables: Tables, routes: int, players: int) -> Ints:
    if routes != len(tables.routes):
        raise FastTTRError("owners must have one entry for each route")
    if not tables.min_players <= players <= tables.max_players:
        raise FastTTRError("players must be a number of players that the board allows")
    result = np.empty((1, players), np.int32)
    result[0, 0] = PENDING
    return result


@allocating
def _as_row(owners: Ints) -> Ints:
    """As int8[1, n]. A value that is out of range stays so, and does not wrap."""
    row = np.empty((1, len(owners)), np.int8)
    for i in range(len(owners)):
        owner = owners[i] | 0  # Floats have no `|`, so they do not compile.
        row[0, i] = min(max(owner, FREE - 1), OTHER + 1)
    return row


@allocating
def _copy_passengers(passengers: Ints, taken: Ints) -> None:
    if passengers.shape != taken.shape:
        raise FastTTRError("passengers must have a row for each seat, and 6 columns")
    for seat in range(len(taken)):
        for color in range(PASSENGER_KINDS):
            if not 0 <= passengers[seat, color] <= _MOST_PASSENGERS:
                raise FastTTRError("passengers holds a number that is negative or too large")
            taken[seat, color] = passengers[seat, color] | 0


@allocating
def _nobody(size: int) -> Ints:
    row = np.empty((1, size), np.int8)
    for i in range(size):
        row[0, i] = FREE
    return row


@allocating
def points_with_tickets(tables: Tables, is_wanted: Ints) -> Ints:
    """A copy of the `points_table`, in which every wanted ticket has its points."""
    table, ends = tables.scoring.copy(), tables.ends
    first_ticket = len(table) - len(ends)
    for ticket in range(len(ends)):
        if is_wanted[ticket] and table[first_ticket + ticket] == UNKNOWN:
            points = _distance(graph_in(tables), ends[ticket, 0], ends[ticket, 1])
            table[first_ticket + ticket] = points
    return table


@allocating
def _distance(graph: Graph, start: int, end: int) -> int:
    """On the empty board; 0 if no routes join the cities."""
    lengths, search = np.empty(len(graph.routes), np.int64), new_search(graph)
    for route in range(len(lengths)):
        lengths[route] = graph.routes[route].length
    search_from(graph, lengths, start, EVERY_CITY, search)
    return 0 if search.distance[end] == FAR else int(search.distance[end])


@inner
def _raise_for(outcome: int) -> None:
    if outcome == BAD_OWNER:
        raise FastTTRError("owners holds a value that is not FREE, a seat at this table or OTHER")
    if outcome == BAD_HOLDER:
        raise FastTTRError("ticket_owners holds a value that is not FREE or a seat at this table")
    if outcome == BAD_BUILDER:
        raise FastTTRError("station_owners holds a value that is not FREE or a seat at this table")
    if outcome == TOO_MANY_STATIONS:
        raise FastTTRError("a seat has more stations than this board allows")
    if outcome == NO_POINTS:
        raise FastTTRError("the rules give no score for the length of a claimed route")
    if outcome == TOO_BIG:
        raise FastTTRError("a score does not fit 32 bits")
