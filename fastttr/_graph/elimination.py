"""Shortest paths as a fixed list of min-plus steps, worked out once for a board.

The graph never changes, only its weights do. Eliminating the cities one by one, and joining the
neighbours of each, gives a list of steps that is right for any weights and has no branches.
docs/architecture.md explains the method.
"""

from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._board.compiled import Graph
from fastttr._runtime.vectors import LANES

NO_PATH_CELL = 0
"""The cell that holds CUT_OFF in every lane. The cells of the city pairs with routes follow it."""

# Past these sizes, Dijkstra is about as quick and needs no preparation.
_MAX_CITIES = 200
_MAX_ROUTES = 1024
_MAX_STEPS = 30_000

RUN = np.dtype([("target", np.uint32), ("seed", np.uint32), ("end", np.uint32)])
STEP = np.dtype([("left", np.uint32), ("right", np.uint32)])
LINK_ROUTE = np.dtype([("cell", np.uint32), ("route", np.uint32)])

_Run: TypeAlias = tuple[int, int, list[tuple[int, int]]]


class Pairs(NamedTuple):
    """What a table of costs asks for. A column costs as much as its cheapest pair of cities."""

    cities: Ints
    """int32[pairs, 2]."""
    first: Ints
    """Column c has the pairs from first[c] up to first[c + 1]."""


class Program(NamedTuple):
    """Each run sets `target` to the least of `seed` and of `left + right` over its steps."""

    runs: NDArray[Any]
    steps: NDArray[Any]


class TicketProgram(NamedTuple):
    """From the weights of the routes to the cost of every ticket.

    The cell after those of the links must hold 0.
    """

    cell_bytes: int
    """The size of all the cells together; 0 if the board does not fit the lanes."""
    link_routes: NDArray[Any]
    """LINK_ROUTE records: the cell that each route feeds, with parallel routes side by side."""
    program: Program
    answers: Ints
    """The cell of each ticket."""


class SpreadProgram(NamedTuple):
    """Carries a cost at each city out to all the others, along shortest paths."""

    cell_bytes: int
    link_routes: NDArray[Any]
    shortcuts: Program
    """Run once for a block of positions."""
    spread: Program
    """Its targets, seeds and left sides count from the start of a row of one cell per city."""


class Elimination:
    """An order of elimination for a board that fits the lanes, and the programs that follow."""

    def __init__(self, graph: Graph, later: dict[int, list[int]]) -> None:
        self._later = later
        self._rank = {city: rank for rank, city in enumerate(later)}
        self._links: dict[tuple[int, int], list[int]] = {}
        for route, (a, b, *_) in enumerate(graph.routes.tolist()):
            self._links.setdefault(self._pair(a, b), []).append(route)
        self.links = tuple((min(pair), max(pair)) for pair in self._links)
        """The pairs of neighbours, in the order of their cells."""
        self._below: dict[tuple[int, int], list[int]] = {}
        for city, neighbours in later.items():
            for a, b in combinations(neighbours, 2):
                self._below.setdefault(self._pair(a, b), []).append(city)

    def ticket_program(self, pairs: Pairs) -> TicketProgram | None:
        """The steps that these pairs need; None if they are too many."""
        writer = _Writer(self)
        cities = pairs.cities.tolist()
        answers = [writer.cheapest(cities[i:j]) for i, j in pairwise(pairs.first.tolist())]
        if writer.steps > _MAX_STEPS:
            return None
        program = _program(writer.ordered_runs())
        cells = frozen(np.array(answers, np.uint32) * np.uint32(LANES))
        return TicketProgram(writer.cells * LANES, self._link_routes(), program, cells)

    def spread_program(self) -> SpreadProgram:
        writer = _Writer(self)
        upward: dict[int, list[tuple[int, int]]] = {city: [] for city in self._later}
        downward = []
        for city, neighbours in self._later.items():
            steps = [(other, writer.shortcut(city, other)) for other in neighbours]
            downward.append((city, city, steps))
            for other, cell in steps:
                upward[other].append((city, cell))
        runs = [(city, city, steps) for city, steps in upward.items()] + downward[::-1]
        spread = _program(run for run in runs if run[2])
        shortcuts = _program(writer.ordered_runs())
        return SpreadProgram(writer.cells * LANES, self._link_routes(), shortcuts, spread)

    def _pair(self, a: int, b: int) -> tuple[int, int]:
        return (a, b) if self._rank[a] < self._rank[b] else (b, a)

    def _link_routes(self) -> NDArray[Any]:
        links = enumerate(self._links.values(), start=1)
        rows = [(cell * LANES, route) for cell, routes in links for route in routes]
        return frozen(np.array(rows, LINK_ROUTE))


