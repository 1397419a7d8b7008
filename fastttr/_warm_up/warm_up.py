"""`warm_up`, and its result."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.storage import file_path
from fastttr._runtime.cache import cache_root
from fastttr._warm_up.features import chosen_features, exercises_for
from fastttr._warm_up.workers import fill

_READABLE_BY_ALL = 0o755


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
        The size of these features' kernels, with any that were compiled before.

    Examples
    --------
    >>> print(ttr.WarmUp("/opt/cache", ("queries",), seconds=41.2, megabytes=3.1))
    Warmed up queries in 41 s.
    Their kernels take 3.1 MB. The cache is /opt/cache.
    """

    cache: str
    features: tuple[str, ...]
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return (
            f"Warmed up {', '.join(self.features)} in {self.seconds:,.0f} s.\n"
            f"Their kernels take {self.megabytes:,.1f} MB. The cache is {self.cache}."
        )


def warm_up(
    features: str | Iterable[str] | None = None, *, cache: str | os.PathLike[str] | None = None
) -> WarmUp:
    """Compile features into a cache folder, so that processes that use it compile nothing.

    The work is done in new processes, one for each core. The kernels are for any CPU of this
    one's level, such as any x86-64 with AVX2. Those that came in a wheel are not compiled again.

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
    size = sum(path.stat().st_size for path in fill(folder, exercises_for(chosen)))
    return WarmUp(str(folder), chosen, time.perf_counter() - began, size / 1e6)


def _make_writable(folder: Path) -> None:
    try:
        for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
            missing.mkdir(exist_ok=True)
            missing.chmod(_READABLE_BY_ALL)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise FastTTRError(f"cannot write in {folder}: {error.strerror}") from None
