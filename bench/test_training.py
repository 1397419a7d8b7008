"""The expert's trainer. These are checks, not timings: a wrong gradient would only train badly."""

import numpy as np
import pytest

import fastttr as ttr
from bench import train_expert
from bench.training import learning
from bench.training.games import Decisions
from fastttr._bots.catalog import expert_bot
from fastttr._bots.expert.network import INPUTS, RESULT, WEIGHTS, WEIGHTS_FILE
from fastttr._runtime.networks import VALUE_BITS

ROWS, MOVES, CURIOSITY, NUDGE = 5, 3, 0.01, 1e-6


def made_up_decisions(rng):
    decisions = Decisions.with_room(ROWS)
    decisions.outlooks[:] = rng.integers(0, 256, decisions.outlooks.shape)
    decisions.moves[:] = rng.integers(0, 256, decisions.moves.shape)
    decisions.counts[:] = MOVES
    decisions.chosen[:] = MOVES * np.arange(ROWS) + rng.integers(MOVES, size=ROWS)
    decisions.advantages[:] = rng.normal(size=decisions.advantages.shape)
    decisions.filled[:] = ROWS, ROWS * MOVES
    return decisions


def layer(weights, name, values):
    return weights[name] @ values + weights.get(f"{name}_bias", 0)


def aim(weights, decisions):
    """What training climbs, one decision at a time."""
    total, mean = 0.0, decisions.advantages[:, RESULT].mean()
    for row in range(ROWS):
        outlook = decisions.outlooks[row] / 2**VALUE_BITS
        moves = decisions.moves[MOVES * row : MOVES * (row + 1)] / 2**VALUE_BITS
        context = layer(weights, "context", layer(weights, "position", outlook[:INPUTS]).clip(0))
        scores = []
        for move in moves:
            narrow = layer(weights, "hidden", (layer(weights, "move", move) + context).clip(0))
            scores += [*layer(weights, "score", narrow.clip(0)) + layer(weights, "direct", move)]
        log_odds = scores - np.logaddexp.reduce(scores)
        advantage = decisions.advantages[row, RESULT] - mean
        total += advantage * log_odds[decisions.chosen[row] % MOVES]
        total += CURIOSITY * (1 + learning.DRAW_PULL * moves[:, learning.IS_DRAW]) @ log_odds
        narrow = layer(weights, "verdict", layer(weights, "outlook", outlook).clip(0)).clip(0)
        total -= np.sum((layer(weights, "value", narrow) - decisions.advantages[row]) ** 2) / 2
    return total / ROWS


def test_the_gradients_are_the_slopes_of_the_aim():
    rng = np.random.default_rng(1)
    weights, decisions = WEIGHTS.as_floats(WEIGHTS.read(WEIGHTS_FILE)), made_up_decisions(rng)
    uphill, _ = learning.gradients(weights, decisions, CURIOSITY)
    for name, values in weights.items():
        if name == "habits":  # They learn from pairs of games, and have no gradient.
            continue
        direction = rng.normal(size=values.shape)
        above = aim(weights | {name: values + NUDGE * direction}, decisions)
        below = aim(weights | {name: values - NUDGE * direction}, decisions)
        slope = (above - below) / (2 * NUDGE)
        assert np.sum(uphill[name] * direction) == pytest.approx(slope, rel=1e-3, abs=1e-5), name


def test_a_short_run_writes_weights_that_play(tmp_path):
    output = tmp_path / "weights.json"
    options = ["--minutes=0.02", "--rate=0.1", "--made-up=1", f"--output={output}"]
    train_expert.train(train_expert.parser().parse_args(options))
    network = WEIGHTS.read(output)
    assert network["score"].any()  # It starts as zeros.
    games = ttr.simulate(ttr.load_board("usa"), [expert_bot("new", network), "random"], 2)
    assert games.replay(1).is_over
