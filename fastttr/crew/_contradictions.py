"""Refusing conditions that do not fit their deal, or that no hands could meet together.

Not every contradiction is caught. The solver proves a deal with any other one unsolvable.
"""

from __future__ import annotations

from collections.abc import Collection
from itertools import combinations, permutations
from typing import TYPE_CHECKING, Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr.crew._conditions import Balance, Draw, InOrder, Takes

if TYPE_CHECKING:
    from fastttr.crew._deal import Deal

MOST_OF_A_KIND = {Takes: 10, InOrder: 10, Balance: 1, Draw: 1}


class _Counted(NamedTuple):
    """What a `Takes` counts, with settled roles as players and tricks from the start."""

    condition: Takes
    by: set[int | str]
    tricks: set[int]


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
    for count in counts:
        _check_against_tasks(count, deal)
    for first, second in permutations(counts, 2):
        if _needs_more_than_allowed(first, second, deal) or _claim_one_trick(first, second):
            raise _contradiction(first.condition, second.condition)
    for one, other in combinations([c for c in deal.conditions if isinstance(c, InOrder)], 2):
        shared = [card for card in one.cards if card in other.cards]
        if shared != [card for card in other.cards if card in shared]:
            raise _contradiction(one, other)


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
    return _Counted(condition, by, {trick % total for trick in condition.tricks or range(total)})


def _check_against_tasks(count: _Counted, deal: Deal) -> None:
    """A task's player must take some trick with its card."""
    condition = count.condition
    if condition.at_most != 0 or condition.using or len(count.tricks) < deal.tricks_left:
        return
    for task in () if deal.handover else deal.tasks:
        if task.player in count.by and _is_within([task.card], condition.containing):
            raise _contradiction(condition, f"task {task}")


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


def _claim_one_trick(first: _Counted, second: _Counted) -> bool:
    """Whether both need the same trick, for different players or different cards."""
    if any(count.condition.at_least < len(count.tricks) for count in (first, second)):
        return False
    # An open role may turn out to be any player, but never another role.
    is_comparable = len({type(taker) for taker in first.by | second.by}) == 1
    other_players = is_comparable and first.by.isdisjoint(second.by)
    mine, theirs = first.condition.using, second.condition.using
    other_cards = mine is not None and theirs is not None and set(mine).isdisjoint(theirs)
    return bool(first.tricks & second.tricks) and (other_players or other_cards)


def _is_within(some: Collection[Any] | None, others: Collection[Any] | None) -> bool:
    """None stands for every card."""
    return others is None or (some is not None and set(some) <= set(others))
