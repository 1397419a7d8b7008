"""The functions for bots in `fastttr.jit`, against `Game`: from Python, and compiled."""

from collections import Counter

import numba
import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit
from fastttr._board.cards import CARD_NAMES
from fastttr._game.layout import BOARD, VIEW
from fastttr._runtime.records import record_of


def ask_everything(board, view, stream, action, route, city, ticket):
    return (
        jit.legal_actions(board, view),
        jit.is_legal(board, view, action),
        jit.random_action(board, view, stream),
        jit.random_below(stream, 1000),
        jit.special_action(board, view),
        jit.thrifty_claim(board, view, route),
        jit.claim_of(board, action),
        jit.claim_action(board, route, 2, 1),
        jit.station_action(board, city, 2, 1),
        jit.ticket_path(board, view, ticket),
    )


def records(game, seat=None):
    seat = game.current_player if seat is None else seat
    return record_of(game._words, BOARD), record_of(game._view_words(seat), VIEW)


def new_stream():
    return np.array([7], np.uint64)


@pytest.fixture(scope="module")
def games(europe):
    """Moments of one game, from the deal to the end, with every phase among them."""
    finished = ttr.simulate(europe, ["random", "greedy", "random"], 1).replay(0)
    game, moments = ttr.Game(europe, 3, finished.seed), []
    for step, action in enumerate(finished.history):
        if step % 9 == 0 or game.phase in ("tickets", "tunnel"):
            moments.append(game.copy())
        game.step(action)
    assert len({moment.phase for moment in moments}) == 5
    return [*moments, game]


def test_legal_actions(games):
    for game in games:
        board, view = records(game)
        assert jit.legal_actions(board, view).tolist() == game.legal_actions()
        for action in {*range(-1, game.action_count, 37), *game.legal_actions()[::5], 1 << 40}:
            assert jit.is_legal(board, view, action) == (action in game.legal_actions())


def test_a_seat_that_is_not_to_move_can_do_nothing(games):
    for game in games:
        board, view = records(game, (game.current_player + 1) % game.players)
        assert len(jit.legal_actions(board, view)) == 0
        assert not jit.is_legal(board, view, jit.DRAW_BLIND)
        assert jit.random_action(board, view, new_stream()) == jit.NO_ACTION
        assert jit.thrifty_claim(board, view, 0) == jit.NO_ACTION


def test_random_choices_cover_their_range(games):
    stream = new_stream()
    counts = Counter(jit.random_below(stream, 3) for _ in range(900))
    assert sorted(counts) == [0, 1, 2]
    assert min(counts.values()) > 250
    for game in [game for game in games if 0 < len(game.legal_actions()) < 30][::3]:
        board, view = records(game)
        chosen = {jit.random_action(board, view, stream) for _ in range(300)}
        assert sorted(chosen) == game.legal_actions()


def test_claims_and_stations_do_what_they_say(games, europe):
    seen = Counter()
    for game in [game for game in games if game.phase == "turn"]:
        board, before = records(game)
        for action in [a for a in game.legal_actions() if a >= board.first_station][::11]:
            after = game.copy()
            after.step(action)
            if after.phase == "tunnel":
                continue
            spent = (before.mine.hand - records(after, game.current_player)[1].mine.hand).tolist()
            locomotives = spent.pop()
            color = int(np.argmax(spent)) if any(spent) else jit.LOCOMOTIVE
            for route in np.flatnonzero(after.owners != game.owners):
                assert jit.claim_of(board, action) == (route, color, locomotives)
                assert jit.claim_action(board, route, color, locomotives) == action
                seen["claims"] += 1
            for city in np.flatnonzero(after.station_owners != game.station_owners):
                assert jit.station_action(board, city, color, sum(spent)) == action
                assert jit.claim_of(board, action)[0] == -1
                seen["stations"] += 1
    assert min(seen["claims"], seen["stations"]) > 5
    red = next(i for i, route in enumerate(europe.routes) if route.color == "red")
    assert jit.claim_action(board, red, CARD_NAMES.index("blue"), 0) == jit.NO_ACTION
    assert jit.station_action(board, 0, 0, 4) == jit.NO_ACTION


