"""What it would cost a plan if an opponent took one of its routes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from fastttr._advice.best_plan import WORK, cars_for, fitting, objective_of, rough_plan
from fastttr._advice.players import UnknownPlayersError, are_twins_in_doubt
from fastttr._advice.reach import Reach
from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._board.constants import NO_TICKET, OTHER, UNREACHABLE
from fastttr._board.pieces import Route, Ticket
from fastttr._graph.dijkstra import cut_off_tickets
from fastttr._graph.ends import cities_in
from fastttr._graph.networks import NO_ROW, network_rows
from fastttr._graph.programs import programs_of
from fastttr._queries.choices import aims_of
from fastttr._queries.inputs import Query
from fastttr._queries.stations import place_stations
from fastttr._solvers.network.planning import (
    Search,
    Table,
    TooBigError,
    completed,
    for_tickets,
)

_AT_ANY_PRICE = 32
"""How many times a ticket's points count, when the question is whether it can be saved."""
_NEVER_HALT = np.zeros(1, np.uint8)


@dataclass(frozen=True)
class PlannedRoute(Result):
    """A route of the plan, and what it would cost me if an opponent took it.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
    >>> _ = advisor.hold("Denver", "El Paso")
    >>> urgent = advisor.plan().routes[0]
    >>> print(urgent.route, urgent.consequence())
    Denver–Santa Fe (2 gray) 4 more cars
    """

    id: int
    route: Route
    extra_cars: int | None
    """The cars beyond the plan's that its tickets would then take; None if they would not fit."""
    lost_tickets: tuple[Ticket, ...] = ()
    """Tickets that would be cut off, or would no longer fit my trains, whatever stations do."""
    lost_points: int = 0
    """What those would have scored; or else the least that going to a lower choice gives up."""
    extra_stations: int = 0
    """The further stations that it would take, where my trains alone would not do."""
    for_bonus: bool = False
    """Whether the plan's tickets are complete without it."""

    def consequence(self) -> str:
        """What losing the route would cost, in words."""
        parts = []
        if self.lost_tickets:
            parts.append(f"loses {', '.join(map(str, self.lost_tickets))}")
        elif self.lost_points:
            parts.append("a lower choice")
        if self.extra_stations:
            parts.append(counted(self.extra_stations, "more station"))
        if self.extra_cars:
            parts.append(counted(self.extra_cars, "more car"))
        return "; ".join(parts) or ("part of a bonus" if self.for_bonus else "no more cars")


