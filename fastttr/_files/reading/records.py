"""JSON, YAML and TOML. Their libraries parse them within our limits, and lists become sheets.

The records' keys are a sheet's header. `blank` says which file it is, and is the model for them.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._board.board import Board
from fastttr._board.names import name_key
from fastttr._files.reading.meanings import is_number
from fastttr._files.reading.sheet import MAX_ROWS, Document, Row, Sheet, kind_named
from fastttr._files.reading.text import needs, toml_values

_OPENING = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')
_COMMENT_LINE = re.compile(r"^[ \t]*(//|#).*", re.MULTILINE)
_VALUE_START = re.compile(r"\S")
_MAX_DEPTH = 30
_MAX_ALIASED = 100
_YAML_TYPES = {
    "bool": "(?i:true|false)",
    "null": "(?i:null|~|)",
    "int": r"-?(0|[1-9][0-9]{0,18})",
    "float": r"-?[0-9]{1,30}\.[0-9]{1,30}(e[+-][0-9]{1,2})?",
    "merge": "<<",
}
"""Fewer than YAML has, so that a city called No or 007 stays a name."""

_MAX_KEYS = 100
_MAX_CELLS = 30_000_000  # YAML's aliases can repeat a row for free.
_LONGEST_LIST = 3
_STORED_BOARD = {"format", "routes", "tickets", "cities", "rules", "coordinates", "geographic"}


def is_json(text: str) -> bool:
    return _OPENING.match(_COMMENT_LINE.sub("", text[:10_000])) is not None


def read_json(blank: Sheet, text: str, kind: str) -> Document:
    """One value, or a list of the records that follow one another."""
    blank.layout = "JSON"
    decoder = json.JSONDecoder(parse_constant=str, object_pairs_hook=_unique)
    text, end = _COMMENT_LINE.sub("", text), 0
    values: list[Any] = []
    try:
        while len(values) <= MAX_ROWS and (start := _VALUE_START.search(text, end)):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise blank.error(error.lineno, f"the JSON is damaged: {error.msg}") from None
    except RecursionError:
        raise blank.error(None, "the JSON is nested too deeply") from None
    except ValueError as error:
        raise blank.error(None, error) from None
    document = _document_of(blank, values[0] if len(values) == 1 else values, kind)
    document.is_json = True
    return document


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if record.setdefault(key, value) != value:
            raise FastTTRError(f"the field {quoted(key)} has two values")
    return record


def read_toml(blank: Sheet, text: str, kind: str) -> Document:
    blank.layout = "TOML"
    with errors_in(blank.path):
        value = toml_values(text)
    return _document_of(blank, value, kind)


def read_yaml(blank: Sheet, text: str, kind: str) -> Document:
    yaml = needs("yaml", blank.path)
    blank.layout = "YAML"
    safe = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader: Any = type("Loader", (safe,), {"yaml_implicit_resolvers": {}})
    for name, pattern in _YAML_TYPES.items():
        loader.add_implicit_resolver(f"tag:yaml.org,2002:{name}", re.compile(f"{pattern}$"), None)
    try:
        _check_yaml(blank, yaml, yaml.parse(text, loader))
        value = yaml.load(text, loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise blank.error(mark and mark.line + 1, f"the YAML is damaged: {problem}") from None
    return _document_of(blank, value, kind)


def _check_yaml(blank: Sheet, yaml: Any, events: Any) -> None:
    """The loader would overflow its stack, expand aliases without end and drop a repeated key."""
    sizes: dict[str, int] = {}
    levels: list[tuple[str, int, list[Any]]] = [("", 0, [])]  # Anchor, values before, parts.
    count = 0
    for event in events:
        line = event.start_mark.line + 1
        if getattr(event, "tag", None):
            raise blank.error(line, f"YAML tags such as {quoted(event.tag)} are not read")
        if isinstance(event, yaml.NodeEvent):
            size = sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if size > _MAX_ALIASED:
                raise blank.error(line, f"the alias {quoted(event.anchor)} is more than one row")
            count += size
            levels[-1][2].append((line, getattr(event, "value", None)))
        if isinstance(event, yaml.CollectionStartEvent):
            levels.append((event.anchor, count, []))
            if len(levels) > _MAX_DEPTH:
                raise blank.error(line, "the YAML is nested too deeply")
            sizes[event.anchor] = _MAX_ALIASED + 1  # It may not hold itself.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, parts = levels.pop()
            sizes[anchor], seen = count - before + 1, set()
            if isinstance(event, yaml.MappingEndEvent):
                for line, key in parts[::2]:
                    if key is not None and key in seen:
                        raise blank.error(line, f"the field {quoted(key)} has two values")
                    seen.add(key)


def _document_of(blank: Sheet, value: Any, kind: str) -> Document:
    if isinstance(value, list):
        return Document(blank.path, sheets_of(blank, {"": value} if value else {}))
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
    is_nested = all(isinstance(part, list | dict) for part in value.values())
    if not lists and is_nested and kind == "cities":
        return _document_of(blank, _city_records(value) if value else [], kind)
    if not lists and not is_nested and blank.layout == "JSON":
        return _document_of(blank, [value], kind)  # A single record.
    settings = {key: _whole(value[key]) for key in ("name", "rules") if key in value}
    others = {k: part for k, part in value.items() if str(k) not in lists and k not in settings}
    unread = named("key", [*outer.items(), *others.items()])
    return Document(blank.path, sheets_of(blank, lists), settings, unread=unread)


def named(noun: str, fields: Iterable[tuple[Any, Any]]) -> list[str]:
    """The fields that hold something, as `Document.unread` lists them."""
    keys = dict.fromkeys(key for key, value in fields if value not in (None, "", [], {}))
    return [f"the {noun} {quoted(key)}" for key in keys]


def _whole(value: Any, depth: int = 3) -> Any:
    """Some programs write every number with a decimal point."""
    if depth and isinstance(value, dict):
        return {key: _whole(part, depth - 1) for key, part in value.items()}
    if depth and isinstance(value, list):
        return [_whole(part, depth - 1) for part in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _with_stored_board(blank: Sheet, value: dict[str, Any]) -> Document:
    with errors_in(blank.path):
        board = Board.from_dict(value)
    known = board.to_dict()
    lists = {name: items for name, items in _lists_in(value).items() if name in known}
    unread = named("key", (field for field in value.items() if field[0] not in known))
    return Document(blank.path, sheets_of(blank, lists), board=board, unread=unread)


def _lists_in(record: dict[Any, Any]) -> dict[str, list[Any]]:
    """What has a table's name is a table whatever it holds, so that a faulty one is refused."""
    lists = {}
    for name, value in record.items():
        if not value or not isinstance(value, list | dict):
            continue
        if isinstance(value, dict) and any(kind_named(str(key)) == "routes" for key in value):
            continue  # It holds tables, and is none itself.
        kind = kind_named(str(name))
        if kind == "cities":
            lists[str(name)] = _city_records(value)
        elif kind or (isinstance(value, list) and _is_a_row(value[0])):
            lists[str(name)] = value if isinstance(value, list) else [value]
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
        if not isinstance(place, dict):
            values = place if isinstance(place, list) else [place]
            place = {"xy"[i] if i < 2 else f"value {i + 1}": v for i, v in enumerate(values)}
        records.append({"key" if "name" in place else "name": name, **place})
    return records


