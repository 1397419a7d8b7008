"""What results have in common: they print well, and become plain JSON values."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar

T = TypeVar("T")

_ROWS_SHOWN = 10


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

    _DERIVED: ClassVar[tuple[str, ...]] = ()
    """The properties that `to_dict` gives after the fields."""

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        names = [field.name for field in fields if field.name[0] != "_"]
        return {name: plain_values(getattr(self, name)) for name in (*names, *self._DERIVED)}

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
