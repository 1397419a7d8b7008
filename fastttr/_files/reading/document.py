"""A parsed file: its tables by name, and which of them holds what."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.names import name_key
from fastttr._files.reading.meanings import KINDS, form_advice, how_to_say
from fastttr._files.reading.sheet import Sheet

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
