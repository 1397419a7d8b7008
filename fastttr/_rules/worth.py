"""What a board's pieces and bonuses are worth, in the form that scoring reads."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.choices import Choices
from fastttr._board.constants import MAX_SEATS
from fastttr._board.graph import Graph
from fastttr._board.pieces import Route
from fastttr._board.rules import MAX_LADDER, Rules
from fastttr._rules.bonuses import BONUS_NAMES, MEASURES, TIE_BREAK_AWARDS, Award, bonus_awards
from fastttr._runtime.records import record_type

COLUMNS = (*BONUS_NAMES, *MEASURES, "routes", "tickets", "total", "place")
SCORE = record_type(**dict.fromkeys(COLUMNS, np.int64))
"""One seat's score. Awards read it as a row of numbers, which starts with the bonuses."""
_AWARD = record_type(**dict.fromkeys(Award._fields, np.int64))
BONUSES = record_type(
    stations=np.int64,
    station_points=np.int64,
    has_rare_measures=np.int64,
    has_mandala=np.int64,
    mandala=(np.int64, MAX_LADDER + 1),  # By the number of tickets. The last serves for more too.
    passenger_points=(np.int64, MAX_SEATS),  # By the number of seats that have more of a colour.
    awards=(_AWARD, len(BONUS_NAMES)),
    tie_breaks=(_AWARD, len(TIE_BREAK_AWARDS)),  # Any that are not used award nothing.
)
NO_CITY = -1
PLACE = record_type(attraction=np.int32, district_points=np.int32, next_in_district=np.int32)
"""What a city scores. A district's cities form a ring, and each has the district's points."""


class Scoring(NamedTuple):
    """What a board's pieces are worth."""

    graph: Graph
    route_points: Ints
    choices: Choices
    ticket_points: Ints
    places: NDArray[Any]
    """A PLACE for each city."""
    bonuses: NDArray[Any]
    """One BONUSES record."""


def points_of(route: Route, rules: Rules) -> int:
    """What claiming a route scores, with its mountains."""
    return rules.points_for(route.length) + route.mountains * rules.mountain_points


def bonuses_of(board: Board) -> NDArray[Any]:
    """The rules as one BONUSES record, in which a measure is a column of SCORE."""
    rules, bonuses = board.rules, np.zeros(1, BONUSES)
    bonuses["stations"], bonuses["station_points"] = rules.stations, rules.station_points
    bonuses["has_rare_measures"] = any(
        (
            *(board.districts, board.attractions, board.passengers),
            *(rules.most_cities_bonus, rules.mandala_points, "most_mountains" in rules.tie_breaks),
        )
    )
    bonuses["has_mandala"] = bool(rules.mandala_points)
    for tickets, points in enumerate(rules.mandala_points, start=1):
        bonuses["mandala"][0, tickets:] = points
    for rank, points in enumerate(rules.passenger_points[:MAX_SEATS]):
        bonuses["passenger_points"][0, rank] = points
    tie_breaks = [TIE_BREAK_AWARDS[name] for name in rules.tie_breaks]
    for name, awards in (("awards", [*bonus_awards(rules).values()]), ("tie_breaks", tie_breaks)):
        for i, (measure, *terms) in enumerate(awards):
            bonuses[name][0, i] = (COLUMNS.index(measure), *terms)
    return bonuses


def places_table(board: Board) -> NDArray[Any]:
    """A PLACE for each city."""
    places = np.zeros(len(board.cities), PLACE)
    places["next_in_district"] = NO_CITY
    for city, points in board.attractions.items():
        places["attraction"][board.city_id(city)] = points
    for district in board.districts:
        cities = [board.city_id(city) for city in district.cities]
        places["district_points"][cities] = district.points
        places["next_in_district"][cities] = np.roll(cities, -1)
    return places
