"""Playing a draw out many times, and what came of it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._advice.position import StandIn
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import whole_number
from fastttr._bots.catalog import rollout_memory
from fastttr._bots.search.entries import BEST_OTHER, ENDING, play_deal
from fastttr._bots.search.rollouts import MEMORY
from fastttr._bots.styles import PLANNER, STYLES
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, KEEP
from fastttr._game.game import Game
from fastttr._game.layout import OPENING, VIEW
from fastttr._game.names import command
from fastttr._game.setup import board_words, checked_seed
from fastttr._rules.stoppable import QUICKLY
from fastttr._runtime.records import record_of
from fastttr._simulation.intervals import (
    Estimate,
    ShareSums,
    Sums,
    difference,
    grouped_share,
    mean,
    paired_difference,
)

# Playing a draw out many times. Work is counted, never timed, so the answer is repeatable.

Endings = NDArray[Any]
"""ENDING records, by deal and then by action."""

_BUDGET = 60_000
"""The work for one piece of advice: steps of the planner, times the seats that it must watch."""
_STEPS_PER_GAME = 16
"""For dealing and scoring."""
_WORK_OF_GIVING_UP = 16
"""Times the square of the tickets that I fail: choosing among too many means planning again."""
_FEWEST_DEALS, _MOST_DEALS = 8, 300
_TRIAL_DEALS = 2
_EXPERT_SLOWDOWN = 3
_DEALS_WORTH_EXPERTS = 30
"""With fewer, luck hides more than better play reveals."""
_QUICK_STYLES = tuple(style for style in STYLES if style != "expert")
_ROUGH_SCORES = "a long search for the best paths and stations is cut short"


class Games:
    """Whole games from one stand-in. A deal's number fixes it, whatever is played on it."""

    def __init__(self, start: StandIn, actions: list[int], seed: int) -> None:
        """Opponents may be experts if the game is short enough to try all `actions` often."""
        self._start, self._seed = start, checked_seed(seed)
        self._board = board_words(start.table.board, start.table.seats)
        self._work, self._is_exact = 0, True
        self._seat(_QUICK_STYLES)
        self.play(actions[-1:], range(_TRIAL_DEALS))
        expert_deal = _EXPERT_SLOWDOWN * len(actions) * self._work / _TRIAL_DEALS
        if _DEALS_WORTH_EXPERTS * expert_deal <= _BUDGET:
            self._seat(STYLES)

    def play(self, actions: list[int], deals: range) -> Endings:
        table, endings = self._start.table, np.zeros((len(deals), len(actions)), ENDING)
        position = self._board, self._start.view, self._memory, np.array(actions, np.int64)
        unknown = table.cards is None, table.face_up is None
        # A call plays one deal and bounds its scoring, so Ctrl-C is soon heard.
        for number, row in zip(deals, endings, strict=True):
            play_deal(*position, self._seed, number, *unknown, row, QUICKLY)
        self._work += _work_of(endings, table.seats)
        self._is_exact &= bool(endings["is_exact"].all())
        return endings

    def play_within_budget(self, actions: list[int], first: int, share: float = 1) -> Endings:
        """Play the deals from number `first`, until this share of the remaining budget is spent."""
        began, allowed = self._work, share * (_BUDGET - self._work)
        endings = self.play(actions, range(first, first + _FEWEST_DEALS))
        while True:
            done = len(endings)
            affordable = int(done * allowed / (self._work - began))
            # The first deals may have been short ones, so their number no more than doubles.
            wanted = min(affordable, 2 * done, _MOST_DEALS)
            if wanted <= done:
                return endings
            endings = np.vstack([endings, self.play(actions, range(first + done, first + wanted))])

    def my_turns(self, endings: Endings) -> Ints:
        """How many turns I had after the present one."""
        table, turns = self._start.table, endings["turns"]
        is_opening = record_of(self._start.view, VIEW).table.phase == OPENING
        before_my_next = table.seat if is_opening else table.seats
        mine: Ints = np.ceil((turns - before_my_next) / table.seats).astype(np.int64)
        return mine

    @property
    def assumptions(self) -> tuple[str, ...]:
        theirs = f"{', '.join(self._styles[:-1])} or {self._styles[-1]}"
        styles = f"you play on like the planner bot, and each opponent like {theirs}"
        return (*self._start.assumed, styles, *([] if self._is_exact else [_ROUGH_SCORES]))

    def _seat(self, styles: tuple[str, ...]) -> None:
        self._styles, self._memory = styles, rollout_memory(styles)
        memory = record_of(self._memory, MEMORY)
        memory.me.style = PLANNER  # The expert in my seat takes longer, and advises no better.


