"""The cheapest forests of some hands: the best ways to split their groups among trees.

A table has an entry for each set of a hand's groups. Most of their trees are never needed, so they
are found lazily. A tree costs at least as much as any part of it, which bounds the unknown ones.
If the best split under those bounds has only known trees, it is the answer. If not, its trees are
found, and the splits are worked out again.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_GROUPS
from fastttr._graph.forests import NO_TREE
from fastttr._graph.hands import HandRecord, groups_of
from fastttr._graph.lane_trees import BY_PROGRAM, BY_TABLE, FEW_ENDPOINTS, Room, cost_trees
from fastttr._graph.programs import Programs
from fastttr._graph.weights import Batch
from fastttr._runtime.compiler import allocating, hot, inlined, inner, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import NONE, Mask, bit_count, lowest_bit
from fastttr._runtime.records import Record, dtype_of, field
from fastttr._runtime.vectors import LANES

# A rank orders splits in one comparison: by cost, then by unknown trees, then by the first part.
_UNKNOWN_TREE = 1 << MAX_GROUPS
_COST_SHIFT = MAX_GROUPS + MAX_GROUPS.bit_length()
_PART_BITS = _UNKNOWN_TREE - 1
_UNKNOWN_BITS = (1 << _COST_SHIFT) - _UNKNOWN_TREE
_NO_SPLIT = NO_TREE << _COST_SHIFT

_LAZY_ROUNDS = 8
"""After these, all the trees that are still unknown are found at once."""


class SetRecord(Record):
    endpoints: Mask = field(np.uint64)
    tree: int = field(np.int64)  # The rank of one tree for the whole set.
    forest: int = field(np.int64)  # The rank of its best split.
    bound: int = field(np.int32)  # That tree costs at least this.
    first_part: int = field(np.uint16)  # Of its best split.
    state: int = field(np.uint8)


SET = dtype_of(SetRecord)
_UNKNOWN, _KNOWN, _USELESS = range(3)


@inlined
def forest_cost(hand: HandRecord, sets: NDArray[Any], groups: int) -> int:
    return int(sets[hand.first_set + groups].forest >> _COST_SHIFT)


@allocating
def split_hands(
    programs: Programs,
    batch: Batch,
    hands: NDArray[Any],
    sets: NDArray[Any],
    trees: NDArray[Any],
    room: Room,
    routes: Ints,
    halt: Ints,
) -> None:
    """Solve the hands that are not solved yet, for every subset of their draws.

    Each has its own stretch of `sets`, and `trees` is at least as long as those. `routes` is
    only looked at: unless it is empty, the routes of the best splits will be asked for.
    """
    # One run of the program can find few trees at once. That may break a tie between splits
    # another way, and a row's routes must not depend on its batch.
    all_at_once = len(sets) <= LANES and not len(routes)
    asked, no_routes = 0, routes[:0]
    for i in range(len(hands)):
        if not hands[i].is_solved:
            own = sets[hands[i].first_set :]
            _list_sets(hands[i], own)
            asked = _ask_first(hands, i, own, all_at_once, trees, asked)
    rounds = 0
    while not halted(halt):
        cost_trees(programs, batch, hands, trees[:asked], room, no_routes, halt)
        for i in range(asked):
            sets[trees[i].tag].bound = trees[i].cost
        asked, rounds = 0, rounds + 1
        for i in range(len(hands)):
            if not hands[i].is_solved and not halted(halt):
                own, before = sets[hands[i].first_set :], asked
                _rank_splits(hands[i], own)
                asked = _ask_for_best_splits(hands, i, own, trees, asked)
                hands[i].is_solved = asked == before
                if rounds >= _LAZY_ROUNDS and asked > before:
                    asked = _ask_first(hands, i, own, True, trees, asked)
        if asked == 0:
            return


@inner
def _list_sets(hand: HandRecord, sets: NDArray[Any]) -> None:
    """A tree is useless if it takes a drawn ticket but leaves a held group with a city of it."""
    held, all_held = NONE, (1 << hand.held_count) - 1
    for group in range(hand.held_count):
        held |= hand.groups[group] & ~hand.areas
    sets[0].endpoints, sets[0].bound, sets[0].state = NONE, 0, _KNOWN
    sets[0].forest = 0
    for groups in range(1, 1 << hand.group_count):
        entry = sets[np.uint64(groups)]
        rest = sets[np.uint64(groups & (groups - 1))]
        entry.endpoints = rest.endpoints | hand.groups[np.uint64(lowest_bit(groups))]
        is_useless = entry.endpoints & held & ~sets[np.uint64(groups & all_held)].endpoints != NONE
        entry.bound, entry.state = 0, _USELESS if is_useless else _UNKNOWN


@inner
def _ask_first(
    hands: NDArray[Any],
    index: int,
    sets: NDArray[Any],
    everything: bool,
    trees: NDArray[Any],
    asked: int,
) -> int:
    """Ask for the trees that are quick to find, and for one tree of each whole hand."""
    all_held = (1 << hands[index].held_count) - 1
    for groups in range(1, 1 << hands[index].group_count):
        entry = sets[np.uint64(groups)]
        is_quick = bit_count(entry.endpoints) <= FEW_ENDPOINTS
        is_wanted = is_quick | everything | (groups & all_held == all_held)
        if is_wanted & (entry.state == _UNKNOWN):
            method = BY_TABLE if is_quick and not everything else BY_PROGRAM
            asked = _ask(hands, index, entry, groups, method, trees, asked)
    return asked


@inlined
def _ask(
    hands: NDArray[Any],
    index: int,
    entry: SetRecord,
    groups: int,
    method: int,
    trees: NDArray[Any],
    asked: int,
) -> int:
    tree = trees[np.uint64(asked)]
    tree.endpoints, tree.hand, tree.method = entry.endpoints, index, method
    tree.avoided, tree.tag = NONE, hands[index].first_set + groups
    entry.state = _KNOWN  # It will be, before the splits are ranked again.
    return asked + 1


@hot
@separate
@inner
def _rank_splits(hand: HandRecord, sets: NDArray[Any]) -> None:
    all_held = (1 << hand.held_count) - 1
    for groups in range(1, 1 << hand.group_count):
        entry = sets[np.uint64(groups)]
        left = 0 if entry.state == _KNOWN else groups
        while left:
            entry.bound = max(entry.bound, sets[np.uint64(groups ^ (left & -left))].bound)
            left &= left - 1
        if entry.state == _USELESS:
            entry.tree = entry.forest = _NO_SPLIT
            continue
        entry.tree = np.int64(entry.bound) << _COST_SHIFT | groups
        entry.tree += _UNKNOWN_TREE if entry.state == _UNKNOWN else 0
        if groups & all_held & 1 and groups & all_held != all_held:
            continue  # With the first group but not the whole hand, it is never a split's rest.
        # The first part holds the lowest group, so that each split is met once.
        best, others = entry.tree, groups & (groups - 1)
        rest = others
        while rest:
            best = min(best, sets[np.uint64(groups ^ rest)].tree + sets[np.uint64(rest)].forest)
            rest = (rest - 1) & others
        entry.first_part, entry.forest = best & _PART_BITS, best & ~_PART_BITS


@inner
def _ask_for_best_splits(
    hands: NDArray[Any], index: int, sets: NDArray[Any], trees: NDArray[Any], asked: int
) -> int:
    hand = hands[index]
    for drawn in range(1 << (hand.group_count - hand.held_count)):
        groups = ((drawn + 1) << hand.held_count) - 1
        while sets[groups].forest & _UNKNOWN_BITS:
            part = int(sets[groups].first_part)
            if sets[part].state == _UNKNOWN:
                asked = _ask(hands, index, sets[part], part, BY_PROGRAM, trees, asked)
            groups ^= part
    return asked


@inner
def ask_for_forest(
    hands: NDArray[Any], index: int, sets: NDArray[Any], trees: NDArray[Any], asked: int
) -> int:
    """Ask again for the trees of a solved hand's held groups, to trace them."""
    own, groups = sets[hands[index].first_set :], groups_of(hands[index], 0)
    while groups:
        part = int(own[groups].first_part)
        asked = _ask(hands, index, own[part], part, BY_PROGRAM, trees, asked)
        groups ^= part
    return asked
