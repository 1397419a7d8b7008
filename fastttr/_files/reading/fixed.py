"""A table of a board folder whose columns have fixed names."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError
from fastttr._board.constants import MAX_PAIRS
from fastttr._board.names import name_key
from fastttr._files.reading.reading import (
    FileReading,
    convert_rows,
    reading_of,
    refuse_past,
    refuse_thousands,
)
from fastttr._files.reading.separated import split_text
from fastttr._files.reading.sheet import Row, Sheet
from fastttr._files.reading.strict import strict_sheet
from fastttr._files.reading.table import Columns
from fastttr._files.reading.text import encoding_doubts, read_text

_COUNTS = ("points", "copies", "passengers")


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
        text, found = read_text(path, encoding)
        sheet = Sheet(path, found, text=text, notes=encoding_doubts(path, text, found, encoding))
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
