"""The optional tables of a board folder: borders, country tickets, districts and the like."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import MAX_TICKETS
from fastttr._board.names import City, name_key, suggestion
from fastttr._board.pieces import Ticket, places_of, printed_points
from fastttr._files.reading import meanings
from fastttr._files.reading.fixed import OtherTableError, read_table
from fastttr._files.reading.tables import FileReading, is_long

BORDERS, CARDS, DISTRICTS = "borders.csv", "country-tickets.csv", "districts.csv"
ATTRACTIONS, PASSENGERS = "attractions.csv", "passengers.csv"
HEADERS = {
    BORDERS: ("name", "country"),
    CARDS: ("card", "copies", "origin", "country", "points", "deck"),
    DISTRICTS: ("name", "district", "points"),
    ATTRACTIONS: ("name", "points"),
    PASSENGERS: ("name", "passengers"),
}
_POINT_ZERO = re.compile(r"^(\d+)\.0+$")
"""A spreadsheet may write the card or the district 1 as 1.0."""


class PlaceTables:
    """What a folder's optional tables say, as arguments for `Board`.

    Without settings, a folder does not say that it has such tables. A file that only shares the
    name of one is then ignored, with a note.
    """

    def __init__(
        self,
        folder: Path | None,
        has_settings: bool,
        label: Callable[[str], City],
        cities: Iterable[str],
        encoding: str | None,
    ) -> None:
        self.files: list[FileReading] = []
        self.notes: list[str] = []
        self.arguments: dict[str, Any] = {}
        self.places: dict[str, Callable[[int], str]] = {}
        """For each argument, where its nth item stands in the files."""
        self.countries: list[str] = []
        self._folder, self._has_settings, self._label = folder, has_settings, label
        self._cities = {name_key(label(name)): name for name in cities}
        self._encoding = encoding
        self._country_keys: set[str] = set()
        self._read_borders()
        self._read_districts()
        self._read_numbers(ATTRACTIONS, "attractions")
        self._read_numbers(PASSENGERS, "passengers")

    def read_cards(self) -> list[tuple[Any, str]]:
        """The tickets of country-tickets.csv as rows for `Board`, each with its file and line."""

        def row(card: str, copies: str, a: str, b: str, points: str, deck: str) -> tuple[Any, ...]:
            count = whole_number(meanings.number(copies, "copies"), "copies", 1, MAX_TICKETS)
            worth = (
                None
                if meanings.is_nothing(points)
                else meanings.number(points, "the ticket's worth")
            )
            choice = self._place(_filled(a, "origin")), self._place(_filled(b, "country")), worth
            if meanings.is_nothing(card):
                raise FastTTRError("the card cell is empty; repeat the card on each of its rows")
            return card, count, is_long(deck), choice

        tickets: list[tuple[Any, str]] = []
        if not (file := self._read(CARDS, row)):
            return tickets
        for rows in _grouped(file):
            _, copies, long = _shared(file, rows, 3, "card", "copies or decks")
            choices = [file.items[i][3] for i in rows]
            for i, (_, _, points) in zip(rows, choices, strict=True):
                if points is None and len(rows) > 1:
                    raise FastTTRError(f"{file.place(i)}: each of a card's rows needs its points")
            ticket = {"choices": choices, "long": long} if len(rows) > 1 else (*choices[0], long)
            if len(tickets) + copies > MAX_TICKETS:
                raise FastTTRError(
                    f"{file.place(rows[0])}: a board may have at most {MAX_TICKETS:,} tickets"
                )
            tickets += [(ticket, file.place(rows[0]))] * copies
        return tickets

    def _read(self, name: str, convert: Callable[..., tuple[Any, ...]]) -> FileReading | None:
        if self._folder is None or not os.path.exists(self._folder / name):
            return None
        kind = Path(name).stem.replace("-", " ")
        try:
            self.files.append(
                read_table(self._folder / name, kind, HEADERS[name], convert, self._encoding)
            )
        except OtherTableError as error:
            if self._has_settings:
                raise
            self.notes.append(f"{error}, so the file was ignored")
            return None
        return self.files[-1]

    def _place(self, name: str, context: str = "") -> City:
        """A cell's city or country. `Board` would refuse an unknown one, but without its line."""
        if name_key(name) in self._country_keys:
            return name
        if name_key(self._label(name)) not in self._cities:
            kind = "city or country" if self.countries and not context else "city"
            near = suggestion(name, [*self._cities.values(), *self.countries])
            raise FastTTRError(f"{context}unknown {kind} {quoted(name)}{near}")
        return self._label(name)

    def _read_borders(self) -> None:
        def row(point: str, country: str) -> tuple[Any, ...]:
            return _filled(country, "country"), self._place(_filled(point, "name"))

        if file := self._read(BORDERS, row):
            countries = {
                file.items[rows[0]][0]: [file.items[i][1] for i in rows] for rows in _grouped(file)
            }
            self.arguments["countries"] = countries
            self.places["countries"] = lambda _: file.path
            self.countries = list(countries)
            self._country_keys = set(map(name_key, countries))

    def _read_districts(self) -> None:
        def row(city: str, district: str, points: str) -> tuple[Any, ...]:
            name = _filled(district, "district")
            if not city:
                raise FastTTRError(f"the district {quoted(name)} names no city")
            worth = meanings.number(points, "the district's worth")
            return name, worth, self._place(city, f"the district {quoted(name)}: ")

        if file := self._read(DISTRICTS, row):
            self.arguments["districts"] = [
                (*_shared(file, rows, 2, "district", "points"), [file.items[i][2] for i in rows])
                for rows in _grouped(file)
            ]
            self.places["districts"] = lambda _: file.path

    def _read_numbers(self, name: str, argument: str) -> None:
        def row(place: str, number: str) -> tuple[Any, ...]:
            count = meanings.number(number, f"the {HEADERS[name][1]} cell")
            return self._place(_filled(place, "name")), count

        if file := self._read(name, row):
            self.arguments[argument], self.places[argument] = file.items, file.place


