"""The cost of every subset of a small draw, 64 draws at a time, each in its own position.

This is Dreyfus-Wagner with a draw in each lane. Ticket t has the endpoints 2t and 2t + 1. The
table has a row for each set of endpoints, and in it a cell for each city: the cheapest tree that
joins the set and the city. An absent ticket's endpoints are free at every city, so that all lanes
take the same steps.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import NO_TICKET
from fastttr._graph.blocks import (
    ALL_FREE,
    AT_THEIR_PRICES,
    OVERFLOW,
    label_cities,
    load_block,
    new_block,
    run,
    run_twice,
    weigh_links,
    write_costs,
)
from fastttr._graph.dijkstra import are_apart, end_count
from fastttr._graph.elimination import SpreadProgram
from fastttr._graph.ends import NOWHERE, Ends
from fastttr._graph.weights import Batch
from fastttr._runtime.compiler import hot, inlined, inner, kernel
from fastttr._runtime.intrinsics import bit_count, lowest_bit
from fastttr._runtime.lanes import Lanes, differs, least, load, new_cells, plus, splat, store
from fastttr._runtime.vectors import CUT_OFF, LANES


@hot
@kernel
def lane_draw_costs(
    graph: Graph,
    plan: SpreadProgram,
    ends: Ends,
    batch: Batch,
    draws: Ints,
    held: Ints,
    costs: Ints,
) -> bool:
    """Fill `costs` [n, 2**k], or mark a row with OVERFLOW. False if an id is out of range."""
    holding = held.shape[1]
    tickets = holding + draws.shape[1]
    width = (len(graph.first_arc) - 1) * LANES
    cells = new_cells(table_bytes(plan, 2 * tickets, width))
    table = cells[plan.cell_bytes :]  # The row of the empty set holds the cities' regions.
    block = new_block(graph)
    endpoints = new_cells(2 * tickets * LANES)
    forests = new_cells(LANES << tickets)
    answers = np.empty(costs.shape[1], np.uint32)
    for subset in range(len(answers)):
        answers[subset] = (((subset + 1) << holding) - 1) * LANES

    for first in range(0, len(costs), LANES):
        count = min(LANES, len(costs) - first)
        load_block(graph, batch, first, count, block)
        if not (
            _load_endpoints(ends.of_ticket, held, first, count, endpoints)
            and _load_endpoints(
                ends.of_ticket, draws, first, count, endpoints[2 * holding * LANES :]
            )
        ):
            return False
        if holding or not batch.fits_bytes:
            label_cities(plan, block, batch.close_twins, ALL_FREE, cells, plan.cell_bytes, width)
            _drop_cut_off(ends, table, holding, endpoints)
        if not weigh_links(plan.link_routes, block, batch.close_twins, AT_THEIR_PRICES, cells):
            return False
        fill_table(plan, ends, cells, endpoints, width)
        _fill_forests(table, tickets, width, forests)
        write_costs(forests, answers, first, count, costs)
        if not batch.fits_bytes:
            _mark_overflows(ends, table, endpoints, forests, costs[first : first + count])
    return True


@inner
def table_bytes(plan: SpreadProgram, endpoints: int, width: int) -> int:
    """The last endpoint is the root of its trees, so no set but its own includes it."""
    return plan.cell_bytes + ((1 << (endpoints - 1)) + 1) * width


@inner
def _load_endpoints(ends: Ints, hands: Ints, first: int, count: int, endpoints: Ints) -> bool:
    for lane in range(LANES):
        row = min(first + min(lane, count - 1), len(hands) - 1)
        for slot in range(hands.shape[1]):
            ticket = hands[row, slot]
            if ticket < NO_TICKET or ticket >= len(ends):
                return False
            for side in range(2):
                end = NOWHERE if ticket == NO_TICKET else ends[ticket, side]
                endpoints[(2 * slot + side) * LANES + lane] = end
    return True


@inner
def _start_at(ends: Ends, wanted: Lanes, table: Ints, row: int, width: int) -> None:
    """Make a row free at the cities of each lane's end, and cut off at all others."""
    present = differs(wanted, splat(NOWHERE))
    for city in range(width // LANES):
        store(table, row + city * LANES, least(present, differs(wanted, splat(city))))
    for area in range(ends.first_area, end_count(ends)):
        elsewhere = differs(wanted, splat(area))
        for i in range(ends.first_city[area], ends.first_city[area + 1]):
            cell = row + ends.cities[i] * LANES
            store(table, cell, least(elsewhere, load(table, cell)))


@inlined
def _is_cut_off(ends: Ends, regions: Ints, endpoints: Ints, ticket: int, lane: int) -> bool:
    a, b = endpoints[2 * ticket * LANES + lane], endpoints[(2 * ticket + 1) * LANES + lane]
    return bool(a != NOWHERE and are_apart(ends, a, b, regions, lane, LANES))


@inner
def _drop_cut_off(ends: Ends, regions: Ints, tickets: int, endpoints: Ints) -> None:
    for ticket in range(tickets):
        for lane in range(LANES):
            if _is_cut_off(ends, regions, endpoints, ticket, lane):
                endpoints[2 * ticket * LANES + lane] = NOWHERE
                endpoints[(2 * ticket + 1) * LANES + lane] = NOWHERE


@inner
def _mark_overflows(ends: Ends, regions: Ints, endpoints: Ints, forests: Ints, costs: Ints) -> None:
    """The dearest network of a row is that of all its tickets that are not cut off."""
    for lane in range(len(costs)):
        possible = 0
        for ticket in range(len(endpoints) // (2 * LANES)):
            possible |= (not _is_cut_off(ends, regions, endpoints, ticket, lane)) << ticket
        if forests[possible * LANES + lane] == CUT_OFF:
            costs[lane, 0] = OVERFLOW


@inner
def fill_table(plan: SpreadProgram, ends: Ends, cells: Ints, endpoints: Ints, width: int) -> None:
    """From the weights of the links, and a cell for each endpoint with each lane's end."""
    table, count = cells[plan.cell_bytes :], len(endpoints) // LANES
    run(plan.shortcuts, 0, cells)
    for endpoint in range(count):
        _start_at(ends, load(endpoints, endpoint * LANES), table, width << endpoint, width)
    # The last endpoint is the root, and no larger set includes it.
    everything = (1 << (count - 1)) - 1
    _spread_sets(plan, cells, 1, everything + 1, width)
    for size in range(2, count):
        for subset in range(everything + 1):
            if bit_count(np.uint64(subset)) == size:
                _join_set(table, subset, width)
        # The row of everything only meets the root's, which is spread already.
        _spread_sets(plan, cells, size, everything - 1, width)


@inner
def _spread_sets(plan: SpreadProgram, cells: Ints, size: int, last: int, width: int) -> None:
    """Spread the rows of the sets of one size, up to `last`. They go two at a time."""
    waiting = 0
    for subset in range(last + 1):
        if bit_count(np.uint64(subset)) == size:
            row = plan.cell_bytes + subset * width
            if waiting:
                run_twice(plan.spread, waiting, row, cells)
            waiting = 0 if waiting else row
    if waiting:
        run(plan.spread, waiting, cells)


@inner
def _join_set(table: Ints, subset: int, width: int) -> None:
    """Fill the row of a set with its best split at each city."""
    rest = subset & (subset - 1)
    row, left, right = subset * width, rest * width, (subset ^ rest) * width
    for cell in range(0, width, LANES):
        store(table, row + cell, plus(load(table, left + cell), load(table, right + cell)))
    part = (rest - 1) & rest
    while part:
        left, right = part * width, (subset ^ part) * width
        for cell in range(0, width, LANES):
            joined = plus(load(table, left + cell), load(table, right + cell))
            store(table, row + cell, least(joined, load(table, row + cell)))
        part = (part - 1) & rest


@inner
def meet(table: Ints, left: int, right: int, width: int) -> Lanes:
    """The cheapest way to join the trees of two rows at some city."""
    best = splat(CUT_OFF)
    for cell in range(0, width, LANES):
        best = least(best, plus(load(table, left + cell), load(table, right + cell)))
    return best


@inner
def _fill_forests(table: Ints, tickets: int, width: int, forests: Ints) -> None:
    """For each set of tickets, the cheaper of one tree and the best split into two forests."""
    store(forests, 0, splat(0))
    for subset in range(1, 1 << tickets):
        endpoints = root = 0
        left = subset
        while left:
            ticket = lowest_bit(left)
            root = 2 << (2 * ticket)
            endpoints |= root | root >> 1
            left &= left - 1
        best = meet(table, (endpoints ^ root) * width, root * width, width)
        part = rest = subset & (subset - 1)
        while part:
            split = plus(load(forests, part * LANES), load(forests, (subset ^ part) * LANES))
            best = least(best, split)
            part = (part - 1) & rest
        store(forests, subset * LANES, best)
