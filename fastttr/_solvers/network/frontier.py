"""The open nodes of one search, and the rounds in which lanes work through the best of them.

Lanes share nothing within a round, so the threads never change what a round finds.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._runtime.records import new_words, record_of
from fastttr._runtime.threads import run_rows
from fastttr._solvers.network.branching import explore
from fastttr._solvers.network.layout import (
    HOPELESS,
    LANE,
    NO_GROUP,
    NODE,
    PROBLEM,
    REFUSED,
    ROUTE_SLOTS,
)

_LANES = 8
_NODES_PER_LANE = 32
_MOST_VISITS = 256
_SECONDS_PER_VISIT = 1e-5
_CROWDED = 400_000
"""With more nodes than this, the deepest go first, which keeps their number from growing."""


def new_lanes(problem: Ints) -> list[Ints]:
    lanes = [new_words(LANE) for _ in range(_LANES)]
    for lane in lanes:
        record_of(lane, LANE)["mandala"] = record_of(problem, PROBLEM)["mandala"]
    return lanes


class Frontier:
    """The search for the best network with the trains that `problem` has now."""

    def __init__(self, problem: Ints, lanes: list[Ints], best: int, routes: Ints) -> None:
        self.best, self.routes, self.visited = best, routes, 0
        self._problem, self._lanes = problem, lanes
        self._stacks = np.zeros((_LANES, _NODES_PER_LANE + _MOST_VISITS + 1), NODE)
        self._nodes = np.zeros(1, NODE)
        self._bounds = np.full(1, -HOPELESS)
        self._visits = 1
        root, given = self._nodes[0], record_of(problem, PROBLEM)
        root["bound"], root["group_of"] = -HOPELESS, NO_GROUP
        root["routes"] = REFUSED * (given.length[:ROUTE_SLOTS] > given.trains)

    @property
    def upper_bound(self) -> int:
        return max(self.best, int(self._bounds.max()))

    def advance(self, threads: int | None) -> None:
        """One round, of about a tenth of a second at most."""
        chosen = self._most_urgent()
        lanes = [record_of(words, LANE) for words in self._lanes[: len(chosen)]]
        for index, lane in enumerate(lanes):
            share = chosen[index::_LANES][::-1]
            self._stacks[index, : len(share)] = self._nodes[share]
            lane["size"], lane["best"], lane["visited"] = len(share), self.best, 0

        def work(start: int, stop: int, _halt: Ints) -> None:
            for index in range(start, stop):
                explore(self._problem, self._lanes[index], self._stacks[index], self._visits)

        run_rows(work, len(lanes), self._visits * _SECONDS_PER_VISIT, threads)
        self._visits = min(4 * self._visits, _MOST_VISITS)
        for lane in lanes:
            self.visited += int(lane["visited"])
            if lane["best"] > self.best:
                self.best, self.routes = int(lane["best"]), np.flatnonzero(lane["best_routes"])
        self._bounds[chosen] = HOPELESS
        for stack, lane in zip(self._stacks, lanes, strict=False):
            self._add(stack[: lane["size"]])

    def _most_urgent(self) -> Ints:
        alive = np.flatnonzero(self._bounds > self.best)
        rank = self._nodes["depth"][alive] if len(alive) > _CROWDED else self._bounds[alive]
        # With the slot in it, no two keys tie, so every CPU picks the same nodes.
        keys = (rank.max() - rank.astype(np.int64)) * len(self._nodes) + alive
        count = min(len(keys), _LANES * _NODES_PER_LANE)
        chosen: Ints = np.sort(np.partition(keys, count - 1)[:count]) % len(self._nodes)
        return chosen

    def _add(self, nodes: Ints) -> None:
        nodes = nodes[nodes["bound"] > self.best]
        free = np.flatnonzero(self._bounds <= self.best)
        if len(free) < len(nodes):
            more = len(self._nodes) // 2 + len(nodes)
            self._nodes = np.concatenate([self._nodes, np.zeros(more, NODE)])
            self._bounds = np.concatenate([self._bounds, np.full(more, HOPELESS)])
            free = np.flatnonzero(self._bounds <= self.best)
        self._nodes[free[: len(nodes)]] = nodes
        self._bounds[free[: len(nodes)]] = nodes["bound"]
