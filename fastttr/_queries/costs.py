"""The cost of tickets, or of any pairs of cities, in many positions."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._board.board import Board, require_board
from fastttr._board.elimination import TicketProgram
from fastttr._board.graph import Graph, Ints, group_by_start
from fastttr._board.rows import check_rows
from fastttr._compiler import direct
from fastttr._errors import FastTTRError, quoted
from fastttr._kernels.dijkstra import pair_costs
from fastttr._kernels.lane_tickets import lane_ticket_costs
from fastttr._queries.batches import run_rows, thread_count
from fastttr._queries.inputs import SEAT_ROWS, Positions, closes_twins, is_lone_position

Measure: TypeAlias = Literal["cars", "routes"]

SECONDS_PER_ARC = 4e-8
"""What Dijkstra takes, roughly."""
_SECONDS_PER_LANE_STEP = 3e-11
_ROWS_WORTH_A_PROGRAM = 256
_MAX_PAIRS = 10_000_000

_lane_ticket_costs = direct(lane_ticket_costs)


def ticket_costs(
    board: Board,
    owners: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
) -> NDArray[np.int32]:
    """The cars still to lay for every ticket: 0 if it is done, UNREACHABLE if it is cut off.

    Args:
        board: the board, whose tickets are the columns of the result.
        owners: [n, routes] or [routes]; FREE, a seat or OTHER for each route. int8 is fastest.
            None is the empty board.
        player: the seat whose routes cost nothing, or one seat for each position.
        players: with too few players, a claim closes its twin. None closes no twins.
        threads: None uses every core on a big batch.

    Returns:
        int32[n, tickets], or [tickets] for one position.
    """
    if is_lone_position(board, owners, player, players):
        if threads is not None:
            thread_count(threads)
        costs = _lone_position(board, owners, player, players)
        if costs is not None:
            return costs
    positions = Positions(board, owners, player, players)
    compiled = board._compiled
    return _pair_table(
        compiled.graph, compiled.ticket_pairs, compiled.ticket_program, positions, threads
    )


def _lone_position(board: Board, owners: Any, player: Any, players: int | None) -> Ints | None:
    """The short cut for calls made one at a time. None leaves the case to the general path."""
    compiled = board._compiled
    program = compiled.ticket_program
    costs = np.empty((1, len(board.tickets)), np.int32)
    closing = closes_twins(board, players)
    valid = program.cell_bytes and _lane_ticket_costs(
        compiled.graph, program, owners[np.newaxis], SEAT_ROWS[player], closing, costs
    )
    return costs[0] if valid else None


def distances(
    board: Board,
    pairs: Iterable[Any],
    owners: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
    *,
    by: Measure = "cars",
) -> NDArray[np.int32]:
    """Like `ticket_costs`, for any pairs of cities, given as names or ids.

    `by="routes"` counts the routes still to claim instead of the cars.
    """
    compiled = require_board(board)._compiled
    graph = compiled.unit_graph if counts_routes(by) else compiled.graph
    ends = city_pairs(board, pairs)
    positions = Positions(board, owners, player, players)
    program = None
    if positions.count >= _ROWS_WORTH_A_PROGRAM and compiled.elimination:
        program = compiled.elimination.ticket_program(ends)
    costs = _pair_table(graph, group_by_start(ends), program, positions, threads)
    costs[..., ends[:, 0] == ends[:, 1]] = 0  # A program has no cell from a city to itself.
    return costs


def counts_routes(by: str) -> bool:
    if not isinstance(by, str) or by not in ("cars", "routes"):
        raise FastTTRError(f"by must be 'cars' or 'routes', not {quoted(by)}")
    return by == "routes"


def city_pairs(board: Board, pairs: Any) -> Ints:
    """Pairs of cities as int32[n, 2] of ids."""

    def ids(pair: Any) -> list[int]:
        is_row = isinstance(pair, tuple | list) or getattr(pair, "ndim", 0) == 1
        if not is_row or len(pair) != 2:
            raise FastTTRError(f"expected two cities, not {quoted(pair)}")
        return [board.city_id(city) for city in pair]

    return np.array(check_rows("pairs", pairs, ids, _MAX_PAIRS), np.int32).reshape(-1, 2)


def _pair_table(
    graph: Graph,
    pairs: NDArray[Any],
    program: TicketProgram | None,
    positions: Positions,
    threads: int | None,
) -> NDArray[np.int32]:
    costs = np.empty((positions.count, len(pairs)), np.int32)
    on_lanes = program if program and program.cell_bytes else None

    def work(start: int, stop: int, halt: Ints) -> None:
        part = positions.part(start, stop)
        if on_lanes:
            valid = lane_ticket_costs(graph, on_lanes, *part, costs[start:stop])
        else:
            valid = pair_costs(graph, pairs, *part, costs[start:stop], halt)
        if not valid:
            positions.refuse(start, stop)

    if on_lanes:
        steps = len(on_lanes.program.steps) + 4 * (len(graph.routes) + len(pairs))
        seconds = steps * _SECONDS_PER_LANE_STEP
    else:
        searches = min(len(pairs), len(graph.first_arc)) + 1
        seconds = searches * (len(graph.arcs) + len(graph.first_arc)) * SECONDS_PER_ARC
    run_rows(work, positions.count, seconds, threads, positions.row_bytes)
    return costs if positions.batched else costs[0]
