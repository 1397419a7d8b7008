"""Matching cities, colours and players as people write them."""

import difflib
import numbers
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number, without_point_zero
from fastttr._board.constants import COLORS, GRAY, MAX_CITIES, MAX_NAME_LENGTH

City: TypeAlias = str | int
"""A city's name or, on a board built from integer labels, its label."""

_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters whose accent is not a separate mark in Unicode.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "'": None, "’": None}
)
_SPACING = re.compile(r"[\s._\-–\u200b\ufeff]+")
_SAINT = re.compile(r"\bsainte\b|\bste\b|saint")
# "1_11" and "11_1" are different cities, so a gap between digits counts.
_IGNORED_GAP = re.compile(r"(?<!\d) | (?!\d)")
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LARGEST_LABEL = 2**63 - 1
_SHORTEST, _LONGEST = 5, 40
"""The lengths of name in which a slip of one letter is looked for."""
_CROWD = 3
"""More names than this around one spelling are a pattern, like `Depot A` to `Depot Z`."""
_LAST_WORD = re.compile(r"[\s._-]+city$", re.IGNORECASE)
_COLOR_WORDS = {
    **{color: color for color in COLORS},
    **dict(zip("roygbpwk", COLORS, strict=True)),
    **dict.fromkeys((GRAY, "grey", "x", "none", "any", ""), GRAY),
    "purple": "pink",
}


def name_key(city: City) -> str:
    """What is left of a name without case, accents, dots and spacing, and with Saint as St."""
    if not isinstance(city, str):
        return str(city)
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", city).casefold())
    text = _SPACING.sub(" ", text.translate(_PLAIN_LETTERS))
    return _IGNORED_GAP.sub("", _SAINT.sub("st", text)) or city


def city_label(value: object) -> City:
    """`value` as a board stores it, if it can name a city."""
    if isinstance(value, str):
        name = " ".join(value.split())
        if not name:
            raise FastTTRError("a city's name is empty")
        if len(name) > MAX_NAME_LENGTH:
            raise FastTTRError(f"the name {quoted(name)} is over {MAX_NAME_LENGTH} characters long")
        if _NOT_TEXT.search(name):
            raise FastTTRError(f"the name {quoted(name)} holds a control character")
        return name
    if isinstance(value, numbers.Real):
        return whole_number(without_point_zero(value), "a city's label", 0, _LARGEST_LABEL)
    raise FastTTRError(f"a city must be a name or an integer, not {quoted(value)}")


def suggestion(word: str, choices: Iterable[City]) -> str:
    """The end of a message that offers the choices nearest to `word`; empty if none is near."""
    key = name_key(word[:MAX_NAME_LENGTH])
    by_key = {name_key(choice): choice for choice in choices}
    near = [k for k in by_key if len(key) > 2 and len(k) > 2 and (key in k or k in key)][:3]
    near = list(dict.fromkeys(difflib.get_close_matches(key, by_key, cutoff=0.7) + near))
    near = near or difflib.get_close_matches(key, by_key, cutoff=0.4)
    if not near:
        return ""
    return f"; did you mean {' or '.join(repr(by_key[k]) for k in near[:3])}?"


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


class CityIndex:
    """City ids by name. An exact spelling wins over one that only matches."""

    def __init__(self) -> None:
        self.cities: list[City] = []
        self._exact: dict[City, int] = {}
        self._by_key: dict[str, list[int]] = {}

    def add(self, city: City) -> int:
        if city in self._exact:
            raise FastTTRError(f"the city {quoted(city)} is listed twice")
        if len(self.cities) == MAX_CITIES:
            raise FastTTRError(f"a board may have at most {MAX_CITIES:,} cities")
        if self.cities and type(city) is not type(self.cities[0]):
            raise FastTTRError(
                f"cities must be all names or all integers, not {quoted(self.cities[0])} "
                f"and {quoted(city)}"
            )
        new_id = self._exact[city] = len(self.cities)
        self._by_key.setdefault(name_key(city), []).append(new_id)
        self.cities.append(city)
        return new_id

    def find(self, city: City) -> int | None:
        if city in self._exact:
            return self._exact[city]
        matches = self._by_key.get(name_key(city), ())
        if len(matches) > 1:
            names = " or ".join(quoted(self.cities[match]) for match in matches[:3])
            raise FastTTRError(f"the city {quoted(city)} could be {names}")
        return matches[0] if matches else None

    def require(self, city: City) -> int:
        found = self.find(city)
        if found is None:
            raise FastTTRError(f"unknown city {quoted(city)}{suggestion(str(city), self.cities)}")
        return found


def color_name(value: object) -> str:
    """The standard name of a route's colour. None is gray."""
    color = GRAY if value is None else known_color(value) if isinstance(value, str) else None
    if color is None:
        raise FastTTRError(f"unknown colour {quoted(value)}; use {', '.join(COLORS)} or {GRAY}")
    return color


def known_color(word: str) -> str | None:
    """The route colour that a word or a letter stands for, if any."""
    return _COLOR_WORDS.get(word.strip().lower())


def seat_names(names: Sequence[str] | None, players: int) -> tuple[str, ...]:
    """The players' names, checked; "seat 0" and so on if there are none."""
    if names is None:
        return tuple(f"seat {seat}" for seat in range(players))
    is_list = isinstance(names, list | tuple) or getattr(names, "ndim", 0) > 0
    if not is_list or len(names) != players or not all(isinstance(n, str) for n in names):
        raise FastTTRError(
            f"names must be a list of {counted(players, 'name')}, not {quoted(names)}"
        )
    try:
        checked = tuple(str(city_label(name)) for name in names)
    except FastTTRError:
        raise FastTTRError(
            f"a player's name is empty, too long or not text: {quoted(names)}"
        ) from None
    if len({name.casefold() for name in checked}) < players:
        raise FastTTRError(f"two players have the same name: {quoted(names)}")
    return checked
