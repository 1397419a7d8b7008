"""Guessing the opponents' tickets from their routes.

It uses only the arithmetic that IEEE 754 fixes, so that games are the same on every machine.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, MAX_SEATS
from fastttr._game.entries import graph_of
from fastttr._game.layout import (
    CITY_SLOTS,
    TICKET_SLOTS,
    UNSEEN,
    BoardRecord,
    TableRecord,
    ViewRecord,
    board_in,
    view_in,
)
from fastttr._graph.dijkstra import EVERY_CITY, new_search, search_from
from fastttr._graph.forests import fill_byte_distances
from fastttr._graph.twins import NO_TWIN, blocking_twin
from fastttr._graph.weights import CLOSED
from fastttr._runtime.compiler import allocating, hot, inner, kernel, separate
from fastttr._runtime.lanes import new_cells
from fastttr._runtime.vectors import CUT_OFF, LANES

WEIGHTS = {
    "share laid": (3.96, 1.45),
    "share laid, squared": (-2.71, -4.89),
    "done": (-1.41, 3.24),
    "directness": (3.13, 0.68),
    "out of reach": (3.28, 0.46),
    "cars left": (-4.55, -5.40),
    "ends reached": (0.38, 2.95),
    "both ends reached": (-0.14, -1.85),
    "dead ends": (0.74, 0.04),
    "dead ends explained": (0.11, 1.89),
    "far end": (-2.35, -3.13),
    "routes on the way": (1.13, 6.51),
    "way covered": (-3.80, -0.07),
    "stations on the way": (-0.26, 0.05),
    "points": (5.33, 0.43),
    "long": (0.64, 1.32),
}
"""Each clue's weight with no cars laid, and with all, as bench/fit_guess.py prints them."""
_WEIGHTS = np.array(list(WEIGHTS.values()))
CLUES = len(WEIGHTS)
LAID, LAID_SQUARED, DONE, DIRECT, OUT_OF_REACH, CARS_LEFT = range(6)
ENDS, BOTH_ENDS, DEAD_ENDS, EXPLAINED, FAR_END = range(6, 11)
ON_THE_WAY, COVERED, STATIONS, POINTS, LONG = range(11, CLUES)

_SMALL_DETOUR = 2.0
"""Cars. A route that takes a ticket this far out of its way counts for half."""
NO_WAY = 10_000
"""Beyond any path, and twice this still fits 16 bits."""
ROUNDS = 40
"""Of fitting the odds to the sizes of the hands."""
_SQUARINGS = 10
_STRONGEST = 20.0
_TINY = 1e-9


@kernel
def guess_tickets(board: Ints, view: Ints, odds: NDArray[Any]) -> None:
    """`ticket_odds`, from Python."""
    ticket_odds(board_in(board), view_in(view), odds, ROUNDS)


@separate
@allocating
def ticket_odds(board: BoardRecord, view: ViewRecord, odds: NDArray[Any], rounds: int) -> None:
    """Fill odds[seat, ticket] with the chance that an opponent holds a ticket, from 0 to 1."""
    table, plain = view.table, plain_distances(board)
    clues, appeal = np.empty((TICKET_SLOTS, CLUES)), np.zeros((MAX_SEATS, TICKET_SLOTS))
    regular, long = unseen_tickets(board, view, False), unseen_tickets(board, view, True)
    for seat in range(board.players):
        if seat != view.mine.seat and table.ticket_counts[seat]:
            read_clues(board, table, seat, plain, clues)
            progress = 1 - table.trains[seat] / board.trains
            for ticket in regular:
                appeal[seat, ticket] = _appeal(clues[ticket], progress)
            for ticket in long:
                appeal[seat, ticket] = _appeal(clues[ticket], progress)
    for seat in range(MAX_SEATS):
        for ticket in range(TICKET_SLOTS):
            odds[seat, ticket] = 0
    for _ in range(rounds):
        _share_out(board, appeal, odds)
        for seat in range(board.players):
            held = float(table.ticket_counts[seat])
            long_held = _long_held(board, table, seat, odds[seat], regular, long)
            _aim_at(long_held, odds[seat], long, appeal[seat])
            _aim_at(held - long_held, odds[seat], regular, appeal[seat])


