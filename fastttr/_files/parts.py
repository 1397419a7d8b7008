"""A board's routes, tickets and cities, from one file or from several."""

from collections.abc import Callable, Iterable
from pathlib import Path

from fastttr._base.errors import quoted
from fastttr._files.reading.cities import read_cities
from fastttr._files.reading.document import Document, kind_named
from fastttr._files.reading.fixed import read_strictly
from fastttr._files.reading.formats import open_document
from fastttr._files.reading.meanings import Meanings, how_to_say
from fastttr._files.reading.reading import FileReading
from fastttr._files.reading.routes import read_routes
from fastttr._files.reading.sheet import Sheet
from fastttr._files.reading.tickets import read_tickets
from fastttr._files.sources import Sources

_MOST_NAMED = 20


class Parts:
    """Reads each part from its own file, or else from the file of the routes."""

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
        sheet = self._main_table(self.document, "routes")
        return read_routes(sheet, self._meanings, self._sources.is_exact(self._sources.routes))

    def cities(self) -> FileReading | None:
        path = self._sources.cities
        if path and (strict := self._strictly(path, "cities")):
            return strict
        sheet = self._sheet(path, "cities")
        return read_cities(sheet, self._meanings) if sheet else None

    def tickets(self, is_city: Callable[[str], bool]) -> FileReading | None:
        path = self._sources.tickets
        if path and (strict := self._strictly(path, "tickets")):
            return strict
        sheet = self._sheet(path, "tickets", is_city)
        exact = path is not None and self._sources.is_exact(path)
        return read_tickets(sheet, self._meanings, exact, is_city) if sheet else None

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
