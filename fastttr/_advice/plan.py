"""The best network for my hand, with its routes ranked by what losing each would cost."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from fastttr._advice.best_plan import best_plan, objective_of, table_of
from fastttr._advice.losses import PlannedRoute, planned_routes
from fastttr._advice.reach import Reach
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._board.names import City
from fastttr._board.pieces import Route, Ticket
from fastttr._queries.stations import place_stations
from fastttr._solvers.network.planning import Table
from fastttr._solvers.objective import Groups, Objective, left_out_lines, left_out_on


@dataclass(frozen=True)
class PlannedStation(Result):
    """A station to build, and the id of the opponent's route that it is to borrow.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("europe"), players=2)
    >>> _ = advisor.hold("Edinburgh", "Athina")
    >>> _ = advisor.claim("Edinburgh", "London", "black", player=1)
    >>> print(advisor.plan().stations[0])
    Build a station at Edinburgh, to borrow Edinburgh–London (4 black).
    """

    city: City
    borrows: int
    _route: Route = field(repr=False, compare=False)

    def __str__(self) -> str:
        return f"Build a station at {self.city}, to borrow {self._route}."


@dataclass(frozen=True)
class Plan(Result):
    """The routes and stations that score most for the cars, claims and cards that they take.

    Attributes
    ----------
    cars : int
        The cars still to lay. They always fit my trains.
    trains : int
        The trains that I have left.
    routes : tuple of PlannedRoute
        The routes still to claim. The one that I can least spare comes first.
    stations : tuple of PlannedStation
        The stations still to build.
    borrowed : tuple of Route
        The routes that it counts on my built stations to borrow.
    points : int
        My final score once it is built, without the bonuses in `left_out`.
    missing_cards : int or None
        The further cards that it takes, without tunnels' extra ones. None if mine are not known.
    completes : tuple of Ticket
        My tickets that are then complete. One with choices is given as the choice that it scores.
    give_up : tuple of Ticket
        My tickets that are possible on their own, but are best left undone.
    impossible : tuple of Ticket
        Those that are cut off or beyond my trains, whatever stations do.
    exact : bool
        Whether it is proven that no network scores more with no more cars, claims and missing
        cards. A new station counts as a claim.
    left_out : tuple of str
        The bonuses of this board that depend on the opponents. It does not play for them.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
    >>> _ = advisor.hold("Denver", "El Paso")
    >>> print(advisor.plan())
    The plan takes 4 cars on 2 routes; you have 45 trains.
    Claim, most urgent first   If an opponent takes it
    Denver–Santa Fe (2 gray)   4 more cars
    El Paso–Santa Fe (2 gray)  4 more cars
    You then have 8 points, with Denver–El Paso (4).
    Bonuses left out: longest path.
    """

    cars: int
    trains: int
    routes: tuple[PlannedRoute, ...]
    stations: tuple[PlannedStation, ...]
    borrowed: tuple[Route, ...]
    points: int
    missing_cards: int | None
    completes: tuple[Ticket, ...]
    give_up: tuple[Ticket, ...]
    impossible: tuple[Ticket, ...]
    exact: bool
    left_out: tuple[str, ...]

    def __str__(self) -> str:
        lines = [*self._claim_lines(), *map(str, self.stations)]
        if self.borrowed:
            lines.append(f"Your stations borrow {_listed(self.borrowed)}.")
        if self.routes or self.stations:
            tickets = f", with {_listed(self.completes)}" if self.completes else ""
            lines.append(f"You then have {counted(self.points, 'point')}{tickets}.")
            lines += left_out_lines(self.left_out)
        if self.give_up:
            lines.append(f"Give up {_listed(self.give_up)}: your trains score more elsewhere.")
        if self.impossible:
            lines.append(f"Impossible: {_listed(self.impossible)}.")
        if not self.exact:
            lines.append("This is the best plan that I found, but it is not proven best.")
        return wrapped_lines("\n".join(lines))

    def _claim_lines(self) -> list[str]:
        if not self.routes:
            return ["There is nothing to claim for your tickets."]
        need = f"{counted(self.cars, 'car')} on {counted(len(self.routes), 'route')}"
        have = counted(self.trains, "train")
        if self.missing_cards is not None:
            have += f", and lack {counted(self.missing_cards, 'card')}"
        rows = [(item.route, item.consequence()) for item in self.routes]
        return [
            f"The plan takes {need}; you have {have}.",
            text_table(("Claim, most urgent first", "If an opponent takes it"), rows),
        ]


def _listed(pieces: tuple[object, ...]) -> str:
    return ", ".join(map(str, pieces))


def plan_hand(reach: Reach) -> Plan:
    board, table, objective = reach.board, table_of(reach), objective_of(reach, reach.held)
    routes, is_proven = best_plan(reach, table)
    claims, to_build, borrowed = _parts(table, routes)
    groups = table.joined(routes)
    choices = [_choice_made(objective, ticket, groups) for ticket in objective.tickets]
    undone = [t for t, choice in zip(reach.held, choices, strict=True) if choice is None]
    impossible = [t for t in undone if not reach.is_possible(t)]
    completes = tuple(choice for choice in choices if choice is not None)
    mine = [*np.flatnonzero(table.weights == 0).tolist(), *claims]
    points = int(table.points[mine].sum()) + sum(ticket.points for ticket in completes)
    points += sum(objective.bonus_points([board.routes[route] for route in mine]))
    points += board.rules.station_points * (table.sites.left - len(to_build))
    return Plan(
        cars=int(table.weights[claims].sum()),
        trains=reach.trains,
        routes=tuple(planned_routes(reach, table, routes)),
        stations=tuple(
            PlannedStation(board.cities[city], route, board.routes[route])
            for city, route in to_build.items()
        ),
        borrowed=tuple(board.routes[route] for route in borrowed),
        points=points - int(reach.points(undone).sum()),
        missing_cards=None if reach.view.cards is None else table.lacks(claims, len(to_build)),
        completes=completes,
        give_up=tuple(board.tickets[t] for t in undone if t not in impossible),
        impossible=tuple(board.tickets[t] for t in impossible),
        exact=is_proven,
        left_out=tuple(name for name in left_out_on(board) if name != "unbuilt stations"),
    )


def pieces_to_build(reach: Reach) -> tuple[list[int], list[City]]:
    """The plan's routes, and the cities of its stations."""
    table = table_of(reach)
    claims, to_build, _ = _parts(table, best_plan(reach, table).routes)
    return claims, [reach.board.cities[city] for city in to_build]


def _parts(table: Table, routes: tuple[int, ...]) -> tuple[list[int], dict[int, int], list[int]]:
    """The routes to claim, what the new station at each city borrows, and what built ones do."""
    claims = [route for route in sorted(routes) if table.weights[route] > 0]
    borrows = place_stations(table.board, table.sites, sorted({*routes} - {*claims})) or {}
    new = {city: route for city, route in borrows.items() if table.sites.to_build[city]}
    return claims, new, [route for city, route in borrows.items() if city not in new]


def _choice_made(objective: Objective, ticket: Ticket, groups: Groups) -> Ticket | None:
    choices = sorted(ticket.choices, key=lambda choice: -choice[2])
    plain = [ticket] if len(choices) == 1 else [Ticket(*choice) for choice in choices]
    return next((t for t in plain if objective.best_choice(t, groups) is not None), None)
