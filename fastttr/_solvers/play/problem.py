"""From routes, tickets and a hand to the search's arrays, and from its answer to a play."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import text_table, wrapped
from fastttr._board.cards import cards_text, named_cards
from fastttr._board.constants import CARD_KINDS, GRAY, LOCOMOTIVE
from fastttr._board.names import City
from fastttr._board.pieces import Route, Ticket
from fastttr._board.rules import Rules
from fastttr._rules.cards import price_of
from fastttr._rules.paying import Price, cards_with_sets, fewest_locomotives, is_affordable, suits
from fastttr._rules.worth import points_of
from fastttr._runtime.records import new_words, record_of
from fastttr._runtime.watching import clock
from fastttr._solvers.card_path import pledged_cards
from fastttr._solvers.mandala import set_mandala
from fastttr._solvers.objective import (
    Goal,
    Groups,
    Objective,
    check_limit,
    groups_of,
    left_out_lines,
)
from fastttr._solvers.play import bounds
from fastttr._solvers.play.search import advance

_SLICE = 100_000  # Some milliseconds of work, between looks at the clock and at Ctrl-C.
_UNBOUNDED = 1 << 60
_check_size = partial(check_limit, "the best play")

# The ways to claim each route, and the cards that a play then pays for each. A route that takes
# sets of any cards has an option for each number of sets. Any cards make a set, so a set needs only
# enough cards left over in the hand.


class Option(NamedTuple):
    id: int
    route: Route
    price: Price
    """Of the cards that are paid singly."""
    cards: int
    """With those in sets."""
    locomotives: int
    """The fewest that it takes from the whole hand."""

    @property
    def pledged(self) -> int:
        return pledged_cards(self.price)


def _options_for(
    route_id: int, route: Route, rules: Rules, hand: Sequence[int]
) -> Iterator[Option]:
    """Those that the hand could pay for, if it paid for nothing else."""
    whole = price_of(route, rules)
    held = max(hand[color] for color in range(LOCOMOTIVE) if suits(whole, color))
    for sets in range(whole.sets + 1):
        singles, cards = whole.length - sets, cards_with_sets(whole, sets)
        if cards > sum(hand):
            return
        ferry, wilds = max(0, whole.ferry - sets), min(whole.wilds, singles)
        price = Price(singles, whole.color, ferry, wilds, 0, 0)
        if is_affordable(price, held, hand[LOCOMOTIVE]):
            yield Option(route_id, route, price, cards, fewest_locomotives(price, held))


def _share_out(hand: Sequence[int], claims: Sequence[tuple[Option, int]]) -> list[dict[str, int]]:
    """The cards for each (option, colour). Locomotives fill the gaps, and sets take the rest."""
    left, payments = list(hand), []
    for option, color in claims:
        left[color] -= option.pledged
    for option, color in claims:
        left[color] += option.pledged
        paid = [0] * CARD_KINDS
        paid[LOCOMOTIVE] = fewest_locomotives(option.price, left[color])
        paid[color] = option.price.length - paid[LOCOMOTIVE]
        left = [held - spent for held, spent in zip(left, paid, strict=True)]
        payments.append(paid)
    least_useful_first = [*sorted(range(LOCOMOTIVE), key=left.__getitem__), LOCOMOTIVE]
    for (option, _), paid in zip(claims, payments, strict=True):
        for kind in least_useful_first:
            count = min(left[kind], option.cards - sum(paid))
            paid[kind] += count
            left[kind] -= count
    return [named_cards(paid) for paid in payments]


@dataclass(frozen=True)
class PaidRoute(Result):
    """A route to claim, with the cards to pay for it.

    Attributes
    ----------
    id : int
        Its place among the routes of the puzzle or the board, from 0.
    route : Route
    points : int
    pay : dict[str, int]
        The number of cards of each kind.

    Examples
    --------
    >>> puzzle = ttr.Puzzle.from_text("3 1 1  2 0 0 0 0 0 0 0 1  5 A B  3 0 Red A B")
    >>> puzzle.solve().routes[0].pay
    {'red': 2, 'locomotive': 1}
    """

    id: int
    route: Route
    points: int
    pay: dict[str, int]

    def __str__(self) -> str:
        return wrapped(f"{self.route}: {cards_text(self.pay)}", hanging="  ")


@dataclass(frozen=True)
class BestPlay(Result):
    """The highest score that a hand can reach or, if `proven` is False, the highest found.

    Attributes
    ----------
    score : int
        The points for routes, plus each connected ticket, minus each other one, plus the bonus.
    proven : bool
        Whether `score` reaches `upper_bound`.
    upper_bound : int
        No play scores more.
    routes : tuple[PaidRoute, ...]
        You can claim them in any order.
    completed : tuple[Ticket, ...]
        The tickets that the play connects.
    failed : tuple[Ticket, ...]
        Those that it does not.
    left_out : tuple[str, ...]
        The bonuses of the board that the score does not count.
    bonus_points : int
        The part of the score that is for districts, attractions and the mandala.

    Examples
    --------
    >>> puzzle = ttr.Puzzle.from_text("3 1 1  2 0 0 0 0 0 0 0 1  5 A B  3 0 Red A B")
    >>> play = puzzle.solve()
    >>> play.score, play.proven, len(play.completed)
    (9, True, 1)
    """

    score: int
    proven: bool
    upper_bound: int
    routes: tuple[PaidRoute, ...]
    completed: tuple[Ticket, ...]
    failed: tuple[Ticket, ...]
    left_out: tuple[str, ...]
    bonus_points: int

    def __str__(self) -> str:
        doubt = f"not proven best; no play scores over {self.upper_bound}"
        answer = f"Score {self.score}, {'proven best' if self.proven else doubt}."
        rows = [(paid.route, paid.points, cards_text(paid.pay)) for paid in self.routes]
        claims = text_table(("Claim", ">Points", "Pay"), rows) if rows else "Claim nothing."
        notes = []
        for title, tickets in (("Completed", self.completed), ("Failed", self.failed)):
            if tickets:
                notes.append(f"{title}: {', '.join(map(str, tickets))}")
        if self.bonus_points:
            notes.append(f"Of the score, {self.bonus_points} is from the map's own bonuses.")
        if any(paid.route.tunnel for paid in self.routes):
            notes.append("Assumed: no tunnel asks for extra cards.")
        notes += left_out_lines(self.left_out)
        return "\n".join([answer, claims, *(wrapped(note, hanging="  ") for note in notes)])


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
    _check_size(len(options), bounds.MAX_ROUTES, "routes that the cards can pay for")
    free = [option.route for option in options]
    groups, reach = groups_of(problem.joined), groups_of([*problem.joined, *free])
    goals = problem.objective.goals(groups, reach, can_lose=True)
    _check_size(len(goals), bounds.MAX_TICKETS, "open tickets")
    cities = _number_cities(free, goals, groups)
    tickets = _ticket_records(goals, cities)
    lengths = sorted(route.length for route in free)
    cars = min(problem.trains, sum(problem.hand), sum(lengths))
    _check_size(cars, bounds.MAX_CARS, "cars to lay")
    most_turns = int(np.searchsorted(np.cumsum(lengths), cars, "right"))
    turns = most_turns if problem.turns is None else min(problem.turns, most_turns)

    idle = _play(problem, (), 0).score
    words = new_words(bounds.SEARCH)
    search = record_of(words, bounds.SEARCH)
    search.cities, search.route_count = max(cities.values(), default=-1) + 1, len(options)
    search.ticket_count, search.turns_bind = len(tickets), turns < most_turns
    search.hand = np.minimum(problem.hand, cars)
    search.has_pledges = any(option.pledged for option in options)
    search.best = 0 if to_beat is None else max(0, to_beat - idle)
    routes = _route_records(problem, options, points, cities)
    _set_bonuses(problem, free, search, routes)
    frames = _frames(problem, search, cars, turns, sum(goal.gain for goal in goals))
    most_points = np.zeros((turns + 1 if search.turns_bind else 1, cars + 1), np.int64)
    links: Any = np.zeros(len(options), bounds.LINK)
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
        for (option, _), pay in zip(claims, _share_out(problem.hand, claims), strict=True)
    )
    return _play(problem, paid, idle + int(bound))


def _playable(problem: Problem) -> tuple[list[Option], list[int]]:
    """What could be claimed alone, and its points: by points per car, and like ones together."""
    ranked, attractions = [], problem.attractions
    for i, route in problem.routes.items():
        if route.trains > problem.trains:
            continue
        for option in _options_for(i, route, problem.rules, problem.hand):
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
    _check_size(len(rows), bounds.MAX_PAIRS, "pairs of cities on open tickets")
    return np.array(rows, bounds.TICKET)


def _route_records(
    problem: Problem, options: list[Option], points: list[int], cities: Mapping[City, int]
) -> Any:
    routes = np.zeros(len(options), bounds.ROUTE)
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
    if problem.attractions:
        for i, route in enumerate(free):
            for end, city in enumerate((route.city_a, route.city_b)):
                if city in problem.attractions:
                    number = routes["attractions"][i, end] = numbers.setdefault(
                        city, len(numbers) + 1
                    )
                    search.attraction_points[number] = problem.attractions[city]
    routes["link"] = set_mandala(search["mandala"], problem.objective, problem.mine, free)
    search.mandala_before = problem.objective.mandala_points(problem.mine)


def _frames(problem: Problem, search: Any, cars: int, turns: int, open_gain: int) -> Any:
    """The stack, with the first frame filled in. Each further one claims a route."""
    frames = np.zeros(turns + 2, bounds.FRAME)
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
    first["is_free"], first["group"] = True, np.arange(bounds.MAX_CITIES)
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
