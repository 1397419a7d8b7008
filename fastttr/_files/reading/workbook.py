"""A spreadsheet workbook as a document, with a table for each sheet that is not empty or hidden."""

import io
import zipfile
from dataclasses import replace
from functools import partial
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._files.reading.cells import unescaped
from fastttr._files.reading.document import Document
from fastttr._files.reading.extras import needs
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
    try:
        _check_size(blank, data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(about.name)
            for about in book.sheets_metadata
            if about.visible == calamine.SheetVisibleEnum.Visible
            and about.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except (FastTTRError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the parser is no Exception.
        reason = f"this is not a sound spreadsheet workbook in .xlsx or .ods: {quoted(str(error))}"
        raise blank.error(None, reason) from None
    tables = {own.name: partial(_sheet_of, blank, own) for own in sheets if own.height}
    return Document(blank.path, dict(tables))


def _check_size(blank: Sheet, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
    if sum(part.file_size for part in parts) > MAX_FILE_BYTES:
        raise blank.error(None, f"unpacked, it is over the limit of {MAX_FILE_BYTES >> 20} MB")


def _sheet_of(blank: Sheet, own: Any) -> Sheet:
    sheet = replace(blank, rows=[], notes=[], understood={}, unit=f"sheet {quoted(own.name)}, row")
    if own.height > MAX_ROWS or own.width > MAX_COLUMNS or own.height * own.width > _MAX_CELLS:
        size = f"{own.height:,} rows by {own.width:,} columns"
        raise sheet.error(None, f"the sheet {quoted(own.name)} is too large: {size}")
    for number, values in enumerate(own.to_python(), start=own.start[0] + 1):
        cells = list(map(_cell, values))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            is_remark = cells[0].startswith(("# ", "//"))
            (sheet.comments if is_remark else sheet.rows).append(Row(number, cells))
    if not sheet.rows:
        raise sheet.error(None, f"the sheet {quoted(own.name)} is empty")
    return sheet


def _cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unescaped(str(value).strip())
