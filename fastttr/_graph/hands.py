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
from fastttr._graph.blocks import (
    ALL_CLOSED,
    ALL_FREE,
    AT_THEIR_PRICES,
    label_cities,
    run,
    run_twice,
    weigh_links,
)
from fastttr._graph.dijkstra import are_apart, end_count
from fastttr._graph.ends import Ends
from fastttr._graph.programs import Programs
from fastttr._graph.tree_program import MAX_LINKS
from fastttr._graph.weights import row_of
from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.intrinsics import MASK_BITS, NONE, Mask, bit
from fastttr._runtime.lanes import splat, store
from fastttr._runtime.records import Record, dtype_of, field
from fastttr._runtime.vectors import CUT_OFF, LANES

_MOST_HELD_GROUPS = MASK_BITS // 2
MOST_GROUPS = _MOST_HELD_GROUPS + MAX_DRAW
FIRST_LINK = LANES
"""The offset of the first link's cell."""

JOINED, REGION, ENDPOINT = range(3)
"""The rows of labels: what the player has connected, what the player could, and scratch."""
NO_ENDPOINT = 255
_CUT_OFF_TICKET = ~NONE
"""In place of a ticket's endpoints."""


class PositionRecord(Record):
    """A position, and the endpoints of the hands in it, which are numbered as they turn up."""

    # Between endpoints, once they are measured. CUT_OFF stands for any longer distance too.
    distances: Ints = field(np.uint8, (MASK_BITS, LANES))
    links: Ints = field(np.uint8, MAX_LINKS)  # What each costs; CUT_OFF if closed or too dear.
    ends: Ints = field(np.int32, MASK_BITS)  # The city or area of each endpoint.
    areas: Mask = field(np.uint64)  # The endpoints that are areas.
    endpoint_count: int = field(np.int64)  # Over MASK_BITS if there are too many.
    row: int = field(np.int64)


class HandRecord(Record):
    # Sets of endpoints: the held groups, then the drawn tickets.
    groups: Ints = field(np.uint64, MOST_GROUPS)
    # For each ticket of the draw, its bit in a set of groups, or 0.
    drawn: Ints = field(np.int64, MAX_DRAW)
    cut_off: int = field(np.int64)  # The drawn tickets that are cut off, as a subset of the draw.
    held_count: int = field(np.int64)
    group_count: int = field(np.int64)
    position: int = field(np.int64)
    row: int = field(np.int64)
    first_node: int = field(np.int64)  # In the table of splits.


POSITION, HAND = dtype_of(PositionRecord), dtype_of(HandRecord)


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
    positions: NDArray[Any],
    hands: NDArray[Any],
) -> bool:
    """Fill a POSITION and a HAND for each lane of a block, whose rows count from `first`.

    It leaves the labels and the links' weights in `cells`. False if an id is out of range.
    """
    plan, width = programs.paths, (len(programs.graph.first_arc) - 1) * LANES
    label_cities(
        plan, block, close_twins, ALL_CLOSED, cells, plan.cell_bytes + JOINED * width, width
    )
    label_cities(plan, block, close_twins, ALL_FREE, cells, plan.cell_bytes + REGION * width, width)
    for end in range(end_count(programs.ends)):
        store(cells, plan.cell_bytes + ENDPOINT * width + end * LANES, splat(NO_ENDPOINT))
    if not weigh_links(plan.link_routes, block, close_twins, AT_THEIR_PRICES, cells):
        return False
    for lane in range(len(hands)):
        position, hand, row = positions[lane], hands[lane], first + lane
        draw, kept = draws[row_of(draws, row)], held[row_of(held, row)]
        labels = Labels(cells[plan.cell_bytes + lane :], width, LANES)
        if not reduce_hand(programs.ends, draw, kept, labels, position, hand):
            return False
        for link in range(link_count(programs)):
            position.links[link] = cells[np.uint64(FIRST_LINK + link * LANES + lane)]
        position.row = hand.row = row
    return True


@inner
def read_deck(
    programs: Programs, cells: Ints, position: PositionRecord, hand: HandRecord, deck: Ints
) -> None:
    """After `read_hands` of one row: fill `deck` with what each ticket would add to its hand."""
    width = (len(programs.graph.first_arc) - 1) * LANES
    labels = Labels(cells[programs.paths.cell_bytes :], width, LANES)
    for ticket in range(len(deck)):
        deck[ticket] = _further_endpoints(programs.ends, ticket, labels, position, hand)


@inlined
def draw_from_deck(deck: Ints, draw: Ints, without: HandRecord, hand: HandRecord) -> bool:
    """Fill a hand from one `without` a draw. False if an id is out of range."""
    if not _in_deck(draw, len(deck)):
        return False
    for group in range(without.held_count):
        hand.groups[group] = without.groups[group]
    hand.held_count = hand.group_count = without.held_count
    hand.cut_off = 0
    for i in range(len(draw)):
        _add_drawn(hand, i, NONE if draw[i] == NO_TICKET else deck[draw[i]])
    return True


