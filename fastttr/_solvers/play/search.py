"""Branch and bound for the best play, and whether a hand pays for it.

Tickets are decided one at a time: each is connected by some path, laid route by route, or is given
up and must then stay unconnected. When none is left open, the remaining cards are filled with the
routes that score most. The stack is an array of frames, so the search can stop and go on.
"""

from fastttr._base.arrays import Ints
from fastttr._board.constants import LOCOMOTIVE, NO_TICKET
from fastttr._graph.twins import close_route
from fastttr._rules.paying import ANY_COLOR, colored_spaces, fewest_locomotives
from fastttr._runtime.compiler import hot, inlined, inner, kernel
from fastttr._runtime.records import Records
from fastttr._solvers.play.bounds import (
    CHOOSE_TICKET,
    EXTEND_PATH,
    FAR,
    FILL,
    GIVEN_UP,
    MAX_CARS,
    MAX_ROUTES,
    ON_PATH,
    START_PATH,
    FrameRecord,
    LinkRecord,
    RouteRecord,
    SearchRecord,
    TicketRecord,
    choose_ticket,
    color_bound,
    count_tickets,
    fill_tables,
    is_mandala_open,
    join_path,
    list_links,
    measure_ticket,
    search_in,
    shared_bound,
    sift_routes,
    tighten,
    visited_points,
    weigh_mandala,
)

UNPAYABLE, PAYABLE, UNSETTLED = range(3)
_MAX_STEPS = 1_000_000  # This is bin packing, and a time limit must hold for any hand.

_NO_ROUTE = -1
_WORK_PER_NODE = 16


@hot
@kernel
def advance(
    words: Ints,
    routes: Records[RouteRecord],
    tickets: Records[TicketRecord],
    links: Records[LinkRecord],
    frames: Records[FrameRecord],
    most_points: Ints,
    work: int,
) -> None:
    """Search for about `work` small steps. The search is over when its depth is negative."""
    search = search_in(words)
    if search.nodes == 0:
        fill_tables(search, routes, most_points)
        tighten(frames[0], most_points[-1, -1])
        tighten(frames[0], color_bound(search, frames[0]))
    search.work = 0
    while search.depth >= 0 and search.work < work:
        search.nodes += 1
        search.work += _WORK_PER_NODE
        frame, child = frames[search.depth], frames[search.depth + 1]
        if frame.bound <= search.best:
            search.depth -= 1
        elif frame.stage == CHOOSE_TICKET:
            _survey(search, routes, tickets, links, frame)
        elif frame.stage == FILL:
            _fill(search, routes, frame, child, most_points)
        else:
            _extend_path(search, routes, frame, child, most_points)


@inner
def _survey(
    search: SearchRecord,
    routes: Records[RouteRecord],
    tickets: Records[TicketRecord],
    links: Records[LinkRecord],
    frame: FrameRecord,
) -> None:
    """Between paths: bound the frame, cheapest bounds first, and choose what it does next."""
    if not count_tickets(search, tickets, frame):
        search.depth -= 1  # The branch that connects that ticket has this play too.
        return
    tighten(frame, sift_routes(search, routes, frame))
    if frame.bound > search.best and is_mandala_open(frame):
        weigh_mandala(search, routes, frame)
    if frame.bound <= search.best:
        return
    list_links(search, routes, links, frame)
    frame.ticket = choose_ticket(search, tickets, links, frame)
    if frame.bound <= search.best:
        return
    if frame.points + frame.won > search.best:
        _color_grays(search, routes, frame)
        _keep_best(search, frame)
    if frame.ticket == NO_TICKET:
        frame.stage = FILL
        return
    more = shared_bound(search, routes, tickets, links, frame)
    frame.bound = min(frame.bound, frame.points + frame.won + frame.mandala_open + more)
    if frame.bound > search.best:
        measure_ticket(search, tickets, links, frame, frame.ticket)
        frame.cars_to[frame.head] = ON_PATH
        frame.stage, frame.last_step = START_PATH, -1


