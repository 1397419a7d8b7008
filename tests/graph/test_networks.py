"""Weights on every query; the routes of networks, their detours, and the gain of a draw."""

import json
from itertools import combinations

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.sparse import csgraph

import fastttr as ttr
from fastttr import jit
from tests.helpers import SHAPES, hands, line_board, player_counts, positions, seeds, small_board
from tests.twins import choices, forests, paths

ROWS = 4
REPEATS = 17  # Makes the rows into a full block of lanes, and a few more.
SOME_SHAPES = ["small", "201 cities", "over a byte"]
dearest = st.sampled_from([2, 7, 130, 300, 20_000])


def random_weights(board, rows, highest, seed=0):
    return np.random.default_rng(seed).integers(highest + 1, size=(rows, len(board.routes)))


def repeated(*arrays):
    return [np.concatenate([array] * REPEATS) for array in arrays]


@pytest.mark.parametrize("shape", SOME_SHAPES)
@given(seeds, dearest, player_counts)
def test_paths_under_weights(shape, seed, highest, players):
    board = small_board(seed, **SHAPES[shape])
    owners, weights = positions(board, ROWS, seed), random_weights(board, ROWS, highest, seed)
    want = [
        paths.ticket_costs(board, o, 1, players, w) for o, w in zip(owners, weights, strict=True)
    ]
    many_owners, many_weights = repeated(owners, weights)
    pairs = forests.ends(board, range(len(board.tickets)))
    costs = ttr.ticket_costs(board, many_owners, 1, players, weights=many_weights)
    assert costs.tolist() == want * REPEATS
    costs = ttr.distances(board, pairs, many_owners, 1, players, weights=many_weights)
    assert costs.tolist() == want * REPEATS

    view, own = (owners[0], 1, players), weights[0]
    assert ttr.ticket_costs(board, *view, weights=own).tolist() == want[0]
    path = ttr.shortest_path(board, *pairs[0], *view, weights=own)
    assert path.cost == want[0][0]
    assert path.to_claim == tuple(route for route in path.routes if owners[0, route] == ttr.FREE)
    by_scipy = csgraph.dijkstra(ttr.to_csr(board, *view, weights=own), indices=pairs[0][0])
    assert min(by_scipy[pairs[0][1]], ttr.UNREACHABLE) == want[0][0]


@pytest.mark.parametrize("shape", SOME_SHAPES)
@given(seeds, dearest, st.integers(1, 3), st.integers(0, 4), player_counts)
def test_draws_under_weights(shape, seed, highest, drawn, held, players):
    board = small_board(seed, **SHAPES[shape])
    owners, weights = positions(board, ROWS, seed), random_weights(board, ROWS, highest, seed)
    draws, kept = hands(board, ROWS, drawn, seed), hands(board, ROWS, held, seed + 1)
    rows = zip(draws, owners, kept, weights, strict=True)
    want = [forests.draw_costs(board, *row, 0, players, weights=own) for *row, own in rows]
    assert ttr.draw_costs(board, draws, owners, kept, 0, players, weights=weights).tolist() == want
    *many, many_weights = repeated(draws, owners, kept, weights)
    assert ttr.draw_costs(board, *many, 0, players, weights=many_weights).tolist() == want * REPEATS


@pytest.mark.parametrize("scale", [1, 5, 9, 1000])
@pytest.mark.parametrize("held", [0, 1, 6])
def test_scaled_weights_scale_the_costs_on_either_side_of_a_byte(usa, scale, held):
    def scaled(costs):
        return np.where(costs == ttr.UNREACHABLE, costs, costs * scale)

    weights = np.array([route.length * scale for route in usa.routes])
    rows = hands(usa, 130, 3), positions(usa, 130), hands(usa, 130, held, seed=1)
    for given_weights in (weights, np.tile(weights, (130, 1)), weights.astype(float)):
        costs = ttr.draw_costs(usa, *rows, players=4, weights=given_weights)
        assert_array_equal(costs, scaled(ttr.draw_costs(usa, *rows, players=4)))
        costs = ttr.ticket_costs(usa, rows[1], players=4, weights=given_weights)
        assert_array_equal(costs, scaled(ttr.ticket_costs(usa, rows[1], players=4)))


