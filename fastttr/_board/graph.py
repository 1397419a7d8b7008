"""A board as the arrays that kernels read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ARC = np.dtype([("city", np.int32), ("route", np.int32)])
ROUTE = np.dtype([(name, np.int32) for name in ("city_a", "city_b", "length", "twin", "spaces")])
"""Its `length` is the trains that it takes. Mountains make that more than its `spaces`."""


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
    routes["twin"] = _twin_rings(_pair_keys(routes, cities))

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


def heaviest_forest(graph: Graph) -> int:
    """The length of the maximum spanning forest: no path or network can cost more.

    Plain Kruskal, because importing csgraph for it would slow every command by half a second.
    """
    leader = list(range(len(graph.first_arc) - 1))

    def find(city: int) -> int:
        while leader[city] != city:
            leader[city] = leader[leader[city]]
            city = leader[city]
        return city

    total = 0
    for a, b, length, *_ in graph.routes[np.argsort(-graph.routes["length"])].tolist():
        a, b = find(a), find(b)
        if a != b:
            leader[a] = b
            total += length
    return total


def _pair_keys(routes: NDArray[Any], cities: int) -> Ints:
    a, b = routes["city_a"].astype(np.int64), routes["city_b"]
    keys: Ints = np.minimum(a, b) * cities + np.maximum(a, b)
    return keys


def _twin_rings(pairs: Ints) -> Ints:
    order = np.argsort(pairs, kind="stable")
    in_order = pairs[order]
    following = np.arange(1, len(pairs) + 1)
    is_last = following == np.searchsorted(in_order, in_order, side="right")
    following[is_last] = np.searchsorted(in_order, in_order[is_last])
    twins = np.empty_like(order)
    twins[order] = order[following]
    return twins
