"""The choices that the crew has before play: its roles, its tasks, and where the tokens lie."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations, permutations, product
from typing import NamedTuple

from fastttr.crew._deal import Deal
from fastttr.crew._roles import Role
from fastttr.crew._solver.puzzle import Puzzle
from fastttr.crew._solver.rules import Rules, aims_of, rules_of
from fastttr.crew._tasks import Task


class Draft(NamedTuple):
    tasks: tuple[Task, ...]
    quotas: tuple[int, ...]
    """How many of the open tasks each player takes. Play decides which."""
    is_handed_over: bool = False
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
    for roles in _choices_of_roles(deal):
        rules = rules_of(puzzle, roles)
        for aims, share in product(aims_of(puzzle, roles), shares):
            yield share._replace(roles=roles, rules=rules, aims=aims)


def _choices_of_roles(deal: Deal) -> Iterator[tuple[Role, ...]]:
    options = [
        role.among or range(deal.players) if role.player is None else [role.player]
        for role in deal.roles
    ]
    for seats in product(*options):
        if len(set(seats)) == len(seats):
            yield tuple(Role(r.name, s, r.among) for r, s in zip(deal.roles, seats, strict=True))


def _shares_of_tasks(deal: Deal) -> list[Draft]:
    quotas, layouts = _quotas(deal), list(_token_layouts(deal))
    if not deal.handover:
        return [_draft(tasks, quota) for tasks in layouts for quota in quotas]
    moved = [new for tasks in layouts for new in _assigned_task_handed_over(tasks, deal.players)]
    choices = chain(product(layouts, _with_open_task_handed_over(quotas)), product(moved, quotas))
    return [
        _draft(tasks, quota)._replace(is_handed_over=quota not in quotas or tasks not in layouts)
        for tasks, quota in choices
    ]


def _draft(tasks: tuple[Task, ...], quotas: tuple[int, ...]) -> Draft:
    if sum(quotas) != max(quotas) or not any(quotas):
        return Draft(tasks, quotas)
    taker = quotas.index(max(quotas))
    assigned = (replace(task, player=taker) if task.player is None else task for task in tasks)
    return Draft(tuple(assigned), (0,) * len(quotas))


def _quotas(deal: Deal) -> list[tuple[int, ...]]:
    owners = [task.player for task in deal.tasks]
    if None not in owners:
        return [(0,) * deal.players]
    quotas = (
        tuple(n - owners.count(seat) for seat, n in enumerate(count)) for count in _counts(deal)
    )
    return [quota for quota in quotas if min(quota) >= 0]


def _with_open_task_handed_over(quotas: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """The same quotas, and those after one player has passed an open task on."""
    passed = [
        tuple(n - (seat == giver) + (seat == taker) for seat, n in enumerate(quota))
        for quota in quotas
        for giver, taker in permutations(range(len(quota)), 2)
        if quota[giver]
    ]
    return list(dict.fromkeys(quotas + passed))


def _assigned_task_handed_over(tasks: tuple[Task, ...], players: int) -> Iterator[tuple[Task, ...]]:
    for i, task in enumerate(tasks):
        for taker in range(players):
            if task.player not in (None, taker):
                yield (*tasks[:i], replace(task, player=taker), *tasks[i + 1 :])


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
