"""Shortest paths: the costs of many in many positions, one with its routes, or SciPy's matrix."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, product
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints, new_rows
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._board.board import Board, require_board
from fastttr._board.compiled import weighted_matrix
from fastttr._board.constants import MAX_CITIES, UNREACHABLE
from fastttr._board.names import City
from fastttr._board.rows import check_rows
from fastttr._graph.blocks import lane_ticket_costs, lone_ticket_costs
from fastttr._graph.dijkstra import NO_ROUTE, nearest_pair, one_path, pair_costs
from fastttr._graph.elimination import Elimination, Pairs, TicketProgram
from fastttr._graph.programs import group_by_start, programs_of
from fastttr._queries.barred import barred_among, barred_text
from fastttr._queries.inputs import Query, closes_twins, is_lone, single_query
from fastttr._queries.position import Owners, position_of
from fastttr._queries.rows import INT32, UINT8
from fastttr._runtime.compiler import direct
from fastttr._runtime.threads import run_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Measure: TypeAlias = Literal["cars", "routes"]

SECONDS_PER_ARC = 4e-8
"""What Dijkstra takes, roughly."""
_SECONDS_PER_LANE_STEP = 3e-11
_ROWS_WORTH_A_PROGRAM = 64
_PROGRAMS_KEPT = 16
_MOST_PAIRS_ON_LANES = 50_000
_SECONDS_FOR_OVERFLOWS = 0.02
_MAX_PAIRS = 10_000_000

_lane_ticket_costs, _lone_ticket_costs = direct(lane_ticket_costs), direct(lone_ticket_costs)


def ticket_costs(
    board: Board,
    owners: Owners | None = None,
    player: ArrayLike | None = None,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """The cars still to lay for every ticket, in each position.

    Parameters
    ----------
    board : Board
        Its tickets are the columns of the result.
    owners : Position, or array_like [n, routes] or [routes], optional
        FREE, a seat or OTHER for each route. C-ordered int8 is fastest. None is the empty board.
        A `Position`, a `View`, a view's dict, an `Advisor` or a list of them brings `player` and
        `players` too. A station borrows no route here.
    player : int or array_like [n], optional
        The seat whose routes cost nothing; by default 0. All other claimed routes are walls.
    players : int, optional
        With too few players, a claim closes the routes parallel to it. So it must be given if an
        opponent's route has a free twin.
    threads : int, optional
        None uses every core on a big batch. The answers never depend on it.
    weights : array_like, [n, routes] or [routes], optional
        What each free route costs, in place of its length: whole numbers from 0. uint8 is fastest.

    Returns
    -------
    int32[n, tickets], or [tickets] for one position
        0 for a ticket that is done, and UNREACHABLE for one that is cut off. A ticket with several
        choices costs its cheapest.

    Raises
    ------
    FastTTRError
        For a value that is out of range, an array of the wrong shape, or if `players` is needed.
        Also for another board's position, or an argument that contradicts the position.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> int(ttr.ticket_costs(usa)[usa.ticket_id("Denver", "El Paso")])
    4
    >>> ttr.ticket_costs(usa, ttr.random_positions(usa, 1000), players=4).shape
    (1000, 30)
    """
    compiled = require_board(board)._compiled
    program = programs_of(compiled).ticket_program
    if weights is None and program.cell_bytes and is_lone(board, owners, player, players, threads):
        costs, closing = np.empty(len(program.answers), np.int32), closes_twins(board, players)
        if _lone_ticket_costs(compiled.graph, program, owners, player or 0, closing, costs):  # type: ignore[arg-type]
            return costs
    query = Query(position_of(board, owners, player, players), weights=weights)
    pairs = programs_of(board._compiled).ticket_pairs
    return _pair_table(pairs, len(board.tickets), program, query, threads)


def distances(
    board: Board,
    pairs: Iterable[Any],
    owners: Owners | None = None,
    player: ArrayLike | None = None,
    players: int | None = None,
    threads: int | None = None,
    *,
    by: Measure = "cars",
    weights: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """The cars still to lay between any pairs of cities, in each position.

    Parameters
    ----------
    pairs : iterable of two cities each
        Names or ids. A country's name stands for the nearest of its border points.
    by : {"cars", "routes"}
        Whether to count the cars or the routes that are still to claim.
    board, owners, player, players, threads, weights
        As for `ticket_costs`.

    Returns
    -------
    int32[n, pairs], or [pairs] for one position
        UNREACHABLE where the cities are cut off from each other.

    Raises
    ------
    FastTTRError
        For an unknown city, a value that is out of range, or an array of the wrong shape.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> ttr.distances(usa, [("Denver", "El Paso"), ("Boston", "Miami")]).tolist()
    [4, 12]
    """
    programs = programs_of(require_board(board)._compiled)
    if _counts_routes(by, weights):
        weights = np.ones(len(board.routes), UINT8)
    asked = _city_pairs(board, pairs)
    query = Query(position_of(board, owners, player, players), weights=weights)
    program = None
    is_worth_it = query.count >= _ROWS_WORTH_A_PROGRAM and len(asked.cities) <= _MOST_PAIRS_ON_LANES
    if is_worth_it and programs.elimination:
        program = _program_for(programs.elimination, asked.cities.tobytes(), asked.first.tobytes())
    return _pair_table(group_by_start(asked), len(asked.first) - 1, program, query, threads)


@functools.lru_cache(maxsize=_PROGRAMS_KEPT)
def _program_for(elimination: Elimination, cities: bytes, first: bytes) -> TicketProgram | None:
    """A simulation asks for the same pairs again and again."""
    pairs = Pairs(np.frombuffer(cities, np.int32).reshape(-1, 2), np.frombuffer(first, np.int64))
    return elimination.ticket_program(pairs)


def _counts_routes(by: str, weights: object) -> bool:
    if not isinstance(by, str) or by not in ("cars", "routes"):
        raise FastTTRError(f"by must be 'cars' or 'routes', not {quoted(by)}")
    if by == "routes" and weights is not None:
        raise FastTTRError("by='routes' gives every route the weight 1, so it cannot take weights")
    return by == "routes"


def _city_pairs(board: Board, pairs: Any) -> Pairs:
    """A column for each pair of cities or countries."""
    if (plain := _plain_pairs(board, pairs)) is not None:
        return Pairs(plain, np.arange(len(plain) + 1, dtype=np.int64))
    cities: list[tuple[int, int]] = []

    def add(pair: Any) -> int:
        is_row = isinstance(pair, tuple | list) or getattr(pair, "ndim", 0) == 1
        if not is_row or len(pair) != 2:
            raise FastTTRError(f"expected two cities, not {quoted(pair)}")
        starts, finishes = board._ids_at(pair[0]), board._ids_at(pair[1])
        if len(cities) + len(starts) * len(finishes) > _MAX_PAIRS:
            raise FastTTRError(f"the countries' border points make over {_MAX_PAIRS:,} pairs")
        cities.extend(product(starts, finishes))
        return len(cities)

    first = np.array([0, *check_rows("pairs", pairs, add, _MAX_PAIRS)], np.int64)
    return Pairs(np.array(cities, np.int32).reshape(-1, 2), first)


def _plain_pairs(board: Board, pairs: Any) -> Ints | None:
    """The short cut that looks each city up once. None leaves the case to the general path."""
    if type(pairs) is np.ndarray and pairs.dtype.kind in "iu":
        pairs = pairs.tolist()
    if type(pairs) not in (list, tuple) or not 0 < len(pairs) <= _MOST_PAIRS_ON_LANES:
        return None
    if set(map(type, pairs)) - {list, tuple} or set(map(len, pairs)) != {2}:
        return None
    cities = list(chain.from_iterable(pairs))
    if set(map(type, cities)) - {int, str}:
        return None
    try:
        ids = {city: board.city_id(city) for city in set(cities)}
    except FastTTRError:
        return None
    return np.array([ids[city] for city in cities], np.int32).reshape(-1, 2)


def _pair_table(
    pairs: NDArray[Any],
    columns: int,
    program: TicketProgram | None,
    query: Query,
    threads: int | None,
) -> NDArray[np.int32]:
    graph = query.board._compiled.graph
    costs = new_rows((query.count, columns), np.int32)
    searches = min(len(pairs), len(graph.first_arc)) + 1
    search_seconds = searches * (len(graph.arcs) + len(graph.first_arc)) * SECONDS_PER_ARC

    def by_search(start: int, stop: int, halt: Ints) -> None:
        if not pair_costs(graph, pairs, query.part(start, stop), costs[start:stop], halt):
            query.refuse(start, stop)

    def on_lanes(start: int, stop: int, halt: Ints) -> None:
        assert program
        batch = query.part(start, stop, UINT8)
        if not lane_ticket_costs(graph, program, batch, costs[start:stop]):
            query.refuse(start, stop)
        if batch.fits_bytes:
            return
        step = int(_SECONDS_FOR_OVERFLOWS / search_seconds) + 1
        for chosen, positions in query.overflows(start, costs[start:stop], step):
            exact = np.empty((len(chosen), columns), np.int32)
            pair_costs(graph, pairs, positions, exact, halt)
            costs[start + chosen] = exact

    if program and program.cell_bytes:
        steps = len(program.program.steps) + 4 * (len(graph.routes) + columns)
        seconds = steps * _SECONDS_PER_LANE_STEP
        run_rows(on_lanes, query.count, seconds, threads, query.row_bytes)
    else:
        run_rows(by_search, query.count, search_seconds, threads, query.row_bytes)
    return query.shaped(costs)


@dataclass(frozen=True)
class Path(Result):
    """A shortest path. If there is none, its cost is UNREACHABLE and its tuples are empty.

    Attributes
    ----------
    cost : int
        The cars, the routes or the weight still to claim, whichever was asked for.
    cars : int
        The cars still to lay.
    cities : tuple of City
        From its start to its end.
    routes : tuple of int
        The ids of its routes in order, the player's own included.
    to_claim : tuple of int
        Those of its routes that the player does not own yet.
    barred : tuple of int
        Those that a map's rule does not let the player claim yet. They count like any others,
        unless the position is from `Position.buildable`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> path = ttr.shortest_path(usa, "Denver", "El Paso")
    >>> path.cost, path.cities
    (4, ('Denver', 'Santa Fe', 'El Paso'))
    """

    cost: int
    cars: int
    cities: tuple[City, ...]
    routes: tuple[int, ...]
    to_claim: tuple[int, ...]
    barred: tuple[int, ...] = ()

    @property
    def reachable(self) -> bool:
        """Whether there is a path at all."""
        return self.cost != UNREACHABLE

    def __str__(self) -> str:
        if not self.reachable:
            return "cut off"
        needs = f"{counted(self.cars, 'car')}, {counted(len(self.to_claim), 'route')} to claim"
        needs += f", {barred_text(self.barred)}" if self.barred else ""
        return f"{' – '.join(map(str, self.cities))} ({needs})"

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. What is cut off costs None."""
        return super().to_dict() | ({} if self.reachable else {"cost": None, "cars": None})


