"""What results have in common: they print well, and become plain JSON values."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, Generic, Self, TypeVar

from fastttr._base.lines import WIDTH, columns_of, split_to_fit
from fastttr._base.text import plain

T = TypeVar("T")

_ROWS_SHOWN = 10
_GAP = "  "
_NARROWEST_TEXT = 12


def plain_values(value: Any) -> Any:
    if isinstance(value, Listing | tuple | list):
        return [plain_values(item) for item in value]
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {str(key): plain_values(item) for key, item in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


class Result:
    """A base for dataclasses. Fields whose names start with an underscore serve printing alone."""

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        names = (field.name for field in dataclasses.fields(self))  # type: ignore[arg-type]
        return {name: plain_values(getattr(self, name)) for name in names if name[0] != "_"}

    def __eq__(self, other: object) -> bool:
        """By value, for the results that hold arrays, where a dataclass's own would raise."""
        if type(other) is not type(self):
            return NotImplemented
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        names = (field.name for field in fields if field.compare and field.name[0] != "_")
        return all(_equal(getattr(self, name), getattr(other, name)) for name in names)

    def __hash__(self) -> int:
        # Arrays can change, so only the type is sure to stay equal.
        return hash(type(self))

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))


def _equal(one: Any, other: Any) -> bool:
    if hasattr(one, "shape") and hasattr(other, "shape"):
        import numpy as np

        return np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(_equal(one[key], other[key]) for key in one)
    return type(one) is type(other) and bool(one == other)


class Listing(tuple[T, ...], Generic[T]):
    """A tuple of results that prints one to a line.

    Index it, slice it and loop over it as you would any tuple.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"))
    >>> isinstance(advisor.status(), tuple), len(advisor.status())
    (True, 0)
    """

    _key: str
    _if_empty: str

    def __new__(cls, items: Iterable[T], key: str = "items", if_empty: str = "None.") -> Self:
        listing = super().__new__(cls, items)
        listing._key, listing._if_empty = key, if_empty
        return listing

    def __str__(self) -> str:
        return "\n".join(map(str, self)) or self._if_empty

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values: a dict with one key, which holds the list."""
        return {self._key: plain_values(self)}

    _repr_pretty_ = Result._repr_pretty_


def first_rows(shape: tuple[int, ...], describe: Callable[[Any], str]) -> str:
    """A line for each of a batch's first rows. A result with no batch axis has the one row `()`."""
    if not shape:
        return describe(())
    lines = [describe(row) for row in range(min(shape[0], _ROWS_SHOWN))]
    if shape[0] > _ROWS_SHOWN:
        lines.append(f"... and {shape[0] - _ROWS_SHOWN:,} more")
    return "\n".join(lines)


def text_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns that fit a line. One whose header starts with ">" is aligned to the right."""
    to_right = [header.startswith(">") for header in headers]
    titles = [plain(header.removeprefix(">")) for header in headers]
    body = [[plain(cell) for cell in row] for row in rows]
    widths = _column_widths(titles, body, to_right)
    lines = []
    for row in (titles, *body):
        cells = [split_to_fit(cell, width) for cell, width in zip(row, widths, strict=True)]
        if row is titles:  # A short heading stays next to its column.
            height = max(map(len, cells))
            cells = [[""] * (height - len(cell)) + cell for cell in cells]
        for parts in zip_longest(*cells, fillvalue=""):
            lines.append(_GAP.join(map(_padded, parts, widths, to_right)).rstrip())
    return "\n".join(lines)


def _column_widths(titles: list[str], body: list[list[str]], to_right: list[bool]) -> list[int]:
    """Headings wrap first, then text, and numbers only if nothing else is left."""
    widths, whole_cells, whole_numbers = [], [], []
    for i, title in enumerate(titles):
        unbroken = [*title.split(), *(row[i] for row in body)]
        needed = min(max(map(columns_of, unbroken), default=0), WIDTH)
        widths.append(max(needed, min(columns_of(title), WIDTH)))
        whole_cells.append(needed)
        whole_numbers.append(needed if to_right[i] else min(needed, _NARROWEST_TEXT))
    room = WIDTH - len(_GAP) * (len(titles) - 1)
    for least in (whole_cells, whole_numbers, [2] * len(titles)):
        while sum(widths) > room:
            spare = [width - floor for width, floor in zip(widths, least, strict=True)]
            if max(spare) <= 0:
                break
            widths[spare.index(max(spare))] -= 1
    return widths


def _padded(text: str, width: int, to_right: bool) -> str:
    spaces = " " * (width - columns_of(text))
    return spaces + text if to_right else text + spaces
