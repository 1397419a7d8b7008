"""Branch and bound for the best play: its records, its steps and its bounds.

Tickets are decided one at a time: each is connected by some path, laid route by route, or is given
up and must then stay unconnected. When none is left open, the remaining cards are filled with the
routes that score most. The stack is an array of frames, so the search can stop and go on.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE, NO_TICKET
from fastttr._graph.twins import close_route
from fastttr._rules.paying import ANY_COLOR, PRICE, Price, colored_spaces, fewest_locomotives, suits
from fastttr._runtime.compiler import hot, inlined, inner, kernel
from fastttr._runtime.records import Record, Records, dtype_of, field, record_reader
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

_FAR = 1 << 14
_ON_PATH = _FAR + 1
"""In place of a distance: the path has been here."""
_BARRED = _ON_PATH + 1

# What is known of a ticket.
_OPEN, _SETTLED, _GIVEN_UP = range(3)
# What a frame does next.
_CHOOSE_TICKET, _START_PATH, _EXTEND_PATH, _FILL = range(4)

_CAR_PRICES = (4, 6, 9, 13, 20, 32)  # In points for `_SCALE` cars.
_SCALE = 4
_NO_ENTRY = 1 << 60

_UNPAYABLE, _PAYABLE, _UNSETTLED = range(3)
_MAX_STEPS = 1_000_000  # This is bin packing, and a time limit must hold for any hand.

_NO_ROUTE = -1
_WORK_PER_NODE = 16


class RouteRecord(Record):
    a: int = field(np.int16)
    b: int = field(np.int16)
    price: Price = field(PRICE)  # Of the cards that are paid singly.
    length: int = field(np.int32)  # Bounds count these cars, the least of cards and trains.
    cards: int = field(np.int32)
    trains: int = field(np.int32)
    required: int = field(np.int32)  # The coloured cards for which no locomotive may stand.
    points: int = field(np.int32)  # With those of the attractions at both its ends.
    attractions: Ints = field(np.int16, 2)  # Their numbers; 0 is none.
    link: int = field(np.int16)  # For the mandala.
    twin: int = field(np.int16)  # The next in a ring of routes of which only one may be claimed.
    # It is as good a filler as the routes after it, up to this one.
    last_alike: int = field(np.int16)


class TicketRecord(Record):
    a: int = field(np.int16)
    b: int = field(np.int16)
    # The tickets from `first` up to `end` are the pairs of one `Goal`.
    first: int = field(np.int16)
    end: int = field(np.int16)
    needs_all: bool = field(np.bool_)
    gain: int = field(np.int64)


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
    beyond_required: Ints = field(
        np.int64, LOCOMOTIVE
    )  # The hand, less what coloured routes require.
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


class SearchRecord(Record):
    cities: int = field(np.int64)
    route_count: int = field(np.int64)
    ticket_count: int = field(np.int64)
    routes: Records[RouteRecord] = field(dtype_of(RouteRecord), MAX_ROUTES)
    tickets: Records[TicketRecord] = field(dtype_of(TicketRecord), MAX_PAIRS)
    turns_bind: bool = field(np.bool_)
    any_required: bool = field(np.bool_)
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
    links: Records[LinkRecord] = field(dtype_of(LinkRecord), MAX_ROUTES)
    colors: Ints = field(np.int64, MAX_ROUTES)
    grays: Ints = field(np.int64, MAX_ROUTES)
    spaces: Ints = field(np.int64, MAX_ROUTES)
    trial: Ints = field(np.int64, MAX_ROUTES + 1)
    required: Ints = field(np.int64, MAX_ROUTES)
    piles: Ints = field(np.int64, LOCOMOTIVE)
    beyond_required: Ints = field(np.int64, LOCOMOTIVE)
    by_locomotives: Ints = field(np.int64, _MAX_PRICED_LOCOMOTIVES + 1)
    prize: Ints = field(np.int64, MAX_CITIES)
    entry: Ints = field(np.int64, MAX_CITIES)


SEARCH = dtype_of(SearchRecord)

_search_in = record_reader(SEARCH)


@hot
@kernel
def advance(words: Ints, frames: Records[FrameRecord], most_points: Ints, work: int) -> None:
    """Search for about `work` small steps. The search is over when its depth is negative."""
    search = _search_in(words)
    if search.nodes == 0:
        _fill_tables(search, most_points)
        _tighten(frames[0], most_points[-1, -1])
        _tighten(frames[0], _color_bound(search, frames[0]))
    search.work = 0
    while search.depth >= 0 and search.work < work:
        search.nodes += 1
        search.work += _WORK_PER_NODE
        frame, child = frames[search.depth], frames[search.depth + 1]
        if frame.bound <= search.best:
            search.depth -= 1
        elif frame.stage == _CHOOSE_TICKET:
            _survey(search, frame)
        elif frame.stage == _FILL:
            _fill(search, frame, child, most_points)
        else:
            _extend_path(search, frame, child, most_points)


@inner
def _survey(search: SearchRecord, frame: FrameRecord) -> None:
    """Between paths: bound the frame, cheapest bounds first, and choose what it does next."""
    if not _count_tickets(search, frame):
        search.depth -= 1  # The branch that connects that ticket has this play too.
        return
    _tighten(frame, _sift_routes(search, frame))
    if frame.bound > search.best and _is_mandala_open(frame):
        _weigh_mandala(search, frame)
    if frame.bound <= search.best:
        return
    _list_links(search, frame)
    frame.ticket = _choose_ticket(search, frame)
    if frame.bound <= search.best:
        return
    if frame.points + frame.won > search.best:
        _color_grays(search, frame)
        _keep_best(search, frame)
    if frame.ticket == NO_TICKET:
        frame.stage = _FILL
        return
    more = _shared_bound(search, frame)
    frame.bound = min(frame.bound, frame.points + frame.won + frame.mandala_open + more)
    if frame.bound > search.best:
        _measure_ticket(search, frame, frame.ticket)
        frame.cars_to[frame.head] = _ON_PATH
        frame.stage, frame.last_step = _START_PATH, -1


@inner
def _extend_path(
    search: SearchRecord, frame: FrameRecord, child: FrameRecord, most_points: Ints
) -> None:
    """Try the next way on from the path's head."""
    route, reached = _next_step(search, frame)
    if route == _NO_ROUTE:
        if frame.stage == _START_PATH:
            frame.state[frame.ticket] = _GIVEN_UP
            frame.stage = _CHOOSE_TICKET
        else:
            search.depth -= 1
        return
    if _claim(search, frame, child, most_points, route):
        _copy_network(search, frame, child)
        child.cars_to[reached] = _ON_PATH
        if reached == frame.target:
            _join_path(search, child)
            child.stage = _CHOOSE_TICKET
        else:
            child.stage, child.head, child.last_step = _EXTEND_PATH, reached, -1
    if reached == frame.target:
        frame.is_free[route] = False  # Any play that has it ends the path with it.


