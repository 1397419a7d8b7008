"""Blocks of 64 positions, one in each lane: their weights in, a program run, their costs out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE, OTHER, UNREACHABLE
from fastttr._graph.elimination import NO_PATH_CELL, Program, SpreadProgram, TicketProgram
from fastttr._graph.weights import Batch, row_of
from fastttr._runtime.compiler import allocating, hot, inlined, inner, kernel, separate
from fastttr._runtime.lanes import (
    TILE,
    Lanes,
    cells_to_costs,
    columns_to_cells,
    differs,
    excess,
    least,
    load,
    most,
    new_cells,
    plus,
    prefetch,
    splat,
    store,
    wrapping_plus,
    zero_lanes,
)
from fastttr._runtime.vectors import CUT_OFF, LANES

ALL_LANES = np.uint64(2**LANES - 1)
OVERFLOW = -2
"""Stands in the first column of a row whose costs do not fit the lanes."""

AT_THEIR_PRICES, ALL_FREE, ALL_CLOSED = range(3)
"""Ways to weigh the free routes: for costs, for what could be joined, and for what is joined."""

# A block has these columns for each route, and after them one for the seats.
_OWNERS, _PRICES, _SEATS = range(3)

_HALF_A_BYTE = CUT_OFF // 2
"""Two costs up to this add up without saturating."""


@allocating
def new_block(graph: Graph) -> Ints:
    """Room for LANES positions, with a cell for each route's owners and one for its prices."""
    return new_cells((_SEATS * len(graph.routes) + 1) * LANES)


@inner
def load_block(graph: Graph, batch: Batch, first: int, count: int, block: Ints) -> None:
    """Put `count` positions in the lanes. The batch's prices must be bytes."""
    part = len(graph.routes) * LANES
    _load_columns(batch.owners, first, count, block[_OWNERS * part :])
    if len(batch.prices):
        _load_columns(batch.prices, first, count, block[_PRICES * part :])
    elif first == 0:
        for route in range(len(graph.routes)):
            length = min(graph.routes[route].length, CUT_OFF)
            store(block, _PRICES * part + route * LANES, splat(length))
    if len(batch.seats) > 1 and count == LANES:
        store(block, _SEATS * part, load(batch.seats, first))
        return
    store(block, _SEATS * part, splat(batch.seats[0]))
    for lane in range(min(count, len(batch.seats) - first)):
        block[_SEATS * part + lane] = batch.seats[first + lane]


@inner
def dearest_price(graph: Graph, block: Ints) -> Lanes:
    dearest = splat(0)
    for route in range(len(graph.routes)):
        dearest = most(dearest, load(block, (_PRICES * len(graph.routes) + route) * LANES))
    return dearest


@hot
@separate
@inner
def _load_columns(rows: Ints, first: int, count: int, columns: Ints) -> None:
    """Give each column a cell of its values in `count` rows. A lone row fills all the lanes."""
    routes = rows.shape[1]
    if count == LANES and len(rows) > 1 and routes >= TILE:
        for start in range(0, routes, TILE):
            route = min(start, routes - TILE)
            columns_to_cells(rows, first * routes + route, routes, columns, route * LANES)
        return
    row = rows[row_of(rows, first)]
    for route in range(np.uint64(routes)):
        store(columns, route * np.uint64(LANES), splat(row[route]))
    for lane in range(1, min(count, len(rows))):
        for route in range(routes):
            columns[route * LANES + lane] = rows[first + lane, route]


@inner
def weigh_links(
    link_routes: NDArray[Any], block: Ints, close_twins: bool, way: int, cells: Ints
) -> bool:
    """Set the cell of each pair of neighbours to its cost. False if an owner is out of range."""
    part = len(link_routes) * LANES
    seats = load(block, _SEATS * part)
    store(cells, NO_PATH_CELL, splat(CUT_OFF))
    closing = splat(CUT_OFF if close_twins else 0)
    same_price = splat(CUT_OFF if way == ALL_CLOSED else 0)
    not_mine = cheapest = closed = highest = splat(0)
    cell = NO_PATH_CELL
    for i in range(len(link_routes)):
        route = link_routes[i].route * LANES
        if link_routes[i].cell != cell:
            cell = link_routes[i].cell
            not_mine = cheapest = splat(CUT_OFF)
            closed = splat(0)
        owner = load(block, _OWNERS * part + route)
        price = load(block, _PRICES * part + route) if way == AT_THEIR_PRICES else same_price
        taken = differs(owner, splat(FREE))
        not_mine = least(not_mine, differs(owner, seats))
        cheapest = least(cheapest, most(taken, price))
        closed = most(closed, least(taken, closing))
        store(cells, cell, least(not_mine, most(cheapest, closed)))
        highest = most(highest, wrapping_plus(owner, splat(-FREE)))
    return bool(zero_lanes(excess(highest, splat(OTHER - FREE))) == ALL_LANES)


