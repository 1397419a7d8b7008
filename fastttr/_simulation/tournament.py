"""Who sits where over many games, what is counted of them, and the row that reports it.

All sums are Python integers, so the way that games fall into chunks cannot change a bit of them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, Protocol, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import BotError
from fastttr._base.results import Result
from fastttr._base.text import wrapped
from fastttr._board.board import Board
from fastttr._bots.contract import Bot
from fastttr._simulation.chunks import Task, Workers
from fastttr._simulation.intervals import (
    Estimate,
    ShareSums,
    grouped_mean,
    grouped_share,
    products,
    turn_order,
)
from fastttr._simulation.match import WIN, Match, parts_of_win

Part = TypeVar("Part", bound="_Addable")
Number = TypeVar("Number", bound=Estimate | float | None, covariant=True)

Figure: TypeAlias = tuple[str, str]
"""The name of a table, and of a column in it."""
Count: TypeAlias = tuple[Ints, Ints]
"""A figure is its hits divided by its trials. Both are [samples, rows]: a sample is a game, or
all the games of a deal.
"""
Counts: TypeAlias = dict[Figure, Count]


@dataclass(frozen=True)
class Performance(Result, Generic[Number]):
    """How a bot or a seat did: the row of a simulation's summary, an arena or a study.

    Its rates and means are `Estimate`s, but plain floats in a `Summary`. They are None for a style
    that took no seat.

    Attributes
    ----------
    bot : str or None
        The bot's name, with a number if it is repeated in an arena or a study. None for a seat of
        a study, which all the bots take.
    version : int or None
        The bot's version.
    seat : int or None
        None for a bot that changes seats. Seat 0 starts.
    games : int
        How many it played. A game counts once for each seat that it took.
    win_rate
        The share of games won. Players whom no tie-break separates share the win.
    mean_score
        The mean final score, including bonuses.
    tickets_held
        The mean number of tickets held at the end.
    completion_rate
        The share of those that were completed. None if it never held one.
    holder_win_rate
        The win rate of its average ticket: each game counts once for every ticket held.
    score_deviation : float or None
        In a `Summary`, the standard deviation of the scores.
    advantage : Estimate or None
        For a seat of a study, the win rate less an equal share.
    rating : float or None
        In an arena, its strength on the Elo scale. The bots of one arena average 1500.

    Examples
    --------
    >>> result = ttr.arena(ttr.load_board("usa"), ["greedy", "random"], deals=10)
    >>> greedy, random = result.entrants
    >>> greedy.games, greedy.win_rate.value > 0.5, greedy.rating > random.rating
    (20, True, True)
    """

    bot: str | None
    version: int | None
    seat: int | None
    games: int
    win_rate: Number
    mean_score: Number
    tickets_held: Number | None = None
    completion_rate: Number | None = None
    holder_win_rate: Number | None = None
    score_deviation: float | None = None
    advantage: Estimate | None = None
    rating: float | None = None

    @property
    def style(self) -> str | None:
        """`bot`, as a study's tables call it."""
        return self.bot

    @property
    def score(self) -> Number:
        """`mean_score`, as a study's tables call it."""
        return self.mean_score

    @property
    def completed(self) -> Number | None:
        """`completion_rate`, as a study's tables call it."""
        return self.completion_rate

    def __str__(self) -> str:
        who = self.bot or f"The {turn_order(self.seat or 0)} player"
        if self.win_rate is None:
            return wrapped(f"{who} played no game.")
        wins, score = self.win_rate, self.mean_score
        if isinstance(wins, float):
            return wrapped(f"{who} wins {wins:.1%} and scores {score:.1f}.")
        return wrapped(f"{who} wins {wins} and scores {score}.")


class _Addable(Protocol):
    def add(self, other: Self) -> None: ...


@dataclass
class Tally:
    """Running sums of counts, and the estimates that they give."""

    MEANS: ClassVar[frozenset[str]] = frozenset(("score", "tickets_held"))
    """All other columns are shares."""

    sums: dict[Figure, Any] = field(default_factory=dict)
    """For each figure, [the fields of ShareSums, rows]."""

    def count(self, counts: Counts) -> Self:
        """Take in a block of samples."""
        for figure, (x, y) in counts.items():
            totals = x.sum(axis=0).astype(object), y.sum(axis=0).astype(object)
            sums = np.array([*totals, products(x, x), products(y, y), products(x, y)])
            add_sums(self.sums, {figure: sums})
        return self

    def add(self, other: Self) -> None:
        add_sums(self.sums, other.sums)

    def sums_of(self, figure: Figure, row: int) -> ShareSums:
        return ShareSums(*self.sums[figure][:, row])

    def estimate(self, figure: Figure, row: int) -> Estimate | None:
        """None if there was no trial, as for the completion of a ticket that nobody kept."""
        sums = self.sums_of(figure, row)
        if not sums.trials:
            return None
        return grouped_mean(sums) if figure[1] in self.MEANS else grouped_share(sums)

    def estimates(self, table: str, row: int) -> dict[str, Any]:
        """Those of a row, by column."""
        return {f[1]: self.estimate(f, row) for f in self.sums if f[0] == table}

    def performance(
        self, table: str, row: int, bot: Bot | None = None, seat: int | None = None
    ) -> Performance[Any]:
        """A row of a table that has the columns of `seat_counts`."""
        figures = self.estimates(table, row)
        return Performance(
            bot.name if bot else None,
            bot.version if bot else None,
            seat,
            self.sums_of((table, "score"), row).trials,
            mean_score=figures.pop("score"),
            completion_rate=figures.pop("completed"),
            **figures,
        )

    def performances(self, table: str, bots: Sequence[Bot]) -> list[Performance[Any]]:
        """A row for each bot, with a number after any name that is taken."""
        labels = _distinct_labels(bot.name for bot in bots)
        return [replace(self.performance(table, i, b), bot=labels[i]) for i, b in enumerate(bots)]


