"""Final scoring: routes, tickets with the stations' best borrowing, bonuses and places."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE
from fastttr._board.graph import Graph
from fastttr._kernels.dijkstra import NO_ROUTE, across
from fastttr._rules.bonuses import BONUS_NAMES
from fastttr._rules.longest import longest_path
from fastttr._rules.measures import (
    SCRATCH_ROWS,
    measure_mandala,
    measure_passengers,
    measure_places,
)
from fastttr._rules.network import Network, new_network
from fastttr._rules.worth import COLUMNS, Scoring
from fastttr._runtime.compiler import allocating, hot, inlined, inner, kernel, portable, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import pick
from fastttr._runtime.records import clear_record

_WIDTH, _BONUS_COUNT = len(COLUMNS), len(BONUS_NAMES)
_MAX_STATIONS = 5
_QUICK_CHOICES = 500
"""This many ways for a seat's stations to borrow are tried even if scoring is halted."""


class Tally(NamedTuple):
    """The working memory of scoring. `best_choice` and `borrowed` are part of the result."""

    best_choice: Ints
    """For each held ticket, the `extra` points of its best pair that is joined, or NOT_JOINED."""
    borrowed: Ints
    """For each city with a station, the route that it borrows, or NO_ROUTE."""
    network: Network
    group: Ints
    routes: Ints
    tickets: Ints
    at_stake: Ints
    stations: Ints
    """Rows of one entry for each of a player's stations."""
    scratch: Ints


NOT_JOINED = -1
_CITY, _ARC, _JOINED, _INTO = range(4)


@allocating
def new_tally(graph: Graph, tickets: int) -> Tally:
    rows = np.empty((6, max(len(graph.first_arc), len(graph.routes), tickets) + 1), np.int64)
    stations = np.empty((_INTO + 1, _MAX_STATIONS), np.int64)
    scratch = np.empty((SCRATCH_ROWS, len(graph.first_arc)), np.int64)
    return Tally(
        rows[0], rows[1], new_network(graph), rows[2], rows[3], rows[4], rows[5], stations, scratch
    )


@kernel
def score_position(
    scoring: Scoring,
    owners: Ints,
    ticket_owners: Ints,
    station_owners: Ints,
    passengers: Ints,
    scores: NDArray[Any],
    halt: Ints,
) -> tuple[bool, Ints, Ints]:
    """`score_table` for callers in Python. Also returns the tally's two results."""
    tally = new_tally(scoring.graph, len(ticket_owners))
    is_exact = score_table(
        scoring, owners, ticket_owners, station_owners, passengers, scores, tally, halt
    )
    return is_exact, tally.best_choice, tally.borrowed


@hot
@separate
@inner
def score_table(
    scoring: Scoring,
    owners: Ints,
    ticket_owners: Ints,
    station_owners: Ints,
    passengers: Ints,
    scores: NDArray[Any],
    tally: Tally,
    halt: Ints,
) -> bool:
    """Fill one SCORE record for each seat. No seat may have more than five stations.

    `passengers` is int8[seats, colours]. False if a search was halted: the scores then rest on the
    best that it had found.
    """
    is_exact = True
    for seat in range(len(scores)):
        score = scores[seat]
        routes = tally.routes[: gather(owners, seat, tally.routes)]
        tickets = tally.tickets[: gather(ticket_owners, seat, tally.tickets)]
        clear_record(score)
        for i in range(len(routes)):
            score.routes += scoring.route_points[routes[i]]
        cars, is_done = longest_path(scoring.graph, routes, tally.network, tally.group, halt)
        score.longest_path = cars
        is_exact &= is_done
        built = 0
        if scoring.bonuses[0].stations:
            built, is_done = _best_borrowing(
                scoring, owners, station_owners, seat, tickets, tally, halt
            )
            is_exact &= is_done
        score.stations_built, score.tickets_held = built, len(tickets)
        score.tickets, score.tickets_completed = _score_tickets(scoring, tickets, built, tally)
        if scoring.bonuses[0].has_rare_measures:
            measure_places(scoring, routes, tally.group, tally.scratch, score)
            ladder = scoring.bonuses[0].passenger_points
            measure_passengers(ladder[:], passengers, len(scores), seat, score)
            if scoring.bonuses[0].has_mandala:
                measure_mandala(scoring, owners, routes, tickets, tally.scratch, score)
    _rank(scoring.bonuses, scores)
    return is_exact


@inner
def gather(owners: Ints, seat: int, found: Ints) -> int:
    """List what a seat owns in `found`, and count it."""
    count = 0
    for item in range(len(owners)):
        found[count] = item
        count += owners[item] == seat
    return count


@inner
def _score_tickets(scoring: Scoring, tickets: Ints, built: int, tally: Tally) -> tuple[int, int]:
    """The net points and the number completed, with the stations' present borrowing."""
    points = completed = 0
    for i in range(len(tickets)):
        ticket, best = tickets[i], NOT_JOINED
        for k in range(scoring.choices.first[ticket], scoring.choices.first[ticket + 1]):
            pair = scoring.choices.pairs[k]
            a, b = (
                _joined_group(pair.city_a, built, tally),
                _joined_group(pair.city_b, built, tally),
            )
            best = max(best, pick(a == b, pair.extra, NOT_JOINED))
        tally.best_choice[ticket] = best
        points += ticket_score(scoring.ticket_points[ticket], best)
        completed += best != NOT_JOINED
    return points, completed


@portable
def ticket_score(points: int, best_choice: int) -> int:
    """A ticket scores its best choice that is joined, or else loses its lowest: its `points`."""
    return -points if best_choice == NOT_JOINED else points + best_choice


