"""Choosing pairs so that a deck uses the map's cities and routes evenly."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._simulation.decks.pairs import Pairs

NO_PAIR = -1
_CITY_WEIGHT = 4
"""Players see a city's name on a card, so a crowded city counts for more than a crowded route."""
_LEFT_OUT = 100
"""What it costs to leave a place without any ticket."""
_SWEEPS = 8


class EvenDeck:
    """A slot for each ticket, with fixed points, and the pair that now fills it.

    It seeks the least variance in the tickets that end at each place, and that cross each link.
    """

    def __init__(self, pairs: Pairs, points: Iterable[int], chance: RandomState) -> None:
        self._pairs, self._points, self._chance = pairs, list(points), chance
        self.chosen = [NO_PAIR] * len(self._points)
        self._is_taken = np.zeros(len(pairs.cars), np.bool_)
        self._at_place = np.zeros(len(pairs.places), np.int64)
        self._on_link = np.zeros(pairs.paths.shape[1], np.int64)
        self._worth = {n: np.flatnonzero(pairs.cars == n) for n in set(self._points)}
        self._paths = {n: pairs.paths[ids] for n, ids in self._worth.items()}

    def fill(self) -> None:
        """Fill every slot, and then choose each again in the light of the others."""
        for _ in range(_SWEEPS):
            for slot in self._chance.permutation(len(self.chosen)).tolist():
                self.choose(slot)

    def choose(self, slot: int, penalties: NDArray[Any] | None = None) -> None:
        """Give a slot the free pair that crowds the map least, counting a penalty for each pair."""
        points, former = self._points[slot], self.chosen[slot]
        self.put(slot, NO_PAIR)
        ids = self._worth[points]
        # One more on a count of n adds 2n + 1 to the sum of squares.
        link_costs = 2 * (self._on_link - self._on_link.mean()) + 1
        costs = self._paths[points] @ link_costs
        place_costs = 2 * _CITY_WEIGHT * self._at_place - _LEFT_OUT * (self._at_place == 0)
        costs += place_costs[self._pairs.ends[ids]].sum(axis=1)
        if penalties is not None:
            costs += penalties[ids]
        costs += self._chance.random_sample(len(ids))
        free = np.flatnonzero(~self._is_taken[ids])
        self.put(slot, int(ids[free[costs[free].argmin()]]) if len(free) else former)

    def put(self, slot: int, pair: int) -> None:
        for changed, step in ((self.chosen[slot], -1), (pair, 1)):
            if changed != NO_PAIR:
                self._is_taken[changed] = step > 0
                self._at_place[self._pairs.ends[changed]] += step
                self._on_link[self._links_of(changed)] += step
        self.chosen[slot] = pair

    def _links_of(self, pair: int) -> Ints:
        paths = self._pairs.paths
        return paths.indices[paths.indptr[pair] : paths.indptr[pair + 1]]
