"""Places, routes, tickets and cards as people type them, in a command's argument or at a prompt.

Any beginning of a name will do, and a whole name wins over a longer one that begins with it. If
several are meant, a person at a terminal is asked which, unless `may_ask` is false.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import plain
from fastttr._board.constants import COLORS, GRAY
from fastttr._board.names import City, color_name, known_color, name_key, suggestion

if TYPE_CHECKING:
    from fastttr._board.board import Board

T = TypeVar("T")
Pair = tuple[City, City]

DECK = "deck"
_LONGEST_TEXT = 500
_MOST_MEANINGS = 100
_MOST_LISTED = 12
_GAP = re.compile(r"[\s:–\-]+")
_SEPARATORS = (":", "–", "-", "")
"""Strongest first. A gap with none of the others is white space."""
_ROUTE_COLORS = (*COLORS, GRAY, "grey", "purple")
_ANY_CHOICE = ("countries", "country", "any")
_CARDS = (*COLORS, "locomotive")
_OTHER_WORDS = {
    **dict.fromkeys(("locomotives", "wild", "engines"), "locomotive"),
    "blind": DECK,
}
_SIGN = re.compile("([-+−–])")
_ADDITION = re.compile(r"\s\+\S")
"""As in `1 green +2 red`, which may mean a change, unlike `1 green + 2 red`."""


class AmbiguousNameError(FastTTRError):
    """What was typed has several meanings, and nobody said which."""


class NamedRoute(NamedTuple):
    city_a: City
    city_b: City
    color: str | None
    ids: list[int]
    """Of all the routes that fit. There is at least one."""


class NamedTicket(NamedTuple):
    city_a: City
    city_b: City
    points: int | None = None


# Places, routes and tickets


def place(board: Board, text: str, may_ask: bool = True) -> City:
    """A city or a country."""
    if found := _places_like(board, text):
        return meant(quoted(text), {str(city): city for city in found}, may_ask)
    inland = (city for city in board.cities if city not in board._places.country_of)
    near = suggestion(text, [*inland, *board.countries])
    raise FastTTRError(f"unknown city {quoted(text)}{near}")


def two_places(
    board: Board,
    text: str,
    joined: Callable[[City, City], object] = lambda *_: True,
    may_ask: bool = True,
) -> Pair:
    """As in `A B`, `A-B` or `A:B`, where the names may hold spaces and hyphens themselves.

    Of several readings, those that `joined` accepts win: only one `par` is next to `fra`.
    """
    pairs = _readings(board, text)
    if not pairs:
        raise _not_two_places(board, text)
    pairs = list({frozenset(pair): pair for pair in pairs if joined(*pair)}.values()) or pairs
    labels = [f"{a}–{b}" for a, b in pairs]
    if len(set(labels)) < len(labels):  # The names hold dashes themselves.
        labels = [f"{a}:{b}" for a, b in pairs]
    return meant(quoted(text), dict(zip(labels, pairs, strict=True)), may_ask)


def route(board: Board, text: str, may_ask: bool = True) -> NamedRoute:
    """Two places, and then perhaps a colour, or a route's id if colour cannot tell."""
    from fastttr._queries.telling import route_ids_between, routes_between  # It loads NumPy.

    between = partial(route_ids_between, board)
    places, gap, choice = _last_word(text)
    pairs = _readings(board, text)
    could_choose = colors_like(choice) or choice.isdecimal() or (":" in gap and not pairs)
    if not (could_choose and _cuts(places)) or any(between(*pair) for pair in pairs):
        places, choice = text, ""
    a, b = two_places(board, places, between, may_ask)
    ids = routes_between(board, a, b, None)
    if not choice:
        return NamedRoute(a, b, None, ids)
    if choice in map(str, ids):
        return NamedRoute(a, b, board.routes[int(choice)].color, [int(choice)])
    if choice.isdecimal():
        raise FastTTRError(f"the routes between {a} and {b} have the ids {ids}, not {choice}")
    there = {board.routes[i].color for i in ids}
    colors = colors_like(choice) or [color_name(choice)]
    colors = [color for color in colors if color in there] or colors
    color = meant(f"the colour {quoted(choice)}", {color: color for color in colors}, may_ask)
    return NamedRoute(a, b, color, routes_between(board, a, b, color))