def test_thrifty_claim_spends_the_fewest_locomotives(games, europe):
    for game in games[::4]:
        board, view = records(game)
        claims = {action: jit.claim_of(board, action) for action in game.legal_actions()}
        for route in range(len(europe.routes)):
            ways = {action: claim[2] for action, claim in claims.items() if claim[0] == route}
            action = jit.thrifty_claim(board, view, route)
            assert ways[action] == min(ways.values()) if ways else action == jit.NO_ACTION


def test_ticket_path(games, europe):
    for game in games[::4] + games[-1:]:
        board, view = records(game, 1)
        for ticket, cost in enumerate(ttr.ticket_costs(europe, game.owners, 1, players=3)):
            cars, routes = jit.ticket_path(board, view, ticket)
            assert cars == cost
            assert sum(europe.routes[i].length for i in routes) == cars % ttr.UNREACHABLE
            if cars < ttr.UNREACHABLE:
                owners = game.owners
                owners[routes] = 1
                assert ttr.ticket_costs(europe, owners, 1, game.players)[ticket] == 0


@pytest.mark.parametrize("name", ["nordic", "switzerland", "asia", "germany"])
def test_the_helpers_follow_each_maps_rules(name):
    game = ttr.Game(ttr.load_board(name), 3, seed=1)
    stream, tables = new_stream(), jit.tables(game.board)
    while not game.is_over:
        board, view = records(game)
        assert jit.legal_actions(board, view).tolist() == game.legal_actions()
        special = jit.special_action(board, view)
        assert special in (game.legal_actions() if view.table.phase > jit.OVER else [jit.NO_ACTION])
        if game.phase == "turn" and view.table.turn % 25 == 0:
            check_claims(game)
            check_ticket_paths(game)
        if game.phase == "opening":
            offer = view.mine.offer[: view.table.offer_sizes[view.mine.seat]]
            alone = jit.offer_costs(tables, view)[1 << np.arange(len(offer))]
            assert alone.tolist() == [jit.ticket_path(board, view, ticket)[0] for ticket in offer]
        game.step(jit.random_action(board, view, stream))


def check_claims(game):
    board, view = records(game)
    claims = {action: jit.claim_of(board, action) for action in game.legal_actions()}
    for route in range(board.route_count):
        ways = {action: claim for action, claim in claims.items() if claim[0] == route}
        plain = {action: claim for action, claim in ways.items() if claim[1] != -1}
        assert jit.thrifty_claim(board, view, route) in (plain or ways or [jit.NO_ACTION])
        assert all(jit.claim_action(board, *claim) == action for action, claim in plain.items())


def check_ticket_paths(game):
    costs = ttr.ticket_costs(game.board, game.owners, game.current_player, players=game.players)
    board, view = records(game)
    for ticket, cost in enumerate(costs):
        cars, routes = jit.ticket_path(board, view, ticket)
        assert cars == cost
        assert sum(game.board.routes[i].trains for i in routes) == cars % ttr.UNREACHABLE


def test_compiled_callers_get_the_same_answers_and_refusals(games):
    compiled = numba.njit(ask_everything)
    for i, game in enumerate(games):
        asked = (game.legal_actions() or [0])[-1], i % 101, i % 47, i % 46
        np.testing.assert_equal(
            compiled(*records(game), new_stream(), *asked),
            ask_everything(*records(game), new_stream(), *asked),
        )
    for ask in (ask_everything, compiled):
        for what, ids in {"route": (101, 0, 0), "city": (0, -1, 0), "ticket": (0, 0, 46)}.items():
            with pytest.raises(ttr.FastTTRError, match=f"no {what} with"):
                ask(*records(games[0]), new_stream(), 0, *ids)
    with pytest.raises(ttr.FastTTRError, match="count from 1"):
        jit.random_below(new_stream(), 0)
