"""What was read from one table, and how."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._files.reading import cells
from fastttr._files.reading.sheet import Row, Sheet
from fastttr._files.reading.table import Columns


@dataclass(frozen=True)
class FileReading:
    """What a table holds, and how it was understood."""

    sheet: Sheet
    kind: str
    layout: str
    rows: int
    columns: dict[str, str]
    """The label of the column that each meaning was read from."""
    ignored: tuple[str, ...]
    unread: tuple[str, ...]
    """The ignored columns that the caller has to be told of, as a warning names them."""
    items: list[tuple[Any, ...]]
    """Rows as `Board` takes them; for cities, the name and any two coordinates."""
    lines: list[int]
    cities: list[str] | None = None
    """All the cities in order, if the file is a matrix."""

    @property
    def path(self) -> str:
        return str(self.sheet.path)

    @property
    def encoding(self) -> str:
        return self.sheet.encoding

    def place(self, item: int) -> str:
        return self.sheet.place(self.lines[item])

    def error(self, item: int, reason: str) -> FastTTRError:
        return self.sheet.error(self.lines[item], reason)


def convert_rows(
    sheet: Sheet, columns: Columns, convert: Callable[[Row], Iterator[tuple[Any, ...]]]
) -> tuple[list[tuple[Any, ...]], list[int]]:
    """The items that the rows stand for, and the line of each."""
    items, lines = [], []
    used = [*columns.of.values(), *columns.colors]
    for row in columns.rows:
        if errors := [row.cell(column) for column in used if cells.is_error(row.cell(column))]:
            advice = "Mend the cell, and save the workbook from a spreadsheet program"
            raise sheet.error(row.line, f"a cell holds {quoted(errors[0])}", advice)
        try:
            for item in convert(row):
                items.append(item)
                lines.append(row.line)
        except FastTTRError as error:
            spaced = sheet.layout == "space-separated" and len(row.cells) > len(columns.of)
            hint = "; names with spaces need commas between them" if spaced else ""
            raise sheet.error(row.line, f"{error}{hint}") from None
    return items, lines


def reading_of(
    sheet: Sheet,
    kind: str,
    columns: Columns,
    items: list[tuple[Any, ...]],
    lines: list[int],
    cities: list[str] | None = None,
) -> FileReading:
    layout = sheet.layout
    if not sheet.has_field_names:
        layout += ", with a header" if columns.header else ", with no header"
    unused = columns.unused()
    ignored = tuple(map(columns.label, unused))
    unread = tuple(_named(sheet, columns, c) for c in unused if c not in columns.skipped)
    labels = columns.labels()
    return FileReading(
        sheet, kind, layout, len(columns.rows), labels, ignored, unread, items, lines, cities
    )


def _named(sheet: Sheet, columns: Columns, column: int) -> str:
    if columns.header and columns.header.cell(column):
        return (
            f"the {'field' if sheet.has_field_names else 'column'} {quoted(columns.label(column))}"
        )
    example = next(row.cell(column) for row in columns.rows if row.cell(column))
    return f"column {column + 1} ({quoted(example)})"


def refuse_past(sheet: Sheet, kind: str, count: int, limit: int) -> None:
    if count > limit:
        raise sheet.error(None, f"{count:,} {kind}; a board may have at most {limit:,}")


def refuse_thousands(sheet: Sheet, columns: Columns, meaning: str) -> None:
    """Among plain numbers, 1.000 may be a thousand; where all have decimals, it is one."""
    values = [(row.line, columns.getter(row)(meaning)) for row in columns.rows]
    if any(value.isdecimal() for _, value in values):
        for line, value in values:
            if cells.may_be_thousands(value):
                raise sheet.error(
                    line, f"{value} could mean thousands or decimals; write it plain", ""
                )
