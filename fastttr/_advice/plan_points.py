"""What networks score for one hand. Making a plan asks this of many, so it is prepared once."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastttr._graph.weights import CLOSED
from fastttr._queries.stations import place_stations
from fastttr._rules.scoring import measure_network
from fastttr._rules.worth import SCORE, Scoring, scoring_for
from fastttr._solvers.network.planning import Table
from fastttr._solvers.objective import Objective


class Parts(NamedTuple):
    claims: list[int]
    to_build: dict[int, int]
    """What the new station at each city borrows."""
    borrowed: list[int]
    """By the stations that are built."""


def parts_of(table: Table, routes: Sequence[int]) -> Parts:
    claims = [route for route in sorted(routes) if table.weights[route] > 0]
    lent = sorted({*routes} - {*claims})
    borrows = (place_stations(table.board, table.sites, lent) if lent else None) or {}
    new = {city: route for city, route in borrows.items() if table.sites.to_build[city]}
    return Parts(claims, new, [route for city, route in borrows.items() if city not in new])


class Scorer:
    """It holds for a table, and for the same after any opponent's claim."""

    def __init__(self, table: Table, objective: Objective) -> None:
        self._table, self.objective = table, objective
        number = {city: i for i, city in enumerate(table.board.cities)}
        self._pairs = [
            [(number[a], number[b], points) for a, b, points in objective.pairs_of(ticket)]
            for ticket in objective.tickets
        ]
        self._lowest = [ticket.points for ticket in objective.tickets]

    def completed(self, routes: Sequence[int]) -> list[int | None]:
        """The points of each ticket's best choice that these routes join, if any."""
        group = self._table.groups_with(routes).tolist()
        return [
            max([points for a, b, points in pairs if group[a] == group[b]], default=None)
            for pairs in self._pairs
        ]

    def ticket_points(self, routes: Sequence[int], losses: int = 1) -> int:
        """An open ticket loses its points `losses` times."""
        scores = zip(self._lowest, self.completed(routes), strict=True)
        return sum(-losses * lowest if score is None else score for lowest, score in scores)

    def bonus_points(self, claims: Sequence[int]) -> int:
        """For districts, attractions and the mandala, with the routes that I have."""
        objective, scores = self.objective, np.zeros(1, SCORE)
        if not (objective.districts or objective.attractions or objective.mandala):
            return 0
        weights = np.where(self._table.weights == 0, 0, CLOSED)
        weights[list(claims)] = 0
        measure_network(self._scoring, weights, np.arange(len(self._pairs)), scores)
        return sum(
            int(scores[f"{name}_worth"][0]) for name in ("attraction", "district", "mandala")
        )

    def final_points(self, table: Table, routes: Sequence[int]) -> int:
        """My score once they are claimed or borrowed, without bonuses that depend on opponents."""
        claims, to_build, _ = parts_of(table, routes)
        points = int(table.points[table.weights == 0].sum() + table.points[claims].sum())
        points += table.board.rules.station_points * (table.sites.left - len(to_build))
        return points + self.ticket_points(routes) + self.bonus_points(claims)

    @cached_property
    def _scoring(self) -> Scoring:
        table = self._table
        return scoring_for(table.board, self.objective.tickets, np.zeros_like(table.points))
