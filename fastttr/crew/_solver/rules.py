"""A question for the solver, and its conditions as sets of cards and tricks."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

from fastttr.crew._cards import CARDS, ROCKETS, Card
from fastttr.crew._conditions import Balance, InOrder, Takes
from fastttr.crew._deal import Deal
from fastttr.crew._solver.layout import ALL_CARDS, NO_LIMIT
from fastttr.crew._tasks import Role, Task

# A question for the solver: can this deal be won, once these cards have been played?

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


# A deal's conditions as sets of cards and tricks, for one choice of its roles.

_MOST_AIMS = 12


class Rule(NamedTuple):
    """As `RuleRecord`."""

    winners: int
    containing: int
    tricks: int
    at_least: int
    at_most: int
    head_start: int = 0
    marked: int = 0
    """The cards that it tells from the others of their suits."""


class Rules(NamedTuple):
    counts: tuple[Rule, ...] = ()
    gap: int = 0
    """If not 0, the first counts are each player's tricks."""
    orders: tuple[tuple[Card, Card], ...] = ()
    """Pairs of which the second may fall only in a later trick than the first."""

    @property
    def marked(self) -> int:
        marked = bits({card for pair in self.orders for card in pair})
        for rule in self.counts:
            marked |= rule.marked
        return marked

    def without(self, cards: int) -> "Rules":
        """Those that do not tell these cards apart."""
        counts = tuple(rule for rule in self.counts if not rule.marked & cards)
        return Rules(counts, self.gap, tuple(p for p in self.orders if not bits(p) & cards))


def rules_of(puzzle: Puzzle, roles: Sequence[Role]) -> Rules:
    conditions, held = puzzle.deal.conditions, {card for hand in puzzle.hands for card in hand}
    balance = next((c for c in conditions if isinstance(c, Balance)), None)
    counts = list(_shares(puzzle, balance)) if balance else []
    counts += [_rule(puzzle, roles, c) for c in conditions if isinstance(c, Takes)]
    orders = [
        pair
        for order in conditions
        if isinstance(order, InOrder)
        for pair in combinations([card for card in order.cards if card in held], 2)
    ]
    return Rules(tuple(counts), balance.gap if balance else 0, tuple(orders))


def _shares(puzzle: Puzzle, balance: Balance) -> Iterator[Rule]:
    """A balance leaves each player a narrow share of all the tricks."""
    players, taken = len(puzzle.hands), balance.taken or [0] * len(puzzle.hands)
    total, spread = puzzle.tricks + sum(taken), (players - 1) * balance.gap
    fewest, most = -((spread - total) // players), (total + spread) // players
    for hand, had in zip(puzzle.hands, taken, strict=True):
        limits = max(0, fewest - had), min(NO_LIMIT, most - had)
        yield Rule(bits(hand), ALL_CARDS, (1 << puzzle.tricks) - 1, *limits, head_start=had)


def _seats(puzzle: Puzzle, roles: Sequence[Role], takes: Takes) -> set[int | None]:
    players = {role.name: role.player for role in roles}
    takers = takes.by or range(len(puzzle.hands))
    return {players[taker] if isinstance(taker, str) else taker for taker in takers}


def _rule(puzzle: Puzzle, roles: Sequence[Role], takes: Takes) -> Rule:
    seats, total = _seats(puzzle, roles, takes), puzzle.tricks
    held = sum(bits(hand) for seat, hand in enumerate(puzzle.hands) if seat in seats)
    return Rule(
        winners=held & bits(takes.using or CARDS),
        containing=bits(takes.containing or CARDS),
        tricks=sum({1 << total - 1 - trick % total for trick in takes.tricks or range(total)}),
        at_least=takes.at_least,
        at_most=NO_LIMIT if takes.at_most is None else takes.at_most,
        marked=_outside_whole_suits(takes.using) | _outside_whole_suits(takes.containing),
    )


def _outside_whole_suits(cards: Sequence[Card] | None) -> int:
    if not cards:
        return 0
    split_suits = {card.suit for card in CARDS if card not in cards}
    return bits(card for card in cards if card.suit in split_suits)


def aims_of(puzzle: Puzzle, roles: Sequence[Role]) -> list[tuple[Task, ...]]:
    """Sets of extra tasks, of which every winning line fulfils at least one.

    The suit tables know only tasks. Through these, they guide the search and cut it short for a
    condition too.
    """
    for takes in puzzle.deal.conditions:
        if isinstance(takes, Takes) and not takes.tricks:
            seats = _seats(puzzle, roles, takes)
            aims = _winners(puzzle, takes, seats) or _collection(puzzle, takes, seats)
            if aims:
                return aims
    return [()]


def _winners(puzzle: Puzzle, takes: Takes, seats: set[int | None]) -> list[tuple[Task, ...]]:
    """A card takes a trick just when its own holder fulfils it as a task."""
    if not takes.using or not takes.at_least:
        return []
    tasks = {task.card for task in puzzle.deal.tasks}
    if any(card.suit == ROCKETS or card in tasks for card in takes.using):
        return []
    candidates = [
        Task(card, seat)
        for seat, hand in enumerate(puzzle.hands)
        for card in hand
        if seat in seats and card in takes.using
    ]
    if comb(len(candidates), takes.at_least) > _MOST_AIMS:
        return []
    return list(combinations(candidates, takes.at_least))


def _collection(puzzle: Puzzle, takes: Takes, seats: set[int | None]) -> list[tuple[Task, ...]]:
    """Cards that only one player may take are that player's tasks, but for a leftover one."""
    allowed = [seat for seat in range(len(puzzle.hands)) if seat not in seats]
    if takes.at_most != 0 or takes.using or not takes.containing or len(allowed) != 1:
        return []
    wanted = {card for card in takes.containing if card.suit != ROCKETS}
    wanted -= {task.card for task in puzzle.deal.tasks}
    tasks = [Task(card, allowed[0]) for hand in puzzle.hands for card in hand if card in wanted]
    spare = [c for hand in puzzle.hands if len(hand) > puzzle.tricks for c in hand if c in wanted]
    return [tuple(task for task in tasks if task.card != card) for card in spare] or [tuple(tasks)]
