"""Final scoring: routes, tickets with the stations' best borrowing, bonuses and places."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE
from fastttr._board.rules import MAX_LADDER
from fastttr._graph.dijkstra import NO_ROUTE, across
from fastttr._graph.weights import label_groups
from fastttr._rules import hooks
from fastttr._rules.hooks import LEARNED, RULE_COUNT, SHOWS_ROUTES, held_in, plays_by
from fastttr._rules.longest import Network, longest_path, new_network
from fastttr._rules.worth import AWARD_COUNT, COLUMNS, NO_CITY, Scoring
from fastttr._runtime.compiler import allocating, hot, inlined, inner, kernel, portable, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import pick
from fastttr._runtime.records import clear_record
from fastttr._runtime.threads import run_rows

SCRATCH_ROWS = 4
"""The working memory of the rare measures: rows with an entry for each city."""
_IS_TOUCHED, _SIZE = range(2)
_DEPTH, _VIA, _QUEUE, _LOOP = range(SCRATCH_ROWS)
_UNSEEN = -1

_WIDTH = len(COLUMNS)
_MAX_STATIONS = 5
_QUICK_CHOICES = 500
"""This many ways for a seat's stations to borrow are tried even if scoring is halted."""

NOT_JOINED = -1
_CITY, _ARC, _JOINED, _INTO = range(4)

QUICKLY = np.ones(1, np.uint8)
"""The halt flag of a first attempt."""
SLOW_SECONDS = 1.0
"""An estimate that makes `run_rows` keep the calling thread free for Ctrl-C."""
_FEW_ROUTES = 32
_FEW_BORROWINGS = 100_000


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
    owners: Ints
    """As one seat sees them, on a board where several can hold a route."""
    stations: Ints
    """Rows of one entry for each of a player's stations."""
    scratch: Ints


@allocating
def new_tally(graph: Graph, tickets: int) -> Tally:
    rows = np.empty((7, max(len(graph.first_arc), len(graph.routes), tickets) + 1), np.int64)
    stations = np.empty((_INTO + 1, _MAX_STATIONS), np.int64)
    scratch = np.empty((SCRATCH_ROWS, len(graph.first_arc)), np.int64)
    network = new_network(graph)
    return Tally(
        rows[0], rows[1], network, rows[2], rows[3], rows[4], rows[5], rows[6], stations, scratch
    )


@kernel
def score_position(
    scoring: Scoring,
    owners: Ints,
    ticket_owners: Ints,
    station_owners: Ints,
    holdings: Ints,
    scores: NDArray[Any],
    halt: Ints,
) -> tuple[bool, Ints, Ints]:
    """`score_table` for callers in Python. Also returns the tally's two results."""
    tally = new_tally(scoring.graph, len(ticket_owners))
    is_exact = score_table(
        scoring, owners, ticket_owners, station_owners, holdings, scores, tally, halt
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
    holdings: Ints,
    scores: NDArray[Any],
    tally: Tally,
    halt: Ints,
) -> bool:
    """Fill one SCORE record for each seat. No seat may have more than five stations.

    False if a search was halted: the scores then rest on the best that it had found.
    """
    is_exact, shares_routes = True, scoring.bonuses[0].rule_bits & SHOWS_ROUTES
    for seat in range(len(scores)):
        score, count = scores[seat], gather(owners, seat, tally.routes)
        if shares_routes:
            count = gather_with_shared(shares_routes, holdings, owners, seat, tally)
        routes = tally.routes[:count]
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
            if scoring.bonuses[0].rule_bits:
                _score_by_rules(scoring.bonuses, holdings, scores, seat)
            if scoring.bonuses[0].has_mandala and shares_routes:
                measure_mandala(scoring, tally.owners, routes, tickets, tally.scratch, score)
            elif scoring.bonuses[0].has_mandala:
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


@separate
@inner
def gather_with_shared(bits: int, holdings: Ints, owners: Ints, seat: int, tally: Tally) -> int:
    own = tally.owners[: len(owners)]
    for route in range(len(owners)):
        own[route] = owners[route]
    hooks.show_all_routes(bits, holdings, seat, own)
    return gather(own, seat, tally.routes)


@separate
@inner
def _score_by_rules(bonuses: NDArray[Any], holdings: Ints, scores: NDArray[Any], seat: int) -> None:
    score, numbers = scores[seat], scores.view(np.int64)
    for rule in range(RULE_COUNT):
        if plays_by(bonuses[0].rule_bits, rule):
            hooks.score(rule, bonuses[0], held_in(holdings), len(scores), seat, score)
            points = numbers[seat * _WIDTH + AWARD_COUNT + rule]
            score.rule_points += points
            score.learned_points += points * plays_by(LEARNED, rule)


@inner
def _score_tickets(scoring: Scoring, tickets: Ints, built: int, tally: Tally) -> tuple[int, int]:
    """The net points and the number completed, with the stations' present borrowing."""
    points = completed = 0
    for i in range(len(tickets)):
        ticket, best = tickets[i], NOT_JOINED
        for k in range(scoring.choices.first[ticket], scoring.choices.first[ticket + 1]):
            pair = scoring.choices.pairs[k]
            a = _joined_group(pair.city_a, built, tally)
            b = _joined_group(pair.city_b, built, tally)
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
        scores[seat].total = scores[seat].routes + scores[seat].tickets + scores[seat].rule_points
        for bonus in range(AWARD_COUNT):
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


# The measures that only some maps score: networks, districts and mandalas.


