"""Tune the planner's weights by self-play: `python -m bench.tune_planner [GENERATIONS] [--maps]`.

An evolution strategy. Each generation plays mirrored changes of the weights on the same new deals,
against the present weights and the sparring partners, and steps towards those that did better.
It rewrites the planner's weights.json as it goes, or with --maps its map_weights.json. Afterwards
raise the planner's and the search bot's VERSION, and renew the signature.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import numpy as np

import fastttr as ttr
from fastttr._base.storage import write_atomically
from fastttr._bots.planner.notes import MAP_WEIGHTS_FILE, WEIGHTS_FILE, new_notes, tuned_weights
from fastttr._runtime.threads import thread_count

FIRST_SEED = 1_000_000
"""Tuning uses seeds from here on, so any lower one is unseen."""
SELF = "self"
FIELDS = (
    ("usa", [SELF], 80),
    ("usa", [SELF, SELF, SELF], 24),
    ("usa", ["long-haul"], 32),
    ("usa", ["hoarder", "long-haul", "greedy"], 8),
    ("europe", [SELF], 32),
    ("europe", ["long-haul"], 16),
)
"""A board, the opponents, and the games for each trial."""
MIRRORS = (("usa", 2, 64), ("usa", 4, 64), ("europe", 4, 16))
"""A board, players and games in which a trial has every seat. These count points, not wins."""
MAPS = ("nordic", "switzerland", "india", "asia", "germany", "newyork", "london")
MAP_FIELDS = (
    *((name, [SELF], 12) for name in (*MAPS, "mega")),
    *((name, ["greedy"], 8) for name in MAPS),
    *((name, [SELF, "long-haul"], 4) for name in MAPS),
    *((name, [SELF, "greedy", SELF], 4) for name in ("india", "asia", "germany", "london")),
)
POINTS_PER_WIN = 60
CLOSE_GAME = 20
"""Points, with 45 trains. A smoothed win is less noisy than a plain one."""
FAILED_TICKET = 0.15
"""What one counts against a win: people who win seldom fail a ticket."""
PAIRS = 16
BOARDS = {name: ttr.load_board(name) for name in ("usa", "europe", *MAPS)}
BOARDS["mega"] = ttr.load_board("usa", tickets="mega")


def planner(names, values, for_maps):
    weights = dict(zip(names, values, strict=True))
    memory = new_notes(weights, weights if for_maps else None)
    return ttr.Bot(ttr.load_bot("planner").choose, memory=memory)


def fitness(bot, present, seed, for_maps):
    fields, mirrors = (MAP_FIELDS, ()) if for_maps else (FIELDS, MIRRORS)
    total = 0.0
    for board, opponents, games in fields:
        bots = [present if name == SELF else name for name in opponents]
        seat = seed % (len(bots) + 1)
        bots.insert(seat, bot)
        result = ttr.simulate(BOARDS[board], bots, games, seed, threads=1)
        margin = result.scores[:, seat] - np.delete(result.scores, seat, axis=1).max(axis=1)
        failed = result.tickets_held[:, seat] - result.tickets_completed[:, seat]
        close = CLOSE_GAME * BOARDS[board].rules.trains / 45
        total += (0.5 + 0.5 * np.tanh(margin / close) - FAILED_TICKET * failed).sum()
    for board, players, games in mirrors:
        result = ttr.simulate(BOARDS[board], [bot] * players, games, seed, threads=1)
        failed = result.tickets_held - result.tickets_completed
        total += (result.scores / POINTS_PER_WIN - FAILED_TICKET * failed).mean(axis=1).sum()
    return total / sum(games for _, _, games in fields + mirrors)


def tune(generations, spread, rate, first_seed, for_maps):
    file = MAP_WEIGHTS_FILE if for_maps else WEIGHTS_FILE
    names, values = zip(*tuned_weights(file).items(), strict=True)
    values, rng = np.array(values, float), np.random.default_rng(first_seed)
    with ThreadPoolExecutor(thread_count(None)) as pool:
        for generation in range(generations):
            scale = spread * (0.3 + np.abs(values))
            changes = rng.standard_normal((PAIRS, len(values)))
            tried = values + scale * np.vstack([changes, -changes])
            trials = [planner(names, row, for_maps) for row in tried]
            # A mirrored pair shares its deals, so that luck cancels.
            seeds = [first_seed + generation * PAIRS + i % PAIRS for i in range(2 * PAIRS)]
            present = [planner(names, values, for_maps)] * len(trials)
            scores = np.array(list(pool.map(fitness, trials, present, seeds, repeat(for_maps))))
            gains = scores[:PAIRS] - scores[PAIRS:]
            step = gains @ changes / (PAIRS * np.sqrt(np.mean(gains**2)) + 1e-12)
            values += rate * (1 - 0.7 * generation / generations) * scale * step
            weights = dict(zip(names, values.round(3).tolist(), strict=True))
            write_atomically(file, json.dumps(weights, indent=2) + "\n")
            print(f"generation {generation}: mean fitness {scores.mean():.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("generations", type=int, nargs="?", default=100)
    parser.add_argument("--spread", type=float, default=0.2, help="the size of a trial's changes")
    parser.add_argument("--rate", type=float, default=1.0, help="the size of a step")
    parser.add_argument("--run", type=int, default=0, help="another number plays other deals")
    parser.add_argument("--maps", action="store_true", help="tune the weights for the other maps")
    args = parser.parse_args()
    tune(args.generations, args.spread, args.rate, FIRST_SEED * (1 + args.run), args.maps)
