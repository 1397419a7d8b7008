"""A deal as the kernels read it.

A set of cards is an integer with one bit for each card's number. A *position* is one integer too:
the cards still held, then the leader, then how many more open tasks each player may take.
Conditions become *rules*, and a second integer, the *tally*, has each rule's count of tricks.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inlined
from fastttr._runtime.records import Record, Records, dtype_of, field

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
UNDECIDED, REFUTED = -1, 0
"""A search returns one of these, or the number of tricks in its winning line."""
MAX_RULES, TALLY_BITS = 15, 4
NO_LIMIT = (1 << TALLY_BITS) - 1
"""More tricks than a game has."""
ROCKET_SETS = 1 << DECK - COLORS * RANKS


class RuleRecord(Record):
    """Limits on a count of tricks."""

    winners: int = field(np.int64)  # The cards with which a trick counts.
    containing: int = field(np.int64)  # One of these must fall in it.
    tricks: int = field(np.int64)  # Bit n is for the trick that has n more after it.
    at_least: int = field(np.int64)
    at_most: int = field(np.int64)
    enough: int = field(np.int64)  # The count stops here, so that more positions are alike.
    head_start: int = field(np.int64)  # In a balance, the tricks that this player has already.
    # Filled by `prepare`. By the set of rockets still held, how many must take a trick that counts.
    sure: Ints = field(np.int8, ROCKET_SETS)


RULE = dtype_of(RuleRecord)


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
    marked: int = field(np.int64)  # Cards that no neighbour in rank can stand in for.
    # By the tricks left: cards that are known to fall, and the other cards of their players.
    forced: Ints = field(np.int64, MAX_TRICKS)
    withheld: Ints = field(np.int64, MAX_TRICKS)
    # The conditions.
    has_conditions: int = field(np.int64)
    rules: Records[RuleRecord] = field(RULE, MAX_RULES)
    rule_count: int = field(np.int64)
    gap: int = field(
        np.int64
    )  # If not 0, the first rules count each player's tricks for a balance.
    barred: int = field(np.int64)  # Cards that may never take a trick.
    ordered: int = field(np.int64)  # Cards that wait for others.
    waits_for: Ints = field(np.int64, DECK)
    # Filled by `prepare`.
    holder: Ints = field(np.int64, DECK)
    must_win: int = field(np.int64)  # Task cards that only their own holder may take.
    # By suit, and by the set of its cards that are still held.
    cost: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    distinct: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    kind: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    tiers: Ints = field(np.int32, (COLORS, ONE_SUIT + 1))  # See `conditions.py`.
    # Working memory for going through the ways to play a trick.
    options: Ints = field(np.int64, SEATS)


class ChoiceRecord(Record):
    position: int = field(np.int64)
    tally: int = field(np.int64)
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
