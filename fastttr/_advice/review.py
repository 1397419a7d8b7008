"""`review`, and its result."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from fastttr._advice.chances import (
    HORIZON,
    MOST_DEALS,
    is_calibrated,
    method_text,
    sum_up,
    warm_up,
    win_chance,
)
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import whole_number
from fastttr._bots.search.playout import Playout, race
from fastttr._game.game import Game
from fastttr._game.names import command
from fastttr._game.setup import checked_seed
from fastttr._queries.view import View
from fastttr._rendering.plot import Plot, Point
from fastttr._rules.scoring import SLOW_SECONDS
from fastttr._runtime.threads import check_progress, run_rows, thread_count
from fastttr._simulation.intervals import Estimate, estimate_columns
from fastttr._values.model import checked_styles

_WORTH_A_LOOK = 0.02
_FINALISTS = 2
_LEAST_GAIN = 0.01
"""A better move's whole interval lies above this gain, on deals that did not pick the move."""
_SECOND_LOOK, _FOR_A_CHANCE, _TO_CONFIRM = 2, 5, 15
"""The deals for each purpose, as multiples of those that every move is tried on."""
_TURNS_PER_THREAD = 4
"""Between two reports of progress."""


@dataclass(frozen=True)
class BetterMove(Result):
    """An action that beat the one played, and then won more of many fresh games played to the end.

    Examples
    --------
    >>> game = ttr.simulate(ttr.load_board("newyork"), ["random", "planner"], 1).replay(0)
    >>> turns = ttr.review(game, 0, deals=2).turns
    >>> all(turn.better.gain.low > 0 for turn in turns if turn.better)
    True
    """

    step: int
    """The place in the game's `history` of the action that it beat."""
    action: int
    name: str
    description: str
    gain: Estimate
    """The share of those games that it won, less that of the action played."""

    def __str__(self) -> str:
        return wrapped_lines(f"Better: {self.description}. It gains {self.gain}.")


@dataclass(frozen=True)
class ReviewedTurn(Result):
    """One turn of a review, with all of its actions: two cards, or a draw and what was kept.

    Examples
    --------
    >>> game = ttr.simulate(ttr.load_board("newyork"), ["planner"] * 2, 1).replay(0)
    >>> opening = ttr.review(game, 0, deals=1).turns[0]
    >>> opening.turn, opening.actions == game.history[:1]
    (0, True)
    """

    turn: int
    """The seat's own turns count from 1. The opening choice of tickets is 0."""
    step: int
    """The place of its first action in the game's `history`."""
    actions: tuple[int, ...]
    played: str
    win_chance: Estimate
    """As the seat chose its first action, and before it saw what came of that."""
    better: BetterMove | None
    """If several of the actions could be bettered, the one that gains most."""

    def __str__(self) -> str:
        told = wrapped_lines(f"Turn {self.turn}: {self.played}. Win chance {self.win_chance}.")
        return f"{told}\n{self.better}" if self.better else told

    def _rows(self) -> Iterator[tuple[object, ...]]:
        yield self.turn, self.win_chance, self.played[0].upper() + self.played[1:]
        if self.better:
            later = "after that" if self.better.step > self.step else "move"
            yield "", self.better.gain, f"* Better {later}: {self.better.description}"


