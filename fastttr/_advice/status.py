"""How my tickets stand, where they can go, and where a station would help."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from fastttr._advice.reach import Reach, or_none
from fastttr._base.arrays import Ints
from fastttr._base.results import Listing, Result
from fastttr._base.text import counted, wrapped_lines
from fastttr._board.compiled import weighted_matrix
from fastttr._board.constants import FREE
from fastttr._board.names import City
from fastttr._board.pieces import Ticket
from fastttr._graph.dijkstra import FAR
from fastttr._graph.weights import CLOSED, label_groups
from fastttr._queries.paths import Path
from fastttr._queries.stations import Way
from fastttr._queries.view import View
from fastttr._rules.standings import Station

_RESCUES_SHOWN = 4
_CARS_FOR_A_STATION = 4
"""A station that saves so many cars is worth its points, as a plan too would find."""


@dataclass(frozen=True)
class Destination(Result):
    """One of a ticket's several choices, taken on its own.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("switzerland"))
    >>> _ = advisor.hold("Bern", "Italia")
    >>> advisor.status()[0].destinations[0]
    Destination(place='France', points=5, cars=5, needs_station=False)
    """

    place: City
    points: int
    cars: int | None
    """The fewest cars still to lay: 0 if it is connected, None if it is cut off."""
    needs_station: bool = False
    """Whether those cars count on a new station, or on one that borrows something else now."""

    def __str__(self) -> str:
        if self.cars is None:
            return f"{self.place} is cut off"
        if self.needs_station:
            return f"{self.place} takes {counted(self.cars, 'car')} with stations"
        return f"{self.place} {'takes ' + counted(self.cars, 'car') if self.cars else 'is reached'}"


def destinations_of(reach: Reach, ticket_id: int, position: Ints) -> tuple[Destination, ...]:
    """Empty for a ticket with just one choice."""
    choices = reach.board.tickets[ticket_id].choices
    if len(choices) == 1:
        return ()
    found = []
    for (start, end, points), cars in zip(
        choices, reach.choice_cars([ticket_id], position).tolist(), strict=True
    ):
        way = reach.way_between(start, [end]) if cars > reach.trains else None
        if way is not None and way.borrows:
            found.append(Destination(end, points, way.cars, needs_station=True))
        else:
            found.append(Destination(end, points, or_none(cars)))
    return tuple(found)


def destination_lines(destinations: Sequence[Destination]) -> list[str]:
    return [f"  {', '.join(map(str, destinations))}"] if destinations else []


@dataclass(frozen=True)
class TicketStatus(Result):
    """How one of my tickets stands, taken on its own.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"))
    >>> _ = advisor.hold("Denver", "El Paso")
    >>> status = advisor.status()[0]
    >>> status.state, status.cars, status.routes
    ('open', 4, 2)
    """

    ticket: Ticket
    state: Literal["done", "open", "impossible"]
    cars: int | None
    """The fewest cars still to lay. None if it is impossible, whatever stations do."""
    routes: int | None
    """The routes still to claim along `path`."""
    path: Path
    """The path of fewest cars, even if my trains fall short of it."""
    borrowed: tuple[int, ...]
    """The routes of the path that my stations borrow."""
    reason: str | None
    """Why it is impossible."""
    destinations: tuple[Destination, ...] = ()
    """Its choices, if it has several. The other fields are for the nearest."""
    stations: tuple[Station, ...] = ()
    """The fewest stations to build, if it is possible only with more."""
    shortcut: Rescue | None = None
    """Stations that it does not need, but that would save four cars or more each."""
    _borrows_anew: bool = field(default=False, repr=False)
    only: str | None = field(default=None, repr=False)
    """What it takes, if it is possible only by claiming opponents' routes too."""

    def __str__(self) -> str:
        lines = [self._headline(), *destination_lines(self.destinations)]
        if self.shortcut:
            lines.append(f"  But {self.shortcut.remedy()}.")
        return wrapped_lines("\n".join(lines))

    def _headline(self) -> str:
        station = " with a station" if self.borrowed else ""
        if self.stations:
            station = f" with {where_to_build(self.stations)}"
        elif self._borrows_anew:
            station = " if a station gives up the route that it borrows now"
        elif self.only:
            station = f" only with {self.only}"
        if self.state == "open":
            return f"{self.ticket}: open{station}, by {self.path}"
        if self.state == "done":
            reached = [end.points for end in self.destinations if end.cars == 0]
            worth = f", for {counted(max(reached), 'point')}" if reached else ""
            return f"{self.ticket}: done{station}{worth}"
        return f"{self.ticket}: impossible, {self.reason}"


