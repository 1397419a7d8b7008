"""The networks in floats, their gradients, and the steps along them."""

import numpy as np

from fastttr._bots.expert.network import INPUTS, MOVE_NAMES, RESULT, WEIGHTS
from fastttr._runtime.networks import LARGEST_WEIGHT, VALUE_BITS, WEIGHT_BITS

FIRST_HUNCHES = {
    "is_planners": 3.0,
    "is_planned": 1.0,
    "harm_cars": 1.0,
    "harm_routes": 1.0,
    "harm_points": 1.0,
    "is_claim": -1.0,
    "overrun": -2.0,
    "is_draw": -1.0,
    "keep_lead": 2.0,
    "keep_value": 1.0,
    "draw_lead": 2.0,
}
"""The first policy mostly follows the planner, but tries blocks often enough to learn from them."""
DRAW_PULL = 8.0
"""Drawing tickets pays only once the policy has learned what to keep, so it is tried more."""
IS_DRAW = MOVE_NAMES.index("is_draw")
_LAST_LAYERS = ("score", "direct", "value", "habits")
_HEAVIEST = LARGEST_WEIGHT / (1 << WEIGHT_BITS)


def random_weights(kind, rng):
    """The last layers start at nothing."""
    weights = {}
    for name in kind.names:
        shape = kind.layers[name].shape
        spread = 0 if len(shape) == 1 or name in _LAST_LAYERS else 1 / np.sqrt(shape[1])
        weights[name] = (spread * rng.standard_normal(shape)).astype(np.float32)
    return weights


def first_weights(rng):
    weights = random_weights(WEIGHTS, rng)
    for name, weight in FIRST_HUNCHES.items():
        weights["direct"][0, MOVE_NAMES.index(name)] = weight
    return weights


def _relu(values):
    return np.maximum(values, 0, out=values)


def gradients(weights, decisions, curiosity):
    """Uphill for the expected result, and downhill for the critic's error."""
    rows, move_rows = decisions.filled
    scale = np.float32(1 / (1 << VALUE_BITS))
    outlooks, moves = decisions.outlooks[:rows] * scale, decisions.moves[:move_rows] * scale
    advantages = decisions.advantages[:rows]
    policy, entropy = _policy_gradients(
        weights,
        np.ascontiguousarray(outlooks[:, :INPUTS]),
        moves,
        decisions.counts[:rows],
        decisions.chosen[:rows],
        advantages[:, RESULT] - advantages[:, RESULT].mean(),
        curiosity,
    )
    critic = _critic_gradients(weights, outlooks, decisions.values[:rows] + advantages)
    return {name: value / rows for name, value in (policy | critic).items()}, entropy


def layer_values(w, positions, moves, counts):
    """Each layer's values, as `score_moves` works them out. The last is [moves, outputs]."""
    seen = _relu(positions @ w["position"].T + w["position_bias"])
    wide = moves @ w["move"].T
    wide += np.repeat(seen @ w["context"].T + w["context_bias"], counts, axis=0)
    narrow = _relu(_relu(wide) @ w["hidden"].T + w["hidden_bias"])
    return seen, wide, narrow, narrow @ w["score"].T + moves @ w["direct"].T


def _policy_gradients(w, positions, moves, counts, chosen, advantages, curiosity):
    """`curiosity` pulls up the log of each move's odds, so that no move is given up for good.

    A move that loses twice as much is then tried half as often.
    """
    starts = np.cumsum(counts) - counts
    layers = layer_values(w, positions, moves, counts)
    scores = layers[-1][:, 0]
    scores -= np.repeat(np.maximum.reduceat(scores, starts), counts)
    scores -= np.repeat(np.log(np.add.reduceat(np.exp(scores), starts)), counts)
    odds = np.exp(scores)
    entropy = -np.add.reduceat(odds * scores, starts)
    pull = np.float32(curiosity) * (1 + DRAW_PULL * moves[:, IS_DRAW])
    to_score = pull - odds * np.repeat(advantages + np.add.reduceat(pull, starts), counts)
    to_score[chosen] += advantages
    found = scoring_gradients(w, positions, moves, counts, layers, to_score[:, np.newaxis])
    return found, float(entropy.mean())


def scoring_gradients(w, positions, moves, counts, layers, to_scores):
    """From the slope of each move's outputs to that of each weight."""
    (seen, wide, narrow, _), starts = layers, np.cumsum(counts) - counts
    to_narrow = to_scores @ w["score"]
    to_narrow *= narrow > 0
    to_wide = to_narrow @ w["hidden"]
    to_wide *= wide > 0
    to_context = np.add.reduceat(to_wide, starts)
    to_seen = (to_context @ w["context"]) * (seen > 0)
    return {
        "score": to_scores.T @ narrow,
        "direct": to_scores.T @ moves,
        "hidden": to_narrow.T @ wide,
        "hidden_bias": to_narrow.sum(axis=0),
        "move": to_wide.T @ moves,
        "context": to_context.T @ seen,
        "context_bias": to_context.sum(axis=0),
        "position": to_seen.T @ positions,
        "position_bias": to_seen.sum(axis=0),
    }


def _critic_gradients(w, outlooks, targets):
    wide = _relu(outlooks @ w["outlook"].T + w["outlook_bias"])
    narrow = _relu(wide @ w["verdict"].T + w["verdict_bias"])
    error = targets - narrow @ w["value"].T - w["value_bias"]
    to_narrow = (error @ w["value"]) * (narrow > 0)
    to_wide = (to_narrow @ w["verdict"]) * (wide > 0)
    return {
        "value": error.T @ narrow,
        "value_bias": error.sum(axis=0),
        "verdict": to_narrow.T @ wide,
        "verdict_bias": to_narrow.sum(axis=0),
        "outlook": to_wide.T @ outlooks,
        "outlook_bias": to_wide.sum(axis=0),
    }


class Adam:
    """Kingma and Ba's method. It keeps each weight within what the integers can hold."""

    def __init__(self, weights):
        self.weights, self._steps = weights, 0
        self._mean = {name: np.zeros_like(value) for name, value in weights.items()}
        self._square = {name: np.zeros_like(value) for name, value in weights.items()}

    def step(self, uphill, rate):
        self._steps += 1
        rate *= min(1, self._steps / 30) * np.sqrt(1 - 0.995**self._steps) / (1 - 0.9**self._steps)
        moved = dict(self.weights)
        for name, slope in uphill.items():
            self._mean[name] += 0.1 * (slope - self._mean[name])
            self._square[name] += 0.005 * (slope * slope - self._square[name])
            change = self._mean[name] / (np.sqrt(self._square[name]) + np.float32(1e-7))
            value = self.weights[name] + np.float32(rate) * change
            moved[name] = np.clip(value, -_HEAVIEST, _HEAVIEST)
        self.weights = moved
