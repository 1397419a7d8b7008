"""The cards that my hand would spend on each route."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._rules.cards import named_cards, payment_cards, price_of, prices_of
from fastttr._rules.paying import (
    LOCOMOTIVE,
    NO_PAYMENT,
    Price,
    colored_spaces,
    suits,
    thrifty_payments,
)
from fastttr._rules.sets import can_pay_with_sets, fewest_sets


def payments(board: Board, hand: Ints) -> dict[int, dict[str, int]]:
    """The thriftiest payment for each route that a hand can pay for. Sets are a last resort."""
    found = np.empty((len(board.routes), 2), np.int64)
    thrifty_payments(prices_of(board), hand, found)
    paid = {}
    for i, (color, locomotives) in enumerate(found.tolist()):
        if color != NO_PAYMENT:
            paid[i] = payment_cards(board.routes[i].length, color, locomotives)
        elif cards := _with_sets(price_of(board.routes[i], board.rules), hand):
            paid[i] = cards
    return paid


def _with_sets(price: Price, hand: Ints) -> dict[str, int] | None:
    """The fewest sets, made of the colours that I hold least of, and of locomotives last."""
    if not price.sets:
        return None
    colors = sorted(range(LOCOMOTIVE), key=lambda color: hand[color])
    color = [color for color in colors if suits(price, color)][-1]
    if not can_pay_with_sets(price, hand[color], hand[LOCOMOTIVE], int(hand.sum())):
        return None
    sets, paid = fewest_sets(price, hand[color], hand[LOCOMOTIVE]), np.zeros_like(hand)
    paid[color] = min(hand[color], colored_spaces(price))
    paid[LOCOMOTIVE] = price.length - sets - paid[color]
    lacking = sets * price.set_size
    for kind in (*colors, LOCOMOTIVE):
        count = min(lacking, hand[kind] - paid[kind])
        paid[kind] += count
        lacking -= count
    return named_cards(paid)
