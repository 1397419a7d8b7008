"""`warm_up`, its result, and the features that it knows."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.storage import file_path
from fastttr._runtime.cache import cache_root
from fastttr._warm_up.workers import fill

FEATURES = ("queries", "advisor", "games", "bots", "solvers", "crew", "rl", "jit")
_EXTRAS = {"rl": ("gymnasium", "pettingzoo")}
# The functions of `exercises`, and the features that need each.
_NEEDED_BY = {
    "games": ("games", "bots", "rl", "jit", "advisor"),
    "simple_bots": ("bots", "rl", "jit"),
    "planner": ("bots", "rl", "jit"),
    "expert": ("bots", "rl", "jit"),
    "search": ("bots", "rl", "jit"),
    "hints": ("bots",),
    "advice": ("advisor",),
    "rl": ("rl",),
    "jit_games": ("jit",),
    "crew": ("crew",),
    "best_network": ("solvers",),
    "best_play": ("solvers",),
    "advisor": ("advisor",),
    "jit_queries": ("jit",),
    "scores": ("queries", "advisor"),
    "values": ("queries", "advisor"),
    "networks": ("queries", "advisor"),
    "draws": ("queries", "advisor"),
    "paths": ("queries", "advisor"),
}
"""Those that build on the engine are at one end, and those that build on the graph at the other."""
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


def exercises_for(features: Collection[str]) -> list[str]:
    return [name for name, users in _NEEDED_BY.items() if any(user in features for user in users)]


def chosen_features(features: str | Iterable[str] | None) -> tuple[str, ...]:
    if features is None:
        return tuple(filter(_is_installed, FEATURES))
    is_list = isinstance(features, list | tuple | set | frozenset)
    names = list(features) if is_list else [features]
    if not names:
        raise FastTTRError("features is empty; leave it out to warm up everything")
    for name in names:
        if not isinstance(name, str) or name not in FEATURES:
            raise FastTTRError(
                f"unknown feature {quoted(name)}; the features are {', '.join(FEATURES)}"
            )
        if not _is_installed(name):
            raise FastTTRError(
                f'{name} needs its extra: run pip install ".[{name}]" in a clone of fastttr'
            )
    return tuple(name for name in FEATURES if name in names)


def _is_installed(feature: str) -> bool:
    return all(map(find_spec, _EXTRAS.get(feature, ())))


def _make_writable(folder: Path) -> None:
    try:
        for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
            missing.mkdir(exist_ok=True)
            missing.chmod(_READABLE_BY_ALL)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise FastTTRError(f"cannot write in {folder}: {error.strerror}") from None
