"""Checking what a board is built from: its routes and tickets, and what it says of its places."""

import dataclasses
import math
import numbers
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import MISSING
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar

from fastttr._base.errors import FastTTRError, RowError, errors_in, quoted
from fastttr._base.values import whole_number, without_point_zero, yes_or_no
from fastttr._board.constants import MAX_CITIES, MAX_POINTS, MAX_SCORE, MAX_SET, UNREACHABLE
from fastttr._board.names import City, CityIndex, city_label, color_name, name_key, suggestion
from fastttr._board.pieces import District, Route, Ticket, printed_points, ticket_row
from fastttr._map_rules import ROUTE_COLUMNS
from fastttr._map_rules._rule import Column, Table

T = TypeVar("T")

_LIST_GAP = re.compile(r"[\s,;]+")
_ROUTE_FIELDS = {field.name: field.default for field in dataclasses.fields(Route)}
"""Each with its default, or MISSING if it is required."""
_USUAL_FIELDS = 6
"""A message about a malformed row lists only this many."""
_TICKET_FIELDS = {"city_a": MISSING, "city_b": MISSING, "points": None, "long": False}


def check_rows(table: str, rows: Any, check: Callable[[Any], T], limit: int) -> list[T]:
    """Apply `check` to every row, and say which row it was if one fails."""
    if hasattr(rows, "columns") and hasattr(rows, "to_dict"):
        rows = rows.to_dict("records")  # A data frame iterates over its column names.
    if (
        isinstance(rows, str | bytes | Mapping)
        or not isinstance(rows, Iterable)
        or getattr(rows, "ndim", 1) == 0
    ):
        raise FastTTRError(f"{table} must be a list of rows, not {quoted(rows)}")
    checked = []
    for index, row in enumerate(rows):
        try:
            if index == limit:
                raise FastTTRError(f"a board may have at most {limit:,} {table}")
            checked.append(check(row))
        except FastTTRError as error:
            raise RowError(table, index, str(error)) from None
    return checked


def check_route(row: Any, name: Callable[[City], City]) -> Route:
    """A row as a route, its cities spelt as `name` spells them."""
    a, b, length, color, locomotives, tunnel, mountains, any_cards, *more = _fields(
        row, _ROUTE_FIELDS
    )
    cells = zip(ROUTE_COLUMNS, more, strict=True)
    own = {each.name: check_cell(each, cell) for each, cell in cells if cell is not each.default}
    a, b = _two_cities(a, b, name, "route")
    length = _length(without_point_zero(length))
    locomotives = _count(locomotives, "the locomotives", length)
    mountains = _count(mountains, "the mountains", length)
    any_cards = _count(any_cards, "any_cards", MAX_SET)
    tunnel = yes_or_no(tunnel, "tunnel")
    return Route(a, b, length, color_name(color), locomotives, tunnel, mountains, any_cards, **own)


def check_cell(column: Column, value: Any) -> Any:
    """A value in a column of a map's rule. An empty one is the column's default."""
    default = column.default
    is_nan = isinstance(value, float) and math.isnan(value)  # As a data frame has it.
    if value is None or is_nan or (isinstance(value, str) and not value.strip()):
        return default
    if isinstance(default, bool):
        return yes_or_no(value, column.name)
    if isinstance(default, str):
        return _name(value, column.name)
    if not isinstance(default, tuple):
        return _count(value, column.name, column.most)
    names = _LIST_GAP.split(value) if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        raise FastTTRError(f"{column.name} must be a list of names, not {quoted(value)}")
    return tuple(_name(name, column.name) for name in names if name != "")


def check_ticket(row: Any, name: Callable[[City], City]) -> Ticket:
    """A row as a ticket, its cities and countries spelt as `name` spells them."""
    if isinstance(row, Ticket):
        row = ticket_row(row)
    if not isinstance(row, Mapping) or "choices" not in row:
        return _one_choice(row, name)
    values = fields_of(row, (*_TICKET_FIELDS, "choices"))
    given = Ticket.one_of(values["choices"])
    if printed_points(given) is None:
        raise FastTTRError("each of a ticket's choices needs its points")
    for key in ("city_a", "city_b", "points"):
        if values[key] not in (None, getattr(given, key)):
            raise FastTTRError(
                f"{key} is {quoted(values[key])}, but the ticket's lowest choice has "
                f"{quoted(getattr(given, key))}; give only the choices"
            )
    choices = [_one_choice(choice, name).choices[0] for choice in given.choices]
    if len({start for start, _, _ in choices}) > 1:
        raise FastTTRError("a ticket's choices must all start at the same place")
    if len({end for _, end, _ in choices}) < len(choices):
        raise FastTTRError("two of this ticket's choices go to the same place")
    return Ticket.one_of(choices, yes_or_no(row.get("long", False), "long"))


