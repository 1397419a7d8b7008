"""What a board's pieces and bonuses are worth, in the form that scoring reads.

Bonuses and tie-breaks are rows of data. `scoring.py` takes the measures and applies the rows.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.compiled import CHOICE, Choices, Compiled, Graph, compile_choices
from fastttr._board.holdings import PRIZE_FIELDS, fill_prizes
from fastttr._board.pieces import Route, Ticket, printed_points
from fastttr._board.rules import MAX_LADDER, Rules
from fastttr._map_rules import MAP_RULES
from fastttr._runtime.compiler import allocating
from fastttr._runtime.records import record_type

MEASURES = (
    *("tickets_held", "tickets_completed", "stations_built", "longest_path"),
    # Scoring takes these only on a board that has a use for some of them.
    *("largest_network", "mountain_routes", "mandala_tickets"),
    *("mandala_worth", "district_worth", "attraction_worth"),
    # The maps' rules: their tie-breaks, all their points, and the points of the learned ones.
    *(name for rule in MAP_RULES for name in rule.tie_breaks),
    *("rule_points", "learned_points"),
)
"""What scoring counts for each seat."""


class Award(NamedTuple):
    """What a seat gets for one of the MEASURES: `start`, and `points` for each unit of it."""

    measure: str
    points: int
    to_leaders: bool = False
    """If so, `points` go once to each seat that has the most, unless that is nothing."""
    start: int = 0


def bonus_awards(rules: Rules) -> dict[str, Award]:
    """Each bonus, by the name of the score's field that receives it."""
    return {
        "longest_path_bonus": Award("longest_path", rules.longest_path_bonus, to_leaders=True),
        "most_tickets_bonus": Award("tickets_completed", rules.most_tickets_bonus, to_leaders=True),
        "station_points": Award(
            "stations_built", -rules.station_points, start=rules.stations * rules.station_points
        ),
        "most_cities_bonus": Award("largest_network", rules.most_cities_bonus, to_leaders=True),
        "mandala_points": Award("mandala_worth", 1),
        "district_points": Award("district_worth", 1),
        "attraction_points": Award("attraction_worth", 1),
    }


AWARD_COUNT = len(bonus_awards(Rules()))
BONUS_NAMES = (*bonus_awards(Rules()), *(rule.points for rule in MAP_RULES))
"""The awards, and then the points of each of the maps' rules."""
TIE_BREAK_AWARDS = {
    "most_tickets": Award("tickets_completed", 1),
    "fewest_stations": Award("stations_built", -1),
    "longest_path": Award("longest_path", 1, to_leaders=True),
    "longer_path": Award("longest_path", 1),
    "most_mountains": Award("mountain_routes", 1),
    **{name: Award(name, 1) for rule in MAP_RULES for name in rule.tie_breaks},
}
"""A tie goes to the seat that such an award would give more."""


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
    awards=(_AWARD, AWARD_COUNT),
    tie_breaks=(_AWARD, len(TIE_BREAK_AWARDS)),  # Any that are not used award nothing.
    **PRIZE_FIELDS,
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


def scoring_for(board: Board, tickets: Sequence[Ticket], route_points: Ints) -> Scoring:
    """For these tickets, which need not be the deck's."""
    graph, choices = board._compiled.graph, compile_choices(tickets, board._places)
    points = np.array([ticket.points for ticket in tickets], np.int64)
    return Scoring(graph, route_points, choices, points, places_table(board), bonuses_of(board))


def bonuses_of(board: Board) -> NDArray[Any]:
    """The rules as one BONUSES record, in which a measure is a column of SCORE."""
    rules, bonuses = board.rules, np.zeros(1, BONUSES)
    bonuses["stations"], bonuses["station_points"] = rules.stations, rules.station_points
    has_places = board.districts or board.attractions or board._map_rules
    has_rules = rules.most_cities_bonus or rules.mandala_points
    has_tie_break = "most_mountains" in rules.tie_breaks
    bonuses["has_rare_measures"] = bool(has_places or has_rules or has_tie_break)
    bonuses["has_mandala"] = bool(rules.mandala_points)
    for tickets, points in enumerate(rules.mandala_points, start=1):
        bonuses["mandala"][0, tickets:] = points
    fill_prizes(board, bonuses[0])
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


# All that a board's pieces are worth, as one array that is quick to make for any board.

UNKNOWN = -1
"""The points of a route whose length the rules do not score, or of a ticket that prints none."""
_WORD = np.dtype(np.int64).itemsize
_BONUS_WORDS = BONUSES.itemsize // _WORD
_PLACE_BYTES, _CHOICE_BYTES, _INDEX_BYTES = PLACE.itemsize, CHOICE.itemsize, np.int32().itemsize
_tables: WeakKeyDictionary[Compiled, Ints] = WeakKeyDictionary()


def points_table(board: Board) -> Ints:
    """The bonuses, the places, the tickets' choices, each route's points, and last each ticket's.

    It is shared: do not change it.
    """
    if board._compiled not in _tables:
        parts = bonuses_of(board), places_table(board), *board._compiled.choices
        head = b"".join(part.tobytes() for part in parts)
        head += bytes(-len(head) % _WORD)
        printed = map(printed_points, board.tickets)
        tickets = [UNKNOWN if points is None else points for points in printed]
        tail = np.array(_route_points(board) + tickets, np.int64)
        _tables[board._compiled] = np.concatenate([np.frombuffer(head, np.int64), tail])
    return _tables[board._compiled]


def _route_points(board: Board) -> list[int]:
    scored = dict(board.rules.route_points)
    kinds = {(route.length, route.mountains): route for route in board.routes}
    points = {k: points_of(route, board.rules) for k, route in kinds.items() if k[0] in scored}
    return [points.get((route.length, route.mountains), UNKNOWN) for route in board.routes]


@allocating
def scoring_from(graph: Graph, tickets: int, table: Ints) -> Scoring:
    """Views of a `points_table`, for a board with this graph and this many tickets."""
    first_ticket = len(table) - tickets
    first_route = first_ticket - len(graph.routes)
    rest = table[_BONUS_WORDS:first_route].view(np.uint8)
    place_bytes = (len(graph.first_arc) - 1) * _PLACE_BYTES
    places, rest = rest[:place_bytes].view(PLACE), rest[place_bytes:]
    index_bytes = (tickets + 1) * _INDEX_BYTES
    first, rest = rest[:index_bytes].view(np.int32), rest[index_bytes:]
    choices = Choices(first, rest[: first[tickets] * _CHOICE_BYTES].view(CHOICE))
    route_points, bonuses = table[first_route:first_ticket], table[:_BONUS_WORDS].view(BONUSES)
    return Scoring(graph, route_points, choices, table[first_ticket:], places, bonuses)