@pytest.mark.parametrize("total", [254, 255, 256])
def test_a_cost_at_the_edge_of_a_byte_is_not_taken_for_cut_off(total):
    board = line_board([1] * 3, [(0, 3, 1)] * 5)
    for weights in ([100, 100, total - 200], [0, total, 0]):
        rows = [weights] * 40
        assert ttr.ticket_costs(board, weights=rows)[-1, 0] == total
        assert ttr.draw_costs(board, [1], held=[0], weights=rows)[-1].tolist() == [total] * 2
        assert ttr.draw_costs(board, [], held=range(5), weights=rows)[-1, 0] == total


def check_routes(board, tickets, owners, players, weights, chosen):
    """They are open and cheapest, they join every ticket that can be, and none is spare."""
    routes = paths.open_routes(board, owners, 0, players, weights)
    ends = forests.ends(board, tickets)
    alive = [pair for pair in ends if paths.distance(routes, *pair) < ttr.UNREACHABLE]

    def joins(claimed):
        built = {i: route for i, route in routes.items() if i in claimed or owners[i] == 0}
        return all(paths.distance(built, *pair) < ttr.UNREACHABLE for pair in alive)

    assert all(owners[route] == ttr.FREE for route in chosen)
    assert sum(routes[route][2] for route in chosen) == forests.brute_force(routes)(alive)
    assert joins(chosen)
    assert not any(joins(set(chosen) - {route}) for route in chosen)


def twin_detours(board, tickets, owners, players, weights):
    def cost_and_losses(position):
        alone = paths.ticket_costs(board, position, 0, players)
        [cost] = forests.draw_costs(board, [], position, tickets, 0, players, weights=weights)
        return cost, sum(alone[t] == ttr.UNREACHABLE for t in tickets if t != -1)

    cost, losses = cost_and_losses(owners)
    detours = [cost] * len(owners)
    for route in np.flatnonzero(owners == ttr.FREE):
        after = cost_and_losses(np.where(np.arange(len(owners)) == route, 1, owners))
        detours[route] = ttr.UNREACHABLE if after[1] > losses else after[0]
    return detours


@pytest.mark.slow
@pytest.mark.parametrize("shape", SOME_SHAPES)
@given(seeds, st.none() | dearest, st.integers(0, 6), player_counts)
def test_routes_and_detours_match_the_twins(shape, seed, highest, size, players):
    board = small_board(seed, **SHAPES[shape])
    owners, tickets = positions(board, 2, seed), hands(board, 2, size, seed)
    weights = highest and random_weights(board, 2, highest, seed)
    chosen = ttr.network_routes(board, tickets, owners, 0, players, weights=weights)
    detours = ttr.detour_costs(board, tickets, owners, 0, players, weights=weights)
    for i in range(2):
        own = highest and weights[i]
        row = board, tickets[i], owners[i], players, own
        check_routes(*row, np.flatnonzero(chosen[i]).tolist())
        check_routes(*row, ttr.cheapest_network(*row[:3], 0, players, weights=own).routes)
        assert detours[i].tolist() == twin_detours(*row)


def test_a_row_does_not_depend_on_its_batch(europe):
    tickets, owners, seats = hands(europe, 600, 5), positions(europe, 600), np.arange(600) % 2
    for query in (ttr.network_routes, ttr.detour_costs):
        batch = query(europe, tickets, owners, seats, 3)
        for row in range(0, 600, 23):
            assert_array_equal(query(europe, tickets[row], owners[row], seats[row], 3), batch[row])
        assert query(europe, tickets[:0], owners[:0]).shape == (0, len(europe.routes))