@dataclass(frozen=True)
class Group(Result):
    """Cities that my own routes connect.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"))
    >>> _ = advisor.claim("Denver", "Omaha")
    >>> advisor.groups()[0].cities
    ('Denver', 'Omaha')
    """

    cities: tuple[City, ...]

    def __str__(self) -> str:
        return wrapped_lines(", ".join(map(str, self.cities)))


@dataclass(frozen=True)
class LostCity(Result):
    """A city, or a whole country, that I can no longer join to my routes, even with stations.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("europe").replace(rules={"stations": 0}), players=2)
    >>> _ = advisor.claim("Edinburgh", "London", "black", player=1)
    >>> advisor.out_of_reach()[0]
    LostCity(city='Edinburgh', cars=None)
    """

    city: City
    cars: int | None
    """None if it is cut off; otherwise more than the trains that I have."""

    def __str__(self) -> str:
        far = f"{counted(self.cars or 0, 'car')} away, too far"
        return f"{self.city}: {'cut off' if self.cars is None else far}"


@dataclass(frozen=True)
class Rescue(Result):
    """Stations to build for a ticket that my trains alone cannot complete, or only by a detour.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("europe"), players=2)
    >>> _ = advisor.hold("Edinburgh", "Paris")
    >>> _ = advisor.claim("Edinburgh", "London", "black", player=1)
    >>> rescue = advisor.rescues()[0]
    >>> rescue.stations[0].city, rescue.cars
    ('Edinburgh', 3)
    """

    ticket: Ticket
    stations: tuple[Station, ...]
    cars: int
    """The cars still to lay with them."""
    cars_without: int | None = None
    """Those of the detour. None if my trains alone cannot complete it."""

    def __str__(self) -> str:
        return wrapped_lines(f"{self.ticket}: {self.remedy()}")

    def remedy(self) -> str:
        """Where to build and what to borrow, in words."""
        rest = f"leaves {counted(self.cars, 'car')} to lay" if self.cars else "completes it"
        saving = f", and saves {self.cars_without - self.cars} cars" if self.cars_without else ""
        return f"{where_to_build(self.stations)} {rest}{saving}"


def ticket_status(reach: Reach) -> Listing[TicketStatus]:
    found = (_status_of(reach, ticket) for ticket in reach.held)
    return Listing(found, "tickets", "You hold no tickets.")


def _status_of(reach: Reach, ticket_id: int) -> TicketStatus:
    ticket, position, owners = (
        reach.board.tickets[ticket_id],
        reach.best_borrowing,
        reach.view._owners,
    )
    path, alone = reach.path(ticket_id, position), reach.path(ticket_id, owners)
    with_stations, without = reach.scores([ticket_id], np.stack([position, owners]))[:, 0]
    path = alone if (alone.cars, without) == (path.cars, with_stations) else path
    ends = destinations_of(reach, ticket_id, position)
    state: Literal["done", "open"] = "open" if path.cars else "done"
    way = reach.way(ticket_id) if path.cars > reach.trains else None
    if way is not None:
        position = reach.borrowing(way)
        path = reach.path(ticket_id, position)
    borrowed = tuple(route for route in path.routes if route in reach.borrowed(position))
    if path.cars > reach.trains and (shared := reach.beside_owners(ticket_id)):
        path, how = shared.path, shared.text(reach.board)
        return TicketStatus(ticket, "open", path.cars, len(path.to_claim), path, (), None, only=how)
    if path.cars > reach.trains:
        reason = why_no_way(way, reach.trains)
        return TicketStatus(ticket, "impossible", None, None, path, borrowed, reason, ends)
    stations = () if way is None else reach.stations_on(way)
    changes = any(reach.best_borrowing[route] != reach.view.seat for route in borrowed)
    routes = len(path.to_claim)
    shortcut = _shortcut(reach, ticket_id, path.cars) if way is None else None
    return TicketStatus(
        ticket, state, path.cars, routes, path, borrowed, None, ends, stations, shortcut, changes
    )


def _shortcut(reach: Reach, ticket_id: int, cars: int) -> Rescue | None:
    """For a ticket that takes so many cars with no new station. Each station must pay its way."""
    ticket, best = reach.board.tickets[ticket_id], None
    for count in range(1, reach.sites.left + 1):
        most = cars - count * _CARS_FOR_A_STATION
        if best is not None:
            most = min(most, best.cars - _CARS_FOR_A_STATION)
        way = reach.paths.for_ticket(ticket, most) if most >= 0 else None
        if way is None or way.cars > most or not reach.stations_on(way):
            break
        if len(reach.stations_on(way)) <= count:
            best = Rescue(ticket, reach.stations_on(way), way.cars, cars)
    return best


