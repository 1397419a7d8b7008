"""The inputs that benchmarks share. All are seeded."""

import functools
import random

import numpy as np

import fastttr as ttr

PLAYERS = 4
BATCH = 65_536
TITLES = {"usa": "USA", "europe": "Europe"}


@functools.cache
def positions(name, n):
    """A built-in board and n distinct mid-game positions on it."""
    board = ttr.load_board(name)
    return board, ttr.random_positions(board, n, seed=0)


def ticket_ends(board):
    """The city ids of every ticket, as [tickets, 2]."""
    return np.array([[board.city_id(t.city_a), board.city_id(t.city_b)] for t in board.tickets])


def grid(side, tickets):
    """A square grid with routes of 1 to 6 cars, and tickets between random cities."""
    rng = random.Random(0)
    cities = [f"{row}/{column}" for row in range(side) for column in range(side)]
    across = [(i, i + 1) for i in range(len(cities)) if (i + 1) % side]
    down = [(i, i + side) for i in range(len(cities) - side)]
    routes = [(cities[a], cities[b], rng.randint(1, 6)) for a, b in across + down]
    return ttr.Board(routes, [(*rng.sample(cities, 2), 10) for _ in range(tickets)])
