"""The board: plain, immutable data."""

from __future__ import annotations

import json
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import FrozenInstanceError
from functools import cached_property, partial
from hashlib import sha256
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from fastttr._base.errors import FastTTRError, RowError, quoted
from fastttr._base.storage import stored_fields
from fastttr._base.text import plain
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.compiled import Compiled
from fastttr._board.constants import CITY_SLOTS, MAX_CITIES, MAX_ROUTES, MAX_TICKETS, ROUTE_SLOTS
from fastttr._board.names import City, CityIndex, city_label, color_name, suggestion
from fastttr._board.pieces import (
    District,
    Route,
    Ticket,
    kind_of,
    places_of,
    printed_points,
    rule_cells,
    ticket_row,
)
from fastttr._board.rows import (
    PlaceIndex,
    check_attractions,
    check_districts,
    check_point,
    check_route,
    check_rows,
    check_table,
    check_ticket,
)
from fastttr._board.rules import Rules, changed_rules
from fastttr._map_rules import MAP_RULES, TABLES
from fastttr._map_rules._rule import MapRule

DICT_FORMAT = 3
"""Format 2 added the tables of places, and 3 more rules, with their tables and columns.

A stored board that lacks a rule gets its default, so a default must never change.
"""
PLACE_TABLES = ("countries", "districts", "attractions")

_SAME: Any = object()
_MOST_WORK_TO_PRICE = 2_000_000
"""Tickets times routes. Past this, the hash does not search for points that are not printed."""


