"""What it would cost a plan if an opponent took one of its routes: the plan is made again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fastttr._advice.best_plan import (
    WORK,
    fitting,
    objective_of,
    rough_plan,
    shortest_networks,
)
from fastttr._advice.plan_points import Scorer, parts_of
from fastttr._advice.players import UnknownPlayersError, are_twins_in_doubt
from fastttr._advice.reach import Reach
from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._board.constants import NO_TICKET, OTHER, UNREACHABLE
from fastttr._board.pieces import Route, Ticket
from fastttr._queries.paths import shortest_path
from fastttr._queries.stations import place_stations
from fastttr._solvers.network.planning import (
    CARD_RATE,
    POINT,
    Found,
    Search,
    Table,
    TooBigError,
)

_AT_ANY_PRICE = 64
"""How many times its points an open ticket loses, so that it is saved if it can be."""
_MOST_SEARCHED = 11
"""With more routes a search for each is too slow, so the best of a few repairs must do."""


@dataclass(frozen=True)
class PlannedRoute(Result):
    """A route of the plan, and how the plan for the same tickets would change without it.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
    >>> _ = advisor.hold("Denver", "El Paso")
    >>> urgent = advisor.plan().routes[0]
    >>> print(urgent.route, urgent.extra_cars, urgent.extra_stations)
    Denver–Santa Fe (2 gray) 4 0
    """

    id: int
    route: Route
    extra_cars: int | None
    """The cars beyond the plan's, or below them if negative. None if a ticket would be lost."""
    lost_tickets: tuple[Ticket, ...] = ()
    """Those that would no longer fit the board, my trains or a last turn, whatever stations do."""
    lost_points: int = 0
    """What those would have scored, and what going to lower choices gives up."""
    extra_stations: int = 0
    """The stations to build beyond the plan's, or below them if negative."""
    score_change: int = 0
    """Of the plan's `points`. A detour raises them, but only by taking more cars and turns."""
    exact: bool = True
    """False if a better way round may have been missed."""

    def consequence(self) -> str:
        """What losing the route would cost, in words."""
        if self.lost_tickets:
            words = f"loses {', '.join(map(str, self.lost_tickets))}"
            return words if self.exact else f"probably {words}"
        changes = {
            "station": self.extra_stations,
            "car": self.extra_cars or 0,
            "point": min(0, self.score_change),
        }
        parts = [
            counted(abs(change), f"{'more' if change > 0 else 'fewer'} {noun}")
            for noun, change in changes.items()
            if change
        ]
        if not parts:
            return "no more cars"
        return ("" if self.exact else "about ") + ", ".join(parts)


def planned_routes(reach: Reach, table: Table, routes: Sequence[int]) -> list[PlannedRoute]:
    """The routes to claim among those of a plan. The one that I can least spare comes first."""
    claims, to_build, _ = parts_of(table, routes)
    if not claims:
        return []
    whole = Scorer(table, objective_of(reach, reach.held))
    scores = dict(zip(reach.held, whole.completed(routes), strict=True))
    aimed = {ticket: points for ticket, points in scores.items() if points is not None}
    # In each row an opponent has taken one of them.
    positions = np.tile(table.owners, (len(claims), 1))
    positions[np.arange(len(claims)), claims] = OTHER
    if reach.view.players is None and are_twins_in_doubt(table.board, positions, reach.view.seat):
        raise UnknownPlayersError("the cost of losing a double route of the plan")
    lent = [route for route in routes if route not in claims]
    shortest, unaided = _shortest_that_fit(reach, list(aimed), positions, lent)
    points, scorer = whole.final_points(table, routes), Scorer(table, objective_of(reach, [*aimed]))
    work, ranked = WORK // 4 // len(claims) if len(claims) <= _MOST_SEARCHED else 0, []
    for lost, owners, network, cars in zip(claims, positions, shortest, unaided, strict=True):
        after = table.changed(owners=owners, weights=reach.weights(owners))
        starts = [[*network, *lent], *_repairs(reach, after, routes, lost)]
        if after.may_lack is not None:
            starts = [[], list(rough_plan(reach, after, list(aimed)))]
        way, is_proven = _plan_again(after, scorer, starts, work)
        work *= is_proven  # The other routes would be as hard.
        left = dict(zip(reach.held, whole.completed(way), strict=True))
        tickets = tuple(table.board.tickets[t] for t in aimed if left[t] is None)
        step = PlannedRoute(
            lost,
            table.board.routes[lost],
            extra_cars=None if tickets else after.cars(way) - table.cars(routes),
            lost_tickets=tickets,
            lost_points=max(0, sum(aimed[t] - (left[t] or 0) for t in aimed)),
            extra_stations=len(parts_of(after, way).to_build) - len(to_build),
            score_change=whole.final_points(after, way) - points,
            exact=is_proven,
        )
        # Of the routes that would cost a station, the one with the worst way round comes first.
        worst = (step.lost_points * bool(tickets), cars * (step.extra_stations > 0))
        ranked.append((-worst[0], -worst[1], _worth(after, scorer, way), lost, step))
    return [step for *_, step in sorted(ranked)]


