"""The records of the search.

A *group* is a set of tickets that one connected piece of the network completes. The search
decides the groups one after the other, the one with the most trains first, and then their routes.
"""

import numpy as np

from fastttr._board.graph import ARC
from fastttr._runtime.records import record_reader, record_type

CITY_SLOTS = 64
ROUTE_SLOTS = 128
TICKET_SLOTS = 128
MAX_TRAINS = 1000
PRICE_SLOTS = 512
SCALE = 840
"""Prices are in these fractions of a point, so that points per car are exact up to 8 cars."""
HOPELESS = -(1 << 60)
NO_GROUP = -1
NOTHING = -1

OPEN, TAKEN, DEFERRED, DROPPED = range(4)
"""What is decided about a ticket. A deferred one is left for a later group."""
UNDECIDED, CLAIMED, REFUSED = range(3)
"""The same for a route."""

PIECE = record_type(city_a=np.int64, city_b=np.int64, points=np.int64)

PROBLEM = record_type(
    city_count=np.int64,
    route_count=np.int64,
    ticket_count=np.int64,
    price_count=np.int64,
    trains=np.int64,
    routes=(PIECE, ROUTE_SLOTS),
    length=(np.int64, ROUTE_SLOTS),
    first_twin=(np.int64, ROUTE_SLOTS),  # Parallel routes lie side by side.
    tickets=(PIECE, TICKET_SLOTS),  # In the order of branching.
    tickets_at=(np.int64, (CITY_SLOTS, TICKET_SLOTS)),
    tickets_at_count=(np.int64, CITY_SLOTS),
    arcs=(ARC, 2 * ROUTE_SLOTS),
    first_arc=(np.int64, CITY_SLOTS + 1),
    prices=(np.int64, PRICE_SLOTS),  # What a train may be charged, in ascending order.
    surplus=(np.int64, PRICE_SLOTS),  # The most that all groups but the first gain at each price.
)

NODE = record_type(
    bound=np.int64,
    depth=np.int32,
    price=np.int16,  # The index of the price that gave the bound.
    groups=np.int8,
    is_growing=np.int8,  # Whether the last group can still take tickets.
    group_of=(np.int8, CITY_SLOTS),  # For the ends of taken tickets.
    tickets=(np.int8, TICKET_SLOTS),
    routes=(np.int8, ROUTE_SLOTS),
)

LANE = record_type(
    best=np.int64,
    best_routes=(np.int8, ROUTE_SLOTS),
    size=np.int64,  # Of its stack of nodes.
    visited=np.int64,
    node=NODE,
    # For bounds.
    members=(np.uint64, CITY_SLOTS),  # By group, as is `banned`.
    banned=(np.uint64, CITY_SLOTS),
    cost=(np.int64, ROUTE_SLOTS),
    slack=(np.int64, 2 * ROUTE_SLOTS),
    cut=(np.int64, 2 * ROUTE_SLOTS),
    moat=(np.uint64, CITY_SLOTS),
    prize=(np.int64, TICKET_SLOTS),
    payers=(np.int64, CITY_SLOTS),
    # For leaves.
    via=(np.int64, CITY_SLOTS),
    leaders=(np.int64, CITY_SLOTS),
    chosen=(np.int8, ROUTE_SLOTS),
    filled=(np.int32, (ROUTE_SLOTS + 1, MAX_TRAINS + 1)),
)
"""What one thread works with."""

problem_in = record_reader(PROBLEM)
lane_in = record_reader(LANE)
