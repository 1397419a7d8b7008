"""Draws on the hands of real games, and the other queries that rest on cheapest networks."""

from functools import partial
from itertools import count

import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from bench.harness import forest_peers, workloads
from bench.harness.workloads import MORE_MAPS, WITH_OWN_RULES, random_hands, real_hands
from fastttr import jit
from fastttr.pytest_plugin._rounds import Reference
from fastttr.pytest_plugin._workloads import PLAYERS, seats_on
from tests.helpers import without_programs
from tests.twins import flows, forests, paths

DRAWS = 8192
SINGLE_DRAWS = 10_000
LARGE_HAND = 7
TITLES = {"usa": "USA", "usa:mega": "USA Mega", "europe": "Europe"}
TARGETS = {"usa": 5, "usa:mega": 5, "europe": 2.5}


def one_thread(hands):
    return {"players": seats_on(hands.board), "threads": 1}


def costs(hands, **options):
    return ttr.draw_costs(*hands, **one_thread(hands) | options)


def network_costs(hands):
    return costs(hands._replace(draws=[]))[:, 0]


def on_held(query, hands):
    return partial(query, hands.board, hands.held, hands.owners, hands.player, **one_thread(hands))


def check(hands, result, weights=None):
    """A flow MILP agrees on the first and last rows, and on the largest hand."""
    for row in {0, len(result) - 1, hands.sizes.argmax()}:
        prices = None if weights is None else weights[row]
        routes = paths.open_routes(
            hands.board, hands.owners[row], hands.player[row], PLAYERS, prices
        )
        held = forests.ends(hands.board, hands.held[row])
        alive = [pair for pair in held if paths.distance(routes, *pair) < ttr.UNREACHABLE]
        drawn, cost = forests.ends(hands.board, hands.draws[row]), flows.by_flows(routes)
        assert (result[row][0], result[row][-1]) == (cost(alive), cost(alive + drawn))


@pytest.fixture
def hands(size):
    return real_hands("usa", size(DRAWS))


@pytest.fixture
def many_hands(size):
    return real_hands("usa", 10 * size(DRAWS))


@pytest.mark.parametrize("name", TITLES)
def test_batch(measure, size, name):
    hands = real_hands(name, size(DRAWS))
    title, job = f"draw_costs, real hands, {TITLES[name]}", partial(costs, hands)
    check(hands, measure.speed(title, job, hands.rows, at_least=TARGETS[name]))


@pytest.mark.boards(*MORE_MAPS)
def test_batch_on_more_maps(measure, size, fastttr_board):
    hands = real_hands(fastttr_board, size(DRAWS))
    title = f"draw_costs, real hands, {hands.board.name}"
    result = measure.speed(title, partial(costs, hands), hands.rows, at_least=2)
    check_small(hands, result)


@pytest.mark.boards(*WITH_OWN_RULES)
def test_batch_beside_usa(measure, size, fastttr_board):
    hands, at_home = (real_hands(b, size(DRAWS)) for b in (fastttr_board, ttr.load_board("usa")))
    usa = Reference("× USA", partial(costs, at_home), at_home.rows)
    title, job = f"draw_costs, real hands beside USA's, {hands.board.name}", partial(costs, hands)
    check_small(hands, measure.speed(title, job, hands.rows, against=usa, at_least=1 / 3))


def check_small(hands, result):
    """The flow MILP knows no choices, so Dreyfus-Wagner checks the hands that it can solve."""
    rows = np.flatnonzero(hands.sizes <= 4)[:16]
    plain = hands.board.replace(rules=dict.fromkeys(("shares", "tolls", "technologies"), False))
    small = hands.take(rows)._replace(board=without_programs(plain))
    assert_array_equal(result[rows], costs(small))


