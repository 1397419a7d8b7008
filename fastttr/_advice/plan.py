"""The cheapest network for my hand, with its routes ranked by what losing each would cost."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from fastttr._advice.outlook import Outlook
from fastttr._advice.players import UnknownPlayersError, are_twins_in_doubt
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
    """The trains that I have left."""
    routes: tuple[PlannedRoute, ...]
    """The routes still to claim. The one that I can least spare comes first."""
    borrowed: tuple[Route, ...]
    """The routes that it counts on my stations to borrow."""
    impossible: tuple[Ticket, ...]
    """My tickets that the plan leaves out, as they are cut off or beyond my trains."""
    exact: bool
    """False if the hand is too big to prove: `cars` is then an upper bound."""
    give_up: tuple[Ticket, ...] = ()
    """If the network takes more trains than I have, the tickets that are best left undone."""
    within_trains: Plan | None = None
    """And then the plan for the other tickets."""
    upgrades: tuple[Upgrade, ...] = ()
    """The plan takes a ticket to whichever choice is cheapest. These choices would score more."""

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


def whole_hand(outlook: Outlook) -> Goal:
    seat, players = outlook.table.seat, outlook.table.players
    positions, alive, exact = outlook.candidates()
    position = positions[0]
    if len(positions) > 1:
        costs = draw_bounds(outlook.board, [], positions, alive, seat, players, 1)
        position, exact = positions[costs.costs[:, 0].argmin()], exact and bool(costs.exact.all())
    undone = [t for t, cars in zip(alive, outlook.cars(alive, position), strict=True) if cars]
    return _goal(outlook, undone, position, exact)


def fitted(outlook: Outlook, goal: Goal) -> Goal:
    """The part of a goal that is worth most and fits my trains."""
    if goal.network.cost <= outlook.trains:
        return goal
    tickets, cars = goal.tickets, goal.network.cost
    while len(tickets) > _MAX_CHOICE and cars > outlook.trains:
        # Too many to try every subset: shed the ticket that earns least for the cars it adds.
        hands = [tickets[:i] + tickets[i + 1 :] for i in range(len(tickets))]
        rest = _cars(outlook, hands, goal.position)
        worst = int(((cars - rest + 0.5) / (outlook.points(tickets) + 0.5)).argmax())
        tickets, cars = hands[worst], int(rest[worst])
    if cars > outlook.trains:
        tickets = list(compress(tickets, _best_fit(outlook, tickets, goal.position)))
    return _goal(outlook, tickets, goal.position, goal.exact and len(goal.tickets) <= _MAX_CHOICE)


def plan_hand(outlook: Outlook) -> Plan:
    whole = whole_hand(outlook)
    part = fitted(outlook, whole)
    plan = _plan(outlook, whole)
    if part is whole:
        return plan
    lost = tuple(outlook.board.tickets[t] for t in whole.tickets if t not in part.tickets)
    return replace(plan, give_up=lost, within_trains=_plan(outlook, part))


def _goal(outlook: Outlook, tickets: list[int], position: Ints, exact: bool) -> Goal:
    view = position, outlook.table.seat, outlook.table.players
    network = cheapest_network(outlook.board, tickets, *view, allow_bound=True)
    return Goal(tickets, position, network, exact and network.exact)


def _cars(outlook: Outlook, hands: Any, positions: Ints) -> Ints:
    table = outlook.table
    bounds = draw_bounds(outlook.board, [], positions, hands, table.seat, table.players, 1)
    return bounds.costs[:, 0]


def _best_fit(outlook: Outlook, tickets: list[int], positions: Ints) -> Ints:
    view = outlook.table.seat, outlook.table.players, 1
    return choose_tickets(
        outlook.board, tickets, positions, None, *view, trains=outlook.trains
    ).build


def _plan(outlook: Outlook, goal: Goal) -> Plan:
    board, (tickets, position, network, exact) = outlook.board, goal
    # In each row an opponent has taken one of the plan's routes.
    positions = np.tile(position, (len(network.routes), 1))
    positions[np.arange(len(positions)), list(network.routes)] = OTHER
    if outlook.table.players is None and are_twins_in_doubt(board, positions, outlook.table.seat):
        raise UnknownPlayersError("the cost of losing a double route of the plan")
    alone, cars = outlook.cars(tickets, positions), _cars(outlook, tickets, positions)
    lost = alone > outlook.trains
    short = cars > outlook.trains
    if short.any() and network.cost <= outlook.trains and len(tickets) <= _MAX_CHOICE:
        lost[short] = ~_best_fit(outlook, tickets, positions[short])
    routes = [
        PlannedRoute(
            route,
            board.routes[route],
            None if UNREACHABLE in alone[row] else max(0, int(cars[row]) - network.cost),
            tuple(board.tickets[ticket] for ticket in compress(tickets, lost[row])),
            int(lost[row] @ outlook.points(tickets)),
        )
        for row, route in enumerate(network.routes)
    ]
    routes.sort(key=lambda r: (-r.lost_points, r.extra_cars is not None, -(r.extra_cars or 0)))
    borrowed = tuple(board.routes[route] for route in outlook.borrowed(position))
    impossible = compress(outlook.held, outlook.cars(outlook.held, position) > outlook.trains)
    beyond = tuple(board.tickets[ticket] for ticket in impossible)
    built = position.copy()
    built[list(network.routes)] = outlook.table.seat
    better = upgrades_of(outlook, built, outlook.trains - network.cost)
    return Plan(
        network.cost, outlook.trains, tuple(routes), borrowed, beyond, exact, upgrades=better
    )
