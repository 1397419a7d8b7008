"""Payments in which a set of any cards stands for one card, as on the Nordic map.

A set takes the place of a locomotive that a ferry needs or, if there is none, of any card.
"""

from fastttr._base.arrays import Ints
from fastttr._rules.paying import (
    CARD_KINDS,
    LOCOMOTIVE,
    Price,
    fewest_locomotives,
    most_locomotives,
    suits,
)
from fastttr._runtime.compiler import portable


@portable
def fewest_sets(price: Price, held: int, locomotives: int) -> int:
    """The sets that a price takes beside some locomotives and `held` cards that suit it."""
    return max(0, fewest_locomotives(price, held) - most_locomotives(price, locomotives))


@portable
def cards_with_sets(price: Price, sets: int) -> int:
    """All the cards of a payment with this many sets."""
    return price.length + sets * (price.set_size - 1)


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
    for sets in range(price.sets, -1, -1):
        singles = price.length - sets
        for color in range(LOCOMOTIVE if cards_with_sets(price, sets) <= whole else 0):
            if not suits(price, color):
                continue
            fewest = max(0, fewest_locomotives(price, laid[color] + hand[color]) - sets)
            for locomotives in range(fewest, min(most, singles) + 1):
                # What is laid, and does not serve by itself, must fit in the sets.
                serving = min(laid[color] + (kind == color), singles - locomotives)
                serving += min(laid_locomotives, locomotives)
                if count - serving <= sets * price.set_size:
                    return True
    return False
