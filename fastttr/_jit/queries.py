"""The queries, one position at a time.

Get a board's `tables` in Python, and pass them in as an argument. Arrays are one-dimensional, of
any signed integer type. `players=0` closes no twins. Bad values raise `FastTTRError`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE, MAX_DRAW, MAX_SEATS, NO_TICKET, OTHER
from fastttr._board.elimination import TicketProgram
from fastttr._board.graph import Graph, Ints
from fastttr._compiler import allocating, kernel
from fastttr._errors import FastTTRError
from fastttr._kernels.dijkstra import pair_costs
from fastttr._kernels.forests import TOO_MANY_ENDPOINTS, row_draw_costs
from fastttr._kernels.lane_tickets import lane_ticket_costs
from fastttr._queries.batches import NEVER_HALT
from fastttr._queries.networks import PAST_THE_LIMIT
from fastttr._rules.points import points_table

_TOO_MANY_ENDPOINTS = f"the draw and the held tickets have {PAST_THE_LIMIT}"
_TOO_MANY_DRAWN = f"a draw has at most {MAX_DRAW} tickets"


class Tables(NamedTuple):
    """A compiled board. Its fields are private, and may change in any release."""

    graph: Graph
    program: TicketProgram
    pairs: NDArray[Any]
    ends: Ints
    halt: Ints
    fits_bytes: bool
    min_players: int
    max_players: int
    double_routes_from: int
    scoring: Ints


def tables(board: Board) -> Tables:
    """What the kernels need to know of a board. It is read-only, so threads can share it."""
    compiled, rules = require_board(board)._compiled, board.rules
    return Tables(
        compiled.graph,
        compiled.ticket_program,
        compiled.ticket_pairs,
        compiled.tickets,
        NEVER_HALT,
        compiled.fits_bytes,
        rules.min_players,
        rules.max_players,
        rules.double_routes_from,
        points_table(board),
    )


@kernel
def ticket_costs(tables: Tables, owners: Ints, player: int, players: int) -> NDArray[np.int32]:
    """int32[tickets]: as `fastttr.ticket_costs`, for one position."""
    position, seat, close_twins = _position(tables, owners, player, players)
    costs = np.empty((1, len(tables.ends)), np.int32)
    if tables.program.cell_bytes:
        lane_ticket_costs(tables.graph, tables.program, position, seat, close_twins, costs)
    else:
        pair_costs(tables.graph, tables.pairs, position, seat, close_twins, costs, tables.halt)
    return costs[0]  # type: ignore[no-any-return]


@kernel
def draw_costs(
    tables: Tables, draw: Ints, owners: Ints, held: Ints, player: int, players: int
) -> NDArray[np.int32]:
    """int32[2**k]: as `fastttr.draw_costs`, for one draw. `held` may be empty."""
    position, seat, close_twins = _position(tables, owners, player, players)
    if len(draw) > MAX_DRAW:
        raise FastTTRError(_TOO_MANY_DRAWN)
    costs = np.empty((1, 1 << len(draw)), np.int32)
    row_draw_costs(
        tables.graph,
        tables.fits_bytes,
        tables.ends,
        position,
        seat,
        close_twins,
        _ticket_row(tables, draw),
        _ticket_row(tables, held),
        costs,
        tables.halt,
    )
    if costs[0, 0] == TOO_MANY_ENDPOINTS:
        raise FastTTRError(_TOO_MANY_ENDPOINTS)
    return costs[0]  # type: ignore[no-any-return]


@allocating
def _position(tables: Tables, owners: Ints, player: int, players: int) -> tuple[Ints, Ints, bool]:
    if len(owners) != len(tables.graph.routes):
        raise FastTTRError("owners must have one entry for each route")
    if players != 0 and not tables.min_players <= players <= tables.max_players:
        raise FastTTRError("players must be 0, or a number of players that the board allows")
    if not 0 <= player < (players if players else MAX_SEATS):
        raise FastTTRError("player is not a seat at this table")
    position, seat = np.empty((1, len(owners)), np.int8), np.empty(1, np.int8)
    valid = True
    for route in range(len(owners)):
        valid &= (owners[route] >= FREE) & (owners[route] <= OTHER)
        position[0, route] = owners[route] | 0  # Floats have no `|`, so they do not compile.
    if not valid:
        raise FastTTRError("owners holds a value that is not FREE, a seat or OTHER")
    seat[0] = player | 0
    return position, seat, 0 < players < tables.double_routes_from


@allocating
def _ticket_row(tables: Tables, tickets: Ints) -> Ints:
    row = np.empty((1, len(tickets)), np.int64)
    for i in range(len(tickets)):
        if not NO_TICKET <= tickets[i] < len(tables.ends):
            raise FastTTRError("a ticket id is not in the deck, and is not -1")
        row[0, i] = tickets[i] | 0
    return row
