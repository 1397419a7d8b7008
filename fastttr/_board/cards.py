"""Train cards by name, and the terms of a ticket draw."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.constants import CARD_KINDS, COLORS, LOCOMOTIVE
from fastttr._board.names import known_color
from fastttr._board.pieces import Ticket
from fastttr._board.rules import Rules

CARD_NAMES = (*COLORS, "locomotive")
_LOCOMOTIVE_WORDS = ("locomotive", "locomotives", "loco", "locos", "l", "engine", "engines", "wild")
_MAX_CARDS = 10_000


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
        return self.returns in ("under", "face_up")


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


def cards_text(cards: Mapping[str, int]) -> str:
    words = [
        counted(n, name) if name == "locomotive" else f"{n} {name}" for name, n in cards.items()
    ]
    return " + ".join(words) or "no cards"


def row_text(row: Sequence[str | None]) -> str:
    """The face-up cards, with a question mark for each that has not been named."""
    return ", ".join(card or "?" for card in row) or "no cards"


def draw_terms(rules: Rules, opening: bool) -> DrawTerms:
    if opening:
        first = rules.first_tickets, rules.first_long_tickets, rules.first_keep, rules.first_returns
        return DrawTerms(*first, rules.mixed_tickets)
    later = rules.later_tickets, 0, rules.later_keep, rules.later_returns
    return DrawTerms(*later, rules.mixed_tickets)


def keep_limits(rules: Rules, opening: bool, drawn: Sequence[Ticket]) -> tuple[int, int]:
    """The fewest and the most of a draw that may be kept."""
    most = len(drawn) - max(0, sum(ticket.long for ticket in drawn) - rules.most_long_kept)
    return min(draw_terms(rules, opening).keep, most), most
