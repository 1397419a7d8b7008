"""Which files make up a board, from what a caller names."""

import os
from collections.abc import Mapping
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
from fastttr._files.places import HEADERS

Source: TypeAlias = str | os.PathLike[str]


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
