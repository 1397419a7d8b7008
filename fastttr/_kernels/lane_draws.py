"""The cost of every subset of a small draw, 64 draws at a time, each in its own position.

This is Dreyfus-Wagner with a draw in each lane. Ticket t has the endpoints 2t and 2t + 1. The
table has a row for each set of endpoints, and in it a cell for each city: the cheapest tree that
joins the set and the city. An absent ticket's endpoints are free at every city, so that all lanes
take the same steps.
"""

import numpy as np

from fastttr._board.constants import NO_TICKET
from fastttr._board.elimination import CUT_OFF, LANES, SpreadProgram
from fastttr._board.graph import Graph, Ints
from fastttr._compiler import inner, kernel
from fastttr._kernels.blocks import load_owners, load_seats, run, weigh_links, write_costs
from fastttr._kernels.intrinsics import lowest_bit
from fastttr._kernels.lanes import (
    Lanes,
    differs,
    least,
    load,
    new_cells,
    plus,
    splat,
    store,
)

_NOWHERE = 255
"""The city of an absent ticket's endpoints."""


@kernel
def lane_draw_costs(
    graph: Graph,
    plan: SpreadProgram,
    ends: Ints,
    owners: Ints,
    seats: Ints,
    close_twins: bool,
    draws: Ints,
    held: Ints,
    costs: Ints,
) -> bool:
    """Fill `costs` [n, 2**k]. False if an owner or a ticket id is out of range."""
    holding = held.shape[1]
    tickets = holding + draws.shape[1]
    width = (len(graph.first_arc) - 1) * LANES
    # The last endpoint is the root of its trees, so no set but its own includes it.
    cells = new_cells(plan.cell_bytes + ((1 << (2 * tickets - 1)) + 1) * width)
    table = cells[plan.cell_bytes :]
    columns = new_cells(len(graph.routes) * LANES)
    endpoints = new_cells(2 * tickets * LANES)
    forests = new_cells(LANES << tickets)
    answers = np.empty(costs.shape[1], np.uint32)
    for subset in range(len(answers)):
        answers[subset] = (((subset + 1) << holding) - 1) * LANES

    for first in range(0, len(costs), LANES):
        count = min(LANES, len(costs) - first)
        seat = load_seats(seats, first, count, cells)
        load_owners(owners, first, count, columns)
        if not (
            weigh_links(graph, plan.link_routes, columns, seat, close_twins, cells)
            and _load_endpoints(ends, held, first, count, endpoints)
            and _load_endpoints(ends, draws, first, count, endpoints[2 * holding * LANES :])
        ):
            return False
        run(plan.shortcuts, 0, cells)
        for endpoint in range(2 * tickets):
            _start_at(load(endpoints, endpoint * LANES), table, width << endpoint, width)
            run(plan.spread, plan.cell_bytes + (width << endpoint), cells)
        for ticket in range(holding):
            _drop_if_cut_off(table, ticket, width)
        _fill_table(plan, cells, (1 << (2 * tickets - 1)) - 1, width)
        _fill_forests(table, tickets, width, forests)
        write_costs(forests, answers, first, count, costs)
    return True


@inner
def _load_endpoints(ends: Ints, hands: Ints, first: int, count: int, endpoints: Ints) -> bool:
    for lane in range(LANES):
        row = min(first + min(lane, count - 1), len(hands) - 1)
        for slot in range(hands.shape[1]):
            ticket = hands[row, slot]
            if ticket < NO_TICKET or ticket >= len(ends):
                return False
            for side in range(2):
                city = _NOWHERE if ticket == NO_TICKET else ends[ticket, side]
                endpoints[(2 * slot + side) * LANES + lane] = city
    return True


@inner
def _start_at(cities: Lanes, table: Ints, row: int, width: int) -> None:
    present = differs(cities, splat(_NOWHERE))
    for city in range(width // LANES):
        store(table, row + city * LANES, least(present, differs(cities, splat(city))))


@inner
def _drop_if_cut_off(table: Ints, ticket: int, width: int) -> None:
    row = width << (2 * ticket)
    reachable = differs(_meet(table, row, 2 * row, width), splat(CUT_OFF))
    for cell in range(0, width, LANES):
        store(table, row + cell, least(reachable, load(table, row + cell)))
        store(table, 2 * row + cell, least(reachable, load(table, 2 * row + cell)))


@inner
def _fill_table(plan: SpreadProgram, cells: Ints, everything: int, width: int) -> None:
    table = cells[plan.cell_bytes :]
    for endpoints in range(3, everything + 1):
        rest = endpoints & (endpoints - 1)
        if rest == 0:
            continue
        row = endpoints * width
        for cell in range(0, width, LANES):
            store(table, row + cell, splat(CUT_OFF))
        part = rest
        while part:
            left, right = part * width, (endpoints ^ part) * width
            for cell in range(0, width, LANES):
                joined = plus(load(table, left + cell), load(table, right + cell))
                store(table, row + cell, least(joined, load(table, row + cell)))
            part = (part - 1) & rest
        run(plan.spread, plan.cell_bytes + row, cells)


@inner
def _meet(table: Ints, left: int, right: int, width: int) -> Lanes:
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
        best = _meet(table, (endpoints ^ root) * width, root * width, width)
        part = rest = subset & (subset - 1)
        while part:
            split = plus(load(forests, part * LANES), load(forests, (subset ^ part) * LANES))
            best = least(best, split)
            part = (part - 1) & rest
        store(forests, subset * LANES, best)
