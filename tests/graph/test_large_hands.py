"""The tree program, against Dreyfus-Wagner and a flow MILP."""

import json
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastttr as ttr
from fastttr._graph import tree_program
from tests.helpers import grid_board, hands, line_board, positions, seeds, without_programs
from tests.twins import flows, forests, paths

BUILT_IN = [(name, deck) for name, decks in ttr.list_boards().items() for deck in decks]


def random_board(kind, seed):
    rng = np.random.default_rng(seed)
    if kind == "grid":
        return grid_board(5, tickets=20, seed=seed)
    cities = 9 if kind == "dense" else 24
    pairs = [(int(rng.integers(max(0, city - 4), city)), city) for city in range(1, cities)]
    if kind == "dense":
        pairs = list(combinations(range(cities), 2))
    elif kind != "tree":
        pairs += [(city, city + 3) for city in rng.choice(cities - 3, 10).tolist()]
    if kind == "disconnected":
        pairs = [(a, b) for a, b in pairs if a // 12 == b // 12]
    longest = 30 if kind == "near 255" else 6
    routes = [(a, b, int(rng.integers(1, longest + 1))) for a, b in pairs]
    tickets = [(*rng.choice(cities, 2, replace=False).tolist(), 5) for _ in range(20)]
    return ttr.Board(routes, tickets, cities=range(cities))


def check_ends_of_row(board, draw, owners, held, costs, players=None):
    """The held tickets alone, and with the whole draw."""
    routes = paths.open_routes(board, owners, 0, players)
    ends = forests.ends(board, held)
    alive = [pair for pair in ends if paths.distance(routes, *pair) < ttr.UNREACHABLE]
    cost = flows.by_flows(routes)
    assert (costs[0], costs[-1]) == (cost(alive), cost(alive + forests.ends(board, draw)))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["tree", "grid", "dense", "disconnected", "near 255"])
@settings(max_examples=4)
@given(seeds, st.integers(8, 15))
def test_large_hands_match_the_milp(kind, seed, size):
    board = random_board(kind, seed)
    draws, held = hands(board, 2, 2, seed), hands(board, 2, size - 2, seed + 1)
    owners = positions(board, 2, seed)
    owners[0] = ttr.FREE
    costs = ttr.draw_costs(board, draws, owners, held, players=4)
    for row in zip(draws, owners, held, costs, strict=True):
        check_ends_of_row(board, *row)
    lengths = np.array([route.length for route in board.routes])
    assert_array_equal(ttr.network_routes(board, held, owners, players=4) @ lengths, costs[:, 0])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["usa", "europe"])
def test_real_hands_match_the_other_method_alone_and_in_batches(name):
    board = ttr.load_board(name)
    sample = ttr.sample_positions(board, ["hoarder", "long-haul"] * 2, 700)
    rows = sample.random_draws(), sample.owners, sample.held, sample.player
    costs = ttr.draw_costs(board, *rows, 4)
    assert_array_equal(ttr.draw_costs(board, *rows, 4, threads=1), costs)
    for row, want in list(zip(zip(*rows, strict=True), costs, strict=True))[::7]:
        assert_array_equal(ttr.draw_costs(board, *row[:3], int(row[3]), 4), want)
    small = np.flatnonzero((sample.held >= 0).sum(axis=1) <= 3)[:60]
    other = ttr.draw_costs(without_programs(board), *(array[small] for array in rows), 4)
    assert_array_equal(costs[small], other)


def most_groups(board, seed):
    """As many tickets as there can be that share no city."""
    rng, graph = np.random.default_rng(seed), nx.Graph()
    for i, ticket in enumerate(board.tickets):
        graph.add_edge(ticket.city_a, ticket.city_b, id=i, weight=rng.random())
    return [graph.edges[edge]["id"] for edge in nx.max_weight_matching(graph, maxcardinality=True)]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "deck"), BUILT_IN)
def test_the_hardest_hands_of_built_in_boards_are_exact(name, deck):
    board = ttr.load_board(name, tickets=deck)
    lengths = np.array([route.trains for route in board.routes])
    for held in (most_groups(board, 0), range(len(board.tickets))):
        bounds = ttr.draw_bounds(board, [0, 1], held=held)
        assert bounds.exact
        assert ttr.network_routes(board, held) @ lengths == bounds.costs[0]


