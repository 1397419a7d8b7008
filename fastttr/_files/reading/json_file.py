"""JSON as a document: an array, an object that holds some, or one record on each line."""

import json
import re
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._files.reading.document import Document
from fastttr._files.reading.records import LinedList, document_of
from fastttr._files.reading.sheet import MAX_ROWS, Sheet

_OPENING = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')
_COMMENT_LINE = re.compile(r"^[ \t]*(//|#).*", re.MULTILINE)
_SPACE = re.compile(r"\s*")
_LONGEST_INTEGER = 100


def is_json(text: str) -> bool:
    return _OPENING.match(_COMMENT_LINE.sub("", text[:10_000])) is not None


def read_json(blank: Sheet, text: str) -> Document:
    blank.layout = "JSON"
    try:
        values = _Reader(blank, _COMMENT_LINE.sub("", text)).values()
    except json.JSONDecodeError as error:
        raise blank.error(error.lineno, f"the JSON is damaged: {error.msg}") from None
    except RecursionError:
        raise blank.error(None, "the JSON is nested too deeply") from None
    document = document_of(blank, values[0] if len(values) == 1 else values)
    if not document.tables and _is_a_record(values[0]):
        document = document_of(blank, values)  # A single record.
    document.is_json = True
    return document


def _is_a_record(value: Any) -> bool:
    """A map from each city to its neighbours is not one."""
    return isinstance(value, dict) and not all(isinstance(v, dict | list) for v in value.values())


class _Reader:
    """Walks the outer levels itself, since `json` does not say on which line a record stands."""

    def __init__(self, blank: Sheet, text: str) -> None:
        self._blank, self._text = blank, text
        self._at, self._line = 0, 1
        self._decoder = json.JSONDecoder(
            parse_int=_integer, parse_constant=str, object_pairs_hook=_unique
        )

    def values(self) -> LinedList:
        """One array, or one or more objects."""
        values = LinedList()
        if self._next_is("["):
            values.add(self._line, self._array())
        else:
            while self._next_is("{") and len(values) <= MAX_ROWS:
                values.add(self._line, self._object())
        if not self._next_is(""):
            raise self._blank.error(self._line, "there is more here than one list of records")
        return values

    def _object(self) -> dict[str, Any]:
        start, line = self._at, self._line
        record: dict[str, Any] = self._value()
        if start > 0 and self._text.find("{", 0, start) >= 0:
            return record
        # The first object may hold the lists. It is known to be sound, so go through it again.
        self._at, self._line = start + 1, line
        while not self._next_is("}"):
            key = self._value()
            self._skip(":")
            record[key] = self._array() if self._next_is("[") else self._value()
            if self._next_is(","):
                self._skip(",")
        self._skip("}")
        return record

    def _array(self) -> LinedList:
        self._skip("[")
        items = LinedList()
        while not self._next_is("]"):
            items.add(self._line, self._value())
            if len(items) > MAX_ROWS:
                raise self._blank.error(None, f"the list has over {MAX_ROWS:,} records")
            if not self._next_is("]"):
                self._skip(",")
        self._skip("]")
        return items

    def _value(self) -> Any:
        self._next_is("")
        try:
            value, end = self._decoder.raw_decode(self._text, self._at)
        except FastTTRError as error:
            raise self._blank.error(self._line, error) from None
        self._move_to(end)
        return value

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


def _integer(text: str) -> int | str:
    """Python refuses to convert a very long one."""
    return int(text) if len(text) < _LONGEST_INTEGER else text


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if record.setdefault(key, value) != value:
            raise FastTTRError(f"the field {quoted(key)} has two values")
    return record
