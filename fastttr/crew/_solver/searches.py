"""The compiled searches, for one draft of a deal. Each turn gives a verdict, or None."""

from collections.abc import Container
from itertools import pairwise
from typing import Any, cast

import numpy as np

from fastttr.crew._cards import CARDS, Trick
from fastttr.crew._deal import Deal
from fastttr.crew._solver.beam import beam
from fastttr.crew._solver.drafts import Draft, order_of
from fastttr.crew._solver.exhaustive import Stack, new_stack, search
from fastttr.crew._solver.layout import (
    ALL_CARDS,
    LEADER_SHIFT,
    MAX_TRICKS,
    PROBLEM,
    QUOTA_BITS,
    QUOTA_SHIFT,
    UNDECIDED,
    WON,
)
from fastttr.crew._solver.suits import prepare


class Searches:
    def __init__(self, deal: Deal, draft: Draft, unranked: Container[str] = ()) -> None:
        """With `unranked` suits, which must hold no task, only a refutation means anything."""
        self._players, self._tricks = deal.players, min(map(len, deal.hands))
        self._hands = [sum([1 << card.number for card in hand]) for hand in deal.hands]
        self._problems = cast(Any, np.zeros(1, PROBLEM))
        self._line = np.zeros(MAX_TRICKS + 1, np.int64)
        self._stack: Stack | None = None
        self._is_easier = bool(unranked)
        self._tasks = sum(1 << task.card.number for task in draft.tasks)
        self._describe(deal, draft)
        if unranked:
            self._problems["unranked"] = sum(1 << c.number for c in CARDS if c.suit in unranked)
        prepare(self._problems)

    def beam(self, width: int) -> bool | None:
        return _verdict(beam(self._problems, width, self._line))

    def exhaust(self, budget: int) -> bool | None:
        """Go on from where the last such turn stopped."""
        self._stack = self._stack or new_stack(self._tricks, self._is_easier)
        return _verdict(search(self._problems, self._stack, budget, self._line))

    def play(self) -> list[Trick]:
        """The winning line, after a turn that found one."""
        tricks, seats = [], self._players
        for before, after in pairwise(self._line.tolist()):
            leader, winner = (_leader_in(position) for position in (before, after))
            fallen = (before ^ after) & ALL_CARDS
            hands = self._hands[leader:seats] + self._hands[:leader]
            cards = [CARDS[(hand & fallen).bit_length() - 1] for hand in hands]
            tricks.append(Trick(cards, leader, winner))
            if not after & self._tasks:
                break
        return tricks

    def _describe(self, deal: Deal, draft: Draft) -> None:
        problem, takes, open_tasks = self._problems[0], [0] * deal.players, 0
        for task in draft.tasks:
            card = 1 << task.card.number
            if task.player is None:
                open_tasks |= card
            else:
                takes[task.player] |= card
            if task.token == "last" and deal.last_in_final_trick:
                problem["final"] = card
        start = sum(self._hands) | deal.leader << LEADER_SHIFT
        for seat, quota in enumerate(draft.quotas):
            start |= quota << QUOTA_SHIFT + QUOTA_BITS * seat
            takes[seat] |= open_tasks if quota else 0
        for first, second in order_of(draft.tasks):
            problem["before"][second.card.number] |= 1 << first.card.number
        problem["players"], problem["tricks"], problem["start"] = deal.players, self._tricks, start
        problem["hands"][: deal.players], problem["takes"][: deal.players] = self._hands, takes
        problem["tasks"], problem["open_tasks"] = self._tasks, open_tasks


def _leader_in(position: int) -> int:
    return (position & (1 << QUOTA_SHIFT) - 1) >> LEADER_SHIFT


def _verdict(code: int) -> bool | None:
    return None if code == UNDECIDED else code == WON