@pytest.mark.slow
def test_a_hand_past_the_table_matches_the_milp():
    board = grid_board(6, longest=6, seed=3)
    board = board.replace(tickets=[(city, city + 1, 5) for city in range(0, 36, 2)])
    held = list(range(1, 18))
    costs = ttr.draw_costs(board, [0], held=held)
    check_ends_of_row(board, [0], None, held, costs)
    network = ttr.cheapest_network(board, held)
    assert (network.cost, network.exact) == (costs[0], True)


def star(tickets):
    """Every way to split these tickets costs the same, so no search can prune."""
    routes = [(0, city, 1) for city in range(1, 2 * tickets + 1)]
    return ttr.Board(routes, [(2 * i + 1, 2 * i + 2, 2) for i in range(tickets)])


def test_sixteen_groups_are_exact_on_any_narrow_board():
    assert ttr.draw_costs(star(16), [0], held=range(1, 16)).tolist() == [30, 32]
    line = line_board([2] * 48, [(3 * i, 3 * i + 2, 4) for i in range(16)])
    assert ttr.draw_costs(line, [0, 1], held=range(2, 16)).tolist() == [56, 60, 60, 64]


@pytest.mark.slow
def test_a_hand_past_the_limit_is_refused_or_flagged():
    board, held = star(20), range(20)
    with pytest.raises(ttr.FastTTRError, match="row 0 has more than 16 groups"):
        ttr.network_routes(board, held)
    bounds = ttr.draw_bounds(board, [], held=held)
    assert (bounds.costs.tolist(), bounds.exact) == ([40], False)


def test_a_hand_of_over_64_endpoints_is_refused():
    board = line_board([1] * 70, [(city, city + 1, 1) for city in range(70)])
    assert ttr.draw_costs(board, [], held=range(63))[0] == 63
    with pytest.raises(ttr.FastTTRError, match="64 distinct endpoints"):
        ttr.draw_costs(board, [], held=range(64))


def test_a_board_that_is_too_wide_keeps_the_limit_on_endpoints():
    routes = [(a, b, 1) for a, b in combinations(range(20), 2)]
    board = ttr.Board(routes, [(2 * i, 2 * i + 1, 1) for i in range(10)])
    assert ttr.draw_costs(board, [0], held=range(1, 6)).tolist() == [5, 6]
    with pytest.raises(ttr.FastTTRError, match="16 distinct endpoints"):
        ttr.draw_costs(board, [0], held=range(1, 10))


@pytest.fixture
def searches(monkeypatch, tmp_path):
    """The graphs whose orders were searched for, with nothing cached at the start."""
    searched, search = [], tree_program.search_order
    monkeypatch.setattr(tree_program, "cache_root", lambda: tmp_path)
    monkeypatch.setattr(tree_program, "search_order", lambda g: searched.append(g) or search(g))
    tree_program.tree_program.cache_clear()
    return searched


def test_a_built_in_graph_needs_no_search(searches):
    for name in ttr.list_boards():
        ttr.draw_costs(ttr.load_board(name).replace(name="mine"), [0], held=range(1, 7))
    assert searches == []


def test_an_order_is_searched_for_once_and_only_when_needed(searches, tmp_path):
    def big_hand():
        tree_program.tree_program.cache_clear()
        return ttr.draw_costs(grid_board(4), [0], held=range(1, 7)).tolist()

    board = grid_board(4)
    ttr.ticket_costs(board)
    ttr.draw_costs(board, hands(board, 70, 3), held=[[0, -1, -1]] * 70)
    ttr.cheapest_network(board, [0, 1, 2])
    ttr.jit.tables(board, large_hands=False)
    assert searches == []
    costs = big_hand()
    assert (big_hand(), len(searches)) == (costs, 1)
    [stored] = tmp_path.glob("*/*.json")
    for damage in ("[0, 0", json.dumps([0] * 24), "7", stored.read_text()[:-9] + "\0" * 9):
        stored.write_text(damage)
        assert big_hand() == costs
    assert len(searches) == 5
