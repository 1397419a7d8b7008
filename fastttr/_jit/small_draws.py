"""Batches of small hands, for compiled callers, with a draw in each lane."""

from fastttr._base.arrays import Ints
from fastttr._graph.blocks import OVERFLOW
from fastttr._graph.forests import SMALL_HAND
from fastttr._graph.lane_draws import lane_draw_costs
from fastttr._graph.networks import subset_costs
from fastttr._graph.programs import Programs
from fastttr._graph.weights import Batch, one_row, row_of, with_byte_prices
from fastttr._runtime.compiler import allocating, hot, inner, separate
from fastttr._runtime.halting import never_halt
from fastttr._runtime.vectors import LANES


@inner
def suits_lanes(programs: Programs, rows: int, tickets: int) -> bool:
    most = SMALL_HAND if programs.trees.cells else SMALL_HAND + 1
    return rows >= LANES // 2 and programs.paths.cell_bytes > 0 and 0 < tickets <= most


@hot
@separate
@allocating
def small_draw_costs(
    programs: Programs, batch: Batch, draws: Ints, held: Ints, costs: Ints
) -> None:
    """`subset_costs`, for a batch that `suits_lanes`."""
    graph, ends, paths, _ = programs
    lane_draw_costs(graph, paths, ends, with_byte_prices(batch), draws, held, costs)
    for row in range(len(costs)):
        if costs[row, 0] == OVERFLOW:
            draw, hand = draws[row_of(draws, row) :][:1], held[row_of(held, row) :][:1]
            subset_costs(programs, one_row(batch, row), draw, hand, costs[row:][:1], never_halt())
