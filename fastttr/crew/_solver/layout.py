"""A deal as the kernels read it.

A set of cards is an integer with one bit for each card's number. A *position* is one integer too:
the cards still held, then the leader, then how many more open tasks each player may take.
"""

from typing import Any, TypeAlias

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numpy.typing import NDArray

from fastttr._runtime.compiler import inlined

Record: TypeAlias = Any
Array: TypeAlias = NDArray[Any]

RANKS = 9
COLORS = 4
SUITS = COLORS + 1
DECK = COLORS * RANKS + 4
SEATS = 5
MAX_TRICKS = 20
MAX_CHOICES = 8**5
"""The most ways to play one trick: five players with eight cards each."""

ONE_SUIT = (1 << RANKS) - 1
ALL_CARDS = (1 << DECK) - 1
ROCKETS = ALL_CARDS & ONE_SUIT << COLORS * RANKS
LEADER_SHIFT, QUOTA_SHIFT, QUOTA_BITS = DECK, DECK + 3, 4
LOST = 10_000
"""The cost of a suit whose tasks can no longer be fulfilled."""
UNDECIDED, WON, REFUTED = range(3)

PROBLEM = np.dtype(
    [
        ("players", np.int64),
        ("tricks", np.int64),
        ("start", np.int64),
        ("hands", np.int64, SEATS),
        ("takes", np.int64, SEATS),  # The task cards that each player may take.
        ("tasks", np.int64),
        ("open_tasks", np.int64),  # Those that go to whoever takes them, within the quotas.
        ("final", np.int64),  # A task card that must fall in the last trick.
        ("before", np.int64, DECK),  # For a task card, those that may not fall after it.
        ("unranked", np.int64),  # In an easier deal, the suits in which any card may win.
        # Filled by `prepare`.
        ("holder", np.int64, DECK),
        ("must_win", np.int64),  # Task cards that only their own holder may take.
        # By suit, and by the set of its cards that are still held.
        ("cost", np.int16, (SUITS, ONE_SUIT + 1)),
        ("distinct", np.int16, (SUITS, ONE_SUIT + 1)),
        ("kind", np.int16, (SUITS, ONE_SUIT + 1)),
        # Working memory for going through the ways to play a trick.
        ("options", np.int64, SEATS),
    ]
)


@inlined
def lowest(cards: int) -> int:
    return int(trailing_zeros(cards))  # type: ignore[call-arg]


@inlined
def highest(cards: int) -> int:
    return 63 - int(leading_zeros(cards))  # type: ignore[call-arg]


@inlined
def count(cards: int) -> int:
    total = 0
    while cards:
        cards, total = cards & cards - 1, total + 1
    return total


@inlined
def of_suit(cards: int, suit: int) -> int:
    """A suit's cards, moved down to the lowest bits."""
    return cards >> RANKS * suit & ONE_SUIT


@inlined
def leader_in(position: int) -> int:
    return position >> LEADER_SHIFT & (1 << QUOTA_SHIFT - LEADER_SHIFT) - 1
