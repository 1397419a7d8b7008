"""Writing a board as a board folder."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board, require_board
from fastttr._board.pieces import RARE_ROUTE_FIELDS, Ticket, places_of, printed_points, rule_cells
from fastttr._files.catalog import FOLDER_FORMAT, SCRATCH_PREFIX, SETTINGS_FILE, read_settings
from fastttr._files.folder import (
    ATTRACTIONS,
    BORDERS,
    CARDS,
    CITY_COLUMNS,
    DISTRICTS,
    HEADERS,
    ROUTE_COLUMNS,
    RULE_FILES,
    first_format_with,
)
from fastttr._map_rules import ROUTE_COLUMNS as RULE_COLUMNS

_FORMULA = re.compile(r"'*[=+\-@]")
# Separators of any kind, and what would begin a comment.
_NEEDS_QUOTES = re.compile(r'[",;:|]|^#|^//')


def save_board(board: Board, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """Write a board folder that `load_board` reads back equal, and return its path.

    Parameters
    ----------
    board : Board
        It is saved with the one deck of tickets that it has.
    folder : str or path
        It is made if it is missing. Only the files of a board folder are written in it.
    overwrite : bool, optional
        Whether to replace a board that is already there.

    Raises
    ------
    FastTTRError
        If a board is in the way, or a file cannot be written. No old file is ever lost.

    Examples
    --------
    >>> europe = ttr.load_board("europe")
    >>> ttr.load_board(ttr.save_board(europe, "my-europe")) == europe
    True
    """
    files = _contents(require_board(board))
    if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
        raise FastTTRError(f"expected the path of a folder, not {quoted(folder)}")
    path = Path(folder)
    try:
        stale = [name for name in HEADERS if name not in files]
        _refuse_to_lose(path, stale)
        _require_room(path, [*stale, *files], overwrite)
        path.mkdir(parents=True, exist_ok=True)
        _write_all_or_none(path, files, stale)
    except FastTTRError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FastTTRError(f"{path}: cannot save the board: {reason}") from None
    return path


def _refuse_to_lose(folder: Path, stale: list[str]) -> None:
    """Unless the old board has optional tables, a file with such a name is the user's own."""
    try:
        old_format = read_settings(folder / SETTINGS_FILE).format
    except FastTTRError:
        was_cut_short = any(folder.glob(f"{SCRATCH_PREFIX}*"))
        old_format = FOLDER_FORMAT if was_cut_short else 0
    for path in (folder / name for name in stale):
        if old_format < first_format_with(path.name) and os.path.lexists(path):
            raise FastTTRError(f"{path} would be read as a part of the board; move or rename it")


def _require_room(folder: Path, names: Iterable[str], overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise FastTTRError(f"{folder} is a file, not a folder")
    for path in (folder / name for name in names):
        if path.is_dir():
            raise FastTTRError(f"{path} is a folder, not a file")
        if os.path.lexists(path) and not overwrite:
            raise FastTTRError(f"{path} already exists; pass overwrite=True to replace it")


def _write_all_or_none(folder: Path, files: dict[str, bytes], stale: list[str]) -> None:
    """If the process is killed on the way, loading knows it from the scratch folder."""
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=folder))
    # Every old file leaves before a new one arrives. The settings leave first and arrive last.
    present = [name for name in (*reversed(files), *stale) if os.path.lexists(folder / name)]
    moves = [(folder / name, scratch / f"old-{name}") for name in present]
    moves += [(scratch / name, folder / name) for name in files]
    begun = []
    try:
        for name, data in files.items():
            (scratch / name).write_bytes(data)
        for source, target in moves:
            begun.append((source, target))
            os.replace(source, target)
    except BaseException:
        # Should this fail too, the scratch folder stays, with the old files in it.
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                os.replace(target, source)
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    shutil.rmtree(scratch, ignore_errors=True)


