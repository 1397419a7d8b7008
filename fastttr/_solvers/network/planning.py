"""The network that is worth most to a seat: what it scores, less a charge for what it takes.

The charge rises with the cars, the claims and the missing cards. A plan is chosen with route points
at half their value, since cars that it leaves over will earn such points too. It is then checked at
face value: no network may score more without taking more of one of the three.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.constants import FREE, UNREACHABLE
from fastttr._graph.twins import NO_TWIN, blocking_twin
from fastttr._graph.weights import CLOSED, label_groups
from fastttr._queries.stations import Sites
from fastttr._rules.cards import prices_of
from fastttr._rules.lacking import MOST_ROUTES
from fastttr._rules.paying import ANY_COLOR, PRICE, Price
from fastttr._rules.worth import points_of
from fastttr._runtime.records import new_words, record_of
from fastttr._solvers.network.effort import missing_alone, missing_together
from fastttr._solvers.network.loops import try_loops
from fastttr._solvers.network.problem import (
    CITY_SLOTS,
    CLAIMED,
    HOPELESS,
    LANE,
    NO_GROUP,
    NODE,
    PROBLEM,
    ROUTE_SLOTS,
    SCALE,
    TICKET_SLOTS,
    lay_routes,
    set_bonuses,
    set_goals,
)
from fastttr._solvers.network.search import appraise, explore
from fastttr._solvers.objective import Goal, Groups, Objective

POINT = 120
"""Worth is counted in these fractions of a point."""
CARD_RATE = POINT // 2

_CLAIM_RATE = POINT // 4
_CAR_IN_HAND = POINT * 2 // 5
"""What a car is charged beyond its best use on a route. It may yet serve a detour or a ticket."""
_STATION_POINT = POINT * 3 // 2
"""An unbuilt station is worth more than its points, since it may yet save a ticket."""
_BORROWING = 1
"""So that a station borrows nothing in vain."""
_DIVE = 40
_PRICE_STEP = 1.3


class Rates(NamedTuple):
    """No route pays for itself at these."""

    route_point: int
    car: int
    claim: int


@dataclass(frozen=True)
class Table:
    """What a seat plans from."""

    board: Board
    owners: Ints
    weights: Ints
    """The cars that each route takes: 0 for mine, and CLOSED for those that I cannot have."""
    trains: int
    hand: Ints
    sites: Sites
    at_face_value: bool = False
    """Whether route points count in full."""
    may_lack: int | None = None
    """In the last round, the cards that my one claim or station may lack. Before it, None."""
    by_rules: Ints | int = 0
    """What a claim of each route is thought to gain under the map's rules, in points."""
    barred: Sequence[int] = ()
    """The routes that those rules do not let me claim yet."""
    set_size: int = 0
    """The cards that stand for a locomotive for me, if those rules change that."""

    @cached_property
    def prices(self) -> Any:
        return prices_of(self.board, self.set_size)

    @cached_property
    def points(self) -> Ints:
        return np.array([points_of(route, self.board.rules) for route in self.board.routes])

    @cached_property
    def gains(self) -> Ints:
        return self.points + self.by_rules

    @cached_property
    def missing(self) -> Ints:
        return missing_alone(self.prices, self.hand)

    @cached_property
    def ends(self) -> Ints:
        routes = self.board._compiled.graph.routes
        return np.sort(np.stack([routes["city_a"], routes["city_b"]], 1).astype(np.int64))

    @cached_property
    def claimable(self) -> Ints:
        fits = (self.weights > 0) & (self.weights <= self.trains) & ~self._is_beside_mine
        if self.may_lack is None:
            return fits
        fits[list(self.barred)] = False
        return fits & (self.missing <= self.may_lack)

    @cached_property
    def stations_for(self) -> Ints:
        """The new stations that borrowing each route takes: 0, 1, or else UNREACHABLE."""
        lends = (self.owners != FREE) & (self.weights == CLOSED) & ~self._is_beside_mine
        new = self.sites.to_build[self.ends].min(axis=1)
        return np.where(lends & (new <= self.sites.left), new, UNREACHABLE)

    @cached_property
    def _is_beside_mine(self) -> Ints:
        routes, mine = self.board._compiled.graph.routes, np.where(self.weights == 0, 0, FREE)
        found = np.zeros(len(routes), np.bool_)
        for route in np.flatnonzero(routes["twin"] != np.arange(len(routes))).tolist():
            found[route] = blocking_twin(routes, mine, route, 0, False) != NO_TWIN
        return found

    @cached_property
    def rates(self) -> Rates:
        if self.at_face_value:  # The lowest that will do, since those give the tightest bounds.
            earned = (POINT * self.gains - CARD_RATE * self.missing)[self.claimable]
            most = (-(-earned // self.weights[self.claimable])).max(initial=0)
            return Rates(POINT, int(most) + 1, 1)
        # They depend on the board alone, so that no card or claim elsewhere upsets a plan.
        half, cars = POINT // 2, self.board._compiled.graph.routes["length"]
        most = (half * self.gains // cars).max(initial=0)
        return Rates(half, int(most) + _CAR_IN_HAND, _CLAIM_RATE)

    @property
    def station_rate(self) -> int:
        point = POINT if self.at_face_value else _STATION_POINT
        return point * self.board.rules.station_points + self.rates.claim

    @cached_property
    def worth(self) -> Ints:
        """Of claiming or borrowing each route, apart from cards and what it joins."""
        rates = self.rates
        claimed = rates.route_point * self.gains - rates.car * self.weights - rates.claim
        borrowed = -self.station_rate * (self.stations_for > 0) - _BORROWING
        return np.where(self.claimable, claimed, borrowed)

    def cars(self, routes: Sequence[int]) -> int:
        return int(np.maximum(self.weights[list(routes)], 0).sum())

    def groups(self, weights: Ints) -> Ints:
        labels = np.empty(len(self.board.cities), np.int64)
        label_groups(self.board._compiled.graph, weights, 0, labels)
        return labels

    def groups_with(self, routes: Sequence[int]) -> Ints:
        """A label for each city, once these routes are claimed or borrowed."""
        weights = self.weights.copy()
        weights[list(routes)] = 0
        return self.groups(weights)

    def joined(self, routes: Sequence[int]) -> Groups:
        """The same by name."""
        cities, labels = self.board.cities, self.groups_with(routes).tolist()
        return Groups(zip(cities, [cities[label] for label in labels], strict=True))

    def changed(self, **changes: Any) -> "Table":
        """With other rates, or after an opponent's claim."""
        after = replace(self, **changes)
        for name in ("prices", "points", "missing", "ends", "_is_beside_mine"):
            vars(after)[name] = getattr(self, name)
        return after

    def station_prices(self) -> Any:
        """For each station that I have left."""
        cards = range(
            self.board.rules.stations - self.sites.left + 1, self.board.rules.stations + 1
        )
        return np.array([Price(n, ANY_COLOR, 0, n, 0, 0) for n in cards], PRICE)

    def lacks(self, claims: Sequence[int], stations: int) -> int:
        """The further cards that these routes and so many new stations take."""
        prices: Any = np.concatenate([self.prices[list(claims)], self.station_prices()[:stations]])
        parts = range(0, len(prices), MOST_ROUTES)  # Only a huge board has several.
        hands = chain([self.hand], repeat(0 * self.hand))
        return sum(missing_together(prices[i : i + MOST_ROUTES], next(hands)) for i in parts)


class Found(NamedTuple):
    routes: tuple[int, ...]
    """Those to claim and those to borrow."""
    is_proven: bool


class Appraisal(NamedTuple):
    worth: int
    cars: int
    claims: int
    missing: int


class TooBigError(Exception):
    """The board or the hand does not fit the search."""


class Search:
    """A table and an objective, as the search of `best_network` reads them."""

    def __init__(self, table: Table, objective: Objective, losses: int = 1) -> None:
        """An open ticket loses its points `losses` times."""
        self._table, board = table, table.board
        self._ids = ids = _usable_routes(table)
        goals = _goals(table, objective, ids, losses)
        pairs = sum(len(goal.pairs) for goal in goals)
        if len(board.cities) > CITY_SLOTS or len(ids) > ROUTE_SLOTS or pairs > TICKET_SLOTS:
            raise TooBigError
        self._words, self._lane_words = new_words(PROBLEM), new_words(LANE)
        self._problem = problem = record_of(self._words, PROBLEM)
        self._lane = record_of(self._lane_words, LANE)
        city, cars = table.groups(table.weights), table.weights[ids].clip(0)
        problem["city_count"], problem["trains"] = len(city), min(table.trains, cars.sum())
        lay_routes(problem, table.ends[ids], city, cars, table.worth[ids])
        set_goals(problem, goals, dict(zip(board.cities, city.tolist(), strict=True)))
        mine = [board.routes[route] for route in np.flatnonzero(table.weights == 0)]
        set_bonuses(problem, board, objective, mine, ids)
        problem["attraction"] *= POINT
        problem["mandala"]["points"] *= POINT
        self._lane["mandala"] = problem["mandala"]
        prices, highest = [0, SCALE * POINT // 8], SCALE * sum(goal.gain for goal in goals)
        while prices[-1] <= highest:
            prices.append(int(prices[-1] * _PRICE_STEP))
        problem["price_count"], problem["prices"][: len(prices)] = len(prices), prices
        problem["surplus"] = -HOPELESS
        _set_effort(problem["effort"], table, ids)
        _set_later_costs(problem)
        self._places = {route: place for place, route in enumerate(ids.tolist())}
        self.work_done = 0
        if table.may_lack is not None:
            self._allow(int(cars.max(initial=0)), 1, table.may_lack)

    def _allow(self, cars: int, claims: int, missing: int) -> None:
        """From now on only networks within these count, and they rank by their scores alone."""
        effort = self._problem["effort"]
        effort["claims_allowed"], effort["missing_allowed"] = claims, missing
        effort["has_allowance"], self._problem["trains"] = True, cars

    def appraise(self, routes: Sequence[int]) -> Appraisal:
        """The worth is HOPELESS if the stations or the allowance do not suffice."""
        lane = self._lane
        lane["node"]["routes"], lane["best"] = self._states(routes), HOPELESS
        appraise(self._words, self._lane_words)
        spent = (int(lane["spent"][name]) for name in Appraisal._fields[1:])
        return Appraisal(int(lane["best"]), *spent)

    def best(self, work: int, *starts: Sequence[int]) -> Found:
        """The best network, or the best that this much work finds. See `LaneRecord.work`."""
        fitting = (
            start for start in ((), *starts) if self._table.cars(start) <= self._table.trains
        )
        worth, to_beat = max((self.appraise(start).worth, tuple(start)) for start in fitting)
        return self._run(work, worth, to_beat)

    def with_loops(self, work: int, to_beat: Sequence[int]) -> tuple[int, ...]:
        """A good network for the mandala."""
        self.appraise(to_beat)
        self._lane["work"] = self._lane["mandala"]["work"] = 0
        try_loops(self._words, self._lane_words, work, POINT // 3)
        self.work_done += work
        return self._best_routes()

    def _best_routes(self) -> tuple[int, ...]:
        return tuple(self._ids[self._lane["best_routes"][: len(self._ids)] > 0].tolist())

    def outdo(self, routes: Sequence[int], work: int) -> Found:
        """A network that scores more with no more cars, claims and missing cards, or this one.

        The table must be at face value. The search keeps that allowance.
        """
        worth, cars, claims, missing = self.appraise(routes)
        self._allow(cars, claims, missing)
        return self._run(work, worth + POINT * 9 // 10, routes)

    def _states(self, routes: Sequence[int]) -> Ints:
        """Only one of each kind of parallel routes is searched, and it stands for the others."""
        table, states = self._table, np.zeros(ROUTE_SLOTS, np.int8)
        for route in routes:
            if route in self._places:
                states[self._places[route]] = CLAIMED
                continue
            is_like = (table.ends[self._ids] == table.ends[route]).all(axis=1)
            is_like &= table.weights[self._ids] == table.weights[route]
            states[np.flatnonzero(is_like)[:1]] = CLAIMED
        return states

    def _run(self, work: int, worth: int, routes: Sequence[int]) -> Found:
        """Dive again and again from the open node that has the highest bound."""
        lane, mandala, nodes = self._lane, self._lane["mandala"], np.zeros(4 * _DIVE, NODE)
        nodes["bound"][0], nodes["group_of"][0] = -HOPELESS, NO_GROUP
        lane["best"], lane["work"], mandala["work"] = worth, 0, 0
        waiting, used = [(HOPELESS, 0)], 1
        while waiting and -waiting[0][0] > lane["best"] and lane["work"] + mandala["work"] < work:
            if used + _DIVE + 1 >= len(nodes):
                nodes = np.concatenate([nodes.view(np.uint8)] * 2).view(NODE)
            nodes[used], lane["size"] = nodes[heapq.heappop(waiting)[1]], 1
            explore(self._words, self._lane_words, nodes[used:], _DIVE)
            first, used = used, used + int(lane["size"])
            for place, bound in enumerate(nodes["bound"][first:used].tolist(), first):
                heapq.heappush(waiting, (-bound, place))
        self.work_done += int(lane["work"] + mandala["work"])
        is_proven = not waiting or bool(-waiting[0][0] <= lane["best"])
        return Found(self._best_routes() if lane["best"] > worth else tuple(routes), is_proven)


def _usable_routes(table: Table) -> Ints:
    """In order of their cities. Of parallel routes that cost and score the same, only the first."""
    kinds: dict[tuple[Any, ...], int] = {}
    ends, worth, cars = table.ends.tolist(), table.worth.tolist(), table.weights.tolist()
    prices = table.prices.copy()
    is_held = np.isin(prices["color"], [ANY_COLOR, *np.flatnonzero(table.hand)])
    prices["color"][~is_held] = -1  # All colours that I lack are alike.
    price_kinds = (prices if table.hand.any() else prices["length"]).tolist()
    for route in np.flatnonzero(table.claimable | (table.stations_for <= 1)).tolist():
        kind = price_kinds[route] if cars[route] > 0 else None
        kinds.setdefault((*ends[route], cars[route], worth[route], kind), route)
    return np.array(sorted(kinds.values(), key=ends.__getitem__), np.int64)


def _goals(table: Table, objective: Objective, ids: Ints, losses: int) -> list[Goal]:
    groups, reach = table.joined(()), table.joined(ids.tolist())
    goals = [
        goal._replace(pairs=tuple((a, b, POINT * gain) for a, b, gain in goal.pairs))
        for goal in objective.goals(groups, reach, losses)
    ]
    return sorted(goals, key=lambda goal: len(goal.pairs) > 1)


def _set_effort(effort: Any, table: Table, ids: Ints) -> None:
    count, sites, is_claim = len(ids), table.sites, table.claimable[ids]
    effort["is_charged"], effort["station_rate"] = True, table.station_rate
    effort["car_rate"], effort["claim_rate"] = table.rates.car, table.rates.claim
    effort["card_rate"], effort["hand"] = CARD_RATE, table.hand
    effort["hand_size"], effort["prices"][:count] = table.hand.sum(), table.prices[ids]
    first = table.board.rules.stations - sites.left + 1
    effort["prices"][ROUTE_SLOTS : ROUTE_SLOTS + sites.left] = table.station_prices()
    for_station = first * table.stations_for[ids]
    lacking = (for_station - table.hand.sum()).clip(0)
    effort["cards"][:count] = np.where(is_claim, table.prices["length"][ids], for_station)
    effort["missing"][:count] = np.where(is_claim, table.missing[ids], lacking)
    effort["stations"], effort["stations_left"] = table.board.rules.stations, sites.left
    effort["ends"][:count], effort["to_build"][: len(sites.to_build)] = (
        table.ends[ids],
        sites.to_build,
    )


def _set_later_costs(problem: Any) -> None:
    """What groups after the first must pay. The two bounds overlap, so only one is given."""
    routes = problem["routes"][: problem["route_count"]]
    costs = CARD_RATE * problem["effort"]["missing"][: len(routes)] - routes["points"]
    if problem["needs_all"].any():
        _set_own_costs(problem, routes, costs)
        return
    far = np.full((problem["city_count"],) * 2, costs.sum())
    np.minimum.at(far, (routes["city_a"], routes["city_b"]), costs)
    far = np.minimum(far, far.T)
    for city in range(len(far)):
        np.minimum(far, far[:, city, np.newaxis] + far[city], out=far)
    pairs = problem["tickets"][: problem["ticket_count"]]
    problem["path_cost"][: len(pairs)] = far[pairs["city_a"], pairs["city_b"]]


def _set_own_costs(problem: Any, routes: Any, costs: Ints) -> None:
    """Each city of a tree but its root has a route of its own. A city counts for one district."""
    first = problem["first_ticket"]
    cheapest = np.full(problem["city_count"], costs.max(initial=0))
    for end in ("city_a", "city_b"):
        np.minimum.at(cheapest, routes[end], costs)
    for goal in np.flatnonzero(problem["needs_all"]):
        pairs = problem["tickets"][first[goal] : first[goal + 1]]
        cities = np.union1d(pairs["city_a"], pairs["city_b"])
        problem["own_cost"][goal] = cheapest[cities].sum() - cheapest[cities].max()
        cheapest[cities] = 0
