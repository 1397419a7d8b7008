"""The cost of every subset of a ticket draw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints, new_rows
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.constants import MAX_DRAW, NO_TICKET, UNREACHABLE
from fastttr._graph.forests import PAST_THE_LIMIT, SMALL_HAND, row_draw_costs
from fastttr._graph.lane_draws import lane_draw_costs
from fastttr._graph.programs import Programs, fits_a_cell, programs_of
from fastttr._graph.tree_draws import FEWEST_SHARING, tree_draw_costs
from fastttr._graph.weights import Batch
from fastttr._queries.inputs import Query, is_lone, lone_batch, take_rows
from fastttr._queries.networks import (
    Effort,
    effort_of,
    good_routes,
    is_cut_off,
    lane_effort,
    limit_of,
    programs_for,
)
from fastttr._queries.position import Owners, Position, position_of
from fastttr._queries.rows import INT64, UINT8, Tickets, most_tickets, ticket_ids, ticket_rows
from fastttr._runtime.compiler import direct
from fastttr._runtime.halting import NEVER_HALT
from fastttr._runtime.threads import Work, run_rows, thread_count
from fastttr._runtime.vectors import LANES

_MOST_LANE_TICKETS = SMALL_HAND + 1
"""On a board with no tree program. A lane cannot merge its endpoints, as a single row can."""
_MOST_LONE_TICKETS = 14
_MOST_LONE_DRAWN = 7
_NO_TICKETS = np.empty((1, 0), np.int64)
_NO_ROUTES = np.empty((0, 0), np.bool_)
_OVERFLOWS_AT_ONCE = 64
_SHARING_DRAWS_WORTH_A_THREAD = 30_000

_row_draw_costs, _tree_draw_costs = direct(row_draw_costs), direct(tree_draw_costs)


@dataclass(frozen=True, eq=False)
class DrawBounds(Result):
    """Draw costs, of which some rows may be upper bounds.

    Attributes
    ----------
    costs : int32[n, 2^k]
        As from `draw_costs`.
    exact : bool[n]
        Whether each row's costs are exact.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> bounds = ttr.draw_bounds(usa, [[0, 1], [2, 3]])
    >>> bounds.costs.shape, bounds.exact.tolist()
    ((2, 4), [True, True])
    """

    costs: NDArray[np.int32]
    exact: NDArray[np.bool_]

    def __str__(self) -> str:
        bounds = counted(int(np.count_nonzero(~self.exact)), "row")
        return f"{self.costs}\n{bounds} of {self.exact.size:,} may hold upper bounds"

    def to_dict(self) -> dict[str, Any]:
        costs = self.costs.astype(object)
        costs[self.costs == UNREACHABLE] = None
        return {"costs": costs.tolist(), "exact": self.exact.tolist()}


def draw_costs(
    board: Board,
    draws: Tickets,
    owners: Owners | None = None,
    held: Tickets | None = None,
    player: ArrayLike | None = None,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """The fewest cars that complete the held tickets together with each subset of a draw.

    Track that tickets share counts once, and any of a ticket's choices completes it. A held ticket
    that is cut off is left out (`choose_tickets` says which). A subset with a drawn ticket that is
    cut off costs UNREACHABLE.

    Parameters
    ----------
    draws : tickets, [n, k] or [k]
        Up to 10 tickets on offer, as ids, `Ticket`s or a view's tickets. -1 is no ticket, and
        short rows are padded with it.
    held : tickets, [n, h] or [h], optional
        Those that the player holds. By default the position's, which these replace.
    board, owners, player, players, threads, weights
        As for `ticket_costs`.

    Returns
    -------
    int32[n, 2^k], or [2^k] for one draw
        Bit i of a column's number stands for ticket i of the draw.

    Raises
    ------
    FastTTRError
        For bad input, or a row past the exact limit that docs/queries.md states.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> draw = [usa.ticket_id("Boston", "Miami"), usa.ticket_id("Montreal", "Atlanta")]
    >>> ttr.draw_costs(usa, draw).tolist()  # neither, the first, the second, both
    [0, 12, 9, 15]
    """
    if weights is None and is_lone(board, owners, player, players, threads):
        costs = _lone_draw(board, lone_batch(board, owners, player, players), draws, held)
        if costs is not None:
            return costs
    query = DrawQuery(position_of(board, owners, player, players, held=held), draws, weights)
    return query.evaluate(threads, allow_bound=False).costs


def draw_bounds(
    board: Board,
    draws: Tickets,
    owners: Owners | None = None,
    held: Tickets | None = None,
    player: ArrayLike | None = None,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> DrawBounds:
    """Like `draw_costs`, but a row past the exact limit gets upper bounds and is flagged.

    Parameters
    ----------
    board, draws, owners, held, player, players, threads, weights
        As for `draw_costs`.

    Returns
    -------
    DrawBounds

    Raises
    ------
    FastTTRError
        For a value that is out of range, or an array of the wrong shape.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> bool(ttr.draw_bounds(usa, [0, 1], held=[2]).exact)
    True
    """
    query = DrawQuery(position_of(board, owners, player, players, held=held), draws, weights)
    return query.evaluate(threads, allow_bound=True)


def _lone_draw(board: Board, batch: Batch, draws: Any, held: Any) -> Ints | None:
    """One draw that is sure to be quick. None leaves any other case to `DrawQuery`."""
    compiled, draw = board._compiled, ticket_ids(board, draws, "draws")[np.newaxis]
    kept = _NO_TICKETS if held is None else ticket_ids(board, held, "held")[np.newaxis]
    if draw.ndim != 2 or kept.ndim != 2 or draw.dtype.kind != "i" or kept.dtype.kind != "i":
        return None
    tickets = draw.size if held is None else draw.size + int(np.count_nonzero(kept != NO_TICKET))
    if tickets > _MOST_LONE_TICKETS or draw.size > _MOST_LONE_DRAWN or not fits_a_cell(compiled):
        return None
    costs, programs = np.empty((1, 1 << draw.size), np.int32), programs_for(compiled, tickets)
    valid = _solve_rows(programs, batch, draw.astype(INT64), kept.astype(INT64), costs, NEVER_HALT)
    return costs[0] if valid and costs.item(0) != PAST_THE_LIMIT else None


def _solve_rows(
    programs: Programs, batch: Batch, draws: Ints, held: Ints, costs: Ints, halt: Ints
) -> bool:
    """Here and not in one kernel, so that small hands never wait for the other to compile."""
    if programs.trees.cells:
        return _tree_draw_costs(programs, batch, draws, held, costs, _NO_ROUTES, halt)
    return _row_draw_costs(programs.graph, programs.ends, batch, draws, held, costs, halt)


class DrawQuery(Query):
    """A query with a draw for each position."""

    def __init__(
        self, position: Position, draws: Tickets, weights: ArrayLike | None = None
    ) -> None:
        board = position.board
        self.draws, self.held = ticket_rows(board, draws, "draws"), position._hands()
        self.size: int = self.draws.array.shape[1]
        if self.size > MAX_DRAW:
            raise FastTTRError(f"draws has {self.size} tickets in a row; the limit is {MAX_DRAW}")
        super().__init__(position, self.draws, self.held, weights=weights)
        tickets = self.size + most_tickets(self.held)
        others = self.owners, self.seats, self.held, self.weights
        sharing = 0 if any(rows and rows.batched for rows in others) else self.count
        self._programs = programs_for(board._compiled, tickets, sharing)
        self._shares = sharing >= FEWEST_SHARING and self._programs.trees.cells > 0
        self._takes_lanes = not self._shares and self._fits_lanes()
        self.effort: Effort = effort_of(
            board._compiled, self._programs, tickets, self.size, sharing
        )
        if self._shares:
            self.row_bytes = max(1, self.size) * INT64.itemsize
        if self._takes_lanes:
            self.effort = lane_effort(board._compiled, self.size + self.held.array.shape[1])

    def evaluate(self, threads: int | None, allow_bound: bool) -> DrawBounds:
        costs = new_rows((self.count, 1 << self.size), np.int32)
        exact = np.ones(self.count, np.bool_)

        def work(start: int, stop: int, halt: Ints) -> None:
            exact[start:stop] = self.fill(start, costs[start:stop], allow_bound, halt)

        self.run(work, threads, self.row_bytes, self.effort.worst)
        return DrawBounds(self.shaped(costs), self.shaped(exact))

    def run(self, work: Work, threads: int | None, row_bytes: int, worst: float) -> None:
        threads = thread_count(threads)
        if self._shares:  # Each thread finds the shared trees for itself.
            threads = min(threads, 1 + self.count // _SHARING_DRAWS_WORTH_A_THREAD)
        run_rows(work, self.count, self.effort.usual, threads, row_bytes, worst)

    def fill(self, start: int, costs: Ints, allow_bound: bool, halt: Ints) -> Ints:
        """Fill `costs` with the rows from `start` on, and return which of them are exact."""
        stop = start + len(costs)
        draws, held = self.draws.part(start, stop, INT64), self.held.part(start, stop, INT64)
        if self._takes_lanes:
            valid = self._on_lanes(start, draws, held, costs, halt)
        else:
            valid = _solve_rows(self._programs, self.part(start, stop), draws, held, costs, halt)
        if not valid:
            self.refuse(start, stop)
        exact: Ints = costs[:, 0] != PAST_THE_LIMIT
        for row in np.flatnonzero(~exact).tolist():
            if halt[0]:
                break
            if not allow_bound:
                raise FastTTRError(
                    f"row {start + row} has {limit_of(self._programs)}; "
                    "draw_bounds, or allow_bound=True where it is offered, gives upper bounds"
                )
            costs[row] = self._bounds(start + row, halt)
        return exact

    def _fits_lanes(self) -> bool:
        most = SMALL_HAND if self._programs.trees.cells else _MOST_LANE_TICKETS
        return (
            self.count >= LANES // 2
            and 0 < self.size + self.held.array.shape[1] <= most
            and programs_of(self.board._compiled).fits_lanes
        )

    def _on_lanes(self, start: int, draws: Ints, held: Ints, costs: Ints, halt: Ints) -> bool:
        compiled, stop = self.board._compiled, start + len(costs)
        batch = self.part(start, stop, UINT8)
        tables = programs_of(compiled).spread_program, self._programs.ends
        if not lane_draw_costs(compiled.graph, *tables, batch, draws, held, costs):
            return False
        for rows, positions in self.overflows(start, costs, _OVERFLOWS_AT_ONCE):
            (drawn, kept), exact = take_rows(rows, draws, held), costs[rows]
            _solve_rows(self._programs, positions, drawn, kept, exact, halt)
            costs[rows] = exact
        return True

    def _bounds(self, row: int, halt: Ints) -> Ints:
        """A row past the limit: exact for subsets of few endpoints, and good for the rest."""
        compiled = self.board._compiled
        cars, position = self.cars(row), self.part(row, row + 1)
        prices = self.priced(row, cars)
        draw, held = (rows.part(row, row + 1, INT64) for rows in (self.draws, self.held))
        lost = is_cut_off(compiled, position, draw[0])
        costs = np.full(1 << self.size, PAST_THE_LIMIT, np.int32)
        columns = np.arange(len(costs))
        for subset, kept in reversed(list(enumerate(subset_members(self.size)))):
            if costs[subset] != PAST_THE_LIMIT or halt[0]:
                continue
            part = np.ascontiguousarray(draw[:, kept])
            exact = np.empty((1, 1 << part.size), np.int32)
            row_draw_costs(compiled.graph, self._programs.ends, position, part, held, exact, halt)
            if exact[0, 0] != PAST_THE_LIMIT:
                costs[columns & ~subset == 0] = exact[0]
            elif (kept & lost).any():
                costs[subset] = UNREACHABLE
            else:
                tickets = np.setdiff1d(np.append(held, part), NO_TICKET)
                costs[subset] = prices[good_routes(compiled, cars, prices, tickets, halt)].sum()
        return costs


def subset_members(size: int) -> NDArray[np.bool_]:
    """bool[2**size, size]: which tickets of a draw each column of costs includes."""
    return (np.arange(1 << size)[:, np.newaxis] >> np.arange(size) & 1).astype(np.bool_)
