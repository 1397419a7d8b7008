"""What the planner keeps in its memory."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._bots.needs import NEEDS, NeedsRecord
from fastttr._bots.plans import PLAN, PlanRecord
from fastttr._game.layout import CITY_SLOTS, ROUTE_SLOTS
from fastttr._rules.paying import CARD_KINDS
from fastttr._runtime.records import (
    Record,
    dtype_of,
    field,
    new_words,
    record_of,
    record_reader,
    record_type,
)

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

_WEIGHT_NAMES = (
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
WEIGHTS = record_type(**dict.fromkeys(_WEIGHT_NAMES, np.float64))


class WeightsRecord(Record):
    """A number for each of the names above."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> float: ...


class NotesRecord(Record):
    weights: WeightsRecord = field(WEIGHTS)
    plan: PlanRecord = field(PLAN)
    needs: NeedsRecord = field(NEEDS)
    # Renewed with the plan.
    # What losing a planned route would cost; UNKNOWN until asked.
    detour: Ints = field(np.int64, ROUTE_SLOTS)
    # My longest path from each city, with the plan built.
    reach: Ints = field(np.int64, CITY_SLOTS)
    longest: int = field(np.int64)
    draw_gain: float = field(np.float64)  # What a draw should gain; NaN until asked.
    extras: Ints = field(np.int64, ROUTE_SLOTS)
    extra_worth: NDArray[Any] = field(np.float64, ROUTE_SLOTS)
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
UNKNOWN = -1
notes_in = record_reader(NOTES)


def tuned_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return weights


def new_notes(weights: Mapping[str, float]) -> Ints:
    """The planner's memory at the start of a game. Other weights need no compiling."""
    words = new_words(NOTES)
    for name in _WEIGHT_NAMES:
        record_of(words, NOTES)["weights"][name] = weights[name]
    return words
