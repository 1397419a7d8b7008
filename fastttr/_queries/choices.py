"""Which tickets of a draw to keep, and what drawing now is worth."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result, first_rows
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.compiled import Compiled
from fastttr._board.constants import MAX_DRAW, NO_TICKET
from fastttr._graph.aiming import MOST_STEPS, TOO_MANY_CHOICES, aim_higher
from fastttr._graph.dijkstra import cut_off_tickets
from fastttr._graph.ends import ANY_CHOICE, Aims, compile_aims
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.gains import BEST_MIX, GAIN_FIELDS, MAX_SAMPLES, Deal, gain_rows
from fastttr._graph.keeping import (
    BUILT,
    CHOICE_FIELDS,
    COST,
    KEPT,
    MAY_SCORE_MORE,
    POINTS,
    Stakes,
    best_subsets,
)
from fastttr._graph.networks import NO_ROW
from fastttr._graph.programs import programs_of
from fastttr._queries.draws import DrawQuery, subset_members
from fastttr._queries.inputs import Query
from fastttr._queries.networks import effort_of, limit_of, programs_for
from fastttr._queries.position import Owners, Position, position_of, trains_left
from fastttr._queries.rows import INT64, Tickets, most_tickets, ticket_rows
from fastttr._runtime.threads import run_rows

_aims: WeakKeyDictionary[Compiled, Aims] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class TicketChoice(Result):
    """What to keep of each draw.

    Attributes
    ----------
    keep : bool[n, k]
        Whether to keep each drawn ticket.
    build : bool[n, k]
        The kept tickets that fit. The others are kept only because some must be.
    cost : int32[n]
        The cars that complete the held tickets and those of the kept ones that fit, each to its
        `aim`.
    points : int32[n]
        The points of the kept tickets that fit, less those of the kept ones that do not.
    exact : bool[n]
        False where the choice rests on upper bounds.
    held_cut_off : bool[n, h]
        The held tickets that are cut off. `cost` leaves them out, and so does `points`.
    lower_bound : bool[n]
        True only with `allow_bound`, where the search for the best choices passed its limit, so
        that others may score more.
    aim : int32[n, k]
        The choice to build, as its place in the ticket's `choices`. It is -1 for a ticket that is
        not built, and where whichever way is cheapest will do, as for any plain ticket.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> draw = [usa.ticket_id("Boston", "Miami"), usa.ticket_id("Montreal", "Atlanta")]
    >>> choice = ttr.choose_tickets(usa, draw)
    >>> choice.keep.tolist(), int(choice.points), int(choice.cost)
    ([True, True], 21, 15)
    """

    keep: NDArray[np.bool_]
    build: NDArray[np.bool_]
    cost: NDArray[np.int32]
    points: NDArray[np.int32]
    exact: NDArray[np.bool_]
    held_cut_off: NDArray[np.bool_]
    lower_bound: NDArray[np.bool_]
    aim: NDArray[np.int32]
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
        if (self.aim[row] != ANY_CHOICE).any():
            line += f"; aim {self.aim[row].tolist()}"
        if self.held_cut_off[row].any():
            line += f"; held {np.flatnonzero(self.held_cut_off[row]).tolist()} cut off and left out"
        return line


def choose_tickets(
    board: Board,
    draws: Tickets,
    owners: Owners | None = None,
    held: Tickets | None = None,
    player: ArrayLike | None = None,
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

    A drawn ticket with several choices is built to the one that makes the whole draw best, and
    loses its lowest if it is not built. A held one is completed in whichever way is cheapest, and
    its points are not counted: to weigh its better choices too, put it in the draw.

    Parameters
    ----------
    trains : int or array_like [n], optional
        By default the position's, which these replace, or else the board's trains less those that
        the player has laid. With `weights`, this is the budget in their units, and must be given.
    keep_at_least : int, optional
        By default, the board's rule for draws during the game, or its rule for the opening if the
        position has an offer, and no ticket or route yet. A shorter draw is kept whole.
    allow_bound : bool
        Past the exact limit, choose on upper bounds, or take the best choices found, instead of
        refusing.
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
    position = position_of(board, owners, player, players, held=held, trains=trains)
    _require_budget(trains, weights)
    query = DrawQuery(position, draws, weights)
    query.draws.check()
    fewest = _fewest_to_keep(board, keep_at_least, keep_at_least is None and _is_opening(position))
    stakes = stakes_of(board, fewest, query.draws.array)
    compiled, rows = board._compiled, query.count
    members = subset_members(query.size)
    keep, exact = np.empty((rows, query.size), np.bool_), np.empty(rows, np.bool_)
    build, cut_off = np.empty_like(keep), np.empty((rows, query.held.array.shape[1]), np.bool_)
    cost, net = np.empty(rows, np.int32), np.empty(rows, np.int32)
    lower_bound, aim = np.empty(rows, np.bool_), np.full(keep.shape, ANY_CHOICE, np.int32)
    programs = query._programs

    def work(start: int, stop: int, halt: Ints) -> None:
        costs = np.empty((stop - start, len(members)), np.int32)
        exact[start:stop] = query.fill(start, costs, allow_bound, halt)
        if halt[0]:
            return
        batch, drawn = query.part(start, stop), query.draws.part(start, stop, INT64)
        hands, left = query.held.part(start, stop, INT64), trains_left(position, start, stop)
        choices, aims = np.empty((stop - start, len(CHOICE_FIELDS)), np.int64), aim[start:stop]
        if best_subsets(compiled.graph, stakes, batch, drawn, costs, left, choices, aims):
            costs[~exact[start:stop], 0] = PAST_THE_LIMIT  # A search cannot start from bounds.
            aim_higher(programs, stakes, batch, drawn, hands, costs, left, choices, aims, halt)
            if choices[:, MAY_SCORE_MORE].any() and not allow_bound and not halt[0]:
                raise FastTTRError(
                    f"row {start + choices[:, MAY_SCORE_MORE].argmax()} has {TOO_MANY_CHOICES}; "
                    "allow_bound=True gives the best that were found"
                )
        if cut_off.size:
            cut_off_tickets(compiled.graph, programs.ends, batch, hands, cut_off[start:stop])
        members.take(choices[:, KEPT], axis=0, out=keep[start:stop], mode="clip")
        members.take(choices[:, BUILT], axis=0, out=build[start:stop], mode="clip")
        cost[start:stop], net[start:stop] = choices[:, COST], choices[:, POINTS]
        lower_bound[start:stop] = choices[:, MAY_SCORE_MORE]

    row_bytes = 4 * (query.row_bytes + len(members))
    worst = query.effort.worst * _most_steps(stakes.aims, query.size)
    query.run(work, threads, row_bytes, worst)
    arrays = map(query.shaped, (keep, build, cost, net, exact, cut_off, lower_bound, aim))
    fields: list[Any] = [*arrays, weights is not None]
    return TicketChoice(*fields)


def _fewest_to_keep(board: Board, keep_at_least: int | None, is_opening: bool = False) -> int:
    if keep_at_least is None:
        keep_at_least = board.rules.first_keep if is_opening else board.rules.later_keep
    return whole_number(keep_at_least, "keep_at_least", 0, MAX_DRAW)


def _is_opening(position: Position) -> bool:
    """Whether the seat is choosing its first tickets. All rows must agree, if that matters."""
    rules = position.board.rules
    if position.offer is None or rules.first_keep == rules.later_keep:
        return False
    has_offer = (position._array("offer") != NO_TICKET).any(axis=1)
    if not has_offer.any():
        return False
    has_ticket = (position._hands().array != NO_TICKET).any(axis=1)
    has_route = (position._array("owners") == position._array("player")[:, np.newaxis]).any(axis=1)
    is_opening = has_offer & ~has_ticket & ~has_route
    if is_opening.any() and not is_opening.all():
        raise FastTTRError(
            f"keep_at_least must be given: row {is_opening.argmax()} is choosing its opening "
            f"tickets, and row {is_opening.argmin()} is not"
        )
    return bool(is_opening.any())


def _require_budget(trains: ArrayLike | None, weights: ArrayLike | None) -> None:
    if trains is None and weights is not None:
        raise FastTTRError("with weights, trains must be given: it is the budget in their units")


def stakes_of(board: Board, keep_at_least: int, draws: Ints) -> Stakes:
    """For checked draws [n, k]. Only their tickets get points, as unprinted ones take a search."""
    drawn = np.zeros(len(board.tickets) + 1, np.bool_)  # NO_TICKET lands in the extra slot.
    for column in draws.T:
        drawn[column] = True
    points = np.array([t.points if drawn[i] else 0 for i, t in enumerate(board.tickets)], np.int64)
    limits = keep_at_least, board.rules.most_long_kept
    return Stakes(points, long_tickets_of(board), aims_of(board), *limits)


def aims_of(board: Board) -> Aims:
    compiled = board._compiled
    if compiled not in _aims:
        _aims[compiled] = compile_aims(board, programs_of(compiled).ends)
    return _aims[compiled]


def _most_steps(aims: Aims, drawn: int) -> int:
    """Roughly how many times a draw may have to be costed."""
    if aims.first[0] == aims.first[-1]:
        return 1
    ways = int(np.diff(aims.first).max()) + 2  # Also its lowest, and not to build it.
    return int(min(2 * ways**drawn, MOST_STEPS))


def long_tickets_of(board: Board) -> Ints:
    return frozen(np.array([ticket.long for ticket in board.tickets], np.bool_))


@dataclass(frozen=True, eq=False)
class DrawGains(Result):
    """What a ticket draw is worth in each position. Every field has one value for each.

    Attributes
    ----------
    points : float64[n]
        The mean points of what `choose_tickets` keeps. An estimate, unless `exact`.
    error : float64[n]
        The standard error of `points`; 0 where it is exact.
    extra_cost : float64[n]
        The mean cars, or weight, that the kept tickets add to the held ones' network.
    chance_of_loss : float64[n]
        The share of draws that lose points.
    exact : bool[n]
        True where every possible draw was tried.
    lower_bound : bool[n]
        True where the search for some draw's best choices passed its limit, so that others may
        score more.
    long_tickets : int32[n]
        How many long tickets are in the draw. It is 0 without the rule `mixed_tickets`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> gains = ttr.draw_gains(usa, ttr.random_positions(usa, 3), players=4)
    >>> gains.points.shape, gains.exact.tolist()
    ((3,), [False, False, False])
    """

    points: NDArray[np.float64]
    error: NDArray[np.float64]
    extra_cost: NDArray[np.float64]
    chance_of_loss: NDArray[np.float64]
    exact: NDArray[np.bool_]
    lower_bound: NDArray[np.bool_]
    long_tickets: NDArray[np.int32]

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
    owners: Owners | None = None,
    held: Tickets | None = None,
    player: ArrayLike | None = None,
    players: int | None = None,
    threads: int | None = None,
    *,
    trains: ArrayLike | None = None,
    gone: Tickets | None = None,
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
    gone : tickets, [n, g] or [g], optional
        Other tickets that cannot be drawn, such as those that the player has returned.
    samples : int
        The draws to try in each position and mix. If there are no more than this, all are tried.
    seed : int
        A row's answer depends on the seed and on that row alone.
    long_tickets : int, optional
        Try only the mix with this many long tickets, or the nearest to it if a pile is too short.
    board, owners, held, player, players, threads, trains, keep_at_least, weights
        As for `choose_tickets`. This draw is never the opening's.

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
    position = position_of(board, owners, player, players, held=held, trains=trains)
    _require_budget(trains, weights)
    hands, unavailable = position._hands(), ticket_rows(board, () if gone is None else gone, "gone")
    samples = whole_number(samples, "samples", 2, MAX_SAMPLES)
    sampling = samples, np.uint64(whole_number(seed, "seed", 0, 2**64 - 1))
    query = Query(position, hands, unavailable, weights=weights)
    whole_deck = np.arange(len(board.tickets))[:, np.newaxis]
    stakes = stakes_of(board, _fewest_to_keep(board, keep_at_least), whole_deck)
    deal = _deal_of(board, long_tickets)
    tickets = deal.drawn + most_tickets(hands)
    sharing = min(samples, math.comb(len(board.tickets), deal.drawn))
    programs = programs_for(board._compiled, tickets, sharing)
    gains = np.empty((query.count, len(GAIN_FIELDS)))

    def work(start: int, stop: int, halt: Ints) -> None:
        batch = query.checked_part(start, stop)
        known = hands.part(start, stop, INT64), unavailable.part(start, stop, INT64)
        left = trains_left(position, start, stop)
        refused = gain_rows(
            programs, stakes, deal, batch, *known, left, *sampling, gains[start:stop], halt
        )
        if refused != NO_ROW and not halt[0]:
            raise FastTTRError(f"with a draw, row {start + refused} has {limit_of(programs)}")

    usual, worst = effort_of(board._compiled, programs, tickets, deal.drawn, sharing)
    worst *= _most_steps(stakes.aims, deal.drawn)
    tries = min(samples, max(1, math.comb(len(board.tickets), deal.drawn)))
    tries *= deal.drawn + 1 if deal.is_mixed and long_tickets is None else 1
    run_rows(work, query.count, tries * usual, threads, query.row_bytes, tries * worst)
    points, error, extra_cost, chance_of_loss, exact, bound, mix = map(query.shaped, gains.T)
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
