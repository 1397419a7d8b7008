"""The tables of a board folder, whose columns have fixed names.

In the form that `save_board` writes, they are read with no guess. One that someone has edited into
another form goes to the readers for other people's files, which are imported only then.
"""

import csv
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import COLORS, GRAY, MAX_PAIRS, MAX_TICKETS
from fastttr._board.names import City, name_key, suggestion
from fastttr._board.pieces import RARE_ROUTE_FIELDS
from fastttr._files.reading.meanings import flag, is_long, is_nothing, number, unescaped, worth
from fastttr._files.reading.sheet import MAX_ROWS, Item, Row, Sheet, Table
from fastttr._files.reading.text import encoding_doubts, read_bytes, read_text
from fastttr._map_rules import MAP_RULES, TABLES, _rule
from fastttr._map_rules import ROUTE_COLUMNS as RULE_COLUMNS

BORDERS, CARDS, DISTRICTS = "borders.csv", "country-tickets.csv", "districts.csv"
ATTRACTIONS = "attractions.csv"
RULE_FILES = {table.file: table for table in TABLES if table.by != "city"}
"""Those of the maps' rules."""
CITY_COLUMNS = {table.columns[0].name: table for table in TABLES if table.by == "city"}
HEADERS = {
    BORDERS: ("name", "country"),
    CARDS: ("card", "copies", "origin", "country", "points", "deck"),
    DISTRICTS: ("name", "district", "points"),
    ATTRACTIONS: ("name", "points"),
    **{
        file: ("name",) * (table.by == "place") + tuple(column.name for column in table.columns)
        for file, table in RULE_FILES.items()
    },
}
_POINT_ZERO = re.compile(r"^(\d+)\.0+$")
"""A spreadsheet may write the card or the district 1 as 1.0."""
_COUNTS = ("copies", "points", *(c.name for t in TABLES for c in t.columns if c.default == 0))
_RULE_COLUMNS = {"routes": [c.name for c in RULE_COLUMNS], "cities": list(CITY_COLUMNS)}
_FIRST_WITH_RULE_COLUMNS = 3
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
    """What a folder's optional tables say, as `items` by the argument of `Board` that takes them.

    Without settings, a folder does not say that it has such tables. A file that only shares the
    name of one is then ignored, with a note.
    """

    def __init__(
        self,
        folder: Path | None,
        folder_format: int | None,
        label: Callable[[str], City],
        cities: Iterable[str],
        encoding: str | None,
    ) -> None:
        self.files: list[Table] = []
        self.notes: list[str] = []
        self.items: dict[str, list[Item]] = {}
        self.countries: list[str] = []
        self._folder, self._format, self._label = folder, folder_format, label
        self._cities = {name_key(label(name)): name for name in cities}
        self._encoding = encoding
        self._country_keys: set[str] = set()
        self._read_borders()
        self._read_districts()
        self._read_numbers(ATTRACTIONS, "attractions")
        for file, table in RULE_FILES.items():
            if table.by == "place":
                self._read_numbers(file, table.name)
            else:
                self.items[table.name] = self._read(file, partial(_cells, table.columns))

    def with_rule_columns(self, routes: Table, cities: Table | None) -> list[Item]:
        """The routes with their cells for the maps' rules. The cities' cells go into `items`.

        Without the rule's table, a folder of no format or an early one may mean something else by
        such a column.
        """
        is_recent = (self._format or 0) >= _FIRST_WITH_RULE_COLUMNS
        rules = [
            rule
            for rule in MAP_RULES
            if self._folder is not None
            and (is_recent or any(self.items.get(table.name) for table in rule.tables))
        ]
        for table in (t for rule in rules for t in rule.tables if t.by == "city"):
            cells = _column(cities, table.columns[0]) if cities else {}
            self.items[table.name] = [
                city._replace(row=(self._label(city.row[0]), cells[city.line]))
                for city in (cities.items if cities and cells else ())
            ]
        columns = {c.name: _column(routes, c) for rule in rules for c in rule.route_columns}
        if not any(columns.values()):
            return routes.items
        return [
            route._replace(
                row=(*route.row, *(columns.get(c.name, {}).get(route.line) for c in RULE_COLUMNS))
            )
            for route in routes.items
        ]

    def _is_expected(self, name: str) -> bool:
        """Whether the folder's settings say that a file of this name is one of its tables."""
        return (self._format or 0) >= first_format_with(name)

    def read_cards(self) -> list[Item]:
        """The tickets of country-tickets.csv."""

        def row(card: str, copies: str, a: str, b: str, points: str, deck: str) -> tuple[Any, ...]:
            count = whole_number(number(copies, "copies"), "copies", 1, MAX_TICKETS)
            choice = self._place(_filled(a, "origin")), self._place(_filled(b, "country"))
            if is_nothing(card):
                raise FastTTRError("the card cell is empty; repeat the card on each of its rows")
            return card, count, is_long(deck), (*choice, worth(points))

        tickets: list[Item] = []
        for group in _grouped(self._read(CARDS, row)):
            _, copies, long, choices = _joined(group, "card", "copies or decks").row
            for item, (_, _, points) in zip(group, choices, strict=True):
                if points is None and len(group) > 1:
                    raise FastTTRError(f"{item.place}: each of a card's rows needs its points")
            ticket = {"choices": choices, "long": long} if len(group) > 1 else (*choices[0], long)
            if len(tickets) + copies > MAX_TICKETS:
                reason = f"a board may have at most {MAX_TICKETS:,} tickets"
                raise FastTTRError(f"{group[0].place}: {reason}")
            tickets += [group[0]._replace(row=ticket)] * copies
        return tickets

    def _read(self, name: str, convert: Callable[..., tuple[Any, ...]]) -> list[Item]:
        """`convert` takes a row's cells, in the order of `HEADERS`."""
        if self._folder is None or not os.path.exists(self._folder / name):
            return []
        names = HEADERS[name]
        keys = set(map(name_key, names[: _required(name)]))

        def is_its_header(row: Sequence[str]) -> bool:
            return keys <= set(map(name_key, row))

        sheet = _strict_sheet(self._folder / name, [names])
        if sheet is None:
            from fastttr._files.reading.separated import split_text

            text, used = read_text(self._folder / name, self._encoding)
            sheet = Sheet(self._folder / name, used, text=text)
            sheet.notes += encoding_doubts(sheet.path, text, used, self._encoding)
            split_text(sheet, is_its_header, exact=True)
        at = sheet.header_place(is_its_header)
        if at is None:
            reason = f"{sheet.place(sheet.rows[0].line)}: expected the header {','.join(names)}"
            if self._is_expected(name):
                raise FastTTRError(reason)
            self.notes.append(f"{reason}, so the file was ignored")
            return []
        self.files.append(_table_below(sheet, at, convert))
        return self.files[-1].items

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

        self.items["countries"] = [
            _joined(group, "country", "names") for group in _grouped(self._read(BORDERS, row))
        ]
        self.countries = [item.row[0] for item in self.items["countries"]]
        self._country_keys = set(map(name_key, self.countries))

    def _read_districts(self) -> None:
        def row(city: str, district: str, points: str) -> tuple[Any, ...]:
            name = _filled(district, "district")
            if not city:
                raise FastTTRError(f"the district {quoted(name)} names no city")
            score = number(points, "the district's worth")
            return name, score, self._place(city, f"the district {quoted(name)}: ")

        self.items["districts"] = [
            _joined(group, "district", "points") for group in _grouped(self._read(DISTRICTS, row))
        ]

    def _read_numbers(self, name: str, argument: str) -> None:
        def row(place: str, cell: str) -> tuple[Any, ...]:
            count = number(cell, f"the {HEADERS[name][1]} cell")
            return self._place(_filled(place, "name")), count

        self.items[argument] = self._read(name, row)


