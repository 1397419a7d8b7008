"""Which pair of cities to aim at, for a ticket that has several."""

from fastttr._base.arrays import Ints
from fastttr._game.layout import BoardRecord
from fastttr._game.score import graph_of
from fastttr._kernels.dijkstra import FAR, NO_ROUTE, Search, across, spread
from fastttr._runtime.compiler import inlined, inner, separate


@inlined
def has_choices(board: BoardRecord, ticket: int) -> bool:
    return bool(board.first_pair[ticket + 1] - board.first_pair[ticket] > 1)


@separate
@inner
def best_pair(
    board: BoardRecord, weights: Ints, ticket: int, per_point: int, search: Search
) -> tuple[int, int, int]:
    """The two cities that cost least to join, less `per_point` for each of their extra points.

    Gives those points too. If every pair is cut off, it gives the first.
    """
    first, stop = board.first_pair[ticket], board.first_pair[ticket + 1]
    best = board.pairs[first]
    if not has_choices(board, ticket):
        return int(best.city_a), int(best.city_b), 0
    # All the choices start at one place, so one search from all its cities serves them all.
    for city in range(board.city_count):
        search.distance[city] = FAR
    for i in range(first, stop):
        search.distance[board.pairs[i].city_a] = 0
    spread(graph_of(board), weights, search)
    lowest = FAR
    for i in range(first, stop):
        pair = board.pairs[i]
        cost = search.distance[pair.city_b] - per_point * pair.extra
        if search.distance[pair.city_b] < FAR and cost < lowest:
            best, lowest = pair, cost
    start = int(best.city_a if lowest == FAR else best.city_b)
    while search.via[start] != NO_ROUTE:
        start = across(graph_of(board), search.via[start], start)
    return start, int(best.city_b), int(best.extra)
