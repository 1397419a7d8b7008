"""Drawing whole hands of tickets for the opponents, so that each explains what its seat has built.

The guess rates each ticket alone. Here a ticket also counts for the routes and dead ends that the
rest of its hand leaves unexplained. Like the guess, this uses only arithmetic that IEEE 754 fixes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, MAX_SEATS
from fastttr._game.guess import (
    CLUES,
    all_distances,
    nearest_pair,
    odds_of,
    plain_distances,
    price_routes,
    read_clues,
)
from fastttr._game.layout import CITY_SLOTS, TICKET_SLOTS, BoardRecord, TableRecord, ViewRecord
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import allocating, inner, separate
from fastttr._runtime.intrinsics import Mask, bit, bit_count
from fastttr._runtime.records import Record, dtype_of, field

WEIGHTS = {
    "share laid": (1.20, 1.62, 0.84),
    "share laid, squared": (-0.46, -1.96, -0.77),
    "done": (-2.21, 1.36, -0.11),
    "directness": (2.93, 0.39, 0.42),
    "out of reach": (1.92, 0.84, 0.43),
    "cars left": (-0.08, -4.42, 1.35),
    "ends reached": (0.81, 2.16, 0.00),
    "both ends reached": (-0.62, -0.88, 0.06),
    "dead ends": (-0.49, -0.41, 0.36),
    "dead ends explained": (-0.02, 0.14, -0.21),
    "far end": (-2.48, -3.18, -0.07),
    "routes on the way": (0.80, 5.47, -0.81),
    "way covered": (-2.37, -0.87, -0.06),
    "stations on the way": (0.08, 0.68, 0.12),
    "points": (1.41, -1.83, 0.77),
    "long": (1.54, 1.30, -1.84),
    "routes newly explained": (1.49, 0.44, 0.22),
    "dead ends newly explained": (1.11, 1.20, 0.27),
}
"""The guess's clues, and two for a hand. A weight has a part for each of the seat's `stages`.

bench/fit_guess.py prints them.
"""
_WEIGHTS = np.array(list(WEIGHTS.values()))
_NEW_ROUTES, _NEW_DEAD_ENDS = CLUES, CLUES + 1
_MASK_BITS = 64
"""Of a seat's routes, only this many are evidence of a whole hand."""
_SWEEPS = 4
"""How often each ticket is drawn again. More change the hands' scores by under a point."""
_GRAIN = 1 << 30


class EvidenceRecord(Record):
    """What one seat has built says about each ticket. A mask has a bit for each of its routes."""

    appeal: NDArray[Any] = field(np.float64, TICKET_SLOTS)
    on_the_way: Ints = field(np.uint64, TICKET_SLOTS)
    dead_ends: Ints = field(np.uint64, TICKET_SLOTS)  # The routes that stop at the ticket's ends.
    # What the appeal is multiplied by, if the ticket alone explains so many of them.
    for_routes: NDArray[Any] = field(np.float64, _MASK_BITS + 1)
    for_dead_ends: NDArray[Any] = field(np.float64, 3)


EVIDENCE = dtype_of(EvidenceRecord)


@allocating
def evidence_in(board: BoardRecord, view: ViewRecord) -> NDArray[Any]:
    evidence = np.empty(MAX_SEATS, EVIDENCE)
    read_evidence(board, view, evidence)
    return evidence


@separate
@allocating
def read_evidence(board: BoardRecord, view: ViewRecord, evidence: NDArray[Any]) -> None:
    """Fill EVIDENCE[seats] for the opponents who hold tickets. It serves every deal of a view."""
    table, plain = view.table, plain_distances(board)
    clues, weights = np.empty((board.ticket_count, CLUES)), np.empty(len(_WEIGHTS))
    for seat in range(board.players):
        if seat == view.mine.seat or not table.ticket_counts[seat]:
            continue
        early, late, drawn = stages(board, table, seat)
        for i in range(len(weights)):
            weights[i] = _WEIGHTS[i, 0] * early + _WEIGHTS[i, 1] * late + _WEIGHTS[i, 2] * drawn
        read_clues(board, table, seat, plain, clues)
        for ticket in range(board.ticket_count):
            score = 0.0
            for clue in range(CLUES):
                score += clues[ticket, clue] * weights[clue]
            evidence[seat].appeal[ticket] = odds_of(score)
        mark_routes(board, table, seat, evidence[seat])
        _fill_powers(odds_of(weights[_NEW_ROUTES]), evidence[seat].for_routes[:])
        _fill_powers(odds_of(weights[_NEW_DEAD_ENDS]), evidence[seat].for_dead_ends[:])


@inner
def stages(board: BoardRecord, table: TableRecord, seat: int) -> tuple[float, float, float]:
    """The shares of a seat's trains that are left and laid, and of its tickets drawn in play."""
    left = table.trains[seat] / board.trains
    return left, 1 - left, 1 - table.opening_kept[seat] / max(1, table.ticket_counts[seat])


