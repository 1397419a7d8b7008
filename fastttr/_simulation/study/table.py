"""A study's tables: rows that print, and that turn into columns for pandas."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

from fastttr._base.results import Result
from fastttr._board.pieces import Choice
from fastttr._simulation.intervals import Estimate, estimate_columns
from fastttr._simulation.study.printing import table_parts

Row = TypeVar("Row", bound=Result)


@dataclasses.dataclass(frozen=True, repr=False)
class Table(Generic[Row]):
    """A sequence of rows of one kind. It prints in aligned columns, 80 wide at most.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> [row.seat for row in study.seats]
    [0, 1]
    >>> list(study.seats.columns())[:4]
    ['seat', 'win_rate', 'win_rate_low', 'win_rate_high']
    """

    _kind: type[Row]
    rows: tuple[Row, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def columns(self) -> dict[str, list[Any]]:
        """The table as `pandas.DataFrame` takes it.

        An estimate `x` gives the columns `x`, `x_low` and `x_high`, with NaN where there is none.
        `choices` is text. It and `mountains` are left out unless some row has any.
        """
        columns = {}
        for field in self._fields():
            cells = [getattr(row, field.name) for row in self]
            if field.type in (Estimate, Estimate | None):
                columns.update(estimate_columns(field.name, cells, math.nan))
            elif field.name == "choices":
                columns[field.name] = [_choices_text(cell) for cell in cells]
            else:
                columns[field.name] = cells
        return columns

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {"rows": [row.to_dict() for row in self]}

    def _with(self, rows: Iterable[Row]) -> "Table[Row]":
        return Table(self._kind, tuple(rows))

    def _fields(self) -> list[dataclasses.Field[Any]]:
        """A field with a default is for some maps only, and is left out if no row uses it."""
        return [
            field
            for field in dataclasses.fields(self._kind)  # type: ignore[arg-type]
            if field.default is dataclasses.MISSING
            or any(getattr(row, field.name) != field.default for row in self)
        ]

    def _main_part(self) -> str:
        return table_parts(self._kind, self.rows)[0]

    def __str__(self) -> str:
        return "\n\n".join(table_parts(self._kind, self.rows))

    def __repr__(self) -> str:
        return f"<Table of {len(self)}: {', '.join(field.name for field in self._fields())}>"

    _repr_pretty_ = Result._repr_pretty_


def _choices_text(choices: Iterable[Choice]) -> str:
    return " or ".join(f"{end} ({points})" for _, end, points in choices)
