"""`warm_up`, and its result."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.storage import file_path
from fastttr._runtime.compiler import cache_root
from fastttr._warm_up.features import chosen_features

_READABLE_BY_ALL = 0o022


@dataclass(frozen=True)
class WarmUp(Result):
    """What `warm_up` did."""

    cache: str
    features: tuple[str, ...]
    seconds: float
    megabytes: float
    """Of all the kernels in the folder, with any that were there before."""

    def __str__(self) -> str:
        return (
            f"Warmed up {', '.join(self.features)} in {self.seconds:,.0f} s.\n"
            f"{self.cache} holds {self.megabytes:,.1f} MB of kernels."
        )


def warm_up(
    features: str | Iterable[str] | None = None, *, cache: str | os.PathLike[str] | None = None
) -> WarmUp:
    """Compile features into a cache folder, so that processes that use it compile nothing.

    Args:
        features: any of "queries", "advisor", "games", "bots", "solvers", "crew", "rl" and "jit".
            None is all that are installed.
        cache: the folder, which those processes name in FASTTTR_CACHE_DIR. None is the usual one.
    """
    chosen, began = chosen_features(features), time.perf_counter()
    folder = cache_root() if cache is None else file_path(cache).absolute()
    _make_writable(folder)
    # In a new process: this one would not compile again what it holds already, so not save it.
    done = subprocess.run(
        [sys.executable, "-P", "-m", "fastttr._warm_up.exercises", *chosen],
        env=os.environ | {"FASTTTR_CACHE_DIR": str(folder), "PYTHONPATH": _search_path()},
        umask=_READABLE_BY_ALL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise FastTTRError(f"could not warm up {folder}: {reason}")
    size = sum(path.stat().st_size for path in folder.glob("*/*.kernel"))
    return WarmUp(str(folder), chosen, time.perf_counter() - began, size / 1e6)


def _make_writable(folder: Path) -> None:
    try:
        for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
            missing.mkdir(exist_ok=True)
            missing.chmod(0o777 & ~_READABLE_BY_ALL)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise FastTTRError(f"cannot write in {folder}: {error.strerror}") from None


def _search_path() -> str:
    """Where this process finds modules, so that the new one runs the same copy of the package."""
    return os.pathsep.join(map(os.path.abspath, sys.path))
