"""How my tickets stand, where they can go, and where a station would help."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fastttr._advice.reach import Reach, or_none
from fastttr._base.arrays import Ints
from fastttr._base.results import Listing, Result
from fastttr._base.text import counted, wrapped_lines
from fastttr._board.compiled import weighted_matrix
from fastttr._board.constants import FREE, MAX_CITIES, UNREACHABLE
from fastttr._board.names import City
from fastttr._board.passengers import place_of
from fastttr._board.pieces import Ticket, places_of
from fastttr._graph.dijkstra import FAR, NO_ROUTE, nearest_pair, one_path
from fastttr._graph.weights import CLOSED, label_groups
from fastttr._queries.paths import Path
from fastttr._queries.view import View
from fastttr._rules.standings import Station

_RESCUES_SHOWN = 4


@dataclass(frozen=True)
class Destination(Result):
    """One of a ticket's several choices, taken on its own.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("switzerland"))
    >>> _ = advisor.hold("Bern", "Italia")
    >>> advisor.status()[0].destinations[0]
    Destination(place='France', points=5, cars=5)
    """

    place: City
    points: int
    cars: int | None
    """The fewest cars still to lay: 0 if it is connected, None if it is cut off."""

    def __str__(self) -> str:
        if self.cars is None:
            return f"{self.place} is cut off"
        return f"{self.place} {'takes ' + counted(self.cars, 'car') if self.cars else 'is reached'}"


@dataclass(frozen=True)
class Upgrade(Result):
    """A better choice of a ticket, which my trains can reach once the plan is built.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("switzerland"))
    >>> _ = advisor.hold("Bern", "Italia")
    >>> [upgrade.extra_points for upgrade in advisor.plan().upgrades]
    [1, 6, 3]
    """

    ticket: Ticket
    place: City
    extra_points: int
    """For all the copies of the ticket that I hold."""
    extra_cars: int
    """Beyond the plan as it stands. Planning again for this choice may take fewer."""

    def __str__(self) -> str:
        gain = counted(self.extra_points, "more point")
        cost = counted(self.extra_cars, "more car")
        return f"Joining {self.ticket.city_a} to {self.place} as well scores {gain}, for {cost}."


def destinations_of(reach: Reach, ticket_id: int, position: Ints) -> tuple[Destination, ...]:
    """Empty for a ticket with just one choice."""
    choices = reach.board.tickets[ticket_id].choices
    if len(choices) == 1:
        return ()
    cars = reach.choice_cars([ticket_id], position).tolist()
    return tuple(
        Destination(end, points, or_none(needed))
        for (_, end, points), needed in zip(choices, cars, strict=True)
    )


def destination_lines(destinations: Sequence[Destination]) -> list[str]:
    return [f"  {', '.join(map(str, destinations))}"] if destinations else []


def upgrades_of(reach: Reach, built: Ints, spare: int) -> tuple[Upgrade, ...]:
    """For the held tickets that are done in the position `built`, with `spare` trains left."""
    copies: dict[Ticket, list[int]] = {}
    for ticket_id in reach.held:
        copies.setdefault(reach.board.tickets[ticket_id], []).append(ticket_id)
    found = []
    for ticket, ids in copies.items():
        ends = destinations_of(reach, ids[0], built)
        if reached := [end.points for end in ends if end.cars == 0]:
            found += [
                Upgrade(ticket, end.place, len(ids) * (end.points - max(reached)), end.cars)
                for end in ends
                if end.points > max(reached) and end.cars is not None and end.cars <= spare
            ]
    return tuple(found)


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
    """The fewest cars still to lay: 0 if it is done, None if it is impossible."""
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

    def __str__(self) -> str:
        return wrapped_lines("\n".join([self._headline(), *destination_lines(self.destinations)]))

    def _headline(self) -> str:
        station = " with a station" if self.borrowed else ""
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
    """A city, or a whole country, that I can no longer join to my routes.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("europe"), players=2)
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
    """Stations that would make an impossible ticket possible.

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

    def __str__(self) -> str:
        return wrapped_lines(f"{self.ticket}: {self.remedy()}")

    def remedy(self) -> str:
        """Where to build and what to borrow, in words."""
        builds = " and ".join(f"at {s.city} (borrowing {s.borrows})" for s in self.stations)
        rest = f"leaves {counted(self.cars, 'car')} to lay" if self.cars else "completes it"
        return f"a station {builds} {rest}"


def ticket_status(reach: Reach) -> Listing[TicketStatus]:
    position, owners, found = reach.best_borrowing, reach.view._owners, []
    for ticket_id, least in zip(reach.held, reach.held_cars.min(axis=0), strict=True):
        ticket, path = reach.board.tickets[ticket_id], reach.path(ticket_id, position)
        alone = reach.path(ticket_id, owners)
        with_stations, without = reach.scores([ticket_id], np.stack([position, owners]))[:, 0]
        path = alone if (alone.cars, without) == (path.cars, with_stations) else path
        ends = destinations_of(reach, ticket_id, position)
        borrowed = tuple(route for route in path.routes if route in reach.borrowed(position))
        if path.cars <= reach.trains:
            state: Literal["done", "open"] = "open" if path.cars else "done"
            routes = len(path.to_claim)
            found.append(TicketStatus(ticket, state, path.cars, routes, path, borrowed, None, ends))
            continue
        reason = why_impossible(path.cars, reach.trains)
        if least <= reach.trains:
            reason += ", unless a station gives up the route that it borrows for other tickets"
        found.append(TicketStatus(ticket, "impossible", None, None, path, borrowed, reason, ends))
    return Listing(found, "tickets", "You hold no tickets.")


def why_impossible(cars: int, trains: int) -> str:
    if cars == UNREACHABLE:
        return "cut off"
    return f"needs {counted(cars, 'car')} with {counted(trains, 'train')} left"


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
    weights = reach.weights(reach.best_borrowing)
    starts = graph.routes["city_a"][view._owners == view.seat]
    if not len(starts):
        regions = _labels(view, weights, FAR)
        starts = np.flatnonzero(regions == np.bincount(regions).argmax())
    cars = dijkstra(weighted_matrix(graph, weights), indices=starts, min_only=True)
    nearest: dict[City, float] = {}
    for city, needed in zip(view.board.cities, cars.tolist(), strict=True):
        place = place_of(view.board, city)
        nearest[place] = min(needed, nearest.get(place, np.inf))
    lost = (
        LostCity(place, None if np.isinf(needed) else int(needed))
        for place, needed in nearest.items()
        if needed > reach.trains
    )
    return Listing(lost, "cities", "You can still reach every city.")


def rescues(reach: Reach) -> Listing[Rescue]:
    view, position = reach.view, reach.best_borrowing
    costs = zip(reach.held, reach.cars(reach.held, position), strict=True)
    blocked = [ticket for ticket, cars in costs if cars > reach.trains]
    if not blocked:
        return Listing((), "rescues", "No ticket of yours is blocked.")
    if not view._stations_left(view.seat):
        return Listing((), "rescues", "You have no stations to build.")
    found = find_rescues(reach, blocked, position)
    return Listing(found, "rescues", "I found no way for a station to rescue a blocked ticket.")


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
        found += singles or _rescue_by_several(reach, ticket, position, lendable)
    return found


def _station(view: View, city: int, route: int) -> Station:
    return Station(view.board.cities[city], view.board.routes[route])


def _rescue_by_several(reach: Reach, ticket: int, position: Ints, lendable: Ints) -> list[Rescue]:
    """Paths over opposing routes, with a station dear at first and then ever cheaper."""
    view, compiled = reach.view, reach.board._compiled
    weights = reach.weights(position)
    pairs = places_of(reach.board.tickets[ticket])
    starts = np.array(view.board._ids_at(pairs[0][0]), np.int32)
    finishes = np.array([i for _, to in pairs for i in view.board._ids_at(to)], np.int32)
    path = np.empty(compiled.cities, np.int32)
    for station_price in (MAX_CITIES, 8, 4, 2, 1):
        prices = np.where(lendable, station_price, weights)
        start, end = nearest_pair(compiled.graph, prices, starts, finishes)
        count = one_path(compiled.graph, prices, start, end, path)
        if count == NO_ROUTE:
            break
        stations: dict[int, int] = {}
        borrowed = [route for route in path[:count] if weights[route] == CLOSED]
        city = end
        for route in path[:count]:
            ends = city, sum(compiled.graph.routes[["city_a", "city_b"]][route].tolist()) - city
            free = [c for c in ends if view._station_owners[c] == FREE and c not in stations]
            if route in borrowed and free:
                stations[free[0]] = route
            city = ends[1]
        cars = int(weights[path[:count]].clip(0).sum())
        has_stations = len(borrowed) == len(stations) <= view._stations_left(view.seat)
        if has_stations and cars <= reach.trains:
            built = tuple(_station(view, *pair) for pair in stations.items())
            return [Rescue(reach.board.tickets[ticket], built, cars)]
    return []
