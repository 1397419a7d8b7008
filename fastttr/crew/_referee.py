"""A mission's rules, written plainly. The solver shares none of this, so each checks the other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fastttr._base.errors import FastTTRError, quoted
from fastttr.crew._cards import LEFT, Card, Table, Trick, best_of
from fastttr.crew._conditions import Balance, Condition, Draw, InOrder, Takes
from fastttr.crew._tasks import ARROWS, LAST, NUMBERS, Role, Task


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
    """Follows a game. `tasks` and `conditions` hold what the mission still asks."""

    def __init__(
        self,
        table: Table,
        tasks: Sequence[Task],
        conditions: Sequence[Condition],
        roles: Sequence[Role],
        last_in_final_trick: bool,
    ) -> None:
        for task in tasks:
            if task.player is None:
                raise FastTTRError(f"task {task.card} has no player: assign it before play")
        for role in roles:
            if role.player is None:
                name = quoted(role.name)
                raise FastTTRError(f"the role {name} has no player: assign it before play")
        self.table = table
        self.tasks = list(tasks)
        # Each is what is left of a condition, beside the words that it had at first.
        self._conditions = [(condition, f"'{condition}'") for condition in conditions]
        self._players = {role.name: role.player for role in roles}
        self._last_in_final_trick = last_in_final_trick

    @property
    def conditions(self) -> list[Condition]:
        return [condition for condition, _ in self._conditions]

    @property
    def is_draw_due(self) -> bool:
        return Draw(0) in self.conditions and self.table.tricks_left > 0

    def play(self, trick: Iterable[str], place: str, is_whole: bool = True) -> None:
        """Play a trick, or raise an error that says why it is illegal or loses the mission."""
        if self.is_draw_due:
            raise FastTTRError(f"{place}: the players must draw their cards first")
        for card in self.table.new_cards(trick, place, is_whole):
            if (taken := self.table.play(card, place)) is not None:
                if isinstance(trick, Trick):
                    _compare(trick, taken, place)
                self._fulfil(taken, place)
                self._judge(taken, place)

    def draw(self, cards: Iterable[str]) -> None:
        self.table.pass_on(cards, LEFT, "the draw")
        self._conditions = [pair for pair in self._conditions if pair[0] != Draw(0)]

    def what_is_open(self) -> str | None:
        """Something that keeps the mission from being won, or None if it is."""
        if self.tasks:
            return f"task {self.tasks[0]} is fulfilled"
        for condition, words in self._conditions:
            if not self._is_safe(condition):
                return f"the condition {words} is sure to hold"
        return None

    def _fulfil(self, trick: Trick, place: str) -> None:
        done = [task for task in self.tasks if task.card in trick]
        self.tasks = [task for task in self.tasks if task.card not in trick]
        for task in done:
            if task.player != trick.winner:
                raise FastTTRError(
                    f"{place}: player {trick.winner} takes {task.card}, "
                    f"which is the task of player {task.player}"
                )
            for waiting in self.tasks:
                if must_precede(waiting, task):
                    raise FastTTRError(f"{place}: task {task} is fulfilled before task {waiting}")
            if task.token == LAST and self._last_in_final_trick and self.table.tricks_left:
                raise FastTTRError(f"{place}: task {task.card} must wait for the final trick")

    def _judge(self, trick: Trick, place: str) -> None:
        left = []
        for condition, words in self._conditions:
            try:
                rest = self._rest_of(condition, trick)
            except _Broken:
                raise FastTTRError(
                    f"{place}: player {trick.winner} takes {' '.join(trick)} with "
                    f"{best_of(trick)}, which breaks the condition {words}"
                ) from None
            if rest is not None:
                left.append((rest, words))
        self._conditions = left

    def _rest_of(self, condition: Condition, trick: Trick) -> Condition | None:
        """What it asks after this trick. None if nothing."""
        if isinstance(condition, Takes):
            return self._rest_of_takes(condition, trick)
        if isinstance(condition, Balance):
            taken = list(condition.taken or [0] * len(trick))
            taken[trick.winner] += 1
            if max(taken) - min(taken) > condition.gap:
                raise _Broken
            return Balance(condition.gap, taken)
        if isinstance(condition, InOrder):
            waiting = [c for c in condition.cards if c in trick or self._holder(c) is not None]
            if any(card in trick for card in waiting[1:]):
                raise _Broken
            waiting = [card for card in waiting if card not in trick]
            return InOrder(waiting) if len(waiting) > 1 else None
        return Draw(0) if self.table.tricks_left else None

    def _rest_of_takes(self, takes: Takes, trick: Trick) -> Takes | None:
        total = self.table.tricks_left + 1
        numbers = {number % total for number in takes.tricks or range(total)}
        counts = (
            0 in numbers
            and self._is_taker(takes, trick.winner)
            and (takes.using is None or best_of(trick) in takes.using)
            and (takes.containing is None or any(card in takes.containing for card in trick))
        )
        at_least = max(0, takes.at_least - counts)
        at_most = None if takes.at_most is None else takes.at_most - counts
        possible = min(len(numbers - {0}), self._cards_that_can_count(takes))
        if at_least > possible or (at_most is not None and at_most < 0):
            raise _Broken
        if not at_least and (at_most is None or at_most >= possible):
            return None
        # Those that count from the end keep their numbers.
        later = takes.tricks and tuple(n - (n > 0) for n in takes.tricks if n % total)
        return replace(takes, tricks=later, at_least=at_least, at_most=at_most)

    def _is_safe(self, condition: Condition) -> bool:
        """Whether it holds however play goes on."""
        tricks = self.table.tricks_left
        if isinstance(condition, Takes):
            if condition.tricks:
                tricks = len({number % tricks for number in condition.tricks})
            possible = min(tricks, self._cards_that_can_count(condition))
            at_most = possible if condition.at_most is None else condition.at_most
            return not condition.at_least and possible <= at_most
        if isinstance(condition, InOrder):
            return not tricks or sum(self._holder(c) is not None for c in condition.cards) <= 1
        return not tricks or isinstance(condition, Draw)

    def _cards_that_can_count(self, takes: Takes) -> int:
        """No more tricks than this can count."""
        holders = [self._holder(card) for card in takes.using or ()]
        winners = sum(holder is not None for holder in holders)
        if not any(isinstance(condition, Draw) for condition in self.conditions):
            winners = sum(h is not None and self._is_taker(takes, h) for h in holders)
        contained = sum(self._holder(card) is not None for card in takes.containing or ())
        every = self.table.tricks_left
        return min(winners if takes.using else every, contained if takes.containing else every)

    def _is_taker(self, takes: Takes, player: int) -> bool:
        named = (self._players[t] if isinstance(t, str) else t for t in takes.by or [player])
        return player in named

    def _holder(self, card: Card) -> int | None:
        """A card on the table still counts as its player's."""
        table = self.table
        if card in table.cards:
            return (table.leader + table.cards.index(card)) % len(table.hands)
        return next((seat for seat, hand in enumerate(table.hands) if card in hand), None)


class _Broken(Exception):
    """A condition can no longer hold."""


def _compare(given: Trick, taken: Trick, place: str) -> None:
    if (given.leader, given.winner) != (taken.leader, taken.winner):
        raise FastTTRError(
            f"{place} is led by player {taken.leader} and taken by player {taken.winner}, "
            f"not by {given.leader} and {given.winner}"
        )
