"""JSON as rows of cells, with the records' keys as the header."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.names import name_key
from fastttr._files.reading.sheet import MAX_ROWS, Row, Sheet

_OPENING = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')
_COMMENT_LINE = re.compile(r"^[ \t]*(//|#).*", re.MULTILINE)
_SPACE = re.compile(r"\s*")
_MAX_KEYS = 100
_LONGEST_LIST = 3
_LIST_NAMES = {
    "routes": ("routes", "edges", "connections", "links", "tracks"),
    "tickets": ("tickets", "destinations", "destinationtickets", "destinationcards"),
    "cities": ("cities", "nodes"),
}


def is_json(text: str) -> bool:
    return _OPENING.match(_COMMENT_LINE.sub("", text[:10_000])) is not None


def split_json(sheet: Sheet, text: str, kind: str) -> None:
    """Fill `sheet` from an array, an object that holds one, or one record on each line."""
    sheet.layout = "JSON"
    text = _COMMENT_LINE.sub("", text)
    reader = _Reader(sheet, text)
    try:
        items = reader.records(kind)
    except json.JSONDecodeError as error:
        raise sheet.error(error.lineno, f"the JSON is damaged: {error.msg}") from None
    except RecursionError:
        raise sheet.error(None, "the JSON is nested too deeply") from None
    if not items:
        raise sheet.error(None, f"the file holds no {kind}")
    if all(isinstance(item, list) for _, item in items):
        sheet.rows = [Row(line, [_cell(value) for value in item]) for line, item in items]
        return
    columns: dict[str, int] = {}
    header = Row(items[0][0], [])
    sheet.rows, sheet.has_field_names = [header], True
    for line, item in items:
        if not isinstance(item, dict):
            raise sheet.error(line, f"expected a record with named fields, not {quoted(item)}")
        cells = {}
        for key, value in _fields(item):
            column = columns.setdefault(name_key(key), len(columns))
            if column == len(header.cells):
                header.cells.append(key)
            if column == _MAX_KEYS:
                raise sheet.error(line, f"the records have over {_MAX_KEYS} different fields")
            cells[column] = _cell(value)
        sheet.rows.append(Row(line, [cells.get(i, "") for i in range(len(columns))]))


class _Reader:
    """Walks the outer levels itself, since `json` does not say on which line a record stands."""

    def __init__(self, sheet: Sheet, text: str) -> None:
        self._table, self._text = sheet, text
        self._at, self._line = 0, 1
        # Numbers stay text, so that they are read as those of any other table.
        self._decoder = json.JSONDecoder(
            parse_int=str, parse_float=_short_float, parse_constant=str, object_pairs_hook=_unique
        )

    def records(self, kind: str) -> list[tuple[int, Any]]:
        if self._next_is("["):
            items = self._array()
        else:
            items = []
            while self._next_is("{") and len(items) <= MAX_ROWS:
                items.append(self._value())
            if len(items) == 1 and (key := self._list_key(items[0][1], kind)) is not None:
                return self._array_under(key)
        if not self._next_is("") or len(items) > MAX_ROWS:
            raise self._table.error(self._line, "there is more here than one list of records")
        return items

    def _list_key(self, record: dict[str, Any], kind: str) -> str | None:
        keys = [
            key
            for key, value in record.items()
            if isinstance(value, list) and value and isinstance(value[0], dict | list)
        ]
        named = [key for key in keys if name_key(key) in _LIST_NAMES[kind]]
        if len(named or keys) > 1:
            raise self._table.error(
                None, f"cannot tell which list holds the {kind}: {quoted(keys)}"
            )
        return next(iter(named or keys), None)

    def _array_under(self, key: str) -> list[tuple[int, Any]]:
        """Go through an object that is known to be sound again, as far as one of its keys."""
        self._at, self._line = 0, 1
        self._skip("{")
        while self._value()[1] != key:
            self._skip(":")
            self._value()
            self._skip(",")
        self._skip(":")
        return self._array()

    def _array(self) -> list[tuple[int, Any]]:
        self._skip("[")
        items = []
        while not self._next_is("]"):
            items.append(self._value())
            if len(items) > MAX_ROWS:
                raise self._table.error(None, f"the list has over {MAX_ROWS:,} records")
            if not self._next_is("]"):
                self._skip(",")
        self._skip("]")
        return items

    def _value(self) -> tuple[int, Any]:
        self._next_is("")
        line = self._line
        try:
            value, end = self._decoder.raw_decode(self._text, self._at)
        except FastTTRError as error:
            raise self._table.error(line, error) from None
        self._move_to(end)
        return line, value

    def _next_is(self, mark: str) -> bool:
        space = _SPACE.match(self._text, self._at)
        self._move_to(space.end() if space else self._at)
        return self._text[self._at : self._at + 1] == mark

    def _skip(self, mark: str) -> None:
        if not self._next_is(mark):
            raise json.JSONDecodeError(f"Expecting {mark!r}", self._text, self._at)
        self._at += 1

    def _move_to(self, end: int) -> None:
        self._line += self._text.count("\n", self._at, end)
        self._at = end


def _short_float(text: str) -> str:
    return repr(float(text))


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if record.setdefault(key, value) != value:
            raise FastTTRError(f"the field {quoted(key)} has two values")
    return record


def _fields(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A record's fields, with a short list such as "cities" spread over numbered ones."""
    for key, value in record.items():
        if isinstance(value, list) and len(value) <= _LONGEST_LIST:
            yield from ((f"{key} {i}", part) for i, part in enumerate(value, start=1))
        else:
            yield key, value


def _cell(value: Any) -> str:
    if isinstance(value, dict) and isinstance(value.get("name"), str):
        value = value["name"]
    if isinstance(value, list | dict):
        return "\n"  # No meaning can be read from this, and a city's cell refuses it.
    return "" if value is None else str(value).strip()
