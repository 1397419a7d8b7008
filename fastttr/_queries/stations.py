"""Paths over opponents' routes, each borrowed by a station of its own, built or still to build."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.constants import FREE, UNREACHABLE
from fastttr._board.names import City
from fastttr._board.pieces import Ticket, places_of


class Sites(NamedTuple):
    """Where a seat's stations are, or could be."""

    to_build: Ints
    """For each city: 0 if it has my station, 1 if it has room for one, and else UNREACHABLE."""
    left: int

    @property
    def can_borrow(self) -> bool:
        return bool((self.to_build <= self.left).any())


class Way(NamedTuple):
    cars: int
    borrows: dict[int, int]
    """The route that the station at each city borrows."""


def sites_for(board: Board, station_owners: Ints, seat: int) -> Sites:
    is_mine = station_owners == seat
    to_build = np.where(is_mine, 0, np.where(station_owners == FREE, 1, UNREACHABLE))
    return Sites(to_build, max(0, board.rules.stations - int(is_mine.sum())))


def place_stations(board: Board, sites: Sites, routes: Sequence[int]) -> dict[int, int] | None:
    """The route that each city's station borrows, with the fewest new ones; or else None."""
    if len(routes) > board.rules.stations:
        return None
    ends = board._compiled.graph.routes[["city_a", "city_b"]][list(routes)].tolist()
    ways = (cities for cities in product(*ends) if len(set(cities)) == len(cities))
    new, best = min(((sites.to_build[list(way)].sum(), way) for way in ways), default=(0, None))
    return None if best is None or new > sites.left else dict(zip(best, routes, strict=True))


class StationPaths:
    """For one position. `weights` are the cars that routes take, or negative if closed."""

    def __init__(self, board: Board, owners: Ints, weights: Ints, sites: Sites) -> None:
        self._board, graph = board, board._compiled.graph
        self._first_arc, self._arcs = graph.first_arc.tolist(), graph.arcs.tolist()
        self._weights, self._is_claimed = weights.tolist(), (owners != FREE).tolist()
        self._to_build, self._left = sites.to_build.tolist(), sites.left

    def for_ticket(self, ticket: Ticket, trains: int) -> Way | None:
        pairs = places_of(ticket)
        return self.between(pairs[0][0], (end for _, end in pairs), trains)

    def between(self, start: City, ends: Iterable[City], trains: int) -> Way | None:
        """A country stands for any of its border points."""
        ids_at = self._board._ids_at
        return self.way(ids_at(start), {city for end in ends for city in ids_at(end)}, trains)

    def way(self, starts: Iterable[int], ends: Collection[int], trains: int) -> Way | None:
        """With the fewest new stations that fit the trains or, if none do, with the fewest cars."""
        starts = list(starts)
        return self._way(starts, ends, trains) or self._way(starts, ends, UNREACHABLE)

    def _way(self, starts: list[int], ends: Collection[int], trains: int) -> Way | None:
        """A search that remembers every station is slow. So it learns which ones it uses twice."""
        watched: set[int] = set()
        while found := self._search(starts, ends, trains, watched):
            cars, borrows = found
            twice = {city for city, n in Counter(city for city, _ in borrows).items() if n > 1}
            if not twice:
                return Way(cars, dict(borrows))
            watched |= twice
        return None

    def _search(
        self, starts: list[int], ends: Collection[int], trains: int, watched: set[int]
    ) -> tuple[int, tuple[tuple[int, int], ...]] | None:
        weight_of_new = UNREACHABLE if trains < UNREACHABLE else 0
        waiting: list[tuple[int, int, int, int, int, tuple[tuple[int, int], ...]]]
        waiting, seen = [(0, 0, 0, 0, city, ()) for city in sorted(starts)], set()
        while waiting:
            _, new, _, cars, city, borrows = heapq.heappop(waiting)
            state = city, new, frozenset(watched.intersection(site for site, _ in borrows))
            if state in seen:
                continue
            if city in ends:
                return cars, borrows
            seen.add(state)
            for far, route in self._arcs[self._first_arc[city] : self._first_arc[city + 1]]:
                steps = []
                if self._weights[route] >= 0:
                    steps = [(new, cars + self._weights[route], borrows)]
                elif self._is_claimed[route]:
                    sites = (site for site in (city, far) if site not in state[2])
                    steps = [(new + self._to_build[s], cars, (*borrows, (s, route))) for s in sites]
                for built, laid, lent in steps:
                    if built <= self._left and laid <= trains:
                        rank = built * weight_of_new + laid
                        heapq.heappush(waiting, (rank, built, len(lent), laid, far, lent))
        return None
