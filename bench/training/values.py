"""Fitting the model of draws to the games that were played out."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

import fastttr as ttr
from bench.training.draws import MOST_WAYS
from bench.training.learning import Adam, layer_values, random_weights, scoring_gradients
from fastttr._runtime.halting import NEVER_HALT
from fastttr._runtime.networks import VALUE_BITS
from fastttr._values.draw_values import ValueQuery
from fastttr._values.estimates import describe_rows
from fastttr._values.model import (
    FINISH,
    FINISH_ALL,
    HELD_SHARE,
    INPUTS,
    KEPT_SHARE,
    NOT_KNOWN,
    OUTPUTS,
    REST,
    SCORE_UNITS,
    STYLES,
    THEIR_POINTS,
    TURN_UNIT,
    TURNS_LEFT,
    WEIGHTS,
)
from fastttr._values.ways import FACTS, UNSURE

BATCH = 128
"""Draws."""
_RATE, _DECAY = 0.004, 0.06
_DIFFERENCES = 3.0
"""How much more an error counts if it favours one way of a draw over another."""
_CHANCES = 1.0
_HIDDEN = {"cards": 0.12, "card_counts": 0.1, "ticket_counts": 0.1}
"""How often the model is not told each, apart from the times when it is told none."""
_ALL_HIDDEN = 0.1


class Examples(NamedTuple):
    """A row for each draw, with a place for each way that may have been played."""

    positions: np.ndarray
    inputs: np.ndarray
    facts: np.ndarray
    ways: np.ndarray
    is_played: np.ndarray

    def take(self, rows):
        return Examples(*(part[rows] for part in self))


def position_of(table, draws):
    """For DRAW records that are all openings, or none."""
    board, starts = table.board, draws["position"]
    sizes = dict.fromkeys(("seat_trains", "card_counts", "ticket_counts"), table.players)
    sizes |= {"owners": len(board.routes), "station_owners": len(board.cities)}
    sizes |= {"held": (starts["held"] >= 0).sum(axis=1).max()}
    known = {name: starts[name][:, :size] for name, size in sizes.items()}
    known["passengers"] = draws["passengers"][:, : table.players]
    offer = tickets_of(draws) if draws["is_opening"][0] else None
    mine = {"player": starts["player"], "cards": starts["cards"], "offer": offer}
    return ttr.Position(board, players=table.players, **mine, **known)


def tickets_of(draws):
    return draws["tickets"][:, : (draws["tickets"] >= 0).sum(axis=1).max()]


def by_kind(played):
    """Each table's openings, and its later draws."""
    for table, draws in played.items():
        for is_opening in (True, False):
            if len(some := draws[draws["is_opening"] == is_opening]):
                yield table, some


def examples_of(played, rng=None):
    """`played` has the DRAW records of each table. With `rng`, some facts are hidden."""
    parts = [_examples(table, draws, rng) for table, draws in by_kind(played)]
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _examples(table, draws, rng):
    query = ValueQuery(position_of(table, draws), tickets_of(draws), STYLES)
    model, batch, stations, seats, tickets, held = query.arguments(0, len(draws))
    seats["shares"] = draws["shares"]
    hides_all = rng and rng.random(len(draws)) < _ALL_HIDDEN
    for name, chance in _HIDDEN.items() if rng else ():
        seats[name][hides_all | (rng.random(len(draws)) < chance)] = NOT_KNOWN
    positions = np.empty((len(draws), INPUTS), np.int16)
    inputs = np.empty((len(draws), query.ways, INPUTS), np.int16)
    facts = np.empty((len(draws), query.ways), FACTS)
    describe_rows(
        model, batch, stations, seats, tickets, held, positions, inputs, facts, NEVER_HALT
    )
    played = np.arange(len(draws))[:, np.newaxis], draws["ways"]["column"]
    is_played = np.arange(MOST_WAYS) < draws["way_count"][:, np.newaxis]
    return Examples(positions, inputs[played], facts[played], draws["ways"], is_played)


def fit(played, rng, epochs, versions=3):
    """The weights, as floats. Each draw comes in some `versions`, which hide different facts."""
    all_examples = [examples_of(played, rng) for _ in range(versions)]
    adam, count = Adam(random_weights(WEIGHTS, rng)), len(all_examples[0].positions)
    for epoch in range(epochs):
        examples, order = all_examples[epoch % versions], rng.permutation(count)
        for start in range(0, count, BATCH):
            rate = _RATE * (1 - (epoch + start / count) / epochs)
            adam.step(_downhill(adam.weights, examples.take(order[start : start + BATCH])), rate)
            for name, weight in adam.weights.items():
                weight *= 1 - rate * _DECAY * (not name.endswith("_bias"))
    return adam.weights


def _downhill(weights, examples):
    scale, counts = np.float32(1 / (1 << VALUE_BITS)), examples.is_played.sum(axis=1)
    inputs, facts, ways = (part[examples.is_played] for part in examples[1:4])
    positions, inputs = examples.positions * scale, inputs * scale
    layers = layer_values(weights, positions, inputs, counts)
    outputs, unit = layers[-1], SCORE_UNITS * facts["unit"]
    chances, wanted = expit(outputs), np.zeros((len(inputs), OUTPUTS), np.float32)

    stakes = {HELD_SHARE: facts["held_open"] / unit, KEPT_SHARE: facts["kept_open"] / unit}
    error = (ways["points"] - facts["points"]) / unit - outputs[:, REST]
    error -= sum(stake * (2 * chances[:, share] - 1) for share, stake in stakes.items())
    # With many points at stake the games are mostly luck, and would drown out the others.
    trust = 2 / (1 + _means(sum(stakes.values()), counts) ** 2)
    error = wanted[:, REST] = trust * _stressing_differences(error, counts)
    for share, stake in stakes.items():
        wanted[:, share] = error * stake * 2 * chances[:, share] * (1 - chances[:, share])
    theirs = (ways["points"] - ways["lead"]) / unit - outputs[:, THEIR_POINTS]
    wanted[:, THEIR_POINTS] = _stressing_differences(theirs, counts) / 4
    wanted[:, TURNS_LEFT] = ways["turns"] / TURN_UNIT / facts["stretch"] - outputs[:, TURNS_LEFT]
    for output, name in ((FINISH, "finish"), (FINISH_ALL, "finish_all")):
        surprise = ways[name.replace("finish", "finished")] - chances[:, output]
        wanted[:, output] = _CHANCES * surprise * (facts[name] == UNSURE)
    return scoring_gradients(weights, positions, inputs, counts, layers, wanted / len(inputs))


def _stressing_differences(errors, counts):
    """The ways of a draw share their luck, so their differences are the better teacher."""
    return errors + _DIFFERENCES * (errors - _means(errors, counts))


def _means(values, counts):
    """For each way, the mean over its draw."""
    return np.repeat(np.add.reduceat(values, np.cumsum(counts) - counts) / counts, counts)
