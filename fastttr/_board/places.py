"""What a map says of its places beyond routes: countries, districts, attractions, passengers."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number, without_point_zero
from fastttr._board.constants import MAX_CITIES, MAX_SCORE
from fastttr._board.names import City, CityIndex, city_label, name_key, suggestion
from fastttr._board.pieces import District, Route
from fastttr._board.rows import check_rows, fields_of


class PlaceIndex:
    """Cities and countries by name. A country is the set of its border points."""

    def __init__(self, cities: CityIndex, countries: object, routes: Sequence[Route]) -> None:
        self._cities = cities
        self._country_names: dict[str, str] = {}
        self.countries: dict[str, tuple[City, ...]] = {}
        self.country_of: dict[City, str] = {}
        if rows := _items("countries", countries):
            degrees = Counter(city for route in routes for city in (route.city_a, route.city_b))
            check_rows(
                "countries", rows, lambda row: self._add(row[0], row[1], degrees), MAX_CITIES
            )

    def _add(self, given: object, points: object, degrees: Counter[City]) -> None:
        country = _name(given, "a country")
        if self._cities.find(country) is not None or name_key(country) in self._country_names:
            raise FastTTRError(f"{quoted(country)} is already the name of a city or a country")
        members = self.listed_cities(points, f"the country {quoted(country)}")
        for point in members:
            if point in self.country_of:
                raise FastTTRError(f"the border point {quoted(point)} is listed twice")
            # With a second route, a path could enter the country and leave it again.
            if degrees[point] != 1:
                raise FastTTRError(
                    f"the border point {quoted(point)} has {degrees[point]} routes; give each "
                    f"route into {country} a border point of its own"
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
        try:
            cities = tuple(map(self.city, names))
        except FastTTRError as error:
            raise FastTTRError(f"{owner}: {error}") from None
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
        points = without_point_zero(values["points"])
        return District(name, whole_number(points, "a district's points", 0, MAX_SCORE), cities)

    return tuple(check_rows("districts", rows, check, MAX_CITIES))


def check_attractions(given: object, places: PlaceIndex) -> dict[City, int]:
    return _numbers("attractions", given, places.city, "an attraction's points")


def check_passengers(given: object, places: PlaceIndex) -> dict[City, int]:
    def site(name: object) -> City:
        place = places.place(name)
        if place in places.country_of:
            raise FastTTRError(
                f"{quoted(place)} is a border point; give its passengers to "
                f"{quoted(places.country_of[place])}"
            )
        return place

    return _numbers("passengers", given, site, "the number of passengers")


def _name(given: object, owner: str) -> str:
    if given is None or not str(given).strip():
        raise FastTTRError(f"{owner} needs a name")
    return str(city_label(given))


def _numbers(
    table: str, given: object, spell: Callable[[object], City], what: str
) -> dict[City, int]:
    numbers: dict[City, int] = {}

    def check(row: tuple[object, object]) -> None:
        place = spell(row[0])
        if place in numbers:
            raise FastTTRError(f"{quoted(place)} is listed twice")
        numbers[place] = whole_number(without_point_zero(row[1]), what, 0, MAX_SCORE)

    check_rows(table, _items(table, given), check, MAX_CITIES)
    return numbers


def _items(table: str, given: Any) -> list[tuple[Any, Any]]:
    """A dict's items. A list of pairs will do too, since JSON's keys cannot be integers."""
    try:
        pairs = given.items() if isinstance(given, Mapping) else given
        return [(key, value) for key, value in pairs]
    except (TypeError, ValueError):
        raise FastTTRError(f"{table} must be a dict, not {quoted(given)}") from None
