"""Everything that is worked out once for a board, each part on its first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._board.elimination import (
    CUT_OFF,
    LANES,
    Elimination,
    SpreadProgram,
    TicketProgram,
    eliminate,
    no_ticket_program,
)
from fastttr._board.graph import (
    Graph,
    Ints,
    compile_graph,
    frozen,
    group_by_start,
    heaviest_forest,
    weighted_matrix,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Compiled:
    """A board's arrays. They are read-only, so threads can share them."""

    def __init__(
        self,
        cities: int,
        route_ends: Sequence[tuple[int, int]],
        lengths: Sequence[int],
        ticket_ends: Sequence[tuple[int, int]],
    ) -> None:
        self.cities = cities
        self.graph = compile_graph(cities, np.array(route_ends, np.int32).reshape(-1, 2), lengths)
        self.tickets: Ints = frozen(np.array(ticket_ends, np.int32).reshape(-1, 2))
        self._ticket_distances: dict[int, int] = {}

    @cached_property
    def heaviest_forest(self) -> int:
        return heaviest_forest(self.graph)

    @cached_property
    def elimination(self) -> Elimination | None:
        """None unless every cost on this board fits a byte and its programs are short."""
        return eliminate(self.graph)

    @cached_property
    def fits_bytes(self) -> bool:
        """Whether the distances from one city to all the others fit one cell."""
        return self.cities <= LANES and self.heaviest_forest < CUT_OFF

    @cached_property
    def unit_graph(self) -> Graph:
        """The graph with every length 1, for counting routes."""
        routes = self.graph.routes.copy()
        routes["length"] = 1
        return self.graph._replace(routes=frozen(routes))

    @cached_property
    def ticket_pairs(self) -> NDArray[Any]:
        return group_by_start(self.tickets)

    @cached_property
    def ticket_program(self) -> TicketProgram:
        program = self.elimination and self.elimination.ticket_program(self.tickets)
        return program or no_ticket_program()

    @cached_property
    def spread_program(self) -> SpreadProgram | None:
        return self.elimination.spread_program() if self.elimination else None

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