def names_route(board: Board, text: str) -> bool:
    """Whether some reading of it is a route of the board."""
    from fastttr._queries.telling import route_ids_between

    def colors(places: str) -> set[str]:
        ids = (i for pair in _readings(board, places) for i in route_ids_between(board, *pair))
        return {board.routes[i].color for i in ids}

    places, _, choice = _last_word(text)
    return bool(colors(text) or colors(places).intersection(colors_like(choice)))


def starts_place(board: Board, text: str) -> bool:
    return bool(_places_like(board, text))


def ticket(board: Board, text: str, may_ask: bool = True) -> NamedTicket:
    """Two places and perhaps points. For a ticket with choices, its start alone will do."""
    read_places = partial(two_places, board, joined=board._tickets_between, may_ask=may_ask)
    if not _readings(board, text):
        rest, _, last = _last_word(text)
        if _is_count(last) and _cuts(rest):
            return NamedTicket(*read_places(rest), int(last))
        says_any = rest and any(word.startswith(last.lower()) for word in _ANY_CHOICE)
        starts = _places_like(board, rest if says_any else text)
        choosy = (t for t in board.tickets if t.city_a in starts and len(t.choices) > 1)
        if found := {f"{t.city_a}–{t.city_b}": NamedTicket(t.city_a, t.city_b) for t in choosy}:
            return meant(quoted(text), found, may_ask)
    return NamedTicket(*read_places(text))


def tickets(board: Board, text: str) -> list[NamedTicket]:
    """Several, with commas between."""
    return [ticket(board, part.strip()) for part in text.split(",") if part.strip()]


def _readings(board: Board, text: str) -> list[Pair]:
    """Whole names come first, and then the cuts at the strongest separator that gives any."""
    for find, separator in product((_named_in_full, _places_like), _SEPARATORS):
        pairs = [
            (a, b)
            for start, gap, end in _cuts(text)
            if separator in gap and (firsts := find(board, start))
            for a, b in product(firsts[:_MOST_MEANINGS], find(board, end)[:_MOST_MEANINGS])
            if a != b
        ]
        if pairs:
            return list(dict.fromkeys(pairs))
    return []


def _not_two_places(board: Board, text: str) -> FastTTRError:
    cuts = [(start, end) for start, _, end in _cuts(text)]
    if not cuts or _places_like(board, text):
        return FastTTRError(f"expected two cities, as in A-B or A B, not {quoted(text)}")
    # The cut with the longest known name on one side gives the best complaint about the other.
    names = max(cuts, key=lambda cut: sum(len(name) for name in cut if _places_like(board, name)))
    try:
        for name in names:
            if not _places_like(board, name):
                place(board, name)
    except FastTTRError as error:
        return error
    return FastTTRError(f"expected two different cities, not {quoted(text)}")


def _places_like(board: Board, text: str) -> list[City]:
    """The place with this name, or else those that begin so, as a whole or word by word."""
    if found := _named_in_full(board, text):
        return found
    words = _words(text)
    if not words or ":" in text:  # A colon ends a short name, so `bos-new:y` names a colour.
        return []
    key = name_key(" ".join(words))
    keys = {city: name_key(city) for city in (*board.cities, *board.countries)}
    if same := [city for city in keys if keys[city] == key]:
        return same

    def begins(city: str) -> bool:
        parts = _words(city)
        by_words = len(words) <= len(parts) and all(map(_begins, parts, words))
        return by_words or keys[city].startswith(key)

    found = [city for city in keys if isinstance(city, str) and begins(city)]
    # A country stands for its border points, whose names tend to begin with its own.
    countries = set(found) & set(board.countries)
    return [city for city in found if board._places.country_of.get(city) not in countries]