@dataclass(frozen=True)
class Review(Result):
    """A seat's win chance at each of its turns, and the better moves. The chances are estimates.

    Examples
    --------
    >>> game = ttr.simulate(ttr.load_board("newyork"), ["planner"] * 2, 1).replay(0)
    >>> review = ttr.review(game, 1, deals=1)
    >>> list(review.columns())[:3]
    ['turn', 'played', 'win_chance']
    >>> review.plot().save("review.svg")
    """

    seat: int
    turns: tuple[ReviewedTurn, ...]
    scores: tuple[int, ...]
    """The final score of each seat."""
    winners: tuple[int, ...]
    deals: int
    """The moves of each position were tried on this many deals."""
    fresh_deals: int
    """Each better move was confirmed on this many others."""
    styles: tuple[str, ...]
    """How the opponents were taken to play."""
    calibrated: bool
    """Whether the chances were fitted to real results against these styles."""
    _board: str = field(repr=False, compare=False)

    def columns(self) -> dict[str, list[Any]]:
        """The turns as `pandas.DataFrame` takes them. With no better move, the gain is NaN."""
        turns, better = self.turns, [turn.better for turn in self.turns]
        return {
            "turn": [turn.turn for turn in turns],
            "played": [turn.played for turn in turns],
            **estimate_columns("win_chance", [turn.win_chance for turn in turns], math.nan),
            "better": [move and move.description for move in better],
            **estimate_columns("gain", [move and move.gain for move in better], math.nan),
        }

    def plot(self) -> Plot:
        """The win chance turn by turn, with a mark at what each better move would have added."""
        points = []
        for turn in self.turns:
            chance, gain = turn.win_chance, turn.better.gain.value if turn.better else None
            points.append(Point(turn.turn, chance.value, chance.low, chance.high, gain, str(turn)))
        return Plot(self._headline(), tuple(points))

    def __str__(self) -> str:
        rows = [row for turn in self.turns for row in turn._rows()]
        lines = [
            self._headline(),
            text_table((">Turn", ">Win chance", "Move"), rows),
            self._verdict(),
            "Estimates, from what the seat could see at the time. A better move won more games on "
            f"{self.fresh_deals:,} fresh deals. {method_text(self.styles, self.calibrated)}",
        ]
        return wrapped_lines("\n".join(lines))

    def _headline(self) -> str:
        result = "lost"
        if self.seat in self.winners:
            result = "won" if len(self.winners) == 1 else "shared the win"
        others = ", ".join(str(score) for i, score in enumerate(self.scores) if i != self.seat)
        mine = counted(self.scores[self.seat], "point")
        return f"Seat {self.seat} {result} on {self._board}, with {mine} against {others}."

    def _verdict(self) -> str:
        gains = {turn.turn: turn.better.gain.value for turn in self.turns if turn.better}
        if not gains:
            return "No move that was tried was clearly better."
        worst = max(gains, key=gains.__getitem__)
        return f"{counted(len(gains), 'turn')} had a better move. Turn {worst} cost the most."


class _Decision(NamedTuple):
    step: int
    position: Game
    view: View
    action: int

    def words(self, action: int) -> str:
        return command(self.position.board, self.position._layout, self.view, action)


