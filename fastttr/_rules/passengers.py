"""The passengers that each seat has taken, as callers give them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.constants import PASSENGER_COLORS


def checked_passengers(board: Board, given: ArrayLike | None, players: int) -> NDArray[np.int8]:
    """As int8[rows, players, colours]. One table gives one row, and None is no passengers."""
    shape = players, len(PASSENGER_COLORS)
    if given is None:
        return np.zeros((1, *shape), np.int8)
    try:
        taken = np.asarray(given)
    except ValueError:
        taken = np.empty(0)
    if taken.dtype.kind not in "iu" or taken.ndim > 3 or taken.shape[-2:] != shape:
        raise FastTTRError(
            f"passengers must be whole numbers of shape {shape}, a row for each seat and a column "
            f"for each of {', '.join(PASSENGER_COLORS)}; not {quoted(given)}"
        )
    placed = sum(board.passengers.values())
    most = min(placed, board.rules.passengers_per_color)
    for place in np.argwhere((taken < 0) | (taken > most))[:1].tolist():
        raise FastTTRError(
            f"passengers{place} is {taken[tuple(place)]}, and this board allows 0 to {most}"
        )
    for *_, color in np.argwhere(taken.sum(axis=-2) > most)[:1].tolist():
        raise FastTTRError(
            f"the seats have more {PASSENGER_COLORS[color]} passengers than this board's {most}"
        )
    return np.array(taken.reshape(-1, *shape), np.int8, order="C")
