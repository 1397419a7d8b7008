"""The tables of a board folder, whose columns have fixed names.

In the form that `save_board` writes, they are read with no guess. One that someone has edited into
another form goes to the readers for other people's files, which are imported only then.
"""

import csv
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import COLORS, GRAY, MAX_PAIRS, MAX_TICKETS
from fastttr._board.names import City, name_key, suggestion
from fastttr._board.pieces import RARE_ROUTE_FIELDS
from fastttr._files.reading.meanings import is_long, is_nothing, number, unescaped
from fastttr._files.reading.sheet import (
    MAX_ROWS,
    Columns,
    FileReading,
    Row,
    Sheet,
    convert_rows,
    reading_of,
    refuse_past,
    refuse_thousands,
)
from fastttr._files.reading.text import encoding_doubts, read_bytes, read_text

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

_COUNTS = ("points", "copies", "passengers")
ROUTE_COLUMNS = ("city_a", "city_b", "length", "color", "locomotives", "tunnel")
_MAIN_HEADERS: dict[str, list[tuple[str, ...]]] = {
    "routes": [
        ROUTE_COLUMNS,
        *((*ROUTE_COLUMNS, rare) for rare in RARE_ROUTE_FIELDS),
        (*ROUTE_COLUMNS, *RARE_ROUTE_FIELDS),
    ],
    "tickets": [("city_a", "city_b", "points", "deck")],
    "cities": [("name",), ("name", "x", "y"), ("name", "lon", "lat")],
}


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
            count = whole_number(number(copies, "copies"), "copies", 1, MAX_TICKETS)
            worth = None if is_nothing(points) else number(points, "the ticket's worth")
            choice = self._place(_filled(a, "origin")), self._place(_filled(b, "country")), worth
            if is_nothing(card):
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
                _read_table(self._folder / name, kind, HEADERS[name], convert, self._encoding)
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
            worth = number(points, "the district's worth")
            return name, worth, self._place(city, f"the district {quoted(name)}: ")

        if file := self._read(DISTRICTS, row):
            self.arguments["districts"] = [
                (*_shared(file, rows, 2, "district", "points"), [file.items[i][2] for i in rows])
                for rows in _grouped(file)
            ]
            self.places["districts"] = lambda _: file.path

    def _read_numbers(self, name: str, argument: str) -> None:
        def row(place: str, cell: str) -> tuple[Any, ...]:
            count = number(cell, f"the {HEADERS[name][1]} cell")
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


class OtherTableError(FastTTRError):
    """A file lacks the header that its name calls for."""


def _read_table(
    path: Path,
    kind: str,
    names: tuple[str, ...],
    convert: Callable[..., tuple[Any, ...]],
    encoding: str | None,
) -> FileReading:
    """`convert` takes a row's cells."""
    keys = [name_key(name) for name in names]

    def is_its_header(row: Sequence[str]) -> bool:
        return set(keys) <= set(map(name_key, row))

    sheet = _strict_sheet(path, [names])
    if sheet is None:
        from fastttr._files.reading.separated import split_text

        text, used = read_text(path, encoding)
        sheet = Sheet(path, used, text=text, notes=encoding_doubts(path, text, used, encoding))
        split_text(sheet, is_its_header, exact=True)
    at = sheet.header_place(is_its_header)
    if at is None:
        place = sheet.place(sheet.rows[0].line)
        raise OtherTableError(f"{place}: expected the header {','.join(names)}")
    header, *rows = sheet.rows[at:]
    refuse_past(sheet, kind, len(rows), MAX_PAIRS)
    found = [name_key(cell) for cell in header.cells]
    for name, key in zip(names, keys, strict=True):
        if found.count(key) > 1:
            raise sheet.error(header.line, f"two columns are named {name}")
    columns = Columns(rows, header, dict(zip(names, map(found.index, keys), strict=True)))
    for name in names:
        if name in _COUNTS:
            refuse_thousands(sheet, columns, name)

    # A card numbered #1, or a spreadsheet's #REF!, would vanish without a word.
    for remark in sheet.comments:
        if len(remark.cells) == len(header.cells) and remark.cell(0)[1:2].isalnum():
            sheet.note(remark.line, "this row starts with #, so it was skipped as a comment")
            break

    def item(row: Row) -> Iterator[tuple[Any, ...]]:
        if any(row.cells[len(header.cells) :]):
            raise FastTTRError(f"there are more cells than the header's {len(header.cells)}")
        yield convert(*map(columns.getter(row), names))

    return reading_of(sheet, kind, columns, *convert_rows(sheet, columns, item))


def _count(cell: str) -> int:
    if not cell.isdecimal():
        raise ValueError(cell)
    return int(cell)


_VALUE_OF: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("city_a", "city_b", "name"), lambda cell: _filled(cell, "name")),
    **dict.fromkeys(("length", "locomotives", *RARE_ROUTE_FIELDS), _count),
    **dict.fromkeys(("x", "y", "lon", "lat"), float),
    "color": {color: color for color in (*COLORS, GRAY)}.__getitem__,
    "tunnel": {"0": False, "1": True}.__getitem__,
    "deck": {"regular": False, "long": True}.__getitem__,
    "points": lambda cell: _count(cell) if cell else None,
}


def read_strictly(path: Path, kind: str) -> FileReading | None:
    """A folder's routes, tickets or cities."""
    sheet = _strict_sheet(path, _MAIN_HEADERS[kind])
    if sheet is None or (kind == "routes" and len(sheet.rows) == 1):
        return None
    header, *rows = sheet.rows
    absent = dict.fromkeys((*ROUTE_COLUMNS, *RARE_ROUTE_FIELDS), 0) if kind == "routes" else {}
    items = []
    try:
        for row in rows:
            cells = zip(header.cells, row.cells, strict=True)
            values = absent | {name: _VALUE_OF[name](cell) for name, cell in cells}
            items.append(tuple(values.values()))
    except (KeyError, ValueError):
        return None
    places = {"long" if name == "deck" else name: i for i, name in enumerate(header.cells)}
    return reading_of(sheet, kind, Columns(rows, header, places), items, [r.line for r in rows])


def _strict_sheet(path: Path, headers: Sequence[tuple[str, ...]]) -> Sheet | None:
    """UTF-8, commas, one of these headers, and a whole row on every line."""
    try:
        lines = read_bytes(path).decode().removesuffix("\n").split("\n", MAX_ROWS)
        table = list(csv.reader(lines, strict=True))
    except (UnicodeError, csv.Error):
        return None
    if len(table) != len(lines) or tuple(table[0]) not in headers:
        return None
    rows = []
    for place, (line, cells) in enumerate(zip(lines, table, strict=True), start=1):
        is_tidy = all(cell == cell.strip() for cell in cells) and any(cells)
        is_repeat = place > 1 and cells == table[0]
        if len(cells) != len(table[0]) or not is_tidy or is_repeat or line.startswith(("#", "//")):
            return None
        rows.append(Row(place, list(map(unescaped, cells))))
    return Sheet(path, "UTF-8", "comma-separated", rows)
