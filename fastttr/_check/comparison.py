"""How a board differs from the one that it was meant to be, and its tickets from their paths."""

import difflib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._board.board import Board, ids_by_pair
from fastttr._board.compiled import Compiled
from fastttr._board.constants import GRAY, UNREACHABLE
from fastttr._board.names import City, name_key, suggestion
from fastttr._board.pieces import Route, Ticket, places_of, printed_points, rule_cells
from fastttr._files.catalog import list_boards
from fastttr._files.load import Reading, load_board
from fastttr._graph.dijkstra import pair_distances
from fastttr._map_rules import ROUTE_COLUMNS, TABLES
from fastttr._queries.paths import SECONDS_PER_ARC
from fastttr._runtime.threads import run_rows

Costs: TypeAlias = list[list[int]]
"""For each ticket, the cars that each of its choices needs."""
_Groups: TypeAlias = dict[frozenset[City], list[int]]
_Found: TypeAlias = Iterator["Difference | str"]
"""Differences, and notes on what was not compared."""

_LANDMARKS = 16
# A name must be nearer to count as a second spelling of a city than as its only one.
_ONLY_SPELLING, _SECOND_SPELLING = 0.65, 0.85
_MAX_NAME_COMPARISONS = 1_000_000
_MAX_SPELLINGS = 10
"""With more unknown names than this for each known one, the board is plainly another map."""
_PLACE_KINDS = {"district": "districts", "attraction": "attractions"}
_PLACE_KINDS |= {table.name: table.name for table in TABLES}
_ANY_CARDS = "routes that take any cards"


class _Choice(NamedTuple):
    """One way to complete a ticket. Tickets are compared choice by choice."""

    city_a: City
    city_b: City
    ticket_id: int
    ticket: Ticket
    rank: int


