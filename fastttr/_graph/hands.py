"""A row of a batch, boiled down to the groups of cities that it still has to join.

Tickets that are done or cut off drop out, and cities that the player has connected count as one
endpoint. Held tickets that share a city must lie in one tree, so they become one group. Those that
share only an area need not.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_DRAW, NO_TICKET
from fastttr._graph.blocks import ALL_CLOSED, ALL_FREE, AT_THEIR_PRICES, label_cities, weigh_links
from fastttr._graph.dijkstra import are_apart, end_count
from fastttr._graph.ends import Ends
from fastttr._graph.programs import Programs
from fastttr._graph.tree_program import MAX_LINKS
from fastttr._graph.weights import row_of
from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.intrinsics import MASK_BITS, NONE, Mask, bit
from fastttr._runtime.records import Record, dtype_of, field
from fastttr._runtime.vectors import LANES

_MOST_HELD_GROUPS = MASK_BITS // 2
MOST_GROUPS = _MOST_HELD_GROUPS + MAX_DRAW
FIRST_LINK = LANES
"""The offset of the first link's cell."""

JOINED, REGION, ENDPOINT = range(3)
"""The rows of labels: what the player has connected, what the player could, and scratch."""
NO_ENDPOINT = 255


class HandRecord(Record):
    # What each link costs; CUT_OFF if it is closed or too dear.
    links: Ints = field(np.uint8, MAX_LINKS)
    ends: Ints = field(np.int32, MASK_BITS)  # The city or area of each endpoint.
    areas: Mask = field(np.uint64)  # The endpoints that are areas.
    # Sets of endpoints: the held groups, then the drawn tickets.
    groups: Ints = field(np.uint64, MOST_GROUPS)
    # For each ticket of the draw, its bit in a set of groups, or 0.
    drawn: Ints = field(np.int64, MAX_DRAW)
    cut_off: int = field(np.int64)  # The drawn tickets that are cut off, as a subset of the draw.
    endpoint_count: int = field(np.int64)  # Over MASK_BITS if the row is too big.
    held_count: int = field(np.int64)
    group_count: int = field(np.int64)
    row: int = field(np.int64)
    first_set: int = field(np.int64)  # Where its sets of groups begin, in the table of splits.
    is_solved: bool = field(np.bool_)


HAND = dtype_of(HandRecord)


class Labels(NamedTuple):
    """Each row has a label for every city. The last has one for every area too."""

    cells: Ints
    width: int
    """From one row to the next."""
    stride: int
    """From one city to the next."""


@inner
def join_group(groups: Ints, count: int, endpoints: Mask, areas: Mask) -> int:
    """Add a set of endpoints to `count` groups, and give the new count.

    It merges with the groups that share a city with it, or that hold all of it already.
    """
    apart = 0
    for other in range(count):
        shared = groups[other] & endpoints
        if shared & ~areas or shared == endpoints:
            endpoints |= groups[other]
        else:
            groups[apart] = groups[other]
            apart += 1
    groups[apart] = endpoints
    return apart + 1


@inner
def groups_of(hand: HandRecord, subset: int) -> int:
    """The set of groups that the held tickets and a subset of the draw make."""
    groups: int = (1 << hand.held_count) - 1
    i = 0
    while subset >> i:
        groups |= hand.drawn[i] * (subset >> i & 1)
        i += 1
    return groups


@inner
def read_hands(
    programs: Programs,
    block: Ints,
    close_twins: bool,
    draws: Ints,
    held: Ints,
    first: int,
    cells: Ints,
    hands: NDArray[Any],
) -> bool:
    """Fill a HAND for each lane of a block, from row `first`. False if an id is out of range."""
    plan, width = programs.paths, (len(programs.graph.first_arc) - 1) * LANES
    ends = programs.ends
    labels = cells[plan.cell_bytes : plan.cell_bytes + ENDPOINT * width + end_count(ends) * LANES]
    label_cities(
        plan, block, close_twins, ALL_CLOSED, cells, plan.cell_bytes + JOINED * width, width
    )
    label_cities(plan, block, close_twins, ALL_FREE, cells, plan.cell_bytes + REGION * width, width)
    for place in range(ENDPOINT * width, len(labels)):
        labels[place] = NO_ENDPOINT
    valid = weigh_links(plan.link_routes, block, close_twins, AT_THEIR_PRICES, cells)
    for lane in range(len(hands)):
        hand, row = hands[lane], first + lane
        draw, kept = draws[row_of(draws, row)], held[row_of(held, row)]
        if not (valid and reduce_hand(ends, draw, kept, Labels(labels[lane:], width, LANES), hand)):
            return False
        for link in range(link_count(programs)):
            hand.links[link] = cells[np.uint64(FIRST_LINK + link * LANES + lane)]
        hand.row = row
    return True


