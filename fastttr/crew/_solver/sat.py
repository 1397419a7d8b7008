"""One draft of a puzzle as clauses, for a solver from python-sat.

The formula plays every trick, which loses nothing: once the mission is won, any play will do.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, count, pairwise, permutations
from typing import TypeAlias

from pysat.card import CardEnc
from pysat.solvers import Solver

from fastttr.crew._cards import ROCKETS, Card
from fastttr.crew._solver.puzzle import Draft, Puzzle, Rule, bits, order_of
from fastttr.crew._solver.tricks import ALL_CARDS

Clauses: TypeAlias = Iterator[list[int]]
_SOLVER = "minisat22"


class _Counter:
    """Counts true variables from the first on. A balance needs the count after every trick."""

    def __init__(self, counted: list[int], numbers: Iterator[int]) -> None:
        self._counted, self._true = counted, next(numbers)
        self._rows = [[next(numbers) for _ in range(done)] for done in range(len(counted) + 1)]

    def at_least(self, number: int, done: int) -> int:
        """A literal for: `number` or more of the first `done` are true."""
        if number <= 0:
            return self._true
        return self._rows[done][number - 1] if number <= done else -self._true

    def clauses(self) -> Clauses:
        yield [self._true]
        for done, variable in enumerate(self._counted):
            for number in range(1, done + 2):
                now = self.at_least(number, done + 1)
                before, one_short = self.at_least(number, done), self.at_least(number - 1, done)
                yield from ([-before, now], [-one_short, -variable, now])
                yield from ([-now, one_short], [-now, before, variable])


class Formula:
    def __init__(self, puzzle: Puzzle, draft: Draft) -> None:
        self._deal, self._hands, self._draft = puzzle.deal, puzzle.hands, draft
        self._tricks, self._played = range(puzzle.tricks), puzzle.played
        self._holder = {card: seat for seat, hand in enumerate(self._hands) for card in hand}
        # The lambda must not hold `self`: a cycle would keep the solver's memory after the deal.
        numbers, tricks = count(1), self._tricks
        self._numbers = numbers
        # Each maps a card, seat or suit to a variable for every trick.
        self._falls, self._gone, self._wins, self._takes, self._led = (
            defaultdict[object, list[int]](lambda: [next(numbers) for _ in tricks])
            for _ in range(5)
        )
        self._solver = Solver(name=_SOLVER)
        # The tasks come last, because their counters take all the remaining numbers.
        for part in (self._cards, self._following, self._winning, self._conditions, self._tasks):
            self._solver.append_formula(part())

    def attempt(self, conflicts: int) -> bool | None:
        """Go on for so many conflicts."""
        self._solver.conf_budget(conflicts)
        # With this flag the solver leaves Ctrl-C to Python, and lets other threads run.
        verdict: bool | None = self._solver.solve_limited(expect_interrupt=True)
        return verdict

    def play(self) -> tuple[Card, ...]:
        """Every card of the winning game in turn, after an attempt that found one."""
        true, leader, played = set(self._solver.get_model()), self._deal.leader, list[Card]()
        for now in self._tricks:
            hands = self._hands[leader:] + self._hands[:leader]
            cards = [card for hand in hands for card in hand if self._falls[card][now] in true]
            leader = next(self._holder[card] for card in cards if self._wins[card][now] in true)
            played += cards
        return tuple(played)

    def _cards(self) -> Clauses:
        """Each player plays one card to a trick, and no card falls twice."""
        for hand in self._hands:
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
        # Of a player's neighbouring cards that are not marked, the lower may as well fall first.
        tasks = {task.card for task in self._draft.tasks + self._draft.aims}
        marked = bits(tasks.union(self._played)) | self._draft.rules.marked
        for low, high in pairwise(sorted(self._holder, key=lambda card: card.number)):
            is_alike = low.suit == high.suit and self._holder[low] == self._holder[high]
            if is_alike and not marked & bits((low, high)):
                yield from self._no_later(low, high)

    def _following(self) -> Clauses:
        suits = sorted({card.suit for card in self._holder})
        for now in self._tricks:
            yield [self._led[suit][now] for suit in suits]
            for a, b in combinations(suits, 2):
                yield [-self._led[a][now], -self._led[b][now]]
        for place, card in enumerate(self._played):
            now, turn = divmod(place, len(self._hands))
            yield [self._falls[card][now]]
            if not turn:
                yield [self._led[card.suit][now]]
        for seat, hand in enumerate(self._hands):
            # Played cards need no rule, and may have been played before cards changed hands.
            first_free = sum(card in hand for card in self._played)
            for suit in suits:
                cards = [card for card in hand if card.suit == suit]
                for now in self._tricks[first_free:]:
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
            for takes, hand in zip(takers, self._hands, strict=True):
                yield [-takes, *(self._wins[card][now] for card in hand)]

    def _conditions(self) -> Clauses:
        rules, counters = self._draft.rules, []
        for first, second in rules.orders:
            yield [-self._falls[second][0]]
            for now in self._tricks[1:]:
                yield [-self._falls[second][now], self._gone[first][now - 1]]
        for rule in rules.counts:
            fits = [next(self._numbers) for _ in self._tricks]
            for now, variable in enumerate(fits):
                yield from self._fitting(rule, now, variable)
            counters.append(_Counter(fits, self._numbers))
            yield from counters[-1].clauses()
            yield [counters[-1].at_least(rule.at_least, len(fits))]
            yield [-counters[-1].at_least(rule.at_most + 1, len(fits))]
        if rules.gap:
            for ahead, behind in permutations(range(len(self._hands)), 2):
                lead = rules.counts[ahead].head_start - rules.counts[behind].head_start - rules.gap
                for done in range(1, len(self._tricks) + 1):
                    for taken in range(done + 1):
                        keeps_up = counters[behind].at_least(taken + lead, done)
                        yield [-counters[ahead].at_least(taken, done), keeps_up]

    def _fitting(self, rule: Rule, now: int, fits: int) -> Clauses:
        """`fits` is true just when the rule counts this trick."""
        if not rule.tricks >> len(self._tricks) - 1 - now & 1:
            yield [-fits]
            return
        wins = []
        for seat, hand in enumerate(self._hands):
            own = [self._wins[card][now] for card in hand if rule.winners >> card.number & 1]
            wins += [self._takes[seat][now]] if len(own) == len(hand) else own
        yield [-fits, *wins]
        if rule.containing == ALL_CARDS:
            yield from ([-win, fits] for win in wins)
            return
        falls = [self._falls[c][now] for c in self._holder if rule.containing >> c.number & 1]
        yield [-fits, *falls]
        yield from ([-win, -fall, fits] for win in wins for fall in falls)

    def _tasks(self) -> Clauses:
        drafted: dict[int, list[int]] = defaultdict(list)
        for task in self._draft.tasks + self._draft.aims:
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