@allocating
def mark_routes(board: BoardRecord, table: TableRecord, seat: int, found: EvidenceRecord) -> None:
    """A ticket's way is any shortest path, where the routes that the seat can use count half."""
    costs, laid = np.empty(board.route_count, np.int64), np.empty(board.route_count, np.int64)
    degrees, own, count = np.empty(CITY_SLOTS, np.int16), np.empty(_MASK_BITS, np.int64), 0
    price_routes(board, table, seat, costs, laid, degrees)
    for i in range(board.route_count):
        if costs[i] == 0:
            costs[i] = (laid[i] + 1) // 2
        if table.owners[i] == seat and count < _MASK_BITS:
            own[count], count = i, count + 1
    far = all_distances(board, costs)
    for ticket in range(board.ticket_count):
        pair = nearest_pair(board, ticket, far)
        a, b = pair.city_a, pair.city_b
        found.on_the_way[ticket] = found.dead_ends[ticket] = 0
        for place in range(count):
            u, v = board.routes[own[place]].city_a, board.routes[own[place]].city_b
            if min(far[a, u] + far[b, v], far[a, v] + far[b, u]) + costs[own[place]] == far[a, b]:
                found.on_the_way[ticket] |= bit(place)
            if (degrees[u] == 1 and u in (a, b)) or (degrees[v] == 1 and v in (a, b)):
                found.dead_ends[ticket] |= bit(place)


@inner
def _fill_powers(base: float, powers: NDArray[Any]) -> None:
    powers[0] = 1
    for i in range(1, len(powers)):
        powers[i] = powers[i - 1] * base


@allocating
def fit_hands(
    board: BoardRecord,
    table: TableRecord,
    evidence: NDArray[Any],
    tickets: Ints,
    holders: Ints,
    spare: Ints,
    stream: Ints,
) -> None:
    """Reorder the unseen `tickets`, whose places have `holders`, by Gibbs sampling.

    `spare` counts the regular and the long ones that are out of the game, and may come into a hand.
    """
    reach = np.empty(len(tickets))
    for _ in range(_SWEEPS):
        for place in range(len(tickets)):
            if holders[place] == FREE:
                continue
            _weigh_exchanges(board, table, evidence, tickets, holders, spare, place, reach)
            point, other = reach[-1] * (below(stream, _GRAIN) + 0.5) / _GRAIN, 0
            while other < len(tickets) - 1 and reach[other] < point:
                other += 1
            spare[board.ticket_is_long[tickets[place]]] += 1
            spare[board.ticket_is_long[tickets[other]]] -= 1
            tickets[place], tickets[other] = tickets[other], tickets[place]


@inner
def _weigh_exchanges(
    board: BoardRecord,
    table: TableRecord,
    evidence: NDArray[Any],
    tickets: Ints,
    holders: Ints,
    spare: Ints,
    place: int,
    reach: NDArray[Any],
) -> None:
    """Fill `reach` with the running total of how well each ticket would do in this place."""
    seat, given_up = holders[place], tickets[place]
    found, was_long, long_held = evidence[seat], board.ticket_is_long[given_up], 0
    ways: Mask = np.uint64(0)
    ends: Mask = np.uint64(0)
    for i in range(len(tickets)):
        if holders[i] == seat and i != place:
            ways |= found.on_the_way[tickets[i]]
            ends |= found.dead_ends[tickets[i]]
            long_held += board.ticket_is_long[tickets[i]]
    fewest, most = long_limits(board, table, seat)
    may_change_kind = spare[1 - was_long] > 0 and fewest <= long_held + 1 - was_long <= most
    total = 0.0
    for i in range(len(tickets)):
        ticket, holder = tickets[i], holders[i]
        is_alike = board.ticket_is_long[ticket] == was_long
        if i == place or (holder != seat and (is_alike or (may_change_kind and holder == FREE))):
            weight = found.appeal[ticket]
            weight *= found.for_routes[bit_count(found.on_the_way[ticket] & ~ways)]
            weight *= found.for_dead_ends[bit_count(found.dead_ends[ticket] & ~ends)]
            if holder != FREE:
                weight *= evidence[holder].appeal[given_up] / evidence[holder].appeal[ticket]
            total += weight
        reach[i] = total


@inner
def long_limits(board: BoardRecord, table: TableRecord, seat: int) -> tuple[int, int]:
    """The fewest and the most long tickets that a seat can hold."""
    if board.mixed_tickets:
        return int(table.long_counts[seat]), int(table.long_counts[seat])
    kept = int(table.opening_kept[seat])
    most = min(kept, board.first_long_tickets, board.most_long_kept)
    return max(0, kept - board.first_tickets), most
