"""Loading a board by name, from a folder or from bare files."""

import csv
import os
from pathlib import Path
from typing import Any

from fastttr._board.board import Board
from fastttr._board.catalog import BASE_DECK, SETTINGS_FILE, built_in_folders, read_settings
from fastttr._board.names import suggestion
from fastttr._errors import FastTTRError, quoted


def load_board(
    source: str | os.PathLike[str], tickets: str | os.PathLike[str] | None = None
) -> Board:
    """Load a built-in board, a board folder or a routes file.

    `tickets` names one of the board's decks, or a tickets file.
    """
    built_in = built_in_folders()
    path = built_in.get(source.lower(), Path(source)) if isinstance(source, str) else Path(source)
    if not path.exists():
        raise FastTTRError(f"no board or file {quoted(source)}{suggestion(str(source), built_in)}")
    if not path.is_dir():
        return Board(_routes(path), _tickets(Path(tickets)) if tickets else (), name=path.stem)
    settings = read_settings(path / SETTINGS_FILE)
    deck = settings.decks.get(str(tickets or BASE_DECK))
    if deck is None and not Path(str(tickets)).exists():
        raise FastTTRError(f"no deck or file {quoted(tickets)}: {', '.join(settings.decks)}")
    places = dict(
        _rows(path / "cities.csv", lambda r: (r["name"], (float(r["lon"]), float(r["lat"]))))
    )
    return Board(
        _routes(path / "routes.csv"),
        _tickets(path / deck.file if deck else Path(str(tickets))),
        cities=list(places),
        rules=(deck or settings.decks[BASE_DECK]).rules,
        name=settings.name,
        coordinates=places,
        geographic=True,
    )


def _routes(path: Path) -> list[Any]:
    return _rows(
        path,
        lambda r: (
            r["city_a"],
            r["city_b"],
            int(r["length"]),
            r.get("color"),
            int(r.get("locomotives", 0)),
            int(r.get("tunnel", 0)),
        ),
    )


def _tickets(path: Path) -> list[Any]:
    return _rows(
        path, lambda r: (r["city_a"], r["city_b"], int(r["points"]), r.get("deck") == "long")
    )


def _rows(path: Path, convert: Any) -> list[Any]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [convert(row) for row in csv.DictReader(file)]
    except (OSError, ValueError, KeyError, TypeError, csv.Error) as error:
        raise FastTTRError(f"{path}: cannot read it as a table ({error})") from None
