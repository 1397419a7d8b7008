"""A beam search: after each trick, only the most promising positions go on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inner, kernel
from fastttr._runtime.records import Records
from fastttr.crew._solver.layout import (
    CHOICE,
    LOST,
    MAX_CHOICES,
    REFUTED,
    UNDECIDED,
    WON,
    ChoiceRecord,
    ProblemRecord,
)
from fastttr.crew._solver.tricks import is_new, list_choices

_SEEN_PER_PLACE = 16
_DEAREST = 511
"""Costs above this are not told apart."""


@kernel
def beam(problems: Records[ProblemRecord], width: int, line: Ints) -> int:
    """Leaves a winning line's positions in `line`. It refutes only if it never had to cut.

    `width` is a power of two.
    """
    problem = problems[0]
    levels = np.empty((problem.tricks + 1, 2 * width), CHOICE)
    choices: Any = np.empty(MAX_CHOICES, CHOICE)
    seen, tally = np.zeros(_SEEN_PER_PLACE * width, np.int64), np.empty(_DEAREST + 1, np.int32)
    levels[0, 0].position, size, verdict = problem.start, 1, REFUTED
    for depth in range(problem.tricks):
        level, found, cutoff = levels[depth + 1], 0, LOST
        for parent in range(size):
            position = levels[depth, parent].position
            for i in range(list_choices(problem, position, problem.tricks - depth, choices)):
                cost, after = choices[i].cost, choices[i].position
                if cost == 0:
                    line[depth + 1] = after
                    _trace(levels, depth, parent, line)
                    return WON
                if cost < cutoff and is_new(problem, after, seen):
                    level[found].position, level[found].cost = after, cost
                    level[found].parent = parent
                    found += 1
                    if found == len(level):
                        found, cutoff, verdict = width, _cut(level, width, tally), UNDECIDED
        if found > width:
            found, cutoff, verdict = width, _cut(level[:found], width, tally), UNDECIDED
        size = found
    return verdict


@inner
def _cut(level: Records[ChoiceRecord], width: int, tally: Ints) -> int:
    """Move the `width` cheapest to the front. Returns the dearest cost among them."""
    for cost in range(len(tally)):
        tally[cost] = 0
    for i in range(len(level)):
        tally[min(level[i].cost, _DEAREST)] += 1
    cutoff, room = 0, width
    while tally[cutoff] < room:
        cutoff, room = cutoff + 1, room - tally[cutoff]
    kept = 0
    for i in range(len(level)):
        cost = min(level[i].cost, _DEAREST)
        if cost < cutoff or (cost == cutoff and room > 0):
            room -= cost == cutoff
            level[kept].position, level[kept].cost = level[i].position, cost
            level[kept].parent = level[i].parent
            kept += 1
    return cutoff


@inner
def _trace(levels: NDArray[Any], depth: int, place: int, line: Ints) -> None:
    for level in range(depth, -1, -1):
        line[level], place = levels[level, place].position, levels[level, place].parent
