"""Loading a board by name, from a folder or from bare files."""

from __future__ import annotations

import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from fastttr._base.errors import FastTTRError, FastTTRWarning, quoted
from fastttr._board.board import Board
from fastttr._board.names import City, name_key, suggestion
from fastttr._board.pieces import printed_points
from fastttr._board.rows import RowError
from fastttr._board.rules import Rules, changed_rules
from fastttr._files.catalog import (
    BASE_DECK,
    SETTINGS_FILE,
    built_in_folders,
    locate,
    read_settings,
    refuse_unfinished,
)
from fastttr._files.places import HEADERS, PlaceTables
from fastttr._files.reading.files import FileReading, read_cities, read_routes, read_tickets
from fastttr._files.spelling import near_duplicates

Source: TypeAlias = str | os.PathLike[str]

_LABEL = re.compile(r"(\d{1,19})(\.0+)?", re.ASCII)
_MAX_COMPARISONS = 10_000
_MAX_SPELLING_NOTES = 3


@dataclass(frozen=True)
class Reading:
    """A board, and all that was noticed on the way to it."""

    board: Board
    files: tuple[FileReading, ...]
    notes: tuple[str, ...]
    misspelt: tuple[str, ...]
    """A message for each ticket that names an unknown city. The board leaves those out."""
    route_places: tuple[str, ...]
    ticket_places: tuple[str, ...]


@dataclass(frozen=True)
class _Sources:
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


def load_board(
    source: Source,
    tickets: Source | None = None,
    *,
    cities: Source | None = None,
    rules: Rules | Mapping[str, Any] | Source | None = None,
) -> Board:
    """Load a built-in board, a board folder or a file of routes.

    Parameters
    ----------
    source : str or path
        A name from `list_boards`, a board folder, or a routes file as docs/files.md describes.
    tickets : str or path, optional
        The name of one of the board's decks, or a tickets file.
    cities : str or path, optional
        A file that lists the cities, with their coordinates.
    rules : Rules, dict, str or path, optional
        The rules, a dict of changes to the board's own, or a built-in board or folder to take them
        from. Files outside a board folder play by the USA's rules by default.

    Raises
    ------
    FastTTRError
        If a file is missing or cannot be understood. The message names the file and the line.

    Warns
    -----
    FastTTRWarning
        For anything that was read by a guess.

    Examples
    --------
    >>> ttr.load_board("usa", tickets="mega")
    <Board 'USA': 36 cities, 100 routes, 69 tickets>
    >>> from pathlib import Path
    >>> _ = Path("routes.txt").write_text("Ayr:Bath:2")
    >>> print(ttr.load_board("routes.txt").routes[0])
    Ayr–Bath (2 gray)
    """
    reading = read_board(source, tickets, cities=cities, rules=rules)
    if reading.misspelt:
        raise FastTTRError(reading.misspelt[0])
    for note in reading.notes:
        warnings.warn(note, FastTTRWarning, stacklevel=2)
    return reading.board


def read_board(
    source: Source,
    tickets: Source | None = None,
    *,
    cities: Source | None = None,
    rules: Rules | Mapping[str, Any] | Source | None = None,
) -> Reading:
    """`load_board`, with its doubts in the result instead of raised."""
    sources = _find_sources(source, tickets)
    routes = read_routes(sources.routes, sources.is_exact(sources.routes))
    city_file = sources.cities if cities is None else _path(cities, "cities")
    places = read_cities(city_file, sources.is_exact(city_file)) if city_file else None
    label = _labeller(routes, sources.integer_cities)
    listed = [city[0] for city in places.items] if places else routes.cities
    names = listed or dict.fromkeys(name for row in routes.items for name in row[:2])
    tables = PlaceTables(sources.tables, sources.folder is not None, label, names)
    deck = _Deck(sources, label, [*names, *tables.countries])
    if tickets is None or sources.has_main_tickets():
        for row, place in tables.read_cards():
            deck.rows.append(row)
            deck.places.append(place)
    board = _build(
        {
            "routes": routes.place,
            "tickets": deck.places.__getitem__,
            **({"cities": places.place, "coordinates": places.place} if places else {}),
            **tables.places,
        },
        routes.path,
        routes=[(label(a), label(b), *rest) for a, b, *rest in routes.items],
        tickets=deck.rows,
        cities=None if listed is None else list(map(label, listed)),
        rules=sources.rules if rules is None else _rules_of(rules, sources.rules),
        name=sources.name,
        coordinates=[c[1:] for c in places.items] if places and len(places.columns) > 1 else None,
        geographic=places is not None and "lon" in places.columns,
        **tables.arguments,
    )
    files = tuple(file for file in (routes, deck.file, places, *tables.files) if file)
    notes = [note for file in files for note in file.notes]
    notes += [] if listed else _spelling_notes(board, routes)
    notes += [] if deck.exact else _worthless_notes(board, deck.places)
    notes += tables.notes + _unread_tables(sources)
    route_places = tuple(map(routes.place, range(len(routes.items))))
    return Reading(
        board, files, tuple(notes), tuple(deck.misspelt), route_places, tuple(deck.places)
    )


