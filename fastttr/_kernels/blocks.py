"""Blocks of 64 positions, one in each lane: their weights in, a program run, their costs out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._board.constants import FREE, OTHER, UNREACHABLE
from fastttr._board.elimination import CUT_OFF, LANES, NO_PATH_CELL, Program
from fastttr._board.graph import Graph, Ints
from fastttr._compiler import inlined, inner
from fastttr._kernels.lanes import (
    TILE,
    Lanes,
    cells_to_costs,
    columns_to_cells,
    differs,
    excess,
    least,
    load,
    most,
    plus,
    splat,
    store,
    wrapping_plus,
    zero_lanes,
)

ALL_LANES = np.uint64(2**LANES - 1)


@inner
def load_owners(owners: Ints, first: int, count: int, columns: Ints) -> None:
    """Give each route a cell of its owners in `count` positions. A lone position fills all."""
    routes = owners.shape[1]
    if count == LANES and len(owners) > 1 and routes >= TILE:
        for start in range(0, routes, TILE):
            route = min(start, routes - TILE)
            columns_to_cells(owners, first * routes + route, routes, columns, route * LANES)
        return
    for route in range(routes):
        store(columns, route * LANES, splat(owners[min(first, len(owners) - 1), route]))
    for lane in range(1, min(count, len(owners))):
        for route in range(routes):
            columns[route * LANES + lane] = owners[first + lane, route]


@inner
def load_seats(seats: Ints, first: int, count: int, spare: Ints) -> Lanes:
    if len(seats) == 1:
        return splat(seats[0])
    if count == LANES:
        return load(seats, first)
    for lane in range(LANES):
        spare[lane] = seats[first + min(lane, count - 1)]
    return load(spare, 0)


@inner
def weigh_links(
    graph: Graph,
    link_routes: NDArray[Any],
    columns: Ints,
    seats: Lanes,
    close_twins: bool,
    cells: Ints,
) -> bool:
    """Set the cell of each pair of neighbours to its cost. False if an owner is out of range."""
    store(cells, NO_PATH_CELL, splat(CUT_OFF))
    closing = splat(CUT_OFF if close_twins else 0)
    not_mine = shortest = closed = highest = splat(0)
    cell = NO_PATH_CELL
    for i in range(len(link_routes)):
        route = link_routes[i].route
        if link_routes[i].cell != cell:
            cell = link_routes[i].cell
            not_mine = shortest = splat(CUT_OFF)
            closed = splat(0)
        owner = load(columns, route * LANES)
        taken = differs(owner, splat(FREE))
        not_mine = least(not_mine, differs(owner, seats))
        shortest = least(shortest, most(taken, splat(graph.routes[route].length)))
        closed = most(closed, least(taken, closing))
        store(cells, cell, least(not_mine, most(shortest, closed)))
        highest = most(highest, wrapping_plus(owner, splat(-FREE)))
    return bool(zero_lanes(excess(highest, splat(OTHER - FREE))) == ALL_LANES)


@inner
def run(program: Program, row: int, cells: Ints) -> None:
    """Run a program. Its targets, seeds and left sides count from the offset `row`."""
    step = np.uint64(0)
    for i in range(len(program.runs)):
        step = one_run(program, i, step, row, cells)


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
            cells_to_costs(cells, answers[column:], costs, first * columns + column, columns)
        return
    for lane in range(count):
        for column in range(columns):
            cost = cells[answers[column] + np.uint32(lane)]
            costs[first + lane, column] = UNREACHABLE if cost == CUT_OFF else cost