def _one_choice(row: Any, name: Callable[[City], City]) -> Ticket:
    a, b, points, long = _fields(row, _TICKET_FIELDS)
    a, b = _two_cities(a, b, name, "ticket")
    if points is not None:
        points = _count(points, "a ticket's points", MAX_POINTS)
    return Ticket(a, b, points, yes_or_no(long, "long"))


def check_point(point: Any, geographic: bool) -> tuple[float, float]:
    """A city's place: longitude and latitude, or x and y."""
    x, y = _fields(point, {"x": MISSING, "y": MISSING})
    for value in (x, y):
        if not isinstance(value, numbers.Real) or not math.fabs(min(abs(value), 1e16)) < 1e15:  # type: ignore[call-overload]
            raise FastTTRError(f"a coordinate must be a finite number, not {quoted(value)}")
    if geographic and (abs(x) > 360 or abs(y) > 90):
        raise FastTTRError(f"({x}, {y}) is not a longitude and a latitude")
    return float(x), float(y)


def _fields(row: Any, fields: dict[str, Any]) -> list[Any]:
    if isinstance(row, Route):
        row = row.to_dict()
    if isinstance(row, Mapping):
        for key in row:
            if key not in fields:
                raise FastTTRError(f"unknown field {quoted(key)}; use {', '.join(fields)}")
        values = [row.get(key, default) for key, default in fields.items()]
    elif isinstance(row, tuple | list) or getattr(row, "ndim", 0) == 1:
        values = [*row, *list(fields.values())[len(row) :]]
    else:
        values = []
    if len(values) != len(fields) or any(value is MISSING for value in values):
        usual = list(fields)[:_USUAL_FIELDS]
        raise FastTTRError(f"expected ({', '.join(usual)}), not {quoted(row)}")
    return values


def _two_cities(a: Any, b: Any, name: Callable[[City], City], what: str) -> tuple[City, City]:
    a, b = name(city_label(a)), name(city_label(b))
    if a == b:
        raise FastTTRError(f"a {what} cannot go from {quoted(a)} to itself")
    return a, b


def _count(value: Any, what: str, most: int) -> int:
    return whole_number(without_point_zero(value), what, 0, most)


def _length(length: Any) -> int:
    if isinstance(length, int | float) and not isinstance(length, bool):
        if length == 0:
            raise FastTTRError("the length is zero; a route is at least 1 car long")
        if length < 0:
            raise FastTTRError(
                f"the length {quoted(length)} is negative; if that marks a tunnel, "
                "give the length and a 'tunnel' column instead"
            )
        if isinstance(length, float) and math.isfinite(length):
            raise FastTTRError(
                f"the length {length} is fractional; a route is a whole number of cars, and a "
                "ferry's locomotives go in a 'locomotives' column"
            )
    return whole_number(length, "the length", 1, UNREACHABLE - 1)


