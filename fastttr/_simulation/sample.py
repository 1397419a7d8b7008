"""`sample_positions`, and its result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import FREE, MAX_DRAW, NO_TICKET
from fastttr._bots.catalog import BotLike
from fastttr._queries.samples import seeded
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._simulation.chunks import Workers
from fastttr._simulation.match import Match, load_bots

MAX_POSITIONS = 10_000_000
"""About 2.4 GB."""
_FEWEST_GAMES = 200
"""A small sample takes fewer turns from each game, to come from at least this many."""
_MOST_FROM_A_GAME = 32
"""So that a game that drags on does not swamp the others."""
_BLOCK = 1 << 14
"""Draws are dealt for this many rows at a time, to need little memory beyond the result."""


@dataclass(frozen=True, eq=False, repr=False)
class PositionSample(Result):
    """Starts of turns in real games, a row for each, in the order of games and then of turns.

    Examples
    --------
    >>> sample = ttr.sample_positions(ttr.load_board("usa"), ["greedy", "greedy"], 20)
    >>> len(sample), sample.owners.shape, sample.random_draws().shape
    (20, (20, 100), (20, 3))
    """

    players: int
    owners: NDArray[np.int8]
    """[n, routes]: FREE or a seat."""
    player: NDArray[np.int8]
    """[n]: the mover, whose turn starts."""
    held: NDArray[np.int32]
    """[n, h]: the mover's tickets in the order kept, padded with -1 to the largest hand."""
    trains: NDArray[np.int32]
    """[n]: the mover's trains left."""
    ticket_owners: NDArray[np.int8]
    """[n, tickets]: FREE or a seat."""
    station_owners: NDArray[np.int8]
    """[n, cities]: FREE or a seat."""
    game: NDArray[np.int32]
    """[n]: the game's number, as `simulate` counts them with the same bots and seed."""
    turn: NDArray[np.int32]
    """[n]: the turns finished, by all seats together."""
    passengers: NDArray[np.int8] = field(default_factory=lambda: np.zeros(0, np.int8))
    """[n, seats, 6]: those taken so far, as `Game.passengers` gives them."""

    def random_draws(self, size: int = 3, seed: int = 0) -> NDArray[np.int32]:
        """For each row, different tickets that nobody holds, all equally likely.

        Parameters
        ----------
        size : int
            The tickets in a draw.
        seed : int
            From 0 to 2**64 - 1.

        Returns
        -------
        int32[n, size]
            Ticket ids. Where too few tickets are left, a row ends in -1.

        Raises
        ------
        FastTTRError
            If `size` is more than `draw_costs` takes, or either argument is not a whole number.
        """
        size, generator = whole_number(size, "size", 0, MAX_DRAW), seeded(seed)
        draws = np.full((len(self), size), NO_TICKET, np.int32)
        for start in range(0, len(self), _BLOCK):
            is_held = self.ticket_owners[start : start + _BLOCK] != FREE
            # A shuffle in which held tickets sink to the bottom.
            depths = np.where(is_held, np.inf, generator.random(is_held.shape))
            top = np.argsort(depths, axis=1)[:, :size]
            top[np.take_along_axis(is_held, top, axis=1)] = NO_TICKET
            draws[start : start + _BLOCK, : top.shape[1]] = top
        return draws

    def __len__(self) -> int:
        return len(self.owners)

    def __str__(self) -> str:
        columns = {
            "Turn": self.turn,
            "Routes claimed": np.count_nonzero(self.owners != FREE, axis=1),
            "Mover's tickets": np.count_nonzero(self.held != NO_TICKET, axis=1),
            "Mover's trains": self.trains,
        }
        rows = ((name, v.min(), f"{v.mean():.1f}", v.max()) for name, v in columns.items())
        table = text_table(("", ">Least", ">Mean", ">Most"), rows)
        return "\n".join([wrapped(f"{self._title()}."), table])

    def __repr__(self) -> str:
        return f"<PositionSample of {self._title()}>"

    def _title(self) -> str:
        games = counted(len(np.unique(self.game)), "game")
        return f"{counted(len(self), 'position')} from {games} of {self.players} players"


