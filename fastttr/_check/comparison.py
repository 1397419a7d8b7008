"""How a transcription differs from the board that it was meant to be."""

import difflib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.constants import GRAY
from fastttr._board.names import City, name_key, suggestion
from fastttr._board.pieces import Route, Ticket, printed_points
from fastttr._files.catalog import list_boards
from fastttr._files.load import load_board

_Groups = dict[frozenset[City], list[int]]
# A name must be nearer to count as a second spelling of a city than as its only one.
_ONLY_SPELLING, _SECOND_SPELLING = 0.65, 0.85
_MAX_NAME_COMPARISONS = 1_000_000


@dataclass(frozen=True)
class Difference:
    """A pair of cities whose routes or tickets differ between two boards.

    Attributes
    ----------
    kind : str
        Either "route" or "ticket".
    city_a, city_b : str or int
        The two cities.
    found, expected : tuple of str
        What the checked board has between them, and what the other board has. Either may be empty.
    places : tuple of str
        The file and line of each that was found.

    Examples
    --------
    >>> mine, printed = ttr.Board([("Ayr", "Bath", 3)]), ttr.Board([("Ayr", "Bath", 2)])
    >>> print(ttr.check_board(mine, against=printed).comparison.differences[0])
    route Ayr–Bath: length 3, expected length 2
    """

    kind: str
    city_a: City
    city_b: City
    found: tuple[str, ...]
    expected: tuple[str, ...]
    places: tuple[str, ...]

    def __str__(self) -> str:
        found = " and ".join(self.found) or "missing"
        expected = " and ".join(self.expected) or "none"
        place = f" ({'; '.join(self.places)})" if self.places else ""
        return f"{self.kind} {self.city_a}–{self.city_b}: {found}, expected {expected}{place}"

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain JSON values."""
        return {k: list(v) if isinstance(v, tuple) else v for k, v in vars(self).items()}


@dataclass(frozen=True)
class Comparison:
    """How a checked board differs from the one that it was meant to be.

    Attributes
    ----------
    board, deck : str
        The other board's name, and its deck that the tickets were compared with, or None.
    renamed : dict
        Cities that the other board lacks, each with the likely match that it was compared as.
    notes : tuple of str
        What was not compared, and which deck was chosen.
    differences : tuple of Difference
        One for each pair of cities whose routes or tickets differ.

    Examples
    --------
    >>> mine, printed = ttr.Board([("Ayr", "Baht", 2)]), ttr.Board([("Ayr", "Bath", 2)])
    >>> comparison = ttr.check_board(mine, against=printed).comparison
    >>> comparison.renamed, comparison.differences
    ({'Baht': 'Bath'}, ())
    """

    board: str
    deck: str | None
    renamed: dict[City, City]
    notes: tuple[str, ...]
    differences: tuple[Difference, ...]

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain JSON values."""
        return {
            "board": self.board,
            "deck": self.deck,
            "renamed": [{"city": a, "compared_as": b} for a, b in self.renamed.items()],
            "notes": list(self.notes),
            "differences": [difference.to_dict() for difference in self.differences],
        }


def references(against: Board | str) -> dict[str | None, Board]:
    """The boards that `against` can mean, by deck."""
    if isinstance(against, Board):
        return {None: against}
    if not isinstance(against, str):
        raise FastTTRError(f"against must be a Board or a built-in's name, not {quoted(against)}")
    name, _, deck = against.lower().partition(":")
    boards = list_boards()
    if name not in boards:
        hint = suggestion(name, boards) or f"; choose {' or '.join(boards)}"
        raise FastTTRError(f"there is no built-in board {quoted(name)} to compare against{hint}")
    if deck and deck not in boards[name]:
        raise FastTTRError(f"{name} has no deck {quoted(deck)}, only {', '.join(boards[name])}")
    return {each: load_board(name, each) for each in ([deck] if deck else boards[name])}


def compare(
    board: Board,
    decks: dict[str | None, Board],
    route_places: Sequence[str],
    ticket_places: Sequence[str],
) -> Comparison:
    """Compare what `board` records, and its tickets with the nearest of the decks."""
    other = next(iter(decks.values()))
    names, renamed = _match_cities(board, other)
    differences, notes = _compare_routes(board, other, names, route_places)
    deck = None
    if board.tickets:
        mine = _groups(board.tickets, names)
        deck = min(decks, key=lambda d: len(mine.keys() ^ _groups(decks[d].tickets, {}).keys()))
        if len(decks) > 1:
            notes.append(f"the nearest deck is {deck}")
        found, ticket_notes = _compare_tickets(board, decks[deck], names, ticket_places)
        differences += found
        notes += ticket_notes
    else:
        notes.append("there are no tickets to compare")
    return Comparison(other.name, deck, renamed, tuple(notes), tuple(differences))