def fields_of(row: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    """A dict with these keys, from a dict of some of them or a list in their order."""
    if isinstance(row, list | tuple) and len(row) <= len(keys):
        row = dict(zip(keys, row, strict=False))
    if not isinstance(row, Mapping):
        raise FastTTRError(f"expected a dict of {', '.join(keys)}, not {quoted(row)}")
    for key in row:
        if key not in keys:
            hint = suggestion(key, keys) if isinstance(key, str) else ""
            raise FastTTRError(f"unknown key {quoted(key)}{hint}")
    return dict.fromkeys(keys) | dict(row)


class PlaceIndex:
    """Cities and countries by name. A country is the set of its border points."""

    def __init__(self, cities: CityIndex, countries: object, routes: Sequence[Route]) -> None:
        self._cities = cities
        self._country_names: dict[str, str] = {}
        self.countries: dict[str, tuple[City, ...]] = {}
        self.country_of: dict[City, str] = {}
        if rows := _items("countries", countries):
            pairs = {frozenset((route.city_a, route.city_b)) for route in routes}
            degrees = Counter(city for pair in pairs for city in pair)
            check_rows("countries", rows, lambda row: self._add(degrees, *row), MAX_CITIES)

    def _add(self, degrees: Counter[City], given: object, points: object) -> None:
        country = _name(given, "a country")
        if self._cities.find(country) is not None or name_key(country) in self._country_names:
            raise FastTTRError(f"{quoted(country)} is already the name of a city or a country")
        members = self.listed_cities(points, f"the country {quoted(country)}")
        for point in members:
            if point in self.country_of:
                raise FastTTRError(f"the border point {quoted(point)} is listed twice")
            # With a second neighbour, a path could enter the country and leave it again.
            if degrees[point] != 1:
                raise FastTTRError(
                    f"the border point {quoted(point)} has {degrees[point]} neighbours; give each "
                    f"way into {country} a border point of its own"
                )
            self.country_of[point] = country
        self.countries[country] = members
        self._country_names[name_key(country)] = country

    def city(self, name: object) -> City:
        """A city's name as the board spells it."""
        return self._cities.cities[self._cities.require(city_label(name))]

    def place(self, name: object) -> City:
        """The name of a city or a country as the board spells it."""
        if not self.countries:
            return self.city(name)
        label = city_label(name)
        if name_key(label) in self._country_names:
            return self._country_names[name_key(label)]
        if self._cities.find(label) is None:
            near = suggestion(str(label), [*self._cities.cities, *self.countries])
            raise FastTTRError(f"unknown city or country {quoted(label)}{near}")
        return self.city(label)

    def city_ids(self, place: City) -> list[int]:
        """The cities that reach a place, which is spelt as the board spells it."""
        members = self.countries.get(place) if isinstance(place, str) else None
        return [self._cities.require(city) for city in members or (place,)]

    def listed_cities(self, names: Any, owner: str) -> tuple[City, ...]:
        is_list = isinstance(names, Iterable) and getattr(names, "ndim", 1) == 1
        if isinstance(names, str) or not is_list:
            raise FastTTRError(f"{owner} needs a list of cities, not {quoted(names)}")
        with errors_in(owner):
            cities = tuple(map(self.city, names))
        if not cities:
            raise FastTTRError(f"{owner} names no city")
        return cities


def check_districts(rows: object, places: PlaceIndex) -> tuple[District, ...]:
    district_of: dict[City, str] = {}
    names: set[str] = set()

    def check(row: Any) -> District:
        given = (row.name, row.points, row.cities) if isinstance(row, District) else row
        values = fields_of(given, ("name", "points", "cities"))
        name = _name(values["name"], "a district")
        if name_key(name) in names:
            raise FastTTRError(f"the district {quoted(name)} is listed twice")
        names.add(name_key(name))
        cities = places.listed_cities(values["cities"], f"the district {quoted(name)}")
        for city in cities:
            if city in district_of:
                raise FastTTRError(
                    f"the district {quoted(name)} names {quoted(city)}, which is already in the "
                    f"district {quoted(district_of[city])}"
                )
            district_of[city] = name
        return District(name, _count(values["points"], "a district's points", MAX_SCORE), cities)

    return tuple(check_rows("districts", rows, check, MAX_CITIES))


def check_attractions(given: object, places: PlaceIndex) -> dict[City, int]:
    def points(cell: object) -> int:
        return _count(cell, "an attraction's points", MAX_SCORE)

    return _by_place("attractions", given, places.city, points)


def check_table(table: Table, given: object, places: PlaceIndex) -> Any:
    """A table of a map's rule, as a board holds it: a tuple of rows, or a dict by place."""

    def site(name: object) -> City:
        place = places.city(name) if table.by == "city" else places.place(name)
        if table.by == "place" and place in places.country_of:
            raise FastTTRError(
                f"{quoted(place)} is a border point; give its {table.name} to "
                f"{quoted(places.country_of[place])}"
            )
        return place

    def row(values: object) -> Mapping[str, Any]:
        cells = fields_of(values, tuple(column.name for column in table.columns))
        for column in table.columns[: table.required]:
            if cells[column.name] is None or str(cells[column.name]).strip() == "":
                raise FastTTRError(f"{column.name} is missing")
        return MappingProxyType({c.name: check_cell(c, cells[c.name]) for c in table.columns})

    if table.by == "row":
        return tuple(check_rows(table.name, given, row, table.most_rows))
    found = _by_place(table.name, given, site, partial(check_cell, table.columns[0]))
    return MappingProxyType({place: cell for place, cell in found.items() if cell != ""})


def _name(given: object, owner: str) -> str:
    if given is None or not str(given).strip():
        raise FastTTRError(f"{owner} needs a name")
    return str(city_label(given))


def _by_place(
    table: str, given: object, spell: Callable[[object], City], check_value: Callable[[object], T]
) -> dict[City, T]:
    values: dict[City, T] = {}

    def check(row: tuple[object, object]) -> None:
        place = spell(row[0])
        if place in values:
            raise FastTTRError(f"{quoted(place)} is listed twice")
        values[place] = check_value(row[1])

    check_rows(table, _items(table, given), check, MAX_CITIES)
    return values


def _items(table: str, given: Any) -> list[tuple[Any, Any]]:
    """A dict's items. A list of pairs will do too, since JSON's keys cannot be integers."""
    try:
        pairs = given.items() if isinstance(given, Mapping) else given
        return [(key, value) for key, value in pairs]
    except (TypeError, ValueError):
        raise FastTTRError(f"{table} must be a dict, not {quoted(given)}") from None
