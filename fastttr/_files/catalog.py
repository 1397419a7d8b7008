"""Board folders: the built-in ones, and the settings file that each holds."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.names import suggestion
from fastttr._board.rules import Rules

FOLDER_FORMAT = 1
SETTINGS_FILE = "board.toml"
BASE_DECK = "base"
_MAX_SETTINGS_BYTES = 1 << 20
_SETTING_TYPES = {"format": int, "name": str, "integer_cities": bool, "rules": dict, "decks": dict}


@dataclass(frozen=True)
class Deck:
    file: str
    rules: Rules


@dataclass(frozen=True)
class Settings:
    name: str
    integer_cities: bool
    decks: dict[str, Deck]


def list_boards() -> dict[str, tuple[str, ...]]:
    """The built-in boards, each with the names of its ticket decks."""
    return {
        name: tuple(read_settings(folder / SETTINGS_FILE).decks)
        for name, folder in built_in_folders().items()
    }


def built_in_folders() -> dict[str, Path]:
    package = Path(__file__).parent.parent
    # A wheel holds the boards inside the package; a checkout keeps them beside it.
    root = package / "boards" if (package / "boards").is_dir() else package.parent / "boards"
    return {file.parent.name: file.parent for file in sorted(root.glob(f"*/{SETTINGS_FILE}"))}


def read_settings(path: Path) -> Settings:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_SETTINGS_BYTES)
        return _settings(tomllib.loads(data.decode("utf-8-sig")), path.absolute().parent.name)
    except OSError as error:
        raise FastTTRError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise FastTTRError(f"{path}: {error}") from None


def _settings(values: dict[str, Any], folder_name: str) -> Settings:
    if "format" not in values:
        raise FastTTRError(f"the line 'format = {FOLDER_FORMAT}' is missing")
    if values["format"] != FOLDER_FORMAT:
        raise FastTTRError(
            f"the format is {quoted(values['format'])}, and this release reads {FOLDER_FORMAT}"
        )
    for key, value in values.items():
        if key not in _SETTING_TYPES:
            raise FastTTRError(f"unknown setting {quoted(key)}{suggestion(key, _SETTING_TYPES)}")
        if not isinstance(value, _SETTING_TYPES[key]):
            raise FastTTRError(f"{key} cannot be {quoted(value)}")
    rules = Rules().replace(**values.get("rules", {}))
    decks = {BASE_DECK: Deck("tickets.csv", rules)}
    for name, changes in values.get("decks", {}).items():
        file = changes.pop("file", None) if isinstance(changes, dict) else None
        if not isinstance(file, str) or Path(file).name != file:
            raise FastTTRError(f"the deck {quoted(name)} needs 'file', a file in the same folder")
        decks[name] = Deck(file, rules.replace(**changes))
    return Settings(values.get("name", folder_name), values.get("integer_cities", False), decks)
