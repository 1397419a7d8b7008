"""A board's routes, tickets and cities, from one file or from several."""

from collections.abc import Callable
from pathlib import Path

from fastttr._files.reading.cities import read_cities
from fastttr._files.reading.document import Document
from fastttr._files.reading.formats import open_document
from fastttr._files.reading.meanings import Meanings, how_to_say
from fastttr._files.reading.reading import FileReading
from fastttr._files.reading.routes import read_routes
from fastttr._files.reading.sheet import Sheet
from fastttr._files.reading.strict import read_strictly
from fastttr._files.reading.tickets import read_tickets
from fastttr._files.sources import Sources


class Parts:
    """Reads each part from its own file, or else from the file of the routes."""

    def __init__(self, sources: Sources, meanings: Meanings) -> None:
        self._sources, self._meanings = sources, meanings
        self._strict_routes = self._strictly(sources.routes, "routes")
        self.document = Document(sources.routes, {})
        if self._strict_routes is None:
            self.document = self._open(sources.routes, "routes")
        self.notes: list[str] = []
        self.routes_alone = sources.folder is not None
        """Whether to leave whatever else the file of the routes holds."""

    def routes(self) -> FileReading:
        if self._strict_routes:
            return self._strict_routes
        sheet = self.document.main_table("routes", self._meanings.tables)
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

    def unread_tables(self) -> list[str]:
        """A note on sheets or lists that may have been meant as the tickets."""
        document, given = self.document, self._meanings.tables
        spare = document.spare_tables(given)
        if document.table_name("routes", given) is None:
            spare = spare[1:]
        has_tickets = self._sources.tickets or document.table_name("tickets", given)
        if not spare or has_tickets or "tickets" in given or document.is_json:
            return []
        return [
            f"{document.path}: the table {spare[0]!r} was not read. If it holds the tickets, say "
            f"so with {how_to_say('tables')}, as in tickets={spare[0]}"
        ]

    def _strictly(self, path: Path, kind: str) -> FileReading | None:
        is_plain = self._sources.is_exact(path) and self._meanings.says_nothing_of(kind)
        return read_strictly(path, kind) if is_plain else None

    def _open(
        self, path: Path, kind: str, is_city: Callable[[str], bool] | None = None
    ) -> Document:
        exact = self._sources.is_exact(path)
        return open_document(path, kind, self._meanings.columns[kind], exact, is_city)

    def _sheet(
        self, path: Path | None, kind: str, is_city: Callable[[str], bool] | None = None
    ) -> Sheet | None:
        given = self._meanings.tables
        if path is not None:
            return self._open(path, kind, is_city).main_table(kind, given)
        name = None if self.routes_alone else self.document.table_name(kind, given)
        main = self.document.table_name("routes", given) or self.document.spare_tables(given)
        # A file's only table is its routes, whatever it is called.
        return self.document.tables[name]() if name and main else None
