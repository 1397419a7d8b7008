"""The records of the search.

A *group* is a set of tickets that one connected piece of the network completes. The search
decides the groups one after the other, the one with the most trains first, and then their routes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.graph import ARC
from fastttr._runtime.records import (
    Record,
    Records,
    dtype_of,
    field,
    record_reader,
)
from fastttr._solvers.mandala import MANDALA, MandalaRecord

CITY_SLOTS = 64
ROUTE_SLOTS = 128
MAX_TICKETS = 128
TICKET_SLOTS = 384
"""To the search, each pair of cities of a ticket with choices, or of a district, is a ticket."""
MAX_TRAINS = 1000
PRICE_SLOTS = 512
SCALE = 840
"""Prices are in these fractions of a point, so that points per car are exact up to 8 cars."""
HOPELESS = -(1 << 60)
NO_GROUP = -1
NOTHING = -1

OPEN, TAKEN, DEFERRED, DROPPED, POINTLESS = range(5)
"""What is decided about a ticket. A deferred one is left for a later group. A pointless one would
add nothing to its goal, so it may be connected or not."""
UNDECIDED, CLAIMED, REFUSED = range(3)
"""The same for a route."""


class PieceRecord(Record):
    city_a: int = field(np.int64)
    city_b: int = field(np.int64)
    points: int = field(np.int64)


PIECE = dtype_of(PieceRecord)


class ProblemRecord(Record):
    city_count: int = field(np.int64)
    route_count: int = field(np.int64)
    ticket_count: int = field(np.int64)
    price_count: int = field(np.int64)
    trains: int = field(np.int64)
    routes: Records[PieceRecord] = field(PIECE, ROUTE_SLOTS)
    length: Ints = field(np.int64, ROUTE_SLOTS)
    first_twin: Ints = field(np.int64, ROUTE_SLOTS)  # Parallel routes lie side by side.
    tickets: Records[PieceRecord] = field(PIECE, TICKET_SLOTS)  # In the order of branching.
    goal_count: int = field(np.int64)
    first_ticket: Ints = field(np.int64, TICKET_SLOTS + 1)  # Of each `Goal`.
    goal_of: Ints = field(np.int64, TICKET_SLOTS)
    needs_all: Ints = field(np.int8, TICKET_SLOTS)
    has_bonuses: int = field(np.int64)  # For attractions or the mandala.
    attraction: Ints = field(np.int64, CITY_SLOTS)  # For a first route into each city.
    link: Ints = field(np.int64, ROUTE_SLOTS)  # Of each route, in `mandala`.
    mandala: MandalaRecord = field(MANDALA)
    tickets_at: Ints = field(np.int64, (CITY_SLOTS, TICKET_SLOTS))
    tickets_at_count: Ints = field(np.int64, CITY_SLOTS)
    arcs: NDArray[Any] = field(ARC, 2 * ROUTE_SLOTS)
    first_arc: Ints = field(np.int64, CITY_SLOTS + 1)
    prices: Ints = field(np.int64, PRICE_SLOTS)  # What a train may be charged, in ascending order.
    # The most that all groups but the first gain at each price.
    surplus: Ints = field(np.int64, PRICE_SLOTS)


PROBLEM = dtype_of(ProblemRecord)


class NodeRecord(Record):
    bound: int = field(np.int64)
    depth: int = field(np.int32)
    price: int = field(np.int16)  # The index of the price that gave the bound.
    groups: int = field(np.int8)
    is_growing: int = field(np.int8)  # Whether the last group can still take tickets.
    group_of: Ints = field(np.int8, CITY_SLOTS)  # For the ends of taken tickets.
    tickets: Ints = field(np.int8, TICKET_SLOTS)
    routes: Ints = field(np.int8, ROUTE_SLOTS)


NODE = dtype_of(NodeRecord)


class LaneRecord(Record):
    """What one thread works with."""

    best: int = field(np.int64)
    best_routes: Ints = field(np.int8, ROUTE_SLOTS)
    size: int = field(np.int64)  # Of its stack of nodes.
    visited: int = field(np.int64)
    node: NodeRecord = field(NODE)
    mandala: MandalaRecord = field(MANDALA)  # A copy of the problem's, to work in.
    # For bounds.
    taken: int = field(np.int64)  # What the goals give for the tickets that are taken,
    gain: Ints = field(np.int64, TICKET_SLOTS)  # and what each other would add; both by SCALE.
    most_bonus: int = field(np.int64)
    members: Ints = field(np.uint64, CITY_SLOTS)  # By group, as is `banned`.
    banned: Ints = field(np.uint64, CITY_SLOTS)
    cost: Ints = field(np.int64, ROUTE_SLOTS)
    slack: Ints = field(np.int64, 2 * ROUTE_SLOTS)
    cut: Ints = field(np.int64, 2 * ROUTE_SLOTS)
    moat: Ints = field(np.uint64, CITY_SLOTS)
    prize: Ints = field(np.int64, TICKET_SLOTS)
    payers: Ints = field(np.int64, CITY_SLOTS)
    # For leaves.
    via: Ints = field(np.int64, CITY_SLOTS)
    leaders: Ints = field(np.int64, CITY_SLOTS)
    chosen: Ints = field(np.int8, ROUTE_SLOTS)
    filled: Ints = field(np.int32, (ROUTE_SLOTS + 1, MAX_TRAINS + 1))


LANE = dtype_of(LaneRecord)

problem_in = record_reader(PROBLEM)
lane_in = record_reader(LANE)
