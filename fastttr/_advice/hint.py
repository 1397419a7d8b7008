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
    Trial,
    is_calibrated,
    method_text,
    try_out,
    warm_up,
)
from fastttr._advice.facts import capital
from fastttr._advice.first_choice import FirstChoice, first_choice
from fastttr._advice.guesses import start_from
from fastttr._advice.reasons import Reasons
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import column_table, counted, wrapped_lines
from fastttr._base.values import checked_seconds, whole_number
from fastttr._board.names import seat_names
from fastttr._bots.search.playout import Playout
from fastttr._bots.search.rollouts import MOST_CANDIDATES
from fastttr._game.actions import DRAW_BLIND, TAKE_FACE_UP
from fastttr._game.assumptions import Counts, has_short_row
from fastttr._game.game import Game, require_game
from fastttr._game.layout import NOT_LAST_ROUND
from fastttr._game.names import command, kept_places, sentence
from fastttr._game.setup import checked_seed
from fastttr._queries.view import View
from fastttr._rules.scoring import SLOW_SECONDS
from fastttr._runtime.threads import run_rows
from fastttr._runtime.watching import clock
from fastttr._simulation.intervals import Estimate, brief_column
from fastttr._values.model import checked_styles

_TICK_SECONDS = 0.01
_GRACE_SECONDS = 0.2
"""How far past the time limit the scoring of a deal may run."""
_MYSELF = ("me", "i", "you", "myself")
_CLOSE = 0.15
"""If luck could hide a wider gap in win chance, the call may not be close at all."""
_FEWEST_DEALS = 8
"""Fewer can agree on a margin by luck, which leaves its interval no width."""
_ONLY_MOVE = "No other move was worth trying."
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
    """My final score, less the best opponent's, if I play on like a mix of the four styles."""
    difference: Estimate | None
    """Its win chance less the best action's, on the same deals. None for the best itself."""
    reason: str
    """What it does for my tickets and my score, or to an opponent's, by what I can see."""
    _command: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        behind = f", {self.difference} against the best" if self.difference else ""
        figures = f"Win chance {self.win_chance}{behind}, margin {self.margin}."
        return wrapped_lines(f"{self.description} {self.reason} {figures}")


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
    """The advised one, and then the others by their chances. Luck may put theirs higher."""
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
    close: bool
    """Whether another action did so nearly as well that the deals cannot tell the two apart."""
    overrules: bool
    """Whether the games clearly beat what `should_draw`, or the advice on an open draw, says."""
    verdict: str
    """How clear the choice is, and what it rests on."""
    outlook: str
    """What the advisor's `plan` takes, a near end of the game, and any ticket that is left out."""

    @property
    def best(self) -> RatedAction:
        """The advised action. No other that was tried did clearly better."""
        return self.actions[0]

    def __str__(self) -> str:
        actions = self.actions
        differences = brief_column([rated.difference for rated in actions])
        table = {
            ">": range(1, len(actions) + 1),
            "Move": [capital(rated._command) for rated in actions],
            ">Win chance": brief_column([rated.win_chance for rated in actions]),
            ">Against 1": differences if len(actions) > 1 else None,
            ">Margin": brief_column([rated.margin for rated in actions]),
        }
        has_figures = self.deals > 1  # One deal has no spread, so its figures say nothing.
        method = method_text(self.styles, self.calibrated)
        if not has_figures:
            table = {title: table[title] for title in (">", "Move")}
            method = "That is too few for figures: allow more time or deals."
        lines = [
            f"Best: {self.best._command}.",
            *filter(None, [self.verdict, self.outlook]),
            column_table(table),
            *(f"{number}. {rated.reason}" for number, rated in enumerate(actions, start=1)),
            f"Estimates from {counted(self.candidates, 'move')}, each tried on "
            f"the same {counted(self.deals, 'deal')}. {method}",
            *(f"Assumed: {assumption}." for assumption in self.assumptions),
        ]
        return wrapped_lines("\n".join(lines))


