"""Which choice of each drawn ticket to build, by branch and bound.

An undecided ticket is given its highest points for the cars of its cheapest choice, which bounds
all its choices. If the best subset then builds one, the search decides it in every way: each aim,
its lowest choice, and not building it. Each row searches on its own, but the rows take their steps
together, so that their networks share the lanes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_DRAW, NO_TICKET
from fastttr._graph.ends import Aims
from fastttr._graph.forests import PAST_THE_LIMIT, SMALL_HAND
from fastttr._graph.keeping import (
    COST,
    MAY_SCORE_MORE,
    OFFER,
    POINTS,
    OfferRecord,
    Stakes,
    aim_at,
    best_to_build,
    rank_of,
    read_offer,
    write_choice,
)
from fastttr._graph.networks import subset_costs
from fastttr._graph.programs import Programs
from fastttr._graph.weights import Batch, row_of
from fastttr._runtime.compiler import allocating, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import lowest_bit
from fastttr._runtime.records import Record, dtype_of, field

MOST_STEPS = 50_000
"""The combinations of choices that a row may try."""
TOO_MANY_CHOICES = "too many combinations of choices to prove which is best"

_FEWEST_STEPS = 200
_MOST_QUICK_TICKETS = 13
"""With a tree program. Past this, or a small hand without one, a row gets fewer steps."""
_MOST_SHARED = 5
"""In a larger draw, decided tickets join the hand, which halves the subsets for each of them."""
_SEARCHES_AT_ONCE = 1 << 14
_COSTS_AT_ONCE = 1 << 20


class SearchRecord(Record):
    row: int = field(np.int64)
    depth: int = field(np.int64)
    steps_left: int = field(np.int64)
    in_hand: int = field(np.int64)
    # For each decided ticket, in order: its place in the draw, how many ways have been tried, and
    # the present one. That is an aim, the ticket itself for its lowest, or NO_TICKET.
    places: Ints = field(np.int32, MAX_DRAW)
    tried: Ints = field(np.int32, MAX_DRAW)
    ways: Ints = field(np.int32, MAX_DRAW)
    # The highest rank that there can be with that ticket, and without it.
    bounds: Ints = field(np.int64, MAX_DRAW)
    bounds_without: Ints = field(np.int64, MAX_DRAW)


SEARCH = dtype_of(SearchRecord)


@separate
@kernel
def aim_higher(
    programs: Programs,
    stakes: Stakes,
    batch: Batch,
    draws: Ints,
    held: Ints,
    costs: Ints,
    trains: Ints,
    choices: Ints,
    aims: Ints,
    halt: Ints,
) -> None:
    """Improve the rows of `best_subsets` that MAY_SCORE_MORE. Past the limit, that flag stays."""
    with_aims = Programs(programs.graph, stakes.aims.ends, programs.paths, programs.trees)
    room = min(len(costs), _SEARCHES_AT_ONCE, _COSTS_AT_ONCE // costs.shape[1])
    searches, offers = np.empty(room, SEARCH), np.empty(1, OFFER)
    found = np.empty((room, costs.shape[1]), np.int32)
    count = row = 0
    while (count or row < len(costs)) and not halted(halt):
        while count < room and row < len(costs):
            if choices[row, MAY_SCORE_MORE]:
                search = searches[count]
                search.row, search.depth, search.in_hand = row, 0, 0
                search.steps_left = _steps_allowed(programs, draws, held, row)
                count += _step(stakes, search, offers[0], draws, costs, row, trains, choices, aims)
            row += 1
        if count:
            _cost_steps(with_aims, batch, draws, held, searches[:count], found[:count], halt)
        waiting, count = 0 if halted(halt) else count, 0
        for i in range(waiting):
            if _step(stakes, searches[i], offers[0], draws, found, i, trains, choices, aims):
                searches[count] = searches[i]
                count += 1


@inner
def _steps_allowed(programs: Programs, draws: Ints, held: Ints, row: int) -> int:
    tickets = 0
    for rows in (draws, held):
        for i in range(rows.shape[1]):
            tickets += rows[row_of(rows, row), i] != NO_TICKET
    steps = MOST_STEPS
    for _ in range(_MOST_QUICK_TICKETS if programs.trees.cells else SMALL_HAND, tickets):
        steps //= 3
    return max(steps, _FEWEST_STEPS)


@inner
def _step(
    stakes: Stakes,
    search: SearchRecord,
    offer: OfferRecord,
    draws: Ints,
    costs: Ints,
    line: int,
    trains: Ints,
    choices: Ints,
    aims: Ints,
) -> bool:
    """Take in the costs of a search's present ways, and move on. False if it is over."""
    if costs[line, 0] == PAST_THE_LIMIT:
        return False
    row = search.row
    draw, budget = draws[row_of(draws, row)], trains[row_of(trains, row)]
    read_offer(stakes, draws, row_of(draws, row), offer)
    undecided = _apply_ways(stakes.aims, search, draw, offer)
    to_beat = rank_of(choices[row, POINTS], choices[row, COST])
    built, rank = best_to_build(stakes, offer, costs, line, budget)
    if rank > to_beat and built & undecided:
        level, place = search.depth, _most_at_stake(offer, built & undecided)
        offer.buildable &= ~(1 << place)
        search.bounds_without[level] = best_to_build(stakes, offer, costs, line, budget)[1]
        search.places[level], search.tried[level], search.bounds[level] = place, 0, rank
        search.depth += 1
    elif rank > to_beat:
        write_choice(stakes, offer, built, costs[line, built & ~offer.in_hand], row, choices, aims)
        to_beat = rank
    if not _next_way(stakes.aims, search, draw, to_beat):
        choices[row, MAY_SCORE_MORE] = False
        return False
    search.steps_left -= 1
    return bool(search.steps_left >= 0)


