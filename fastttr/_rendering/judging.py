"""What the rules say of a position: which routes are closed, and how the tickets stand.

The rules load Numba, so they are imported only for a picture that asks about them.
"""

from collections.abc import Collection

from fastttr._board.board import Board
from fastttr._board.constants import FREE, OTHER, UNREACHABLE

OPEN, DONE, CUT_OFF, FAILED = "open", "done", "cut off", "failed"


def closed_routes(
    board: Board, owners: list[int], player: int | None, players: int | None
) -> set[int]:
    """The unclaimed routes that `player` may not claim or, with no player, that nobody may."""
    if player is None and players is None:
        return set()
    from fastttr._kernels.twins import shuts_out
    from fastttr._queries.inputs import closes_twins

    seat, closing = OTHER if player is None else player, closes_twins(board, players)
    closed: set[int] = set()
    for twins in board._routes_by_pair.values():
        if len(twins) > 1 and any(shuts_out(owners[i], seat, closing) for i in twins):
            closed.update(i for i in twins if owners[i] == FREE)
    return closed


def ticket_states(
    board: Board,
    tickets: Collection[int],
    owners: list[int],
    player: int | None,
    players: int | None,
) -> dict[int, str]:
    """By the routes alone. With no player, every ticket is open."""
    if player is None or not tickets:
        return dict.fromkeys(tickets, OPEN)
    from fastttr._queries.costs import ticket_costs

    costs = ticket_costs(board, owners, player=player, players=players)
    return {i: {0: DONE, UNREACHABLE: CUT_OFF}.get(int(costs[i]), OPEN) for i in tickets}
