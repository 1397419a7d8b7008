"""The records of the search for the best play."""

import numpy as np

from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE
from fastttr._runtime.records import record_reader, record_type

MAX_ROUTES = 256
MAX_TICKETS = 256
MAX_CARS = 2048
MAX_CITIES = 2 * MAX_ROUTES
MAX_PRICED_LOCOMOTIVES = 24
"""With more than this, colours hardly bind, and their bound costs more than it saves."""

FAR = 1 << 14
ON_PATH = FAR + 1
"""In place of a distance: the path has been here."""

# What is known of a ticket.
OPEN, SETTLED, GIVEN_UP = range(3)
# What a frame does next.
CHOOSE_TICKET, START_PATH, EXTEND_PATH, FILL = range(4)

ROUTE = record_type(
    a=np.int16,
    b=np.int16,
    length=np.int16,
    color=np.int16,
    ferry=np.int16,
    points=np.int32,
    twin=np.int16,  # The next in a ring of routes of which only one may be claimed.
    last_alike=np.int16,  # It is as good a filler as the routes after it, up to this one.
)
TICKET = record_type(a=np.int16, b=np.int16, gain=np.int64)

FRAME = record_type(
    stage=np.int64,
    claimed=np.int64,  # How many of the search's `claims` belong to this frame.
    cars=np.int64,
    turns=np.int64,
    points=np.int64,
    won=np.int64,  # The gain of the tickets that are connected,
    hope=np.int64,  # and of those that still may be.
    bound=np.int64,
    route_bound=np.int64,  # On the points of all routes, the claimed ones too.
    # Gray routes get their colours anew at each claim, so these two leave their spaces out.
    spare=(np.int64, LOCOMOTIVE),
    locomotives=np.int64,
    gray_ferries=np.int64,
    gray_surplus=np.int64,
    # The path under way.
    ticket=np.int64,
    head=np.int64,
    target=np.int64,
    last_step=np.int64,
    is_free=(np.uint8, MAX_ROUTES),
    state=(np.uint8, MAX_TICKETS),
    group=(np.int16, MAX_CITIES),  # One city stands for all that earlier paths have joined.
    cars_to=(np.int16, MAX_CITIES),  # From each group to the target.
    turns_to=(np.int16, MAX_CITIES),
)
LINK = record_type(a=np.int16, b=np.int16, length=np.int16, route=np.int16)

SEARCH = record_type(
    cities=np.int64,
    route_count=np.int64,
    ticket_count=np.int64,
    turns_bind=np.bool_,
    hand=(np.int64, CARD_KINDS),
    # [colour, cards]: the most that routes of the colour, or gray ones, score above their length.
    surplus=(np.int32, (LOCOMOTIVE, MAX_CARS + MAX_PRICED_LOCOMOTIVES + 1)),
    depth=np.int64,
    nodes=np.int64,
    claims=(np.int64, MAX_ROUTES),
    best=np.int64,
    best_count=np.int64,
    best_claims=(np.int64, MAX_ROUTES),
    best_colors=(np.int64, MAX_ROUTES),
    doubt=np.int64,  # The highest bound of a branch that was dropped with its payment unsettled.
    work=np.int64,
    # Scratch.
    link_count=np.int64,
    colors=(np.int64, MAX_ROUTES),
    grays=(np.int64, MAX_ROUTES),
    spaces=(np.int64, MAX_ROUTES),
    trial=(np.int64, MAX_ROUTES + 1),
    piles=(np.int64, LOCOMOTIVE),
    by_locomotives=(np.int64, MAX_PRICED_LOCOMOTIVES + 1),
    prize=(np.int64, MAX_CITIES),
    entry=(np.int64, MAX_CITIES),
)

search_in = record_reader(SEARCH)
