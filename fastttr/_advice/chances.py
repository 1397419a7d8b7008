"""From the outcomes of a playout to chances and margins that real games bear out.

The critic sees every hand and expects the seat to play like the expert, so its own figures are too
bold. `python -m bench.fit_hints` fits the correction to games between a mix of styles.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, errors_in
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._bots.expert.network import WEIGHTS_FILE
from fastttr._bots.search.playout import Outcomes, Playout
from fastttr._bots.search.rollouts import LEAD_POINTS, TO_THE_END, USUAL_TRAINS
from fastttr._game.actions import DRAW_TICKETS
from fastttr._game.game import Game
from fastttr._game.names import claim_parts
from fastttr._rules.scoring import QUICKLY
from fastttr._simulation.intervals import (
    Estimate,
    ShareSums,
    Sums,
    grouped_share,
    mean,
    paired_difference,
    paired_share_difference,
)
from fastttr._values.model import STYLES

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
MOST_DEALS = 1_000_000
_WHOLE_WIN, _WHOLE_POINT = 60_000, 16
"""Sums are whole numbers of these parts. Up to five winners can share a win exactly."""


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

    def applied(self, game: Game, outcomes: Outcomes) -> tuple[Floats, Floats]:
        """Each outcome's chance and margin, for the current player."""
        for_chance, for_margin = clues(game, outcomes)
        correction = (for_margin * self.margin).sum(axis=-1)
        margins = outcomes["lead"] + LEAD_POINTS * correction
        return chance_of((for_chance * self.chance).sum(axis=-1)), margins

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps({"format": FORMAT} | asdict(self), indent=1) + "\n")


def chance_of(log_odds: Floats) -> Floats:
    return 0.5 + (0.5 - DOUBT) * np.tanh(log_odds / 2)


def clues(game: Game, outcomes: Outcomes) -> tuple[Floats, Floats]:
    """What the chance and the margin are fitted to, along the last axis: a set for each stage."""
    trains = game.board.rules.trains
    size, crowd = min(1.0, trains / USUAL_TRAINS), math.log(game.players - 1)
    early = int(game._table["trains"][: game.players].min()) / trains
    ended, lead = outcomes["has_ended"].astype(float), outcomes["lead"] / LEAD_POINTS
    stages = [kind * time for kind in (1 - ended, ended) for time in (early, 1 - early)]
    win = np.clip(outcomes["win"], 0, 1) - 0.5
    for_chance = (win, outcomes["result"], np.arcsinh(lead / size), 1.0, crowd)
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
    with errors_in(path):
        fields = stored_fields(stored, "calibration", FORMAT, keys)
        _check_numbers(fields, "chance", CHANCE_CLUES * len(STAGES))
        _check_numbers(fields, "margin", MARGIN_CLUES * JUDGED_STAGES)
    return Calibration(**fields)


def _check_numbers(fields: dict[str, Any], key: str, count: int) -> None:
    values = fields[key]
    is_list = isinstance(values, list) and len(values) == count
    if not is_list or not all(type(x) in (int, float) and abs(x) < 1000 for x in values):
        raise FastTTRError(f"this calibration is damaged: {key} must be {count} small numbers")


@dataclass(frozen=True, eq=False)
class _Moments:
    """Of whole numbers by deal and action: enough for the mean of any action, or of any gap."""

    deals: int
    totals: NDArray[Any]
    products: NDArray[Any]

    @classmethod
    def of(cls, values: Floats) -> Self:
        # Python's integers cannot overflow, so the sums do not depend on the size of the chunks.
        whole = np.rint(values).astype(np.int64).astype(object)
        return cls(len(whole), whole.sum(axis=0), whole.T @ whole)

    def __add__(self, other: Self) -> Self:
        deals, totals = self.deals + other.deals, self.totals + other.totals
        return type(self)(deals, totals, self.products + other.products)

    def sums(self, one: int) -> Sums:
        return Sums(self.deals, self.totals[one], self.products[one, one])

    def gaps(self, one: int, other: int) -> Sums:
        products = self.products
        squares = products[one, one] - 2 * products[one, other] + products[other, other]
        return Sums(self.deals, self.totals[one] - self.totals[other], squares)