@inner
def _long_held(
    board: BoardRecord, table: TableRecord, seat: int, odds: NDArray[Any], regular: Ints, long: Ints
) -> float:
    """How many of a seat's tickets should be long ones. With two piles, everybody knows."""
    if board.mixed_tickets:
        return float(table.long_counts[seat])
    held = float(table.ticket_counts[seat])
    most = min(board.first_long_tickets, board.most_long_kept, table.opening_kept[seat])
    long_held = max(min(_total(odds, long), most), held - len(regular))
    # Where the long tickets are within their limit, they grow or shrink with the others.
    growth = held / (_total(odds, long) + _total(odds, regular) + _TINY)
    return float(min(long_held * growth, most))


@inner
def _appeal(clues: NDArray[Any], progress: float) -> float:
    """The logistic model's odds. Each clue's weight slides from its first value to its last."""
    score = 0.0
    for clue in range(CLUES):
        score += clues[clue] * (_WEIGHTS[clue, 0] * (1 - progress) + _WEIGHTS[clue, 1] * progress)
    return odds_of(score)


@inner
def odds_of(score: float) -> float:
    power = 1 + max(-_STRONGEST, min(_STRONGEST, score)) / (1 << _SQUARINGS)
    for _ in range(_SQUARINGS):  # (1 + x/n)**n is close to exp(x).
        power *= power
    return power


@inner
def _share_out(board: BoardRecord, appeal: NDArray[Any], odds: NDArray[Any]) -> None:
    """A ticket is with one seat at most. Being with none has an appeal of 1."""
    for ticket in range(board.ticket_count):
        total = 1.0
        for seat in range(board.players):
            total += appeal[seat, ticket]
        for seat in range(board.players):
            odds[seat, ticket] = appeal[seat, ticket] / total


@inner
def _total(odds: NDArray[Any], tickets: Ints) -> float:
    total = 0.0
    for ticket in tickets:
        total += odds[ticket]
    return total


@inner
def _aim_at(count: float, odds: NDArray[Any], tickets: Ints, appeal: NDArray[Any]) -> None:
    """Scale the tickets' appeal, to bring the sum of their odds closer to `count`."""
    total = _total(odds, tickets)
    scale = (count + _TINY) / (total + _TINY)
    if 0 < count < len(tickets):  # Odds near 1 hardly move, so push the harder for them.
        scale *= min(2.0, (len(tickets) - total + _TINY) / (len(tickets) - count))
    for ticket in tickets:
        appeal[ticket] *= scale


@allocating
def unseen_tickets(board: BoardRecord, view: ViewRecord, long: bool) -> Ints:
    """The long tickets, or the others, of which a seat does not know where they are."""
    mine, unseen = view.mine, np.empty(TICKET_SLOTS, np.int8)
    for ticket in range(board.ticket_count):
        unseen[ticket] = mine.ticket_places[ticket] == UNSEEN
    for i in range(view.table.ticket_counts[mine.seat]):
        unseen[mine.tickets[i]] = False
    for i in range(view.table.offer_sizes[mine.seat]):
        unseen[mine.offer[i]] = False
    count = 0
    for ticket in range(board.ticket_count):
        if unseen[ticket] and board.ticket_is_long[ticket] == long:
            unseen[count] = ticket
            count += 1
    return unseen[:count]


# The distances between all cities, for whatever reasons about every ticket.


@allocating
def all_distances(board: BoardRecord, costs: Ints) -> Ints:
    """int16[cities, cities], from a cost for each route that is at most its cars, or CLOSED."""
    distances = np.empty((board.city_count, CITY_SLOTS), np.int16)
    _fill_distances(board, costs, distances)
    return distances


@hot
@separate
@allocating
def _fill_distances(board: BoardRecord, costs: Ints, distances: Ints) -> None:
    graph, count = graph_of(board), board.city_count
    # A path that does not fit a byte then takes more trains than a player has.
    if count <= LANES and board.trains < CUT_OFF:
        cells = new_cells(count * LANES)
        fill_byte_distances(graph, costs, cells)
        for start in range(count):
            row, wide = cells[start * LANES :], distances[start]
            for end in range(LANES):
                wide[end] = NO_WAY if row[end] == CUT_OFF else row[end]
        return
    search = new_search(graph)
    for start in range(count):
        search_from(graph, costs, start, EVERY_CITY, search)
        for end in range(count):
            distances[start, end] = min(search.distance[end], NO_WAY)


# What a seat's routes and stations say about each ticket, as numbers that suit any board.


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
