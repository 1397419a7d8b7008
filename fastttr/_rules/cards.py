"""What a board's routes cost in train cards, and dealing tickets."""

from typing import Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._board.board import Board, kinds_of, takes_sets
from fastttr._board.cards import cards_text, named_cards
from fastttr._board.constants import CARD_KINDS, COLORS, GRAY, LOCOMOTIVE
from fastttr._board.pieces import Route
from fastttr._board.rules import Rules
from fastttr._map_rules._rule import NO_ROUTE, Action
from fastttr._rules.paying import (
    ANY_COLOR,
    PRICE,
    Price,
    fewest_locomotives,
    is_paid,
    own_price,
    suits,
)
from fastttr._runtime.compiler import kernel

_ROUTE_COLORS = (*COLORS, GRAY)


def payment_cards(length: int, color: int, locomotives: int) -> dict[str, int]:
    hand = [0] * CARD_KINDS
    hand[color] += length - locomotives
    hand[LOCOMOTIVE] += locomotives
    return named_cards(hand)


def check_payment(route: Route, rules: Rules, paid: Ints, set_size: int = 0) -> None:
    """Refuse cards that do not pay for a route. A tunnel may have taken more."""
    price, kinds = (
        own_price(price_of(route, rules), set_size),
        np.flatnonzero(paid[:LOCOMOTIVE]).tolist(),
    )
    if price.sets and is_paid(price, paid):
        return
    if price.sets and paid.sum() > route.length:
        raise FastTTRError(
            f"{cards_text(named_cards(paid))} is not a payment for {route}, "
            f"where {sets_text(price)}"
        )
    if price.wilds < price.length and paid[LOCOMOTIVE] > price.wilds:
        allowed = f"only {counted(price.wilds, 'locomotive')}" if price.wilds else "no locomotives"
        raise FastTTRError(f"on this board, {route} takes {allowed}")
    if len(kinds) > 1 or (kinds and not suits(price, kinds[0])):
        wanted = "cards of one colour" if route.color == GRAY else f"{route.color} cards"
        given = " and ".join(COLORS[kind] for kind in kinds)
        raise FastTTRError(f"{route} takes {wanted} and locomotives, not {given}")
    if paid[LOCOMOTIVE] < (fewest := fewest_locomotives(price, price.length)):
        raise FastTTRError(f"{route} takes at least {fewest} of its cards as locomotives")
    if paid.sum() < route.length or (paid.sum() > route.length and not route.tunnel):
        raise FastTTRError(f"{route} takes {route.length} cards, not {paid.sum()}")


def sets_text(price: Price) -> str:
    stood_for = "a locomotive" if price.sets == price.ferry else "one card"
    return f"any {counted(price.set_size, 'card')} can stand for {stood_for}"


def price_of(route: Route, rules: Rules) -> Price:
    takes_wilds = any(kind in rules.locomotives_on for kind in kinds_of(route))
    wilds = route.length if takes_wilds else route.locomotives
    if route.any_cards:
        sets, set_size = route.length, route.any_cards
    elif takes_sets(route, rules):
        sets = route.length if rules.sets_for_colors else route.locomotives
        set_size = rules.cards_for_locomotive
    else:
        sets = set_size = 0
    color = _ROUTE_COLORS.index(route.color)
    return Price(route.length, color, route.locomotives, wilds, sets, set_size)


def price_of_action(board: Board, action: Action) -> Price:
    """Of an action of a map's rule: its fee, on top of the price of any route that it claims."""
    price, size = Price(0, ANY_COLOR, 0, 0, 0, 0), board.rules.cards_for_locomotive
    if action.route != NO_ROUTE:
        price = price_of(board.routes[action.route], board.rules)
    length, ferry, wilds = (part + action.fee for part in (price.length, price.ferry, price.wilds))
    sets = action.fee + price.sets * (price.set_size == size) if size else 0
    return Price(length, price.color, ferry, wilds, sets, size)


def prices_of(board: Board, set_size: int = 0) -> Any:
    """An array with a PRICE for each route. `set_size` is as for `own_price`."""
    prices = (price_of(route, board.rules) for route in board.routes)
    return np.array([own_price(price, set_size) for price in prices], PRICE)


# Dealing tickets. A pile is an array and a size, with its top ticket last.


@kernel
def deal_tickets(pile: Ints, size: int, wanted: int, dealt: Ints) -> int:
    """Move up to `wanted` tickets from the top of a pile into `dealt`. Returns how many."""
    count = min(wanted, size)
    for i in range(count):
        dealt[i] = pile[size - 1 - i]
    return count


@kernel
def put_under(pile: Ints, size: int, ticket: int) -> None:
    """Slide a ticket under a pile, which must have room for it."""
    for place in range(size):
        ticket, pile[place] = pile[place], ticket
    pile[size] = ticket