@dataclass(frozen=True, eq=False)
class Trial:
    """How some actions did on the same deals. Its methods take their places in `actions`."""

    game: Game
    actions: Sequence[int]
    wins: _Moments
    leads: _Moments
    is_exact: bool
    """False if it holds scores that were cut short."""

    @property
    def deals(self) -> int:
        return self.wins.deals

    def win_chance(self, one: int) -> Estimate:
        sums = self.wins.sums(one)
        if not _is_certain(self.game, self.actions[one]):
            # One imagined deal with equal chances keeps a few lucky deals from looking certain.
            sums += Sums.of([_WHOLE_WIN // self.game.players])
        trials = sums.count * _WHOLE_WIN
        products = trials * _WHOLE_WIN, sums.total * _WHOLE_WIN
        return grouped_share(ShareSums(sums.total, trials, sums.squares, *products))

    def margin(self, one: int) -> Estimate:
        return mean(self.leads.sums(one), _WHOLE_POINT)

    def gain(self, one: int, other: int) -> Estimate:
        """One's share of the wins less the other's, deal by deal."""
        return paired_share_difference(self.wins.gaps(one, other), _WHOLE_WIN)

    def difference(self, one: int, other: int) -> Estimate:
        """The gain with the imagined deal, so that it is the gap between the two win chances."""
        gain = self.gain(one, other)
        value = self.win_chance(one).value - self.win_chance(other).value
        return replace(gain, value=value, low=min(value, gain.low), high=max(value, gain.high))

    def margin_gain(self, one: int, other: int) -> Estimate:
        return paired_difference(self.leads.gaps(one, other), _WHOLE_POINT)


def is_calibrated(styles: Sequence[str]) -> bool:
    return sorted(styles) == sorted(STYLES) and read_calibration().is_current


def method_text(styles: Sequence[str], calibrated: bool) -> str:
    """What the chances and their intervals stand for."""
    if calibrated:
        chances = "The chances are calibrated on games between bots of mixed styles."
    else:
        chances = f"The chances are uncalibrated for a field of {', '.join(dict.fromkeys(styles))}."
    return (
        f"{chances} They take you to play on like an average bot of the four styles. The 95% "
        "intervals cover only the luck of the deals, and not how people differ from the bots."
    )


def warm_up(playout: Playout) -> None:
    """Load the kernels and import SciPy off the clock. A process's first rollout is slow too."""
    playout.play(playout.candidates[:1], range(1), QUICKLY)
    mean(Sums.of([0, 1]))


def try_out(
    playout: Playout, actions: Sequence[int], deals: range, halt: Ints, seconds: float = math.inf
) -> Trial:
    """On as many of the deals as are played before the time or a halt, and at least on one."""
    chunks = playout.chunks(actions, deals, halt, seconds)
    first = next(chunks)
    wins, leads = _moments(playout, first)
    while not halt[0] and (outcomes := next(chunks, None)) is not None:
        if not outcomes["is_exact"].all():
            break  # Rough scores serve only where there are no others.
        more_wins, more_leads = _moments(playout, outcomes)
        wins, leads = wins + more_wins, leads + more_leads
    return Trial(playout.game, actions, wins, leads, bool(first["is_exact"].all()))


def _moments(playout: Playout, outcomes: Outcomes) -> tuple[_Moments, _Moments]:
    """Of the wins and of the leads. Where no critic judges, wins are counted as they fall."""
    if playout.horizon == TO_THE_END or _leaves_nothing_to_guess(playout.game):
        chances, margins = outcomes["win"], outcomes["lead"]
    else:
        chances, margins = read_calibration().applied(playout.game, outcomes)
    return _Moments.of(chances * _WHOLE_WIN), _Moments.of(margins * _WHOLE_POINT)


def _leaves_nothing_to_guess(game: Game) -> bool:
    """On the game's last turn, only the opponents' tickets can hide who wins."""
    held = game._table["ticket_counts"][: game.players]
    return bool(game._table["turns_left"] == 1 and held.sum() == held[game.current_player])


def _is_certain(game: Game, action: int) -> bool:
    """Whether the action settles the game: no tickets are unseen, and no tunnel can fail."""
    layout = game._layout
    if not _leaves_nothing_to_guess(game) or action == DRAW_TICKETS:
        return False
    if layout.first_claim[0] <= action < layout.first_set_claim:
        return not game.board.routes[claim_parts(layout, action)[0]].tunnel
    return bool(action < layout.first_set_claim)  # A rarer action can lead to a tunnel or a draw.
