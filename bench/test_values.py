"""What draws are worth, and many draws in one position."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from bench import train_values
from fastttr.pytest_plugin._rounds import Reference

DRAWS, POSITIONS = 4096, 16
SPARRING = ("hoarder", "long-haul") * 2


def turns_on(board, count):
    return ttr.sample_positions(board, SPARRING[: board.rules.max_players], count)


def values(turns):
    return partial(ttr.draw_values, turns.board, turns.random_draws(), turns, threads=1)


def check(found):
    assert np.isfinite(found.points[np.arange(len(found.best)), found.best]).all()
    assert 0.1 < found.finish.mean() < 0.9


@pytest.mark.boards("usa", "usa:mega", "europe")
def test_batch(measure, size, fastttr_board):
    turns = turns_on(fastttr_board, size(DRAWS))
    title = f"draw_values, real hands, {fastttr_board.name}, {len(fastttr_board.tickets)} tickets"
    check(measure.speed(title, values(turns), len(turns)))


def test_ten_times_the_draws(measure, size):
    turns = turns_on(ttr.load_board("usa"), 10 * size(DRAWS))
    tenth = Reference("× the rate", values(turns[::10]), len(turns) // 10)
    title = "draw_values, ten times the batch"
    check(measure.speed(title, values(turns), len(turns), against=tenth, at_least=0.9))


@pytest.mark.unguarded
def test_memory(measure, size):
    job = values(turns_on(ttr.load_board("usa"), 40 * size(DRAWS)))
    check(measure.memory("draw_values, memory", job, under=50))


def every_draw(turn, size):
    tickets = enumerate(turn.board.tickets)
    left = [i for i, ticket in tickets if i not in turn.held and not ticket.long]
    return np.array(list(combinations(left, size)))


def test_every_draw_in_one_position(measure, size, fastttr_board):
    turns = list(turns_on(fastttr_board, size(POSITIONS)))
    draws = [every_draw(turn, 3) for turn in turns]
    calls = [
        partial(ttr.draw_costs, fastttr_board, *rows, threads=1)
        for rows in zip(draws, turns, strict=True)
    ]
    title, count = "draw_costs, every draw of three in one position", sum(map(len, draws))
    found = measure.speed(title, lambda: [call() for call in calls], count)
    assert_array_equal(found[0][-1], ttr.draw_costs(fastttr_board, draws[0][-1], turns[0]))


@pytest.mark.unguarded
def test_memory_in_one_position(measure, size):
    turn = turns_on(ttr.load_board("usa", tickets="mega"), 9)[2]
    draws = every_draw(turn, 4)[: size(1 << 20)]
    job = partial(ttr.draw_costs, turn.board, draws, turn, threads=1)
    found = measure.memory("draw_costs, every Mega draw in one position, memory", job, under=50)
    assert_array_equal(found[-1], ttr.draw_costs(turn.board, draws[-1], turn))


def test_a_short_training_writes_a_model(tmp_path, monkeypatch):
    monkeypatch.setattr(train_values, "MADE_UP", train_values.MADE_UP[:1])
    options = ["--minutes=0.02", "--epochs=40", f"--draws={tmp_path}", f"--output={tmp_path / 'w'}"]
    train_values.train(train_values.parser().parse_args(options))
    found = ttr.draw_values(ttr.load_board("usa"), [0, 1], players=2, model=tmp_path / "w")
    assert found.finish[1] != 0.5  # The last layers start as zeros.
