import json
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csgraph

import fastttr as ttr
from tests.helpers import SHAPES, player_counts, positions, seeds, small_board
from tests.twins import paths

FIRST = 100  # Weighs one measure so that the other can only break its ties.


def check_path(board, a, b, owners, player, players, by):
    routes = paths.open_routes(board, owners, player, players)
    path = ttr.shortest_path(board, a, b, owners, player, players, by=by)
    json.dumps(path.to_dict())
    if paths.distance(routes, a, b) == paths.UNREACHABLE:
        assert (path.reachable, path.cost) == (False, ttr.UNREACHABLE)
        assert path.cities == path.routes == path.to_claim == ()
        assert path.to_dict()["cost"] is None
        return
    assert (path.reachable, path.cities[0], path.cities[-1]) == (True, a, b)
    assert len(set(path.cities)) == len(path.cities)
    assert [set(routes[i][:2]) for i in path.routes] == [set(hop) for hop in pairwise(path.cities)]
    assert path.to_claim == tuple(i for i in path.routes if routes[i][2])
    assert path.cars == sum(routes[i][2] for i in path.routes)
    assert path.cost == (path.cars if by == "cars" else len(path.to_claim))
    per_car, per_route = (FIRST, 1) if by == "cars" else (1, FIRST * FIRST)
    best = paths.distance(paths.reweighted(routes, per_car, per_route), a, b)
    assert path.cars * per_car + len(path.to_claim) * per_route == best


@pytest.mark.parametrize("by", ["cars", "routes"])
@pytest.mark.parametrize("longest", [2, 900])
@given(seeds, player_counts)
def test_paths_on_small_boards(by, longest, seed, players):
    board = small_board(seed, 8, longest)
    owners = positions(board, 1, seed)[0]
    for a, b in product(range(4), range(8)):
        check_path(board, a, b, owners, 1, players, by)


@pytest.mark.parametrize("by", ["cars", "routes"])
def test_paths_in_europe(europe, by):
    for ticket, owners in zip(europe.tickets, [None, *positions(europe, 45)], strict=True):
        check_path(europe, ticket.city_a, ticket.city_b, owners, 0, 3, by)


@pytest.mark.parametrize("shape", SHAPES)
@given(seeds, player_counts)
def test_distances_match_the_twin(shape, seed, players):
    board = small_board(seed, **SHAPES[shape])
    owners = positions(board, 5, seed)
    pairs = [(t.city_b, t.city_a) for t in board.tickets] + [(3, 3)]
    for by, weights in (("cars", (1, 0)), ("routes", (0, 1))):
        masked = [
            paths.reweighted(paths.open_routes(board, o, 1, players), *weights) for o in owners
        ]
        want = [[paths.distance(routes, *pair) for pair in pairs] for routes in masked]
        assert ttr.distances(board, pairs, owners, 1, players, by=by).tolist() == want


@given(seeds, player_counts)
def test_csgraph_reads_a_position_as_the_twin_does(seed, players):
    board = small_board(seed, 8, 8)
    owners = positions(board, 1, seed)[0]
    routes = paths.open_routes(board, owners, 1, players)
    want = [[paths.distance(routes, a, b) for b in range(8)] for a in range(8)]
    matrix = ttr.to_csr(board, owners, 1, players)
    for method in (csgraph.dijkstra, csgraph.floyd_warshall):
        assert np.minimum(method(matrix), ttr.UNREACHABLE).tolist() == want


def test_known_figures_of_the_usa(usa):
    pairs = list(combinations(usa.cities, 2))
    costs = ttr.distances(usa, pairs)
    assert (costs.shape, costs.sum(), costs.max()) == ((630,), 6338, 23)
    assert costs[pairs.index(("Miami", "Vancouver"))] == 23
    assert csgraph.minimum_spanning_tree(ttr.to_csr(usa)).sum() == 78


def test_of_two_equal_routes_the_first_is_taken():
    board = ttr.Board([("a", "b", 2), ("b", "a", 2)])
    assert ttr.shortest_path(board, "a", "b").routes == (0,)
    assert ttr.shortest_path(board, "b", "a").routes == (0,)
