"""What can be warmed up, and the functions of `exercises` that each feature needs."""

from collections.abc import Collection, Iterable
from importlib.util import find_spec

from fastttr._base.errors import FastTTRError, quoted

FEATURES = ("queries", "advisor", "games", "bots", "solvers", "crew", "rl", "jit")
_EXTRAS = {"rl": ("gymnasium", "pettingzoo")}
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
    "networks": ("queries", "advisor"),
    "draws": ("queries", "advisor"),
    "paths": ("queries", "advisor"),
}
"""Those that build on the engine are at one end, and those that build on the graph at the other."""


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
