"""What to expect of each way to keep the open draw, and which is best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastttr._advice.evidence import (
    MODEL_GAMES,
    Games,
    chance_estimate,
    games_estimate,
    method,
    percent,
    play_out,
    points_estimate,
    points_text,
    styles_assumed,
)
from fastttr._advice.worth import Judge, Ways
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import whole_number
from fastttr._game.actions import KEEP
from fastttr._queries.view import View
from fastttr._simulation.intervals import Estimate

MOST_DEALS = 100_000
_CLOSE = 0.43
"""A normal error passes this share of its 95% margin one time in five."""
_BLOCKERS = ("expert",)
_MUCH_LESS = 0.08
"""A chance that blocking lowers by this much is shown as well."""
_TURNS_SPREAD = 0.6
"""Times the root of the turns left: how far from the estimate eight games in ten stay."""


@dataclass(frozen=True)
class TurnsLeft(Result):
    """How many turns I probably have after this one.

    Examples
    --------
    >>> turns = ttr.Advisor(ttr.load_board("usa"), 2).draw().forecast.turns_left
    >>> 20 < turns.fewest <= turns.likely <= turns.most
    True
    """

    likely: int
    fewest: int
    most: int
    """About eight games in ten lie between `fewest` and this."""

    def __str__(self) -> str:
        if self.most == 0:
            return "You have no further turn."
        spread = "" if self.fewest == self.most else f" ({self.fewest} to {self.most})"
        return f"You probably have {counted(self.likely, 'more turn')}{spread}."


def turns_left(foretold: float, played: Ints | None) -> TurnsLeft:
    if played is not None and len(played) >= MODEL_GAMES:
        return TurnsLeft(*map(int, np.quantile(played, [0.5, 0.1, 0.9], method="nearest")))
    spread = _TURNS_SPREAD * foretold**0.5
    fewest = max(min(1, foretold), foretold - spread)
    return TurnsLeft(round(foretold), round(fewest), round(foretold + spread))


@dataclass(frozen=True)
class KeepForecast(Result):
    """What to expect of one way to keep. All are estimates, with intervals.

    Examples
    --------
    >>> way = ttr.Advisor(ttr.load_board("usa"), 2).offer([0]).forecast.best
    >>> way.keep, way.deals, way.finish.low <= way.finish.value <= way.finish.high
    ((0,), 0, True)
    """

    keep: tuple[int, ...]
    """Indices into the offer's tickets."""
    finish: Estimate
    """The chance that I complete all of these. It is 0 or 1 only if that is certain."""
    finish_with_held: Estimate
    """The chance that I complete these, and all that I held before too."""
    finish_against_blockers: Estimate
    """As `finish`, by the model alone, if every opponent plays like `expert`, which blocks."""
    score: Estimate
    """My expected points at the end of the game."""
    lead: Estimate | None
    """The same, less the best opponent's. None if some routes of the table are not listed."""
    deals: int
    """The games that were played out to check the model."""

    def __str__(self) -> str:
        return wrapped_lines(
            f"Keep {numbered(self.keep)}: chance to finish {self.finish}, final score {self.score}."
        )

    @property
    def _fears_blockers(self) -> bool:
        return self.finish.value - self.finish_against_blockers.value >= _MUCH_LESS


@dataclass(frozen=True)
class Forecast(Result):
    """What to expect of every way to keep some of a draw, by the model of `draw_values`.

    The intervals are twice the model's usual error against bots. Some positions lie outside them,
    and people play differently.

    Examples
    --------
    >>> offer = ttr.Advisor(ttr.load_board("usa"), 2).draw()
    >>> len(offer.forecast.options), offer.forecast.best.keep == offer.best.keep
    (4, True)
    """

    options: tuple[KeepForecast, ...]
    """In the order of the offer's. With over 12 open tickets in all, only the likely ones."""
    best: KeepForecast
    """The one with the highest score by the model, unless games show another to be better."""
    runner_up: KeepForecast | None
    gain: Estimate | None
    """The points by which `best` beats `runner_up`."""
    played_gain: Estimate | None
    """The same in the games alone. None if none were played."""
    turns_left: TurnsLeft
    """If I keep the best."""
    assumptions: tuple[str, ...]

    _DERIVED = ("close",)

    @property
    def close(self) -> bool:
        """Whether `runner_up` has one chance in five, or more, of being as good as `best`."""
        gain = self.gain
        return gain is not None and gain.value <= _CLOSE * (gain.high - gain.value)

    @property
    def verdict(self) -> str:
        """What to expect of the best way to keep, in a few sentences."""
        sentences = [f"You {finishing(self.best)}."] if self.best.keep else []
        if self.runner_up and self.gain:
            other = f"keeping {numbered(self.runner_up.keep)}"
            if self.close:
                gain = points_text(self.gain, signed=True)
                sentences.append(f"It is a close call: {other} is about as good ({gain}).")
            elif self.gain.low <= 0:
                gain = points_text(self.gain, signed=True)
                sentences.append(f"That is probably better than {other} ({gain}).")
            else:
                sentences.append(f"That scores {points_text(self.gain)} more than {other}.")
        if self.played_gain:
            sentences.append(f"The games alone say {points_text(self.played_gain, signed=True)}.")
        return " ".join([*sentences, str(self.turns_left)])

    @property
    def method(self) -> str:
        """How the estimates were made, and what they assume."""
        return method(self.best.deals, self.assumptions)

    def _columns(self) -> dict[str, list[str]]:
        ways, columns = self.options, {}
        columns[">Chance to finish"] = [percent(way.finish) if way.keep else "" for way in ways]
        if any(way._fears_blockers for way in ways):
            blocked = [percent(way.finish_against_blockers) if way.keep else "" for way in ways]
            columns[">Vs blockers"] = blocked
        return columns | {">Final score": [f"{way.score.value:z.0f}" for way in ways]}

    def __str__(self) -> str:
        columns = {"Keep": [numbered(way.keep) for way in self.options]} | self._columns()
        table = text_table(list(columns), list(zip(*columns.values(), strict=True)))
        answer = f"Keep {numbered(self.best.keep)}. {self.verdict}"
        return wrapped_lines("\n".join([answer, table, self.method]))


