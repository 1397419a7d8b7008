"""Which tickets of a draw to keep, given the cost of every subset."""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import MAX_DRAW, NO_TICKET, UNREACHABLE
from fastttr._graph.dijkstra import is_split
from fastttr._graph.ends import ANY_CHOICE, Aims
from fastttr._graph.weights import Batch, label_groups, row_of, weigh_routes
from fastttr._runtime.compiler import inlined, inner, kernel, separate
from fastttr._runtime.intrinsics import bit_count, lowest_bit, pick
from fastttr._runtime.records import Record, dtype_of, field

CHOICE_FIELDS = KEPT, BUILT, COST, POINTS, MAY_SCORE_MORE = range(5)

_COST_BITS = UNREACHABLE.bit_length()
_SUBSETS = 1 << MAX_DRAW
_NOTHING_FITS = -(1 << 62)


class Stakes(NamedTuple):
    """What the tickets are worth, and which of a draw may be kept."""

    points: Ints
    """Each ticket's lowest."""
    is_long: Ints
    aims: Aims
    keep_at_least: int
    most_long_kept: int


class OfferRecord(Record):
    # For each ticket of a draw, what it wins if it is built, and loses if not.
    wins: Ints = field(np.int64, MAX_DRAW)
    losses: Ints = field(np.int64, MAX_DRAW)
    aims: Ints = field(np.int64, MAX_DRAW)  # The choice that wins that.
    # Subsets of the draw.
    offered: int = field(np.int64)
    long: int = field(np.int64)
    with_aims: int = field(np.int64)
    buildable: int = field(np.int64)
    required: int = field(np.int64)  # These must be built.
    in_hand: int = field(np.int64)  # Those of them that were costed as held tickets.
    sums: Ints = field(np.int64, _SUBSETS)  # What each subset wins.


OFFER = dtype_of(OfferRecord)


@separate
@kernel
def best_subsets(
    graph: Graph,
    stakes: Stakes,
    batch: Batch,
    draws: Ints,
    costs: Ints,
    trains: Ints,
    choices: Ints,
    aims: Ints,
) -> bool:
    """Fill `choices` [n, CHOICE_FIELDS], and in `aims` [n, k] the rows whose tickets have aims.

    A ticket counts the best choice that is connected already, or else its lowest. Returns whether
    some row MAY_SCORE_MORE, which `aim_higher` then settles.
    """
    weights = np.empty(len(graph.routes), np.int64)
    group = np.empty(len(graph.first_arc) - 1, np.int64)
    offers, labelled, any_open = np.empty(1, OFFER), -1, False
    offer = offers[0]
    for row in range(len(costs)):
        budget = trains[row_of(trains, row)]
        read_offer(stakes, draws, row_of(draws, row), offer)
        is_stuck, may_score_more = costs[row, 0] > budget, False
        if offer.with_aims or is_stuck:
            position = max(row_of(batch.owners, row), row_of(batch.seats, row))
            if position != labelled:
                owners = batch.owners[row_of(batch.owners, row)]
                weigh_routes(graph, owners, batch.seats[row_of(batch.seats, row)], False, weights)
                label_groups(graph, weights, 0, group)
                labelled = position
            done, may_score_more = _count_connected(stakes, draws, row_of(draws, row), group, offer)
            if is_stuck:
                # The held tickets do not fit, so their track is no help to a ticket that is open.
                offer.buildable, budget, may_score_more = done, UNREACHABLE, False
        built, _ = best_to_build(stakes, offer, costs, row, budget)
        write_choice(stakes, offer, built, costs[row, built], row, choices, aims)
        choices[row, MAY_SCORE_MORE] = may_score_more
        any_open |= may_score_more
    return any_open


@inlined
def read_offer(stakes: Stakes, draws: Ints, row: int, offer: OfferRecord) -> None:
    """Count every ticket at its lowest."""
    offered = long = with_aims = 0
    first_aim = stakes.aims.first
    for i in range(draws.shape[1]):
        offer.wins[i], offer.aims[i] = 0, ANY_CHOICE
        ticket = draws[row, i]
        if ticket >= 0:
            offer.wins[i] = offer.losses[i] = stakes.points[ticket]
            offered |= 1 << i
            long |= stakes.is_long[ticket] << i
            with_aims |= (first_aim[ticket + 1] > first_aim[ticket]) << i
    offer.offered = offer.buildable = offered
    offer.long, offer.with_aims = long, with_aims
    offer.required = offer.in_hand = 0