@inner
def _extend_path(
    search: SearchRecord,
    routes: Records[RouteRecord],
    frame: FrameRecord,
    child: FrameRecord,
    most_points: Ints,
) -> None:
    """Try the next way on from the path's head."""
    route, reached = _next_step(search, routes, frame)
    if route == _NO_ROUTE:
        if frame.stage == START_PATH:
            frame.state[frame.ticket] = GIVEN_UP
            frame.stage = CHOOSE_TICKET
        else:
            search.depth -= 1
        return
    if _claim(search, routes, frame, child, most_points, route):
        _copy_network(search, frame, child)
        child.cars_to[reached] = ON_PATH
        if reached == frame.target:
            join_path(search, child)
            child.stage = CHOOSE_TICKET
        else:
            child.stage, child.head, child.last_step = EXTEND_PATH, reached, -1
    if reached == frame.target:
        frame.is_free[route] = False  # Any play that has it ends the path with it.


@inner
def _next_step(
    search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord
) -> tuple[int, int]:
    """The next route from the head, and its far group: last steps first, then shorter paths."""
    least, choice, reached = FAR * MAX_ROUTES, _NO_ROUTE, 0
    for i in range(search.route_count):
        a, b = frame.group[routes[i].a], frame.group[routes[i].b]
        if (a == frame.head or b == frame.head) and frame.is_free[i]:
            far = a + b - frame.head
            cars = routes[i].length + frame.cars_to[far]
            if cars <= frame.cars and not (
                search.turns_bind and frame.turns_to[far] >= frame.turns
            ):
                rank = cars * (far != frame.target) * MAX_ROUTES + i
                if frame.last_step < rank < least:
                    least, choice, reached = rank, i, far
    frame.last_step = least
    return choice, reached


@inner
def _fill(
    search: SearchRecord,
    routes: Records[RouteRecord],
    frame: FrameRecord,
    child: FrameRecord,
    most_points: Ints,
) -> None:
    """Try the best free route; afterwards this frame does without it and its like."""
    tighten(frame, sift_routes(search, routes, frame))
    if frame.bound > search.best and is_mandala_open(frame):
        weigh_mandala(search, routes, frame)
    if frame.bound <= search.best:
        return
    route = 0
    while not frame.is_free[route]:  # There is one, or the bound would be the frame's own score.
        route += 1
    if _claim(search, routes, frame, child, most_points, route):
        child.stage = FILL
        if is_mandala_open(child):
            weigh_mandala(search, routes, child)
        if child.points + child.won > search.best:
            _keep_best(search, child)
    # While a loop may yet score, no route is like another.
    last_alike = route if is_mandala_open(frame) else routes[route].last_alike
    for alike in range(route, last_alike + 1):
        frame.is_free[alike] = False


@inner
def _claim(
    search: SearchRecord,
    routes: Records[RouteRecord],
    frame: FrameRecord,
    child: FrameRecord,
    most_points: Ints,
    route: int,
) -> bool:
    """Go down to a child that claims a route, unless it cannot be paid for or cannot win."""
    _copy_counts(frame, child)
    _spend(child, routes[route])
    if _is_overspent(child, routes[route]):
        return False
    child.points -= visited_points(search, routes, frame, route)
    tighten(child, most_points[child.turns * search.turns_bind, child.cars])
    if child.bound > search.best:
        tighten(child, color_bound(search, child))
    if child.bound <= search.best:
        return False
    search.claims[frame.claimed] = route
    child.claimed = frame.claimed + 1
    verdict = _color_grays(search, routes, child)
    if verdict == UNSETTLED:
        search.doubt = max(search.doubt, child.bound)
    if verdict != PAYABLE:
        return False
    for i in range(search.route_count):
        child.is_free[i] = frame.is_free[i]
    close_route(routes, route, True, child.is_free)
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
        child.spare[color], child.unpledged[color] = frame.spare[color], frame.unpledged[color]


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
        frame.unpledged[price.color] -= route.pledged
    frame.locomotives -= locomotives