@inlined
def reduce_hand(ends: Ends, draw: Ints, held: Ints, labels: Labels, hand: HandRecord) -> bool:
    """Fill in a hand's endpoints and groups. False if an id is out of range.

    The ENDPOINT row of the labels must start as NO_ENDPOINT.
    """
    if not (_in_deck(draw, len(ends.of_ticket)) and _in_deck(held, len(ends.of_ticket))):
        return False
    hand.endpoint_count, hand.areas = 0, NONE
    _group_held(ends, held, labels, hand)
    _add_drawn(ends, draw, labels, hand)
    return True


@inner
def link_count(programs: Programs) -> int:
    return int(programs.paths.link_routes[-1].cell // LANES)


@inner
def _in_deck(tickets: Ints, deck: int) -> bool:
    valid = True
    for i in range(len(tickets)):
        valid &= (tickets[i] >= NO_TICKET) & (tickets[i] < deck)
    return valid


@inlined
def _group_held(ends: Ends, held: Ints, labels: Labels, hand: HandRecord) -> None:
    count = 0
    for i in range(len(held)):
        if held[i] != NO_TICKET and not _differ(ends, held[i], labels, REGION):
            endpoints = _endpoints_of(ends, held[i], labels, hand)
            if endpoints:
                count = join_group(hand.groups[:], count, endpoints, hand.areas)
            if count > _MOST_HELD_GROUPS:  # Only tickets to areas can make so many.
                hand.endpoint_count, count = MASK_BITS + 1, 0
    hand.held_count = hand.group_count = count


@inlined
def _add_drawn(ends: Ends, draw: Ints, labels: Labels, hand: HandRecord) -> None:
    hand.cut_off = 0
    for i in range(len(draw)):
        hand.drawn[i] = 0
        if draw[i] == NO_TICKET:
            continue
        if _differ(ends, draw[i], labels, REGION):
            hand.cut_off |= 1 << i
            continue
        endpoints = _endpoints_of(ends, draw[i], labels, hand)
        is_new = endpoints != NONE
        for group in range(hand.held_count):
            is_new &= endpoints & ~hand.groups[group] != NONE
        if is_new:
            hand.groups[hand.group_count], hand.drawn[i] = endpoints, 1 << hand.group_count
            hand.group_count += 1


@inlined
def _differ(ends: Ends, ticket: int, labels: Labels, row: int) -> bool:
    a, b = ends.of_ticket[ticket, 0], ends.of_ticket[ticket, 1]
    return are_apart(ends, a, b, labels.cells, row * labels.width, labels.stride)


@inlined
def _endpoints_of(ends: Ends, ticket: int, labels: Labels, hand: HandRecord) -> Mask:
    """A ticket's endpoints, which are numbered if new. Empty if it is done, or there is no room."""
    if not _differ(ends, ticket, labels, JOINED):
        return NONE
    cells, width, stride = labels
    endpoints = NONE
    for side in range(2):
        end = ends.of_ticket[ticket, side]
        if end < ends.first_area:
            end = cells[JOINED * width + end * stride]
        number = ENDPOINT * width + end * stride
        if cells[number] == NO_ENDPOINT:
            hand.endpoint_count += 1
            if hand.endpoint_count > MASK_BITS:
                return NONE
            cells[number] = hand.endpoint_count - 1
            hand.ends[cells[number]] = end
            if end >= ends.first_area:
                hand.areas |= bit(cells[number])
        endpoints |= bit(cells[number])
    return endpoints
