"""The gate between callers' values and the kernels.

Shapes and types are checked here. The range of a big array's values is checked by the kernel as
it reads them, and only after a failure does this module look for the culprit.
"""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE, MAX_SEATS, NO_TICKET, OTHER
from fastttr._board.graph import Ints
from fastttr._board.pieces import Ticket
from fastttr._board.values import whole_number
from fastttr._errors import FastTTRError, quoted
from fastttr._kernels.weights import weigh_routes

INT8 = np.dtype(np.int8)
INT64 = np.dtype(np.int64)
SEAT_ROWS = tuple(np.array([seat], np.int8) for seat in range(MAX_SEATS))
_OWNER_VALUES = f"an owner is FREE ({FREE}), a seat (0 to {MAX_SEATS - 1}) or OTHER ({OTHER})"


def integers(value: Any, name: str) -> Ints:
    """`value` as an array of integers, copied only if it is not one already."""
    if hasattr(value, "filled") and np.ma.is_masked(value):
        raise FastTTRError(f"{name} has masked entries; fill them first")
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):
        raise FastTTRError(f"{name} must be an array of integers with rows of one length") from None
    if array.dtype.kind in "iu":
        return array
    if array.size == 0:
        return np.empty(array.shape, np.int64)
    if array.dtype.kind == "O":
        for item in array.flat:
            if not isinstance(item, int | np.integer) or abs(int(item)) >= 2**63:
                hint = "; board.ticket_id gives a ticket's id" * isinstance(item, Ticket)
                raise FastTTRError(f"{name} must be a list of integers, not {quoted(item)}{hint}")
        return array.astype(np.int64)
    raise FastTTRError(
        f"{name} must hold integers, not dtype {array.dtype} ({quoted(array.flat[0])})"
    )


def closes_twins(board: Board, players: int | None) -> bool:
    """Whether a claim closes the routes parallel to it, with this many players."""
    if players is None:
        return False
    rules = board.rules
    if type(players) is not int or not rules.min_players <= players <= rules.max_players:
        players = whole_number(players, "players", rules.min_players, rules.max_players)
    return players < rules.double_routes_from


class Rows:
    """An argument that has a row for each item of a batch, or one row for them all."""

    __slots__ = ("array", "batched", "high", "low", "meaning", "name")

    def __init__(
        self, value: Any, name: str, row_axes: int, low: int, high: int, meaning: str
    ) -> None:
        array = integers(value, name)
        if array.ndim - row_axes not in (0, 1):
            raise FastTTRError(
                f"{name} must have {row_axes} or {row_axes + 1} axes, not shape {array.shape}"
            )
        self.batched = array.ndim > row_axes
        self.array = array if self.batched else array[np.newaxis]
        self.name, self.low, self.high, self.meaning = name, low, high, meaning

    def part(self, start: int, stop: int, dtype: np.dtype[Any]) -> Ints:
        """Some rows in the layout that kernels are compiled for. No value wraps on the way."""
        rows = self.array[start:stop] if self.batched else self.array
        if rows.dtype == dtype and rows.flags.carray:
            return rows
        if not np.can_cast(rows.dtype, dtype):
            self.check(start, stop)
        return rows.astype(dtype, order="C")

    def check(self, start: int, stop: int) -> None:
        """Raise for the first value of these rows that is out of range."""
        rows = self.array[start:stop] if self.batched else self.array
        if rows.size == 0 or (self.low <= rows.min() and rows.max() <= self.high):
            return
        row, *rest = np.argwhere((rows < self.low) | (rows > self.high))[0].tolist()
        index = [start + row, *rest] if self.batched else rest
        place = f"{self.name}{index}" if index else self.name
        raise FastTTRError(f"{place} is {rows[row, *rest]}, but {self.meaning}")


