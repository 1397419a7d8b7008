"""The best splits of 16 hands at once, one in each lane, with bounds for the unknown trees.

The hands have the same number of groups. Each set of groups has four cells of words: what one tree
for it costs at most and at least, and the same for its best split among trees.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_GROUPS
from fastttr._graph.forests import NO_TREE
from fastttr._graph.hands import HandRecord, PositionRecord
from fastttr._runtime.compiler import allocating, inlined, inner
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import bit_count, lowest_bit, without_lowest
from fastttr._runtime.lanes import (
    WORD_LANES,
    Lanes,
    least,
    least_words,
    lesser_words,
    load,
    load_word,
    minus_words,
    most_words,
    new_cells,
    plus_words,
    splat,
    splat_word,
    store,
    store_word,
    where_less,
)
from fastttr._runtime.vectors import CUT_OFF, LANES

UNKNOWN, ASKED_FOR, USELESS = -1, -2, -3
"""In place of a tree's cost. No cheapest forest needs a useless tree."""

TREE_AT_MOST, TREE_AT_LEAST, FOREST_AT_MOST, FOREST_AT_LEAST = range(0, 4 * LANES, LANES)
_SET = 4 * LANES

_MOST_SLOTS = 16
"""A group with more endpoints than this gives no bound by its distances."""

# Before the sets come the distances. Each group has slots for its endpoints, and each slot has a
# cell for each group: the way from that endpoint to the group's nearest city.
_SLOT = (MAX_GROUPS + 1) * LANES  # One over, lest they fall on the same lines of the cache.
_GROUP = (_MOST_SLOTS + 1) * _SLOT
# They are copied from a row for each lane and group, in which `NONE` of the endpoints comes last.
_ROW = 2 * LANES
_LANE = (MAX_GROUPS + 1) * _ROW
_FIRST_ROW = MAX_GROUPS * _GROUP
_SLOT_COUNTS = _FIRST_ROW + WORD_LANES * _LANE
_FIRST_SET = _SLOT_COUNTS + LANES


@allocating
def new_split_cells(groups: int) -> Ints:
    return new_cells(_FIRST_SET + (_SET << groups))


@inlined
def cell_of(groups: int, kind: int) -> int:
    return _FIRST_SET + groups * _SET + kind


@inlined
def cost_in(cells: Ints, groups: int, kind: int, lane: int) -> int:
    return int(load_word(cells, cell_of(groups, kind), lane))


@inner
def clear_trees(cells: Ints, group_count: int) -> None:
    """A lane that is given no trees then asks for none."""
    for groups in range(1 << group_count):
        store(cells, cell_of(groups, TREE_AT_MOST), splat(0))


@inner
def split_known(cells: Ints, group_count: int, halt: Ints) -> None:
    """Fill FOREST_AT_MOST. TREE_AT_MOST has each tree's cost, or what stands in its place."""
    _split(cells, group_count, TREE_AT_MOST, FOREST_AT_MOST, halt)


@inner
def has_unknown_trees(cells: Ints, group_count: int) -> bool:
    lanes = 0
    for groups in range(1 << group_count):
        known = load(cells, cell_of(groups, TREE_AT_MOST))
        lanes |= lesser_words(known, splat(0)) & lesser_words(splat_word(USELESS), known)
    return lanes != 0


@inner
def split_bounded(
    cells: Ints, positions: NDArray[Any], hands: NDArray[Any], lanes: Ints, halt: Ints
) -> None:
    """Fill TREE_AT_LEAST and FOREST_AT_LEAST, for the hands that `lanes` lists."""
    count = hands[lanes[0]].group_count
    for lane in range(len(lanes)):
        hand = hands[lanes[lane]]
        _find_nearest(cells, positions[hand.position], hand, _FIRST_ROW + lane * _LANE)
    for group in range(count):
        _fill_slots(cells, hands, lanes, group)
    _bound_from_above(cells, count)
    _bound_from_below(cells, count)
    _split(cells, count, TREE_AT_LEAST, FOREST_AT_LEAST, halt)


@inlined
def in_doubt(cells: Ints, whole: int) -> int:
    """A bit for each lane in which an unknown tree might give a set a better split."""
    at_least = load(cells, cell_of(whole, FOREST_AT_LEAST))
    return int(lesser_words(at_least, load(cells, cell_of(whole, FOREST_AT_MOST))))


@inlined
def might_help(cells: Ints, part: int, whole: int) -> int:
    """The same, for the tree of one part."""
    tree = load(cells, cell_of(part, TREE_AT_LEAST))
    split = plus_words(tree, load(cells, cell_of(whole ^ part, FOREST_AT_LEAST)))
    return int(lesser_words(split, load(cells, cell_of(whole, FOREST_AT_MOST))))


