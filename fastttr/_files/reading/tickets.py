"""The tickets in a table, each with the line that it came from."""

from collections.abc import Callable, Iterator
from typing import Any

from fastttr._board.constants import MAX_TICKETS
from fastttr._files.reading import cells
from fastttr._files.reading.columns import find_columns
from fastttr._files.reading.headers import is_header
from fastttr._files.reading.meanings import Meanings
from fastttr._files.reading.reading import (
    FileReading,
    convert_rows,
    reading_of,
    refuse_past,
    refuse_thousands,
)
from fastttr._files.reading.sheet import Row, Sheet
from fastttr._files.reading.table import Columns

_PLAIN_TICKET = ("regular", "normal", "short", "standard", "base")


def read_tickets(
    sheet: Sheet, meanings: Meanings, exact: bool, is_city: Callable[[str], bool]
) -> FileReading:
    if len(sheet.rows) == 1 and is_header(sheet.rows[0].cells) and (exact or not sheet.text):
        return reading_of(sheet, "tickets", Columns([], sheet.rows[0]), [], [])
    columns = find_columns(sheet, "tickets", meanings, is_city)
    refuse_past(sheet, "tickets", len(columns.rows), MAX_TICKETS)
    refuse_thousands(sheet, columns, "points")

    def ticket(row: Row) -> Iterator[tuple[Any, ...]]:
        value = columns.getter(row)
        ends = columns.ends(row)
        worth = value("points")
        points = None if cells.is_nothing(worth) else cells.number(worth, "the ticket's worth")
        yield *ends, points, is_long(value("long"))

    items, lines = convert_rows(sheet, columns, ticket)
    blank = [line for item, line in zip(items, lines, strict=True) if item[2] is None]
    if 0 < len(blank) < len(items) and not exact:
        sheet.note(blank[0], "this ticket has no points, so it is worth its shortest path")
    return reading_of(sheet, "tickets", columns, items, lines)


def is_long(cell: str) -> bool:
    return cells.flag(cell, "the deck", "long", _PLAIN_TICKET)
