"""The tables of a board folder, in exactly the form that `save_board` writes.

Nothing here guesses. A table that someone has edited into another form gives None, and goes to the
readers for other people's files, which accept it or say what is wrong.
"""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fastttr._board.constants import COLORS, GRAY
from fastttr._files.reading.cells import unescaped
from fastttr._files.reading.reading import FileReading, reading_of
from fastttr._files.reading.sheet import MAX_ROWS, Row, Sheet
from fastttr._files.reading.table import Columns
from fastttr._files.reading.text import read_bytes

_ROUTE = ("city_a", "city_b", "length", "color", "locomotives", "tunnel")
_RARE = ("mountains", "any_cards")
_HEADERS: dict[str, list[tuple[str, ...]]] = {
    "routes": [_ROUTE, (*_ROUTE, _RARE[0]), (*_ROUTE, _RARE[1]), (*_ROUTE, *_RARE)],
    "tickets": [("city_a", "city_b", "points", "deck")],
    "cities": [("name",), ("name", "x", "y"), ("name", "lon", "lat")],
}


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