class Board:
    """Cities, routes, tickets and rules. An item's place in its tuple is its id.

    A board cannot be changed, so threads can share it. `replace` derives a new one.

    Parameters
    ----------
    routes : iterable
        `Route` objects, or rows or dicts of (city_a, city_b, length, color, locomotives, tunnel,
        mountains, any_cards). Only the first three are needed. An array of shape [routes, 3] or a
        data frame will do too. Rows are never merged or reordered.
    tickets : iterable, optional
        `Ticket` objects, or rows or dicts of (city_a, city_b, points, long). The last two are
        optional. `Ticket.one_of` makes a ticket with several choices.
    cities : iterable of str or of int, optional
        Every city, in the order of their ids. By default, names come in the order in which the
        routes mention them, and integer labels in ascending order.
    rules : Rules or dict, optional
        The rules, or a dict of the settings that differ from the USA board's.
    name : str, optional
        What to call the board in output. Control characters in it are spelt out as escapes.
    coordinates : dict or iterable, optional
        An (x, y) for each city, by name or in the order of `cities`. The y axis points up.
    geographic : bool, optional
        Whether the coordinates are longitude and latitude.
    countries : dict, optional
        Each country's border points. Those are cities with one neighbour each, so no path can cross
        a country. A ticket may name a country, and any of its border points then reaches it.
    districts : iterable, optional
        `District` objects, or rows or dicts of (name, points, cities).
    attractions : dict, optional
        The points that a city scores for each player with a route there.
    **tables
        Those of the maps' rules, which docs/boards.md lists. Each is an attribute too.

    Raises
    ------
    FastTTRError
        If a row is malformed or names an unknown city, or the board is over a limit. The message
        gives the row's index.

    Examples
    --------
    >>> routes = [("Ayr", "Bath", 2, "red"), ("Bath", "Cork", 3)]
    >>> board = ttr.Board(routes, tickets=[("Ayr", "Cork", 6)], rules={"trains": 10})
    >>> board
    <Board 'board': 3 cities, 2 routes, 1 tickets>
    >>> board.cities, board.route_id("cork", "bath"), board.rules.trains
    (('Ayr', 'Bath', 'Cork'), 1, 10)
    """

    name: str
    cities: tuple[City, ...]
    routes: tuple[Route, ...]
    tickets: tuple[Ticket, ...]
    rules: Rules
    coordinates: tuple[tuple[float, float], ...] | None
    geographic: bool
    countries: Mapping[str, tuple[City, ...]]
    districts: tuple[District, ...]
    attractions: Mapping[City, int]
    _index: CityIndex
    _places: PlaceIndex
    _compiled: Compiled
    _map_rules: tuple[MapRule, ...]
    """Those that it plays by."""

    if TYPE_CHECKING:  # Their tables.

        def __getattr__(self, name: str) -> Any: ...

    def __init__(
        self,
        routes: Iterable[Any],
        tickets: Iterable[Any] = (),
        *,
        cities: Iterable[City] | None = None,
        rules: Rules | Mapping[str, Any] | None = None,
        name: str = "board",
        coordinates: Mapping[Any, Any] | Iterable[Any] | None = None,
        geographic: bool = False,
        countries: Mapping[str, Iterable[City]] | Iterable[Any] = (),
        districts: Iterable[Any] = (),
        attractions: Mapping[Any, int] | Iterable[Any] = (),
        **tables: Any,
    ) -> None:
        names = [table.name for table in TABLES]
        if key := min(tables.keys() - names, default=""):
            raise FastTTRError(f"a board has no {quoted(key)}{suggestion(key, names)}")
        rules = Rules() if rules is None else changed_rules(Rules(), rules)
        if not isinstance(name, str):
            raise FastTTRError(f"a board's name must be text, not {quoted(name)}")
        index, checked_routes = _index_routes(routes, cities)
        places = PlaceIndex(index, countries, checked_routes)
        check = partial(check_ticket, name=places.place)
        checked = check_rows("tickets", tickets, check, MAX_TICKETS)
        compiled = Compiled(index, places, checked_routes, checked)
        geographic = yes_or_no(geographic, "geographic") and coordinates is not None
        vars(self).update(
            name=plain(name),
            cities=tuple(index.cities),
            routes=tuple(checked_routes),
            tickets=tuple(_priced(ticket, i, compiled) for i, ticket in enumerate(checked)),
            rules=rules,
            coordinates=None if coordinates is None else _points(coordinates, index, geographic),
            geographic=geographic,
            countries=MappingProxyType(places.countries),
            districts=check_districts(districts, places),
            attractions=MappingProxyType(check_attractions(attractions, places)),
            **{each.name: check_table(each, tables.get(each.name, ()), places) for each in TABLES},
            _index=index,
            _places=places,
            _compiled=compiled,
        )
        vars(self)["_map_rules"] = tuple(rule for rule in MAP_RULES if rule.is_used(self))
        _check_agreement(self)

    def replace(
        self,
        *,
        routes: Iterable[Any] = _SAME,
        tickets: Iterable[Any] = _SAME,
        cities: Iterable[City] = _SAME,
        rules: Rules | Mapping[str, Any] = _SAME,
        name: str = _SAME,
        coordinates: Mapping[Any, Any] | Iterable[Any] | None = _SAME,
        geographic: bool = _SAME,
        countries: Mapping[str, Iterable[City]] | Iterable[Any] = _SAME,
        districts: Iterable[Any] = _SAME,
        attractions: Mapping[Any, int] | Iterable[Any] = _SAME,
        **tables: Any,
    ) -> Board:
        """A new board with some parts changed. Tickets without printed points follow its routes.

        Cities keep their ids unless `cities` is given: the whole new list, which a new city must
        be in. `rules` may be a dict of changes, and `coordinates` a dict of only the cities that
        are new or have moved.

        Examples
        --------
        >>> usa = ttr.load_board("usa")
        >>> short = usa.replace(tickets=usa.tickets[:20], rules={"trains": 30})
        >>> len(short.tickets), short.rules.trains, short.routes == usa.routes
        (20, 30, True)
        """
        if isinstance(rules, Mapping):
            rules = changed_rules(self.rules, rules)
        if self.coordinates and (coordinates is _SAME or isinstance(coordinates, Mapping)):
            index = self._index if cities is _SAME or cities is None else _index_cities(cities)
            cities = index.cities
            old = zip(self.cities, self.coordinates, strict=True)
            moved = coordinates if isinstance(coordinates, Mapping) else {}
            coordinates = {
                **{city: point for city, point in old if index.find(city) is not None},
                **{index.cities[index.require(city_label(c))]: p for c, p in moved.items()},
            }
        changes: dict[str, Any] = {
            "routes": routes,
            "tickets": tickets,
            "cities": cities,
            "rules": rules,
            "name": name,
            "coordinates": coordinates,
            "geographic": geographic,
            "countries": countries,
            "districts": districts,
            "attractions": attractions,
            **tables,
        }
        return Board(**self._arguments() | {k: v for k, v in changes.items() if v is not _SAME})

    def city_id(self, city: City) -> int:
        """The id of a city, whatever the case, accents, dots and spacing of its name.

        An integer is a label on a board of integer labels, and an id on any other.
        """
        if isinstance(city, numbers.Integral) and isinstance(self.cities[0], str):
            return whole_number(city, "a city id", 0, len(self.cities) - 1)
        return self._index.require(city_label(city))

    def route_ids(self, city_a: City, city_b: City) -> tuple[int, ...]:
        """The ids of the routes between two cities: two for a double route, none if none."""
        pair = frozenset((self.city_id(city_a), self.city_id(city_b)))
        return tuple(self._routes_by_pair.get(pair, ()))

    def route_id(self, city_a: City, city_b: City, color: str | None = None) -> int:
        """The id of the route between two cities. Parallel routes that differ need a colour."""
        ids = self.route_ids(city_a, city_b)
        a, b = (self.cities[self.city_id(city)] for city in (city_a, city_b))
        between = f"between {a} and {b}"
        if not ids:
            raise FastTTRError(f"there is no route {between}")
        matches = [i for i in ids if color is None or self.routes[i].color == color_name(color)]
        options = " or ".join(dict.fromkeys(self.routes[i].color for i in ids))
        if not matches:
            raise FastTTRError(f"there is no {color_name(color)} route {between}, only {options}")
        routes = [self.routes[i] for i in matches]
        kinds = set(map(kind_of, routes))
        if len(kinds) > 1:
            one_color = len({kind[0] for kind in kinds}) == 1
            choice = f"one of the ids {matches}" if one_color else f"a colour: {options}"
            raise FastTTRError(f"the routes {between} differ; choose {choice}")
        return matches[0]

    def ticket_id(self, city_a: City, city_b: City) -> int:
        """The id of the first ticket between two cities or countries, named in either order.

        Among tickets with several choices, one that starts at `city_a` comes first.
        """
        start, end = self._place(city_a), self._place(city_b)
        ids = self._tickets_between(start, end)
        if not ids:
            raise FastTTRError(f"the deck has no ticket between {start} and {end}")
        choosy = (i for i in ids if len(places_of(self.tickets[i])) > 1)
        return next((i for i in choosy if self.tickets[i].city_a == start), ids[0])

    def to_dict(self) -> dict[str, Any]:
        """The whole board as plain JSON values, which `from_dict` takes back."""
        return self._arguments() | {
            "format": DICT_FORMAT,
            "routes": list(map(_route_row, self.routes)),
            "cities": list(self.cities),
            "rules": self.rules.to_dict(),
            "coordinates": self.coordinates and [list(point) for point in self.coordinates],
            "countries": {name: list(points) for name, points in self.countries.items()},
            "districts": [district.to_dict() for district in self.districts],
            "attractions": list(map(list, self.attractions.items())),
            **self._table_rows(),
        }

    @staticmethod
    def from_dict(values: Mapping[str, Any], /) -> Board:
        """The board that `to_dict` described."""
        keys = ("routes", "tickets", "cities", "rules", "name", "coordinates", "geographic")
        arguments = stored_fields(values, "board", DICT_FORMAT, keys)
        if values["format"] > 1:
            arguments |= stored_fields(values, "board", DICT_FORMAT, PLACE_TABLES)
            due = tuple(table.name for table in TABLES if table.first_format < DICT_FORMAT)
            arguments |= stored_fields(values, "board", DICT_FORMAT, due)
            arguments |= {each.name: values[each.name] for each in TABLES if each.name in values}
        if not isinstance(arguments["rules"], Mapping):
            raise FastTTRError(f"the board's rules cannot be {quoted(arguments['rules'])}")
        return Board(**arguments)

    def _place(self, name: City) -> City:
        """A city or a country, as the board spells it."""
        return (
            self._places.place(name) if isinstance(name, str) else self.cities[self.city_id(name)]
        )

    def _ids_at(self, place: City) -> list[int]:
        """The id of a city, or those of a country's border points."""
        return (
            self._places.city_ids(self._place(place)) if self.countries else [self.city_id(place)]
        )

    def _cities_at(self, place: City) -> list[City]:
        """A city as the board spells it, or a country's border points."""
        return [self.cities[city_id] for city_id in self._ids_at(place)]

    def _tickets_between(self, start: City, end: City) -> list[int]:
        """The ids of all tickets that have a choice between two places."""
        return self._tickets_by_pair.get(frozenset((self._place(start), self._place(end))), [])

    @cached_property
    def _routes_by_pair(self) -> dict[frozenset[int], list[int]]:
        return ids_by_pair(enumerate(self._compiled.graph.routes[["city_a", "city_b"]].tolist()))

    @cached_property
    def _tickets_by_pair(self) -> dict[frozenset[City], list[int]]:
        """By the names of their places. A ticket with several choices is listed under each."""
        return ids_by_pair(
            (i, pair) for i, ticket in enumerate(self.tickets) for pair in places_of(ticket)
        )

    @property
    def _identity(self) -> dict[str, str]:
        """How a position names its board."""
        return {"name": self.name, "hash": self._hash}

    @cached_property
    def _hash(self) -> str:
        """Of the map, the deck and the rules, but not of the name or the coordinates.

        Positions store it, so it leaves out defaults, and a new field or rule does not change it.
        """
        is_priced = len(self.tickets) * len(self.routes) <= _MOST_WORK_TO_PRICE
        usual = Rules().to_dict()
        contents = {
            "cities": self.cities,
            "routes": [{k: v for k, v in route.to_dict().items() if v} for route in self.routes],
            "tickets": [(t.choices, t.long) if is_priced else ticket_row(t) for t in self.tickets],
            "rules": {k: v for k, v in self.rules.to_dict().items() if v != usual[k]},
            "countries": dict(self.countries),
            "districts": [district.to_dict() for district in self.districts],
            "attractions": list(self.attractions.items()),
            **self._table_rows(),
        }
        text = json.dumps({key: part for key, part in contents.items() if part}, sort_keys=True)
        return sha256(text.encode()).hexdigest()[:16]

    def _arguments(self) -> dict[str, Any]:
        """What builds this board again. Tickets without printed points stay without."""
        return {
            "routes": self.routes,
            "tickets": list(map(ticket_row, self.tickets)),
            "cities": self.cities,
            "rules": self.rules,
            "name": self.name,
            "coordinates": self.coordinates,
            "geographic": self.geographic,
            "countries": dict(self.countries),
            "districts": self.districts,
            "attractions": dict(self.attractions),
            **self._table_rows(),
        }

    def _table_rows(self) -> dict[str, list[Any]]:
        """The tables of the maps' rules, as plain JSON values."""
        tables = {table.name: getattr(self, table.name) for table in TABLES}
        return {
            name: list(map(list, rows.items()) if isinstance(rows, Mapping) else map(dict, rows))
            for name, rows in tables.items()
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Board, **self._arguments()), ()

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"a board cannot be changed; cannot assign to {name!r}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        mine, theirs = self._arguments(), other._arguments()
        same_tickets = mine.pop("tickets") == theirs.pop("tickets")
        return mine == theirs and (same_tickets or self.tickets == other.tickets)

    def __hash__(self) -> int:
        return hash((self.name, len(self.cities), len(self.routes), len(self.tickets)))

    def __repr__(self) -> str:
        return (
            f"<Board {self.name!r}: {len(self.cities)} cities, {len(self.routes)} routes, "
            f"{len(self.tickets)} tickets>"
        )


