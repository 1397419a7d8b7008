"""Reading a typed line, where any unique beginning of a city or a colour will do."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from fastttr._advisor.claims import route_ids_between
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.colors import known_color
from fastttr._board.constants import COLORS, GRAY, PASSENGER_COLORS
from fastttr._board.names import City, name_key, suggestion
from fastttr._board.pieces import Ticket

_MAX_WORDS = 40
_BETWEEN_WORDS = re.compile(r"[\s:–\-]+")
_ROUTE_COLORS = (*COLORS, GRAY, "grey", "purple")
_CARDS = (*COLORS, "purple", "locomotives", "wild", "engines")
_ANY_CHOICE = ("countries", "country", "any")


def split(line: str) -> list[str]:
    words = [word for word in _BETWEEN_WORDS.split(line.replace('"', " ")) if word]
    if len(words) > _MAX_WORDS:
        raise FastTTRError("that line is too long")
    return words


def cities_like(board: Board, words: Sequence[str]) -> list[City]:
    """The city or country with this name or else those that begin so, as a whole or by words."""
    text = " ".join(words)
    keys = {city: name_key(city) for city in (*board.cities, *board.countries)}
    if same := [city for city, key in keys.items() if key == name_key(text)]:
        return [city for city in same if str(city) == text] or same

    def begins(city: City) -> bool:
        parts = split(str(city)[:80])
        return keys[city].startswith(name_key(text)) or (
            len(words) <= len(parts) and all(map(_begins, parts, words))
        )

    found = [city for city in keys if isinstance(city, str) and begins(city)]
    # A country stands for its border points, whose names tend to begin with its own.
    countries = set(found) & set(board.countries)
    return [city for city in found if board._places.country_of.get(city) not in countries]


def one_city(board: Board, words: Sequence[str]) -> City:
    found = cities_like(board, words) if words else []
    text = " ".join(words)
    if len(found) > 1:
        raise FastTTRError(f"{quoted(text)} could be {_choices(map(str, found))}")
    if not found:
        inland = (city for city in board.cities if city not in board._places.country_of)
        near = suggestion(text, [*inland, *board.countries])
        raise FastTTRError(f"unknown city {quoted(text)}{near}")
    return found[0]


def two_cities(
    board: Board, words: Sequence[str], joined: Callable[[City, City], object]
) -> tuple[City, City]:
    """Of several readings, those that `joined` accepts win: only one `par` is next to `fra`."""
    if len(words) < 2:
        raise FastTTRError("name two cities")
    pairs = list(dict.fromkeys(_pairs(board, words)))
    pairs = list({frozenset(p): p for p in pairs if joined(*p)}.values()) or pairs
    if len(pairs) > 1:
        readings = _choices(f"{a}–{b}" for a, b in pairs)
        raise FastTTRError(f"{quoted(' '.join(words))} could be {readings}")
    if pairs:
        return pairs[0]
    # Blame the side that is left when the other takes all the words that it can.
    cuts = range(len(words) - 1, 0, -1)
    rests = [words[cut:] for cut in cuts if cities_like(board, words[:cut])]
    rests += [words[:cut] for cut in reversed(cuts) if cities_like(board, words[cut:])]
    city = one_city(board, rests[0] if rests else words[:1])
    raise FastTTRError(f"name two different cities, not just {city}")


def route_words(board: Board, words: Sequence[str]) -> tuple[City, City, str | None]:
    """Two cities and perhaps a colour."""
    colors = _colors_like(words[-1]) if len(words) > 2 else []
    routes = partial(route_ids_between, board)
    if not colors or any(routes(*pair) for pair in _pairs(board, words)):
        return *two_cities(board, words, routes), None
    a, b = two_cities(board, words[:-1], routes)
    there = {board.routes[i].color for i in routes(a, b)}
    colors = [color for color in colors if color in there] or colors
    if len(colors) > 1:
        raise FastTTRError(f"the colour {quoted(words[-1])} could be {_choices(iter(colors))}")
    return a, b, colors[0]


def ticket_words(board: Board, words: Sequence[str]) -> tuple[City, City, int | None]:
    """Two places and perhaps points. For a ticket with choices, its start alone will do."""
    if ticket := _by_start(board, words):
        return ticket.city_a, ticket.city_b, None

    def in_deck(a: City, b: City) -> bool:
        return bool(board._tickets_between(a, b))

    if len(words) > 2 and _is_count(words[-1]) and not any(_pairs(board, words)):
        return *two_cities(board, words[:-1], in_deck), int(words[-1])
    return *two_cities(board, words, in_deck), None


def _by_start(board: Board, words: Sequence[str]) -> Ticket | None:
    """The ticket with choices that is typed as `zur` or `zur countries`."""
    several = [ticket for ticket in board.tickets if ticket._choices]
    if not several or not words or any(_pairs(board, words)):
        return None
    if len(words) > 1 and any(word.startswith(words[-1].lower()) for word in _ANY_CHOICE):
        words = words[:-1]
    starts = cities_like(board, words)
    found = list(dict.fromkeys(ticket for ticket in several if ticket.city_a in starts))
    if len(found) > 1:
        readings = _choices(f"{ticket.city_a}–{ticket.city_b}" for ticket in found)
        raise FastTTRError(f"{quoted(' '.join(words))} could be {readings}")
    return found[0] if found else None


def card_words(words: Sequence[str]) -> dict[str, int]:
    """A hand such as `3 red 2 blu loco`."""
    return _counted_words(words, _CARDS, "card", "3 red 1 loco")


def passenger_words(words: Sequence[str]) -> dict[str, int]:
    return _counted_words(words, PASSENGER_COLORS, "passenger", "2 red 1 blue")


def _counted_words(
    words: Sequence[str], names: Sequence[str], noun: str, example: str
) -> dict[str, int]:
    cards: dict[str, int] = {}
    count = None
    for word in re.findall(r"\d+|[^\d\s,+]+", " ".join(words)):
        if _is_count(word) and count is None:
            count = int(word)
            continue
        found = [card for card in names if card.startswith(word.lower())]
        if len(found) != 1:
            hint = (
                f"could be {_choices(iter(found))}" if found else f"is no {noun}; write {example}"
            )
            raise FastTTRError(f"{quoted(word)} {hint}")
        cards[found[0]] = cards.get(found[0], 0) + (1 if count is None else count)
        count = None
    if count is not None:
        raise FastTTRError(f"put each number before its colour, as in {example}")
    return cards


def _is_count(word: str) -> bool:
    return word.isdecimal() and len(word) < 10


def _begins(name: str, start: str) -> bool:
    name, start = name.lstrip("(") or name, start.lstrip("(") or start
    return name.lower().startswith(start.lower()) or name_key(name).startswith(name_key(start))


def _pairs(board: Board, words: Sequence[str]) -> Iterator[tuple[City, City]]:
    for cut in range(1, len(words)):
        firsts = cities_like(board, words[:cut])
        seconds = cities_like(board, words[cut:]) if firsts else []
        yield from ((a, b) for a in firsts[:100] for b in seconds[:100] if a != b)


def _colors_like(word: str) -> list[str]:
    found = (known_color(color) for color in _ROUTE_COLORS if color.startswith(word.lower()))
    return [color for color in dict.fromkeys(found) if color]


def _choices(options: Iterator[str]) -> str:
    shown = list(options)
    if len(shown) > 6:
        shown[6:] = ["others"]
    return " or ".join(shown)
