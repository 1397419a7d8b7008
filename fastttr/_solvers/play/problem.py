"""From routes, tickets and a hand to the search's arrays, and from its answer to a `BestPlay`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._board.constants import GRAY
from fastttr._board.names import City
from fastttr._board.pieces import Route
from fastttr._board.rules import Rules
from fastttr._rules.paying import LOCOMOTIVE
from fastttr._rules.worth import points_of
from fastttr._runtime.records import new_words, record_of
from fastttr._runtime.watching import clock
from fastttr._solvers.mandala import set_mandala
from fastttr._solvers.objective import Goal, Groups, Objective, groups_of
from fastttr._solvers.play import layout
from fastttr._solvers.play.options import Option, options_for, share_out
from fastttr._solvers.play.result import BestPlay, PaidRoute
from fastttr._solvers.play.search import advance
from fastttr._solvers.scope import check_limit

_SLICE = 100_000  # Some milliseconds of work, between looks at the clock and at Ctrl-C.
_UNBOUNDED = 1 << 60
_check_size = partial(check_limit, "the best play")


@dataclass(frozen=True)
class Problem:
    routes: Mapping[int, Route]
    """The free routes, by id."""
    objective: Objective
    hand: Sequence[int]
    trains: int
    turns: int | None = None
    one_of_twins: bool = False
    mine: Sequence[Route] = ()
    borrowed: Sequence[Route] = ()
    """By stations. They serve tickets alone."""
    rules: Rules = field(default_factory=Rules)

    @property
    def joined(self) -> list[Route]:
        return [*self.mine, *self.borrowed]

    @cached_property
    def attractions(self) -> dict[City, int]:
        """Those that are still to be visited."""
        return self.objective.unvisited(self.mine)


def best_play(problem: Problem, seconds: float, to_beat: int | None = None) -> BestPlay:
    """Search for about `seconds`. Plays that score no more than `to_beat` may be overlooked."""
    if problem.borrowed and any(len(d.cities) > 1 for d in problem.objective.districts):
        raise FastTTRError("the best play does not model districts beside stations that borrow")
    options, points = _playable(problem)
    _check_size(len(options), layout.MAX_ROUTES, "routes that the cards can pay for")
    free = [option.route for option in options]
    groups, reach = groups_of(problem.joined), groups_of([*problem.joined, *free])
    goals = problem.objective.goals(groups, reach, can_lose=True)
    _check_size(len(goals), layout.MAX_TICKETS, "open tickets")
    cities = _number_cities(free, goals, groups)
    tickets = _ticket_records(goals, cities)
    lengths = sorted(route.length for route in free)
    cars = min(problem.trains, sum(problem.hand), sum(lengths))
    _check_size(cars, layout.MAX_CARS, "cars to lay")
    most_turns = int(np.searchsorted(np.cumsum(lengths), cars, "right"))
    turns = most_turns if problem.turns is None else min(problem.turns, most_turns)

    idle = _play(problem, (), 0).score
    words = new_words(layout.SEARCH)
    search = record_of(words, layout.SEARCH)
    search.cities, search.route_count = max(cities.values(), default=-1) + 1, len(options)
    search.ticket_count, search.turns_bind = len(tickets), turns < most_turns
    search.hand = np.minimum(problem.hand, cars)
    search.has_pledges = any(option.pledged for option in options)
    search.best = 0 if to_beat is None else max(0, to_beat - idle)
    routes = _route_records(problem, options, points, cities)
    _set_bonuses(problem, free, search, routes)
    frames = _frames(problem, search, cars, turns, sum(goal.gain for goal in goals))
    most_points = np.zeros((turns + 1 if search.turns_bind else 1, cars + 1), np.int64)
    links: Any = np.zeros(len(options), layout.LINK)
    tables = words, routes, tickets, links, frames, most_points

    advance(*tables, 1)  # Even with no time, there is a bound.
    deadline = clock() + seconds
    while search.depth >= 0 and clock() < deadline:
        advance(*tables, _SLICE)
    bound = max(search.best, search.doubt, frames["bound"][0] if search.depth >= 0 else 0)
    found = zip(search.best_claims[: search.best_count], search.best_colors, strict=False)
    claims = sorted(((options[i], int(color)) for i, color in found), key=lambda c: c[0].id)
    paid = tuple(
        PaidRoute(option.id, option.route, points_of(option.route, problem.rules), pay)
        for (option, _), pay in zip(claims, share_out(problem.hand, claims), strict=True)
    )
    return _play(problem, paid, idle + int(bound))


def _playable(problem: Problem) -> tuple[list[Option], list[int]]:
    """What could be claimed alone, and its points: by points per car, and like ones together."""
    ranked, attractions = [], problem.attractions
    for i, route in problem.routes.items():
        if route.trains > problem.trains:
            continue
        for option in options_for(i, route, problem.rules, problem.hand):
            points = points_of(route, problem.rules)
            points += attractions.get(route.city_a, 0) + attractions.get(route.city_b, 0)
            cost = option.cards, route.trains, option.locomotives, route.color == GRAY, option.price
            ranked.append(((-points / route.length, -route.length, cost), option, points))
    ranked.sort(key=lambda row: row[0])
    return [option for _, option, _ in ranked], [points for *_, points in ranked]


def _number_cities(routes: list[Route], goals: list[Goal], groups: Groups) -> dict[City, int]:
    """One number for each group. Those with most at stake come first, which suits the bound."""
    ends = [city for route in routes for city in (route.city_a, route.city_b)]
    stakes = Counter(dict.fromkeys((groups[city] for city in ends), 0))
    for goal in goals:
        for a, b, gain in goal.pairs:
            stakes.update({a: gain, b: gain})
    numbers = {group: i for i, (group, _) in enumerate(stakes.most_common())}
    return numbers | {city: numbers[groups[city]] for city in ends}


def _ticket_records(goals: list[Goal], cities: Mapping[City, int]) -> Any:
    rows: list[tuple[int, ...]] = []
    for pairs, needs_all in goals:
        span = len(rows), len(rows) + len(pairs)
        rows += [(cities[a], cities[b], *span, needs_all, gain) for a, b, gain in pairs]
    _check_size(len(rows), layout.MAX_PAIRS, "pairs of cities on open tickets")
    return np.array(rows, layout.TICKET)


def _route_records(
    problem: Problem, options: list[Option], points: list[int], cities: Mapping[City, int]
) -> Any:
    routes = np.zeros(len(options), layout.ROUTE)
    routes["a"] = [cities[option.route.city_a] for option in options]
    routes["b"] = [cities[option.route.city_b] for option in options]
    routes["price"] = np.array([option.price for option in options], routes.dtype["price"])
    routes["length"] = [option.route.length for option in options]
    routes["trains"] = [option.route.trains for option in options]
    routes["cards"] = [option.cards for option in options]
    routes["pledged"] = [option.pledged for option in options]
    routes["points"] = points
    routes["twin"], routes["last_alike"] = _twins_and_likes(problem, options)
    return routes


def _twins_and_likes(problem: Problem, options: list[Option]) -> tuple[list[int], list[int]]:
    """For each option, the next in its ring, and the last that it can stand in for as a filler."""
    kinds = []
    rings: dict[object, list[int]] = {}
    for i, (route_id, route, price, cards, _) in enumerate(options):
        ends = frozenset((route.city_a, route.city_b))
        visits = ends.intersection(problem.attractions)
        kinds.append((price, cards, route.length, route.trains, visits))
        rings.setdefault(ends if problem.one_of_twins else route_id, []).append(i)
    last_alike: list[int] = []
    for _, run in groupby(kinds):
        size = len(list(run))
        last_alike += [len(last_alike) + size - 1] * size
    twins = list(range(len(options)))
    for ring in rings.values():
        for i, twin in zip(ring, [*ring[1:], ring[0]], strict=True):
            twins[i] = twin
            if any(kinds[other] != kinds[i] for other in ring):
                last_alike[i] = i  # It closes a different route, so it cannot stand in for others.
    return twins, last_alike


def _set_bonuses(problem: Problem, free: list[Route], search: Any, routes: Any) -> None:
    numbers: dict[City, int] = {}
    for i, route in enumerate(free if problem.attractions else ()):
        for end, city in enumerate((route.city_a, route.city_b)):
            if city in problem.attractions:
                number = routes["attractions"][i, end] = numbers.setdefault(city, len(numbers) + 1)
                search.attraction_points[number] = problem.attractions[city]
    routes["link"] = set_mandala(search["mandala"], problem.objective, problem.mine, free)
    search.mandala_before = problem.objective.mandala_points(problem.mine)


def _frames(problem: Problem, search: Any, cars: int, turns: int, open_gain: int) -> Any:
    """The stack, with the first frame filled in. Each further one claims a route."""
    frames = np.zeros(turns + 2, layout.FRAME)
    first, mandala = frames[0], problem.objective.mandala
    first["cars"], first["turns"] = cars, turns
    first["cards"], first["trains"] = sum(problem.hand), problem.trains
    first["most_circled"] = len(mandala)
    first["mandala_open"] = max(mandala, default=0) - search.mandala_before
    first["open_gain"] = open_gain + first["mandala_open"]
    first["bound"] = first["route_bound"] = _UNBOUNDED
    first["spare"], first["locomotives"] = search.hand[:LOCOMOTIVE], search.hand[LOCOMOTIVE]
    # Where nothing is pledged, colours with equal piles are alike whatever was held at first.
    first["unpledged"] = first["spare"] if search.has_pledges else 0
    first["is_free"], first["group"] = True, np.arange(layout.MAX_CITIES)
    return frames


def _play(problem: Problem, paid: tuple[PaidRoute, ...], upper_bound: int) -> BestPlay:
    mine = [*problem.mine, *(claim.route for claim in paid)]
    objective, groups = problem.objective, groups_of([*mine, *problem.borrowed])
    choices = [(ticket, objective.best_choice(ticket, groups)) for ticket in objective.tickets]
    completed = tuple(ticket for ticket, points in choices if points is not None)
    failed = tuple(ticket for ticket, points in choices if points is None)
    bonus = objective.bonus_points(mine)
    score = bonus + sum(points_of(route, problem.rules) for route in mine)
    score += sum(-ticket.points if points is None else points for ticket, points in choices)
    proven = score == upper_bound
    return BestPlay(score, proven, upper_bound, paid, completed, failed, (), bonus)