def planned_routes(reach: Reach, table: Table, routes: Sequence[int]) -> list[PlannedRoute]:
    """The routes to claim among those of a plan. The one that I can least spare comes first."""
    claims = [route for route in sorted(routes) if table.weights[route] > 0]
    if not claims:
        return []
    objective = objective_of(reach, reach.held)
    scores = completed(table, objective, routes)
    aimed = {t: points for t, points in zip(reach.held, scores, strict=True) if points is not None}
    # In each row an opponent has taken one of them.
    positions = np.tile(table.owners, (len(claims), 1))
    positions[np.arange(len(claims)), claims] = OTHER
    if reach.view.players is None and are_twins_in_doubt(table.board, positions, reach.view.seat):
        raise UnknownPlayersError("the cost of losing a double route of the plan")
    positions[:, [route for route in routes if route not in claims]] = reach.view.seat
    now = int(table.weights[claims].sum())
    cars = _fewest_cars(reach, table.groups_with(routes), aimed, positions)
    is_short = cars > table.trains
    found = {}
    for route, after in zip(claims, cars.tolist(), strict=True):
        if completed(table, objective, [r for r in routes if r != route]) == scores:
            found[route] = PlannedRoute(route, table.board.routes[route], 0, for_bonus=True)
        elif after <= table.trains:
            found[route] = PlannedRoute(route, table.board.routes[route], max(0, after - now))
    is_short &= [route not in found for route in claims]
    short = list(compress(claims, is_short))
    cars_without = dict(zip(claims, cars.tolist(), strict=True))
    if short and not table.sites.can_borrow:
        found |= {step.id: step for step in _losses(reach, short, positions[is_short], aimed)}
        # Where a border point is cut off, another of the same country may do.
        short = [r for r in short if cars_without[r] == UNREACHABLE and not found[r].lost_tickets]
    for route in short:
        found[route] = _searched_loss(reach, table, routes, route, aimed, WORK // 6 // len(short))
    return sorted(
        found.values(),
        key=lambda r: (r.for_bonus, -r.lost_points, -r.extra_stations, -cars_without[r.id], r.id),
    )


def _losses(
    reach: Reach, routes: list[int], positions: Ints, aimed: dict[int, int]
) -> Iterator[PlannedRoute]:
    """Without each route my trains would not do, so a ticket goes, or takes a lower choice."""
    tickets = {t: reach.board.tickets[t] for t in aimed}
    steps_down = (aimed[t] - points for t in aimed for *_, points in tickets[t].choices)
    least_step = min((step for step in steps_down if step > 0), default=0)
    for route, kept in zip(routes, fitting(reach, list(aimed), positions), strict=True):
        lost = list(compress(aimed, ~kept))
        points = sum(aimed[t] for t in lost) if lost else least_step
        lost_tickets = tuple(tickets[t] for t in lost)
        yield PlannedRoute(route, reach.board.routes[route], None, lost_tickets, points)


def _fewest_cars(reach: Reach, groups: Ints, aimed: dict[int, int], positions: Ints) -> Ints:
    """For each position, with each ticket to the plan's choice. UNREACHABLE if one is cut off."""
    board, tickets = reach.board, list(aimed)
    if not tickets:
        return np.zeros(len(positions), np.int64)
    if any(points > board.tickets[t].points for t, points in aimed.items()):
        cars = _cars_to_choices(reach, groups, aimed, positions)
        if cars is not None:
            return cars
    alone = reach.cars(tickets, positions)
    cars = cars_for(reach, np.where(alone > 0, tickets, NO_TICKET), positions)
    return np.where((alone == UNREACHABLE).any(axis=1), UNREACHABLE, cars)


def _cars_to_choices(
    reach: Reach, groups: Ints, aimed: dict[int, int], positions: Ints
) -> Ints | None:
    """None if the board or the hand is too big for the lanes."""
    board, aims = reach.board, aims_of(reach.board)
    programs = programs_of(board._compiled).with_trees._replace(ends=aims.ends)
    if not programs.trees.cells:
        return None

    def is_met(aim: int) -> bool:
        starts, ends = (groups[cities_in(aims.ends, end)] for end in aims.ends.of_ticket[aim])
        return not set(starts.tolist()).isdisjoint(ends.tolist())

    best = [next(filter(is_met, range(aims.first[t], aims.first[t + 1])), t) for t in aimed]
    hand, batch = np.array([best], np.int64), Query(reach.at(positions)).part(0, len(positions))
    networks = np.zeros(positions.shape, np.bool_)
    if network_rows(programs, batch, hand, networks, _NEVER_HALT) != NO_ROW:
        return None
    is_cut_off = np.empty((len(positions), len(best)), np.bool_)
    cut_off_tickets(programs.graph, aims.ends, batch, hand, is_cut_off)
    cars = networks @ programs.graph.routes["length"]
    return np.where(is_cut_off.any(axis=1), UNREACHABLE, cars)


def _searched_loss(
    reach: Reach, table: Table, routes: Sequence[int], lost: int, aimed: dict[int, int], work: int
) -> PlannedRoute:
    """My trains alone would not do, so save all that stations and lower choices can."""
    board, owners = table.board, table.owners.copy()
    owners[lost] = OTHER
    after = table.with_owners(owners, reach.weights(owners))
    objective = for_tickets(objective_of(reach, list(aimed)))
    rest = [route for route in routes if route != lost]
    saved = routes  # Borrowing the very route is often all that it takes.
    if _new_stations(after, saved) is None:
        try:
            saved = Search(after, objective, scale=_AT_ANY_PRICE).best(work, rest).routes
        except TooBigError:
            saved = rough_plan(reach, after, list(aimed))
    scores = completed(after, objective, saved)
    tickets = tuple(t for t, score in zip(objective.tickets, scores, strict=True) if score is None)
    points = sum(aimed.values()) - sum(score or 0 for score in scores)
    cars = after.weights[list(saved)].clip(0).sum() - table.weights[list(routes)].clip(0).sum()
    stations = (_new_stations(after, saved) or 0) - (_new_stations(table, routes) or 0)
    extra_cars = None if tickets else max(0, int(cars))
    return PlannedRoute(
        lost, board.routes[lost], extra_cars, tickets, max(0, points), max(0, stations)
    )


def _new_stations(table: Table, routes: Sequence[int]) -> int | None:
    borrowed = [route for route in routes if table.weights[route] < 0]
    borrows = place_stations(table.board, table.sites, borrowed)
    return None if borrows is None else int(table.sites.to_build[list(borrows)].sum())
