"""What the planner keeps in its memory, and what sets a board apart from the USA's."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS
from fastttr._bots.needs import NeedsRecord
from fastttr._bots.plans import PlanRecord, has_choices
from fastttr._game.layout import CITY_SLOTS, ROUTE_SLOTS, BoardRecord
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._map_rules._rule import RATE_SLOTS
from fastttr._rules.hooks import RULE_COUNT
from fastttr._rules.scoring import SCRATCH_ROWS
from fastttr._rules.worth import BONUS_NAMES, NO_CITY, SCORE
from fastttr._runtime.compiler import inner
from fastttr._runtime.networks import inputs_type
from fastttr._runtime.records import (
    Record,
    dtype_of,
    field,
    new_words,
    record_of,
    record_reader,
)

_LONGEST_PATH = BONUS_NAMES.index("longest_path_bonus")
_MOST_TICKETS = BONUS_NAMES.index("most_tickets_bonus")
_MOST_CITIES = BONUS_NAMES.index("most_cities_bonus")
_PRIZE_POINTS_PER_CAR = 4
_USUAL_BONUS = 10
_FULL_SIZE = 40
"""Trains."""

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""For boards that are played and scored as USA's and Europe's base decks are."""
MAP_WEIGHTS_FILE = WEIGHTS_FILE.with_name("map_weights.json")
"""For all other boards. Their routes tend to be shorter, and their tickets to matter more."""

SHORTLIST = 20
"""The routes outside the plan that are kept in mind."""
UNKNOWN = -1

_COMMON_WEIGHTS = (
    # What a route of the plan costs, in points.
    *("car", "claim", "gray", "tunnel", "ferry", "twin", "held_card", "station"),
    # Which tickets to keep.
    *("keep_cost", "keep_car", "keep_spare", "keep_tight", "keep_slack", "keep_late", "keep_lost"),
    # Whether to draw more.
    *("more_car", "more_spare", "more_threshold", "more_slack", "more_plan", "more_lead"),
    *("more_miss", "more_turns"),
    # What a route outside the plan is worth.
    *("extra_car", "extra_longest", "extra_onward", "extra_touch", "extra_short", "extra_tunnel"),
    *("extra_reserve", "extra_finish", "extra_lead", "extra_block", "extra_late"),
    # The urge to claim now. It must be above 0.
    *("urge", "urge_detour", "urge_near", "urge_locomotive", "urge_length", "urge_gray"),
    *("urge_hand", "urge_haste", "urge_slack", "urge_ready", "urge_tunnel", "urge_station"),
    *("urge_extra", "urge_extra_early", "urge_extra_near", "urge_extra_last"),
    *("urge_crowd", "urge_crowd_detour"),
    # What a card is worth, where one that the plan lacks is worth 1.
    *("card_extra", "card_any", "card_last", "card_locomotive", "card_blind", "card_haste"),
    "card_ferry",
)
_MAP_WEIGHTS = (
    # In the plan: a mountain, a card that no locomotive can replace, and a choice's extra point.
    *("mountain", "no_wilds", "choice_point"),
    # How much the plan's routes count what lies at their ends, and one more city.
    *("attraction", "passenger", "city"),
    # The same for routes outside the plan.
    *("extra_mountain", "extra_no_wilds", "extra_attraction", "extra_passenger", "extra_city"),
    # What a ticket adds towards a bonus, and how unsure the race for most tickets is.
    *("ticket_race", "ticket_doubt", "ticket_mandala"),
    # How much more readily it draws tickets, and the share of long ones in its first draw.
    *("eager_race", "eager_choices", "eager_small", "first_long"),
    # How much of a draw's gain is lost as the plan fills up the trains.
    "more_plan_share",
    # What a project costs, the turns that it must leave, and how much its routes share its gain.
    *("project_car", "project_claim", "project_slack", "project_share"),
    # The urge to claim a passenger's route, on a small map, and where waiting brings no wilds.
    *("urge_passenger", "urge_small", "urge_no_wilds"),
)
"""Only MAP_WEIGHTS_FILE has these."""
PLANNERS_WEIGHTS = (*_COMMON_WEIGHTS, *_MAP_WEIGHTS)
EXACT_WEIGHTS = {
    # The turns to count on: so many for each that the quickest opponent needs, and so many more.
    **{"exact_turn": 1.25, "exact_grace": 2.0},
    # By how many turns a plan may go wrong: always, and for each that it takes.
    **{"exact_doubt": 1.0, "exact_turn_doubt": 0.12},
    # The risk in each claim, and the further risk with no train to spare.
    **{"exact_risk": 0.012, "exact_tight_risk": 0.06},
    # What a point of the routes' costs counts for, and a turn.
    **{"exact_cost": 0.17, "exact_turn_cost": 0.1},
}
"""Only the expert's exact plans use these."""
WEIGHT_NAMES = (*PLANNERS_WEIGHTS, *EXACT_WEIGHTS)
WEIGHTS = inputs_type(WEIGHT_NAMES, len(WEIGHT_NAMES), np.float64)
IN_PLAN, AS_EXTRA, IN_URGE = range(3)
"""The uses of what a claim is worth under a map's rule. A rule declares a weight for each."""
LEARNED_RULE_WEIGHTS = tuple(
    map(WEIGHT_NAMES.index, ("passenger", "extra_passenger", "urge_passenger"))
)
"""For the rule that the planner was tuned on, these replace them."""


