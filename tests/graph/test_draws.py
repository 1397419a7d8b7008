import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from tests.helpers import (
    SHAPES,
    grid_board,
    hands,
    line_board,
    player_counts,
    positions,
    seeds,
    small_board,
    without_programs,
)
from tests.twins import choices, forests, paths

REPEATS = 11  # Makes a few rows into a batch big enough to put positions across the lanes.


def check_draws(board, draws, owners, held, seats, players, solver):
    """One at a time, in a small batch and in a big one, since each has its own method."""
    rows = list(zip(draws, owners, held, seats, strict=True))
    want = [forests.draw_costs(board, *row, players, solver) for row in rows]
    assert [ttr.draw_costs(board, *row, players).tolist() for row in rows] == want
    assert ttr.draw_costs(board, draws, owners, held, seats, players).tolist() == want
    big = [np.concatenate([array] * REPEATS) for array in (draws, owners, held, seats)]
    assert ttr.draw_costs(board, *big, players).tolist() == want * REPEATS


def check_network(board, tickets, owners, network):
    """The routes must be open, add up to the cost, and join every ticket that is not cut off."""
    routes = paths.open_routes(board, owners)
    alone = paths.ticket_costs(board, owners)
    assert set(network.cut_off) == {i for i in tickets if alone[i] == paths.UNREACHABLE}
    assert len(set(network.routes)) == len(network.routes)
    assert all(routes[i][2] for i in network.routes)
    assert sum(routes[i][2] for i in network.routes) == network.cost
    built = {i: route for i, route in routes.items() if i in network.routes or not route[2]}
    for pair in forests.ends(board, set(tickets) - set(network.cut_off)):
        assert paths.distance(built, *pair) < paths.UNREACHABLE
    json.dumps(network.to_dict())


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
@given(seeds, st.integers(1, 5), st.integers(0, 3), player_counts)
def test_small_boards_match_brute_force(shape, seed, drawn, held, players):
    board = small_board(seed, **SHAPES[shape])
    draws, kept = hands(board, 6, drawn, seed), hands(board, 6, held, seed + 1)
    owners = positions(board, 6, seed)
    check_draws(board, draws, owners, kept, [0, 1] * 3, players, forests.brute_force)


@pytest.mark.parametrize(("drawn", "held", "rows"), [(3, 0, 12), (2, 2, 4), (3, 2, 3)])
@pytest.mark.parametrize("name", ["usa", "europe"])
def test_built_in_boards_match_the_twin(name, drawn, held, rows):
    board = ttr.load_board(name)
    draws, kept = hands(board, rows, drawn), hands(board, rows, held, seed=1)
    check_draws(board, draws, positions(board, rows), kept, [0] * rows, 3, forests.by_recursion)


@pytest.mark.parametrize(("side", "longest"), [(8, 3), (9, 2), (15, 6)])
def test_grids_match_the_twin(side, longest):
    board = grid_board(side, longest=longest)
    draws, kept = hands(board, 3, 2), hands(board, 3, 1, seed=1)
    check_draws(board, draws, positions(board, 3), kept, [0] * 3, None, forests.by_recursion)