def ticket_rows(value: ArrayLike | None, name: str, deck: int) -> Rows:
    ids = f"a ticket id is 0 to {deck - 1}" if deck else "the board has no tickets"
    meaning = f"{ids}, and {NO_TICKET} is no ticket"
    return Rows(() if value is None else value, name, 1, NO_TICKET, deck - 1, meaning)


def distinct_tickets(board: Board, tickets: ArrayLike) -> Ints:
    """The ids in a single list of tickets, in order and once each."""
    hand = ticket_rows(tickets, "tickets", len(board.tickets))
    if hand.batched:
        raise FastTTRError(f"tickets must be one list of ids, not shape {hand.array.shape}")
    hand.check(0, 1)
    return np.unique(hand.array[hand.array != NO_TICKET]).astype(np.int64)


class Positions:
    """A batch of positions, the seat that each is seen from, and what else goes with each."""

    def __init__(
        self,
        board: Board,
        owners: ArrayLike | None,
        player: ArrayLike,
        players: int | None,
        *others: Rows,
    ) -> None:
        routes = len(require_board(board).routes)
        self.close_twins = closes_twins(board, players)
        if owners is None:
            owners = np.full(routes, FREE, np.int8)
        self.owners = Rows(owners, "owners", 1, FREE, OTHER, _OWNER_VALUES)
        if self.owners.array.shape[1] != routes:
            raise FastTTRError(
                f"owners must have shape ({routes},) or (n, {routes}), one entry for each route, "
                f"not {np.shape(owners)}"
            )
        last = int(players or MAX_SEATS) - 1
        self.seats = Rows(player, "player", 0, 0, last, f"a seat is 0 to {last}")
        self._all = (self.owners, self.seats, *others)
        batches = [rows for rows in self._all if rows.batched]
        self.batched = bool(batches)
        self.count = len(batches[0].array) if batches else 1
        for rows in batches:
            if len(rows.array) != self.count:
                raise FastTTRError(
                    f"{batches[0].name} has {self.count} rows but {rows.name} has {len(rows.array)}"
                )
        self.seats.check(0, self.count)
        self.row_bytes = routes + sum(rows.array[:1].size * INT64.itemsize for rows in others)

    def part(self, start: int, stop: int) -> tuple[Ints, Ints, bool]:
        """The arguments `owners`, `seats` and `close_twins` of a batch kernel."""
        seats = self.seats.array[start:stop] if self.seats.batched else self.seats.array
        return self.owners.part(start, stop, INT8), seats.astype(INT8), self.close_twins

    def refuse(self, start: int, stop: int) -> NoReturn:
        """Name the value in these rows that a kernel refused."""
        for rows in self._all:
            rows.check(start, stop)
        raise FastTTRError("an input array was changed while it was being read")

    def weights(self, board: Board, row: int) -> Ints:
        """The cars that each route takes in one position: 0 if owned, negative if closed."""
        owners, seats, close_twins = self.part(row, row + 1)
        weights = np.empty(len(board.routes), np.int64)
        if not weigh_routes(board._compiled.graph, owners[0], int(seats[0]), close_twins, weights):
            self.refuse(row, row + 1)
        return weights


def position_weights(
    board: Board, owners: ArrayLike | None, player: int, players: int | None
) -> Ints:
    """The weights of the routes, for calls that take a single position."""
    positions = Positions(board, owners, player, players)
    if positions.batched:
        raise FastTTRError("this call takes one position and one player, not a batch")
    return positions.weights(board, 0)


def is_lone_position(board: Board, owners: Any, player: Any, players: Any) -> bool:
    """Whether these can go to a kernel as they are: the short cut for calls made one at a time."""
    return (
        type(owners) is np.ndarray
        and owners.dtype is INT8
        and type(board) is Board
        and owners.shape == (len(board.routes),)
        and owners.flags.carray
        and type(player) is int
        and (players is None or type(players) is int)
        and 0 <= player < MAX_SEATS
        and (players is None or player < players)
    )