def hint(
    game: Game,
    time_limit: float = 1.0,
    *,
    count: int = 3,
    seed: int = 0,
    deals: int | None = None,
    styles: str | Sequence[str] | None = None,
    names: Sequence[str] | None = None,
) -> Hint:
    """The current player's best few actions, judged from that player's view alone.

    It deals the hidden cards and tickets again and again. On each deal it tries the `expert` bot's
    best few actions, plays on for seven rounds, and judges the position. The expert's choice
    stands unless another clearly does better. On whether to draw tickets and which to keep, that
    first choice is the advisor's.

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
    names : list of str, optional
        What the reasons call each seat.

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
    require_game(game)
    known = replace(game.view(), _names=seat_names(names, game.players))
    return hint_among(game, known, list, time_limit, count, seed, deals, styles)


def hint_among(
    game: Game,
    known: View,
    instead: Callable[[list[int]], list[int]],
    time_limit: float,
    count: int,
    seed: int,
    deals: int | None,
    styles: str | Sequence[str] | None = None,
) -> Hint:
    """`hint`, where `instead` turns the usual candidates into the actions to try.

    `known` is what the seat really knows, where the game around that is made up.
    """
    seconds, start = checked_seconds(time_limit), checked_seed(seed)
    count = whole_number(count, "count", 1, 2**31)
    most = MOST_DEALS if deals is None else whole_number(deals, "deals", 1, MOST_DEALS)
    names = checked_styles(styles)
    if game.is_over:
        raise FastTTRError("the game is over, so there is nothing to hint at")
    playout = Playout(game, names, start, horizon=HORIZON)
    wanted = instead(playout.candidates)
    liked = [action for action in playout.candidates if action in wanted]
    first = first_choice(game, known, [*liked, *wanted], names)
    actions = _distinct(game, [first.action, *liked, *wanted])[:MOST_CANDIDATES]
    trial = _try_in_time(playout, actions, seconds, most)
    best, reasons = _best(trial), Reasons(game, known)
    others = sorted(set(range(len(actions))) - {best}, key=lambda i: _merit(trial, i), reverse=True)
    rivals = [other for other in others if not _beats(trial, best, other)]
    if rivals:
        number = 2 + others.index(rivals[0])
        name = f"move {number}" if number <= count else "another move"
        verdict = _closeness(trial, first, best, rivals[0], name)
    else:
        verdict = _clear_lead(trial, best, others) if others else _ONLY_MOVE
    overruling = _overruling(trial, first, best)
    return Hint(
        game.current_player,
        tuple(_rated(trial, place, best, reasons) for place in [best, *others][:count]),
        len(actions),
        trial.deals,
        () if trial.is_exact else (_ROUGH_SCORES,),
        names,
        is_calibrated(names),
        close=bool(rivals),
        overrules=bool(overruling),
        verdict=f"{overruling} {verdict}".lstrip(),
        outlook=reasons.outlook(),
    )


def _distinct(game: Game, actions: list[int]) -> list[int]:
    """The first of those that a player would say alike, such as both halves of a gray double."""
    view = game.view()
    by_words: dict[str, int] = {}
    for action in actions:
        by_words.setdefault(command(game.board, game._layout, view, action), action)
    return list(by_words.values())


def _rated(trial: Trial, place: int, best: int, reasons: Reasons) -> RatedAction:
    game, action = trial.game, trial.actions[place]
    return RatedAction(
        action,
        game.action_name(action),
        game.describe(action),
        trial.win_chance(place),
        trial.margin(place),
        None if place == best else trial.difference(place, best),
        reasons.of(action, is_advised=place == best),
        command(game.board, game._layout, game.view(), action),
    )


def _best(trial: Trial) -> int:
    """The first choice, unless another is clearly better. The best of many is often just lucky."""
    best, places = 0, range(len(trial.actions))
    while better := [place for place in places if _beats(trial, place, best)]:
        best = max(better, key=lambda place: _merit(trial, place))
    return best


def _beats(trial: Trial, one: int, other: int) -> bool:
    gain = trial.gain(one, other)
    if gain.low > 0:
        return True
    if gain.value < 0 or trial.deals < _FEWEST_DEALS:
        return False
    # Where the result is settled, the points still count. In the last round they are real ones,
    # and a small gain will do. Before it, that could be a quirk of the critic.
    if trial.game._table["turns_left"] != NOT_LAST_ROUND:
        return trial.margin_gain(one, other).low > 0
    return trial.margin(one).low > trial.margin(other).high


def _merit(trial: Trial, place: int) -> tuple[float, float, int]:
    return trial.win_chance(place).value, trial.margin(place).value, -place


def _overruling(trial: Trial, first: FirstChoice, best: int) -> str:
    if not first.is_overruled_by(trial.actions[best]):
        return ""
    measure = "won more often" if trial.gain(best, 0).low > 0 else "scored more"
    return f"This overrules {first.advice}: in the games played out, it clearly {measure}."


def _clear_lead(trial: Trial, best: int, others: list[int]) -> str:
    if all(trial.gain(best, other).low > 0 for other in others):
        return "It clearly won more often than every other move that was tried."
    return "Every other move that was tried clearly won less often, or clearly scored less."


def _closeness(trial: Trial, first: FirstChoice, best: int, rival: int, name: str) -> str:
    """`rival` is the strongest action that the best does not clearly beat."""
    if trial.deals == 1 and best == 0:
        return f"The deals are too few to be sure, so move 1 is just {first.source}."
    gap = trial.difference(rival, best)
    is_close = max(-gap.low, gap.high) <= _CLOSE
    call = "A close call" if is_close else "The deals are too few to be sure"
    if gap.value <= 0:
        return f"{call}: luck could explain the gap to {name}."
    why = f"is {first.source}" if best == 0 else f"clearly beat {first.source}"
    return (
        f"{call}: {name} shows a higher chance, but by no more than luck can explain. "
        f"Move 1 stays first because it {why}."
    )


def _try_in_time(playout: Playout, actions: list[int], seconds: float, most: int) -> Trial:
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
            results.append(try_out(playout, actions, range(most), halt, seconds))
        finally:
            is_done.set()

    run_rows(work, 1, SLOW_SECONDS)
    return results[0]


# A hint at a real table suggests only what the player can do there, and calls them by name.


def table_hint(
    view: View, card_counts: Counts, ticket_counts: Counts, second_card: bool, *settings: Any
) -> Hint:
    """The counts replace the view's. The settings are those of `hint_among`."""
    counts: dict[str, Any] = {"card_counts": card_counts, "ticket_counts": ticket_counts}
    filled, game, assumed = start_from(view, **counts, second_card=second_card)
    told: dict[str, Any] = {
        name: view._by_seat(view._told(getattr(view, name)) | view._told(given))
        for name, given in counts.items()
        if given is not None
    }
    known = replace(view, **told)
    found = hint_among(game, known, partial(_real_actions, game, filled), *settings)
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
