"""`jit.cards_lacking` and `jit.sparing_claim` in real games, against trying every payment."""

import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit
from tests.twins.lacking import fewest_cards

pytestmark = pytest.mark.slow


def turns(board):
    """Views from a game in which the players mostly draw cards."""
    game, stream = jit.new_game(board, 1), jit.new_stream(1)
    for step in range(150):
        view = jit.view(game, jit.current_player(game))
        if view.table.phase == jit.TURN and step % 3 == 0:
            yield view
        draws = jit.random_below(stream, 4) and jit.is_legal(board, view, jit.DRAW_BLIND)
        jit.step(board, game, jit.DRAW_BLIND if draws else jit.random_action(board, view, stream))


def fewest(board, view, routes, hand):
    prices = [board.prices[route].item() for route in routes if view.mine.open_routes[route]]
    return fewest_cards(prices, hand.tolist())


@pytest.mark.parametrize("name", ["usa", "europe", "switzerland", "nordic"])
def test_the_cards_and_the_claim_are_the_best(name):
    board, chance = jit.board_record(ttr.load_board(name), 2), np.random.default_rng(1)
    claims = 0
    for view in turns(board):
        routes = chance.choice(board.route_count, 3, replace=False)
        mask = np.isin(np.arange(board.route_count), routes)
        cards = jit.cards_lacking(board, view, np.tile(routes, 2))
        assert cards.sum() == fewest(board, view, routes, view.mine.hand)
        assert cards.tolist() == jit.cards_lacking(board, view, mask).tolist()

        route, ranks = int(routes[0]), {}
        ends = [{each.city_a, each.city_b} for each in board.routes[routes]]
        others = [other for other, pair in zip(routes, ends, strict=True) if pair != ends[0]]
        for action in jit.legal_actions(board, view).tolist():
            claimed, color, locomotives = jit.claim_of(board, action)
            if claimed == route and color >= 0:
                hand = view.mine.hand.copy()
                hand[color] -= board.length[route] - locomotives
                hand[jit.LOCOMOTIVE] -= locomotives
                ranks[action] = fewest(board, view, others, hand), locomotives
        action = jit.sparing_claim(board, view, route, routes)
        if ranks:
            claims += 1
            assert ranks[action] == min(ranks.values())
        else:
            assert action == jit.thrifty_claim(board, view, route)
    assert claims > 3


def test_bad_routes_are_refused():
    board = jit.board_record(ttr.load_board("usa"), 2)
    view = next(turns(board))
    for routes in (np.array([100]), np.array([-1]), np.ones(99, bool)):
        with pytest.raises(ttr.FastTTRError, match="route"):
            jit.cards_lacking(board, view, routes)
    with pytest.raises(ttr.FastTTRError, match="no route"):
        jit.sparing_claim(board, view, 100, np.array([1]))
    with pytest.raises(ttr.FastTTRError, match="another board"):
        jit.cards_lacking(jit.board_record(ttr.load_board("usa"), 3), view, np.array([1]))
