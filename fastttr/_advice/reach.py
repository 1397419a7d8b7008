"""What my tickets cost, under each choice of routes that my stations can borrow."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

import numpy as np

from fastttr._advice.players import check_twins
from fastttr._base.arrays import Ints
from fastttr._base.text import counted, listed
from fastttr._board.board import Board
from fastttr._board.constants import FREE, UNREACHABLE
from fastttr._board.holdings import rule_actions
from fastttr._board.names import City
from fastttr._board.pieces import places_of
from fastttr._map_rules._rule import Action
from fastttr._queries.draws import DrawQuery
from fastttr._queries.inputs import single_query
from fastttr._queries.paths import Measure, Path, distances, shortest_path
from fastttr._queries.position import Position, position_of
from fastttr._queries.stations import Sites, StationPaths, Way, sites_for
from fastttr._queries.view import View
from fastttr._rules.standings import Station

MAX_BORROWINGS = 4096
_SECONDS_FOR_BORROWINGS = 0.04


class SharedWay(NamedTuple):
    path: Path
    actions: list[Action]
    """A claim beside its owner for each of the path's routes that is taken."""

    def text(self, board: Board) -> str:
        routes = listed([str(board.routes[action.route]) for action in self.actions])
        fees = counted(sum(action.fee for action in self.actions), "locomotive")
        return f"{self.actions[0].label} on {routes}, for {fees} more"


