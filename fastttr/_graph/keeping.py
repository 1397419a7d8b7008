"""Which tickets of a draw to keep, and what a draw is worth on average if the best is kept."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import MAX_DRAW, NO_TICKET, UNREACHABLE
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.networks import NO_ROW, subset_costs
from fastttr._graph.programs import Programs
from fastttr._graph.weights import Batch, label_groups, one_row, row_of, weigh_routes
from fastttr._runtime.chance import below, branch
from fastttr._runtime.compiler import allocating, hot, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import bit_count, lowest_bit
from fastttr._runtime.records import Record, dtype_of, field

CHOICE_FIELDS = KEPT, BUILT, COST, POINTS, MAY_SCORE_MORE = range(5)

_NONE_LEFT = -1

GAIN_FIELDS = range(7)
MEAN_POINTS, ERROR, EXTRA_COST, CHANCE_OF_LOSS, IS_EXACT, IS_LOWER_BOUND, LONG_DRAWN = GAIN_FIELDS
BEST_MIX = -1
MAX_SAMPLES = 100_000

_CHOICE_COLUMNS, _GAIN_COLUMNS = len(CHOICE_FIELDS), len(GAIN_FIELDS)
_COSTS_AT_ONCE = 1 << 16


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


# What a ticket draw is worth on average, if the best of it is kept.


class Deal(NamedTuple):
    """How a board deals tickets during the game."""

    drawn: int
    is_mixed: bool
    """Whether the long tickets are a second pile. If not, they are out of the game."""
    long_drawn: int
    """How many of a draw the player asks for from that pile, or BEST_MIX."""


@hot
@separate
@kernel
def gain_rows(
    programs: Programs,
    stakes: Stakes,
    deal: Deal,
    batch: Batch,
    held: Ints,
    gone: Ints,
    trains: Ints,
    samples: int,
    seed: np.uint64,
    gains: Ints,
    halt: Ints,
) -> int:
    """Fill `gains` [n, GAIN_FIELDS], for checked input. Gives a row past the limit, or NO_ROW."""
    gain = np.empty(_GAIN_COLUMNS)
    for row in range(len(gains)):
        hand, budget = held[row_of(held, row) :][:1], trains[row_of(trains, row) :][:1]
        regular = _unseen(stakes.is_long, False, hand[0], gone[row_of(gone, row)])
        long = _unseen(stakes.is_long, True, hand[0], gone[row_of(gone, row)])
        long = long if deal.is_mixed else long[:0]
        size = min(deal.drawn, len(regular) + len(long))
        fewest_long, most_long = max(0, size - len(regular)), min(size, len(long))
        if deal.long_drawn != BEST_MIX:
            fewest_long = most_long = max(fewest_long, min(deal.long_drawn, most_long))
        all_exact, any_bound = True, False
        for mix in range(fewest_long, most_long + 1):
            draws, is_exact = _draws_to_try(regular, size - mix, long, mix, samples, seed)
            if not _try(programs, stakes, one_row(batch, row), hand, budget, draws, gain, halt):
                return row
            gain[ERROR], gain[LONG_DRAWN] = 0.0 if is_exact else gain[ERROR], mix
            all_exact, any_bound = all_exact & is_exact, any_bound | (gain[IS_LOWER_BOUND] > 0)
            if mix == fewest_long or gain[MEAN_POINTS] > gains[row, MEAN_POINTS]:
                for column in range(_GAIN_COLUMNS):
                    gains[row, column] = gain[column]
        gains[row, IS_EXACT], gains[row, IS_LOWER_BOUND] = all_exact, any_bound
    return NO_ROW


@allocating
def _try(
    programs: Programs,
    stakes: Stakes,
    position: Batch,
    hand: Ints,
    budget: Ints,
    draws: Ints,
    gain: Ints,
    halt: Ints,
) -> bool:
    """Sum up the best choices from some draws in `gain`. False if one is past the limit."""
    size = draws.shape[1]
    choices = np.empty((len(draws), _CHOICE_COLUMNS), np.int64)
    all_costs = np.empty((min(len(draws), _COSTS_AT_ONCE >> size), 1 << size), np.int32)
    for first in range(0, len(draws), len(all_costs)):
        part = draws[first : first + len(all_costs)]
        costs = all_costs[: len(part)]
        subset_costs(programs, position, part, hand, costs, halt)
        if halted(halt) or _any_refused(costs):
            return False
        best_subsets(programs.graph, stakes, position, part, costs, budget, choices[first:])
    _sum_up(choices, all_costs[0, 0], gain)
    return True


@allocating
def _unseen(is_long: Ints, long: bool, held: Ints, gone: Ints) -> Ints:
    """What is left of the long tickets, or of the regular ones."""
    is_there = np.empty(len(is_long), np.bool_)
    for ticket in range(len(is_there)):
        is_there[ticket] = is_long[ticket] == long
    for known in (held, gone):
        for i in range(len(known)):
            if known[i] != NO_TICKET:
                is_there[known[i]] = False
    tickets, count = np.empty(len(is_there), np.int64), 0
    for ticket in range(len(is_there)):
        tickets[count] = ticket
        count += is_there[ticket]
    return tickets[:count]


@allocating
def _draws_to_try(
    regular: Ints, from_regular: int, long: Ints, from_long: int, samples: int, seed: np.uint64
) -> tuple[Ints, bool]:
    """Draws of so many tickets from each pile, and whether they are all that there are."""
    regular_ways = _count_draws(len(regular), from_regular, samples)
    possible = regular_ways * _count_draws(len(long), from_long, samples)
    draws = np.empty((min(possible, samples), from_regular + from_long), np.int64)
    if possible <= samples:
        _list_draws(regular, 1, draws[:, :from_regular])
        _list_draws(long, regular_ways, draws[:, from_regular:])
    else:
        _sample_draws(regular.copy(), branch(seed, 0), draws[:, :from_regular])
        _sample_draws(long.copy(), branch(seed, 1), draws[:, from_regular:])
    return draws, possible <= samples


@inner
def _count_draws(tickets: int, size: int, limit: int) -> int:
    """The number of possible draws, or some number over the limit."""
    count = 1
    for i in range(min(size, tickets - size)):
        if count <= limit:
            count = count * (tickets - i) // (i + 1)
    return min(count, limit + 1)


@allocating
def _list_draws(tickets: Ints, repeats: int, draws: Ints) -> None:
    """Every draw so many times running, and then round again until `draws` is full.

    It counts like an odometer whose wheels stay in ascending order.
    """
    size = draws.shape[1]
    places = np.arange(size)
    for row in range(len(draws)):
        for i in range(size):
            draws[row, i] = tickets[places[i]]
        if size == 0 or (row + 1) % repeats:
            continue
        wheel = 0
        while wheel < size - 1 and places[wheel] + 1 == places[wheel + 1]:
            places[wheel] = wheel
            wheel += 1
        places[wheel] += 1
        if places[wheel] == len(tickets):
            places[wheel] = wheel


@allocating
def _sample_draws(tickets: Ints, seed: np.uint64, draws: Ints) -> None:
    """Each row starts from the same seed, so its answer does not depend on the rest of a batch."""
    stream = np.empty(1, np.uint64)
    stream[0] = seed
    for row in range(len(draws)):
        for i in range(draws.shape[1]):
            pick = i + below(stream, len(tickets) - i)
            tickets[i], tickets[pick] = tickets[pick], tickets[i]
            draws[row, i] = tickets[i]


@inner
def _any_refused(costs: Ints) -> bool:
    refused = False
    for row in range(len(costs)):
        refused |= costs[row, 0] == PAST_THE_LIMIT
    return refused


@inner
def _sum_up(choices: Ints, held_cost: int, gain: Ints) -> None:
    count = len(choices)
    points = cost = losses = bounds = 0
    for row in range(count):
        points, cost = points + choices[row, POINTS], cost + choices[row, COST]
        losses += choices[row, POINTS] < 0
        bounds += choices[row, MAY_SCORE_MORE]
    squares = 0.0
    for row in range(count):
        squares += (choices[row, POINTS] - points / count) ** 2
    gain[MEAN_POINTS], gain[EXTRA_COST] = points / count, cost / count - held_cost
    gain[CHANCE_OF_LOSS], gain[IS_LOWER_BOUND] = losses / count, bounds > 0
    gain[ERROR] = np.sqrt(squares / max(1, count - 1) / count)
