"""A plan beside the shortest network for its tickets: what its further cars and stations buy."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastttr._advice.best_plan import are_networks_exact, objective_of, shortest_networks
from fastttr._advice.plan_points import Scorer, parts_of
from fastttr._advice.reach import Reach
from fastttr._board.constants import NO_TICKET, UNREACHABLE
from fastttr._solvers.network.planning import Table
from fastttr._solvers.objective import groups_of


class Detour(NamedTuple):
    """See the fields of `Plan`."""

    fewest_cars: int | None
    gains: dict[str, int]
    cars_without_stations: int | None


def detour_of(reach: Reach, table: Table, routes: Sequence[int]) -> Detour:
    scorer = Scorer(table, objective_of(reach, reach.held))
    scores = zip(reach.held, scorer.completed(routes), strict=True)
    aimed = [ticket for ticket, score in scores if score is not None]
    _, to_build, borrowed = parts_of(table, routes)
    lent = [*borrowed, *to_build.values()]
    # With all of the plan's stations, and with only those that are built, in their best use.
    positions = np.stack([table.owners, reach.best_borrowing if to_build else table.owners])
    positions[0, lent] = reach.view.seat
    alone = reach.cars(aimed, positions) if aimed else np.zeros((2, 1), np.int64)
    hands = np.where(alone > 0, aimed or NO_TICKET, NO_TICKET)
    if table.may_lack is not None or not are_networks_exact(reach, hands):
        return Detour(None, {}, None)
    shortest, unaided = shortest_networks(reach, hands, positions)
    gains = _points_by_source(table, scorer, routes)
    gains.subtract(_points_by_source(table, scorer, [*shortest, *lent]))
    cars = table.board._compiled.graph.routes["length"]
    has_other_way = to_build and (alone[1] < UNREACHABLE).all()
    return Detour(
        int(cars[shortest].sum()),
        {source: points for source, points in gains.most_common() if points},
        int(cars[unaided].sum()) if has_other_way else None,
    )


def _points_by_source(table: Table, scorer: Scorer, routes: Sequence[int]) -> Counter[str]:
    objective = scorer.objective
    board, claims = table.board, [route for route in routes if table.weights[route] > 0]
    mine = [board.routes[route] for route in (*np.flatnonzero(table.weights == 0), *claims)]
    points = Counter({"route points": int(table.points[claims].sum())})
    for ticket, score in zip(objective.tickets, scorer.completed(routes), strict=True):
        source = f"a better choice from {ticket.city_a}" if len(ticket.choices) > 1 else str(ticket)
        points[source] += -ticket.points if score is None else score
    visited, groups = {city for r in mine for city in (r.city_a, r.city_b)}, groups_of(mine)
    for district in objective.districts:
        cities = district.cities
        if cities[0] in visited and len({groups[city] for city in cities}) == 1:
            points[f"district {district.name}"] += district.points
    for city, worth in objective.attractions.items():
        points[f"the attraction at {city}"] += worth * (city in visited)
    if objective.mandala:
        points["the mandala"] = objective.bonus_points(mine)[1]
    return points
