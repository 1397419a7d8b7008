"""Final scoring: routes, tickets with the stations' best borrowing, bonuses and places."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE
from fastttr._board.graph import Graph
from fastttr._board.rules import TIE_BREAKS, Rules
from fastttr._kernels.dijkstra import NO_ROUTE, across
from fastttr._rules.longest import longest_path
from fastttr._rules.network import Network, new_network
from fastttr._runtime.compiler import allocating, inner, kernel
from fastttr._runtime.halting import halted

SCORE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "routes",
            "tickets",
            "tickets_held",
            "tickets_completed",
            "stations_built",
            "station_points",
            "longest_path",
            "has_longest_path",
            "longest_path_bonus",
            "most_tickets_bonus",
            "total",
            "place",
        )
    ]
)
BONUSES = np.dtype(
    [
        ("stations", np.int64),
        ("station_points", np.int64),
        ("longest_path", np.int64),
        ("most_tickets", np.int64),
        ("tie_breaks", np.int64, len(TIE_BREAKS)),
    ]
)
_MOST_TICKETS, _FEWEST_STATIONS, _LONGEST_PATH = range(len(TIE_BREAKS))
_NO_TIE_BREAK = -1
_MAX_STATIONS = 5
_QUICK_CHOICES = 500
"""This many ways for a seat's stations to borrow are tried even if scoring is halted."""


class Scoring(NamedTuple):
    """What a board's pieces are worth."""

    graph: Graph
    route_points: Ints
    ends: Ints
    ticket_points: Ints
    bonuses: NDArray[Any]
    """One BONUSES record."""


class Tally(NamedTuple):
    """The working memory of scoring. `completed` and `borrowed` are part of the result."""

    completed: Ints
    """For each held ticket, whether it is complete."""
    borrowed: Ints
    """For each city with a station, the route that it borrows, or NO_ROUTE."""
    network: Network
    group: Ints
    routes: Ints
    tickets: Ints
    stations: Ints
    """Rows of one entry for each of a player's stations."""


_CITY, _ARC, _JOINED, _INTO = range(4)


def bonuses_of(rules: Rules) -> NDArray[Any]:
    order = [TIE_BREAKS.index(name) for name in rules.tie_breaks]
    order += [_NO_TIE_BREAK] * (len(TIE_BREAKS) - len(order))
    values = (
        rules.stations,
        rules.station_points,
        rules.longest_path_bonus,
        rules.most_tickets_bonus,
    )
    return np.array([(*values, order)], BONUSES)


@allocating
def new_tally(graph: Graph, tickets: int) -> Tally:
    rows = np.empty((5, max(len(graph.first_arc), len(graph.routes), tickets) + 1), np.int64)
    stations = np.empty((_INTO + 1, _MAX_STATIONS), np.int64)
    return Tally(rows[0], rows[1], new_network(graph), rows[2], rows[3], rows[4], stations)


@kernel
def score_position(
    scoring: Scoring,
    owners: Ints,
    ticket_owners: Ints,
    station_owners: Ints,
    scores: NDArray[Any],
    halt: Ints,
) -> tuple[bool, Ints, Ints]:
    """`score_table` for callers in Python. Also returns the tally's `completed` and `borrowed`."""
    tally = new_tally(scoring.graph, len(ticket_owners))
    is_exact = score_table(scoring, owners, ticket_owners, station_owners, scores, tally, halt)
    return is_exact, tally.completed, tally.borrowed


@inner
def score_table(
    scoring: Scoring,
    owners: Ints,
    ticket_owners: Ints,
    station_owners: Ints,
    scores: NDArray[Any],
    tally: Tally,
    halt: Ints,
) -> bool:
    """Fill one SCORE record for each seat. No seat may have more than five stations.

    False if a search was halted: the scores then rest on the best that it had found.
    """
    is_exact = True
    for seat in range(len(scores)):
        score = scores[seat]
        routes = tally.routes[: gather(owners, seat, tally.routes)]
        tickets = tally.tickets[: gather(ticket_owners, seat, tally.tickets)]
        score.routes = 0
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
    _award_bonuses(scoring.bonuses, scores)
    for seat in range(len(scores)):
        scores[seat].place = 1
        for other in range(len(scores)):
            scores[seat].place += _beats(scoring.bonuses, scores[other], scores[seat])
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
        ticket = tickets[i]
        a = _joined_group(scoring.ends[ticket, 0], built, tally)
        done = a == _joined_group(scoring.ends[ticket, 1], built, tally)
        tally.completed[ticket] = done
        points += scoring.ticket_points[ticket] * (2 * done - 1)
        completed += done
    return points, completed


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
    best = (-(1 << 62), 0)
    more, tried = built > 0, 0
    while more and (tried < _QUICK_CHOICES or not halted(halt)):
        tried += 1
        for i in range(built):
            idle = arcs[i] < graph.first_arc[cities[i]]
            _borrow(i, cities[i] if idle else graph.arcs[arcs[i]].city, tally)
        result = _score_tickets(scoring, tickets, built, tally)
        if result > best:
            best = result
            for i in range(built):
                idle = arcs[i] < graph.first_arc[cities[i]]
                tally.borrowed[cities[i]] = NO_ROUTE if idle else graph.arcs[arcs[i]].route
        more = _next_choice(graph, owners, seat, cities[:built], arcs)
    for i in range(built):
        route = tally.borrowed[cities[i]]
        _borrow(i, cities[i] if route == NO_ROUTE else across(graph, route, cities[i]), tally)
    return built, not more


@inner
def _next_choice(graph: Graph, owners: Ints, seat: int, cities: Ints, arcs: Ints) -> bool:
    """Step like an odometer over each station's opposing routes. False after the last choice."""
    for i in range(len(cities)):
        for arc in range(arcs[i] + 1, graph.first_arc[cities[i] + 1]):
            owner = owners[graph.arcs[arc].route]
            if owner != FREE and owner != seat:
                arcs[i] = arc
                return True
        arcs[i] = graph.first_arc[cities[i]] - 1
    return False


@inner
def _award_bonuses(bonuses: NDArray[Any], scores: NDArray[Any]) -> None:
    """Every tied player gets a bonus in full; nobody gets one for nothing."""
    bonus = bonuses[0]
    longest = most = 1
    for seat in range(len(scores)):
        longest = max(longest, scores[seat].longest_path)
        most = max(most, scores[seat].tickets_completed)
    for seat in range(len(scores)):
        score = scores[seat]
        score.has_longest_path = score.longest_path == longest
        score.longest_path_bonus = bonus.longest_path * score.has_longest_path
        score.most_tickets_bonus = bonus.most_tickets * (score.tickets_completed == most)
        score.station_points = bonus.station_points * (bonus.stations - score.stations_built)
        extras = score.longest_path_bonus + score.most_tickets_bonus + score.station_points
        score.total = score.routes + score.tickets + extras


@inner
def _beats(bonuses: NDArray[Any], one: Any, other: Any) -> bool:
    lead = one.total - other.total
    for i in range(len(bonuses[0].tie_breaks)):
        rule = bonuses[0].tie_breaks[i]
        if lead == 0 and rule == _MOST_TICKETS:
            lead = one.tickets_completed - other.tickets_completed
        elif lead == 0 and rule == _FEWEST_STATIONS:
            lead = other.stations_built - one.stations_built
        elif lead == 0 and rule == _LONGEST_PATH:
            lead = one.has_longest_path - other.has_longest_path
    return bool(lead > 0)
