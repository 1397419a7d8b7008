"""What a seat's tickets still take on a board as it stands, and what a claim does to them.

Hints and reviews ask this of any seat, and of positions that are one move away.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Literal, NamedTuple, Self

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.constants import FREE, UNREACHABLE
from fastttr._graph.programs import programs_of
from fastttr._queries.draws import draw_bounds
from fastttr._queries.inputs import single_query
from fastttr._queries.networks import Network, cheapest_network
from fastttr._queries.paths import ticket_costs
from fastttr._queries.position import position_of
from fastttr._queries.stations import StationPaths, sites_for
from fastttr._queries.view import View

_PAST = {"leave": "left", "add": "added"}
_MOST_BORROWINGS = 512
_FEW_TICKETS = 5
"""Their exact network is quick on any board."""


class Need(NamedTuple):
    """What one ticket takes. Of two, the lesser is the better."""

    new_stations: int
    cars: int

    def __str__(self) -> str:
        stations = [counted(self.new_stations, "new station")] if self.new_stations else []
        return " and ".join([counted(self.cars, "car")] * (self.cars > 0) + stations)


@dataclass(frozen=True, eq=False)
class Prospects:
    """Each ticket is taken on its own, with the seat's stations borrowing what suits it."""

    board: Board
    players: int
    seat: int
    owners: Ints
    stations: Ints
    trains: int

    @classmethod
    def of(cls, view: View, seat: int) -> Self:
        trains = view._known_trains[seat]
        trains = view._trains_left(seat) if trains is None else trains
        return cls(view.board, view.players, seat, view._owners, view._station_owners, trains)

    def with_claim(self, route: int, owner: int) -> Self:
        owners = self.owners.copy()
        owners[route] = owner
        laid = self.board.routes[route].trains if owner == self.seat else 0
        return replace(self, owners=owners, trains=self.trains - laid)

    def with_station(self, city: int) -> Self:
        stations = self.stations.copy()
        stations[city] = self.seat
        return replace(self, stations=stations)

    @property
    def stations_left(self) -> int:
        return self.board.rules.stations - int(np.count_nonzero(self.stations == self.seat))

    @cached_property
    def _weights(self) -> Ints:
        return single_query(position_of(self.board, self.owners, self.seat, self.players)).cars(0)

    @cached_property
    def open_routes(self) -> list[int]:
        """Those that the seat may claim, given the cards."""
        return list(np.flatnonzero((self._weights > 0) & (self._weights <= self.trains)).tolist())

    # With the stations that are built.

    @cached_property
    def _borrowings(self) -> Ints:
        """A position for each choice of routes to borrow, with those shown as the seat's own."""
        routes = self.board._compiled.graph.routes
        theirs = (self.owners != FREE) & (self.owners != self.seat)
        choices = (
            np.flatnonzero(
                theirs & ((routes["city_a"] == city) | (routes["city_b"] == city))
            ).tolist()
            for city in np.flatnonzero(self.stations == self.seat)
        )
        combinations = list(islice(product(*filter(None, choices)), _MOST_BORROWINGS))
        positions = np.tile(self.owners, (len(combinations), 1))
        for position, borrowed in zip(positions, combinations, strict=True):
            position[list(borrowed)] = self.seat
        return positions

    @cached_property
    def _costs(self) -> Ints:
        return ticket_costs(self.board, self._borrowings, self.seat, self.players, threads=1)

    @cached_property
    def cars(self) -> list[int]:
        """For each ticket of the deck, the fewest still to lay if no more stations are built."""
        if len(self._borrowings) < _MOST_BORROWINGS:
            return list(self._costs.min(axis=0).tolist())
        needs = (self._need(ticket, 0, UNREACHABLE) for ticket in range(len(self.board.tickets)))
        return [need.cars if need else UNREACHABLE for need in needs]

    def within_reach(self, tickets: Sequence[int]) -> list[int]:
        """Those that the trains can complete, or have completed, with no new station."""
        return [ticket for ticket in tickets if self.cars[ticket] <= self.trains]

    def network(self, tickets: Sequence[int]) -> Network | None:
        """The cheapest for all of them. None if there is none, or it would be slow to prove."""
        tickets = [ticket for ticket in tickets if self._costs[:, ticket].any()]
        positions = self._borrowings[(self._costs[:, tickets] < UNREACHABLE).all(axis=1)]
        if not len(positions) or len(self._borrowings) == _MOST_BORROWINGS:
            return None
        if len(tickets) > _FEW_TICKETS and not _has_tree_program(self.board):
            return None
        best, table = 0, (self.seat, self.players)
        if len(positions) > 1:
            bounds = draw_bounds(self.board, [], positions, tickets, *table, threads=1)
            if not bounds.exact.all():
                return None
            best = int(bounds.costs[:, 0].argmin())
        found = cheapest_network(self.board, tickets, positions[best], *table, allow_bound=True)
        return found if found.exact else None

    # With those that could still be built, too.

    def need(self, ticket: int) -> Need | None:
        """The fewest new stations that fit the trains, or else the fewest cars. None if cut off."""
        return self._need(ticket, self.stations_left, self.trains)

    def takes_one_station(self, ticket: int) -> bool:
        """Whether one more station, and no route, would complete it."""
        need = self._need(ticket, min(1, self.stations_left), 0)
        return need is not None and need.cars == 0

    def obstacle(self, ticket: int) -> Literal["cut off", "out of trains"] | None:
        """Why no routes and no stations can complete it."""
        if self.cars[ticket] <= self.trains:
            return None
        if (need := self.need(ticket)) is None:
            return "cut off"
        return "out of trains" if need.cars > self.trains else None

    def _need(self, ticket: int, most_new: int, trains: int) -> Need | None:
        sites = sites_for(self.board, self.stations, self.seat)._replace(left=most_new)
        paths = StationPaths(self.board, self.owners, self._weights, sites)
        way = paths.for_ticket(self.board.tickets[ticket], trains)
        return way and Need(int(sites.to_build[list(way.borrows)].sum()), way.cars)


