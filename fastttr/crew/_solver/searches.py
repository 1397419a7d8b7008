"""The compiled searches, for one draft of a puzzle. Each turn gives a verdict, or None."""

from collections.abc import Container
from typing import Any, cast

import numpy as np

from fastttr.crew._cards import CARDS, Trick
from fastttr.crew._solver.beam import beam
from fastttr.crew._solver.drafts import Draft, order_of
from fastttr.crew._solver.exhaustive import Stack, new_stack, search
from fastttr.crew._solver.layout import (
    ALL_CARDS,
    LEADER_SHIFT,
    MAX_TRICKS,
    NO_LIMIT,
    PROBLEM,
    QUOTA_BITS,
    QUOTA_SHIFT,
    UNDECIDED,
)
from fastttr.crew._solver.puzzle import Puzzle, bits
from fastttr.crew._solver.rules import Rules
from fastttr.crew._solver.suits import prepare


class Searches:
    def __init__(self, puzzle: Puzzle, draft: Draft, unranked: Container[str] = ()) -> None:
        """With `unranked` suits, which must hold no task, only a refutation means anything."""
        self._players, self._tricks = len(puzzle.hands), puzzle.tricks
        self._hands = list(map(bits, puzzle.hands))
        self._problems = cast(Any, np.zeros(1, PROBLEM))
        self._line = np.zeros(MAX_TRICKS + 1, np.int64)
        self._length = 0
        self._stack: Stack | None = None
        self._is_easier = bool(unranked)
        problem, rules = self._problems[0], draft.rules
        self._describe_tasks(problem, puzzle, draft)
        if unranked:
            problem["unranked"] = cards = bits(card for card in CARDS if card.suit in unranked)
            rules = rules.without(cards)
        if rules.counts or rules.orders:
            self._describe_rules(problem, rules)
        if puzzle.played:
            self._describe_played(problem, puzzle)
        prepare(self._problems)

    def beam(self, width: int) -> bool | None:
        return self._verdict(beam(self._problems, width, self._line))

    def exhaust(self, budget: int) -> bool | None:
        """Go on from where the last such turn stopped."""
        self._stack = self._stack or new_stack(self._tricks, self._is_easier)
        return self._verdict(search(self._problems, self._stack, budget, self._line))

    def play(self) -> list[Trick]:
        """The winning line, after a turn that found one."""
        tricks, seats, line = [], self._players, self._line.tolist()
        leader = _leader_in(line[0])
        for depth in range(self._length):
            winner, fallen = _leader_in(line[depth + 1]), line[depth] ^ line[depth + 1]
            hands = self._hands[leader:seats] + self._hands[:leader]
            cards = [CARDS[(hand & fallen).bit_length() - 1] for hand in hands]
            tricks.append(Trick._of(cards, leader, winner))
            leader = winner
        return tricks

    def _verdict(self, outcome: int) -> bool | None:
        self._length = outcome
        return None if outcome == UNDECIDED else outcome > 0

    def _describe_tasks(self, problem: Any, puzzle: Puzzle, draft: Draft) -> None:
        deal, players = puzzle.deal, self._players
        takes, tasks, open_tasks = [0] * players, 0, 0
        for task in draft.tasks + draft.aims:
            card = 1 << task.card.number
            tasks |= card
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
        problem["players"], problem["tricks"], problem["start"] = players, self._tricks, start
        problem["hands"][:players], problem["takes"][:players] = self._hands, takes
        problem["tasks"], problem["marked"], problem["open_tasks"] = tasks, tasks, open_tasks

    def _describe_rules(self, problem: Any, rules: Rules) -> None:
        problem["has_conditions"], problem["gap"] = True, rules.gap
        problem["rule_count"] = len(rules.counts)
        problem["marked"] |= rules.marked
        every_trick = (1 << self._tricks) - 1
        for record, rule in zip(problem["rules"], rules.counts, strict=False):
            for name in ("winners", "containing", "tricks", "at_least", "at_most", "head_start"):
                record[name] = getattr(rule, name)
            is_exact = rules.gap or rule.at_most < self._tricks
            record["enough"] = NO_LIMIT if is_exact else rule.at_least
            if (rule.at_most, rule.containing, rule.tricks) == (0, ALL_CARDS, every_trick):
                problem["barred"] |= rule.winners
        for first, second in rules.orders:
            problem["ordered"] |= 1 << second.number
            problem["waits_for"][second.number] |= 1 << first.number

    def _describe_played(self, problem: Any, puzzle: Puzzle) -> None:
        for depth, trick in enumerate(puzzle.played_tricks()):
            cards, left = bits(trick), self._tricks - depth
            problem["forced"][left] = cards
            problem["withheld"][left] = sum(hand for hand in self._hands if hand & cards)


def _leader_in(position: int) -> int:
    return (position & (1 << QUOTA_SHIFT) - 1) >> LEADER_SHIFT