@dataclass(frozen=True)
class Difference(Result):
    """A pair of cities whose routes or tickets differ between two boards, or one place that does.

    Attributes
    ----------
    kind : str
        One of "route", "ticket", "district", "attraction" and the name of a table of a map's rule.
    city_a, city_b : str or int
        The two cities or countries. For the last three kinds, both are the same place.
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
        where = self.city_a if self.city_a == self.city_b else f"{self.city_a}–{self.city_b}"
        return f"{self.kind} {where}: {found}, expected {expected}{place}"


@dataclass(frozen=True)
class Comparison(Result):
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
        One for each pair of cities whose routes or tickets differ, and each place that does.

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
        renamed = [{"city": a, "compared_as": b} for a, b in self.renamed.items()]
        return super().to_dict() | {"renamed": renamed}


def references(against: Board | str) -> dict[str | None, Board]:
    """The boards that `against` can mean, by deck."""
    if isinstance(against, Board):
        return {None: against}
    if not isinstance(against, str):
        raise FastTTRError(f"against must be a Board or a built-in's name, not {quoted(against)}")
    name, _, deck = against.lower().partition(":")
    boards = list_boards()
    if name not in boards:
        hint = suggestion(name, boards) or f"; choose one of {', '.join(boards)}"
        raise FastTTRError(f"there is no built-in board {quoted(name)} to compare against{hint}")
    if deck and deck not in boards[name]:
        raise FastTTRError(f"{name} has no deck {quoted(deck)}, only {', '.join(boards[name])}")
    return {each: load_board(name, each) for each in ([deck] if deck else boards[name])}


def compare(reading: Reading, decks: dict[str | None, Board], costs: Costs) -> Comparison:
    """Compare what a board records, and its tickets with the nearest of the decks."""
    board, other = reading.board, next(iter(decks.values()))
    names, renamed = _match_cities(board, other)
    found = [*_compare_routes(reading, other, names), *_compare_places(board, other, names)]
    deck = None
    if board.tickets:
        mine = _groups(_choices(board.tickets), names).keys()
        theirs = {name: _groups(_choices(each.tickets), {}).keys() for name, each in decks.items()}
        deck = min(decks, key=lambda name: len(mine ^ theirs[name]))
        if len(decks) > 1:
            found.append(f"the nearest deck is {deck}")
        found += _compare_tickets(reading, decks[deck], names, costs)
    else:
        found.append("there are no tickets to compare")
    notes = tuple(each for each in found if isinstance(each, str))
    differences = tuple(each for each in found if isinstance(each, Difference))
    return Comparison(other.name, deck, renamed, notes, differences)


def _match_cities(board: Board, other: Board) -> tuple[dict[City, City], dict[City, City]]:
    """The other board's name for each place that has one, and those of them that are guesses.

    A border point's name is not printed on a board, so it is compared as its country.
    """
    theirs = [*other.cities, *other.countries]
    mine = [c for c in (*board.cities, *board.countries) if c not in board._places.country_of]
    by_key = {name_key(city): city for city in theirs}
    exact = set(theirs)
    names = {c: c if c in exact else by_key.get(name_key(c)) for c in mine}
    by_key = {key: city for key, city in by_key.items() if city not in other._places.country_of}
    sure = {city: match for city, match in names.items() if match is not None}
    unknown = [city for city in mine if city not in sure and isinstance(city, str)]
    unused = sorted(by_key.keys() - set(map(name_key, sure.values())))
    guessed: dict[City, City] = {}
    most = min(_MAX_NAME_COMPARISONS / len(by_key), _MAX_SPELLINGS * len(by_key))
    for city in unknown if len(unknown) <= most else ():
        key = name_key(city)
        near = (
            difflib.get_close_matches(key, unused, 1, _ONLY_SPELLING)
            or difflib.get_close_matches(key, by_key, 1, _SECOND_SPELLING)
            or [k for k in by_key if min(len(k), len(key)) > 3 and (k in key or key in k)]
        )
        if len(near) == 1:
            guessed[city] = by_key[near[0]]
    matches = {
        city: other._places.country_of.get(match, match) for city, match in (sure | guessed).items()
    }
    for point, country in board._places.country_of.items():
        matches[point] = matches.get(country, country)
    return matches, guessed


def _compare_routes(reading: Reading, other: Board, names: dict[City, City]) -> _Found:
    board, places = reading.board, reading.route_places
    mine, theirs = _route_features(board), _route_features(other)

    def describe(route: Route) -> str:
        words = [f"length {route.length}"]
        if "colours" in mine:
            words.append(route.color)
        if route.tunnel and "tunnels" in mine:
            words.append("tunnel")
        if route.locomotives and "ferries" in mine:
            words.append(f"ferry with {counted(route.locomotives, 'locomotive')}")
        if route.mountains and "mountains" in mine:
            words.append(f"with {counted(route.mountains, 'mountain')}")
        if route.any_cards and _ANY_CARDS in mine:
            words.append(f"taking any {counted(route.any_cards, 'card')} for one")
        for name, cell in rule_cells(route).items():
            if f"{name} on routes" in mine:
                words.append(
                    f"with {name} {' '.join(sorted(cell)) if isinstance(cell, tuple) else cell}"
                )
        return " ".join(words)

    singles = "double routes" not in mine
    pairs = _groups(board.routes, names), _groups(other.routes, other._places.country_of)
    yield from _differences("route", board.routes, other.routes, pairs, describe, places, singles)
    yield from (_not_compared(feature) for feature in theirs if feature not in mine)


def _route_features(board: Board) -> list[str]:
    present = {
        "colours": any(route.color != GRAY for route in board.routes),
        "double routes": len(board._routes_by_pair) < len(board.routes),
        "tunnels": any(route.tunnel for route in board.routes),
        "ferries": any(route.locomotives for route in board.routes),
        "mountains": any(route.mountains for route in board.routes),
        _ANY_CARDS: any(route.any_cards for route in board.routes),
        **{
            f"{column.name} on routes": any(
                column.name in rule_cells(each) for each in board.routes
            )
            for column in ROUTE_COLUMNS
        },
    }
    return [feature for feature, has in present.items() if has]


def _compare_places(board: Board, other: Board, names: dict[City, City]) -> _Found:
    tables = _place_tables(board), _place_tables(other)
    for kind, plural in _PLACE_KINDS.items():
        mine = {names.get(place, place): words for place, words in tables[0][kind].items()}
        country_of = other._places.country_of
        theirs = {country_of.get(place, place): words for place, words in tables[1][kind].items()}
        if theirs and not mine:
            yield _not_compared(plural)
            continue
        for place in mine | theirs:
            found, expected = mine.get(place, ()), theirs.get(place, ())
            if found != expected:
                yield Difference(kind, place, place, found, expected, ())
    if other.countries and not board.countries:
        yield "no borders are recorded, so nothing keeps a path from crossing a country"


def _place_tables(board: Board) -> dict[str, dict[City, tuple[str, ...]]]:
    """For each of `_PLACE_KINDS`, what the board says of each place."""
    return {
        "district": {
            city: (f"in {district.name}, worth {district.points}",)
            for district in board.districts
            for city in district.cities
        },
        "attraction": {city: (counted(n, "point"),) for city, n in board.attractions.items()},
        **{table.name: _described(getattr(board, table.name)) for table in TABLES},
    }


def _described(table: Any) -> dict[City, tuple[str, ...]]:
    """A table of a map's rule: by place, or else by the first cell of each row."""
    if isinstance(table, Mapping):
        return {place: (str(cell),) for place, cell in table.items()}
    rows = (list(row.items()) for row in table)
    return {row[0][1]: (", ".join(f"{key} {cell}" for key, cell in row[1:]),) for row in rows}


