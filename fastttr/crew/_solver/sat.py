"""One draft of a deal as clauses, for a solver from python-sat.

The formula plays every trick, which loses nothing: once the tasks are done, any play will do.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, count, pairwise
from typing import TypeAlias

from pysat.card import CardEnc
from pysat.solvers import Solver

from fastttr.crew._cards import ROCKETS, Card, Trick
from fastttr.crew._deal import Deal
from fastttr.crew._solver.drafts import Draft, order_of

Clauses: TypeAlias = Iterator[list[int]]
_SOLVER = "minisat22"


class Formula:
    def __init__(self, deal: Deal, draft: Draft) -> None:
        self._deal, self._draft = deal, draft
        self._tricks = range(min(map(len, deal.hands)))
        self._holder = {card: seat for seat, hand in enumerate(deal.hands) for card in hand}
        # The lambda must not hold `self`: a cycle would keep the solver's memory after the deal.
        numbers, tricks = count(1), self._tricks
        self._numbers = numbers
        # Each maps a card, seat or suit to a variable for every trick.
        self._falls, self._gone, self._wins, self._takes, self._led = (
            defaultdict[object, list[int]](lambda: [next(numbers) for _ in tricks])
            for _ in range(5)
        )
        self._solver = Solver(name=_SOLVER)
        for clauses in (self._cards(), self._following(), self._winning(), self._tasks()):
            self._solver.append_formula(clauses)

    def attempt(self, conflicts: int) -> bool | None:
        """Go on for so many conflicts."""
        self._solver.conf_budget(conflicts)
        # With this flag the solver leaves Ctrl-C to Python, and lets other threads run.
        verdict: bool | None = self._solver.solve_limited(expect_interrupt=True)
        return verdict

    def play(self) -> list[Trick]:
        """The winning line, after an attempt that found one."""
        true, deal = set(self._solver.get_model()), self._deal
        leader, left, tricks = deal.leader, {task.card for task in deal.tasks}, list[Trick]()
        while left:
            now, hands = len(tricks), deal.hands[leader:] + deal.hands[:leader]
            cards = [card for hand in hands for card in hand if self._falls[card][now] in true]
            winner = next(self._holder[card] for card in cards if self._wins[card][now] in true)
            tricks.append(Trick(cards, leader, winner))
            leader, left = winner, left.difference(cards)
        return tricks

    def _cards(self) -> Clauses:
        """Each player plays one card to a trick, and no card falls twice."""
        for hand in self._deal.hands:
            for now in self._tricks:
                falls = [self._falls[card][now] for card in hand]
                yield falls
                yield from ([-a, -b] for a, b in combinations(falls, 2))
            for card in hand:
                falls, gone = self._falls[card], self._gone[card]
                yield [-gone[0], falls[0]]
                yield from ([-a, b] for a, b in zip(falls, gone, strict=True))
                for now in self._tricks[1:]:
                    yield [-gone[now - 1], gone[now]]
                    yield [-gone[now - 1], -falls[now]]
                    yield [-gone[now], gone[now - 1], falls[now]]
                if len(hand) == len(self._tricks):
                    yield [gone[-1]]
        # Of a player's neighbouring cards that are no tasks, the lower may as well fall first.
        tasks = {task.card for task in self._draft.tasks}
        for low, high in pairwise(sorted(self._holder, key=lambda card: card.number)):
            is_alike = low.suit == high.suit and self._holder[low] == self._holder[high]
            if is_alike and low not in tasks and high not in tasks:
                yield from self._no_later(low, high)

    def _following(self) -> Clauses:
        suits = sorted({card.suit for card in self._holder})
        for now in self._tricks:
            yield [self._led[suit][now] for suit in suits]
            for a, b in combinations(suits, 2):
                yield [-self._led[a][now], -self._led[b][now]]
        for seat, hand in enumerate(self._deal.hands):
            for suit in suits:
                cards = [card for card in hand if card.suit == suit]
                for now in self._tricks:
                    follows = [-self._led[suit][now], *(self._falls[card][now] for card in cards)]
                    if now:
                        yield [*follows, -self._takes[seat][now - 1]]
                        yield from ([*follows, self._gone[card][now - 1]] for card in cards)
                    elif cards or seat == self._deal.leader:
                        yield follows

    def _winning(self) -> Clauses:
        for card, seat in self._holder.items():
            rivals = [
                self._falls[other]
                for other, holder in self._holder.items()
                if holder != seat and other.suit in (card.suit, ROCKETS)
                if other.number > card.number
            ]
            for now, wins in enumerate(self._wins[card]):
                yield [-wins, self._falls[card][now]]
                yield [-wins, self._takes[seat][now]]
                yield from ([-wins, -rival[now]] for rival in rivals)
                if card.suit != ROCKETS:
                    yield [-wins, self._led[card.suit][now]]
        for now in self._tricks:
            takers = [self._takes[seat][now] for seat in range(self._deal.players)]
            yield takers
            yield from ([-a, -b] for a, b in combinations(takers, 2))
            for takes, hand in zip(takers, self._deal.hands, strict=True):
                yield [-takes, *(self._wins[card][now] for card in hand)]

    def _tasks(self) -> Clauses:
        drafted: dict[int, list[int]] = defaultdict(list)
        for task in self._draft.tasks:
            falls = self._falls[task.card]
            is_final = task.token == "last" and self._deal.last_in_final_trick
            yield [falls[-1] if is_final else self._gone[task.card][-1]]
            for seat in range(self._deal.players):
                pairs = zip(falls, self._takes[seat], strict=True)
                if task.player is None:
                    drafted[seat].append(next(self._numbers))
                    yield from ([-fell, -took, drafted[seat][-1]] for fell, took in pairs)
                elif task.player == seat:
                    yield from ([-fell, took] for fell, took in pairs)
            if task.player == self._holder[task.card]:
                yield from ([-a, b] for a, b in zip(falls, self._wins[task.card], strict=True))
        for first, second in order_of(self._draft.tasks):
            yield from self._no_later(first.card, second.card)
        top = next(self._numbers)
        for seat, picks in drafted.items():
            limit = CardEnc.atmost(picks, self._draft.quotas[seat], top_id=top)
            top = max(top, limit.nv)
            yield from limit.clauses

    def _no_later(self, first: Card, second: Card) -> Clauses:
        return ([a, -b] for a, b in zip(self._gone[first], self._gone[second], strict=True))
