"""shortest_path and distances."""

from functools import partial

from numpy.testing import assert_array_equal

import fastttr as ttr
from bench.harness.peers import expected_costs
from bench.harness.workloads import PLAYERS, positions, ticket_ends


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
