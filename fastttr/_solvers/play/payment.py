"""Whether a hand pays for a whole set of routes."""

from fastttr._rules.paying import ANY_COLOR, LOCOMOTIVE, colored_spaces, fewest_locomotives
from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.records import Records
from fastttr._solvers.play.layout import MAX_CARS, FrameRecord, RouteRecord, SearchRecord

UNPAYABLE, PAYABLE, UNSETTLED = range(3)
_MAX_STEPS = 1_000_000  # This is bin packing, and a time limit must hold for any hand.


@inner
def spend(frame: FrameRecord, route: RouteRecord) -> None:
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
def is_overspent(frame: FrameRecord, route: RouteRecord) -> bool:
    """Whether spending on a route has taken more than there was."""
    lacks_color = route.price.color != ANY_COLOR and frame.unpledged[route.price.color] < 0
    return bool(lacks_color or frame.cars < 0 or frame.locomotives < 0)


@inner
def color_grays(search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord) -> int:
    """Find colours for the claimed gray routes, and leave all claims' colours in `search.colors`.

    Unlike `share_colors`, it stops at the first way that the locomotives suffice for. The hand must
    hold as many cards as the routes have spaces.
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
