"""What a cell's text can be, and what a caller says that a file means."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._board.constants import GRAY
from fastttr._board.names import color_name, known_color, name_key, suggestion

ColumnNames: TypeAlias = Sequence[str | None] | Mapping[str, str | Sequence[str] | None]

_NUMBER = re.compile(r"[+\-−]?(\d{1,30}([.,]\d{0,30})?|\.\d{1,30})([eE][+\-]\d\d)?")
_NOTHING = frozenset(("", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "\\n"))
_YES = frozenset(("1", "true", "t", "yes", "y", "x", "✓", "wahr", "vrai", "ja", "oui"))
_NO = frozenset(("0", "false", "f", "no", "n", "none", "falsch", "faux", "nein", "non"))
_ALSO_GRAY = frozenset(
    ("neutral", "unspecified", "colorless", "colourless", "uncolored", "uncoloured")
)
_PLAIN_TICKET = ("regular", "normal", "short", "standard", "base")
_SPREADSHEET_ESCAPE = re.compile(r"'+[=+\-@]")
_ERROR = "<error: "
_BETWEEN_COLORS = re.compile(r"[\s/,;+&|]+")

MEANINGS = {
    "routes": (
        *("city_a", "city_b", "length", "color", "locomotives", "tunnel"),
        *("double", "tracks", "mountains", "any_cards"),
    ),
    "tickets": ("city_a", "city_b", "points", "long"),
    "cities": ("name", "x", "y", "lon", "lat"),
}
KINDS = tuple(MEANINGS)
ARGUMENTS = {"routes": "columns", "tickets": "ticket_columns", "cities": "city_columns"}
_NEEDED = {
    "routes": ("city_a", "city_b", "length"),
    "tickets": ("city_a", "city_b"),
    "cities": ("name",),
}
_EXAMPLES = {
    "routes": ("from,to,length", "Ayr,Bath,3"),
    "tickets": ("from,to,points", "Ayr,Cork,5"),
    "cities": ("name,x,y", "Ayr,0,2"),
}
_OTHER_SPELLINGS = {"colour": "color", "deck": "long"}


def error_cell(error: str) -> str:
    """What stands for a workbook's error, which must not pass for an empty cell or a name."""
    return f"{_ERROR}{error}>"


def is_error(cell: str) -> bool:
    return cell.startswith(_ERROR)


def is_nothing(cell: str) -> bool:
    return cell.lower() in _NOTHING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_flag(cell: str) -> bool:
    return cell.lower() in _YES or cell.lower() in _NO


def is_color(cell: str) -> bool:
    words = _BETWEEN_COLORS.split(cell)
    return bool(cell) and all(known_color(word) or word.lower() in _ALSO_GRAY for word in words)


def no_city(_cell: str) -> bool:
    """Stands for `is_city` while there is no board yet."""
    return False