@inner
def label_cities(
    plan: SpreadProgram, block: Ints, close_twins: bool, way: int, cells: Ints, row: int, width: int
) -> None:
    """Fill a row of cells with the lowest city that each is joined to, for nothing, in this way."""
    weigh_links(plan.link_routes, block, close_twins, way, cells)
    run(plan.shortcuts, 0, cells)
    for city in range(width // LANES):
        store(cells, row + city * LANES, splat(city))
    run(plan.spread, row, cells)


@inner
def run(program: Program, row: int, cells: Ints) -> None:
    """Run a program. Its targets, seeds and left sides count from the offset `row`."""
    step = np.uint64(0)
    for i in range(len(program.runs)):
        step = one_run(program, i, step, row, cells)


@inner
def run_twice(program: Program, row: int, other: int, cells: Ints) -> None:
    """`run` for two rows. A step often waits for the last, and the other row fills the gap."""
    runs, steps = program
    step = np.uint64(0)
    for i in range(len(runs)):
        one, two = load(cells, row + runs[i].seed), load(cells, other + runs[i].seed)
        end = np.uint64(runs[i].end)
        while step < end:
            left, right = steps[step].left, load(cells, steps[step].right)
            one = least(one, plus(load(cells, row + left), right))
            two = least(two, plus(load(cells, other + left), right))
            step += np.uint64(1)
        store(cells, row + runs[i].target, one)
        store(cells, other + runs[i].target, two)


@inlined
def one_run(program: Program, i: int, step: np.uint64, row: int, cells: Ints) -> np.uint64:
    """Run number `i`, whose steps start at `step`. Returns where they end."""
    runs, steps = program
    best, end = load(cells, row + runs[i].seed), np.uint64(runs[i].end)
    while step < end:
        left, right = load(cells, row + steps[step].left), load(cells, steps[step].right)
        best = least(best, plus(left, right))
        step += np.uint64(1)
    store(cells, row + runs[i].target, best)
    return end


@inner
def write_costs(cells: Ints, answers: Ints, first: int, count: int, costs: Ints) -> None:
    """Write the `answers` cells into `count` rows of `costs`."""
    columns = len(answers)
    if count == LANES and columns >= TILE:
        for start in range(0, columns, TILE):
            column = min(start, columns - TILE)
            cells_to_costs(
                cells, answers[column:], costs, first * columns + column, columns, UNREACHABLE
            )
        return
    for lane in range(count):
        for column in range(columns):
            cost = cells[answers[column] + np.uint32(lane)]
            costs[first + lane, column] = UNREACHABLE if cost == CUT_OFF else cost


# The cost of every ticket, 64 positions at a time.


@hot
@separate
@kernel
def lane_ticket_costs(graph: Graph, plan: TicketProgram, batch: Batch, costs: Ints) -> bool:
    """Fill `costs` [n, tickets], or mark a row with OVERFLOW. False if an owner is out of range."""
    cells, block = new_cells(plan.cell_bytes), new_block(graph)
    store(cells, plan.link_routes[-1].cell + LANES, splat(0))
    for first in range(0, len(costs), LANES):
        count = min(LANES, len(costs) - first)
        load_block(graph, batch, first, count, block)
        if not weigh_links(plan.link_routes, block, batch.close_twins, AT_THEIR_PRICES, cells):
            return False
        if first + 2 * LANES <= len(batch.owners):
            _run_ahead(plan.program, cells, batch.owners[first + LANES :], costs[first:])
        else:
            run(plan.program, 0, cells)
        write_costs(cells, plan.answers, first, count, costs)
        if not batch.fits_bytes and _may_have_saturated(dearest_price(graph, block), cells):
            _mark_overflows(plan, block, batch.close_twins, cells, costs[first : first + count])
    return True


@kernel
def lone_ticket_costs(
    graph: Graph, plan: TicketProgram, owners: Ints, seat: int, close_twins: bool, costs: Ints
) -> bool:
    """For one position whose costs fit bytes. Python would take as long to make its batch."""
    seats = np.empty(1, np.int8)
    seats[0] = seat
    no_prices = np.empty((0, 0), np.uint8)
    batch = Batch(owners.reshape(1, len(owners)), seats, close_twins, no_prices, True)
    return lane_ticket_costs(graph, plan, batch, costs.reshape(1, len(costs)))


@inner
def _may_have_saturated(dearest: Lanes, cells: Ints) -> bool:
    """Every sum is of two cells, so none saturates if all cells are small or cut off."""
    highest = splat(0)
    for cell in range(0, len(cells), LANES):
        highest = most(highest, wrapping_plus(load(cells, cell), splat(1)))  # CUT_OFF becomes 0.
    return bool(zero_lanes(excess(most(dearest, highest), splat(_HALF_A_BYTE))) != ALL_LANES)


@inner
def _mark_overflows(
    plan: TicketProgram, block: Ints, close_twins: bool, cells: Ints, costs: Ints
) -> None:
    """A ticket that seems cut off, but is not when routes cost nothing, is only too dear."""
    weigh_links(plan.link_routes, block, close_twins, ALL_FREE, cells)
    run(plan.program, 0, cells)
    for lane in range(len(costs)):
        too_dear = False
        for ticket in range(len(plan.answers)):
            is_joined = cells[plan.answers[ticket] + np.uint32(lane)] == 0
            too_dear |= is_joined & (costs[lane, ticket] == UNREACHABLE)
        if too_dear:
            costs[lane, 0] = OVERFLOW


@inner
def _run_ahead(program: Program, cells: Ints, next_owners: Ints, costs: Ints) -> None:
    """`run`, while the next block's owners and this block's costs are fetched from memory.

    Asked for all at once, they would stall the processor; so each run asks for a line of each.
    """
    last_in, last_out = (next_owners.strides[0] - 1) * LANES, (costs.strides[0] - 1) * LANES
    step = np.uint64(0)
    for i in range(len(program.runs)):
        prefetch(next_owners, min(i * LANES, last_in))
        prefetch(costs, min(i * LANES, last_out))
        step = one_run(program, i, step, 0, cells)
