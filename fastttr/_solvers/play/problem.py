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
from fastttr._rules.paying import (
    Price,
    cards_with_sets,
    fewest_locomotives,
    is_affordable,
    required_colored,
    suits,
)
from fastttr._rules.worth import points_of
from fastttr._runtime.records import new_words, record_of
from fastttr._runtime.watching import clock
from fastttr._solvers.mandala import set_mandala
from fastttr._solvers.objective import (
    Goal,
    Groups,
    Objective,
    check_limit,
    groups_of,
    left_out_lines,
)
from fastttr._solvers.play.search import (
    FRAME,
    MAX_CARS,
    MAX_CITIES,
    MAX_PAIRS,
    MAX_ROUTES,
    MAX_TICKETS,
    SEARCH,
    advance,
)

_SLICE = 100_000  # Some milliseconds of work, between looks at the clock and at Ctrl-C.
_UNBOUNDED = 1 << 60
_check_size = partial(check_limit, "the best play")


class Option(NamedTuple):
    """A way to claim a route. One that takes sets of any cards has one for each number of sets.

    Any cards make a set, so a set needs only enough cards left over in the hand.
    """

    id: int
    route: Route
    price: Price
    """Of the cards that are paid singly."""
    cards: int
    """With those in sets."""
    locomotives: int
    """The fewest that it takes from the whole hand."""

    @property
    def required(self) -> int:
        return required_colored(self.price)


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
        left[color] -= option.required
    for option, color in claims:
        left[color] += option.required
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
    options = _playable(problem)
    _check_size(len(options), MAX_ROUTES, "routes that the cards can pay for")
    free = [option.route for option in options]
    groups, reach = groups_of(problem.joined), groups_of([*problem.joined, *free])
    goals = problem.objective.goals(groups, reach, losses=1)
    _check_size(len(goals), MAX_TICKETS, "open tickets")
    cities = _number_cities(free, goals, groups)
    tickets = _ticket_rows(goals, cities)
    lengths = sorted(route.length for route in free)
    cars = min(problem.trains, sum(problem.hand), sum(lengths))
    _check_size(cars, MAX_CARS, "cars to lay")
    most_turns = int(np.searchsorted(np.cumsum(lengths), cars, "right"))
    turns = most_turns if problem.turns is None else min(problem.turns, most_turns)

    idle = _play(problem, (), 0).score
    words = new_words(SEARCH)
    search = record_of(words, SEARCH)
    search.cities, search.route_count = max(cities.values(), default=-1) + 1, len(options)
    search.ticket_count, search.turns_bind = len(tickets), turns < most_turns
    search.hand = np.minimum(problem.hand, cars)
    search.any_required = any(option.required for option in options)
    search.best = 0 if to_beat is None else max(0, to_beat - idle)
    search["tickets"][: len(tickets)] = tickets
    routes = search["routes"][: len(options)]
    _set_routes(routes, problem, options, cities)
    _set_bonuses(problem, free, search, routes)
    frames = _frames(problem, search, cars, turns, sum(goal.gain for goal in goals))
    most_points = np.zeros((turns + 1 if search.turns_bind else 1, cars + 1), np.int64)

    advance(words, frames, most_points, 1)  # Even with no time, there is a bound.
    deadline = clock() + seconds
    while search.depth >= 0 and clock() < deadline:
        advance(words, frames, most_points, _SLICE)
    bound = max(search.best, search.doubt, frames["bound"][0] if search.depth >= 0 else 0)
    found = zip(search.best_claims[: search.best_count], search.best_colors, strict=False)
    claims = sorted(((options[i], int(color)) for i, color in found), key=lambda c: c[0].id)
    paid = tuple(
        PaidRoute(option.id, option.route, points_of(option.route, problem.rules), pay)
        for (option, _), pay in zip(claims, _share_out(problem.hand, claims), strict=True)
    )
    return _play(problem, paid, idle + int(bound))


def _playable(problem: Problem) -> list[Option]:
    """What could be claimed alone: by points per car, and like ones together."""

    def rank(option: Option) -> tuple[Any, ...]:
        route = option.route
        cost = option.cards, route.trains, option.locomotives, route.color == GRAY, option.price
        return -_points_for(problem, route) / route.length, -route.length, cost

    options: list[Option] = []
    for i, route in problem.routes.items():
        if route.trains <= problem.trains:
            options += _options_for(i, route, problem.rules, problem.hand)
    return sorted(options, key=rank)


