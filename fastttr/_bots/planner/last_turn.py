"""The planner's last turn."""

from fastttr._bots.clock import completed_by, last_move
from fastttr._bots.moves import any_claim, route_claimed
from fastttr._bots.planner.notes import NotesRecord
from fastttr._bots.planner.projects import gain_at_once
from fastttr._bots.rewards import claim_points
from fastttr._game.actions import NO_ACTION
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._kernels.dijkstra import NO_ROUTE
from fastttr._runtime.compiler import inner, separate


@inner
def best_last_move(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> int:
    """`last_move`, unless another claim earns more by closing a loop or linking some cities."""
    best = last_move(board, view, notes.plan, notes.needs)
    if not notes.traits.has_projects or route_claimed(board, best) == NO_ROUTE:
        return best
    most = _swing(board, view, notes, route_claimed(board, best))
    for route in range(board.route_count):
        action = any_claim(board, view, route)
        if action != NO_ACTION:
            swing = _swing(board, view, notes, route)
            if swing > most:
                best, most = action, swing
    return best


@separate
@inner
def _swing(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    points = claim_points(board, view, route) + completed_by(board, view, notes.plan, route)
    return points + gain_at_once(board, view, notes, route)
