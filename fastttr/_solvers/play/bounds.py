"""The records of the search for the best play, and bounds on what a partial play can score."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE, NO_TICKET
from fastttr._rules.paying import ANY_COLOR, PRICE, Price, fewest_locomotives, suits
from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.records import (
    Record,
    Records,
    dtype_of,
    field,
    record_reader,
)
from fastttr._solvers.mandala import (
    MANDALA,
    MandalaRecord,
    close_links,
    count_circled,
    most_points,
    offer_link,
)

MAX_ROUTES = 256
MAX_TICKETS = 256
MAX_PAIRS = 1024
"""To the search, each pair of cities of a ticket with choices, or of a district, is a ticket."""
MAX_CARS = 2048
MAX_CITIES = 2 * MAX_ROUTES
_MAX_PRICED_LOCOMOTIVES = 24
"""With more than this, colours hardly bind, and their bound costs more than it saves."""

FAR = 1 << 14
ON_PATH = FAR + 1
"""In place of a distance: the path has been here."""

# What is known of a ticket.
OPEN, SETTLED, GIVEN_UP = range(3)
# What a frame does next.
CHOOSE_TICKET, START_PATH, EXTEND_PATH, FILL = range(4)

_BARRED = ON_PATH + 1

_CAR_PRICES = (4, 6, 9, 13, 20, 32)  # In points for `_SCALE` cars.
_SCALE = 4
_NO_ENTRY = 1 << 60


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
    surplus: Ints = field(np.int32, (LOCOMOTIVE, MAX_CARS + _MAX_PRICED_LOCOMOTIVES + 1))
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
    by_locomotives: Ints = field(np.int64, _MAX_PRICED_LOCOMOTIVES + 1)
    prize: Ints = field(np.int64, MAX_CITIES)
    entry: Ints = field(np.int64, MAX_CITIES)


SEARCH = dtype_of(SearchRecord)

search_in = record_reader(SEARCH)


# Attractions and the mandala, which depend on all the routes of a play and not on its paths.


@inner
def visited_points(
    search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord, route: int
) -> int:
    """The part of a route's points that is for attractions which the frame has visited."""
    points = 0
    for end in range(2):
        attraction, is_visited = routes[route].attractions[end], False
        if attraction:
            for claim in range(frame.claimed):
                others = routes[search.claims[claim]].attractions
                is_visited |= others[0] == attraction or others[1] == attraction
        if is_visited:
            points += search.attraction_points[attraction]
    return points


@inner
def is_mandala_open(frame: FrameRecord) -> bool:
    return frame.circled < frame.most_circled


@inner
def weigh_mandala(search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord) -> None:
    """Bring the mandala's parts of `won` and `open_gain` up to date, and with them the bound."""
    mandala = search.mandala
    close_links(mandala)
    for claim in range(frame.claimed):
        offer_link(mandala, routes[search.claims[claim]].link, 0)
    for i in range(search.route_count):
        if frame.is_free[i]:
            offer_link(mandala, routes[i].link, routes[i].length)
    frame.circled = count_circled(mandala, 0)
    frame.most_circled = count_circled(mandala, frame.cars)
    search.work += mandala.pair_count * mandala.link_count >> 1
    now = mandala.points[frame.circled]
    won = now - search.mandala_before
    still_open = most_points(mandala, frame.circled, frame.most_circled) - now
    frame.won += won - frame.mandala_won
    frame.open_gain += still_open - frame.mandala_open
    frame.mandala_won, frame.mandala_open = won, still_open
    frame.bound = min(frame.bound, frame.route_bound + frame.won + frame.open_gain)


# Which tickets a partial play has connected, and which it still can.


@inner
def join_path(search: SearchRecord, frame: FrameRecord) -> None:
    """Make one group of all that the finished path runs through."""
    first = 0
    while frame.cars_to[first] != ON_PATH:
        first += 1
    for city in range(search.cities):
        if frame.cars_to[frame.group[city]] == ON_PATH:
            frame.group[city] = first


@inner
def count_tickets(search: SearchRecord, tickets: Records[TicketRecord], frame: FrameRecord) -> bool:
    """Update `won` and `open_gain`. False if a ticket that was given up is connected after all."""
    for i in range(search.ticket_count):
        if _is_joined(tickets[i], frame):
            if frame.state[i] == GIVEN_UP:
                return False
            frame.state[i] = SETTLED
    frame.won, frame.open_gain = frame.mandala_won, frame.mandala_open
    first = 0
    while first < search.ticket_count:
        won, still_open = _weigh_goal(tickets, frame, first)
        frame.won += won
        frame.open_gain += still_open
        first = tickets[first].end
    return True


@inlined
def _is_joined(ticket: TicketRecord, frame: FrameRecord) -> bool:
    return bool(frame.group[ticket.a] == frame.group[ticket.b])


