"""The cheapest tree for each of many sets of endpoints, each in its own position and lane.

A few endpoints are quickest by Dreyfus-Wagner over the path program. Any number take one run of
the tree program. A tree that is too dear for a byte takes it again, in lanes of words.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._graph.dijkstra import end_count
from fastttr._graph.elimination import NO_PATH_CELL
from fastttr._graph.ends import NOWHERE
from fastttr._graph.forests import NO_TREE
from fastttr._graph.hands import FIRST_LINK, link_count
from fastttr._graph.lane_draws import fill_table, meet, table_bytes
from fastttr._graph.programs import Programs
from fastttr._graph.tree_program import COMPLETE, DEAD_END, FIRST_NODE, MAX_LINKS, MOST_TERMS
from fastttr._graph.weights import CLOSED, Batch, weigh_row
from fastttr._runtime.compiler import allocating, inlined, inner, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import NONE, Mask, lowest_bit, without_lowest
from fastttr._runtime.lanes import (
    TILE,
    WORD_LANES,
    Lanes,
    columns_to_cells,
    least,
    least_words,
    load,
    load_pair,
    load_word,
    most,
    new_cells,
    plus,
    plus_words,
    splat,
    store,
    store_word,
)
from fastttr._runtime.records import Record, dtype_of, field
from fastttr._runtime.vectors import CUT_OFF, LANES

FEW_ENDPOINTS = 4
BY_TABLE, BY_PROGRAM, IN_WORDS, ANSWERED = range(4)


class TreeRecord(Record):
    endpoints: Mask = field(np.uint64)
    # Cities that the tree may not pass through; areas among them are ignored. Not for BY_TABLE.
    avoided: Mask = field(np.uint64)
    position: int = field(np.int32)
    cost: int = field(np.int32)  # The answer; NO_TREE if the endpoints cannot be joined.
    method: int = field(np.int32)  # BY_TABLE, only for FEW_ENDPOINTS, or BY_PROGRAM; then ANSWERED.
    tag: int = field(np.int32)  # For whoever asks. When routes are wanted, it is their row.


TREE = dtype_of(TreeRecord)


class Room(NamedTuple):
    """The working memory of the lanes."""

    inputs: Ints
    """The path program's cells and table. The tree program's events start at FIRST_LINK too."""
    cells: Ints
    """The tree program's."""
    link_rows: Ints
    """Each lane's links, before they are turned into cells."""
    lanes: Ints
    """The TREE that each lane works on."""
    weights: Ints


@allocating
def new_room(programs: Programs, tracing: bool) -> Room:
    width = (len(programs.graph.first_arc) - 1) * LANES
    cells = FIRST_NODE + len(programs.trees.steps) if tracing else programs.trees.cells
    spare = TILE + end_count(programs.ends) - programs.ends.first_area
    return Room(
        new_cells(table_bytes(programs.paths, FEW_ENDPOINTS, width) + spare * LANES),
        new_cells(cells * LANES),
        new_cells(LANES * MAX_LINKS),
        np.empty(LANES, np.int64),
        np.empty(len(programs.graph.routes), np.int64),
    )


@allocating
def cost_trees(
    programs: Programs,
    batch: Batch,
    positions: NDArray[Any],
    trees: NDArray[Any],
    room: Room,
    routes: Ints,
    halt: Ints,
) -> None:
    """Answer TREE records. Unless `routes` is empty, mark there the routes of those BY_PROGRAM."""
    steps = programs.trees.traced_steps if len(routes) else programs.trees.steps
    answer = steps[-1].target
    for method in range(ANSWERED):
        in_words = method == IN_WORDS
        count, capacity = 0, WORD_LANES if in_words else LANES
        for i in range(len(trees)):
            room.lanes[count] = i
            count += trees[i].method == method
            if count == 0 or (count < capacity and i < len(trees) - 1):
                continue
            if halted(halt):
                return
            lanes, count = room.lanes[:count], 0
            if in_words:
                _load_words(programs, batch, positions, trees, lanes, room)
            else:
                _load_links(programs, positions, trees, lanes, room)
            if method == BY_TABLE:
                store(room.cells, answer, _by_table(programs, positions, trees, lanes, room))
            else:
                if _mark_ends(programs, positions, trees, lanes, room, in_words, True):
                    _close_links_at_marks(programs, room.inputs)
                _mark_ends(programs, positions, trees, lanes, room, in_words, False)
                _run_program(programs.trees.runs, steps, room, in_words)
            for lane in range(len(lanes)):
                tree = trees[lanes[lane]]
                _read_answer(room.cells, answer, lane, batch.fits_bytes, tree)
                if len(routes) and tree.method == ANSWERED and tree.cost < NO_TREE:
                    row = positions[tree.position].row
                    _trace(programs, batch, row, room, lane, in_words, routes[tree.tag])


