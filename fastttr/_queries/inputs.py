"""The gate between callers' values and the kernels.

Shapes and types are checked here. The range of a big array's values is checked by the kernel as
it reads them, and only after a failure does this module look for the culprit. A position whose open
routes depend on a number of players that was left out is refused here too.
"""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE, MAX_SEATS, NO_TICKET, OTHER, UNREACHABLE
from fastttr._board.pieces import Ticket
from fastttr._graph.twins import NO_DOUBT, first_doubt, has_few_players
from fastttr._graph.weights import Batch, dearest_network, weigh_routes
from fastttr._runtime.compiler import direct
from fastttr._runtime.threads import thread_count
from fastttr._runtime.vectors import CUT_OFF

INT8 = np.dtype(np.int8)
UINT8 = np.dtype(np.uint8)
INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)
SEAT_ROWS = tuple(np.array([seat], np.int8) for seat in range(MAX_SEATS))
NO_PRICES = {kind: np.empty((0, 0), kind) for kind in (UINT8, INT32)}
WEIGHT_VALUES = f"a weight is a whole number from 0 to {UNREACHABLE - 1:,}"
_OWNER_VALUES = f"an owner is FREE ({FREE}), a seat (0 to {MAX_SEATS - 1}) or OTHER ({OTHER})"
_ENTRIES_AT_ONCE = 1 << 22

_first_doubt = direct(first_doubt)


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
                hint = "; board.ticket_id gives a ticket's id" if isinstance(item, Ticket) else ""
                raise FastTTRError(f"{name} must be a list of integers, not {quoted(item)}{hint}")
        return array.astype(np.int64)
    raise FastTTRError(
        f"{name} must hold integers, not dtype {array.dtype} ({quoted(array.flat[0])})"
    )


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
        raise FastTTRError(f"{self.place(index)} is {rows[row, *rest]}, but {self.meaning}")

    def place(self, index: list[int]) -> str:
        return f"{self.name}{index}" if index else self.name


def ticket_rows(value: ArrayLike | None, name: str, deck: int) -> Rows:
    ids = f"a ticket id is 0 to {deck - 1}" if deck else "the board has no tickets"
    meaning = f"{ids}, and {NO_TICKET} is no ticket"
    return Rows(() if value is None else value, name, 1, NO_TICKET, deck - 1, meaning)


def needed_tickets(value: ArrayLike, name: str, deck: int) -> Rows:
    """`ticket_rows`, for an argument that cannot be left out."""
    if value is None:
        raise FastTTRError(f"{name} must be an array of ticket ids, not None")
    return ticket_rows(value, name, deck)


def most_tickets(hands: Rows) -> int:
    """The most tickets in a row, without the padding."""
    rows, step = hands.array, 1 << 16
    parts = (rows[start : start + step] != NO_TICKET for start in range(0, len(rows), step))
    return max((int(part.sum(axis=1).max()) for part in parts if part.size), default=0)


def distinct_tickets(board: Board, tickets: ArrayLike) -> Ints:
    """The ids in a single list of tickets, in order and once each."""
    hand = ticket_rows(tickets, "tickets", len(board.tickets))
    if hand.batched:
        raise FastTTRError(f"tickets must be one list of ids, not shape {hand.array.shape}")
    hand.check(0, 1)
    return np.unique(hand.array[hand.array != NO_TICKET]).astype(np.int64)


class Weights(Rows):
    """What each free route costs, in place of its length."""

    __slots__ = ("_board",)

    def __init__(self, board: Board, value: Any) -> None:
        self._board = board
        super().__init__(self._whole(value), "weights", 1, 0, UNREACHABLE - 1, WEIGHT_VALUES)
        if self.array.shape[1] != len(board.routes):
            raise FastTTRError(_misshapen("weights", len(board.routes), np.shape(value)))

    def prices(self, start: int, stop: int, dtype: np.dtype[Any]) -> tuple[Ints, int]:
        """Some rows, checked, and a cost that no network in them passes. Bytes saturate."""
        rows = self.array[start:stop] if self.batched else self.array
        highest = int(rows.max(initial=0))
        if highest > self.high or (rows.dtype.kind == "i" and rows.min(initial=0) < 0):
            self.check(start, stop)
        dearest = highest * (len(self._board.cities) - 1)
        if dearest >= UNREACHABLE or len(rows) == 1:
            dearest = max(self._dearest(row, start + i) for i, row in enumerate(rows))
        if dtype == UINT8 and highest > CUT_OFF:
            rows = np.minimum(rows, CUT_OFF)
        return np.require(rows, dtype, ("C", "A", "W")), dearest

    def place(self, index: list[int]) -> str:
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
            raise FastTTRError(f"{self.place(index)} is {array[*index]}, but {WEIGHT_VALUES}")
        return array.astype(INT32)


def _misshapen(name: str, routes: int, shape: tuple[int, ...]) -> str:
    shapes = f"({routes},) or (n, {routes})"
    return f"{name} must have shape {shapes}, one entry for each route, not {shape}"


