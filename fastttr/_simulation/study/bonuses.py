"""The bonuses that a board has, and what each seat scored for them."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._simulation.match import Played

_MOUNTAINS = "mountain_points"
"""A score counts these among its routes, so it has no field for them."""


def bonus_names(board: Board) -> list[str]:
    """Those that can score on this board, named as the fields of a `Score` are."""
    rules = board.rules
    can_score = {
        "longest_path_bonus": rules.longest_path_bonus,
        "most_tickets_bonus": rules.most_tickets_bonus,
        "station_points": rules.stations and rules.station_points,
        "most_cities_bonus": rules.most_cities_bonus,
        "mandala_points": any(rules.mandala_points),
        "district_points": any(district.points for district in board.districts),
        "attraction_points": any(board.attractions.values()),
        "passenger_points": any(board.passengers.values()) and any(rules.passenger_points),
        _MOUNTAINS: rules.mountain_points and any(route.mountains for route in board.routes),
    }
    return [name for name, scores in can_score.items() if scores]


def bonus_points(board: Board, played: Played, owners: Ints) -> Ints:
    """[games, seats, bonuses]. `owners` is [games, routes]."""
    names, (games, players) = bonus_names(board), played.scores.shape
    points = np.empty((games, players, len(names)), np.int64)
    for i, name in enumerate(names):
        if name == _MOUNTAINS:
            points[:, :, i] = _mountain_points(board, owners, players)
        else:
            points[:, :, i] = played.scores[name]
    return points


def _mountain_points(board: Board, owners: Ints, players: int) -> Ints:
    worth = np.array([route.mountains * board.rules.mountain_points for route in board.routes])
    return np.stack([(owners == seat) @ worth for seat in range(players)], axis=1)