@inner
def _next_step(search: SearchRecord, frame: FrameRecord) -> tuple[int, int]:
    """The next route from the head, and its far group: last steps first, then shorter paths."""
    least, choice, reached = _FAR * MAX_ROUTES, _NO_ROUTE, 0
    for i in range(search.route_count):
        a, b = frame.group[search.routes[i].a], frame.group[search.routes[i].b]
        if (a == frame.head or b == frame.head) and frame.is_free[i]:
            far = a + b - frame.head
            cars = search.routes[i].length + frame.cars_to[far]
            if cars <= frame.cars and (not search.turns_bind or frame.turns_to[far] < frame.turns):
                rank = cars * (far != frame.target) * MAX_ROUTES + i
                if frame.last_step < rank < least:
                    least, choice, reached = rank, i, far
    frame.last_step = least
    return choice, reached


@inner
def _fill(search: SearchRecord, frame: FrameRecord, child: FrameRecord, most_points: Ints) -> None:
    """Try the best free route; afterwards this frame does without it and its like."""
    _tighten(frame, _sift_routes(search, frame))
    if frame.bound > search.best and _is_mandala_open(frame):
        _weigh_mandala(search, frame)
    if frame.bound <= search.best:
        return
    route = 0
    while not frame.is_free[route]:  # There is one, or the bound would be the frame's own score.
        route += 1
    if _claim(search, frame, child, most_points, route):
        child.stage = _FILL
        if _is_mandala_open(child):
            _weigh_mandala(search, child)
        if child.points + child.won > search.best:
            _keep_best(search, child)
    # While a loop may yet score, no route is like another.
    last_alike = route if _is_mandala_open(frame) else search.routes[route].last_alike
    for alike in range(route, last_alike + 1):
        frame.is_free[alike] = False