@inner
def _apply_ways(aims: Aims, search: SearchRecord, draw: Ints, offer: OfferRecord) -> int:
    """Returns the tickets that are undecided, and lets those win their highest."""
    undecided = offer.with_aims
    for level in range(search.depth):
        place, way = search.places[level], search.ways[level]
        undecided &= ~(1 << place)
        if way == NO_TICKET:
            offer.buildable &= ~(1 << place)
        else:
            offer.required |= 1 << place
            aim_at(aims, way, place, offer)
    for i in range(len(draw)):
        if undecided >> i & 1:
            aim_at(aims, aims.first[draw[i]], i, offer)
    offer.in_hand = search.in_hand
    return undecided


@inner
def _most_at_stake(offer: OfferRecord, subset: int) -> int:
    best: int = lowest_bit(subset)
    for i in range(MAX_DRAW):
        if subset >> i & 1 and offer.wins[i] > offer.wins[best]:
            best = i
    return best


@inner
def _next_way(aims: Aims, search: SearchRecord, draw: Ints, to_beat: int) -> bool:
    """Go to the next way whose bound beats a rank, backing up as needed. False if none is left."""
    while search.depth:
        level = search.depth - 1
        ticket = draw[search.places[level]]
        first, stop = aims.first[ticket], aims.first[ticket + 1]
        way = first + search.tried[level]
        search.tried[level] += 1
        if way <= stop:
            search.ways[level] = way = way if way < stop else ticket
            if search.bounds[level] - rank_of(aims.extra[first] - aims.extra[way], 0) > to_beat:
                return True
        elif way == stop + 1 and search.bounds_without[level] > to_beat:
            search.ways[level] = NO_TICKET
            return True
        else:
            search.depth -= 1
    return False


@allocating
def _cost_steps(
    programs: Programs,
    batch: Batch,
    draws: Ints,
    held: Ints,
    searches: NDArray[Any],
    costs: Ints,
    halt: Ints,
) -> None:
    """Fill a row of `costs` for each search's present ways."""
    count, size = len(searches), draws.shape[1]
    drawn = _rows_of(draws, searches, 0)
    if size > _MOST_SHARED:
        held = _rows_of(held, searches, size)
    elif len(held) > 1:
        held = _rows_of(held, searches, 0)
    seats = np.empty(count if len(batch.seats) > 1 else 1, np.int8)
    for i in range(count):
        search = searches[i]
        seats[row_of(seats, i)] = batch.seats[row_of(batch.seats, search.row)]
        search.in_hand = 0
        for level in range(search.depth):
            place, way = search.places[level], search.ways[level]
            drawn[i, place] = way
            # The last stays in the draw: it may be cut off, and a hand would leave it out.
            if size > _MOST_SHARED and level < search.depth - 1:
                drawn[i, place], held[i, -1 - level] = NO_TICKET, way
                search.in_hand |= 1 << place
    owners = _rows_of(batch.owners, searches, 0) if len(batch.owners) > 1 else batch.owners
    prices = _rows_of(batch.prices, searches, 0) if len(batch.prices) > 1 else batch.prices
    positions = Batch(owners, seats, batch.close_twins, prices, batch.fits_bytes)
    subset_costs(programs, positions, drawn, held, costs, halt)


@allocating
def _rows_of(rows: Ints, searches: NDArray[Any], padding: int) -> Ints:
    """A copy of each search's row, with room for so many more tickets."""
    width = rows.shape[1]
    copies = np.empty((len(searches), width + padding), rows.dtype)
    for i in range(len(searches)):
        row = row_of(rows, searches[i].row)
        for column in range(width + padding):
            copies[i, column] = rows[row, column] if column < width else NO_TICKET
    return copies
