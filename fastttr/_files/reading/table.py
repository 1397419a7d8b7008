"""The rows of data in a sheet, with the meanings of their columns."""

from collections.abc import Callable
from dataclasses import dataclass, field

from fastttr._base.errors import FastTTRError
from fastttr._files.reading.cells import is_nothing
from fastttr._files.reading.sheet import Row

_SAMPLE_ROWS = 2000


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