def review(
    game: Game | Mapping[str, Any] | str | os.PathLike[str],
    seat: int,
    *,
    deals: int = 20,
    seed: int = 0,
    styles: str | Sequence[str] | None = None,
    threads: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Review:
    """For each of a seat's turns in a finished game, the win chance and any better move.

    Each position is judged as `hint` judges it, from what the seat could see then. The move that
    does best counts as better only if it clearly wins more games on fresh deals, played to the end.

    Parameters
    ----------
    game : Game, dict or path
        A finished game, its record from `to_dict`, or a file from `save` or `fastttr play`.
    seat : int
        Whose turns to review.
    deals : int
        How many deals each move is tried on. A chance takes 5 times as many, and confirming a
        better move 15 times. More deals take longer, and find smaller mistakes.
    seed : int
        Fixes the deals.
    styles : str or list of str, optional
        As for `hint`.
    threads : int, optional
        By default every core. It changes the speed, and never the result.
    progress : callable, optional
        Called with the turns done and the turns in all.

    Returns
    -------
    Review

    Raises
    ------
    FastTTRError
        If the game is not over, its record is damaged, or an argument is out of range.

    Examples
    --------
    >>> game = ttr.simulate(ttr.load_board("newyork"), ["planner"] * 2, 1).replay(0)
    >>> review = ttr.review(game, seat=0, deals=1)
    >>> all(0 < turn.win_chance.value < 1 for turn in review.turns)
    True
    """
    game = _finished(game)
    seat = whole_number(seat, "seat", 0, game.players - 1)
    deals = whole_number(deals, "deals", 1, MOST_DEALS)
    names, workers = checked_styles(styles), thread_count(threads)
    judge = _Judge(names, checked_seed(seed), deals)
    check_progress(progress)
    turns = _turns_of(game, seat)
    reviewed: list[ReviewedTurn] = []
    while len(reviewed) < len(turns):
        reviewed += judge.turns(turns[len(reviewed) :][: _TURNS_PER_THREAD * workers], workers)
        if progress:
            progress(len(reviewed), len(turns))
    return Review(
        seat,
        tuple(reviewed),
        tuple(game.scores()),
        game.winners,
        deals,
        _TO_CONFIRM * deals,
        names,
        is_calibrated(names),
        game.board.name,
    )


def _finished(game: object) -> Game:
    if isinstance(game, str | os.PathLike):
        game = Game.load(game)
    elif isinstance(game, Mapping):
        game = Game.from_dict(game)
    if not isinstance(game, Game):
        raise FastTTRError(f"game must be a Game, its record or its file, not {quoted(game)}")
    if not game.is_over:
        raise FastTTRError("the game is not over; finish it first, or ask for a hint")
    return game


def _decisions(game: Game, seat: int) -> Iterator[_Decision]:
    position = game.copy()
    position._deal()
    for step, action in enumerate(game.history):
        for redeal in game._redeals:
            if redeal.after == step:
                position._repeat(redeal)
        if position.current_player == seat:
            yield _Decision(step, position.copy(), position.view(), action)
        position.step(action)


def _turns_of(game: Game, seat: int) -> list[tuple[int, list[_Decision]]]:
    """Each turn's number, and its decisions."""

    def turn_of(decision: _Decision) -> int:
        position = decision.position
        return -1 if position.phase in ("opening", "opening mix") else position.turn

    turns = [list(decisions) for _, decisions in groupby(_decisions(game, seat), turn_of)]
    has_opening = bool(turns) and turn_of(turns[0][0]) < 0
    return list(enumerate(turns, start=0 if has_opening else 1))


@dataclass(frozen=True)
class _Judge:
    styles: tuple[str, ...]
    seed: np.uint64
    deals: int

    def turns(self, turns: list[tuple[int, list[_Decision]]], threads: int) -> list[ReviewedTurn]:
        """On other threads, which Ctrl-C can halt even within a deal."""
        reviewed = {}

        def work(start: int, stop: int, halt: Ints) -> None:
            for row in range(start, stop):
                if not halt[0]:
                    reviewed[row] = self._turn(*turns[row], halt)

        warm_up(self._playout(turns[0][1][0]))
        run_rows(work, len(turns), SLOW_SECONDS, threads)
        return [reviewed[row] for row in range(len(turns))]

    def _turn(self, number: int, decisions: list[_Decision], halt: Ints) -> ReviewedTurn:
        first, playout = decisions[0], self._playout(decisions[0])
        (totals,) = sum_up(playout, [first.action], range(_FOR_A_CHANCE * self.deals), halt)
        found = (self._better(decision, halt) for decision in decisions)
        return ReviewedTurn(
            number,
            first.step,
            tuple(each.action for each in decisions),
            ", then ".join(each.words(each.action) for each in decisions),
            win_chance(playout, first.action, totals),
            max(filter(None, found), key=lambda move: move.gain.value, default=None),
        )

    def _better(self, decision: _Decision, halt: Ints) -> BetterMove | None:
        rival = self._rival(decision, halt)
        if rival is None:
            return None
        # Whole games owe nothing to the critic, whose errors no number of deals would reveal.
        playout = Playout(decision.position, self.styles, self.seed)
        used = (1 + _SECOND_LOOK) * self.deals
        fresh = range(used, used + _TO_CONFIRM * self.deals)
        gain = sum_up(playout, [decision.action, rival], fresh, halt)[1].gain
        if gain.low <= _LEAST_GAIN:
            return None
        name = decision.position.action_name(rival)
        return BetterMove(decision.step, rival, name, decision.words(rival), gain)

    def _rival(self, decision: _Decision, halt: Ints) -> int | None:
        """The action that seems to beat the one played, if any does."""
        playout, played = self._playout(decision), decision.words(decision.action)
        # The same colour in another place of the row is the same move.
        rivals = [action for action in playout.candidates if decision.words(action) != played]

        def gains(rivals: list[int], look: int) -> dict[int, float]:
            # The best of many looks too good on the deals that picked it, so it gets fresh ones.
            deals = (
                range(self.deals, (1 + _SECOND_LOOK) * self.deals) if look else range(self.deals)
            )
            _, *tried = sum_up(playout, [decision.action, *rivals], deals, halt)
            found = zip(rivals, (totals.gain.value for totals in tried), strict=True)
            return {action: gain for action, gain in found if gain > _WORTH_A_LOOK}

        return next(iter(race(rivals, (_FINALISTS, 1), gains)), None)

    def _playout(self, decision: _Decision) -> Playout:
        return Playout(decision.position, self.styles, self.seed, horizon=HORIZON)
