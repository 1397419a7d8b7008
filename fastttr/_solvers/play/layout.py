"""The records of the search for the best play."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE, PRICE, Price
from fastttr._runtime.records import (
    Record,
    dtype_of,
    field,
    record_reader,
)
from fastttr._solvers.mandala import MANDALA, MandalaRecord

MAX_ROUTES = 256
MAX_TICKETS = 256
MAX_PAIRS = 1024
"""To the search, each pair of cities of a ticket with choices, or of a district, is a ticket."""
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


class RouteRecord(Record):
    a: int = field(np.int16)
    b: int = field(np.int16)
    price: Price = field(PRICE)  # Of the cards that are paid singly.
    length: int = field(np.int32)  # Bounds count these cars, the least of cards and trains.
    cards: int = field(np.int32)
    trains: int = field(np.int32)
    pledged: int = field(np.int32)  # The coloured cards for which no locomotive may stand.
    points: int = field(np.int32)  # With those of the attractions at both its ends.
    attractions: Ints = field(np.int16, 2)  # Their numbers; 0 is none.
    link: int = field(np.int16)  # For the mandala.
    twin: int = field(np.int16)  # The next in a ring of routes of which only one may be claimed.
    # It is as good a filler as the routes after it, up to this one.
    last_alike: int = field(np.int16)


ROUTE = dtype_of(RouteRecord)


class TicketRecord(Record):
    a: int = field(np.int16)
    b: int = field(np.int16)
    # The tickets from `first` up to `end` are the pairs of one `Goal`.
    first: int = field(np.int16)
    end: int = field(np.int16)
    needs_all: bool = field(np.bool_)
    gain: int = field(np.int64)


TICKET = dtype_of(TicketRecord)


class FrameRecord(Record):
    stage: int = field(np.int64)
    claimed: int = field(np.int64)  # How many of the search's `claims` belong to this frame.
    cars: int = field(np.int64)  # No more than the cards or the trains.
    cards: int = field(np.int64)
    trains: int = field(np.int64)
    turns: int = field(np.int64)
    points: int = field(np.int64)
    won: int = field(np.int64)  # The gain of the tickets that are connected,
    open_gain: int = field(np.int64)  # and of those that still may be.
    bound: int = field(np.int64)
    route_bound: int = field(np.int64)  # On the points of all routes, the claimed ones too.
    # Gray routes get their colours anew at each claim, so these two leave their spaces out.
    spare: Ints = field(np.int64, LOCOMOTIVE)
    locomotives: int = field(np.int64)
    gray_ferries: int = field(np.int64)
    gray_surplus: int = field(np.int64)
    unpledged: Ints = field(np.int64, LOCOMOTIVE)  # The hand, less what coloured routes pledge.
    # The tickets that count for the mandala, and that may yet; its parts of `won` and `open_gain`.
    circled: int = field(np.int64)
    most_circled: int = field(np.int64)
    mandala_won: int = field(np.int64)
    mandala_open: int = field(np.int64)
    # The path under way.
    ticket: int = field(np.int64)
    head: int = field(np.int64)
    target: int = field(np.int64)
    last_step: int = field(np.int64)
    is_free: Ints = field(np.uint8, MAX_ROUTES)
    state: Ints = field(np.uint8, MAX_PAIRS)
    # One city stands for all that earlier paths have joined.
    group: Ints = field(np.int16, MAX_CITIES)
    cars_to: Ints = field(np.int16, MAX_CITIES)  # From each group to the target.
    turns_to: Ints = field(np.int16, MAX_CITIES)


FRAME = dtype_of(FrameRecord)


class LinkRecord(Record):
    a: int = field(np.int16)
    b: int = field(np.int16)
    length: int = field(np.int16)
    route: int = field(np.int16)


LINK = dtype_of(LinkRecord)


class SearchRecord(Record):
    cities: int = field(np.int64)
    route_count: int = field(np.int64)
    ticket_count: int = field(np.int64)
    turns_bind: bool = field(np.bool_)
    has_pledges: bool = field(np.bool_)
    hand: Ints = field(np.int64, CARD_KINDS)
    attraction_points: Ints = field(np.int32, MAX_CITIES + 1)
    mandala: MandalaRecord = field(MANDALA)
    mandala_before: int = field(np.int64)  # What it gave before the play.
    # [colour, cards]: the most that routes of the colour, or gray ones, score above their length.
    surplus: Ints = field(np.int32, (LOCOMOTIVE, MAX_CARS + MAX_PRICED_LOCOMOTIVES + 1))
    depth: int = field(np.int64)
    nodes: int = field(np.int64)
    claims: Ints = field(np.int64, MAX_ROUTES)
    best: int = field(np.int64)
    best_count: int = field(np.int64)
    best_claims: Ints = field(np.int64, MAX_ROUTES)
    best_colors: Ints = field(np.int64, MAX_ROUTES)
    # The highest bound of a branch that was dropped with its payment unsettled.
    doubt: int = field(np.int64)
    work: int = field(np.int64)
    # Scratch.
    link_count: int = field(np.int64)
    colors: Ints = field(np.int64, MAX_ROUTES)
    grays: Ints = field(np.int64, MAX_ROUTES)
    spaces: Ints = field(np.int64, MAX_ROUTES)
    trial: Ints = field(np.int64, MAX_ROUTES + 1)
    pledges: Ints = field(np.int64, MAX_ROUTES)
    piles: Ints = field(np.int64, LOCOMOTIVE)
    unpledged: Ints = field(np.int64, LOCOMOTIVE)
    by_locomotives: Ints = field(np.int64, MAX_PRICED_LOCOMOTIVES + 1)
    prize: Ints = field(np.int64, MAX_CITIES)
    entry: Ints = field(np.int64, MAX_CITIES)


SEARCH = dtype_of(SearchRecord)

search_in = record_reader(SEARCH)