class _Deck:
    """The tickets whose cities are on the board, their places, and a message for each other."""

    def __init__(
        self, sources: _Sources, label: Callable[[str], City], names: Iterable[str]
    ) -> None:
        cities = {name_key(label(name)): name for name in reversed(list(names))}

        def is_city(name: str) -> bool:
            return name_key(label(name)) in cities

        self.rows: list[tuple[Any, ...]] = []
        self.places: list[str] = []
        self.misspelt: list[str] = []
        self.exact = sources.tickets is not None and sources.is_exact(sources.tickets)
        self.file = read_tickets(sources.tickets, self.exact, is_city) if sources.tickets else None
        if self.file is None:
            return
        for i, (a, b, *rest) in enumerate(self.file.items):
            unknown = [name for name in (a, b) if not is_city(name)]
            for name in unknown:
                helpful = len(self.misspelt) * len(cities) < _MAX_COMPARISONS
                near = suggestion(name, cities.values()) if helpful else ""
                self.misspelt.append(f"{self.file.place(i)}: unknown city {quoted(name)}{near}")
            if not unknown:
                self.rows.append((label(a), label(b), *rest))
                self.places.append(self.file.place(i))


def _path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not isinstance(os.fspath(value), str):
        raise FastTTRError(f"{what} must be a name or a path, not {quoted(value)}")
    if not os.fspath(value):
        raise FastTTRError(f"{what} is an empty name")
    return Path(os.path.expanduser(value))


def _board_path(source: Source, what: str) -> Path:
    _path(source, what)
    path = locate(source)
    if os.path.isdir(path):
        refuse_unfinished(path)
    return path


def _find_sources(source: Source, tickets: Source | None) -> _Sources:
    path = _board_path(source, "the board")
    if not os.path.exists(path):
        built_in = built_in_folders()
        near = suggestion(str(source), built_in) or f"; the built-in ones are {', '.join(built_in)}"
        raise FastTTRError(f"there is no board, folder or file {quoted(str(source), 200)}{near}")
    ticket_file = None if tickets is None else _path(tickets, "tickets")
    if not os.path.isdir(path):
        return _Sources(path.stem, path, ticket_file, None, Rules())

    def optional(name: str) -> Path | None:
        return path / name if os.path.exists(path / name) else None

    routes, cities = path / "routes.csv", optional("cities.csv")
    if not optional(SETTINGS_FILE):
        if not optional(routes.name):
            raise FastTTRError(f"{path} is not a board folder: it has no {routes.name}")
        name = path.absolute().name
        ticket_file = ticket_file or optional("tickets.csv")
        return _Sources(name, routes, ticket_file, cities, Rules(), tables=path)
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
    return _Sources(
        settings.name,
        routes,
        ticket_file,
        cities,
        deck.rules,
        path,
        settings.integer_cities,
        tables,
    )


def _unread_tables(sources: _Sources) -> list[str]:
    """In format 1 these names meant nothing, so such a file may hold something else."""
    if sources.folder is None or sources.tables is not None:
        return []
    return [
        f"{sources.folder / name} was ignored; to use it, write 'format = 2' in {SETTINGS_FILE}"
        for name in HEADERS
        if os.path.exists(sources.folder / name)
    ]


def _rules_of(given: Rules | Mapping[str, Any] | Source, own: Rules) -> Rules:
    if isinstance(given, Rules | Mapping):
        return changed_rules(own, given)
    folder = _board_path(given, "rules")
    settings = read_settings(folder / SETTINGS_FILE if os.path.isdir(folder) else folder)
    return settings.decks[BASE_DECK].rules


def _labeller(routes: FileReading, integer_cities: bool | None) -> Callable[[str], City]:
    """Names stay text, unless every city of the routes is a whole number."""
    if integer_cities is None:
        integer_cities = all(_LABEL.fullmatch(name) for row in routes.items for name in row[:2])

    def label(name: str) -> City:
        match = _LABEL.fullmatch(name) if integer_cities else None
        return int(match[1]) if match else name

    return label


def _build(places: dict[str, Callable[[int], str]], file: str, **arguments: Any) -> Board:
    try:
        return Board(**arguments)
    except RowError as error:
        place = places[error.table](error.index) if error.table in places else file
        raise FastTTRError(f"{place}: {error.reason}") from None
    except FastTTRError as error:
        raise FastTTRError(f"{file}: {error}") from None


def _spelling_notes(board: Board, routes: FileReading) -> list[str]:
    """A slip in a routes file makes a new city: one that few rows name, close to another."""
    mentions: Counter[City] = Counter()
    first: dict[City, int] = {}
    seen = set()
    for i, route in enumerate(board.routes):
        if (pair := frozenset((route.city_a, route.city_b))) not in seen:
            seen.add(pair)
            mentions.update(pair)
            for city in pair:
                first.setdefault(city, i)
    notes = []
    for names in near_duplicates(c for c in board.cities if c not in board._places.country_of):
        usual, rare = sorted(names, key=lambda name: -mentions[name])
        if mentions[rare] <= 2:
            notes.append(
                f"{routes.place(first[rare])}: {rare!r} was read as a city of its own; "
                f"did you mean {usual!r}?"
            )
    return notes[:_MAX_SPELLING_NOTES]


def _worthless_notes(board: Board, places: list[str]) -> list[str]:
    unpriced = [i for i, ticket in enumerate(board.tickets) if printed_points(ticket) is None]
    if not unpriced:
        return []
    regions = board._compiled.components[board._compiled.tickets]
    return [
        f"{places[i]}: this ticket has no points and no path, so it is worth 0"
        for i in unpriced
        if regions[i, 0] != regions[i, 1]
    ][:1]
