"""What the public calls accept, and how they refuse the rest."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from tests.helpers import hands, positions

EMPTY = [ttr.FREE] * 100
CALLS = {
    "ticket_costs": lambda board, **more: ttr.ticket_costs(board, **more),
    "draw_costs": lambda board, **more: ttr.draw_costs(board, [0, 1], **more),
    "choose_tickets": lambda board, **more: ttr.choose_tickets(board, [0, 1], **more),
    "distances": lambda board, **more: ttr.distances(board, [("Miami", "Boston")], **more),
    "shortest_path": lambda board, **more: ttr.shortest_path(board, "Miami", "Boston", **more),
    "cheapest_network": lambda board, **more: ttr.cheapest_network(board, [0, 1], **more),
    "to_csr": lambda board, **more: ttr.to_csr(board, **more),
}
BATCHED = ["ticket_costs", "draw_costs", "choose_tickets", "distances"]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"owners": EMPTY[1:]}, "99"),
        ({"owners": [[EMPTY]]}, "owners"),
        ({"owners": [EMPTY, EMPTY[1:]]}, "owners"),
        ({"owners": np.full(100, 0.5)}, "float"),
        ({"owners": np.zeros(100, bool)}, "bool"),
        ({"owners": "mine"}, "owners"),
        ({"owners": [*EMPTY[1:], 300]}, "300"),
        ({"owners": [*EMPTY[1:], 256]}, "256"),
        ({"owners": [*EMPTY[1:], 2**70]}, "owners"),
        ({"owners": np.full(100, 255, np.uint8)}, "255"),
        ({"owners": np.full(100, 2**64 - 1, np.uint64)}, "owners"),
        ({"owners": np.full(100, -2, np.int8)}, "-2"),
        ({"owners": np.full(100, 6, np.int8)}, "6"),
        ({"player": -1}, "player.*-1"),
        ({"player": ttr.OTHER}, "player.*5"),
        ({"player": 256}, "player.*256"),
        ({"player": 0.5}, "player"),
        ({"player": 2, "players": 2}, "player.*2"),
        ({"players": 0}, "players.*0"),
        ({"players": 6}, "players.*6"),
    ],
)
def test_a_bad_position_is_named(usa, call, change, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        CALLS[call](usa, **{"owners": EMPTY} | change)


@pytest.mark.parametrize("call", CALLS)
def test_a_name_is_not_a_board(call):
    with pytest.raises(ttr.FastTTRError, match="Board"):
        CALLS[call]("usa", owners=EMPTY)


@pytest.mark.parametrize("call", BATCHED)
@pytest.mark.parametrize("value", [-128, -2, 6, 127])
@pytest.mark.parametrize(("row", "route"), [(0, 0), (63, 99), (64, 64), (129, 99)])
def test_one_bad_owner_in_a_batch_is_found(usa, call, value, row, route):
    owners = positions(usa, 130)
    owners[row, route] = value
    with pytest.raises(ttr.FastTTRError, match=rf"{row}.*{value}|{value}.*{row}"):
        CALLS[call](usa, owners=owners, players=4)


@pytest.mark.parametrize("call", BATCHED)
@pytest.mark.parametrize(
    "change", [{"threads": 0}, {"threads": "two"}, {"player": [0, 1]}, {"player": [0, 1, 9]}]
)
def test_bad_batch_arguments_are_named(usa, call, change):
    with pytest.raises(ttr.FastTTRError, match=next(iter(change))):
        CALLS[call](usa, owners=[EMPTY] * 3, **change)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"draws": [30]}, "30"),
        ({"draws": [[0], [-2]]}, "-2"),
        ({"draws": np.full((64, 3), 30, np.int32)}, "30"),
        ({"draws": [2**32]}, "4294967296|4,294,967,296"),
        ({"draws": [0.5]}, "draws"),
        ({"draws": list(range(11))}, "10"),
        ({"draws": [0], "held": [30]}, "held.*30"),
        ({"draws": [[0]] * 2, "owners": [EMPTY] * 3}, "2.*3|3.*2"),
    ],
)
def test_bad_tickets_are_named(usa, arguments, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.draw_costs(usa, **arguments)


@pytest.mark.parametrize("change", [{"trains": -1}, {"trains": 1.5}, {"keep_at_least": -1}])
def test_bad_limits_on_a_choice_are_named(usa, change):
    with pytest.raises(ttr.FastTTRError, match=next(iter(change))):
        ttr.choose_tickets(usa, [0, 1], **change)


def test_unknown_names_get_suggestions(usa):
    with pytest.raises(ttr.FastTTRError, match=r"Denvr.*Denver"):
        ttr.shortest_path(usa, "Denvr", "Miami")
    with pytest.raises(ttr.FastTTRError, match=r"eurpe.*europe"):
        ttr.load_board("eurpe")
    with pytest.raises(ttr.FastTTRError, match="36"):
        ttr.distances(usa, [(0, 36)])
    with pytest.raises(ttr.FastTTRError, match="miles"):
        ttr.shortest_path(usa, "Denver", "Miami", by="miles")


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "form",
    [
        read_only,
        np.asfortranarray,
        np.ndarray.tolist,
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.astype(">i2"),
        lambda array: array.astype(np.int64),
    ],
    ids=["read-only", "fortran", "list", "strided", "reversed", "big-endian", "int64"],
)
def test_any_layout_gives_the_same_answers(usa, form):
    owners, seats = positions(usa, 70), np.arange(70, dtype=np.int8) % 4
    arrays = hands(usa, 70, 3).astype(np.int32), owners, hands(usa, 70, 1, seed=1), seats
    assert_array_equal(
        ttr.ticket_costs(usa, form(owners), form(seats), 4), ttr.ticket_costs(usa, owners, seats, 4)
    )
    assert_array_equal(ttr.draw_costs(usa, *map(form, arrays), 4), ttr.draw_costs(usa, *arrays, 4))


def test_any_argument_may_bring_the_batch_axis(usa):
    one = {"draws": [0, 1], "owners": positions(usa, 1)[0], "held": [2], "player": 1}
    want = ttr.draw_costs(usa, players=4, **one).tolist()
    assert len(want) == 4
    for name, value in one.items():
        for n in (1, 40):
            assert (
                ttr.draw_costs(usa, players=4, **one | {name: [value] * n}).tolist() == [want] * n
            )


def test_empty_batches(usa):
    owners = np.empty((0, 100), np.int8)
    assert ttr.distances(usa, [(0, 1)], owners).shape == (0, 1)
    assert ttr.choose_tickets(usa, [0, 1, 2], owners).keep.shape == (0, 3)
    assert ttr.draw_costs(usa, [0], held=[]).tolist() == [0, usa.tickets[0].points]


def test_the_generators_are_seeded_and_have_their_stated_odds(usa):
    owners, draws = ttr.random_positions(usa, 2000, seed=1), ttr.random_draws(usa, 2000, seed=1)
    assert_array_equal(owners, ttr.random_positions(usa, 2000, seed=1))
    assert_array_equal(draws, ttr.random_draws(usa, 2000, seed=1))
    assert (owners != ttr.random_positions(usa, 2000, seed=2)).any()
    assert (owners.dtype, draws.dtype) == (np.int8, np.int32)
    shares = np.bincount(owners.ravel() + 1) / owners.size
    assert shares.tolist() == pytest.approx([0.6, 0.1, 0.1, 0.1, 0.1], abs=0.01)
    assert {len(set(draw)) for draw in draws.tolist()} == {3}
    assert set(draws.ravel().tolist()) == set(range(30))
