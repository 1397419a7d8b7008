"""The distances between all cities, for bots that reason about every ticket."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._game.layout import CITY_SLOTS, BoardRecord
from fastttr._game.score import graph_of
from fastttr._kernels.dijkstra import EVERY_CITY, new_search, search_from
from fastttr._kernels.trees import fill_byte_distances
from fastttr._runtime.compiler import allocating, hot, separate
from fastttr._runtime.lanes import new_cells
from fastttr._runtime.vectors import CUT_OFF, LANES

NO_WAY = 10_000
"""Beyond any path, and twice this still fits 16 bits."""


@allocating
def all_distances(board: BoardRecord, costs: Ints) -> Ints:
    """int16[cities, cities], from a cost for each route that is at most its cars, or CLOSED."""
    distances = np.empty((board.city_count, CITY_SLOTS), np.int16)
    _fill_distances(board, costs, distances)
    return distances


@hot
@separate
@allocating
def _fill_distances(board: BoardRecord, costs: Ints, distances: Ints) -> None:
    graph, count = graph_of(board), board.city_count
    # A path that does not fit a byte then takes more trains than a player has.
    if count <= LANES and board.trains < CUT_OFF:
        cells = new_cells(count * LANES)
        fill_byte_distances(graph, costs, cells)
        for start in range(count):
            row, wide = cells[start * LANES :], distances[start]
            for end in range(LANES):
                wide[end] = NO_WAY if row[end] == CUT_OFF else row[end]
        return
    search = new_search(graph)
    for start in range(count):
        search_from(graph, costs, start, EVERY_CITY, search)
        for end in range(count):
            distances[start, end] = min(search.distance[end], NO_WAY)
