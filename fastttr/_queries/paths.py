"""One shortest path, and a position as a SciPy matrix."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.constants import MAX_CITIES, UNREACHABLE
from fastttr._board.graph import weighted_matrix
from fastttr._board.names import City
from fastttr._kernels.dijkstra import NO_ROUTE, one_path
from fastttr._kernels.ends import nearest_pair
from fastttr._queries.costs import Measure, counts_routes
from fastttr._queries.inputs import INT32, lone_position

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Path:
    """A shortest path. If there is none, its cost is UNREACHABLE and its tuples are empty.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> path = ttr.shortest_path(usa, "Denver", "El Paso")
    >>> path.cost, path.cities
    (4, ('Denver', 'Santa Fe', 'El Paso'))
    """

    cost: int
    """The cars, the routes or the weight still to claim, whichever was asked for."""
    cars: int
    cities: tuple[City, ...]
    routes: tuple[int, ...]
    """The ids of its routes in order, the player's own included."""
    to_claim: tuple[int, ...]
    """Those of its routes that the player does not own yet."""

    @property
    def reachable(self) -> bool:
        """Whether there is a path at all."""
        return self.cost != UNREACHABLE

    def __str__(self) -> str:
        if not self.reachable:
            return "cut off"
        needs = f"{counted(self.cars, 'car')}, {counted(len(self.to_claim), 'route')} to claim"
        return f"{' – '.join(map(str, self.cities))} ({needs})"

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. What is cut off costs None."""
        return {
            "cost": self.cost if self.reachable else None,
            "cars": self.cars if self.reachable else None,
            "cities": list(self.cities),
            "routes": list(self.routes),
            "to_claim": list(self.to_claim),
        }


def shortest_path(
    board: Board,
    city_a: City,
    city_b: City,
    owners: ArrayLike | None = None,
    player: int = 0,
    players: int | None = None,
    *,
    by: Measure = "cars",
    weights: ArrayLike | None = None,
) -> Path:
    """The path between two cities that needs the fewest further cars, in one position.

    Ties go to the path that is shorter by the other measure, or under `weights` to the fewest
    claims. Among those, each city is reached from the neighbour that a search from `city_a` settles
    first (the nearest, then the lowest id), by the route with the lowest id.

    Parameters
    ----------
    city_a, city_b : str or int
        Names or ids. A country's name stands for the nearest of its border points.
    by : {"cars", "routes"}
        Whether to look for the fewest cars or the fewest claims.
    board, owners, player, players, weights
        As for `ticket_costs`, but for one position.

    Returns
    -------
    Path

    Raises
    ------
    FastTTRError
        For an unknown city, a value that is out of range, or an array of the wrong shape.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> print(ttr.shortest_path(usa, "Denver", "El Paso"))
    Denver – Santa Fe – El Paso (4 cars, 2 routes to claim)
    """
    position = lone_position(board, owners, player, players, weights)
    starts, ends, cars = board._ids_at(city_a), board._ids_at(city_b), position.cars(0)
    by_routes = counts_routes(by, weights)
    return path_between(board, cars, starts, ends, by_routes, position.priced(0, cars))


def path_between(
    board: Board,
    weights: Ints,
    start: ArrayLike,
    end: ArrayLike,
    by_routes: bool,
    prices: Ints | None = None,
) -> Path:
    """`shortest_path`, for the cars, and any other prices, of a position.

    Each end is a checked city id, or several of which any will do.
    """
    prices = weights if prices is None else prices
    # One weight holds both measures, the main one above any possible total of the other.
    both = weights + UNREACHABLE if by_routes else prices * MAX_CITIES + 1
    backwards = np.empty(len(board.cities), np.int32)
    graph, ranked = board._compiled.graph, np.where(weights > 0, both, weights)
    starts, ends = np.array(start, INT32, ndmin=1), np.array(end, INT32, ndmin=1)
    first, last = starts.item(0), ends.item(0)
    if len(starts) > 1 or len(ends) > 1:
        first, last = nearest_pair(graph, ranked, starts, ends)
    count = one_path(graph, ranked, first, last, backwards)
    if count == NO_ROUTE:
        return Path(UNREACHABLE, UNREACHABLE, (), (), ())
    routes = backwards[:count][::-1].tolist()
    cities = cities_along(board, first, routes)
    to_claim = tuple(route for route in routes if weights[route])
    cars = int(weights[routes].sum())
    cost = len(to_claim) if by_routes else int(prices[routes].sum())
    return Path(cost, cars, cities, tuple(routes), to_claim)


def cities_along(board: Board, start: int, routes: list[int]) -> tuple[City, ...]:
    cities = [board.cities[start]]
    for route in (board.routes[i] for i in routes):
        cities.append(route.city_b if route.city_a == cities[-1] else route.city_a)
    return tuple(cities)


def to_csr(
    board: Board,
    owners: ArrayLike | None = None,
    player: int = 0,
    players: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> csr_array[np.float64]:
    """A position as a symmetric matrix for `scipy.sparse.csgraph`, indexed by city id.

    Two cities have one entry: the cars of the shortest route between them that the player can
    use. The player's own routes are stored zeros. csgraph reads those as edges, but `toarray()`,
    `eliminate_zeros()` and arithmetic on the matrix lose them. `weights` take the place of cars.

    Parameters
    ----------
    board, owners, player, players, weights
        As for `ticket_costs`, but for one position.

    Returns
    -------
    scipy.sparse.csr_array, float64[cities, cities]

    Raises
    ------
    FastTTRError
        For a value that is out of range, or an array of the wrong shape.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> ttr.to_csr(usa).shape
    (36, 36)
    """
    position = lone_position(board, owners, player, players, weights)
    return weighted_matrix(board._compiled.graph, position.priced(0, position.cars(0)))