@inner
def _claim(
    search: SearchRecord, frame: FrameRecord, child: FrameRecord, most_points: Ints, route: int
) -> bool:
    """Go down to a child that claims a route, unless it cannot be paid for or cannot win."""
    _copy_counts(frame, child)
    _spend(child, search.routes[route])
    if _is_overspent(child, search.routes[route]):
        return False
    child.points -= _visited_points(search, frame, route)
    _tighten(child, most_points[child.turns * search.turns_bind, child.cars])
    if child.bound > search.best:
        _tighten(child, _color_bound(search, child))
    if child.bound <= search.best:
        return False
    search.claims[frame.claimed] = route
    child.claimed = frame.claimed + 1
    verdict = _color_grays(search, child)
    if verdict == _UNSETTLED:
        search.doubt = max(search.doubt, child.bound)
    if verdict != _PAYABLE:
        return False
    for i in range(search.route_count):
        child.is_free[i] = frame.is_free[i]
    close_route(search.routes, route, True, child.is_free)
    search.depth += 1
    return True


@inner
def _copy_counts(frame: FrameRecord, child: FrameRecord) -> None:
    child.cars, child.cards, child.trains = frame.cars, frame.cards, frame.trains
    child.turns, child.points = frame.turns, frame.points
    child.won, child.open_gain = frame.won, frame.open_gain
    child.bound, child.route_bound = frame.bound, frame.route_bound
    child.circled, child.most_circled = frame.circled, frame.most_circled
    child.mandala_won, child.mandala_open = frame.mandala_won, frame.mandala_open
    child.locomotives = frame.locomotives
    child.gray_ferries, child.gray_surplus = frame.gray_ferries, frame.gray_surplus
    for color in range(len(frame.spare)):
        child.spare[color], child.beyond_required[color] = (
            frame.spare[color],
            frame.beyond_required[color],
        )


@inner
def _copy_network(search: SearchRecord, frame: FrameRecord, child: FrameRecord) -> None:
    child.target = frame.target
    for i in range(search.ticket_count):
        child.state[i] = frame.state[i]
    for city in range(search.cities):
        child.group[city] = frame.group[city]
        child.cars_to[city] = frame.cars_to[city]
        child.turns_to[city] = frame.turns_to[city]


@inner
def _keep_best(search: SearchRecord, frame: FrameRecord) -> None:
    search.best, search.best_count = frame.points + frame.won, frame.claimed
    for claim in range(frame.claimed):
        search.best_claims[claim] = search.claims[claim]
        search.best_colors[claim] = search.colors[claim]


# Whether a hand pays for a whole set of routes.


@inner
def _spend(frame: FrameRecord, route: RouteRecord) -> None:
    """Take a route's cars and turn, and those of its cards that leave no choice."""
    price = route.price
    frame.cards -= route.cards
    frame.trains -= route.trains
    frame.cars = min(frame.cars - route.length, frame.cards, frame.trains)
    frame.turns -= 1
    frame.points += route.points
    if price.color == ANY_COLOR:
        locomotives = fewest_locomotives(price, price.length)
        frame.gray_ferries += locomotives
        frame.gray_surplus += max(0, route.points - route.length)
    else:
        locomotives = fewest_locomotives(price, frame.spare[price.color])
        frame.spare[price.color] -= price.length - locomotives
        frame.beyond_required[price.color] -= route.required
    frame.locomotives -= locomotives


@inner
def _is_overspent(frame: FrameRecord, route: RouteRecord) -> bool:
    """Whether spending on a route has taken more than there was."""
    lacks_color = route.price.color != ANY_COLOR and frame.beyond_required[route.price.color] < 0
    return bool(lacks_color or frame.cars < 0 or frame.locomotives < 0)


