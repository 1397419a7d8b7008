"""Many shortest paths in one position, each with some routes free and perhaps one lost."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._graph.blocks import run
from fastttr._graph.dijkstra import FAR, NO_ROUTE, cheapest_city, new_search, spread
from fastttr._graph.elimination import NO_PATH_CELL
from fastttr._graph.programs import Programs
from fastttr._graph.twins import NO_TWIN, next_lost
from fastttr._graph.weights import CLOSED
from fastttr._runtime.compiler import allocating, inner, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.lanes import new_cells, splat, store
from fastttr._runtime.records import Record, dtype_of, field
from fastttr._runtime.vectors import CUT_OFF, LANES

NO_WAY = 1 << 30


class PathRecord(Record):
    start: int = field(np.int32)  # Cities or areas.
    finish: int = field(np.int32)
    first_free: int = field(np.int32)  # A stretch of a list of routes.
    free_count: int = field(np.int32)
    lost: int = field(np.int32)  # A route that is closed with all its twins, or NO_ROUTE.
    cost: int = field(np.int32)  # The answer, or NO_WAY.


PATH = dtype_of(PathRecord)


class PathRoom(NamedTuple):
    cells: Ints
    cell_of: Ints
    """For each route, its link's."""


@allocating
def new_path_room(programs: Programs) -> PathRoom:
    plan, cities = programs.paths, len(programs.graph.first_arc) - 1
    cell_of = np.empty(len(plan.link_routes), np.int64)
    for i in range(len(cell_of)):
        cell_of[plan.link_routes[i].route] = plan.link_routes[i].cell
    return PathRoom(new_cells(plan.cell_bytes + cities * LANES if len(cell_of) else 0), cell_of)


@allocating
def cost_paths(
    programs: Programs,
    weights: Ints,
    listed: Ints,
    paths: NDArray[Any],
    in_bytes: bool,
    room: PathRoom,
    halt: Ints,
) -> None:
    """Answer PATH records. With `in_bytes`, one that costs CUT_OFF or more may count as NO_WAY."""
    if in_bytes and len(room.cell_of):
        for first in range(0, len(paths), LANES):
            _on_lanes(programs, weights, listed, paths[first : first + LANES], room)
    else:
        _one_by_one(programs, weights, listed, paths, halt)


@inner
def _on_lanes(
    programs: Programs, weights: Ints, listed: Ints, paths: NDArray[Any], room: PathRoom
) -> None:
    plan, ends, cells = programs.paths, programs.ends, room.cells
    cell, cheapest = NO_PATH_CELL, CUT_OFF
    store(cells, cell, splat(cheapest))
    for i in range(len(plan.link_routes)):
        weight = weights[plan.link_routes[i].route]
        cheapest = cheapest if plan.link_routes[i].cell == cell else CUT_OFF
        cell, cheapest = plan.link_routes[i].cell, min(cheapest, CUT_OFF if weight < 0 else weight)
        store(cells, cell, splat(cheapest))
    for city in range(ends.first_area):
        store(cells, plan.cell_bytes + city * LANES, splat(CUT_OFF))
    for lane in range(len(paths)):
        path = paths[lane]
        for i in range(np.uint64(path.first_free), np.uint64(path.first_free + path.free_count)):
            cells[np.uint64(room.cell_of[np.uint64(listed[i])] + lane)] = 0
        if path.lost != NO_ROUTE:
            cells[room.cell_of[path.lost] + lane] = CUT_OFF
        for i in range(ends.first_city[path.start], ends.first_city[path.start + 1]):
            cells[plan.cell_bytes + ends.cities[i] * LANES + lane] = 0
    run(plan.shortcuts, 0, cells)
    run(plan.spread, plan.cell_bytes, cells)
    for lane in range(len(paths)):
        path, cheapest = paths[lane], CUT_OFF
        for i in range(ends.first_city[path.finish], ends.first_city[path.finish + 1]):
            cheapest = min(cheapest, cells[plan.cell_bytes + ends.cities[i] * LANES + lane])
        path.cost = NO_WAY if cheapest == CUT_OFF else cheapest


@separate
@allocating
def _one_by_one(
    programs: Programs, weights: Ints, listed: Ints, paths: NDArray[Any], halt: Ints
) -> None:
    graph, ends, search = programs.graph, programs.ends, new_search(programs.graph)
    for i in range(len(paths)):
        path, changed = paths[i], weights.copy()
        path.cost = NO_WAY
        if halted(halt):
            continue
        for place in range(path.first_free, path.first_free + path.free_count):
            changed[listed[place]] = 0
        lost: Any = np.int64(path.lost)
        while lost != NO_TWIN:
            changed[lost] = CLOSED
            lost = next_lost(graph.routes, path.lost, lost, True)
        for city in range(ends.first_area):
            search.distance[city] = FAR
        for place in range(ends.first_city[path.start], ends.first_city[path.start + 1]):
            search.distance[ends.cities[place]] = 0
        spread(graph, changed, search)
        path.cost = min(NO_WAY, search.distance[cheapest_city(ends, path.finish, search.distance)])
