"""Routes, tickets and cities from a file, each with the line that it came from."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import GRAY, MAX_CITIES, MAX_PAIRS, MAX_ROUTES, MAX_TICKETS
from fastttr._board.names import name_key
from fastttr._board.pieces import RARE_ROUTE_FIELDS
from fastttr._files.reading import cells
from fastttr._files.reading.columns import Columns, find_columns
from fastttr._files.reading.headers import is_cities_header, is_header, meaning_of
from fastttr._files.reading.matrix import unfold_matrix
from fastttr._files.reading.records import is_json, split_json
from fastttr._files.reading.sheet import Row, Sheet, split_text
from fastttr._files.reading.text import read_text

_MAX_TRACKS = 5
_PLAIN_ROUTE = ("normal", "regular", "standard", "land", "plain", "ferry")
_PLAIN_TICKET = ("regular", "normal", "short", "standard", "base")
_COUNTS = ("points", "copies", "passengers")


class OtherTableError(FastTTRError):
    """A file lacks the header that its name calls for."""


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
    sheet = _read_sheet(path, "routes", is_header, exact)
    cities = None if sheet.has_field_names else unfold_matrix(sheet)
    columns = find_columns(sheet, "routes", lambda _: False)
    _refuse_past(sheet, "routes", len(columns.rows), MAX_ROUTES)
    _refuse_thousands(sheet, columns, "length")
    none_is_gray = _none_is_gray(sheet, columns)
    listings = Counter(frozenset(_ends(row, columns)) for row in columns.rows)

    def routes(row: Row) -> Iterator[tuple[Any, ...]]:
        value = _getter(row, columns)
        ends = _ends(row, columns, required=True)
        length = cells.number(value("length"), "the length")
        tunnel = cells.flag(value("tunnel"), "the tunnel", "tunnel", _PLAIN_ROUTE)
        colors = _colors(row, columns, none_is_gray)
        if len(colors) == 1 and listings[frozenset(ends)] == 1:
            colors *= _tracks(value("double"), value("tracks"))
        locomotives = _count(value("locomotives"), "the number of locomotives")
        rare = [_count(value(name), f"the {name} cell") for name in RARE_ROUTE_FIELDS]
        return ((*ends, length, color, locomotives, tunnel, *rare) for color in colors)

    items, lines = _convert(sheet, columns, routes)
    if not exact:
        items, lines = _one_direction(sheet, items, lines)
    return _reading(sheet, "routes", columns, items, lines, cities)


def read_tickets(path: Path, exact: bool, is_city: Callable[[str], bool]) -> FileReading:
    sheet = _read_sheet(path, "tickets", is_header, exact)
    if len(sheet.rows) == 1 and is_header(sheet.rows[0].cells) and exact:
        return _reading(sheet, "tickets", Columns([], sheet.rows[0]), [], [])
    columns = find_columns(sheet, "tickets", is_city)
    _refuse_past(sheet, "tickets", len(columns.rows), MAX_TICKETS)
    _refuse_thousands(sheet, columns, "points")

    def ticket(row: Row) -> Iterator[tuple[Any, ...]]:
        value = _getter(row, columns)
        ends = _ends(row, columns, required=True)
        worth = value("points")
        points = None if cells.is_nothing(worth) else cells.number(worth, "the ticket's worth")
        yield *ends, points, is_long(value("long"))

    items, lines = _convert(sheet, columns, ticket)
    blank = [line for item, line in zip(items, lines, strict=True) if item[2] is None]
    if 0 < len(blank) < len(items) and not exact:
        sheet.note(blank[0], "this ticket has no points, so it is worth its shortest path")
    return _reading(sheet, "tickets", columns, items, lines)


def read_cities(path: Path, exact: bool) -> FileReading:
    sheet = _read_sheet(path, "cities", is_cities_header, exact)
    at = _header_place(sheet, is_cities_header)
    if at is None:
        raise sheet.error(sheet.rows[0].line, "expected a header: name,lon,lat or name,x,y")
    header = sheet.rows[at]
    columns = Columns(sheet.rows[at + 1 :], header)
    _refuse_past(sheet, "cities", len(columns.rows), MAX_CITIES)
    named = {
        "lon" if name_key(cell) == "long" else meaning_of(cell): column
        for column, cell in enumerate(header.cells)
    }
    axes = next((pair for pair in (("lon", "lat"), ("x", "y")) if set(pair) <= set(named)), ())
    if not axes and {"lon", "lat", "x", "y"} & set(named):
        raise sheet.error(header.line, "coordinates need both lon and lat, or both x and y")
    columns.of = {"name": named.get("city", named.get("name", 0))} | {a: named[a] for a in axes}

    def city(row: Row) -> Iterator[tuple[Any, ...]]:
        value = _getter(row, columns)
        yield value("name"), *(cells.coordinate(value(axis), axis) for axis in axes)

    return _reading(sheet, "cities", columns, *_convert(sheet, columns, city))


def read_table(
    path: Path, kind: str, names: tuple[str, ...], convert: Callable[..., tuple[Any, ...]]
) -> FileReading:
    """A table of a board folder whose columns have fixed names. `convert` takes a row's cells."""
    keys = [name_key(name) for name in names]

    def is_its_header(row: Sequence[str]) -> bool:
        return set(keys) <= set(map(name_key, row))

    sheet = _read_sheet(path, kind, is_its_header, exact=True)
    at = _header_place(sheet, is_its_header)
    if at is None:
        place = sheet.place(sheet.rows[0].line)
        raise OtherTableError(f"{place}: expected the header {','.join(names)}")
    header, *rows = sheet.rows[at:]
    _refuse_past(sheet, kind, len(rows), MAX_PAIRS)
    found = [name_key(cell) for cell in header.cells]
    for name, key in zip(names, keys, strict=True):
        if found.count(key) > 1:
            raise sheet.error(header.line, f"two columns are named {name}")
    columns = Columns(rows, header, dict(zip(names, map(found.index, keys), strict=True)))
    for name in names:
        if name in _COUNTS:
            _refuse_thousands(sheet, columns, name)

    # A card numbered #1, or a spreadsheet's #REF!, would vanish without a word.
    for remark in sheet.comments:
        if len(remark.cells) == len(header.cells) and remark.cell(0)[1:2].isalnum():
            sheet.note(remark.line, "this row starts with #, so it was skipped as a comment")
            break

    def item(row: Row) -> Iterator[tuple[Any, ...]]:
        if any(row.cells[len(header.cells) :]):
            raise FastTTRError(f"there are more cells than the header's {len(header.cells)}")
        yield convert(*map(_getter(row, columns), names))

    return _reading(sheet, kind, columns, *_convert(sheet, columns, item))


