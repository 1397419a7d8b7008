"""Ctrl-C and time limits, where scoring or a search would run for many minutes."""

import os
import signal
import threading
import time
from itertools import combinations

import pytest

import fastttr as ttr
from fastttr._rules.scoring import may_score_slowly
from tests.runtime.for_processes import posix_only

HUBS, TRIANGLES = 4, 20
PATIENCE = 3
"""Seconds: far more than stopping takes, and far less than the work would."""


def hard_game():
    """Seat 0 owns many like triangles round a few hubs, where every bound falls short."""
    routes = []
    for number in range(TRIANGLES):
        corners = range(HUBS + 3 * number, HUBS + 3 * number + 3)
        routes += [(a, b, 1) for a, b in combinations(corners, 2)]
        routes += [(city, (number + i) % HUBS, 1) for i, city in enumerate(corners)]
    rules = ttr.Rules(trains=200, cards_per_color=100)
    board = ttr.Board(routes, [(0, city, 1) for city in range(1, 9)], rules=rules)
    seen = {"players": 2, "routes": [(a, b) for a, b, _ in routes], "turns_left": 1, "tickets": []}
    return ttr.Game.from_observation(board, seen | {"ticket_counts": [0, 0]})


def assert_ctrl_c_stops(call):
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    before, began = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    while is_busy() and time.monotonic() - began < PATIENCE:
        pass
    assert time.monotonic() - began < PATIENCE


def is_busy():
    """Whether some other thread is still at work."""
    used = time.process_time()
    time.sleep(0.1)
    return time.process_time() - used > 0.005


SCORERS = {
    "scores": lambda game: game.scores(),
    "standings": lambda game: game.standings(),
    "longest_paths": lambda game: ttr.longest_paths(game.board, [game.owners] * 3, 2),
    "final_scores": lambda game: ttr.final_scores(game.board, game.owners, game.ticket_owners, 2),
    "hint": lambda game: ttr.hint(game, 600, deals=1),
}


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("name", SCORERS)
def test_ctrl_c_stops_a_hard_longest_path(name, usa):
    game = hard_game()
    SCORERS[name](ttr.Game(usa, 2))  # Compiles.
    assert_ctrl_c_stops(lambda: SCORERS[name](game))


@posix_only
def test_ctrl_c_stops_stations_with_billions_of_choices():
    spokes = [(hub, 5 + city, 1) for hub in range(5) for city in range(200)]
    board = ttr.Board(spokes, [(0, 1, 1)], cities=range(205), rules=ttr.Rules(stations=5))
    owners, builders = [ttr.OTHER] * len(spokes), [0] * 5 + [ttr.FREE] * 200
    ttr.final_scores(board, owners, [0], 4, [ttr.FREE] * 205)
    assert_ctrl_c_stops(lambda: ttr.final_scores(board, owners, [0], 4, builders))


def test_a_hint_keeps_to_its_time_and_says_that_scoring_was_cut_short(usa):
    assert ttr.hint(ttr.Game(usa, 2), 0).assumptions == ()
    game, began = hard_game(), time.monotonic()
    hint = ttr.hint(game, 0.05)
    assert time.monotonic() - began < PATIENCE
    assert hint.deals == 1
    assert "scoring was cut short" in " ".join(str(hint).split())


def without_points(board):
    """Here no action is better than another, so a search spends its whole budget."""
    tickets = [(ticket.city_a, ticket.city_b, 0) for ticket in board.tickets]
    rules = {"route_points": dict.fromkeys(range(1, 7), 0), "longest_path_bonus": 0}
    return board.replace(tickets=tickets, rules=rules)


@posix_only
def test_ctrl_c_stops_the_search_bot_within_a_move(usa):
    ttr.simulate(usa, ["search:1", "random"], 1)
    assert_ctrl_c_stops(lambda: ttr.simulate(without_points(usa), ["search:100000"] * 5, 1))


@posix_only
def test_ctrl_c_stops_a_searching_opponent_in_a_batch_of_environments(usa):
    pytest.importorskip("gymnasium")
    ttr.rl.VectorEnv(usa, 1, ["search:1"]).reset(seed=0)
    batch = ttr.rl.VectorEnv(without_points(usa), 1, ["search:100000"] * 4, seat=4)
    assert_ctrl_c_stops(lambda: batch.reset(seed=0))


def test_environments_can_tell_a_board_that_allows_hard_positions(usa, europe):
    assert not may_score_slowly(usa)
    assert not may_score_slowly(europe)
    assert may_score_slowly(hard_game().board)
