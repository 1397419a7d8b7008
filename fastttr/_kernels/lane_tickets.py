"""The cost of every ticket, 64 positions at a time."""

import numpy as np

from fastttr._board.elimination import LANES, Program, TicketProgram
from fastttr._board.graph import Graph, Ints
from fastttr._compiler import inner, kernel
from fastttr._kernels.blocks import load_owners, load_seats, one_run, run, weigh_links, write_costs
from fastttr._kernels.lanes import new_cells, prefetch


@kernel
def lane_ticket_costs(
    graph: Graph, plan: TicketProgram, owners: Ints, seats: Ints, close_twins: bool, costs: Ints
) -> bool:
    """Fill `costs` [n, tickets]. False if an owner is out of range.

    Here and in every batch kernel, an input with a single row serves all the rows.
    """
    cells = new_cells(plan.cell_bytes + len(graph.routes) * LANES)
    columns = cells[plan.cell_bytes :]
    for first in range(0, len(costs), LANES):
        count = min(LANES, len(costs) - first)
        seat = load_seats(seats, first, count, cells)
        load_owners(owners, first, count, columns)
        if not weigh_links(graph, plan.link_routes, columns, seat, close_twins, cells):
            return False
        if first + 2 * LANES <= len(owners):
            _run_ahead(plan.program, cells, owners[first + LANES :], costs[first:])
        else:
            run(plan.program, 0, cells)
        write_costs(cells, plan.answers, first, count, costs)
    return True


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
