"""A spreadsheet workbook as a document, with a table for each sheet that is not empty or hidden."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._files.reading.meanings import error_cell, unescaped
from fastttr._files.reading.sheet import MAX_COLUMNS, MAX_ROWS, Document, Row, Sheet
from fastttr._files.reading.text import MAX_FILE_BYTES, needs

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAX_CELLS = 10_000_000
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d+)")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(path: Path, data: bytes) -> Document:
    blank = Sheet(path, layout="a workbook")
    if data.startswith(_OLD_EXCEL):
        reason = "this spreadsheet workbook is an old .xls or has a password; save it as .xlsx"
        raise blank.error(None, reason)
    calamine = needs("python_calamine", path)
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
    return Document(path, tables, unread=unread)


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
    sheet = blank.another(f"sheet {quoted(own.name)}, row")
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
    for rows, column, error in _lost_cells(sheet.path, data, own.name):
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


class _LostCells(NamedTuple):
    """A run of cells down one column that the parser gives as empty. Places count from 0.

    They are errors, uncalculated formulas or the lower parts of merged cells. The parser tells
    nothing of formulas, nor of merges in .ods, and an empty colour would be gray.
    """

    rows: range
    column: int
    error: str = ""
    """What they hold. Without it, they are merged with the cell just above them."""


def _lost_cells(path: Path, data: bytes, sheet: str) -> Iterator[_LostCells]:
    xml = needs("defusedxml.ElementTree", path)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            yield from _in_ods(xml.iterparse(archive.open("content.xml"), ("start", "end")), sheet)
        else:
            yield from _in_xlsx(xml.iterparse(archive.open(_part_name(xml, archive, sheet))))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Any) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


def _part_name(xml: Any, archive: zipfile.ZipFile, sheet: str) -> str:
    book = xml.fromstring(archive.read("xl/workbook.xml"))
    links = xml.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {own.get("name"): _attributes(own)["id"] for own in book.iterfind("{*}sheets/{*}sheet")}
    target: str = {link.get("Id"): link.get("Target") for link in links}[ids[sheet]]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _in_xlsx(events: Any) -> Iterator[_LostCells]:
    row = -1
    for _, element in events:
        if _local(element.tag) == "row":
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = _place(cell.get("r"))[1] if cell.get("r") else column + 1
                if error := _xlsx_error(cell):
                    yield _LostCells(range(row, row + 1), column, error_cell(error))
            element.clear()
        elif _local(element.tag) == "mergeCell":
            corners = element.get("ref").split(":")
            (top, left), (bottom, _) = _place(corners[0]), _place(corners[-1])
            yield _LostCells(range(top + 1, bottom + 1), left)


def _xlsx_error(cell: Any) -> str:
    parts = {_local(part.tag): part.text for part in cell}
    if cell.get("t") == "e":
        return parts.get("v") or "#VALUE!"
    is_uncalculated = "f" in parts and not parts.get("v") and cell.get("t", "n") == "n"
    return "uncalculated formula" if is_uncalculated else ""


def _place(address: str) -> tuple[int, int]:
    [(letters, digits)] = _ADDRESS.findall(address.upper())
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(digits) - 1, column - 1


def _in_ods(events: Any, sheet: str) -> Iterator[_LostCells]:
    name, row = "", 0
    for event, element in events:
        if event == "start" and _local(element.tag) == "table":
            name, row = _attributes(element).get("name", ""), 0
        elif event == "end" and _local(element.tag) == "table-row":
            height = int(_attributes(element).get("number-rows-repeated", 1))
            if name == sheet:
                yield from _in_ods_row(element, range(row, row + height))
            row += height
            element.clear()


def _in_ods_row(cells: Any, rows: range) -> Iterator[_LostCells]:
    left = 0
    for cell in cells:
        about = _attributes(cell)
        columns = range(left, left + int(about.get("number-columns-repeated", 1)))
        left = columns.stop
        types = [value for name, value in cell.items() if _local(name) == "value-type"]
        shown = "".join(cell.itertext()).strip()
        if "error" in types or ("formula" in about and not types and not shown):
            error = error_cell(shown or "uncalculated formula")
            yield from (_LostCells(rows, column, error) for column in columns)
        if (height := int(about.get("number-rows-spanned", 1))) > 1:
            below = range(rows.start + 1, rows.start + height)
            yield from (_LostCells(below, column) for column in columns)