def require_board(board: object) -> Board:
    if not isinstance(board, Board):
        raise FastTTRError(f"expected a Board, as load_board returns, not {quoted(board)}")
    return board


def read_ticket(board: Board, given: Any) -> Ticket:
    """A ticket from its id, from its cities if it is in the deck, or from its cities and points."""
    if isinstance(given, numbers.Integral):
        return board.tickets[whole_number(given, "a ticket id", 0, len(board.tickets) - 1)]
    row = check_ticket(given, board._places.place)
    a, b, points = row.city_a, row.city_b, printed_points(row)
    if len(places_of(row)) > 1:
        return row
    copies = [board.tickets[i] for i in board._tickets_between(a, b)]
    if points is None and not copies:
        raise FastTTRError(f"the deck has no ticket between {a} and {b}; give its points")
    # Two countries can each have a card with the other among its choices.
    copies.sort(key=lambda ticket: len(places_of(ticket)) > 1 and ticket.city_a != a)
    return next((ticket for ticket in copies if points is None or _offers(ticket, row)), row)


def _offers(ticket: Ticket, wanted: Ticket) -> bool:
    """Whether one of a ticket's choices has the places and the points of a plain one."""
    ends = {wanted.city_a, wanted.city_b}
    return any({a, b} == ends and points == wanted.points for a, b, points in ticket.choices)