def _work_of(endings: Endings, seats: int) -> int:
    playing = seats * (endings["steps"] + _STEPS_PER_GAME)
    return int((playing + _WORK_OF_GIVING_UP * endings["all_failed"] ** 2).sum())


# What came of playing a draw out: the results, and how they print.

MOST_DEALS = 100_000


@dataclass(frozen=True)
class TurnsLeft(Result):
    """How many turns I probably have after this one.

    Examples
    --------
    >>> turns = ttr.Advisor(ttr.load_board("usa"), 2).draw(deals=4).forecast.turns_left
    >>> 20 < turns.fewest <= turns.likely <= turns.most
    True
    """

    likely: int
    """The median."""
    fewest: int
    most: int
    """Eight games in ten lie between `fewest` and this."""

    def __str__(self) -> str:
        if self.most == 0:
            return "You have no further turn."
        spread = "" if self.fewest == self.most else f" ({self.fewest} to {self.most})"
        return f"You probably have {counted(self.likely, 'more turn')}{spread}."


@dataclass(frozen=True)
class KeepForecast(Result):
    """How the games turned out after one way to keep. All are estimates, with 95% intervals.

    Examples
    --------
    >>> way = ttr.Advisor(ttr.load_board("usa"), 2).offer([0], deals=4).forecast.best
    >>> way.keep, way.deals, way.finish.low <= way.finish.value <= way.finish.high
    ((0,), 4, True)
    """

    keep: tuple[int, ...]
    """Indices into the offer's tickets."""
    finish: Estimate
    """The chance that I complete all of these."""
    finish_with_held: Estimate
    """The chance that I complete these, and all that I held before too."""
    score: Estimate
    """My expected points at the end of the game."""
    deals: int

    def __str__(self) -> str:
        return wrapped_lines(
            f"Keep {numbered(self.keep)}: chance to finish {self.finish}, final score {self.score}."
        )


@dataclass(frozen=True)
class Forecast(Result):
    """Every way to keep some of a draw, played out to the end of the game by bots.

    The intervals cover only the luck of those games, and not how people differ from the bots.

    Examples
    --------
    >>> offer = ttr.Advisor(ttr.load_board("usa"), 2).draw(deals=4)
    >>> len(offer.forecast.options), offer.forecast.best.keep == offer.best.keep
    (4, True)
    """

    options: tuple[KeepForecast, ...]
    """In the order of the offer's."""
    best: KeepForecast
    """The one with the highest expected score."""
    runner_up: KeepForecast | None
    gain: Estimate | None
    """The points by which `best` beats `runner_up`, on the same deals."""
    turns_left: TurnsLeft
    """If I keep the best."""
    assumptions: tuple[str, ...]

    @property
    def verdict(self) -> str:
        """What to expect of the best way to keep, in a few sentences."""
        sentences = [f"You {finishing(self.best)}."] if self.best.keep else []
        if self.runner_up and self.gain:
            other = f"keeping {numbered(self.runner_up.keep)}"
            more = f"{_points(self.gain)} more than" if self.gain.high else "the same as"
            sentences.append(f"That scores {more} {other}{_doubt(self.gain)}.")
        return " ".join([*sentences, str(self.turns_left)])

    @property
    def method(self) -> str:
        """How the estimates were made, and what they assume."""
        return _method([way.deals for way in self.options], self.assumptions)

    def __str__(self) -> str:
        rows = [(numbered(way.keep), *cells(way)) for way in self.options]
        answer = f"Keep {numbered(self.best.keep)}. {self.verdict}"
        return wrapped_lines("\n".join([answer, text_table(("Keep", *HEADERS), rows), self.method]))


@dataclass(frozen=True)
class TurnForecast(Result):
    """How the games turned out after one use of this turn. All are estimates.

    Examples
    --------
    >>> ttr.Advisor(ttr.load_board("usa"), 2).should_draw(deals=4).drawing.move
    'draw tickets'
    """

    move: str
    finish: Estimate
    """The chance that I complete every ticket that I hold at the end."""
    score: Estimate
    """My expected points at the end of the game."""
    lead: Estimate | None
    """The same, less the best opponent's. None if some routes of the table are not listed."""

    def __str__(self) -> str:
        lead = f", lead {self.lead}" if self.lead else ""
        return wrapped_lines(f"If you {self.move}: final score {self.score}{lead}.")

    def _cells(self) -> list[str]:
        lead = [_roughly(self.lead)] if self.lead else []
        return [_chance(self.finish), _roughly(self.score), *lead]