@pytest.mark.parametrize("held", range(2, LARGE_HAND + 1))
def test_by_held_tickets(measure, many_hands, held):
    hands = many_hands.take(np.flatnonzero(many_hands.sizes.clip(max=LARGE_HAND) == held)[:DRAWS])
    title = f"draw_costs, real hands of {held}" + (" or more" if held == LARGE_HAND else "")
    check(hands, measure.speed(title, partial(costs, hands), hands.rows))


def test_two_threads(measure, hands):
    one = Reference("× one thread", partial(costs, hands), hands.rows)
    title, job = "draw_costs, real hands, two threads", partial(costs, hands, threads=2)
    check(hands, measure.speed(title, job, hands.rows, against=one, at_least=1.7))


def test_ten_times_the_draws(measure, many_hands):
    tenth = many_hands.spread(many_hands.rows // 10)
    small = Reference("× the rate", partial(costs, tenth), tenth.rows)
    title, job = "draw_costs, real hands, ten times the batch", partial(costs, many_hands)
    check(many_hands, measure.speed(title, job, many_hands.rows, against=small, at_least=0.9))


@pytest.mark.unguarded
def test_memory(measure, many_hands):
    hands = many_hands.take(np.tile(np.arange(many_hands.rows), 8))
    check(hands, measure.memory("draw_costs, real hands, memory", partial(costs, hands), under=50))


# One at a time


@numba.njit
def draws_in_a_loop(tables, draws, owners, held, player):
    result = np.empty((len(draws), 1 << draws.shape[1]), np.int32)
    for row in range(len(draws)):
        found = jit.draw_costs(tables, draws[row], owners[row], held[row], player[row], PLAYERS)
        for subset, cost in enumerate(found):
            result[row, subset] = cost
    return result


def calls_from_python(hands):
    rows = zip(hands.draws, hands.owners, hands.held, hands.player.tolist(), strict=True)
    return [partial(ttr.draw_costs, hands.board, *row, PLAYERS) for row in rows]


def calls_from_njit(hands):
    tables = jit.tables(hands.board)
    rows = [hands.take(slice(row, row + 1)) for row in range(hands.rows)]
    return [lambda row=row: draws_in_a_loop(tables, *row.arrays)[0] for row in rows]


def test_one_at_a_time(measure, size):
    hands = real_hands("usa", size(SINGLE_DRAWS))
    calls, title = calls_from_python(hands), "draw_costs, real hands, one a call"
    result = measure.speed(title, lambda: [call() for call in calls], hands.rows, at_least=0.5)
    check(hands, result)


def test_inside_njit(measure, size):
    hands = real_hands("usa", size(SINGLE_DRAWS))
    job = partial(draws_in_a_loop, jit.tables(hands.board), *hands.arrays)
    title = "draw_costs, real hands, inside @njit"
    check(hands, measure.speed(title, job, hands.rows, at_least=0.5))


@pytest.mark.unguarded
@pytest.mark.parametrize(
    ("way", "calls"),
    [("one a call", calls_from_python), ("inside @njit", calls_from_njit)],
    ids=["python", "njit"],
)
def test_slowest(measure, size, way, calls):
    hands = real_hands("usa", size(SINGLE_DRAWS))
    title = f"draw_costs, slowest real hand, {way}"
    check(hands, measure.slowest(title, calls(hands), under=0.02))


# Weights


def jittered_lengths(board, rows):
    lengths = [route.length for route in board.routes]
    return (lengths + np.random.default_rng(0).integers(2, size=(rows, len(lengths)))).astype("u1")


def route_points(board, rows):
    return np.tile([board.rules.points_for(route.length) for route in board.routes], (rows, 1))


WEIGHTS = {"lengths plus 0 or 1": jittered_lengths, "route points": route_points}


@pytest.mark.parametrize("kind", WEIGHTS, ids=["lengths", "points"])
def test_batch_with_weights(measure, hands, kind):
    weights = WEIGHTS[kind](hands.board, hands.rows)
    plain = Reference("× unweighted", partial(costs, hands), hands.rows)
    title, job = f"draw_costs, real hands, {kind}", partial(costs, hands, weights=weights)
    check(hands, measure.speed(title, job, hands.rows, against=plain, at_least=0.5), weights)


# The other queries


def test_batch_of_network_routes(measure, size, fastttr_board):
    hands = real_hands(fastttr_board, size(DRAWS))
    alone = Reference("× the cost alone", partial(network_costs, hands), hands.rows)
    title, job = "network_routes, real hands", on_held(ttr.network_routes, hands)
    routes = measure.speed(title, job, hands.rows, against=alone, at_least=0.25)
    lengths = np.array([route.length for route in hands.board.routes])
    assert_array_equal(routes @ lengths, network_costs(hands))
    assert np.all(hands.owners[routes] == ttr.FREE)


def test_detour_costs(measure, hands):
    hands = hands.spread(hands.rows // 4)
    detours = measure.speed(
        "detour_costs, real hands", on_held(ttr.detour_costs, hands), hands.rows
    )
    extra = detours - network_costs(hands)[:, None]
    assert extra.min() == 0 < extra.max()
    assert not extra[~on_held(ttr.network_routes, hands)()].any()


def test_choose_tickets(measure, hands):
    job = partial(ttr.choose_tickets, *hands, **one_thread(hands))
    choice = measure.speed("choose_tickets, real hands", job, hands.rows)
    built = choice.build @ (1 << np.arange(choice.build.shape[1]))
    assert_array_equal(choice.cost, costs(hands)[np.arange(hands.rows), built])


def test_draw_gains(measure, size, fastttr_board):
    hands = real_hands(fastttr_board, size(DRAWS))
    hands = hands.spread(hands.rows // 8)
    arguments = hands.board, hands.owners, hands.held, hands.player
    job = partial(ttr.draw_gains, *arguments, **one_thread(hands), samples=32)
    gains = measure.speed("draw_gains, real hands, 32 draws each", job, hands.rows)
    assert gains.points.shape == (hands.rows,)
    assert 0 < gains.points.max() <= 3 * max(ticket.points for ticket in hands.board.tickets)


# A user's own board

OWN_BOARDS = {
    # Its hands are past MAX_ENDPOINTS, so the call cannot do without the board's program.
    "planar": ("a 50-city map", partial(workloads.planar, 50, 100), 9, 2),
    "dense": ("a dense board", partial(workloads.tangled, 30, 300), 3, 1),
    "wide": ("a wide board", partial(workloads.tangled, 60, 180), 3, 1),
}


@pytest.mark.unguarded
@pytest.mark.parametrize("kind", OWN_BOARDS)
def test_first_call(measure, monkeypatch, tmp_path, kind):
    """Programs are cached, so each round has a new board, and each run an empty folder."""
    phrase, make_board, held, seconds = OWN_BOARDS[kind]
    seeds = count()

    def job():
        hands = random_hands(make_board(seed=next(seeds)), 64, held)
        return hands, costs(hands)

    job()  # Loads the kernels while the usual cache is still in use.
    monkeypatch.setenv("FASTTTR_CACHE_DIR", str(tmp_path))
    title = f"draw_costs, first call on {phrase}"
    hands, result = measure.wait(title, job, under=seconds, rounds=5, warm_up=False)
    check(hands.take([0]), result[:1])


# Peers

PEERS = {
    "Dreyfus-Wagner in Numba": (forest_peers.dreyfus_wagner, 1024),
    "flow MILP in SciPy": (forest_peers.flow_milp, 8),
}


@pytest.mark.unguarded
@pytest.mark.parametrize("peer", PEERS, ids=["dreyfus-wagner", "milp"])
def test_peer(measure, size, hands, peer):
    prepare, rows = PEERS[peer]
    hands = hands.spread(size(rows))
    theirs = measure.speed("draw_costs, real hands, USA", prepare(hands), hands.rows, peer=peer)
    assert_array_equal(theirs, costs(hands))
