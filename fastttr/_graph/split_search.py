"""The cheapest forest of a hand with too many groups for a table, by branch and bound.

Groups are dealt to trees one by one, dearest first. Trees only grow dearer, so a partial split that
already costs as much as the best whole one is dropped. Two trees that meet might as well be one, so
each must keep clear of the others' cities. On a map, that leaves few splits. Where very many
remain, the search gives up.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._graph.hands import MOST_GROUPS, HandRecord, join_group
from fastttr._graph.lane_trees import BY_PROGRAM, TREE, Room, TreeRecord, cost_trees
from fastttr._graph.programs import Programs
from fastttr._graph.weights import Batch
from fastttr._runtime.compiler import allocating, inner
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import NONE, Mask
from fastttr._runtime.records import Record, copy_record, dtype_of, field
from fastttr._runtime.vectors import LANES

GAVE_UP = -1

_AT_ONCE = 4 * LANES
"""The most splits that are costed together. The stack holds this many at each depth, at most."""
_MOST_TREES = 4_000_000
_TREE_STEPS = 10_000
"""A tree counts for more than one against the limit if its program is longer than this."""


class SplitRecord(Record):
    parts: Ints = field(np.uint64, MOST_GROUPS)  # The endpoints of each tree.
    costs: Ints = field(np.int32, MOST_GROUPS)
    part_count: int = field(np.int64)
    dealt: int = field(np.int64)  # How many groups.
    total: int = field(np.int64)


SPLIT = dtype_of(SplitRecord)


@allocating
def search_forest(
    programs: Programs,
    batch: Batch,
    positions: NDArray[Any],
    hand: HandRecord,
    chosen: int,
    room: Room,
    routes: Ints,
    halt: Ints,
) -> int:
    """The cost of a set of a hand's groups, or GAVE_UP. `routes` has one row to mark, or none."""
    groups, count, index = np.empty(MOST_GROUPS, np.uint64), 0, hand.position
    for group in range(hand.group_count):
        if chosen >> group & 1:
            count = join_group(groups, count, hand.groups[group], positions[index].areas)
    splits = np.empty((count + 2) * _AT_ONCE + 1, SPLIT)
    return _search(programs, batch, positions, index, groups[:count], splits, room, routes, halt)


@allocating
def _search(
    programs: Programs,
    batch: Batch,
    positions: NDArray[Any],
    index: int,
    groups: Ints,
    splits: NDArray[Any],
    room: Room,
    routes: Ints,
    halt: Ints,
) -> int:
    count, no_routes, trees = len(groups), routes[:0], np.empty(_AT_ONCE, TREE)
    children, best, stack = splits[:_AT_ONCE], splits[_AT_ONCE], splits[_AT_ONCE + 1 :]

    _ask_for_each_and_all(groups, index, trees)
    cost_trees(programs, batch, positions, trees[: count + 1], room, no_routes, halt)
    _start(groups, trees, best)
    stack[0].part_count = stack[0].dealt = stack[0].total = 0
    size, budget = min(count, 1), _MOST_TREES // max(1, len(programs.trees.steps) // _TREE_STEPS)
    while size > 0:
        if budget < 0 or halted(halt):
            return GAVE_UP
        asked = 0
        while size > 0 and asked + stack[size - 1].part_count < _AT_ONCE:
            size -= 1
            if stack[size].total < best.total:
                asked = _deal_next(groups, stack[size], index, children, trees, asked)
        cost_trees(programs, batch, positions, trees[:asked], room, no_routes, halt)
        budget -= asked
        for i in range(asked - 1, -1, -1):  # The deepest go on top.
            size = _keep(children[i], trees[i], count, best, stack, size)

    if len(routes):
        for part in range(best.part_count):
            _ask(trees[part], index, best.parts[part], 0)
        cost_trees(programs, batch, positions, trees[: best.part_count], room, routes, halt)
    return int(best.total)


@inner
def _ask(tree: TreeRecord, position: int, endpoints: Mask, part: int) -> None:
    tree.endpoints, tree.avoided = endpoints, NONE
    tree.position, tree.method, tree.tag = position, BY_PROGRAM, part


@inner
def _ask_for_each_and_all(groups: Ints, position: int, trees: NDArray[Any]) -> None:
    everything = NONE
    for group in range(len(groups)):
        everything |= groups[group]
        _ask(trees[group], position, groups[group], group)
    _ask(trees[len(groups)], position, everything, 0)


@inner
def _start(groups: Ints, trees: NDArray[Any], best: SplitRecord) -> None:
    """Sort the groups, and begin with the cheaper of a tree for each and one tree for all."""
    count = len(groups)
    best.part_count, best.total = count, 0
    for group in range(count):
        place = 0
        for other in range(count):
            place += (trees[other].cost, other) > (trees[group].cost, group)
        groups[place] = best.parts[place] = trees[group].endpoints
        best.total += trees[group].cost
    if trees[count].cost < best.total:
        best.parts[0], best.part_count, best.total = trees[count].endpoints, 1, trees[count].cost


@inner
def _deal_next(
    groups: Ints,
    split: SplitRecord,
    position: int,
    children: NDArray[Any],
    trees: NDArray[Any],
    asked: int,
) -> int:
    """Try the next group in each of a split's trees, and in a new one."""
    split.parts[split.part_count], split.costs[split.part_count] = NONE, 0
    dealt = NONE
    for part in range(split.part_count):
        dealt |= split.parts[part]
    for part in range(split.part_count + 1):
        child = children[asked + part]
        copy_record(child, split)
        child.parts[part] |= groups[split.dealt]
        child.part_count, child.dealt = max(split.part_count, part + 1), split.dealt + 1
        _ask(trees[asked + part], position, child.parts[part], part)
        trees[asked + part].avoided = dealt & ~child.parts[part]
    return int(asked + split.part_count + 1)


@inner
def _keep(
    split: SplitRecord,
    tree: TreeRecord,
    groups: int,
    best: SplitRecord,
    stack: NDArray[Any],
    size: int,
) -> int:
    """Give a split its new tree's cost, and keep it if it may be the best. Returns the size."""
    split.total += tree.cost - split.costs[tree.tag]
    split.costs[tree.tag] = tree.cost
    if split.total >= best.total:
        return size
    if split.dealt == groups:
        copy_record(best, split)
        return size
    copy_record(stack[size], split)
    return size + 1