def is_long(cell: str) -> bool:
    return cells.flag(cell, "the deck", "long", _PLAIN_TICKET)


def _header_place(sheet: Sheet, is_header: Callable[[Sequence[str]], bool]) -> int | None:
    """Which row is the header. A title may stand above it."""
    return next((i for i, row in enumerate(sheet.rows[:100]) if is_header(row.cells)), None)


def _read_sheet(
    path: Path, kind: str, is_header: Callable[[Sequence[str]], bool], exact: bool
) -> Sheet:
    text, encoding = read_text(path)
    sheet = Sheet(path, encoding)
    if is_json(text):
        split_json(sheet, text, kind)
    else:
        split_text(sheet, text, is_header, exact)
    return sheet


def _convert(
    sheet: Sheet, columns: Columns, convert: Callable[[Row], Iterator[tuple[Any, ...]]]
) -> tuple[list[tuple[Any, ...]], list[int]]:
    items, lines = [], []
    for row in columns.rows:
        try:
            for item in convert(row):
                items.append(item)
                lines.append(row.line)
        except FastTTRError as error:
            spaced = sheet.layout == "space-separated" and len(row.cells) > len(columns.of)
            hint = "; names with spaces need commas between them" if spaced else ""
            raise sheet.error(row.line, f"{error}{hint}") from None
    return items, lines


def _reading(
    sheet: Sheet,
    kind: str,
    columns: Columns,
    items: list[tuple[Any, ...]],
    lines: list[int],
    cities: list[str] | None = None,
) -> FileReading:
    labels = {meaning: columns.label(column) for meaning, column in columns.of.items()}
    if columns.colors:
        labels["color"] = ", ".join(map(columns.label, columns.colors))
    layout = sheet.layout
    if not sheet.has_field_names:
        layout += ", with a header" if columns.header else ", with no header"
    return FileReading(
        str(sheet.path),
        kind,
        sheet.encoding,
        layout,
        len(columns.rows),
        labels,
        tuple(map(columns.label, columns.unused())),
        tuple(sheet.notes),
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


def _refuse_past(sheet: Sheet, kind: str, count: int, limit: int) -> None:
    if count > limit:
        raise sheet.error(None, f"{count:,} {kind}; a board may have at most {limit:,}")


def _refuse_thousands(sheet: Sheet, columns: Columns, meaning: str) -> None:
    """Among plain numbers, 1.000 may be a thousand; where all have decimals, it is one."""
    values = [(row.line, _getter(row, columns)(meaning)) for row in columns.rows]
    if any(value.isdecimal() for _, value in values):
        for line, value in values:
            if cells.may_be_thousands(value):
                raise sheet.error(line, f"{value} could mean thousands or decimals; write it plain")


def _none_is_gray(sheet: Sheet, columns: Columns) -> bool:
    """Whether `None` as a second colour is a gray twin, rather than no twin."""
    if len(columns.colors) < 2:
        return False
    first, second = ([row.cell(c).lower() for row in columns.rows] for c in columns.colors[:2])
    if "none" not in first or "none" not in second:
        return False
    if not any(map(cells.is_nothing, second)):
        line = columns.rows[second.index("none")].line
        raise sheet.error(line, "a second colour of None could be gray or no route; say 'gray'")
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


def _count(cell: str, what: str) -> int | float:
    if cells.is_nothing(cell) or (cells.is_flag(cell) and not cells.flag(cell, "", "")):
        return 0
    return cells.number(cell, what)


def _tracks(double: str, count: str) -> int:
    """How many routes a row stands for, by a column that says double or counts them."""
    if not cells.is_nothing(count):
        return whole_number(cells.number(count, "the tracks"), "the tracks", 1, _MAX_TRACKS)
    return 2 if cells.flag(double, "the double", "double", ("single",)) else 1


def _one_direction(
    sheet: Sheet, routes: list[tuple[Any, ...]], lines: list[int]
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
        raise sheet.error(
            lines[min(unmatched)],
            f"the file lists its routes in both directions, but {quoted(a)} to {quoted(b)} has no "
            "equal row the other way; mend it, or list each route once",
        )
    sheet.note(None, "every route is listed in both directions, so each was read as a single route")
    return [routes[i] for i in kept], [lines[i] for i in kept]
