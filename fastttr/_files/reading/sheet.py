"""A file's way to a board: a `Document` holds sheets, and a `Sheet` is read as a `Table`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.constants import MAX_CITIES, MAX_ROUTES
from fastttr._board.names import name_key
from fastttr._files.reading.meanings import form_advice, how_to_say, is_error, is_nothing

MAX_ROWS = MAX_ROUTES + 1000  # With room for a title.
MAX_COLUMNS = MAX_CITIES + 1
MOST_TITLE_ROWS = 100
_SHOWN_CHARACTERS = 80
_SAMPLE_ROWS = 2000
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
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
    """Rows of text cells, without blank ones. `notes` collects what their author should hear."""

    path: Path
    encoding: str = ""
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

    def another(self, unit: str) -> Sheet:
        """An empty sheet of the same file."""
        return Sheet(self.path, self.encoding, self.layout, unit=unit)

    def header_place(self, is_header: Callable[[Sequence[str]], bool]) -> int | None:
        """Which row is the header. A title may stand above it."""
        rows = self.rows[:MOST_TITLE_ROWS]
        return next((i for i, row in enumerate(rows) if is_header(row.cells)), None)

    def place(self, line: int | None) -> str:
        return str(self.path) if line is None else f"{self.path}, {self.unit} {line}"

    def note(self, line: int | None, remark: str) -> None:
        self.notes.append(f"{self.place(line)}: {remark}")

    def error(
        self, line: int | None, reason: object, advice: str = "", understood: str = ""
    ) -> FastTTRError:
        """A refusal that shows the row, what was understood, and the way out."""
        sentences = [f"{self.place(line)}: {reason}"]
        if line is not None and (shown := self._shown(line)):
            with_columns = f" with {understood}" if understood else ""
            sentences.append(f"It says {shown}, read as {self.layout}{with_columns}")
        if advice:
            sentences.append(advice)
        ended = (text if text.endswith("?") else f"{text}." for text in sentences[:-1])
        return FastTTRError(" ".join([*ended, sentences[-1]]))

    def _shown(self, line: int) -> str:
        if self.text:
            return quoted(self.text.split("\n", line)[line - 1].strip(), _SHOWN_CHARACTERS)
        rows = [row for row in self.rows[self.has_field_names :] if row.line == line]
        return quoted(rows[0].cells, _SHOWN_CHARACTERS) if len(rows) == 1 else ""


class Item(NamedTuple):
    """A route, a ticket or the like as `Board` takes it, and where it was read."""

    row: Any
    table: Table
    line: int | None

    @property
    def place(self) -> str:
        return self.table.sheet.place(self.line)

    def error(self, reason: str) -> FastTTRError:
        return self.table.error(self.line, reason)


@dataclass(eq=False, repr=False)
class Table:
    """The rows of data in a sheet, the column of each meaning, and the items that they give."""

    sheet: Sheet
    kind: str
    rows: list[Row] = field(default_factory=list)
    header: Row | None = None
    of: dict[str, int] = field(default_factory=dict)
    colors: list[int] = field(default_factory=list)
    skipped: set[int] = field(default_factory=set)
    """The columns that the caller leaves out, or that only number the rows."""
    advice: str = ""
    """How a caller can say what the columns mean; empty if their names are fixed."""
    is_by_place: bool = False
    mistyped: frozenset[int] = frozenset()
    """The lines whose number is wrong whatever the columns mean, so that `advice` is no help."""
    is_foreign: bool = False
    """Whether the rows make no table, so that no one line is to blame."""
    items: list[Item] = field(default_factory=list)
    cities: list[str] | None = None
    """All the cities in order, if the sheet is a matrix."""

    def error(self, line: int | None, reason: str, advice: str | None = None) -> FastTTRError:
        """A refusal that names the argument that settles it, unless there is other advice."""
        if advice is None and self.is_foreign:
            return self.sheet.error(None, f"this form is not read ({reason})", self.advice)
        if advice is None:
            advice = "" if line in self.mistyped else self.advice
        # What stands above a table that the caller maps by place may be no header.
        labels = (replace(self, header=None) if self.is_by_place else self).labels()
        understood = ", ".join(f"{meaning} = {label}" for meaning, label in labels.items())
        return self.sheet.error(line, reason, advice, understood if self.advice else "")

    def label(self, column: int) -> str:
        return (self.header and self.header.cell(column)) or f"column {column + 1}"

    def values(self, column: int) -> list[str]:
        """A sample of what a column holds, from all over the table."""
        rows = self.rows[:: len(self.rows) // _SAMPLE_ROWS + 1]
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

    def unread(self) -> list[str]:
        """The unused columns that the caller has to be told of, as a warning names them."""
        noun = "field" if self.sheet.has_field_names else "column"
        names = []
        for column in (column for column in self.unused() if column not in self.skipped):
            if self.header and self.header.cell(column):
                names.append(f"the {noun} {quoted(self.label(column))} of the {self.kind}")
            else:
                example = next(row.cell(column) for row in self.rows if row.cell(column))
                names.append(f"column {column + 1} ({quoted(example)}) of the {self.kind}")
        return names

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

    def refuse_past(self, limit: int) -> None:
        if len(self.rows) > limit:
            reason = f"{len(self.rows):,} {self.kind}; a board may have at most {limit:,}"
            raise self.sheet.error(None, reason)

    def refuse_thousands(self, meaning: str) -> None:
        """Among plain numbers, 1.000 may be a thousand; where all have decimals, it is one."""
        values = [(row.line, self.getter(row)(meaning)) for row in self.rows]
        if any(value.isdecimal() for _, value in values):
            for line, value in values:
                if _MAY_BE_THOUSANDS.fullmatch(value):
                    reason = f"{value} could mean thousands or decimals; write it plain"
                    raise self.error(line, reason, "")

    def convert(self, items_of: Callable[[Row], Iterable[Any]]) -> None:
        """Fill `items` with those that each row stands for."""
        used = [*self.of.values(), *self.colors]
        for row in self.rows:
            if errors := [row.cell(column) for column in used if is_error(row.cell(column))]:
                advice = "Mend the cell, and save the workbook from a spreadsheet program"
                raise self.error(row.line, f"a cell holds {quoted(errors[0])}", advice)
            try:
                self.items += [Item(item, self, row.line) for item in items_of(row)]
            except FastTTRError as error:
                spaced = self.sheet.layout == "space-separated" and len(row.cells) > len(self.of)
                hint = "; names with spaces need commas between them" if spaced else ""
                raise self.error(row.line, f"{error}{hint}") from None


def kind_named(name: str) -> str | None:
    """Whether a sheet or a list of this name holds routes, tickets or cities."""
    word = name_key(name).removesuffix("s")
    return next((kind for kind, names in _USUAL_NAMES.items() if word in names), None)


@dataclass
class Document:
    """A parsed file."""

    path: Path
    tables: Mapping[str, Callable[[], Sheet]] = field(default_factory=dict)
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
        named = self.untaken(kind, given)
        if len(named) > 1:
            raise self._cannot_tell(kind, named)
        return next(iter(named), None)

    def main_table_name(self, kind: str, given: dict[str, str | None]) -> str:
        """The table that the file was passed for. The only one left will do, whatever its name."""
        name = self.table_name(kind, given)
        if name is None:
            names = self.untaken(None, given) or list(self.tables)
            if not names:
                reason = f"this form is not read (it holds no list of {kind})"
                raise FastTTRError(f"{self.path}: {reason}. {form_advice(kind)}")
            if len(names) > 1:
                raise self._cannot_tell(kind, names)
            name = names[0]
        return name

    def untaken(self, kind: str | None, given: dict[str, str | None]) -> list[str]:
        """The tables with a usual name of this kind, or of none, that the caller does not name."""
        taken = {name_key(name) for name in given.values() if name}
        return [n for n in self.tables if kind_named(n) == kind and name_key(n) not in taken]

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
