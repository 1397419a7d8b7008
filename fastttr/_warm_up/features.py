"""What can be warmed up. Each feature is a function of that name in `exercises`."""

from collections.abc import Iterable
from importlib.util import find_spec

from fastttr._base.errors import FastTTRError, quoted

FEATURES = ("queries", "advisor", "games", "bots", "solvers", "crew", "rl", "jit")
_EXTRAS = {"rl": ("gymnasium", "pettingzoo")}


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
