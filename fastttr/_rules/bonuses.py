"""Bonuses and tie-breaks, as rows of data. `scoring.py` takes the measures and applies the rows."""

from typing import NamedTuple

from fastttr._board.rules import Rules

MEASURES = (
    *("tickets_held", "tickets_completed", "stations_built", "longest_path"),
    # `measures.py` takes these, and only on a board that has a use for some of them.
    *("largest_network", "mountain_routes", "mandala_tickets", "passengers"),
    *("mandala_worth", "district_worth", "attraction_worth", "passenger_worth"),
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
        "passenger_points": Award("passenger_worth", 1),
    }


BONUS_NAMES = tuple(bonus_awards(Rules()))
TIE_BREAK_AWARDS = {
    "most_tickets": Award("tickets_completed", 1),
    "fewest_stations": Award("stations_built", -1),
    "longest_path": Award("longest_path", 1, to_leaders=True),
    "longer_path": Award("longest_path", 1),
    "most_mountains": Award("mountain_routes", 1),
    "most_passengers": Award("passengers", 1),
}
"""A tie goes to the seat that such an award would give more."""
