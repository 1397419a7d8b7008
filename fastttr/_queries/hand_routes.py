"""For many hands at once: the routes of a cheapest network, and what losing each would cost."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints, new_rows
from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board, require_board
from fastttr._board.constants import OTHER
from fastttr._graph.networks import NO_ROW, detour_rows, network_rows
from fastttr._graph.programs import programs_of
from fastttr._queries.inputs import (
    INT64,
    Positions,
    Rows,
    most_tickets,
    needed_tickets,
    require_players,
    twins_depend_on_players,
)
from fastttr._queries.networks import Effort, effort_of, limit_of, wide_seconds
from fastttr._runtime.threads import run_rows

_USUAL_ROUTES = 8
"""In a network. Each takes a network of its own to find its detour."""


def network_routes(
    board: Board,
    tickets: ArrayLike,
    owners: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[np.bool_]:
    """The free routes of a cheapest network that completes each hand of tickets.

    A ticket that is cut off is left out. Where several networks are cheapest, a row always gets
    the same one, whatever else is in the batch.

    Parameters
    ----------
    tickets : ticket ids, [n, h] or [h]
        -1 is no ticket.
    board, owners, player, players, threads, weights
        As for `ticket_costs`.

    Returns
    -------
    bool[n, routes], or [routes] for one hand.

    Raises
    ------
    FastTTRError
        For bad input, or a row past the exact limit.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> hand = [usa.ticket_id("Denver", "El Paso")]
    >>> [str(usa.routes[i]) for i in np.flatnonzero(ttr.network_routes(usa, hand))]
    ['Denver–Santa Fe (2 gray)', 'El Paso–Santa Fe (2 gray)']
    """
    held = needed_tickets(tickets, "tickets", len(require_board(board).tickets))
    positions = Positions(board, owners, player, players, held, weights=weights)
    return _by_route(network_rows, np.bool_, positions, held, 1, threads)


def detour_costs(
    board: Board,
    tickets: ArrayLike,
    owners: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """For each free route, what a hand's cheapest network would cost if an opponent claimed it.

    A claim that cuts off one more ticket gives UNREACHABLE. A ticket that is cut off already is
    left out, and a route that is not free has the cost of the network as it is.

    Parameters
    ----------
    board, tickets, owners, player, players, threads, weights
        As for `network_routes`. With few `players`, the opponent's claim closes its twin too. So
        their number must also be given if a route of the network has a free twin.

    Returns
    -------
    int32[n, routes], or [routes] for one hand.

    Raises
    ------
    FastTTRError
        For bad input, or a row past the exact limit.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> hand = [usa.ticket_id("Denver", "El Paso")]
    >>> int(ttr.detour_costs(usa, hand)[usa.route_id("Denver", "Santa Fe")])
    8
    """
    held = needed_tickets(tickets, "tickets", len(require_board(board).tickets))
    positions = Positions(board, owners, player, players, held, weights=weights)
    if players is None and twins_depend_on_players(board):
        _require_players_for_claims(positions, held, threads)
    return _by_route(detour_rows, np.int32, positions, held, _USUAL_ROUTES, threads)


def _require_players_for_claims(positions: Positions, held: Rows, threads: int | None) -> None:
    """Refuse if a claim of one of a network's routes might or might not leave its twin open."""
    networks = _by_route(network_rows, np.bool_, positions, held, 1, threads)
    if positions.count:
        batch = positions.part(0, positions.count)
        claimed = np.where(networks, np.int8(OTHER), batch.owners)
        require_players(positions.board, claimed, batch.seats, 0 if positions.batched else None)


def _by_route(
    fill: Callable[..., int],
    dtype: Any,
    positions: Positions,
    held: Rows,
    networks: int,
    threads: int | None,
) -> NDArray[Any]:
    """Run a kernel that gives a value for each route, and solves about this many networks a row."""
    compiled, tickets = positions.board._compiled, most_tickets(held)
    programs = programs_of(compiled).with_trees
    result = new_rows((positions.count, len(compiled.graph.routes)), dtype)

    def work(start: int, stop: int, halt: Ints) -> None:
        batch, hands = positions.checked_part(start, stop), held.part(start, stop, INT64)
        result[start:stop] = 0
        refused = fill(programs, batch, hands, result[start:stop], halt)
        if refused != NO_ROW and not halt[0]:
            raise FastTTRError(
                f"row {start + refused} has {limit_of(programs)}; "
                "cheapest_network with allow_bound=True gives a good network"
            )

    effort = effort_of(compiled, programs, tickets, 0)
    if not programs.trees.cells:
        seconds = wide_seconds(compiled, tickets)
        effort = Effort(seconds, seconds)
    most_networks = 1 if networks == 1 else compiled.cities
    usual, worst = effort.usual * networks, effort.worst * most_networks
    run_rows(work, positions.count, usual, threads, 2 * positions.row_bytes, worst)
    return positions.shaped(result)
