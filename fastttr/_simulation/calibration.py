"""From a rollout's outcome to a chance and a margin that real games bear out.

The critic sees every hand and expects the seat to play like the expert, so its own figures are too
bold. `python -m bench.fit_hints` fits the correction to games between a mix of styles.
"""

import json
import math
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._base.errors import FastTTRError
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._bots.expert.network import LEAD, RESULT, WIN
from fastttr._bots.expert.weights import WEIGHTS_FILE
from fastttr._bots.search.entries import HAS_ENDED
from fastttr._bots.search.outlook import LEAD_POINTS, USUAL_TRAINS
from fastttr._game.game import Game

Floats: TypeAlias = NDArray[np.float64]

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
FORMAT = 1
HORIZON = 7
"""The rounds that a rollout plays before the critic judges it.

After fewer, the critic's likes and dislikes show as gains that whole games do not bear out.
"""
DOUBT = 0.01
"""No chance comes nearer than this to 0 or 1: the opponents may be unlike any of the styles."""
STAGES = ("early", "late", "early and ended", "late and ended")
"""How far the real game has come, and whether the rollout reached its end."""
JUDGED_STAGES, CHANCE_CLUES, MARGIN_CLUES = 2, 5, 3
RISING_CLUES = 3
"""A better outcome must never lower the chance, so the first clues' weights are not negative."""


@dataclass(frozen=True)
class Calibration:
    weights: str
    """The checksum of the expert's weights that it was fitted to."""
    horizon: int
    chance: list[float]
    margin: list[float]

    @property
    def is_current(self) -> bool:
        return (self.weights, self.horizon) == (expert_checksum(), HORIZON)

    def applied(self, game: Game, outcomes: Floats) -> tuple[Floats, Floats]:
        """Each outcome's chance and margin, for the current player."""
        for_chance, for_margin = clues(game, outcomes)
        correction = (for_margin * self.margin).sum(axis=-1)
        margins = LEAD_POINTS * (outcomes[..., LEAD] + correction)
        return chance_of((for_chance * self.chance).sum(axis=-1)), margins

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps({"format": FORMAT} | asdict(self), indent=1) + "\n")


def chance_of(log_odds: Floats) -> Floats:
    return 0.5 + (0.5 - DOUBT) * np.tanh(log_odds / 2)


def clues(game: Game, outcomes: Floats) -> tuple[Floats, Floats]:
    """What the chance and the margin are fitted to, along the last axis: a set for each stage."""
    trains = game.board.rules.trains
    size, crowd = min(1.0, trains / USUAL_TRAINS), math.log(game.players - 1)
    early = int(game._table["trains"][: game.players].min()) / trains
    ended, lead = outcomes[..., HAS_ENDED], outcomes[..., LEAD]
    stages = [kind * time for kind in (1 - ended, ended) for time in (early, 1 - early)]
    win = np.clip(outcomes[..., WIN], 0, 1) - 0.5
    for_chance = (win, outcomes[..., RESULT], np.arcsinh(lead / size), 1.0, crowd)
    for_margin, judged = (lead, size, size * crowd), stages[:JUDGED_STAGES]
    return (
        np.stack([stage * clue for stage in stages for clue in for_chance], axis=-1),
        # A game that has ended has its real scores.
        np.stack([stage * clue for stage in judged for clue in for_margin], axis=-1),
    )


@cache
def expert_checksum() -> str:
    return str(read_json(WEIGHTS_FILE)["checksum"])


@cache
def read_calibration(path: Path = CALIBRATION_FILE) -> Calibration:
    stored, keys = read_json(path), ("weights", "horizon", "chance", "margin")
    try:
        fields = stored_fields(stored, "calibration", FORMAT, keys)
        _check_numbers(fields, "chance", CHANCE_CLUES * len(STAGES))
        _check_numbers(fields, "margin", MARGIN_CLUES * JUDGED_STAGES)
    except FastTTRError as error:
        raise FastTTRError(f"{path}: {error}") from None
    return Calibration(**fields)


def _check_numbers(fields: dict[str, Any], key: str, count: int) -> None:
    values = fields[key]
    is_list = isinstance(values, list) and len(values) == count
    if not is_list or not all(type(x) in (int, float) and abs(x) < 1000 for x in values):
        raise FastTTRError(f"this calibration is damaged: {key} must be {count} small numbers")