@inner
def _is_overspent(frame: FrameRecord, route: RouteRecord) -> bool:
    """Whether spending on a route has taken more than there was."""
    lacks_color = route.price.color != ANY_COLOR and frame.unpledged[route.price.color] < 0
    return bool(lacks_color or frame.cars < 0 or frame.locomotives < 0)


@inner
def _color_grays(search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord) -> int:
    """Find colours for the claimed gray routes, and leave all claims' colours in `search.colors`.

    The hand must hold as many cards as the routes have spaces. It stops at the first way that the
    locomotives suffice for. The packer of `card_path.py` finds the best way, and so is slower.
    """
    count = _sort_grays(search, routes, frame)
    spaces, piles, trial = search.spaces, search.piles, search.trial
    pledges, unpledged = search.pledges, search.unpledged
    room = 0
    for color in range(LOCOMOTIVE):
        piles[color], unpledged[color] = frame.spare[color], frame.unpledged[color]
        room += unpledged[color]
    # Single spaces take any card, so the routes next in size do best on the largest piles.
    forced = 1
    for i in range(count):
        room -= pledges[i]
        if spaces[i] > 1 and not search.has_pledges:
            forced = spaces[i]
    if room < 0:
        return UNPAYABLE
    left, i = frame.locomotives, 0
    trial[0] = -1
    for _ in range(_MAX_STEPS):
        search.work += 1
        if i == count:
            for j in range(count):
                search.colors[search.grays[j]] = trial[j]
            return PAYABLE
        color = -1 if trial[i] >= 0 and spaces[i] <= forced else _next_pile(search, i)
        lacking = max(0, spaces[i] - max(0, piles[color]))
        if color >= 0 and lacking <= left:
            left -= lacking
            piles[color] -= spaces[i]
            unpledged[color] -= pledges[i]
            trial[i], trial[i + 1] = color, -1
            i += 1
        elif i == 0:
            return UNPAYABLE
        else:
            i -= 1
            piles[trial[i]] += spaces[i]
            unpledged[trial[i]] += pledges[i]
            left += max(0, spaces[i] - max(0, piles[trial[i]]))
    return UNSETTLED


@inner
def _sort_grays(search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord) -> int:
    """List the gray claims, those with the most spaces first."""
    count = 0
    for claim in range(frame.claimed):
        route = routes[search.claims[claim]]
        search.colors[claim] = route.price.color
        if route.price.color == ANY_COLOR:
            spaces, i = colored_spaces(route.price), count
            while i and search.spaces[i - 1] < spaces:
                search.spaces[i], search.grays[i] = search.spaces[i - 1], search.grays[i - 1]
                i -= 1
            search.spaces[i], search.grays[i] = spaces, claim
            count += 1
    for i in range(count):
        search.pledges[i] = routes[search.claims[search.grays[i]]].pledged
    return count


@inner
def _next_pile(search: SearchRecord, gray: int) -> int:
    """The largest pile for a gray route that is smaller than the last one tried."""
    last, pledged = search.trial[gray], search.pledges[gray]
    choice = -1
    for color in range(LOCOMOTIVE):
        # Locomotives alone pay for a route no better than the first pile did.
        is_worth_trying = last < 0 or pledged > 0 or search.piles[color] > 0
        if (
            is_worth_trying
            and pledged <= search.unpledged[color]
            and (last < 0 or _size(search, color) < _size(search, last))
            and (choice < 0 or _size(search, color) > _size(search, choice))
        ):
            choice = color
    return choice


@inlined
def _size(search: SearchRecord, color: int) -> int:
    """Piles of equal size are alike."""
    return int(search.piles[color] * (MAX_CARS + 1) + search.unpledged[color])
