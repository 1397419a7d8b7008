"""Longest paths and final scores, in batches and in compiled code."""

import random
from itertools import combinations, product

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_array_equal

import fastttr as ttr
from fastttr import FREE, OTHER, jit
from tests.helpers import grid_board, line_board, seeds
from tests.rules.for_rules import random_board
from tests.twins import scoring as twin


def whole_network(board):
    return ttr.longest_paths(board, [0] * len(board.routes), players=2)[0]


def looped_pairs(rng, shape):
    """Networks with too many walks to try them all."""
    if shape == "dense":
        return rng.sample(list(combinations(range(9), 2)), 22)
    if shape == "hubs":
        return rng.sample(list(product(range(3), range(3, 13))), 26)
    if shape == "parallel":
        return [rng.sample(range(8), 2) for _ in range(24)]
    if shape == "sparse":
        tree = [(city, rng.randrange(city)) for city in range(1, 22)]
        return tree + [rng.sample(range(22), 2) for _ in range(10)]
    # Clusters, of which a path can visit only some.
    pairs = [pair for c in range(0, 20, 4) for pair in combinations(range(c, c + 4), 2)]
    return pairs + [(c, rng.randrange(c)) for c in (4, 8, 12, 16, rng.randrange(4, 20))]


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["dense", "hubs", "parallel", "sparse", "clusters"])
@settings(max_examples=8)
@given(seed=seeds)
def test_networks_full_of_loops_against_a_milp(shape, seed):
    rng = random.Random(seed)
    longest = rng.choice([1, 3, 9, 1000])
    board = ttr.Board([(a, b, rng.randint(1, longest)) for a, b in looped_pairs(rng, shape)])
    assert whole_network(board) == twin.longest_path_by_milp(board.routes)


@pytest.mark.parametrize("cities", [12, 15, 16])
def test_cities_that_are_all_joined(cities):
    board = ttr.Board([(a, b, 1) for a, b in combinations(range(cities), 2)])
    # With an even number, every city is odd: all pairs of them but one lose a route.
    unused = 0 if cities % 2 else cities // 2 - 1
    assert whole_network(board) == len(board.routes) - unused


def test_whole_boards_against_a_milp(usa, europe):
    for board in (grid_board(5), grid_board(6), usa, europe):
        assert whole_network(board) == twin.longest_path_by_milp(board.routes)


def random_table(rng, board):
    owners = [rng.choice([FREE, 0, 0, 0, 1, 2, OTHER]) for _ in board.routes]
    holders = [rng.choice([FREE, 0, 1, 2]) for _ in board.tickets]
    builders = rng.sample([0, 1, 1, 1, 2, *[FREE] * len(board.cities)], len(board.cities))
    return owners, holders, builders


def twin_scores(board, owners, holders, builders):
    held = list(zip(board.tickets, holders, strict=True))
    hands = [[ticket for ticket, holder in held if holder == seat] for seat in range(3)]
    stations = dict(zip(board.cities, builders, strict=True))
    return twin.final_scores(board, owners, hands, stations)[0]


@given(seed=seeds)
def test_batches_and_kernels_against_the_twin(seed):
    rng = random.Random(seed)
    board = random_board(rng, routes=rng.choice([2, 11]))
    if rng.random() < 0.5:
        board = board.replace(tickets=[(t.city_a, t.city_b) for t in board.tickets])
    rows = [random_table(rng, board) for _ in range(4)]
    owners, holders, builders = map(np.array, zip(*rows, strict=True))
    finals = ttr.final_scores(board, owners, holders, 3, builders)
    paths = ttr.longest_paths(board, owners, 3)
    assert finals.dtype == paths.dtype == np.int32
    tables = jit.tables(board)
    for i, row in enumerate(rows):
        seats = twin_scores(board, *row)
        assert finals[i].tolist() == [seat["final"] for seat in seats]
        assert paths[i].tolist() == [seat["longest"] for seat in seats]
        assert_array_equal(
            jit.final_scores(tables, owners[i], holders[i], 3, builders[i]), finals[i]
        )
        assert_array_equal(jit.longest_paths(tables, owners[i], 3), paths[i])


@pytest.mark.parametrize(("name", "players"), [("usa", 4), ("europe", 2), ("europe", 5)])
def test_final_scores_are_those_of_a_game(name, players):
    board, rng = ttr.load_board(name), random.Random(0)
    game = ttr.Game(board, players, seed=1)
    while not game.is_over:
        game.step(rng.choice(game.legal_actions()))
    scores = ttr.final_scores(board, game.owners, game.ticket_owners, players, game.station_owners)
    assert scores.tolist() == game.scores()


def test_an_argument_without_the_batch_axis_serves_every_row():
    board = line_board([1, 2], [(0, 2, 5)])
    assert ttr.final_scores(board, [0, 0], [0], 2).tolist() == [18, 0]
    assert ttr.final_scores(board, [0, 0], [[0], [1]], 2).tolist() == [[18, 0], [13, -5]]
    assert ttr.final_scores(board, [[0, 0], [0, 1]], [0], 2).tolist() == [[18, 0], [-4, 12]]
    assert ttr.final_scores(board, [0, 0], [0], 2, [[FREE] * 3]).shape == (1, 2)
    assert ttr.final_scores(board, np.empty((0, 2), int), [0], 2).shape == (0, 2)
    assert ttr.longest_paths(board, np.empty((0, 2), int), 4).shape == (0, 4)


