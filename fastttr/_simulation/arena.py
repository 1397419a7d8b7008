"""`arena` and `compare_bots`: the same deals with each bot in each seat."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import column_table, counted, wrapped
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._bots.catalog import BotLike
from fastttr._game.setup import checked_players
from fastttr._simulation.chunks import MAX_GAMES, Progress, Workers
from fastttr._simulation.intervals import (
    MARGIN_NOTE,
    Estimate,
    Sums,
    brief,
    brief_column,
    estimate_columns,
    paired_difference,
    paired_share_difference,
)
from fastttr._simulation.match import WIN, load_bots
from fastttr._simulation.tournament import Performance, Tally, Tournament

_MAX_BOTS = 20
_MAX_TABLES = 1000
_ABOVE = ("pairs", "above")
_AVERAGE_RATING = 1500
_POINTS = 400 / math.log(10)
"""For a unit of log odds: 400 points are odds of ten to one."""
_TOLERANCE = 1e-10
_MOST_STEPS = 1000
"""Twenty bots, each beating the next in a billion games, end about 400 full steps apart."""


@dataclass(frozen=True, repr=False)
class Arena(Result):
    """How bots did against each other. They stay in the order given; printing ranks them.

    Attributes
    ----------
    entrants : tuple of Performance
        One for each bot, with its `rating`.
    head_to_head : tuple of tuples
        [i][j] is the `Estimate` of how often bot i finished above bot j when they met, with half
        for a tie. It is None where i is j.
    board : str
    players, deals, games, seed : int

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
    entrants: tuple[Performance[Estimate], ...]
    head_to_head: tuple[tuple[Estimate | None, ...], ...]

    def columns(self) -> dict[str, list[Any]]:
        """A table with a row for each bot, as `pandas.DataFrame` takes it."""
        return _columns(self.entrants) | {"rating": [bot.rating for bot in self.entrants]}

    def __str__(self) -> str:
        rated = [bot.rating or 0.0 for bot in self.entrants]
        # Rounded, so that equal bots keep their order.
        ranked = sorted(range(len(rated)), key=lambda i: -round(rated[i], 6))
        bots = [self.entrants[i] for i in ranked]
        answer = f"{bots[0].bot} ranks first, and wins {brief(bots[0].win_rate)} of its games."
        lines = [wrapped(answer), _table(bots, [round(rated[i]) for i in ranked])]
        if len(ranked) > 2:  # For two bots it would repeat the win rates.
            pairs = list(combinations(ranked, 2))
            columns: dict[str, Any] = {
                "Bot": [self.entrants[i].bot for i, _ in pairs],
                "Against": [self.entrants[j].bot for _, j in pairs],
                ">Finished above": brief_column([self.head_to_head[i][j] for i, j in pairs]),
            }
            lines += ["", column_table(columns)]
        return "\n".join([*lines, "", _footnote(self, f"of {self.players} players")])

    def __repr__(self) -> str:
        names = ", ".join(str(bot.bot) for bot in self.entrants)
        return f"<Arena of {counted(self.deals, 'deal')}: {names}>"


