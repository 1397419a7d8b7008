"""draw_costs and choose_tickets: every subset of a draw, each draw in its own position."""

from functools import partial

import numpy as np
import pytest
import rustworkx
from networkx.algorithms.approximation import steiner_tree
from numpy.testing import assert_array_equal

import fastttr as ttr
from bench.harness import peers
from bench.harness.workloads import BATCH, TITLES, positions, ticket_ends
from fastttr.pytest_plugin._rounds import Reference
from fastttr.pytest_plugin._workloads import PLAYERS

DRAWS = 8192
CHECKED = 64
EMPTY_BOARD = "draw_costs, empty USA board"
costs = partial(ttr.draw_costs, players=PLAYERS, threads=1)


def workload(name, n, tickets=3):
    board, owners = positions(name, n)
    return board, ttr.random_draws(board, n, size=tickets, seed=0), owners


def check(board, draws, owners, result):
    """One ticket costs its shortest path; all of them, between the dearest and the sum."""
    draws, owners, result = draws[-CHECKED:], owners[-CHECKED:], np.array(result[-CHECKED:])
    paths = np.take_along_axis(peers.expected_costs(board, owners), draws, axis=1)
    assert_array_equal(result[:, 1 << np.arange(draws.shape[1])], paths)
    assert np.all((paths.max(axis=1) <= result[:, -1]) & (result[:, -1] <= paths.sum(axis=1)))


@pytest.mark.parametrize(("name", "target"), [("usa", 100), ("europe", None)], ids=TITLES)
def test_batch(measure, size, name, target):
    work = workload(name, size(DRAWS))
    title = f"draw_costs, {TITLES[name]}"
    check(*work, measure.speed(title, partial(costs, *work), size(DRAWS), at_least=target))


def test_empty_board(measure, size):
    board, draws, owners = workload("usa", size(DRAWS))
    result = measure.speed(EMPTY_BOARD, partial(costs, board, draws), len(draws))
    check(board, draws, np.full_like(owners, ttr.FREE), result)


@pytest.mark.parametrize(("tickets", "n"), [(5, 1024), (8, 32)], ids=["five", "eight"])
def test_big_draws(measure, size, tickets, n):
    work = workload("usa", size(n), tickets)
    check(*work, measure.speed(f"draw_costs, {tickets} tickets", partial(costs, *work), size(n)))


def test_one_at_a_time(measure, size):
    board, draws, owners = workload("usa", size(1024))
    rows = list(zip(draws, owners, strict=True))

    def job():
        return [ttr.draw_costs(board, draw, row, players=PLAYERS) for draw, row in rows]

    check(board, draws, owners, measure.speed("draw_costs, one a call", job, len(rows), at_least=3))


def test_ten_times_the_draws(measure, size):
    n = size(DRAWS)
    board, draws, owners = work = workload("usa", 10 * n)
    tenth = Reference("× the rate", partial(costs, board, draws[:n], owners[:n]), n)
    title, job = "draw_costs, ten times the batch", partial(costs, *work)
    check(*work, measure.speed(title, job, 10 * n, against=tenth, at_least=0.9))


@pytest.mark.unguarded
def test_memory(measure, size):
    work = workload("usa", 10 * size(BATCH))
    check(*work, measure.memory("draw_costs, memory", partial(costs, *work), under=50))


def test_choose_tickets(measure, size):
    work = workload("usa", size(DRAWS))
    job = partial(ttr.choose_tickets, *work, players=PLAYERS, threads=1, trains=25)
    choice = measure.speed("choose_tickets, USA", job, size(DRAWS))
    assert choice.keep.any(axis=1).all()
    assert choice.cost.max() <= 25


def networkx_tree(problem):
    [graph] = peers.networkx_graphs(problem)
    return lambda cities: steiner_tree(graph, cities, method="mehlhorn").size("weight")


def rustworkx_tree(problem):
    [graph] = peers.rustworkx_graphs(problem)
    return lambda cities: sum(rustworkx.steiner_tree(graph, cities, float).edges())


TREE_PEERS = {"rustworkx steiner_tree": rustworkx_tree, "NetworkX steiner_tree": networkx_tree}


@pytest.mark.unguarded
@pytest.mark.parametrize("peer", TREE_PEERS)
def test_peer(measure, size, peer):
    """No peer has an exact forest. They find one approximate tree, and need a connected board."""
    board, draws, owners = workload("usa", size(DRAWS))
    draws = draws[: size(32)]
    tree = TREE_PEERS[peer](peers.Problem(board, np.full_like(owners[:1], ttr.FREE)))
    hands = [np.unique(ends).tolist() for ends in ticket_ends(board)[draws]]
    theirs = measure.speed(EMPTY_BOARD, lambda: list(map(tree, hands)), len(hands), peer=peer)
    assert np.all(costs(board, draws)[:, -1] <= theirs)
