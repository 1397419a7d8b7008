"""Loading a board by name, from a folder or from bare files."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, FastTTRWarning, RowError, errors_in, quoted
from fastttr._board.board import Board
from fastttr._board.names import City, name_key, near_duplicates, suggestion
from fastttr._board.pieces import printed_points
from fastttr._board.rules import Rules, changed_rules
from fastttr._files.catalog import Source, Sources, find_sources, rules_in, unread_tables
from fastttr._files.folder import PlaceTables, read_strictly
from fastttr._files.reading.meanings import (
    ColumnNames,
    Meanings,
    checked_meanings,
    how_to_say,
    no_city,
)
from fastttr._files.reading.sheet import Document, Item, Sheet, Table, kind_named

_Label = Callable[[str], City]
"""Turns a cell into a city's name, or into its integer label."""

_LABEL = re.compile(r"(\d{1,19})(\.0+)?", re.ASCII)
_MAX_COMPARISONS = 10_000
_MAX_SPELLING_NOTES = 3
_MOST_NAMED = 20


@dataclass(frozen=True)
class Reading:
    """A board, and all that was noticed on the way to it."""

    board: Board
    files: Sequence[Table] = ()
    notes: Sequence[str] = ()
    misspelt: Sequence[str] = ()
    """A message for each ticket that names an unknown city. The board leaves those out."""
    route_places: Sequence[str] = ()
    ticket_places: Sequence[str] = ()


def load_board(
    source: Source,
    tickets: Source | None = None,
    *,
    cities: Source | None = None,
    rules: Rules | Mapping[str, Any] | Source | None = None,
    columns: ColumnNames | None = None,
    ticket_columns: ColumnNames | None = None,
    city_columns: ColumnNames | None = None,
    colors: Mapping[Any, str] | None = None,
    tables: Mapping[str, str | None] | None = None,
    encoding: str | None = None,
) -> Board:
    """Load a built-in board, a board folder or a file of your own.

    Parameters
    ----------
    source : str or path
        A name from `list_boards`, a board folder, or a file as docs/boards.md describes. A
        workbook, or a file of TOML, YAML or JSON, may hold the tickets and cities too.
    tickets : str or path, optional
        The name of one of the board's decks, or a tickets file.
    cities : str or path, optional
        A file that lists the cities, with their coordinates.
    rules : Rules, dict, str or path, optional
        The rules, a dict of changes to the board's own, or a built-in board or folder to take them
        from. Files outside a board folder play by the USA's rules by default.
    columns, ticket_columns, city_columns : list or dict, optional
        What the columns of the routes, tickets and cities mean. A list gives the meanings by place,
        with None to skip a column. A dict gives the header for some meanings.
    colors : dict, optional
        The colour that each of the file's own codes stands for.
    tables : dict, optional
        The name of the sheet or list that holds the "routes", "tickets" or "cities". None for the
        tickets or the cities leaves that table unread.
    encoding : str, optional
        The encoding of your text files, such as "cp1250". By default it is detected.

    Raises
    ------
    FastTTRError
        If a file is missing or cannot be understood. The message names the file and the place.

    Warns
    -----
    FastTTRWarning
        For anything that was read by a guess, and anything in a file that was not read.

    Examples
    --------
    >>> ttr.load_board("usa", tickets="mega")
    <Board 'USA': 36 cities, 100 routes, 69 tickets>
    >>> from pathlib import Path
    >>> _ = Path("routes.txt").write_text("Ayr:Bath:2")
    >>> print(ttr.load_board("routes.txt").routes[0])
    Ayr–Bath (2 gray)
    >>> _ = Path("coded.txt").write_text("Ayr,Bath,1,2")
    >>> columns = ["city_a", "city_b", "color", "length"]
    >>> print(ttr.load_board("coded.txt", columns=columns, colors={1: "red"}).routes[0])
    Ayr–Bath (2 red)
    """
    meanings = checked_meanings(columns, ticket_columns, city_columns, colors, tables, encoding)
    reading = read_board(source, tickets, cities, rules, meanings)
    if reading.misspelt:
        raise FastTTRError(reading.misspelt[0])
    for note in reading.notes:
        warnings.warn(note, FastTTRWarning, stacklevel=2)
    return reading.board