def require_same_board(board: Board, named: object) -> None:
    """Refuse a position whose "board", as `Board._identity` gave it, is another one."""
    if not isinstance(named, Mapping) or not isinstance(named.get("hash"), str):
        raise FastTTRError(f"board must be a dict of name and hash, not {quoted(named)}")
    if named["hash"] != board._hash:
        raise FastTTRError(
            f"this position is from another board, {quoted(named.get('name'))}, whose map, deck or "
            f"rules differ from those of {quoted(board.name)}"
        )


def _check_agreement(board: Board) -> None:
    """Refuse pieces that the board's rules contradict."""
    rules = board.rules
    for rule in MAP_RULES:
        rule.check(board)
    is_large = len(board.cities) > CITY_SLOTS or len(board.routes) > ROUTE_SLOTS
    for rule in board._map_rules:
        if is_large and not rule.fits_any_board:
            raise FastTTRError(
                f"a board with {rule.name} may have up to {CITY_SLOTS} cities "
                f"and {ROUTE_SLOTS} routes"
            )
    for i, route in enumerate(board.routes):
        has_sets = takes_sets(route, rules)
        if route.any_cards and has_sets:
            kind = "a ferry" if route.locomotives else "this route"
            raise RowError("routes", i, f"any_cards on {kind} contradicts cards_for_locomotive")
        if route.tunnel and (route.any_cards or has_sets):
            rule_name = "any_cards" if route.any_cards else "the rule cards_for_locomotive"
            raise RowError("routes", i, f"a tunnel takes cards of one colour, against {rule_name}")


