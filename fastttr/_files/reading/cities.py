"""The cities in a table, with any coordinates."""

from collections.abc import Iterator
from typing import Any

from fastttr._board.constants import MAX_CITIES
from fastttr._board.names import name_key
from fastttr._files.reading import cells
from fastttr._files.reading.columns import columns_by_header, columns_by_place
from fastttr._files.reading.headers import is_cities_header, meaning_of
from fastttr._files.reading.meanings import GivenColumns, Meanings, advice_for
from fastttr._files.reading.reading import FileReading, convert_rows, reading_of, refuse_past
from fastttr._files.reading.sheet import Row, Sheet
from fastttr._files.reading.table import Columns

_AXES = (("lon", "lat"), ("x", "y"))
_WITHOUT_HEADER = GivenColumns(("name", "x", "y"))


def read_cities(sheet: Sheet, meanings: Meanings) -> FileReading:
    sheet.advice = advice_for("cities")
    columns = _find_columns(sheet, meanings.columns["cities"])
    refuse_past(sheet, "cities", len(columns.rows), MAX_CITIES)
    axes = next((pair for pair in _AXES if set(pair) <= set(columns.of)), ())
    if not axes and len(columns.of) > 1:
        line = (columns.header or columns.rows[0]).line
        raise sheet.error(line, "coordinates need both lon and lat, or both x and y")
    columns.of = {meaning: columns.of[meaning] for meaning in ("name", *axes)}
    sheet.understood = columns.labels()

    def city(row: Row) -> Iterator[tuple[Any, ...]]:
        value = columns.getter(row)
        yield value("name"), *(cells.coordinate(value(axis), axis) for axis in axes)

    return reading_of(sheet, "cities", columns, *convert_rows(sheet, columns, city))


def _find_columns(sheet: Sheet, given: GivenColumns) -> Columns:
    at = sheet.header_place(is_cities_header)
    if any(given.by_header.values()):
        columns = columns_by_header(sheet, "cities", given)[1]
    elif at is not None and not given.by_place:
        columns = Columns(sheet.rows[at + 1 :], sheet.rows[at])
    else:
        return _by_place(sheet, given)
    assert columns.header
    named = {_meaning(cell): column for column, cell in enumerate(columns.header.cells)}
    columns.of.setdefault("name", named.get("city", named.get("name", 0)))
    for axis in (axis for pair in _AXES for axis in pair):
        if axis in named and axis not in given.by_header and named[axis] not in columns.of.values():
            columns.of[axis] = named[axis]
    return columns


def _meaning(header: str) -> str | None:
    return "lon" if name_key(header) == "long" else meaning_of(header)


def _by_place(sheet: Sheet, given: GivenColumns) -> Columns:
    """With no header and no word from the caller, only a name and two numbers will do."""
    listed = given if given.by_place else _WITHOUT_HEADER
    if sheet.layout == "space-separated" and listed.by_place[0] == "name":
        sheet.rows = [_with_whole_name(row) for row in sheet.rows]
    if not given.by_place and (sheet.has_field_names or len(sheet.rows[-1].cells) != 3):
        reason = "expected a name and two coordinates, or a header: name,lon,lat or name,x,y"
        raise sheet.error(sheet.rows[-1].line, reason)
    above, columns = columns_by_place(sheet, "cities", listed, lambda _: False)
    if above and columns.header and not given.by_place:
        raise sheet.error(above[-1].line, "this is neither a city nor a header that we know")
    return columns


def _with_whole_name(row: Row) -> Row:
    end = next((i for i, cell in enumerate(row.cells) if i and cells.is_number(cell)), 1)
    return Row(row.line, [" ".join(row.cells[:end]), *row.cells[end:]])
