"""A parsed file: its tables by name, each as rows of text cells, and what was read from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.constants import MAX_CITIES, MAX_ROUTES
from fastttr._board.names import name_key
from fastttr._files.reading.meanings import (
    KINDS,
    form_advice,
    how_to_say,
    is_error,
    is_nothing,
    may_be_thousands,
)

MAX_ROWS = MAX_ROUTES + 1000  # With room for a title.
MAX_COLUMNS = MAX_CITIES + 1
MOST_TITLE_ROWS = 100
_SHOWN_CHARACTERS = 80

_ROWS_FOR_WIDTH = 2000

_USUAL_NAMES = {
    "routes": ("route", "edge", "connection", "link", "track"),
    "tickets": ("ticket", "destination", "destinationticket", "destinationcard"),
    "cities": ("city", "citie", "node"),
}
"""Each without its last s."""


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass
class Sheet:
    """The rows of a table, without blank ones. `notes` collects what its author should hear."""

    path: Path
    encoding: str
    layout: str = ""
    rows: list[Row] = field(default_factory=list)
    comments: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_field_names: bool = False
    """Whether the first row is certain to be a header."""
    unit: str = "line"
    """What a row's number counts, such as "line" or "sheet 'Routes', row"."""
    text: str = ""
    """The whole file, if its lines are the rows."""
    understood: dict[str, str] = field(default_factory=dict)
    """The label of the column that each meaning is read from, as far as that is known."""
    advice: str = ""
    """How a caller can say what the columns mean."""
    mistyped: frozenset[int] = frozenset()
    """The lines whose number is wrong whatever the columns mean, so that `advice` is no help."""
    is_foreign: bool = False
    """Whether the rows make no table, so that no one line is to blame."""

    def emptied(self, **changes: Any) -> "Sheet":
        """Another table of the same file."""
        return replace(self, rows=[], notes=[], understood={}, **changes)

    def header_place(self, is_header: Callable[[Sequence[str]], bool]) -> int | None:
        """Which row is the header. A title may stand above it."""
        rows = self.rows[:MOST_TITLE_ROWS]
        return next((i for i, row in enumerate(rows) if is_header(row.cells)), None)

    def place(self, line: int) -> str:
        return f"{self.path}, {self.unit} {line}"

    def note(self, line: int | None, remark: str) -> None:
        self.notes.append(f"{self.path if line is None else self.place(line)}: {remark}")

    def error(self, line: int | None, reason: object, advice: str | None = None) -> FastTTRError:
        """A refusal that shows the row, what was understood, and the argument that settles it."""
        if line is None:
            return FastTTRError(f"{self.path}: {reason}")
        if self.is_foreign and advice is None:
            return FastTTRError(f"{self.path}: this form is not read ({reason}). {self.advice}")
        sentences = [f"{self.place(line)}: {reason}"]
        if shown := self._shown(line):
            how = ", ".join(f"{meaning} = {label}" for meaning, label in self.understood.items())
            read_as = f", read as {self.layout}" if self.layout else ""
            with_columns = f" with {how}" if how else ""
            sentences.append(f"It says {shown}{read_as}{with_columns}")
        if advice is None:
            advice = "" if line in self.mistyped else self.advice
        if advice:
            sentences.append(advice)
        ended = (text if text.endswith("?") else f"{text}." for text in sentences[:-1])
        return FastTTRError(" ".join([*ended, sentences[-1]]))

    def _shown(self, line: int) -> str:
        if self.text:
            return quoted(self.text.split("\n", line)[line - 1].strip(), _SHOWN_CHARACTERS)
        rows = [row for row in self.rows[self.has_field_names :] if row.line == line]
        return quoted(rows[0].cells, _SHOWN_CHARACTERS) if len(rows) == 1 else ""


