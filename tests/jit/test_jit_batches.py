"""The queries of `jit` with a batch axis, against the calls in Python."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from fastttr import jit
from fastttr._jit.queries import choose_tickets
from tests.helpers import hands, positions, without_programs

ROWS = 70


@pytest.fixture(scope="module")
def swiss():
    return ttr.load_board("switzerland")


def turns(board, rows=ROWS):
    return positions(board, rows), np.arange(rows) % 2


@numba.njit
def costs_and_choices(tables, draws, owners, held, seats, trains):
    costs = jit.draw_costs(tables, draws, owners, held, seats, 2)
    return costs, choose_tickets(tables, draws, owners, held, seats, 2, trains)


@pytest.mark.parametrize("holding", [1, 4], ids=["lanes", "tree program"])
@pytest.mark.parametrize("rows", [0, 3, ROWS])
def test_draws_in_a_users_function(swiss, rows, holding):
    (owners, seats), trains = turns(swiss, rows), np.arange(rows) % 40
    draws, held = hands(swiss, rows, 3), hands(swiss, rows, holding, 1)
    costs, found = costs_and_choices(jit.tables(swiss), draws, owners, held, seats, trains)
    assert_array_equal(costs, ttr.draw_costs(swiss, draws, owners, held, seats, 2))
    want = ttr.choose_tickets(swiss, draws, owners, held, seats, 2, trains=trains)
    for field, name in zip(found, ("keep", "build", "cost", "points", "aim"), strict=True):
        assert_array_equal(field, getattr(want, name), strict=True)


@pytest.mark.parametrize("has_programs", [True, False])
def test_weights_that_overflow_the_lanes(usa, has_programs):
    board = usa if has_programs else without_programs(usa)
    tables, owners = jit.tables(board, large_hands=False), positions(usa, 1)[0].astype(np.int64)
    weights = np.asfortranarray(np.arange(ROWS)[:, np.newaxis] + np.arange(100) % 7)
    draw = np.array([3, 9])
    want = ttr.ticket_costs(board, owners, 1, 4, weights=weights)
    assert_array_equal(jit.ticket_costs(tables, owners, 1, 4, weights), want)
    want = ttr.draw_costs(board, draw, owners, None, 1, 4, weights=weights)
    assert_array_equal(jit.draw_costs(tables, draw, owners, draw[:0], 1, 4, weights), want)


def test_networks_and_gains(swiss):
    tables, (owners, seats), held = jit.tables(swiss), turns(swiss, 5), hands(swiss, 5, 3)
    for name in ("network_routes", "detour_costs"):
        want = getattr(ttr, name)(swiss, held, owners, seats, 2)
        assert_array_equal(getattr(jit, name)(tables, held, owners, seats, 2), want)
    gains = ttr.draw_gains(swiss, owners, held, seats, 2, trains=30)
    want = gains.points, gains.error, gains.extra_cost, gains.chance_of_loss
    assert_array_equal(jit.draw_gains(tables, owners, held, seats, 2, 30), want)


def test_scores():
    board = ttr.load_board("germany")
    tables, owners = jit.tables(board, large_hands=False), ttr.random_positions(board, 4)
    holders = np.arange(len(board.tickets)) % 6 - 1
    taken = np.arange(4 * 5 * 6).reshape(4, 5, 6) % 7 // 5
    assert_array_equal(jit.longest_paths(tables, owners, 5), ttr.longest_paths(board, owners, 5))
    want = ttr.final_scores(board, owners, holders, 5, passengers=taken)
    assert_array_equal(jit.final_scores(tables, owners, holders, 5, None, taken), want)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("draws", 46, "not in the deck"),
        ("owners", 6, "owners holds"),
        ("owners", -2, "owners holds"),
        ("held", -2, "not in the deck"),
        ("seats", 2, "not a seat"),
        ("trains", -1, "trains must be"),
    ],
)
def test_every_row_is_checked(swiss, name, value, message):
    (owners, seats), tables = turns(swiss), jit.tables(swiss)
    given = {"draws": hands(swiss, ROWS, 3), "owners": owners, "held": hands(swiss, ROWS, 1)}
    given |= {"seats": seats, "trains": np.full(ROWS, 9)}
    with pytest.raises(ttr.FastTTRError, match="same number of rows"):
        costs_and_choices(tables, **given | {name: given[name][:1]})
    given[name].flat[-1] = value
    with pytest.raises(ttr.FastTTRError, match=message):
        costs_and_choices(tables, **given)
