"""The cheapest tree through any set of cities, as a fixed list of min-plus steps.

A step works out up to three nodes of the board's decision diagram, where the inner ones feed only
the next. Steps with the same events run together, so that their weights stay in registers.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._programs.ends import Area
from fastttr._programs.tree_states import COMPLETE, DEAD_END, FIRST_NODE, Link, tree_nodes
from fastttr._runtime.vectors import LANES

MAX_LINKS = 448
MOST_TERMS = 3

TREE_STEP = np.dtype([("target", np.uint32), ("free", np.uint32), ("paid", np.uint32, MOST_TERMS)])
TREE_RUN = np.dtype(
    [
        ("start", np.uint32),
        ("stop", np.uint32),
        ("terms", np.uint32),
        ("events", np.uint32, MOST_TERMS),
    ]
)
_NO_EVENT = -1


class TreeProgram(NamedTuple):
    """Each step sets `target` to the least of `free`, and of each `paid` plus an event's weight."""

    cells: int
    """How many cells the steps use; 0 if the board has no program."""
    runs: NDArray[Any]
    """TREE_RUN records: some steps, and the events of the terms that they have."""
    steps: NDArray[Any]
    """TREE_STEP records, which name cells by their offset. The last one's target is the answer."""
    traced_steps: NDArray[Any]
    """The same, but step i has the cell FIRST_NODE + i to itself, so a tree can be traced back."""


def compile_trees(
    links: Sequence[Link], order: Sequence[int], areas: Mapping[int, Area]
) -> TreeProgram | None:
    """The program for a sweep of the links in this order; None if it would be too big."""
    nodes = tree_nodes(links, order, areas)
    if nodes is None:
        return None
    inputs, events = _fuse(nodes)
    starts = np.flatnonzero(np.diff(events, axis=0, prepend=_NO_EVENT).any(axis=1))
    runs = np.zeros(len(starts), TREE_RUN)
    runs["start"], runs["stop"] = starts, np.append(starts[1:], len(events))
    runs["terms"] = (events[starts] != _NO_EVENT).sum(axis=1)
    runs["events"] = np.maximum(events[starts], 0)
    shared, own = _reuse_cells(inputs), np.arange(FIRST_NODE + len(inputs))
    return TreeProgram(
        int(shared.max()) + 1, frozen(runs), _steps(inputs, shared), _steps(inputs, own)
    )


def no_tree_program() -> TreeProgram:
    """What a board that is too wide carries, so that all boards have one type."""
    no_steps = frozen(np.zeros(0, TREE_STEP))
    return TreeProgram(0, frozen(np.zeros(0, TREE_RUN)), no_steps, no_steps)


def _fuse(nodes: NDArray[Any]) -> tuple[Ints, Ints]:
    """For each step, in order: its free and paid inputs, as numbers of steps, and its events."""
    size = FIRST_NODE + len(nodes)
    readers = np.bincount(np.append(nodes["free"], nodes["paid"]), minlength=size)
    inputs, events = (
        np.full((size, 1 + MOST_TERMS), DEAD_END),
        np.full((size, MOST_TERMS), _NO_EVENT),
    )
    terms, layer_of = np.full(size, MOST_TERMS), np.zeros(size, np.int64)
    is_step = np.arange(size) >= FIRST_NODE
    layers = np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(nodes["event"])) + 1)
    for number, layer in enumerate(layers):
        node, free = FIRST_NODE + layer, nodes["free"][layer]
        inputs[node, 0], terms[node], layer_of[node] = free, 0, number
        takes_over = (readers[free] == 1) & (terms[free] < MOST_TERMS)
        outer, inner = node[takes_over], free[takes_over]
        inputs[outer], events[outer], terms[outer] = inputs[inner], events[inner], terms[inner]
        is_step[inner] = False
        inputs[node, 1 + terms[node]] = nodes["paid"][layer]
        events[node, terms[node]] = nodes["event"][layer]
        terms[node] += 1
    kept = np.flatnonzero(is_step)
    kept = kept[np.lexsort((*events[kept].T, layer_of[kept]))]
    renumbered = np.arange(size)
    renumbered[kept] = FIRST_NODE + np.arange(len(kept))
    return renumbered[inputs[kept]], events[kept]


def _reuse_cells(inputs: Ints) -> Ints:
    """A cell for each step. The one that was read last is reused first, as it is in the cache."""
    last_read = np.zeros(FIRST_NODE + len(inputs), np.int64)
    np.maximum.at(last_read, inputs, np.arange(len(inputs))[:, np.newaxis])
    dead_after: list[list[int]] = [[] for _ in inputs]
    for value, reader in enumerate(last_read[FIRST_NODE:-1].tolist(), start=FIRST_NODE):
        dead_after[reader].append(value)
    cell_of, spare, cells = [DEAD_END, COMPLETE], list[int](), FIRST_NODE
    for dead in dead_after:
        spare += [cell_of[value] for value in dead]
        if not spare:
            spare.append(cells)
            cells += 1
        cell_of.append(spare.pop())
    return np.array(cell_of)


def _steps(inputs: Ints, cell_of: Ints) -> NDArray[Any]:
    steps, offsets = np.zeros(len(inputs), TREE_STEP), cell_of * LANES
    steps["target"] = offsets[FIRST_NODE:]
    steps["free"], steps["paid"] = offsets[inputs[:, 0]], offsets[inputs[:, 1:]]
    return frozen(steps)