def _shortest_that_fit(
    reach: Reach, tickets: list[int], positions: Ints, lent: list[int]
) -> tuple[list[list[int]], list[int]]:
    """For each position, with the plan's stations, and without the tickets that are too much.

    Also the cars of all the tickets, each on its own.
    """
    if not tickets:
        return [[] for _ in positions], [0] * len(positions)
    positions = positions.copy()
    positions[:, lent] = reach.view.seat
    alone = reach.cars(tickets, positions)
    hands = np.where((alone > 0) & (alone < UNREACHABLE), tickets, NO_TICKET)
    networks = shortest_networks(reach, hands, positions)
    cars = reach.board._compiled.graph.routes["length"]
    short = [row for row, network in enumerate(networks) if cars[network].sum() > reach.trains]
    if short:
        hands = np.where(fitting(reach, tickets, positions[short]), hands[short], NO_TICKET)
        for row, network in zip(
            short, shortest_networks(reach, hands, positions[short]), strict=True
        ):
            networks[row] = network
    return networks, alone.sum(axis=1).tolist()


def _repairs(reach: Reach, after: Table, routes: Sequence[int], lost: int) -> list[list[int]]:
    """The rest of the plan: alone, with a way round the gap, and with a station across it."""
    rest, gap = [route for route in routes if route != lost], after.board.routes[lost]
    owners = after.owners.copy()
    owners[rest] = reach.view.seat
    way_round = shortest_path(after.board, gap.city_a, gap.city_b, reach.at(owners)).to_claim
    repairs = [rest, [*rest, *way_round]]
    lent = [route for route in routes if after.weights[route] < 0]
    if place_stations(after.board, after.sites, lent) is not None:
        repairs.append(list(routes))
    return repairs


def _plan_again(after: Table, scorer: Scorer, starts: list[list[int]], work: int) -> Found:
    usable = after.claimable | (after.stations_for <= 1)
    starts = [way for way in starts if usable[way].all() and after.cars(way) <= after.trains]
    if work:
        with suppress(TooBigError):
            return Search(after, scorer.objective, _AT_ANY_PRICE).best(work, *starts)
    return Found(tuple(max(starts, key=lambda way: _worth(after, scorer, way))), False)


def _worth(table: Table, scorer: Scorer, routes: Sequence[int]) -> int:
    """As the search has it, but for the cards that routes compete for."""
    claims = [route for route in routes if table.weights[route] > 0]
    points = scorer.ticket_points(routes, _AT_ANY_PRICE) + scorer.bonus_points(claims)
    charged = table.worth[list(routes)].sum() - CARD_RATE * table.missing[claims].sum()
    return POINT * points + int(charged)
