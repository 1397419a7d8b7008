"""The path between two cities that needs the fewest further cards, by branch and bound.

The search minimises the spaces that coloured cards leave open, and locomotives cover those. Where a
route takes no locomotives, its coloured cards are *required*: those it lacks must be drawn.
Sets of any cards are not counted, so where one might help, the answer is only an upper bound.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import LOCOMOTIVE
from fastttr._graph.dijkstra import EVERY_CITY, FAR, NO_ROUTE, across, new_search, search_from
from fastttr._graph.weights import CLOSED
from fastttr._rules.paying import (
    ANY_COLOR,
    Price,
    best_color,
    colored_spaces,
    fewest_locomotives,
    required_colored,
)
from fastttr._runtime.compiler import allocating, inner, kernel

_SHARING_STEPS = 2_000_000
"""This is bin packing. The first try takes a step a route, so there is always an answer."""
_NO_PILE = -1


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
    beyond_required: Ints
    """The hand less only the cards for which no locomotive may stand."""
    required: Ints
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
    missing, steps = _missing(prices, weights, hand, size, walk)
    exact = steps < _SHARING_STEPS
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
        if (max(least, _required_gaps(walk)), least_cars) >= best:
            continue
        if far == end:
            missing, steps = _missing(prices, weights, hand, depth + 1, walk)
            exact &= steps < _SHARING_STEPS
            budget -= depth * depth + steps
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
        walk.spare[kind] = walk.beyond_required[kind] = hand[kind]
    open_spaces = grays = 0
    for i in range(size):
        price = prices[walk.routes[i]]
        if weights[walk.routes[i]] == 0:
            continue
        spaces = colored_spaces(price)
        open_spaces += price.length - spaces
        if price.color == ANY_COLOR:
            walk.grays[grays], walk.required[grays] = spaces, required_colored(price)
            grays += 1
        else:
            open_spaces += max(0, spaces - max(0, walk.spare[price.color]))
            walk.spare[price.color] -= spaces
            walk.beyond_required[price.color] -= required_colored(price)
    return open_spaces, grays


@inner
def _required_gaps(walk: _Walk) -> int:
    """After `_spend`: the cards that coloured routes lack, however many locomotives there are."""
    gaps = 0
    for kind in range(LOCOMOTIVE):
        gaps += max(0, -walk.beyond_required[kind])
    return gaps


@inner
def _least_open(prices: Sequence[Price], weights: Ints, hand: Ints, size: int, walk: _Walk) -> int:
    """A lower bound on the walk's open spaces, which lets gray routes mix colours."""
    open_spaces, grays = _spend(prices, weights, hand, size, walk)
    return open_spaces + _least_gray_gaps(walk, 0, grays)


@inner
def _least_gray_gaps(walk: _Walk, first: int, grays: int) -> int:
    """The spaces that the spare cards must leave open on the gray routes from `first` on."""
    cards = most = wanted = covered = 0
    for kind in range(LOCOMOTIVE):
        cards, most = cards + max(0, walk.spare[kind]), max(most, walk.spare[kind])
    for i in range(first, grays):
        wanted, covered = wanted + walk.grays[i], covered + min(walk.grays[i], most)
    return wanted - min(covered, cards)


@inner
def _missing(
    prices: Sequence[Price], weights: Ints, hand: Ints, size: int, walk: _Walk
) -> tuple[int, int]:
    """The further cards that the walk needs, and the steps that `_share_colors` took."""
    _, grays = _spend(prices, weights, hand, size, walk)
    for i in range(grays):
        for j in range(i, 0, -1):
            if walk.grays[j] > walk.grays[j - 1]:
                walk.grays[j], walk.grays[j - 1] = walk.grays[j - 1], walk.grays[j]
                walk.required[j], walk.required[j - 1] = walk.required[j - 1], walk.required[j]
    ferries, any_required = 0, False
    for i in range(size):
        if weights[walk.routes[i]] > 0:
            ferries += prices[walk.routes[i]].ferry
            any_required |= required_colored(prices[walk.routes[i]]) > 0
    locomotives = hand[LOCOMOTIVE] - ferries
    # With none required, sharing as if there were no locomotives also saves the most of them.
    counted = locomotives if any_required else 0
    lacking, steps = _share_colors(walk, grays, counted)
    return max(0, lacking + counted - locomotives), steps


@inner
def _share_colors(walk: _Walk, grays: int, locomotives: int) -> tuple[int, int]:
    """Give each gray route a colour in `walk.colors`, so that the fewest cards are lacking.

    The routes are in descending order. `locomotives` are those that ferries leave, and may be
    negative. Returns the cards lacking, and the steps taken. At _SHARING_STEPS, it gave up.
    """
    spaces, required, trial = walk.grays, walk.required, walk.trial
    all_required, shortest = 0, 1
    for i in range(grays):
        all_required += required[i]
        shortest = spaces[i] if spaces[i] > 1 else shortest
    for kind in range(LOCOMOTIVE):
        walk.beyond_required[kind] = min(
            walk.beyond_required[kind], all_required
        )  # More makes no pile better.
    # Single spaces take any card, so the routes next in size do best on the largest piles.
    no_choice = 1 if all_required else shortest
    route, best, floor = 0, 1 << 62, _least_lacking(walk, 0, grays, locomotives)
    trial[0] = _NO_PILE
    for step in range(_SHARING_STEPS):
        lacking = _least_lacking(walk, route, grays, locomotives)
        if route == grays and lacking < best:
            best = lacking
            for i in range(grays):
                walk.colors[i] = trial[i]
        if best == floor:
            return best, step
        has_choice = lacking < best and (trial[route] == _NO_PILE or spaces[route] > no_choice)
        pile = _next_pile(walk, trial[route]) if has_choice else _NO_PILE
        if pile != _NO_PILE:
            walk.spare[pile] -= spaces[route]
            walk.beyond_required[pile] -= required[route]
            trial[route], trial[route + 1] = pile, _NO_PILE
            route += 1
        elif route == 0:
            return best, step
        else:
            route -= 1
            walk.spare[trial[route]] += spaces[route]
            walk.beyond_required[trial[route]] += required[route]
    return best, _SHARING_STEPS


@inner
def _least_lacking(walk: _Walk, first: int, grays: int, locomotives: int) -> int:
    """With the gray routes from `first` on unpaid. Locomotives fill any gap but a required one."""
    gaps = _least_gray_gaps(walk, first, grays)
    for kind in range(LOCOMOTIVE):
        gaps += max(0, -walk.spare[kind])
    return max(_required_gaps(walk), gaps - locomotives)


@inner
def _next_pile(walk: _Walk, last: int) -> int:
    """The largest pile that is smaller than the last one tried. Piles of equal size are alike."""
    choice = _NO_PILE
    for kind in range(LOCOMOTIVE):
        is_smaller = last == _NO_PILE or _size(walk, kind) < _size(walk, last)
        if is_smaller and (choice == _NO_PILE or _size(walk, kind) > _size(walk, choice)):
            choice = kind
    return choice


@inner
def _size(walk: _Walk, kind: int) -> tuple[int, int]:
    return max(0, walk.spare[kind]), max(0, walk.beyond_required[kind])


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
            wanted = colored_spaces(price), required_colored(price)
            while (walk.grays[gray], walk.required[gray]) != wanted:
                gray += 1
            colors[i], walk.grays[gray] = walk.colors[gray], -FAR
