"""Ratings on the Elo scale, from a Bradley-Terry fit."""

import math

import numpy as np
from numpy.typing import ArrayLike

AVERAGE = 1500
_POINTS = 400 / math.log(10)
"""For a unit of log odds: 400 points are odds of ten to one."""
_TOLERANCE = 1e-10
_MOST_STEPS = 1000
"""Twenty bots, each beating the next in a billion games, end about 400 full steps apart."""


def ratings(wins: ArrayLike) -> list[float]:
    """`wins[i][j]` is how often bot i finished above bot j, with half for a tie.

    Each pair is given one more tie, or a bot that never wins would have no finite rating.
    """
    won = np.array(wins, float) + 0.5
    np.fill_diagonal(won, 0)
    met, strengths = won + won.T, np.zeros(len(won))
    for _ in range(_MOST_STEPS):  # Newton's method.
        chances = 1 / (1 + np.exp(strengths - strengths[:, None]))
        slope = (won * chances.T - won.T * chances).sum(axis=1)
        weights = met * chances * chances.T
        curvature = np.diag(weights.sum(axis=1)) - weights
        # Only differences matter, so the first bot stays put. Long steps could overshoot.
        step = np.linalg.solve(curvature[1:, 1:], slope[1:])
        length = np.abs(step).max()
        strengths[1:] += step / max(1, length)
        if length < _TOLERANCE:
            break
    return [float(AVERAGE + _POINTS * strength) for strength in strengths - strengths.mean()]
