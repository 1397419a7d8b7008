"""Dealing tickets. A pile is an array and a size, with its top ticket last."""

from typing import NamedTuple

from fastttr._base.arrays import Ints
from fastttr._board.rules import Rules
from fastttr._runtime.compiler import kernel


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