def first_format_with(file: str) -> int:
    return RULE_FILES[file].first_format if file in RULE_FILES else 2


def _required(file: str) -> int:
    """How many of a table's first columns its file must have."""
    table = RULE_FILES.get(file)
    return table.required if table and table.by == "row" else len(HEADERS[file])


def _cells(columns: Sequence[_rule.Column], *cells: str) -> tuple[Any, ...]:
    return tuple(map(_cell, columns, cells))


def _cell(column: _rule.Column, text: str) -> Any:
    """`Board` checks its range."""
    if is_nothing(text):
        return None
    if isinstance(column.default, bool):
        return flag(text, f"the {column.name} cell", column.name)
    return (
        text if isinstance(column.default, str | tuple) else number(text, f"the {column.name} cell")
    )


def _column(table: Table, column: _rule.Column) -> dict[int | None, Any]:
    """By line. It is empty if the table has no such column."""
    found = [name_key(cell) for cell in table.header.cells] if table.header else []
    if name_key(column.name) not in found:
        return {}
    place, cells = found.index(name_key(column.name)), dict[int | None, Any]()
    if found.count(found[place]) > 1 and table.header:
        raise table.sheet.error(table.header.line, f"two columns are named {column.name}")
    table.of[column.name] = place
    for row in table.rows:
        try:
            cells[row.line] = _cell(column, row.cell(place))
        except FastTTRError as error:
            raise table.error(row.line, str(error), "") from None
    return cells


