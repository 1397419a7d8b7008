"""`hint`, and its result."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeAlias

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result, text_table
from fastttr._base.text import counted
from fastttr._base.values import checked_seconds, whole_number
from fastttr._base.wrapping import wrapped_lines
from fastttr._bots.catalog import load_bot
from fastttr._bots.search.entries import MOST_CANDIDATES, list_candidates, rate_actions
from fastttr._game.game import Game, require_game
from fastttr._game.narration import command
from fastttr._game.setup import checked_seed
from fastttr._rules.stoppable import SLOW_SECONDS
from fastttr._runtime.halting import NEVER_HALT
from fastttr._runtime.threads import run_rows
from fastttr._simulation.intervals import Estimate, ShareSums, Sums, grouped_share, mean

_WHOLE_WIN = 60
"""Up to five winners can share this in whole numbers."""
_MOST_DEALS = 1_000_000
_CHUNK_SECONDS = 0.05
_GRACE_SECONDS = 0.2
"""How far past the time limit the scoring of a deal may run."""
_ROUGH_SCORES = "the best paths and stations found in the time allowed, as scoring was cut short"

PlayOut: TypeAlias = Callable[[int, int, Ints], tuple[Ints, Ints, bool]]
"""From a first deal, a count and a halt flag: wins, margins, and whether scoring was exact."""
Totals: TypeAlias = tuple[list[ShareSums], list[Sums], bool]
"""The same, summed for each action."""


@dataclass(frozen=True)
class RatedAction(Result):
    """One action of a hint, with how the games that began with it turned out.

    Examples
    --------
    >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
    >>> best = ttr.hint(game, deals=2).best
    >>> best.name == game.action_name(best.action), 0 <= best.win_chance.value <= 1
    (True, True)
    """

    action: int
    name: str
    description: str
    win_chance: Estimate
    """Players who tie for first place share the win."""
    margin: Estimate
    """My final score, less the best opponent's."""
    _command: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        return wrapped_lines(
            f"{self.description} Win chance {self.win_chance}, margin {self.margin}."
        )


@dataclass(frozen=True)
class Hint(Result):
    """The best few actions, rated by games that the `planner` bot played out.

    The intervals cover only the luck of those games, and not how your opponents differ from it.

    Examples
    --------
    >>> hint = ttr.hint(ttr.Game(ttr.load_board("usa"), players=2, seed=1), count=2, deals=1)
    >>> hint.seat, len(hint.actions), hint.deals
    (0, 2, 1)
    """

    seat: int
    actions: tuple[RatedAction, ...]
    """The likeliest to win first."""
    candidates: int
    """How many of the legal actions were tried."""
    deals: int
    """Each was played out on this many deals of all that the seat cannot see."""
    assumptions: tuple[str, ...] = ()
    """What the hint was not told and had to assume, and any corner that it had to cut."""

    @property
    def best(self) -> RatedAction:
        """The action that is likeliest to win."""
        return self.actions[0]

    def __str__(self) -> str:
        moves = [rated._command or rated.description for rated in self.actions]
        rows = [
            (move[0].upper() + move[1:], rated.win_chance, rated.margin)
            for move, rated in zip(moves, self.actions, strict=True)
        ]
        lines = [
            f"Best: {moves[0]}.",
            text_table(("Move", ">Win chance", ">Margin"), rows),
            f"Estimates with 95% intervals, from {counted(self.candidates, 'move')} played out by "
            f"planner on {counted(self.deals, 'deal')}.",
            *(f"Assumed: {assumption}." for assumption in self.assumptions),
        ]
        return wrapped_lines("\n".join(lines))


def hint(
    game: Game, time_limit: float = 1.0, *, count: int = 3, seed: int = 0, deals: int | None = None
) -> Hint:
    """The current player's best few actions, judged from that player's view alone.

    It deals the hidden cards and tickets again and again. On each deal it tries the most promising
    actions, and lets the `planner` bot finish the game in every seat.

    Parameters
    ----------
    game : Game
        It is not changed.
    time_limit : float
        In seconds, not counting any compiling. One deal is played however short it is.
    count : int
        The most actions to list.
    seed : int
        Fixes the deals.
    deals : int, optional
        Stop after this many. If time allows them all, the same seed gives the same hint.

    Returns
    -------
    Hint

    Raises
    ------
    FastTTRError
        If the game is over, or an argument is out of range.

    Examples
    --------
    >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
    >>> game.step(ttr.hint(game, deals=2).best.action)
    >>> game.current_player
    1
    """
    return hint_among(game, list, time_limit, count, seed, deals)


