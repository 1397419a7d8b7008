"""Games inside a user's own compiled code are the same games as `Game` plays."""

import numba
import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit


@numba.njit
def play_at_random(board, game, stream):
    actions = []
    while not jit.is_over(game):
        view = jit.view(game, jit.current_player(game))
        legal = jit.legal_actions(board, view)
        actions.append(legal[jit.random_below(stream, len(legal))])
        jit.step(board, game, actions[-1])
    return actions, jit.scores(board, game), jit.places(board, game)


@numba.njit
def two_views(board, game, seed):
    """The re-dealt game is freed, and its memory used again, while its views are still wanted."""
    dealt = jit.redeal(board, jit.view(game, 0), seed)
    mine, theirs = jit.view(dealt, 0), jit.view(dealt, 1)
    jit.new_game(board, seed)
    return [int(n) for n in mine.mine.hand], [int(n) for n in theirs.mine.hand]


def midgame(board, players):
    game = ttr.Game(board, players, seed=3)
    for step in range(40):
        game.step(game.legal_actions()[step % 2])
    return game


@pytest.mark.slow
@pytest.mark.parametrize("name", ["usa", "europe"])
@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize("play", [play_at_random, play_at_random.py_func])
def test_a_users_loop_plays_the_same_game(name, players, play):
    game = ttr.Game(ttr.load_board(name), players, seed=players)
    board = jit.board_record(game.board, players)
    actions, scores, places = play(board, jit.new_game(board, players), jit.new_stream(1))
    for action in actions:
        game.step(int(action))
    assert game.is_over
    assert scores.tolist() == game.scores()
    assert [places[seat] == 1 for seat in game.standings().winners] == [True] * (places == 1).sum()


@pytest.mark.parametrize("name", ttr.list_boards())
def test_a_users_loop_plays_every_map(name):
    game = ttr.Game(ttr.load_board(name), 3, seed=1)
    board, played = jit.board_record(game.board, 3), jit.from_game(game)
    actions, scores, _ = play_at_random(board, played, jit.new_stream(1))
    for action in actions:
        game.step(int(action))
    assert scores.tolist() == game.scores()
    np.testing.assert_array_equal(jit.passengers(played), game.passengers, strict=True)
    assert jit.passengers(played).any() == bool(game.board.passengers)


def test_a_copy_has_the_same_future_and_its_own_life(usa):
    game, board = midgame(usa, 3), jit.board_record(usa, 3)
    first = jit.from_game(game)
    second = jit.copy_game(first)
    actions, scores, _ = play_at_random(board, first, jit.new_stream(5))
    assert not jit.is_over(second)
    assert play_at_random(board, second, jit.new_stream(5))[0] == actions
    for action in actions:
        game.step(int(action))
    assert game.scores() == scores.tolist()


def test_a_redeal_is_that_of_a_game(usa):
    game = midgame(usa, 3)
    hands = two_views(jit.board_record(usa, 3), jit.from_game(game), 9)
    again = jit.from_game(game.redeal(0, seed=9))
    assert hands == tuple(jit.view(again, seat).mine.hand.tolist() for seat in (0, 1))
    assert hands[1] != jit.view(jit.from_game(game), 1).mine.hand.tolist()


def test_refusals_change_nothing(usa, europe):
    board = jit.board_record(usa, 2)
    game = jit.new_game(board, 0)
    before = game.tobytes()
    for call, words in [
        (lambda: jit.step(board, game, jit.DRAW_BLIND), "not legal"),
        (lambda: jit.step(board, game, -(2**40)), "not legal"),
        (lambda: jit.step(jit.board_record(europe, 2), game, jit.KEEP + 7), "another board"),
        (lambda: jit.scores(jit.board_record(usa, 3), game), "number of players"),
        (lambda: jit.scores(board, np.zeros_like(game)), "another board"),
        (lambda: jit.view(game, 2), "no such seat"),
        (lambda: jit.is_over(game[:0]), "must come from"),
        (lambda: jit.passengers(game[:0]), "must come from"),
        (lambda: jit.new_game(board, -1), "negative"),
        (lambda: jit.from_game(usa), "expected a Game"),
    ]:
        with pytest.raises(ttr.FastTTRError, match=words):
            call()
    assert game.tobytes() == before
