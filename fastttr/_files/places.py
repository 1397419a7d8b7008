"""The optional tables of a board folder: borders, country tickets, districts and the like."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import MAX_TICKETS
from fastttr._board.names import City, name_key
from fastttr._board.pieces import Ticket, places_of, printed_points
from fastttr._files.reading import cells
from fastttr._files.reading.files import FileReading, is_long, read_table

BORDERS, CARDS, DISTRICTS = "borders.csv", "country-tickets.csv", "districts.csv"
ATTRACTIONS, PASSENGERS = "attractions.csv", "passengers.csv"
HEADERS = {
    BORDERS: ("name", "country"),
    CARDS: ("card", "copies", "origin", "country", "points", "deck"),
    DISTRICTS: ("name", "district", "points"),
    ATTRACTIONS: ("name", "points"),
    PASSENGERS: ("name", "passengers"),
}


class PlaceTables:
    """What a folder's optional tables say, as arguments for `Board`."""

    def __init__(self, folder: Path | None, label: Callable[[str], City], with_cards: bool) -> None:
        self.files: list[FileReading] = []
        self.arguments: dict[str, Any] = {}
        self.places: dict[str, Callable[[int], str]] = {}
        """For each argument, where its nth item stands in the files."""
        self.tickets: list[Any] = []
        self.ticket_places: list[str] = []
        self._folder, self._label = folder, label
        self._read_borders()
        self._read_districts()
        self._read_numbers(ATTRACTIONS, "attractions")
        self._read_numbers(PASSENGERS, "passengers")
        if with_cards:
            self._read_cards()

    def _read(self, name: str, convert: Callable[..., tuple[Any, ...]]) -> FileReading | None:
        if self._folder is None or not (self._folder / name).exists():
            return None
        kind = Path(name).stem.replace("-", " ")
        self.files.append(read_table(self._folder / name, kind, HEADERS[name], convert))
        return self.files[-1]

    def _read_borders(self) -> None:
        if file := self._read(BORDERS, lambda point, country: (country, self._label(point))):
            groups = _grouped(file)
            self.arguments["countries"] = [
                (file.items[rows[0]][0], [file.items[i][1] for i in rows]) for rows in groups
            ]
            self.places["countries"] = lambda _: file.path

    def _read_districts(self) -> None:
        def row(city: str, district: str, points: str) -> tuple[Any, ...]:
            if not city:
                raise FastTTRError(f"the district {quoted(district)} names no city")
            return district, cells.number(points, "the district's worth"), self._label(city)

        if file := self._read(DISTRICTS, row):
            self.arguments["districts"] = [
                (*_shared(file, rows, 2, "district", "points"), [file.items[i][2] for i in rows])
                for rows in _grouped(file)
            ]
            self.places["districts"] = lambda _: file.path

    def _read_numbers(self, name: str, argument: str) -> None:
        def row(place: str, number: str) -> tuple[Any, ...]:
            return self._label(place), cells.number(number, f"the {HEADERS[name][1]} cell")

        if file := self._read(name, row):
            self.arguments[argument], self.places[argument] = file.items, file.place

    def _read_cards(self) -> None:
        def row(card: str, copies: str, a: str, b: str, points: str, deck: str) -> tuple[Any, ...]:
            count = whole_number(cells.number(copies, "copies"), "copies", 1, MAX_TICKETS)
            worth = None if cells.is_nothing(points) else cells.number(points, "the ticket's worth")
            return card, count, is_long(deck), (self._label(a), self._label(b), worth)

        if not (file := self._read(CARDS, row)):
            return
        for rows in _grouped(file):
            _, copies, long = _shared(file, rows, 3, "card", "copies or decks")
            choices = [file.items[i][3] for i in rows]
            ticket = {"choices": choices, "long": long} if len(rows) > 1 else (*choices[0], long)
            if len(self.tickets) + copies > MAX_TICKETS:
                raise FastTTRError(
                    f"{file.place(rows[0])}: a board may have at most {MAX_TICKETS:,} tickets"
                )
            self.tickets += [ticket] * copies
            self.ticket_places += [file.place(rows[0])] * copies


def _grouped(file: FileReading) -> list[list[int]]:
    """The rows that have the same first value, in order of appearance."""
    groups: dict[str, list[int]] = {}
    for i, (key, *_) in enumerate(file.items):
        if not key:
            raise FastTTRError(f"{file.place(i)}: a cell is empty")
        groups.setdefault(name_key(key), []).append(i)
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
