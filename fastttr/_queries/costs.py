"""The cost of tickets, or of any pairs of cities, in many positions."""

import functools
from collections.abc import Iterable
from itertools import chain
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board, require_board
from fastttr._board.graph import group_by_start
from fastttr._board.rows import check_rows
from fastttr._kernels.blocks import OVERFLOW
from fastttr._kernels.dijkstra import pair_costs
from fastttr._kernels.lane_tickets import lane_ticket_costs
from fastttr._kernels.weights import Batch
from fastttr._programs.compiled import programs_of
from fastttr._programs.elimination import Elimination, TicketProgram
from fastttr._queries.inputs import (
    NO_PRICES,
    SEAT_ROWS,
    UINT8,
    Positions,
    closes_twins,
    is_lone_position,
    take_positions,
)
from fastttr._runtime.compiler import direct
from fastttr._runtime.threads import run_rows, thread_count
from fastttr._runtime.vectors import CUT_OFF

Measure: TypeAlias = Literal["cars", "routes"]

SECONDS_PER_ARC = 4e-8
"""What Dijkstra takes, roughly."""
_SECONDS_PER_LANE_STEP = 3e-11
_ROWS_WORTH_A_PROGRAM = 64
_PROGRAMS_KEPT = 16
_MOST_PAIRS_ON_LANES = 50_000
_SECONDS_FOR_OVERFLOWS = 0.02
_MAX_PAIRS = 10_000_000

_lane_ticket_costs = direct(lane_ticket_costs)


def ticket_costs(
    board: Board,
    owners: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """The cars still to lay for every ticket: 0 if it is done, UNREACHABLE if it is cut off.

    Args:
        board: the board, whose tickets are the columns of the result.
        owners: [n, routes] or [routes]; FREE, a seat or OTHER for each route. int8 is fastest.
            None is the empty board.
        player: the seat whose routes cost nothing, or one seat for each position.
        players: with too few players, a claim closes its twin. None closes no twins.
        threads: None uses every core on a big batch.
        weights: [n, routes] or [routes]; what each free route costs, in place of its length.
            Whole numbers from 0; uint8 is fastest.

    Returns:
        int32[n, tickets], or [tickets] for one position.
    """
    if weights is None and is_lone_position(board, owners, player, players):
        if threads is not None:
            thread_count(threads)
        costs = _lone_position(board, owners, player, players)
        if costs is not None:
            return costs
    positions = Positions(board, owners, player, players, weights=weights)
    compiled = board._compiled
    return _pair_table(
        programs_of(compiled).ticket_pairs, programs_of(compiled).ticket_program, positions, threads
    )


def _lone_position(board: Board, owners: Any, player: Any, players: int | None) -> Ints | None:
    """The short cut for calls made one at a time. None leaves the case to the general path."""
    compiled = board._compiled
    program = programs_of(compiled).ticket_program
    if not program.cell_bytes or compiled.heaviest_forest >= CUT_OFF:
        return None
    costs = np.empty((1, len(board.tickets)), np.int32)
    closing = closes_twins(board, players)
    batch = Batch(owners[np.newaxis], SEAT_ROWS[player], closing, NO_PRICES[UINT8], True)
    return costs[0] if _lane_ticket_costs(compiled.graph, program, batch, costs) else None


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
    """Like `ticket_costs`, for any pairs of cities, given as names or ids.

    `by="routes"` counts the routes still to claim instead of the cars.
    """
    compiled = require_board(board)._compiled
    if counts_routes(by, weights):
        weights = np.ones(len(board.routes), UINT8)
    ends = city_pairs(board, pairs)
    positions = Positions(board, owners, player, players, weights=weights)
    program = None
    is_worthwhile = positions.count >= _ROWS_WORTH_A_PROGRAM and len(ends) <= _MOST_PAIRS_ON_LANES
    if is_worthwhile and programs_of(compiled).elimination:
        program = _program_for(programs_of(compiled).elimination, ends.tobytes())
    costs = _pair_table(group_by_start(ends), program, positions, threads)
    costs[..., ends[:, 0] == ends[:, 1]] = 0  # A program has no cell from a city to itself.
    return costs


@functools.lru_cache(maxsize=_PROGRAMS_KEPT)
def _program_for(elimination: Elimination, ends: bytes) -> TicketProgram | None:
    """A simulation asks for the same pairs again and again."""
    return elimination.ticket_program(np.frombuffer(ends, np.int32).reshape(-1, 2))


def counts_routes(by: str, weights: object) -> bool:
    if not isinstance(by, str) or by not in ("cars", "routes"):
        raise FastTTRError(f"by must be 'cars' or 'routes', not {quoted(by)}")
    if by == "routes" and weights is not None:
        raise FastTTRError("by='routes' gives every route the weight 1, so it cannot take weights")
    return by == "routes"


def city_pairs(board: Board, pairs: Any) -> Ints:
    """Pairs of cities as int32[n, 2] of ids."""

    def ids(pair: Any) -> list[int]:
        is_row = isinstance(pair, tuple | list) or getattr(pair, "ndim", 0) == 1
        if not is_row or len(pair) != 2:
            raise FastTTRError(f"expected two cities, not {quoted(pair)}")
        return [board.city_id(city) for city in pair]

    if (plain := _plain_pairs(board, pairs)) is not None:
        return plain
    return np.array(check_rows("pairs", pairs, ids, _MAX_PAIRS), np.int32).reshape(-1, 2)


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
    pairs: NDArray[Any], program: TicketProgram | None, positions: Positions, threads: int | None
) -> NDArray[np.int32]:
    graph = positions.board._compiled.graph
    costs = np.empty((positions.count, len(pairs)), np.int32)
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
            exact = np.empty((len(chosen), len(pairs)), np.int32)
            pair_costs(graph, pairs, take_positions(batch, chosen), exact, halt)
            costs[start + chosen] = exact

    if program and program.cell_bytes:
        steps = len(program.program.steps) + 4 * (len(graph.routes) + len(pairs))
        seconds = steps * _SECONDS_PER_LANE_STEP
        run_rows(on_lanes, positions.count, seconds, threads, positions.row_bytes)
    else:
        run_rows(by_search, positions.count, search_seconds, threads, positions.row_bytes)
    return positions.shaped(costs)
