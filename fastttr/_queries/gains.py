"""What drawing tickets now is worth, in many positions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result, first_rows
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._kernels.gains import BEST_MIX, GAIN_FIELDS, MAX_SAMPLES, Deal, gain_rows
from fastttr._kernels.networks import NO_ROW
from fastttr._queries.choices import budget_rows, fewest_to_keep, stakes_of, trains_left
from fastttr._queries.effort import effort_of, limit_of, programs_for
from fastttr._queries.inputs import INT64, Positions, most_tickets, ticket_rows
from fastttr._runtime.threads import run_rows


@dataclass(frozen=True, eq=False)
class DrawGains(Result):
    """What a ticket draw is worth in each position. Every field has one value for each.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> gains = ttr.draw_gains(usa, ttr.random_positions(usa, 3), players=4)
    >>> gains.points.shape, gains.exact.tolist()
    ((3,), [False, False, False])
    """

    points: NDArray[np.float64]
    """The mean points of what `choose_tickets` keeps. An estimate, unless `exact`."""
    error: NDArray[np.float64]
    """The standard error of `points`; 0 where it is exact."""
    extra_cost: NDArray[np.float64]
    """The mean cars, or weight, that the kept tickets add to the held ones' network."""
    chance_of_loss: NDArray[np.float64]
    """The share of draws that lose points."""
    exact: NDArray[np.bool_]
    """True where every possible draw was tried."""
    lower_bound: NDArray[np.bool_]
    """True where some drawn ticket has a choice worth more than was counted for it."""
    long_tickets: NDArray[np.int32]
    """How many long tickets are in the draw. It is 0 without the rule `mixed_tickets`."""

    def __str__(self) -> str:
        return first_rows(self.points.shape, self._describe)

    def _describe(self, row: Any) -> str:
        points = f"{self.points[row]:.1f}"
        if not self.exact[row]:
            points = f"about {points} ± {self.error[row]:.1f}"
        if self.lower_bound[row]:
            points = f"at least {points}"
        mix = ""
        if self.long_tickets[row]:
            mix = f"with {counted(int(self.long_tickets[row]), 'long ticket')}, "
        return (
            f"{mix}{points} points for a further cost of {self.extra_cost[row]:.1f}; "
            f"{self.chance_of_loss[row]:.0%} of draws lose points"
        )


def draw_gains(
    board: Board,
    owners: ArrayLike | None = None,
    held: ArrayLike | None = None,
    player: ArrayLike = 0,
    players: int | None = None,
    threads: int | None = None,
    *,
    trains: ArrayLike | None = None,
    gone: ArrayLike | None = None,
    samples: int = 64,
    seed: int = 0,
    keep_at_least: int | None = None,
    weights: ArrayLike | None = None,
    long_tickets: int | None = None,
) -> DrawGains:
    """The points to expect from drawing tickets now, and keeping what `choose_tickets` says.

    Every regular ticket that is not held or `gone` is equally likely. Each draw is solved exactly,
    but nothing is allowed for turns or for blocking. Under the rule `mixed_tickets` the long
    tickets are a second pile. Then every mix of the two piles is tried, and the best is reported.

    Parameters
    ----------
    gone : ticket ids, [n, g] or [g], optional
        Other tickets that cannot be drawn, such as those that the player has returned.
    samples : int
        The draws to try in each position and mix. If there are no more than this, all are tried.
    seed : int
        A row's answer depends on the seed and on that row alone.
    long_tickets : int, optional
        Try only the mix with this many long tickets, or the nearest to it if a pile is too short.
    board, owners, held, player, players, threads, trains, keep_at_least, weights
        As for `choose_tickets`.

    Returns
    -------
    DrawGains
        Arrays of shape [n], or of no axes for one position.

    Raises
    ------
    FastTTRError
        For bad input, or a row past the exact limit.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> gains = ttr.draw_gains(usa, held=[0], trains=45, samples=5000)
    >>> bool(gains.exact), bool(gains.points > 20)
    (True, True)
    """
    deck = len(require_board(board).tickets)
    hands, unavailable = ticket_rows(held, "held", deck), ticket_rows(gone, "gone", deck)
    budgets = budget_rows(trains, weights)
    samples = whole_number(samples, "samples", 2, MAX_SAMPLES)
    sampling = samples, np.uint64(whole_number(seed, "seed", 0, 2**64 - 1))
    others = hands, unavailable, budgets
    positions = Positions(board, owners, player, players, *others, weights=weights)
    stakes = stakes_of(board, fewest_to_keep(board, keep_at_least), np.arange(deck)[:, np.newaxis])
    deal = _deal_of(board, long_tickets)
    tickets = deal.drawn + most_tickets(hands)
    programs = programs_for(board._compiled, tickets)
    gains = np.empty((positions.count, len(GAIN_FIELDS)))

    def work(start: int, stop: int, halt: Ints) -> None:
        batch = positions.checked_part(start, stop)
        known = hands.part(start, stop, INT64), unavailable.part(start, stop, INT64)
        left = trains_left(board, batch) if trains is None else budgets.part(start, stop, INT64)
        refused = gain_rows(
            programs, stakes, deal, batch, *known, left, *sampling, gains[start:stop], halt
        )
        if refused != NO_ROW and not halt[0]:
            raise FastTTRError(f"with a draw, row {start + refused} has {limit_of(programs)}")

    usual, worst = effort_of(board._compiled, programs, tickets, deal.drawn)
    tries = samples * (deal.drawn + 1 if deal.is_mixed and long_tickets is None else 1)
    run_rows(work, positions.count, tries * usual, threads, positions.row_bytes, tries * worst)
    points, error, extra_cost, chance_of_loss, exact, bound, mix = map(positions.shaped, gains.T)
    flags = exact.astype(np.bool_), bound.astype(np.bool_)
    return DrawGains(points, error, extra_cost, chance_of_loss, *flags, mix.astype(np.int32))


def _deal_of(board: Board, long_tickets: int | None) -> Deal:
    rules = board.rules
    if long_tickets is None:
        return Deal(rules.later_tickets, rules.mixed_tickets, BEST_MIX)
    mix = whole_number(long_tickets, "long_tickets", 0, rules.later_tickets)
    if mix and not rules.mixed_tickets:
        raise FastTTRError("long_tickets must be 0: only the rule mixed_tickets lets them be drawn")
    return Deal(rules.later_tickets, rules.mixed_tickets, mix)
