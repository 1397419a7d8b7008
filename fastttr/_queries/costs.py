"""The cost of tickets, or of any pairs of cities, in many positions."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from itertools import chain, product
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints, new_rows
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board, require_board
from fastttr._board.rows import check_rows
from fastttr._kernels.blocks import OVERFLOW
from fastttr._kernels.dijkstra import pair_costs
from fastttr._kernels.lane_tickets import lane_ticket_costs, lone_ticket_costs
from fastttr._programs.compiled import group_by_start, programs_of
from fastttr._programs.elimination import Elimination, Pairs, TicketProgram
from fastttr._queries.inputs import UINT8, Positions, closes_twins, is_lone, take_positions
from fastttr._runtime.compiler import direct
from fastttr._runtime.threads import run_rows

Measure: TypeAlias = Literal["cars", "routes"]

SECONDS_PER_ARC = 4e-8
"""What Dijkstra takes, roughly."""
_SECONDS_PER_LANE_STEP = 3e-11
_ROWS_WORTH_A_PROGRAM = 64
_PROGRAMS_KEPT = 16
_MOST_PAIRS_ON_LANES = 50_000
_SECONDS_FOR_OVERFLOWS = 0.02
_MAX_PAIRS = 10_000_000

_lane_ticket_costs, _lone_ticket_costs = direct(lane_ticket_costs), direct(lone_ticket_costs)


def ticket_costs(
    board: Board,
    owners: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """The cars still to lay for every ticket, in each position.

    Parameters
    ----------
    board : Board
        Its tickets are the columns of the result.
    owners : array_like, [n, routes] or [routes], optional
        FREE, a seat or OTHER for each route. int8 is fastest. None is the empty board.
    player : int or array_like [n]
        The seat whose routes cost nothing.
    players : int, optional
        With too few players, a claim closes the routes parallel to it. So it must be given if an
        opponent's route has a free twin.
    threads : int, optional
        None uses every core on a big batch.
    weights : array_like, [n, routes] or [routes], optional
        What each free route costs, in place of its length: whole numbers from 0. uint8 is fastest.

    Returns
    -------
    int32[n, tickets], or [tickets] for one position
        0 for a ticket that is done, and UNREACHABLE for one that is cut off. A ticket with several
        choices costs its cheapest.

    Raises
    ------
    FastTTRError
        For a value that is out of range, an array of the wrong shape, or if `players` is needed.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> int(ttr.ticket_costs(usa)[usa.ticket_id("Denver", "El Paso")])
    4
    >>> ttr.ticket_costs(usa, ttr.random_positions(usa, 1000), players=4).shape
    (1000, 30)
    """
    compiled = require_board(board)._compiled
    program = programs_of(compiled).ticket_program
    if weights is None and program.cell_bytes and is_lone(board, owners, player, players, threads):
        costs, closing = np.empty(len(program.answers), np.int32), closes_twins(board, players)
        if _lone_ticket_costs(compiled.graph, program, owners, player, closing, costs):  # type: ignore[arg-type]
            return costs
    positions = Positions(board, owners, player, players, weights=weights)
    pairs = programs_of(board._compiled).ticket_pairs
    return _pair_table(pairs, len(board.tickets), program, positions, threads)


def distances(
    board: Board,
    pairs: Iterable[Any],
    owners: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
    *,
    by: Measure = "cars",
    weights: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """The cars still to lay between any pairs of cities, in each position.

    Parameters
    ----------
    pairs : iterable of two cities each
        Names or ids. A country's name stands for the nearest of its border points.
    by : {"cars", "routes"}
        Whether to count the cars or the routes that are still to claim.
    board, owners, player, players, threads, weights
        As for `ticket_costs`.

    Returns
    -------
    int32[n, pairs], or [pairs] for one position
        UNREACHABLE where the cities are cut off from each other.

    Raises
    ------
    FastTTRError
        For an unknown city, a value that is out of range, or an array of the wrong shape.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> ttr.distances(usa, [("Denver", "El Paso"), ("Boston", "Miami")]).tolist()
    [4, 12]
    """
    compiled = require_board(board)._compiled
    if counts_routes(by, weights):
        weights = np.ones(len(board.routes), UINT8)
    asked = city_pairs(board, pairs)
    positions = Positions(board, owners, player, players, weights=weights)
    program = None
    is_worthwhile = (
        positions.count >= _ROWS_WORTH_A_PROGRAM and len(asked.cities) <= _MOST_PAIRS_ON_LANES
    )
    if is_worthwhile and programs_of(compiled).elimination:
        program = _program_for(
            programs_of(compiled).elimination, asked.cities.tobytes(), asked.first.tobytes()
        )
    return _pair_table(group_by_start(asked), len(asked.first) - 1, program, positions, threads)


@functools.lru_cache(maxsize=_PROGRAMS_KEPT)
def _program_for(elimination: Elimination, cities: bytes, first: bytes) -> TicketProgram | None:
    """A simulation asks for the same pairs again and again."""
    pairs = Pairs(np.frombuffer(cities, np.int32).reshape(-1, 2), np.frombuffer(first, np.int64))
    return elimination.ticket_program(pairs)


def counts_routes(by: str, weights: object) -> bool:
    if not isinstance(by, str) or by not in ("cars", "routes"):
        raise FastTTRError(f"by must be 'cars' or 'routes', not {quoted(by)}")
    if by == "routes" and weights is not None:
        raise FastTTRError("by='routes' gives every route the weight 1, so it cannot take weights")
    return by == "routes"


def city_pairs(board: Board, pairs: Any) -> Pairs:
    """A column for each pair of cities or countries."""
    if (plain := _plain_pairs(board, pairs)) is not None:
        return Pairs(plain, np.arange(len(plain) + 1, dtype=np.int64))
    cities: list[tuple[int, int]] = []

    def add(pair: Any) -> int:
        is_row = isinstance(pair, tuple | list) or getattr(pair, "ndim", 0) == 1
        if not is_row or len(pair) != 2:
            raise FastTTRError(f"expected two cities, not {quoted(pair)}")
        starts, finishes = board._ids_at(pair[0]), board._ids_at(pair[1])
        if len(cities) + len(starts) * len(finishes) > _MAX_PAIRS:
            raise FastTTRError(f"the countries' border points make over {_MAX_PAIRS:,} pairs")
        cities.extend(product(starts, finishes))
        return len(cities)

    first = np.array([0, *check_rows("pairs", pairs, add, _MAX_PAIRS)], np.int64)
    return Pairs(np.array(cities, np.int32).reshape(-1, 2), first)


def _plain_pairs(board: Board, pairs: Any) -> Ints | None:
    """The short cut that looks each city up once. None leaves the case to the general path."""
    if type(pairs) is np.ndarray and pairs.dtype.kind in "iu":
        pairs = pairs.tolist()
    if type(pairs) not in (list, tuple) or not 0 < len(pairs) <= _MOST_PAIRS_ON_LANES:
        return None
    if set(map(type, pairs)) - {list, tuple} or set(map(len, pairs)) != {2}:
        return None
    cities = list(chain.from_iterable(pairs))
    if set(map(type, cities)) - {int, str}:
        return None
    try:
        ids = {city: board.city_id(city) for city in set(cities)}
    except FastTTRError:
        return None
    return np.array([ids[city] for city in cities], np.int32).reshape(-1, 2)


def _pair_table(
    pairs: NDArray[Any],
    columns: int,
    program: TicketProgram | None,
    positions: Positions,
    threads: int | None,
) -> NDArray[np.int32]:
    graph = positions.board._compiled.graph
    costs = new_rows((positions.count, columns), np.int32)
    searches = min(len(pairs), len(graph.first_arc)) + 1
    search_seconds = searches * (len(graph.arcs) + len(graph.first_arc)) * SECONDS_PER_ARC

    def by_search(start: int, stop: int, halt: Ints) -> None:
        if not pair_costs(graph, pairs, positions.part(start, stop), costs[start:stop], halt):
            positions.refuse(start, stop)

    def on_lanes(start: int, stop: int, halt: Ints) -> None:
        assert program
        batch = positions.part(start, stop, UINT8)
        if not lane_ticket_costs(graph, program, batch, costs[start:stop]):
            positions.refuse(start, stop)
        if not batch.fits_bytes:
            redo_overflows(start, stop, halt)

    def redo_overflows(start: int, stop: int, halt: Ints) -> None:
        rows = np.flatnonzero(costs[start:stop, :1] == OVERFLOW)
        if len(rows) == 0:
            return
        batch, step = positions.part(start, stop), int(_SECONDS_FOR_OVERFLOWS / search_seconds) + 1
        for first in range(0, len(rows), step):  # A few at a time, so that Ctrl-C is heard.
            chosen = rows[first : first + step]
            exact = np.empty((len(chosen), columns), np.int32)
            pair_costs(graph, pairs, take_positions(batch, chosen), exact, halt)
            costs[start + chosen] = exact

    if program and program.cell_bytes:
        steps = len(program.program.steps) + 4 * (len(graph.routes) + columns)
        seconds = steps * _SECONDS_PER_LANE_STEP
        run_rows(on_lanes, positions.count, seconds, threads, positions.row_bytes)
    else:
        run_rows(by_search, positions.count, search_seconds, threads, positions.row_bytes)
    return positions.shaped(costs)
