"""A study's tables: rows that print, and that turn into columns for pandas."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

from fastttr._base.results import Result, text_table
from fastttr._simulation.intervals import Estimate, estimate_columns

Row = TypeVar("Row", bound=Result)
_HEADINGS = {"city_a": "From", "city_b": "To", "color": "Colour"}


@dataclasses.dataclass(frozen=True, repr=False)
class Table(Generic[Row]):
    """A sequence of rows of one kind. It prints in aligned columns.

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
                columns[field.name] = [_text(cell) for cell in cells]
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

    def __str__(self) -> str:
        fields = [field for field in self._fields() if not field.name.startswith("id_")]
        headers = [_heading(field) for field in fields]
        return text_table(headers, ([_text(getattr(r, f.name)) for f in fields] for r in self))

    def __repr__(self) -> str:
        return f"<Table of {len(self)}: {', '.join(field.name for field in self._fields())}>"

    _repr_pretty_ = Result._repr_pretty_


def _heading(field: dataclasses.Field[Any]) -> str:
    words = _HEADINGS.get(field.name) or field.name.replace("_", " ").capitalize()
    return f">{words}" if field.type in (int, float) else words


def _text(cell: object) -> object:
    if isinstance(cell, float):  # The only plain fractions in a table are shares.
        return f"{cell:.1%}"
    if isinstance(cell, tuple):  # And the only tuples are a ticket's choices.
        return " or ".join(f"{end} ({points})" for _, end, points in cell)
    return "–" if cell is None else cell
