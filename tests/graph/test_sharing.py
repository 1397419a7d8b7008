"""Many draws in one position, against the same draws in positions of their own."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastttr as ttr
from tests.helpers import SHAPES, grid_board, hands, positions, seeds, small_board
from tests.twins import forests


def apart(board, draws, owners, held, player=0, **options):
    rows = np.tile(owners, (len(draws), 1))
    return ttr.draw_costs(board, draws, rows, held, player, board.rules.max_players, **options)


def together(board, draws, owners, held, player=0, **options):
    return ttr.draw_costs(board, draws, owners, held, player, board.rules.max_players, **options)


@pytest.mark.parametrize("shape", ["small", "65 cities", "near a byte", "over a byte"])
@settings(max_examples=6)
@given(seeds)
def test_small_boards_match_the_twin(shape, seed):
    board = small_board(seed, **SHAPES[shape])
    draws, owners, held = hands(board, 1100, 3, seed), positions(board, 1, seed)[0], [0, 1]
    costs = together(board, draws, owners, held)
    for row in (0, 700, 1099):
        assert costs[row].tolist() == forests.draw_costs(board, draws[row], owners, held, 0, 5)
    assert_array_equal(costs, apart(board, draws, owners, held))


@pytest.mark.parametrize("name", ["usa", "europe", "switzerland", "germany"])
def test_real_positions(name):
    board = ttr.load_board(name)
    for number, turn in enumerate(
        ttr.sample_positions(board, ["hoarder", "long-haul", "hoarder"], 6)
    ):
        rows = hands(board, 1200 if number % 2 else 40, 3, number), turn.owners, turn.held
        assert_array_equal(together(board, *rows, turn.player), apart(board, *rows, turn.player))


@settings(max_examples=5)
@given(seeds, st.sampled_from([3, 40, 400]))
def test_weights(seed, heaviest):
    board = ttr.load_board("usa")
    weights = np.random.default_rng(seed).integers(heaviest, size=len(board.routes))
    rows = hands(board, 100, 4, seed), positions(board, 1, seed)[0], hands(board, 1, 3, seed)[0]
    assert_array_equal(
        together(board, *rows, weights=weights), apart(board, *rows, weights=weights)
    )


@pytest.mark.slow
def test_more_draws_than_the_shared_table_holds():
    board = ttr.load_board("usa", tickets="mega")
    draws = np.array(list(combinations(range(14, 69), 4)))
    owners, held = positions(board, 1, 3)[0], np.arange(8)
    costs = together(board, draws, owners, held, threads=1)
    assert_array_equal(costs[::97], apart(board, draws[::97], owners, held))
    assert_array_equal(together(board, draws, owners, held, threads=2), costs)


@pytest.mark.slow
def test_a_deck_with_too_many_endpoints_to_share():
    pairs = [(c, c + step) for c in range(90) for step in (1, 3) if c + step < 90]
    board = ttr.Board([(a, b, 1) for a, b in pairs], [(c, c + 45, 5) for c in range(45)])
    rows = hands(board, 50, 3), positions(board, 1)[0], [0, 9]
    assert_array_equal(together(board, *rows), apart(board, *rows))


def test_a_bad_ticket_is_named():
    board = grid_board(4)
    draws = hands(board, 50, 3)
    draws[41, 2] = 99
    with pytest.raises(ttr.FastTTRError, match=r"draws\[41, 2\] is 99"):
        ttr.draw_costs(board, draws, held=[0, 1, 2])
