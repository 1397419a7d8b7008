"""The forty cards, the rules of trick taking, and how they print."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TypeAlias

from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.results import Result
from fastttr._base.text import wrapped

SUITS = "BPGYR"
ROCKETS = "R"
RANKS = 9
DECK_SIZE = 40
LEFT, RIGHT = 1, -1
"""Play goes clockwise, so the next player sits on the left."""

LEGEND = "B is blue, P is pink, G is green, Y is yellow, and R is a rocket."
_PLAYER = re.compile(r"\b[Pp]layer ([0-4])\b")
_NUMBERED = re.compile(r" ?\d+\. ")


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
        card = _BY_NAME.get(name.strip()) if isinstance(name, str) else None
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
_BY_NAME = {name: card for card in CARDS for name in (str(card), card.lower())}
COMMANDER_CARD = Card("R4")


def read_cards(names: Iterable[str], place: str) -> tuple[Card, ...]:
    """Cards from a collection of names, or from one text such as "b1 P8,R4"."""
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    elif not isinstance(names, (list, tuple, set, frozenset)):
        raise FastTTRError(f"{place} must be a list of cards, not {quoted(names)}")
    try:
        return tuple([_BY_NAME[name] for name in names])
    except (KeyError, TypeError):
        pass  # The slower way below forgives spaces, and names the culprit.
    with errors_in(place):
        return tuple([Card(name) for name in names])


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


# The rules of trick taking, written plainly. They know nothing of missions.

Play: TypeAlias = Sequence[Iterable[str] | Mapping[str, Any]]


def tricks_of(play: object) -> list[Any]:
    """Each trick's cards, as they were given."""
    if not isinstance(play, (list, tuple)):
        raise FastTTRError(f"the play must be a list of tricks, not {quoted(play)}")
    return [trick.get("cards", ()) if isinstance(trick, Mapping) else trick for trick in play]


def best_of(cards: Sequence[Card]) -> Card:
    """The card that takes a trick."""
    led = cards[0].suit
    return max(cards, key=lambda card: (card.suit == ROCKETS, card.suit == led, card.rank))


class Table:
    """The hands, and the cards of the trick that is being played."""

    def __init__(
        self, hands: Sequence[Sequence[Card]], leader: int, cards: Sequence[Card] = ()
    ) -> None:
        self.hands = [list(hand) for hand in hands]
        self.leader = leader
        self.cards = list(cards)
        self._played = dict.fromkeys(cards, "this trick")

    @property
    def player(self) -> int:
        return (self.leader + len(self.cards)) % len(self.hands)

    @property
    def tricks_left(self) -> int:
        """With the one that is being played."""
        seats = len(self.hands)
        return min(
            len(self.hands[(self.leader + turn) % seats]) + (turn < len(self.cards))
            for turn in range(seats)
        )

    def legal_cards(self) -> list[Card]:
        if not self.tricks_left:
            return []
        hand = self.hands[self.player]
        following = [card for card in hand if self.cards and card.suit == self.cards[0].suit]
        return following or list(hand)

    def new_cards(self, trick: Iterable[str], place: str, is_whole: bool) -> Sequence[Card]:
        """A trick may be given with the cards that are on the table, or without them."""
        cards, lying = read_cards(trick, place), len(self.cards)
        if not self.tricks_left and (cards or is_whole):
            raise FastTTRError(f"{place}: play has ended, because a hand is empty")
        if list(cards[:lying]) == self.cards:
            cards = cards[lying:]
        size, players = lying + len(cards), len(self.hands)
        if size > players or (is_whole and size < players):
            raise FastTTRError(f"{place} needs {players} cards, not {size}")
        return cards

    def play(self, card: Card, place: str) -> Trick | None:
        """Play one card. Returns the trick, if that completes it."""
        player = self.player
        if card in self._played:
            earlier = "this trick" if card in self.cards else self._played[card]
            raise FastTTRError(f"{place}: {card} is played twice; it already fell in {earlier}")
        if card not in self.hands[player]:
            raise FastTTRError(f"{place}: player {player} does not hold {card}")
        if card not in self.legal_cards():
            raise FastTTRError(
                f"{place}: player {player} plays {card} but must follow the suit of {self.cards[0]}"
            )
        self.hands[player].remove(card)
        self.cards.append(card)
        self._played[card] = place
        if len(self.cards) < len(self.hands):
            return None
        winner = (self.leader + self.cards.index(best_of(self.cards))) % len(self.hands)
        trick = Trick(self.cards, self.leader, winner)
        self._played.update(dict.fromkeys(self.cards, place))
        self.leader, self.cards = winner, []
        return trick

    def pass_on(self, names: Iterable[str], direction: int, place: str) -> tuple[Card, ...]:
        """Every player gives one of these to a neighbour, all at once. Returns them by giver."""
        cards = read_cards(names, place)
        given = [[card for card in hand if card in cards] for hand in self.hands]
        if len(cards) != len(self.hands) or any(len(own) != 1 for own in given):
            raise FastTTRError(
                f"{place} needs one card from each hand, not {' '.join(cards) or 'none'}"
            )
        for giver, (card,) in enumerate(given):
            self.hands[giver].remove(card)
            taker = self.hands[(giver + direction) % len(self.hands)]
            taker[:] = sorted([*taker, card], key=lambda card: card.number)
        return tuple([card for (card,) in given])


# How deals and results print.


def with_names(text: str, names: Sequence[str]) -> str:
    """All our text writes each player out as "player 2", so that a name can take that place."""
    known = {str(seat): name for seat, name in enumerate(names)}
    return _PLAYER.sub(lambda found: known.get(found[1], found[0]), text)


def printed(lines: Sequence[str], names: Sequence[str] = ()) -> str:
    return "\n".join(_wrapped(with_names(line, names)) for line in lines)


def _wrapped(line: str) -> str:
    if number := _NUMBERED.match(line):
        return number[0] + wrapped(line[number.end() :], indent=" " * number.end()).lstrip()
    return wrapped(line, hanging="  ")


class Printed(Result):
    """Its lines stay apart until they are wrapped, so that players can be given names."""

    def _lines(self) -> list[str]:
        """Not yet wrapped."""
        raise NotImplementedError

    def __str__(self) -> str:
        return printed(self._lines())
