"""Upper bounds on what a partial play can still score."""

from fastttr._base.arrays import Ints
from fastttr._rules.paying import ANY_COLOR, LOCOMOTIVE, fewest_locomotives, suits
from fastttr._runtime.compiler import inner
from fastttr._runtime.records import Records
from fastttr._solvers.play.layout import (
    MAX_PRICED_LOCOMOTIVES,
    OPEN,
    FrameRecord,
    LinkRecord,
    RouteRecord,
    SearchRecord,
    TicketRecord,
)

_CAR_PRICES = (4, 6, 9, 13, 20, 32)  # In points for `_SCALE` cars.
_SCALE = 4
_NO_ENTRY = 1 << 60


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
    if locomotives > MAX_PRICED_LOCOMOTIVES:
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
        cards = max(cards, search.hand[color] + MAX_PRICED_LOCOMOTIVES)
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
