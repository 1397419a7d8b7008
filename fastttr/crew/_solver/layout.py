"""A deal as the kernels read it.

A set of cards is an integer with one bit for each card's number. A *position* is one integer too:
the cards still held, then the leader, then how many more open tasks each player may take.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inlined
from fastttr._runtime.records import Record, dtype_of, field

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


class ProblemRecord(Record):
    players: int = field(np.int64)
    tricks: int = field(np.int64)
    start: int = field(np.int64)
    hands: Ints = field(np.int64, SEATS)
    takes: Ints = field(np.int64, SEATS)  # The task cards that each player may take.
    tasks: int = field(np.int64)
    open_tasks: int = field(np.int64)  # Those that go to whoever takes them, within the quotas.
    final: int = field(np.int64)  # A task card that must fall in the last trick.
    before: Ints = field(np.int64, DECK)  # For a task card, those that may not fall after it.
    unranked: int = field(np.int64)  # In an easier deal, the suits in which any card may win.
    # Filled by `prepare`.
    holder: Ints = field(np.int64, DECK)
    must_win: int = field(np.int64)  # Task cards that only their own holder may take.
    # By suit, and by the set of its cards that are still held.
    cost: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    distinct: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    kind: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    # Working memory for going through the ways to play a trick.
    options: Ints = field(np.int64, SEATS)


class ChoiceRecord(Record):
    position: int = field(np.int64)
    cost: int = field(np.int32)  # A guess at the work left: 0 just when the mission is won.
    parent: int = field(np.int32)


PROBLEM, CHOICE = dtype_of(ProblemRecord), dtype_of(ChoiceRecord)


@inlined
def lowest(cards: int) -> int:
    return int(trailing_zeros(cards))  # type: ignore[call-arg]


@inlined
def highest(cards: int) -> int:
    return 63 - int(leading_zeros(cards))  # type: ignore[call-arg]


@inlined
def of_suit(cards: int, suit: int) -> int:
    """A suit's cards, moved down to the lowest bits."""
    return cards >> RANKS * suit & ONE_SUIT


@inlined
def leader_in(position: int) -> int:
    return position >> LEADER_SHIFT & (1 << QUOTA_SHIFT - LEADER_SHIFT) - 1
