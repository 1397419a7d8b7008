"""The pairs of places that a ticket could join, each with a shortest path."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.random import RandomState

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.graph import weighted_matrix
from fastttr._board.names import City
from fastttr._board.pieces import Ticket
from fastttr._game.setup import checked_seed

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_PAIRS = 50_000
"""A map with more is sampled."""
_FEWEST_STARTS = 500
_MOST_LINKS = 100
"""No more of a path is traced, which bounds the memory."""
_CAR = 2**30
_TIE_BREAK = 2**14
"""A route weighs `_CAR` for each car and a random part below this, so that paths do not tie."""


class Pairs(NamedTuple):
    """A link is two neighbouring cities, whether one route joins them or several."""

    places: list[City]
    ends: Ints
    """[pairs, 2] indexes into `places`, the lower first."""
    cars: Ints
    paths: csr_array[np.int64]
    """[pairs, links], with 1 for each link of the pair's path."""
    is_complete: bool
    """False if these are a sample of the map's pairs."""

    def ticket(self, pair: int, long: bool) -> Ticket:
        start, end = self.ends[pair]
        return Ticket(self.places[start], self.places[end], int(self.cars[pair]), long)


def chance_of(seed: int) -> RandomState:
    """NumPy promises that this generator's numbers stay the same in every release."""
    return RandomState(np.random.PCG64(int(checked_seed(seed))))


def pairs_of(board: Board, most_cars: int, tickets: int, chance: RandomState) -> Pairs:
    """The pairs that are at most `most_cars` apart, or enough of them for that many tickets."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    # A ticket names a country, and never one of its border points.
    places = [city for city in board.cities if city not in board._places.country_of]
    places += board.countries
    members = [board._places.city_ids(place) for place in places]
    nearest = np.array([cities[0] for cities in members])
    countries = range(len(places) - len(board.countries), len(places))

    graph, city_count = board._compiled.graph, len(board.cities)
    weights = graph.routes["length"].astype(np.int64) * _CAR
    matrix = weighted_matrix(graph, weights + _below(_TIE_BREAK, len(weights), chance))
    links = np.unique(_link_keys(graph.routes["city_a"], graph.routes["city_b"], city_count))

    is_complete = len(places) * (len(places) - 1) // 2 <= _MOST_PAIRS
    starts = chance.permutation(len(places))[: max(_FEWEST_STARTS, tickets)]
    is_left = np.ones(len(places), np.bool_)
    ends, cars, steps = [], [], [np.empty((2, 0), np.int64)]
    found = 0
    for start in starts.tolist():
        weight, previous, _ = dijkstra(
            matrix,
            indices=members[start],
            min_only=True,
            return_predecessors=True,
            limit=(most_cars + 1) * _CAR - 1,
        )
        for country in countries:
            nearest[country] = members[country][weight[members[country]].argmin()]
        is_left[start] = False
        others = np.flatnonzero(is_left & np.isfinite(weight[nearest]))
        apart = weight[nearest[others]].astype(np.int64) // _CAR
        if not is_complete:
            kept = _of_every_length(apart, _MOST_PAIRS // len(starts), chance)
            others, apart = others[kept], apart[kept]
        ends.append(np.stack([np.minimum(others, start), np.maximum(others, start)], axis=1))
        cars.append(apart)
        steps += _trace(previous, nearest[others], found)
        found += len(others)

    rows, keys = np.concatenate(steps, axis=1)
    cells = np.ones(len(rows), np.int64), (rows, np.searchsorted(links, keys))
    paths = csr_array(cells, shape=(found, len(links)))
    return Pairs(places, np.concatenate(ends), np.concatenate(cars), paths, is_complete)


def _below(limit: int, count: int, chance: RandomState) -> Ints:
    return chance.randint(limit, size=count, dtype=np.int64)


def _link_keys(cities_a: Ints, cities_b: Ints, city_count: int) -> Ints:
    lower = np.minimum(cities_a, cities_b).astype(np.int64)
    keys: Ints = lower * city_count + np.maximum(cities_a, cities_b)
    return keys


def _of_every_length(cars: Ints, count: int, chance: RandomState) -> Ints:
    """The indexes of a sample in which rare lengths are as likely as common ones."""
    _, length, how_common = np.unique(cars, return_inverse=True, return_counts=True)
    return np.argsort(chance.random_sample(len(cars)) * how_common[length], kind="stable")[:count]


def _trace(previous: Ints, cities: Ints, first_row: int) -> list[Ints]:
    """Walk back from all the cities at once. Each step gives the pairs' rows and links' keys."""
    rows = first_row + np.arange(len(cities))
    steps: list[Ints] = []
    while len(rows) and len(steps) < _MOST_LINKS:
        before = previous[cities]
        steps.append(np.stack([rows, _link_keys(before, cities, len(previous))]))
        goes_on = previous[before] >= 0
        rows, cities = rows[goes_on], before[goes_on]
    return steps
