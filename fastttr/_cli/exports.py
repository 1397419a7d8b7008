"""Every game of a simulation as CSV or JSON, written a block at a time."""

import json
import sys
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path, write_atomically

STANDARD_OUTPUT = "-"
_JSON_FORMAT = 1
_BLOCK = 1024
_BY_SEAT = {
    "scores": "score",
    "places": "place",
    "tickets_held": "tickets_held",
    "tickets_completed": "tickets_completed",
    "longest_paths": "longest_path",
}
"""Each array of a Simulation, and its column in CSV."""
_BY_GAME = ("turns", "steps")


def csv_lines(result: "ttr.Simulation") -> Iterator[str]:
    """The table of `Simulation.columns`."""
    from fastttr._files.save import csv_cell

    names = [csv_cell(name) for name in result.bots]
    yield ",".join(("game", "seat", "bot", *_BY_SEAT.values(), *_BY_GAME)) + "\n"
    for game, *by_seat, turns, steps in _games(result):
        for seat, row in enumerate(zip(names, *by_seat, strict=True)):
            yield f"{game},{seat},{','.join(map(str, row))},{turns},{steps}\n"


def json_lines(result: "ttr.Simulation") -> Iterator[str]:
    """One object, whose `games` has a line for each."""
    head = json.dumps({"format": _JSON_FORMAT, "summary": result.summary().to_dict()})
    yield head.removesuffix("}") + ', "games": [\n'
    keys = ("game", *_BY_SEAT, *_BY_GAME)
    for number, row in enumerate(_games(result), 1):
        yield json.dumps(dict(zip(keys, row, strict=True))) + "," * (number < result.games) + "\n"
    yield "]}\n"


def check_writable(destination: str) -> None:
    """Refuse before a long run what `write_lines` would refuse after it."""
    if destination == STANDARD_OUTPUT:
        return
    path = file_path(destination)
    try:
        if path.is_dir():
            raise FastTTRError(f"cannot write {path}: it is a folder")
        if path.is_file() or not path.exists():
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise FastTTRError(f"cannot write {path}: {error.strerror}") from None


def write_lines(destination: str, lines: Iterable[str]) -> None:
    """A file ends up with all of the lines, or with just what it held before."""
    if destination == STANDARD_OUTPUT:
        sys.stdout.writelines(lines)
    else:
        write_atomically(destination, lines)


def _games(result: "ttr.Simulation") -> Iterator[tuple[Any, ...]]:
    arrays = [getattr(result, name) for name in (*_BY_SEAT, *_BY_GAME)]
    for start in range(0, result.games, _BLOCK):
        stop = min(start + _BLOCK, result.games)
        yield from zip(range(start, stop), *(a[start:stop].tolist() for a in arrays), strict=True)
