"""How many tickets could still count for the mandala, which both searches use as a bound.

A ticket is *circled* when two paths that share no route join its cities. The cheapest two such
paths are a flow of two units: a shortest path, and then a second that may undo parts of the first.
Nobody owns two parallel routes, so the paths run over *links*, which are pairs of neighbours.
"""

from collections.abc import Sequence

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.names import City
from fastttr._board.pieces import Route
from fastttr._board.rules import MAX_LADDER
from fastttr._runtime.compiler import inner
from fastttr._runtime.records import Record, Records, dtype_of, field
from fastttr._solvers.objective import Objective, check_limit

_MAX_LINKS = 512
_MAX_PAIRS = 1024
_FAR = 1 << 29
_NO_LINK = -1
_UNUSED = -1


class _LinkRecord(Record):
    a: int = field(np.int32)
    b: int = field(np.int32)
    is_owned: int = field(np.int32)  # Before the search began.
    cost: int = field(np.int32)
    leads_to: int = field(np.int32)  # The end that the first path goes to, or _UNUSED.


class _PairRecord(Record):
    a: int = field(np.int16)
    b: int = field(np.int16)
    ticket: int = field(np.int32)


class MandalaRecord(Record):
    steps: int = field(np.int64)  # The tickets that earn the last step; 0 without the bonus.
    points: Ints = field(np.int64, MAX_LADDER + 1)  # By the number of tickets.
    city_count: int = field(np.int64)
    link_count: int = field(np.int64)
    pair_count: int = field(np.int64)
    links: Records[_LinkRecord] = field(dtype_of(_LinkRecord), _MAX_LINKS)
    pairs: Records[_PairRecord] = field(dtype_of(_PairRecord), _MAX_PAIRS)
    wanted: int = field(np.int64)  # A link that would help to circle one more ticket.
    work: int = field(np.int64)  # The links that searches have looked at.
    # Scratch.
    usable_count: int = field(np.int64)
    usable: Ints = field(np.int16, _MAX_LINKS)
    distance: Ints = field(np.int32, 2 * _MAX_LINKS)
    via: Ints = field(np.int16, 2 * _MAX_LINKS)


MANDALA = dtype_of(MandalaRecord)


def set_mandala(
    mandala: MandalaRecord, objective: Objective, mine: Sequence[Route], free: Sequence[Route]
) -> list[int]:
    """Fill in a zeroed record. Returns the link of each free route."""
    if not objective.mandala:
        return [0] * len(free)
    cities: dict[City, int] = {}
    links: dict[tuple[int, ...], int] = {}

    def link_of(route: Route) -> int:
        ends = (cities.setdefault(city, len(cities)) for city in (route.city_a, route.city_b))
        return links.setdefault(tuple(sorted(ends)), len(links))

    owned, offered = set(map(link_of, mine)), list(map(link_of, free))
    pairs = [
        (cities[a], cities[b], i)
        for i, ticket in enumerate(objective.tickets)
        for a, b, _ in objective.pairs_of(ticket)
        if a in cities and b in cities
    ]
    solver = "a search with the mandala"
    check_limit(solver, len(links), _MAX_LINKS, "routes")
    check_limit(solver, len(pairs), _MAX_PAIRS, "pairs of cities on tickets")
    mandala["steps"] = len(objective.mandala)
    mandala["points"][1 : len(objective.mandala) + 1] = objective.mandala
    mandala["city_count"] = len(cities)
    mandala["link_count"], mandala["pair_count"] = len(links), len(pairs)
    for ends, link in links.items():
        mandala["links"][link] = (*ends, link in owned, _FAR, _UNUSED)
    for i, pair in enumerate(pairs):
        mandala["pairs"][i] = pair
    return offered


@inner
def close_links(mandala: MandalaRecord) -> None:
    """Leave only the player's old routes, so that `offer_link` can add others."""
    for link in range(mandala.link_count):
        mandala.links[link].cost = 0 if mandala.links[link].is_owned else _FAR


@inner
def offer_link(mandala: MandalaRecord, link: int, cost: int) -> None:
    mandala.links[link].cost = min(mandala.links[link].cost, cost)


