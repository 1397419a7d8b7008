"""`generate_tickets`: how many tickets of which points a deck gets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.constants import UNREACHABLE
from fastttr._simulation.decks.even import EvenDeck
from fastttr._simulation.decks.pairs import Pairs, chance_of, pairs_of

MAX_COUNT = 2_000
Points: TypeAlias = tuple[int, int] | Mapping[int, int]

# The printed decks of USA, Europe and Germany have about these proportions.
_SHORTEST, _LONGEST_REGULAR, _SHORTEST_LONG = 0.2, 0.6, 0.75
_LONG_SHARE, _MIXED_LONG_SHARE = 0.13, 0.38
_FAR_APART = 0.95
"""Pairs beyond this quantile all end in the same few corners of a map."""


def generate_tickets(
    board: Board,
    count: int = 30,
    seed: int = 0,
    *,
    points: Points | None = None,
    long: int | None = None,
    long_points: Points | None = None,
) -> Board:
    """The board with a new deck of tickets that uses its cities and routes evenly.

    Each ticket is worth the trains of its shortest path, and no two join the same places. A
    ticket may name a country, but has no choices. The board's own deck plays no part.

    Parameters
    ----------
    board : Board
        The map and its rules.
    count : int
        How many tickets, the long ones included. The most is 2,000.
    seed : int
        Another seed gives another deck.
    points : (int, int) or dict, optional
        The lowest and highest points of the regular tickets, which are spread evenly between them
        as far as the map allows. A dict gives the exact number of tickets for each value. By
        default, the range suits the map's size and the players' trains.
    long : int, optional
        How many of the tickets are long. By default there are some only if the rules deal them.
    long_points : (int, int) or dict, optional
        As `points`, for the long tickets.

    Returns
    -------
    Board
        Its regular tickets come first, and each kind is in order of points.

    Raises
    ------
    FastTTRError
        For a bad argument, or if the map has too few pairs of cities at the distances asked for.

    Examples
    --------
    >>> board = ttr.generate_tickets(ttr.load_board("usa"), count=5, points=(4, 20))
    >>> [ticket.points for ticket in board.tickets]
    [4, 8, 12, 16, 20]
    """
    trains = require_board(board).rules.trains
    count, chance = whole_number(count, "count", 1, MAX_COUNT), chance_of(seed)
    points = _checked(points, "points", trains)
    long_points = _checked(long_points, "long_points", trains)
    long = _long_count(board, count, long, points, long_points)

    farthest = trains
    if points and (long_points or not long):
        farthest = max([*points, *(long_points or ())])
    pairs = pairs_of(board, farthest, count, chance)
    if len(pairs.cars) < count:
        raise _too_few(pairs, len(pairs.cars), f"at most {counted(farthest, 'car')}", count)

    usual, usual_long = _usual_ranges(pairs, trains, has_long=long > 0)
    piles = [
        ("points", count - long, points, usual),
        ("long_points", long, long_points, usual_long),
    ]
    left = Counter(pairs.cars.tolist())
    values = {}
    # What was asked for is served first, and a default makes do with the rest.
    for name, size, asked, default in sorted(piles, key=lambda pile: pile[2] is None):
        if isinstance(asked, Mapping):
            values[name] = _exact_values(pairs, left, size, asked, name)
        else:
            values[name] = _even_values(pairs, left, size, asked or default, asked is not None)
    if points is None and long_points is None:
        # On a tiny map the two defaults overlap, and the long tickets must still be the longest.
        slots = sorted(values["points"] + values["long_points"])
    else:
        slots = sorted(values["points"]) + sorted(values["long_points"])

    deck = EvenDeck(pairs, slots, chance)
    deck.fill()
    tickets = [pairs.ticket(pair, slot >= count - long) for slot, pair in enumerate(deck.chosen)]
    return board.replace(tickets=tickets)


def _checked(given: object, name: str, trains: int) -> Points | None:
    def worth(value: object) -> int:
        points = whole_number(value, f"a value in {name}", 1, UNREACHABLE - 1)
        if points > trains:
            raise FastTTRError(
                f"{name} asks for a ticket of {points:,} cars, and a player has "
                f"{counted(trains, 'train')}"
            )
        return points

    if given is None:
        return None
    if isinstance(given, Mapping) and given:
        what = f"a number of tickets in {name}"
        return {worth(value): whole_number(n, what, 0, MAX_COUNT) for value, n in given.items()}
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise FastTTRError(
            f"{name} must be (lowest, highest) or a dict of points to tickets, not {quoted(given)}"
        )
    low, high = map(worth, given)
    if low > high:
        raise FastTTRError(f"{name} must give the lowest first, not {low} and then {high}")
    return low, high


def _long_count(
    board: Board, count: int, long: int | None, points: Points | None, long_points: Points | None
) -> int:
    rules = board.rules
    if long is not None:
        long = whole_number(long, "long", 0, count)
    if not (rules.first_long_tickets or rules.mixed_tickets):
        if long or long_points:
            raise FastTTRError(
                f"the rules of {quoted(board.name)} deal no long tickets; set the rule "
                "first_long_tickets or mixed_tickets"
            )
        return 0
    if long is not None:
        return long
    if isinstance(long_points, Mapping):
        return min(sum(long_points.values()), count)
    if isinstance(points, Mapping):
        return max(count - sum(points.values()), 0)
    if rules.mixed_tickets:
        return round(count * _MIXED_LONG_SHARE)
    # Enough for a full table, or for as many players as the deck can serve.
    players = min(rules.max_players, count // (rules.first_tickets + rules.first_long_tickets))
    return max(players * rules.first_long_tickets, round(count * _LONG_SHARE))


def _usual_ranges(
    pairs: Pairs, trains: int, has_long: bool
) -> tuple[tuple[int, int], tuple[int, int]]:
    """For the regular tickets and the long ones. The longest takes half of a player's trains."""
    top = max(1, min(trains // 2, int(np.quantile(pairs.cars, _FAR_APART, method="higher"))))
    low = max(1, round(top * _SHORTEST))
    high = round(top * _LONGEST_REGULAR) if has_long else top
    return (low, high), (round(top * _SHORTEST_LONG), top)


def _exact_values(
    pairs: Pairs, left: Counter[int], size: int, asked: Mapping[int, int], name: str
) -> list[int]:
    """The points of a pile's tickets. They are taken out of `left`, the free pairs by length."""
    if (total := sum(asked.values())) != size:
        raise FastTTRError(
            f"{name} lists {counted(total, 'ticket')}, but count and long leave room for {size:,}"
        )
    for value, wanted in asked.items():
        if left[value] < wanted:
            raise _too_few(pairs, left[value], counted(value, "car"), wanted)
    left.subtract(asked)
    return list(Counter(asked).elements())


def _even_values(
    pairs: Pairs, left: Counter[int], size: int, span: tuple[int, int], is_strict: bool
) -> list[int]:
    """As `_exact_values`, at even steps. A value that has run out gives way to the nearest."""
    low, high = span
    lengths = np.array(sorted(n for n in left if low <= n <= high or not is_strict), np.int64)
    free = np.array([left[n] for n in lengths.tolist()], np.int64)
    if free.sum() < size:
        raise _too_few(pairs, int(free.sum()), f"{low} to {high} cars", size)
    if size > high - low + 1:  # Each value gets an equal share, the two ends included.
        targets = low + np.arange(size) * (high - low + 1) // size
    else:
        targets = np.linspace(low, high, size).round().astype(np.int64)
    values = []
    for target in targets.tolist():
        nearest = np.where(free > 0, np.abs(lengths - target), UNREACHABLE).argmin()
        free[nearest] -= 1
        values.append(int(lengths[nearest]))
    left.subtract(values)
    return values


def _too_few(pairs: Pairs, found: int, distance: str, wanted: int) -> FastTTRError:
    where = "the map" if pairs.is_complete else "a sample of this large map"
    return FastTTRError(
        f"cannot make {counted(wanted, 'ticket')}: {where} has {counted(found, 'free pair')} of "
        f"cities with a shortest path of {distance}; ask for fewer tickets or other points"
    )