@dataclass(frozen=True)
class Tournament:
    """Bots that change seats. A seating gives each seat a place in `bots`."""

    board: Board
    bots: tuple[Bot, ...]
    players: int
    seed: int
    tables: Sequence[tuple[int, ...]] = ()
    """Who plays together, once in each rotation. With none, the bots meet in every mix."""

    def __post_init__(self) -> None:
        # A match checks the board, the number of players and the seed.
        match = Match(self.board, self.bots[:1] * self.players, self.seed)
        object.__setattr__(self, "seed", match.seed)

    @property
    def seatings(self) -> int:
        return len(self.tables) * self.players or int(len(self.bots) ** self.players)

    def seating(self, number: int) -> list[int]:
        """In a field, any run of len(bots) seatings is fair to each seat."""
        if self.tables:
            table, shift = divmod(number, self.players)
            return [*self.tables[table][shift:], *self.tables[table][:shift]]
        # Each digit says how many bots to skip, so the first seatings are the most mixed.
        places, place = [], -1
        for _ in range(self.players):
            number, skipped = divmod(number, len(self.bots))
            place = (place + 1 + skipped) % len(self.bots)
            places.append(place)
        return places

    def match(self, seating: list[int]) -> Match:
        return Match(self.board, tuple(self.bots[i] for i in seating), self.seed)

    def run(self, workers: Workers, task: Task[Part], count: int) -> Part:
        """The sum of the task's tallies, over that many games or deals."""
        parts = (part for _, _, part in workers.run(task, count, self.bots))
        total = next(parts)
        for part in parts:
            total.add(part)
        return total

    def share_games(self, games: int, start: int, stop: int) -> Iterator[tuple[list[int], range]]:
        """The seatings of some of that many games, which fall into an equal run for each."""
        runs = self.seatings if self.tables else min(games, self.seatings)
        while start < stop:
            run = start * runs // games
            end = min(stop, -(-(run + 1) * games // runs))
            yield self.seating(run), range(start, end)
            start = end

    def tally_deals(self, start: int, stop: int, halt: Ints) -> Tally:
        """Play each of these deals in every seating.

        The table "bots" has the columns of `seat_counts`, and "gaps" has what the first bot made
        of each, less what the second did. In "pairs", the row i * len(bots) + j says how often
        bot i finished above bot j.
        """
        bots, failure = len(self.bots), None
        totals: dict[str, Ints] = {}
        above = np.zeros((stop - start, bots, bots), np.int64)
        meetings = np.zeros((bots, bots), np.int64)
        for seating in map(self.seating, range(self.seatings)):
            if halt[0] or start == stop:
                break
            try:
                scores = self.match(seating).play(start, stop, halt).scores
            except BotError as error:
                # Look on for a failure in an earlier deal, so that chunks do not decide the error.
                failure, stop = error, error.game
            if failure is not None:
                continue
            for column, count in seat_counts(scores).items():
                total = totals.setdefault(column, np.zeros((2, stop - start, bots), np.int64))
                total[:, :, seating] += count
            mine, theirs = np.ix_(seating, seating)
            above[:, mine, theirs] += halves_above(scores["place"])
            meetings[mine, theirs] += 1
        if failure is not None:
            raise failure
        counts = {("pairs", "above"): count_of(above.reshape(len(above), -1), 2 * meetings.ravel())}
        for column, (hits, trials) in totals.items():
            counts["bots", column] = hits, trials
            counts["gaps", column] = count_of(hits[:, :1] - hits[:, 1:2], 1)
        return Tally().count(counts)


def seat_counts(scores: NDArray[Any] | Mapping[str, Ints]) -> dict[str, Count]:
    """The figures of a `Performance`, from the fields of SCORE[games, seats]."""
    wins, held = parts_of_win(scores["place"]), scores["tickets_held"].astype(np.int64)
    return {
        "win_rate": count_of(wins, WIN),
        "score": count_of(scores["total"], 1),
        "tickets_held": count_of(held, 1),
        "completed": count_of(scores["tickets_completed"], held),
        "holder_win_rate": count_of(wins * held, WIN * held),
    }


def halves_above(places: Ints) -> Ints:
    """[games, seats, seats]: 2 for finishing above the other seat, and 1 for a tie."""
    halves: Ints = 1 + np.sign(places[:, None, :] - places[:, :, None])
    return halves


def count_of(hits: Any, trials: Any) -> Count:
    """`trials` may be the same for every sample, or for every row."""
    hits = np.asarray(hits, np.int64)
    return hits, np.broadcast_to(np.asarray(trials, np.int64), hits.shape)


def add_sums(totals: dict[Figure, Any], more: dict[Figure, Any]) -> None:
    for key, sums in more.items():
        totals[key] = totals.get(key, 0) + sums


def _distinct_labels(names: Iterable[str]) -> list[str]:
    """The names, with a number after any that is taken."""
    labels: list[str] = []
    for name in names:
        label, number = name, 1
        while label in labels:
            number += 1
            label = f"{name} ({number})"
        labels.append(label)
    return labels
