"""Playing a draw out many times, and what came of it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fastttr._advice.guesses import Start
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import whole_number
from fastttr._bots.search.playout import BEST_OTHER, OUTCOME, WISE_DRAW, Outcomes, Playout, race
from fastttr._bots.search.rollouts import PLANNER
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, KEEP
from fastttr._game.game import Game
from fastttr._game.names import command
from fastttr._game.setup import checked_seed
from fastttr._rules.scoring import QUICKLY
from fastttr._simulation.intervals import (
    Estimate,
    ShareSums,
    Sums,
    difference,
    grouped_share,
    mean,
    paired_difference,
)
from fastttr._values.model import STYLES

MOST_DEALS = 100_000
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
_MOST_FINALISTS = 3
_SHARE_GOING_ON = 1 / 3
HEADERS = (">Chance to finish", ">Final score")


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


# From games played out to the advice on a draw. Work is counted, never timed, so it is repeatable.


def forecast_keeps(start: Start, keeps: Sequence[tuple[int, ...]], deals: int | None) -> Forecast:
    """Of equal ways to keep, the earliest is best."""
    actions = [KEEP + _mask(keep) for keep in keeps]
    playout, budget = _playout_for(start, actions, seed=0)
    played, (best, *others) = _race_keeps(playout, actions, budget, deals)
    ways = {
        action: _keep_forecast(keep, played[action], played[best])
        for keep, action in zip(keeps, actions, strict=True)
    }
    return Forecast(
        options=tuple(ways.values()),
        best=ways[best],
        runner_up=ways[others[0]] if others else None,
        gain=_gain(played[best], played[others[0]]) if others else None,
        turns_left=_turns_left(playout.game, played[best]),
        assumptions=_assumptions(start, playout, played.values()),
    )


def forecast_draw(start: Start, deals: int | None, seed: int) -> DrawAdvice:
    game = start.game
    if not start.view._in_pile:
        raise FastTTRError("there are no tickets left to draw")
    if DRAW_TICKETS not in game.legal_actions():
        raise FastTTRError("no tickets are left to draw, if the opponents hold as many as usual")
    actions = [BEST_OTHER, WISE_DRAW]
    playout, budget = _playout_for(start, actions, seed)
    if deals is None:
        other, drawing = _play_within(playout, actions, 0, budget).T
    else:
        other, drawing = playout.play(actions, range(deals), QUICKLY).T
    gain = _gain(drawing, other)
    lead_gain = _gain(drawing, other, "lead") if start.view._has_all_routes else None
    pays = gain.value > 0 and (lead_gain is None or lead_gain.value > 0)
    return DrawAdvice(
        draw=pays,
        gain=gain,
        lead_gain=lead_gain,
        drawing=_turn_forecast(start, "draw tickets", drawing),
        other=_turn_forecast(start, _usual_move(start, other["action"]), other),
        turns_left=_turns_left(game, drawing if pays else other),
        deals=len(other),
        assumptions=_assumptions(start, playout, (other, drawing)),
    )


def _playout_for(start: Start, actions: list[int], seed: int) -> tuple[Playout, int]:
    """With the budget that is left. Opponents may be experts if the game is short enough."""
    against = partial(
        Playout,
        start.game,
        seed=checked_seed(seed),
        my_style=PLANNER,  # The expert in my seat takes longer, and advises no better.
        any_hand=start.view.cards is None,
        any_row=start.view.face_up is None,
    )
    quick = against(_QUICK_STYLES)
    work = _work_of(quick, quick.play(actions[-1:], range(_TRIAL_DEALS), QUICKLY))
    expert_deal = _EXPERT_SLOWDOWN * len(actions) * work / _TRIAL_DEALS
    has_time = _DEALS_WORTH_EXPERTS * expert_deal <= _BUDGET
    return against(STYLES) if has_time else quick, _BUDGET - work


def _play_within(playout: Playout, actions: list[int], first: int, budget: float) -> Outcomes:
    """Play the deals from number `first`, until the budget is spent."""
    outcomes = playout.play(actions, range(first, first + _FEWEST_DEALS), QUICKLY)
    while True:
        done = len(outcomes)
        affordable = int(done * budget / _work_of(playout, outcomes))
        # The first deals may have been short ones, so their number no more than doubles.
        wanted = min(affordable, 2 * done, _MOST_DEALS)
        if wanted <= done:
            return outcomes
        more = playout.play(actions, range(first + done, first + wanted), QUICKLY)
        outcomes = np.vstack([outcomes, more])


def _work_of(playout: Playout, outcomes: Outcomes) -> int:
    playing = playout.game.players * (outcomes["steps"] + _STEPS_PER_GAME)
    return int((playing + _WORK_OF_GIVING_UP * outcomes["all_failed"] ** 2).sum())


def _race_keeps(
    playout: Playout, actions: list[int], budget: int, deals: int | None
) -> tuple[dict[int, Outcomes], list[int]]:
    """Each action's outcomes, and the finalists. Without `deals`, only leaders get further ones."""
    sizes = [len(actions)]
    while deals is None and sizes[-1] > _MOST_FINALISTS:
        sizes.append(math.ceil(sizes[-1] * _SHARE_GOING_ON))
    played = {action: np.zeros(0, OUTCOME) for action in actions}

    def points(leaders: list[int], rounds_done: int) -> dict[int, float]:
        if deals is None:
            left = budget - sum(_work_of(playout, outcomes) for outcomes in played.values())
            first = len(played[leaders[0]])
            more = _play_within(playout, leaders, first, left / (len(sizes) - rounds_done))
        else:
            more = playout.play(leaders, range(deals), QUICKLY)
        for action, outcomes in zip(leaders, more.T, strict=True):
            played[action] = np.concatenate([played[action], outcomes])
        return {action: played[action]["points"].sum() for action in actions if action in leaders}

    return played, race(actions, [*sizes[1:], sizes[-1]], points)


