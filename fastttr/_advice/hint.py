"""Hints, in a game or at a real table, and their results."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from fastttr._advice.chances import (
    HORIZON,
    MOST_DEALS,
    Totals,
    is_calibrated,
    method_text,
    sum_up,
    warm_up,
    win_chance,
)
from fastttr._advice.guesses import Start
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import checked_seconds, whole_number
from fastttr._bots.search.playout import Playout
from fastttr._bots.search.rollouts import MOST_CANDIDATES
from fastttr._game.actions import DRAW_BLIND, TAKE_FACE_UP
from fastttr._game.assumptions import has_short_row
from fastttr._game.game import Game, require_game
from fastttr._game.names import command, kept_places, sentence
from fastttr._game.setup import checked_seed
from fastttr._queries.view import View
from fastttr._rules.scoring import SLOW_SECONDS
from fastttr._runtime.threads import run_rows
from fastttr._runtime.watching import clock
from fastttr._simulation.intervals import Estimate
from fastttr._values.model import checked_styles

_TICK_SECONDS = 0.01
_GRACE_SECONDS = 0.2
"""How far past the time limit the scoring of a deal may run."""
_MYSELF = ("me", "i", "you", "myself")
_LEVELLED = "A move that leads the expert's choice only by noise is shown with that one's chance."
_ROUGH_SCORES = "the best paths and stations found in the time allowed, as scoring was cut short"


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
    _command: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return wrapped_lines(
            f"{self.description} Win chance {self.win_chance}, margin {self.margin}."
        )


@dataclass(frozen=True)
class Hint(Result):
    """The best few actions, rated by playing on from them in many deals of the hidden cards.

    The intervals cover only the luck of those deals, and not how people differ from the bots.

    Examples
    --------
    >>> hint = ttr.hint(ttr.Game(ttr.load_board("usa"), players=2, seed=1), count=2, deals=1)
    >>> hint.seat, len(hint.actions), hint.deals
    (0, 2, 1)
    """

    seat: int
    actions: tuple[RatedAction, ...]
    """The likeliest to win first. One that leads the expert's choice only by noise ties with it."""
    candidates: int
    """How many of the legal actions were tried."""
    deals: int
    """Each was played out on this many deals of all that the seat cannot see."""
    assumptions: tuple[str, ...]
    """What the hint was not told and had to assume, and any corner that it had to cut."""
    styles: tuple[str, ...]
    """How the opponents were taken to play."""
    calibrated: bool
    """Whether the chances were fitted to real results against these styles."""

    @property
    def best(self) -> RatedAction:
        """The action that is likeliest to win."""
        return self.actions[0]

    def __str__(self) -> str:
        moves = [rated._command for rated in self.actions]
        rows = [
            (move[0].upper() + move[1:], rated.win_chance, rated.margin)
            for move, rated in zip(moves, self.actions, strict=True)
        ]
        lines = [
            f"Best: {moves[0]}.",
            text_table(("Move", ">Win chance", ">Margin"), rows),
            f"Estimates from {counted(self.candidates, 'move')}, each tried on "
            f"{counted(self.deals, 'deal')}. {method_text(self.styles, self.calibrated)}",
            *([_LEVELLED] if self._has_level_moves() else []),
            *(f"Assumed: {assumption}." for assumption in self.assumptions),
        ]
        return wrapped_lines("\n".join(lines))

    def _has_level_moves(self) -> bool:
        chances = {rated.win_chance.value for rated in self.actions}
        return len(chances) < len(self.actions)


