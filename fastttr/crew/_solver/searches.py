"""The compiled searches, for one draft of a puzzle: a beam, and every line."""

from collections.abc import Container
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import hot, inner, kernel
from fastttr._runtime.records import Records
from fastttr.crew._cards import CARDS, Trick
from fastttr.crew._solver.puzzle import Draft, Puzzle, Rules, bits, order_of
from fastttr.crew._solver.tricks import (
    ALL_CARDS,
    CHOICE,
    LEADER_SHIFT,
    LOST,
    MAX_CHOICES,
    MAX_TRICKS,
    NO_LIMIT,
    PROBLEM,
    QUOTA_BITS,
    QUOTA_SHIFT,
    REFUTED,
    UNDECIDED,
    ChoiceRecord,
    ProblemRecord,
    copy_choice,
    is_new,
    leader_in,
    list_choices,
    prepare,
)

_SEEN_PER_PLACE = 16
_DEAREST = 511
"""Costs above this are not told apart."""

_SEEN_PER_TRICK = 1 << 19
"""Each depth has a table of its own, so that cheap late positions cannot evict dear early ones."""
_SEEN_IF_EASIER = 1 << 18
"""An easier deal has fewer positions, and is searched while the real one holds its tables."""
_WORTH_ORDERING = 12
_NOT_LISTED = -1


# A beam search: after each trick, only the most promising positions go on.


@hot
@kernel
def beam(problems: Records[ProblemRecord], width: int, line: Ints) -> int:
    """Leaves a winning line's positions in `line`. It refutes only if it never had to cut.

    `width` is a power of two.
    """
    problem = problems[0]
    levels = np.empty((problem.tricks + 1, 2 * width), CHOICE)
    choices: Any = np.empty(MAX_CHOICES, CHOICE)
    seen, by_cost = np.zeros(_SEEN_PER_PLACE * width, np.int64), np.empty(_DEAREST + 1, np.int32)
    levels[0, 0].position, levels[0, 0].tally = problem.start, 0
    size, verdict = 1, REFUTED
    for depth in range(problem.tricks):
        level, found, cutoff = levels[depth + 1], 0, LOST
        for parent in range(size):
            now = levels[depth, parent]
            for i in range(list_choices(problem, now, problem.tricks - depth, choices)):
                # Read here: on the way out, Numba would free `choices` before reading a field.
                cost, position = choices[i].cost, choices[i].position
                if cost == 0:
                    line[depth + 1] = position
                    _trace(levels, depth, parent, line)
                    return depth + 1
                if cost < cutoff and is_new(problem, choices[i], seen):
                    copy_choice(level[found], choices[i])
                    level[found].parent = parent
                    found += 1
                    if found == len(level):
                        found, cutoff, verdict = width, _cut(level, width, by_cost), UNDECIDED
        if found > width:
            found, cutoff, verdict = width, _cut(level[:found], width, by_cost), UNDECIDED
        size = found
    return verdict


@inner
def _cut(level: Records[ChoiceRecord], width: int, by_cost: Ints) -> int:
    """Move the `width` cheapest to the front. Returns the dearest cost among them."""
    for cost in range(len(by_cost)):
        by_cost[cost] = 0
    for i in range(len(level)):
        by_cost[min(level[i].cost, _DEAREST)] += 1
    cutoff, room = 0, width
    while by_cost[cutoff] < room:
        cutoff, room = cutoff + 1, room - by_cost[cutoff]
    kept = 0
    for i in range(len(level)):
        cost = min(level[i].cost, _DEAREST)
        if cost < cutoff or (cost == cutoff and room > 0):
            room -= cost == cutoff
            copy_choice(level[kept], level[i])
            kept += 1
    return cutoff


@inner
def _trace(levels: NDArray[Any], depth: int, place: int, line: Ints) -> None:
    for level in range(depth, -1, -1):
        line[level], place = levels[level, place].position, levels[level, place].parent


# A depth-first search of every line, which can be run a slice at a time.


class Stack(NamedTuple):
    """All by depth. The only choice at depth 0 is the start."""

    choices: NDArray[Any]
    sizes: Ints
    tried: Ints
    seen: Ints


def _new_stack(tricks: int, is_easier: bool = False) -> Stack:
    return Stack(
        np.empty((tricks + 1, MAX_CHOICES), CHOICE),
        np.full(tricks + 2, _NOT_LISTED, np.int64),
        np.zeros(tricks + 1, np.int64),
        np.zeros((tricks, _SEEN_IF_EASIER if is_easier else _SEEN_PER_TRICK), np.int64),
    )


@hot
@kernel
def search(problems: Records[ProblemRecord], stack: Stack, budget: int, line: Ints) -> int:
    """Go on for about `budget` tricks. `line` holds the path between calls, and the winning one."""
    problem, (choices, sizes, tried, seen) = problems[0], stack
    choices[0, 0].position, choices[0, 0].tally, tried[0] = problem.start, 0, 1
    line[0], depth = problem.start, 1
    while sizes[depth + 1] != _NOT_LISTED:
        depth += 1
    while depth > 0:
        if sizes[depth] == _NOT_LISTED:
            now, tricks = choices[depth - 1, tried[depth - 1] - 1], problem.tricks + 1 - depth
            sizes[depth], tried[depth] = list_choices(problem, now, tricks, choices[depth]), 0
            budget -= sizes[depth] + _WORTH_ORDERING
            if budget <= 0:
                return UNDECIDED
        if tried[depth] == sizes[depth]:
            sizes[depth] = _NOT_LISTED
            depth -= 1
            continue
        if tried[depth] < _WORTH_ORDERING:
            _cheapest_first(choices[depth, tried[depth] : sizes[depth]])
        choice = choices[depth, tried[depth]]
        tried[depth] += 1
        line[depth] = choice.position
        if choice.cost == 0:
            return depth
        depth += is_new(problem, choice, seen[depth - 1])
    return REFUTED


@inner
def _cheapest_first(choices: NDArray[Any]) -> None:
    best = 0
    for i in range(1, len(choices)):
        if choices[i].cost < choices[best].cost:
            best = i
    first, other = choices[0], choices[best]
    first.position, other.position = other.position, first.position
    first.tally, other.tally = other.tally, first.tally
    first.cost, other.cost = other.cost, first.cost


class Searches:
    """Both searches, for one draft. Each turn of work gives a verdict, or None."""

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
        self._stack = self._stack or _new_stack(self._tricks, self._is_easier)
        return self._verdict(search(self._problems, self._stack, budget, self._line))

    def play(self) -> list[Trick]:
        """The winning line, after a turn that found one."""
        tricks, seats, line = [], self._players, self._line.tolist()
        leader = leader_in(line[0])
        for depth in range(self._length):
            winner, fallen = leader_in(line[depth + 1]), line[depth] ^ line[depth + 1]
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