@inner
def most_points(mandala: MandalaRecord, fewest: int, most: int) -> int:
    """The highest bonus for this range of tickets. A designer's steps need not rise."""
    points = 0
    for tickets in range(fewest, most + 1):
        points = max(points, mandala.points[tickets])
    return points


@inner
def count_circled(mandala: MandalaRecord, budget: int) -> int:
    """The tickets that could each be circled for this cost, counted up to `mandala.steps`."""
    _list_usable(mandala, budget)
    count, last_counted, cheapest = 0, -1, _FAR
    mandala.wanted = _NO_LINK
    for i in range(mandala.pair_count):
        pair = mandala.pairs[i]
        if count < mandala.steps and pair.ticket != last_counted:
            cost, lacking = _two_paths(mandala, pair.a, pair.b, budget)
            if cost <= budget:
                count, last_counted = count + 1, pair.ticket
            if 0 < cost <= min(budget, cheapest):
                cheapest, mandala.wanted = cost, lacking
    return count


@inner
def _list_usable(mandala: MandalaRecord, budget: int) -> None:
    mandala.usable_count = 0
    for link in range(mandala.link_count):
        mandala.links[link].leads_to = _UNUSED
        if mandala.links[link].cost <= budget:
            mandala.usable[mandala.usable_count] = link
            mandala.usable_count += 1


@inner
def lay_paths(mandala: MandalaRecord, pair: int, paths: int) -> bool:
    """Mark the cheapest one or two paths for a pair, for `is_on_paths`. False if there are none."""
    _list_usable(mandala, _FAR - 1)
    start, end = mandala.pairs[pair].a, mandala.pairs[pair].b
    for _ in range(paths):
        _spread(mandala, start)
        if mandala.distance[end] == _FAR:
            return False
        _follow(mandala, start, end, _NO_LINK)
    return True


@inner
def is_on_paths(mandala: MandalaRecord, link: int) -> bool:
    return mandala.links[link].leads_to != _UNUSED


@inner
def _two_paths(mandala: MandalaRecord, start: int, end: int, budget: int) -> tuple[int, int]:
    """Their least cost, or any number over the budget; and a link of theirs that is not free."""
    for i in range(mandala.usable_count):
        mandala.links[mandala.usable[i]].leads_to = _UNUSED
    _spread(mandala, start)
    first = mandala.distance[end]
    if 2 * first > budget:
        return _FAR, _NO_LINK
    lacking = _follow(mandala, start, end, _NO_LINK)
    _spread(mandala, start)
    if mandala.distance[end] == _FAR:
        return _FAR, _NO_LINK
    return first + mandala.distance[end], _follow(mandala, start, end, lacking)


@inner
def _spread(mandala: MandalaRecord, start: int) -> None:
    """Bellman-Ford. A link of the first path can only be walked back, which refunds it."""
    distance = mandala.distance
    for city in range(mandala.city_count):
        distance[city] = _FAR
    distance[start] = 0
    changed = True
    while changed:
        changed = False
        mandala.work += mandala.usable_count
        for i in range(mandala.usable_count):
            link = mandala.links[mandala.usable[i]]
            cost = link.cost if link.leads_to == _UNUSED else -link.cost
            for near, far in ((link.a, link.b), (link.b, link.a)):
                is_open = distance[near] < _FAR and link.leads_to != far
                if is_open and distance[near] + cost < distance[far]:
                    distance[far], mandala.via[far] = distance[near] + cost, mandala.usable[i]
                    changed = True


@inner
def _follow(mandala: MandalaRecord, start: int, end: int, lacking: int) -> int:
    """Mark the path just found. Returns a link of it that costs something, or else `lacking`."""
    city = end
    while city != start:
        link = mandala.links[mandala.via[city]]
        if link.cost > 0 and link.leads_to == _UNUSED:
            lacking = mandala.via[city]
        link.leads_to = city if link.leads_to == _UNUSED else _UNUSED  # Walking back undoes it.
        city = link.a + link.b - city
    return lacking
