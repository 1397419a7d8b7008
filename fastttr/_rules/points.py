"""All that a board's pieces are worth, as one array that is quick to make for any board."""

from weakref import WeakKeyDictionary

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.choices import CHOICE, Choices
from fastttr._board.compiled import Compiled
from fastttr._board.graph import Graph
from fastttr._board.pieces import printed_points
from fastttr._rules.worth import BONUSES, PLACE, Scoring, bonuses_of, places_table, points_of
from fastttr._runtime.compiler import allocating

UNKNOWN = -1
"""The points of a route whose length the rules do not score, or of a ticket that prints none."""
_WORD = np.dtype(np.int64).itemsize
_BONUS_WORDS = BONUSES.itemsize // _WORD
_PLACE_BYTES, _CHOICE_BYTES, _INDEX_BYTES = PLACE.itemsize, CHOICE.itemsize, np.int32().itemsize
_tables: WeakKeyDictionary[Compiled, Ints] = WeakKeyDictionary()


def points_table(board: Board) -> Ints:
    """The bonuses, the places, the tickets' choices, each route's points, and last each ticket's.

    It is shared: do not change it.
    """
    if board._compiled not in _tables:
        parts = bonuses_of(board), places_table(board), *board._compiled.choices
        head = b"".join(part.tobytes() for part in parts)
        head += bytes(-len(head) % _WORD)
        printed = map(printed_points, board.tickets)
        tickets = [UNKNOWN if points is None else points for points in printed]
        tail = np.array(_route_points(board) + tickets, np.int64)
        _tables[board._compiled] = np.concatenate([np.frombuffer(head, np.int64), tail])
    return _tables[board._compiled]


def _route_points(board: Board) -> list[int]:
    scored = dict(board.rules.route_points)
    kinds = {(route.length, route.mountains): route for route in board.routes}
    points = {k: points_of(route, board.rules) for k, route in kinds.items() if k[0] in scored}
    return [points.get((route.length, route.mountains), UNKNOWN) for route in board.routes]


@allocating
def scoring_from(graph: Graph, tickets: int, table: Ints) -> Scoring:
    """Views of a `points_table`, for a board with this graph and this many tickets."""
    first_ticket = len(table) - tickets
    first_route = first_ticket - len(graph.routes)
    rest = table[_BONUS_WORDS:first_route].view(np.uint8)
    place_bytes = (len(graph.first_arc) - 1) * _PLACE_BYTES
    places, rest = rest[:place_bytes].view(PLACE), rest[place_bytes:]
    index_bytes = (tickets + 1) * _INDEX_BYTES
    first, rest = rest[:index_bytes].view(np.int32), rest[index_bytes:]
    choices = Choices(first, rest[: first[tickets] * _CHOICE_BYTES].view(CHOICE))
    route_points, bonuses = table[first_route:first_ticket], table[:_BONUS_WORDS].view(BONUSES)
    return Scoring(graph, route_points, choices, table[first_ticket:], places, bonuses)
