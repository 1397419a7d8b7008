"""What my train cards can do."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from fastttr._advice.players import check_twins
from fastttr._advice.reach import Reach
from fastttr._advice.spending import payments
from fastttr._advice.status import scoring_position, why_impossible
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Listing, Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._board.board import Board
from fastttr._board.cards import CARD_NAMES, cards_text, check_in_pack, hand_of, named_cards
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE
from fastttr._board.names import City
from fastttr._board.pieces import Route
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._queries.paths import cities_along, distances
from fastttr._queries.view import View
from fastttr._rules.cards import price_of, prices_of
from fastttr._rules.paying import colored_spaces
from fastttr._solvers.card_path import fewest_cards_path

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
    """None if no path fits my trains."""
    cars: int | None
    cities: tuple[City, ...]
    legs: tuple[Leg, ...]
    exact: bool
    """If False, `further_cards` is an upper bound: the search was cut short, or sets of any cards,
    which it does not count, might save some."""
    reason: str | None = None

    def __str__(self) -> str:
        if self.further_cards is None or self.cars is None:
            return f"Impossible: {self.reason}."
        headline = (
            f"{'' if self.exact else 'At most '}{counted(self.further_cards, 'further card')}, "
            f"{counted(self.cars, 'car')}: {' – '.join(map(str, self.cities))}."
        )
        rows = [
            (leg.route, *(cards_text(cards) if cards else "" for cards in (leg.pay, leg.missing)))
            for leg in self.legs
        ]
        if not rows:
            return wrapped_lines(headline)
        return "\n".join([wrapped_lines(headline), text_table(("Claim", "Hold", "Lack"), rows)])


def my_hand(view: View) -> Ints:
    if view.cards is None:
        raise FastTTRError("I do not know your cards; set them first")
    hand = hand_of(view.cards)
    check_in_pack(view.board.rules, hand)
    return hand


def affordable(view: View) -> Listing[Payable]:
    check_twins(view)
    found = [
        Payable(i, view.board.routes[i], pay)
        for i, pay in payments(view.board, my_hand(view)).items()
        if not view._why_not_claim(i, view.seat)
    ]
    found.sort(key=lambda payable: -payable.route.length)
    return Listing(found, "routes", "You cannot pay for any route.")


def card_path(reach: Reach, city_a: City, city_b: City) -> CardPath:
    """A country stands for the best of its border points."""
    pairs = product(reach.board._ids_at(city_a), reach.board._ids_at(city_b))
    paths = [_path_between(reach, start, end) for start, end in pairs]
    if found := [path for path in paths if path.cars is not None]:
        best = min(found, key=lambda path: (path.further_cards, path.cars))
        return replace(best, exact=all(path.exact for path in found))
    position = reach.at(reach.borrowings[scoring_position(reach)])
    cars = distances(reach.board, [(city_a, city_b)], position)[0]
    return replace(paths[0], reason=why_impossible(int(cars), reach.trains))


def _path_between(reach: Reach, start: int, end: int) -> CardPath:
    board, hand = reach.board, my_hand(reach.view)
    position = reach.borrowings[scoring_position(reach)]
    weights = reach.weights(position)
    path, colors = np.empty((2, len(board.cities)), np.int64)
    tables = board._compiled.graph, prices_of(board), weights, hand
    size, exact = fewest_cards_path(*tables, start, end, reach.trains, _SEARCH_STEPS, path, colors)
    if size == NO_ROUTE:
        return CardPath(None, None, (), (), True)
    routes = path[:size].tolist()
    steps = [(i, int(color)) for i, color in zip(routes, colors, strict=False) if weights[i]]
    legs = _legs(board, [(i, board.routes[i], color) for i, color in steps], hand)
    further = sum(sum(leg.missing.values()) for leg in legs)
    cars = sum(leg.route.trains for leg in legs)
    return CardPath(further, cars, cities_along(board, start, routes), legs, exact)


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