def _points_for(problem: Problem, route: Route) -> int:
    """With those of the attractions at its ends."""
    visits = problem.attractions.get(route.city_a, 0) + problem.attractions.get(route.city_b, 0)
    return points_of(route, problem.rules) + visits


def _number_cities(routes: list[Route], goals: list[Goal], groups: Groups) -> dict[City, int]:
    """One number for each group. Those with most at stake come first, which suits the bound."""
    ends = [city for route in routes for city in (route.city_a, route.city_b)]
    stakes = Counter(dict.fromkeys((groups[city] for city in ends), 0))
    for goal in goals:
        for a, b, gain in goal.pairs:
            stakes.update({a: gain, b: gain})
    numbers = {group: i for i, (group, _) in enumerate(stakes.most_common())}
    return numbers | {city: numbers[groups[city]] for city in ends}


def _ticket_rows(goals: list[Goal], cities: Mapping[City, int]) -> list[tuple[int, ...]]:
    rows: list[tuple[int, ...]] = []
    for pairs, needs_all in goals:
        span = len(rows), len(rows) + len(pairs)
        rows += [(cities[a], cities[b], *span, needs_all, gain) for a, b, gain in pairs]
    _check_size(len(rows), MAX_PAIRS, "pairs of cities on open tickets")
    return rows


def _set_routes(
    routes: Any, problem: Problem, options: list[Option], cities: Mapping[City, int]
) -> None:
    routes["a"] = [cities[option.route.city_a] for option in options]
    routes["b"] = [cities[option.route.city_b] for option in options]
    routes["price"] = np.array([option.price for option in options], routes.dtype["price"])
    routes["length"] = [option.route.length for option in options]
    routes["trains"] = [option.route.trains for option in options]
    routes["cards"] = [option.cards for option in options]
    routes["required"] = [option.required for option in options]
    routes["points"] = [_points_for(problem, option.route) for option in options]
    routes["twin"], routes["last_alike"] = _twins_and_likes(problem, options)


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
    for i, route in enumerate(free):
        for end, city in enumerate((route.city_a, route.city_b)):
            if city in problem.attractions:
                routes["attractions"][i, end] = numbers.setdefault(city, len(numbers) + 1)
                search.attraction_points[numbers[city]] = problem.attractions[city]
    routes["link"] = set_mandala(search["mandala"], problem.objective, problem.mine, free)
    search.mandala_before = problem.objective.bonus_points(problem.mine)[1]


def _frames(problem: Problem, search: Any, cars: int, turns: int, open_gain: int) -> Any:
    """The stack, with the first frame filled in. Each further one claims a route."""
    frames = np.zeros(turns + 2, FRAME)
    first, mandala = frames[0], problem.objective.mandala
    first["cars"], first["turns"] = cars, turns
    first["cards"], first["trains"] = sum(problem.hand), problem.trains
    first["most_circled"] = len(mandala)
    first["mandala_open"] = max(mandala, default=0) - search.mandala_before
    first["open_gain"] = open_gain + first["mandala_open"]
    first["bound"] = first["route_bound"] = _UNBOUNDED
    first["spare"], first["locomotives"] = search.hand[:LOCOMOTIVE], search.hand[LOCOMOTIVE]
    # Where nothing is required, colours with equal piles are alike whatever was held at first.
    first["beyond_required"] = first["spare"] if search.any_required else 0
    first["is_free"], first["group"] = True, np.arange(MAX_CITIES)
    return frames


def _play(problem: Problem, paid: tuple[PaidRoute, ...], upper_bound: int) -> BestPlay:
    mine = [*problem.mine, *(claim.route for claim in paid)]
    objective, groups = problem.objective, groups_of([*mine, *problem.borrowed])
    choices = [(ticket, objective.best_choice(ticket, groups)) for ticket in objective.tickets]
    completed = tuple(ticket for ticket, points in choices if points is not None)
    failed = tuple(ticket for ticket, points in choices if points is None)
    bonus = sum(objective.bonus_points(mine))
    score = bonus + sum(points_of(route, problem.rules) for route in mine)
    score += sum(-ticket.points if points is None else points for ticket, points in choices)
    proven = score == upper_bound
    return BestPlay(score, proven, upper_bound, paid, completed, failed, (), bonus)
