"""What a player's own routes score beyond their points, and what the solvers leave out.

It prepares a search, over the cities' names, and scores what the search has found.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board
from fastttr._board.names import City
from fastttr._board.pieces import Choice, District, Route, Ticket
from fastttr._graph.weights import CLOSED
from fastttr._rules.scoring import measure_network
from fastttr._rules.worth import SCORE, scoring_for


def left_out_on(board: Board) -> tuple[str, ...]:
    """The board's bonuses that depend on what opponents do, and the one for stations."""
    rules = board.rules
    is_scored = {
        "longest path": rules.longest_path_bonus,
        "most tickets": rules.most_tickets_bonus,
        "most cities": rules.most_cities_bonus,
        **{rule.name.replace("_", " "): True for rule in board._map_rules},
        "unbuilt stations": rules.stations and rules.station_points,
    }
    return tuple(name for name, counts in is_scored.items() if counts)


def check_rules(solver: str, board: Board) -> None:
    """Refuse a map's rule that the solver does not model, and that changes what is best."""
    for rule in board._map_rules:
        if not rule.solvers_leave_it_out:
            raise FastTTRError(
                f"{solver} does not model the rule of {rule.name}; to solve the map without it, "
                f"set the rule {rule.name} to false"
            )


def left_out_lines(left_out: tuple[str, ...]) -> list[str]:
    return [f"Bonuses left out: {', '.join(left_out)}."] if left_out else []


def check_limit(solver: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise FastTTRError(f"{solver} is limited to {limit:,} {what}, and here are {size:,}")


class Groups(dict[City, City]):
    """For each city, one that stands for all those connected to it."""

    def __missing__(self, city: City) -> City:
        return city


def groups_of(routes: Iterable[Route]) -> Groups:
    groups, members = Groups(), dict[City, list[City]]()
    for route in routes:
        a, b = groups[route.city_a], groups[route.city_b]
        if a != b:
            small, large = sorted((members.pop(a, [a]), members.pop(b, [b])), key=len)
            groups.update(dict.fromkeys(small, large[0]))
            large += small
            members[large[0]] = large
    return groups


class Goal(NamedTuple):
    """Pairs of groups that are still apart, each with a gain. The best that is joined counts."""

    pairs: tuple[Choice, ...]
    """The largest gain comes first."""
    needs_all: bool = False
    """If so, it is a district: the gain, which all pairs state, comes once they are all joined."""

    @property
    def gain(self) -> int:
        return self.pairs[0][2]


@dataclass(frozen=True)
class Objective:
    tickets: Sequence[Ticket]
    countries: Mapping[str, Sequence[City]] = field(default_factory=dict)
    districts: Sequence[District] = ()
    attractions: Mapping[City, int] = field(default_factory=dict)
    mandala: Sequence[int] = ()
    board: Board | None = None
    """A puzzle has none, and no bonuses."""

    def pairs_of(self, ticket: Ticket) -> list[Choice]:
        """A ticket's choices, with a country spelt out as its border points."""
        if not self.countries:
            return list(ticket.choices)
        return [
            (a, b, points)
            for start, end, points in ticket.choices
            for a in self._cities_of(start)
            for b in self._cities_of(end)
        ]

    def _cities_of(self, place: City) -> Sequence[City]:
        return self.countries.get(place, [place]) if isinstance(place, str) else [place]

    def best_choice(self, ticket: Ticket, groups: Groups) -> int | None:
        """The points of a ticket's best choice that is connected, if any is."""
        joined = (points for a, b, points in self.pairs_of(ticket) if groups[a] == groups[b])
        return max(joined, default=None)

    def goals(self, groups: Groups, reach: Groups | None, losses: int) -> list[Goal]:
        """What is left to gain by joining groups, largest first. Like goals are added together.

        Pairs that are apart in `reach` are left out. Open tickets lose `losses` times over.
        """

        def is_near(a: City, b: City) -> bool:
            return reach is None or reach[a] == reach[b]

        single, several = Counter[tuple[City, City]](), Counter[tuple[Choice, ...]]()
        for ticket in self.tickets:
            pairs = [p for p in self._gains(ticket, groups, losses) if is_near(p[0], p[1])]
            if len(pairs) == 1:
                a, b, gain = pairs[0]
                single[(b, a) if (b, a) in single else (a, b)] += gain
            elif pairs:
                several[tuple(pairs)] += 1
        goals = [Goal(((a, b, gain),)) for (a, b), gain in single.items()]
        for choices, copies in several.items():
            goals.append(Goal(tuple((a, b, gain * copies) for a, b, gain in choices)))
        for district in self.districts:
            first, *others = dict.fromkeys(groups[city] for city in district.cities)
            if others and district.points and all(is_near(first, other) for other in others):
                goals.append(Goal(tuple((first, other, district.points) for other in others), True))
        return sorted(goals, key=lambda goal: -goal.gain)

    def _gains(self, ticket: Ticket, groups: Groups, losses: int) -> list[Choice]:
        """The pairs of groups that would raise a ticket's score, and by how much."""
        now = self.best_choice(ticket, groups)
        if now is None:
            now = -ticket.points * losses
        gains: dict[tuple[City, City], int] = {}
        for a, b, points in sorted(self.pairs_of(ticket), key=lambda pair: -pair[2]):
            if points > now:
                gains.setdefault((groups[a], groups[b]), points - now)
        return [(a, b, gain) for (a, b), gain in gains.items()]

    def unvisited(self, routes: Iterable[Route]) -> dict[City, int]:
        """What a first route into a city would score. A district of one city is like that too."""
        points = Counter(self.attractions)
        points.update({d.cities[0]: d.points for d in self.districts if len(d.cities) == 1})
        visited = {city for route in routes for city in (route.city_a, route.city_b)}
        return {city: worth for city, worth in points.items() if worth and city not in visited}

    def bonus_points(self, routes: Sequence[Route]) -> tuple[int, int]:
        """What final scoring gives these routes: for attractions and districts, and the mandala."""
        board, scores = self.board, np.zeros(1, SCORE)
        if not (board and routes and (self.attractions or self.districts or self.mandala)):
            return 0, 0
        weights = np.full(len(board.routes), CLOSED)
        weights[[board.routes.index(route) for route in routes]] = 0
        scoring = scoring_for(board, self.tickets, np.zeros(len(board.routes), np.int64))
        measure_network(scoring, weights, np.arange(len(self.tickets)), scores)
        places = scores[0]["attraction_worth"] + scores[0]["district_worth"]
        return int(places), int(scores[0]["mandala_worth"])


def objective_on(board: Board, tickets: Sequence[Ticket]) -> Objective:
    bonuses = board.districts, board.attractions, board.rules.mandala_points
    return Objective(tickets, board.countries, *bonuses, board)
