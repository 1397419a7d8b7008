"""A spreadsheet workbook as a document, with a table for each sheet that is not empty or hidden."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._files.reading.cells import unescaped
from fastttr._files.reading.document import Document
from fastttr._files.reading.extras import needs
from fastttr._files.reading.lost_cells import lost_cells
from fastttr._files.reading.sheet import MAX_COLUMNS, MAX_ROWS, Row, Sheet
from fastttr._files.reading.text import MAX_FILE_BYTES

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAX_CELLS = 10_000_000


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(blank: Sheet, data: bytes) -> Document:
    if data.startswith(_OLD_EXCEL):
        reason = "this spreadsheet workbook is an old .xls or has a password; save it as .xlsx"
        raise blank.error(None, reason)
    calamine = needs("python_calamine", blank.path)
    blank.layout = "a workbook"
    with _parsing(blank):
        _check_size(blank, data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        hidden = [s.name for s in sheets if s.visible != calamine.SheetVisibleEnum.Visible]
        shown = [
            book.get_sheet_by_name(s.name, load_merged_cells=False)
            for s in sheets
            if s.name not in hidden
        ]
    tables = {own.name: partial(_sheet_of, blank, data, own) for own in shown if own.height}
    unread = [f"the hidden sheet {quoted(name)}" for name in hidden]
    return Document(blank.path, dict(tables), unread=unread)


@contextmanager
def _parsing(blank: Sheet) -> Iterator[None]:
    try:
        yield
    except (FastTTRError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the parser is no Exception.
        reason = f"this is not a sound spreadsheet workbook in .xlsx or .ods: {quoted(str(error))}"
        raise blank.error(None, reason) from None


def _check_size(blank: Sheet, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
    if sum(part.file_size for part in parts) > MAX_FILE_BYTES:
        raise blank.error(None, f"unpacked, it is over the limit of {MAX_FILE_BYTES >> 20} MB")


def _sheet_of(blank: Sheet, data: bytes, own: Any) -> Sheet:
    sheet = replace(blank, rows=[], notes=[], understood={}, unit=f"sheet {quoted(own.name)}, row")
    if own.height > MAX_ROWS or own.width > MAX_COLUMNS or own.height * own.width > _MAX_CELLS:
        size = f"{own.height:,} rows by {own.width:,} columns"
        raise sheet.error(None, f"the sheet {quoted(own.name)} is too large: {size}")
    grid = {i: list(map(_cell, row)) for i, row in enumerate(own.to_python(), start=own.start[0])}
    with _parsing(blank):
        _restore_lost_cells(sheet, data, own, grid)
    for number, cells in sorted(grid.items()):
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            is_remark = cells[0].startswith(("# ", "//"))
            (sheet.comments if is_remark else sheet.rows).append(Row(number + 1, cells))
    if not sheet.rows:
        raise sheet.error(None, f"the sheet {quoted(own.name)} is empty")
    return sheet


def _restore_lost_cells(sheet: Sheet, data: bytes, own: Any, grid: dict[int, list[str]]) -> None:
    room = _MAX_CELLS
    for rows, column, error in lost_cells(sheet.path, data, own.name):
        room -= len(rows) * (column + 1)
        if room < 0:
            raise sheet.error(None, f"the sheet {quoted(own.name)} has too many merges or errors")
        place = column - own.start[1]
        if place < 0:
            continue
        text = error or Row(0, grid.get(rows.start - 1, [])).cell(place)
        for row in rows:
            # A tall title, or a tall row, is still one row.
            if error or any(grid.get(row, ())):
                cells = grid.setdefault(row, [])
                cells += [""] * (place + 1 - len(cells))
                cells[place] = text


def _cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unescaped(str(value).strip())