def _named_in_full(board: Board, text: str) -> list[City]:
    """One place, or none."""
    try:
        is_city = board._index.find(text) is not None
    except FastTTRError:  # It fits several cities, and is the exact spelling of none.
        return []
    if is_city or name_key(text) in map(name_key, board.countries):
        return [board._place(text)]
    return _named_in_full(board, text.replace('"', "").strip()) if '"' in text else []


def colors_like(word: str) -> list[str]:
    """Those that begin so, or else the one that a letter stands for in files, as k for black."""
    names = [color for color in _ROUTE_COLORS if color.startswith(word.lower())] or [word]
    return [color for color in dict.fromkeys(map(known_color, names)) if color]


def _cuts(text: str) -> list[tuple[str, str, str]]:
    """Each gap between two words, with what comes before and after it."""
    if len(text) > _LONGEST_TEXT:
        raise FastTTRError(f"{quoted(text)} is too long")
    text = text.strip()
    cuts = ((text[: gap.start()], gap[0], text[gap.end() :]) for gap in _GAP.finditer(text))
    return [cut for cut in cuts if all(cut)]


def _last_word(text: str) -> tuple[str, str, str]:
    before, gap, word = (_cuts(text) or [("", "", text)])[-1]
    return before, gap, word.strip('"')


def _words(text: str) -> list[str]:
    return [word for word in _GAP.split(text.replace('"', " ")) if word]


# Cards


def cards(text: str) -> Counter[str]:
    """As in `3 red 2 blu loco`, or `none`."""
    if set(_SIGN.findall(text)) - {"+"} or _ADDITION.search(text):
        raise FastTTRError("to add or remove cards, start with + or -, as in +1 green -2 red")
    return _totals(_counted_names(text, _CARDS, "card", "3 red 1 loco"))


def starts_cards(text: str) -> bool:
    """Whether its first word is a card, the deck or a number of them."""
    word = first_word(text.lower())[0]
    names = (*_CARDS, DECK, *_OTHER_WORDS)
    is_card = colors_like(word) or any(name.startswith(word) for name in names)
    return bool(word and (is_card or word[0].isdecimal()))


def is_card_change(text: str) -> bool:
    """Whether it adds or removes cards. A plus further on only joins those of a list."""
    return bool(_SIGN.match(text))


def card_changes(text: str) -> Counter[str]:
    """A sign holds until the next one, so `-2 red loco` takes away three cards."""
    _, *parts = _SIGN.split(text)
    changes: Counter[str] = Counter()
    for sign, listed in zip(parts[::2], parts[1::2], strict=True):
        if not (named := cards(listed)):
            raise FastTTRError("name a card after each sign, as in +1 green -2 red")
        changes.update({name: count if sign == "+" else -count for name, count in named.items()})
    return changes


def card_sources(text: str) -> list[tuple[str, int]]:
    """Face-up cards and the deck in the order named, as in `red deck` or `2 red`."""
    return list(_counted_names(text, (*_CARDS, DECK), "card", "red deck, or 2 red"))


def counted_colors(
    text: str, colors: Sequence[str], noun: str, may_ask: bool = True
) -> Counter[str]:
    """Pieces that are not cards, as in `2 red blue`, or `none`."""
    return _totals(_counted_names(text, colors, noun, "2 red 1 blue", may_ask))


def place_and_rest(board: Board, text: str) -> tuple[City, str] | None:
    """As in `new york 2 red`. None if the text is one word."""
    cuts = [(start, end) for start, _, end in _cuts(text)]
    if not cuts:
        return None
    start, end = next((cut for cut in cuts[::-1] if _named_in_full(board, cut[0])), cuts[0])
    return place(board, start), end


def label(text: str, labels: Iterable[str], noun: str) -> str:
    """One of these names: in full, or else by its start, or by the start of any of its words."""
    key, names = name_key(text.strip()), list(dict.fromkeys(labels))
    words = {name: re.split("[ /]", name) for name in names}
    for found in (
        [name for name in names if name_key(name) == key],
        [name for name in names if key and name_key(name).startswith(key)],
        [n for n in names if key and any(name_key(word).startswith(key) for word in words[n])],
    ):
        if found:
            return meant(quoted(text.strip()), {name: name for name in found})
    raise FastTTRError(f"{quoted(text.strip())} is no {noun}; use {', '.join(names)}")