@inner
def first_part(cells: Ints, groups: int, lane: int) -> int:
    """The tree with the lowest group, in a best split of known trees."""
    best, others = cost_in(cells, groups, FOREST_AT_MOST, lane), groups & (groups - 1)
    rest = 0
    while rest != others:
        tree = min(cost_in(cells, groups ^ rest, TREE_AT_MOST, lane), NO_TREE)
        if tree + cost_in(cells, rest, FOREST_AT_MOST, lane) == best:
            break
        rest = (rest - others) & others
    return groups ^ rest


@inlined
def _find_nearest(cells: Ints, position: PositionRecord, hand: HandRecord, first_row: int) -> None:
    for group in range(hand.group_count):
        # A tree is not sure to pass through any one city of an area.
        nearest, cities = splat(CUT_OFF), hand.groups[np.uint64(group)] & ~position.areas
        while cities:
            nearest = least(nearest, load(position.distances[:], lowest_bit(cities) * LANES))
            cities = without_lowest(cities)
        store(cells, first_row + group * _ROW, nearest)
        cells[np.uint64(first_row + group * _ROW + LANES)] = 0


@inlined
def _fill_slots(cells: Ints, hands: NDArray[Any], lanes: Ints, group: int) -> None:
    count, slots = hands[lanes[0]].group_count, 0
    for lane in range(len(lanes)):
        slots = max(slots, bit_count(hands[lanes[lane]].groups[group]))
    cells[_SLOT_COUNTS + group] = slots
    for lane in range(len(lanes) if slots <= _MOST_SLOTS else 0):
        left = hands[lanes[lane]].groups[group]
        for slot in range(slots):
            way = _FIRST_ROW + lane * _LANE + lowest_bit(left)
            first, left = group * _GROUP + slot * _SLOT, without_lowest(left)
            for other in range(count):
                store_word(cells, first + other * LANES, lane, cells[np.uint64(way + other * _ROW)])


@inner
def _bound_from_above(cells: Ints, count: int) -> None:
    """A tree grows into one for a further group, by a path from each of that group's endpoints."""
    everything = (1 << count) - 1
    store(cells, cell_of(0, TREE_AT_LEAST), splat(0))
    for groups in range(everything, 0, -1):
        known = load(cells, cell_of(groups, TREE_AT_MOST))
        bound = most_words(known, splat(0))
        left = everything ^ groups if lesser_words(known, splat(0)) else 0
        while left:
            larger = load(cells, cell_of(groups | left & -left, TREE_AT_LEAST))
            bound = most_words(bound, minus_words(larger, _paths(cells, lowest_bit(left), groups)))
            left &= left - 1
        store(cells, cell_of(groups, TREE_AT_LEAST), bound)


@inlined
def _paths(cells: Ints, group: int, tree: int) -> Lanes:
    """What it takes at most to join a group to a tree; NO_TREE if that is not known."""
    slots, total = cells[_SLOT_COUNTS + group], splat(0)
    if slots > _MOST_SLOTS:
        return splat_word(NO_TREE)
    for slot in range(slots):
        first, nearest, left = group * _GROUP + slot * _SLOT, splat_word(CUT_OFF), tree
        while left:
            nearest = least_words(nearest, load(cells, first + lowest_bit(left) * LANES))
            left &= left - 1
        total = plus_words(total, nearest)
    return where_less(total, splat_word(CUT_OFF), total, splat_word(NO_TREE))


@inner
def _bound_from_below(cells: Ints, count: int) -> None:
    """A tree costs at least as much as any part of it."""
    for group in range(count):
        for groups in range(1 << count):
            part = load(cells, cell_of(groups & ~(1 << group), TREE_AT_LEAST))
            cell = cell_of(groups, TREE_AT_LEAST)
            store(cells, cell, most_words(load(cells, cell), part))
    for groups in range(1 << count):
        cell, known = cell_of(groups, TREE_AT_LEAST), load(cells, cell_of(groups, TREE_AT_MOST))
        bound = where_less(known, splat_word(USELESS + 1), splat_word(NO_TREE), load(cells, cell))
        store(cells, cell, bound)


@inner
def _split(cells: Ints, count: int, trees: int, forests: int, halt: Ints) -> None:
    """The first part holds the lowest group, so that each split is met once."""
    no_tree = splat_word(NO_TREE)
    store(cells, cell_of(0, forests), splat(0))
    for groups in range(1, 1 << count):
        if halted(halt):
            return
        best = least_words(load(cells, cell_of(groups, trees)), no_tree)
        rest = others = groups & (groups - 1)
        while rest:
            tree = least_words(load(cells, cell_of(groups ^ rest, trees)), no_tree)
            best = least_words(best, plus_words(tree, load(cells, cell_of(rest, forests))))
            rest = (rest - 1) & others
        store(cells, cell_of(groups, forests), best)
