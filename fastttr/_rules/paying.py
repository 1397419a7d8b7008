"""Paying for routes and stations, also with sets of any cards.

A hand is an array of counts: the colours in order, then locomotives. A payment is a colour and a
number of locomotives, and cards of that colour make up the rest of the length. `suits`,
`fewest_locomotives` and `most_locomotives` state the rule, and all else follows from them.
`is_paid` adds the payments in which a set of any cards stands for one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, COLORS, LOCOMOTIVE
from fastttr._runtime.compiler import inlined, inner, kernel, portable
from fastttr._runtime.records import record_type

ANY_COLOR = len(COLORS)
"""The colour of a gray route."""
NO_PAYMENT = -1


class Price(NamedTuple):
    """What a route or a station takes. In an array or a record, it is stored as a PRICE."""

    length: int
    color: int
    ferry: int
    """The cards that must be locomotives."""
    wilds: int
    """The most cards that may be locomotives."""
    sets: int
    """The most cards that a set of any cards may stand for."""
    set_size: int


PRICE = record_type(**dict.fromkeys(Price._fields, np.int32))


@portable
def suits(price: Price, color: int) -> bool:
    return (price.color == color) | (price.color == ANY_COLOR)


@portable
def fewest_locomotives(price: Price, held: int) -> int:
    """The locomotives that a price takes beside `held` cards of a colour that suits it."""
    return max(price.ferry, price.length - held)


@portable
def most_locomotives(price: Price, held: int) -> int:
    """How many of `held` locomotives may go towards a price."""
    return min(price.wilds, held)


@portable
def colored_spaces(price: Price) -> int:
    """The most coloured cards that a price can take."""
    return price.length - fewest_locomotives(price, price.length)


@portable
def required_colored(price: Price) -> int:
    """The fewest coloured cards that it can take: no locomotive may stand for these."""
    return price.length - price.wilds


@portable
def is_affordable(price: Price, held: int, locomotives: int) -> bool:
    """Whether some locomotives and `held` cards of a colour that suits a price can pay it."""
    return fewest_locomotives(price, held) <= most_locomotives(price, locomotives)


@portable
def locomotive_range(price: Price, color: int, held: int, locomotives: int) -> tuple[int, int]:
    """The locomotives that can go with one or more of `held` cards of a colour.

    Returns the fewest, and one past the most.
    """
    fewest = fewest_locomotives(price, held if suits(price, color) else 0)
    return fewest, min(price.length, most_locomotives(price, locomotives) + 1)


@portable
def is_payment(price: Price, color: int, locomotives: int) -> bool:
    """Whether a payment meets a price, for whoever has the cards."""
    if locomotives == price.length:
        return is_affordable(price, 0, locomotives)
    low, high = locomotive_range(price, color, price.length, price.length)
    return 0 <= color < LOCOMOTIVE and low <= locomotives < high


def every_payment(price: Price) -> list[tuple[int, int]]:
    """By colour, then by locomotives. Locomotives alone come last, with the colour LOCOMOTIVE."""
    found = [
        (color, locomotives)
        for color in range(LOCOMOTIVE)
        for locomotives in range(*locomotive_range(price, color, price.length, price.length))
    ]
    if is_payment(price, LOCOMOTIVE, price.length):
        found.append((LOCOMOTIVE, price.length))
    return found


@inlined
def holds(hand: Ints, color: int, cards: int, locomotives: int) -> bool:
    return bool(cards <= hand[color] and locomotives <= hand[LOCOMOTIVE])


@inlined
def any_one_color(cards: int) -> Price:
    """A station's price, which is that of a gray route."""
    return Price(cards, ANY_COLOR, 0, cards, 0, 0)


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
def thrifty_payment(price: Price, hand: Ints) -> tuple[int, int]:
    """The colour and the locomotives that spend the fewest locomotives; NO_PAYMENT if none can.

    Among colours that do equally well, a gray route takes the one of which the fewest are held.
    """
    best = best_color(price.color, hand)
    if not is_affordable(price, hand[best], hand[LOCOMOTIVE]):
        return NO_PAYMENT, NO_PAYMENT
    locomotives = fewest_locomotives(price, hand[best])
    if price.color == ANY_COLOR:
        for kind in range(LOCOMOTIVE):
            if price.length - locomotives <= hand[kind] < hand[best]:
                best = kind
    return best, locomotives


