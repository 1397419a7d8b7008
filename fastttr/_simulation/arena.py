"""`arena`, with its ratings and its result."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped
from fastttr._board.board import Board
from fastttr._bots.catalog import BotLike
from fastttr._game.setup import checked_players
from fastttr._simulation import schedule as performances
from fastttr._simulation.chunks import Progress, Workers
from fastttr._simulation.intervals import Estimate, ShareSums, brief, brief_column, grouped_share
from fastttr._simulation.match import load_bots
from fastttr._simulation.schedule import DealTotals, Performance, Schedule, Totals

# Ratings on the Elo scale, from a Bradley-Terry fit.

AVERAGE = 1500
_POINTS = 400 / math.log(10)
"""For a unit of log odds: 400 points are odds of ten to one."""
_TOLERANCE = 1e-10
_MOST_STEPS = 1000
"""Twenty bots, each beating the next in a billion games, end about 400 full steps apart."""


def ratings(wins: ArrayLike) -> list[float]:
    """`wins[i][j]` is how often bot i finished above bot j, with half for a tie.

    Each pair is given one more tie, or a bot that never wins would have no finite rating.
    """
    won = np.array(wins, float) + 0.5
    np.fill_diagonal(won, 0)
    met, strengths = won + won.T, np.zeros(len(won))
    for _ in range(_MOST_STEPS):  # Newton's method.
        chances = 1 / (1 + np.exp(strengths - strengths[:, None]))
        slope = (won * chances.T - won.T * chances).sum(axis=1)
        weights = met * chances * chances.T
        curvature = np.diag(weights.sum(axis=1)) - weights
        # Only differences matter, so the first bot stays put. Long steps could overshoot.
        step = np.linalg.solve(curvature[1:, 1:], slope[1:])
        length = np.abs(step).max()
        strengths[1:] += step / max(1, length)
        if length < _TOLERANCE:
            break
    return [float(AVERAGE + _POINTS * strength) for strength in strengths - strengths.mean()]


# `arena`, and its result.

MAX_BOTS = 20
MAX_TABLES = 1000


@dataclass(frozen=True)
class Entrant(Performance):
    """How one bot did in an arena: its `Performance`, and a rating.

    Examples
    --------
    >>> result = ttr.arena(ttr.load_board("usa"), ["greedy", "random"], deals=10)
    >>> greedy, random = result.entrants
    >>> greedy.games, greedy.rating > random.rating
    (20, True)
    """

    rating: float
    """On the Elo scale. The bots of one arena average 1500."""


@dataclass(frozen=True, repr=False)
class Arena(Result):
    """How bots did against each other. They stay in the order given; printing ranks them.

    Examples
    --------
    >>> result = ttr.arena(ttr.load_board("usa"), ["greedy", "random"], deals=10)
    >>> result.deals, result.games, result.columns()["bot"]
    (10, 20, ['greedy', 'random'])
    >>> result.head_to_head[0][1].value > 0.5
    True
    """

    board: str
    players: int
    deals: int
    games: int
    seed: int
    entrants: tuple[Entrant, ...]
    head_to_head: tuple[tuple[Estimate | None, ...], ...]
    """[i][j]: how often bot i finished above bot j, with half for a tie. None where i is j."""

    def columns(self) -> dict[str, list[Any]]:
        """A table with a row for each bot, as `pandas.DataFrame` takes it."""
        return performances.columns(self.entrants) | {
            "rating": [bot.rating for bot in self.entrants]
        }

    def __str__(self) -> str:
        # Rounded, so that equal bots keep their order.
        ranked = sorted(range(len(self.entrants)), key=lambda i: -round(self.entrants[i].rating, 6))
        bots = [self.entrants[i] for i in ranked]
        answer = f"{bots[0].bot} ranks first, and wins {brief(bots[0].win_rate)} of its games."
        lines = [wrapped(answer), performances.table(bots, [round(bot.rating) for bot in bots])]
        if len(ranked) > 2:  # For two bots it would repeat the win rates.
            pairs = list(combinations(ranked, 2))
            shares = brief_column([self.head_to_head[i][j] for i, j in pairs])
            rows = [
                (self.entrants[i].bot, self.entrants[j].bot, share)
                for (i, j), share in zip(pairs, shares, strict=True)
            ]
            lines += ["", text_table(("Bot", "Against", ">Finished above"), rows)]
        played = (
            f"{counted(self.deals, 'deal')} on {self.board}, seed {self.seed}: "
            f"{counted(self.games, 'game')} of {self.players} players, with seats rotated."
        )
        return "\n".join([*lines, "", wrapped(played), performances.FOOTNOTE])

    def __repr__(self) -> str:
        names = ", ".join(bot.bot for bot in self.entrants)
        return f"<Arena of {counted(self.deals, 'deal')}: {names}>"


def arena(
    board: Board,
    bots: Sequence[BotLike],
    deals: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    players: int | None = None,
    progress: Progress | None = None,
) -> Arena:
    """Play the same deals with each bot in each seat, and rate the bots.

    Parameters
    ----------
    bots : sequence
        From 2 to 20 built-in bots' names, functions or `Bot`s. The same one may come twice.
    deals : int
        Each is played at every table, once for each rotation of the seats.
    players : int, optional
        The seats at a table. By default all the bots play together; if there are more bots than
        seats, every combination meets.
    board, seed, threads, executor, progress
        As for `simulate`, except that `progress` counts deals.

    Returns
    -------
    Arena
        With an entrant for each bot, in the order given.

    Raises
    ------
    FastTTRError
        For a bad argument, bots that cannot play on this board, or a lost executor.
    BotError
        If a bot raises, or chooses an illegal action.

    Examples
    --------
    >>> result = ttr.arena(ttr.load_board("usa"), ["greedy", "random"], deals=10)
    >>> result.entrants[0].win_rate.low > 0.5
    True
    """
    loaded = load_bots(bots)
    schedule = Schedule(board, loaded, _tables(board, len(loaded), players), seed)
    deals = schedule.checked_deals(deals)
    totals = schedule.run(deals, Workers(threads, executor, progress), _measure)
    everyone = range(len(loaded))
    above = [[totals.get(("above", i, j), ShareSums()) for j in everyone] for i in everyone]
    rated = ratings([[sums.hits / 2 for sums in row] for row in above])
    return Arena(
        board.name,
        len(schedule.tables[0]),
        deals,
        deals * schedule.games_a_deal(),
        schedule.seed,
        tuple(Entrant(**vars(schedule.performance(totals, i)), rating=rated[i]) for i in everyone),
        tuple(tuple(grouped_share(s) if s.trials else None for s in row) for row in above),
    )


def _tables(board: Board, bots: int, players: int | None) -> list[tuple[int, ...]]:
    if not 1 < bots <= MAX_BOTS:
        raise FastTTRError(f"an arena takes 2 to {MAX_BOTS} bots, not {bots}")
    if players is None and isinstance(board, Board) and bots > board.rules.max_players:
        raise FastTTRError(
            f"{bots} bots do not fit at one table; set players to {board.rules.max_players} "
            "or fewer for a round robin"
        )
    players = checked_players(board, bots if players is None else players)
    if players > bots:
        raise FastTTRError(f"{players} players need {players} bots, not {bots}; a bot may repeat")
    if (tables := math.comb(bots, players)) > MAX_TABLES:
        raise FastTTRError(
            f"{bots} bots make {tables:,} tables of {players}, and the limit is {MAX_TABLES:,}"
        )
    return list(combinations(range(bots), players))


def _measure(schedule: Schedule, deals: DealTotals) -> Totals:
    everyone, totals = range(len(schedule.bots)), {}
    for bot in everyone:
        totals.update(schedule.measure_bot(deals, bot))
    meetings = schedule.games_a_deal(0, 1)  # The same for every pair.
    for i, j in permutations(everyone, 2):
        totals["above", i, j] = ShareSums.of(deals.above[i, j], 2 * meetings)
    return totals
