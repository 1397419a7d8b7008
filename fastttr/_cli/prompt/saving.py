"""The files that hold a prompt's game."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from fastttr._advisor.advisor import Advisor
from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path, read_json
from fastttr._runtime.compiler import cache_root


class SaveFile:
    """A file that is written only while it holds what this prompt last saw in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen = self._contents()

    def write(self, advisor: Advisor) -> None:
        with _locked(self.path):
            if self._contents() not in (self._seen, None):
                raise FastTTRError(f"another prompt or program has changed {self.path}")
            try:
                advisor.save(self.path)
            finally:  # Ctrl-C may come just after the file was replaced.
                self._seen = self._contents()

    def _contents(self) -> object:
        return read_json(self.path) if os.path.isfile(self.path) else None


def new_save_file(name: str) -> SaveFile:
    path = file_path(name)
    if os.path.lexists(path):
        raise FastTTRError(f"{path} already exists; choose another name, or --resume it")
    return SaveFile(path)


def spare_path() -> Path:
    """Where to keep a game that has no file of its own."""
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{os.urandom(2).hex()}.json"
    return cache_root() / "games" / name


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
