"""A beam search: after each trick, only the most promising positions go on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import hot, inner, kernel
from fastttr._runtime.records import Records
from fastttr.crew._solver.layout import (
    CHOICE,
    LOST,
    MAX_CHOICES,
    REFUTED,
    UNDECIDED,
    ChoiceRecord,
    ProblemRecord,
)
from fastttr.crew._solver.tricks import copy_choice, is_new, list_choices

_SEEN_PER_PLACE = 16
_DEAREST = 511
"""Costs above this are not told apart."""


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
