"""`generate_tickets`: a deck that has the right points, and uses its map evenly."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.compiled import weighted_matrix
from fastttr._board.constants import UNREACHABLE
from fastttr._board.names import City
from fastttr._board.pieces import Ticket
from fastttr._game.setup import checked_seed

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_PAIRS = 50_000
"""A map with more is sampled."""
_FEWEST_STARTS = 500
_MOST_LINKS = 100
"""No more of a path is traced, which bounds the memory."""
_CAR = 2**30
_TIE_BREAK = 2**14
"""A route weighs `_CAR` for each car and a random part below this, so that paths do not tie."""

NO_PAIR = -1
_CITY_WEIGHT = 4
"""Players see a city's name on a card, so a crowded city counts for more than a crowded route."""
_LEFT_OUT = 100
"""What it costs to leave a place without any ticket."""
_SWEEPS = 8

_MAX_COUNT = 2_000
Points: TypeAlias = tuple[int, int] | Mapping[int, int]

# The printed decks of USA, Europe and Germany have about these proportions.
_SHORTEST, _LONGEST_REGULAR, _SHORTEST_LONG = 0.2, 0.6, 0.75
_LONG_SHARE, _MIXED_LONG_SHARE = 0.13, 0.38
_FAR_APART = 0.95
"""_Pairs beyond this quantile all end in the same few corners of a map."""


def generate_tickets(
    board: Board,
    count: int = 30,
    seed: int = 0,
    *,
    points: Points | None = None,
    long: int | None = None,
    long_points: Points | None = None,
) -> Board:
    """The board with a new deck of tickets that uses its cities and routes evenly.

    Each ticket is worth the trains of its shortest path, and no two join the same places. A
    ticket may name a country, but has no choices. The board's own deck plays no part.

    Parameters
    ----------
    board : Board
        The map and its rules.
    count : int
        How many tickets, the long ones included. The most is 2,000.
    seed : int
        Another seed gives another deck.
    points : (int, int) or dict, optional
        The lowest and highest points of the regular tickets, which are spread evenly between them
        as far as the map allows. A dict gives the exact number of tickets for each value. By
        default they go up to half of a player's trains, or less on a small map, and the top of
        that range is left to any long tickets.
    long : int, optional
        How many of the tickets are long. By default there are some only if the rules deal them:
        enough for a full table, or 38% under `mixed_tickets`.
    long_points : (int, int) or dict, optional
        As `points`, for the long tickets. By default, the top quarter of the range.

    Returns
    -------
    Board
        Its regular tickets come first, and each kind is in order of points.

    Raises
    ------
    FastTTRError
        For a bad argument, or if the map has too few pairs of cities at the distances asked for.

    Examples
    --------
    >>> board = ttr.generate_tickets(ttr.load_board("usa"), count=5, points=(4, 20))
    >>> [ticket.points for ticket in board.tickets]
    [4, 8, 12, 16, 20]
    """
    trains = require_board(board).rules.trains
    count, chance = whole_number(count, "count", 1, _MAX_COUNT), chance_of(seed)
    points = _checked(points, "points", trains)
    long_points = _checked(long_points, "long_points", trains)
    long = _long_count(board, count, long, points, long_points)

    farthest = trains
    if points and (long_points or not long):
        farthest = max([*points, *(long_points or ())])
    pairs = pairs_of(board, farthest, count, chance)
    if len(pairs.cars) < count:
        raise _too_few(pairs, len(pairs.cars), f"at most {counted(farthest, 'car')}", count)

    usual, usual_long = _usual_ranges(pairs, trains, has_long=long > 0)
    piles = [
        ("points", count - long, points, usual),
        ("long_points", long, long_points, usual_long),
    ]
    left = Counter(pairs.cars.tolist())
    values = {}
    # What was asked for is served first, and a default makes do with the rest.
    for name, size, asked, default in sorted(piles, key=lambda pile: pile[2] is None):
        if isinstance(asked, Mapping):
            values[name] = _exact_values(pairs, left, size, asked, name)
        else:
            values[name] = _even_values(pairs, left, size, asked or default, asked is not None)
    if points is None and long_points is None:
        # On a tiny map the two defaults overlap, and the long tickets must still be the longest.
        slots = sorted(values["points"] + values["long_points"])
    else:
        slots = sorted(values["points"]) + sorted(values["long_points"])

    deck = EvenDeck(pairs, slots, chance)
    deck.fill()
    tickets = [pairs.ticket(pair, slot >= count - long) for slot, pair in enumerate(deck.chosen)]
    return board.replace(tickets=tickets)


