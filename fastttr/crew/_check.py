"""Replaying a line, and the draft that it rests on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr.crew._deal import Deal
from fastttr.crew._referee import Referee
from fastttr.crew._tasks import Task, read_tasks


def check(
    deal: Deal | Mapping[str, Any],
    play: Sequence[Iterable[str] | Mapping[str, Any]],
    tasks: Sequence[Task | Mapping[str, Any]] | None = None,
) -> None:
    """Replay a line, and return only if it wins the deal.

    Parameters
    ----------
    deal : Deal or dict
    play : sequence of tricks
        Each lists its cards from the lead on.
    tasks : sequence of Task, optional
        Every task's player and token as the crew settled them. It is needed if tasks are open.

    Raises
    ------
    FastTTRError
        At the first illegal play, lost task or illegal draft.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> ttr.crew.check(deal, ["B9 B1 B2"])
    >>> ttr.crew.check(deal, ["P1 P5 P3"])
    Traceback (most recent call last):
    fastttr.FastTTRError: the play ends before task B1 for player 0 is fulfilled
    """
    deal = deal if isinstance(deal, Deal) else Deal.from_dict(deal)
    if not isinstance(play, (list, tuple)):
        raise FastTTRError(f"the play must be a list of tricks, not {quoted(play)}")
    settled = deal.tasks if tasks is None else read_tasks(tasks)
    referee = Referee(deal.hands, deal.leader, settled, deal.last_in_final_trick)
    if sorted(task.card for task in settled) != sorted(task.card for task in deal.tasks):
        wanted = " ".join(task.card for task in deal.tasks) or "none"
        raise FastTTRError(f"the tasks must be those of the deal: {wanted}")
    by_card = {task.card: task for task in settled}
    pairs = [(task, by_card[task.card]) for task in deal.tasks]
    _check_tokens(pairs, deal.token_change)
    _check_owners(pairs, deal)
    for number, trick in enumerate(play, 1):
        cards = trick.get("cards", ()) if isinstance(trick, Mapping) else trick
        referee.play(cards, f"trick {number}")
    if referee.tasks:
        raise FastTTRError(f"the play ends before task {referee.tasks[0]} is fulfilled")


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