def _filled(cell: str, column: str) -> str:
    if not cell:
        raise FastTTRError(f"the {column} cell is empty")
    return cell


def _grouped(items: list[Item]) -> list[list[Item]]:
    """The items that have the same first value, in order of appearance."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(name_key(_POINT_ZERO.sub(r"\1", item.row[0])), []).append(item)
    return list(groups.values())


def _joined(group: list[Item], kind: str, what: str) -> Item:
    """One item that lists the last values of a group's rows. They must agree on the others."""
    name, *shared, _ = group[0].row
    for item in group:
        if list(item.row[1:-1]) != shared:
            reason = f"the rows of the {kind} {quoted(name)} give different {what}"
            raise FastTTRError(f"{item.place}: {reason}")
    return Item((name, *shared, [item.row[-1] for item in group]), group[0].table, None)


def _table_below(sheet: Sheet, at: int, convert: Callable[..., tuple[Any, ...]]) -> Table:
    """An optional table, whose header is the row `at`."""
    header, *rows = sheet.rows[at:]
    table = Table(sheet, sheet.path.stem.replace("-", " "), rows, header)
    table.refuse_past(MAX_PAIRS)
    found = [name_key(cell) for cell in header.cells]
    for name in HEADERS[sheet.path.name]:
        if found.count(name_key(name)) > 1:
            raise sheet.error(header.line, f"two columns are named {name}")
        if name_key(name) in found:
            table.of[name] = found.index(name_key(name))
    for name in _COUNTS:
        table.refuse_thousands(name)

    # A card numbered #1, or a spreadsheet's #REF!, would vanish without a word.
    for remark in sheet.comments:
        if len(remark.cells) == len(header.cells) and remark.cell(0)[1:2].isalnum():
            sheet.note(remark.line, "this row starts with #, so it was skipped as a comment")
            break

    def item(row: Row) -> Iterator[tuple[Any, ...]]:
        if any(row.cells[len(header.cells) :]):
            raise FastTTRError(f"there are more cells than the header's {len(header.cells)}")
        yield convert(*map(table.getter(row), HEADERS[sheet.path.name]))

    table.convert(item)
    return table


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


def read_strictly(path: Path, kind: str) -> Table | None:
    """A folder's routes, tickets or cities."""
    sheet = _strict_sheet(path, _MAIN_HEADERS[kind], _RULE_COLUMNS.get(kind, ()))
    if sheet is None or (kind == "routes" and len(sheet.rows) == 1):
        return None
    header, *rows = sheet.rows
    absent = dict.fromkeys((*ROUTE_COLUMNS, *RARE_ROUTE_FIELDS), 0) if kind == "routes" else {}
    usual = [name for name in header.cells if name in _VALUE_OF]
    places = {"long" if name == "deck" else name: i for i, name in enumerate(usual)}
    table = Table(sheet, kind, rows, header, places)
    try:
        for row in rows:
            cells = zip(usual, row.cells, strict=False)
            values = absent | {name: _VALUE_OF[name](cell) for name, cell in cells}
            table.items.append(Item(tuple(values.values()), table, row.line))
    except (KeyError, ValueError):
        return None
    return table


def _strict_sheet(
    path: Path, headers: Sequence[tuple[str, ...]], more: Sequence[str] = ()
) -> Sheet | None:
    """UTF-8, commas, one of these headers with any `more` columns, and a whole row a line."""
    try:
        lines = read_bytes(path).decode().removesuffix("\n").split("\n", MAX_ROWS)
        table = list(csv.reader(lines, strict=True))
    except (UnicodeError, csv.Error):
        return None
    usual = sum(name not in more for name in table[0]) if table else 0
    if len(table) != len(lines) or tuple(table[0][:usual]) not in headers:
        return None
    rows = []
    for place, (line, cells) in enumerate(zip(lines, table, strict=True), start=1):
        is_tidy = all(cell == cell.strip() for cell in cells) and any(cells)
        is_repeat = place > 1 and cells == table[0]
        if len(cells) != len(table[0]) or not is_tidy or is_repeat or line.startswith(("#", "//")):
            return None
        rows.append(Row(place, list(map(unescaped, cells))))
    return Sheet(path, "UTF-8", "comma-separated", rows)