def kinds_of(route: Route) -> list[str]:
    """As the rules `locomotives_on` and `sets_on` name them."""
    return ["tunnel"] * route.tunnel + ["ferry"] * (route.locomotives > 0) or ["plain"]


def takes_sets(route: Route, rules: Rules) -> bool:
    """Whether `cards_for_locomotive` applies to it."""
    if not rules.cards_for_locomotive or not (route.locomotives or rules.sets_for_colors):
        return False
    return any(kind in rules.sets_on for kind in kinds_of(route))


def _route_row(route: Route) -> Any:
    return route.to_dict() if rule_cells(route) else list(route.to_dict().values())


def _index_cities(cities: Iterable[City]) -> CityIndex:
    index = CityIndex()
    check_rows("cities", cities, lambda city: index.add(city_label(city)), MAX_CITIES)
    return index


def _index_routes(rows: Any, cities: Iterable[City] | None) -> tuple[CityIndex, list[Route]]:
    index = _index_cities(() if cities is None else cities)

    def spell(city: City) -> City:
        found = index.find(city) if cities is None else index.require(city)
        return index.cities[index.add(city) if found is None else found]

    routes = check_rows("routes", rows, partial(check_route, name=spell), MAX_ROUTES)
    if not routes:
        raise FastTTRError("a board needs at least one route")
    if cities is None and isinstance(index.cities[0], int):
        index = _index_cities(sorted(index.cities))
    return index, routes


def _priced(ticket: Ticket, ticket_id: int, compiled: Compiled) -> Ticket:
    if printed_points(ticket) is not None:
        return ticket
    points: Any = partial(compiled.ticket_distance, ticket_id)
    return Ticket(ticket.city_a, ticket.city_b, points, ticket.long)


def _points(given: Any, index: CityIndex, geographic: bool) -> tuple[tuple[float, float], ...]:
    if isinstance(given, Mapping):
        by_id = {index.require(city_label(city)): point for city, point in given.items()}
        for city_id, city in enumerate(index.cities):
            if city_id not in by_id:
                raise FastTTRError(f"the city {quoted(city)} has no coordinates")
        given = [by_id[city_id] for city_id in range(len(by_id))]
    check = partial(check_point, geographic=geographic)
    points = check_rows("coordinates", given, check, MAX_CITIES)
    if len(points) != len(index.cities):
        raise FastTTRError(f"there are {len(points)} coordinates for {len(index.cities)} cities")
    return tuple(points)


def ids_by_pair(pieces: Iterable[tuple[int, Iterable[Any]]]) -> dict[frozenset[Any], list[int]]:
    """From (id, its two ends in either order)."""
    ids: dict[frozenset[Any], list[int]] = {}
    for piece_id, pair in pieces:
        ids.setdefault(frozenset(pair), []).append(piece_id)
    return ids
