"""Replaying a line, and the draft that it rests on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

from fastttr._base.errors import FastTTRError
from fastttr.crew._deal import Deal, read_deal
from fastttr.crew._history import draws_that_fit
from fastttr.crew._referee import Referee
from fastttr.crew._roles import Role
from fastttr.crew._table import Play, tricks_of
from fastttr.crew._tasks import Task


def check(
    deal: Deal | Mapping[str, Any],
    play: Play,
    tasks: Sequence[Task | Mapping[str, Any]] | None = None,
    *,
    roles: Sequence[Role | Mapping[str, Any]] | Mapping[str, int] | None = None,
    draw: Iterable[str] | None = None,
) -> None:
    """Replay a line, and return only if it wins the deal.

    Parameters
    ----------
    deal : Deal or dict
    play : sequence of tricks
        Each lists its cards from the lead on.
    tasks : sequence of Task, optional
        Every task's player and token as the crew settled them. It is needed if tasks are open.
    roles : sequence of Role, or dict of players by name, optional
        Without it, the line must win for some choice of the open roles.
    draw : cards, optional
        For a deal with a `Draw`, the card that each player lost. Without it, any draw that fits
        the line will do.

    Raises
    ------
    FastTTRError
        At the first illegal play, lost task, broken condition or illegal draft.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> ttr.crew.check(deal, ["B9 B1 B2"])
    >>> ttr.crew.check(deal, ["P1 P5 P3"])
    Traceback (most recent call last):
    fastttr.FastTTRError: the play ends before task B1 for player 0 is fulfilled
    """
    deal, tricks = read_deal(deal).with_draft(tasks, roles), tricks_of(play)
    furthest, reason = -1, FastTTRError("no choice of players fits the roles")
    for settled in _with_any_roles(deal):
        for drawn in draws_that_fit(settled, tricks, draw):
            referee = Referee(settled)
            try:
                _replay(referee, tricks, drawn)
            except FastTTRError as error:
                fault, may_be_the_draw = error, False
            else:
                missing = referee.what_is_open()
                if not missing:
                    return
                fault = FastTTRError(f"the play ends before {missing}")
                may_be_the_draw = not referee.tasks  # It matters who holds the unplayed cards.
            # The attempt that got furthest is most likely the one that was meant.
            if (reached := deal.tricks_left - referee.table.tricks_left) > furthest:
                furthest, reason = reached, fault
            if not may_be_the_draw:
                break
    raise reason


def _with_any_roles(deal: Deal) -> Iterator[Deal]:
    for players in permutations(range(deal.players), len(deal.roles)):
        try:
            roles = [replace(r, player=p) for r, p in zip(deal.roles, players, strict=True)]
            settled = deal.with_draft(roles=roles) if roles else deal
        except FastTTRError:
            continue  # The rules do not allow this choice.
        yield settled


def _replay(referee: Referee, tricks: list[Any], draw: Iterable[str]) -> None:
    for number, trick in enumerate(tricks, 1):
        if referee.is_draw_due:
            referee.draw(draw)
        referee.play(trick, f"trick {number}")
    if referee.is_draw_due:
        referee.draw(draw)
