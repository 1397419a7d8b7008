"""The twins themselves, on cases small enough to solve on paper."""

import pytest
from hypothesis import given

import fastttr as ttr
from tests.helpers import grid_board, hands, positions, seeds, small_board
from tests.twins import flows, forests, paths


def test_a_fork_shares_track():
    routes = [("a", "x", 2), ("b", "x", 2), ("c", "x", 2), ("a", "b", 3), ("a", "c", 4)]
    board = ttr.Board(routes, [("a", "b", 1), ("a", "c", 1)])
    assert paths.ticket_costs(board) == [3, 4]
    assert forests.draw_costs(board, [0, 1]) == [0, 3, 4, 6]


def test_a_claim_closes_its_twins_only_with_few_players():
    board = ttr.Board([("a", "b", 1), ("b", "a", 2), ("a", "b", 3)], [("a", "b", 1)])
    costs = [paths.ticket_costs(board, [1, -1, -1], 0, players)[0] for players in (None, 3, 4)]
    assert costs == [2, paths.UNREACHABLE, 2]


@given(seeds)
def test_the_two_forest_twins_agree(seed):
    board = small_board(seed, 8, 8)
    arguments = board, [0, 1, 2], positions(board, 1, seed)[0], [3]
    assert forests.draw_costs(*arguments) == forests.draw_costs(
        *arguments, solver=forests.by_recursion
    )


@given(seeds)
def test_flows_agree_with_brute_force(seed):
    board = small_board(seed, 8, 70)
    arguments = board, [0, 1, 2], positions(board, 1, seed)[0], [3, 4]
    assert forests.draw_costs(*arguments, solver=flows.by_flows) == forests.draw_costs(*arguments)


@pytest.mark.parametrize("seed", range(4))
def test_flows_agree_with_recursion(usa, seed):
    for board in (usa, grid_board(5, seed=seed)):
        [tickets] = hands(board, 1, 4, seed)
        arguments = board, tickets[:2], positions(board, 1, seed)[0], tickets[2:]
        wanted = forests.draw_costs(*arguments, solver=forests.by_recursion)
        assert forests.draw_costs(*arguments, solver=flows.by_flows) == wanted


def test_flows_pay_for_whole_routes():
    """Each junction joins home to two of three cities. Half of every route would cost only 9."""
    routes = [(junction, end, 2) for junction in ("ab", "ac", "bc") for end in ("home", *junction)]
    cost = flows.by_flows(dict(enumerate(routes)))
    assert cost([("home", city) for city in "abc"]) == 10
