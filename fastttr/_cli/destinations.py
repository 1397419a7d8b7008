"""The files that commands write. Each is checked before a long run, and then written whole."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path, write_atomically
from fastttr._cli.options import split_weights
from fastttr._cli.signals import tidy_ending

if TYPE_CHECKING:
    from fastttr._rendering.picture import Picture
    from fastttr._rendering.plot import Plot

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
    for name in ("tickets", "against_tickets", "cities", "resume", "start"):
        if given.get(name):
            yield file_path(given[name])
    for name in ("bots", "styles"):
        if isinstance(given.get(name), str):
            weights = (split_weights(word.strip())[1] for word in given[name].split(","))
            yield from map(file_path, filter(None, weights))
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


def write_picture(destination: str, picture: "Picture | Plot") -> None:
    with tidy_ending():
        picture.save(destination)