def sheets_of(blank: Sheet, lists: dict[str, list[Any]]) -> dict[str, Callable[[], Sheet]]:
    return {name: partial(_sheet_of, blank, name, items) for name, items in lists.items()}


def _sheet_of(blank: Sheet, name: str, items: list[Any]) -> Sheet:
    sheet = blank.another(f"{name}, record" if name else "record")
    if len(items) > MAX_ROWS:
        raise sheet.error(None, f"the list has over {MAX_ROWS:,} records")
    if sum(len(item) for item in items if isinstance(item, list | dict)) > _MAX_CELLS:
        raise sheet.error(None, f"the list has over {_MAX_CELLS:,} values")
    if sheet.layout == "TOML" and isinstance(items[-1], dict):
        _refuse_stray_tables(sheet, items)
    if all(isinstance(item, list) for item in items):
        sheet.rows = [Row(n, list(map(_cell, _spread(row)))) for n, row in enumerate(items, 1)]
    else:
        _add_records(sheet, items)
    return sheet


def _refuse_stray_tables(sheet: Sheet, records: list[Any]) -> None:
    usual = records[0] if len(records) > 1 and isinstance(records[0], dict) else ()
    for key, value in records[-1].items():
        is_table = key == "rules" or (key.endswith("s") and kind_named(key))
        has_rows = isinstance(value, dict) or (
            isinstance(value, list) and any(map(_is_a_row, value))
        )
        if is_table and has_rows and key not in usual:
            reason = f"TOML files {quoted(key)} under this record, since it stands below it"
            raise sheet.error(len(records), reason, "Move it above the first [[heading]]")


def _add_records(sheet: Sheet, items: list[Any]) -> None:
    columns: dict[str, int] = {}
    header = Row(1, [])
    sheet.rows, sheet.has_field_names = [header], True
    for line, item in enumerate(items, start=1):
        if not isinstance(item, dict):
            reason = f"expected a record with named fields, or a list, not {quoted(item)}"
            raise sheet.error(line, reason)
        cells: dict[int, str] = {}
        for key, value in _fields(item):
            column = columns.setdefault(name_key(key), len(columns))
            if column == len(header.cells):
                header.cells.append(key)
            if column == _MAX_KEYS:
                raise sheet.error(line, f"the records have over {_MAX_KEYS} different fields")
            if cells.setdefault(column, _cell(value)) != _cell(value):
                raise sheet.error(line, f"the field {quoted(key)} has two values")
        sheet.rows.append(Row(line, [cells.get(i, "") for i in range(len(columns))]))


def _fields(record: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    """A record's fields, with a short list such as "cities" spread over numbered ones."""
    for key, value in record.items():
        parts = [(str(key), value)]
        if isinstance(value, list) and len(value) <= _LONGEST_LIST:
            parts = [(f"{key} {i}", part) for i, part in enumerate(value, start=1)]
        for label, part in parts:
            yield label, part
            if isinstance(part, dict) and "name" in part:  # Its cell holds only the name.
                yield from ((f"{k} inside {label}", []) for k in part if k != "name")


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
