"""How far apart the places of each ticket's choices are, on the empty board."""

from itertools import islice, product
from typing import TypeAlias

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.compiled import Compiled
from fastttr._board.constants import UNREACHABLE
from fastttr._board.pieces import places_of
from fastttr._kernels.landmarks import pair_distances
from fastttr._queries.costs import SECONDS_PER_ARC
from fastttr._runtime.threads import run_rows

Costs: TypeAlias = list[list[int]]
"""For each ticket, the cars that each of its choices needs."""

_LANDMARKS = 16


def choice_costs(board: Board) -> Costs:
    if not board.tickets:
        return []
    choices = [places_of(ticket) for ticket in board.tickets]
    city_ids = board._places.city_ids
    pairs = {
        (start, end): list(product(city_ids(start), city_ids(end)))
        for start, end in {choice for ticket in choices for choice in ticket}
    }
    every_pair = np.array([pair for group in pairs.values() for pair in group], np.int64)
    cars = iter(_distances(board._compiled, every_pair).tolist())
    cheapest = {choice: min(islice(cars, len(group))) for choice, group in pairs.items()}
    return [[cheapest[choice] for choice in ticket] for ticket in choices]


def _distances(compiled: Compiled, pairs: Ints) -> Ints:
    regions = compiled.components[pairs]
    is_joined = regions[:, 0] == regions[:, 1]
    joined, landmarks = pairs[is_joined], _landmark_distances(compiled)
    found = np.empty(len(joined), np.int64)

    def search(start: int, stop: int, halt: Ints) -> None:
        pair_distances(compiled.graph, landmarks, joined[start:stop], found[start:stop], halt)

    run_rows(search, len(joined), len(compiled.graph.arcs) * SECONDS_PER_ARC)
    cars = np.full(len(pairs), UNREACHABLE, np.int64)
    cars[is_joined] = found
    return cars


def _landmark_distances(compiled: Compiled) -> Ints:
    """[cities, landmarks]. Each landmark is as far as can be from those before it.

    They all lie in the largest region. Elsewhere they are UNREACHABLE, which bounds nothing.
    """
    from scipy.sparse.csgraph import dijkstra

    distances = np.empty((compiled.cities, _LANDMARKS), np.int32)
    in_largest = compiled.components == np.bincount(compiled.components).argmax()
    landmark = in_largest.argmax()
    for column in range(_LANDMARKS):
        cars = dijkstra(compiled.matrix, indices=[int(landmark)])[0]
        distances[:, column] = np.nan_to_num(cars, posinf=UNREACHABLE)
        landmark = (distances[:, : column + 1].min(axis=1) * in_largest).argmax()
    return distances