class _Parts:
    """Reads each part from its own file, or else from the file of the routes.

    The general readers are slow to import, and a folder as `save_board` writes it needs none.
    """

    def __init__(self, sources: Sources, meanings: Meanings) -> None:
        self.sources, self.meanings = sources, meanings
        self._opened: dict[Path, Document] = {}
        self._read: set[tuple[Path, str]] = set()
        self._strict = {
            kind: read_strictly(path, kind)
            for kind, path in sources.files.items()
            if sources.is_exact(kind) and meanings.says_nothing_of(kind)
        }
        self.document = Document(sources.files["routes"])
        """The file of the routes."""
        if not self._strict.get("routes"):
            self.document = self._open("routes", no_city)

    def rules(self, given: Rules | Mapping[str, Any] | Source | None) -> Rules:
        """The folder's or the file's own rules, and then what the caller gives."""
        document, rules = self.document, self.sources.rules
        if document.board is not None:
            rules = document.board.rules
        elif "rules" in document.settings and self.sources.folder is None:
            with errors_in(document.path):
                rules = changed_rules(rules, document.settings["rules"])
        if given is None:
            return rules
        if isinstance(given, Rules | Mapping):
            return changed_rules(rules, given)
        return rules_in(given)

    def table(self, kind: str, is_city: Callable[[str], bool] = no_city) -> Table | None:
        """The routes, or any tickets or cities. `is_city` knows the board's cities."""
        if strict := self._strict.get(kind):
            return strict
        sheet = self._sheet(kind, is_city)
        if sheet is None:
            return None
        from fastttr._files.reading.tables import read_table

        return read_table(sheet, kind, self.meanings, self.sources.is_exact(kind), is_city)

    def notes(self, files: Iterable[Table]) -> list[str]:
        """What was read by a guess, and for each file, whatever it holds that was not read."""
        notes = [note for document in self._opened.values() for note in document.notes]
        unread: dict[Path, list[str]] = {path: [] for path in self._opened}
        for file in files:
            notes += file.sheet.notes
            unread.setdefault(file.sheet.path, []).extend(file.unread())
        for path, names in unread.items():
            document = self._opened.get(path, Document(path))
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
        is_left_out = self.meanings.tables.get(kind, "") is None
        return not (is_left_out or (is_main and kind != "routes" and kind in self.sources.files))

    def _takes_setting(self, path: Path, key: str) -> bool:
        return path == self.document.path and (key == "rules" or self.own_name() is not None)

    def own_name(self) -> str | None:
        name = self.document.settings.get("name")
        return name if isinstance(name, str) and not self.document.is_json else None

    def _advice(self, table: str) -> str:
        given = self.meanings.tables
        has_tickets = "tickets" in self.sources.files or self.document.table_name("tickets", given)
        if has_tickets or "tickets" in given:
            return "Only one table each of routes, tickets and cities is read, so move rows there"
        return f"If a table holds the tickets, use {how_to_say('tables')}, as in tickets={table}"

    def _open(self, kind: str, is_city: Callable[[str], bool]) -> Document:
        from fastttr._files.reading.formats import open_document

        path, exact = self.sources.files[kind], self.sources.is_exact(kind)
        self._opened[path] = open_document(path, kind, self.meanings, exact, is_city)
        return self._opened[path]

    def _sheet(self, kind: str, is_city: Callable[[str], bool]) -> Sheet | None:
        document, given = self.document, self.meanings.tables
        if kind in self.sources.files:
            document = document if kind == "routes" else self._open(kind, is_city)
            name = document.main_table_name(kind, given)
        elif self.sources.folder or document.board:
            return None
        else:
            name = document.table_name(kind, given) or ""
            routes = document.table_name("routes", given) or document.untaken(None, given)
            if not (name and routes):  # A file's only table is its routes, whatever it is called.
                return None
        self._read.add((document.path, name))
        return document.tables[name]()


def read_board(
    source: Source,
    tickets: Source | None,
    cities: Source | None,
    rules: Rules | Mapping[str, Any] | Source | None,
    meanings: Meanings,
) -> Reading:
    """`load_board`, with its doubts in the result instead of raised."""
    parts = _Parts(find_sources(source, tickets, cities), meanings)
    if parts.document.board is not None:
        return _with_stored_board(parts.document.board, parts, parts.rules(rules))
    with_cards = tickets is None or parts.sources.has_main_tickets()
    return _from_parts(parts, parts.rules(rules), with_cards)


def _from_parts(parts: _Parts, rules: Rules, with_cards: bool) -> Reading:
    sources, meanings = parts.sources, parts.meanings
    routes, cities = parts.table("routes"), parts.table("cities")
    assert routes
    linked = list(dict.fromkeys(name for route in routes.items for name in route.row[:2]))
    # Names stay text, unless every city of the routes is a whole number.
    are_integers = sources.integer_cities
    if are_integers is None:
        are_integers = all(map(_LABEL.fullmatch, linked))
    label: _Label = _integer_label if are_integers else str
    if cities and parts.document.is_json and not ("cities" in sources.files or meanings.tables):
        _sort_as_linked(cities, linked, label)
    listed = [city.row[0] for city in cities.items] if cities else routes.cities
    names = listed or linked
    optional = PlaceTables(sources.tables, sources.format, label, names, meanings.encoding)
    deck, misspelt = _read_deck(parts, label, [*names, *optional.countries])
    tickets = [*(deck.items if deck else ()), *(optional.read_cards() if with_cards else ())]
    own_name = parts.own_name()
    arguments: dict[str, Any] = {
        "cities": [label(name) for name in routes.cities] if routes.cities else None,
        "rules": rules,
        "name": sources.name if own_name is None else own_name,
    }
    route_items = optional.with_rule_columns(routes, cities)
    items = {"routes": _labelled(route_items, label), "tickets": tickets, **optional.items}
    board = _build(arguments, items, cities, label, parts.document.path)
    files = [file for file in (routes, deck, cities, *optional.files) if file]
    notes = parts.notes(files)
    notes += [] if listed else _spelling_notes(board, routes)
    notes += [] if sources.is_exact("tickets") else _worthless_notes(board, tickets)
    notes += optional.notes + unread_tables(sources)
    return Reading(board, files, notes, misspelt, _places(routes.items), _places(tickets))


