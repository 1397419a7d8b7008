"""Loading a board by name, from a folder or from bare files."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from fastttr._base.errors import FastTTRError, FastTTRWarning, quoted
from fastttr._board.board import Board
from fastttr._board.names import City, name_key, suggestion
from fastttr._board.pieces import printed_points
from fastttr._board.rows import RowError
from fastttr._board.rules import Rules, changed_rules
from fastttr._files.folder import PlaceTables
from fastttr._files.reading.meanings import ColumnNames, Meanings, checked_meanings
from fastttr._files.reading.sheet import FileReading
from fastttr._files.sources import (
    Parts,
    Source,
    Sources,
    find_sources,
    given_path,
    rules_of,
    unread_tables,
)

__all__ = ["ColumnNames", "Reading", "Source", "checked_meanings", "load_board", "read_board"]

_RowFault: TypeAlias = Callable[[int, str], FastTTRError]
"""Makes the error for a row's index and a reason, naming its place in the files."""

_LABEL = re.compile(r"(\d{1,19})(\.0+)?", re.ASCII)
_MAX_COMPARISONS = 10_000
_MAX_SPELLING_NOTES = 3

_SHORTEST, _LONGEST = 5, 40
_CROWD = 3
"""More names than this around one spelling are a pattern, like `Depot A` to `Depot Z`."""
_LAST_WORD = re.compile(r"[\s._-]+city$", re.IGNORECASE)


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


def read_board(
    source: Source,
    tickets: Source | None,
    cities: Source | None,
    rules: Rules | Mapping[str, Any] | Source | None,
    meanings: Meanings,
) -> Reading:
    """`load_board`, with its doubts in the result instead of raised."""
    sources = find_sources(source, tickets)
    if cities is not None:
        sources = replace(sources, cities=given_path(cities, "cities"))
    parts = Parts(sources, meanings)
    sources = replace(sources, rules=_rules(sources, parts, rules))
    with_cards = tickets is None or sources.has_main_tickets()
    if parts.document.board is not None:
        return _with_stored_board(parts.document.board, sources, parts)
    return _from_parts(sources, parts, meanings, with_cards)


def _rules(
    sources: Sources, parts: Parts, given: Rules | Mapping[str, Any] | Source | None
) -> Rules:
    """The folder's or the file's own rules, and then what the caller gives."""
    document, rules = parts.document, sources.rules
    if document.board is not None:
        rules = document.board.rules
    elif "rules" in document.settings and not parts.routes_alone:
        try:
            rules = changed_rules(rules, document.settings["rules"])
        except FastTTRError as error:
            raise FastTTRError(f"{document.path}: {error}") from None
    return rules if given is None else rules_of(given, rules)


def _from_parts(sources: Sources, parts: Parts, meanings: Meanings, with_cards: bool) -> Reading:
    routes, places = parts.routes(), parts.cities()
    label = _labeller(routes, sources.integer_cities)
    if places and parts.document.is_json and not (sources.cities or meanings.tables):
        places = _in_order_of_routes(places, routes, label)
    listed = [city[0] for city in places.items] if places else routes.cities
    names = listed or dict.fromkeys(name for row in routes.items for name in row[:2])
    tables = PlaceTables(
        sources.tables, sources.folder is not None, label, names, meanings.encoding
    )
    deck = _Deck(parts, label, [*names, *tables.countries])
    if with_cards:
        for row, place in tables.read_cards():
            deck.rows.append(row)
            deck.places.append(place)
    own_name = parts.own_name()
    arguments = {
        "routes": [(label(a), label(b), *rest) for a, b, *rest in routes.items],
        "tickets": deck.rows,
        "cities": None if listed is None else list(map(label, listed)),
        "rules": sources.rules,
        "name": sources.name if own_name is None else own_name,
        **_coordinates(places),
        **tables.arguments,
    }
    errors: dict[str, _RowFault] = {"routes": routes.error, "tickets": deck.error}
    errors |= {table: _at(place) for table, place in tables.places.items()}
    errors |= dict.fromkeys(("cities", "coordinates"), places.error) if places else {}
    board = _build(arguments, errors, routes.path)
    files = tuple(file for file in (routes, deck.file, places, *tables.files) if file)
    notes = parts.notes(files)
    notes += [] if listed else _spelling_notes(board, routes)
    is_exact_deck = sources.tickets is not None and sources.is_exact(sources.tickets)
    notes += [] if is_exact_deck else _worthless_notes(board, deck.places)
    notes += tables.notes + unread_tables(sources)
    route_places = tuple(map(routes.place, range(len(routes.items))))
    return Reading(
        board, files, tuple(notes), tuple(deck.misspelt), route_places, tuple(deck.places)
    )


def _in_order_of_routes(
    places: FileReading, routes: FileReading, label: Callable[[str], City]
) -> FileReading:
    """JSON's cities have the ids that its routes alone would give them."""
    linked = list(dict.fromkeys(label(name) for row in routes.items for name in row[:2]))
    if all(isinstance(city, int) for city in linked):
        linked.sort()
    rank = {name_key(city): i for i, city in reversed(list(enumerate(linked)))}
    ranks = [rank.get(name_key(label(city[0])), len(linked)) for city in places.items]
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    items, lines = [places.items[i] for i in order], [places.lines[i] for i in order]
    return replace(places, items=items, lines=lines)


