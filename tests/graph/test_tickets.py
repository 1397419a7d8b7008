import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csgraph

import fastttr as ttr
from tests.helpers import (
    SHAPES,
    grid_board,
    line_board,
    player_counts,
    positions,
    seeds,
    small_board,
)
from tests.twins import paths


def expected(board, owners, seats, players):
    seats = np.broadcast_to(seats, len(owners))
    return [paths.ticket_costs(board, o, s, players) for o, s in zip(owners, seats, strict=True)]


def by_csgraph(board, owners, players):
    a, b = np.array([(board.city_id(t.city_a), board.city_id(t.city_b)) for t in board.tickets]).T
    costs = csgraph.dijkstra(ttr.to_csr(board, owners, players=players), indices=a)
    return np.minimum(costs[np.arange(len(a)), b], ttr.UNREACHABLE).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
@given(seeds, player_counts)
def test_small_boards_match_the_twin(shape, seed, players):
    board = small_board(seed, **SHAPES[shape])
    owners = positions(board, 70, seed)
    seats = np.random.default_rng(seed).integers(players, size=len(owners))
    want = expected(board, owners, seats, players)
    assert ttr.ticket_costs(board, owners, seats, players).tolist() == want
    assert ttr.ticket_costs(board, owners[0], seats[0], players).tolist() == want[0]


@pytest.mark.parametrize("players", [3, 4])
@pytest.mark.parametrize(
    ("name", "deck"), [("usa", "base"), ("usa", "mega"), ("europe", "1912-mega")]
)
def test_built_in_boards_match_the_twin_and_csgraph(name, deck, players):
    board = ttr.load_board(name, tickets=deck)
    owners = positions(board, 66)
    costs = ttr.ticket_costs(board, owners, players=players)
    assert costs.dtype == np.int32
    assert costs.tolist() == [by_csgraph(board, row, players) for row in owners]
    assert costs[-6:].tolist() == expected(board, owners[-6:], 0, players)


def test_batches_that_end_at_the_edge_of_a_block(usa):
    owners = positions(usa, 257)
    want = expected(usa, owners, 1, 3)
    for n in (0, 1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 256, 257):
        costs = ttr.ticket_costs(usa, owners[:n], player=1, players=3)
        assert costs.shape == (n, 30)
        assert costs.tolist() == want[:n]


@pytest.mark.slow
@pytest.mark.parametrize("routes", [1, 7, 15, 16, 17, 63, 64, 65, 128, 129, 199])
@pytest.mark.parametrize("tickets", [0, 1, 16, 17, 65])
def test_few_or_many_routes_and_tickets(routes, tickets):
    rng = np.random.default_rng(routes)
    deck = [(*sorted(rng.choice(routes + 1, 2, replace=False).tolist()), 1) for _ in range(tickets)]
    board = line_board([1] * routes, deck)
    owners = rng.choice([ttr.FREE, 0, 1], (65, routes), p=[0.6, 0.39, 0.01]).astype(np.int8)
    want = [
        [ttr.UNREACHABLE if 1 in row[a:b] else row[a:b].count(ttr.FREE) for a, b, _ in deck]
        for row in owners.tolist()
    ]
    assert ttr.ticket_costs(board, owners).tolist() == want


@pytest.mark.parametrize("detour", [127, 128, 253, 254, 255, 256, 300, 70_000])
def test_a_detour_of_about_a_byte_or_more(detour):
    routes = [("a", "b", 1), ("a", "c", detour // 2), ("c", "b", detour - detour // 2)]
    board = ttr.Board(routes, [("a", "b", 1)])
    owners = [[-1, -1, -1], [1, -1, -1], [1, 1, -1]] * 30
    want = [1, detour, ttr.UNREACHABLE] * 30
    assert ttr.ticket_costs(board, owners)[:, 0].tolist() == want
    assert ttr.draw_costs(board, [0], owners)[:, 1].tolist() == want
    assert ttr.draw_costs(board, [0], owners[1]).tolist() == [0, detour]


@pytest.mark.parametrize(("side", "longest"), [(8, 3), (14, 1), (50, 6)])
def test_grids_match_csgraph(side, longest):
    board = grid_board(side, longest=longest)
    owners = positions(board, 9)
    assert ttr.ticket_costs(board, owners).tolist() == [by_csgraph(board, o, None) for o in owners]


def test_printed_points_are_the_shortest_path_but_for_the_known_tickets(usa, europe):
    def odd_ones(board):
        costs = ttr.ticket_costs(board, [ttr.FREE] * len(board.routes)).tolist()
        pairs = zip(board.tickets, costs, strict=True)
        return sorted((t.points, cost) for t, cost in pairs if t.points != cost)

    assert odd_ones(usa) == [(9, 8), (16, 15), (20, 19), (21, 20), (22, 20)]
    assert odd_ones(europe) == [(10, 9), (21, 20)]