def _checked(given: object, name: str, trains: int) -> Points | None:
    def worth(value: object) -> int:
        points = whole_number(value, f"a value in {name}", 1, UNREACHABLE - 1)
        if points > trains:
            raise FastTTRError(
                f"{name} asks for a ticket of {points:,} cars, and a player has "
                f"{counted(trains, 'train')}"
            )
        return points

    if given is None:
        return None
    if isinstance(given, Mapping) and given:
        what = f"a number of tickets in {name}"
        return {worth(value): whole_number(n, what, 0, _MAX_COUNT) for value, n in given.items()}
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise FastTTRError(
            f"{name} must be (lowest, highest) or a dict of points to tickets, not {quoted(given)}"
        )
    low, high = map(worth, given)
    if low > high:
        raise FastTTRError(f"{name} must give the lowest first, not {low} and then {high}")
    return low, high


def _long_count(
    board: Board, count: int, long: int | None, points: Points | None, long_points: Points | None
) -> int:
    rules = board.rules
    if long is not None:
        long = whole_number(long, "long", 0, count)
    if not (rules.first_long_tickets or rules.mixed_tickets):
        if long or long_points:
            raise FastTTRError(
                f"the rules of {quoted(board.name)} deal no long tickets; set the rule "
                "first_long_tickets or mixed_tickets"
            )
        return 0
    if long is not None:
        return long
    if isinstance(long_points, Mapping):
        return min(sum(long_points.values()), count)
    if isinstance(points, Mapping):
        return max(count - sum(points.values()), 0)
    if rules.mixed_tickets:
        return round(count * _MIXED_LONG_SHARE)
    # Enough for a full table, or for as many players as the deck can serve.
    players = min(rules.max_players, count // (rules.first_tickets + rules.first_long_tickets))
    return max(players * rules.first_long_tickets, round(count * _LONG_SHARE))


def _usual_ranges(
    pairs: _Pairs, trains: int, has_long: bool
) -> tuple[tuple[int, int], tuple[int, int]]:
    """For the regular tickets and the long ones. The longest takes half of a player's trains."""
    top = max(1, min(trains // 2, int(np.quantile(pairs.cars, _FAR_APART, method="higher"))))
    low = max(1, round(top * _SHORTEST))
    high = round(top * _LONGEST_REGULAR) if has_long else top
    return (low, high), (round(top * _SHORTEST_LONG), top)


def _exact_values(
    pairs: _Pairs, left: Counter[int], size: int, asked: Mapping[int, int], name: str
) -> list[int]:
    """The points of a pile's tickets. They are taken out of `left`, the free pairs by length."""
    if (total := sum(asked.values())) != size:
        raise FastTTRError(
            f"{name} lists {counted(total, 'ticket')}, but count and long leave room for {size:,}"
        )
    for value, wanted in asked.items():
        if left[value] < wanted:
            raise _too_few(pairs, left[value], counted(value, "car"), wanted)
    left.subtract(asked)
    return list(Counter(asked).elements())


def _even_values(
    pairs: _Pairs, left: Counter[int], size: int, span: tuple[int, int], is_strict: bool
) -> list[int]:
    """As `_exact_values`, at even steps. A value that has run out gives way to the nearest."""
    low, high = span
    lengths = np.array(sorted(n for n in left if low <= n <= high or not is_strict), np.int64)
    free = np.array([left[n] for n in lengths.tolist()], np.int64)
    if free.sum() < size:
        raise _too_few(pairs, int(free.sum()), f"{low} to {high} cars", size)
    if size > high - low + 1:  # Each value gets an equal share, the two ends included.
        targets = low + np.arange(size) * (high - low + 1) // size
    else:
        targets = np.linspace(low, high, size).round().astype(np.int64)
    values = []
    for target in targets.tolist():
        nearest = np.where(free > 0, np.abs(lengths - target), UNREACHABLE).argmin()
        free[nearest] -= 1
        values.append(int(lengths[nearest]))
    left.subtract(values)
    return values


def _too_few(pairs: _Pairs, found: int, distance: str, wanted: int) -> FastTTRError:
    where = "the map" if pairs.is_complete else "a sample of this large map"
    return FastTTRError(
        f"cannot make {counted(wanted, 'ticket')}: {where} has {counted(found, 'free pair')} of "
        f"cities with a shortest path of {distance}; ask for fewer tickets or other points"
    )


# The pairs of places that a ticket could join


class _Pairs(NamedTuple):
    """A link is two neighbouring cities, whether one route joins them or several."""

    places: list[City]
    ends: Ints
    """[pairs, 2] indexes into `places`, the lower first."""
    cars: Ints
    paths: csr_array[np.int64]
    """[pairs, links], with 1 for each link of the pair's path."""
    is_complete: bool
    """False if these are a sample of the map's pairs."""

    def ticket(self, pair: int, long: bool) -> Ticket:
        start, end = self.ends[pair]
        return Ticket(self.places[start], self.places[end], int(self.cars[pair]), long)


def chance_of(seed: int) -> RandomState:
    """NumPy promises that this generator's numbers stay the same in every release."""
    return RandomState(np.random.PCG64(int(checked_seed(seed))))


def pairs_of(board: Board, most_cars: int, tickets: int, chance: RandomState) -> _Pairs:
    """The pairs that are at most `most_cars` apart, or enough of them for that many tickets."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    # A ticket names a country, and never one of its border points.
    places = [city for city in board.cities if city not in board._places.country_of]
    places += board.countries
    members = [board._places.city_ids(place) for place in places]
    nearest = np.array([cities[0] for cities in members])
    countries = range(len(places) - len(board.countries), len(places))

    graph, city_count = board._compiled.graph, len(board.cities)
    weights = graph.routes["length"].astype(np.int64) * _CAR
    weights += chance.randint(_TIE_BREAK, size=len(weights), dtype=np.int64)
    matrix = weighted_matrix(graph, weights)
    links = np.unique(_link_keys(graph.routes["city_a"], graph.routes["city_b"], city_count))

    is_complete = len(places) * (len(places) - 1) // 2 <= _MOST_PAIRS
    starts = chance.permutation(len(places))[: max(_FEWEST_STARTS, tickets)]
    is_left = np.ones(len(places), np.bool_)
    ends, cars, steps = [], [], [np.empty((2, 0), np.int64)]
    found = 0
    for start in starts.tolist():
        weight, previous, _ = dijkstra(
            matrix,
            indices=members[start],
            min_only=True,
            return_predecessors=True,
            limit=(most_cars + 1) * _CAR - 1,
        )
        for country in countries:
            nearest[country] = members[country][weight[members[country]].argmin()]
        is_left[start] = False
        others = np.flatnonzero(is_left & np.isfinite(weight[nearest]))
        apart = weight[nearest[others]].astype(np.int64) // _CAR
        if not is_complete:
            kept = _of_every_length(apart, _MOST_PAIRS // len(starts), chance)
            others, apart = others[kept], apart[kept]
        ends.append(np.stack([np.minimum(others, start), np.maximum(others, start)], axis=1))
        cars.append(apart)
        steps += _trace(previous, nearest[others], found)
        found += len(others)

    rows, keys = np.concatenate(steps, axis=1)
    cells = np.ones(len(rows), np.int64), (rows, np.searchsorted(links, keys))
    paths = csr_array(cells, shape=(found, len(links)))
    return _Pairs(places, np.concatenate(ends), np.concatenate(cars), paths, is_complete)


def _link_keys(cities_a: Ints, cities_b: Ints, city_count: int) -> Ints:
    lower = np.minimum(cities_a, cities_b).astype(np.int64)
    keys: Ints = lower * city_count + np.maximum(cities_a, cities_b)
    return keys


def _of_every_length(cars: Ints, count: int, chance: RandomState) -> Ints:
    """The indexes of a sample in which rare lengths are as likely as common ones."""
    _, length, how_common = np.unique(cars, return_inverse=True, return_counts=True)
    return np.argsort(chance.random_sample(len(cars)) * how_common[length], kind="stable")[:count]


def _trace(previous: Ints, cities: Ints, first_row: int) -> list[Ints]:
    """Walk back from all the cities at once. Each step gives the pairs' rows and links' keys."""
    rows = first_row + np.arange(len(cities))
    steps: list[Ints] = []
    while len(rows) and len(steps) < _MOST_LINKS:
        before = previous[cities]
        steps.append(np.stack([rows, _link_keys(before, cities, len(previous))]))
        goes_on = previous[before] >= 0
        rows, cities = rows[goes_on], before[goes_on]
    return steps


class EvenDeck:
    """A slot for each ticket, with fixed points, and the pair that now fills it.

    It seeks the least variance in the tickets that end at each place, and that cross each link.
    """

    def __init__(self, pairs: _Pairs, points: Iterable[int], chance: RandomState) -> None:
        self._pairs, self._points, self._chance = pairs, list(points), chance
        self.chosen = [NO_PAIR] * len(self._points)
        self._is_taken = np.zeros(len(pairs.cars), np.bool_)
        self._at_place = np.zeros(len(pairs.places), np.int64)
        self._on_link = np.zeros(pairs.paths.shape[1], np.int64)
        self._worth = {n: np.flatnonzero(pairs.cars == n) for n in set(self._points)}
        self._paths = {n: pairs.paths[ids] for n, ids in self._worth.items()}

    def fill(self) -> None:
        """Fill every slot, and then choose each again in the light of the others."""
        for _ in range(_SWEEPS):
            for slot in self._chance.permutation(len(self.chosen)).tolist():
                self.choose(slot)

    def choose(self, slot: int, penalties: NDArray[Any] | None = None) -> None:
        """Give a slot the free pair that crowds the map least, counting a penalty for each pair."""
        points, former = self._points[slot], self.chosen[slot]
        self.put(slot, NO_PAIR)
        ids = self._worth[points]
        # One more on a count of n adds 2n + 1 to the sum of squares.
        link_costs = 2 * (self._on_link - self._on_link.mean()) + 1
        costs = self._paths[points] @ link_costs
        place_costs = 2 * _CITY_WEIGHT * self._at_place - _LEFT_OUT * (self._at_place == 0)
        costs += place_costs[self._pairs.ends[ids]].sum(axis=1)
        if penalties is not None:
            costs += penalties[ids]
        costs += self._chance.random_sample(len(ids))
        free = np.flatnonzero(~self._is_taken[ids])
        self.put(slot, int(ids[free[costs[free].argmin()]]) if len(free) else former)

    def put(self, slot: int, pair: int) -> None:
        for changed, step in ((self.chosen[slot], -1), (pair, 1)):
            if changed != NO_PAIR:
                self._is_taken[changed] = step > 0
                self._at_place[self._pairs.ends[changed]] += step
                self._on_link[self._links_of(changed)] += step
        self.chosen[slot] = pair

    def _links_of(self, pair: int) -> Ints:
        paths = self._pairs.paths
        return paths.indices[paths.indptr[pair] : paths.indptr[pair + 1]]