def _assumptions(start: Start, playout: Playout, played: Iterable[Outcomes]) -> tuple[str, ...]:
    theirs = f"{', '.join(playout.styles[:-1])} or {playout.styles[-1]}"
    styles = f"you play on like the planner bot, and each opponent like {theirs}"
    is_exact = all(outcomes["is_exact"].all() for outcomes in played)
    return (*start.assumed, styles, *([] if is_exact else [_ROUGH_SCORES]))


def _mask(keep: tuple[int, ...]) -> int:
    return sum(1 << place for place in keep)


def _keep_forecast(keep: tuple[int, ...], outcomes: Outcomes, best: Outcomes) -> KeepForecast:
    finished = outcomes["offer_done"] & _mask(keep) == _mask(keep)
    score = _mean(outcomes["points"])
    if len(outcomes) < len(best):
        # Its few deals may have been kind or harsh, so go by how far it fell behind on them.
        found = difference(_mean(best["points"]), _gain(best[: len(outcomes)], outcomes))
        score = Estimate(found.value, found.low, found.high)
    with_held = finished & (outcomes["held_failed"] == 0)
    return KeepForecast(keep, _share(finished), _share(with_held), score, len(outcomes))


def _turn_forecast(start: Start, move: str, outcomes: Outcomes) -> TurnForecast:
    finish = _share(outcomes["all_failed"] == 0)
    lead = _mean(outcomes["lead"]) if start.view._has_all_routes else None
    return TurnForecast(move, finish, _mean(outcomes["points"]), lead)


def _usual_move(start: Start, actions: Ints) -> str:
    """It names only what I can do at the table, and no card or payment that was made up."""
    if start.view.cards is None:
        return "build or take cards"
    if np.mean(actions <= DRAW_BLIND) >= 0.5:
        return "take train cards"
    action = int(np.bincount(actions[actions > DRAW_BLIND]).argmax())
    return command(start.game.board, start.game._layout, start.game.view(), action)


def _mean(points: Ints) -> Estimate:
    return mean(Sums.of(points))


def _share(hits: Ints) -> Estimate:
    return grouped_share(ShareSums.of(hits, 1))


def _gain(one: Outcomes, other: Outcomes, field: str = "points") -> Estimate:
    return paired_difference(Sums.of(one[field] - other[field]))


def _turns_left(game: Game, outcomes: Outcomes) -> TurnsLeft:
    """How many turns I had after the present one."""
    before_my_next = game.current_player if game.phase == "opening" else game.players
    turns = np.ceil((outcomes["turns"] - before_my_next) / game.players).astype(np.int64)
    return TurnsLeft(*np.quantile(turns, [0.5, 0.1, 0.9], method="nearest").tolist())