def hint(
    game: Game,
    time_limit: float = 1.0,
    *,
    count: int = 3,
    seed: int = 0,
    deals: int | None = None,
    styles: str | Sequence[str] | None = None,
) -> Hint:
    """The current player's best few actions, judged from that player's view alone.

    It deals the hidden cards and tickets again and again. On each deal it tries the `expert` bot's
    best few actions, plays on for seven rounds, and judges the position.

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
    styles : str or list of str, optional
        How the opponents may play: "expert", "planner", "hoarder" or "long-haul". The chances are
        calibrated for the default, a mix of all four.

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
    return hint_among(game, list, time_limit, count, seed, deals, styles)


def hint_among(
    game: Game,
    instead: Callable[[list[int]], list[int]],
    time_limit: float,
    count: int,
    seed: int,
    deals: int | None,
    styles: str | Sequence[str] | None = None,
) -> Hint:
    """`hint`, where `instead` turns the usual candidates into the actions to try."""
    require_game(game)
    seconds, start = checked_seconds(time_limit), checked_seed(seed)
    count = whole_number(count, "count", 1, 2**31)
    most = MOST_DEALS if deals is None else whole_number(deals, "deals", 1, MOST_DEALS)
    names = checked_styles(styles)
    if game.is_over:
        raise FastTTRError("the game is over, so there is nothing to hint at")
    playout = Playout(game, names, start, horizon=HORIZON)
    actions = list(dict.fromkeys(instead(playout.candidates)))[:MOST_CANDIDATES]
    liked = [action for action in playout.candidates if action in actions]
    actions = _distinct(game, liked + actions)
    totals = _sum_up_in_time(playout, actions, seconds, most)
    rated = [_rated(playout, *pair) for pair in zip(actions, totals, strict=True)]
    ranked = _ranking(rated, totals)
    return Hint(
        game.current_player,
        tuple(ranked[:count]),
        len(actions),
        totals[0].margins.count,
        () if totals[0].is_exact else (_ROUGH_SCORES,),
        names,
        is_calibrated(names),
    )


def _distinct(game: Game, actions: list[int]) -> list[int]:
    """The first of those that a player would say alike, such as both halves of a gray double."""
    view = game.view()
    by_words: dict[str, int] = {}
    for action in actions:
        by_words.setdefault(command(game.board, game._layout, view, action), action)
    return list(by_words.values())


def _rated(playout: Playout, action: int, totals: Totals) -> RatedAction:
    game = playout.game
    return RatedAction(
        action,
        game.action_name(action),
        game.describe(action),
        win_chance(playout, action, totals),
        totals.margin,
        command(game.board, game._layout, game.view(), action),
    )


def _ranking(rated: list[RatedAction], totals: list[Totals]) -> list[RatedAction]:
    """Best first. The first action is the expert's choice, and only a clear gain displaces it."""
    usual, ahead, behind = rated[0], [], []
    for rival, sums in zip(rated[1:], totals[1:], strict=True):
        # Where the result is settled, the points still count.
        scores_more = sums.gains.total >= 0 and rival.margin.low > usual.margin.high
        if sums.gain.low > 0 or scores_more:
            ahead.append(rival)
        else:
            value = min(rival.win_chance.value, usual.win_chance.value)
            level = replace(rival.win_chance, value=value, low=min(value, rival.win_chance.low))
            behind.append(replace(rival, win_chance=level))
    return [*sorted(ahead, key=_merit), usual, *sorted(behind, key=_merit)]


def _merit(rated: RatedAction) -> tuple[float, float]:
    return -rated.win_chance.value, -rated.margin.value


def _sum_up_in_time(
    playout: Playout, actions: list[int], seconds: float, most: int
) -> list[Totals]:
    """On another thread, which Ctrl-C or the clock can halt even within a deal."""
    warm_up(playout)
    results, is_done = [], threading.Event()

    def watch(deadline: float, halt: Ints) -> None:
        while (left := deadline - clock()) > 0:
            if is_done.wait(min(max(left, _TICK_SECONDS), threading.TIMEOUT_MAX)):
                return
        halt.fill(1)

    def work(_start: int, _stop: int, halt: Ints) -> None:
        deadline = clock() + seconds + _GRACE_SECONDS
        threading.Thread(target=watch, args=(deadline, halt), daemon=True).start()
        try:
            results.append(sum_up(playout, actions, range(most), halt, seconds))
        finally:
            is_done.set()

    run_rows(work, 1, SLOW_SECONDS)
    return results[0]


# A hint at a real table suggests only what the player can do there, and calls them by name.


def table_hint(start: Start, *settings: Any) -> Hint:
    """The settings are those of `hint_among`."""
    filled, game, assumed = start
    found = hint_among(game, partial(_real_actions, game, filled), *settings)
    actions = tuple(_by_name(game, filled._name_of(filled.seat), each) for each in found.actions)
    deck = () if has_short_row(filled) else ("any card that you cannot see may be in the deck",)
    return replace(found, actions=actions, assumptions=(*assumed, *deck, *found.assumptions))


def _real_actions(game: Game, view: View, candidates: list[int]) -> list[int]:
    """The actions to try: those that I can make at the table, and not just in the made-up game."""
    legal, row = game.legal_actions(), view.face_up
    if view.offer:
        possible = [action for action in legal if len(kept_places(action)) >= view.keep_at_least]
        candidates = candidates + possible[::-1]  # The made-up game may allow keeping fewer.
    elif row is None:
        if DRAW_BLIND not in legal and min(legal) < DRAW_BLIND:
            raise FastTTRError("the deck is empty, so a hint needs the face-up cards")
        return [max(action, DRAW_BLIND) for action in candidates]
    elif has_short_row(view):
        takes = [TAKE_FACE_UP + row.index(card) for card in row]
        possible = [action for action in legal if action in takes or action > DRAW_BLIND]
        candidates = takes + candidates
    else:
        return candidates
    if not possible:
        raise FastTTRError("there is no card that you may take, and nothing else to do")
    return [action for action in candidates if action in possible] or possible


def _by_name(game: Game, name: str, rated: RatedAction) -> RatedAction:
    """A `Game` knows only seats, but the table may know my name."""
    where = game.board, game._layout, game.view()
    if name.casefold() in _MYSELF:
        return replace(rated, description=f"You {command(*where, rated.action)}.")
    return replace(rated, description=sentence(*where, rated.action, name))