def _with_stored_board(board: Board, parts: _Parts, rules: Rules) -> Reading:
    """A file that fastttr wrote holds a whole board. Only files named beside it change that."""
    label = _integer_label if isinstance(board.cities[0], int) else str
    deck, misspelt = _read_deck(parts, label, [*map(str, board.cities), *board.countries])
    cities = parts.table("cities")
    files = [file for file in (deck, cities) if file]
    if files or rules != board.rules:
        items = {"tickets": deck.items} if deck else {}
        arguments = board._arguments() | {"rules": rules}
        board = _build(arguments, items, cities, label, parts.document.path)
    places = _places(deck.items) if deck else ()
    return Reading(board, files, parts.notes(files), misspelt, ticket_places=places)


def _sort_as_linked(cities: Table, names: list[str], label: _Label) -> None:
    """JSON's cities have the ids that its routes alone would give them."""
    linked = list(dict.fromkeys(map(label, names)))
    if all(isinstance(city, int) for city in linked):
        linked.sort()
    rank = {name_key(city): i for i, city in reversed(list(enumerate(linked)))}
    cities.items.sort(key=lambda city: rank.get(name_key(label(city.row[0])), len(linked)))


def _read_deck(parts: _Parts, label: _Label, names: list[str]) -> tuple[Table | None, list[str]]:
    """The tickets whose cities are on the board, and a message for each unknown city."""
    cities = {name_key(label(name)): name for name in reversed(names)}

    def is_city(name: str) -> bool:
        return name_key(label(name)) in cities

    deck = parts.table("tickets", is_city)
    if deck is None:
        return None, []
    known = []
    misspelt: list[str] = []
    for ticket in deck.items:
        unknown = [name for name in ticket.row[:2] if not is_city(name)]
        for name in unknown:
            helpful = len(misspelt) * len(cities) < _MAX_COMPARISONS
            near = suggestion(name, cities.values()) if helpful else ""
            reason = f"unknown city {quoted(name)}{near}"
            # With no likely city, the columns may be what is wrong.
            in_full = not near and not misspelt
            misspelt.append(str(ticket.error(reason)) if in_full else f"{ticket.place}: {reason}")
        if not unknown:
            known.append(ticket)
    deck.items = _labelled(known, label)
    return deck, misspelt


def _labelled(items: list[Item], label: _Label) -> list[Item]:
    return [Item((label(a), label(b), *rest), table, line) for (a, b, *rest), table, line in items]


def _places(items: list[Item]) -> list[str]:
    return [item.place for item in items]


def _integer_label(name: str) -> City:
    match = _LABEL.fullmatch(name)
    return int(match[1]) if match else name


def _build(
    arguments: dict[str, Any],
    items: dict[str, list[Item]],
    cities: Table | None,
    label: _Label,
    file: Path,
) -> Board:
    """`items` and `cities` give the arguments whose faults can be traced to a line."""
    if cities:
        arguments = arguments | {"coordinates": None, "geographic": "lon" in cities.of}
        items = items | {"cities": [c._replace(row=label(c.row[0])) for c in cities.items]}
        if len(cities.of) > 1:
            items["coordinates"] = [city._replace(row=city.row[1:]) for city in cities.items]
    rows: dict[str, Any] = {name: [item.row for item in own] for name, own in items.items()}
    try:
        return Board(**arguments | rows)
    except RowError as error:
        if error.table in items:
            raise items[error.table][error.index].error(error.reason) from None
        raise FastTTRError(f"{file}: {error.reason}") from None
    except FastTTRError as error:
        raise FastTTRError(f"{file}: {error}") from None


def _spelling_notes(board: Board, routes: Table) -> list[str]:
    """A slip in a routes file makes a new city: one that few rows name, close to another."""
    pairs = [(ids[0], board.routes[ids[0]]) for ids in board._routes_by_pair.values()]
    ends = [(city, i) for i, route in pairs for city in (route.city_a, route.city_b)]
    mentions, first = Counter(city for city, _ in ends), dict(reversed(ends))
    notes = []
    for names in near_duplicates(c for c in board.cities if c not in board._places.country_of):
        usual, rare = sorted(names, key=lambda name: -mentions[name])
        if mentions[rare] <= 2:
            notes.append(
                f"{routes.items[first[rare]].place}: {rare!r} was read as a city of its own; "
                f"did you mean {usual!r}?"
            )
    return notes[:_MAX_SPELLING_NOTES]


def _worthless_notes(board: Board, tickets: list[Item]) -> list[str]:
    unpriced = [i for i, ticket in enumerate(board.tickets) if printed_points(ticket) is None]
    if not unpriced:
        return []
    regions = board._compiled.components[board._compiled.tickets]
    return [
        f"{tickets[i].place}: this ticket has no points and no path, so it is worth 0"
        for i in unpriced
        if regions[i, 0] != regions[i, 1]
    ][:1]
