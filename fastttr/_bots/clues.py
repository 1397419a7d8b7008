"""What a seat's routes and stations say about each ticket, as numbers that suit any board."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE
from fastttr._bots.distances import NO_WAY, all_distances
from fastttr._game.layout import CITY_SLOTS, BoardRecord, TableRecord
from fastttr._kernels.twins import NO_TWIN, blocking_twin
from fastttr._kernels.weights import CLOSED
from fastttr._runtime.compiler import allocating, inner

CLUE_NAMES = (
    *("share laid", "share laid, squared", "done", "directness", "out of reach", "cars left"),
    *("ends reached", "both ends reached", "dead ends", "dead ends explained", "far end"),
    *("routes on the way", "way covered", "stations on the way", "points", "long"),
)
CLUES = len(CLUE_NAMES)
LAID, LAID_SQUARED, DONE, DIRECT, OUT_OF_REACH, CARS_LEFT = range(6)
ENDS, BOTH_ENDS, DEAD_ENDS, EXPLAINED, FAR_END = range(6, 11)
ON_THE_WAY, COVERED, STATIONS, POINTS, LONG = range(11, CLUES)

_SMALL_DETOUR = 2.0
"""Cars. A route that takes a ticket this far out of its way counts for half."""


@allocating
def plain_distances(board: BoardRecord) -> Ints:
    """Cars between all cities, on the empty board."""
    return all_distances(board, board.cars[: board.route_count].astype(np.int64))


@allocating
def read_clues(
    board: BoardRecord, table: TableRecord, seat: int, plain: Ints, clues: NDArray[Any]
) -> None:
    """Fill clues[ticket, clue] for one seat."""
    to_lay, laid = np.empty(board.route_count, np.int64), np.empty(board.route_count, np.int64)
    degrees, dead_end_tickets = np.empty(CITY_SLOTS, np.int16), np.empty(CITY_SLOTS, np.int16)
    price_routes(board, table, seat, to_lay, laid, degrees)
    left, along = all_distances(board, to_lay), all_distances(board, laid)
    ends = np.empty((board.ticket_count, 2), np.int64)
    for ticket in range(board.ticket_count):
        pair = nearest_pair(board, ticket, left)
        ends[ticket, 0], ends[ticket, 1] = pair.city_a, pair.city_b
        _path_clues(board, ends[ticket], table.trains[seat], plain, left, along, clues[ticket])
        points = board.ticket_points[ticket] + pair.extra
        clues[ticket, POINTS] = max(0.0, min(1.0, points / board.trains))
        clues[ticket, LONG] = board.ticket_is_long[ticket]
    _end_clues(board, ends, left, degrees, dead_end_tickets, clues)
    _way_clues(board, table, seat, ends, plain, clues)


@inner
def nearest_pair(board: BoardRecord, ticket: int, left: Ints) -> Any:
    """A ticket is judged by its pair with the fewest cars `left`; of equals, the most valuable."""
    best = board.pairs[board.first_pair[ticket]]
    for i in range(board.first_pair[ticket] + 1, board.first_pair[ticket + 1]):
        pair = board.pairs[i]
        nearer_by = left[best.city_a, best.city_b] - left[pair.city_a, pair.city_b]
        if nearer_by > 0 or (nearer_by == 0 and pair.extra > best.extra):
            best = pair
    return best


@inner
def price_routes(
    board: BoardRecord, table: TableRecord, seat: int, to_lay: Ints, laid: Ints, degrees: Ints
) -> None:
    """A station counts as lending every route of its city, as nobody knows which it will use."""
    for city in range(board.city_count):
        degrees[city] = 0
    for i in range(board.route_count):
        route, owner = board.routes[i], table.owners[i]
        lent = table.station_owners[route.city_a] == seat
        lent |= table.station_owners[route.city_b] == seat
        blocker = blocking_twin(board.routes, table.owners, i, seat, board.closes_twins)
        closed = owner != FREE or blocker != NO_TWIN
        usable = owner == seat or (lent and owner != FREE)
        to_lay[i] = 0 if usable else CLOSED if closed else route.length
        laid[i] = route.length if usable else CLOSED
        degrees[route.city_a] += owner == seat
        degrees[route.city_b] += owner == seat


@inner
def _path_clues(
    board: BoardRecord,
    ends: Ints,
    trains: int,
    plain: Ints,
    left: Ints,
    along: Ints,
    row: NDArray[Any],
) -> None:
    a, b = ends[0], ends[1]
    whole = max(1, plain[a, b])
    row[LAID] = max(0.0, 1 - left[a, b] / whole)
    row[LAID_SQUARED] = row[LAID] * row[LAID]
    row[DONE] = left[a, b] == 0
    row[DIRECT] = whole / max(1, along[a, b]) if row[DONE] else 0.0
    row[OUT_OF_REACH] = left[a, b] > trains
    row[CARS_LEFT] = min(1.0, left[a, b] / (trains + 1))


@inner
def _end_clues(
    board: BoardRecord, ends: Ints, left: Ints, degrees: Ints, rivals: Ints, clues: NDArray[Any]
) -> None:
    """A dead end says most about a ticket if few other tickets could explain it."""
    for city in range(board.city_count):
        rivals[city] = 0
    for ticket in range(board.ticket_count):
        for end in range(2):
            rivals[ends[ticket, end]] += clues[ticket, LAID] > 0.5
    for ticket in range(board.ticket_count):
        row = clues[ticket]
        row[ENDS] = row[DEAD_ENDS] = row[EXPLAINED] = row[FAR_END] = 0
        for end in range(2):
            city, gap = ends[ticket, end], NO_WAY
            for other in range(board.city_count):
                gap = min(gap, left[city, other] if degrees[other] else NO_WAY)
            row[FAR_END] = max(row[FAR_END], gap / (gap + board.trains / 8))
            row[ENDS] += degrees[city] > 0
            row[DEAD_ENDS] += degrees[city] == 1
            if degrees[city] == 1 and row[LAID] > 0.5:
                row[EXPLAINED] += 1 / rivals[city]
        row[BOTH_ENDS] = row[ENDS] == 2


@inner
def _way_clues(
    board: BoardRecord, table: TableRecord, seat: int, ends: Ints, plain: Ints, clues: NDArray[Any]
) -> None:
    """How much of what the seat has built lies on, or near, each ticket's shortest paths."""
    for ticket in range(board.ticket_count):
        a, b = ends[ticket, 0], ends[ticket, 1]
        cars, stations = 0.0, 0.0
        for i in range(board.route_count):
            if table.owners[i] == seat:
                route = board.routes[i]
                onward = plain[a, route.city_a] + plain[b, route.city_b]
                back = plain[a, route.city_b] + plain[b, route.city_a]
                cars += route.length * nearness(min(onward, back) + route.length - plain[a, b])
        for city in range(board.city_count):
            if table.station_owners[city] == seat:
                stations += nearness(plain[a, city] + plain[b, city] - plain[a, b])
        clues[ticket, ON_THE_WAY] = cars / max(1, board.trains - table.trains[seat])
        clues[ticket, COVERED] = min(1.5, cars / max(1, plain[a, b]))
        clues[ticket, STATIONS] = stations


@inner
def nearness(detour: int) -> float:
    return 1 / (1 + (detour / _SMALL_DETOUR) * (detour / _SMALL_DETOUR))
