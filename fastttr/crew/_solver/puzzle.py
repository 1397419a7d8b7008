"""A question for the solver: its rules as sets of cards, and the drafts that the crew may make."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations, product
from math import comb
from typing import NamedTuple, TypeAlias

from fastttr.crew._cards import CARDS, ROCKETS, Card
from fastttr.crew._conditions import Balance, InOrder, Takes
from fastttr.crew._deal import Deal
from fastttr.crew._solver.tricks import ALL_CARDS, NO_LIMIT
from fastttr.crew._tasks import Role, Task, choices_of_roles

_BIT = {card: 1 << card.number for card in CARDS}

_MOST_AIMS = 12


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


def _aims_of(puzzle: Puzzle, roles: Sequence[Role]) -> list[tuple[Task, ...]]:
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


# The choices that the crew has before play: its roles, its tasks, and where the tokens lie.

Handover: TypeAlias = tuple[int, int] | None
"""The player who gives a task away after the draft, and the one who gets it."""


class Draft(NamedTuple):
    tasks: tuple[Task, ...]
    quotas: tuple[int, ...]
    """How many of the open tasks each player takes. Play decides which."""
    handover: Handover = None
    roles: tuple[Role, ...] = ()
    rules: Rules = Rules()
    aims: tuple[Task, ...] = ()
    """Extra tasks that stand for a condition. Tokens do not order them."""


def drafts(puzzle: Puzzle) -> Iterator[Draft]:
    """Together they cover every draft that the rules allow. The plainest comes first."""
    deal, shares = puzzle.deal, _shares_of_tasks(puzzle.deal)
    if not deal.conditions and not deal.roles:
        yield from shares
        return
    for roles in choices_of_roles(deal.roles, deal.players):
        rules = rules_of(puzzle, roles)
        for aims, share in product(_aims_of(puzzle, roles), shares):
            yield share._replace(roles=roles, rules=rules, aims=aims)


def _shares_of_tasks(deal: Deal) -> list[Draft]:
    quotas, layouts = _quotas(deal), list(_token_layouts(deal))
    if not deal.handover:
        return [_draft(tasks, quota) for tasks in layouts for quota in quotas]
    passed = _with_open_task_handed_over(quotas)
    shares = [_draft(tasks, quota, passed[quota]) for tasks, quota in product(layouts, passed)]
    for layout in layouts:
        for tasks, handover in _assigned_task_handed_over(layout, deal.players):
            shares += [_draft(tasks, quota, handover) for quota in quotas]
    return shares


def _draft(tasks: tuple[Task, ...], quotas: tuple[int, ...], handover: Handover = None) -> Draft:
    if sum(quotas) != max(quotas) or not any(quotas):
        return Draft(tasks, quotas, handover)
    taker = quotas.index(max(quotas))
    assigned = (replace(task, player=taker) if task.player is None else task for task in tasks)
    return Draft(tuple(assigned), (0,) * len(quotas), handover)


def _quotas(deal: Deal) -> list[tuple[int, ...]]:
    owners = [task.player for task in deal.tasks]
    if None not in owners:
        return [(0,) * deal.players]
    quotas = (
        tuple(n - owners.count(seat) for seat, n in enumerate(count)) for count in _counts(deal)
    )
    return [quota for quota in quotas if min(quota) >= 0]


def _with_open_task_handed_over(quotas: list[tuple[int, ...]]) -> dict[tuple[int, ...], Handover]:
    """The same quotas, and those after one player has passed an open task on."""
    found: dict[tuple[int, ...], Handover] = dict.fromkeys(quotas)
    for quota in quotas:
        for giver, taker in permutations(range(len(quota)), 2):
            if quota[giver]:
                after = (n - (seat == giver) + (seat == taker) for seat, n in enumerate(quota))
                found.setdefault(tuple(after), (giver, taker))
    return found


def _assigned_task_handed_over(
    tasks: tuple[Task, ...], players: int
) -> Iterator[tuple[tuple[Task, ...], Handover]]:
    for i, task in enumerate(tasks):
        for taker in range(players):
            if task.player is not None and task.player != taker:
                handed = replace(task, player=taker)
                yield (*tasks[:i], handed, *tasks[i + 1 :]), (task.player, taker)


def _counts(deal: Deal) -> Iterator[list[int]]:
    seats = range(deal.players)
    each, extra = divmod(len(deal.tasks), deal.players)
    if deal.draft == "decision":
        for taker in seats:
            if taker != deal.commander:
                yield [len(deal.tasks) if seat == taker else 0 for seat in seats]
    elif deal.draft == "distribution":
        for takers in combinations(seats, extra):
            yield [each + (seat in takers) for seat in seats]
    else:
        yield [each + ((seat - deal.commander) % deal.players < extra) for seat in seats]


def _token_layouts(deal: Deal) -> Iterator[tuple[Task, ...]]:
    yield deal.tasks
    if not deal.token_change:
        return
    for i, j in combinations(range(len(deal.tasks)), 2):
        a, b = deal.tasks[i], deal.tasks[j]
        tokens = (a.token is not None) + (b.token is not None)
        if tokens == (2 if deal.token_change == "swap" else 1):
            tasks = list(deal.tasks)
            tasks[i], tasks[j] = replace(a, token=b.token), replace(b, token=a.token)
            yield tuple(tasks)


def order_of(tasks: tuple[Task, ...]) -> list[tuple[Task, Task]]:
    """Pairs of which the first may not be fulfilled in a later trick than the second."""
    if not any(task.token for task in tasks):
        return []
    return [(a, b) for a, b in permutations(tasks, 2) if _precedes(a.token or "", b.token or "")]


def _precedes(a: str, b: str) -> bool:
    if a.isdigit():
        return not b.isdigit() or a < b
    return b == "last" or (a.startswith(">") and b.startswith(">") and a < b)
