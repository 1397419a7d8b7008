"""ticket_costs: every ticket in every position."""

from functools import partial

import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from bench.harness import peers
from bench.harness.workloads import BATCH, MORE_MAPS, TITLES, grid, positions
from fastttr import jit
from fastttr.pytest_plugin._rounds import Reference
from fastttr.pytest_plugin._workloads import PLAYERS, seats_on
from tests.twins import paths

CHECKED = 64
costs = partial(ttr.ticket_costs, players=PLAYERS, threads=1)


def check(board, owners, result):
    assert_array_equal(result[-CHECKED:], peers.expected_costs(board, owners[-CHECKED:]))


@pytest.mark.parametrize(("name", "target"), [("usa", 900), ("europe", None)], ids=TITLES)
def test_batch(measure, size, name, target):
    board, owners = positions(name, size(BATCH))
    job = partial(costs, board, owners)
    result = measure.speed(f"ticket_costs, {TITLES[name]}", job, len(owners), at_least=target)
    check(board, owners, result)


@pytest.mark.boards(*MORE_MAPS)
def test_batch_on_more_maps(measure, size, fastttr_board):
    board, owners = positions(fastttr_board, size(BATCH))
    job = partial(costs, board, owners, players=seats_on(board))
    result = measure.speed(f"ticket_costs, {board.name}", job, len(owners), at_least=300)
    for row in (0, -1):
        assert_array_equal(result[row], paths.ticket_costs(board, owners[row], 0, seats_on(board)))


def test_two_threads(measure, size):
    board, owners = positions("usa", size(BATCH))
    one = Reference("× one thread", partial(costs, board, owners), len(owners))
    job = partial(costs, board, owners, threads=2)
    result = measure.speed("ticket_costs, two threads", job, len(owners), against=one, at_least=1.7)
    check(board, owners, result)


def test_one_at_a_time(measure, size):
    board, owners = positions("usa", size(1024))
    rows = list(owners)

    def job():
        return [ttr.ticket_costs(board, row, players=PLAYERS) for row in rows]

    check(board, owners, measure.speed("ticket_costs, one a call", job, len(rows), at_least=6))


def test_inside_njit(measure, size):
    @numba.njit
    def simulation(tables, owners, tickets):
        result = np.empty((len(owners), tickets), np.int32)
        for row in range(len(owners)):
            for ticket, cost in enumerate(jit.ticket_costs(tables, owners[row], 0, PLAYERS)):
                result[row, ticket] = cost
        return result

    board, owners = positions("usa", size(4096))
    job = partial(simulation, jit.tables(board), owners, len(board.tickets))
    check(board, owners, measure.speed("ticket_costs, inside @njit", job, len(owners)))


def test_ten_times_the_positions(measure, size):
    board, owners = positions("usa", 10 * size(BATCH))
    tenth = Reference("× the rate", partial(costs, board, owners[: size(BATCH)]), size(BATCH))
    title, job = "ticket_costs, ten times the batch", partial(costs, board, owners)
    check(board, owners, measure.speed(title, job, len(owners), against=tenth, at_least=0.9))


@pytest.mark.unguarded
@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_memory(measure, size, dtype):
    board, owners = positions("usa", 10 * size(BATCH))
    job = partial(costs, board, owners.astype(dtype))
    check(board, owners, measure.memory(f"ticket_costs, memory, {dtype} input", job, under=50))


def test_grid(measure, size):
    board = grid(side=50, tickets=30)
    owners = ttr.random_positions(board, size(8), seed=0)
    dijkstra = peers.csgraph_dijkstra(peers.Problem(board, owners))
    csgraph = Reference("× csgraph dijkstra", dijkstra, len(owners))
    title, job = "ticket_costs, 2,500-city grid", partial(costs, board, owners)
    check(board, owners, measure.speed(title, job, len(owners), against=csgraph, at_least=1))


@pytest.mark.unguarded
@pytest.mark.parametrize("peer", peers.TICKET_PEERS)
@pytest.mark.parametrize("name", TITLES)
def test_peer(measure, size, name, peer):
    board, owners = positions(name, size(BATCH))
    owners = owners[: size(CHECKED)]
    job = peers.TICKET_PEERS[peer](peers.Problem(board, owners))
    theirs = measure.speed(f"ticket_costs, {TITLES[name]}", job, len(owners), peer=peer)
    assert_array_equal(peers.as_costs(theirs), costs(board, owners))