@dataclass
class Columns:
    """The rows of data in a table, and the column that each meaning is read from."""

    rows: list[Row]
    header: Row | None
    of: dict[str, int] = field(default_factory=dict)
    colors: list[int] = field(default_factory=list)
    skipped: set[int] = field(default_factory=set)
    """The columns that the caller leaves out, or that only number the rows."""

    def label(self, column: int) -> str:
        return (self.header and self.header.cell(column)) or f"column {column + 1}"

    def values(self, column: int) -> list[str]:
        """A sample of what a column holds, from all over the table."""
        rows = self.rows[:: len(self.rows) // _ROWS_FOR_WIDTH + 1]
        return [cell for row in rows if not is_nothing(cell := row.cell(column))]

    def mostly(self, column: int, test: Callable[[str], bool]) -> bool:
        values = self.values(column)
        return 2 * sum(map(test, values)) > len(values)

    def unused(self) -> list[int]:
        """The columns that hold something, and have no meaning yet."""
        filled = {i for row in self.rows for i, cell in enumerate(row.cells) if cell}
        return sorted(filled - {*self.of.values(), *self.colors})

    def labels(self) -> dict[str, str]:
        """For each meaning, the column that it is read from."""
        labels = {meaning: self.label(column) for meaning, column in self.of.items()}
        if self.colors:
            labels["color"] = ", ".join(map(self.label, self.colors))
        return labels

    def assign(self, meaning: str, column: int) -> None:
        if meaning == "color":
            self.colors.append(column)
        else:
            self.of[meaning] = column

    def getter(self, row: Row) -> Callable[[str], str]:
        """What a row holds for each meaning."""
        return lambda meaning: row.cell(self.of[meaning]) if meaning in self.of else ""

    def ends(self, row: Row) -> tuple[str, str]:
        a, b = row.cell(self.of["city_a"]), row.cell(self.of["city_b"])
        if not (a and b):
            raise FastTTRError("expected two cities")
        if "\n" in a + b:
            raise FastTTRError(
                "a city's name must be text on one line; is a quotation mark missing?"
            )
        return a, b


@dataclass(frozen=True)
class FileReading:
    """What a table holds, and how it was understood."""

    sheet: Sheet
    kind: str
    layout: str
    rows: int
    columns: dict[str, str]
    """The label of the column that each meaning was read from."""
    ignored: tuple[str, ...]
    unread: tuple[str, ...]
    """The ignored columns that the caller has to be told of, as a warning names them."""
    items: list[tuple[Any, ...]]
    """Rows as `Board` takes them; for cities, the name and any two coordinates."""
    lines: list[int]
    cities: list[str] | None = None
    """All the cities in order, if the file is a matrix."""

    @property
    def path(self) -> str:
        return str(self.sheet.path)

    @property
    def encoding(self) -> str:
        return self.sheet.encoding

    def place(self, item: int) -> str:
        return self.sheet.place(self.lines[item])

    def error(self, item: int, reason: str) -> FastTTRError:
        return self.sheet.error(self.lines[item], reason)


def convert_rows(
    sheet: Sheet, columns: Columns, convert: Callable[[Row], Iterator[tuple[Any, ...]]]
) -> tuple[list[tuple[Any, ...]], list[int]]:
    """The items that the rows stand for, and the line of each."""
    items, lines = [], []
    used = [*columns.of.values(), *columns.colors]
    for row in columns.rows:
        if errors := [row.cell(column) for column in used if is_error(row.cell(column))]:
            advice = "Mend the cell, and save the workbook from a spreadsheet program"
            raise sheet.error(row.line, f"a cell holds {quoted(errors[0])}", advice)
        try:
            for item in convert(row):
                items.append(item)
                lines.append(row.line)
        except FastTTRError as error:
            spaced = sheet.layout == "space-separated" and len(row.cells) > len(columns.of)
            hint = "; names with spaces need commas between them" if spaced else ""
            raise sheet.error(row.line, f"{error}{hint}") from None
    return items, lines


def reading_of(
    sheet: Sheet,
    kind: str,
    columns: Columns,
    items: list[tuple[Any, ...]],
    lines: list[int],
    cities: list[str] | None = None,
) -> FileReading:
    layout = sheet.layout
    if not sheet.has_field_names:
        layout += ", with a header" if columns.header else ", with no header"
    unused = columns.unused()
    ignored = tuple(map(columns.label, unused))
    unread = tuple(_named(sheet, columns, c) for c in unused if c not in columns.skipped)
    labels = columns.labels()
    return FileReading(
        sheet, kind, layout, len(columns.rows), labels, ignored, unread, items, lines, cities
    )


def _named(sheet: Sheet, columns: Columns, column: int) -> str:
    if columns.header and columns.header.cell(column):
        return (
            f"the {'field' if sheet.has_field_names else 'column'} {quoted(columns.label(column))}"
        )
    example = next(row.cell(column) for row in columns.rows if row.cell(column))
    return f"column {column + 1} ({quoted(example)})"


def refuse_past(sheet: Sheet, kind: str, count: int, limit: int) -> None:
    if count > limit:
        raise sheet.error(None, f"{count:,} {kind}; a board may have at most {limit:,}")


def refuse_thousands(sheet: Sheet, columns: Columns, meaning: str) -> None:
    """Among plain numbers, 1.000 may be a thousand; where all have decimals, it is one."""
    values = [(row.line, columns.getter(row)(meaning)) for row in columns.rows]
    if any(value.isdecimal() for _, value in values):
        for line, value in values:
            if may_be_thousands(value):
                raise sheet.error(
                    line, f"{value} could mean thousands or decimals; write it plain", ""
                )


def kind_named(name: str) -> str | None:
    """Whether a sheet or a list of this name holds routes, tickets or cities."""
    word = name_key(name).removesuffix("s")
    return next((kind for kind in KINDS if word in _USUAL_NAMES[kind]), None)


@dataclass
class Document:
    path: Path
    tables: dict[str, Callable[[], Sheet]]
    """Each is made when asked for, so that a table of something else can do no harm."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The board's name and rules, if the file has them."""
    board: Board | None = None
    """The whole board, if fastttr wrote the file."""
    is_json: bool = False
    unread: list[str] = field(default_factory=list)
    """What the file holds beside its tables and settings, as a warning names it."""
    notes: list[str] = field(default_factory=list)

    def table_name(self, kind: str, given: dict[str, str | None]) -> str | None:
        """The table that the caller names for a kind, or else the one with a usual name."""
        if kind in given:
            return None if given[kind] is None else self._find(str(given[kind]))
        taken = {name_key(name) for name in given.values() if name}
        named = [n for n in self.tables if kind_named(n) == kind and name_key(n) not in taken]
        if len(named) > 1:
            raise self._cannot_tell(kind, named)
        return next(iter(named), None)

    def main_table_name(self, kind: str, given: dict[str, str | None]) -> str:
        """The table that the file was passed for. The only one left will do, whatever its name."""
        name = self.table_name(kind, given)
        if name is None:
            names = self.spare_tables(given) or list(self.tables)
            if not names:
                reason = f"this form is not read (it holds no list of {kind})"
                raise FastTTRError(f"{self.path}: {reason}. {form_advice(kind)}")
            if len(names) > 1:
                raise self._cannot_tell(kind, names)
            name = names[0]
        return name

    def spare_tables(self, given: dict[str, str | None]) -> list[str]:
        taken = {name_key(name) for name in given.values() if name}
        return [
            name for name in self.tables if not kind_named(name) and name_key(name) not in taken
        ]

    def _find(self, name: str) -> str:
        for own in self.tables:
            if name_key(own) == name_key(name):
                return own
        found = quoted([own for own in self.tables if own], 200)
        raise FastTTRError(f"{self.path}: there is no table {quoted(name)}; its tables are {found}")

    def _cannot_tell(self, kind: str, names: list[str]) -> FastTTRError:
        return FastTTRError(
            f"{self.path}: cannot tell which table holds the {kind}: {quoted(names, 200)}. "
            f"Name it with {how_to_say('tables')}, as in {kind}={names[0]}"
        )
