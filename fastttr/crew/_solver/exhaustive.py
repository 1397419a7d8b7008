"""A depth-first search of every line, which can be run a slice at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inner, kernel
from fastttr._runtime.records import Records
from fastttr.crew._solver.layout import (
    CHOICE,
    MAX_CHOICES,
    REFUTED,
    UNDECIDED,
    WON,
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
    """All by depth."""

    choices: NDArray[Any]
    sizes: Ints
    tried: Ints
    seen: Ints


def new_stack(tricks: int, is_easier: bool = False) -> Stack:
    return Stack(
        np.empty((tricks, MAX_CHOICES), CHOICE),
        np.full(tricks + 1, _NOT_LISTED, np.int64),
        np.zeros(tricks + 1, np.int64),
        np.zeros((tricks, _SEEN_IF_EASIER if is_easier else _SEEN_PER_TRICK), np.int64),
    )


@kernel
def search(problems: Records[ProblemRecord], stack: Stack, budget: int, line: Ints) -> int:
    """Go on for about `budget` tricks. `line` holds the path between calls, and the winning one."""
    problem, (choices, sizes, tried, seen) = problems[0], stack
    line[0], depth = problem.start, 0
    while sizes[depth + 1] != _NOT_LISTED:
        depth += 1
    while depth >= 0:
        if sizes[depth] == _NOT_LISTED:
            sizes[depth] = list_choices(
                problem, line[depth], problem.tricks - depth, choices[depth]
            )
            tried[depth] = 0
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
        line[depth + 1] = choice.position
        if choice.cost == 0:
            return WON
        depth += is_new(problem, choice.position, seen[depth])
    return REFUTED


@inner
def _cheapest_first(choices: NDArray[Any]) -> None:
    best = 0
    for i in range(1, len(choices)):
        if choices[i].cost < choices[best].cost:
            best = i
    first, other = choices[0], choices[best]
    first.position, other.position = other.position, first.position
    first.cost, other.cost = other.cost, first.cost
