"""Boards, positions and subprocesses for the tests."""

import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import fastttr as ttr

ROOT = Path(__file__).parent.parent
FASTTTR = (sys.executable, "-m", "fastttr")
SEATS = [ttr.FREE, 0, 1, 2, 3, 4, ttr.OTHER]

# Cities without routes, and long routes, steer a small board to each of the library's methods.
SHAPES = {
    "small": {"cities": 8, "longest": 8},
    "64 cities": {"cities": 64, "longest": 8},
    "65 cities": {"cities": 65, "longest": 8},
    "201 cities": {"cities": 201, "longest": 8},
    "near a byte": {"cities": 8, "longest": 70},
    "over a byte": {"cities": 8, "longest": 900},
}
seeds = st.integers(0, 2**32 - 1)
player_counts = st.sampled_from([2, 3, 4, 5])


def small_board(seed, cities, longest):
    """Up to 11 routes among 7 of the cities: often in pieces, with unequal doubles and triples."""
    rng = np.random.default_rng(seed)
    used = rng.choice(cities, 7, replace=False)
    pairs = [rng.choice(used, 2, replace=False).tolist() for _ in range(rng.integers(3, 10))]
    pairs += [pairs[0][::-1], pairs[0]][: rng.integers(3)]
    routes = [(*pairs[i], int(rng.integers(1, longest + 1))) for i in rng.permutation(len(pairs))]
    tickets = [
        (*rng.choice(used, 2, replace=False).tolist(), int(rng.integers(1, 20))) for _ in range(8)
    ]
    return ttr.Board(routes, tickets, cities=range(cities))


def grid_board(side, tickets=12, longest=6, seed=0):
    rng = np.random.default_rng(seed)
    cities = side * side
    pairs = [(c, c + 1) for c in range(cities) if (c + 1) % side]
    pairs += [(c, c + side) for c in range(cities - side)]
    routes = [(a, b, int(rng.integers(1, longest + 1))) for a, b in pairs]
    deck = [(*rng.choice(cities, 2, replace=False).tolist(), 5) for _ in range(tickets)]
    return ttr.Board(routes, deck)


def line_board(lengths, tickets):
    pairs = pairwise(range(len(lengths) + 1))
    return ttr.Board([(a, b, n) for (a, b), n in zip(pairs, lengths, strict=True)], tickets)


def without_programs(board):
    """The same game, with so many lonely cities that the board gets no programs."""
    lonely = range(1000, 1201)
    if isinstance(board.cities[0], str):
        lonely = map(str, lonely)
    return board.replace(cities=[*board.cities, *lonely], coordinates=None)


def positions(board, n, seed=0):
    """Owners of every kind, with enough free routes that most tickets are alive."""
    odds = [0.68, 0.1, 0.1, 0.03, 0.03, 0.03, 0.03]
    rng = np.random.default_rng(seed)
    return rng.choice(SEATS, (n, len(board.routes)), p=odds).astype(np.int8)


def hands(board, n, size, seed=0):
    """Ticket ids, with repeats and with a few gaps."""
    rng = np.random.default_rng(seed)
    ids = rng.integers(len(board.tickets), size=(n, size))
    return np.where(rng.random((n, size)) < 0.1, -1, ids)


def run(*command, cwd=ROOT, **env):
    return subprocess.run(
        command, cwd=cwd, env=os.environ | env, capture_output=True, encoding="utf-8", timeout=240
    )


def run_python(code, **env):
    """What `code` prints in a new process, where it must succeed with nothing on standard error."""
    done = run(sys.executable, "-c", code, **env)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
