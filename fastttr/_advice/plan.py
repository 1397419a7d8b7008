"""The cheapest network for my hand, with its routes ranked by what losing each would cost."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from fastttr._advice.players import UnknownPlayersError, are_twins_in_doubt
from fastttr._advice.reach import Reach
from fastttr._advice.status import Upgrade, upgrades_of
from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._board.constants import MAX_ENDPOINTS, OTHER, UNREACHABLE
from fastttr._board.pieces import Route, Ticket
from fastttr._queries.choices import choose_tickets
from fastttr._queries.draws import draw_bounds
from fastttr._queries.networks import Network, cheapest_network

_MAX_CHOICE = MAX_ENDPOINTS // 2
"""The most tickets whose every subset is sure to be within the exact limit."""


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
    """How many more cars the plan would take without it; None if a ticket would be cut off."""
    lost_tickets: tuple[Ticket, ...]
    """Tickets that would be cut off, or would no longer fit my trains."""
    lost_points: int

    def consequence(self) -> str:
        """What losing the route would cost, in words."""
        parts = []
        if self.lost_tickets:
            parts.append(f"loses {', '.join(map(str, self.lost_tickets))}")
        if self.extra_cars:
            parts.append(counted(self.extra_cars, "more car"))
        return "; ".join(parts) or "nothing"


@dataclass(frozen=True)
class Plan(Result):
    """The cheapest network that completes all my possible tickets.

    Attributes
    ----------
    cars : int
        The cars still to lay.
    trains : int
        The trains that I have left.
    routes : tuple of PlannedRoute
        The routes still to claim. The one that I can least spare comes first.
    borrowed : tuple of Route
        The routes that it counts on my stations to borrow.
    impossible : tuple of Ticket
        My tickets that the plan leaves out, as they are cut off or beyond my trains.
    exact : bool
        False if the hand is too big to prove: `cars` is then an upper bound.
    give_up : tuple of Ticket
        If the network takes more trains than I have, the tickets that are best left undone.
    within_trains : Plan or None
        And then the plan for the other tickets.
    upgrades : tuple of Upgrade
        The plan takes a ticket to whichever choice is cheapest. These choices would score more.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
    >>> _ = advisor.hold("Denver", "El Paso")
    >>> print(advisor.plan())
    The plan takes 4 cars on 2 routes; you have 45 trains.
    Claim, most urgent first   If an opponent takes it
    Denver–Santa Fe (2 gray)   4 more cars
    El Paso–Santa Fe (2 gray)  4 more cars
    """

    cars: int
    trains: int
    routes: tuple[PlannedRoute, ...]
    borrowed: tuple[Route, ...]
    impossible: tuple[Ticket, ...]
    exact: bool
    give_up: tuple[Ticket, ...] = ()
    within_trains: Plan | None = None
    upgrades: tuple[Upgrade, ...] = ()

    def __str__(self) -> str:
        need = f"{'' if self.exact else 'at most '}{counted(self.cars, 'car')}"
        have = f"you have {counted(self.trains, 'train')}"
        if self.within_trains:
            lost = ", ".join(map(str, self.give_up))
            return wrapped_lines(
                f"All your tickets need {need}, and {have}. Give up {lost}.\n{self.within_trains}"
            )
        lines = ["There is nothing to claim for your tickets."]
        if self.routes:
            rows = [(item.route, item.consequence()) for item in self.routes]
            lines = [
                f"The plan takes {need} on {counted(len(self.routes), 'route')}; {have}.",
                text_table(("Claim, most urgent first", "If an opponent takes it"), rows),
            ]
        for label, pieces in (("Stations borrow", self.borrowed), ("Impossible", self.impossible)):
            if pieces:
                lines.append(f"{label}: {', '.join(map(str, pieces))}.")
        lines += map(str, self.upgrades)
        if not self.exact:
            lines.append("This hand is too big to solve exactly: the plan is good, but a bound.")
        return wrapped_lines("\n".join(lines))


class Goal(NamedTuple):
    """Some open tickets, the position with the borrowing that suits them, and their network."""

    tickets: list[int]
    position: Ints
    network: Network
    exact: bool


def whole_hand(reach: Reach) -> Goal:
    positions, alive, exact = reach.candidates()
    position = positions[0]
    if len(positions) > 1:
        costs = draw_bounds(reach.board, [], reach.at(positions, alive), threads=1)
        position, exact = positions[costs.costs[:, 0].argmin()], exact and bool(costs.exact.all())
    undone = [t for t, cars in zip(alive, reach.cars(alive, position), strict=True) if cars]
    return _goal(reach, undone, position, exact)


def fitted(reach: Reach, goal: Goal) -> Goal:
    """The part of a goal that is worth most and fits my trains."""
    if goal.network.cost <= reach.trains:
        return goal
    tickets, cars = goal.tickets, goal.network.cost
    while len(tickets) > _MAX_CHOICE and cars > reach.trains:
        # Too many to try every subset: shed the ticket that earns least for the cars it adds.
        hands = [tickets[:i] + tickets[i + 1 :] for i in range(len(tickets))]
        rest = _cars(reach, hands, goal.position)
        worst = int(((cars - rest + 0.5) / (reach.points(tickets) + 0.5)).argmax())
        tickets, cars = hands[worst], int(rest[worst])
    if cars > reach.trains:
        tickets = list(compress(tickets, _best_fit(reach, tickets, goal.position)))
    return _goal(reach, tickets, goal.position, goal.exact and len(goal.tickets) <= _MAX_CHOICE)


def plan_hand(reach: Reach) -> Plan:
    whole = whole_hand(reach)
    part = fitted(reach, whole)
    plan = _plan(reach, whole)
    if part is whole:
        return plan
    lost = tuple(reach.board.tickets[t] for t in whole.tickets if t not in part.tickets)
    return replace(plan, give_up=lost, within_trains=_plan(reach, part))


def _goal(reach: Reach, tickets: list[int], position: Ints, exact: bool) -> Goal:
    network = cheapest_network(reach.board, tickets, reach.at(position), allow_bound=True)
    return Goal(tickets, position, network, exact and network.exact)


def _cars(reach: Reach, hands: Any, positions: Ints) -> Ints:
    return draw_bounds(reach.board, [], reach.at(positions, hands), threads=1).costs[:, 0]


def _best_fit(reach: Reach, tickets: list[int], positions: Ints) -> Ints:
    mine = reach.at(positions)
    return choose_tickets(reach.board, tickets, mine, threads=1, trains=reach.trains).build


def _plan(reach: Reach, goal: Goal) -> Plan:
    board, (tickets, position, network, exact) = reach.board, goal
    # In each row an opponent has taken one of the plan's routes.
    positions = np.tile(position, (len(network.routes), 1))
    positions[np.arange(len(positions)), list(network.routes)] = OTHER
    if reach.view.players is None and are_twins_in_doubt(board, positions, reach.view.seat):
        raise UnknownPlayersError("the cost of losing a double route of the plan")
    alone, cars = reach.cars(tickets, positions), _cars(reach, tickets, positions)
    lost = alone > reach.trains
    short = cars > reach.trains
    if short.any() and network.cost <= reach.trains and len(tickets) <= _MAX_CHOICE:
        lost[short] = ~_best_fit(reach, tickets, positions[short])
    routes = [
        PlannedRoute(
            route,
            board.routes[route],
            None if UNREACHABLE in alone[row] else max(0, int(cars[row]) - network.cost),
            tuple(board.tickets[ticket] for ticket in compress(tickets, lost[row])),
            int(lost[row] @ reach.points(tickets)),
        )
        for row, route in enumerate(network.routes)
    ]
    routes.sort(key=lambda r: (-r.lost_points, r.extra_cars is not None, -(r.extra_cars or 0)))
    borrowed = tuple(board.routes[route] for route in reach.borrowed(position))
    impossible = compress(reach.held, reach.cars(reach.held, position) > reach.trains)
    beyond = tuple(board.tickets[ticket] for ticket in impossible)
    built = position.copy()
    built[list(network.routes)] = reach.view.seat
    better = upgrades_of(reach, built, reach.trains - network.cost)
    return Plan(network.cost, reach.trains, tuple(routes), borrowed, beyond, exact, upgrades=better)
