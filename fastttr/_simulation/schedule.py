"""Playing each deal at several tables, with the seats rotated, and what each bot made of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import BotError
from fastttr._base.results import Result
from fastttr._base.text import text_table, wrapped
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._bots.contract import Bot
from fastttr._simulation.chunks import MAX_GAMES, Workers
from fastttr._simulation.intervals import (
    MARGIN_NOTE,
    Estimate,
    ShareSums,
    Sums,
    brief_column,
    distinct_labels,
    estimate_columns,
    grouped_share,
    mean,
)
from fastttr._simulation.match import WIN, Match, parts_of_win

Totals: TypeAlias = dict[str | tuple[Any, ...], Any]
"""Sums or ShareSums, by what they measure and then by whom."""


class DealTotals(NamedTuple):
    """What each bot made of each deal, over all of its games. Arrays are [bots, deals]."""

    wins: Ints
    """In parts of a WIN."""
    scores: Ints
    held: Ints
    completed: Ints
    above: Ints
    """[bots, bots, deals]: 2 for finishing above the other bot, and 1 for a tie."""


@dataclass(frozen=True)
class Performance(Result):
    """How one bot did, with a 95% interval for each figure.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> change = ttr.compare_bots(usa, "greedy", "random", field=["greedy"], deals=10)
    >>> change.a.bot, change.a.games, change.a.mean_score.value > 0
    ('greedy', 20, True)
    """

    bot: str
    version: int | None
    games: int
    win_rate: Estimate
    """Players who tie for first place share the win."""
    mean_score: Estimate
    completion_rate: Estimate | None
    """None if it never held a ticket."""

    def __str__(self) -> str:
        return wrapped(f"{self.bot} wins {self.win_rate} and scores {self.mean_score}.")


@dataclass(frozen=True)
class Schedule:
    board: Board
    bots: tuple[Bot, ...]
    tables: list[tuple[int, ...]]
    """Who plays together, as positions in `bots`."""
    seed: int

    def __post_init__(self) -> None:
        # A match checks the board, the number of players and the seed.
        object.__setattr__(self, "seed", self._match(self.tables[0]).seed)

    def games_a_deal(self, *together: int) -> int:
        """Of those bots at one table; with none named, of all the tables."""
        return sum(len(table) for table in self.tables if all(i in table for i in together))

    def checked_deals(self, deals: int) -> int:
        return whole_number(deals, "deals", 1, MAX_GAMES // self.games_a_deal())

    def labels(self) -> list[str]:
        return distinct_labels(bot.name for bot in self.bots)

    def run(
        self, deals: int, workers: Workers, measure: Callable[[Self, DealTotals], Totals]
    ) -> Totals:
        """Add up what `measure` makes of each chunk of deals. It must pickle."""
        matches = [self._match(table) for table in self.tables]
        chunks = workers.run_all(partial(_measured, self, measure), deals, matches)
        return reduce(_added, (totals for _, _, totals in chunks))

    def play(self, start: int, stop: int, halt: Ints) -> DealTotals:
        shape = len(self.bots), stop - start
        wins, scores, held, completed = np.zeros((4, *shape), np.int64)
        deals = DealTotals(
            wins, scores, held, completed, np.zeros((len(self.bots), *shape), np.int64)
        )
        failure = None
        for seating in self._seatings():
            if halt[0] or start == stop:
                break
            try:
                played = self._match(seating).play(start, stop, halt)
            except BotError as error:
                # Look on for a failure in an earlier deal, so that chunks do not decide the error.
                failure, stop = error, error.game
            if failure is None:
                _count(deals, list(seating), played.scores.T)
        if failure is not None:
            raise failure
        return deals

    def measure_bot(self, deals: DealTotals, bot: int) -> Totals:
        return {
            ("wins", bot): ShareSums.of(deals.wins[bot], WIN * self.games_a_deal(bot)),
            ("scores", bot): Sums.of(deals.scores[bot]),
            ("tickets", bot): ShareSums.of(deals.completed[bot], deals.held[bot]),
        }

    def performance(self, totals: Totals, bot: int) -> Performance:
        """From the totals of `measure_bot`."""
        games = self.games_a_deal(bot)
        scores, tickets = totals["scores", bot], totals["tickets", bot]
        return Performance(
            self.labels()[bot],
            self.bots[bot].version,
            games * scores.count,
            grouped_share(totals["wins", bot]),
            mean(scores, games),
            grouped_share(tickets) if tickets.trials else None,
        )

    def _seatings(self) -> Iterator[tuple[int, ...]]:
        return (table[i:] + table[:i] for table in self.tables for i in range(len(table)))

    def _match(self, seating: tuple[int, ...]) -> Match:
        return Match(self.board, tuple(self.bots[i] for i in seating), self.seed)


def _measured(
    schedule: Schedule,
    measure: Callable[[Any, DealTotals], Totals],
    start: int,
    stop: int,
    halt: Ints,
) -> Totals:
    return measure(schedule, schedule.play(start, stop, halt))


def _added(first: Totals, second: Totals) -> Totals:
    return {key: sums + second[key] for key, sums in first.items()}


def _count(deals: DealTotals, seating: list[int], scores: NDArray[Any]) -> None:
    """`scores` is [seats, deals]."""
    places = scores["place"]
    deals.wins[seating] += parts_of_win(places.T).T
    deals.scores[seating] += scores["total"]
    deals.held[seating] += scores["tickets_held"]
    deals.completed[seating] += scores["tickets_completed"]
    deals.above[np.ix_(seating, seating)] += 1 + np.sign(places - places[:, None])


# Bots' performances as tables: for people, and for pandas.

FOOTNOTE = f"{MARGIN_NOTE} A tie for first place shares the win."


def table(bots: Sequence[Performance], ratings: Sequence[int] = ()) -> str:
    """A row for each bot."""
    cells: dict[str, Sequence[object]] = {
        "Bot": [bot.bot for bot in bots],
        ">Wins": brief_column([bot.win_rate for bot in bots]),
        ">Rating": ratings,
        ">Score": brief_column([bot.mean_score for bot in bots]),
        ">Tickets completed": brief_column([bot.completion_rate for bot in bots]),
        ">Version": ["" if bot.version is None else bot.version for bot in bots],
    }
    if not ratings:
        del cells[">Rating"]
    return text_table(list(cells), zip(*cells.values(), strict=True))


def columns(bots: Sequence[Performance]) -> dict[str, list[Any]]:
    """A row for each bot."""
    found = {name: [getattr(bot, name) for bot in bots] for name in ("bot", "version", "games")}
    for name in ("win_rate", "mean_score", "completion_rate"):
        found |= estimate_columns(name, [getattr(bot, name) for bot in bots], None)
    return found
