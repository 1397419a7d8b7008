"""`warm_up`, and its result."""

from __future__ import annotations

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
    """What `warm_up` did.

    Attributes
    ----------
    cache : str
        The folder that was filled.
    features : tuple of str
    seconds : float
    megabytes : float
        The size of all the kernels in the folder, with any that were there before.

    Examples
    --------
    >>> print(ttr.WarmUp("/opt/cache", ("queries",), seconds=41.2, megabytes=3.1))
    Warmed up queries in 41 s.
    /opt/cache holds 3.1 MB of kernels.
    """

    cache: str
    features: tuple[str, ...]
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return (
            f"Warmed up {', '.join(self.features)} in {self.seconds:,.0f} s.\n"
            f"{self.cache} holds {self.megabytes:,.1f} MB of kernels."
        )


def warm_up(
    features: str | Iterable[str] | None = None, *, cache: str | os.PathLike[str] | None = None
) -> WarmUp:
    """Compile features into a cache folder, so that processes that use it compile nothing.

    The work is done in a new process. With an empty folder, it takes minutes.

    Parameters
    ----------
    features : str or list of str, optional
        Any of "queries", "advisor", "games", "bots", "solvers", "crew", "rl" and "jit".
        None is all that are installed.
    cache : path, optional
        The folder, which those processes name in FASTTTR_CACHE_DIR. None is the usual one.

    Returns
    -------
    WarmUp

    Raises
    ------
    FastTTRError
        For a feature that is unknown or not installed, or if a kernel cannot be saved.

    Examples
    --------
    >>> ttr.warm_up("queries", cache="/opt/fastttr-cache").features  # doctest: +SKIP
    ('queries',)
    >>> ttr.warm_up("query")
    Traceback (most recent call last):
    fastttr.FastTTRError: unknown feature 'query'; the features are queries, advisor, ...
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