@pytest.mark.slow
def test_hard_rows_among_easy_ones_on_any_threads(usa):
    owners = ttr.random_positions(usa, 3000)
    owners[[7, 2999]] = [[1], [3]]
    holders = np.arange(len(usa.tickets)) % 4
    tables = jit.tables(usa)
    paths = [jit.longest_paths(tables, row, 4) for row in owners]
    finals = [jit.final_scores(tables, row, holders, 4) for row in owners]
    for threads in (1, 3):
        assert_array_equal(ttr.longest_paths(usa, owners, 4, threads=threads), paths)
        assert_array_equal(ttr.final_scores(usa, owners, holders, 4, threads=threads), finals)


def test_stations_with_many_choices_find_the_last():
    spokes = [(hub, 3 + 9 * hub + i, 1) for hub in range(3) for i in range(9)]
    tickets = [(hub, 11 + 9 * hub, 7) for hub in range(3)]
    board = ttr.Board(spokes, tickets, cities=range(30), rules=ttr.Rules(stations=3))
    owners, builders = [OTHER] * len(spokes), [0] * 3 + [FREE] * 27
    assert ttr.final_scores(board, owners, [0] * 3, 2, builders).tolist() == [21, 12]
    table = ttr.standings(board, owners, [[0, 1, 2], []], {0: 0, 1: 0, 2: 0})
    assert table.scores[0].final == 21


@pytest.mark.slow
def test_the_kernels_work_inside_prange(usa):
    @numba.njit(parallel=True)
    def score_all(tables, owners, holders):
        found = np.empty((2, len(owners), 4), np.int32)
        for row in numba.prange(len(owners)):
            paths = jit.longest_paths(tables, owners[row], 4)
            finals = jit.final_scores(tables, owners[row], holders, 4)
            for seat in range(4):
                found[0, row, seat], found[1, row, seat] = paths[seat], finals[seat]
        return found

    owners, holders = ttr.random_positions(usa, 50), np.arange(len(usa.tickets)) % 4
    paths, finals = score_all(jit.tables(usa), owners, holders)
    assert_array_equal(paths, ttr.longest_paths(usa, owners, 4))
    assert_array_equal(finals, ttr.final_scores(usa, owners, holders, 4))


ODD_BOARD = ttr.Board(
    [(0, 1, 1), (1, 2, 2), (2, 3, 11)], [(0, 2, 5)] * 2, rules=ttr.Rules(stations=1)
)
GOOD = {"owners": [0, 1, OTHER], "ticket_owners": [0, FREE], "station_owners": [0, 1, FREE, FREE]}


@pytest.mark.parametrize(
    ("name", "row", "message"),
    [
        ("owners", [0, 2, FREE], r"owners\[70, 1\] is seat 2, but with 2 players"),
        ("owners", [0, 256, FREE], r"owners\[70, 1\] is 256"),
        ("owners", [-2, 0, FREE], r"owners\[70, 0\] is -2"),
        ("owners", [0, 0, 1], r"owners\[70, 2\] is claimed, but .* length 11"),
        ("ticket_owners", [0, 2], r"ticket_owners\[70, 1\] is 2"),
        ("ticket_owners", [OTHER, 0], r"ticket_owners\[70, 0\] is 5"),
        ("station_owners", [0, 1, 3, FREE], r"station_owners\[70, 2\] is 3"),
        ("station_owners", [1, 0, FREE, 1], r"station_owners\[70, 3\] .* the 1 station"),
    ],
)
def test_a_bad_value_is_named_with_its_row(name, row, message):
    batch = np.array([GOOD[name]] * 70 + [row])
    for rows in (batch, batch.astype(np.int8)) if batch.max() < 128 else (batch,):
        with pytest.raises(ttr.FastTTRError, match=message):
            ttr.final_scores(ODD_BOARD, players=2, **GOOD | {name: rows})
    owners, holders, builders = map(np.array, (GOOD | {name: row}).values())
    with pytest.raises(ttr.FastTTRError):
        jit.final_scores(jit.tables(ODD_BOARD), owners, holders, 2, builders)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"owners": [0]}, r"owners must have shape \(3,\)"),
        ({"ticket_owners": [0]}, r"ticket_owners must have shape \(2,\)"),
        ({"station_owners": [0]}, r"station_owners must have shape \(4,\)"),
        ({"players": 6}, "players"),
        ({"players": 0}, "players"),
    ],
)
def test_bad_sizes(changes, message):
    given = GOOD | {"players": 2} | changes
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.final_scores(ODD_BOARD, **given)
    owners, holders, builders = (np.array(given[name]) for name in GOOD)
    with pytest.raises(ttr.FastTTRError, match=next(iter(changes))):
        jit.final_scores(jit.tables(ODD_BOARD), owners, holders, given["players"], builders)


def test_other_bad_input():
    with pytest.raises(ttr.FastTTRError, match="owners has 2 rows but ticket_owners has 3"):
        ttr.final_scores(
            ODD_BOARD, [GOOD["owners"]] * 2, [GOOD["ticket_owners"]] * 3, 2, [FREE] * 4
        )
    with pytest.raises(ttr.FastTTRError, match="must hold integers"):
        ttr.final_scores(ODD_BOARD, GOOD["owners"], [0.5, 0], 2, [FREE] * 4)
    with pytest.raises(ttr.FastTTRError, match=r"owners\[2\] is seat 4"):
        ttr.longest_paths(ODD_BOARD, [0, 0, 4], 4)
    with pytest.raises(ttr.FastTTRError, match="a seat at this table"):
        jit.longest_paths(jit.tables(ODD_BOARD), np.array([0, 0, 4]), 4)
    rich = line_board([1], [(0, 1, 100_000_000)] * 22)
    with pytest.raises(ttr.FastTTRError, match="row 1"):
        ttr.final_scores(rich, [0], [[FREE] * 22, [0] * 22], 4)


def test_a_path_needs_no_points_for_its_routes():
    assert ttr.longest_paths(ODD_BOARD, [1, 1, 1], 2).tolist() == [0, 14]
