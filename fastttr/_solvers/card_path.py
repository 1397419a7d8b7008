"""The path between two cities that needs the fewest further cards, by branch and bound.

The search minimises the spaces that coloured cards leave open, and locomotives cover those. Where a
route takes no locomotives, its coloured cards are *pledged*: what it lacks of them must be drawn.
Sets of any cards are not counted, so where one might help, the answer is only an upper bound.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._graph.dijkstra import EVERY_CITY, FAR, NO_ROUTE, across, new_search, search_from
from fastttr._graph.weights import CLOSED
from fastttr._rules.paying import (
    ANY_COLOR,
    LOCOMOTIVE,
    Price,
    best_color,
    colored_spaces,
    fewest_locomotives,
)
from fastttr._runtime.compiler import allocating, inner, kernel, portable

# Sharing a hand's colours among gray routes, for the path that needs the fewest cards.

_MAX_STEPS = 20_000
"""This is bin packing. The first try takes a step a route, so there is always an answer."""


@inner
def share_colors(spaces: Ints, spare: Ints, trial: Ints, colors: Ints) -> int:
    """Give each gray route one colour, so that the `spare` cards cover the most of their spaces.

    `spaces` is in descending order. Returns the spaces covered, and leaves the choice in `colors`.
    """
    routes = len(spaces)
    wanted = cards = most = 0
    for route in range(routes):
        wanted += spaces[route]
    for kind in range(LOCOMOTIVE):
        cards += max(spare[kind], 0)
        most = max(most, spare[kind])
    coverable = 0
    for route in range(routes):
        coverable += min(spaces[route], most)
    best, covered, route = -1, 0, 0
    trial[0] = -1
    while route >= 0:
        if route == routes:
            if covered > best:
                best = covered
                for i in range(routes):
                    colors[i] = trial[i]
        elif min(covered + coverable, cards) > best and _next_color(spare, trial, route):
            covered += max(0, min(spaces[route], spare[trial[route]]))
            spare[trial[route]] -= spaces[route]
            coverable -= min(spaces[route], most)
            route += 1
            trial[route] = -1
            continue
        route -= 1
        if route >= 0:
            coverable += min(spaces[route], most)
            spare[trial[route]] += spaces[route]
            covered -= max(0, min(spaces[route], spare[trial[route]]))
    return best


@inner
def _next_color(spare: Ints, trial: Ints, route: int) -> bool:
    """Move a route on to a colour with fewer spare cards than its last; equal ones are alike."""
    below = 1 << 62 if trial[route] < 0 else spare[trial[route]]
    choice = -1
    for kind in range(LOCOMOTIVE):
        if spare[kind] < below and (choice < 0 or spare[kind] > spare[choice]):
            choice = kind
    if choice < 0 or (trial[route] >= 0 and spare[choice] <= 0):
        return False
    trial[route] = choice
    return True


@portable
def pledged_cards(price: Price) -> int:
    """The coloured cards of a price for which no locomotive may stand."""
    return price.length - price.wilds


class Piles(NamedTuple):
    """The hand by colour, less what routes take. A count is negative where cards are lacking."""

    spare: Ints
    unpledged: Ints
    """Less only the cards for which no locomotive may stand."""


@inner
def share_pledged_colors(
    spaces: Ints, pledged: Ints, piles: Piles, locomotives: int, trial: Ints, colors: Ints
) -> tuple[int, bool]:
    """As `share_colors`, where no locomotive may stand for the `pledged` cards of each route.

    `locomotives` are those that ferries leave, and may be negative. Returns the further cards that
    all the routes need, and whether the search finished.
    """
    routes, route, best = len(spaces), 0, 1 << 62
    floor = _cards_lacking(piles, locomotives)
    trial[0] = -1
    for _ in range(_MAX_STEPS):
        lacking = _cards_lacking(piles, locomotives)
        if route == routes and lacking < best:
            best = lacking
            for i in range(routes):
                colors[i] = trial[i]
        if best == floor:
            return best, True
        # A single space is best served by the largest pile.
        has_choice = route < routes and (trial[route] < 0 or spaces[route] > 1)
        color = _next_pile(piles, trial[route]) if has_choice and lacking < best else -1
        if color >= 0:
            piles.spare[color] -= spaces[route]
            piles.unpledged[color] -= pledged[route]
            trial[route], trial[route + 1] = color, -1
            route += 1
        elif route == 0:
            return best, True
        else:
            route -= 1
            piles.spare[trial[route]] += spaces[route]
            piles.unpledged[trial[route]] += pledged[route]
    return best, False


@inner
def _cards_lacking(piles: Piles, locomotives: int) -> int:
    """Locomotives fill any gap but a pledged one."""
    gaps = pledged_gaps = 0
    for kind in range(LOCOMOTIVE):
        gaps += max(0, -piles.spare[kind])
        pledged_gaps += max(0, -piles.unpledged[kind])
    return max(pledged_gaps, gaps - locomotives)


@inner
def _next_pile(piles: Piles, last: int) -> int:
    """The largest pile that is smaller than the last one tried, or -1."""
    choice = -1
    for kind in range(LOCOMOTIVE):
        is_smaller = last < 0 or _size(piles, kind) < _size(piles, last)
        if is_smaller and (choice < 0 or _size(piles, kind) > _size(piles, choice)):
            choice = kind
    return choice


@inner
def _size(piles: Piles, kind: int) -> tuple[int, int]:
    return max(0, piles.spare[kind]), max(0, piles.unpledged[kind])


# The path between two cities that needs the fewest further cards, by branch and bound.

_MAX_SHARED_GRAYS = 14
"""With more gray routes on a path, sharing the colours among them could take very long."""


class _Walk(NamedTuple):
    cities: Ints
    arcs: Ints
    routes: Ints
    visited: Ints
    spare: Ints
    """The hand less the spaces of the coloured routes so far; it may be negative."""
    grays: Ints
    trial: Ints
    colors: Ints
    unpledged: Ints
    pledged: Ints
    """For each of the `grays`."""


@kernel
def fewest_cards_path(
    graph: Graph,
    prices: Sequence[Price],
    weights: Ints,
    hand: Ints,
    start: int,
    end: int,
    trains: int,
    budget: int,
    path: Ints,
    colors: Ints,
) -> tuple[int, bool]:
    """Fill `path` with routes, and `colors` with the colour to pay each. Ties go to fewer cars.

    Returns the number of routes (NO_ROUTE if no path fits the trains), and whether no path needs
    fewer cards. That is unknown if the search ran out of its `budget` of steps, or sets might help.
    """
    shortfall = np.empty(len(weights), np.int64)
    for route in range(len(weights)):
        shortfall[route] = _shortfall(prices[route], hand) if weights[route] > 0 else weights[route]
    by_cars, by_cards = new_search(graph), new_search(graph)
    search_from(graph, weights, end, EVERY_CITY, by_cars)
    search_from(graph, shortfall, end, EVERY_CITY, by_cards)
    if by_cars.distance[start] > trains:
        return NO_ROUTE, True
    walk = _new_walk(max(len(graph.first_arc), len(hand)))
    cards = mountains = 0
    for kind in range(len(hand)):
        cards += hand[kind]
    has_sets = False
    for route in range(len(weights)):
        if weights[route] > 0:
            mountains += weights[route] - prices[route].length
            has_sets |= prices[route].sets > 0 and prices[route].set_size <= cards

    # The shortest path goes first, so that there is always an answer and a good bound.
    size, city = 0, start
    while city != end:
        path[size] = walk.routes[size] = by_cars.via[city]
        city = across(graph, path[size], city)
        size += 1
    missing, exact = _missing(prices, weights, hand, size, walk)
    _record(prices, weights, size, walk, path, colors)
    best = (missing, by_cars.distance[start])

    depth = cars = 0
    walk.cities[0], walk.arcs[0], walk.visited[start] = start, graph.first_arc[start], 1
    while depth >= 0 and budget > 0:
        city, arc = walk.cities[depth], walk.arcs[depth]
        if arc == graph.first_arc[city + 1]:
            walk.visited[city] = 0
            depth -= 1
            cars -= weights[walk.routes[depth]] if depth >= 0 else 0
            continue
        walk.arcs[depth] += 1
        far, route = graph.arcs[arc].city, graph.arcs[arc].route
        least_cars = cars + weights[route] + by_cars.distance[far]
        if weights[route] == CLOSED or walk.visited[far] or least_cars > trains:
            continue
        budget -= depth + 1
        walk.routes[depth] = route
        open_spaces = _least_open(prices, weights, hand, depth + 1, walk) + by_cards.distance[far]
        least = max(open_spaces - hand[LOCOMOTIVE], least_cars - mountains - cards)
        if (max(least, _pledged_gaps(walk)), least_cars) >= best:
            continue
        if far == end:
            missing, shared = _missing(prices, weights, hand, depth + 1, walk)
            exact &= shared
            budget -= depth * depth
            if (missing, least_cars) < best:
                best, size = (missing, least_cars), depth + 1
                _record(prices, weights, size, walk, path, colors)
        else:
            depth, cars = depth + 1, cars + weights[route]
            walk.cities[depth], walk.arcs[depth], walk.visited[far] = far, graph.first_arc[far], 1
    return size, exact and depth < 0 and not (has_sets and best[0] > 0)


@allocating
def _new_walk(size: int) -> _Walk:
    rows = np.zeros((10, size), np.int64)
    return _Walk(
        rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7], rows[8], rows[9]
    )


@inner
def _shortfall(price: Price, hand: Ints) -> int:
    """The spaces of a route that coloured cards cannot cover, even with the whole hand."""
    return fewest_locomotives(price, hand[best_color(price.color, hand)])


@inner
def _spend(
    prices: Sequence[Price], weights: Ints, hand: Ints, size: int, walk: _Walk
) -> tuple[int, int]:
    """Pay the walk's coloured routes. Returns the spaces left open, and the number of grays."""
    for kind in range(LOCOMOTIVE):
        walk.spare[kind] = walk.unpledged[kind] = hand[kind]
    open_spaces = grays = 0
    for i in range(size):
        price = prices[walk.routes[i]]
        if weights[walk.routes[i]] == 0:
            continue
        spaces = colored_spaces(price)
        open_spaces += price.length - spaces
        if price.color == ANY_COLOR:
            walk.grays[grays], walk.pledged[grays] = spaces, pledged_cards(price)
            grays += 1
        else:
            open_spaces += max(0, spaces - max(0, walk.spare[price.color]))
            walk.spare[price.color] -= spaces
            walk.unpledged[price.color] -= pledged_cards(price)
    return open_spaces, grays


