"""A depth-first search of every line, which can be run a slice at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import hot, inner, kernel
from fastttr._runtime.records import Records
from fastttr.crew._solver.layout import (
    CHOICE,
    MAX_CHOICES,
    REFUTED,
    UNDECIDED,
    ProblemRecord,
)
from fastttr.crew._solver.tricks import is_new, list_choices

_SEEN_PER_TRICK = 1 << 19
"""Each depth has a table of its own, so that cheap late positions cannot evict dear early ones."""
_SEEN_IF_EASIER = 1 << 18
"""An easier deal has fewer positions, and is searched while the real one holds its tables."""
_WORTH_ORDERING = 12
_NOT_LISTED = -1


class Stack(NamedTuple):
    """All by depth. The only choice at depth 0 is the start."""

    choices: NDArray[Any]
    sizes: Ints
    tried: Ints
    seen: Ints


def new_stack(tricks: int, is_easier: bool = False) -> Stack:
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
