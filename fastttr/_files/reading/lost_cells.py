"""The cells of a workbook that its parser gives as empty, though they are not.

They are errors such as #N/A, formulas that were never calculated, and the lower parts of merged
cells. An empty colour is gray, so each would change a route in silence.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fastttr._files.reading.cells import error_cell
from fastttr._files.reading.extras import needs

_ADDRESS = re.compile(r"([A-Z]{1,3})(\d+)")


class LostCells(NamedTuple):
    """A run of cells down one column. Rows and columns count from 0."""

    rows: range
    column: int
    error: str = ""
    """What they hold. Without it, they are merged with the cell just above them."""


def lost_cells(path: Path, data: bytes, sheet: str) -> Iterator[LostCells]:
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


def _in_xlsx(events: Any) -> Iterator[LostCells]:
    row = -1
    for _, element in events:
        if _local(element.tag) == "row":
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = _place(cell.get("r"))[1] if cell.get("r") else column + 1
                if error := _xlsx_error(cell):
                    yield LostCells(range(row, row + 1), column, error_cell(error))
            element.clear()
        elif _local(element.tag) == "mergeCell":
            corners = element.get("ref").split(":")
            (top, left), (bottom, _) = _place(corners[0]), _place(corners[-1])
            yield LostCells(range(top + 1, bottom + 1), left)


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


def _in_ods(events: Any, sheet: str) -> Iterator[LostCells]:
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


def _in_ods_row(cells: Any, rows: range) -> Iterator[LostCells]:
    left = 0
    for cell in cells:
        about = _attributes(cell)
        columns = range(left, left + int(about.get("number-columns-repeated", 1)))
        left = columns.stop
        types = [value for name, value in cell.items() if _local(name) == "value-type"]
        shown = "".join(cell.itertext()).strip()
        if "error" in types or ("formula" in about and not types and not shown):
            error = error_cell(shown or "uncalculated formula")
            yield from (LostCells(rows, column, error) for column in columns)
        if (height := int(about.get("number-rows-spanned", 1))) > 1:
            below = range(rows.start + 1, rows.start + height)
            yield from (LostCells(below, column) for column in columns)
