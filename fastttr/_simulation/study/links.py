"""Pairs of neighbouring cities, and what the tickets lose when a pair is closed."""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.constants import FREE, OTHER, UNREACHABLE
from fastttr._queries.costs import ticket_costs


class Links(NamedTuple):
    """A link is all the routes between two cities: a single route, a double or a triple."""

    routes: tuple[tuple[int, ...], ...]
    detours: Ints
    """[links, tickets]: the extra cars needed without the link, on an otherwise empty board."""
    cut_off: Ints
    """[links, tickets]: 1 where no way is left. The detour is then 0."""


def links_of(board: Board) -> Links:
    routes = tuple(dict.fromkeys(board.route_ids(r.city_a, r.city_b) for r in board.routes))
    owners = np.full((len(routes), len(board.routes)), FREE, np.int8)
    for link, ids in enumerate(routes):
        owners[link, list(ids)] = OTHER
    before, after = ticket_costs(board), ticket_costs(board, owners, threads=1)
    lost = after == UNREACHABLE
    detours = np.where(lost, 0, after - before).astype(np.int64)
    return Links(routes, detours, (lost & (before != UNREACHABLE)).astype(np.int64))