@inner
def _load_links(
    programs: Programs, positions: NDArray[Any], trees: NDArray[Any], lanes: Ints, room: Room
) -> None:
    links = link_count(programs)
    stride = -(-links // LANES) * LANES
    for lane in range(len(lanes)):
        costs = positions[trees[lanes[lane]].position].links[:]
        for link in range(0, links, LANES):
            store(room.link_rows, lane * stride + link, load(costs, link))
    store(room.inputs, NO_PATH_CELL, splat(CUT_OFF))
    for link in range(0, links, TILE):
        columns_to_cells(room.link_rows, link, stride, room.inputs, FIRST_LINK + link * LANES)


@separate
@inner
def _load_words(
    programs: Programs,
    batch: Batch,
    positions: NDArray[Any],
    trees: NDArray[Any],
    lanes: Ints,
    room: Room,
) -> None:
    link_routes = programs.paths.link_routes
    for lane in range(len(lanes)):
        weigh_row(programs.graph, batch, positions[trees[lanes[lane]].position].row, room.weights)
        cheapest = NO_TREE
        for i in range(len(link_routes)):
            if i > 0 and link_routes[i].cell != link_routes[i - 1].cell:
                cheapest = NO_TREE
            if room.weights[link_routes[i].route] != CLOSED:
                cheapest = min(cheapest, room.weights[link_routes[i].route])
            store_word(room.inputs, link_routes[i].cell, lane, cheapest)


@inner
def _mark_ends(
    programs: Programs,
    positions: NDArray[Any],
    trees: NDArray[Any],
    lanes: Ints,
    room: Room,
    in_words: bool,
    avoided: bool,
) -> bool:
    """Give each lane's endpoints, or those it avoids, an infinite weight. False if none are."""
    marked = NONE
    first_end = FIRST_LINK + link_count(programs) * LANES
    for end in range(end_count(programs.ends)):
        store(room.inputs, first_end + end * LANES, splat(0))
    for lane in range(len(lanes)):
        tree = trees[lanes[lane]]
        position, left = positions[tree.position], tree.avoided if avoided else tree.endpoints
        marked |= left
        while left:
            cell = first_end + position.ends[lowest_bit(left)] * LANES
            if in_words:
                store_word(room.inputs, cell, lane, NO_TREE)
            else:
                room.inputs[np.uint64(cell + lane)] = CUT_OFF
            left = without_lowest(left)
    return bool(marked)


@inner
def _close_links_at_marks(programs: Programs, inputs: Ints) -> None:
    first_city, link_routes = FIRST_LINK + link_count(programs) * LANES, programs.paths.link_routes
    for i in range(len(link_routes)):
        route, cell = programs.graph.routes[link_routes[i].route], link_routes[i].cell
        at_a = load(inputs, first_city + route.city_a * LANES)
        at_b = load(inputs, first_city + route.city_b * LANES)
        store(inputs, cell, most(load(inputs, cell), most(at_a, at_b)))  # Right for words too.


@inner
def _by_table(
    programs: Programs, positions: NDArray[Any], trees: NDArray[Any], lanes: Ints, room: Room
) -> Lanes:
    plan, width = programs.paths, (len(programs.graph.first_arc) - 1) * LANES
    wanted = room.link_rows[: FEW_ENDPOINTS * LANES]  # The links are in their cells by now.
    for endpoint in range(FEW_ENDPOINTS):
        store(wanted, endpoint * LANES, splat(NOWHERE))
    for lane in range(len(lanes)):
        position, left = positions[trees[lanes[lane]].position], trees[lanes[lane]].endpoints
        place = np.uint64(lane)
        while left:
            wanted[place] = position.ends[lowest_bit(left)]
            place, left = place + np.uint64(LANES), without_lowest(left)
    fill_table(plan, programs.ends, room.inputs, wanted, width)
    root = 1 << (FEW_ENDPOINTS - 1)
    return meet(room.inputs[plan.cell_bytes :], (root - 1) * width, root * width, width)


@inner
def _run_program(runs: NDArray[Any], steps: NDArray[Any], room: Room, in_words: bool) -> None:
    store(room.cells, COMPLETE * LANES, splat(0))
    store(room.cells, DEAD_END * LANES, splat(CUT_OFF))
    if in_words:
        for lane in range(WORD_LANES):
            store_word(room.cells, DEAD_END * LANES, lane, NO_TREE)
    for i in range(len(runs)):
        # With constant arguments, each call becomes a loop of its own with no branch in it.
        if in_words:
            _one_run(runs[i], steps, room, runs[i].terms, True)
        elif runs[i].terms == 1:
            _one_run(runs[i], steps, room, 1, False)
        elif runs[i].terms == 2:
            _one_run(runs[i], steps, room, 2, False)
        else:
            _one_run(runs[i], steps, room, MOST_TERMS, False)


@inlined
def _one_run(run: Any, steps: NDArray[Any], room: Room, terms: int, in_words: bool) -> None:
    cells = room.cells
    first, second, third = _weight(room, run, 0), _weight(room, run, 1), _weight(room, run, 2)
    for i in range(np.uint64(run.start), np.uint64(run.stop)):
        # A run waits on its loads, so it reads a step's fields two at a time.
        (target, free), paid = load_pair(steps, i, 0), load_pair(steps, i, 2)
        best = _cheaper(load(cells, free), load(cells, paid[0]), first, in_words)
        if terms > 1:
            best = _cheaper(best, load(cells, paid[1]), second, in_words)
        if terms > 2:
            best = _cheaper(best, load(cells, steps[i].paid[2]), third, in_words)
        store(cells, target, best)


@inlined
def _weight(room: Room, run: Any, term: int) -> Lanes:
    return load(room.inputs, FIRST_LINK + run.events[term] * LANES)


@inlined
def _cheaper(free: Lanes, paid: Lanes, weight: Lanes, in_words: bool) -> Lanes:
    if in_words:
        return least_words(free, plus_words(paid, weight))
    return least(free, plus(paid, weight))


@inlined
def _value(cells: Ints, cell: int, lane: int, in_words: bool) -> int:
    return int(
        load_word(cells, cell, lane) if in_words else np.int64(cells[np.uint64(cell + lane)])
    )


@inner
def _read_answer(cells: Ints, answer: int, lane: int, fits_bytes: bool, tree: TreeRecord) -> None:
    tree.cost = _value(cells, answer, lane, tree.method == IN_WORDS)
    if tree.method == IN_WORDS or tree.cost != CUT_OFF:
        tree.method = ANSWERED
    else:
        tree.cost, tree.method = NO_TREE, ANSWERED if fits_bytes else IN_WORDS


@separate
@inner
def _trace(
    programs: Programs, batch: Batch, row: int, room: Room, lane: int, in_words: bool, routes: Ints
) -> None:
    """Follow a lane's costs back from the answer, through the cells of `traced_steps`."""
    weigh_row(programs.graph, batch, row, room.weights)
    runs, steps = programs.trees.runs, programs.trees.traced_steps
    cell, run = int(steps[-1].target), len(runs) - 1
    while cell >= FIRST_NODE * LANES:
        number = cell // LANES - FIRST_NODE
        while runs[run].start > number:
            run -= 1
        step, cost = steps[number], _value(room.cells, cell, lane, in_words)
        cell, term = int(step.free), -1
        found = _value(room.cells, cell, lane, in_words)
        while found != cost and term + 1 < runs[run].terms:
            term += 1
            cell, event = int(step.paid[term]), FIRST_LINK + runs[run].events[term] * LANES
            found = _value(room.cells, cell, lane, in_words)
            found += _value(room.inputs, event, lane, in_words)
        if term >= 0 and runs[run].events[term] < link_count(programs):
            _mark_cheapest(programs, runs[run].events[term], room.weights, routes)


@inner
def _mark_cheapest(programs: Programs, link: int, weights: Ints, routes: Ints) -> None:
    """Among a link's parallel routes, unless the player owns one."""
    link_routes, cell = programs.paths.link_routes, FIRST_LINK + link * LANES
    best = CLOSED
    for i in range(link, len(link_routes)):
        route = int(link_routes[i].route)
        if link_routes[i].cell > cell:
            break
        is_open = link_routes[i].cell == cell and weights[route] != CLOSED
        if is_open and (best == CLOSED or weights[route] < weights[best]):
            best = route
    routes[best] = weights[best] > 0