@pytest.mark.parametrize("held", [0, 2, 3])
def test_all_methods_agree_at_the_edge_of_a_block(usa, held):
    # Longer routes take the same board off the byte lanes.
    stretched = ttr.Board([(r.city_a, r.city_b, r.length * 10) for r in usa.routes], usa.tickets)
    draws, owners, kept = hands(usa, 129, 3), positions(usa, 129), hands(usa, 129, held, seed=1)
    costs = ttr.draw_costs(stretched, draws, owners, kept, players=4)
    want = np.where(costs == ttr.UNREACHABLE, costs, costs // 10)
    for n in (0, 1, 31, 32, 33, 63, 64, 65, 128, 129):
        got = ttr.draw_costs(usa, draws[:n], owners[:n], kept[:n], players=4)
        np.testing.assert_array_equal(got, want[:n], strict=True)


def test_known_figures_of_every_usa_draw(usa):
    costs = ttr.draw_costs(usa, list(combinations(range(30), 3)))
    together, apart = costs[:, 7], costs[:, [1, 2, 4]].sum(axis=1)
    assert (len(costs), together.sum(), together.min(), together.max()) == (4060, 112_150, 11, 46)
    assert round((apart > together).mean(), 2) == 0.91
    assert round((apart - together).mean(), 1) == 6.7


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
@given(seeds, st.integers(0, 6))
def test_the_cheapest_network_is_a_real_one_at_the_least_cost(shape, seed, size):
    board = small_board(seed, **SHAPES[shape])
    owners, tickets = positions(board, 1, seed)[0], list(range(size))
    network = ttr.cheapest_network(board, tickets, owners, players=4)
    assert network.exact
    assert [network.cost] == forests.draw_costs(board, [], owners, tickets)
    check_network(board, tickets, owners, network)


def test_networks_on_the_usa(usa):
    for tickets, owners in zip(ttr.random_draws(usa, 20, 5), positions(usa, 20), strict=True):
        network = ttr.cheapest_network(usa, tickets, owners, players=4)
        assert network.cost == ttr.draw_costs(usa, [-1], owners, tickets, players=4)[0]
        check_network(usa, tickets.tolist(), owners, network)


@settings(max_examples=100)
@given(seeds, st.integers(1, 4), st.integers(0, 2), st.integers(0, 4), player_counts)
def test_the_choice_matches_the_twin(seed, drawn, held, keep_at_least, players):
    board = small_board(seed, 8, 6)
    draws, kept = hands(board, 4, drawn, seed), hands(board, 4, held, seed + 1)
    owners, trains, least = positions(board, 4, seed), [0, 4, 9, 45], min(keep_at_least, drawn)
    choice = ttr.choose_tickets(
        board, draws, owners, kept, 1, players, trains=trains, keep_at_least=least
    )
    assert choice.exact.all()
    json.dumps(choice.to_dict())
    for i in range(4):
        options = choices.outcomes(
            board, draws[i], owners[i], kept[i], 1, players, trains[i], least
        )
        chosen = options[tuple(np.flatnonzero(choice.keep[i]).tolist())]
        assert (choice.points[i], -choice.cost[i]) == chosen == max(options.values())


@pytest.fixture(scope="module")
def line():
    """Ticket i needs routes 3i and 3i + 1, and shares no city with another."""
    return without_programs(line_board([2] * 30, [(3 * i, 3 * i + 2, 4) for i in range(10)]))


@pytest.fixture(scope="module")
def wide_usa(usa):
    return without_programs(usa)


@pytest.mark.slow
def test_sixteen_endpoints_are_exact(line):
    assert ttr.MAX_ENDPOINTS >= 16
    assert ttr.draw_costs(line, [0, 1], held=range(2, 8)).tolist() == [24, 28, 28, 32]


def test_endpoints_are_counted_after_merging(line):
    owners = [0 if i % 3 == 2 else ttr.FREE for i in range(30)]
    assert ttr.draw_costs(line, [0], owners, held=range(1, 10)).tolist() == [36, 40]


@pytest.mark.slow
def test_a_row_past_the_limit_is_named_or_flagged(line):
    held = np.full((3, 8), -1)
    held[2] = range(2, 10)
    for call in (ttr.draw_costs, ttr.choose_tickets):
        with pytest.raises(ttr.FastTTRError, match=r"row 2|\[2\]"):
            call(line, [0, 1], held=held)
    bounds = ttr.draw_bounds(line, [0, 1], held=held)
    assert bounds.exact.tolist() == [True, True, False]
    assert bounds.costs.tolist() == [[0, 4, 4, 8], [0, 4, 4, 8], [32, 36, 36, 40]]
    choice = ttr.choose_tickets(line, [0, 1], held=held, allow_bound=True)
    assert choice.exact.tolist() == [True, True, False]


def test_a_bound_lies_between_a_part_of_the_hand_and_its_separate_paths(wide_usa):
    usa, tickets = wide_usa, list(range(30))
    with pytest.raises(ttr.FastTTRError, match="endpoints"):
        ttr.cheapest_network(usa, tickets)
    network = ttr.cheapest_network(usa, tickets, allow_bound=True)
    assert not network.exact
    check_network(usa, tickets, None, network)
    bounds = ttr.draw_bounds(usa, tickets[:3], held=tickets[3:])
    part = ttr.draw_costs(usa, tickets[:3], held=tickets[3:6])
    assert not bounds.exact
    assert (part <= bounds.costs).all()
    assert bounds.costs.max() < sum(paths.ticket_costs(usa))


@pytest.mark.slow
def test_a_row_past_the_limit_is_exact_where_it_can_be(wide_usa):
    usa, held = wide_usa, [19, 9, 2, 7, 23, 24, 11]
    bounds = ttr.draw_bounds(usa, [6, 12, 17], held=held)
    assert not bounds.exact
    assert bounds.costs[0] == ttr.draw_costs(usa, [], held=held)[0] == 43


def test_a_bound_is_the_cost_of_the_network_offered_for_it(wide_usa):
    usa, held = wide_usa, [11, 28, 0, 8, 7, 1, 25, 26, 15, 10, 9, 20, 13]
    bound = ttr.draw_bounds(usa, [5, 23, 16], held=held).costs[0b101]
    assert bound == ttr.cheapest_network(usa, [*held, 5, 16], allow_bound=True).cost
