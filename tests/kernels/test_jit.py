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


@pytest.mark.parametrize("players", [0, 3])
@pytest.mark.parametrize("shape", [*SHAPES, "usa"])
def test_a_users_loop_matches_the_twins(usa, shape, players):
    board = usa if shape == "usa" else small_board(5, **SHAPES[shape])
    owners, draws, held = positions(board, 8), hands(board, 8, 2), np.array([1])
    results = simulate(jit.tables(board), owners, draws, held, 1, players)
    for row, draw, (tickets, subsets) in zip(owners, draws, results, strict=True):
        assert tickets.tolist() == paths.ticket_costs(board, row, 1, players or None)
        assert subsets.tolist() == forests.draw_costs(
            board, draw, row, held, 1, players or None, forests.by_recursion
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
