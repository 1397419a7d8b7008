"""The rules that only some maps have. Each file here is one, and nothing else lists them.

`_rule.py` says what a rule can declare. Every board imports them all, so none may import Numba.
"""

import dataclasses
import importlib
import pkgutil
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from fastttr._board.constants import USUAL_PHASES
from fastttr._map_rules._rule import MapRule

Class = TypeVar("Class", bound=type)


def _found() -> tuple[MapRule, ...]:
    names = (file.name for file in pkgutil.iter_modules(__path__) if file.name[0] != "_")
    rules = [importlib.import_module(f"{__name__}.{name}").RULE for name in names]
    rules.sort(key=lambda rule: rule.number)
    if [rule.number for rule in rules] != list(range(len(rules))):
        raise ImportError(f"the map rules must be numbered from 0 to {len(rules) - 1}")
    return tuple(rules)


MAP_RULES = _found()
"""In order of number."""
SETTINGS = tuple(setting for rule in MAP_RULES for setting in rule.settings)
TABLES = tuple(table for rule in MAP_RULES for table in rule.tables)
ROUTE_COLUMNS = tuple(column for rule in MAP_RULES for column in rule.route_columns)
COUNTS = {count.name: count for rule in MAP_RULES for count in rule.counts}
SEEN_COUNTS = {name: count for name, count in COUNTS.items() if count.seen_by != "nobody"}
"""Each is a field of a view."""
ARRAY_COUNTS = {name: count for name, count in SEEN_COUNTS.items() if count.has_array}
"""Each is an array of a position, of a game and of a simulation."""
QUESTIONS = {question.phase: question for rule in MAP_RULES for question in rule.questions}
PHASE_NAMES = (*USUAL_PHASES, *QUESTIONS)


def with_fields(defaults: Iterable[tuple[str, Any]]) -> Callable[[Class], Class]:
    """Below `@dataclass`: add the fields that the rules declare, to be given by keyword."""

    def add(kind: Class) -> Class:
        for name, default in defaults:
            if name in kind.__annotations__:
                raise ImportError(f"a map rule declares {name}, which {kind.__name__} has already")
            made: Any = {"default_factory": dict} if default == {} else {"default": default}
            kind.__annotations__[name] = Any
            setattr(kind, name, dataclasses.field(**made, kw_only=True))
        return kind

    return add
