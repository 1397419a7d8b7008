"""What a seat's tickets still take on a board as it stands, and what a claim does to them.

Hints and reviews ask this of any seat, and of positions that are one move away.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from fastttr._advice.reach import MAX_BORROWINGS, Reach
from fastttr._base.arrays import Ints
from fastttr._base.text import counted, listed
from fastttr._board.board import Board
from fastttr._board.constants import UNREACHABLE
from fastttr._board.names import City
from fastttr._graph.programs import programs_of
from fastttr._queries.draws import draw_bounds
from fastttr._queries.networks import Network, cheapest_network
from fastttr._queries.paths import ticket_costs
from fastttr._queries.stations import StationPaths
from fastttr._queries.view import OwnedStation, View

_PAST = {"leave": "left", "add": "added"}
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

    view: View
    """From that seat."""
    trains: int

    @classmethod
    def of(cls, view: View, seat: int) -> Self:
        trains = view._known_trains[seat]
        trains = view._trains_left(seat) if trains is None else trains
        return cls(replace(view, seat=seat, tickets=(), offer=()), trains)

    def with_claim(self, route: int, owner: int) -> Self:
        laid = self.board.routes[route].trains if owner == self.view.seat else 0
        return replace(self, view=self.view._with_claim(route, owner), trains=self.trains - laid)

    def with_station(self, city: City) -> Self:
        stations = (*self.view.stations, OwnedStation(city, self.view.seat))
        return replace(self, view=replace(self.view, stations=stations))

    @property
    def board(self) -> Board:
        return self.view.board

    @property
    def stations_left(self) -> int:
        return self._reach.sites.left

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.view)

    @cached_property
    def _weights(self) -> Ints:
        return self._reach.weights(self.view._owners)

    @cached_property
    def open_routes(self) -> list[int]:
        """Those that the seat may claim, given the cards."""
        return list(np.flatnonzero((self._weights > 0) & (self._weights <= self.trains)).tolist())

    # With the stations that are built.

    @cached_property
    def _costs(self) -> Ints:
        return ticket_costs(self.board, self._reach.at(self._reach.borrowings), threads=1)

    @property
    def _has_every_borrowing(self) -> bool:
        return len(self._reach.borrowings) < MAX_BORROWINGS

    @cached_property
    def cars(self) -> list[int]:
        """For each ticket of the deck, the fewest still to lay if no more stations are built."""
        if self._has_every_borrowing:
            return list(self._costs.min(axis=0).tolist())
        needs = (self._need(ticket, 0, UNREACHABLE) for ticket in range(len(self.board.tickets)))
        return [need.cars if need else UNREACHABLE for need in needs]

    def within_reach(self, tickets: Sequence[int]) -> list[int]:
        """Those that the trains can complete, or have completed, with no new station."""
        return [ticket for ticket in tickets if self.cars[ticket] <= self.trains]

    def network(self, tickets: Sequence[int]) -> Network | None:
        """The cheapest for all of them. None if there is none, or it would be slow to prove."""
        tickets = [ticket for ticket in tickets if self._costs[:, ticket].any()]
        positions = self._reach.borrowings[(self._costs[:, tickets] < UNREACHABLE).all(axis=1)]
        if not len(positions) or not self._has_every_borrowing:
            return None
        if len(tickets) > _FEW_TICKETS and not _has_tree_program(self.board):
            return None
        best, table = 0, (self.view.seat, self.view.players)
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

    def least(self, ticket: int, prices: Ints, most_new: int) -> int:
        """The cheapest way, at these prices for the routes still to claim. Stations are free."""
        weights = np.where(self._weights > 0, prices, self._weights)
        way = self._paths(weights, most_new).for_ticket(self.board.tickets[ticket], UNREACHABLE)
        return UNREACHABLE if way is None else way.cars

    def _need(self, ticket: int, most_new: int, trains: int) -> Need | None:
        way = self._paths(self._weights, most_new).for_ticket(self.board.tickets[ticket], trains)
        return way and Need(int(self._reach.sites.to_build[list(way.borrows)].sum()), way.cars)

    def _paths(self, weights: Ints, most_new: int) -> StationPaths:
        sites = self._reach.sites._replace(left=most_new)
        return StationPaths(self.board, self.view._owners, weights, sites)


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