@inner
def _pledged_gaps(walk: _Walk) -> int:
    """After `_spend`: the cards that coloured routes lack, however many locomotives there are."""
    gaps = 0
    for kind in range(LOCOMOTIVE):
        gaps += max(0, -walk.unpledged[kind])
    return gaps


@inner
def _least_open(prices: Sequence[Price], weights: Ints, hand: Ints, size: int, walk: _Walk) -> int:
    """A lower bound on the walk's open spaces, which lets gray routes mix colours."""
    open_spaces, grays = _spend(prices, weights, hand, size, walk)
    cards = most = wanted = covered = 0
    for kind in range(LOCOMOTIVE):
        cards, most = cards + max(0, walk.spare[kind]), max(most, walk.spare[kind])
    for i in range(grays):
        wanted, covered = wanted + walk.grays[i], covered + min(walk.grays[i], most)
    return open_spaces + wanted - min(covered, cards)


@inner
def _missing(
    prices: Sequence[Price], weights: Ints, hand: Ints, size: int, walk: _Walk
) -> tuple[int, bool]:
    """The further cards that the walk needs, and whether that is exact."""
    open_spaces, grays = _spend(prices, weights, hand, size, walk)
    for i in range(grays):
        walk.colors[i] = 0
        for j in range(i, 0, -1):
            if walk.grays[j] > walk.grays[j - 1]:
                walk.grays[j], walk.grays[j - 1] = walk.grays[j - 1], walk.grays[j]
                walk.pledged[j], walk.pledged[j - 1] = walk.pledged[j - 1], walk.pledged[j]
    ferries, has_pledges = 0, False
    for i in range(size):
        if weights[walk.routes[i]] > 0:
            ferries += prices[walk.routes[i]].ferry
            has_pledges |= pledged_cards(prices[walk.routes[i]]) > 0
    if has_pledges:
        piles, locomotives = Piles(walk.spare, walk.unpledged), hand[LOCOMOTIVE] - ferries
        return share_pledged_colors(
            walk.grays[:grays], walk.pledged, piles, locomotives, walk.trial, walk.colors
        )
    for i in range(grays):
        open_spaces += walk.grays[i]
    shared = min(grays, _MAX_SHARED_GRAYS)
    open_spaces -= share_colors(walk.grays[:shared], walk.spare, walk.trial, walk.colors)
    return max(0, open_spaces - hand[LOCOMOTIVE]), shared == grays


@inner
def _record(
    prices: Sequence[Price], weights: Ints, size: int, walk: _Walk, path: Ints, colors: Ints
) -> None:
    """Keep the walk that `_missing` has just priced, matching its gray routes to their colours."""
    for i in range(size):
        path[i] = walk.routes[i]
        price = prices[path[i]]
        colors[i] = price.color
        if price.color == ANY_COLOR and weights[path[i]] > 0:
            gray = 0
            wanted = colored_spaces(price), pledged_cards(price)
            while (walk.grays[gray], walk.pledged[gray]) != wanted:
                gray += 1
            colors[i], walk.grays[gray] = walk.colors[gray], -FAR