class _Writer:
    """Writes the runs that a distance depends on, each once."""

    def __init__(self, order: Elimination) -> None:
        self._order = order
        self._link_cell = {pair: cell for cell, pair in enumerate(order._links, start=1)}
        self._shortcut: dict[tuple[int, int], int] = {}
        self._distance: dict[tuple[int, int], int] = {}
        self._runs: list[tuple[int, _Run]] = []
        self._depth: dict[int, int] = {}
        self._cheapest: dict[tuple[int, ...], int] = {}
        self._zero_cell = len(self._link_cell) + 1
        self.cells = self._zero_cell + 1
        self.steps = 0

    def shortcut(self, a: int, b: int) -> int:
        """The cell of the shortest path from a to b through cities eliminated before both."""
        pair = self._order._pair(a, b)
        if pair not in self._shortcut:
            below = self._order._below.get(pair, ())
            steps = [(self.shortcut(city, a), self.shortcut(city, b)) for city in below]
            link = self._link_cell.get(pair, NO_PATH_CELL)
            self._shortcut[pair] = self._run(link, steps, in_place=link != NO_PATH_CELL)
        return self._shortcut[pair]

    def distance(self, a: int, b: int) -> int:
        """The cell of the shortest path, which leaves the earlier city by a later neighbour."""
        if a == b:
            return self._zero_cell
        pair = first, last = self._order._pair(a, b)
        if pair not in self._distance:
            later = self._order._later[first]
            steps = [
                (self.shortcut(first, via), self.distance(via, last))
                for via in later
                if via != last
            ]
            seed = self.shortcut(first, last) if last in later else NO_PATH_CELL
            self._distance[pair] = self._run(seed, steps, in_place=False)
        return self._distance[pair]

    def cheapest(self, pairs: list[list[int]]) -> int:
        """The cell of the least distance among some pairs."""
        cells = tuple(sorted({self.distance(a, b) for a, b in pairs}))
        if cells not in self._cheapest:
            steps = [(cell, self._zero_cell) for cell in cells[1:]]
            self._cheapest[cells] = self._run(cells[0], steps, in_place=False)
        return self._cheapest[cells]

    def ordered_runs(self) -> list[_Run]:
        """Runs that do not wait for each other go together, and among them those of one length."""
        return [run for _, run in sorted(self._runs, key=lambda r: (r[0], len(r[1][2])))]

    def _run(self, seed: int, steps: list[tuple[int, int]], in_place: bool) -> int:
        if not steps:
            return seed
        target = seed if in_place else self.cells
        self.cells += not in_place
        self.steps += len(steps)
        inputs = [seed, *(cell for step in steps for cell in step)]
        self._depth[target] = 1 + max(self._depth.get(cell, 0) for cell in inputs)
        self._runs.append((self._depth[target], (target, seed, steps)))
        return target


def eliminate(graph: Graph) -> Elimination | None:
    """Order the cities by minimum fill; None if the board does not fit the lanes."""
    cities = len(graph.first_arc) - 1
    if cities > _MAX_CITIES or len(graph.routes) > _MAX_ROUTES:
        return None
    neighbours: dict[int, set[int]] = {city: set() for city in range(cities)}
    for a, b, *_ in graph.routes.tolist():
        neighbours[a].add(b)
        neighbours[b].add(a)

    def fill(city: int) -> tuple[int, int]:
        around = neighbours[city]
        return sum(len(around - neighbours[other]) - 1 for other in around), len(around)

    later = {}
    steps = 0
    while neighbours:
        city = min(neighbours, key=fill)
        around = neighbours.pop(city)
        later[city] = sorted(around)
        steps += len(around) ** 2
        if steps > _MAX_STEPS:
            return None
        for other in around:
            neighbours[other] = (neighbours[other] | around) - {city, other}
    return Elimination(graph, later)


def no_ticket_program() -> TicketProgram:
    """What a board that does not fit the lanes carries, so that all boards have one type."""
    return TicketProgram(
        0, frozen(np.zeros(0, LINK_ROUTE)), _program([]), frozen(np.zeros(0, np.uint32))
    )


def no_spread_program() -> SpreadProgram:
    return SpreadProgram(0, frozen(np.zeros(0, LINK_ROUTE)), _program([]), _program([]))


def _program(runs: Iterable[_Run]) -> Program:
    run_rows = []
    step_rows: list[tuple[int, int]] = []
    for target, seed, steps in runs:
        step_rows += [(left * LANES, right * LANES) for left, right in steps]
        run_rows.append((target * LANES, seed * LANES, len(step_rows)))
    return Program(frozen(np.array(run_rows, RUN)), frozen(np.array(step_rows, STEP)))
