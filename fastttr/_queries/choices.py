"""Which tickets of a draw to keep."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result, first_rows
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.constants import MAX_DRAW, UNREACHABLE
from fastttr._kernels.ends import cut_off_tickets
from fastttr._kernels.keeping import (
    BUILT,
    CHOICE_FIELDS,
    COST,
    KEPT,
    MAY_SCORE_MORE,
    POINTS,
    Stakes,
    best_subsets,
)
from fastttr._kernels.weights import Batch
from fastttr._programs.compiled import programs_of
from fastttr._queries.draws import Draws, subset_members
from fastttr._queries.inputs import INT64, Rows
from fastttr._runtime.threads import run_rows


@dataclass(frozen=True, eq=False)
class TicketChoice(Result):
    """What to keep of each draw.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> draw = [usa.ticket_id("Boston", "Miami"), usa.ticket_id("Montreal", "Atlanta")]
    >>> choice = ttr.choose_tickets(usa, draw)
    >>> choice.keep.tolist(), int(choice.points), int(choice.cost)
    ([True, True], 21, 15)
    """

    keep: NDArray[np.bool_]
    """[n, k]: whether to keep each drawn ticket."""
    build: NDArray[np.bool_]
    """[n, k]: the kept tickets that fit. The others are kept only because some must be."""
    cost: NDArray[np.int32]
    """The cars that complete the held tickets and those of the kept ones that fit."""
    points: NDArray[np.int32]
    """The points of the kept tickets that fit, less those of the kept ones that do not."""
    exact: NDArray[np.bool_]
    """False where the choice rests on upper bounds."""
    held_cut_off: NDArray[np.bool_]
    """[n, h]: the held tickets that are cut off. `cost` leaves them out, and so does `points`."""
    lower_bound: NDArray[np.bool_]
    """True where a drawn ticket has a choice worth more than was counted for it."""
    _is_weighted: bool = field(repr=False)

    def __str__(self) -> str:
        return first_rows(self.cost.shape, self._describe)

    def _describe(self, row: Any) -> str:
        cost = int(self.cost[row])
        cars = f"a weight of {cost}" if self._is_weighted else counted(cost, "car")
        if not self.exact[row]:
            cars = f"at most {cars}"
        points = counted(int(self.points[row]), "point")
        if self.lower_bound[row]:
            points = f"at least {points}"
        line = f"keep {np.flatnonzero(self.keep[row]).tolist()}: {points} for {cars}"
        if self.held_cut_off[row].any():
            line += f"; held {np.flatnonzero(self.held_cut_off[row]).tolist()} cut off and left out"
        return line


def choose_tickets(
    board: Board,
    draws: ArrayLike,
    owners: ArrayLike | None = None,
    held: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
    *,
    trains: ArrayLike | None = None,
    keep_at_least: int | None = None,
    allow_bound: bool = False,
    weights: ArrayLike | None = None,
) -> TicketChoice:
    """The tickets of each draw that gain the most points with the trains left.

    The held tickets are built first. Drawn tickets that fit beside them gain their points, and
    those that must be kept but do not fit lose theirs. Ties go to the fewest cars. If the held
    tickets alone do not fit, only drawn tickets that are already complete gain. No more long
    tickets are kept than the rule `most_long_kept` allows.

    A ticket with several choices gains the best that the player has connected already, or else its
    lowest. Building it may connect a better one, so the result then says `lower_bound`.

    Parameters
    ----------
    trains : int or array_like [n], optional
        By default, the board's trains less those that the player has laid. With `weights`, this is
        the budget in their units, and must be given.
    keep_at_least : int, optional
        By default, the board's rule for draws during the game. A shorter draw is kept whole.
    allow_bound : bool
        Past the exact limit, choose on upper bounds instead of refusing.
    board, draws, owners, held, player, players, threads, weights
        As for `draw_costs`.

    Returns
    -------
    TicketChoice

    Raises
    ------
    FastTTRError
        For bad input, or a row past the exact limit that docs/queries.md states.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> draw = [usa.ticket_id("Boston", "Miami"), usa.ticket_id("Montreal", "Atlanta")]
    >>> print(ttr.choose_tickets(usa, draw, trains=14))
    keep [0]: 12 points for 12 cars
    """
    fewest, budgets = fewest_to_keep(board, keep_at_least), budget_rows(trains, weights)
    batch = Draws(board, draws, owners, held, player, players, budgets, weights=weights)
    rows = batch.positions.count
    budgets.check(0, rows)
    batch.draws.check(0, rows)
    stakes, compiled = stakes_of(board, fewest, batch.draws.array), board._compiled
    members = subset_members(batch.size)
    keep, exact = np.empty((rows, batch.size), np.bool_), np.empty(rows, np.bool_)
    build, cut_off = np.empty_like(keep), np.empty((rows, batch.held.array.shape[1]), np.bool_)
    cost, net = np.empty(rows, np.int32), np.empty(rows, np.int32)
    lower_bound = np.empty(rows, np.bool_)

    def work(start: int, stop: int, halt: Ints) -> None:
        costs = np.empty((stop - start, len(members)), np.int32)
        exact[start:stop] = batch.fill(start, costs, allow_bound, halt)
        position, drawn = batch.positions.part(start, stop), batch.draws.part(start, stop, INT64)
        left = trains_left(board, position) if trains is None else budgets.part(start, stop, INT64)
        choices = np.zeros((stop - start, len(CHOICE_FIELDS)), np.int64)
        best_subsets(compiled.graph, stakes, position, drawn, costs, left, choices)
        if cut_off.size:
            ends, hands = programs_of(compiled).ends, batch.held.part(start, stop, INT64)
            cut_off_tickets(compiled.graph, ends, position, hands, cut_off[start:stop])
        keep[start:stop], build[start:stop] = members[choices[:, KEPT]], members[choices[:, BUILT]]
        cost[start:stop], net[start:stop] = choices[:, COST], choices[:, POINTS]
        lower_bound[start:stop] = choices[:, MAY_SCORE_MORE]

    row_bytes = 4 * (batch.positions.row_bytes + len(members))
    run_rows(work, rows, batch.effort.usual, threads, row_bytes, batch.effort.worst)
    arrays = map(batch.positions.shaped, (keep, build, cost, net, exact, cut_off, lower_bound))
    fields: list[Any] = [*arrays, weights is not None]
    return TicketChoice(*fields)


def fewest_to_keep(board: Board, keep_at_least: int | None) -> int:
    rules = require_board(board).rules
    fewest = rules.later_keep if keep_at_least is None else keep_at_least
    return whole_number(fewest, "keep_at_least", 0, MAX_DRAW)


def budget_rows(trains: ArrayLike | None, weights: ArrayLike | None) -> Rows:
    if trains is None and weights is not None:
        raise FastTTRError("with weights, trains must be given: it is the budget in their units")
    most = UNREACHABLE - 1
    given = 0 if trains is None else trains
    return Rows(given, "trains", 0, 0, most, f"the trains left are 0 to {most:,}")


def stakes_of(board: Board, keep_at_least: int, draws: Ints) -> Stakes:
    """For checked draws [n, k]. Only their tickets get points, as unprinted ones take a search."""
    drawn = np.zeros(len(board.tickets) + 1, np.bool_)  # NO_TICKET lands in the extra slot.
    for column in draws.T:
        drawn[column] = True
    points = np.array([t.points if drawn[i] else 0 for i, t in enumerate(board.tickets)], np.int64)
    limits = keep_at_least, board.rules.most_long_kept
    return Stakes(points, long_tickets_of(board), *board._compiled.choices, *limits)


def long_tickets_of(board: Board) -> Ints:
    return frozen(np.array([ticket.long for ticket in board.tickets], np.bool_))


def trains_left(board: Board, batch: Batch) -> Ints:
    mine = batch.owners == batch.seats[:, np.newaxis]
    laid = np.einsum("nr,r->n", mine, board._compiled.graph.routes["length"], dtype=np.int64)
    return np.maximum(board.rules.trains - laid, 0)  # type: ignore[no-any-return]