def test_the_choice_says_which_held_tickets_are_cut_off():
    board = line_board([1, 1, 1], [(0, 1, 2), (2, 3, 4), (1, 2, 3)])
    choice = ttr.choose_tickets(board, [2], [ttr.FREE, ttr.FREE, 1], held=[0, -1, 1])
    assert (choice.held_cut_off.tolist(), choice.cost) == ([False, False, True], 2)
    assert "held [2] cut off" in str(choice)


@settings(max_examples=15)
@given(seeds, st.integers(0, 7), st.integers(0, 20))
def test_the_gain_of_a_draw_is_the_mean_of_the_best_choices(seed, held, trains):
    board = small_board(seed, 8, 6)
    owners, kept = positions(board, 1, seed)[0], list(range(held))
    pile = range(held, 7)
    best = [
        max(choices.outcomes(board, draw, owners, kept, 0, 4, trains, 1).values())
        for draw in combinations(pile, min(3, len(pile)))
    ]
    points, cars = np.array(best).T
    gains = ttr.draw_gains(board, owners, kept, players=4, trains=trains, gone=[7])
    assert (gains.exact, gains.error) == (True, 0)
    assert gains.points == pytest.approx(points.mean())
    assert gains.chance_of_loss == pytest.approx((points < 0).mean())
    [before] = forests.draw_costs(board, [], owners, kept)
    assert gains.extra_cost == pytest.approx(-cars.mean() - before)


def test_a_sampled_gain_says_so_and_lies_near_the_exact_one(europe):
    owners, held = positions(europe, 3), hands(europe, 3, 3)
    exact = ttr.draw_gains(europe, owners, held, players=4, samples=10_000)
    sampled = ttr.draw_gains(europe, owners, held, players=4, samples=400)
    assert exact.exact.all() and not sampled.exact.any()
    assert (abs(sampled.points - exact.points) < 4 * sampled.error).all()
    assert (
        ttr.draw_gains(europe, owners[2], held[2], players=4, samples=400).points
        == sampled.points[2]
    )
    assert "about" in str(sampled) and "about" not in str(exact)
    json.dumps(sampled.to_dict())


QUERIES = {
    "ticket_costs": lambda board, **kw: ttr.ticket_costs(board, **kw),
    "distances": lambda board, **kw: ttr.distances(board, [(0, 1)], **kw),
    "draw_costs": lambda board, **kw: ttr.draw_costs(board, [0], **kw),
    "large hands": lambda board, **kw: ttr.draw_bounds(board, [0], held=range(8), **kw),
    "choose_tickets": lambda board, **kw: ttr.choose_tickets(board, [0], trains=45, **kw),
    "network_routes": lambda board, **kw: ttr.network_routes(board, [0], **kw),
    "detour_costs": lambda board, **kw: ttr.detour_costs(board, [0], **kw),
    "draw_gains": lambda board, **kw: ttr.draw_gains(board, trains=45, **kw),
}


@pytest.mark.parametrize("query", QUERIES)
def test_bad_weights_are_named(usa, query):
    for value in (-1, 2.5, np.nan, 10**6, 2**40):
        weights = np.ones((70, 100), type(value))
        weights[66, 7] = value
        with pytest.raises(ttr.FastTTRError, match="row 66, route 7"):
            QUERIES[query](usa, weights=weights)
    for weights in (np.ones(99, int), np.ones((2, 2, 100), int), 3, "1", [[1], [1, 2]]):
        with pytest.raises(ttr.FastTTRError, match="weights must"):
            QUERIES[query](usa, weights=weights)
    with pytest.raises(ttr.FastTTRError, match="weights of row 1 are too big"):
        QUERIES[query](usa, weights=[[1] * 100, [500_000] * 100])
    with pytest.raises(ttr.FastTTRError, match=r"owners\[3\] is 9"):
        QUERIES[query](usa, owners=[-1, -1, -1, 9] + [-1] * 96, weights=[1] * 100)