@inner
def _color_grays(search: SearchRecord, frame: FrameRecord) -> int:
    """Find colours for the claimed gray routes, and leave all claims' colours in `search.colors`.

    The hand must hold as many cards as the routes have spaces. It stops at the first way that the
    locomotives suffice for. The packer of `card_path.py` finds the best way, and so is slower.
    """
    count = _sort_grays(search, frame)
    spaces, piles, trial = search.spaces, search.piles, search.trial
    required, beyond_required = search.required, search.beyond_required
    room = 0
    for color in range(LOCOMOTIVE):
        piles[color], beyond_required[color] = frame.spare[color], frame.beyond_required[color]
        room += beyond_required[color]
    # Single spaces take any card, so the routes next in size do best on the largest piles.
    forced = 1
    for i in range(count):
        room -= required[i]
        if spaces[i] > 1 and not search.any_required:
            forced = spaces[i]
    if room < 0:
        return _UNPAYABLE
    left, i = frame.locomotives, 0
    trial[0] = -1
    for _ in range(_MAX_STEPS):
        search.work += 1
        if i == count:
            for j in range(count):
                search.colors[search.grays[j]] = trial[j]
            return _PAYABLE
        color = -1 if trial[i] >= 0 and spaces[i] <= forced else _next_pile(search, i)
        lacking = max(0, spaces[i] - max(0, piles[color]))
        if color >= 0 and lacking <= left:
            left -= lacking
            piles[color] -= spaces[i]
            beyond_required[color] -= required[i]
            trial[i], trial[i + 1] = color, -1
            i += 1
        elif i == 0:
            return _UNPAYABLE
        else:
            i -= 1
            piles[trial[i]] += spaces[i]
            beyond_required[trial[i]] += required[i]
            left += max(0, spaces[i] - max(0, piles[trial[i]]))
    return _UNSETTLED


@inner
def _sort_grays(search: SearchRecord, frame: FrameRecord) -> int:
    """List the gray claims, those with the most spaces first."""
    count = 0
    for claim in range(frame.claimed):
        route = search.routes[search.claims[claim]]
        search.colors[claim] = route.price.color
        if route.price.color == ANY_COLOR:
            spaces, i = colored_spaces(route.price), count
            while i and search.spaces[i - 1] < spaces:
                search.spaces[i], search.grays[i] = search.spaces[i - 1], search.grays[i - 1]
                i -= 1
            search.spaces[i], search.grays[i] = spaces, claim
            count += 1
    for i in range(count):
        search.required[i] = search.routes[search.claims[search.grays[i]]].required
    return count


@inner
def _next_pile(search: SearchRecord, gray: int) -> int:
    """The largest pile for a gray route that is smaller than the last one tried."""
    last, required = search.trial[gray], search.required[gray]
    choice = -1
    for color in range(LOCOMOTIVE):
        # Locomotives alone pay for a route no better than the first pile did.
        is_worth_trying = last < 0 or required > 0 or search.piles[color] > 0
        if (
            is_worth_trying
            and required <= search.beyond_required[color]
            and (last < 0 or _size(search, color) < _size(search, last))
            and (choice < 0 or _size(search, color) > _size(search, choice))
        ):
            choice = color
    return choice


@inlined
def _size(search: SearchRecord, color: int) -> int:
    """Piles of equal size are alike."""
    return int(search.piles[color] * (MAX_CARS + 1) + search.beyond_required[color])


# Upper bounds on what a partial play can still score.


@inner
def _tighten(frame: FrameRecord, more_points: int) -> None:
    """Note that further routes can score no more than this."""
    frame.route_bound = min(frame.route_bound, frame.points + more_points)
    frame.bound = min(frame.bound, frame.route_bound + frame.won + frame.open_gain)