@inlined
def aim_at(aims: Aims, aim: int, place: int, offer: OfferRecord) -> None:
    """Let the ticket in this place of the draw win what an aim does."""
    offer.wins[place], offer.aims[place] = offer.losses[place] + aims.extra[aim], aims.choice[aim]


@inner
def _count_connected(
    stakes: Stakes, draws: Ints, row: int, group: Ints, offer: OfferRecord
) -> tuple[int, bool]:
    """Let each ticket win the best choice that the player has connected.

    Returns the subset that is done, and whether some ticket has a better choice still.
    """
    aims, done, may_score_more = stakes.aims, 0, False
    for i in range(draws.shape[1]):
        ticket = draws[row, i]
        if ticket == NO_TICKET:
            continue
        first, stop = aims.first[ticket], aims.first[ticket + 1]
        if not is_split(aims.ends, ticket, group):
            done |= 1 << i
            for aim in range(first, stop):
                if not is_split(aims.ends, aim, group):
                    aim_at(aims, aim, i, offer)
                    break
        may_score_more |= first < stop and offer.wins[i] < offer.losses[i] + aims.extra[first]
    return done, may_score_more


@inlined
def rank_of(points: int, cost: int) -> int:
    """One number by which the most points win, and then the fewest cars."""
    return (points << _COST_BITS) - cost


@inlined
def best_to_build(
    stakes: Stakes, offer: OfferRecord, costs: Ints, row: int, trains: int
) -> tuple[int, int]:
    """The first of the best subsets within `trains`, and its rank, which is lowest if none fits."""
    offer.sums[0] = 0
    for subset in range(1, costs.shape[1]):
        offer.sums[subset] = offer.sums[subset & (subset - 1)] + offer.wins[lowest_bit(subset)]
    best, best_rank = 0, _NOTHING_FITS
    part = optional = offer.buildable & ~offer.required
    while True:
        built = part | offer.required
        cost = costs[row, built & ~offer.in_hand]
        fits = (cost <= trains) & (bit_count(built & offer.long) <= stakes.most_long_kept)
        # No branches, because which subsets fit cannot be predicted.
        rank = pick(fits, rank_of(offer.sums[built], cost), _NOTHING_FITS)
        if bit_count(built) < stakes.keep_at_least and rank >= best_rank:
            rank -= rank_of(_keep_enough(stakes, offer, built)[1], 0)
        best, best_rank = pick(rank >= best_rank, built, best), max(rank, best_rank)
        if part == 0:
            return best, best_rank
        part = (part - 1) & optional


@inlined
def write_choice(
    stakes: Stakes, offer: OfferRecord, built: int, cost: int, row: int, choices: Ints, aims: Ints
) -> None:
    """For a subset from `best_to_build`."""
    kept, lost = _keep_enough(stakes, offer, built)
    choices[row, KEPT], choices[row, BUILT] = kept, built
    choices[row, COST], choices[row, POINTS] = cost, offer.sums[built] - lost
    if offer.with_aims:
        for i in range(aims.shape[1]):
            aims[row, i] = offer.aims[i] if built >> i & 1 else ANY_CHOICE


@inlined
def _keep_enough(stakes: Stakes, offer: OfferRecord, built: int) -> tuple[int, int]:
    """The set to keep, and the points lost: if too few are built, those worth least are added."""
    kept, lost = built, 0
    for _ in range(bit_count(built), stakes.keep_at_least):
        allowed = offer.offered & ~kept
        if bit_count(kept & offer.long) >= stakes.most_long_kept:
            allowed &= ~offer.long
        if allowed == 0:
            break
        least = lowest_bit(allowed)
        while allowed:
            other, allowed = lowest_bit(allowed), allowed & (allowed - 1)
            least = pick(offer.losses[other] < offer.losses[least], other, least)
        kept, lost = kept | 1 << least, lost + offer.losses[least]
    return kept, lost
