"""What a ticket draw is worth on average, if the best of it is kept."""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import NO_TICKET
from fastttr._kernels.forests import PAST_THE_LIMIT
from fastttr._kernels.keeping import CHOICE_FIELDS, COST, POINTS, best_subsets
from fastttr._kernels.networks import NO_ROW, subset_costs
from fastttr._kernels.weights import Batch, one_row, row_of
from fastttr._programs.compiled import Programs
from fastttr._runtime.chance import below, branch
from fastttr._runtime.compiler import allocating, inner, kernel
from fastttr._runtime.halting import halted

GAIN_FIELDS = MEAN_POINTS, ERROR, EXTRA_COST, CHANCE_OF_LOSS, IS_EXACT = range(5)
MAX_SAMPLES = 100_000

_CHOICE_COLUMNS = len(CHOICE_FIELDS)
_COSTS_AT_ONCE = 1 << 16


class Pile(NamedTuple):
    """How a board deals tickets during the game."""

    points: Ints
    """Each ticket's."""
    can_be_drawn: Ints
    drawn: int
    keep_at_least: int


@kernel
def gain_rows(
    programs: Programs,
    pile: Pile,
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
    for row in range(len(gains)):
        hand, budget = row_of(held, row), row_of(trains, row)
        tickets = _unseen(pile, held[hand], gone[row_of(gone, row)])
        size = min(pile.drawn, len(tickets))
        possible = _count_draws(len(tickets), size, samples)
        draws = np.empty((min(possible, samples), size), np.int64)
        if possible <= samples:
            _list_draws(tickets, draws)
        else:
            _sample_draws(tickets, seed, draws)
        position, choices = one_row(batch, row), np.empty((len(draws), _CHOICE_COLUMNS), np.int64)
        all_costs = np.empty((min(len(draws), _COSTS_AT_ONCE >> size), 1 << size), np.int32)
        for first in range(0, len(draws), len(all_costs)):
            part = draws[first : first + len(all_costs)]
            costs = all_costs[: len(part)]
            subset_costs(programs, position, part, held[hand : hand + 1], costs, halt)
            if halted(halt) or _any_refused(costs):
                return row
            best_subsets(
                programs.graph,
                programs.ends,
                pile.points,
                position,
                part,
                costs,
                trains[budget : budget + 1],
                pile.keep_at_least,
                choices[first:],
            )
        _sum_up(choices, all_costs[0, 0], possible <= samples, gains[row])
    return NO_ROW


@allocating
def _unseen(pile: Pile, held: Ints, gone: Ints) -> Ints:
    is_there = pile.can_be_drawn.copy()
    for known in (held, gone):
        for i in range(len(known)):
            if known[i] != NO_TICKET:
                is_there[known[i]] = False
    tickets, count = np.empty(len(is_there), np.int64), 0
    for ticket in range(len(is_there)):
        tickets[count] = ticket
        count += is_there[ticket]
    return tickets[:count]


@inner
def _count_draws(tickets: int, size: int, limit: int) -> int:
    """The number of possible draws, or some number over the limit."""
    count = 1
    for i in range(min(size, tickets - size)):
        if count <= limit:
            count = count * (tickets - i) // (i + 1)
    return count


@allocating
def _list_draws(tickets: Ints, draws: Ints) -> None:
    """Every draw, by counting like an odometer whose wheels stay in ascending order."""
    size = draws.shape[1]
    places = np.arange(size)
    for row in range(len(draws)):
        for i in range(size):
            draws[row, i] = tickets[places[i]]
        wheel = 0
        while wheel < size - 1 and places[wheel] + 1 == places[wheel + 1]:
            places[wheel] = wheel
            wheel += 1
        if size:
            places[wheel] += 1


@allocating
def _sample_draws(tickets: Ints, seed: np.uint64, draws: Ints) -> None:
    """Each row starts from the same seed, so its answer does not depend on the rest of a batch."""
    stream = np.empty(1, np.uint64)
    stream[0] = branch(seed, 0)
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
def _sum_up(choices: Ints, held_cost: int, is_exact: bool, gain: Ints) -> None:
    count = len(choices)
    points = cost = losses = 0
    for row in range(count):
        points, cost = points + choices[row, POINTS], cost + choices[row, COST]
        losses += choices[row, POINTS] < 0
    squares = 0.0
    for row in range(count):
        squares += (choices[row, POINTS] - points / count) ** 2
    gain[MEAN_POINTS], gain[EXTRA_COST] = points / count, cost / count - held_cost
    gain[CHANCE_OF_LOSS], gain[IS_EXACT] = losses / count, is_exact
    gain[ERROR] = 0.0 if is_exact else np.sqrt(squares / (count - 1) / count)
