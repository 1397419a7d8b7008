"""What a study counts in each game."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.constants import COLORS, FREE, GRAY
from fastttr._queries.inputs import closes_twins
from fastttr._simulation.match import WIN, Match, Played, parts_of_win
from fastttr._simulation.study.bonuses import bonus_points
from fastttr._simulation.study.links import Links, links_of

_BLOCK = 512
"""Games are counted this many at a time, to bound the memory."""

Figure: TypeAlias = tuple[str, str]
"""The name of a table, and of a column in it."""


class Count(NamedTuple):
    """A figure is its hits divided by its trials, over all games. Both are [games, rows]."""

    hits: Ints
    trials: Ints


Counts: TypeAlias = dict[Figure, Count]
MEANS = {
    ("overall", "score"),
    ("overall", "winning_score"),
    ("overall", "turns"),
    ("overall", "tickets_held"),
    ("chokepoints", "cars_lost"),
    ("seats", "score"),
    ("bonuses", "points"),
    ("bonuses", "winner_points"),
}
"""These have the same trials in every game. All other figures are shares."""


def colors_of(board: Board) -> list[str]:
    """Those of its routes and those of its cards."""
    present = {route.color for route in board.routes} | set(board.rules.card_colors)
    return [color for color in (*COLORS, GRAY) if color in present]


@dataclass(frozen=True)
class Setup:
    """The games of a study. They fall into equal runs, one for each seating of the bots."""

    seatings: tuple[Match, ...]
    games: int
    links: Links

    @classmethod
    def of(cls, match: Match, games: int) -> "Setup":
        bots = match.bots
        seatings = (Match(match.board, bots[i:] + bots[:i], match.seed) for i in range(len(bots)))
        return cls(tuple(seatings), games, links_of(match.board))

    @property
    def match(self) -> Match:
        return self.seatings[0]

    def play(self, start: int, stop: int, halt: Ints) -> Iterator[tuple[Counts, Ints]]:
        """The counts and the scores of these games, a block at a time."""
        runs = len(self.seatings)
        while start < stop:
            run = start * runs // self.games
            end_of_run = -(-(run + 1) * self.games // runs)
            end = min(stop, start + _BLOCK, end_of_run)
            played = self.seatings[run].play(start, end, halt, finals=True)
            if halt[0]:
                return
            yield _count(self.match.board, self.links, played), played.scores["total"]
            start = end


def _count(board: Board, links: Links, played: Played) -> Counts:
    wins = parts_of_win(played.scores["place"])
    owners = played.finals["table"]["owners"][:, : len(board.routes)]
    holders = played.finals["ticket_owners"][:, : len(board.tickets)]
    tables = {
        "overall": _overall(played),
        "tickets": _tickets(played, holders, wins),
        "routes": {
            "claimed": (owners != FREE, 1),
            "claimed_by_winner": (_wins_of(owners, wins) > 0, 1),
        },
        "colors": _colors(board, owners),
        "chokepoints": _chokepoints(board, links, owners, holders, wins.shape[1]),
        "seats": {"win_rate": (wins, WIN), "score": (played.scores["total"], 1)},
        "bonuses": _bonuses(bonus_points(board, played, owners), wins),
    }
    return {
        (table, column): Count(*np.broadcast_arrays(*(np.asarray(x, np.int64) for x in pair)))
        for table, columns in tables.items()
        for column, pair in columns.items()
    }


def _wins_of(owners: Ints, wins: Ints) -> Ints:
    """Each piece's owner's part of the win."""
    return np.where(owners == FREE, 0, np.take_along_axis(wins, np.maximum(owners, 0), axis=1))


def _overall(played: Played) -> dict[str, Any]:
    scores, players = played.scores, played.scores.shape[1]
    points, held, completed = (
        scores[name].sum(axis=1, keepdims=True)
        for name in ("total", "tickets_held", "tickets_completed")
    )
    return {
        "score": (points, players),
        "winning_score": (scores["total"].max(axis=1, keepdims=True), 1),
        "turns": (played.lengths["turns"][:, None], 1),
        "tickets_held": (held, players),
        "completed": (completed, held),
    }


def _tickets(played: Played, holders: Ints, wins: Ints) -> dict[str, Any]:
    offered = played.finals["times_offered"][:, : holders.shape[1]] > 0
    kept, holder_wins = holders != FREE, _wins_of(holders, wins)
    return {
        "offered": (offered, 1),
        "kept": (kept, offered),
        "completed": (played.finals["completed"][:, : holders.shape[1]], kept),
        "held_by_winner": (holder_wins > 0, 1),
        "holder_win_rate": (holder_wins, kept * WIN),
    }


def _bonuses(points: Ints, wins: Ints) -> dict[str, Any]:
    players, earned, shares = wins.shape[1], points > 0, wins[:, :, None]
    earners = earned.sum(axis=1)
    return {
        "points": (points.sum(axis=1), players),
        "winner_points": ((points * shares).sum(axis=1), WIN),
        "earned": (earners, players),
        "earner_win_rate": ((earned * shares).sum(axis=1), earners * WIN),
    }


def _colors(board: Board, owners: Ints) -> dict[str, Any]:
    cars = np.array([[r.trains * (r.color == c) for c in colors_of(board)] for r in board.routes])
    laid = (owners != FREE) @ cars
    return {"use": (laid, laid.sum(axis=1, keepdims=True)), "claimed": (laid, cars.sum(axis=0))}


def _chokepoints(
    board: Board, links: Links, owners: Ints, holders: Ints, players: int
) -> dict[str, Any]:
    # Every link is padded to the widest with repeats of its own routes.
    width = max(map(len, links.routes))
    sides = [owners[:, [ids[i % len(ids)] for ids in links.routes]] for i in range(width)]
    claimed = np.any([side != FREE for side in sides], axis=0)
    full = np.all([side != FREE for side in sides], axis=0)
    closed = claimed if closes_twins(board, players) else full
    cars_lost = np.zeros(closed.shape, np.int64)
    for seat in range(players):
        shut_out = closed & np.all([side != seat for side in sides], axis=0)
        cars_lost += shut_out * ((holders == seat) @ links.detours.T)
    return {"claimed": (claimed, 1), "closed": (closed, 1), "cars_lost": (cars_lost, 1)}