def hint_among(
    game: Game,
    instead: Callable[[list[int]], list[int]],
    time_limit: float,
    count: int,
    seed: int,
    deals: int | None,
) -> Hint:
    """`hint`, where `instead` turns the usual candidates into the actions to try."""
    require_game(game)
    seconds, start = checked_seconds(time_limit), checked_seed(seed)
    count = whole_number(count, "count", 1, 2**31)
    most = _MOST_DEALS if deals is None else whole_number(deals, "deals", 1, _MOST_DEALS)
    if game.is_over:
        raise FastTTRError("the game is over, so there is nothing to hint at")
    view, memory = game._view_words(game.current_player), load_bot("planner-search").memory.copy()
    room = np.zeros(MOST_CANDIDATES, np.int64)
    listed = room[: list_candidates(game._words, view, memory, room)].tolist()
    actions = np.array(list(dict.fromkeys(instead(listed)))[:MOST_CANDIDATES], np.int64)

    def play_out(first: int, size: int, halt: Ints) -> tuple[Ints, Ints, bool]:
        wins, margins = np.empty((2, size, len(actions)))
        is_exact = rate_actions(
            game._words, view, memory, actions, start, first, size, wins, margins, halt
        )
        return np.rint(wins * _WHOLE_WIN), margins, is_exact

    wins, margins, is_exact = _sum_up_in_time(play_out, len(actions), seconds, most)
    ranked = sorted(range(len(actions)), key=lambda i: (-wins[i].hits, -margins[i].total))
    rated = (
        RatedAction(
            action,
            game.action_name(action),
            game.describe(action),
            grouped_share(wins[i]),
            mean(margins[i]),
            command(game.board, game._layout, game.view(), action),
        )
        for i, action in zip(ranked[:count], actions[ranked].tolist(), strict=False)
    )
    assumed = () if is_exact else (_ROUGH_SCORES,)
    return Hint(game.current_player, tuple(rated), len(actions), margins[0].count, assumed)


def _sum_up_in_time(play_out: PlayOut, actions: int, seconds: float, most: int) -> Totals:
    """`_sum_up` on another thread, which Ctrl-C or the clock can halt even within a deal."""
    play_out(0, 0, NEVER_HALT)  # Keeps compiling off the clock,
    mean(Sums.of([0, 1]))  # and importing SciPy.
    results = []

    def work(_start: int, _stop: int, halt: Ints) -> None:
        wait = min(seconds + _GRACE_SECONDS, threading.TIMEOUT_MAX)
        alarm = threading.Timer(wait, halt.fill, [1])
        alarm.daemon = True
        alarm.start()
        try:
            results.append(_sum_up(play_out, actions, seconds, most, halt))
        finally:
            alarm.cancel()

    run_rows(work, 1, SLOW_SECONDS)
    return results[0]


def _sum_up(play_out: PlayOut, actions: int, seconds: float, most: int, halt: Ints) -> Totals:
    """Play deals in chunks, each sized by the pace so far to end in time."""
    wins, margins = [ShareSums()] * actions, [Sums()] * actions
    began, done, size = monotonic(), 0, 1
    while size > 0:
        won, led, is_exact = play_out(done, size, halt)
        if done and not is_exact:
            break  # Rough scores serve only where there are no others.
        wins = [sums + ShareSums.of(won[:, i], _WHOLE_WIN) for i, sums in enumerate(wins)]
        margins = [sums + Sums.of(led[:, i]) for i, sums in enumerate(margins)]
        if halt[0]:
            return wins, margins, is_exact
        done, spent = done + size, max(monotonic() - began, 1e-9)
        pace = done / spent
        in_time = min(max(1.0, _CHUNK_SECONDS * pace), (seconds - spent) * pace / 2)
        size = min(math.floor(in_time), done, most - done)
    return wins, margins, True
