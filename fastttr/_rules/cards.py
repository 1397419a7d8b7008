"""Train cards by name, and what a board's routes cost in them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.colors import known_color
from fastttr._board.constants import COLORS, GRAY
from fastttr._board.pieces import Route
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE, PRICE

CARD_NAMES = (*COLORS, "locomotive")
ROUTE_COLORS = (*COLORS, GRAY)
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


def named_cards(hand: Any) -> dict[str, int]:
    return {name: int(count) for name, count in zip(CARD_NAMES, hand, strict=True) if count}


def payment_cards(length: int, color: int, locomotives: int) -> dict[str, int]:
    hand = [0] * CARD_KINDS
    hand[color] += length - locomotives
    hand[LOCOMOTIVE] += locomotives
    return named_cards(hand)


def cards_text(cards: Mapping[str, int]) -> str:
    words = (f"{n} {name}{'s' * (name == 'locomotive' and n != 1)}" for name, n in cards.items())
    return " + ".join(words) or "no cards"


def check_payment(route: Route, paid: Ints) -> None:
    """Refuse cards that do not pay for a route. A tunnel may have taken more."""
    colors = [COLORS[kind] for kind in np.flatnonzero(paid[:LOCOMOTIVE])]
    if len(colors) > 1 or (colors and route.color not in (GRAY, colors[0])):
        wanted = "cards of one colour" if route.color == GRAY else f"{route.color} cards"
        raise FastTTRError(f"{route} takes {wanted} and locomotives, not {' and '.join(colors)}")
    if paid[LOCOMOTIVE] < route.locomotives:
        raise FastTTRError(
            f"{route} takes at least {route.locomotives} of its cards as locomotives"
        )
    if paid.sum() < route.length or (paid.sum() > route.length and not route.tunnel):
        raise FastTTRError(f"{route} takes {route.length} cards, not {paid.sum()}")


def prices_of(board: Board) -> NDArray[Any]:
    """A PRICE record for each route."""
    rows = [(r.length, ROUTE_COLORS.index(r.color), r.locomotives) for r in board.routes]
    return np.array(rows, PRICE)
