"""Board folders: the built-in ones, and the settings file that each holds."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import DICT_FORMAT
from fastttr._board.names import suggestion
from fastttr._board.rules import Rules
from fastttr._files.folder import HEADERS
from fastttr._files.reading.text import toml_values

FOLDER_FORMAT = DICT_FORMAT
SETTINGS_FILE = "board.toml"
BASE_DECK = "base"
SCRATCH_PREFIX = ".saving-"
_MAX_SETTINGS_BYTES = 1 << 20
_MAX_DECK_SCORES = 200_000
_SETTING_TYPES = {"format": int, "name": str, "integer_cities": bool, "rules": dict, "decks": dict}


@dataclass(frozen=True)
class Deck:
    file: str
    rules: Rules


@dataclass(frozen=True)
class Settings:
    format: int
    name: str
    integer_cities: bool
    decks: dict[str, Deck]


def list_boards() -> dict[str, tuple[str, ...]]:
    """The built-in boards, each with the names of its ticket decks.

    Examples
    --------
    >>> ttr.list_boards()["usa"]
    ('base', '1910', 'big-cities', 'mega')
    """
    return {
        name: tuple(read_settings(folder / SETTINGS_FILE).decks)
        for name, folder in built_in_folders().items()
    }


def built_in_root() -> Path:
    package = Path(__file__).parent.parent
    # A wheel holds the boards inside the package; a checkout keeps them beside it.
    return package / "boards" if (package / "boards").is_dir() else package.parent / "boards"


def built_in_folders() -> dict[str, Path]:
    files = sorted(built_in_root().glob(f"*/{SETTINGS_FILE}"))
    return {file.parent.name: file.parent for file in files}


def locate(source: str | os.PathLike[str]) -> Path:
    """Where a board is. A built-in name wins over a file or folder of that name."""
    path = Path(os.path.expanduser(source))
    return built_in_folders().get(source.lower(), path) if isinstance(source, str) else path


def files_of(source: str) -> list[Path]:
    """All the files that make up a board: one for a file of routes, and several for a folder."""
    path = locate(source)
    if not os.path.isdir(path):
        return [path]
    names = [SETTINGS_FILE, "routes.csv", "tickets.csv", "cities.csv", *HEADERS]
    if os.path.exists(path / SETTINGS_FILE):
        names += [deck.file for deck in read_settings(path / SETTINGS_FILE).decks.values()]
    return [path / name for name in names]


def refuse_unfinished(folder: Path) -> None:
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
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_SETTINGS_BYTES + 1)
        if len(data) > _MAX_SETTINGS_BYTES:
            raise FastTTRError(f"the file is over the limit of {_MAX_SETTINGS_BYTES >> 20} MB")
        return _settings(toml_values(data.decode("utf-8-sig")), path.absolute().parent.name)
    except OSError as error:
        raise FastTTRError(f"{path}: {error.strerror}") from None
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
    decks = {BASE_DECK: Deck("tickets.csv", rules)}
    for name, changes in values.get("decks", {}).items():
        file = changes.pop("file", None) if isinstance(changes, dict) else None
        if not isinstance(file, str) or Path(file).name != file:
            raise FastTTRError(f"the deck {quoted(name)} needs 'file', a file in the same folder")
        try:
            decks[name] = Deck(file, rules.replace(**changes))
        except FastTTRError as error:
            raise FastTTRError(f"the deck {quoted(name)}: {error}") from None
    name, integer_cities = values.get("name", folder_name), values.get("integer_cities", False)
    return Settings(values["format"], name, integer_cities, decks)
