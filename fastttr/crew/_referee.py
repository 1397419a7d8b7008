"""The rules of play, written plainly. The solver shares none of this, so each checks the other."""

from collections.abc import Iterable, Sequence

from fastttr._base.errors import FastTTRError
from fastttr.crew._cards import ROCKETS, Card, Trick, read_cards
from fastttr.crew._tasks import ARROWS, LAST, NUMBERS, Task


def must_precede(first: Task, second: Task) -> bool:
    """Whether the tokens forbid `second` to be fulfilled in an earlier trick than `first`."""
    if second.token == LAST:
        return True
    if first.token in NUMBERS:
        return second.token not in NUMBERS[: NUMBERS.index(first.token)]
    if first.token in ARROWS:
        return second.token in ARROWS[ARROWS.index(first.token) :]
    return False


class Referee:
    """Follows a game, trick by trick. `tasks` holds those that are not yet fulfilled."""

    def __init__(
        self,
        hands: Sequence[Sequence[Card]],
        leader: int,
        tasks: Sequence[Task],
        last_in_final_trick: bool,
    ) -> None:
        for task in tasks:
            if task.player is None:
                raise FastTTRError(f"task {task.card} has no player: assign it before play")
        self.hands = [list(hand) for hand in hands]
        self.leader = leader
        self.tasks = list(tasks)
        self.last_in_final_trick = last_in_final_trick

    def play(self, trick: Iterable[str], place: str) -> None:
        """Play a trick, or raise an error that says why it is illegal or loses the mission."""
        cards = read_cards(trick, place)
        players = len(self.hands)
        if not all(self.hands):
            raise FastTTRError(f"{place}: play has ended, because a hand is empty")
        if len(cards) != players:
            raise FastTTRError(f"{place} needs {players} cards, not {len(cards)}")
        led = cards[0].suit
        for turn, card in enumerate(cards):
            player = (self.leader + turn) % players
            hand = self.hands[player]
            if card not in hand:
                raise FastTTRError(f"{place}: player {player} does not hold {card}")
            if card.suit != led and any(other.suit == led for other in hand):
                raise FastTTRError(
                    f"{place}: player {player} plays {card} but must follow the suit of {cards[0]}"
                )
            hand.remove(card)
        best = max(cards, key=lambda card: (card.suit == ROCKETS, card.suit == led, card.rank))
        winner = (self.leader + cards.index(best)) % players
        if isinstance(trick, Trick) and (trick.leader, trick.winner) != (self.leader, winner):
            raise FastTTRError(
                f"{place} is led by player {self.leader} and taken by player {winner}, "
                f"not by {trick.leader} and {trick.winner}"
            )
        self.leader = winner
        self._fulfil(cards, place)

    def _fulfil(self, cards: Sequence[Card], place: str) -> None:
        done = [task for task in self.tasks if task.card in cards]
        self.tasks = [task for task in self.tasks if task.card not in cards]
        for task in done:
            if task.player != self.leader:
                raise FastTTRError(
                    f"{place}: player {self.leader} takes {task.card}, "
                    f"which is the task of player {task.player}"
                )
            for waiting in self.tasks:
                if must_precede(waiting, task):
                    raise FastTTRError(f"{place}: task {task} is fulfilled before task {waiting}")
            if task.token == LAST and self.last_in_final_trick and all(self.hands):
                raise FastTTRError(f"{place}: task {task.card} must wait for the final trick")