class WeightsRecord(Record):
    """A number for each of the names above. They are also the `values`."""

    values: NDArray[np.float64]
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> float: ...


class TraitsRecord(Record):
    """What sets a board apart from the USA's, measured once so that the weights can follow."""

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
    prize: int = field(np.int64)  # A route that pays far more than any usual one, or NO_ROUTE.


class ProjectRecord(Record):
    """A few routes beyond the plan that earn a bonus together."""

    routes: Ints = field(np.int16, ROUTE_SLOTS)
    size: int = field(np.int64)
    gain: float = field(np.float64)  # In bonus points.
    appeal: float = field(np.float64)  # That gain, less what the routes cost.
    # Working memory.
    worth_without: float = field(np.float64)
    trial: Ints = field(np.int16, ROUTE_SLOTS)
    trial_size: int = field(np.int64)
    prices: Ints = field(np.int64, ROUTE_SLOTS)
    is_built: Ints = field(np.int8, ROUTE_SLOTS)
    network: Ints = field(np.int16, ROUTE_SLOTS)
    group: Ints = field(np.int64, CITY_SLOTS)
    scratch: Ints = field(np.int16, (SCRATCH_ROWS, CITY_SLOTS))
    score: Any = field(SCORE)


class NotesRecord(Record):
    weights: WeightsRecord = field(WEIGHTS)
    map_weights: WeightsRecord = field(WEIGHTS)  # They replace those, unless the board is classic.
    traits: TraitsRecord = field(dtype_of(TraitsRecord))
    plan: PlanRecord = field(dtype_of(PlanRecord))
    is_exact: bool = field(np.bool_)  # Whether it plans as the expert does.
    planned_turns: float = field(np.float64)  # Those that were left when that plan was made.
    needs: NeedsRecord = field(dtype_of(NeedsRecord))
    # Renewed with the plan.
    # What losing a planned route would cost; UNKNOWN until asked.
    detour: Ints = field(np.int16, ROUTE_SLOTS)
    # My longest path from each city, with the plan built.
    reach: Ints = field(np.int64, CITY_SLOTS)
    longest: int = field(np.int64)
    draw_gain: float = field(np.float64)  # What a draw should gain; NaN until asked.
    draw_long: int = field(np.int64)  # The long tickets in that draw.
    rates: NDArray[Any] = field(np.float64, (RULE_COUNT, RATE_SLOTS))
    rule_weights: NDArray[Any] = field(np.float64, (len(LEARNED_RULE_WEIGHTS), RULE_COUNT))
    project: ProjectRecord = field(dtype_of(ProjectRecord))
    extras: Ints = field(np.int64, SHORTLIST + 1)
    extra_worth: NDArray[Any] = field(np.float64, SHORTLIST + 1)
    extra_count: int = field(np.int64)
    # Renewed with each step.
    turns: float = field(np.float64)
    slack: float = field(np.float64)  # Turns beyond those that the plan needs.
    lead: float = field(np.float64)
    plan_lacking: Ints = field(np.int64, CARD_KINDS)
    # Working memory.
    lengths: Ints = field(np.int64, ROUTE_SLOTS)
    path: Ints = field(np.int64, CITY_SLOTS)
    card_worth: NDArray[Any] = field(np.float64, CARD_KINDS)


NOTES = dtype_of(NotesRecord)
notes_in = record_reader(NOTES)


def tuned_weights(file: Path = WEIGHTS_FILE) -> dict[str, float]:
    weights: dict[str, float] = json.loads(file.read_text("utf-8"))
    return weights


def new_notes(weights: Mapping[str, float], map_weights: Mapping[str, float] | None = None) -> Ints:
    """The planner's memory at the start of a game. Other weights need no compiling."""
    words = new_words(NOTES)
    notes, map_weights = record_of(words, NOTES), map_weights or tuned_weights(MAP_WEIGHTS_FILE)
    for name in _COMMON_WEIGHTS:
        notes["weights"][name] = weights[name]
    for name in PLANNERS_WEIGHTS:
        notes["map_weights"][name] = map_weights[name]
    for name, weight in EXACT_WEIGHTS.items():
        notes["weights"][name] = notes["map_weights"][name] = weight
    return words


@inner
def measure_traits(board: BoardRecord, traits: TraitsRecord) -> None:
    bonuses = board.bonuses[0]
    traits.size = min(1.0, max(1, board.trains) / _FULL_SIZE)
    traits.longest_path = bonuses.awards[_LONGEST_PATH].points / _USUAL_BONUS
    traits.most_tickets = bonuses.awards[_MOST_TICKETS].points / _USUAL_BONUS
    traits.most_cities = bonuses.awards[_MOST_CITIES].points / _USUAL_BONUS
    traits.mandala = bonuses.mandala[1] / _USUAL_BONUS
    wild = mountains = choices = in_districts = 0
    traits.prize = NO_ROUTE
    for route in range(board.route_count):
        if board.route_points[route] >= _PRIZE_POINTS_PER_CAR * board.cars[route]:
            traits.prize = route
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
    has_other_bonuses = traits.most_tickets or bonuses.has_rare_measures
    scores_alike = traits.longest_path == 1 and not has_other_bonuses
    traits.is_classic = plays_alike and scores_alike and not board.mixed_tickets
