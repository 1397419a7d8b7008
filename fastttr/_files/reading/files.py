"""Routes, tickets and cities from a file, each with the line that it came from."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import GRAY, MAX_CITIES, MAX_ROUTES, MAX_TICKETS
from fastttr._board.names import name_key
from fastttr._files.reading import cells
from fastttr._files.reading.columns import Columns, find_columns
from fastttr._files.reading.headers import is_cities_header, is_header, meaning_of
from fastttr._files.reading.matrix import unfold_matrix
from fastttr._files.reading.records import is_json, split_json
from fastttr._files.reading.table import Row, Table, split_text
from fastttr._files.reading.text import read_text

_MAX_TRACKS = 5
_PLAIN_ROUTE = ("normal", "regular", "standard", "land", "plain", "ferry")
_PLAIN_TICKET = ("regular", "normal", "short", "standard", "base")


@dataclass(frozen=True)
class FileReading:
    """What a file holds, and how it was understood."""

    path: str
    kind: str
    encoding: str
    layout: str
    rows: int
    columns: dict[str, str]
    """The label of the column that each meaning was read from."""
    ignored: tuple[str, ...]
    notes: tuple[str, ...]
    items: list[tuple[Any, ...]]
    """Rows as `Board` takes them; for cities, the name and any two coordinates."""
    lines: list[int]
    cities: list[str] | None = None
    """All the cities in order, if the file is a matrix."""

    def place(self, item: int) -> str:
        return f"{self.path}, line {self.lines[item]}"


def read_routes(path: Path, exact: bool) -> FileReading:
    """`exact` is for board folders, whose rows are taken as they stand."""
    table = _read_table(path, "routes", is_header, exact)
    cities = None if table.has_field_names else unfold_matrix(table)
    columns = find_columns(table, "routes", lambda _: False)
    _refuse_past(table, "routes", len(columns.rows), MAX_ROUTES)
    _refuse_thousands(table, columns, "length")
    none_is_gray = _none_is_gray(table, columns)
    listings = Counter(frozenset(_ends(row, columns)) for row in columns.rows)

    def routes(row: Row) -> Iterator[tuple[Any, ...]]:
        value = _getter(row, columns)
        ends = _ends(row, columns, required=True)
        length = cells.number(value("length"), "the length")
        tunnel = cells.flag(value("tunnel"), "the tunnel", "tunnel", _PLAIN_ROUTE)
        colors = _colors(row, columns, none_is_gray)
        if len(colors) == 1 and listings[frozenset(ends)] == 1:
            colors *= _tracks(value("double"), value("tracks"))
        return ((*ends, length, c, _locomotives(value("locomotives")), tunnel) for c in colors)

    items, lines = _convert(table, columns, routes)
    if not exact:
        items, lines = _one_direction(table, items, lines)
    return _reading(table, "routes", columns, items, lines, cities)


def read_tickets(path: Path, exact: bool, is_city: Callable[[str], bool]) -> FileReading:
    table = _read_table(path, "tickets", is_header, exact)
    if len(table.rows) == 1 and is_header(table.rows[0].cells) and exact:
        return _reading(table, "tickets", Columns([], table.rows[0]), [], [])
    columns = find_columns(table, "tickets", is_city)
    _refuse_past(table, "tickets", len(columns.rows), MAX_TICKETS)
    _refuse_thousands(table, columns, "points")

    def ticket(row: Row) -> Iterator[tuple[Any, ...]]:
        value = _getter(row, columns)
        ends = _ends(row, columns, required=True)
        worth = value("points")
        points = None if cells.is_nothing(worth) else cells.number(worth, "the ticket's worth")
        yield *ends, points, cells.flag(value("long"), "the deck", "long", _PLAIN_TICKET)

    items, lines = _convert(table, columns, ticket)
    blank = [line for item, line in zip(items, lines, strict=True) if item[2] is None]
    if 0 < len(blank) < len(items) and not exact:
        table.note(blank[0], "this ticket has no points, so it is worth its shortest path")
    return _reading(table, "tickets", columns, items, lines)


def read_cities(path: Path, exact: bool) -> FileReading:
    table = _read_table(path, "cities", is_cities_header, exact)
    at = next((i for i, row in enumerate(table.rows[:100]) if is_cities_header(row.cells)), None)
    if at is None:
        raise table.error(table.rows[0].line, "expected a header: name,lon,lat or name,x,y")
    header = table.rows[at]
    columns = Columns(table.rows[at + 1 :], header)
    _refuse_past(table, "cities", len(columns.rows), MAX_CITIES)
    named = {
        "lon" if name_key(cell) == "long" else meaning_of(cell): column
        for column, cell in enumerate(header.cells)
    }
    axes = next((pair for pair in (("lon", "lat"), ("x", "y")) if set(pair) <= set(named)), ())
    if not axes and {"lon", "lat", "x", "y"} & set(named):
        raise table.error(header.line, "coordinates need both lon and lat, or both x and y")
    columns.of = {"name": named.get("city", named.get("name", 0))} | {a: named[a] for a in axes}

    def city(row: Row) -> Iterator[tuple[Any, ...]]:
        value = _getter(row, columns)
        yield value("name"), *(cells.coordinate(value(axis), axis) for axis in axes)

    return _reading(table, "cities", columns, *_convert(table, columns, city))


def _read_table(
    path: Path, kind: str, is_header: Callable[[Sequence[str]], bool], exact: bool
) -> Table:
    text, encoding = read_text(path)
    table = Table(path, encoding)
    if is_json(text):
        split_json(table, text, kind)
    else:
        split_text(table, text, is_header, exact)
    return table


def _convert(
    table: Table, columns: Columns, convert: Callable[[Row], Iterator[tuple[Any, ...]]]
) -> tuple[list[tuple[Any, ...]], list[int]]:
    items, lines = [], []
    for row in columns.rows:
        try:
            for item in convert(row):
                items.append(item)
                lines.append(row.line)
        except FastTTRError as error:
            spaced = table.layout == "space-separated" and len(row.cells) > len(columns.of)
            hint = "; names with spaces need commas between them" * spaced
            raise table.error(row.line, f"{error}{hint}") from None
    return items, lines


def _reading(
    table: Table,
    kind: str,
    columns: Columns,
    items: list[tuple[Any, ...]],
    lines: list[int],
    cities: list[str] | None = None,
) -> FileReading:
    labels = {meaning: columns.label(column) for meaning, column in columns.of.items()}
    if columns.colors:
        labels["color"] = ", ".join(map(columns.label, columns.colors))
    header = ", with a header" if columns.header else ", with no header"
    return FileReading(
        str(table.path),
        kind,
        table.encoding,
        table.layout + header * (not table.has_field_names),
        len(columns.rows),
        labels,
        tuple(map(columns.label, columns.unused())),
        tuple(table.notes),
        items,
        lines,
        cities,
    )


def _getter(row: Row, columns: Columns) -> Callable[[str], str]:
    return lambda meaning: row.cell(columns.of[meaning]) if meaning in columns.of else ""


def _ends(row: Row, columns: Columns, required: bool = False) -> tuple[str, str]:
    a, b = row.cell(columns.of["city_a"]), row.cell(columns.of["city_b"])
    if required and not (a and b):
        raise FastTTRError(f"expected two cities, not {quoted(row.cells)}")
    if required and "\n" in a + b:
        raise FastTTRError("a city's name must be text on one line; is a quotation mark missing?")
    return a, b


def _refuse_past(table: Table, kind: str, count: int, limit: int) -> None:
    if count > limit:
        raise table.error(None, f"{count:,} {kind}; a board may have at most {limit:,}")


def _refuse_thousands(table: Table, columns: Columns, meaning: str) -> None:
    """Among plain numbers, 1.000 may be a thousand; where all have decimals, it is one."""
    values = [(row.line, _getter(row, columns)(meaning)) for row in columns.rows]
    if any(value.isdecimal() for _, value in values):
        for line, value in values:
            if cells.may_be_thousands(value):
                raise table.error(line, f"{value} could mean thousands or decimals; write it plain")


def _none_is_gray(table: Table, columns: Columns) -> bool:
    """Whether `None` as a second colour is a gray twin, rather than no twin."""
    if len(columns.colors) < 2:
        return False
    first, second = ([row.cell(c).lower() for row in columns.rows] for c in columns.colors[:2])
    if "none" not in first or "none" not in second:
        return False
    if not any(map(cells.is_nothing, second)):
        line = columns.rows[second.index("none")].line
        raise table.error(line, "a second colour of None could be gray or no route; say 'gray'")
    return True


def _colors(row: Row, columns: Columns, none_is_gray: bool) -> list[str]:
    """One colour for each route that the row stands for."""
    first, *others = [row.cell(column) for column in columns.colors] or [""]
    colors = cells.colors(first) or [GRAY]
    for cell in others:
        if none_is_gray or cell.lower() != "none":
            colors += cells.colors(cell)
    if cells.is_nothing(first) and len(colors) > 1:
        raise FastTTRError("there is a second colour but no first; write gray if it is a double")
    return colors


def _locomotives(cell: str) -> int | float:
    if cells.is_nothing(cell) or (cells.is_flag(cell) and not cells.flag(cell, "", "")):
        return 0
    return cells.number(cell, "the number of locomotives")


def _tracks(double: str, count: str) -> int:
    """How many routes a row stands for, by a column that says double or counts them."""
    if not cells.is_nothing(count):
        return whole_number(cells.number(count, "the tracks"), "the tracks", 1, _MAX_TRACKS)
    return 1 + cells.flag(double, "the double", "double", ("single",))


def _one_direction(
    table: Table, routes: list[tuple[Any, ...]], lines: list[int]
) -> tuple[list[tuple[Any, ...]], list[int]]:
    """If the file lists every route from both its ends, keep each only as it first comes."""
    key = cache(name_key)
    ends = [(key(a), key(b)) for a, b, *_ in routes]
    directed = set(ends)
    mirrored = sum((b, a) in directed for a, b in directed if a != b)
    # Doubles may be typed from opposite ends, but no board is mostly doubles.
    if 4 * mirrored <= 3 * len(directed):
        return routes, lines
    waiting: dict[tuple[Any, ...], list[int]] = {}
    kept = []
    for i, ((a, b), route) in enumerate(zip(ends, routes, strict=True)):
        if waiting.get((b, a, *route[2:])):
            waiting[b, a, *route[2:]].pop()
        else:
            waiting.setdefault((a, b, *route[2:]), []).append(i)
            kept.append(i)
    if unmatched := [i for rest in waiting.values() for i in rest]:
        if mirrored <= 4 and len(unmatched) == len(routes):
            return routes, lines
        a, b, *_ = routes[min(unmatched)]
        raise table.error(
            lines[min(unmatched)],
            f"the file lists its routes in both directions, but {quoted(a)} to {quoted(b)} has no "
            "equal row the other way; mend it, or list each route once",
        )
    table.note(None, "every route is listed in both directions, so each was read as a single route")
    return [routes[i] for i in kept], [lines[i] for i in kept]
