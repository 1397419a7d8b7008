"""Everything that is worked out once for a board, each part on its first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._board.elimination import (
    CUT_OFF,
    LANES,
    Elimination,
    SpreadProgram,
    TicketProgram,
    eliminate,
    no_spread_program,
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
from fastttr._board.tree_order import tree_program
from fastttr._board.tree_program import TreeProgram, no_tree_program

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Programs(NamedTuple):
    """What the network kernels know of a board."""

    graph: Graph
    ends: Ints
    """Each ticket's two cities."""
    paths: SpreadProgram
    trees: TreeProgram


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
        """None unless this board's path programs are short."""
        return eliminate(self.graph)

    @cached_property
    def fits_a_cell(self) -> bool:
        """Whether the distances from one city to all the others fit one cell."""
        return self.cities <= LANES and self.heaviest_forest < CUT_OFF

    @cached_property
    def ticket_pairs(self) -> NDArray[Any]:
        return group_by_start(self.tickets)

    @cached_property
    def ticket_program(self) -> TicketProgram:
        program = self.elimination and self.elimination.ticket_program(self.tickets)
        return program or no_ticket_program()

    @cached_property
    def spread_program(self) -> SpreadProgram:
        return self.elimination.spread_program() if self.elimination else no_spread_program()

    @cached_property
    def programs(self) -> Programs:
        """With the tree program, which a board that is not built in takes a moment to compile."""
        trees = tree_program(self.elimination.links) if self.elimination else None
        if trees is None:
            return self.programs_without_trees
        return Programs(self.graph, self.tickets, self.spread_program, trees)

    @cached_property
    def programs_without_trees(self) -> Programs:
        return Programs(self.graph, self.tickets, no_spread_program(), no_tree_program())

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