def _counted_names(
    text: str, names: Sequence[str], noun: str, example: str, may_ask: bool = True
) -> Iterator[tuple[str, int]]:
    if text.strip().lower() == "none":
        return
    others = {word: name for word, name in _OTHER_WORDS.items() if name in names}
    count = None
    for word in re.findall(r'\d+|[^\d\s,+"]+', text.lower()):
        if _is_count(word) and count is None:
            count = int(word)
            continue
        found = [name for name in names if name.startswith(word) or name in colors_like(word)]
        found = found or [name for other, name in others.items() if other.startswith(word)]
        if not found:
            raise FastTTRError(f"{quoted(word)} is no {noun}; write {example}")
        name = meant(quoted(word), {name: name for name in found}, may_ask)
        yield name, 1 if count is None else count
        count = None
    if count is not None:
        raise FastTTRError(f"put each number before its colour, as in {example}")


def _totals(counted_names: Iterable[tuple[str, int]]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for name, count in counted_names:
        totals[name] += count
    return totals


def _is_count(word: str) -> bool:
    return word.isdecimal() and len(word) < 10


# The parts of a line


def first_word(line: str) -> tuple[str, str]:
    """And the rest of the line. Either may be empty."""
    first, rest, *_ = *line.split(maxsplit=1), "", ""
    return first, rest


def clauses(line: str, *keywords: str) -> tuple[str, dict[str, str]]:
    """What comes before any keyword, and the text after each, as in `A B pay 3 red`."""
    before, *parts = re.split(rf"\s({'|'.join(keywords)})s?\s", line, flags=re.IGNORECASE)
    after = dict(zip(map(str.lower, parts[::2]), parts[1::2], strict=True))
    if len(after) < len(parts[::2]):
        raise FastTTRError(f"write {' or '.join(keywords)} only once")
    return before.strip(), after


def payment(after: Mapping[str, str]) -> Counter[str] | None:
    """The cards of the `pay` among some `clauses`."""
    return cards(after["pay"]) if "pay" in after else None


def numbers(text: str) -> list[int] | None:
    """As in `1 3`, `1,3` or `1 + 3`, each once. None if there is anything else, or nothing."""
    words = re.findall(r"[^\s,+]+", text)
    return list(dict.fromkeys(map(int, words))) if words and all(map(_is_count, words)) else None


# Which of several meanings


def meant(typed: str, meanings: Mapping[str, T], may_ask: bool = True) -> T:
    """The only meaning, or the one that the user picks. With no terminal to ask at, it raises."""
    labels = list(meanings)
    if len(labels) == 1:
        return meanings[labels[0]]
    has_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    if may_ask and has_terminal and len(labels) <= _MOST_LISTED:
        answer = _ask_which(typed, labels)
        picks = [label for n, label in enumerate(labels, start=1) if answer == str(n)]
        picks = picks or [label for label in labels if _begins(label, answer)]
        if len(picks) == 1:
            return meanings[picks[0]]
    if len(labels) > _MOST_LISTED:
        labels[_MOST_LISTED:] = ["others"]
    raise AmbiguousNameError(f"{typed} could be {' or '.join(labels)}")


def _ask_which(typed: str, labels: Sequence[str]) -> str:
    """The question goes to standard error, since a command's results may be going to a file."""
    for line in (f"{typed} could be:", *(f"{n}. {x}" for n, x in enumerate(labels, start=1))):
        print(plain(line), file=sys.stderr)
    question = "Which one? "
    if not sys.stdout.isatty():
        print(question, end="", file=sys.stderr, flush=True)
        question = ""
    try:
        return input(question).strip()
    except (EOFError, UnicodeDecodeError):
        print(file=sys.stderr)
        return ""


def _begins(name: str, start: str) -> bool:
    name, start = name.lstrip("(") or name, start.lstrip("(") or start
    return name.lower().startswith(start.lower()) or name_key(name).startswith(name_key(start))
