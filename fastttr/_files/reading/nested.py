"""JSON and YAML as plain values. Their libraries parse them, within our limits."""

import json
import re
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._files.reading.sheet import MAX_ROWS, Sheet
from fastttr._files.reading.text import needs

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


def is_json(text: str) -> bool:
    return _OPENING.match(_COMMENT_LINE.sub("", text[:10_000])) is not None


def parse_json(blank: Sheet, text: str) -> Any:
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
    return values[0] if len(values) == 1 else values


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if record.setdefault(key, value) != value:
            raise FastTTRError(f"the field {quoted(key)} has two values")
    return record


def parse_yaml(blank: Sheet, text: str) -> Any:
    yaml = needs("yaml", blank.path)
    blank.layout = "YAML"
    safe = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader: Any = type("Loader", (safe,), {"yaml_implicit_resolvers": {}})
    for name, pattern in _YAML_TYPES.items():
        loader.add_implicit_resolver(f"tag:yaml.org,2002:{name}", re.compile(f"{pattern}$"), None)
    try:
        _check_yaml(blank, yaml, yaml.parse(text, loader))
        return yaml.load(text, loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise blank.error(mark and mark.line + 1, f"the YAML is damaged: {problem}") from None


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
            for line, key in parts[::2] if isinstance(event, yaml.MappingEndEvent) else ():
                if key is not None and key in seen:
                    raise blank.error(line, f"the field {quoted(key)} has two values")
                seen.add(key)
