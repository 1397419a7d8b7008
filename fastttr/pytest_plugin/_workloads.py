"""The board that a name stands for, and the real hands on it."""

import functools
import os
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path

from fastttr._board.board import Board
from fastttr._files.catalog import list_boards
from fastttr._files.load import load_board
from fastttr._simulation.sample import PositionSample, sample_positions

PLAYERS = 4
_SPARRING = ("hoarder", "long-haul")
"""These bots never change, so neither do the real hands."""


def named_board(name: str, folders: Iterable[Path] = ()) -> Board:
    """A built-in name or a path, with or without ":deck". A path may start in any of `folders`."""
    readings: list[tuple[str, str | None]] = [(name, None)]
    source, _, deck = name.rpartition(":")
    if source:
        readings.append((source, deck))
    for source, tickets in readings:
        if source.lower() in list_boards():
            return load_board(source, tickets)
        for folder in folders:
            if source and os.path.exists(folder / source):
                return load_board(folder / source, tickets)
    return load_board(*readings[-1])


def seats_on(board: Board) -> int:
    """Four players, or the nearest number that the board seats."""
    return max(board.rules.min_players, min(PLAYERS, board.rules.max_players))


@functools.cache
def real_positions(board: Board, count: int) -> PositionSample:
    """Starts of turns in games of `seats_on`: from at least 200 games, unless `count` is less."""
    bots = list(islice(cycle(_SPARRING), seats_on(board)))
    return sample_positions(board, bots, count, seed=0)
