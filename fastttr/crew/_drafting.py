"""Whether the rules allow the way in which a crew has shared its tasks and roles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fastttr._base.errors import FastTTRError, quoted
from fastttr.crew._roles import Role
from fastttr.crew._tasks import Task

if TYPE_CHECKING:
    from fastttr.crew._deal import Deal


def settled_tasks(deal: Deal, settled: tuple[Task, ...]) -> tuple[Task, ...]:
    """They come back in the deal's order."""
    for task in settled:
        if task.player is None:
            raise FastTTRError(f"task {task.card} has no player: assign it before play")
    if sorted(task.card for task in settled) != sorted(task.card for task in deal.tasks):
        wanted = " ".join(task.card for task in deal.tasks) or "none"
        raise FastTTRError(f"the tasks must be those of the deal: {wanted}")
    by_card = {task.card: task for task in settled}
    pairs = [(task, by_card[task.card]) for task in deal.tasks]
    _check_tokens(pairs, deal.token_change)
    _check_owners(pairs, deal)
    return tuple([new for _, new in pairs])


def settled_roles(deal: Deal, settled: tuple[Role, ...]) -> tuple[Role, ...]:
    if sorted(role.name for role in settled) != sorted(role.name for role in deal.roles):
        wanted = ", ".join(role.name for role in deal.roles) or "none"
        raise FastTTRError(f"the roles must be those of the deal: {wanted}")
    players = {role.name: role.player for role in settled}
    for role in deal.roles:
        if role.player not in (None, players[role.name]):
            raise FastTTRError(f"the role {quoted(role.name)} belongs to player {role.player}")
    return tuple([Role(role.name, players[role.name], role.among) for role in deal.roles])


def _check_tokens(pairs: list[tuple[Task, Task]], change: str | None) -> None:
    changed = [(old, new) for old, new in pairs if old.token != new.token]
    if not changed:
        return
    before, after = [old.token for old, _ in changed], [new.token for _, new in changed]
    exchanged = len(changed) == 2 and before == after[::-1]
    if not exchanged or change != ("move" if None in before else "swap"):
        allowed = f"one {change} of tokens" if change else "no change of tokens"
        cards = " ".join(old.card for old, _ in changed)
        raise FastTTRError(f"the deal allows {allowed}, but the tokens differ on {cards}")


def _check_owners(pairs: list[tuple[Task, Task]], deal: Deal) -> None:
    for _, new in pairs:
        if new.player not in range(deal.players):
            raise FastTTRError(f"task {new}: the deal has only {deal.players} players")
    given = [old.player for old, _ in pairs]
    final = [new.player for _, new in pairs]
    for owners in _before_handover(final, deal):
        kept = all(old in (None, new) for old, new in zip(given, owners, strict=True))
        if kept and (None not in given or _is_draft(owners, deal)):
            return
    moved = [(old, new) for old, new in pairs if old.player not in (None, new.player)]
    if len(moved) > deal.handover:
        old, new = moved[-1]
        raise FastTTRError(f"task {old.card} belongs to player {old.player}, not {new.player}")
    counts = ", ".join(str(final.count(player)) for player in range(deal.players))
    raise FastTTRError(
        f"no {deal.draft} draft gives the players these tasks ({counts} each), "
        f"with player {deal.commander} as commander"
    )


def _before_handover(final: list[int | None], deal: Deal) -> Iterator[list[int | None]]:
    yield final
    if deal.handover:
        for place in range(len(final)):
            for giver in range(deal.players):
                yield [*final[:place], giver, *final[place + 1 :]]


def _is_draft(owners: list[int | None], deal: Deal) -> bool:
    if deal.draft == "decision":
        return len(set(owners)) == 1 and deal.commander not in owners
    counts = [owners.count(player) for player in range(deal.players)]
    if deal.draft == "distribution":
        return max(counts) - min(counts) <= 1
    picks = [(deal.commander + pick) % deal.players for pick in range(len(owners))]
    return counts == [picks.count(player) for player in range(deal.players)]
