"""Refusing conditions that do not fit their deal, or that no hands could meet together.

Not every contradiction is caught. The solver proves a deal with any other one unsolvable.
"""

from __future__ import annotations

from collections.abc import Collection
from itertools import combinations, permutations, product
from typing import TYPE_CHECKING, Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr.crew._cards import Card
from fastttr.crew._conditions import Balance, Draw, InOrder, Takes
from fastttr.crew._referee import must_precede
from fastttr.crew._tasks import Task

if TYPE_CHECKING:
    from fastttr.crew._deal import Deal

MOST_OF_A_KIND = {Takes: 10, InOrder: 10, Balance: 1, Draw: 1}


class _Counted(NamedTuple):
    """What a `Takes` counts, with settled roles as players and tricks from the start."""

    condition: Takes
    by: set[int | str]
    tricks: set[int]
    source: object
    """The condition or the task, for a message."""


def check_conditions(deal: Deal) -> None:
    for kind, most in MOST_OF_A_KIND.items():
        if sum(isinstance(condition, kind) for condition in deal.conditions) > most:
            limit = counted(most, f"{kind.__name__} condition")
            raise FastTTRError(f"a deal may have at most {limit}")
    _check_roles(deal)
    for condition in deal.conditions:
        if isinstance(condition, Balance) and len(condition.taken or deal.hands) != deal.players:
            raise FastTTRError(f"taken needs a number for each of the {deal.players} players")
        if isinstance(condition, Draw) and not condition.after and deal.table:
            raise FastTTRError("no card may be on the table while the draw is due")
    counts = [_counted(c, deal) for c in deal.conditions if isinstance(c, Takes)]
    counts += [
        _as_counted(t, deal) for t in deal.tasks if t.player is not None and not deal.handover
    ]
    for first, second in permutations(counts, 2):
        if isinstance(first.source, str) and isinstance(second.source, str):
            continue  # Tasks alone are never refused for want of tricks.
        if _needs_more_than_allowed(first, second, deal) or _need_the_same(first, second):
            raise _contradiction(first.source, second.source)
    _check_orders(deal)


def _contradiction(first: object, second: object) -> FastTTRError:
    return FastTTRError(f"contradictory conditions: '{first}', but '{second}'")


def _check_roles(deal: Deal) -> None:
    if len(deal.roles) > deal.players:
        raise FastTTRError(f"there are more roles ({len(deal.roles)}) than players")
    for role in deal.roles:
        for seat in (role.player or 0, *(role.among or ())):
            whole_number(seat, f"the player of the role {quoted(role.name)}", 0, deal.players - 1)
    for first, second in combinations(deal.roles, 2):
        if first.name == second.name:
            raise FastTTRError(f"two roles have the name {quoted(first.name)}")
        if first.player is not None and first.player == second.player:
            raise FastTTRError(f"player {first.player} cannot have two roles")
    seats = range(deal.players)
    options = [r.among or seats if r.player is None else [r.player] for r in deal.roles]
    if not any(len(set(players)) == len(players) for players in product(*options)):
        raise FastTTRError("contradictory roles: some player would need two of them")


def _counted(condition: Takes, deal: Deal) -> _Counted:
    roles, total = {role.name: role.player for role in deal.roles}, deal.tricks_left
    by: set[int | str] = set()
    for taker in condition.by or range(deal.players):
        if isinstance(taker, int) and taker >= deal.players:
            raise FastTTRError(f"'{condition}': the deal has only {deal.players} players")
        if isinstance(taker, str) and taker not in roles:
            raise FastTTRError(f"'{condition}': the deal's roles do not include {quoted(taker)}")
        player = roles[taker] if isinstance(taker, str) else taker
        by.add(taker if player is None else player)
    if any(not -total <= trick < total for trick in condition.tricks or ()):
        raise FastTTRError(f"'{condition}': the deal has only {counted(total, 'trick')}")
    tricks = {trick % total for trick in condition.tricks or range(total)}
    if condition.at_least > len(tricks):
        possible = counted(len(tricks), "trick")
        raise FastTTRError(f"contradictory condition: '{condition}', but only {possible} can count")
    return _Counted(condition, by, tricks, condition)


def _as_counted(task: Task, deal: Deal) -> _Counted:
    takes = Takes(task.player, containing=[task.card], at_least=1)
    return _Counted(takes, set(takes.by or ()), set(range(deal.tricks_left)), f"task {task}")


def _check_orders(deal: Deal) -> None:
    held = {card for hand in deal._whole_hands for card in hand}
    reasons: dict[tuple[Card, Card], InOrder] = {}
    for order in deal.conditions:
        if isinstance(order, InOrder):
            cards = [card for card in order.cards if card in held]
            reasons.update(dict.fromkeys(combinations(cards, 2), order))
    cards = list(dict.fromkeys(card for pair in reasons for card in pair))
    for middle, first, last in product(cards, repeat=3):
        if (first, middle) in reasons and (middle, last) in reasons:
            if first == last:
                raise _contradiction(reasons[first, middle], reasons[middle, last])
            reasons.setdefault((first, last), reasons[first, middle])
    for early, late in permutations(() if deal.token_change else deal.tasks, 2):
        if (late.card, early.card) in reasons and must_precede(early, late):
            raise _contradiction(reasons[late.card, early.card], f"task {early} is before {late}")


def _needs_more_than_allowed(needs: _Counted, allows: _Counted, deal: Deal) -> bool:
    most = allows.condition.at_most
    if most is None or needs.condition.at_least <= most:
        return False
    is_anyone = allows.by.issuperset(range(deal.players))
    return (
        (is_anyone or needs.by <= allows.by)
        and min(len(needs.tricks), needs.condition.at_least) - len(needs.tricks - allows.tricks)
        > most
        and _is_within(needs.condition.using, allows.condition.using)
        and _is_within(needs.condition.containing, allows.condition.containing)
    )


def _need_the_same(first: _Counted, second: _Counted) -> bool:
    """Whether no trick can count for both, and there are too few tricks or cards to go round."""
    mine, theirs = first.condition, second.condition
    # An open role may turn out to be any player, but never another role.
    is_comparable = len({type(taker) for taker in first.by | second.by}) == 1
    is_apart = (
        (is_comparable and first.by.isdisjoint(second.by))
        or first.tricks.isdisjoint(second.tricks)
        or bool(mine.using and theirs.using and set(mine.using).isdisjoint(theirs.using))
    )
    if not (is_apart and mine.at_least and theirs.at_least):
        return False
    room = len(first.tricks | second.tricks)
    cards, others = mine.containing or mine.using, theirs.containing or theirs.using
    if cards and others:
        room = min(room, len({*cards, *others}))
    return mine.at_least + theirs.at_least > room


def _is_within(some: Collection[Any] | None, others: Collection[Any] | None) -> bool:
    """None stands for every card."""
    return others is None or (some is not None and set(some) <= set(others))