@inner
def _sift_routes(search: SearchRecord, frame: FrameRecord) -> int:
    """Close the routes that can no longer be paid for, and bound the points of the others.

    Routes come in order of points per car, so the bound takes them in turn, the last in part.
    """
    largest = most_beyond = 0
    for color in range(LOCOMOTIVE):
        largest = max(largest, frame.spare[color])
        most_beyond = max(most_beyond, frame.beyond_required[color])
    cars, points = frame.cars, 0
    for i in range(search.route_count):
        if frame.is_free[i]:
            route = search.routes[i]
            held, beyond_required = largest, most_beyond
            if route.price.color != ANY_COLOR:
                held, beyond_required = (
                    frame.spare[route.price.color],
                    frame.beyond_required[route.price.color],
                )
            # Locomotives may also free its colour, by going to a route that was claimed earlier.
            if (
                route.length > frame.cars
                or fewest_locomotives(route.price, held) > frame.locomotives
                or route.required > beyond_required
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
def _color_bound(search: SearchRecord, frame: FrameRecord) -> int:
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
def _shared_bound(search: SearchRecord, frame: FrameRecord) -> int:
    """A bound on further routes and tickets together, for they compete for the same cars.

    Hang each future network from its first group. Every other group in it needs a route of its own
    to hang by, and a ticket is a prize for the later of its two groups. With a price on cars, each
    route and each group can then be judged alone. Any price gives a true bound.
    """
    prize, entry = search.prize, search.entry
    for city in range(search.cities):
        prize[city] = 0
    for i in range(search.ticket_count):
        if frame.state[i] == _OPEN:
            later = max(frame.group[search.tickets[i].a], frame.group[search.tickets[i].b])
            prize[later] += _SCALE * search.tickets[i].gain
    least = _NO_ENTRY
    for price in _CAR_PRICES:
        total = price * frame.cars
        for i in range(search.route_count):
            if frame.is_free[i]:
                total += max(0, _SCALE * search.routes[i].points - price * search.routes[i].length)
        for city in range(search.cities):
            entry[city] = _NO_ENTRY
        for i in range(search.link_count):
            link = search.links[i]
            loss = max(0, price * link.length - _SCALE * search.routes[link.route].points)
            entry[link.a], entry[link.b] = min(entry[link.a], loss), min(entry[link.b], loss)
        for city in range(search.cities):
            total += max(0, prize[city] - entry[city])
        if total >= least:
            break  # It is convex in the price.
        least = total
    return least // _SCALE


@inner
def _fill_tables(search: SearchRecord, most_points: Ints) -> None:
    """Solve the knapsacks: `search.surplus`, and `most_points` [turns, cars].

    If turns do not bind, that table has one row, which holds for any number of them.
    """
    rows, columns = most_points.shape
    cards = 0
    for color in range(LOCOMOTIVE):
        cards = max(cards, search.hand[color] + _MAX_PRICED_LOCOMOTIVES)
    for i in range(search.route_count):
        route = search.routes[i]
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


# Which tickets a partial play has connected, and which it still can.


@inner
def _join_path(search: SearchRecord, frame: FrameRecord) -> None:
    """Make one group of all that the finished path runs through."""
    first = 0
    while frame.cars_to[first] != _ON_PATH:
        first += 1
    for city in range(search.cities):
        if frame.cars_to[frame.group[city]] == _ON_PATH:
            frame.group[city] = first


@inner
def _count_tickets(search: SearchRecord, frame: FrameRecord) -> bool:
    """Update `won` and `open_gain`. False if a ticket that was given up is connected after all."""
    for i in range(search.ticket_count):
        if _is_joined(search.tickets[i], frame):
            if frame.state[i] == _GIVEN_UP:
                return False
            frame.state[i] = _SETTLED
    frame.won, frame.open_gain = frame.mandala_won, frame.mandala_open
    first = 0
    while first < search.ticket_count:
        won, still_open = _weigh_goal(search, frame, first)
        frame.won += won
        frame.open_gain += still_open
        first = search.tickets[first].end
    return True


@inlined
def _is_joined(ticket: TicketRecord, frame: FrameRecord) -> bool:
    return bool(frame.group[ticket.a] == frame.group[ticket.b])


@inlined
def _weigh_goal(search: SearchRecord, frame: FrameRecord, ticket: int) -> tuple[int, int]:
    """What a ticket's goal has won, and may add. Pairs that can add nothing are settled."""
    tickets = search.tickets
    goal = range(tickets[ticket].first, tickets[ticket].end)
    won = hope = 0
    is_any_lost = False
    for i in goal:
        if _is_joined(tickets[i], frame):
            won = max(won, tickets[i].gain)
        elif frame.state[i] == _OPEN:
            hope = max(hope, tickets[i].gain)
        else:
            is_any_lost = True
    if tickets[ticket].needs_all and is_any_lost:
        won = hope = 0
    elif tickets[ticket].needs_all and hope:
        won = 0
    for i in goal:
        if frame.state[i] == _OPEN and min(tickets[i].gain, hope) <= won:
            frame.state[i] = _SETTLED
    return won, max(0, hope - won)


@inner
def _list_links(search: SearchRecord, frame: FrameRecord) -> None:
    """List the free routes that join two groups."""
    count = 0
    for i in range(search.route_count):
        if frame.is_free[i]:
            link, route = search.links[count], search.routes[i]
            link.a, link.b = frame.group[route.a], frame.group[route.b]
            link.length, link.route = route.length, i
            count += link.a != link.b
    search.link_count = count


@inner
def _choose_ticket(search: SearchRecord, frame: FrameRecord) -> int:
    """Drop the tickets that are out of reach, and pick the one to decide next.

    Stops early, with any answer, once the frame cannot beat the best play.
    """
    choice, most = NO_TICKET, -1
    for i in range(search.ticket_count):
        if frame.state[i] != _OPEN:
            continue
        if not _measure_ticket(search, frame, i):
            frame.open_gain -= _weigh_goal(search, frame, i)[1]
            frame.state[i] = _SETTLED
            frame.open_gain += _weigh_goal(search, frame, i)[1]
            frame.bound = min(frame.bound, frame.route_bound + frame.won + frame.open_gain)
            if frame.bound <= search.best:
                break
            continue
        # A long path leaves few cars to choose with, and a large loss ends the other branch soon.
        weight = search.tickets[i].gain * frame.cars_to[frame.head]
        if weight > most:
            choice, most = i, weight
    return choice


@inner
def _measure_ticket(search: SearchRecord, frame: FrameRecord, ticket: int) -> bool:
    """Aim the frame's path along a ticket, with all distances to its target. False if too far."""
    a, b = frame.group[search.tickets[ticket].a], frame.group[search.tickets[ticket].b]
    frame.head, frame.target = max(a, b), min(a, b)
    for city in range(search.cities):
        frame.cars_to[city] = _FAR
    # The path must keep clear of the groups that either of its ends has given up on.
    for i in range(search.ticket_count):
        if frame.state[i] == _GIVEN_UP:
            c, d = frame.group[search.tickets[i].a], frame.group[search.tickets[i].b]
            if c in (a, b):
                frame.cars_to[d] = _BARRED
            if d in (a, b):
                frame.cars_to[c] = _BARRED
    if frame.cars_to[a] == _BARRED:
        return False
    if search.turns_bind:
        for city in range(search.cities):
            frame.turns_to[city] = frame.cars_to[city]
        _spread(search, frame.turns_to, frame.target, 1)
        if frame.turns_to[frame.head] > frame.turns:
            return False
    _spread(search, frame.cars_to, frame.target, _FAR)
    return bool(frame.cars_to[frame.head] <= frame.cars)


@inner
def _spread(search: SearchRecord, distance: Ints, source: int, longest: int) -> None:
    """Bellman-Ford, with no link counting more than `longest`. Few links are left, as a rule."""
    distance[source] = 0
    changed = True
    while changed:
        changed = False
        search.work += search.link_count >> 3
        for i in range(search.link_count):
            link = search.links[i]
            to_a, to_b, length = distance[link.a], distance[link.b], min(link.length, longest)
            if to_a + length < to_b <= _FAR:
                distance[link.b], changed = to_a + length, True
            elif to_b + length < to_a <= _FAR:
                distance[link.a], changed = to_b + length, True


# Attractions and the mandala, which depend on all the routes of a play and not on its paths.


@inner
def _visited_points(search: SearchRecord, frame: FrameRecord, route: int) -> int:
    """The part of a route's points that is for attractions which the frame has visited."""
    points = 0
    for end in range(2):
        attraction, is_visited = search.routes[route].attractions[end], False
        if attraction:
            for claim in range(frame.claimed):
                others = search.routes[search.claims[claim]].attractions
                is_visited |= others[0] == attraction or others[1] == attraction
        if is_visited:
            points += search.attraction_points[attraction]
    return points


@inner
def _is_mandala_open(frame: FrameRecord) -> bool:
    return frame.circled < frame.most_circled


@inner
def _weigh_mandala(search: SearchRecord, frame: FrameRecord) -> None:
    """Bring the mandala's parts of `won` and `open_gain` up to date, and with them the bound."""
    mandala = search.mandala
    close_links(mandala)
    for claim in range(frame.claimed):
        offer_link(mandala, search.routes[search.claims[claim]].link, 0)
    for i in range(search.route_count):
        if frame.is_free[i]:
            offer_link(mandala, search.routes[i].link, search.routes[i].length)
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
