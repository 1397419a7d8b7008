"""The cost of every subset of a ticket draw."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._board.board import Board, require_board
from fastttr._board.constants import MAX_DRAW, MAX_ENDPOINTS, NO_TICKET, UNREACHABLE
from fastttr._board.elimination import LANES
from fastttr._board.graph import Ints
from fastttr._compiler import direct
from fastttr._errors import FastTTRError
from fastttr._kernels.forests import TOO_MANY_ENDPOINTS, row_draw_costs
from fastttr._kernels.lane_draws import lane_draw_costs
from fastttr._queries.batches import NEVER_HALT, run_rows, thread_count
from fastttr._queries.inputs import (
    INT64,
    SEAT_ROWS,
    Positions,
    Rows,
    closes_twins,
    integers,
    is_lone_position,
    ticket_rows,
)
from fastttr._queries.networks import PAST_THE_LIMIT, good_routes, is_cut_off, wide_seconds
from fastttr._text import counted

# A lane cannot merge its own endpoints, so larger hands are quicker one row at a time.
_MAX_LANE_TICKETS = 5
_MAX_SHORT_CUT_DRAW = 7
_NO_TICKETS = np.empty((1, 0), np.int64)
_SECONDS_PER_VECTOR_STEP = 1.5e-9
_SECONDS_PER_ROW = 4e-6

_row_draw_costs = direct(row_draw_costs)


@dataclass(frozen=True, eq=False)
class DrawBounds:
    """Draw costs, of which some rows may be upper bounds."""

    costs: NDArray[np.int32]
    exact: NDArray[np.bool_]
    """For each row, whether its costs are exact."""

    def __str__(self) -> str:
        bounds = counted(int(np.count_nonzero(~self.exact)), "row")
        return f"{self.costs}\n{bounds} of {self.exact.size:,} may hold upper bounds"

    def to_dict(self) -> dict[str, Any]:
        costs = self.costs.astype(object)
        costs[self.costs == UNREACHABLE] = None
        return {"costs": costs.tolist(), "exact": self.exact.tolist()}


def draw_costs(
    board: Board,
    draws: ArrayLike,
    owners: ArrayLike | None = None,
    held: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
) -> NDArray[np.int32]:
    """The fewest cars that complete the held tickets together with each subset of a draw.

    Track that tickets share counts once. A held ticket that is cut off is left out, and a subset
    with a drawn ticket that is cut off costs UNREACHABLE. A row with more than MAX_ENDPOINTS
    distinct endpoints is refused: see `draw_bounds`.

    Args:
        draws: ticket ids, [n, k] or [k]; -1 is no ticket.
        held: ticket ids, [n, h] or [h]; -1 is no ticket.
        board, owners, player, players, threads: as for `ticket_costs`.

    Returns:
        int32[n, 2**k], or [2**k] for one draw. Bit i of a column's number stands for draws[:, i].
    """
    if is_lone_position(board, owners, player, players) and board._compiled.fits_bytes:
        if threads is not None:
            thread_count(threads)
        costs = _lone_draw(board, draws, owners, held, player, players)
        if costs is not None:
            return costs
    batch = Draws(board, draws, owners, held, player, players)
    return batch.shaped(batch.evaluate(threads, allow_bound=False).costs)


def draw_bounds(
    board: Board,
    draws: ArrayLike,
    owners: ArrayLike | None = None,
    held: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
) -> DrawBounds:
    """Like `draw_costs`, but a row past MAX_ENDPOINTS gets upper bounds and is flagged."""
    batch = Draws(board, draws, owners, held, player, players)
    result = batch.evaluate(threads, allow_bound=True)
    return DrawBounds(batch.shaped(result.costs), batch.shaped(result.exact))


def _lone_draw(
    board: Board, draws: Any, owners: Any, held: Any, player: Any, players: int | None
) -> Ints | None:
    """The short cut for calls made one at a time. None leaves the case to the general path."""
    draw = integers(draws, "draws")[np.newaxis]
    kept = _NO_TICKETS if held is None else integers(held, "held")[np.newaxis]
    if draw.ndim != 2 or kept.ndim != 2 or draw.size > _MAX_SHORT_CUT_DRAW:
        return None
    if draw.dtype.kind != "i" or kept.dtype.kind != "i":
        return None
    compiled = board._compiled
    costs = np.empty((1, 1 << draw.size), np.int32)
    valid = _row_draw_costs(
        compiled.graph,
        True,
        compiled.tickets,
        owners[np.newaxis],
        SEAT_ROWS[player],
        closes_twins(board, players),
        draw.astype(INT64),
        kept if held is None else kept.astype(INT64),
        costs,
        NEVER_HALT,
    )
    return costs[0] if valid and costs.item(0) != TOO_MANY_ENDPOINTS else None


class Draws:
    """A checked batch of draws, each with its position and held tickets."""

    def __init__(
        self,
        board: Board,
        draws: ArrayLike,
        owners: ArrayLike | None,
        held: ArrayLike | None,
        player: ArrayLike,
        players: int | None,
        *others: Rows,
    ) -> None:
        self.board = require_board(board)
        if draws is None:
            raise FastTTRError("draws must be an array of ticket ids, not None")
        self.draws = ticket_rows(draws, "draws", len(board.tickets))
        self.held = ticket_rows(held, "held", len(board.tickets))
        self.size: int = self.draws.array.shape[1]
        if self.size > MAX_DRAW:
            raise FastTTRError(f"draws has {self.size} tickets in a row; the limit is {MAX_DRAW}")
        self.positions = Positions(board, owners, player, players, self.draws, self.held, *others)

    def shaped(self, result: Ints) -> Ints:
        """A result with the batch axis only if the input had one."""
        return result if self.positions.batched else result[0, ...]

    def evaluate(self, threads: int | None, allow_bound: bool) -> DrawBounds:
        rows = self.positions.count
        result = DrawBounds(np.empty((rows, 1 << self.size), np.int32), np.ones(rows, np.bool_))

        def work(start: int, stop: int, halt: Ints) -> None:
            result.exact[start:stop] = self.fill(start, result.costs[start:stop], allow_bound, halt)

        run_rows(work, rows, self.row_seconds(), threads, self.positions.row_bytes)
        return result

    def fill(self, start: int, costs: Ints, allow_bound: bool, halt: Ints) -> Ints:
        """Fill `costs` with the rows from `start` on, and return which of them are exact."""
        stop = start + len(costs)
        compiled = self.board._compiled
        hands = self.draws.part(start, stop, INT64), self.held.part(start, stop, INT64)
        shared = (compiled.tickets, *self.positions.part(start, stop), *hands, costs)
        if self._takes_lanes() and compiled.spread_program:
            valid = lane_draw_costs(compiled.graph, compiled.spread_program, *shared)
        else:
            valid = row_draw_costs(compiled.graph, compiled.fits_bytes, *shared, halt)
        if not valid:
            self.positions.refuse(start, stop)
        exact: Ints = costs[:, 0] != TOO_MANY_ENDPOINTS
        for row in np.flatnonzero(~exact).tolist():
            if halt[0]:
                break
            if not allow_bound:
                raise FastTTRError(
                    f"row {start + row} has {PAST_THE_LIMIT}; "
                    "draw_bounds, or allow_bound=True where it is offered, gives upper bounds"
                )
            costs[row] = self._bounds(start + row, halt)
        return exact

    def row_seconds(self) -> float:
        """Roughly the longest that one row can take."""
        compiled = self.board._compiled
        tickets = self.size + self.held.array.shape[1]
        merges = 3.0 ** (min(2 * tickets, MAX_ENDPOINTS) - 1) * _SECONDS_PER_VECTOR_STEP
        if self._takes_lanes():
            return (merges + _SECONDS_PER_VECTOR_STEP * 100) * compiled.cities / LANES
        splits = 3.0 ** min(tickets, self.size + MAX_ENDPOINTS // 2) * _SECONDS_PER_VECTOR_STEP
        trees = merges if compiled.fits_bytes else wide_seconds(compiled, tickets)
        return _SECONDS_PER_ROW + trees + splits

    def _takes_lanes(self) -> bool:
        tickets = self.size + self.held.array.shape[1]
        return (
            self.positions.count >= LANES // 2
            and 0 < tickets <= _MAX_LANE_TICKETS
            and self.board._compiled.elimination is not None
        )

    def _bounds(self, row: int, halt: Ints) -> Ints:
        """A row past the limit: exact for subsets within it, and a good network for the rest."""
        compiled = self.board._compiled
        weights = self.positions.weights(self.board, row)
        position = self.positions.part(row, row + 1)
        draw, held = (rows.part(row, row + 1, INT64) for rows in (self.draws, self.held))
        lost = is_cut_off(compiled, weights, compiled.tickets[draw[0]]) & (draw[0] != NO_TICKET)
        costs = np.full(1 << self.size, TOO_MANY_ENDPOINTS, np.int32)
        columns = np.arange(len(costs))
        for subset, kept in reversed(list(enumerate(subset_members(self.size)))):
            if costs[subset] != TOO_MANY_ENDPOINTS or halt[0]:
                continue
            part = np.ascontiguousarray(draw[:, kept])
            exact = np.empty((1, 1 << part.size), np.int32)
            tables = compiled.graph, compiled.fits_bytes, compiled.tickets
            row_draw_costs(*tables, *position, part, held, exact, halt)
            if exact[0, 0] != TOO_MANY_ENDPOINTS:
                costs[columns & ~subset == 0] = exact[0]
            elif (kept & lost).any():
                costs[subset] = UNREACHABLE
            else:
                ends = compiled.tickets[np.setdiff1d(np.append(held, part), NO_TICKET)]
                costs[subset] = weights[good_routes(compiled, weights, ends, halt)].sum()
        return costs


def subset_members(size: int) -> NDArray[np.bool_]:
    """bool[2**size, size]: which tickets of a draw each column of costs includes."""
    return (np.arange(1 << size)[:, np.newaxis] >> np.arange(size) & 1).astype(np.bool_)
