"""The cheapest forests of some hands: the best ways to split their groups among trees.

Most sets of groups never need their tree. The first round finds the trees that are quick, and one
for each whole hand. Those bound the rest. The second round finds every tree that could still give
a better split, and then the best splits of known trees are the answers.

A *node* is a subset of a draw. It has the cost of one tree for it with each set of the held groups.
Draws in one position share their nodes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_DRAW, MAX_GROUPS, UNREACHABLE
from fastttr._graph.hands import HandRecord, PositionRecord, groups_of
from fastttr._graph.lane_trees import (
    BY_PROGRAM,
    BY_TABLE,
    FEW_ENDPOINTS,
    TREE,
    Room,
    TreeRecord,
    cost_trees,
)
from fastttr._graph.programs import Programs
from fastttr._graph.split_lanes import (
    ASKED_FOR,
    FOREST_AT_MOST,
    TREE_AT_MOST,
    UNKNOWN,
    USELESS,
    cell_of,
    clear_trees,
    cost_in,
    first_part,
    has_unknown_trees,
    in_doubt,
    might_help,
    new_split_cells,
    split_bounded,
    split_known,
)
from fastttr._graph.weights import Batch
from fastttr._runtime.compiler import allocating, inlined, inner
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import MASK_BITS, NONE, Mask, bit_count, lowest_bit, without_lowest
from fastttr._runtime.lanes import WORD_LANES, store_word
from fastttr._runtime.records import Record, dtype_of, field
from fastttr._runtime.vectors import CUT_OFF

MOST_SETS = 2 << MAX_GROUPS
"""Of all the hands that are split together."""
_NO_NODE = -1
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
"""The multiplier of Fibonacci hashing."""
_SHAPES = (MAX_GROUPS + 1) * (MAX_DRAW + 1)
_COSTS, _KEYS = range(2)


class SlotRecord(Record):
    endpoints: Mask = field(np.uint64)
    node: int = field(np.int64)


_SLOT = dtype_of(SlotRecord)


class Nodes(NamedTuple):
    costs: Ints
    """A node is the place of its first cost here."""
    slots: NDArray[Any]
    """A hash table of the nodes by their endpoints. It is empty unless they are shared."""
    used: Ints
    """How many costs and how many slots."""


@allocating
def new_nodes(costs: int, slots: int) -> Nodes:
    """`slots` is 0 or a power of two."""
    nodes = Nodes(np.empty(costs, np.int32), np.empty(slots, _SLOT), np.empty(2, np.int64))
    forget_nodes(nodes)
    return nodes


@inner
def forget_nodes(nodes: Nodes) -> None:
    nodes.used[_COSTS] = nodes.used[_KEYS] = 0
    for slot in range(len(nodes.slots)):
        nodes.slots[slot].node = _NO_NODE


@inlined
def fits_table(position: PositionRecord, hand: HandRecord) -> bool:
    return bool(hand.group_count <= MAX_GROUPS and position.endpoint_count <= MASK_BITS)


@allocating
def split_hands(
    programs: Programs,
    batch: Batch,
    positions: NDArray[Any],
    hands: NDArray[Any],
    nodes: Nodes,
    all_at_once: bool,
    room: Room,
    costs: Ints,
    routes: Ints,
    halt: Ints,
) -> int:
    """Fill the rows of `costs` and `routes` for the first hands, as far as they fit the table.

    Returns how many it has passed, or 0 if the nodes are full. With `all_at_once` it finds every
    tree, and needs no distances.
    """
    count, sets, subsets, widest = _measure(positions, hands)
    trees, hand_nodes = np.empty(sets, TREE), np.empty(subsets, np.int32)
    unions, cells = np.empty(2 << widest, np.uint64), new_split_cells(widest)
    count, asked = _list_nodes(
        positions, hands[:count], nodes, all_at_once, unions, hand_nodes, trees
    )
    waiting = _by_shape(positions, hands[:count])
    parts = np.empty(len(waiting) * costs.shape[1] * widest if len(routes) else 0, TREE)
    traced, is_last = 0, all_at_once
    while len(waiting) and not halted(halt):
        cost_trees(programs, batch, positions, trees[:asked], room, routes[:0], halt)
        for i in range(asked):
            nodes.costs[trees[i].tag] = trees[i].cost
        asked = first = unsolved = 0
        while first < len(waiting) and not halted(halt):
            lanes = waiting[first : first + _alike(hands, waiting, first)]
            _load_trees(hands, lanes, hand_nodes, nodes.costs, cells)
            split_known(cells, hands[lanes[0]].group_count, halt)
            doubts = 0
            if not is_last and has_unknown_trees(cells, hands[lanes[0]].group_count):
                split_bounded(cells, positions, hands, lanes, halt)
                doubts, asked = _ask_again(
                    hands, lanes, hand_nodes, nodes.costs, cells, trees, asked
                )
            for lane in range(0 if halted(halt) else len(lanes)):
                hand = hands[lanes[lane]]
                if doubts >> lane & 1:
                    waiting[unsolved] = lanes[lane]
                    unsolved += 1
                    continue
                _read_costs(hand, cells, lane, costs[hand.row])
                if len(routes):
                    traced = _ask_for_routes(hand, cells, lane, costs.shape[1], parts, traced)
            first += len(lanes)
        waiting, is_last = waiting[:unsolved], True
    cost_trees(programs, batch, positions, parts[:traced], room, routes, halt)
    return count


@inner
def _measure(positions: NDArray[Any], hands: NDArray[Any]) -> tuple[int, int, int, int]:
    """How many hands go together; their sets, the subsets of their draws, and the most groups."""
    sets = subsets = widest = 0
    for i in range(len(hands)):
        hand = hands[i]
        if fits_table(positions[hand.position], hand):
            if sets + (1 << hand.group_count) > MOST_SETS:
                return i, sets, subsets, widest
            hand.first_node = subsets
            sets, widest = sets + (1 << hand.group_count), max(widest, hand.group_count)
            subsets += 1 << (hand.group_count - hand.held_count)
    return len(hands), sets, subsets, widest


@inner
def _list_nodes(
    positions: NDArray[Any],
    hands: NDArray[Any],
    nodes: Nodes,
    all_at_once: bool,
    unions: Ints,
    hand_nodes: Ints,
    trees: NDArray[Any],
) -> tuple[int, int]:
    """Find or make the hands' nodes. Returns how many hands had room, and the trees asked for."""
    costs, slots, used, keys = nodes.costs, nodes.slots, nodes.used[_COSTS], nodes.used[_KEYS]
    asked, last_position = 0, -1
    held, drawn = unions[: len(unions) // 2], unions[len(unions) // 2 :]
    for i in range(len(hands)):
        hand = hands[i]
        position, subsets = positions[hand.position], 1 << (hand.group_count - hand.held_count)
        if not fits_table(position, hand):
            continue
        if 0 < len(slots) < 2 * (keys + subsets) or used + (1 << hand.group_count) > len(costs):
            return i, asked
        if hand.position != last_position:
            _list_unions(hand, 0, hand.held_count, held)
            last_position = hand.position
        _list_unions(hand, hand.held_count, hand.group_count, drawn)
        own = hand_nodes[hand.first_node :]
        for subset in range(np.uint64(subsets)):
            node = own[subset] = _node_for(slots, drawn[subset], used)
            if node == used:
                used, keys = used + (1 << hand.held_count), keys + 1
                asked = _fill_node(
                    position, hand, held, drawn[subset], all_at_once, node, costs, trees, asked
                )
        nodes.used[_COSTS], nodes.used[_KEYS] = used, keys
    return len(hands), asked


@inlined
def _list_unions(hand: HandRecord, first: int, stop: int, unions: Ints) -> None:
    """The endpoints of each set of these groups."""
    unions[0] = NONE
    for groups in range(1, 1 << (stop - first)):
        lowest = hand.groups[np.uint64(first + lowest_bit(groups))]
        unions[np.uint64(groups)] = unions[np.uint64(groups & (groups - 1))] | lowest


@inlined
def _node_for(slots: NDArray[Any], endpoints: Mask, new: int) -> int:
    """The node that has these endpoints. If there is none, it is the `new` one from now on."""
    if len(slots) == 0:
        return new
    last = np.uint64(len(slots) - 1)
    slot = endpoints * _SCATTER >> np.uint64(MASK_BITS - lowest_bit(len(slots)))
    while slots[slot].node != _NO_NODE and slots[slot].endpoints != endpoints:
        slot = (slot + np.uint64(1)) & last
    if slots[slot].node == _NO_NODE:
        slots[slot].endpoints, slots[slot].node = endpoints, new
    return int(slots[slot].node)


@inlined
def _fill_node(
    position: PositionRecord,
    hand: HandRecord,
    held: Ints,
    drawn: Mask,
    all_at_once: bool,
    node: int,
    costs: Ints,
    trees: NDArray[Any],
    asked: int,
) -> int:
    """Ask for the trees that are quick to find, and for the one with all the held groups."""
    all_held = (1 << hand.held_count) - 1
    shared = drawn & held[all_held] & ~position.areas
    for groups in range(all_held + 1):
        endpoints = drawn | held[np.uint64(groups)]
        count, cost = bit_count(endpoints), UNKNOWN
        if shared & ~held[np.uint64(groups)]:
            cost = USELESS  # It would meet the tree of a group that it leaves out.
        elif count == 0:
            cost = 0
        elif count == 2 and not all_at_once:
            way = position.distances[lowest_bit(endpoints), lowest_bit(without_lowest(endpoints))]
            cost = UNKNOWN if way == CUT_OFF else way
        is_quick = count <= FEW_ENDPOINTS and not all_at_once
        # The tree is written in any case, since a branch here would be mispredicted.
        method = BY_TABLE if is_quick else BY_PROGRAM
        _ask(trees[np.uint64(asked)], hand, endpoints, method, node + groups)
        asked += (cost == UNKNOWN) & (is_quick | all_at_once | (groups == all_held))
        costs[np.uint64(node + groups)] = cost
    return asked


@inlined
def _ask(tree: TreeRecord, hand: HandRecord, endpoints: Mask, method: int, tag: int) -> None:
    tree.endpoints, tree.avoided, tree.position = endpoints, NONE, hand.position
    tree.method, tree.tag = method, tag


@inlined
def _shape_of(hand: HandRecord) -> int:
    return hand.held_count * (MAX_DRAW + 1) + hand.group_count - hand.held_count


@allocating
def _by_shape(positions: NDArray[Any], hands: NDArray[Any]) -> Ints:
    """The hands that fit the table, so that those with equal numbers of groups lie together."""
    places = np.zeros(_SHAPES + 1, np.int64)
    for i in range(len(hands)):
        if fits_table(positions[hands[i].position], hands[i]):
            places[_shape_of(hands[i]) + 1] += 1
    for shape in range(_SHAPES):
        places[shape + 1] += places[shape]
    order = np.empty(places[_SHAPES], np.int64)
    for i in range(len(hands)):
        if fits_table(positions[hands[i].position], hands[i]):
            order[places[_shape_of(hands[i])]] = i
            places[_shape_of(hands[i])] += 1
    return order


@inlined
def _alike(hands: NDArray[Any], order: Ints, first: int) -> int:
    """How many hands from here on can share the lanes."""
    count, most = 1, min(WORD_LANES, len(order) - first)
    while count < most and _shape_of(hands[order[first + count]]) == _shape_of(hands[order[first]]):
        count += 1
    return count


@inner
def _load_trees(
    hands: NDArray[Any], lanes: Ints, hand_nodes: Ints, costs: Ints, cells: Ints
) -> None:
    held, count = hands[lanes[0]].held_count, hands[lanes[0]].group_count
    if len(lanes) < WORD_LANES:
        clear_trees(cells, count)
    for lane in range(len(lanes)):
        first_node = hands[lanes[lane]].first_node
        for subset in range(1 << (count - held)):
            node = hand_nodes[np.uint64(first_node + subset)]
            for groups in range(1 << held):
                cell = cell_of((subset << held) + groups, TREE_AT_MOST)
                store_word(cells, cell, lane, costs[np.uint64(node + groups)])


@inner
def _ask_again(
    hands: NDArray[Any],
    lanes: Ints,
    hand_nodes: Ints,
    costs: Ints,
    cells: Ints,
    trees: NDArray[Any],
    asked: int,
) -> tuple[int, int]:
    """Ask for every tree that might give a better split. Returns those lanes, and `asked`."""
    held, count, doubts = hands[lanes[0]].held_count, hands[lanes[0]].group_count, 0
    all_held = (1 << held) - 1
    for whole in range(all_held, 1 << count, 1 << held):
        part = whole if in_doubt(cells, whole) else 0
        doubts |= in_doubt(cells, whole)
        while part:
            left = might_help(cells, part, whole)
            while left:
                hand = hands[lanes[lowest_bit(left)]]
                place = hand_nodes[hand.first_node + (part >> held)] + (part & all_held)
                if costs[place] == UNKNOWN:
                    _ask(trees[asked], hand, _endpoints_of(hand, part), BY_PROGRAM, place)
                    costs[place], asked = ASKED_FOR, asked + 1
                left &= left - 1
            part = (part - 1) & whole
    return doubts, asked


@inlined
def _endpoints_of(hand: HandRecord, groups: int) -> Mask:
    endpoints = NONE
    while groups:
        endpoints |= hand.groups[lowest_bit(groups)]
        groups &= groups - 1
    return endpoints


@inlined
def _read_costs(hand: HandRecord, cells: Ints, lane: int, costs: Ints) -> None:
    # Each column first holds its set of groups, which follows from that of an earlier one.
    costs[0] = (1 << hand.held_count) - 1
    for subset in range(1, len(costs)):
        earlier = costs[np.uint64(subset & (subset - 1))]
        costs[np.uint64(subset)] = earlier | hand.drawn[np.uint64(lowest_bit(subset))]
    for subset in range(len(costs)):
        cost = cost_in(cells, costs[subset], FOREST_AT_MOST, lane)
        costs[subset] = UNREACHABLE if subset & hand.cut_off else cost


@inner
def _ask_for_routes(
    hand: HandRecord, cells: Ints, lane: int, subsets: int, trees: NDArray[Any], asked: int
) -> int:
    """Ask again for the trees of a solved hand, to trace them."""
    for subset in range(subsets):
        groups = groups_of(hand, subset)
        while groups:
            part = first_part(cells, groups, lane)
            endpoints = _endpoints_of(hand, part)
            _ask(trees[asked], hand, endpoints, BY_PROGRAM, hand.row * subsets + subset)
            groups, asked = groups ^ part, asked + 1
    return asked
