"""What my train cards can do: the routes that they pay for, the nearest path, and the best play."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, product

import numpy as np

from fastttr._advice.map_rules import purchases_for
from fastttr._advice.players import check_twins
from fastttr._advice.reach import Reach
from fastttr._advice.spending import UNKNOWN_CARDS, payments
from fastttr._advice.status import where_to_build, why_no_way
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Listing, Result
from fastttr._base.text import counted, listed, text_table, wrapped_lines
from fastttr._board.board import Board
from fastttr._board.cards import CARD_NAMES, cards_text, check_in_pack, hand_of, named_cards
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE
from fastttr._board.names import City
from fastttr._board.pieces import Route
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._queries.paths import cities_along
from fastttr._queries.view import View
from fastttr._rules.cards import price_of, prices_of
from fastttr._rules.paying import colored_spaces
from fastttr._rules.standings import Station
from fastttr._runtime.watching import clock
from fastttr._solvers.card_path import fewest_cards_path
from fastttr._solvers.objective import check_rules, left_out_on, objective_on
from fastttr._solvers.play.problem import BestPlay, Problem, best_play

_SEARCH_STEPS = 10_000_000  # About a tenth of a second.


@dataclass(frozen=True)
class Payable(Result):
    """A route that I may claim now, with the cards that I hold.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=4)
    >>> advisor.set_cards({"red": 1})
    >>> advisor.affordable()[0].pay
    {'red': 1}
    """

    id: int
    route: Route
    pay: dict[str, int]
    """The payment that spends the fewest locomotives."""

    def __str__(self) -> str:
        text = f"{self.route}: {cards_text(self.pay)}"
        return f"{text}, and any extra" if self.route.tunnel else text


@dataclass(frozen=True)
class Leg(Result):
    """A route still to claim, with the cards that I hold for it and those that I lack.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=4)
    >>> advisor.set_cards({"red": 1})
    >>> (leg,) = advisor.card_path("Boston", "New York").legs
    >>> leg.pay, leg.missing
    ({'red': 1}, {'red': 1})
    """

    id: int
    route: Route
    pay: dict[str, int]
    missing: dict[str, int]


@dataclass(frozen=True)
class CardPath(Result):
    """The path that needs the fewest further cards. Tunnels' extra cards are not counted.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=4)
    >>> advisor.set_cards({"red": 1})
    >>> path = advisor.card_path("Boston", "New York")
    >>> path.further_cards, path.cars
    (1, 2)
    """

    further_cards: int | None
    """None if no path fits my trains, whatever stations do."""
    cars: int | None
    cities: tuple[City, ...]
    legs: tuple[Leg, ...]
    exact: bool
    """If False, `further_cards` is an upper bound: the search was cut short, or sets of any cards,
    which it does not count, might save some."""
    reason: str | None = None
    stations: tuple[Station, ...] = ()
    """The fewest to build, if there is no path without. Their cards are not counted."""
    needs: tuple[str, ...] = ()
    """What I must buy for it under a map's rule. Those cards are not counted either."""

    def __str__(self) -> str:
        if self.further_cards is None or self.cars is None:
            return f"Impossible: {self.reason}."
        headline = (
            f"{'' if self.exact else 'At most '}{counted(self.further_cards, 'further card')}, "
            f"{counted(self.cars, 'car')}: {' – '.join(map(str, self.cities))}."
        )
        if self.stations:
            headline += f" It also takes {where_to_build(self.stations)}."
        if self.needs:
            headline += f" It also takes {listed(self.needs)}."
        rows = [
            (leg.route, *(cards_text(cards) if cards else "" for cards in (leg.pay, leg.missing)))
            for leg in self.legs
        ]
        if not rows:
            return wrapped_lines(headline)
        return "\n".join([wrapped_lines(headline), text_table(("Claim", "Hold", "Lack"), rows)])


def my_hand(view: View) -> Ints:
    if view.cards is None:
        raise FastTTRError(UNKNOWN_CARDS)
    hand = hand_of(view.cards)
    check_in_pack(view.board.rules, hand)
    return hand


def affordable(view: View) -> Listing[Payable]:
    check_twins(view)
    barred = view._barred(view.seat)
    found = [
        Payable(i, view.board.routes[i], pay)
        for i, pay in payments(view, my_hand(view)).items()
        if i not in barred and not view._why_not_claim(i, view.seat)
    ]
    found.sort(key=lambda payable: -payable.route.length)
    return Listing(found, "routes", "You cannot pay for any route.")


def card_path(reach: Reach, city_a: City, city_b: City) -> CardPath:
    """A country stands for the best of its border points."""
    path = _best_path(reach, city_a, city_b, reach.best_borrowing)
    if path.cars is not None:
        return path
    way = reach.way_between(city_a, [city_b])
    if way is None or way.cars > reach.trains:
        return replace(path, reason=why_no_way(way, reach.trains))
    # Other stations might leave a path that suits my cards better.
    path = _best_path(reach, city_a, city_b, reach.borrowing(way))
    return replace(path, exact=path.further_cards == 0, stations=reach.stations_on(way))


def _best_path(reach: Reach, city_a: City, city_b: City, position: Ints) -> CardPath:
    pairs = product(reach.board._ids_at(city_a), reach.board._ids_at(city_b))
    weights = reach.weights(position)
    paths = [_path_between(reach, start, end, weights) for start, end in pairs]
    found = [path for path in paths if path.cars is not None]
    best = min(found, key=lambda path: (path.further_cards, path.cars), default=paths[0])
    return replace(best, exact=all(path.exact for path in found))


