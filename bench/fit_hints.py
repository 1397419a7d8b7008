"""Fit the hints' chances and margins to real results. Run `python -m bench.fit_hints`.

It writes fastttr/_advice/calibration.json. Run it whenever the expert's weights change, and
then check the result with `python -m bench.calibration`.
"""

import argparse
import random
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

import fastttr as ttr
from bench.harness.workloads import WITH_OWN_RULES
from fastttr._advice import chances
from fastttr._bots.search.playout import Playout
from fastttr._bots.search.rollouts import LEAD_POINTS
from fastttr._cli.options import whole_number
from fastttr._runtime.cores import usable_cores
from fastttr._runtime.halting import NEVER_HALT
from fastttr._values.model import STYLES

FIT_SEED = 7_000_000_000
BOARDS = (*["usa", "europe"] * 3, *(b for b in ttr.list_boards() if b not in WITH_OWN_RULES))
"""About half of the games are on the two maps that are played most."""
PLAYERS = (2, 2, 3, 3, 4, 4, 5)
LOOKS = 3
"""Positions from each game: one from each third."""
DEALS = 16
_RIDGE = 0.02

board_named = cache(ttr.load_board)


class Look(NamedTuple):
    """A position, the move that was made in it, and how the game ended for the mover."""

    game: ttr.Game
    action: int
    share: float
    margin: int


def looks(seed, crowds=PLAYERS):
    """At a game with a random map, number of players, and style in each seat."""
    rng = random.Random(seed)
    board = board_named(rng.choice(BOARDS))
    players = rng.choice([count for count in crowds if count <= board.rules.max_players])
    whole = ttr.simulate(board, rng.choices(STYLES, k=players), 1, seed, threads=1).replay(0)
    history, scores, winners = whole.history, whole.scores(), whole.winners
    steps = {int((third + rng.random()) * len(history) / LOOKS) for third in range(LOOKS)}
    game = ttr.Game(board, players, whole.seed)
    for step, action in enumerate(history):
        if step in steps:
            me = game.current_player
            margin = scores[me] - max(scores[:me] + scores[me + 1 :])
            yield Look(game.copy(), action, (me in winners) / len(winners), margin)
        game.step(action)


def for_each_game(measure, first_seed, games):
    """`measure(seed)` for each, on every core."""
    measure(first_seed)  # Compiles once, for all the processes.
    with ProcessPoolExecutor(usable_cores(), mp_context=get_context("spawn")) as pool:
        return list(pool.map(measure, range(first_seed, first_seed + games), chunksize=20))


def games_asked_for(about, default):
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument(
        "--games", type=whole_number(1), default=default, help=f"default: {default}"
    )
    return parser.parse_args().games


def examples(seed):
    rows = []
    for game, action, share, margin in looks(seed):
        playout = Playout(game, STYLES, np.uint64(seed), horizon=chances.HORIZON)
        outcomes = playout.play([action], range(DEALS), NEVER_HALT)
        for_chance, for_margin = chances.clues(game, outcomes[:, 0])
        missed = (margin - outcomes["lead"].mean()) / LEAD_POINTS
        rows.append((for_chance, 1 / game.players, share, for_margin.mean(axis=0), missed))
    return rows


def log_loss(clues, even, shares, weights):
    """With its gradient. As in a hint, a chance is the mean over the deals and an even one."""
    each = chances.chance_of(clues @ weights)
    stated = (each.sum(axis=1) + even) / (DEALS + 1)
    loss = -(shares @ np.log(stated) + (1 - shares) @ np.log(1 - stated))
    by_stated = (stated - shares) / (stated * (1 - stated)) / (DEALS + 1)
    doubt = chances.DOUBT
    slopes = (each - doubt) * (1 - doubt - each) / (1 - 2 * doubt)
    gradient = np.einsum("p,pd,pdc->c", by_stated, slopes, clues, optimize=True)
    return loss + _RIDGE * weights @ weights, gradient + 2 * _RIDGE * weights


def fit(games):
    rows = [row for found in for_each_game(examples, FIT_SEED, games) for row in found]
    for_chance, even, shares, for_margin, missed = map(np.array, zip(*rows, strict=True))
    stage = [
        (0 if clue < chances.RISING_CLUES else None, None) for clue in range(chances.CHANCE_CLUES)
    ]
    bounds = stage * len(chances.STAGES)
    loss = partial(log_loss, for_chance, even, shares)
    chance = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds)
    margin = np.linalg.lstsq(for_margin, missed, rcond=None)[0]
    print(f"{len(rows):,} positions of {games:,} games. Log loss {chance.fun / len(rows):.4f}.")
    return chances.Calibration(
        chances.expert_checksum(),
        chances.HORIZON,
        chance.x.round(4).tolist(),
        margin.round(4).tolist(),
    )


if __name__ == "__main__":
    fit(games_asked_for(__doc__, 6000)).write(chances.CALIBRATION_FILE)
