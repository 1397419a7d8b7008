"""simulate and Game."""

import tempfile
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from bench.harness.workloads import TITLES, WITH_OWN_RULES
from bench.test_commands import FASTTTR, run
from fastttr.pytest_plugin._rounds import Reference

GAMES = {"random": 4096, "greedy": 1024, "planner": 256, "expert": 16}
TARGETS = {("random", "USA"): 2, ("greedy", "USA"): 0.25, ("planner", "USA"): 1 / 15}
TARGETS |= {("expert", "USA"): 1 / 250, ("expert", "Europe"): 1 / 250}


def games_job(board, bot, games, threads=1):
    bots = [bot] * max(2, board.rules.min_players)
    return partial(ttr.simulate, board, bots, games, threads=threads)


def check(result):
    last = result.replay(result.games - 1)
    assert last.is_over
    assert_array_equal([score.final for score in last.standings().scores], result.scores[-1])


@pytest.mark.boards(*TITLES)
@pytest.mark.parametrize("bot", GAMES)
def test_rate(measure, size, bot, fastttr_board):
    games, name = size(GAMES[bot]), fastttr_board.name
    job = games_job(fastttr_board, bot, games)
    title = f"simulate, {bot}, {name}, {job().steps.mean():.0f} steps"
    check(measure.speed(title, job, games, at_least=TARGETS.get((bot, name))))


@pytest.mark.parametrize("name", sorted(set(ttr.list_boards()) - {"usa", "europe"}))
def test_other_maps(measure, size, name):
    games, board = size(GAMES["random"]), ttr.load_board(name)
    usa = Reference("× USA", games_job(ttr.load_board("usa"), "random", games), games)
    job, share = games_job(board, "random", games), 1 / 3 if name in WITH_OWN_RULES else 0.5
    title = f"simulate, random, {board.name}, {job().steps.mean():.0f} steps"
    check(measure.speed(title, job, games, against=usa, at_least=share))


def test_two_threads(measure, size):
    games = size(8192)
    one = Reference("× one thread", games_job(ttr.load_board("usa"), "greedy", games), games)
    job = games_job(ttr.load_board("usa"), "greedy", games, threads=2)
    result = measure.speed("simulate, two threads", job, games, against=one, at_least=1.7)
    assert_array_equal(result.scores, one.run().scores)


def test_many_starts(measure, size):
    """One game from each of many views. The time includes dealing and playing it."""
    usa, bots, count = ttr.load_board("usa"), ["greedy"] * 2, size(1000)
    games = ttr.simulate(usa, bots, count)
    views = [games.replay(i, games.turns[i] // 2).view() for i in range(count)]
    job = partial(ttr.simulate, usa, bots, 1, threads=1, start=views)
    title = f"simulate, a game from each of {count:,} views"
    check(measure.wait(title, job, under=count * 0.2e-3, rounds=10))


def test_step(measure, size):
    result = games_job(ttr.load_board("usa"), "random", size(16))()
    finished = [result.replay(i) for i in range(result.games)]
    scripts = [(ttr.Game(game.board, 2, game.seed), game.history) for game in finished]

    def play(deal, actions):
        game = deal.copy()
        for action in actions:
            game.legal_actions()
            game.step(action)
        return game

    def job():
        return [play(*script) for script in scripts]

    played = measure.speed("Game.step with legal_actions", job, int(result.steps.sum()), at_least=8)
    assert_array_equal([game.scores() for game in played], result.scores)


def with_tickets(board, players, count):
    """A game in which seat 0 has done nothing but draw tickets and keep them all."""
    game, others = ttr.Game(board, players, seed=1), ttr.load_bot("planner")
    while len(game.view(0).tickets) < count:
        if game.current_player != 0:
            game.step(others.act(game))
        elif game.view(0).offer:
            game.step(game.legal_actions()[-1])
        else:
            game.step(game.action_id("draw tickets"))
    return game


@pytest.mark.unguarded
@pytest.mark.parametrize("name", ttr.list_bots())
def test_slowest_move(measure, size, name):
    """Every move of seat 0, each from a blank memory: in usual games, and with 30 tickets."""
    bot, others, moves = ttr.load_bot(name), ttr.load_bot("planner"), []
    mega = ttr.load_board("usa", tickets="mega")
    games = [with_tickets(mega, players, 30) for players in (2, 5)]
    games += [ttr.Game(ttr.load_board(board), players, 1) for board in TITLES for players in (2, 5)]
    for game in games:
        for _ in range(size(1000)):
            if game.is_over:
                break
            if game.current_player == 0:
                moves.append(partial(bot.act, game.copy()))
            game.step((others if game.current_player else bot).act(game))
    assert min(measure.slowest(f"{name}, slowest move", moves, under=0.1)) >= 0


@pytest.mark.unguarded
def test_memory(measure, size):
    play = games_job(
        ttr.load_board("usa"), "random", size(1_000_000), threads=2
    )  # Loading is not measured.

    def job():
        result = play()
        arrays = [value for value in vars(result).values() if isinstance(value, np.ndarray)]
        return SimpleNamespace(result=result, nbytes=sum(array.nbytes for array in arrays))

    check(measure.memory("simulate, memory, a million games", job, under=50).result)


@pytest.mark.unguarded  # One round is too noisy to compare, and more would take minutes.
@pytest.mark.compiles
def test_cold(measure):
    def job():
        with tempfile.TemporaryDirectory() as cache:
            return run(FASTTTR, "simulate", "--bots", "greedy,random", FASTTTR_CACHE_DIR=cache)

    done = measure.wait("fastttr simulate, first ever", job, under=60, rounds=1, warm_up=False)
    assert "1,000 games" in done.stdout
    assert "compiling" in done.stderr