def _has_tree_program(board: Board) -> bool:
    return bool(programs_of(board._compiled).with_trees.trees.cells)


class Harm(NamedTuple):
    """What somebody else's move does to a seat's tickets."""

    verb: str
    rest: str
    tickets: list[int]
    """Those that take more, each on its own."""
    extra_cars: int | None
    """None if a ticket is no longer within reach."""

    def __str__(self) -> str:
        return f"{self.verb}s {self.rest}"

    @property
    def past(self) -> str:
        return f"{_PAST.get(self.verb, self.verb)} {self.rest}"


def harm(before: Prospects, after: Prospects, tickets: Sequence[int]) -> Harm | None:
    """The worst of it: a ticket that is lost, one that needs a station, or a longer network."""
    board = before.board
    beyond = [t for t in tickets if after.cars[t] > after.trains and not before.obstacle(t)]
    if cut := [ticket for ticket in beyond if after.obstacle(ticket) == "cut off"]:
        return Harm("cut", f"off {named(board, cut)}", cut, None)
    if far := [ticket for ticket in beyond if after.obstacle(ticket)]:
        left = counted(after.trains, "train")
        return Harm("put", f"{named(board, far)} beyond the {left} left", far, None)
    reached = before.within_reach(tickets)
    if stranded := [ticket for ticket in beyond if ticket in reached]:
        return Harm("leave", f"{named(board, stranded)} in need of a station", stranded, None)
    old, new = before.network(reached), after.network(reached)
    if old is None or new is None or new.cost <= old.cost:
        return None
    longer = [ticket for ticket in reached if after.cars[ticket] > before.cars[ticket]]
    undone = [ticket for ticket in reached if after.cars[ticket]]
    what = "your shortest network"
    if len(undone) == 1:
        what = f"the shortest way for {named(board, undone)}"
    unless = ", without a new station" if after.stations_left else ""
    extra = new.cost - old.cost
    return Harm("add", f"{counted(extra, 'car')} to {what}{unless}", longer, extra)


def named(board: Board, tickets: Sequence[int]) -> str:
    return listed(list(dict.fromkeys(str(board.tickets[ticket]) for ticket in tickets)))


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
