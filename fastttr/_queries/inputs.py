"""The gate between a position and the kernels.

A position whose open routes depend on a number of players that was left out is refused here.
"""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import FREE, MAX_SEATS, UNREACHABLE
from fastttr._graph.blocks import OVERFLOW
from fastttr._graph.twins import NO_DOUBT, first_doubt, has_few_players
from fastttr._graph.weights import Batch, dearest_network, weigh_routes
from fastttr._queries.position import Position
from fastttr._queries.rows import INT8, INT32, INT64, UINT8, Form, Rows, batch_size
from fastttr._runtime.compiler import direct
from fastttr._runtime.threads import thread_count
from fastttr._runtime.vectors import CUT_OFF

SEAT_ROWS = tuple(np.array([seat], np.int8) for seat in range(MAX_SEATS))
WEIGHT_VALUES = f"a weight is a whole number from 0 to {UNREACHABLE - 1:,}"
_NO_PRICES = {kind: np.empty((0, 0), kind) for kind in (UINT8, INT32)}
_ENTRIES_AT_ONCE = 1 << 22

_first_doubt = direct(first_doubt)


class Query:
    """A position, and the other arguments that go with each of its rows, cut up for the kernels."""

    def __init__(self, position: Position, *others: Rows, weights: ArrayLike | None = None) -> None:
        board = self.board = position.board
        self.position = position
        self.close_twins = closes_twins(board, position.players) and not position._is_buildable
        self.owners, self.seats = position._rows["owners"], position._rows["player"]
        self.weights = None if weights is None else _Weights(board, weights)
        further = (*others, self.weights) if self.weights else others
        self._all = (self.owners, self.seats, *further)
        count = batch_size((*position._rows.values(), *further)) if further else position._count
        self.batched, self.count = count is not None, 1 if count is None else count
        self.seats.check()
        self.row_bytes = len(board.routes)
        for rows in others:
            self.row_bytes += rows.array[:1].size * INT64.itemsize
        if self.weights and self.weights.batched:
            self.row_bytes += len(board.routes) * INT32.itemsize
        if (
            position.players is None
            and twins_depend_on_players(board)
            and not position._is_buildable
        ):
            self._require_players()

    def _require_players(self) -> None:
        if not self.owners.batched and (self.owners.array == FREE).all():
            return  # So the empty board never waits for the kernel to compile.
        differ = self.owners.batched or self.seats.batched
        rows = self.count if differ else min(self.count, 1)
        step = max(1, _ENTRIES_AT_ONCE // len(self.board.routes))
        for start in range(0, rows, step):
            stop = start + step
            owners, seats = self.owners.part(start, stop, INT8), self.seats.part(start, stop, INT8)
            try:
                require_players(self.board, owners, seats, start if differ else None)
            except FastTTRError:
                self.owners.check(start, stop)  # A value that is no owner is not a claim.
                raise

    def part(self, start: int, stop: int, prices_as: np.dtype[Any] = INT32) -> Batch:
        """Some rows for a batch kernel. Those on the lanes take their prices as UINT8."""
        seats = self.seats.array[start:stop] if self.seats.batched else self.seats.array
        prices, dearest = _NO_PRICES[prices_as], self.board._compiled.heaviest_forest
        if self.weights:
            prices, dearest = self.weights.prices(start, stop, prices_as)
        owners = self.owners.part(start, stop, INT8)
        return Batch(owners, seats.astype(INT8), self.close_twins, prices, dearest < CUT_OFF)

    def checked_part(self, start: int, stop: int) -> Batch:
        """`part`, for the kernels that trust every value of these rows."""
        for rows in self._all:
            rows.check(start, stop)
        return self.part(start, stop)

    def refuse(self, start: int, stop: int) -> NoReturn:
        """Name the value in these rows that a kernel refused."""
        self.checked_part(start, stop)
        raise FastTTRError("an input array was changed while it was being read")

    def overflows(self, start: int, costs: Ints, step: int) -> Iterator[tuple[Ints, Batch]]:
        """The rows of `costs` that did not fit a byte on the lanes, with their positions.

        `costs` begins at row `start`. They come `step` at a time, so that Ctrl-C is heard.
        """
        too_dear = np.flatnonzero(costs[:, :1] == OVERFLOW)
        if len(too_dear) == 0:
            return
        batch = self.part(start, start + len(costs))
        for first in range(0, len(too_dear), step):
            rows = too_dear[first : first + step]
            owners, seats, prices = take_rows(rows, batch.owners, batch.seats, batch.prices)
            yield rows, batch._replace(owners=owners, seats=seats, prices=prices)

    def shaped(self, result: Ints) -> Ints:
        """A result with the batch axis only if the input had one."""
        return result if self.batched else result[0, ...]

    def cars(self, row: int) -> Ints:
        """The cars that each route takes in one position: 0 if owned, negative if closed."""
        owners = self.owners.part(row, row + 1, INT8)[0]
        seat = int(self.seats.row(row))
        cars = np.empty(len(owners), np.int64)
        if not weigh_routes(self.board._compiled.graph, owners, seat, self.close_twins, cars):
            self.refuse(row, row + 1)
        return cars

    def priced(self, row: int, cars: Ints) -> Ints:
        """A row's `cars`, with the caller's weights in place of the lengths."""
        if self.weights is None:
            return cars
        return np.where(cars > 0, self.weights.prices(row, row + 1, INT32)[0][0], cars)


def closes_twins(board: Board, players: int | None) -> bool:
    """Whether a claim closes the routes parallel to it, with this many players.

    With None, whether it does so at every table. `require_players` guards the other cases.
    """
    rules = board.rules
    if players is None:
        players = rules.max_players
    elif type(players) is not int or not rules.min_players <= players <= rules.max_players:
        players = whole_number(players, "players", rules.min_players, rules.max_players)
    return has_few_players(players, rules.double_routes_from)


def twins_depend_on_players(board: Board) -> bool:
    rules = board.rules
    return rules.min_players < rules.double_routes_from <= rules.max_players


def require_players(board: Board, owners: Ints, seats: Ints, first_row: int | None = None) -> None:
    """For a call without `players`: refuse if their number decides which routes a seat may take.

    The arrays are int8 rows, as in a `Batch`. `first_row` is their place in the caller's batch.
    """
    row, route = _doubt_in(board, owners, seats)
    if row != NO_DOUBT:
        where = "" if first_row is None else f"in row {first_row + row}, "
        raise FastTTRError(
            f"players must be given: {where}a claim of route {route}, {board.routes[route]}, "
            f"closes its free twin only with fewer than {board.rules.double_routes_from} players"
        )


def _doubt_in(board: Board, owners: Ints, seats: Ints) -> tuple[int, int]:
    if not twins_depend_on_players(board):
        return NO_DOUBT, NO_DOUBT
    return _first_doubt(board._compiled.graph.routes, owners, seats, board.rules.double_routes_from)


class _Weights(Rows):
    """What each free route costs, in place of its length."""

    __slots__ = ("_board",)

    def __init__(self, board: Board, value: Any) -> None:
        self._board = board
        form = Form((len(board.routes),), INT32, 0, UNREACHABLE - 1, WEIGHT_VALUES, "route")
        super().__init__(self._whole(value), "weights", form)

    def prices(self, start: int, stop: int, dtype: np.dtype[Any]) -> tuple[Ints, int]:
        """Some rows, checked, and a cost that no network in them passes. Bytes saturate."""
        rows = self.array[start:stop] if self.batched else self.array
        highest = int(rows.max(initial=0))
        if highest > self.form.high or (rows.dtype.kind == "i" and rows.min(initial=0) < 0):
            self.check(start, stop)
        dearest = highest * (len(self._board.cities) - 1)
        if dearest >= UNREACHABLE or len(rows) == 1:
            dearest = max(self._dearest(row, start + i) for i, row in enumerate(rows))
        if dtype == UINT8 and highest > CUT_OFF:
            rows = np.minimum(rows, CUT_OFF)
        return np.require(rows, dtype, ("C", "A", "W")), dearest

    def place(self, row: int, *rest: int) -> str:
        return self._entry([row, *rest] if self.batched else list(rest))

    def _entry(self, index: list[int]) -> str:
        *row, route = index
        if len(row) > 1 or route >= len(self._board.routes):
            return f"weights{index}"
        where = f"row {row[0]}, " if row else ""
        return f"weights{index} ({where}route {route}: {self._board.routes[route]})"

    def _dearest(self, prices: Ints, row: int) -> int:
        dearest = dearest_network(self._board._compiled.graph, prices.astype(INT32))
        if dearest >= UNREACHABLE:
            where = f" of row {row}" if self.batched else ""
            raise FastTTRError(
                f"the weights{where} are too big: each city's dearest route adds up to "
                f"{dearest:,}, and the limit is {UNREACHABLE - 1:,}; scale them down"
            )
        return dearest

    def _whole(self, value: Any) -> Any:
        """Floats that are whole numbers, as integers. `integers` judges anything else."""
        try:
            array = np.asarray(value)
        except (ValueError, TypeError):
            return value
        if array.dtype.kind != "f" or array.ndim == 0 or np.ma.is_masked(value):
            return value
        is_good = (array >= 0) & (array < UNREACHABLE) & (array == np.floor(array))
        if not is_good.all():
            index = [int(i) for i in np.unravel_index(is_good.argmin(), array.shape)]
            raise FastTTRError(f"{self._entry(index)} is {array[*index]}, but {WEIGHT_VALUES}")
        return array.astype(INT32)


def single_query(position: Position, weights: ArrayLike | None = None) -> Query:
    """For calls that take a single position."""
    query = Query(position, weights=weights)
    if query.batched:
        raise FastTTRError("this call takes one position and one player, not a batch")
    return query


def take_rows(chosen: Ints, *arguments: Ints) -> list[Ints]:
    """Some rows of each of a kernel's arguments, unless its one row serves them all."""
    return [rows[chosen] if len(rows) > 1 else rows for rows in arguments]


def is_lone(board: Board, owners: Any, player: Any, players: Any, threads: Any) -> bool:
    """The gate for calls made one at a time, where `Query` would take longer than the work.

    It passes only what a kernel can take as it is. False leaves all else to `Query`.
    """
    seat = 0 if player is None else player
    is_plain = (
        type(owners) is np.ndarray
        and owners.dtype is INT8
        and type(board) is Board
        and owners.shape == (len(board.routes),)
        and owners.flags.carray
        and type(seat) is int
        and (players is None or type(players) is int)
        and 0 <= seat < MAX_SEATS
        and (players is None or seat < players)
        and board._compiled.heaviest_forest < CUT_OFF
    )
    if not is_plain:
        return False
    if threads is not None:
        thread_count(threads)
    if players is None:
        return _doubt_in(board, owners[np.newaxis], SEAT_ROWS[seat])[0] == NO_DOUBT
    return True


def lone_batch(board: Board, owners: Any, player: Any, players: int | None) -> Batch:
    """A position that `is_lone` has passed."""
    closing = closes_twins(board, players)
    return Batch(owners[np.newaxis], SEAT_ROWS[player or 0], closing, _NO_PRICES[INT32], True)