def owner_rows(board: Board, owners: ArrayLike | None) -> Rows:
    """None is the empty board."""
    routes = len(board.routes)
    given = np.full(routes, FREE, np.int8) if owners is None else owners
    rows = Rows(given, "owners", 1, FREE, OTHER, _OWNER_VALUES)
    if rows.array.shape[1] != routes:
        raise FastTTRError(_misshapen("owners", routes, np.shape(given)))
    return rows


class Positions:
    """A batch of positions, the seat that each is seen from, and what else goes with each."""

    def __init__(
        self,
        board: Board,
        owners: ArrayLike | None,
        player: ArrayLike,
        players: int | None,
        *others: Rows,
        weights: ArrayLike | None = None,
    ) -> None:
        routes = len(require_board(board).routes)
        self.board = board
        self.close_twins = closes_twins(board, players)
        self.owners = owner_rows(board, owners)
        last = int(players or MAX_SEATS) - 1
        self.seats = Rows(player, "player", 0, 0, last, f"a seat is 0 to {last}")
        self.weights = None if weights is None else Weights(board, weights)
        self._all = (self.owners, self.seats, *others, *filter(None, [self.weights]))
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
        if self.weights and self.weights.batched:
            self.row_bytes += routes * INT32.itemsize
        if players is None and owners is not None and twins_depend_on_players(board):
            self._require_players()

    def _require_players(self) -> None:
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
        prices, dearest = NO_PRICES[prices_as], self.board._compiled.heaviest_forest
        if self.weights:
            prices, dearest = self.weights.prices(start, stop, prices_as)
        owners = self.owners.part(start, stop, INT8)
        return Batch(owners, seats.astype(INT8), self.close_twins, prices, dearest < CUT_OFF)

    def checked_part(self, start: int, stop: int) -> Batch:
        """`part`, for the kernels that trust every value of these rows."""
        for rows in self._all:
            rows.check(start, stop)
        return self.part(start, stop)

    def shaped(self, result: Ints) -> Ints:
        """A result with the batch axis only if the input had one."""
        return result if self.batched else result[0, ...]

    def refuse(self, start: int, stop: int) -> NoReturn:
        """Name the value in these rows that a kernel refused."""
        for rows in self._all:
            rows.check(start, stop)
        raise FastTTRError("an input array was changed while it was being read")

    def cars(self, row: int) -> Ints:
        """The cars that each route takes in one position: 0 if owned, negative if closed."""
        owners = self.owners.part(row, row + 1, INT8)[0]
        seat = int(self.seats.array[row if self.seats.batched else 0])
        cars = np.empty(len(owners), np.int64)
        if not weigh_routes(self.board._compiled.graph, owners, seat, self.close_twins, cars):
            self.refuse(row, row + 1)
        return cars

    def priced(self, row: int, cars: Ints) -> Ints:
        """A row's `cars`, with the caller's weights in place of the lengths."""
        if self.weights is None:
            return cars
        return np.where(cars > 0, self.weights.prices(row, row + 1, INT32)[0][0], cars)


def lone_position(
    board: Board,
    owners: ArrayLike | None,
    player: int,
    players: int | None,
    weights: ArrayLike | None = None,
) -> Positions:
    """For calls that take a single position."""
    positions = Positions(board, owners, player, players, weights=weights)
    if positions.batched:
        raise FastTTRError("this call takes one position and one player, not a batch")
    return positions


def position_weights(
    board: Board, owners: ArrayLike | None, player: int, players: int | None
) -> Ints:
    """The cars that each route takes, for calls that take a single position."""
    return lone_position(board, owners, player, players).cars(0)


def take_rows(rows: Ints, chosen: Ints) -> Ints:
    """Some rows of a kernel's argument, unless its one row serves them all."""
    return rows[chosen] if len(rows) > 1 else rows


def take_positions(batch: Batch, chosen: Ints) -> Batch:
    owners, seats = take_rows(batch.owners, chosen), take_rows(batch.seats, chosen)
    return batch._replace(owners=owners, seats=seats, prices=take_rows(batch.prices, chosen))


def is_lone(board: Board, owners: Any, player: Any, players: Any, threads: Any) -> bool:
    """The gate for calls made one at a time, where `Positions` would take longer than the work.

    It passes only what a kernel can take as it is. False leaves all else to `Positions`.
    """
    is_plain = (
        type(owners) is np.ndarray
        and owners.dtype is INT8
        and type(board) is Board
        and owners.shape == (len(board.routes),)
        and owners.flags.carray
        and type(player) is int
        and (players is None or type(players) is int)
        and 0 <= player < MAX_SEATS
        and (players is None or player < players)
        and board._compiled.heaviest_forest < CUT_OFF
    )
    if not is_plain:
        return False
    if threads is not None:
        thread_count(threads)
    if players is None:
        return _doubt_in(board, owners[np.newaxis], SEAT_ROWS[player])[0] == NO_DOUBT
    return True


def lone_batch(board: Board, owners: Any, player: Any, players: int | None) -> Batch:
    """A position that `is_lone` has passed."""
    closing = closes_twins(board, players)
    return Batch(owners[np.newaxis], SEAT_ROWS[player], closing, NO_PRICES[INT32], True)
