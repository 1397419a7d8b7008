"""Countries, districts, attractions and passengers, as the nodes of a graph carry them.

Each node holds only what is true of its own city, so a subgraph keeps its share. An entry starts
with its rank in its table, since a graph's file may reorder the nodes.
"""

from collections.abc import Mapping
from typing import Any

from fastttr._board.board import Board
from fastttr._board.names import City

Entries = dict[str, list[Any]]


def entries_by_city(board: Board) -> dict[City, Entries]:
    entries: dict[City, Entries] = {city: {} for city in board.cities}
    for rank, (point, country) in enumerate(board._places.country_of.items()):
        entries[point]["country"] = [rank, country]
    members = ((city, district) for district in board.districts for city in district.cities)
    for rank, (city, district) in enumerate(members):
        entries[city]["district"] = [rank, district.name, district.points, len(district.cities)]
    for rank, (city, points) in enumerate(board.attractions.items()):
        entries[city]["attraction"] = [rank, points]
    for rank, (place, count) in enumerate(board.passengers.items()):
        for city in board._cities_at(place):
            entries[city]["passengers"] = [rank, count]
    return entries


def place_arguments(entries: Mapping[City, Entries]) -> dict[str, Any]:
    """The arguments of `Board` that these cities' entries stand for."""
    country_of = dict(_ranked(entries, "country"))
    countries: dict[str, list[City]] = {}
    for point, country in country_of.items():
        countries.setdefault(country, []).append(point)
    districts: dict[tuple[str, int, int], list[City]] = {}
    for city, name, points, size in _ranked(entries, "district"):
        districts.setdefault((name, points, size), []).append(city)
    return {
        "countries": countries,
        # Part of a district would score too easily.
        "districts": [
            (name, points, cities)
            for (name, points, size), cities in districts.items()
            if len(cities) == size
        ],
        "attractions": dict(_ranked(entries, "attraction")),
        "passengers": {
            country_of.get(city, city): count for city, count in _ranked(entries, "passengers")
        },
    }


def _ranked(entries: Mapping[City, Entries], key: str) -> list[Any]:
    """A row for each city with an entry under `key`: the city, and the entry without its rank."""
    found = [(city, own[key]) for city, own in entries.items() if key in own]
    found.sort(key=lambda pair: pair[1][0])
    return [(city, *entry[1:]) for city, entry in found]