@dataclass(frozen=True, repr=False)
class BotComparison(Result):
    """Two bots against one field. Differences are `a` less `b`, paired deal by deal.

    Attributes
    ----------
    a, b : Performance
    win_rate_difference, score_difference : Estimate
    field, field_versions : tuple
        The opponents' names and versions.
    board : str
    deals, games, seed : int

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> change = ttr.compare_bots(usa, "greedy", "random", field=["greedy"], deals=10)
    >>> change.columns()["bot"]
    ['greedy', 'random', 'difference']
    """

    board: str
    deals: int
    games: int
    seed: int
    field: tuple[str, ...]
    field_versions: tuple[int | None, ...]
    a: Performance[Estimate]
    b: Performance[Estimate]
    win_rate_difference: Estimate
    score_difference: Estimate

    def columns(self) -> dict[str, list[Any]]:
        """A table with rows for `a`, `b` and their difference, as `pandas.DataFrame` takes it."""
        return _columns(self._rows())

    def _rows(self) -> tuple[Performance[Estimate], ...]:
        gaps = self.win_rate_difference, self.score_difference
        return self.a, self.b, Performance("difference", None, None, self.games, *gaps)

    def __str__(self) -> str:
        gap = self.win_rate_difference
        if gap.low > 0:
            answer = f"{self.a.bot} wins more often than {self.b.bot}."
        elif gap.high < 0:
            answer = f"{self.a.bot} wins less often than {self.b.bot}."
        else:
            answer = f"These deals do not show whether {self.a.bot} or {self.b.bot} wins more."
        footnote = _footnote(self, f"against {', '.join(self.field)}")
        return "\n".join([wrapped(answer), _table(self._rows()), "", footnote])

    def __repr__(self) -> str:
        return f"<BotComparison of {counted(self.deals, 'deal')}: {self.a.bot}, {self.b.bot}>"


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
        From 2 to 20 built-in bots' names, functions, classes or `Bot`s. A repeated name gets a
        number, as in "greedy (2)".
    deals : int
        Each is played at every table, once for each rotation of the seats. Deal i is that of game
        i in `simulate`. An arena may play up to 10**9 games in all.
    players : int, optional
        The seats at a table. By default all the bots play together; if there are more bots than
        seats, every combination meets, at up to 1,000 tables.
    board, seed, threads, executor, progress
        As for `simulate`, except that `progress` counts deals.

    Returns
    -------
    Arena
        With an entrant for each bot, in the order given.

    Raises
    ------
    FastTTRError, BotError
        As for `simulate`.

    Examples
    --------
    >>> result = ttr.arena(ttr.load_board("usa"), ["greedy", "random"], deals=10)
    >>> result.entrants[0].win_rate.low > 0.5
    True
    """
    loaded = load_bots(bots)
    tables = _tables(board, len(loaded), players)
    tournament = Tournament(board, loaded, len(tables[0]), seed, tables)
    deals, tally = _play(tournament, deals, Workers(threads, executor, progress))
    rows = np.arange(len(loaded) ** 2).reshape(len(loaded), -1).tolist()
    rated = ratings([[tally.sums_of(_ABOVE, pair).hits / 2 for pair in row] for row in rows])
    entrants = tally.performances("bots", loaded)
    return Arena(
        board.name,
        tournament.players,
        deals,
        deals * tournament.seatings,
        tournament.seed,
        tuple(replace(bot, rating=rating) for bot, rating in zip(entrants, rated, strict=True)),
        tuple(
            tuple(None if i == j else tally.estimate(_ABOVE, pair) for j, pair in enumerate(row))
            for i, row in enumerate(rows)
        ),
    )


def compare_bots(
    board: Board,
    a: BotLike,
    b: BotLike,
    field: Sequence[BotLike],
    deals: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    progress: Progress | None = None,
) -> BotComparison:
    """How much better `a` does than `b`, in the same seats of the same deals.

    Parameters
    ----------
    a, b : str, function or Bot
        The bots to compare. They do not play each other.
    field : sequence
        Their opponents, one for each other seat.
    board, deals, seed, threads, executor, progress
        As for `arena`.

    Returns
    -------
    BotComparison

    Raises
    ------
    FastTTRError, BotError
        As for `simulate`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> change = ttr.compare_bots(usa, "greedy", "random", field=["greedy"], deals=10)
    >>> change.score_difference.low > 0
    True
    """
    if not isinstance(field, list | tuple) or not field:
        raise FastTTRError(f"field must list the opponents, as in ['greedy'], not {quoted(field)}")
    pair, opponents = load_bots([a, b]), load_bots(field)
    bots, players = pair + opponents, 1 + len(opponents)
    others = range(len(pair), len(bots))
    tournament = Tournament(board, bots, players, seed, [(0, *others), (1, *others)])
    deals, tally = _play(tournament, deals, Workers(threads, executor, progress))
    wins, scores = (tally.sums_of(("gaps", column), 0) for column in ("win_rate", "score"))
    first, second = tally.performances("bots", pair)
    return BotComparison(
        board.name,
        deals,
        deals * tournament.seatings,
        tournament.seed,
        tuple(bot.name for bot in opponents),
        tuple(bot.version for bot in opponents),
        first,
        second,
        paired_share_difference(Sums(deals, wins.hits, wins.hit_squares), WIN * players),
        paired_difference(Sums(deals, scores.hits, scores.hit_squares), players),
    )


def ratings(wins: ArrayLike) -> list[float]:
    """Ratings on the Elo scale, from a Bradley-Terry fit.

    `wins[i][j]` is how often bot i finished above bot j, with half for a tie. Each pair is given
    one more tie, or a bot that never wins would have no finite rating.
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
    return list(map(float, _AVERAGE_RATING + _POINTS * (strengths - strengths.mean())))


def _tables(board: Board, bots: int, players: int | None) -> list[tuple[int, ...]]:
    if not 1 < bots <= _MAX_BOTS:
        raise FastTTRError(f"an arena takes 2 to {_MAX_BOTS} bots, not {bots}")
    if players is None and isinstance(board, Board) and bots > board.rules.max_players:
        raise FastTTRError(
            f"{bots} bots do not fit at one table; set players to {board.rules.max_players} "
            "or fewer for a round robin"
        )
    players = checked_players(board, bots if players is None else players)
    if players > bots:
        raise FastTTRError(f"{players} players need {players} bots, not {bots}; a bot may repeat")
    if (tables := math.comb(bots, players)) > _MAX_TABLES:
        raise FastTTRError(
            f"{bots} bots make {tables:,} tables of {players}, and the limit is {_MAX_TABLES:,}"
        )
    return list(combinations(range(bots), players))


def _play(tournament: Tournament, deals: int, workers: Workers) -> tuple[int, Tally]:
    """The number of deals, checked, and their tally."""
    deals = whole_number(deals, "deals", 1, MAX_GAMES // tournament.seatings)
    return deals, tournament.run(workers, tournament.tally_deals, deals)


def _table(bots: Sequence[Performance[Estimate]], ratings: list[int] | None = None) -> str:
    return column_table(
        {
            "Bot": [bot.bot for bot in bots],
            ">Wins": brief_column([bot.win_rate for bot in bots]),
            ">Rating": ratings,
            ">Score": brief_column([bot.mean_score for bot in bots]),
            ">Tickets completed": brief_column([bot.completion_rate for bot in bots]),
            ">Version": ["" if bot.version is None else bot.version for bot in bots],
        }
    )


def _footnote(result: Arena | BotComparison, company: str) -> str:
    played = (
        f"{counted(result.deals, 'deal')} on {result.board}, seed {result.seed}: "
        f"{counted(result.games, 'game')} {company}, with seats rotated."
    )
    return f"{wrapped(played)}\n{MARGIN_NOTE} A tie for first place shares the win."


def _columns(bots: Sequence[Performance[Estimate]]) -> dict[str, list[Any]]:
    found = {name: [getattr(bot, name) for bot in bots] for name in ("bot", "version", "games")}
    for name in ("win_rate", "mean_score", "completion_rate"):
        found |= estimate_columns(name, [getattr(bot, name) for bot in bots], None)
    return found