def shortest_path(
    board: Board,
    city_a: City,
    city_b: City,
    owners: Owners | None = None,
    player: int | None = None,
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
    query = single_query(position_of(board, owners, player, players), weights)
    starts, ends = (np.array(board._ids_at(place), INT32) for place in (city_a, city_b))
    cars, by_routes = query.cars(0), _counts_routes(by, weights)
    prices = query.priced(0, cars)
    # One weight holds both measures, the main one above any possible total of the other.
    both = cars + UNREACHABLE if by_routes else prices * MAX_CITIES + 1
    graph, ranked = board._compiled.graph, np.where(cars > 0, both, cars)
    first, last = starts.item(0), ends.item(0)
    if len(starts) > 1 or len(ends) > 1:
        first, last = nearest_pair(graph, ranked, starts, ends)
    backwards = np.empty(len(board.cities), np.int32)
    count = one_path(graph, ranked, first, last, backwards)
    if count == NO_ROUTE:
        return Path(UNREACHABLE, UNREACHABLE, (), (), ())
    routes = backwards[:count][::-1].tolist()
    cities = cities_along(board, first, routes)
    to_claim = tuple(route for route in routes if cars[route])
    cost = len(to_claim) if by_routes else int(prices[routes].sum())
    barred = barred_among(query.position, to_claim)
    return Path(cost, int(cars[routes].sum()), cities, tuple(routes), to_claim, barred)


def cities_along(board: Board, start: int, routes: list[int]) -> tuple[City, ...]:
    cities = [board.cities[start]]
    for route in (board.routes[i] for i in routes):
        cities.append(route.city_b if route.city_a == cities[-1] else route.city_a)
    return tuple(cities)


def to_csr(
    board: Board,
    owners: Owners | None = None,
    player: int | None = None,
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
    query = single_query(position_of(board, owners, player, players), weights)
    return weighted_matrix(board._compiled.graph, query.priced(0, query.cars(0)))
