"""Finding names that are probably one city spelt two ways."""

import re
from collections.abc import Iterable

from fastttr._board.names import name_key

_SHORTEST, _LONGEST = 5, 40
_CROWD = 3
"""More names than this around one spelling are a pattern, like `Depot A` to `Depot Z`."""
_LAST_WORD = re.compile(r"[\s._-]+city$", re.IGNORECASE)


def near_duplicates(names: Iterable[object]) -> list[tuple[str, str]]:
    """Pairs of names a slip apart: a letter added, changed or moved, or "City" added.

    Such names agree once a letter is deleted from each, so the time is linear.
    """
    by_shortening: dict[str, list[str]] = {}
    for name in names:
        if isinstance(name, str):
            for short in _shortenings(name):
                by_shortening.setdefault(short, []).append(name)
    pairs = {
        (first, second): None
        for group in by_shortening.values()
        if len(group) <= _CROWD
        for i, first in enumerate(group)
        for second in group[i + 1 :]
        if not _differ_by_label(first, second)
    }
    return list(pairs)


def _shortenings(name: str) -> list[str]:
    key = name_key(_LAST_WORD.sub("", name))
    if not _SHORTEST <= len(key) <= _LONGEST:
        return [key]
    letters = (i for i, character in enumerate(key) if not character.isdigit())
    return list(dict.fromkeys([key, *(key[:i] + key[i + 1 :] for i in letters)]))


def _differ_by_label(first: str, second: str) -> bool:
    """Whether only a lone letter or a numeral tells the names apart, as in `Pier A`, `Pier B`."""
    differing = set(re.split(r"[\s_-]+", first)) ^ set(re.split(r"[\s_-]+", second))
    return all(len(word) == 1 or re.fullmatch("[IVX]+", word) for word in differing)
