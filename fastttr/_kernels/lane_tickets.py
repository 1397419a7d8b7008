"""The cost of every ticket, 64 positions at a time."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import UNREACHABLE
from fastttr._board.graph import Graph
from fastttr._kernels.blocks import (
    ALL_FREE,
    ALL_LANES,
    AT_THEIR_PRICES,
    OVERFLOW,
    dearest_price,
    load_block,
    new_block,
    one_run,
    run,
    weigh_links,
    write_costs,
)
from fastttr._kernels.weights import Batch
from fastttr._programs.elimination import Program, TicketProgram
from fastttr._runtime.compiler import hot, inner, kernel, separate
from fastttr._runtime.lanes import (
    Lanes,
    excess,
    load,
    most,
    new_cells,
    prefetch,
    splat,
    store,
    wrapping_plus,
    zero_lanes,
)
from fastttr._runtime.vectors import CUT_OFF, LANES

_HALF_A_BYTE = CUT_OFF // 2
"""Two costs up to this add up without saturating."""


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