@kernel
def thrifty_payments(prices: Sequence[Price], hand: Ints, payments: Ints) -> None:
    """Fill `payments` [routes, 2] by `thrifty_payment`."""
    for route in range(len(prices)):
        payments[route, 0], payments[route, 1] = thrifty_payment(prices[route], hand)


# Payments in which a set of any cards stands for one card, as on the Nordic map. A set takes the
# place of a locomotive that a ferry needs or, if there is none, of any card.


@portable
def own_price(price: Price, set_size: int) -> Price:
    """For a seat whose sets are of this size, if that is not 0 and is less."""
    size = min(price.set_size, set_size) if set_size else price.set_size
    # Adding 0 widens a record's fields, so that every such price is of one type.
    length, color, ferry = price.length + 0, price.color + 0, price.ferry + 0
    return Price(length, color, ferry, price.wilds + 0, price.sets + 0, size + 0)


@portable
def fewest_sets(price: Price, held: int, locomotives: int) -> int:
    """The sets that a price takes beside some locomotives and `held` cards that suit it."""
    return max(0, fewest_locomotives(price, held) - most_locomotives(price, locomotives))


@portable
def cards_with_sets(price: Price, sets: int) -> int:
    """All the cards of a payment with this many sets."""
    return price.length + sets * (price.set_size - 1)


@portable
def after_sets(price: Price, sets: int) -> Price:
    """What is left to pay beside this many sets."""
    length, ferry = price.length - sets, max(0, price.ferry - sets)
    return Price(length, price.color, ferry, min(price.wilds, length), 0, 0)


@portable
def can_pay_with_sets(price: Price, held: int, locomotives: int, hand_size: int) -> bool:
    """Whether a hand has a payment with at least one set. It has `held` cards that suit."""
    sets = max(1, fewest_sets(price, held, locomotives))
    return (sets <= price.sets) & (cards_with_sets(price, sets) <= hand_size)


@portable
def is_paid(price: Price, laid: Ints) -> bool:
    """Whether these cards are exactly a payment, with or without sets."""
    count = best = 0
    for kind in range(CARD_KINDS):
        count += laid[kind]
        if kind != LOCOMOTIVE and suits(price, kind):
            best = max(best, laid[kind])
    for sets in range(fewest_sets(price, best, laid[LOCOMOTIVE]), price.sets + 1):
        if cards_with_sets(price, sets) == count:
            return True
    return False


@portable
def can_lay(price: Price, laid: Ints, hand: Ints, kind: int) -> bool:
    """Whether the cards `laid`, with one more of a kind, are part of a payment that is in hand."""
    if hand[kind] == 0:
        return False
    count, whole = 1, 0
    for other in range(CARD_KINDS):
        count, whole = count + laid[other], whole + laid[other] + hand[other]
    laid_locomotives = laid[LOCOMOTIVE] + (kind == LOCOMOTIVE)
    most = most_locomotives(price, laid[LOCOMOTIVE] + hand[LOCOMOTIVE])
    is_gray = price.color == ANY_COLOR
    first, stop = (0, LOCOMOTIVE) if is_gray else (price.color + 0, price.color + 1)
    for sets in range(price.sets, -1, -1):
        singles = price.length - sets
        for color in range(first, stop if cards_with_sets(price, sets) <= whole else first):
            fewest = max(0, fewest_locomotives(price, laid[color] + hand[color]) - sets)
            # Most of what is laid serves by itself with just the locomotives that are laid.
            locomotives = min(max(laid_locomotives, fewest), most, singles)
            serving = min(laid[color] + (kind == color), singles - locomotives)
            serving += min(laid_locomotives, locomotives)
            # The rest must fit in the sets.
            if locomotives >= fewest and count - serving <= sets * price.set_size:
                return True
    return False
