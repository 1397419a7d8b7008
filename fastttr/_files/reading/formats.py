"""Which parser reads a file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fastttr._files.reading.columns import is_cities_header, is_header
from fastttr._files.reading.graph_file import read_graph
from fastttr._files.reading.meanings import Meanings
from fastttr._files.reading.records import document_of, is_json, parse_json, parse_toml, parse_yaml
from fastttr._files.reading.separated import split_text
from fastttr._files.reading.sheet import MOST_TITLE_ROWS, Document, Row, Sheet, kind_named
from fastttr._files.reading.text import encoding_doubts, read_bytes, text_of
from fastttr._files.reading.workbook import is_workbook, read_workbook

_MARKS = ("route", "ticket", "city", "edge", "node", "path")
"""The words that can mark each row of a table that holds several kinds."""
_LAST_MARK_COLUMN = 100


def open_document(
    path: Path,
    kind: str,
    meanings: Meanings,
    exact: bool,
    is_city: Callable[[str], bool] | None,
) -> Document:
    """Parse a file that was passed for routes, tickets or cities. It may hold the others too."""
    data, suffix = read_bytes(path), path.suffix.lower()
    if is_workbook(data):
        return _split_by_marks(read_workbook(Sheet(path, ""), data), kind)
    if suffix in (".graphml", ".gexf"):
        return read_graph(Sheet(path, ""), data)  # XML declares its own encoding.
    text, encoding = text_of(path, data, meanings.encoding)
    document = _parse_text(Sheet(path, encoding), text, kind, meanings, exact, is_city)
    document.notes += encoding_doubts(path, text, encoding, meanings.encoding)
    return document


def _parse_text(
    sheet: Sheet,
    text: str,
    kind: str,
    meanings: Meanings,
    exact: bool,
    is_city: Callable[[str], bool] | None,
) -> Document:
    suffix, given = sheet.path.suffix.lower(), meanings.columns[kind]
    if suffix == ".gml":
        return read_graph(sheet, text)
    if suffix in (".yaml", ".yml"):
        return document_of(sheet, parse_yaml(sheet, text), kind)
    if suffix == ".toml":
        return document_of(sheet, parse_toml(sheet, text), kind)
    if is_json(text):
        return replace(document_of(sheet, parse_json(sheet, text), kind), is_json=True)

    def is_its_header(cells: Sequence[str]) -> bool:
        is_usual = is_cities_header if kind == "cities" else is_header
        return is_usual(cells) or given.is_its_header(cells)

    sheet.text = text
    split_text(
        sheet,
        is_its_header,
        exact,
        number_between=kind != "cities" and given.allows_number_between(),
        is_city=None if kind == "cities" else is_city or (lambda _: False),
    )
    return _split_by_marks(Document(sheet.path, {"": lambda: sheet}), kind)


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
            return replace(document, tables=dict(tables))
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
    table = sheet.emptied()
    table.rows = [*headers, *own]
    return table
