import numba
import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit
from tests.helpers import SHAPES, hands, positions, small_board
from tests.twins import forests, paths


@numba.njit
def simulate(tables, owners, draws, held, player, players):
    results = []
    for i in range(len(owners)):
        tickets = jit.ticket_costs(tables, owners[i], player, players)
        results.append(
            (tickets, jit.draw_costs(tables, draws[i], owners[i], held, player, players))
        )
    return results


@pytest.mark.parametrize("players", [4, 3])
@pytest.mark.parametrize("shape", [*SHAPES, "usa"])
def test_a_users_loop_matches_the_twins(usa, shape, players):
    board = usa if shape == "usa" else small_board(5, **SHAPES[shape])
    owners, draws, held = positions(board, 8), hands(board, 8, 2), np.array([1])
    results = simulate(jit.tables(board), owners, draws, held, 1, players)
    for row, draw, (tickets, subsets) in zip(owners, draws, results, strict=True):
        assert tickets.tolist() == paths.ticket_costs(board, row, 1, players)
        assert subsets.tolist() == forests.draw_costs(
            board, draw, row, held, 1, players, forests.by_recursion
        )


@pytest.mark.parametrize(
    "change",
    [
        {"owners": np.full((1, 99), -1, np.int8)},
        {"owners": np.full((1, 100), 6, np.int8)},
        {"draws": np.array([[30]])},
        {"draws": np.zeros((1, 11), int)},
        {"held": np.array([-2])},
        {"player": 4},
        {"player": -1},
        {"players": 6},
    ],
)
def test_bad_values_raise_inside_the_loop(usa, change):
    good = {
        "owners": np.full((1, 100), -1, np.int8),
        "draws": np.array([[0]]),
        "held": np.array([1]),
        "player": 0,
        "players": 4,
    }
    with pytest.raises(ttr.FastTTRError):
        simulate(jit.tables(usa), **good | change)


def test_no_answer_rests_on_a_guess_at_the_players(usa):
    tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    hand = np.array([usa.ticket_id("Seattle", "Los Angeles")])
    with pytest.raises(ttr.FastTTRError, match="players must be"):
        jit.detour_costs(tables, hand, owners, 0, 0)
    owners[usa.route_ids("Seattle", "Portland")[0]] = 1
    with pytest.raises(ttr.FastTTRError, match="players must be"):
        jit.ticket_costs(tables, owners, 0, 0)
    with pytest.raises(ttr.FastTTRError, match="players must be"):
        jit.draw_costs(tables, hand, owners, hand[:0], 0, 0)
    # The owner may never take the twin, so for that seat the number makes no difference.
    for players in (2, 5):
        expected = paths.ticket_costs(usa, owners, 1, players)
        assert jit.ticket_costs(tables, owners, 1, 0).tolist() == expected
    # Only a table at which the twin stays open has a fourth seat.
    assert jit.ticket_costs(tables, owners, 3, 0).tolist() == paths.ticket_costs(usa, owners, 3, 4)


@pytest.mark.parametrize("double_routes_from", [2, 4])
def test_players_may_be_unknown_where_the_rules_settle_the_twins(usa, double_routes_from):
    rules = usa.rules.replace(max_players=3, double_routes_from=double_routes_from)
    board, owners = usa.replace(rules=rules), np.full(100, ttr.FREE, np.int8)
    owners[usa.route_ids("Seattle", "Portland")[0]] = 1
    costs = jit.ticket_costs(jit.tables(board, large_hands=False), owners, 0, 0)
    assert costs.tolist() == paths.ticket_costs(board, owners, 0, 3)


@pytest.mark.slow
def test_final_scores_needs_the_passengers():
    board = ttr.load_board("germany")
    nothing = (np.full(len(pieces), ttr.FREE, np.int8) for pieces in (board.routes, board.tickets))
    given = jit.tables(board, large_hands=False), *nothing, 2
    with pytest.raises(ttr.FastTTRError, match="passengers must be given"):
        jit.final_scores(*given)
    taken = np.array([[1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]])
    assert jit.final_scores(*given, None, taken).tolist() == [20, 0]


def test_final_scores_takes_stations_that_are_left_out_as_not_built(europe):
    owners, holders, builders = (
        np.full(len(pieces), ttr.FREE, np.int8)
        for pieces in (europe.routes, europe.tickets, europe.cities)
    )
    tables, builders[0] = jit.tables(europe, large_hands=False), 1
    assert jit.final_scores(tables, owners, holders, 2).tolist() == [12, 12]
    assert jit.final_scores(tables, owners, holders, 2, builders).tolist() == [12, 8]
