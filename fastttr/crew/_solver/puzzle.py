"""A question for the solver: can this deal be won, once these cards have been played?"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fastttr.crew._cards import CARDS, Card
from fastttr.crew._deal import Deal

_BIT = {card: 1 << card.number for card in CARDS}


class Puzzle(NamedTuple):
    deal: Deal
    """For its leader, its tasks and its conditions."""
    hands: tuple[tuple[Card, ...], ...]
    """With the played cards still in them, and as they are after any cards have changed hands."""
    played: tuple[Card, ...]
    """The line must begin with these. They are taken to be legal."""

    @property
    def tricks(self) -> int:
        return min(map(len, self.hands))

    def played_tricks(self) -> list[tuple[Card, ...]]:
        size = len(self.hands)
        return [self.played[start : start + size] for start in range(0, len(self.played), size)]

    def passing(self, cards: Sequence[Card], seats: int) -> "Puzzle":
        """Each of these cards goes to the player so many seats on."""
        given = [[card for card in hand if card in cards] for hand in self.hands]
        hands = (
            (*[card for card in hand if card not in cards], *given[(seat - seats) % len(given)])
            for seat, hand in enumerate(self.hands)
        )
        return Puzzle(self.deal, tuple(hands), self.played)


def puzzle_of(deal: Deal, played: tuple[Card, ...] = ()) -> Puzzle:
    return Puzzle(deal, deal._whole_hands, deal.table + played)


def bits(cards: Iterable[Card]) -> int:
    """For cards that all differ."""
    return sum(map(_BIT.__getitem__, cards))
