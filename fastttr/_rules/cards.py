"""Train cards by name, what a board's routes cost in them, and dealing tickets."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import COLORS, GRAY
from fastttr._board.names import known_color
from fastttr._board.pieces import Route
from fastttr._board.rules import Rules
from fastttr._rules.paying import (
    CARD_KINDS,
    LOCOMOTIVE,
    PRICE,
    Price,
    fewest_locomotives,
    is_paid,
    suits,
)
from fastttr._runtime.compiler import kernel

# Train cards by name, and what a board's routes cost in them.

CARD_NAMES = (*COLORS, "locomotive")
_ROUTE_COLORS = (*COLORS, GRAY)
_LOCOMOTIVE_WORDS = ("locomotive", "locomotives", "loco", "locos", "engine", "engines", "wild")
_MAX_CARDS = 10_000


def card_kind(name: object) -> int:
    word = name.strip().lower() if isinstance(name, str) else ""
    if word in _LOCOMOTIVE_WORDS:
        return LOCOMOTIVE
    if known_color(word) not in COLORS:
        raise FastTTRError(f"unknown card {quoted(name)}; use {', '.join(CARD_NAMES)}")
    return CARD_NAMES.index(known_color(word))


def hand_of(cards: object) -> Ints:
    """The counts of a hand such as {"red": 3, "locomotive": 1}."""
    if not isinstance(cards, Mapping):
        raise FastTTRError(f"cards must be like {{'red': 3, 'locomotive': 1}}, not {quoted(cards)}")
    hand = np.zeros(CARD_KINDS, np.int64)
    for name, count in cards.items():
        kind = card_kind(name)
        hand[kind] += whole_number(count, f"the number of {CARD_NAMES[kind]} cards", 0, _MAX_CARDS)
    return hand


def pack_of(rules: Rules) -> Ints:
    """How many cards of each kind the game has."""
    pack = [rules.cards_per_color if color in rules.card_colors else 0 for color in COLORS]
    return np.array([*pack, rules.locomotive_cards], np.int64)


def check_in_pack(rules: Rules, cards: Ints) -> None:
    """Refuse a hand or a payment that has more cards of a kind than the game does."""
    for name, count, most in zip(CARD_NAMES, cards, pack_of(rules), strict=True):
        if count > most:
            raise FastTTRError(f"the game has {counted(most, f'{name} card')}, not {count:,}")


def named_cards(hand: Any) -> dict[str, int]:
    return {name: int(count) for name, count in zip(CARD_NAMES, hand, strict=True) if count}


def payment_cards(length: int, color: int, locomotives: int) -> dict[str, int]:
    hand = [0] * CARD_KINDS
    hand[color] += length - locomotives
    hand[LOCOMOTIVE] += locomotives
    return named_cards(hand)


def cards_text(cards: Mapping[str, int]) -> str:
    words = [
        counted(n, name) if name == "locomotive" else f"{n} {name}" for name, n in cards.items()
    ]
    return " + ".join(words) or "no cards"


def check_payment(route: Route, rules: Rules, paid: Ints) -> None:
    """Refuse cards that do not pay for a route. A tunnel may have taken more."""
    price, kinds = price_of(route, rules), np.flatnonzero(paid[:LOCOMOTIVE]).tolist()
    if price.sets and is_paid(price, paid):
        return
    if price.sets and paid.sum() > route.length:
        raise FastTTRError(
            f"{cards_text(named_cards(paid))} is not a payment for {route}, "
            f"where {sets_text(route, rules)}"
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


def sets_text(route: Route, rules: Rules) -> str:
    price = price_of(route, rules)
    stood_for = "a locomotive" if price.sets == price.ferry else "one card"
    return f"any {counted(price.set_size, 'card')} can stand for {stood_for}"


def price_of(route: Route, rules: Rules) -> Price:
    is_kind = {"tunnel": route.tunnel, "ferry": route.locomotives > 0}
    is_kind["plain"] = not any(is_kind.values())
    takes_wilds = any(is_kind[kind] for kind in rules.locomotives_on)
    wilds = route.length if takes_wilds else route.locomotives
    if route.any_cards:
        sets, set_size = route.length, route.any_cards
    elif rules.cards_for_locomotive and is_kind["ferry"]:
        sets = route.length if rules.sets_for_colors else route.locomotives
        set_size = rules.cards_for_locomotive
    else:
        sets = set_size = 0
    color = _ROUTE_COLORS.index(route.color)
    return Price(route.length, color, route.locomotives, wilds, sets, set_size)


def prices_of(board: Board) -> Any:
    """An array with a PRICE for each route."""
    return np.array([price_of(route, board.rules) for route in board.routes], PRICE)


# Dealing tickets. A pile is an array and a size, with its top ticket last.


class DrawTerms(NamedTuple):
    regular: int
    long: int
    keep: int
    returns: str
    """As `Rules.first_returns`."""
    is_mixed: bool
    """If so, the player says how many of the `regular` tickets come from the long pile instead."""

    @property
    def returns_under(self) -> bool:
        return self.returns == "under"


def draw_terms(rules: Rules, opening: bool) -> DrawTerms:
    if opening:
        first = rules.first_tickets, rules.first_long_tickets, rules.first_keep, rules.first_returns
        return DrawTerms(*first, rules.mixed_tickets)
    later = rules.later_tickets, 0, rules.later_keep, rules.later_returns
    return DrawTerms(*later, rules.mixed_tickets)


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
