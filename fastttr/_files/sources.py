"""Which files make up a board, and its routes, tickets and cities in them."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.names import name_key, suggestion
from fastttr._board.rules import Rules, changed_rules
from fastttr._files.catalog import (
    BASE_DECK,
    SETTINGS_FILE,
    built_in_folders,
    locate,
    read_settings,
    refuse_unfinished,
)
from fastttr._files.folder import HEADERS, read_strictly
from fastttr._files.reading.meanings import Meanings, how_to_say
from fastttr._files.reading.sheet import Document, FileReading, Sheet, kind_named

Source: TypeAlias = str | os.PathLike[str]

_MOST_NAMED = 20


@dataclass(frozen=True)
class Sources:
    name: str
    routes: Path
    tickets: Path | None
    cities: Path | None
    rules: Rules
    folder: Path | None = None
    """The board folder, if there is one. Its own tables are taken exactly as they stand."""
    integer_cities: bool | None = None
    tables: Path | None = None
    """The folder whose optional tables count."""

    def is_exact(self, file: Path) -> bool:
        return file.parent == self.folder

    def has_main_tickets(self) -> bool:
        """Whether the tickets are those of tickets.csv, which country-tickets.csv adds to."""
        if self.tables is None or self.tickets is None:
            return False
        return os.path.realpath(self.tickets) == os.path.realpath(self.tables / "tickets.csv")


def given_path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not isinstance(os.fspath(value), str):
        raise FastTTRError(f"{what} must be a name or a path, not {quoted(value)}")
    if not os.fspath(value):
        raise FastTTRError(f"{what} is an empty name")
    return Path(os.path.expanduser(value))


def _board_path(source: Source, what: str) -> Path:
    given_path(source, what)
    path = locate(source)
    if os.path.isdir(path):
        refuse_unfinished(path)
    return path


def find_sources(source: Source, tickets: Source | None) -> Sources:
    path = _board_path(source, "the board")
    if not os.path.exists(path):
        built_in = built_in_folders()
        near = suggestion(str(source), built_in) or f"; the built-in ones are {', '.join(built_in)}"
        raise FastTTRError(f"there is no board, folder or file {quoted(str(source), 200)}{near}")
    ticket_file = None if tickets is None else given_path(tickets, "tickets")
    if path.name == SETTINGS_FILE and os.path.exists(path.with_name("routes.csv")):
        path = path.parent
    if not os.path.isdir(path):
        return Sources(path.stem, path, ticket_file, None, Rules())

    def optional(name: str) -> Path | None:
        return path / name if os.path.exists(path / name) else None

    routes, cities = path / "routes.csv", optional("cities.csv")
    if not optional(SETTINGS_FILE):
        if not optional(routes.name):
            raise FastTTRError(f"{path} is not a board folder: it has no {routes.name}")
        name = path.absolute().name
        ticket_file = ticket_file or optional("tickets.csv")
        return Sources(name, routes, ticket_file, cities, Rules(), tables=path)
    settings = read_settings(path / SETTINGS_FILE)
    decks = {name_key(name): deck for name, deck in settings.decks.items()}
    deck = decks[BASE_DECK]
    if tickets is None:
        ticket_file = optional(deck.file) if deck.file == "tickets.csv" else path / deck.file
    elif isinstance(tickets, str) and name_key(tickets) in decks:
        deck = decks[name_key(tickets)]
        ticket_file = path / deck.file
    elif not os.path.exists(ticket_file or ""):
        raise FastTTRError(
            f"there is no deck or file {quoted(str(tickets), 200)}; "
            f"the decks of {settings.name} are {', '.join(settings.decks)}"
        )
    tables = path if settings.format > 1 else None
    return Sources(
        settings.name,
        routes,
        ticket_file,
        cities,
        deck.rules,
        path,
        settings.integer_cities,
        tables,
    )


def unread_tables(sources: Sources) -> list[str]:
    """In format 1 these names meant nothing, so such a file may hold something else."""
    if sources.folder is None or sources.tables is not None:
        return []
    return [
        f"{sources.folder / name} was ignored; to use it, write 'format = 2' in {SETTINGS_FILE}"
        for name in HEADERS
        if os.path.exists(sources.folder / name)
    ]


def rules_of(given: Rules | Mapping[str, Any] | Source, own: Rules) -> Rules:
    if isinstance(given, Rules | Mapping):
        return changed_rules(own, given)
    folder = _board_path(given, "rules")
    settings = read_settings(folder / SETTINGS_FILE if os.path.isdir(folder) else folder)
    return settings.decks[BASE_DECK].rules


class Parts:
    """Reads each part from its own file, or else from the file of the routes.

    The general readers are slow to import, and a folder as `save_board` writes it needs none.
    """

    def __init__(self, sources: Sources, meanings: Meanings) -> None:
        self._sources, self._meanings = sources, meanings
        self._opened: dict[Path, Document] = {}
        self._read: set[tuple[Path, str]] = set()
        self._strict_routes = self._strictly(sources.routes, "routes")
        self.document = Document(sources.routes, {})
        if self._strict_routes is None:
            self.document = self._open(sources.routes, "routes")
        self.routes_alone = sources.folder is not None
        """Whether to leave whatever else the file of the routes holds."""

    def routes(self) -> FileReading:
        if self._strict_routes:
            return self._strict_routes
        from fastttr._files.reading.tables import read_routes

        sheet = self._main_table(self.document, "routes")
        return read_routes(sheet, self._meanings, self._sources.is_exact(self._sources.routes))

    def cities(self) -> FileReading | None:
        path = self._sources.cities
        if path and (strict := self._strictly(path, "cities")):
            return strict
        sheet = self._sheet(path, "cities")
        if sheet is None:
            return None
        from fastttr._files.reading.tables import read_cities

        return read_cities(sheet, self._meanings)

    def tickets(self, is_city: Callable[[str], bool]) -> FileReading | None:
        path = self._sources.tickets
        if path and (strict := self._strictly(path, "tickets")):
            return strict
        sheet = self._sheet(path, "tickets", is_city)
        if sheet is None:
            return None
        from fastttr._files.reading.tables import read_tickets

        exact = path is not None and self._sources.is_exact(path)
        return read_tickets(sheet, self._meanings, exact, is_city)

    def notes(self, files: Iterable[FileReading]) -> list[str]:
        """What was read by a guess, and for each file, whatever it holds that was not read."""
        notes = [note for document in self._opened.values() for note in document.notes]
        unread: dict[Path, list[str]] = {path: [] for path in self._opened}
        for file in files:
            notes += file.sheet.notes
            unread.setdefault(file.sheet.path, []).extend(
                f"{n} of the {file.kind}" for n in file.unread
            )
        for path, names in unread.items():
            document = self._opened.get(path, Document(path, {}))
            tables = [name for name in document.tables if self._is_unread(path, name)]
            keys = [key for key in document.settings if not self._takes_setting(path, key)]
            names += [f"the table {quoted(name)}" for name in tables]
            names += [*document.unread, *(f"the key {quoted(key)}" for key in keys)]
            if not names:
                continue
            more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            verb = "was" if len(names) == 1 else "were"
            note = f"{path}: {', '.join(names[:_MOST_NAMED])}{more} {verb} not read"
            spare = [name for name in tables if not kind_named(name)]
            notes.append(f"{note}. {self._advice(spare[0])}" if spare else note)
        return notes

    def _is_unread(self, path: Path, table: str) -> bool:
        """A table that the caller leaves out, or replaces with a file, is no surprise."""
        kind, is_main = kind_named(table) or "", path == self.document.path
        if (path, table) in self._read or (is_main and self.document.board):
            return False
        files = {"tickets": self._sources.tickets, "cities": self._sources.cities}
        is_left_out = self._meanings.tables.get(kind, "") is None
        return not (is_left_out or (is_main and files.get(kind)))

    def _takes_setting(self, path: Path, key: str) -> bool:
        return path == self.document.path and (key == "rules" or self.own_name() is not None)

    def own_name(self) -> str | None:
        name = self.document.settings.get("name")
        return name if isinstance(name, str) and not self.document.is_json else None

    def _advice(self, table: str) -> str:
        given = self._meanings.tables
        has_tickets = self._sources.tickets or self.document.table_name("tickets", given)
        if has_tickets or "tickets" in given:
            return "Only one table each of routes, tickets and cities is read, so move rows there"
        return f"If a table holds the tickets, use {how_to_say('tables')}, as in tickets={table}"

    def _main_table(self, document: Document, kind: str) -> Sheet:
        return self._table(document, document.main_table_name(kind, self._meanings.tables))

    def _table(self, document: Document, name: str) -> Sheet:
        self._read.add((document.path, name))
        return document.tables[name]()

    def _strictly(self, path: Path, kind: str) -> FileReading | None:
        is_plain = self._sources.is_exact(path) and self._meanings.says_nothing_of(kind)
        return read_strictly(path, kind) if is_plain else None

    def _open(
        self, path: Path, kind: str, is_city: Callable[[str], bool] | None = None
    ) -> Document:
        from fastttr._files.reading.formats import open_document

        exact = self._sources.is_exact(path)
        self._opened[path] = open_document(path, kind, self._meanings, exact, is_city)
        return self._opened[path]

    def _sheet(
        self, path: Path | None, kind: str, is_city: Callable[[str], bool] | None = None
    ) -> Sheet | None:
        given = self._meanings.tables
        if path is not None:
            return self._main_table(self._open(path, kind, is_city), kind)
        name = None if self.routes_alone else self.document.table_name(kind, given)
        main = self.document.table_name("routes", given) or self.document.spare_tables(given)
        # A file's only table is its routes, whatever it is called.
        return self._table(self.document, name) if name and main else None
