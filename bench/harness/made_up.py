"""Made-up maps, like those that designers draw."""

import random
from itertools import combinations

import numpy as np
from scipy.spatial import Delaunay

import fastttr as ttr

COLORS = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black")


def made_up_map(seed):
    """Random places, joined to their neighbours, with some doubles, tunnels and ferries."""
    rng = random.Random(seed)
    cities = rng.randint(24, 48)
    candidates = np.random.default_rng(seed).random((4 * cities, 2)) * (1.5, 1)
    places = _spread_out(candidates, cities)
    triangles = np.sort(Delaunay(places).simplices).tolist()
    sides = {side for triangle in triangles for side in combinations(triangle, 2)}
    spans = {(a, b): np.linalg.norm(places[a] - places[b]) for a, b in sorted(sides)}
    kept = sorted(spans, key=spans.get)[: int(rng.uniform(2.1, 2.4) * cities)]
    usual, hazards = np.mean([spans[side] for side in kept]), rng.choice([0, 0.2])
    mean_length, routes = rng.uniform(2.5, 3.4), []
    for side in kept:
        length = round(mean_length * (spans[side] / usual) ** 1.5 * rng.uniform(0.7, 1.3))
        length, kind = max(1, min(6, length)), rng.random()
        ferry, tunnel = int(kind < hazards / 2), hazards / 2 <= kind < hazards
        is_gray = ferry or rng.random() < 0.8 / length
        for color in rng.sample(COLORS, 2 if rng.random() < 0.2 else 1):
            routes.append((*side, length, "gray" if is_gray else color, ferry, tunnel))
    rules = {
        "trains": min(45, sum(route[2] for route in routes) // 7),
        "stations": rng.choice([0, 0, 3]),
        "longest_path_bonus": rng.choice([10, 10, 0]),
        "most_tickets_bonus": rng.choice([0, 0, 10]),
    }
    board = ttr.Board(routes, rules=rules, name=f"made-up {seed}")
    return ttr.generate_tickets(board, cities, seed)


def _spread_out(candidates, count):
    """Each place is the candidate that lies furthest from those before it."""
    places = candidates[:1]
    while len(places) < count:
        gaps = np.linalg.norm(candidates[:, np.newaxis] - places, axis=2).min(axis=1)
        places = np.vstack([places, candidates[gaps.argmax()]])
    return places
