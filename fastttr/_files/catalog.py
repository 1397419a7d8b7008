"""Which files make up a board: the built-in folders, a folder's settings, and bare files."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._board.board import DICT_FORMAT
from fastttr._board.names import name_key, suggestion
from fastttr._board.rules import Rules
from fastttr._files.folder import HEADERS
from fastttr._files.reading.meanings import KINDS
from fastttr._files.reading.text import read_bytes, toml_values

Source: TypeAlias = str | os.PathLike[str]

FOLDER_FORMAT = DICT_FORMAT
SETTINGS_FILE = "board.toml"
_BASE_DECK = "base"
SCRATCH_PREFIX = ".saving-"
_MAX_SETTINGS_BYTES = 1 << 20
_MAX_DECK_SCORES = 200_000
_SETTING_TYPES = {"format": int, "name": str, "integer_cities": bool, "rules": dict, "decks": dict}


@dataclass(frozen=True)
class _Deck:
    file: str
    rules: Rules


@dataclass(frozen=True)
class Settings:
    format: int
    name: str
    integer_cities: bool
    decks: dict[str, _Deck]


@dataclass(frozen=True)
class Sources:
    name: str
    files: dict[str, Path]
    """The file of the routes, and of the tickets and the cities if they have their own."""
    rules: Rules = field(default_factory=Rules)
    folder: Path | None = None
    """The board folder, if there is one. Its own tables are taken exactly as they stand."""
    integer_cities: bool | None = None
    tables: Path | None = None
    """The folder whose optional tables count."""
    format: int | None = None
    """That of its settings, if it has any."""

    def is_exact(self, kind: str) -> bool:
        return kind in self.files and self.files[kind].parent == self.folder

    def has_main_tickets(self) -> bool:
        """Whether the tickets are those of tickets.csv, which country-tickets.csv adds to."""
        if self.tables is None or "tickets" not in self.files:
            return False
        main = self.tables / "tickets.csv"
        return os.path.realpath(self.files["tickets"]) == os.path.realpath(main)


def list_boards() -> dict[str, tuple[str, ...]]:
    """The built-in boards, each with the names of its ticket decks.

    Examples
    --------
    >>> ttr.list_boards()["usa"]
    ('base', '1910', 'big-cities', 'mega')
    """
    return {
        name: tuple(read_settings(folder / SETTINGS_FILE).decks)
        for name, folder in _built_in_folders().items()
    }


def built_in_root() -> Path:
    package = Path(__file__).parent.parent
    # A wheel holds the boards inside the package; a checkout keeps them beside it.
    return package / "boards" if (package / "boards").is_dir() else package.parent / "boards"


def _built_in_folders() -> dict[str, Path]:
    files = sorted(built_in_root().glob(f"*/{SETTINGS_FILE}"))
    return {file.parent.name: file.parent for file in files}


def locate(source: Source) -> Path:
    """Where a board is. A built-in name wins over a file or folder of that name."""
    path = Path(os.path.expanduser(source))
    return _built_in_folders().get(source.lower(), path) if isinstance(source, str) else path


def files_of(source: str) -> list[Path]:
    """All the files that make up a board: one for a file of routes, and several for a folder."""
    path = locate(source)
    if not os.path.isdir(path):
        return [path]
    names = [SETTINGS_FILE, "routes.csv", "tickets.csv", "cities.csv", *HEADERS]
    if os.path.exists(path / SETTINGS_FILE):
        names += [deck.file for deck in read_settings(path / SETTINGS_FILE).decks.values()]
    return [path / name for name in names]


def _given_path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not isinstance(os.fspath(value), str):
        raise FastTTRError(f"{what} must be a name or a path, not {quoted(value)}")
    if not os.fspath(value):
        raise FastTTRError(f"{what} is an empty name")
    return Path(os.path.expanduser(value))


def _board_path(source: Source, what: str) -> Path:
    _given_path(source, what)
    path = locate(source)
    if os.path.isdir(path):
        _refuse_unfinished(path)
    return path


def find_sources(source: Source, tickets: Source | None, cities: Source | None) -> Sources:
    path = _board_path(source, "the board")
    if not os.path.exists(path):
        built_in = _built_in_folders()
        near = suggestion(str(source), built_in) or f"; the built-in ones are {', '.join(built_in)}"
        raise FastTTRError(f"there is no board, folder or file {quoted(str(source), 200)}{near}")
    named = {"tickets": tickets, "cities": cities}
    given = {kind: _given_path(file, kind) for kind, file in named.items() if file is not None}
    if path.name == SETTINGS_FILE and os.path.exists(path.with_name("routes.csv")):
        path = path.parent
    if not os.path.isdir(path):
        return Sources(path.stem, {"routes": path, **given})
    usual = {kind: path / f"{kind}.csv" for kind in KINDS}
    files = {kind: file for kind, file in usual.items() if os.path.exists(file)} | given
    if not os.path.exists(path / SETTINGS_FILE):
        if "routes" not in files:
            raise FastTTRError(f"{path} is not a board folder: it has no routes.csv")
        return Sources(path.absolute().name, files, tables=path)
    files["routes"] = usual["routes"]
    settings = read_settings(path / SETTINGS_FILE)
    decks = {name_key(name): deck for name, deck in settings.decks.items()}
    deck = decks[_BASE_DECK]
    if isinstance(tickets, str) and name_key(tickets) in decks:
        deck = decks[name_key(tickets)]
        files["tickets"] = path / deck.file
    elif tickets is None and deck.file != "tickets.csv":
        files["tickets"] = path / deck.file
    elif tickets is not None and not os.path.exists(given["tickets"]):
        raise FastTTRError(
            f"there is no deck or file {quoted(str(tickets), 200)}; "
            f"the decks of {settings.name} are {', '.join(settings.decks)}"
        )
    tables = path if settings.format > 1 else None
    return Sources(
        settings.name, files, deck.rules, path, settings.integer_cities, tables, settings.format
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


def rules_in(source: Source) -> Rules:
    """Those of a built-in board, a folder or a settings file."""
    path = _board_path(source, "rules")
    settings = read_settings(path / SETTINGS_FILE if os.path.isdir(path) else path)
    return settings.decks[_BASE_DECK].rules


def _refuse_unfinished(folder: Path) -> None:
    """A save moves the old settings out first and the new ones in last, so they mark its course."""
    if os.path.exists(folder / SETTINGS_FILE):
        return
    scratch = sorted(str(file.parent) for file in folder.glob(f"{SCRATCH_PREFIX}*/{SETTINGS_FILE}"))
    if scratch:
        raise FastTTRError(
            f"{folder}: a save was cut short. Any old files that are no longer here are in "
            f"{' and '.join(scratch)}, with 'old-' before their names. Put them back and delete "
            "that folder, or save the board again with overwrite=True"
        )


def read_settings(path: Path) -> Settings:
    data = read_bytes(path, _MAX_SETTINGS_BYTES)
    try:
        return _settings(toml_values(data.decode("utf-8-sig")), path.absolute().parent.name)
    except ValueError as error:
        raise FastTTRError(f"{path}: {error}") from None


def _settings(values: dict[str, Any], folder_name: str) -> Settings:
    if "format" not in values:
        raise FastTTRError(f"the line 'format = {FOLDER_FORMAT}' is missing")
    if values["format"] not in range(1, FOLDER_FORMAT + 1):
        raise FastTTRError(
            f"the format is {quoted(values['format'])}, and this release reads 1 to {FOLDER_FORMAT}"
        )
    for key, value in values.items():
        if key not in _SETTING_TYPES:
            raise FastTTRError(f"unknown setting {quoted(key)}{suggestion(key, _SETTING_TYPES)}")
        if not isinstance(value, _SETTING_TYPES[key]):
            raise FastTTRError(f"{key} cannot be {quoted(value)}")
    rules = Rules().replace(**values.get("rules", {}))
    # Each deck's rules hold, and check, the whole table of scores.
    if len(values.get("decks", ())) * max(len(rules.route_points), 100) > _MAX_DECK_SCORES:
        raise FastTTRError(f"there are too many decks: {len(values['decks']):,}")
    decks = {_BASE_DECK: _Deck("tickets.csv", rules)}
    for name, changes in values.get("decks", {}).items():
        file = changes.pop("file", None) if isinstance(changes, dict) else None
        if not isinstance(file, str) or Path(file).name != file:
            raise FastTTRError(f"the deck {quoted(name)} needs 'file', a file in the same folder")
        with errors_in(f"the deck {quoted(name)}"):
            decks[name] = _Deck(file, rules.replace(**changes))
    name, integer_cities = values.get("name", folder_name), values.get("integer_cities", False)
    return Settings(values["format"], name, integer_cities, decks)
