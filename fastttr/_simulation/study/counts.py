"""What a study counts in each game."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.constants import COLORS, FREE, GRAY
from fastttr._bots.contract import Bot
from fastttr._queries.inputs import closes_twins
from fastttr._simulation.chunks import Task, Workers, checked_games
from fastttr._simulation.match import WIN, Match, Played, parts_of_win
from fastttr._simulation.study.bonuses import bonus_points
from fastttr._simulation.study.lineup import Lineup
from fastttr._simulation.study.links import Links, links_of

T = TypeVar("T")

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
"""These have the same trials in every game."""
STYLE_MEANS = {("styles", "score"), ("styles", "tickets_held")}
"""These have a trial for each seat that the style takes. All other figures are shares."""


def colors_of(board: Board) -> list[str]:
    """Those of its routes and those of its cards."""
    present = {route.color for route in board.routes} | set(board.rules.card_colors)
    return [color for color in (*COLORS, GRAY) if color in present]


@dataclass(frozen=True)
class Setup:
    """The games of a study. They fall into equal runs, one for each seating of the bots."""

    board: Board
    lineup: Lineup
    games: int
    seed: int
    links: Links
    styles: list[Bot]
    """The bots that differ."""
    style_of: list[int]
    """Which of those each bot of the lineup is."""

    @classmethod
    def of(cls, board: Board, lineup: Lineup, games: int, seed: int) -> "Setup":
        seed = lineup.match(board, 0, seed).seed
        return cls(board, lineup, checked_games(games), seed, links_of(board), *lineup.styles())

    def run(self, workers: Workers, task: Task[T]) -> Iterator[T]:
        """What the task makes of each chunk of the games."""
        players = self.lineup.players
        matches = [Match(self.board, (bot,) * players, self.seed) for bot in self.styles]
        return (part for _, _, part in workers.run_all(task, self.games, matches))

    def play(self, start: int, stop: int, halt: Ints) -> Iterator[tuple[Counts, Ints]]:
        """The counts and the scores of these games, a block at a time."""
        runs = self.lineup.seatings(self.games)
        while start < stop:
            run = start * runs // self.games
            end_of_run = -(-(run + 1) * self.games // runs)
            end = min(stop, start + _BLOCK, end_of_run)
            match = self.lineup.match(self.board, run, self.seed)
            played = match.play(start, end, halt, finals=True)
            if halt[0]:
                return
            seat_styles = [self.style_of[i] for i in self.lineup.seating(run)]
            yield _count(self, played, seat_styles), played.scores["total"]
            start = end


def _count(setup: Setup, played: Played, seat_styles: list[int]) -> Counts:
    board, links = setup.board, setup.links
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
    if len(setup.styles) > 1:
        sits = np.equal.outer(seat_styles, range(len(setup.styles))).astype(np.int64)
        tables["styles"] = _styles(played, wins, sits)
        tables["ticket_styles"] = _ticket_styles(played, holders, wins, sits)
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


def _styles(played: Played, wins: Ints, sits: Ints) -> dict[str, Any]:
    """`sits` is [seats, styles]: 1 where that style takes the seat."""
    scores, seats = played.scores, sits.sum(axis=0)
    held = scores["tickets_held"] @ sits
    return {
        "win_rate": (wins @ sits, seats * WIN),
        "score": (scores["total"] @ sits, seats),
        "tickets_held": (held, seats),
        "completed": (scores["tickets_completed"] @ sits, held),
        "holder_win_rate": ((wins * scores["tickets_held"]) @ sits, held * WIN),
    }


def _ticket_styles(played: Played, holders: Ints, wins: Ints, sits: Ints) -> dict[str, Any]:
    """A row for each ticket and style, with those of one ticket together."""
    styles = sits.shape[1]
    kept = (sits[np.maximum(holders, 0)] * (holders != FREE)[:, :, None]).reshape(len(holders), -1)
    completed = played.finals["completed"][:, : holders.shape[1]].repeat(styles, axis=1)
    holder_wins = _wins_of(holders, wins).repeat(styles, axis=1)
    return {
        "completed": (completed * kept, kept),
        "holder_win_rate": (holder_wins * kept, kept * WIN),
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