def _contents(board: Board) -> dict[str, bytes]:
    rare = (name for name in RARE_ROUTE_FIELDS if any(getattr(r, name) for r in board.routes))
    filled = {name for route in board.routes for name in rule_cells(route)}
    fields = [*ROUTE_COLUMNS, *rare, *(c.name for c in RULE_COLUMNS if c.name in filled)]
    routes = ([getattr(route, name) for name in fields] for route in board.routes)
    axes = "" if board.coordinates is None else ",lon,lat" if board.geographic else ",x,y"
    points = board.coordinates or [()] * len(board.cities)
    by_city = {name: getattr(board, table.name) for name, table in CITY_COLUMNS.items()}
    by_city = {name: cells for name, cells in by_city.items() if cells}
    cities = (
        (city, *point, *(cells.get(city) for cells in by_city.values()))
        for city, point in zip(board.cities, points, strict=True)
    )
    texts = {
        "cities.csv": _table(",".join(["name" + axes, *by_city]), cities),
        "tickets.csv": tickets_table(board.tickets[: _plain_ticket_count(board)]),
        "routes.csv": _table(",".join(fields), routes),
    }
    for name, rows in _place_rows(board).items():
        if rows:
            texts[name] = _table(",".join(HEADERS[name]), rows)
    texts[SETTINGS_FILE] = _settings(board)
    return {name: text.encode() for name, text in texts.items()}


def _plain_ticket_count(board: Board) -> int:
    """How many tickets go in tickets.csv. From the first that cannot, they go with the cards."""
    for i, ticket in enumerate(board.tickets):
        ends = places_of(ticket)
        if len(ends) > 1 or any(place in board.countries for place in ends[0]):
            return i
    return len(board.tickets)


def _place_rows(board: Board) -> dict[str, list[tuple[Any, ...]]]:
    """The rows of each optional table."""
    cards = enumerate(board.tickets[_plain_ticket_count(board) :], start=1)
    return {
        BORDERS: [(city, name) for name, cities in board.countries.items() for city in cities],
        CARDS: [
            (card, 1, *choice, _deck_of(ticket))
            for card, ticket in cards
            for choice in _printed_choices(ticket)
        ],
        DISTRICTS: [(city, d.name, d.points) for d in board.districts for city in d.cities],
        ATTRACTIONS: list(board.attractions.items()),
        **{file: _rule_rows(getattr(board, table.name)) for file, table in RULE_FILES.items()},
    }


def _rule_rows(table: Any) -> list[tuple[Any, ...]]:
    return (
        list(table.items()) if isinstance(table, Mapping) else [(*row.values(),) for row in table]
    )


def _deck_of(ticket: Ticket) -> str:
    return "long" if ticket.long else "regular"


def _printed_choices(ticket: Ticket) -> Any:
    is_printed = printed_points(ticket) is not None
    return ticket.choices if is_printed else [(ticket.city_a, ticket.city_b, None)]


def tickets_table(tickets: Sequence[Ticket]) -> str:
    """The text of a tickets.csv."""
    for ticket in tickets:
        if len(places_of(ticket)) > 1:
            raise FastTTRError(
                f"a tickets file cannot hold a ticket with choices, such as {ticket}; "
                "save_board writes such a deck"
            )
    rows = ((t.city_a, t.city_b, printed_points(t), _deck_of(t)) for t in tickets)
    return _table("city_a,city_b,points,deck", rows)


def _table(header: str, rows: Iterable[Iterable[object]]) -> str:
    lines = (",".join(csv_cell(int(v) if isinstance(v, bool) else v) for v in row) for row in rows)
    return "".join(f"{line}\n" for line in (header, *lines))


def csv_cell(value: object) -> str:
    value = " ".join(value) if isinstance(value, tuple) else value
    if not isinstance(value, str):
        return "" if value is None else str(value)
    # An apostrophe keeps a spreadsheet from running a name as a formula. The reader removes it.
    text = "'" + value if _FORMULA.match(value) else value
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _settings(board: Board) -> str:
    lines = [f"format = {FOLDER_FORMAT}", f"name = {_toml(board.name)}"]
    if isinstance(board.cities[0], int):
        lines.append("integer_cities = true")
    lines += ["", "[rules]", *(f"{k} = {_toml(v)}" for k, v in board.rules.to_dict().items())]
    return "\n".join(lines) + "\n"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    # JSON's numbers, lists and strings are TOML's too.
    return json.dumps(value, ensure_ascii=False)
