"""Sharing a hand's colours among gray routes, for the path that needs the fewest cards."""

from fastttr._base.arrays import Ints
from fastttr._rules.paying import LOCOMOTIVE
from fastttr._runtime.compiler import inner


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