@inlined
def _weigh_goal(tickets: Records[TicketRecord], frame: FrameRecord, ticket: int) -> tuple[int, int]:
    """What a ticket's goal has won, and may add. Pairs that can add nothing are settled."""
    goal = range(tickets[ticket].first, tickets[ticket].end)
    won = hope = 0
    is_any_lost = False
    for i in goal:
        if _is_joined(tickets[i], frame):
            won = max(won, tickets[i].gain)
        elif frame.state[i] == OPEN:
            hope = max(hope, tickets[i].gain)
        else:
            is_any_lost = True
    if tickets[ticket].needs_all and is_any_lost:
        won = hope = 0
    elif tickets[ticket].needs_all and hope:
        won = 0
    for i in goal:
        if frame.state[i] == OPEN and min(tickets[i].gain, hope) <= won:
            frame.state[i] = SETTLED
    return won, max(0, hope - won)


@inner
def list_links(
    search: SearchRecord,
    routes: Records[RouteRecord],
    links: Records[LinkRecord],
    frame: FrameRecord,
) -> None:
    """List the free routes that join two groups."""
    count = 0
    for i in range(search.route_count):
        if frame.is_free[i]:
            link = links[count]
            link.a, link.b = frame.group[routes[i].a], frame.group[routes[i].b]
            link.length, link.route = routes[i].length, i
            count += link.a != link.b
    search.link_count = count


@inner
def choose_ticket(
    search: SearchRecord,
    tickets: Records[TicketRecord],
    links: Records[LinkRecord],
    frame: FrameRecord,
) -> int:
    """Drop the tickets that are out of reach, and pick the one to decide next.

    Stops early, with any answer, once the frame cannot beat the best play.
    """
    choice, most = NO_TICKET, -1
    for i in range(search.ticket_count):
        if frame.state[i] != OPEN:
            continue
        if not measure_ticket(search, tickets, links, frame, i):
            frame.open_gain -= _weigh_goal(tickets, frame, i)[1]
            frame.state[i] = SETTLED
            frame.open_gain += _weigh_goal(tickets, frame, i)[1]
            frame.bound = min(frame.bound, frame.route_bound + frame.won + frame.open_gain)
            if frame.bound <= search.best:
                break
            continue
        # A long path leaves few cars to choose with, and a large loss ends the other branch soon.
        weight = tickets[i].gain * frame.cars_to[frame.head]
        if weight > most:
            choice, most = i, weight
    return choice


@inner
def measure_ticket(
    search: SearchRecord,
    tickets: Records[TicketRecord],
    links: Records[LinkRecord],
    frame: FrameRecord,
    ticket: int,
) -> bool:
    """Aim the frame's path along a ticket, with all distances to its target. False if too far."""
    a, b = frame.group[tickets[ticket].a], frame.group[tickets[ticket].b]
    frame.head, frame.target = max(a, b), min(a, b)
    for city in range(search.cities):
        frame.cars_to[city] = FAR
    # The path must keep clear of the groups that either of its ends has given up on.
    for i in range(search.ticket_count):
        if frame.state[i] == GIVEN_UP:
            c, d = frame.group[tickets[i].a], frame.group[tickets[i].b]
            if c in (a, b):
                frame.cars_to[d] = _BARRED
            if d in (a, b):
                frame.cars_to[c] = _BARRED
    if frame.cars_to[a] == _BARRED:
        return False
    if search.turns_bind:
        for city in range(search.cities):
            frame.turns_to[city] = frame.cars_to[city]
        _spread(search, links, frame.turns_to, frame.target, 1)
        if frame.turns_to[frame.head] > frame.turns:
            return False
    _spread(search, links, frame.cars_to, frame.target, FAR)
    return bool(frame.cars_to[frame.head] <= frame.cars)


@inner
def _spread(
    search: SearchRecord, links: Records[LinkRecord], distance: Ints, source: int, longest: int
) -> None:
    """Bellman-Ford, with no link counting more than `longest`. Few links are left, as a rule."""
    distance[source] = 0
    changed = True
    while changed:
        changed = False
        search.work += search.link_count >> 3
        for i in range(search.link_count):
            link = links[i]
            to_a, to_b, length = distance[link.a], distance[link.b], min(link.length, longest)
            if to_a + length < to_b <= FAR:
                distance[link.b], changed = to_a + length, True
            elif to_b + length < to_a <= FAR:
                distance[link.a], changed = to_b + length, True


# Upper bounds on what a partial play can still score.


@inner
def tighten(frame: FrameRecord, more_points: int) -> None:
    """Note that further routes can score no more than this."""
    frame.route_bound = min(frame.route_bound, frame.points + more_points)
    frame.bound = min(frame.bound, frame.route_bound + frame.won + frame.open_gain)


