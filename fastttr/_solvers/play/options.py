"""The ways to claim each route, and the cards that a play then pays for each.

A route that takes sets of any cards has an option for each number of sets. Any cards make a set,
so a set needs only enough cards left over in the hand.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastttr._board.pieces import Route
from fastttr._board.rules import Rules
from fastttr._rules.cards import named_cards, price_of
from fastttr._rules.paying import (
    CARD_KINDS,
    LOCOMOTIVE,
    Price,
    fewest_locomotives,
    is_affordable,
    suits,
)
from fastttr._rules.sets import cards_with_sets
from fastttr._solvers.gray_colors import pledged_cards


class Option(NamedTuple):
    id: int
    route: Route
    price: Price
    """Of the cards that are paid singly."""
    cards: int
    """With those in sets."""
    locomotives: int
    """The fewest that it takes from the whole hand."""

    @property
    def pledged(self) -> int:
        return pledged_cards(self.price)


def options_for(route_id: int, route: Route, rules: Rules, hand: Sequence[int]) -> Iterator[Option]:
    """Those that the hand could pay for, if it paid for nothing else."""
    whole = price_of(route, rules)
    held = max(hand[color] for color in range(LOCOMOTIVE) if suits(whole, color))
    for sets in range(whole.sets + 1):
        singles, cards = whole.length - sets, cards_with_sets(whole, sets)
        if cards > sum(hand):
            return
        ferry, wilds = max(0, whole.ferry - sets), min(whole.wilds, singles)
        price = Price(singles, whole.color, ferry, wilds, 0, 0)
        if is_affordable(price, held, hand[LOCOMOTIVE]):
            yield Option(route_id, route, price, cards, fewest_locomotives(price, held))


def share_out(hand: Sequence[int], claims: Sequence[tuple[Option, int]]) -> list[dict[str, int]]:
    """The cards for each (option, colour). Locomotives fill the gaps, and sets take the rest."""
    left, payments = list(hand), []
    for option, color in claims:
        left[color] -= option.pledged
    for option, color in claims:
        left[color] += option.pledged
        paid = [0] * CARD_KINDS
        paid[LOCOMOTIVE] = fewest_locomotives(option.price, left[color])
        paid[color] = option.price.length - paid[LOCOMOTIVE]
        left = [held - spent for held, spent in zip(left, paid, strict=True)]
        payments.append(paid)
    least_useful_first = [*sorted(range(LOCOMOTIVE), key=left.__getitem__), LOCOMOTIVE]
    for (option, _), paid in zip(claims, payments, strict=True):
        for kind in least_useful_first:
            count = min(left[kind], option.cards - sum(paid))
            paid[kind] += count
            left[kind] -= count
    return [named_cards(paid) for paid in payments]
