"""The forty cards, and a trick of them."""

from collections.abc import Iterable
from typing import Any, Self

from fastttr._base.errors import FastTTRError, quoted

SUITS = "BPGYR"
ROCKETS = "R"
RANKS = 9
DECK_SIZE = 40


class Card(str):
    """A card, named by suit and rank, such as "P3" for the pink 3.

    B, P, G and Y (blue, pink, green and yellow) have 1 to 9, and R (rockets) has 1 to 4.
    Names are read in any letter case, and an unknown one raises `FastTTRError`. `number` is the
    card's place in `CARDS`.

    Examples
    --------
    >>> card = ttr.crew.Card("p3")
    >>> card, card.suit, card.rank, card.number
    ('P3', 'P', 3, 11)
    """

    suit: str
    rank: int
    number: int

    def __new__(cls, name: str) -> "Card":
        card = BY_NAME.get(name.strip()) if isinstance(name, str) else None
        if card is None:
            raise FastTTRError(
                f"unknown card {quoted(name)}: cards are B1-B9, P1-P9, G1-G9, Y1-Y9 and R1-R4 "
                "(blue, pink, green, yellow and rockets)"
            )
        return card

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a card cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return Card, (str(self),)


def _new_card(number: int) -> Card:
    suit, rank = SUITS[number // RANKS], number % RANKS + 1
    card = str.__new__(Card, f"{suit}{rank}")
    vars(card).update(suit=suit, rank=rank, number=number)
    return card


CARDS = tuple(_new_card(number) for number in range(DECK_SIZE))
BY_NAME = {name: card for card in CARDS for name in (str(card), card.lower())}
COMMANDER_CARD = Card("R4")


def read_cards(names: Iterable[str], place: str) -> tuple[Card, ...]:
    """Cards from a collection of names, or from one text such as "b1 P8,R4"."""
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    elif not isinstance(names, (list, tuple, set, frozenset)):
        raise FastTTRError(f"{place} must be a list of cards, not {quoted(names)}")
    try:
        return tuple([BY_NAME[name] for name in names])
    except (KeyError, TypeError):
        pass  # The slower way below forgives spaces, and names the culprit.
    try:
        return tuple([Card(name) for name in names])
    except FastTTRError as error:
        raise FastTTRError(f"{place}: {error}") from None


class Trick(tuple[Card, ...]):
    """The cards of one trick, the lead first, with the player who led and the one who took it.

    Examples
    --------
    >>> trick = ttr.crew.Trick("B1 B9 B2", leader=0, winner=1)
    >>> trick[0], trick.winner
    ('B1', 1)
    """

    leader: int
    winner: int

    def __new__(cls, cards: Iterable[str], leader: int, winner: int) -> Self:
        if not isinstance(cards, (str, list, tuple)) and isinstance(cards, Iterable):
            cards = list(cards)
        trick = super().__new__(cls, read_cards(cards, "the trick"))
        trick.leader = leader
        trick.winner = winner
        return trick

    @classmethod
    def _of(cls, cards: list[Card], leader: int, winner: int) -> Self:
        """Quicker, for cards that need no reading."""
        trick = tuple.__new__(cls, cards)
        trick.leader, trick.winner = leader, winner
        return trick

    def __reduce__(self) -> tuple[Any, ...]:
        return Trick, (tuple(self), self.leader, self.winner)

    def __repr__(self) -> str:
        return f"Trick({' '.join(self)!r}, leader={self.leader}, winner={self.winner})"

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {"cards": [str(card) for card in self], "leader": self.leader, "winner": self.winner}
