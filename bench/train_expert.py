"""Train the expert by self-play against a league: `python -m bench.train_expert`.

It starts as the planner, and learns by policy gradient, with a critic that sees all hands. In the
same games an evolution strategy tunes its habits, which are the weights that it plans by. Each
thread plays a batch of games with the latest weights, and takes one step. The threads do not wait
for each other, so two runs differ. It rewrites the expert's weights.json as it goes.
"""

import argparse
import os
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The games use the cores better.

import numpy as np

import fastttr as ttr
from bench.harness.made_up import made_up_map
from bench.training.draws import pick
from bench.training.games import LEARNER, PAST, Decisions, is_classic, play_games
from bench.training.learning import Adam, first_weights, gradients
from fastttr._bots.expert.network import RESULT, VERDICTS, WEIGHTS, WEIGHTS_FILE, WIN
from fastttr._bots.planner.notes import NOTES, WEIGHT_NAMES, new_notes, tuned_weights
from fastttr._bots.search.rollouts import HOARDER, LONG_HAUL, PLANNER, SEAT
from fastttr._game.setup import board_words
from fastttr._runtime.networks import WEIGHT_BITS
from fastttr._runtime.records import record_of
from fastttr._runtime.threads import thread_count

FIRST_SEED = 1_000_000
"""Training uses games and made-up maps from this seed on, so any lower one is unseen."""
MAPS = {"usa": 31, "europe": 27, "nordic": 4, "switzerland": 4, "india": 3, "asia": 3}
MAPS |= {"germany": 3, "newyork": 6, "london": 5}
"""How often each is played. Made-up maps share what is left of 100."""
MADE_UP_MAPS = 40
PLAYERS = {2: 82, 3: 6, 4: 10, 5: 2}
LEAGUE = {PLANNER: 62, LEARNER: 14, PAST: 12, HOARDER: 6, LONG_HAUL: 6}
BATCH = 6000
"""The decisions in a step."""
NUDGE, HABIT_RATE = 0.13, 2e-4
_PLANNING = ("car", "claim", "gray", "tunnel", "ferry", "twin", "held_card", "station")
_ON_MAPS = ("mountain", "no_wilds", "choice_point", "attraction", "passenger", "city")
IS_HABIT = np.array(
    [
        [name in names or name.startswith(("extra_", "exact_")) for name in WEIGHT_NAMES]
        for names in (_PLANNING, _PLANNING + _ON_MAPS)
    ]
)
"""The planner's weights that shape its plans. The networks can work round all the others."""
SAVES = 20


