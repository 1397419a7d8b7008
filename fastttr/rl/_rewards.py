"""What a finished game is worth to a seat."""

from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from fastttr._base.errors import FastTTRError, quoted
from fastttr._runtime.compiler import kernel

Reward: TypeAlias = Literal["win", "margin"]


def is_margin(reward: object) -> bool:
    if not isinstance(reward, str) or reward not in ("win", "margin"):
        raise FastTTRError(f"reward must be 'win' or 'margin', not {quoted(reward)}")
    return reward == "margin"


@kernel
def final_reward(scores: NDArray[Any], seat: int, by_margin: bool) -> float:
    """`scores` has a SCORE for each seat."""
    best_other, winners = scores[1 if seat == 0 else 0].total, 0
    for other in range(len(scores)):
        winners += scores[other].place == 1
        if other != seat:
            best_other = max(best_other, scores[other].total)
    if by_margin:
        return float(scores[seat].total - best_other)
    if winners == len(scores):
        return 0.0
    return 1.0 if scores[seat].place == 1 else -1.0
