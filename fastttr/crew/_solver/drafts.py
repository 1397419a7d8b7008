"""The choices that the crew has before play: its roles, its tasks, and where the tokens lie."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations, product
from typing import NamedTuple, TypeAlias

from fastttr.crew._deal import Deal
from fastttr.crew._solver.rules import Puzzle, Rules, aims_of, rules_of
from fastttr.crew._tasks import Role, Task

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
                yield (
                    (*tasks[:i], replace(task, player=taker), *tasks[i + 1 :]),
                    (task.player, taker),
                )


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
