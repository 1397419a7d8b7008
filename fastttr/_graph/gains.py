"""What a ticket draw is worth on average, if the best of it is kept."""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import NO_TICKET, UNREACHABLE
from fastttr._graph.aiming import aim_higher
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.keeping import CHOICE_FIELDS, COST, MAY_SCORE_MORE, POINTS, Stakes, best_subsets
from fastttr._graph.networks import NO_ROW, subset_costs
from fastttr._graph.programs import Programs
from fastttr._graph.weights import Batch, one_row, row_of
from fastttr._runtime.chance import below, branch
from fastttr._runtime.compiler import allocating, hot, inner, kernel, separate
from fastttr._runtime.halting import halted

GAIN_FIELDS = range(7)
MEAN_POINTS, ERROR, EXTRA_COST, CHANCE_OF_LOSS, IS_EXACT, IS_LOWER_BOUND, LONG_DRAWN = GAIN_FIELDS
BEST_MIX = -1
MAX_SAMPLES = 100_000

_CHOICE_COLUMNS, _GAIN_COLUMNS = len(CHOICE_FIELDS), len(GAIN_FIELDS)
_DRAWS_FOR_A_TICKET = 8
_COSTS_AT_ONCE = 1 << 22
"""The draws of one call share their trees, so the more the better."""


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
    aims = np.empty((len(draws), 0), np.int32)
    all_costs = np.empty((min(len(draws), _COSTS_AT_ONCE >> size), 1 << size), np.int32)
    fitting = _fitting_tickets(programs, position, hand, budget[0], len(draws), halt)
    for first in range(0, len(draws), len(all_costs)):
        part = draws[first : first + len(all_costs)]
        costs = all_costs[: len(part)]
        _cost_what_fits(programs, position, part, fitting, hand, costs, halt)
        if halted(halt) or _any_refused(costs):
            return False
        chosen = choices[first:]
        if best_subsets(programs.graph, stakes, position, part, costs, budget, chosen, aims):
            aim_higher(programs, stakes, position, part, hand, costs, budget, chosen, aims, halt)
    _sum_up(choices, all_costs[0, 0], gain)
    return True


@allocating
def _fitting_tickets(
    programs: Programs, position: Batch, hand: Ints, budget: int, draws: int, halt: Ints
) -> Ints:
    """Each ticket's id, or NO_TICKET if it cannot be built even by itself. Few draws skip this."""
    tickets = np.arange(len(programs.ends.of_ticket))
    if draws >= _DRAWS_FOR_A_TICKET * len(tickets):
        costs = np.empty((len(tickets), 2), np.int32)
        subset_costs(programs, position, tickets.reshape(len(tickets), 1), hand, costs, halt)
        for ticket in range(0 if halted(halt) or _any_refused(costs) else len(tickets)):
            if costs[ticket, 1] > max(budget, costs[ticket, 0]):
                tickets[ticket] = NO_TICKET
    return tickets


@allocating
def _cost_what_fits(
    programs: Programs,
    position: Batch,
    draws: Ints,
    fitting: Ints,
    hand: Ints,
    costs: Ints,
    halt: Ints,
) -> None:
    """`subset_costs`, but a subset with a ticket that does not fit is UNREACHABLE."""
    rest = np.empty_like(draws)
    for row in range(len(draws)):
        for i in range(draws.shape[1]):
            rest[row, i] = fitting[draws[row, i]]
    subset_costs(programs, position, rest, hand, costs, halt)
    for row in range(len(draws)):
        too_dear = 0
        for i in range(draws.shape[1]):
            too_dear |= (rest[row, i] == NO_TICKET) << i
        for subset in range(costs.shape[1] if too_dear else 0):
            costs[row, subset] = UNREACHABLE if subset & too_dear else costs[row, subset]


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
    places, left = np.arange(size), repeats
    for row in range(len(draws)):
        for i in range(size):
            draws[row, i] = tickets[places[i]]
        left -= 1
        if size == 0 or left:
            continue
        wheel, left = 0, repeats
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
    mean, squares = points / count, 0.0
    for row in range(count):
        squares += (choices[row, POINTS] - mean) ** 2
    gain[MEAN_POINTS], gain[EXTRA_COST] = mean, cost / count - held_cost
    gain[CHANCE_OF_LOSS], gain[IS_LOWER_BOUND] = losses / count, bounds > 0
    gain[ERROR] = np.sqrt(squares / max(1, count - 1) / count)