def _with_points(board: Board, costs: Costs) -> Sequence[Ticket]:
    """Its tickets, with the unprinted points filled in. Asking each for its own is far slower."""
    tickets = list(board.tickets)
    for i, (ticket, cars) in enumerate(zip(tickets, costs, strict=True)):
        if printed_points(ticket) is None:
            points = 0 if cars[0] == UNREACHABLE else cars[0]
            tickets[i] = Ticket(ticket.city_a, ticket.city_b, points, ticket.long)
    return tickets


def _choices(tickets: Sequence[Ticket]) -> list[_Choice]:
    return [
        _Choice(start, end, ticket_id, ticket, rank)
        for ticket_id, ticket in enumerate(tickets)
        for rank, (start, end) in enumerate(places_of(ticket))
    ]


def _compare_tickets(
    reading: Reading, other: Board, names: dict[City, City], costs: Costs
) -> _Found:
    board, places = reading.board, reading.ticket_places
    priced = any(printed_points(ticket) is not None for ticket in board.tickets)
    long = any(ticket.long for ticket in board.tickets)

    def describe(choice: _Choice) -> str:
        ticket, count = choice.ticket, len(places_of(choice.ticket))
        worth = counted(ticket.choices[choice.rank][2], "point") if priced else "one"
        if count > 1:
            worth += f" among {count} choices"
        return f"{worth} (long)" if long and ticket.long else worth

    if not priced:
        yield _not_compared("ticket points")
    if not long and any(ticket.long for ticket in other.tickets):
        yield _not_compared("long-ticket marks")
    mine = _choices(_with_points(board, costs))
    theirs = _choices(_with_points(other, choice_costs(other)))
    pairs = _groups(mine, names), _groups(theirs, other._places.country_of)
    where = [places[choice.ticket_id] for choice in mine] if places else ()
    yield from _differences("ticket", mine, theirs, pairs, describe, where)


def _not_compared(feature: str) -> str:
    return f"no {feature} are recorded, so they are not compared"


def _differences(
    kind: str,
    mine: Sequence[Any],
    theirs: Sequence[Any],
    pairs: tuple[_Groups, _Groups],
    describe: Callable[[Any], str],
    places: Sequence[str],
    singles: bool = False,
) -> Iterator[Difference]:
    """With `singles`, one piece may stand for several that are parallel."""
    my_groups, their_groups = pairs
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
        yield Difference(kind, piece.city_a, piece.city_b, found, expected, where)


def _groups(pieces: Iterable[Route | _Choice], names: Mapping[City, City]) -> _Groups:
    ends = ([names.get(city, city) for city in (piece.city_a, piece.city_b)] for piece in pieces)
    return ids_by_pair(enumerate(ends))


def choice_costs(board: Board) -> Costs:
    """How far apart the places of each ticket's choices are, on the empty board."""
    if not board.tickets:
        return []
    choices = [places_of(ticket) for ticket in board.tickets]
    city_ids = board._places.city_ids
    pairs = {
        (start, end): list(product(city_ids(start), city_ids(end)))
        for start, end in {choice for ticket in choices for choice in ticket}
    }
    every_pair = np.array([pair for group in pairs.values() for pair in group], np.int64)
    cars = iter(_distances(board._compiled, every_pair).tolist())
    cheapest = {choice: min(islice(cars, len(group))) for choice, group in pairs.items()}
    return [[cheapest[choice] for choice in ticket] for ticket in choices]


def _distances(compiled: Compiled, pairs: Ints) -> Ints:
    regions = compiled.components[pairs]
    is_joined = regions[:, 0] == regions[:, 1]
    joined, landmarks = pairs[is_joined], _landmark_distances(compiled)
    found = np.empty(len(joined), np.int64)

    def search(start: int, stop: int, halt: Ints) -> None:
        pair_distances(compiled.graph, landmarks, joined[start:stop], found[start:stop], halt)

    run_rows(search, len(joined), len(compiled.graph.arcs) * SECONDS_PER_ARC)
    cars = np.full(len(pairs), UNREACHABLE, np.int64)
    cars[is_joined] = found
    return cars


def _landmark_distances(compiled: Compiled) -> Ints:
    """[cities, landmarks]. Each landmark is as far as can be from those before it.

    They all lie in the largest region. Elsewhere they are UNREACHABLE, which bounds nothing.
    """
    from scipy.sparse.csgraph import dijkstra

    distances = np.empty((compiled.cities, _LANDMARKS), np.int32)
    in_largest = compiled.components == np.bincount(compiled.components).argmax()
    landmark = in_largest.argmax()
    for column in range(_LANDMARKS):
        cars = dijkstra(compiled.matrix, indices=[int(landmark)])[0]
        distances[:, column] = np.nan_to_num(cars, posinf=UNREACHABLE)
        landmark = (distances[:, : column + 1].min(axis=1) * in_largest).argmax()
    return distances