def why_no_way(way: Way | None, trains: int) -> str:
    """For what `Reach.way` gives, if that is nothing or takes more than my trains."""
    if way is None:
        return "cut off"
    even = ", even with stations" if way.borrows else ""
    return f"needs {counted(way.cars, 'car')} with {counted(trains, 'train')} left{even}"


def where_to_build(stations: Sequence[Station]) -> str:
    builds = " and ".join(f"at {s.city} (borrowing {s.borrows})" for s in stations)
    return f"a station {builds}"


def _labels(view: View, weights: Ints, heaviest: int) -> Ints:
    labels = np.empty(len(view.board.cities), np.int64)
    label_groups(view.board._compiled.graph, weights, heaviest, labels)
    return labels


def groups(view: View) -> Listing[Group]:
    labels = _labels(view, np.where(view._owners == view.seat, 0, CLOSED), 0)
    sizes = np.bincount(labels)
    largest_first = sorted(np.flatnonzero(sizes > 1), key=lambda label: -sizes[label])
    members = (np.flatnonzero(labels == label) for label in largest_first)
    found = (Group(tuple(view.board.cities[city] for city in cities)) for cities in members)
    return Listing(found, "groups", "You have no routes.")


def out_of_reach(reach: Reach) -> Listing[LostCity]:
    """Measured from my routes or, while I have none, from the largest open part of the board."""
    from scipy.sparse.csgraph import dijkstra

    view, graph = reach.view, reach.board._compiled.graph
    weights = reach.weights(reach.best_borrowing).copy()
    shareable = list(reach.shareable)
    weights[shareable] = graph.routes["length"][shareable]
    starts = graph.routes["city_a"][view._owners == view.seat]
    if not len(starts):
        regions = _labels(view, weights, FAR)
        starts = np.flatnonzero(regions == np.bincount(regions).argmax())
    cars = dijkstra(weighted_matrix(graph, weights), indices=starts, min_only=True)
    lost = []
    for place, cities in _cities_by_place(view).items():
        needed = cars[cities].min()
        if needed > reach.trains and reach.sites.can_borrow:
            way = reach.paths.way(starts.tolist(), cities, reach.trains)
            needed = np.inf if way is None else way.cars
        if needed > reach.trains:
            lost.append(LostCity(place, None if np.isinf(needed) else int(needed)))
    return Listing(lost, "cities", "You can still reach every city.")


def _cities_by_place(view: View) -> dict[City, list[int]]:
    places: dict[City, list[int]] = {}
    for i, city in enumerate(view.board.cities):
        places.setdefault(view.board._places.country_of.get(city, city), []).append(i)
    return places


def rescues(reach: Reach) -> Listing[Rescue]:
    view, position = reach.view, reach.best_borrowing
    costs = dict(zip(reach.held, reach.cars(reach.held, position).tolist(), strict=True))
    blocked = [ticket for ticket, cars in costs.items() if cars > reach.trains]
    shortcuts = (_shortcut(reach, t, cars) for t, cars in costs.items() if t not in blocked)
    found = [*(find_rescues(reach, blocked, position) if blocked else ()), *filter(None, shortcuts)]
    if not blocked:
        return Listing(found, "rescues", "No ticket of yours is blocked.")
    if not view._stations_left(view.seat):
        return Listing((), "rescues", "You have no stations to build.")
    return Listing(found, "rescues", "No new station can rescue a blocked ticket.")


def find_rescues(reach: Reach, blocked: list[int], position: Ints) -> list[Rescue]:
    view, routes = reach.view, reach.board._compiled.graph.routes
    if not view._stations_left(view.seat):
        return []
    room = view._station_owners == FREE
    lendable = (position != FREE) & (position != view.seat)
    lendable &= room[routes["city_a"]] | room[routes["city_b"]]
    options = np.flatnonzero(lendable)
    positions = np.tile(position, (len(options), 1))
    positions[np.arange(len(options)), options] = view.seat
    found = []
    for ticket, cars in zip(blocked, reach.cars(blocked, positions).T, strict=True):
        singles = [
            Rescue(reach.board.tickets[ticket], (_station(view, city, options[i]),), int(cars[i]))
            for i in np.argsort(cars, kind="stable")[:_RESCUES_SHOWN]
            for city in routes[["city_a", "city_b"]][options[i]].tolist()
            if cars[i] <= reach.trains and room[city]
        ]
        found += singles or _rescue_by_several(reach, ticket)
    return found


def _station(view: View, city: int, route: int) -> Station:
    return Station(view.board.cities[city], view.board.routes[route])


def _rescue_by_several(reach: Reach, ticket: int) -> list[Rescue]:
    way = reach.way(ticket)
    if way is None or way.cars > reach.trains or not reach.stations_on(way):
        return []
    return [Rescue(reach.board.tickets[ticket], reach.stations_on(way), way.cars)]
