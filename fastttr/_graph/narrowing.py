"""A tree program cut down to one position, for the many trees that are found in it.

No tree takes a link that is closed, or that costs more than the way round it. The steps that lead
only to such links drop out, and so do those that only such links lead to.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._graph.blocks import run
from fastttr._graph.hands import FIRST_LINK, PositionRecord, link_count
from fastttr._graph.programs import Programs
from fastttr._graph.tree_program import COMPLETE, FIRST_NODE, TreeProgram
from fastttr._runtime.compiler import allocating, inner
from fastttr._runtime.lanes import splat, store
from fastttr._runtime.records import read_only
from fastttr._runtime.vectors import CUT_OFF, LANES

_DEAD, _LIVE, _NEEDED = range(3)


@allocating
def narrowed(programs: Programs, position: PositionRecord, cells: Ints) -> Programs:
    """For a position whose costs fit bytes. It cannot trace routes. `cells` is working memory."""
    trees = programs.trees
    is_open = np.ones(link_count(programs) + len(programs.ends.first_city), np.uint8)
    _close_needless_links(programs, position, cells, is_open)
    states = np.zeros(FIRST_NODE + len(trees.steps), np.uint8)
    _mark_needed(trees, is_open, states)
    runs, steps, count = trees.runs.copy(), trees.steps.copy(), 0
    for i in range(len(runs)):
        runs[i].start = count
        for old in range(trees.runs[i].start, trees.runs[i].stop):
            step, was, traced = steps[count], trees.steps[old], trees.traced_steps[old]
            # A step that is dropped leaves anything at all in its cell.
            step.target, step.free = was.target, was.free * (states[traced.free // LANES] > _DEAD)
            for term in range(runs[i].terms):
                is_needed = states[traced.paid[term] // LANES] == _NEEDED
                step.paid[term] = was.paid[term] * (is_needed & is_open[runs[i].events[term]])
            count += states[FIRST_NODE + old] == _NEEDED
        runs[i].stop = count
    shorter = TreeProgram(trees.cells, read_only(runs), read_only(steps[:count]), trees.steps[:0])
    return Programs(programs.graph, programs.ends, programs.paths, shorter)


@inner
def _close_needless_links(
    programs: Programs, position: PositionRecord, cells: Ints, is_open: Ints
) -> None:
    plan, cities = programs.paths, len(programs.graph.first_arc) - 1
    for link in range(link_count(programs)):
        store(cells, FIRST_LINK + link * LANES, splat(position.links[link]))
    run(plan.shortcuts, 0, cells)
    for first in range(0, cities, LANES):  # Each lane starts at a city of its own.
        for city in range(cities):
            store(cells, plan.cell_bytes + city * LANES, splat(CUT_OFF))
            if first <= city < first + LANES:
                cells[plan.cell_bytes + city * LANES + city - first] = 0
        run(plan.spread, plan.cell_bytes, cells)
        for i in range(len(plan.link_routes)):
            route = programs.graph.routes[plan.link_routes[i].route]
            link = (plan.link_routes[i].cell - FIRST_LINK) // LANES
            if first <= route.city_a < first + LANES:
                way = cells[plan.cell_bytes + route.city_b * LANES + route.city_a - first]
                is_open[link] = way == position.links[link] and way != CUT_OFF


@inner
def _mark_needed(trees: TreeProgram, is_open: Ints, states: Ints) -> None:
    """A step is live if some tree can go on from it, and needed if some tree also leads to it."""
    runs, steps = trees.runs, trees.traced_steps
    states[COMPLETE] = _LIVE
    for i in range(len(runs)):
        for number in range(runs[i].start, runs[i].stop):
            state = states[steps[number].free // LANES]
            for term in range(runs[i].terms):
                state |= states[steps[number].paid[term] // LANES] & is_open[runs[i].events[term]]
            states[FIRST_NODE + number] = state
    states[-1] = _NEEDED
    for i in range(len(runs) - 1, -1, -1):
        for number in range(np.int64(runs[i].stop) - 1, np.int64(runs[i].start) - 1, -1):
            if states[FIRST_NODE + number] == _NEEDED:
                _need(states, steps[number].free)
                for term in range(runs[i].terms):
                    _need(states, steps[number].paid[term] * is_open[runs[i].events[term]])


@inner
def _need(states: Ints, cell: int) -> None:
    states[cell // LANES] = _NEEDED * (states[cell // LANES] > _DEAD)