@inlined
def reduce_hand(
    ends: Ends, draw: Ints, held: Ints, labels: Labels, position: PositionRecord, hand: HandRecord
) -> bool:
    """Fill in a hand's groups, and number its endpoints. False if an id is out of range.

    The ENDPOINT row of the labels must start as NO_ENDPOINT.
    """
    if not (_in_deck(draw, len(ends.of_ticket)) and _in_deck(held, len(ends.of_ticket))):
        return False
    position.endpoint_count, position.areas, hand.cut_off = 0, NONE, 0
    _group_held(ends, held, labels, position, hand)
    for i in range(len(draw)):
        _add_drawn(hand, i, _further_endpoints(ends, draw[i], labels, position, hand))
    return True


@inner
def measure_distances(programs: Programs, cells: Ints, positions: NDArray[Any]) -> None:
    """Fill in the distances of a block's positions, from the links' weights in `cells`."""
    plan, ends, width = programs.paths, programs.ends, (len(programs.graph.first_arc) - 1) * LANES
    most = 0
    for lane in range(len(positions)):
        most = max(most, _measured(positions[lane]))
        positions[lane].distances[0, 0] = 0
    run(plan.shortcuts, 0, cells)
    for first in range(1, most, 2):
        for cell in range(0, 2 * width, LANES):
            store(cells, plan.cell_bytes + cell, splat(CUT_OFF))
        for lane in range(len(positions)):
            for source in range(first, min(first + 2, _measured(positions[lane]))):
                row = plan.cell_bytes + (source - first) * width + lane
                end = positions[lane].ends[source]
                for i in range(ends.first_city[end], ends.first_city[end + 1]):
                    cells[np.uint64(row + ends.cities[i] * LANES)] = 0
        run_twice(plan.spread, plan.cell_bytes, plan.cell_bytes + width, cells)
        for lane in range(len(positions)):
            for source in range(first, min(first + 2, _measured(positions[lane]))):
                row = plan.cell_bytes + (source - first) * width + lane
                _note_distances(ends, cells, row, source, positions[lane])


@inlined
def _measured(position: PositionRecord) -> int:
    return position.endpoint_count if position.endpoint_count <= MASK_BITS else 0


@inlined
def _note_distances(
    ends: Ends, cells: Ints, row: int, source: int, position: PositionRecord
) -> None:
    for other in range(np.uint64(source + 1)):
        end = position.ends[other]
        if end < ends.first_area:
            distance = cells[np.uint64(row + end * LANES)]
        else:
            distance = np.uint8(CUT_OFF)
            for i in range(ends.first_city[end], ends.first_city[end + 1]):
                distance = min(distance, cells[row + ends.cities[i] * LANES])
        position.distances[np.uint64(source), other] = distance
        position.distances[other, np.uint64(source)] = distance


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
def _group_held(
    ends: Ends, held: Ints, labels: Labels, position: PositionRecord, hand: HandRecord
) -> None:
    count = 0
    for i in range(len(held)):
        if held[i] != NO_TICKET and not _differ(ends, held[i], labels, REGION):
            endpoints = _endpoints_of(ends, held[i], labels, position)
            if endpoints:
                count = join_group(hand.groups[:], count, endpoints, position.areas)
            if count > _MOST_HELD_GROUPS:  # Only tickets to areas can make so many.
                position.endpoint_count, count = MASK_BITS + 1, 0
    hand.held_count = hand.group_count = count


@inlined
def _further_endpoints(
    ends: Ends, ticket: int, labels: Labels, position: PositionRecord, hand: HandRecord
) -> Mask:
    """Those of a drawn ticket; or none, if the held tickets complete it anyway."""
    if ticket == NO_TICKET:
        return NONE
    if _differ(ends, ticket, labels, REGION):
        return _CUT_OFF_TICKET
    endpoints, is_new = _endpoints_of(ends, ticket, labels, position), True
    for group in range(hand.held_count):
        is_new &= endpoints & ~hand.groups[group] != NONE
    return endpoints if is_new else NONE


@inlined
def _add_drawn(hand: HandRecord, place: int, endpoints: Mask) -> None:
    is_cut_off = endpoints == _CUT_OFF_TICKET
    is_group = (endpoints != NONE) & (not is_cut_off)
    hand.cut_off |= is_cut_off << place
    hand.groups[hand.group_count], hand.drawn[place] = endpoints, is_group << hand.group_count
    hand.group_count += is_group


@inlined
def _differ(ends: Ends, ticket: int, labels: Labels, row: int) -> bool:
    a, b = ends.of_ticket[ticket, 0], ends.of_ticket[ticket, 1]
    return are_apart(ends, a, b, labels.cells, row * labels.width, labels.stride)


@inlined
def _endpoints_of(ends: Ends, ticket: int, labels: Labels, position: PositionRecord) -> Mask:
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
            position.endpoint_count += 1
            if position.endpoint_count > MASK_BITS:
                return NONE
            cells[number] = position.endpoint_count - 1
            position.ends[cells[number]] = end
            if end >= ends.first_area:
                position.areas |= bit(cells[number])
        endpoints |= bit(cells[number])
    return endpoints