def unescaped(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if _SPREADSHEET_ESCAPE.match(cell) else cell


def number(cell: str, what: str) -> int | float:
    """The number in a cell; an int if it is whole."""
    if not is_number(cell):
        found = f"{quoted(cell)}, not a number" if cell else "missing"
        raise FastTTRError(f"{what} is {found}")
    if cell.isdecimal():
        return int(cell)
    value = float(cell.replace(",", ".").replace("−", "-"))
    return int(value) if value.is_integer() else value


def coordinate(cell: str, axis: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise FastTTRError(f"{axis} is {quoted(cell)}, not a number") from None


def flag(cell: str, what: str, yes: str, no: tuple[str, ...] = ()) -> bool:
    """A yes or no. `yes` and `no` are the further words that this column may use."""
    word = str(number(cell, what)) if is_number(cell) else cell.lower()
    if word in _YES or word == yes:
        return True
    if word in _NO or word in _NOTHING or word in no:
        return False
    raise FastTTRError(f"{what} is {quoted(cell)}; write {yes!r}, yes or no")


def is_long(cell: str) -> bool:
    return flag(cell, "the deck", "long", _PLAIN_TICKET)


def worth(cell: str) -> int | float | None:
    """A ticket's points, if it has any."""
    return None if is_nothing(cell) else number(cell, "the ticket's worth")


def color_words(cell: str) -> list[str]:
    return [word for word in _BETWEEN_COLORS.split(cell) if word]


def _color_of(word: str) -> str:
    return GRAY if word.lower() in _ALSO_GRAY else color_name(word)


def how_to_say(argument: str) -> str:
    """An argument and its flag, as a message names them."""
    return f"{argument}= (--{argument.replace('_', '-')})"


def form_advice(kind: str) -> str:
    """The way out when no argument can help."""
    header, row = _EXAMPLES[kind]
    return (
        f"Write a table with lines like {header!r} and {row!r}, "
        "or parse the file yourself and call Board(routes, tickets)"
    )


@dataclass(frozen=True)
class GivenColumns:
    """The columns of one table. With neither field filled, the reader finds them."""

    by_place: tuple[str | None, ...] = ()
    by_header: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each meaning, the headers that hold it: none if it is to be ignored, two for colours."""

    def __bool__(self) -> bool:
        return bool(self.by_place or self.by_header)

    def missing_from(self, row: Sequence[str]) -> list[str]:
        keys = set(map(name_key, row))
        wanted = (header for headers in self.by_header.values() for header in headers)
        return [header for header in wanted if name_key(header) not in keys]

    def is_its_header(self, row: Sequence[str]) -> bool:
        return any(self.by_header.values()) and not self.missing_from(row)

    def allows_number_between(self) -> bool:
        return not self.by_place or self.by_place[1:2] in (("length",), ("points",))


class ColorCodes:
    """A file's own words for colours, beside the usual ones."""

    def __init__(self, given: Mapping[Any, Any] | None) -> None:
        if not isinstance(given, Mapping | None):
            raise FastTTRError(f"colors must be like {{'B': 'black'}}, not {quoted(given)}")
        self._exact: dict[str, str] = {}
        for code, color in (given or {}).items():
            if not isinstance(color, str) or not isinstance(code, str | int):
                raise FastTTRError(f"colors maps a code to a colour, not {quoted((code, color))}")
            with errors_in(f"colors, for {quoted(code)}"):
                self._exact[_plain_code(str(code))] = _color_of(color)
        # A code matches in any case, unless the caller tells b from B.
        self._any_case = {code.lower(): color for code, color in self._exact.items()}

    def __bool__(self) -> bool:
        return bool(self._exact)

    def given(self, word: str) -> str | None:
        if not self._exact:
            return None
        code = _plain_code(word)
        return self._exact.get(code) or self._any_case.get(code.lower())

    def is_color(self, cell: str) -> bool:
        words = color_words(cell)
        is_each = all(self.given(word) or is_color(word) for word in words)
        return bool(self.given(cell)) or (bool(words) and is_each)

    def colors(self, cell: str) -> list[str]:
        """The colours in a cell: two for a double route, none if it is empty."""
        if cell and (color := self.given(cell)):
            return [color]
        if is_nothing(cell):
            return []
        words = color_words(cell) if self.is_color(cell) else [cell]
        return [self.given(word) or _color_of(word) for word in words]


def _plain_code(word: str) -> str:
    """A spreadsheet may write the code 1 as 1.0."""
    word = word.strip()
    return str(number(word, "")) if is_number(word) else word


@dataclass(frozen=True)
class Meanings:
    columns: dict[str, GivenColumns]
    colors: ColorCodes
    tables: dict[str, str | None]
    """For each kind, the sheet or the list that holds it; None if it is not to be read."""
    encoding: str | None

    def says_nothing_of(self, kind: str) -> bool:
        has_codes = kind == "routes" and self.colors
        return not (self.columns[kind] or has_codes or kind in self.tables)


def checked_meanings(
    columns: ColumnNames | None,
    ticket_columns: ColumnNames | None,
    city_columns: ColumnNames | None,
    colors: Mapping[Any, str] | None,
    tables: Mapping[str, str | None] | None,
    encoding: str | None,
) -> Meanings:
    given = zip(KINDS, (columns, ticket_columns, city_columns), strict=True)
    return Meanings(
        {kind: _given_columns(kind, names) for kind, names in given},
        ColorCodes(colors),
        _given_tables({} if tables is None else tables),
        _given_encoding(encoding),
    )


def _given_encoding(name: str | None) -> str | None:
    try:
        if name is not None:
            "a".encode(name)
    except (LookupError, TypeError, ValueError):
        raise FastTTRError(f"unknown encoding {quoted(name)}; give one such as cp1250") from None
    return name


def _given_columns(kind: str, given: object) -> GivenColumns:
    argument = ARGUMENTS[kind]
    if given is None:
        return GivenColumns()
    if isinstance(given, Mapping):
        by_header = {
            _meaning(kind, key): _headers(kind, key, value) for key, value in given.items()
        }
        keys = [name_key(header) for headers in by_header.values() for header in headers]
        if len(set(keys)) < len(keys):
            raise FastTTRError(f"{argument} gives one column two meanings: {quoted(given, 200)}")
        return GivenColumns(by_header=by_header)
    if not isinstance(given, list | tuple):
        raise FastTTRError(
            f"{argument} must be a list of meanings, or a dict from meanings to headers; "
            f"not {quoted(given)}"
        )
    by_place = tuple(None if name is None else _meaning(kind, name) for name in given)
    for meaning in MEANINGS[kind]:
        if meaning in _NEEDED[kind] and meaning not in by_place:
            raise FastTTRError(f"{argument} must say which column is {meaning!r}")
        if meaning != "color" and by_place.count(meaning) > 1:
            raise FastTTRError(f"{argument} lists {meaning!r} twice")
    return GivenColumns(by_place)


def _meaning(kind: str, name: object) -> str:
    word = name.strip().lower() if isinstance(name, str) else ""
    word = _OTHER_SPELLINGS.get(word, word)
    if word not in MEANINGS[kind]:
        near = suggestion(word, MEANINGS[kind]) or f"; use {', '.join(MEANINGS[kind])}"
        raise FastTTRError(f"{ARGUMENTS[kind]} has the unknown meaning {quoted(name)}{near}")
    return word


def _headers(kind: str, key: str, given: object) -> tuple[str, ...]:
    meaning = _meaning(kind, key)
    if given is None and meaning not in _NEEDED[kind]:
        return ()
    headers = tuple(given) if isinstance(given, list | tuple) and meaning == "color" else (given,)
    if not all(isinstance(header, str) and header.strip() for header in headers):
        raise FastTTRError(f"{ARGUMENTS[kind]} needs a header for {key!r}, not {quoted(given)}")
    return tuple(map(str, headers))


def _given_tables(given: object) -> dict[str, str | None]:
    if not isinstance(given, Mapping):
        raise FastTTRError(f"tables must be like {{'routes': 'Sheet1'}}, not {quoted(given)}")
    for kind, name in given.items():
        if kind not in KINDS:
            raise FastTTRError(f"tables has the key {quoted(kind)}; use {', '.join(KINDS)}")
        if not isinstance(name, str) and (name is not None or kind == "routes"):
            raise FastTTRError(f"tables needs a name for the {kind}, not {quoted(name)}")
    return dict(given)
