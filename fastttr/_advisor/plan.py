"""The cheapest network for my hand, with its routes ranked by what losing each would cost."""

from dataclasses import dataclass

import numpy as np

from fastttr._advisor.outlook import Outlook
from fastttr._board.constants import MAX_ENDPOINTS, OTHER, UNREACHABLE
from fastttr._board.graph import Ints
from fastttr._board.pieces import Route, Ticket
from fastttr._queries.choices import choose_tickets
from fastttr._queries.draws import draw_bounds
from fastttr._queries.networks import Network, cheapest_network
from fastttr._results import Result, text_table
from fastttr._text import counted


@dataclass(frozen=True)
class PlannedRoute(Result):
    """A route of the plan, and what it would cost me if an opponent took it."""

    id: int
    route: Route
    extra_cars: int | None
    """None if a ticket would be cut off."""
    lost_tickets: tuple[Ticket, ...]
    """Tickets that would be cut off, or would no longer fit my trains."""
    lost_points: int
    """How many fewer ticket points I could complete."""

    def consequence(self) -> str:
        parts = [f"loses {', '.join(map(str, self.lost_tickets))}"] * bool(self.lost_tickets)
        if self.extra_cars:
            parts.append(counted(self.extra_cars, "more car"))
        return "; ".join(parts) or "nothing"


@dataclass(frozen=True)
class Plan(Result):
    """The network that completes all my possible tickets. The most urgent route comes first."""

    cars: int
    trains: int
    routes: tuple[PlannedRoute, ...]
    borrowed: tuple[Route, ...]
    """The routes that it counts on my stations to borrow."""
    impossible: tuple[Ticket, ...]
    give_up: tuple[Ticket, ...]
    """If the network takes more trains than I have, the tickets that are best left undone."""
    exact: bool
    """False if the hand is too big to prove: `cars` is then an upper bound."""

    def __str__(self) -> str:
        bound = "" if self.exact else "at most "
        lines = ["Your tickets need no more routes."]
        if self.routes:
            rows = [(item.route, item.consequence()) for item in self.routes]
            lines = [
                f"Your tickets need {bound}{counted(self.cars, 'car')} on "
                f"{counted(len(self.routes), 'route')}; you have {counted(self.trains, 'train')}.",
                text_table(("Claim, most urgent first", "If an opponent takes it"), rows),
            ]
        for label, pieces in (
            ("Stations borrow", self.borrowed),
            ("Left out as impossible", self.impossible),
            ("To fit your trains, give up", self.give_up),
        ):
            lines += [f"{label}: {', '.join(map(str, pieces))}."] * bool(pieces)
        if not self.exact:
            lines.append("This hand is too big to solve exactly: the plan is good, but a bound.")
        return "\n".join(lines)


def hand_network(outlook: Outlook) -> tuple[Network, Ints, list[int], bool]:
    """The network, the position with its borrowing, the possible tickets, and if it is exact."""
    seat, players = outlook.table.seat, outlook.table.players
    positions, alive, exact = outlook.candidates()
    position = positions[0]
    if len(positions) > 1:
        costs = draw_bounds(outlook.board, [], positions, alive, seat, players, 1)
        position, exact = positions[costs.costs[:, 0].argmin()], exact and bool(costs.exact.all())
    network = cheapest_network(outlook.board, alive, position, seat, players, allow_bound=True)
    return network, position, alive, exact and network.exact


def plan_hand(outlook: Outlook) -> Plan:
    board, table = outlook.board, outlook.table
    network, position, alive, exact = hand_network(outlook)
    # Row 0 is the position as it is; in each other row an opponent has one of the plan's routes.
    positions = np.tile(position, (len(network.routes) + 1, 1))
    positions[np.arange(1, len(positions)), list(network.routes)] = OTHER
    alone = outlook.cars(alive, positions)
    undone = [ticket for ticket, cars in zip(alive, alone[0], strict=True) if cars]
    cut_off = (alone == UNREACHABLE).any(axis=1)
    cars = draw_bounds(board, [], positions, undone, table.seat, table.players, 1).costs[:, 0]
    built = _buildable(outlook, undone, positions, alone[:, alone[0] > 0], cars)
    points = built @ outlook.points(undone)

    def tickets(chosen: Ints) -> tuple[Ticket, ...]:
        return tuple(board.tickets[undone[i]] for i in np.flatnonzero(chosen))

    routes = [
        PlannedRoute(
            route,
            board.routes[route],
            None if cut_off[row] else max(0, int(cars[row]) - network.cost),
            tickets(built[0] & ~built[row]),
            max(0, int(points[0] - points[row])),
        )
        for row, route in enumerate(network.routes, start=1)
    ]
    routes.sort(key=lambda r: (-r.lost_points, r.extra_cars is not None, -(r.extra_cars or 0)))
    return Plan(
        network.cost,
        outlook.trains,
        tuple(routes),
        tuple(board.routes[route] for route in outlook.borrowed(position)),
        tuple(board.tickets[ticket] for ticket in outlook.held if ticket not in alive),
        tickets(~built[0]),
        exact,
    )


def _buildable(
    outlook: Outlook, tickets: list[int], positions: Ints, alone: Ints, cars: Ints
) -> Ints:
    """bool[positions, tickets]: the set worth most that fits my trains in each position."""
    seat, players = outlook.table.seat, outlook.table.players
    built: Ints = alone <= outlook.trains
    short = cars > outlook.trains
    if short.any() and len(tickets) <= MAX_ENDPOINTS // 2:
        built[short] = choose_tickets(
            outlook.board, tickets, positions[short], None, seat, players, 1, trains=outlook.trains
        ).build
    return built
