"""The files that hold a prompt's game."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import platformdirs

from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path, read_json
from fastttr._cli import destinations, output
from fastttr._cli.signals import tidy_ending


class Saveable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...

    def save(self, path: Path) -> None: ...


class SaveFile:
    """A file that is written only while it holds what this prompt last saw in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen = self._contents()

    def write(self, game: Saveable) -> None:
        with _locked(self.path):
            if self._contents() not in (self._seen, None):
                raise FastTTRError(f"another prompt or program has changed {self.path}")
            try:
                game.save(self.path)
            finally:  # Ctrl-C may come just after the file was replaced.
                self._seen = self._contents()

    def _contents(self) -> object:
        return read_json(self.path) if os.path.isfile(self.path) else None


class Autosave:
    """After every move the game is on disk: in the player's file, or else in a spare one."""

    def __init__(self, game: Saveable, file: SaveFile | None, saved: dict[str, Any]) -> None:
        """`saved` is the position as it was loaded or dealt, which needs no saving."""
        self._game, self._file, self._saved = game, file, saved
        self._spare = spare_path()
        self._spared: object = None
        """The position that the spare file holds."""
        if file and not os.path.lexists(file.path):
            with tidy_ending():
                file.write(game)
            self._saved = game.to_dict()

    @property
    def path(self) -> Path | None:
        """Of the player's file."""
        return self._file.path if self._file else None

    def holds(self, name: str) -> bool:
        """Whether this is the player's file."""
        return bool(self.path and destinations.is_same_file(file_path(name), self.path))

    def name_file(self, name: str) -> None:
        file = self._file
        if file is None or file.path != file_path(name):
            file = _new_save_file(name)
        file.write(self._game)
        self._file, self._saved = file, self._game.to_dict()
        output.say_lines(f"Saved to {file.path}, as each move will be.")

    def save_changes(self) -> None:
        position = self._game.to_dict()
        try:
            if self._file and position != self._saved:
                self._file.write(self._game)
                self._saved = position
        except FastTTRError as error:
            output.say_lines(f"Not saved: {error}. Name another file with: save FILE")
        try:
            self._update_spare()
        except (OSError, FastTTRError) as error:
            output.notice(f"warning: this game is not saved: {error}; name a file with: save FILE")

    def leave(self) -> None:
        """Raises FastTTRError if no file holds the game as it stands."""
        try:
            self._update_spare()
        except (OSError, FastTTRError) as error:
            raise FastTTRError(f"this game could not be saved: {error}") from None
        if self._spared:
            output.notice(f"this game was not saved, so it is kept for --resume in {self._spare}")

    def _update_spare(self) -> None:
        position = self._game.to_dict()
        if position == self._saved:
            self._spared = None
            with contextlib.suppress(OSError):
                self._spare.unlink()
        elif position != self._spared:
            self._spare.parent.mkdir(parents=True, exist_ok=True)
            self._game.save(self._spare)
            self._spared = position


def chosen_file(save: str | None, resume: str | None) -> SaveFile | None:
    """The file of `--save` or `--resume`. Get it before loading, so that no change is missed."""
    if save is not None:
        return _new_save_file(save)
    return None if resume is None else SaveFile(file_path(resume))


def _new_save_file(name: str) -> SaveFile:
    path = file_path(name)
    if os.path.lexists(path):
        raise FastTTRError(f"{path} already exists; choose another name, or --resume it")
    return SaveFile(path)


def spare_path() -> Path:
    """Where to keep a game that has no file of its own."""
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{os.urandom(2).hex()}.json"
    folder = os.environ.get("FASTTTR_DATA_DIR") or platformdirs.user_data_dir("fastttr", False)
    return Path(folder, "games", name).absolute()


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Make two prompts take turns, so that neither writes between the other's look and write."""
    with contextlib.ExitStack() as stack:
        # Windows cannot replace an open file, and some file systems have no locks.
        if sys.platform != "win32" and os.path.isfile(path):
            import fcntl

            with contextlib.suppress(OSError):
                fcntl.flock(stack.enter_context(path.open("r+b")), fcntl.LOCK_EX)
        yield