def _filled(cell: str, column: str) -> str:
    if not cell:
        raise FastTTRError(f"the {column} cell is empty")
    return cell


def _grouped(file: FileReading) -> list[list[int]]:
    """The rows that have the same first value, in order of appearance."""
    groups: dict[str, list[int]] = {}
    for i, (key, *_) in enumerate(file.items):
        groups.setdefault(name_key(_POINT_ZERO.sub(r"\1", key)), []).append(i)
    return list(groups.values())


def _shared(file: FileReading, rows: list[int], count: int, kind: str, what: str) -> Any:
    """The first values of a group's rows, on which they must agree."""
    first = file.items[rows[0]][:count]
    for i in rows:
        if file.items[i][1:count] != first[1:]:
            raise FastTTRError(
                f"{file.place(i)}: the rows of the {kind} {quoted(first[0])} give different {what}"
            )
    return first


def plain_ticket_count(board: Board) -> int:
    """How many tickets go in tickets.csv. From the first that cannot, they go with the cards."""
    for i, ticket in enumerate(board.tickets):
        ends = places_of(ticket)
        if len(ends) > 1 or any(place in board.countries for place in ends[0]):
            return i
    return len(board.tickets)


def place_rows(board: Board) -> dict[str, list[tuple[Any, ...]]]:
    """The rows of each optional table."""
    cards = enumerate(board.tickets[plain_ticket_count(board) :], start=1)
    return {
        BORDERS: [(city, name) for name, cities in board.countries.items() for city in cities],
        CARDS: [
            (card, 1, *choice, deck_of(ticket))
            for card, ticket in cards
            for choice in _printed_choices(ticket)
        ],
        DISTRICTS: [(city, d.name, d.points) for d in board.districts for city in d.cities],
        ATTRACTIONS: list(board.attractions.items()),
        PASSENGERS: list(board.passengers.items()),
    }


def deck_of(ticket: Ticket) -> str:
    return "long" if ticket.long else "regular"


def _printed_choices(ticket: Ticket) -> Any:
    is_printed = printed_points(ticket) is not None
    return ticket.choices if is_printed else [(ticket.city_a, ticket.city_b, None)]