@inner
def sift_routes(search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord) -> int:
    """Close the routes that can no longer be paid for, and bound the points of the others.

    Routes come in order of points per car, so the bound takes them in turn, the last in part.
    """
    largest = most_unpledged = 0
    for color in range(LOCOMOTIVE):
        largest = max(largest, frame.spare[color])
        most_unpledged = max(most_unpledged, frame.unpledged[color])
    cars, points = frame.cars, 0
    for i in range(search.route_count):
        if frame.is_free[i]:
            route = routes[i]
            held, unpledged = largest, most_unpledged
            if route.price.color != ANY_COLOR:
                held, unpledged = frame.spare[route.price.color], frame.unpledged[route.price.color]
            # Locomotives may also free its colour, by going to a route that was claimed earlier.
            if (
                route.length > frame.cars
                or fewest_locomotives(route.price, held) > frame.locomotives
                or route.pledged > unpledged
                or route.cards > frame.cards
                or route.trains > frame.trains
                or frame.turns == 0
            ):
                frame.is_free[i] = False
            elif cars >= route.length:
                cars -= route.length
                points += route.points
            elif cars:
                points += route.points * cars // route.length
                cars = 0
    return points


@inner
def color_bound(search: SearchRecord, frame: FrameRecord) -> int:
    """A point for each car, and the most that the piles can score above that.

    Each pile is a knapsack of its own, and the locomotives are shared out among them exactly. Any
    pile may take any gray route, the claimed ones included.
    """
    locomotives = frame.locomotives + frame.gray_ferries
    if locomotives > _MAX_PRICED_LOCOMOTIVES:
        return _NO_ENTRY
    best = search.by_locomotives
    for used in range(locomotives + 1):
        best[used] = 0
    for color in range(LOCOMOTIVE):
        held = frame.spare[color]
        without = search.surplus[color, held]
        for total in range(locomotives, -1, -1):
            most = best[total] + without
            for here in range(1, total + 1):
                most = max(most, best[total - here] + search.surplus[color, held + here])
            best[total] = most
    return int(frame.cars + best[locomotives] - frame.gray_surplus)


@inner
def shared_bound(
    search: SearchRecord,
    routes: Records[RouteRecord],
    tickets: Records[TicketRecord],
    links: Records[LinkRecord],
    frame: FrameRecord,
) -> int:
    """A bound on further routes and tickets together, for they compete for the same cars.

    Hang each future network from its first group. Every other group in it needs a route of its own
    to hang by, and a ticket is a prize for the later of its two groups. With a price on cars, each
    route and each group can then be judged alone. Any price gives a true bound.
    """
    prize, entry = search.prize, search.entry
    for city in range(search.cities):
        prize[city] = 0
    for i in range(search.ticket_count):
        if frame.state[i] == OPEN:
            later = max(frame.group[tickets[i].a], frame.group[tickets[i].b])
            prize[later] += _SCALE * tickets[i].gain
    least = _NO_ENTRY
    for price in _CAR_PRICES:
        total = price * frame.cars
        for i in range(search.route_count):
            if frame.is_free[i]:
                total += max(0, _SCALE * routes[i].points - price * routes[i].length)
        for city in range(search.cities):
            entry[city] = _NO_ENTRY
        for i in range(search.link_count):
            link = links[i]
            loss = max(0, price * link.length - _SCALE * routes[link.route].points)
            entry[link.a], entry[link.b] = min(entry[link.a], loss), min(entry[link.b], loss)
        for city in range(search.cities):
            total += max(0, prize[city] - entry[city])
        if total >= least:
            break  # It is convex in the price.
        least = total
    return least // _SCALE


@inner
def fill_tables(search: SearchRecord, routes: Records[RouteRecord], most_points: Ints) -> None:
    """Solve the knapsacks: `search.surplus`, and `most_points` [turns, cars].

    If turns do not bind, that table has one row, which holds for any number of them.
    """
    rows, columns = most_points.shape
    cards = 0
    for color in range(LOCOMOTIVE):
        cards = max(cards, search.hand[color] + _MAX_PRICED_LOCOMOTIVES)
    for i in range(search.route_count):
        route = routes[i]
        length, singles = route.length, route.price.length
        for turns in range(rows - 1, 0 if search.turns_bind else -1, -1):
            before = turns - 1 if search.turns_bind else turns
            for cars in range(columns - 1, length - 1, -1):
                points = most_points[before, cars - length] + route.points
                most_points[turns, cars] = max(most_points[turns, cars], points)
        for color in range(LOCOMOTIVE):
            if suits(route.price, color):
                for held in range(cards, singles - 1, -1):
                    more = search.surplus[color, held - singles] + route.points - length
                    search.surplus[color, held] = max(search.surplus[color, held], more)
