"""`compare_bots`, and its result."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted, wrapped
from fastttr._board.board import Board
from fastttr._bots.catalog import BotLike
from fastttr._simulation import schedule as performances
from fastttr._simulation.chunks import Progress, Workers
from fastttr._simulation.intervals import Estimate, Sums, paired_difference, paired_share_difference
from fastttr._simulation.match import WIN, load_bots
from fastttr._simulation.schedule import DealTotals, Performance, Schedule, Totals


@dataclass(frozen=True, repr=False)
class BotComparison(Result):
    """Two bots against one field. Differences are `a` less `b`, paired deal by deal.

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
    a: Performance
    b: Performance
    win_rate_difference: Estimate
    score_difference: Estimate

    def columns(self) -> dict[str, list[Any]]:
        """A table with rows for `a`, `b` and their difference, as `pandas.DataFrame` takes it."""
        return performances.columns(self._rows())

    def _rows(self) -> tuple[Performance, ...]:
        gaps = self.win_rate_difference, self.score_difference
        return self.a, self.b, Performance("difference", None, self.games, *gaps, None)

    def __str__(self) -> str:
        gap = self.win_rate_difference
        if gap.low > 0:
            answer = f"{self.a.bot} wins more often than {self.b.bot}."
        elif gap.high < 0:
            answer = f"{self.a.bot} wins less often than {self.b.bot}."
        else:
            answer = f"These deals do not show whether {self.a.bot} or {self.b.bot} wins more."
        played = (
            f"{counted(self.deals, 'deal')} on {self.board}, seed {self.seed}: "
            f"{counted(self.games, 'game')} against {', '.join(self.field)}, with seats rotated."
        )
        table = performances.table(self._rows())
        return "\n".join([wrapped(answer), table, "", wrapped(played), performances.FOOTNOTE])

    def __repr__(self) -> str:
        return f"<BotComparison of {counted(self.deals, 'deal')}: {self.a.bot}, {self.b.bot}>"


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
    FastTTRError
        For a bad argument, bots that cannot play on this board, or a lost executor.
    BotError
        If a bot raises, or chooses an illegal action.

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
    bots = pair + opponents
    others = range(len(pair), len(bots))
    schedule = Schedule(board, bots, [(0, *others), (1, *others)], seed)
    deals, players = schedule.checked_deals(deals), 1 + len(opponents)
    totals = schedule.run(deals, Workers(threads, executor, progress), _measure)
    return BotComparison(
        board.name,
        deals,
        deals * schedule.games_a_deal(),
        schedule.seed,
        tuple(bot.name for bot in opponents),
        tuple(bot.version for bot in opponents),
        schedule.performance(totals, 0),
        schedule.performance(totals, 1),
        paired_share_difference(totals["win gaps"], WIN * players),
        paired_difference(totals["score gaps"], players),
    )


def _measure(schedule: Schedule, deals: DealTotals) -> Totals:
    return {
        **schedule.measure_bot(deals, 0),
        **schedule.measure_bot(deals, 1),
        "win gaps": Sums.of(deals.wins[0] - deals.wins[1]),
        "score gaps": Sums.of(deals.scores[0] - deals.scores[1]),
    }
