"""One table of a file, as rows of text cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.constants import MAX_CITIES, MAX_ROUTES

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
