"""From routes, tickets and a hand to the search's arrays, and from its answer to a `BestPlay`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from time import monotonic
from typing import Any

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._board.constants import GRAY
from fastttr._board.names import City
from fastttr._board.pieces import Route, Ticket
from fastttr._board.rules import Rules
from fastttr._rules.cards import payment_cards, price_of
from fastttr._rules.paying import LOCOMOTIVE, fewest_locomotives, is_affordable, suits
from fastttr._runtime.records import new_words, record_of
from fastttr._solvers.play import layout
from fastttr._solvers.play.result import BestPlay, PaidRoute
from fastttr._solvers.play.search import advance

_SLICE = 100_000  # Some milliseconds of work, between looks at the clock and at Ctrl-C.
_UNBOUNDED = 1 << 60


@dataclass(frozen=True)
class Problem:
    routes: Mapping[int, Route]
    """The free routes, by id."""
    points: Mapping[int, int]
    """By length."""
    tickets: Sequence[Ticket]
    hand: Sequence[int]
    trains: int
    turns: int | None = None
    one_of_twins: bool = False
    joined: Sequence[Route] = ()
    """The routes that already connect cities."""
    scored: int = 0
    """The points already made, tickets apart."""
    rules: Rules = field(default_factory=Rules)


def best_play(problem: Problem, seconds: float, to_beat: int | None = None) -> BestPlay:
    """Search for about `seconds`. Plays that score no more than `to_beat` may be overlooked."""
    ids = _playable(problem)
    groups = _groups(problem.joined)
    gains = _gains(problem, ids, groups)
    _check_size(len(ids), layout.MAX_ROUTES, "routes that the cards can pay for")
    _check_size(len(gains), layout.MAX_TICKETS, "open tickets")
    cities = _number_cities([problem.routes[i] for i in ids], gains, groups)
    routes = _route_records(problem, ids, cities)
    rows = [(cities[a], cities[b], gain) for (a, b), gain in gains.items()]
    tickets: Any = np.array(rows, layout.TICKET)
    cars = min(problem.trains, sum(problem.hand), int(routes["price"]["length"].sum()))
    _check_size(cars, layout.MAX_CARS, "cars to lay")
    most_turns = int(np.searchsorted(np.sort(routes["price"]["length"]).cumsum(), cars, "right"))
    turns = most_turns if problem.turns is None else min(problem.turns, most_turns)

    idle = _play(problem, (), 0).score
    words = new_words(layout.SEARCH)
    search = record_of(words, layout.SEARCH)
    search.cities, search.route_count = max(cities.values(), default=-1) + 1, len(ids)
    search.ticket_count, search.turns_bind = len(tickets), turns < most_turns
    search.hand = np.minimum(problem.hand, cars)
    search.best = 0 if to_beat is None else max(0, to_beat - idle)
    frames = _frames(search, cars, turns, sum(gains.values()))
    most_points = np.zeros((turns + 1 if search.turns_bind else 1, cars + 1), np.int64)
    links: Any = np.zeros(len(ids), layout.LINK)
    tables = words, routes, tickets, links, frames, most_points

    advance(*tables, 1)  # Compiling does not count against the time.
    deadline = monotonic() + seconds
    while search.depth >= 0 and monotonic() < deadline:
        advance(*tables, _SLICE)
    bound = max(search.best, search.doubt, frames["bound"][0] if search.depth >= 0 else 0)
    claims = [(ids[search.best_claims[i]], search.best_colors[i]) for i in range(search.best_count)]
    return _play(problem, _paid(problem, claims), idle + int(bound))


def _check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise FastTTRError(f"the best play is limited to {limit:,} {what}, and here are {size:,}")


def _playable(problem: Problem) -> list[int]:
    """The routes that could each be claimed alone: by points per car, and like ones together."""
    hand, ranks = problem.hand, {}
    for i, route in problem.routes.items():
        price = price_of(route, problem.rules)
        held = max(hand[color] for color in range(LOCOMOTIVE) if suits(price, color))
        if route.length <= problem.trains and is_affordable(price, held, hand[LOCOMOTIVE]):
            rate = problem.points[route.length] / route.length
            locomotives = fewest_locomotives(price, held)
            ranks[i] = -rate, -route.length, locomotives, route.color == GRAY, price
    return sorted(ranks, key=ranks.__getitem__)


class _Groups(dict[City, City]):
    """For each city, one that stands for all those connected to it."""

    def __missing__(self, city: City) -> City:
        return city


def _groups(routes: Iterable[Route]) -> _Groups:
    groups, members = _Groups(), dict[City, list[City]]()
    for route in routes:
        a, b = groups[route.city_a], groups[route.city_b]
        if a != b:
            small, large = sorted((members.pop(a, [a]), members.pop(b, [b])), key=len)
            groups.update(dict.fromkeys(small, large[0]))
            large += small
            members[large[0]] = large
    return groups


def _gains(problem: Problem, ids: list[int], groups: _Groups) -> dict[tuple[City, City], int]:
    """What connecting two groups adds to the score, largest first."""
    routes = [problem.routes[i] for i in ids]
    reach = _groups([*problem.joined, *routes])
    gains = Counter[tuple[City, City]]()
    for ticket in problem.tickets:
        a, b = groups[ticket.city_a], groups[ticket.city_b]
        if a != b and reach[a] == reach[b] and ticket.points:
            gains[(b, a) if (b, a) in gains else (a, b)] += 2 * ticket.points
    return dict(gains.most_common())


def _number_cities(
    routes: list[Route], gains: Mapping[tuple[City, City], int], groups: _Groups
) -> dict[City, int]:
    """One number for each group. Those with most at stake come first, which suits the bound."""
    ends = [city for route in routes for city in (route.city_a, route.city_b)]
    stakes = Counter(dict.fromkeys((groups[city] for city in ends), 0))
    for pair, gain in gains.items():
        stakes.update(dict.fromkeys(pair, gain))
    numbers = {group: i for i, (group, _) in enumerate(stakes.most_common())}
    return numbers | {city: numbers[groups[city]] for city in ends}


def _route_records(problem: Problem, ids: list[int], cities: Mapping[City, int]) -> Any:
    routes = [problem.routes[i] for i in ids]
    prices = [price_of(route, problem.rules) for route in routes]
    last_alike: list[int] = []
    for _, run in groupby(prices):
        size = len(list(run))
        last_alike += [len(last_alike) + size - 1] * size
    rings: dict[object, list[int]] = {}
    for i, route in enumerate(routes if problem.one_of_twins else ()):
        rings.setdefault(frozenset((route.city_a, route.city_b)), []).append(i)
    twins = list(range(len(routes)))
    for ring in rings.values():
        for i, twin in zip(ring, [*ring[1:], ring[0]], strict=True):
            twins[i] = twin
            if any(prices[other] != prices[i] for other in ring):
                last_alike[i] = i  # It closes a different route, so it cannot stand in for others.
    rows = [
        (cities[route.city_a], cities[route.city_b], price, problem.points[route.length], *links)
        for route, price, *links in zip(routes, prices, twins, last_alike, strict=True)
    ]
    return np.array(rows, layout.ROUTE)


def _frames(search: Any, cars: int, turns: int, open_gain: int) -> Any:
    """The stack, with the first frame filled in. Each further one claims a route."""
    frames = np.zeros(turns + 2, layout.FRAME)
    first = frames[0]
    first["cars"], first["turns"], first["open_gain"] = cars, turns, open_gain
    first["bound"] = first["route_bound"] = _UNBOUNDED
    first["spare"], first["locomotives"] = search.hand[:LOCOMOTIVE], search.hand[LOCOMOTIVE]
    first["is_free"], first["group"] = True, np.arange(layout.MAX_CITIES)
    return frames


def _paid(problem: Problem, claims: list[tuple[int, int]]) -> tuple[PaidRoute, ...]:
    """Share out the hand among (route, colour) pairs. Locomotives fill the gaps."""
    hand, paid = list(problem.hand), []
    for i, color in sorted(claims):
        route = problem.routes[i]
        locomotives = fewest_locomotives(price_of(route, problem.rules), hand[color])
        hand[color] -= route.length - locomotives
        pay = payment_cards(route.length, color, locomotives)
        paid.append(PaidRoute(i, route, problem.points[route.length], pay))
    return tuple(paid)


def _play(problem: Problem, paid: tuple[PaidRoute, ...], upper_bound: int) -> BestPlay:
    groups = _groups([*problem.joined, *(claim.route for claim in paid)])
    completed = tuple(t for t in problem.tickets if groups[t.city_a] == groups[t.city_b])
    failed = tuple(t for t in problem.tickets if groups[t.city_a] != groups[t.city_b])
    score = problem.scored + sum(claim.points for claim in paid)
    score += sum(t.points for t in completed) - sum(t.points for t in failed)
    return BestPlay(score, score == upper_bound, upper_bound, paid, completed, failed)