@kernel
def measure_network(scoring: Scoring, weights: Ints, tickets: Ints, scores: NDArray[Any]) -> None:
    """Take one zeroed SCORE's measures of places and the mandala, for the routes that weigh 0."""
    tally = new_tally(scoring.graph, 0)
    routes = tally.routes[: gather(weights, 0, tally.routes)]
    label_groups(scoring.graph, weights, 0, tally.group[: len(scoring.places)])
    measure_places(scoring, routes, tally.group, tally.scratch, scores[0])
    measure_mandala(scoring, weights, routes, tickets, tally.scratch, scores[0])


@separate
@inner
def measure_places(scoring: Scoring, routes: Ints, group: Ints, scratch: Ints, score: Any) -> None:
    """From a seat's routes, and the `group` of each city that they connect."""
    is_touched, size = scratch[_IS_TOUCHED], scratch[_SIZE]
    for city in range(len(scoring.places)):
        is_touched[city] = size[city] = 0
    for i in range(len(routes)):
        route = scoring.graph.routes[routes[i]]
        is_touched[route.city_a] = is_touched[route.city_b] = 1
        score.mountain_routes += route.length > route.spaces
    for city in range(len(scoring.places)):
        if is_touched[city]:
            size[group[city]] += 1
            score.largest_network = max(score.largest_network, size[group[city]])
            score.attraction_worth += scoring.places[city].attraction
            if _leads_linked_district(scoring.places, group, city):
                score.district_worth += scoring.places[city].district_points


@inlined
def _leads_linked_district(places: NDArray[Any], group: Ints, city: int) -> bool:
    """Whether a district is all in one network, and this is its first city."""
    other = places[city].next_in_district
    if other == NO_CITY:
        return False
    while other > city and group[other] == group[city]:
        other = places[other].next_in_district
    return bool(other == city)


@separate
@inner
def measure_mandala(
    scoring: Scoring, owners: Ints, routes: Ints, tickets: Ints, scratch: Ints, score: Any
) -> None:
    """Count the tickets whose cities two paths of a seat's own routes join, sharing no route."""
    loop, choices = scratch[_LOOP], scoring.choices
    _grow_forest(scoring.graph, owners, routes, scratch)
    if not _merge_loops(scoring.graph, routes, scratch):
        return
    for i in range(len(tickets)):
        is_circled = False
        for k in range(choices.first[tickets[i]], choices.first[tickets[i] + 1]):
            pair = choices.pairs[k]
            is_circled |= _loop_of(loop, pair.city_a) == _loop_of(loop, pair.city_b)
        score.mandala_tickets += is_circled
    score.mandala_worth = scoring.bonuses[0].mandala[min(score.mandala_tickets, MAX_LADDER)]


@inner
def _grow_forest(graph: Graph, owners: Ints, routes: Ints, scratch: Ints) -> None:
    """Give each city on these routes, which have one owner, its depth and its way to a root."""
    depth, via, queue, loop = scratch[_DEPTH], scratch[_VIA], scratch[_QUEUE], scratch[_LOOP]
    for city in range(len(graph.first_arc) - 1):
        depth[city], loop[city] = _UNSEEN, city
    for i in range(len(routes)):
        root = graph.routes[routes[i]].city_a
        if depth[root] != _UNSEEN:
            continue
        depth[root], via[root], queue[0] = 0, NO_ROUTE, root
        size, done = 1, 0
        while done < size:
            city = queue[done]
            done += 1
            for k in range(graph.first_arc[city], graph.first_arc[city + 1]):
                arc = graph.arcs[k]
                if owners[arc.route] == owners[routes[i]] and depth[arc.city] == _UNSEEN:
                    depth[arc.city], via[arc.city] = depth[city] + 1, arc.route
                    queue[size] = arc.city
                    size += 1


@inner
def _merge_loops(graph: Graph, routes: Ints, scratch: Ints) -> bool:
    """A route outside the forest closes a loop. Its cities merge into the one nearest the root."""
    depth, via, loop = scratch[_DEPTH], scratch[_VIA], scratch[_LOOP]
    has_loops = False
    for i in range(len(routes)):
        ends = graph.routes[routes[i]]
        if via[ends.city_a] == routes[i] or via[ends.city_b] == routes[i]:
            continue
        has_loops = True
        deeper, other = _loop_of(loop, ends.city_a), _loop_of(loop, ends.city_b)
        while deeper != other:
            if depth[deeper] < depth[other]:
                deeper, other = other, deeper
            loop[deeper] = across(graph, via[deeper], deeper)
            deeper = _loop_of(loop, deeper)
    return has_loops


@inner
def _loop_of(loop: Ints, start: int) -> int:
    city = int(start)
    while loop[city] != city:
        loop[city] = loop[loop[city]]
        city = loop[city]
    return city


# Scoring that Ctrl-C can stop, without paying for a thread in the usual case. Scoring does a little
# work even when it is halted, which is nearly always enough. So the first attempt is made with a
# flag that is set already, and only a hard position goes to another thread.


def run_scoring(attempt: Callable[[Ints], bool]) -> None:
    """Score one position. `attempt` takes a halt flag, and says whether it finished."""

    def work(_start: int, _stop: int, halt: Ints) -> None:
        attempt(halt)

    if not attempt(QUICKLY):
        run_rows(work, 1, SLOW_SECONDS)


def may_score_slowly(board: Board) -> bool:
    """Whether one seat could own a big network, or have stations with a great many choices."""
    graph, rules = board._compiled.graph, board.rules
    # Nobody may own both routes of a double.
    lengths = graph.routes["spaces"]
    shortest = sorted(lengths[twins].min() for twins in board._routes_by_pair.values())
    most_routes = np.count_nonzero(np.cumsum(shortest) <= rules.trains)
    busiest = sorted(np.diff(graph.first_arc).tolist(), reverse=True)[: rules.stations]
    borrowings = math.prod(routes + 1 for routes in busiest)
    return bool(most_routes > _FEW_ROUTES or borrowings > _FEW_BORROWINGS)
