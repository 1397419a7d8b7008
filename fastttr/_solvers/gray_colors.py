"""Sharing a hand's colours among gray routes, for the path that needs the fewest cards."""

from typing import NamedTuple

from fastttr._base.arrays import Ints
from fastttr._rules.paying import LOCOMOTIVE, Price
from fastttr._runtime.compiler import inner, portable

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
