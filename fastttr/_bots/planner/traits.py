"""What sets a board apart from the USA's, measured once a game so that the weights can follow."""

import numpy as np

from fastttr._bots.pairs import has_choices
from fastttr._game.layout import BoardRecord
from fastttr._rules.bonuses import BONUS_NAMES
from fastttr._rules.worth import NO_CITY
from fastttr._runtime.compiler import inner
from fastttr._runtime.records import Record, dtype_of, field

_LONGEST_PATH = BONUS_NAMES.index("longest_path_bonus")
_MOST_TICKETS = BONUS_NAMES.index("most_tickets_bonus")
_MOST_CITIES = BONUS_NAMES.index("most_cities_bonus")
_USUAL_BONUS = 10
_FULL_SIZE = 40
"""Trains."""


class TraitsRecord(Record):
    size: float = field(np.float64)  # 1 for a full-sized map, less with few trains; 0 until known.
    wild_share: float = field(np.float64)  # Of the routes: those that take spare locomotives.
    choice_share: float = field(np.float64)  # Of the tickets: those with choices.
    # Each bonus, where 1 stands for the usual 10 points.
    longest_path: float = field(np.float64)
    most_tickets: float = field(np.float64)
    most_cities: float = field(np.float64)
    mandala: float = field(np.float64)  # For the first ticket.
    has_projects: bool = field(np.bool_)  # Whether some bonus takes several routes to earn.
    is_classic: bool = field(np.bool_)  # Whether it is like USA and Europe in all these ways.


TRAITS = dtype_of(TraitsRecord)


@inner
def measure_traits(board: BoardRecord, traits: TraitsRecord) -> None:
    bonuses = board.bonuses[0]
    traits.size = min(1.0, max(1, board.trains) / _FULL_SIZE)
    traits.longest_path = bonuses.awards[_LONGEST_PATH].points / _USUAL_BONUS
    traits.most_tickets = bonuses.awards[_MOST_TICKETS].points / _USUAL_BONUS
    traits.most_cities = bonuses.awards[_MOST_CITIES].points / _USUAL_BONUS
    traits.mandala = bonuses.mandala[1] / _USUAL_BONUS
    wild = mountains = choices = in_districts = 0
    for route in range(board.route_count):
        wild += board.prices[route].wilds == board.length[route]
        mountains += board.cars[route] - board.length[route]
    for ticket in range(board.ticket_count):
        choices += has_choices(board, ticket)
    for city in range(board.city_count):
        in_districts += board.places[city].next_in_district != NO_CITY
    traits.wild_share = wild / max(1, board.route_count)
    traits.choice_share = choices / max(1, board.ticket_count)
    traits.has_projects = bonuses.has_mandala != 0 or in_districts > 0 or traits.most_cities > 0
    plays_alike = traits.size == 1 and wild == board.route_count and not (choices or mountains)
    scores_alike = traits.longest_path == 1 and not (
        traits.most_tickets or bonuses.has_rare_measures
    )
    traits.is_classic = plays_alike and scores_alike and not board.mixed_tickets
