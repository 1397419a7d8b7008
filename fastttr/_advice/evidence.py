"""The model's figures as estimates, and how games that are played out correct them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fastttr._advice.guesses import start_from
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.values import Z, wilson
from fastttr._game.actions import DRAW_TICKETS
from fastttr._game.setup import checked_seed
from fastttr._queries.view import View
from fastttr._rules.scoring import QUICKLY
from fastttr._simulation.intervals import Estimate, Sums, mean

if TYPE_CHECKING:
    from fastttr._bots.search.playout import Outcomes

MODEL_GAMES = 12
"""The model's chance of finishing is about as near the truth as the share of so many games."""
_FEWEST_TO_MATCH = 9
"""A few games may agree by luck, so fewer than this never count for as much as the model."""


class Games(NamedTuple):
    """The same deals, played to the end after each of some actions."""

    outcomes: "list[Outcomes]"
    turns_left: list[Ints]
    """Mine, after the present one."""
    assumed: tuple[str, ...]


def play_out(
    view: View, actions: Sequence[int], styles: tuple[str, ...], deals: int, seed: int
) -> Games:
    """With the expert in my seat."""
    from fastttr._bots.search.playout import Playout

    filled, game, assumed = start_from(view)
    if DRAW_TICKETS in actions and DRAW_TICKETS not in game.legal_actions():
        raise FastTTRError("no tickets are left to draw, if the opponents hold as many as usual")
    any_hand, any_row = filled.cards is None, filled.face_up is None
    playout = Playout(game, styles, checked_seed(seed), any_hand=any_hand, any_row=any_row)
    outcomes = [playout.play([action], range(deals), QUICKLY)[:, 0] for action in actions]
    before_my_next = game.current_player if game.phase == "opening" else game.players
    turns = [np.ceil((some["turns"] - before_my_next) / game.players) for some in outcomes]
    if not all(some["is_exact"].all() for some in outcomes):
        assumed += ("a long search for the best paths and stations is cut short",)
    return Games(outcomes, turns, assumed)


def points_estimate(foretold: float, error: float, played: Ints | None = None) -> Estimate:
    """The model's figure, and the games' if there are any. The surer of the two weighs more."""
    value, margin = float(foretold), Z * error
    if played is not None and margin:
        games = games_estimate(played)
        luck = max(games.high - games.value, margin * math.sqrt(_FEWEST_TO_MATCH / len(played)))
        weight = margin**2 / (margin**2 + luck**2)
        value, margin = value + weight * (games.value - value), margin * math.sqrt(1 - weight)
    return Estimate(value, value - margin, value + margin)


def games_estimate(played: Ints) -> Estimate:
    return mean(Sums.of(np.rint(played).astype(np.int64)))


def chance_estimate(foretold: float, hits: Ints | None = None) -> Estimate:
    chance, games = float(foretold), MODEL_GAMES
    if hits is not None:
        games += len(hits)
        chance = (chance * MODEL_GAMES + int(hits.sum())) / games
    if chance in (0, 1):  # The model says so only of what is certain.
        return Estimate(chance, chance, chance, True)
    return Estimate(chance, *wilson(chance, games), True)


def percent(chance: Estimate) -> str:
    """Only what is certain is 0% or 100%."""
    is_certain = chance.low == chance.high
    return f"{chance.value if is_certain else min(max(chance.value, 0.01), 0.99):.0%}"


def points_text(gain: Estimate, *, signed: bool = False) -> str:
    size, sign = (gain.value, "+z") if signed else (abs(gain.value), "")
    margin = (gain.high - gain.low) / 2
    return f"{size:{sign}.1f} ± {margin:.1f} points" if margin else f"about {size:{sign}.1f} points"


def method(deals: int, assumptions: tuple[str, ...]) -> str:
    games = f", and from {deals:,} games played out for each" if deals else ""
    return f"Estimates from a learned model{games}.\nAssumed: {'; '.join(assumptions)}."


def styles_assumed(styles: tuple[str, ...]) -> str:
    *others, last = dict.fromkeys(styles)
    theirs = f"{', '.join(others)} or {last}" if others else last
    return f"you play on like the expert bot, and each opponent like {theirs}"
