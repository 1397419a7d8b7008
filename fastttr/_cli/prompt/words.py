"""Reading a typed line, where any unique beginning of a city or a colour will do."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from fastttr._advice.claims import route_ids_between
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.constants import COLORS, PASSENGER_COLORS
from fastttr._board.names import City
from fastttr._board.pieces import Ticket
from fastttr._cli.notation import cities_like, color_meant, colors_like, meant, one_city, pair_meant

_CARDS = (*COLORS, "purple", "locomotives", "wild", "engines")
_ANY_CHOICE = ("countries", "country", "any")


def two_cities(
    board: Board, words: Sequence[str], joined: Callable[[City, City], object], may_ask: bool = True
) -> tuple[City, City]:
    """Of several readings, those that `joined` accepts win: only one `par` is next to `fra`."""
    if len(words) < 2:
        raise FastTTRError("name two cities")
    if pairs := list(_pairs(board, words)):
        return pair_meant(" ".join(words), pairs, joined, may_ask)
    # Blame the side that is left when the other takes all the words that it can.
    cuts = range(len(words) - 1, 0, -1)
    rests = [words[cut:] for cut in cuts if cities_like(board, words[:cut])]
    rests += [words[:cut] for cut in reversed(cuts) if cities_like(board, words[cut:])]
    city = one_city(board, rests[0] if rests else words[:1], may_ask=False)
    raise FastTTRError(f"name two different cities, not just {city}")


def route_words(
    board: Board, words: Sequence[str], may_ask: bool = True
) -> tuple[City, City, str | None]:
    """Two cities and perhaps a colour."""
    colors = colors_like(words[-1]) if len(words) > 2 else []
    routes = partial(route_ids_between, board)
    if not colors or any(routes(*pair) for pair in _pairs(board, words)):
        return *two_cities(board, words, routes, may_ask), None
    a, b = two_cities(board, words[:-1], routes, may_ask)
    return a, b, color_meant(board, words[-1], routes(a, b), may_ask)


def ticket_words(
    board: Board, words: Sequence[str], may_ask: bool = True
) -> tuple[City, City, int | None]:
    """Two places and perhaps points. For a ticket with choices, its start alone will do."""
    if ticket := _by_start(board, words, may_ask):
        return ticket.city_a, ticket.city_b, None
    in_deck = board._tickets_between
    if len(words) > 2 and _is_count(words[-1]) and not any(_pairs(board, words)):
        return *two_cities(board, words[:-1], in_deck, may_ask), int(words[-1])
    return *two_cities(board, words, in_deck, may_ask), None


def _by_start(board: Board, words: Sequence[str], may_ask: bool) -> Ticket | None:
    """The ticket with choices that is typed as `zur` or `zur countries`."""
    several = [ticket for ticket in board.tickets if ticket._choices]
    if not several or not words or any(_pairs(board, words)):
        return None
    if len(words) > 1 and any(word.startswith(words[-1].lower()) for word in _ANY_CHOICE):
        words = words[:-1]
    starts = cities_like(board, words)
    found = {f"{t.city_a}–{t.city_b}": t for t in several if t.city_a in starts}
    return meant(quoted(" ".join(words)), found, may_ask) if found else None


def card_words(words: Sequence[str]) -> dict[str, int]:
    """A hand such as `3 red 2 blu loco`."""
    return _counted_words(words, _CARDS, "card", "3 red 1 loco")


def passenger_words(words: Sequence[str], may_ask: bool = True) -> dict[str, int]:
    return _counted_words(words, PASSENGER_COLORS, "passenger", "2 red 1 blue", may_ask)


def _counted_words(
    words: Sequence[str], names: Sequence[str], noun: str, example: str, may_ask: bool = True
) -> dict[str, int]:
    cards: dict[str, int] = {}
    count = None
    for word in re.findall(r"\d+|[^\d\s,+]+", " ".join(words)):
        if _is_count(word) and count is None:
            count = int(word)
            continue
        found = [card for card in names if card.startswith(word.lower())]
        if not found:
            raise FastTTRError(f"{quoted(word)} is no {noun}; write {example}")
        name = meant(quoted(word), {name: name for name in found}, may_ask)
        cards[name] = cards.get(name, 0) + (1 if count is None else count)
        count = None
    if count is not None:
        raise FastTTRError(f"put each number before its colour, as in {example}")
    return cards


def _is_count(word: str) -> bool:
    return word.isdecimal() and len(word) < 10


def _pairs(board: Board, words: Sequence[str]) -> Iterator[tuple[City, City]]:
    for cut in range(1, len(words)):
        firsts = cities_like(board, words[:cut])
        seconds = cities_like(board, words[cut:]) if firsts else []
        yield from ((a, b) for a in firsts[:100] for b in seconds[:100] if a != b)
