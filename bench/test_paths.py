"""shortest_path and distances."""

from functools import partial
from itertools import combinations

import numpy as np
from numpy.testing import assert_array_equal
from scipy.sparse import csgraph

import fastttr as ttr
from bench.harness.peers import Problem, as_costs, expected_costs
from bench.harness.workloads import positions, ticket_ends
from fastttr.pytest_plugin._workloads import PLAYERS

CHECKED = 64


def test_shortest_path(measure, size):
    board, owners = positions("usa", size(256))
    a, b = board.tickets[0].city_a, board.tickets[0].city_b

    def job():
        return [ttr.shortest_path(board, a, b, row, players=PLAYERS) for row in owners]

    paths = measure.speed("shortest_path, one a call", job, len(owners))
    assert_array_equal([path.cost for path in paths], expected_costs(board, owners)[:, 0])


def test_distances(measure, size):
    board, owners = positions("usa", size(1024))
    job = partial(ttr.distances, board, ticket_ends(board), owners, players=PLAYERS, threads=1)
    result = measure.speed("distances, 30 pairs", job, len(owners))
    assert_array_equal(result, expected_costs(board, owners))


def test_batch_of_all_distances(measure, size):
    board, owners = positions("usa", size(8192))
    pairs = np.array(list(combinations(range(len(board.cities)), 2)))
    job = partial(ttr.distances, board, pairs, owners, players=PLAYERS, threads=1)
    result = measure.speed("distances, all 630 pairs", job, len(owners), at_least=60)
    matrices = Problem(board, owners[-CHECKED:]).matrices()
    expected = [csgraph.floyd_warshall(matrix)[*pairs.T] for matrix in matrices]
    assert_array_equal(result[-CHECKED:], as_costs(expected))
