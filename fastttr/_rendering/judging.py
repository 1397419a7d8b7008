"""What the rules say of a position: which routes are closed, and how the tickets stand.

The rules load Numba, so they are imported only for a picture that asks about them.
"""

from collections.abc import Collection, Container

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.constants import FREE, UNREACHABLE

OPEN, DONE, CUT_OFF, FAILED = "open", "done", "cut off", "failed"

_ONLOOKER = FREE - 1
"""In place of a seat: it owns no route."""


def closed_routes(
    board: Board, owners: list[int], drawn: Container[int], player: int | None, players: int | None
) -> set[int]:
    """The free routes in the picture that `player` may not claim or, with no player, nobody may."""
    contested = [
        twins
        for twins in board._routes_by_pair.values()
        if len(twins) > 1
        and any(owners[i] != FREE for i in twins)
        and any(owners[i] == FREE and i in drawn for i in twins)
    ]
    if players is None and not contested:
        return set()
    from fastttr._graph.twins import shuts_out
    from fastttr._queries.inputs import closes_twins, require_players

    seat, closing = _ONLOOKER if player is None else player, closes_twins(board, players)
    if players is None:
        position = np.full((1, len(owners)), FREE, np.int8)
        for twins in contested:
            position[0, twins] = [owners[i] for i in twins]
        require_players(board, position, np.array([seat], np.int8))
    closed: set[int] = set()
    for twins in contested:
        if any(shuts_out(owners[i], seat, closing) for i in twins):
            closed.update(i for i in twins if owners[i] == FREE)
    return closed


def ticket_states(
    board: Board,
    tickets: Collection[int],
    owners: list[int],
    stations: list[int],
    player: int | None,
    players: int | None,
) -> dict[int, str]:
    """Done by the player's own routes, or cut off in spite of their stations. Otherwise open."""
    if player is None or not tickets:
        return dict.fromkeys(tickets, OPEN)
    from fastttr._queries.paths import ticket_costs

    costs = at_best = ticket_costs(board, owners, player, players)
    if player in stations:
        borrowing = _with_all_borrowed(board, owners, stations, player)
        at_best = ticket_costs(board, borrowing, player, players)
    return {
        i: DONE if costs[i] == 0 else CUT_OFF if at_best[i] == UNREACHABLE else OPEN
        for i in tickets
    }


def _with_all_borrowed(board: Board, owners: list[int], stations: list[int], player: int) -> Ints:
    """The position if the player owned every claimed route at their stations."""
    routes, has_station = board._compiled.graph.routes, np.array(stations) == player
    at_station = has_station[routes["city_a"]] | has_station[routes["city_b"]]
    return np.where(at_station & (np.array(owners) != FREE), player, owners)