@numba.njit(parallel=True)
def in_parallel(tables, draws, owners, held, weights):
    tickets, subsets = np.empty(len(owners), np.int64), np.empty(len(owners), np.int64)
    for i in numba.prange(len(owners)):
        tickets[i] = jit.ticket_costs(tables, owners[i], 1, 3, weights[i])[i]
        subsets[i] = jit.draw_costs(tables, draws[i], owners[i], held[i], 1, 3, weights[i])[-1]
    return tickets, subsets


@pytest.fixture
def rows(usa):
    weights = random_weights(usa, 20, 6) * np.arange(20)[:, np.newaxis]
    return hands(usa, 20, 3), positions(usa, 20), hands(usa, 20, 6, seed=1), weights


@pytest.mark.slow
def test_the_compiled_queries_work_inside_prange(usa, rows):
    _, owners, _, weights = rows
    tickets, subsets = in_parallel(jit.tables(usa), *rows)
    assert_array_equal(tickets, ttr.ticket_costs(usa, owners, 1, 3, weights=weights).diagonal())
    assert_array_equal(subsets, ttr.draw_costs(usa, *rows[:3], 1, 3, weights=weights)[:, -1])


@pytest.mark.slow
def test_the_compiled_networks_agree(usa, rows):
    tables = jit.tables(usa)
    for _, owners, held, weights in zip(*rows, strict=True):
        for name in ("network_routes", "detour_costs"):
            want = getattr(ttr, name)(usa, held, owners, 1, 3, weights=weights)
            assert_array_equal(getattr(jit, name)(tables, held, owners, 1, 3, weights), want)
        gains = ttr.draw_gains(
            usa, owners, held, 1, 3, trains=90, seed=5, gone=[3], weights=weights
        )
        want = gains.points, gains.error, gains.extra_cost, gains.chance_of_loss
        assert jit.draw_gains(tables, owners, held, 1, 3, 90, 64, 5, np.array([3]), weights) == want


@pytest.mark.slow
def test_bad_weights_raise_in_compiled_code(usa):
    tables, free = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    for weights in (np.ones(99), np.full(100, -1.0), np.full(100, 0.5), np.full(100, 5e5)):
        with pytest.raises(ttr.FastTTRError, match="weight"):
            jit.ticket_costs(tables, free, 0, 4, weights)


@pytest.mark.slow
def test_a_view_gives_the_costs_of_its_offer_and_weighted_paths(europe):
    tables, board, offers = jit.tables(europe), jit.board_record(europe, 3), 0
    weights = random_weights(europe, 1, 9)[0]
    game = ttr.Game(europe, 3, seed=1)
    for step in range(150):
        view, seat = jit.view(jit.from_game(game), game.current_player), game.current_player
        draw = view.mine.offer[: view.table.offer_sizes[seat]]
        if len(draw):
            owners = view.table.owners[: len(europe.routes)]
            want = ttr.draw_costs(europe, draw, owners, view.mine.tickets, seat, 3)
            assert_array_equal(jit.offer_costs(tables, view), want)
            cost, _ = jit.ticket_path(board, view, int(draw[0]), weights)
            assert cost == paths.ticket_costs(europe, owners, seat, 3, weights)[draw[0]]
            offers += 1
        legal = game.legal_actions()
        wants_tickets = step % 15 == 0 and jit.DRAW_TICKETS in legal
        game.step(jit.DRAW_TICKETS if wants_tickets else legal[-1])
        if game.is_over:
            break
    assert offers > 5


def test_a_row_gets_the_same_routes_in_any_batch(usa):
    hand = [19, 1, 11, 20, 15]  # It has two cheapest networks.
    assert (ttr.network_routes(usa, [hand] * 70) == ttr.network_routes(usa, hand)).all()
