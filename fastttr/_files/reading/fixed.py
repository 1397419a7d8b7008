"""The tables of a board folder, whose columns have fixed names.

In the form that `save_board` writes, they are read with no guess. One that someone has edited into
another form goes to the readers for other people's files.
"""

import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError
from fastttr._board.constants import COLORS, GRAY, MAX_PAIRS
from fastttr._board.names import name_key
from fastttr._files.reading.columns import Columns
from fastttr._files.reading.meanings import unescaped
from fastttr._files.reading.separated import split_text
from fastttr._files.reading.sheet import MAX_ROWS, Row, Sheet
from fastttr._files.reading.tables import (
    FileReading,
    convert_rows,
    reading_of,
    refuse_past,
    refuse_thousands,
)
from fastttr._files.reading.text import encoding_doubts, read_bytes, read_text

_COUNTS = ("points", "copies", "passengers")
_ROUTE = ("city_a", "city_b", "length", "color", "locomotives", "tunnel")
_RARE = ("mountains", "any_cards")
_HEADERS: dict[str, list[tuple[str, ...]]] = {
    "routes": [_ROUTE, (*_ROUTE, _RARE[0]), (*_ROUTE, _RARE[1]), (*_ROUTE, *_RARE)],
    "tickets": [("city_a", "city_b", "points", "deck")],
    "cities": [("name",), ("name", "x", "y"), ("name", "lon", "lat")],
}


class OtherTableError(FastTTRError):
    """A file lacks the header that its name calls for."""


def read_table(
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

    sheet = strict_sheet(path, [names])
    if sheet is None:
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


def _name(cell: str) -> str:
    if not cell:
        raise ValueError(cell)
    return cell


def _count(cell: str) -> int:
    if not cell.isdecimal():
        raise ValueError(cell)
    return int(cell)


_VALUE_OF: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("city_a", "city_b", "name"), _name),
    **dict.fromkeys(("length", "locomotives", *_RARE), _count),
    **dict.fromkeys(("x", "y", "lon", "lat"), float),
    "color": {color: color for color in (*COLORS, GRAY)}.__getitem__,
    "tunnel": {"0": False, "1": True}.__getitem__,
    "deck": {"regular": False, "long": True}.__getitem__,
    "points": lambda cell: _count(cell) if cell else None,
}


def read_strictly(path: Path, kind: str) -> FileReading | None:
    """A folder's routes, tickets or cities."""
    sheet = strict_sheet(path, _HEADERS[kind])
    if sheet is None or (kind == "routes" and len(sheet.rows) == 1):
        return None
    header, *rows = sheet.rows
    absent = dict.fromkeys((*_ROUTE, *_RARE), 0) if kind == "routes" else {}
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


def strict_sheet(path: Path, headers: Sequence[tuple[str, ...]]) -> Sheet | None:
    """UTF-8, commas, one of these headers, and a whole row on every line."""
    try:
        lines = read_bytes(path).decode().removesuffix("\n").split("\n", MAX_ROWS)
        table = list(csv.reader(lines, strict=True))
    except (UnicodeError, csv.Error):
        return None
    if len(table) != len(lines) or tuple(table[0]) not in headers:
        return None
    rows = []
    for number, (line, cells) in enumerate(zip(lines, table, strict=True), start=1):
        is_tidy = all(cell == cell.strip() for cell in cells) and any(cells)
        is_repeat = number > 1 and cells == table[0]
        if len(cells) != len(table[0]) or not is_tidy or is_repeat or line.startswith(("#", "//")):
            return None
        rows.append(Row(number, list(map(unescaped, cells))))
    return Sheet(path, "UTF-8", "comma-separated", rows)
