"""Which parser reads a file, and parting a sheet that holds several kinds of row."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from fastttr._base.errors import errors_in
from fastttr._files.reading.columns import is_cities_header, is_header
from fastttr._files.reading.graph_file import read_graph
from fastttr._files.reading.meanings import Meanings
from fastttr._files.reading.records import is_json, read_json, read_toml, read_yaml
from fastttr._files.reading.separated import split_text
from fastttr._files.reading.sheet import MOST_TITLE_ROWS, Document, Row, Sheet, kind_named
from fastttr._files.reading.text import decode, encoding_doubts, read_bytes
from fastttr._files.reading.workbook import is_workbook, read_workbook

_MARKS = ("route", "ticket", "city", "edge", "node", "path")
"""The words that can mark each row of a table that holds several kinds."""
_LAST_MARK_COLUMN = 100


def open_document(
    path: Path, kind: str, meanings: Meanings, exact: bool, is_city: Callable[[str], bool]
) -> Document:
    """Parse a file that was passed for routes, tickets or cities. It may hold the others too."""
    data, suffix = read_bytes(path), path.suffix.lower()
    if is_workbook(data):
        return _split_by_marks(read_workbook(path, data), kind)
    if suffix in (".graphml", ".gexf"):
        return read_graph(Sheet(path), data)  # XML declares its own encoding.
    with errors_in(path):
        text, encoding = decode(data, meanings.encoding)
    sheet = Sheet(path, encoding)
    if suffix == ".gml":
        document = read_graph(sheet, text)
    elif suffix in (".yaml", ".yml"):
        document = read_yaml(sheet, text, kind)
    elif suffix == ".toml":
        document = read_toml(sheet, text, kind)
    elif is_json(text):
        document = read_json(sheet, text, kind)
    else:
        sheet.text, given = text, meanings.columns[kind]
        is_usual = is_cities_header if kind == "cities" else is_header
        split_text(
            sheet,
            lambda cells: is_usual(cells) or given.is_its_header(cells),
            exact,
            number_between=kind != "cities" and given.allows_number_between(),
            is_city=None if kind == "cities" else is_city,
        )
        document = _split_by_marks(Document(path, {"": lambda: sheet}), kind)
    document.notes += encoding_doubts(path, text, encoding, meanings.encoding)
    return document


def _split_by_marks(document: Document, kind: str) -> Document:
    """If a column says route, ticket or city on every row, make a table of each kind."""
    if len(document.tables) != 1:
        return document
    [make] = document.tables.values()
    sheet = make()
    header = sheet.header_place(is_header)
    start = 0 if header is None else header + 1
    above, rows = sheet.rows[:start], sheet.rows[start:]
    width = max((len(row.cells) for row in rows[:MOST_TITLE_ROWS]), default=0)
    for column in range(min(width, _LAST_MARK_COLUMN)):
        words = {_mark(row, column) for row in rows if len(row.cells) > 1}
        marks = [mark for mark in _MARKS if mark in words]
        # Unsplit, rows that are marked as tickets would pass for routes.
        has_tickets = kind == "routes" and not words.isdisjoint(("ticket", "tickets"))
        if not marks and not has_tickets:
            continue
        odd = next((row for row in rows if _mark(row, column) not in marks), None)
        is_mixed = len(marks) > 1 and ("route" in marks or (above and odd is not rows[0]))
        if odd and (is_mixed or has_tickets):
            wanted = " or ".join(dict.fromkeys(["route", "ticket", *marks]))
            advice = "If the row is a title or a header, start it with #" if odd is rows[0] else ""
            raise sheet.error(odd.line, f"column {column + 1} should say {wanted}", advice)
        # A map may well have a City at its hub, but not a Route.
        if not odd and (above or any(kind_named(mark) != "cities" for mark in marks)):
            tables = {m: partial(_marked_rows, sheet, above, rows, column, m) for m in marks}
            return replace(document, tables=tables)
    return document


def _mark(row: Row, column: int) -> str:
    return row.cell(column).lower()


def _marked_rows(sheet: Sheet, above: list[Row], rows: list[Row], column: int, mark: str) -> Sheet:
    """The marks are blanked, and so are the headers of columns that these rows do not use."""
    own = [
        Row(row.line, [*row.cells[:column], "", *row.cells[column + 1 :]])
        for row in rows
        if _mark(row, column) == mark
    ]
    used = {place for row in own for place, cell in enumerate(row.cells) if cell}
    headers = [
        Row(row.line, [cell if place in used else "" for place, cell in enumerate(row.cells)])
        for row in above[-1:]
    ]
    return replace(sheet, rows=[*headers, *own], notes=[])
