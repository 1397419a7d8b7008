"""Which tickets of a draw to keep, given what each subset costs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_DRAW, NO_TICKET, UNREACHABLE
from fastttr._board.graph import Graph
from fastttr._kernels.weights import Batch, label_groups, row_of, weigh_routes
from fastttr._runtime.compiler import inner, kernel, separate
from fastttr._runtime.intrinsics import bit_count, lowest_bit
from fastttr._runtime.records import Record, dtype_of, field

CHOICE_FIELDS = KEPT, BUILT, COST, POINTS, MAY_SCORE_MORE = range(5)

_NONE_LEFT = -1


class Stakes(NamedTuple):
    """What the tickets are worth, and which of a draw may be kept."""

    points: Ints
    """Each ticket's lowest."""
    is_long: Ints
    first_pair: Ints
    pairs: NDArray[Any]
    """With `first_pair`, the board's Choices."""
    keep_at_least: int
    most_long_kept: int


class OfferRecord(Record):
    # For each ticket of a draw, what it wins if it is built, and loses if not.
    wins: Ints = field(np.int64, MAX_DRAW)
    losses: Ints = field(np.int64, MAX_DRAW)
    # Subsets of the draw.
    offered: int = field(np.int64)
    long: int = field(np.int64)
    buildable: int = field(np.int64)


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
) -> None:
    """Fill `choices` [n, CHOICE_FIELDS]."""
    weights = np.empty(len(graph.routes), np.int64)
    group = np.empty(len(graph.first_arc) - 1, np.int64)
    offers, labelled = np.empty(1, OFFER), -1
    for row in range(len(costs)):
        draw, budget = draws[row_of(draws, row)], trains[row_of(trains, row)]
        has_choices, is_stuck = _read_offer(stakes, draw, offers[0]), costs[row, 0] > budget
        choices[row, MAY_SCORE_MORE] = False
        if has_choices or is_stuck:
            position = max(row_of(batch.owners, row), row_of(batch.seats, row))
            if position != labelled:
                owners = batch.owners[row_of(batch.owners, row)]
                weigh_routes(graph, owners, batch.seats[row_of(batch.seats, row)], False, weights)
                label_groups(graph, weights, 0, group)
                labelled = position
            done, choices[row, MAY_SCORE_MORE] = _count_connected(stakes, draw, group, offers[0])
            if is_stuck:
                # The held tickets do not fit, so their track is no help to a ticket that is open.
                offers[0].buildable, budget = done, UNREACHABLE
        _choose(stakes, offers[0], costs[row], budget, choices[row])


@inner
def _read_offer(stakes: Stakes, draw: Ints, offer: OfferRecord) -> bool:
    """Count every ticket at its lowest. Returns whether some has several pairs of cities."""
    offer.offered = offer.long = 0
    has_choices = False
    for i in range(len(draw)):
        ticket = draw[i]
        if ticket != NO_TICKET:
            offer.wins[i] = offer.losses[i] = stakes.points[ticket]
            offer.offered |= 1 << i
            offer.long |= stakes.is_long[ticket] << i
            has_choices |= stakes.first_pair[ticket + 1] - stakes.first_pair[ticket] > 1
    offer.buildable = offer.offered
    return has_choices


@inner
def _count_connected(
    stakes: Stakes, draw: Ints, group: Ints, offer: OfferRecord
) -> tuple[int, bool]:
    """Let each ticket win the best choice that the player has connected.

    Returns the subset that is done, and whether some ticket has a better choice still.
    """
    done, may_score_more = 0, False
    for i in range(len(draw)):
        if draw[i] == NO_TICKET:
            continue
        connected = highest = 0
        for place in range(stakes.first_pair[draw[i]], stakes.first_pair[draw[i] + 1]):
            pair = stakes.pairs[place]
            highest = max(highest, pair.extra)
            if group[pair.city_a] == group[pair.city_b]:
                done, connected = done | 1 << i, max(connected, pair.extra)
        offer.wins[i] += connected
        may_score_more |= highest > connected
    return done, may_score_more


@inner
def _choose(stakes: Stakes, offer: OfferRecord, costs: Ints, trains: int, choice: Ints) -> None:
    """The set to keep, the part of it to build, the cars for that, and the net points.

    Any buildable subset within `trains` may be built. If that keeps too few, the tickets worth
    least are kept too, and lost. The most points win, then the fewest cars, then the first subset.
    """
    best_kept, best_built, best_cost, best_net = -1, 0, 0, 0
    for built in range(len(costs)):
        if built & ~offer.buildable or (built and costs[built] > trains):
            continue
        if bit_count(built & offer.long) > stakes.most_long_kept:
            continue
        kept, net = built, _sum_of(offer.wins[:], built)
        for _ in range(bit_count(built), stakes.keep_at_least):
            cheapest = _loses_least(offer, kept, stakes.most_long_kept)
            if cheapest != _NONE_LEFT:
                kept, net = kept | 1 << cheapest, net - offer.losses[cheapest]
        if best_kept < 0 or net > best_net or (net == best_net and costs[built] < best_cost):
            best_kept, best_built, best_cost, best_net = kept, built, costs[built], net
    choice[KEPT], choice[BUILT] = best_kept, best_built
    choice[COST], choice[POINTS] = best_cost, best_net


@inner
def _sum_of(points: Ints, subset: int) -> int:
    total = 0
    while subset:
        total += points[lowest_bit(subset)]
        subset &= subset - 1
    return total


@inner
def _loses_least(offer: OfferRecord, kept: int, most_long: int) -> int:
    """Of the tickets that may still be kept."""
    allowed = offer.offered & ~kept
    if bit_count(kept & offer.long) >= most_long:
        allowed &= ~offer.long
    least = _NONE_LEFT
    for i in range(MAX_DRAW):
        if allowed >> i & 1 and (least == _NONE_LEFT or offer.losses[i] < offer.losses[least]):
            least = i
    return least