def _match_cities(board: Board, other: Board) -> tuple[dict[City, City], dict[City, City]]:
    """The other board's name for each city that has one, and those of them that are guesses."""
    by_key = {name_key(city): city for city in other.cities}
    exact = set(other.cities)
    names = {c: c if c in exact else by_key.get(name_key(c)) for c in board.cities}
    sure = {city: match for city, match in names.items() if match is not None}
    unknown = [city for city in board.cities if city not in sure and isinstance(city, str)]
    unused = sorted(by_key.keys() - set(map(name_key, sure.values())))
    guessed: dict[City, City] = {}
    for city in unknown if len(unknown) * len(by_key) <= _MAX_NAME_COMPARISONS else ():
        key = name_key(city)
        near = (
            difflib.get_close_matches(key, unused, 1, _ONLY_SPELLING)
            or difflib.get_close_matches(key, by_key, 1, _SECOND_SPELLING)
            or [k for k in by_key if min(len(k), len(key)) > 3 and (k in key or key in k)]
        )
        if len(near) == 1:
            guessed[city] = by_key[near[0]]
    return sure | guessed, guessed


def _compare_routes(
    board: Board, other: Board, names: dict[City, City], places: Sequence[str]
) -> tuple[list[Difference], list[str]]:
    mine, theirs = _route_features(board), _route_features(other)

    def describe(route: Route) -> str:
        words = [f"length {route.length}"]
        if "colours" in mine:
            words.append(route.color)
        if route.tunnel and "tunnels" in mine:
            words.append("tunnel")
        if route.locomotives and "ferries" in mine:
            words.append(f"ferry with {counted(route.locomotives, 'locomotive')}")
        return " ".join(words)

    singles = "double routes" not in mine
    found = _differences("route", board.routes, other.routes, names, describe, places, singles)
    return found, [_not_compared(feature) for feature in theirs if feature not in mine]


def _route_features(board: Board) -> list[str]:
    present = {
        "colours": any(route.color != GRAY for route in board.routes),
        "double routes": len(board._routes_by_pair) < len(board.routes),
        "tunnels": any(route.tunnel for route in board.routes),
        "ferries": any(route.locomotives for route in board.routes),
    }
    return [feature for feature, has in present.items() if has]


def _compare_tickets(
    board: Board, other: Board, names: dict[City, City], places: Sequence[str]
) -> tuple[list[Difference], list[str]]:
    priced = any(printed_points(ticket) is not None for ticket in board.tickets)
    long = any(ticket.long for ticket in board.tickets)

    def describe(ticket: Ticket) -> str:
        worth = counted(ticket.points, "point") if priced else "one"
        return f"{worth} (long)" if long and ticket.long else worth

    notes = [] if priced else [_not_compared("ticket points")]
    if not long and any(ticket.long for ticket in other.tickets):
        notes.append(_not_compared("long-ticket marks"))
    return _differences("ticket", board.tickets, other.tickets, names, describe, places), notes


def _not_compared(feature: str) -> str:
    return f"no {feature} are recorded, so they are not compared"


def _differences(
    kind: str,
    mine: Sequence[Any],
    theirs: Sequence[Any],
    names: dict[City, City],
    describe: Callable[[Any], str],
    places: Sequence[str],
    singles: bool = False,
) -> list[Difference]:
    """With `singles`, one piece may stand for several that are parallel."""
    my_groups, their_groups = _groups(mine, names), _groups(theirs, {})
    differences = []
    for pair in my_groups | their_groups:
        my_ids, their_ids = my_groups.get(pair, []), their_groups.get(pair, [])
        found = tuple(describe(mine[i]) for i in my_ids)
        expected = tuple(describe(theirs[i]) for i in their_ids)
        if singles:
            expected = tuple(dict.fromkeys(expected))
        if Counter(found) == Counter(expected) or (singles and found and {*found} <= {*expected}):
            continue
        piece = theirs[their_ids[0]] if their_ids else mine[my_ids[0]]
        where = tuple(dict.fromkeys(places[i] for i in my_ids)) if places else ()
        differences.append(Difference(kind, piece.city_a, piece.city_b, found, expected, where))
    return differences


def _groups(pieces: Iterable[Route | Ticket], names: dict[City, City]) -> _Groups:
    groups: _Groups = {}
    for i, piece in enumerate(pieces):
        pair = frozenset(names.get(city, city) for city in (piece.city_a, piece.city_b))
        groups.setdefault(pair, []).append(i)
    return groups