def numbered(keep: tuple[int, ...]) -> str:
    return " + ".join(str(i + 1) for i in keep) or "none"


def finishing(way: KeepForecast) -> str:
    """To follow the word "you"."""
    them = "it" if len(way.keep) == 1 else "them all"
    if way.finish.low == way.finish.high:
        return f"have finished {them} already" if way.finish.value else f"cannot finish {them}"
    usual = f"finish {them} in about {percent(way.finish)} of games"
    if way._fears_blockers:
        return f"{usual}, or {percent(way.finish_against_blockers)} against opponents who block"
    return usual


def no_forecast(why: str) -> str:
    return f"This counts cars, not time or risk, since {why}."


def no_games(error: FastTTRError) -> tuple[str, ...]:
    return (f"the model is right, as no games can be played out: {error}",)


def checked_deals(deals: object) -> int | None:
    if deals is None:
        return None
    count = whole_number(deals, "deals", 0, MOST_DEALS)
    return 2 if count == 1 else count  # An interval takes two.


def forecast_keeps(
    view: View, keeps: Sequence[tuple[int, ...]], styles: Sequence[str] | None, deals: int | None
) -> Forecast:
    """Of equal ways to keep, the earliest is best."""
    judge = Judge(view, styles)
    draw = np.array([judge.reach.drawn], np.int64)
    places, assumed = judge.shortlist(draw, view.keep_at_least)[0].tolist(), judge.assumed
    listed = [keep for keep in keeps if {*keep} <= {*places}]
    if not listed:  # The limit on long tickets forbids them all.
        places, listed = list(range(draw.shape[1])), list(keeps)
    keeps, draw = listed, draw[:, places]
    numbers = np.array([sum(1 << places.index(place) for place in keep) for keep in keeps])
    masks = [sum(1 << place for place in keep) for keep in keeps]
    worth = judge.worth(draw, view.keep_at_least)
    ways = Ways(*(figures[0, numbers] for figures in worth.kept))
    in_doubt, is_sensible = worth.in_doubt[0, numbers], worth.is_sensible[0, numbers]
    games = None
    if deals:
        try:
            games = play_out(view, [KEEP + mask for mask in masks], judge.styles, deals, seed=0)
            assumed = games.assumed
        except FastTTRError as refusal:
            assumed += no_games(refusal)

    if len(places) < len(view.offer):
        assumed += (f"with so many tickets, only {numbered(tuple(places))} are worth weighing",)

    def gaps(one: int, other: int) -> Ints | None:
        return games and games.outcomes[one]["points"] - games.outcomes[other]["points"]

    def gain(one: int, other: int) -> Estimate:
        error = judge.keep_error * (in_doubt[one] != in_doubt[other])
        return points_estimate(ways.points[one] - ways.points[other], error, gaps(one, other))

    first = int(ways.points.argmax())
    gains = [gain(way, first) for way in range(len(keeps))]
    # Games overrule the model only where the two together leave no doubt.
    better = [way for way, found in enumerate(gains) if is_sensible[way] and found.low > 0]
    best = max(better, key=lambda way: gains[way].value, default=first)
    others = (way for way in range(len(keeps)) if way != best)
    second = max(others, key=lambda way: gains[way].value, default=None)

    error = judge.score_error
    score = points_estimate(ways.points[first], error, games and games.outcomes[first]["points"])
    blocked = judge.foretold(draw, _BLOCKERS).finish[0, numbers]
    # Blockers never help, and they change nothing that is certain.
    blocked = np.where(ways.finish == 1, 1.0, np.minimum(blocked, ways.finish))

    def forecast(way: int) -> KeepForecast:
        finished, with_held, leads = _results(games, way, masks[way])
        more = gains[way].value
        return KeepForecast(
            keeps[way],
            chance_estimate(ways.finish[way], finished),
            chance_estimate(ways.finish_all[way], with_held),
            chance_estimate(blocked[way]),
            Estimate(score.value + more, score.low + more, score.high + more),
            points_estimate(ways.lead[way], error, leads) if judge.knows_lead else None,
            0 if finished is None else len(finished),
        )

    options = tuple(map(forecast, range(len(keeps))))
    played = None if second is None else gaps(best, second)
    return Forecast(
        options=options,
        best=options[best],
        runner_up=None if second is None else options[second],
        gain=None if second is None else gain(best, second),
        played_gain=None if played is None else games_estimate(played),
        turns_left=turns_left(float(ways.turns_left[best]), games and games.turns_left[best]),
        assumptions=(*assumed, styles_assumed(judge.styles)),
    )


def _results(games: Games | None, way: int, kept: int) -> tuple[Ints | None, ...]:
    """In each game: whether the kept tickets were done, the held ones too, and my lead."""
    if games is None:
        return None, None, None
    outcomes = games.outcomes[way]
    finished = outcomes["offer_done"] & kept == kept
    return finished, finished & (outcomes["held_failed"] == 0), outcomes["lead"]
