"""Draws and networks for hands of any size, on a board that has a tree program."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_GROUPS, UNREACHABLE
from fastttr._graph.blocks import load_block, new_block
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.hands import HAND, HandRecord, groups_of, read_hands
from fastttr._graph.lane_trees import TREE, Room, cost_trees, new_room
from fastttr._graph.programs import Programs
from fastttr._graph.split_search import GAVE_UP, search_forest
from fastttr._graph.splits import SET, ask_for_forest, forest_cost, split_hands
from fastttr._graph.weights import Batch, with_byte_prices
from fastttr._runtime.compiler import allocating, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import MASK_BITS
from fastttr._runtime.vectors import LANES

_HANDS_AT_ONCE = 8 * LANES
"""Their trees share the lanes, so only the last run of each round is not full."""
_MOST_SETS = 1 << MAX_GROUPS


@separate
@kernel
def tree_draw_costs(
    programs: Programs, batch: Batch, draws: Ints, held: Ints, costs: Ints, routes: Ints, halt: Ints
) -> bool:
    """Fill `costs` [n, 2**k]. False if an owner or a ticket id is out of range.

    Unless `routes` is empty, mark there the free routes of each row's held tickets' network. No
    free route's price may then be 0.
    """
    room, block = new_room(programs, len(routes) > 0), new_block(programs.graph)
    all_hands, in_bytes = np.empty(min(len(costs), _HANDS_AT_ONCE), HAND), with_byte_prices(batch)
    for start in range(0, len(costs), _HANDS_AT_ONCE):
        hands = all_hands[: min(_HANDS_AT_ONCE, len(costs) - start)]
        for first in range(0, len(hands), LANES):
            part, row = hands[first : first + LANES], start + first
            load_block(programs.graph, in_bytes, row, len(part), block)
            if not read_hands(
                programs, block, batch.close_twins, draws, held, row, room.inputs, part
            ):
                return False
        while len(hands) and not halted(halt):
            count, set_count = _share_out_sets(hands)
            _solve(programs, batch, hands[:count], set_count, room, costs, routes, halt)
            hands = hands[count:]
    return True


@inner
def _fits_table(hand: HandRecord) -> bool:
    return bool(hand.group_count <= MAX_GROUPS and hand.endpoint_count <= MASK_BITS)


@inner
def _share_out_sets(hands: NDArray[Any]) -> tuple[int, int]:
    """Give the first hands their stretches of one table. Returns how many fit, and its size."""
    size = 0
    for i in range(len(hands)):
        wanted = 1 << hands[i].group_count if _fits_table(hands[i]) else 0
        if size + wanted > _MOST_SETS:
            return i, size
        hands[i].first_set, hands[i].is_solved = size, wanted == 0
        size += wanted
    return len(hands), size


@allocating
def _solve(
    programs: Programs,
    batch: Batch,
    hands: NDArray[Any],
    set_count: int,
    room: Room,
    costs: Ints,
    routes: Ints,
    halt: Ints,
) -> None:
    sets, trees = np.empty(set_count, SET), np.empty(set_count, TREE)
    split_hands(programs, batch, hands, sets, trees, room, routes, halt)
    asked = 0
    for i in range(len(hands)):
        if halted(halt):
            return
        if not _fits_table(hands[i]):
            _search_subsets(programs, batch, hands, i, room, costs[hands[i].row], routes, halt)
            continue
        _read_subsets(hands[i], sets, costs[hands[i].row])
        if len(routes):
            asked = ask_for_forest(hands, i, sets, trees, asked)
    cost_trees(programs, batch, hands, trees[:asked], room, routes, halt)


@inner
def _read_subsets(hand: HandRecord, sets: NDArray[Any], costs: Ints) -> None:
    for subset in range(len(costs)):
        cost = forest_cost(hand, sets, groups_of(hand, subset))
        costs[subset] = UNREACHABLE if subset & hand.cut_off else cost


@separate
@allocating
def _search_subsets(
    programs: Programs,
    batch: Batch,
    hands: NDArray[Any],
    index: int,
    room: Room,
    costs: Ints,
    routes: Ints,
    halt: Ints,
) -> None:
    hand = hands[index]
    for subset in range(len(costs) - 1, -1, -1):  # The hardest first, to give up early.
        if hand.endpoint_count > MASK_BITS:
            costs[subset] = GAVE_UP
        elif subset & hand.cut_off:
            costs[subset] = UNREACHABLE
        else:
            groups = groups_of(hand, subset)
            costs[subset] = search_forest(programs, batch, hands, index, groups, room, routes, halt)
        if costs[subset] == GAVE_UP:
            costs[0] = PAST_THE_LIMIT
            return
