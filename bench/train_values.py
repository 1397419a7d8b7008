"""Train the model behind `draw_values`: `python -m bench.train_values`.

It forces ticket draws in games between bots, plays each way to keep out with the expert in the
seat, and fits the model to what came of them. It rewrites the model's weights.json.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The games use the cores better.

import numpy as np

from bench.train_expert import FIRST_SEED
from bench.training.draws import Table, play_draws, random_field, random_table
from bench.training.values import fit
from fastttr._runtime.threads import thread_count
from fastttr._values.model import WEIGHTS, WEIGHTS_FILE

MADE_UP = range(FIRST_SEED, FIRST_SEED + 60)
_CHECKPOINT_SECONDS = 60


def play(minutes, threads, run, save):
    """The DRAW records of each table. They go to `save` every minute too."""
    played, stopping = defaultdict(list), Event()
    play_draws(Table("usa", 2), random_field(rng := np.random.default_rng(0)), rng)  # Compiles.

    def work(thread):
        rng = np.random.default_rng([FIRST_SEED, run, thread])
        while not stopping.is_set():
            table = random_table(rng, MADE_UP)
            played[table].append(play_draws(table, random_field(rng), rng))

    def so_far():
        return {table: np.concatenate(some[:]) for table, some in [*played.items()] if some}

    end = time.monotonic() + 60 * minutes
    with ThreadPoolExecutor(threads) as pool:
        workers = pool.map(work, range(threads))
        try:
            while (left := end - time.monotonic()) > 0:
                time.sleep(min(left, _CHECKPOINT_SECONDS))
                save(so_far())
        finally:
            stopping.set()
        list(workers)
    return so_far()


def read_draws(paths):
    parts = defaultdict(list)
    for path in paths:
        for key, draws in np.load(path).items():
            name, players = key.split()
            parts[Table(int(name) if name.isdecimal() else name, int(players))].append(draws)
    return {table: np.concatenate(some) for table, some in parts.items()}


def train(args):
    earlier = read_draws(args.draws.glob("*.npz"))
    run = len(list(args.draws.glob("*.npz")))
    args.draws.mkdir(parents=True, exist_ok=True)

    def save(played):
        arrays = {f"{table.name} {table.players}": draws for table, draws in played.items()}
        np.savez(args.draws / f"{run}.npz", **arrays)
        print(f"{sum(map(len, [*played.values(), *earlier.values()])):,} draws", flush=True)

    if args.minutes:
        save(play(args.minutes, thread_count(args.threads), run, save))
    played = read_draws(args.draws.glob("*.npz"))
    weights = fit(played, np.random.default_rng(FIRST_SEED), args.epochs)
    WEIGHTS.write(args.output, WEIGHTS.as_network(weights))


def parser():
    made = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    made.add_argument("--minutes", type=float, default=45, help="for playing games")
    made.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    made.add_argument(
        "--draws", type=Path, help="a folder that keeps the games, and whose games are used too"
    )
    made.add_argument("--epochs", type=int, default=30)
    made.add_argument("--threads", type=int)
    return made


if __name__ == "__main__":
    args = parser().parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.draws = args.draws or Path(scratch)
        train(args)