@dataclass(frozen=True)
class DrawAdvice(Result):
    """Whether to draw tickets now, by games that bots play out. The figures are estimates.

    Examples
    --------
    >>> advice = ttr.Advisor(ttr.load_board("usa"), 2).should_draw(deals=4)
    >>> advice.gain.low <= advice.gain.high, advice.deals
    (True, 4)
    """

    draw: bool
    """Whether drawing raises my expected score, and my lead too if that is known."""
    gain: Estimate
    """The points that drawing gains over the other move, on the same deals."""
    lead_gain: Estimate | None
    """The same for my lead. A draw makes the game longer, which helps the opponents too."""
    drawing: TurnForecast
    other: TurnForecast
    """For the expert bot's best other use of the turn."""
    turns_left: TurnsLeft
    """If I do as advised."""
    deals: int
    assumptions: tuple[str, ...]

    def __str__(self) -> str:
        rows = [("Draw tickets", *self.drawing._cells()), ("Do not draw", *self.other._cells())]
        headers = ["", ">Chance to finish every ticket", ">Final score"]
        lines = [
            f"{self._answer()} {self.turns_left}",
            text_table([*headers, ">Lead"] if self.lead_gain else headers, rows),
            _method([self.deals], self.assumptions),
        ]
        return wrapped_lines("\n".join(lines))

    def _answer(self) -> str:
        points = f"{_points(self.gain)}{_doubt(self.gain)}"
        if self.draw:
            return f"Yes, draw tickets now. A draw gains {points}."
        refusal = f"No, {self.other.move} instead."
        if self.gain.value > 0 and self.lead_gain:
            return (
                f"{refusal} A draw gains {_points(self.gain)}, but helps the opponents more: "
                f"it costs {_points(self.lead_gain)} of your lead{_doubt(self.lead_gain)}."
            )
        return f"{refusal} A draw loses {points}."


HEADERS = (">Chance to finish", ">Final score")


def cells(way: KeepForecast) -> tuple[str, str]:
    """What goes under HEADERS."""
    return _chance(way.finish) if way.keep else "", _roughly(way.score)


def numbered(keep: tuple[int, ...]) -> str:
    return " + ".join(str(i + 1) for i in keep) or "none"


def finishing(way: KeepForecast) -> str:
    them = "it" if len(way.keep) == 1 else "them all"
    return f"finish {them} in about {way.finish.value:.0%} of games"


def no_forecast(why: str) -> str:
    return f"This counts cars, not time or risk, since no games can be played out: {why}."


def checked_deals(deals: object) -> int | None:
    """None leaves it to the budget, and 0 plays no games."""
    if deals is None:
        return None
    count = whole_number(deals, "deals", 0, MOST_DEALS)
    return 2 if count == 1 else count  # An interval takes two.


def _roughly(points: Estimate) -> str:
    return f"{points.value:z.0f} ± {(points.high - points.low) / 2:.0f}"


def _points(gain: Estimate) -> str:
    return f"{abs(gain.value):.1f} ± {(gain.high - gain.low) / 2:.1f} points"


def _doubt(gain: Estimate) -> str:
    return ", which is too close to be sure" if gain.low < 0 < gain.high else ""


def _chance(share: Estimate) -> str:
    return f"{share.value:.0%} ({math.floor(100 * share.low)} to {math.ceil(100 * share.high)})"


def _method(deals: list[int], assumptions: tuple[str, ...]) -> str:
    games = " to ".join(f"{count:,}" for count in sorted({min(deals), max(deals)}))
    return (
        f"Estimates with 95% intervals, from {games} games played out for each; more deals "
        "would narrow them.\n"
        f"Assumed: {'; '.join(assumptions)}."
    )


# From games played out to the advice on a draw.

_MOST_FINALISTS = 3
_SHARE_GOING_ON = 1 / 3


def forecast_keeps(start: StandIn, keeps: Sequence[tuple[int, ...]], deals: int | None) -> Forecast:
    """Of equal ways to keep, the earliest is best."""
    actions = [KEEP + _mask(keep) for keep in keeps]
    games = Games(start, actions, seed=0)
    if deals is None:
        played, finalists = _race(games, actions)
    else:
        played, finalists = list(games.play(actions, range(deals)).T), list(range(len(keeps)))
    best, *others = _ranked(played, finalists)
    ways = [
        _keep_forecast(keep, endings, played[best])
        for keep, endings in zip(keeps, played, strict=True)
    ]
    return Forecast(
        options=tuple(ways),
        best=ways[best],
        runner_up=ways[others[0]] if others else None,
        gain=_gain(played[best], played[others[0]]) if others else None,
        turns_left=_turns_left(games.my_turns(played[best])),
        assumptions=games.assumptions,
    )


