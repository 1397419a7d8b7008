"""A board as the arrays that kernels read, and the facts about them that are worked out once."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, RowError, quoted
from fastttr._board.constants import MAX_PAIRS, UNREACHABLE
from fastttr._board.names import CityIndex
from fastttr._board.pieces import Route, Ticket, places_of, printed_points
from fastttr._board.rows import PlaceIndex

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ARC = np.dtype([("city", np.int32), ("route", np.int32)])
ROUTE = np.dtype([(name, np.int32) for name in ("city_a", "city_b", "length", "twin", "spaces")])
"""Its `length` is the trains that it takes. Mountains make that more than its `spaces`."""
CHOICE = np.dtype([("city_a", np.int32), ("city_b", np.int32), ("extra", np.int32)])
"""Two cities, and what joining them scores beyond the ticket's `points`, which are its lowest."""


class Graph(NamedTuple):
    """The routes in compressed sparse rows, one arc each way for every route."""

    first_arc: Ints
    """City c has the arcs from first_arc[c] up to first_arc[c + 1]."""
    arcs: NDArray[Any]
    """ARC records: the city at the far end, and the route. In order of route id for each city."""
    routes: NDArray[Any]
    """ROUTE records. `twin` is the next route between the same cities, round a ring."""


def compile_graph(
    cities: int, ends: Ints, lengths: Sequence[int], spaces: Sequence[int] | None = None
) -> Graph:
    """The graph of routes with the given ends ([routes, 2] city ids) and lengths."""
    routes = np.zeros(len(ends), ROUTE)
    routes["city_a"], routes["city_b"], routes["length"] = ends[:, 0], ends[:, 1], lengths
    routes["spaces"] = lengths if spaces is None else spaces
    routes["twin"] = _twin_rings(cities, ends)

    by_city = np.argsort(ends.ravel(), kind="stable")
    arcs = np.zeros(len(by_city), ARC)
    arcs["city"], arcs["route"] = ends[:, ::-1].ravel()[by_city], by_city // 2
    first_arc = np.searchsorted(ends.ravel()[by_city], np.arange(cities + 1)).astype(np.int32)
    return Graph(frozen(first_arc), frozen(arcs), frozen(routes))


def weighted_matrix(graph: Graph, weights: Ints) -> "csr_array[np.float64]":
    """The graph as csgraph reads it, leaving out routes of negative weight.

    Each pair of cities gets one entry, the lightest, because SciPy would add duplicates up.
    """
    from scipy.sparse import csr_array

    cities = len(graph.first_arc) - 1
    rows = np.repeat(np.arange(cities), np.diff(graph.first_arc))
    weight = weights[graph.arcs["route"]]
    keys, weight = (rows * cities + graph.arcs["city"])[weight >= 0], weight[weight >= 0]
    lightest_first = np.argsort(weight, kind="stable")
    keys, first = np.unique(keys[lightest_first], return_index=True)
    # float64 data and int32 indices are the one layout that every csgraph function takes.
    data = weight[lightest_first][first].astype(np.float64)
    indptr = np.searchsorted(keys, np.arange(cities + 1) * cities).astype(np.int32)
    return csr_array((data, (keys % cities).astype(np.int32), indptr), shape=(cities, cities))


def _twin_rings(cities: int, ends: Ints) -> Ints:
    pairs = ends.min(axis=1).astype(np.int64) * cities + ends.max(axis=1)
    order = np.argsort(pairs, kind="stable")
    in_order = pairs[order]
    following = np.arange(1, len(pairs) + 1)
    is_last = following == np.searchsorted(in_order, in_order, side="right")
    following[is_last] = np.searchsorted(in_order, in_order[is_last])
    twins = np.empty_like(order)
    twins[order] = order[following]
    return twins


class Choices(NamedTuple):
    """Each ticket as pairs of cities, of which any one will do.

    A plain ticket has one pair. A country gives a pair for each of its border points.
    """

    first: Ints
    """Ticket t has the pairs from first[t] up to first[t + 1]."""
    pairs: NDArray[Any]
    """CHOICE records."""


def compile_choices(tickets: Sequence[Ticket], places: PlaceIndex) -> Choices:
    first = [0]
    pairs: list[tuple[int, int, int]] = []
    for i, ticket in enumerate(tickets):
        try:
            pairs += _pairs_of(ticket, places, MAX_PAIRS - len(pairs))
        except FastTTRError as error:
            raise RowError("tickets", i, str(error)) from None
        first.append(len(pairs))
    return Choices(frozen(np.array(first, np.int32)), frozen(np.array(pairs, CHOICE)))


def _pairs_of(ticket: Ticket, places: PlaceIndex, room: int) -> list[tuple[int, int, int]]:
    ends = places_of(ticket)
    if len(ends) == 1 and not any(place in places.countries for place in ends[0]):
        return [(places.city_ids(ticket.city_a)[0], places.city_ids(ticket.city_b)[0], 0)]
    if printed_points(ticket) is None:
        raise FastTTRError("a ticket to a country needs its points")
    pairs: list[tuple[int, int, int]] = []
    for start, end, points in ticket.choices:
        starts, finishes = places.city_ids(start), places.city_ids(end)
        if set(starts) & set(finishes):
            raise FastTTRError(f"{quoted(start)} and {quoted(end)} are the same place")
        if len(pairs) + len(starts) * len(finishes) > room:
            raise FastTTRError(f"the tickets may have at most {MAX_PAIRS:,} pairs of cities")
        pairs += [(a, b, points - ticket.points) for a in starts for b in finishes]
    return pairs


class Compiled:
    """A board's arrays. They are read-only, so threads can share them."""

    def __init__(
        self, index: CityIndex, places: PlaceIndex, routes: list[Route], tickets: list[Ticket]
    ) -> None:
        self.cities = len(index.cities)
        ends = [(index.require(route.city_a), index.require(route.city_b)) for route in routes]
        trains, spaces = [route.trains for route in routes], [route.length for route in routes]
        self.graph = compile_graph(self.cities, np.array(ends, np.int32), trains, spaces)
        self.choices = choices = compile_choices(tickets, places)
        self.has_choices = len(choices.pairs) >= len(choices.first)
        """Whether some ticket has several pairs of cities."""
        firsts = choices.pairs[choices.first[:-1]]
        self.tickets: Ints = frozen(np.stack([firsts["city_a"], firsts["city_b"]], axis=1))
        """Each ticket's first pair of cities, which is all there is to a plain ticket."""
        self._ticket_distances: dict[int, int] = {}
        if sum(trains) >= UNREACHABLE and self.heaviest_forest >= UNREACHABLE:
            raise FastTTRError(
                f"the routes are too long: a network could take {self.heaviest_forest:,} cars, "
                f"and the limit is {UNREACHABLE - 1:,}"
            )

    @cached_property
    def heaviest_forest(self) -> int:
        """The length of the maximum spanning forest: no path or network can cost more.

        Plain Kruskal, because importing csgraph for it would slow every command by half a second.
        """
        routes, leader = self.graph.routes, list(range(self.cities))

        def find(city: int) -> int:
            while leader[city] != city:
                leader[city] = leader[leader[city]]
                city = leader[city]
            return city

        total = 0
        for a, b, length, *_ in routes[np.argsort(-routes["length"])].tolist():
            a, b = find(a), find(b)
            if a != b:
                leader[a] = b
                total += length
        return total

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
