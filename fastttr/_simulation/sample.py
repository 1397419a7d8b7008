"""`sample_positions`, and its result."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import FREE, MAX_DRAW, NO_TICKET
from fastttr._board.holdings import counts_on, places_of_count
from fastttr._bots.catalog import BotLike
from fastttr._map_rules import ARRAY_COUNTS
from fastttr._queries.position import Position, array_property, is_listed
from fastttr._queries.rows import INT8, INT32, Form, Rows
from fastttr._queries.samples import seeded
from fastttr._simulation.chunks import Workers
from fastttr._simulation.match import Match, load_bots
from fastttr._simulation.turn_starts import TURN_START

_MAX_POSITIONS = 10_000_000
"""About 3 GB."""
_FEWEST_GAMES = 200
"""A small sample takes fewer turns from each game, to come from at least this many."""
_MOST_FROM_A_GAME = 32
"""So that a game that drags on does not swamp the others."""
_BLOCK = 1 << 14
"""Draws are dealt for this many rows at a time, to need little memory beyond the result."""
_FIELDS = tuple(name for name in TURN_START.names or () if name != "is_filled")
_NUMBER = Form((), INT32, 0, np.iinfo(np.int32).max, "a game or a turn is counted from 0")


class PositionSample(Position):
    """Starts of turns in real games, a row for each, in the order of games and then of turns.

    It is a `Position` of the seat whose turn starts, with every attribute known. `held` is in the
    order kept, and `offer` is empty. It also has the three attributes below, which that seat does
    not know, and the other seats' secret holdings. A USA row takes about 300 bytes.

    Attributes
    ----------
    ticket_owners : int8[n, tickets]
        FREE or a seat.
    game : int32[n]
        The game's number, as `simulate` counts them with the same bots and seed.
    turn : int32[n]
        The turns finished, by all seats together.

    Examples
    --------
    >>> sample = ttr.sample_positions(ttr.load_board("usa"), ["greedy", "greedy"], 20)
    >>> len(sample), sample.owners.shape, sample.random_draws().shape
    (20, (20, 100), (20, 3))
    """

    players: int
    ticket_owners = array_property("ticket_owners", "FREE or a seat for each ticket.")
    game = array_property("game", "The number of the game that a row comes from.")
    turn = array_property("turn", "The turns finished, by all seats together.")

    def __init__(self, board: Board, players: int, arrays: dict[str, Ints]) -> None:
        holders = Form((len(board.tickets),), INT8, FREE, players - 1, "a holder is FREE or a seat")
        forms = {"ticket_owners": holders, "game": _NUMBER, "turn": _NUMBER}
        known = {name: array for name, array in arrays.items() if name not in forms}
        super().__init__(board, players=players, offer=(), **known)
        self._rows |= {name: Rows(arrays[name], name, form) for name, form in forms.items()}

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
        int32[n, size], or [size] for one row
            Ticket ids. Where too few tickets are left, a row ends in -1.

        Raises
        ------
        FastTTRError
            If `size` is more than `draw_costs` takes, or either argument is not a whole number.
        """
        size, generator = whole_number(size, "size", 0, MAX_DRAW), seeded(seed)
        draws = np.full((len(self), size), NO_TICKET, np.int32)
        for start in range(0, len(self), _BLOCK):
            is_held = self._array("ticket_owners")[start : start + _BLOCK] != FREE
            # A shuffle in which held tickets sink to the bottom.
            depths = np.where(is_held, np.inf, generator.random(is_held.shape))
            top = np.argsort(depths, axis=1)[:, :size]
            top[np.take_along_axis(is_held, top, axis=1)] = NO_TICKET
            draws[start : start + _BLOCK, : top.shape[1]] = top
        return draws[0] if self._count is None else draws

    def _figures(self) -> dict[str, Ints]:
        return {"Turn": self._array("turn"), **super()._figures()}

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
    """Starts of turns in real games, as a `Position` that the queries take.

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
        A `Position` of `count` rows, which also says where each comes from.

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
    >>> ttr.ticket_costs(board, sample).shape
    (100, 30)
    """
    match = Match(board, load_bots(bots), seed)
    count = whole_number(count, "count", 1, _MAX_POSITIONS)
    workers = Workers(threads)
    arrays = _empty_arrays(board, len(match.bots), count)
    _fill(arrays, match, workers)
    largest_hand = np.count_nonzero(arrays["held"].max(axis=0) != NO_TICKET)
    arrays["held"] = arrays["held"][:, :largest_hand].astype(np.int32)
    return PositionSample(board, len(match.bots), arrays)


def _empty_arrays(board: Board, players: int, count: int) -> dict[str, NDArray[Any]]:
    """Each field of a TURN_START, cut down to this board and table."""
    lengths = {
        "owners": len(board.routes),
        "station_owners": len(board.cities),
        **dict.fromkeys(("held", "ticket_owners"), len(board.tickets)),
        **dict.fromkeys(("seat_trains", "card_counts", "ticket_counts"), players),
    }
    try:
        arrays = {"game": np.empty(count, np.int32)}
        for name in _FIELDS:
            kind = TURN_START[name]
            shape = (lengths[name], *kind.shape[1:]) if name in lengths else kind.shape
            arrays[name] = np.empty((count, *shape), kind.base)
        for name, held in ARRAY_COUNTS.items():
            if is_listed(held, board):
                arrays[name] = np.zeros((count, *held.shape(board, players)), held.kind)
        return arrays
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
        for _, _, columns in workers.run(task, games, match.bots):
            stop = min(filled + len(columns["game"]), count)
            for name, whole in columns.items():
                array, column = arrays[name], whole[: stop - filled]
                array[filled:stop] = column[:, : array.shape[1]] if array.ndim > 1 else column
            filled = stop
        played += games


def _turn_starts(
    match: Match, most: int, played: int, start: int, stop: int, halt: Ints
) -> dict[str, Ints]:
    """The game's number, the TURN_START and the holdings of each row, after the games played."""
    found = match.play(played + start, played + stop, halt, turn_starts=most)
    games, places = np.nonzero(found.turn_starts["is_filled"])
    starts, holdings = found.turn_starts[games, places], found.turn_holdings[games, places]
    columns = {"game": played + start + games} | {name: starts[name] for name in _FIELDS}
    for count in (each for each in counts_on(match.board) if each.name in ARRAY_COUNTS):
        columns[count.name] = holdings[:, places_of_count(match.board, count, len(match.bots))]
    return columns