class Reach:
    """The sums that a view's questions share. Each is worked out once, when first needed."""

    def __init__(self, view: View) -> None:
        check_twins(view)
        self.view = view._with_own_tickets_in_deck()  # The kernels know tickets only by id.
        self.board = self.view.board
        self.trains = view._trains_left(view.seat)
        self.held = [seen.id for seen in self.view.tickets]
        self.drawn = [seen.id for seen in self.view.offer]

    def at(self, owners: Ints | None, held: Any = None) -> Position:
        """My position, if the routes had these owners and I held these tickets."""
        return position_of(self.board, owners, self.view.seat, self.view.players, held=held)

    def weights(self, owners: Ints) -> Ints:
        """The cars that each route would take."""
        return single_query(self.at(owners)).cars(0)

    def points(self, ids: Sequence[int]) -> Ints:
        """What each ticket loses if it is not done, and the least that it wins if it is."""
        return np.array([self.board.tickets[i].points for i in ids], np.int64)

    @cached_property
    def borrowings(self) -> Ints:
        """One position for each choice of routes to borrow, with those routes shown as mine."""
        view, graph = self.view, self.board._compiled.graph
        choices = []
        for city in np.flatnonzero(view._station_owners == view.seat):
            routes = graph.arcs["route"][graph.first_arc[city] : graph.first_arc[city + 1]]
            if theirs := [r for r in routes if view._owners[r] not in (FREE, view.seat)]:
                choices.append(theirs)
        combinations = list(islice(product(*choices), MAX_BORROWINGS))
        positions = np.tile(view._owners, (len(combinations), 1))
        for position, borrowed in zip(positions, combinations, strict=True):
            position[list(borrowed)] = view.seat
        return positions

    def choice_cars(self, ids: Sequence[int], positions: Ints) -> Ints:
        """[positions, choices]: the cars that each choice of each ticket needs on its own."""
        pairs = [pair for i in ids for pair in places_of(self.board.tickets[i])]
        return distances(self.board, pairs, self.at(positions), threads=1)

    def cars(self, ids: Sequence[int], positions: Ints) -> Ints:
        """[positions, tickets]: the cars that each ticket needs on its own, by any choice."""
        return self._by_ticket(np.minimum, ids, self.choice_cars(ids, positions))

    def scores(self, ids: Sequence[int], positions: Ints) -> Ints:
        """[positions, tickets]: the points of each ticket's best connected choice, or else 0."""
        points = np.array([p for i in ids for *_, p in self.board.tickets[i].choices], np.int64)
        return self._by_ticket(np.maximum, ids, (self.choice_cars(ids, positions) == 0) * points)

    def _by_ticket(self, best: np.ufunc, ids: Sequence[int], by_choice: Ints) -> Ints:
        if by_choice.shape[-1] == len(ids):
            return by_choice
        firsts = np.cumsum([0, *(len(places_of(self.board.tickets[i])) for i in ids[:-1])])
        return best.reduceat(by_choice, firsts, axis=-1)

    @cached_property
    def held_cars(self) -> Ints:
        return self.cars(self.held, self.borrowings)

    @cached_property
    def best_borrowing(self) -> Ints:
        """The one that scores best now and, among those, leaves the open tickets best off."""
        cars, points = self.held_cars, self.points(self.held)
        done, possible = cars == 0, cars <= self.trains
        to_lay = np.where(possible, cars, 0).sum(axis=1)
        # A ticket that is done wins its best choice, and also does not lose its lowest.
        gained = self.scores(self.held, self.borrowings).sum(axis=1) + done @ points
        order = np.lexsort((to_lay, possible @ -points, -done.sum(axis=1), -gained))
        return self.borrowings[order[0], ...]

    def path(self, ticket_id: int, position: Ints | None, by: Measure = "cars") -> Path:
        """To the ticket's nearest choice and, among those, the one that scores most."""
        mine = self.at(position)
        choices = sorted(self.board.tickets[ticket_id].choices, key=lambda choice: -choice[2])
        paths = (shortest_path(self.board, start, end, mine, by=by) for start, end, _ in choices)
        return min(paths, key=lambda path: (path.cost, path.cars))

    @cached_property
    def sites(self) -> Sites:
        return sites_for(self.board, self.view._station_owners, self.view.seat)

    def station_paths(self, position: Ints) -> StationPaths:
        return StationPaths(self.board, position, self.weights(position), self.sites)

    @cached_property
    def paths(self) -> StationPaths:
        return self.station_paths(self.view._owners)

    def way_between(self, start: City, ends: Iterable[City]) -> Way | None:
        """With the help of any stations, built or not. See `StationPaths.way`."""
        return self.paths.between(start, ends, self.trains)

    def way(self, ticket_id: int) -> Way | None:
        """The same for a ticket on its own, by any choice. None if it is cut off."""
        return self.paths.for_ticket(self.board.tickets[ticket_id], self.trains)

    def is_possible(self, ticket_id: int) -> bool:
        way = self.way(ticket_id)
        return (way is not None and way.cars <= self.trains) or bool(self.beside_owners(ticket_id))

    @cached_property
    def shareable(self) -> dict[int, Action]:
        """The opponents' routes that a map's rule lets me claim too."""
        view, found = self.view, {}
        for action in (each.action for each in rule_actions(self.board)):
            if action.route >= 0 and view._owners[action.route] != FREE:
                route = self.board.routes[action.route]
                beside = list(self.board.route_ids(route.city_a, route.city_b))
                if view.seat not in view._owners[beside]:
                    found[action.route] = action
        return found

    def beside_owners(self, ticket_id: int) -> SharedWay | None:
        """A way that fits my trains by claiming opponents' routes too: just one, if that does."""
        ids, cars = list(self.shareable), self.board._compiled.graph.routes["length"]
        if not ids:
            return None
        singly = np.tile(self.view._owners, (len(ids), 1))
        singly[np.arange(len(ids)), ids] = self.view.seat
        totals = self.cars([ticket_id], singly)[:, 0].astype(np.int64) + cars[ids]
        opened = [ids[totals.argmin()]] if totals.min() <= self.trains else ids
        position = self.view._owners.copy()
        position[opened] = FREE
        path = self.path(ticket_id, position)
        # Once a route is free, the path may take its twin instead.
        steps = {frozenset(pair) for pair in pairwise(path.cities)}
        ends = {frozenset((r.city_a, r.city_b)): i for i in opened for r in [self.board.routes[i]]}
        actions = [self.shareable[route] for pair, route in ends.items() if pair in steps]
        return SharedWay(path, actions) if actions and path.cars <= self.trains else None

    def borrowing(self, way: Way) -> Ints:
        """My position, with the routes that a way borrows shown as mine."""
        position = self.view._owners.copy()
        position[list(way.borrows.values())] = self.view.seat
        return position

    def stations_on(self, way: Way) -> tuple[Station, ...]:
        """Those that a way has still to build."""
        cities, routes = self.board.cities, self.board.routes
        new = ((city, route) for city, route in way.borrows.items() if self.sites.to_build[city])
        return tuple(Station(cities[city], routes[route]) for city, route in new)

    def candidates(self, drawn: Sequence[int] = ()) -> tuple[Ints, list[int], bool]:
        """The borrowings worth planning with, and the held tickets that are possible under them.

        They keep the most held points possible. If there are too many to solve in good time, only
        the most promising are given, and the last value is False.
        """
        possible = self.held_cars <= self.trains
        cars = np.where(possible, self.held_cars, 0).sum(axis=1)
        best = np.lexsort((cars, possible @ -self.points(self.held)))[0]
        alive = [ticket for ticket, fits in zip(self.held, possible[best], strict=True) if fits]
        rows = np.flatnonzero((possible == possible[best]).all(axis=1))
        if len(rows) == 1:
            return self.borrowings[rows], alive, True
        new = np.minimum(self.cars(drawn, self.borrowings[rows]), 2 * self.trains).sum(axis=1)
        rows = rows[np.argsort(cars[rows] + new, kind="stable")]
        undone = [t for t, n in zip(self.held, self.held_cars.max(axis=0), strict=True) if n]
        work = DrawQuery(self.at(None, sorted({*alive} & {*undone})), list(drawn))
        most = max(1, int(_SECONDS_FOR_BORROWINGS / work.effort.worst))
        return self.borrowings[rows[:most]], alive, len(rows) <= most

    def borrowed(self, position: Ints) -> tuple[int, ...]:
        return tuple(np.flatnonzero(position != self.view._owners).tolist())


def or_none(cars: int) -> int | None:
    return None if cars >= UNREACHABLE else int(cars)
