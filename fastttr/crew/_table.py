"""The rules of trick taking, written plainly. They know nothing of missions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from fastttr._base.errors import FastTTRError, quoted
from fastttr.crew._cards import ROCKETS, Card, Trick, read_cards

Play: TypeAlias = Sequence[Iterable[str] | Mapping[str, Any]]
LEFT, RIGHT = 1, -1
"""Play goes clockwise, so the next player sits on the left."""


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