def _path_between(reach: Reach, start: int, end: int, weights: Ints) -> CardPath:
    board, hand = reach.board, my_hand(reach.view)
    path, colors = np.empty((2, len(board.cities)), np.int64)
    prices = prices_of(board, reach.view._set_size(reach.view.seat))
    tables = board._compiled.graph, prices, weights, hand
    size, exact = fewest_cards_path(*tables, start, end, reach.trains, _SEARCH_STEPS, path, colors)
    if size == NO_ROUTE:
        return CardPath(None, None, (), (), True)
    routes = path[:size].tolist()
    steps = [(i, int(color)) for i, color in zip(routes, colors, strict=False) if weights[i]]
    legs = _legs(board, [(i, board.routes[i], color) for i, color in steps], hand)
    further = sum(sum(leg.missing.values()) for leg in legs)
    cars = sum(leg.route.trains for leg in legs)
    needs = tuple(action.label for action in purchases_for(reach.view, (i for i, _ in steps)))
    return CardPath(further, cars, cities_along(board, start, routes), legs, exact, needs=needs)


def _legs(board: Board, steps: list[tuple[int, Route, int]], hand: Ints) -> tuple[Leg, ...]:
    """Share out the hand: colours first, then locomotives for ferries, then for the gaps."""
    pay, missing = np.zeros((2, len(steps), CARD_KINDS), np.int64)

    def cover(step: int, wanted: int, card: int) -> None:
        count = min(missing[step, wanted], hand[card])
        missing[step, wanted] -= count
        pay[step, card] += count
        hand[card] -= count

    prices = [price_of(route, board.rules) for _, route, _ in steps]
    takes_wilds = [price.wilds == price.length for price in prices]
    # The routes on which no locomotive can stand for a colour get their cards first.
    for step in sorted(range(len(steps)), key=takes_wilds.__getitem__):
        _, route, color = steps[step]
        missing[step, color] = colored_spaces(prices[step])
        missing[step, LOCOMOTIVE] = route.length - missing[step, color]
        cover(step, color, color)
        cover(step, LOCOMOTIVE, LOCOMOTIVE)
    for step, (_, _, color) in enumerate(steps):
        if takes_wilds[step]:
            cover(step, color, LOCOMOTIVE)
    legs = []
    for step, (route_id, route, color) in enumerate(steps):
        lacking = named_cards(missing[step])
        if route.color != CARD_NAMES[color] and not pay[step, color] and missing[step, color]:
            lacking = {"of one colour": lacking.pop(CARD_NAMES[color]), **lacking}
        legs.append(Leg(route_id, route, named_cards(pay[step]), lacking))
    return tuple(legs)


def best_play_from(reach: Reach, turns: int | None, seconds: float) -> BestPlay:
    """Decide what my stations borrow one by one, the most promising choices first.

    A station that is still undecided borrows all its routes at once, which gives a bound.
    """
    check_rules("best_play", reach.board)
    problem = _problem(reach.view, turns)
    stations = _borrowable(reach.view, problem)
    left_out = left_out_on(reach.board)
    if not stations:
        return replace(best_play(problem, seconds), left_out=left_out)

    def search(borrowed: Iterable[int], seconds: float, to_beat: int | None) -> BestPlay:
        routes = [reach.board.routes[i] for i in borrowed]
        return best_play(replace(problem, borrowed=routes), seconds, to_beat)

    as_now = reach.borrowed(reach.best_borrowing)
    # With no time to search, this gives a first bound.
    ceiling = search(chain(*stations), 0, None).upper_bound
    deadline = clock() + seconds
    best = search(as_now, seconds / 2, None)
    bound = best.score
    waiting: list[tuple[int, tuple[int, ...]]] = [(-ceiling, ())]
    while waiting and -waiting[0][0] > best.score and (left := deadline - clock()) > 0:
        _, chosen = heapq.heappop(waiting)
        undecided = stations[len(chosen) :]
        play = search(chain(chosen, *undecided), left, best.score)
        if undecided:
            for route in undecided[0]:
                heapq.heappush(waiting, (-play.upper_bound, (*chosen, route)))
        else:
            bound = max(bound, play.upper_bound)
            best = play if play.score > best.score else best
    bound = max([bound, *(-key for key, _ in waiting)])
    return replace(best, upper_bound=bound, proven=best.score == bound, left_out=left_out)


def _problem(view: View, turns: int | None) -> Problem:
    routes = view.board.routes
    return Problem(
        routes={i: route for i, route in enumerate(routes) if not view._why_closed(i, view.seat)},
        objective=objective_on(view.board, [card.ticket for card in view._tickets_of(view.seat)]),
        hand=my_hand(view).tolist(),
        trains=view._trains_left(view.seat),
        turns=turns,
        one_of_twins=True,
        mine=[routes[i] for i, owner in view._claims if owner == view.seat],
        rules=view.board.rules,
    )


def _borrowable(view: View, problem: Problem) -> list[list[int]]:
    """For each of my stations that could serve a ticket, an opponent's route to each neighbour."""
    board = view.board
    mine = [station.city for station in view.stations if station.player == view.seat]
    stations: dict[City, dict[City, int]] = {city: {} for city in mine}
    for i, owner in view._claims:
        a, b = board.routes[i].city_a, board.routes[i].city_b
        for here, there in ((a, b), (b, a)):
            if owner != view.seat and here in stations:
                stations[here][there] = i
    # A borrowed route is a dead end unless something else meets it at the station.
    met = set(chain(*stations.values()))
    for route in (*problem.routes.values(), *problem.mine):
        met |= {route.city_a, route.city_b}
    for ticket in problem.objective.tickets:
        met.update(*(pair[:2] for pair in problem.objective.pairs_of(ticket)))
    return [list(ways.values()) for city, ways in stations.items() if ways and city in met]