def sample_positions(
    board: Board,
    bots: Sequence[BotLike],
    count: int,
    seed: int = 0,
    threads: int | None = None,
) -> PositionSample:
    """Starts of turns in real games, as arrays that the queries take.

    Each game gives about one turn in ten, spread over its stages and seats. A small sample takes
    fewer, so as to come from at least 200 games, or from a game for each row. The result depends
    only on the board, the bots, the count and the seed.

    Parameters
    ----------
    board : Board
    bots : sequence
        One for each seat: a built-in bot's name, a function or a `Bot`.
    count : int
        The number of rows, from 1 to ten million.
    seed : int
        The games are those that `simulate` plays with this seed.
    threads : int, optional
        By default, every core. With a Python bot, games run in the calling thread.

    Returns
    -------
    PositionSample
        `owners` is int8[count, routes], `player` and `trains` are [count], and `held` is
        [count, h], padded with -1.

    Raises
    ------
    FastTTRError
        If an argument is out of range, or these bots cannot play on this board.
    BotError
        If a bot raises, or chooses an illegal action.

    Examples
    --------
    >>> board = ttr.load_board("usa")
    >>> sample = ttr.sample_positions(board, ["greedy", "greedy"], 100)
    >>> ttr.ticket_costs(board, sample.owners, sample.player, sample.players).shape
    (100, 30)
    """
    match = Match(board, load_bots(bots), seed)
    count = whole_number(count, "count", 1, MAX_POSITIONS)
    workers = Workers(threads)
    arrays = _empty_arrays(board, len(match.bots), count)
    _fill(arrays, match, workers)
    largest_hand = np.count_nonzero(arrays["held"].max(axis=0) != NO_TICKET)
    arrays["held"] = arrays["held"][:, :largest_hand].astype(np.int32)
    return PositionSample(len(match.bots), **arrays)


def _empty_arrays(board: Board, players: int, count: int) -> dict[str, NDArray[Any]]:
    try:
        return {
            "owners": np.empty((count, len(board.routes)), np.int8),
            "player": np.empty(count, np.int8),
            "held": np.empty((count, len(board.tickets)), np.int8),
            "trains": np.empty(count, np.int32),
            "ticket_owners": np.empty((count, len(board.tickets)), np.int8),
            "station_owners": np.empty((count, len(board.cities)), np.int8),
            "game": np.empty(count, np.int32),
            "turn": np.empty(count, np.int32),
            "passengers": np.empty((count, players, PASSENGER_KINDS), np.int8),
        }
    except MemoryError:
        raise FastTTRError(f"count: {count:,} positions do not fit in memory") from None


def _fill(arrays: dict[str, NDArray[Any]], match: Match, workers: Workers) -> None:
    """Play games from 0 on, until the arrays are full."""
    count = len(arrays["game"])
    most = min(max(1, count // _FEWEST_GAMES), _MOST_FROM_A_GAME)
    filled = played = 0
    while filled < count:
        # Only games that are sure to be needed: a bot's fault in any other must not show.
        games = max(1, (count - filled) // most)
        task = partial(_turn_starts, match, most, played)
        for _, _, (numbers, starts) in workers.run(task, games, match):
            rows = min(len(starts), count - filled)
            _store(arrays, filled, numbers[:rows], starts[:rows])
            filled += rows
        played += games


def _turn_starts(
    match: Match, most: int, played: int, start: int, stop: int, halt: Ints
) -> tuple[Ints, NDArray[Any]]:
    """The game's number and the TURN_START of each row, for a chunk after the games played."""
    starts = match.play(played + start, played + stop, halt, turn_starts=most).turn_starts
    games, places = np.nonzero(starts["is_filled"])
    return played + start + games, starts[games, places]


def _store(arrays: dict[str, NDArray[Any]], first: int, games: Ints, starts: NDArray[Any]) -> None:
    rows = slice(first, first + len(starts))
    arrays["game"][rows] = games
    for name in ("player", "trains", "turn"):
        arrays[name][rows] = starts[name]
    for name in ("owners", "held", "ticket_owners", "station_owners", "passengers"):
        arrays[name][rows] = starts[name][:, : arrays[name].shape[1]]
