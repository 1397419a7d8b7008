"""A parsed file: its tables by name, each as rows of text cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.constants import MAX_CITIES, MAX_ROUTES
from fastttr._board.names import name_key
from fastttr._files.reading.meanings import KINDS, form_advice, how_to_say

# One table of a file, as rows of text cells.

MAX_ROWS = MAX_ROUTES + 1000  # With room for a title.
MAX_COLUMNS = MAX_CITIES + 1
MOST_TITLE_ROWS = 100
_SHOWN_CHARACTERS = 80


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


# A parsed file: its tables by name, and which of them holds what.

_USUAL_NAMES = {
    "routes": ("route", "edge", "connection", "link", "track"),
    "tickets": ("ticket", "destination", "destinationticket", "destinationcard"),
    "cities": ("city", "citie", "node"),
}
"""Each without its last s."""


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
