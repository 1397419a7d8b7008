"""Draws and networks for hands of any size, on a board that has a tree program."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_GROUPS, UNREACHABLE
from fastttr._graph.blocks import load_block, new_block
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.hands import (
    HAND,
    POSITION,
    HandRecord,
    draw_from_deck,
    groups_of,
    measure_distances,
    read_deck,
    read_hands,
)
from fastttr._graph.lane_trees import Room, new_room
from fastttr._graph.narrowing import narrowed
from fastttr._graph.programs import Programs
from fastttr._graph.split_search import GAVE_UP, search_forest
from fastttr._graph.splits import MOST_SETS, Nodes, fits_table, forget_nodes, new_nodes, split_hands
from fastttr._graph.weights import Batch, row_of, with_byte_prices
from fastttr._runtime.compiler import allocating, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import MASK_BITS
from fastttr._runtime.vectors import LANES

FEWEST_SHARING = 16
"""So many draws in one position are worth measuring the whole deck for."""
_FEWEST_TO_NARROW = 16 * LANES
_HANDS_AT_ONCE = 8 * LANES
"""Their trees share the lanes, so only the last run of each round is not full."""
_DRAWS_AT_ONCE = 16 * LANES
_MOST_SHARED_COSTS, _MOST_SHARED_NODES = 1 << 21, 1 << 18
"""Each takes 8 MB."""


@separate
@kernel
def tree_draw_costs(
    programs: Programs, batch: Batch, draws: Ints, held: Ints, costs: Ints, routes: Ints, halt: Ints
) -> bool:
    """Fill `costs` [n, 2**k]. False if an owner or a ticket id is out of range.

    Unless `routes` is empty, it has a row for each of those costs, in which that network's free
    routes are marked. A drawn ticket that is cut off is left out there. No free route's price may
    then be 0.
    """
    room, block = new_room(programs, len(routes) > 0), new_block(programs.graph)
    in_bytes, at_once = with_byte_prices(batch), min(len(costs), _HANDS_AT_ONCE)
    all_positions, all_hands = np.empty(at_once, POSITION), np.empty(at_once, HAND)
    if is_one_hand(batch, held) and len(costs) >= FEWEST_SHARING and not len(routes):
        position, hand = all_positions[:1], all_hands[:1]
        deck = np.empty(len(programs.ends.of_ticket), np.uint64)
        no_draw = np.empty((1, 0), np.int64)
        load_block(programs.graph, in_bytes, 0, 1, block)
        if not read_hands(
            programs, block, batch.close_twins, no_draw, held, 0, room.inputs, position, hand
        ):
            return False
        read_deck(programs, room.inputs, position[0], hand[0], deck)
        if position[0].endpoint_count <= MASK_BITS:
            measure_distances(programs, room.inputs, position)
            return _share(programs, batch, position, hand[0], deck, draws, room, costs, halt)
    nodes = new_nodes(MOST_SETS, 0)
    for start in range(0, len(costs), _HANDS_AT_ONCE):
        hands, all_at_once = all_hands[: len(costs) - start], False
        for first in range(0, len(hands), LANES):
            part, row = hands[first : first + LANES], start + first
            positions = all_positions[first : first + len(part)]
            load_block(programs.graph, in_bytes, row, len(part), block)
            if not read_hands(
                programs, block, batch.close_twins, draws, held, row, room.inputs, positions, part
            ):
                return False
            for i in range(len(part)):
                part[i].position = first + i
            # That may break a tie another way, and a row's routes must not depend on its batch.
            all_at_once = len(costs) <= LANES and not len(routes) and _fit_one_run(part)
            if not all_at_once:
                measure_distances(programs, room.inputs, positions)
        _solve(programs, batch, all_positions, hands, nodes, all_at_once, room, costs, routes, halt)
    return True


@inner
def is_one_hand(batch: Batch, held: Ints) -> bool:
    return max(len(batch.owners), len(batch.seats), len(batch.prices), len(held)) == 1


@allocating
def _share(
    programs: Programs,
    batch: Batch,
    position: NDArray[Any],
    held: HandRecord,
    deck: Ints,
    draws: Ints,
    room: Room,
    costs: Ints,
    halt: Ints,
) -> bool:
    """Solve many draws beside one hand. False if a ticket id is out of range."""
    all_hands, nodes = np.empty(_DRAWS_AT_ONCE, HAND), _shared_nodes(held, costs)
    no_routes = np.empty((0, 0), np.bool_)
    if batch.fits_bytes and len(costs) >= _FEWEST_TO_NARROW:
        programs = narrowed(programs, position[0], room.inputs)
    for start in range(0, len(costs), _DRAWS_AT_ONCE):
        hands = all_hands[: len(costs) - start]
        for i in range(len(hands)):
            hands[i].position, hands[i].row = 0, start + i
            if not draw_from_deck(deck, draws[row_of(draws, start + i)], held, hands[i]):
                return False
        _solve(programs, batch, position, hands, nodes, False, room, costs, no_routes, halt)
    return True


@allocating
def _shared_nodes(hand: HandRecord, costs: Ints) -> Nodes:
    count = LANES * LANES
    while count < min(costs.size // 4, _MOST_SHARED_NODES):
        count *= 2
    size = min(count << min(hand.held_count, MAX_GROUPS), _MOST_SHARED_COSTS)
    return new_nodes(size, 2 * count)


@inner
def _fit_one_run(hands: NDArray[Any]) -> bool:
    """Whether one run of the tree program finds every tree of these hands."""
    sets = 0
    for i in range(len(hands)):
        sets += 1 << hands[i].group_count
    return sets <= LANES


@allocating
def _solve(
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
) -> None:
    for i in range(len(hands)):
        if not fits_table(positions[hands[i].position], hands[i]) and not halted(halt):
            _search_subsets(programs, batch, positions, hands[i], room, costs, routes, halt)
    while len(hands) and not halted(halt):
        count = split_hands(
            programs, batch, positions, hands, nodes, all_at_once, room, costs, routes, halt
        )
        if count == 0 or len(nodes.slots) == 0:
            forget_nodes(nodes)
        hands = hands[count:]


@separate
@allocating
def _search_subsets(
    programs: Programs,
    batch: Batch,
    positions: NDArray[Any],
    hand: HandRecord,
    room: Room,
    all_costs: Ints,
    all_routes: Ints,
    halt: Ints,
) -> None:
    costs = all_costs[hand.row]
    for subset in range(len(costs) - 1, -1, -1):  # The hardest first, to give up early.
        row, cost = hand.row * len(costs) + subset, 0
        if positions[hand.position].endpoint_count > MASK_BITS:
            cost = GAVE_UP
        elif len(all_routes) or not subset & hand.cut_off:
            groups, routes = groups_of(hand, subset), all_routes[row : row + 1]
            cost = search_forest(programs, batch, positions, hand, groups, room, routes, halt)
        if cost == GAVE_UP:
            costs[0] = PAST_THE_LIMIT
            return
        costs[subset] = UNREACHABLE if subset & hand.cut_off else cost
