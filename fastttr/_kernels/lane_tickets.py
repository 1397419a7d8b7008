"""The cost of every ticket, 64 positions at a time."""

from fastttr._board.elimination import LANES, TicketProgram
from fastttr._board.graph import Graph, Ints
from fastttr._compiler import kernel
from fastttr._kernels.blocks import load_owners, load_seats, run, weigh_links, write_costs
from fastttr._kernels.lanes import new_cells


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
        run(plan.program, 0, cells)
        write_costs(cells, plan.answers, first, count, costs)
    return True
