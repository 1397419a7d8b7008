"""The inputs that benchmarks share. All are seeded."""

import functools
import random
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.spatial import Delaunay

import fastttr as ttr
from fastttr.pytest_plugin._workloads import named_board, real_positions

BATCH = 65_536
TITLES = {"usa": "USA", "europe": "Europe"}
MORE_MAPS = ("nordic", "switzerland", "india", "asia", "germany", "newyork", "london")
WITH_OWN_RULES = ("pennsylvania", "netherlands", "uk")
OWN_TICKETS = 30


class Hands(NamedTuple):
    """The first five arguments of draw_costs."""

    board: ttr.Board
    draws: np.ndarray
    owners: np.ndarray
    held: np.ndarray
    player: np.ndarray

    @property
    def arrays(self):
        return self[1:]

    @property
    def rows(self):
        return len(self.owners)

    @property
    def sizes(self):
        return (self.held != -1).sum(axis=1)

    def take(self, rows):
        return Hands(self.board, *(array[rows] for array in self.arrays))

    def spread(self, n):
        """n rows at even steps, whatever their hands."""
        return self.take(np.arange(n) * self.rows // n)


@functools.cache
def real_hands(board, n):
    """The plugin's real hands, each with a draw of tickets that nobody holds.

    `board` may be a name, as in "usa:mega".
    """
    board = named_board(board) if isinstance(board, str) else board
    sample = real_positions(board, n)
    return Hands(board, sample.random_draws(seed=0), sample.owners, sample.held, sample.player)


def random_hands(board, n, held):
    """n random draws of three, each beside some random tickets, with every route free."""
    decks = np.tile(np.arange(len(board.tickets)), (n, 1))
    decks = np.random.default_rng(0).permuted(decks, axis=1)
    owners = np.full((n, len(board.routes)), ttr.FREE, np.int8)
    return Hands(board, decks[:, :3], owners, decks[:, 3 : 3 + held], np.zeros(n, np.int8))


@functools.cache
def positions(board, n):
    """A board, which may be given by its name, and n distinct mid-game positions on it."""
    board = named_board(board) if isinstance(board, str) else board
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


def planar(cities, routes, seed):
    """A board like a real map: the shortest sides of a triangulation of random places."""
    places = np.random.default_rng(seed).random((cities, 2))
    triangles = np.sort(Delaunay(places).simplices).tolist()
    sides = sorted({side for triangle in triangles for side in combinations(triangle, 2)})
    sides.sort(key=lambda side: np.linalg.norm(places[side[0]] - places[side[1]]))
    return _own_board(cities, sides[:routes], random.Random(seed))


def tangled(cities, routes, seed):
    """A board with routes between random cities, which no order of them makes narrow."""
    rng = random.Random(seed)
    return _own_board(cities, rng.sample(list(combinations(range(cities), 2)), routes), rng)


def _own_board(cities, pairs, rng):
    routes = [(a, b, rng.randint(1, 4)) for a, b in pairs]
    joined = sorted({city for pair in pairs for city in pair})
    tickets = [(*pair, 10) for pair in rng.sample(list(combinations(joined, 2)), OWN_TICKETS)]
    return ttr.Board(routes, tickets, cities=range(cities))