def forecast_draw(start: StandIn, deals: int | None, seed: int) -> DrawAdvice:
    game = Game._from_view(start.table.board, start.table.seats, 0, start.view)
    if not start.table.pile:
        raise FastTTRError("there are no tickets left to draw")
    if DRAW_TICKETS not in game.legal_actions():
        raise FastTTRError("no tickets are left to draw, if the opponents hold as many as usual")
    actions = [BEST_OTHER, DRAW_TICKETS]
    games = Games(start, actions, seed)
    if deals is None:
        other, drawing = games.play_within_budget(actions, 0).T
    else:
        other, drawing = games.play(actions, range(deals)).T
    gain = _gain(drawing, other)
    lead_gain = _gain(drawing, other, "lead") if start.has_all_routes else None
    pays = gain.value > 0 and (lead_gain is None or lead_gain.value > 0)
    return DrawAdvice(
        draw=pays,
        gain=gain,
        lead_gain=lead_gain,
        drawing=_turn_forecast(start, "draw tickets", drawing),
        other=_turn_forecast(start, _usual_move(start, game, other["action"]), other),
        turns_left=_turns_left(games.my_turns(drawing if pays else other)),
        deals=len(other),
        assumptions=games.assumptions,
    )


def _race(games: Games, actions: list[int]) -> tuple[list[Endings], list[int]]:
    """Each action's endings, and the finalists. Only the leaders of a round get further deals."""
    sizes = [len(actions)]
    while sizes[-1] > _MOST_FINALISTS:
        sizes.append(math.ceil(sizes[-1] * _SHARE_GOING_ON))
    played = list(games.play_within_budget(actions, 0, 1 / len(sizes)).T)
    leaders = list(range(len(actions)))
    for rounds_done, size in enumerate(sizes[1:], start=1):
        leaders = _ranked(played, leaders)[:size]
        first, share = len(played[leaders[0]]), 1 / (len(sizes) - rounds_done)
        more = games.play_within_budget([actions[i] for i in leaders], first, share)
        for i, endings in zip(leaders, more.T, strict=True):
            played[i] = np.concatenate([played[i], endings])
    return played, leaders


def _ranked(played: list[Endings], among: Iterable[int]) -> list[int]:
    return sorted(among, key=lambda i: (-played[i]["points"].sum(), i))


def _mask(keep: tuple[int, ...]) -> int:
    return sum(1 << place for place in keep)


def _keep_forecast(keep: tuple[int, ...], endings: Endings, best: Endings) -> KeepForecast:
    finished = endings["offer_done"] & _mask(keep) == _mask(keep)
    score = _mean(endings["points"])
    if len(endings) < len(best):
        # Its few deals may have been kind or harsh, so go by how far it fell behind on them.
        found = difference(_mean(best["points"]), _gain(best[: len(endings)], endings))
        score = Estimate(found.value, found.low, found.high)
    with_held = finished & (endings["held_failed"] == 0)
    return KeepForecast(keep, _share(finished), _share(with_held), score, len(endings))


def _turn_forecast(start: StandIn, move: str, endings: Endings) -> TurnForecast:
    finish = _share(endings["all_failed"] == 0)
    lead = _mean(endings["lead"]) if start.has_all_routes else None
    return TurnForecast(move, finish, _mean(endings["points"]), lead)


def _usual_move(start: StandIn, game: Game, actions: Ints) -> str:
    """It names only what I can do at the table, and no card or payment that was made up."""
    if start.table.cards is None:
        return "build or take cards"
    if np.mean(actions <= DRAW_BLIND) >= 0.5:
        return "take train cards"
    action = int(np.bincount(actions[actions > DRAW_BLIND]).argmax())
    return command(game.board, game._layout, game.view(), action)


def _mean(points: Ints) -> Estimate:
    return mean(Sums.of(points))


def _share(hits: Ints) -> Estimate:
    return grouped_share(ShareSums.of(hits, 1))


def _gain(one: Endings, other: Endings, field: str = "points") -> Estimate:
    return paired_difference(Sums.of(one[field] - other[field]))


def _turns_left(turns: Ints) -> TurnsLeft:
    return TurnsLeft(*np.quantile(turns, [0.5, 0.1, 0.9], method="nearest").tolist())
