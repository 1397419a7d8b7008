"""Paying for routes. A hand is an array of counts: the colours in order, then locomotives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import COLORS
from fastttr._runtime.compiler import inner, kernel

LOCOMOTIVE = len(COLORS)
CARD_KINDS = LOCOMOTIVE + 1
ANY_COLOR = len(COLORS)
"""The colour of a gray route."""
NO_PAYMENT = -1

PRICE = np.dtype([("length", np.int32), ("color", np.int32), ("locomotives", np.int32)])


@inner
def fewest_locomotives(length: int, ferry: int, held: int) -> int:
    """The locomotives that a route takes beside `held` cards of a colour that suits it."""
    return max(ferry, length - held)


@inner
def best_color(color: int, hand: Ints) -> int:
    """The colour to pay a route with: its own or, for a gray one, the one held most."""
    if color != ANY_COLOR:
        return color
    best = 0
    for kind in range(1, LOCOMOTIVE):
        if hand[kind] > hand[best]:
            best = kind
    return best


@inner
def thrifty_payment(length: int, color: int, ferry: int, hand: Ints) -> tuple[int, int]:
    """The colour and the locomotives that spend the fewest locomotives; NO_PAYMENT if none can.

    Among colours that do equally well, a gray route takes the one of which the fewest are held.
    """
    best = best_color(color, hand)
    locomotives = fewest_locomotives(length, ferry, hand[best])
    if locomotives > hand[LOCOMOTIVE]:
        return NO_PAYMENT, NO_PAYMENT
    if color == ANY_COLOR:
        for kind in range(LOCOMOTIVE):
            if length - locomotives <= hand[kind] < hand[best]:
                best = kind
    return best, locomotives


@kernel
def thrifty_payments(prices: NDArray[Any], hand: Ints, payments: Ints) -> None:
    """Fill `payments` [routes, 2] by `thrifty_payment`."""
    for route in range(len(prices)):
        price = prices[route]
        payment = thrifty_payment(price.length, price.color, price.locomotives, hand)
        payments[route, 0], payments[route, 1] = payment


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
    hope = 0
    for route in range(routes):
        hope += min(spaces[route], most)
    best, covered, route = -1, 0, 0
    trial[0] = -1
    while route >= 0:
        if route == routes:
            if covered > best:
                best = covered
                for i in range(routes):
                    colors[i] = trial[i]
        elif min(covered + hope, cards) > best and _next_color(spare, trial, route):
            covered += max(0, min(spaces[route], spare[trial[route]]))
            spare[trial[route]] -= spaces[route]
            hope -= min(spaces[route], most)
            route += 1
            trial[route] = -1
            continue
        route -= 1
        if route >= 0:
            hope += min(spaces[route], most)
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
