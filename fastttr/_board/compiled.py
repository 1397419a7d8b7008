"""A board as arrays, and the facts about them that are worked out once, on first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fastttr._base.arrays import Ints, frozen
from fastttr._board.choices import Choices
from fastttr._board.graph import compile_graph, heaviest_forest, weighted_matrix
from fastttr._board.pieces import Route

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Compiled:
    """A board's arrays. They are read-only, so threads can share them."""

    def __init__(
        self,
        cities: int,
        route_ends: Sequence[tuple[int, int]],
        routes: Sequence[Route],
        choices: Choices,
    ) -> None:
        self.cities = cities
        ends = np.array(route_ends, np.int32).reshape(-1, 2)
        trains, spaces = [route.trains for route in routes], [route.length for route in routes]
        self.graph = compile_graph(cities, ends, trains, spaces)
        self.choices = choices
        self.has_choices = len(choices.pairs) >= len(choices.first)
        """Whether some ticket has several pairs of cities."""
        firsts = choices.pairs[choices.first[:-1]]
        self.tickets: Ints = frozen(np.stack([firsts["city_a"], firsts["city_b"]], axis=1))
        """Each ticket's first pair of cities, which is all there is to a plain ticket."""
        self._ticket_distances: dict[int, int] = {}

    @cached_property
    def heaviest_forest(self) -> int:
        return heaviest_forest(self.graph)

    @cached_property
    def matrix(self) -> "csr_array[np.float64]":
        """The empty board, for csgraph."""
        return weighted_matrix(self.graph, self.graph.routes["length"])

    @cached_property
    def components(self) -> Ints:
        """A label for each city, equal where routes join the cities."""
        from scipy.sparse.csgraph import connected_components

        return frozen(connected_components(self.matrix, directed=False)[1])

    def ticket_distance(self, ticket: int) -> int:
        """A ticket's shortest path on the empty board; 0 if it has none."""
        from scipy.sparse.csgraph import dijkstra

        if ticket not in self._ticket_distances:
            start = self.tickets[ticket, 0]
            distances = np.nan_to_num(dijkstra(self.matrix, indices=[start])[0], posinf=0)
            for same_start in np.flatnonzero(self.tickets[:, 0] == start).tolist():
                self._ticket_distances[same_start] = int(distances[self.tickets[same_start, 1]])
        return self._ticket_distances[ticket]
