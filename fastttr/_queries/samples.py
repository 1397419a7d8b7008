"""Seeded random positions and draws, for benchmarks, tests and trying things out."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import new_rows
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE, MAX_DRAW

_OWNER_ODDS = np.array([FREE] * 6 + [0, 1, 2, 3], np.int8)
_MAX_ROWS = 1 << 31
_CHUNK_ENTRIES = 1 << 20


def random_positions(board: Board, n: int, seed: int = 0) -> NDArray[np.int8]:
    """Random positions: each route is free with chance 0.6, or else one of four seats'.

    Routes are drawn independently, so a position need not be one that a game could reach.

    Parameters
    ----------
    board : Board
    n : int
        How many positions.
    seed : int

    Returns
    -------
    int8[n, routes]

    Raises
    ------
    FastTTRError
        If a number is out of range, or the result does not fit in memory.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> ttr.random_positions(usa, 5).shape
    (5, 100)
    """
    shape = (whole_number(n, "n", 0, _MAX_ROWS), len(require_board(board).routes))
    generator = seeded(seed)
    owners = new_rows(shape, np.int8)
    step = max(1, _CHUNK_ENTRIES // shape[1])
    for start in range(0, len(owners), step):
        chunk = owners[start : start + step]
        chunk[:] = _OWNER_ODDS.take(generator.integers(len(_OWNER_ODDS), size=chunk.shape))
    return owners


def random_draws(board: Board, n: int, size: int = 3, seed: int = 0) -> NDArray[np.int32]:
    """Random draws: each row holds different ticket ids, all equally likely.

    Parameters
    ----------
    board : Board
    n : int
        How many draws.
    size : int
        The tickets in each.
    seed : int

    Returns
    -------
    int32[n, size]

    Raises
    ------
    FastTTRError
        If a number is out of range, or the result does not fit in memory.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> ttr.random_draws(usa, 5).shape
    (5, 3)
    """
    deck = len(require_board(board).tickets)
    size = whole_number(size, "size", 0, min(deck, MAX_DRAW))
    return distinct_draws(seeded(seed), deck, whole_number(n, "n", 0, _MAX_ROWS), size)


def distinct_draws(
    generator: np.random.Generator, deck: int, n: int, size: int
) -> NDArray[np.int32]:
    draws = new_rows((n, size), np.int32)
    for column in range(size):
        # Pick among the tickets left, then step over those already drawn.
        pick = generator.integers(deck - column, size=len(draws))
        for drawn in np.sort(draws[:, :column], axis=1).T:
            pick += pick >= drawn
        draws[:, column] = pick
    return draws


def seeded(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole_number(seed, "seed", 0, 2**64 - 1))
