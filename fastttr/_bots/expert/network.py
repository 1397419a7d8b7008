"""The expert's two small networks, their inputs and their weights. They play in integers.

The policy scores each move of a position. The critic judges a position with all hands open, which
training and the search's re-deals can give it.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._bots.planner.notes import WEIGHT_NAMES
from fastttr._runtime.compiler import hot, inner, separate
from fastttr._runtime.networks import (
    NARROW,
    ONE,
    SCORING_COLUMNS,
    WIDE,
    NetworkRecord,
    UnitsRecord,
    dot,
    fire,
    inputs_type,
    scoring_layers,
)
from fastttr._runtime.records import field, record_type
from fastttr._runtime.weight_files import Weights

# What the expert's networks are told. Nothing here names a route or a city, so any map will do.
# Each input is a float of about 1: points are divided by POINTS, cars and cards by CARS, and turns
# by TURNS. A weights file lists these names, and is refused if they differ.

POINTS, CARS, TURNS = 20.0, 10.0, 10.0

STANDING_NAMES = (
    # What only a seat itself knows of how it stands.
    *("plan_routes", "plan_cars", "plan_stations", "cards_lacking", "slack", "spare_trains"),
    *("done_points", "open_points", "lost_points", "locomotives", "spare_cards", "largest_pile"),
    *("turns_to_finish", "score", "hoped_score", "is_racer"),
)
POSITION_NAMES = (
    *STANDING_NAMES[:-1],
    # The board.
    *("size", "crowd", "closes_twins", "stations_left", "wild_share", "choice_share"),
    *("longest_path_bonus", "most_tickets_bonus", "has_rare_bonuses", "has_passengers"),
    # The time.
    *("is_opening", "is_second_card", "is_keeping", "is_last_round", "turns", "urgency"),
    *("trains", "is_near_my_end", "cards", "cards_lacking_for_extras", "tickets"),
    # What could go wrong with my plan.
    *("worst_detour", "all_detours", "risk", "worst_risk"),
    # The opponent who leads, and the one nearest to the end.
    *("lead", "hoped_lead", "lead_if_i_end_it", "path_lead", "planned_path_lead", "ticket_lead"),
    *("their_open_points", "their_cars_left", "their_spare_trains", "their_tickets"),
    *("fewest_trains", "is_near_their_end", "their_cards", "their_largest_pile", "best_block"),
    # What a draw of tickets may bring.
    *("free_tickets", "near_tickets", "fitting_tickets", "free_points", "near_points"),
    *("fitting_points", "chance_of_no_fit", "misfit_points", "pile"),
    # More on my plan, and on the end of the game.
    *("plan_chance", "turns_to_end_lead", "their_turns_to_end", "can_end", "long_routes_left"),
    *("their_locomotives", "their_seen_cards", "their_blockable_points", "their_route_points"),
)
MOVE_NAMES = (
    *("is_planners", "is_claim", "is_face_up", "is_blind", "is_draw", "is_keep", "is_station"),
    # A claim, for me.
    *("is_planned", "is_aimed_at", "urge", "cars", "points", "gain", "swing", "is_gray"),
    *("locomotives", "is_tunnel", "tunnel_reserve", "cards_from_plan", "spare_trains", "overrun"),
    *("trains_left", "ends_game", "nears_end", "detour", "has_twin", "ends_on_my_network"),
    *("path_gain", "extra_worth", "extra_left"),
    # A claim, for the opponents.
    *("need_by_cars", "need_by_routes", "harm_cars", "harm_routes", "harm_points"),
    *("their_ends", "their_dead_ends", "joins_theirs", "they_can_pay", "risk"),
    # A card.
    *("card_is_locomotive", "card_worth", "card_for_plan", "card_for_extras", "card_held"),
    *("card_copies", "card_they_collect", "card_completes", "card_risk", "card_for_block"),
    "card_for_points",
    # Tickets to keep.
    *("keep_count", "keep_regret", "keep_points", "keep_lost", "keep_cars", "keep_routes"),
    *("keep_cost", "keep_slack", "keep_spare_trains", "keep_route_points", "keep_stations"),
    *("keep_twins", "keep_need"),
    # By the values of draws.
    *("keep_value", "keep_lead", "keep_finish", "is_valued", "draw_gain", "draw_lead"),
    # More on a claim.
    *("their_path_gain", "their_pile", "completes", "cards_left", "richest_of_color"),
)
INPUTS = 80
"""The room for a position, and for a move."""
RIVALS_JUDGED = 2
STANDING_INPUTS = len(STANDING_NAMES)
CRITIC_INPUTS = INPUTS + RIVALS_JUDGED * STANDING_INPUTS

HAS_LEARNED_RULE = POSITION_NAMES.index("has_passengers")
"""Weights files know this input by the one map's rule that it was trained on."""
POSITION, MOVE = inputs_type(POSITION_NAMES, INPUTS), inputs_type(MOVE_NAMES, INPUTS)
STANDING = inputs_type(STANDING_NAMES, STANDING_INPUTS)

VERDICTS = 3
RESULT, WIN, LEAD = range(VERDICTS)
"""What the critic foretells."""

NETWORK = record_type(
    # The policy. In training, a score of ONE more makes a move e times as likely.
    **scoring_layers(INPUTS, 1),
    # The critic.
    outlook=field(np.int16, (WIDE, CRITIC_INPUTS)),
    outlook_bias=field(np.int32, WIDE),
    verdict=field(np.int16, (NARROW, WIDE)),
    verdict_bias=field(np.int32, NARROW),
    value=field(np.int16, (VERDICTS, NARROW)),
    value_bias=field(np.int32, VERDICTS),
    # How it changes each of the planner's weights: on boards like USA and Europe, and on others.
    habits=field(np.int16, (2, len(WEIGHT_NAMES))),
)
WEIGHTS = Weights(
    "expert",
    NETWORK,
    {"position": POSITION_NAMES, "move": MOVE_NAMES, "standing": STANDING_NAMES},
    SCORING_COLUMNS | {"outlook": ("position", *["standing"] * RIVALS_JUDGED)},
    optional=("habits",),
)
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@hot
@separate
@inner
def judge(network: NetworkRecord, inputs: Ints, units: UnitsRecord, into: NDArray[Any]) -> None:
    """Fill in the VERDICTS."""
    for unit in range(WIDE):
        total = dot(network.outlook, unit, inputs, CRITIC_INPUTS)
        units.wide[unit] = fire(total + network.outlook_bias[unit])
    for unit in range(NARROW):
        total = dot(network.verdict, unit, units.wide[:], WIDE)
        units.narrow[unit] = fire(total + network.verdict_bias[unit])
    for unit in range(VERDICTS):
        total = dot(network.value, unit, units.narrow[:], NARROW)
        into[unit] = (total + network.value_bias[unit]) / ONE
