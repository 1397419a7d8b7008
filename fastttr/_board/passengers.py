"""Passengers as players know and name them, and how many the routes have taken."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import PASSENGER_COLORS
from fastttr._board.names import City, known_color

Visit = tuple[City, int]
"""An end of a claimed route where passengers started: the city or country, and the owner."""

_MAX_COUNT = 1000


def passenger_color(name: object) -> int:
    color = known_color(name) if isinstance(name, str) else None
    if color not in PASSENGER_COLORS:
        raise FastTTRError(f"unknown passenger {quoted(name)}; use {', '.join(PASSENGER_COLORS)}")
    return PASSENGER_COLORS.index(color)


def passenger_colors(given: Any) -> list[int]:
    """A colour for each passenger, from ["red", "red"] or {"red": 2}."""
    if isinstance(given, list | tuple):
        return [passenger_color(name) for name in given]
    if not isinstance(given, Mapping):
        raise FastTTRError(
            f"passengers must be like ['red', 'blue'] or {{'red': 2}}, not {quoted(given)}"
        )
    colors = []
    for name, count in given.items():
        color = passenger_color(name)
        colors += [color] * whole_number(count, f"the number of {name} passengers", 0, _MAX_COUNT)
    return colors


def named_passengers(colors: Iterable[int]) -> dict[str, int]:
    return {PASSENGER_COLORS[color]: count for color, count in sorted(Counter(colors).items())}


def passengers_text(passengers: Mapping[str, int]) -> str:
    return " + ".join(f"{count} {color}" for color, count in passengers.items()) or "none"


def require_passengers(board: Board) -> None:
    if not board.passengers:
        raise FastTTRError("this board has no passengers")


def check_supply(board: Board, colors: Iterable[int]) -> None:
    most = board.rules.passengers_per_color
    for name, count in named_passengers(colors).items():
        if count > most:
            many = counted(count, f"{name} passenger")
            raise FastTTRError(f"that makes {many}, and the game has only {most}")


def place_of(board: Board, city: City) -> City:
    """A border point's country, which is where its passengers wait; or else the city."""
    return board._places.country_of.get(city, city)


def visits(board: Board, claims: Iterable[tuple[int, int]]) -> list[Visit]:
    """The visits of some (route, owner) pairs, in their order."""
    found = []
    for route, owner in claims:
        for city in (board.routes[route].city_a, board.routes[route].city_b):
            if place_of(board, city) in board.passengers:
                found.append((place_of(board, city), owner))
    return found


def boardings(board: Board, made: Sequence[Visit]) -> list[Visit]:
    """The visits that found a passenger still waiting."""
    left, found = dict(board.passengers), []
    for place, owner in made:
        if left[place]:
            left[place] -= 1
            found.append((place, owner))
    return found


def still_waiting(board: Board, claims: Iterable[tuple[int, int]]) -> dict[City, int]:
    """How many passengers these claims have left in each place."""
    gone = Counter(place for place, _ in visits(board, claims))
    return {place: max(0, count - gone[place]) for place, count in board.passengers.items()}


def unnamed_passengers(board: Board, claims: Iterable[tuple[int, int]], named: int) -> int:
    """How many passengers these claims have taken, beyond the `named` ones."""
    return max(0, len(boardings(board, visits(board, claims))) - named)


def most_taken(board: Board, made: Sequence[Visit], *owners: int) -> int:
    """The passengers that some owners would have, if they had come first everywhere."""
    return len(boardings(board, [visit for visit in made if visit[1] in owners]))


def checked_passengers(board: Board, given: ArrayLike | None, players: int) -> NDArray[np.int8]:
    """As int8[rows, players, colours]. One table gives one row, and None is no passengers."""
    shape = players, len(PASSENGER_COLORS)
    if given is None:
        return np.zeros((1, *shape), np.int8)
    try:
        taken = np.asarray(given)
    except ValueError:
        taken = np.empty(0)
    if taken.dtype.kind not in "iu" or taken.ndim > 3 or taken.shape[-2:] != shape:
        raise FastTTRError(
            f"passengers must be whole numbers of shape {shape}, a row for each seat and a column "
            f"for each of {', '.join(PASSENGER_COLORS)}; not {quoted(given)}"
        )
    placed = sum(board.passengers.values())
    most = min(placed, board.rules.passengers_per_color)
    if len(wrong := np.argwhere((taken < 0) | (taken > most))):
        place = wrong[0].tolist()
        raise FastTTRError(
            f"passengers{place} is {taken[tuple(place)]}, and this board allows 0 to {most}"
        )
    if len(wrong := np.argwhere(taken.sum(axis=-2) > most)):
        color = wrong[0, -1]
        raise FastTTRError(
            f"the seats have more {PASSENGER_COLORS[color]} passengers than this board's {most}"
        )
    return np.array(taken.reshape(-1, *shape), np.int8, order="C")
