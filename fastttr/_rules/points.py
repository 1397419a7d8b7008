"""All that a board's pieces are worth, as one array that is quick to make for any board."""

from weakref import WeakKeyDictionary

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.compiled import Compiled
from fastttr._board.graph import Graph
from fastttr._board.pieces import printed_points
from fastttr._rules.scoring import BONUSES, Scoring, bonuses_of
from fastttr._runtime.compiler import allocating

UNKNOWN = -1
"""The points of a route whose length the rules do not score, or of a ticket that prints none."""
_BONUS_WORDS = BONUSES.itemsize // np.dtype(np.int64).itemsize
_tables: WeakKeyDictionary[Compiled, Ints] = WeakKeyDictionary()


def points_table(board: Board) -> Ints:
    """The bonuses, then each route's points, then each ticket's. It is shared: do not change it."""
    if board._compiled not in _tables:
        by_length = dict(board.rules.route_points)
        routes = [by_length.get(route.length, UNKNOWN) for route in board.routes]
        printed = map(printed_points, board.tickets)
        tickets = [UNKNOWN if points is None else points for points in printed]
        bonuses = bonuses_of(board.rules).view(np.int64).tolist()
        _tables[board._compiled] = np.array(bonuses + routes + tickets, np.int64)
    return _tables[board._compiled]


@allocating
def scoring_from(graph: Graph, ends: Ints, table: Ints) -> Scoring:
    """Views of a `points_table`, with the board's graph and its tickets' ends."""
    first_ticket = _BONUS_WORDS + len(graph.routes)
    bonuses = table[:_BONUS_WORDS].view(BONUSES)
    return Scoring(graph, table[_BONUS_WORDS:first_ticket], ends, table[first_ticket:], bonuses)
