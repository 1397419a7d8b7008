"""The files that commands write. Each is checked before a long run, and then written whole."""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path, write_atomically
from fastttr._cli.signals import tidy_ending

STANDARD_OUTPUT = "-"


def check(args: argparse.Namespace, *destinations: str | None) -> None:
    """Refuse a file that cannot be written, or that the command reads. Load any bots first."""
    paths = [file_path(name) for name in destinations if name not in (None, STANDARD_OUTPUT)]
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise FastTTRError(f"cannot write {paths[-1]} twice; give each output a file of its own")
    for path in paths:
        try:
            if path.is_dir():
                raise FastTTRError(f"cannot write {path}: it is a folder")
            if path.is_file() and any(is_same_file(path, read) for read in _inputs(args)):
                raise FastTTRError(f"cannot write {path}: this command reads it; name another file")
            if path.is_file() or not path.exists():
                tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise FastTTRError(f"cannot write {path}: {error.strerror}") from None


def is_same_file(one: Path, other: Path) -> bool:
    """Whatever links lead to it, and however the system treats the case of its name."""
    return os.path.exists(one) and os.path.exists(other) and one.samefile(other)


def _inputs(args: argparse.Namespace) -> Iterator[Path]:
    from fastttr._files.catalog import files_of

    given = vars(args)
    for name in ("board", "rules", "against"):
        if given.get(name):
            yield from files_of(given[name])
    for name in ("tickets", "against_tickets", "cities", "resume"):
        if given.get(name):
            yield file_path(given[name])
    for module in list(sys.modules.values()):  # The bots, and whatever they import.
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
            yield Path(file)


def write_lines(destination: str | Path, lines: Iterable[str]) -> None:
    """A file ends up with all of the lines, or with just what it held before."""
    if destination == STANDARD_OUTPUT:
        sys.stdout.writelines(lines)
        return
    with tidy_ending():
        write_atomically(destination, lines)


def write_picture(destination: str, picture: "ttr.Picture") -> None:
    with tidy_ending():
        picture.save(destination)


# Every game of a simulation as CSV or JSON, written a block at a time.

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
        ending = ",\n" if number < result.games else "\n"
        yield json.dumps(dict(zip(keys, row, strict=True))) + ending
    yield "]}\n"


def _games(result: "ttr.Simulation") -> Iterator[tuple[Any, ...]]:
    arrays = [getattr(result, name) for name in (*_BY_SEAT, *_BY_GAME)]
    for start in range(0, result.games, _BLOCK):
        stop = min(start + _BLOCK, result.games)
        yield from zip(range(start, stop), *(a[start:stop].tolist() for a in arrays), strict=True)
