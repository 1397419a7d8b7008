"""Longest paths and final scores: of real games, and of networks full of loops."""

import functools
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from bench.harness.workloads import TITLES, grid
from fastttr.pytest_plugin._workloads import PLAYERS

GAMES = 1024


@functools.cache
def finished_games(count):
    """The owners, the tickets' holders and the standings of four-player USA games."""
    board = ttr.load_board("usa")
    run = ttr.simulate(board, ["hoarder", "long-haul"] * 2, count, seed=0)
    games = [run.replay(number) for number in range(count)]
    owners = np.array([game.owners for game in games])
    holders = np.array([game.ticket_owners for game in games])
    return board, owners, holders, [game.standings().scores for game in games]


def all_joined(cities):
    pairs = list(combinations(range(cities), 2))
    return ttr.Board([(a, b, 1) for a, b in pairs], [(a, b, 1) for a, b in pairs[:30]])


def test_final_scores(measure, size):
    board, owners, holders, tables = finished_games(size(GAMES))
    job = partial(ttr.final_scores, board, owners, holders, PLAYERS, threads=1)
    result = measure.speed("final_scores, finished USA games", job, len(owners), at_least=5)
    assert_array_equal(result, [[seat.final for seat in table] for table in tables])


def test_longest_paths(measure, size):
    board, owners, _, tables = finished_games(size(GAMES))
    job = partial(ttr.longest_paths, board, owners, PLAYERS, threads=1)
    result = measure.speed("longest_paths, finished USA games", job, len(owners))
    assert_array_equal(result, [[seat.longest_path for seat in table] for table in tables])


def test_memory_of_final_scores(measure, size):
    board, owners, holders, _ = finished_games(size(GAMES))
    many = np.tile(owners, (size(256), 1)).astype(np.int64)
    job = partial(ttr.final_scores, board, many, holders[0], PLAYERS, threads=1)
    result = measure.memory("final_scores, memory for a big int64 batch", job, under=50)
    assert_array_equal(result[-len(owners) :], result[: len(owners)])


@pytest.mark.parametrize("name", ["usa", "europe", "grid"])
def test_one_seat_owns_the_board(measure, name):
    board = grid(6, 1) if name == "grid" else ttr.load_board(name)
    job = partial(ttr.longest_paths, board, [0] * len(board.routes), PLAYERS)
    title = f"longest path, all of {TITLES.get(name, 'a 6x6 grid')}"
    paths = measure.wait(title, job, under=1, rounds=5)
    assert 0 < paths[0] < sum(route.length for route in board.routes)


def test_a_game_on_twelve_cities_all_joined(measure):
    job = partial(ttr.simulate, all_joined(12), ["planner"] * 2, 1, seed=0, threads=1)
    measure.wait("a planner game, 12 cities all joined", job, under=1, rounds=5)


def test_a_hint_on_sixteen_cities_all_joined(measure):
    job = partial(ttr.hint, ttr.Game(all_joined(16), 2, seed=0), time_limit=0.1)
    hint = measure.wait("a 0.1 s hint, 16 cities all joined", job, under=1, rounds=3)
    assert hint.assumptions == ()


@pytest.mark.parametrize("players", [2, 4])
def test_games_with_200_trains(measure, size, players):
    board = ttr.load_board("usa").replace(rules={"trains": 200})
    job = partial(ttr.simulate, board, ["greedy"] * players, size(100), seed=0, threads=1)
    measure.wait(f"100 greedy games, 200 trains, {players} players", job, under=1, rounds=5)
