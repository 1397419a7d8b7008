"""The rules that many layers share."""

from itertools import product

import numpy as np
import pytest

import fastttr as ttr
from fastttr._board.constants import FREE, LOCOMOTIVE, OTHER
from fastttr._graph.twins import NO_TWIN, blocking_twin
from fastttr._rules.paying import ANY_COLOR, Price, every_payment, is_payment

RED, BLUE = 0, 4


@pytest.mark.parametrize("close_twins", [False, True])
def test_each_of_three_parallel_routes_can_block_the_others(close_twins):
    routes = ttr.Board([("A", "B", 1)] * 3)._compiled.graph.routes
    for owners in product([FREE, 0, 1, OTHER], repeat=3):
        for route, seat in product(range(3), [0, OTHER]):
            claimed = {i for i in range(3) if i != route and owners[i] != FREE}
            blockers = claimed if close_twins else {i for i in claimed if owners[i] == seat == 0}
            assert blocking_twin(routes, owners, route, seat, close_twins) in (
                blockers or {NO_TWIN}
            )


def test_the_payments_of_a_ferry_and_of_a_gray_route():
    ferry = Price(3, RED, 1, 3, 0, 0)
    assert every_payment(ferry) == [(RED, 1), (RED, 2), (LOCOMOTIVE, 3)]
    assert [n for n in range(-1, 5) if is_payment(ferry, RED, n)] == [1, 2, 3]
    assert [n for n in range(-1, 5) if is_payment(ferry, BLUE, n)] == [3]
    assert every_payment(Price(1, ANY_COLOR, 0, 1, 0, 0)) == [
        *((c, 0) for c in range(8)),
        (LOCOMOTIVE, 1),
    ]


def test_a_payment_of_more_cards_than_the_game_has_is_refused():
    advisor = ttr.Advisor(ttr.load_board("europe"))
    with pytest.raises(ttr.FastTTRError, match="the game has 12 red cards, not 500"):
        advisor.claim("Barcelona", "Pamplona", pay={"red": 500})


def test_standings_skips_padding(usa):
    owners = np.full(len(usa.routes), FREE)
    padded = ttr.standings(usa, owners, np.array([[3, -1, 7], [-1, -1, -1]]))
    assert padded == ttr.standings(usa, owners, [[3, 7], []])
    with pytest.raises(ttr.FastTTRError, match="ticket id"):
        ttr.standings(usa, owners, [[-2], []])
