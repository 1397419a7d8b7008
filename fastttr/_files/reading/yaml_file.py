"""YAML as a document.

It is built from the parser's events. So no tag can make an object, deep nesting cannot overflow the
parser's stack, and a city called No stays a name.
"""

import re
from typing import Any

from fastttr._base.errors import quoted
from fastttr._files.reading.document import Document
from fastttr._files.reading.extras import needs
from fastttr._files.reading.records import LinedList, document_of
from fastttr._files.reading.sheet import Sheet

_MAX_DEPTH = 30
_MAX_ALIASED = 100
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,18})", re.ASCII)
_DECIMAL = re.compile(r"-?\d{1,30}\.\d{1,30}(e[+-]\d{1,2})?", re.ASCII)


def read_yaml(blank: Sheet, text: str) -> Document:
    yaml = needs("yaml", blank.path)
    blank.layout = "YAML"
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        documents = _build(blank, yaml, yaml.parse(text, loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise blank.error(mark and mark.line + 1, f"the YAML is damaged: {problem}") from None
    if len(documents) != 1:
        raise blank.error(None, f"expected one YAML document, not {len(documents):,}")
    return document_of(blank, documents[0])


def _build(blank: Sheet, yaml: Any, events: Any) -> LinedList:
    anchors: dict[str, Any] = {}
    levels = [LinedList()]  # A mapping too is a list until it ends: of keys and values in turn.
    starts: list[Any] = []
    for event in events:
        line = event.start_mark.line + 1
        if getattr(event, "tag", None):
            raise blank.error(line, f"YAML tags such as {quoted(event.tag)} are not read")
        if isinstance(event, yaml.CollectionStartEvent):
            if len(levels) > _MAX_DEPTH:
                raise blank.error(line, "the YAML is nested too deeply")
            starts.append(event)
            levels.append(LinedList())
        elif isinstance(event, yaml.CollectionEndEvent):
            start, items = starts.pop(), levels.pop()
            is_mapping = isinstance(event, yaml.MappingEndEvent)
            anchors[start.anchor] = _mapping(blank, items) if is_mapping else items
            levels[-1].add(start.start_mark.line + 1, anchors[start.anchor])
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = event.value if event.style else _plain_value(event.value)
            levels[-1].add(line, anchors[event.anchor])
        elif isinstance(event, yaml.AliasEvent):
            levels[-1].add(line, _aliased(blank, line, anchors, event.anchor))
    return levels[0]


def _aliased(blank: Sheet, line: int, anchors: dict[str, Any], name: str) -> Any:
    """Aliases of aliases could make a small file endless, so only a row or a value may repeat."""
    if name not in anchors:
        raise blank.error(line, f"the alias {quoted(name)} has no anchor before it")
    if _size(anchors[name], depth=2) > _MAX_ALIASED:
        raise blank.error(line, f"the alias {quoted(name)} stands for more than one row")
    return anchors[name]


def _size(value: Any, depth: int) -> float:
    if not isinstance(value, list | dict):
        return 1
    if depth == 0 or len(value) > _MAX_ALIASED:
        return float("inf")
    parts = value.values() if isinstance(value, dict) else value
    return 1 + sum(_size(part, depth - 1) for part in parts)


def _mapping(blank: Sheet, items: LinedList) -> dict[Any, Any]:
    merged: dict[Any, Any] = {}
    own: dict[Any, Any] = {}
    for line, key, value in zip(items.lines[::2], items[::2], items[1::2], strict=True):
        if isinstance(key, list | dict):
            raise blank.error(line, "a key must be a name, not a list or a record")
        if key in own:
            raise blank.error(line, f"the field {quoted(key)} has two values")
        if key == "<<" and isinstance(value, dict):
            merged |= value
        else:
            own[key] = value
    return merged | own


def _plain_value(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text):
        return float(text)
    return _WORDS.get(text.lower(), text)