def _with_stored_board(board: Board, sources: Sources, parts: Parts) -> Reading:
    """A file that fastttr wrote holds a whole board. Only files named beside it change that."""
    parts.routes_alone = True
    label = _integer_label if isinstance(board.cities[0], int) else str
    deck = _Deck(parts, label, [*map(str, board.cities), *board.countries])
    arguments = board._arguments() | {"rules": sources.rules}
    errors: dict[str, _RowFault] = {"tickets": deck.error}
    if deck.file:
        arguments["tickets"] = deck.rows
    if places := parts.cities():
        arguments |= {"cities": [label(city[0]) for city in places.items], **_coordinates(places)}
        errors |= dict.fromkeys(("cities", "coordinates"), places.error)
    files = tuple(file for file in (deck.file, places) if file)
    notes = tuple(parts.notes(files))
    if files or sources.rules != board.rules:
        board = _build(arguments, errors, str(sources.routes))
    return Reading(board, files, notes, tuple(deck.misspelt), (), tuple(deck.places))


def _coordinates(places: FileReading | None) -> dict[str, Any]:
    if places is None or len(places.columns) == 1:
        return {"coordinates": None, "geographic": False}
    return {
        "coordinates": [city[1:] for city in places.items],
        "geographic": "lon" in places.columns,
    }


class _Deck:
    """The tickets whose cities are on the board, their places, and a message for each other."""

    def __init__(self, parts: Parts, label: Callable[[str], City], names: Iterable[str]) -> None:
        cities = {name_key(label(name)): name for name in reversed(list(names))}

        def is_city(name: str) -> bool:
            return name_key(label(name)) in cities

        self.rows: list[tuple[Any, ...]] = []
        self.places: list[str] = []
        self.misspelt: list[str] = []
        self._items: list[int] = []
        self.file = parts.tickets(is_city)
        if self.file is None:
            return
        for i, (a, b, *rest) in enumerate(self.file.items):
            unknown = [name for name in (a, b) if not is_city(name)]
            for name in unknown:
                helpful = len(self.misspelt) * len(cities) < _MAX_COMPARISONS
                near = suggestion(name, cities.values()) if helpful else ""
                reason = f"unknown city {quoted(name)}{near}"
                # With no likely city, the columns may be what is wrong.
                in_full = not near and not self.misspelt
                message = (
                    self.file.error(i, reason) if in_full else f"{self.file.place(i)}: {reason}"
                )
                self.misspelt.append(str(message))
            if not unknown:
                self.rows.append((label(a), label(b), *rest))
                self.places.append(self.file.place(i))
                self._items.append(i)

    def error(self, ticket: int, reason: str) -> FastTTRError:
        if self.file and ticket < len(self._items):
            return self.file.error(self._items[ticket], reason)
        return FastTTRError(f"{self.places[ticket]}: {reason}")


def _labeller(routes: FileReading, integer_cities: bool | None) -> Callable[[str], City]:
    """Names stay text, unless every city of the routes is a whole number."""
    if integer_cities is None:
        integer_cities = all(_LABEL.fullmatch(name) for row in routes.items for name in row[:2])
    return _integer_label if integer_cities else str


def _integer_label(name: str) -> City:
    match = _LABEL.fullmatch(name)
    return int(match[1]) if match else name


def _at(place: Callable[[int], str]) -> _RowFault:
    return lambda row, reason: FastTTRError(f"{place(row)}: {reason}")


def _build(arguments: dict[str, Any], errors: Mapping[str, _RowFault], file: str) -> Board:
    try:
        return Board(**arguments)
    except RowError as error:
        if error.table in errors:
            raise errors[error.table](error.index, error.reason) from None
        raise FastTTRError(f"{file}: {error.reason}") from None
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


# Finding names that are probably one city spelt two ways.


def near_duplicates(names: Iterable[object]) -> list[tuple[str, str]]:
    """Pairs of names a slip apart: a letter added, changed or moved, or "City" added.

    Such names agree once a letter is deleted from each, so the time is linear.
    """
    by_shortening: dict[str, list[str]] = {}
    for name in names:
        if isinstance(name, str):
            for short in _shortenings(name):
                by_shortening.setdefault(short, []).append(name)
    pairs = {
        (first, second): None
        for group in by_shortening.values()
        if len(group) <= _CROWD
        for i, first in enumerate(group)
        for second in group[i + 1 :]
        if not _differ_by_label(first, second)
    }
    return list(pairs)


def _shortenings(name: str) -> list[str]:
    key = name_key(_LAST_WORD.sub("", name))
    if not _SHORTEST <= len(key) <= _LONGEST:
        return [key]
    letters = (i for i, character in enumerate(key) if not character.isdigit())
    return list(dict.fromkeys([key, *(key[:i] + key[i + 1 :] for i in letters)]))


def _differ_by_label(first: str, second: str) -> bool:
    """Whether only a lone letter or a numeral tells the names apart, as in `Pier A`, `Pier B`."""
    differing = set(re.split(r"[\s_-]+", first)) ^ set(re.split(r"[\s_-]+", second))
    return all(len(word) == 1 or re.fullmatch("[IVX]+", word) for word in differing)
