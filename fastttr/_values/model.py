"""What the model of draws is told and what it tells, and its weights.

No input names a city or a map. Points count in a board's `unit`, which is 20 on the USA board, so
that a map with other scores looks the same.
"""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.constants import CARD_KINDS, MAX_SEATS, ROUTE_SLOTS
from fastttr._board.holdings import HOLDINGS_SIZE
from fastttr._graph.programs import Programs
from fastttr._runtime.networks import SCORING_COLUMNS, inputs_type, scoring_layers
from fastttr._runtime.records import Record, dtype_of, field, record_type
from fastttr._runtime.weight_files import Weights

STYLES = ("expert", "planner", "hoarder", "long-haul")
MOST_STYLES = 16

POSITION_NAMES = (
    # Each style's share of the opponents.
    *("experts", "planners", "hoarders", "long_haulers"),
    # The board.
    *("size", "crowd", "is_duel", "closes_twins", "route_length", "ticket_worth", "room"),
    *("wild_share", "choice_share", "longest_path_bonus", "most_tickets_bonus"),
    *("most_cities_bonus", "mandala_bonus", "place_points", "rule_prize", "station_points"),
    # What is not known.
    *("hides_cards", "hides_card_counts", "hides_ticket_counts"),
    # Myself.
    *("is_opening", "trains", "few_trains", "train_points", "cards", "locomotives"),
    *("largest_pile", "stations_left", "stations_built", "longest_path", "rule_points"),
    # My tickets.
    *("held", "held_open", "held_open_points", "held_far_points", "held_cut_off_points"),
    *("held_cars", "held_most_cars", "held_near_points"),
    # The opponents: the one who may end the game first, the next, and all.
    *("is_last_round", "turns", "urgency", "next_turns", "their_trains", "their_few_trains"),
    *("their_cards", "mean_trains", "mean_cards", "mean_tickets", "most_tickets"),
    *("their_longest_path", "their_cities", "their_points", "their_points_per_car"),
    *("their_rule_points", "laid_lead"),
)
WAY_NAMES = (
    *("one", "takes_turn", "is_hopeless", "is_sure"),
    # The tickets to keep, each by itself.
    *("kept", "kept_open", "kept_open_points", "kept_done_points", "kept_cut_off_points"),
    *("kept_far_points", "kept_cars", "kept_most_cars", "kept_spare_trains", "kept_slack"),
    # The fewest cars for the whole hand.
    *("cars", "more_cars", "spare_trains", "few_spare_trains", "overrun"),
    # The quickest network for it.
    *("claims", "plan_spare_trains", "lacking", "turns", "more_turns", "slack", "little_slack"),
    *("lateness", "haste", "turns_to_end", "stations", "lacks_stations", "tunnels", "ferries"),
    *("grays", "long_routes", "ready_claims", "twins"),
    # What that would score.
    *("route_points", "spare_points", "ticket_points", "choice_points", "bonus_points"),
    *("longest_path", "path_lead", "ticket_lead", "city_lead", "new_cities"),
    # What losing its routes would cost.
    *("worst_detour", "all_detours", "short_detours", "long_detours", "near_detours"),
    *("shown_detours", "fatal_routes", "risky_routes", "new_worst_detour", "new_detours"),
    *("new_fatal_routes", "detour_overrun"),
    # The best part of the kept tickets to build.
    *("fitting_points", "timely_points", "hoped_points", "hoped_gain"),
)
INPUTS = 64
POSITION, WAY = inputs_type(POSITION_NAMES, INPUTS), inputs_type(WAY_NAMES, INPUTS)

OUTPUTS = 7
REST, HELD_SHARE, KEPT_SHARE, FINISH, FINISH_ALL, TURNS_LEFT, THEIR_POINTS = range(OUTPUTS)
"""The shares are of the open tickets' points that get done. They and the chances are log odds.

REST is all the other points to come, and THEIR_POINTS the best opponent's final score. Both count
in SCORE_UNITS of the board's unit.
"""
SCORE_UNITS = 2.0
TURN_UNIT = 10.0

WEIGHTS = Weights(
    "value model",
    record_type(**scoring_layers(INPUTS, OUTPUTS)),
    {"position": POSITION_NAMES, "move": WAY_NAMES},
    SCORING_COLUMNS,
)
WEIGHTS_FILE = Path(__file__).with_name("weights.json")

NOT_KNOWN = -1


class SeatRecord(Record):
    """What a seat knows beyond the routes, the stations and its tickets. Or else NOT_KNOWN."""

    shares: NDArray[Any] = field(np.float32, len(STYLES))
    cards: Ints = field(np.int16, CARD_KINDS)
    trains: Ints = field(np.int32, MAX_SEATS)
    card_counts: Ints = field(np.int16, MAX_SEATS)
    ticket_counts: Ints = field(np.int16, MAX_SEATS)
    players: int = field(np.int8)
    has_twins: bool = field(np.bool_)  # Whether both routes of a double can be claimed.
    keep_at_least: int = field(np.int8)
    is_choosing: bool = field(np.bool_)  # If not, it may still use this turn for something else.
    is_opening: bool = field(np.bool_)
    # Only on a board with a rule of its own. The last two are worked out from the rest.
    holdings: Ints = field(np.int16, HOLDINGS_SIZE)
    claim_worths: NDArray[Any] = field(np.float32, ROUTE_SLOTS)
    rule_points: float = field(np.float64)


SEAT = dtype_of(SeatRecord)


class Model(NamedTuple):
    """A board, and the network that judges draws on it."""

    programs: Programs
    points: Ints
    """A `points_table` in which nothing is unknown."""
    prices: Any
    is_tunnel: Ints
    is_long: Ints
    fits_bytes: bool
    trains: int
    last_round_trains: int
    most_long_kept: int
    terms: NDArray[Any]
    """One TERMS record."""
    network: NDArray[Any]


@functools.cache
def built_in_network() -> NDArray[Any]:
    return frozen(WEIGHTS.read(WEIGHTS_FILE))


def checked_styles(styles: object) -> tuple[str, ...]:
    """None is all of them. One that is named twice is met twice as often."""
    if styles is None:
        return STYLES
    names = [styles] if isinstance(styles, str) else styles
    if not isinstance(names, list | tuple) or not 1 <= len(names) <= MOST_STYLES:
        raise FastTTRError(
            f"styles must be a list of 1 to {MOST_STYLES} names, such as ['expert', 'planner'], "
            f"not {quoted(styles)}"
        )
    for name in names:
        if not isinstance(name, str) or name not in STYLES:
            raise FastTTRError(f"unknown style {quoted(name)}; the styles are {', '.join(STYLES)}")
    return tuple(names)


def shares_of(styles: tuple[str, ...]) -> list[float]:
    return [styles.count(style) / len(styles) for style in STYLES]
