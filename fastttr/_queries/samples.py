"""Seeded random positions and draws, for benchmarks, tests and trying things out."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import new_rows
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE, MAX_DRAW

_SEATS = 4
_MAX_ROWS = 1 << 31
_CHUNK_ENTRIES = 1 << 20


def random_positions(board: Board, n: int, seed: int = 0) -> NDArray[np.int8]:
    """Random positions: each route is free with chance 0.6, or else one of four seats'.

    A board for fewer players has only its own seats. Routes are drawn independently, so a position
    need not be one that a game could reach.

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
    generator, odds = seeded(seed), _owner_odds(min(_SEATS, board.rules.max_players))
    owners = new_rows(shape, np.int8)
    step = max(1, _CHUNK_ENTRIES // shape[1])
    for start in range(0, len(owners), step):
        chunk = owners[start : start + step]
        chunk[:] = odds.take(generator.integers(len(odds), size=chunk.shape))
    return owners


def _owner_odds(seats: int) -> NDArray[np.int8]:
    """Equally likely owners, of which three in five are FREE."""
    taken = list(range(seats)) * (2 if seats % 2 else 1)
    return np.array([FREE] * (len(taken) * 3 // 2) + taken, np.int8)


def random_draws(
    board: Board, n: int, size: int = 3, seed: int = 0, *, long_tickets: int | None = None
) -> NDArray[np.int32]:
    """Random draws: each row holds different ticket ids, all equally likely.

    Parameters
    ----------
    board : Board
    n : int
        How many draws.
    size : int
        The tickets in each.
    seed : int
    long_tickets : int, optional
        Give every draw just this many long tickets, as a player may under `mixed_tickets`. They
        come last. By default, long tickets are as likely as any other.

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
    generator, n = seeded(seed), whole_number(n, "n", 0, _MAX_ROWS)
    if long_tickets is None:
        return distinct_draws(generator, deck, n, size)
    is_long = np.array([ticket.long for ticket in board.tickets], np.bool_)
    regular, long = np.flatnonzero(~is_long), np.flatnonzero(is_long)
    fewest, most = max(0, size - len(regular)), min(size, len(long))
    split = size - whole_number(long_tickets, "long_tickets", fewest, most)
    draws = new_rows((n, size), np.int32)
    for pile, part in ((regular, draws[:, :split]), (long, draws[:, split:])):
        part[:] = pile[distinct_draws(generator, len(pile), n, part.shape[1])]
    return draws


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
