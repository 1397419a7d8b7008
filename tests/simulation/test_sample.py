"""`sample_positions`. Its twin is a replay, step by step from Python."""

import json
import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from tests.helpers import grid_board
from tests.runtime.for_processes import SETUP, interrupt, posix_only
from tests.simulation.for_simulate import FAIR, RAISES, failure, with_habit

SPARRING = ["hoarder", "long-haul"] * 2
CARDS = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black", "locomotive")


@pytest.fixture(scope="module")
def sample(usa):
    return ttr.sample_positions(usa, SPARRING, 8000, seed=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("board", "count"),
    [*(("europe", count) for count in (1, 7, 401, 7000)), ("nordic", 9), ("germany", 9)],
)
def test_each_row_is_the_start_of_a_turn_in_a_simulated_game(board, count):
    board, bots = ttr.load_board(board), ["random", "hoarder", "long-haul"]
    sample = ttr.sample_positions(board, bots, count, seed=4)
    games = ttr.simulate(board, bots, sample.game[-1] + 1, seed=4)
    assert (len(sample), sample.players) == (count, 3)
    for row in {*range(0, count, 1 + count // 40), count - 1}:
        game = games.replay(sample.game[row], sample.turn[row])
        view = game.view()
        assert (game.phase, game.current_player) == ("turn", sample.player[row])
        assert view.trains[game.current_player] == sample.trains[row]
        padding = [-1] * (sample.held.shape[1] - len(view.tickets))
        assert sample.held[row].tolist() == [ticket.id for ticket in view.tickets] + padding
        for name in ("owners", "ticket_owners", "station_owners", "passengers"):
            assert_array_equal(getattr(sample, name)[row], getattr(game, name), strict=True)
        one = sample[row]
        assert {CARDS[kind]: n for kind, n in enumerate(one.cards) if n} == view.cards
        assert tuple(CARDS[card] for card in one.face_up if card != -1) == view.face_up
        assert tuple(one.seat_trains) == view.trains
        assert tuple(one.card_counts) == view.card_counts
        assert tuple(one.ticket_counts) == view.ticket_counts
    assert (sample.held[:, -1] != -1).any()


@pytest.mark.slow
def test_a_large_sample_has_one_turn_in_ten_of_each_game(usa, sample):
    turns = ttr.simulate(usa, SPARRING, sample.game[-1], seed=1).turns
    assert_array_equal(np.bincount(sample.game)[:-1], turns // 10)
    assert len(set(zip(sample.game, sample.turn, strict=True))) == len(sample)


@pytest.mark.slow
@pytest.mark.parametrize("count", [150, 399, 2000, 8000])
def test_rows_are_spread_over_games_seats_and_stages(usa, count):
    sample = ttr.sample_positions(usa, SPARRING, count)
    turns = ttr.simulate(usa, SPARRING, sample.game[-1] + 1).turns
    quarters = 4 * sample.turn // turns[sample.game]
    assert len(np.unique(sample.game)) >= min(count, 200)
    for shares in (np.bincount(sample.player) / count, np.bincount(quarters) / count):
        assert shares == pytest.approx([0.25] * 4, abs=1.5 / count**0.5)


@pytest.mark.slow
def test_only_the_seed_changes_a_sample(usa, sample):
    for threads in (1, 3):
        assert ttr.sample_positions(usa, SPARRING, 8000, 1, threads) == sample
    assert ttr.sample_positions(usa, SPARRING, 8000, seed=2) != sample


def test_a_python_bot_gives_the_same_sample(usa):
    wanted = ttr.sample_positions(usa, ["random", "hoarder"], 5)
    assert ttr.sample_positions(usa, [with_habit("python", FAIR), "hoarder"], 5) == wanted


def test_a_fault_shows_only_in_a_game_that_the_sample_needs(usa):
    bots = ["hoarder", with_habit("python", RAISES)]
    sound_games = failure(usa, bots).game
    assert len(ttr.sample_positions(usa, bots, sound_games)) == sound_games
    with pytest.raises(ttr.BotError, match=f"in game {sound_games},"):
        ttr.sample_positions(usa, bots, sound_games + 1)


def test_draws_are_any_tickets_that_nobody_holds(sample):
    draws = sample.random_draws(size=8)
    for draw, owners in zip(draws.tolist(), sample.ticket_owners, strict=True):
        free = set(np.flatnonzero(owners == ttr.FREE).tolist())
        dealt = min(8, len(free))
        assert len(free & set(draw[:dealt])) == dealt
        assert draw[dealt:] == [-1] * (8 - dealt)
    is_free = sample.ticket_owners == ttr.FREE
    expected = (is_free / np.maximum(is_free.sum(axis=1, keepdims=True), 1)).sum(axis=0)
    assert np.bincount(draws[draws[:, 0] != -1, 0]) == pytest.approx(expected, rel=0.3)
    assert_array_equal(sample.random_draws(8), draws)
    assert (sample.random_draws(8, seed=1) != draws).mean() > 0.8


def test_draws_from_a_small_deck_are_padded():
    sample = ttr.sample_positions(grid_board(5, tickets=6), ["random"] * 2, 50)
    draws = sample.random_draws(size=8)
    assert draws.shape == (50, 8)
    assert_array_equal((draws != -1).sum(axis=1), (sample.ticket_owners == ttr.FREE).sum(axis=1))


def test_a_sample_prints_and_converts(usa):
    sample = ttr.sample_positions(usa, SPARRING, 3)
    assert repr(sample) == "<PositionSample of 3 positions from 3 games of 4 players>"
    assert f"{sample.trains.mean():.1f}" in str(sample)
    assert json.loads(json.dumps(sample.to_dict()))["held"] == sample.held.tolist()
    assert pickle.loads(pickle.dumps(sample)) == sample
    assert sample != sample.to_dict()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"count": 0}, "count"),
        ({"count": 2.5}, "count"),
        ({"count": 10**12}, "count.*10,000,000"),
        ({"board": "usa"}, "Board"),
        ({"bots": ["hoarder"]}, "2 to 5 players, not 1"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
    ],
)
def test_refusals(usa, arguments, words):
    with pytest.raises(ttr.FastTTRError, match=words):
        ttr.sample_positions(**{"board": usa, "bots": SPARRING, "count": 5} | arguments)


@pytest.mark.parametrize("arguments", [{"size": -1}, {"size": 99}, {"seed": 0.5}])
def test_refusals_of_draws(sample, arguments):
    with pytest.raises(ttr.FastTTRError, match=next(iter(arguments))):
        sample.random_draws(**arguments)


@pytest.mark.slow
@posix_only
def test_ctrl_c_stops_a_large_sample():
    code = """
import threading
bots = ["hoarder", "long-haul"]
ttr.sample_positions(usa, bots, 1)
try:
    threading.Timer(0.2, lambda: print("running", flush=True)).start()
    ttr.sample_positions(usa, bots, 10_000_000, threads=2)
except KeyboardInterrupt:
    raise SystemExit(7)
"""
    assert interrupt([sys.executable, "-c", SETUP + code], "stdout") == ("running\n", 7, "")
