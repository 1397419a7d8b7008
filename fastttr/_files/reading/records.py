"""The lists and records of JSON, YAML and TOML, as tables. The records' keys are the header."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.names import name_key
from fastttr._files.reading.cells import is_number
from fastttr._files.reading.document import Document, kind_named
from fastttr._files.reading.sheet import MAX_ROWS, Row, Sheet

_MAX_KEYS = 100
_MAX_CELLS = 30_000_000  # YAML's aliases can repeat a row for free.
_LONGEST_LIST = 3
_STORED_BOARD = {"format", "routes", "tickets", "cities", "rules", "coordinates", "geographic"}


class LinedList(list[Any]):
    """A list that knows on which line each of its items starts."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[int] = []

    def add(self, line: int, item: Any) -> None:
        self.lines.append(line)
        self.append(item)


def document_of(blank: Sheet, value: Any) -> Document:
    """`blank` says where the value came from, and is the model for its tables."""
    if isinstance(value, list):
        return Document(blank.path, {"": partial(sheet_of, blank, "", value)} if value else {})
    if not isinstance(value, dict):
        raise blank.error(None, f"expected lists of routes and tickets, not {quoted(value)}")
    if value.keys() >= _STORED_BOARD:
        return _with_stored_board(blank, value)
    lists = _lists_in(value)
    inner = [part for part in value.values() if isinstance(part, dict) and _lists_in(part)]
    outer = {}
    if not lists and len(inner) == 1:
        outer = {key: part for key, part in value.items() if part is not inner[0]}
        value, lists = inner[0], _lists_in(inner[0])
    tables = {name: partial(sheet_of, blank, name, items) for name, items in lists.items()}
    settings = {key: value[key] for key in ("name", "rules") if key in value}
    others = {k: part for k, part in value.items() if str(k) not in lists and k not in settings}
    keys = [key for key, part in (outer | others).items() if part not in (None, [], {})]
    unread = [f"the key {quoted(key)}" for key in keys]
    return Document(blank.path, dict(tables), settings, unread=unread)


def _with_stored_board(blank: Sheet, value: dict[str, Any]) -> Document:
    try:
        board = Board.from_dict(value)
    except FastTTRError as error:
        raise blank.error(None, error) from None
    tables = {
        name: partial(sheet_of, blank, name, items) for name, items in _lists_in(value).items()
    }
    return Document(blank.path, dict(tables), board=board)


def _lists_in(record: dict[Any, Any]) -> dict[str, list[Any]]:
    lists = {}
    for name, value in record.items():
        if kind_named(str(name)) == "cities" and value and isinstance(value, list | dict):
            lists[str(name)] = _city_records(value)
        elif isinstance(value, list) and value and _is_a_row(value[0]):
            lists[str(name)] = value
    return lists


def _is_a_row(item: Any) -> bool:
    if isinstance(item, dict):
        return len(list(_fields(item))) > 1
    return isinstance(item, list)


def _city_records(cities: list[Any] | dict[Any, Any]) -> list[Any]:
    """Cities may also be a list of names, or a mapping from names to places."""
    if isinstance(cities, list):
        return cities if isinstance(cities[0], dict | list) else [{"name": c} for c in cities]
    records = []
    for name, place in cities.items():
        if isinstance(place, list):
            place = dict(zip("xy", place, strict=False))
        records.append({"name": name, **(place if isinstance(place, dict) else {})})
    return records


def sheet_of(blank: Sheet, name: str, items: list[Any]) -> Sheet:
    sheet = replace(blank, rows=[], notes=[], understood={})
    if not isinstance(items, LinedList):
        sheet.unit = f"{name}, record"
    if len(items) > MAX_ROWS:
        raise sheet.error(None, f"the list has over {MAX_ROWS:,} records")
    if sum(len(item) for item in items if isinstance(item, list | dict)) > _MAX_CELLS:
        raise sheet.error(None, f"the list has over {_MAX_CELLS:,} values")
    numbered = list(zip(getattr(items, "lines", range(1, len(items) + 1)), items, strict=True))
    if all(isinstance(item, list) for item in items):
        sheet.rows = [Row(line, list(map(_cell, _spread(item)))) for line, item in numbered]
    else:
        _add_records(sheet, numbered)
    return sheet


def _add_records(sheet: Sheet, items: list[tuple[int, Any]]) -> None:
    columns: dict[str, int] = {}
    header = Row(items[0][0], [])
    sheet.rows, sheet.has_field_names = [header], True
    for line, item in items:
        if not isinstance(item, dict):
            reason = f"expected a record with named fields, or a list, not {quoted(item)}"
            raise sheet.error(line, reason)
        cells = {}
        for key, value in _fields(item):
            column = columns.setdefault(name_key(key), len(columns))
            if column == len(header.cells):
                header.cells.append(key)
            if column == _MAX_KEYS:
                raise sheet.error(line, f"the records have over {_MAX_KEYS} different fields")
            cells[column] = _cell(value)
        sheet.rows.append(Row(line, [cells.get(i, "") for i in range(len(columns))]))


def _fields(record: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    """A record's fields, with a short list such as "cities" spread over numbered ones."""
    for key, value in record.items():
        if isinstance(value, list) and len(value) <= _LONGEST_LIST:
            yield from ((f"{key} {i}", part) for i, part in enumerate(value, start=1))
        else:
            yield str(key), value


def _spread(row: list[Any]) -> Iterator[Any]:
    """A row's values, with its pair of cities and any short list of words spread over cells."""
    for place, value in enumerate(row):
        is_short = isinstance(value, list) and 0 < len(value) <= _LONGEST_LIST
        if is_short and (place == 0 or all(map(_is_word, value))):
            yield from value
        else:
            yield value


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and not is_number(value)


def _cell(value: Any) -> str:
    if isinstance(value, dict) and isinstance(value.get("name"), str):
        value = value["name"]
    if isinstance(value, list | dict):
        return "\n"  # No meaning can be read from this, and a city's cell refuses it.
    return "" if value is None else str(value).strip()