class Training:
    def __init__(self, weights, args):
        self.args, self.adam, self.lock = args, Adam(weights), threading.Lock()
        self.network = WEIGHTS.as_network(weights)
        self.past = [self.network]
        self.games, self.saves, self.wins, self.entropy = 0, 0, defaultdict(list), 0.0
        self.boards = [ttr.load_board(name) for name in MAPS]
        self.boards += [made_up_map(FIRST_SEED + i) for i in range(args.made_up)]
        rest = (100 - sum(MAPS.values())) / max(1, args.made_up)
        self.shares = [*MAPS.values(), *[rest] * args.made_up]
        self.blank = np.zeros(1, SEAT)
        self.blank["analysis"]["notes"] = record_of(new_notes(tuned_weights()), NOTES)
        self.habit_rate, self.stopping = 0.0, threading.Event()
        self.play_batch(np.random.default_rng(FIRST_SEED), Decisions.with_room(BATCH))  # Compiles.
        self.began = time.monotonic()

    def progress(self):
        return (time.monotonic() - self.began) / (60 * self.args.minutes)

    def work(self, thread):
        rng = np.random.default_rng([FIRST_SEED, self.args.run, thread])
        decisions = Decisions.with_room(3 * BATCH)
        while (done := self.progress()) < 1 and not self.stopping.is_set():
            self.play_batch(rng, decisions)
            self.habit_rate = HABIT_RATE * (1 - 0.9 * done)
            curiosity = self.args.curiosity * (1 - 0.8 * done)
            uphill, self.entropy = gradients(self.adam.weights, decisions, curiosity)
            with self.lock:
                self.adam.step(uphill, self.args.rate * (1 - 0.95 * done))
                self.network = WEIGHTS.as_network(self.adam.weights)
                if done * SAVES >= self.saves + 1:
                    self.save()

    def play_batch(self, rng, decisions):
        decisions.filled[:] = 0
        networks = np.concatenate([self.network, self.past[rng.integers(len(self.past))]])
        while decisions.filled[0] < BATCH:
            board = self.boards[pick(rng, dict(enumerate(self.shares)))]
            players = min(pick(rng, PLAYERS), board.rules.max_players)
            others = [pick(rng, LEAGUE) for _ in range(players - 1)]
            kinds = rng.permutation([LEARNER, *others])
            seed = np.uint64(rng.integers(FIRST_SEED, 1 << 62))
            results = self.play_pair(rng, board, kinds, networks, seed, decisions)
            self.games += len(results)
            if others == [PLANNER]:
                name = "made-up" if board.name.startswith("made-up") else board.name[:7]
                self.wins[name] += results[:, kinds == LEARNER, WIN].ravel().tolist()

    def play_pair(self, rng, board, kinds, networks, seed, decisions):
        """One deal twice, with the habits nudged each way. They move towards the better game."""
        words, results = board_words(board, len(kinds)), np.zeros((2, 1, len(kinds), VERDICTS))
        is_alone, row = np.count_nonzero(kinds == LEARNER) == 1, int(not is_classic(words))
        nudge = NUDGE * rng.choice([-1, 1], len(WEIGHT_NAMES)) * IS_HABIT[row] * is_alone
        habits = self.adam.weights["habits"][row]
        for result, sign in zip(results, (1, -1), strict=True):
            networks["habits"][0, row] = np.rint((habits + sign * nudge) * (1 << WEIGHT_BITS))
            play_games(words, kinds, networks, self.blank, seed, decisions, result)
        better, worse = results[:, 0, kinds.tolist().index(LEARNER), RESULT]
        habits += self.habit_rate * (better - worse) / 2 * nudge / NUDGE**2
        return results[:, 0]

    def save(self):
        self.saves += 1
        self.past.append(self.network)
        WEIGHTS.write(self.args.output, self.network)
        wins, self.wins = self.wins, defaultdict(list)
        rates = ", ".join(f"{name} {np.mean(won):.0%}" for name, won in sorted(wins.items()))
        print(
            f"{self.games:,} games, entropy {self.entropy:.2f}; beats planner: {rates}", flush=True
        )


def train(args):
    if args.start:
        weights = {
            k: v.astype(np.float32) for k, v in WEIGHTS.as_floats(WEIGHTS.read(args.start)).items()
        }
    else:
        weights = first_weights(np.random.default_rng(FIRST_SEED))
    training, threads = Training(weights, args), thread_count(args.threads)
    with ThreadPoolExecutor(threads) as pool:
        try:
            list(pool.map(training.work, range(threads)))
        finally:
            training.stopping.set()
    training.save()


def parser():
    made = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    made.add_argument("--minutes", type=float, default=45)
    made.add_argument("--start", type=Path, help="go on from this weights file")
    made.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    made.add_argument("--rate", type=float, default=0.002, help="the size of the first steps")
    made.add_argument("--curiosity", type=float, default=0.0004, help="the pull to try moves")
    made.add_argument("--made-up", type=int, default=MADE_UP_MAPS, help="how many such maps")
    made.add_argument("--threads", type=int)
    made.add_argument("--run", type=int, default=0, help="another number plays other deals")
    return made


if __name__ == "__main__":
    train(parser().parse_args())
