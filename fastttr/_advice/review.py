"""`review`, and its result."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from fastttr._advice.chances import (
    HORIZON,
    MOST_DEALS,
    is_calibrated,
    method_text,
    try_out,
    warm_up,
)
from fastttr._advice.facts import capital
from fastttr._advice.hindsight import Hindsight, LostTicket, Setback, Turn, fates, turns_of
from fastttr._advice.reasons import Reasons
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import whole_number
from fastttr._board.cards import cards_text, named_cards
from fastttr._board.constants import CARD_KINDS
from fastttr._board.names import seat_names
from fastttr._bots.search.playout import Playout, race
from fastttr._game.game import Game
from fastttr._game.names import command
from fastttr._game.setup import checked_seed
from fastttr._queries.view import View
from fastttr._rendering.plot import Mark, Plot, Point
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
    reason: str
    """What it would have done, by what the seat could see."""
    played_reason: str
    """The same for the action that it beat."""

    def __str__(self) -> str:
        return wrapped_lines(f"Better: {self.description}, for {self.gain}. {self.reason}")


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
        yield self.turn, self.win_chance, capital(self.played)
        if self.better:
            later = "after that" if self.better.step > self.step else "move"
            yield "", self.better.gain, f"* Better {later}: {self.better.description}."
            yield "", "", self.better.reason
            yield "", "", f"As played: {self.better.played_reason}"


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
    lost_tickets: tuple[LostTicket, ...]
    """Each ticket that the seat failed, in the order in which they were lost."""
    setbacks: tuple[Setback, ...]
    """The opponents' moves that mattered, in order."""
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
        """The win chance turn by turn, with marks at better moves, setbacks and lost tickets."""
        points = []
        for turn in self.turns:
            chance, gain = turn.win_chance, turn.better.gain.value if turn.better else None
            points.append(Point(turn.turn, chance.value, chance.low, chance.high, gain, str(turn)))
        setbacks = tuple(Mark(each._at, "", each.description) for each in self.setbacks)
        losses = tuple(
            Mark(lost[0]._at, _label(lost), " ".join([move, *fates(lost)]))
            for move, lost in self._losses()
        )
        return Plot(self._headline(), tuple(points), setbacks, losses)

    def __str__(self) -> str:
        rows = [row for turn in self.turns for row in turn._rows()]
        lines = [
            self._headline(),
            text_table((">Turn", ">Win chance", "Move"), rows),
            self._verdict(),
            *self._events(),
            "Estimates, from what the seat could see at the time. "
            + method_text(self.styles, self.calibrated),
        ]
        if any(turn.better for turn in self.turns):
            lines.append(
                "A better move's gain is a separate estimate, so do not add it to the win chance: "
                f"it comes from {self.fresh_deals:,} fresh deals, with the expert bot in your seat."
            )
        return wrapped_lines("\n".join(lines))

    def _losses(self) -> list[tuple[str, list[LostTicket]]]:
        """Each move that lost tickets, with those."""
        by_move = groupby(self.lost_tickets, lambda lost: lost._move)
        return [(move, list(lost)) for move, lost in by_move]

    def _events(self) -> Iterator[str]:
        if self.lost_tickets:
            yield "Where tickets were lost:"
        for move, lost in self._losses():
            yield f"- {move}"
            yield from (f"  {fate}" for fate in fates(lost))
        if self.setbacks:
            yield "Opponents' moves that mattered:"
        yield from (f"- {setback.description}" for setback in self.setbacks)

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


def _label(lost: list[LostTicket]) -> str:
    tickets = counted(len(lost), "ticket") if lost[1:] else lost[0].ticket
    return f"{tickets}: {', '.join(dict.fromkeys(each.cause for each in lost))}"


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
    names: Sequence[str] | None = None,
    threads: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Review:
    """For each of a seat's turns in a finished game, the win chance and any better move.

    Each position is judged as `hint` judges it, from what the seat could see then. The move that
    does best counts as better only if it clearly wins more games on fresh deals, played to the end.
    It also says when each failed ticket was lost, and which of the opponents' moves mattered.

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
    styles, names : optional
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
    bots, names = checked_styles(styles), seat_names(names, game.players)
    workers, judge = thread_count(threads), _Judge(bots, checked_seed(seed), deals)
    check_progress(progress)
    every_turn = turns_of(game)
    turns, hindsight = _decisions(every_turn, seat, names), Hindsight(game, every_turn, seat, names)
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
        bots,
        is_calibrated(bots),
        hindsight.lost_tickets,
        hindsight.setbacks,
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


def _decisions(
    turns: list[Turn], seat: int, names: tuple[str, ...]
) -> list[tuple[int, list[_Decision]]]:
    """The number of each of the seat's turns, and its decisions."""
    found: dict[int, list[_Decision]] = {}
    for turn in (turn for turn in turns if turn.player == seat):
        for i, (position, action) in enumerate(zip(turn.positions, turn.actions, strict=True)):
            view = replace(position.view(), _names=names)
            decision = _Decision(turn.step + i, position, view, action)
            found.setdefault(turn.number, []).append(decision)
    return list(found.items())


def _move_text(decisions: list[_Decision]) -> str:
    """Cards that are laid one by one are told together."""
    parts = []
    for is_laid, run in groupby(decisions, lambda each: each.view.phase == "paying"):
        if is_laid:
            kinds = [each.action - each.position._layout.first_lay for each in run]
            parts.append(f"lay {cards_text(named_cards(np.bincount(kinds, None, CARD_KINDS)))}")
        else:
            parts += [each.words(each.action) for each in run]
    return ", then ".join(parts)


def _explained(turn: ReviewedTurn, decisions: list[_Decision]) -> ReviewedTurn:
    if turn.better is None:
        return turn
    decision = next(each for each in decisions if each.step == turn.better.step)
    reasons = Reasons(decision.position, decision.view)
    reason, played = reasons.with_time(turn.better.action), reasons.of(decision.action)
    return replace(turn, better=replace(turn.better, reason=reason, played_reason=played))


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
        return [_explained(reviewed[row], decisions) for row, (_, decisions) in enumerate(turns)]

    def _turn(self, number: int, decisions: list[_Decision], halt: Ints) -> ReviewedTurn:
        first, playout = decisions[0], self._playout(decisions[0])
        trial = try_out(playout, [first.action], range(_FOR_A_CHANCE * self.deals), halt)
        found = (self._better(decision, halt) for decision in decisions)
        return ReviewedTurn(
            number,
            first.step,
            tuple(each.action for each in decisions),
            _move_text(decisions),
            trial.win_chance(0),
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
        gain = try_out(playout, [decision.action, rival], fresh, halt).gain(1, 0)
        if gain.low <= _LEAST_GAIN:
            return None
        name = decision.position.action_name(rival)
        return BetterMove(decision.step, rival, name, decision.words(rival), gain, "", "")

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
            trial = try_out(playout, [decision.action, *rivals], deals, halt)
            found = ((rival, trial.gain(i, 0).value) for i, rival in enumerate(rivals, start=1))
            return {action: gain for action, gain in found if gain > _WORTH_A_LOOK}

        return next(iter(race(rivals, (_FINALISTS, 1), gains)), None)

    def _playout(self, decision: _Decision) -> Playout:
        return Playout(decision.position, self.styles, self.seed, horizon=HORIZON)