@inner
def _joined_group(city: int, stations: int, tally: Tally) -> int:
    """A city's group once the first few stations have each joined one group into another."""
    group: int = tally.group[city]
    for station in range(stations):
        if group == tally.stations[_JOINED, station]:
            group = tally.stations[_INTO, station]
    return group


@inner
def _borrow(station: int, far_end: int, tally: Tally) -> None:
    tally.stations[_JOINED, station] = _joined_group(far_end, station, tally)
    tally.stations[_INTO, station] = _joined_group(tally.stations[_CITY, station], station, tally)


@separate
@inner
def _best_borrowing(
    scoring: Scoring,
    owners: Ints,
    station_owners: Ints,
    seat: int,
    tickets: Ints,
    tally: Tally,
    halt: Ints,
) -> tuple[int, bool]:
    """Try every choice of one route for each station, and leave the best.

    Returns the number of stations, and False if it was halted.
    """
    graph = scoring.graph
    cities, arcs = tally.stations[_CITY], tally.stations[_ARC]
    built = 0
    for city in range(len(station_owners)):
        if station_owners[city] == seat:
            # The arc before a city's first stands for borrowing nothing.
            cities[built], arcs[built] = city, graph.first_arc[city] - 1
            built += 1
    at_stake = tally.at_stake[: _tickets_at_stake(scoring, owners, seat, built, tickets, tally)]
    best = (-(1 << 62), 0)
    more, tried = built > 0, 0
    while more and (tried < _QUICK_CHOICES or not halted(halt)):
        tried += 1
        for i in range(built):
            idle = arcs[i] < graph.first_arc[cities[i]]
            _borrow(i, cities[i] if idle else graph.arcs[arcs[i]].city, tally)
        result = _score_tickets(scoring, at_stake, built, tally)
        if result > best:
            best = result
            for i in range(built):
                idle = arcs[i] < graph.first_arc[cities[i]]
                tally.borrowed[cities[i]] = NO_ROUTE if idle else graph.arcs[arcs[i]].route
        more = len(at_stake) > 0 and _next_choice(graph, owners, seat, cities[:built], arcs)
    for i in range(built):
        route = tally.borrowed[cities[i]]
        _borrow(i, cities[i] if route == NO_ROUTE else across(graph, route, cities[i]), tally)
    return built, not more


@inner
def _tickets_at_stake(
    scoring: Scoring, owners: Ints, seat: int, built: int, tickets: Ints, tally: Tally
) -> int:
    """List in `at_stake` the tickets that some borrowing might change, and count them."""
    graph, group, is_in_reach = scoring.graph, tally.group, tally.scratch[0]
    for city in range(len(graph.first_arc) - 1):
        is_in_reach[city] = 0
    for station in range(built):
        city = tally.stations[_CITY, station]
        for k in range(graph.first_arc[city], graph.first_arc[city + 1]):
            if _can_lend(owners[graph.arcs[k].route], seat):
                is_in_reach[group[city]] = is_in_reach[group[graph.arcs[k].city]] = 1
    count = 0
    for i in range(len(tickets)):
        may_change = 0
        for k in range(scoring.choices.first[tickets[i]], scoring.choices.first[tickets[i] + 1]):
            a, b = group[scoring.choices.pairs[k].city_a], group[scoring.choices.pairs[k].city_b]
            may_change |= is_in_reach[a] & is_in_reach[b] & (a != b)
        tally.at_stake[count] = tickets[i]
        count += may_change
    return count


@inlined
def _can_lend(owner: int, seat: int) -> bool:
    return (owner != FREE) & (owner != seat)


@inner
def _next_choice(graph: Graph, owners: Ints, seat: int, cities: Ints, arcs: Ints) -> bool:
    """Step like an odometer over each station's opposing routes. False after the last choice."""
    for i in range(len(cities)):
        for arc in range(arcs[i] + 1, graph.first_arc[cities[i] + 1]):
            if _can_lend(owners[graph.arcs[arc].route], seat):
                arcs[i] = arc
                return True
        arcs[i] = graph.first_arc[cities[i]] - 1
    return False


@inner
def _rank(bonuses: NDArray[Any], scores: NDArray[Any]) -> None:
    """Fill in the bonuses, the totals and the places, from the measures."""
    numbers = scores.view(np.int64)
    for seat in range(len(scores)):
        scores[seat].total = scores[seat].routes + scores[seat].tickets
        for bonus in range(_BONUS_COUNT):
            points = _awarded(bonuses[0].awards[bonus], numbers, seat)
            numbers[seat * _WIDTH + bonus] = points
            scores[seat].total += points
    for seat in range(len(scores)):
        scores[seat].place = 1
        for other in range(len(scores)):
            lead = scores[other].total - scores[seat].total
            if lead == 0 and other != seat:
                lead = _break_tie(bonuses[0].tie_breaks, numbers, other, seat)
            scores[seat].place += lead > 0


@inlined
def _awarded(award: Any, numbers: Ints, seat: int) -> int:
    amount = numbers[seat * _WIDTH + award.measure]
    if award.to_leaders:
        most = 1
        for place in range(award.measure, len(numbers), _WIDTH):
            most = max(most, numbers[place])
        amount = 1 if amount == most else 0
    return int(award.start + award.points * amount)


@inner
def _break_tie(tie_breaks: NDArray[Any], numbers: Ints, one: int, other: int) -> int:
    """One seat's lead over the other, by the first tie-break that separates them."""
    for i in range(len(tie_breaks)):
        lead = _awarded(tie_breaks[i], numbers, one) - _awarded(tie_breaks[i], numbers, other)
        if lead != 0:
            return lead
    return 0
