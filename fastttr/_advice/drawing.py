"""Whether to draw tickets now: the mean worth of the draws that may come, against not drawing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastttr._advice.deck import mixes, possible_draws, require_no_offer
from fastttr._advice.evidence import (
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
from fastttr._advice.forecasts import TurnsLeft, no_games, turns_left
from fastttr._advice.hand import affordable
from fastttr._advice.players import score_of
from fastttr._advice.storage import followed
from fastttr._advice.worth import Floats, Judge, Ways, Worth
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._board.cards import draw_terms
from fastttr._board.constants import FREE
from fastttr._game.actions import DRAW_TICKETS
from fastttr._game.setup import checked_seed
from fastttr._queries.telling import with_route, with_station
from fastttr._queries.view import View
from fastttr._simulation.intervals import Estimate

_DOUBT = 0.21
"""In mean tickets. A way that is this far behind the best counts 1/e as much."""
_WAYS_JUDGED = 768
"""In one answer. Work is counted and never timed, so a position always gets the same advice."""
_FEWEST_DRAWS = 4
_SHARE_FOR_A_MIX = 1 / 4


@dataclass(frozen=True)
class TurnForecast(Result):
    """What to expect after one use of this turn. All are estimates.

    Examples
    --------
    >>> ttr.Advisor(ttr.load_board("usa"), 2).should_draw().drawing.move
    'draw tickets'
    """

    move: str
    finish: Estimate
    """The chance that I complete every ticket that I then hold."""
    score: Estimate
    """My expected points at the end of the game, if I play on like `expert`."""
    lead: Estimate | None
    """The same, less the best opponent's. None if some routes of the table are not listed."""

    def __str__(self) -> str:
        return wrapped_lines(f"If you {self.move}: final score {self.score}.")

    def _cells(self) -> list[str]:
        return [percent(self.finish), f"{self.score.value:z.0f}"]


@dataclass(frozen=True)
class DrawAdvice(Result):
    """Whether to draw tickets now, by the model of `draw_values`. The figures are estimates.

    Examples
    --------
    >>> advice = ttr.Advisor(ttr.load_board("usa"), 2).should_draw()
    >>> advice.gain.low <= advice.gain.high, advice.deals
    (True, 0)
    """

    draw: bool
    """Whether drawing clearly raises my expected score, and probably my lead too."""
    close: bool
    """Whether neither move is clearly better. `draw` is then False."""
    gain: Estimate
    """The points that drawing gains over the other move."""
    lead_gain: Estimate | None
    """The same for my lead. A draw makes the game longer, which helps the opponents too."""
    played_gain: Estimate | None
    """As `gain`, in the games alone. None if none were played."""
    long_tickets: int | None
    """With two piles, how many tickets to take from the long one."""
    drawing: TurnForecast
    other: TurnForecast
    """For the best other use of the turn."""
    turns_left: TurnsLeft
    """If I do as advised."""
    deals: int
    """The games that were played out for each of the two, to check the model."""
    assumptions: tuple[str, ...]

    @property
    def reason(self) -> str:
        """The answer, and why, in a few sentences."""
        long = self.long_tickets
        draw = "A draw" if long is None else f"A draw with {counted(long, 'long ticket')}"
        draw = "A draw of short tickets" if long == 0 else draw
        why = f"{draw} {'gains' if self.gain.value > 0 else 'loses'} {points_text(self.gain)}"
        if self.lead_gain and self.gain.value > 0 >= self.lead_gain.value:
            cost = points_text(self.lead_gain)
            why += f", but helps the opponents more: it costs {cost} of your lead"
        elif self.lead_gain:
            why += f", and changes your lead by {points_text(self.lead_gain, signed=True)}"
        answer = "Yes, draw tickets now." if self.draw else f"No, {self.other.move} instead."
        sentences = ["It is a close call." if self.close else answer, f"{why}."]
        if self.played_gain:
            sentences.append(f"The games alone say {points_text(self.played_gain, signed=True)}.")
        return " ".join(sentences)

    def __str__(self) -> str:
        rows = [("Draw tickets", *self.drawing._cells()), ("Do not draw", *self.other._cells())]
        headers = ["", ">Chance to finish every ticket", ">Final score"]
        lines = [
            f"{self.reason} {self.turns_left}",
            text_table(headers, rows),
            method(self.deals, self.assumptions),
        ]
        return wrapped_lines("\n".join(lines))


class _Prospect(NamedTuple):
    """Means over the draws of one mix."""

    drawn: Ways
    undrawn: Ways
    luck: float
    """The standard error that comes of trying only some of the draws."""


def draw_advice(
    view: View, styles: Sequence[str] | None = None, deals: int | None = None, seed: int = 0
) -> DrawAdvice:
    """`seed` fixes the `deals` alone."""
    view = followed(view)  # So a game and its advisor get the same advice.
    require_no_offer(view)
    checked_seed(seed)
    if not view._in_pile:
        raise FastTTRError("there are no tickets left to draw")
    judge = Judge(view, styles)
    terms = draw_terms(view.board.rules, opening=False)
    # With two piles, part of the work goes into choosing the mix.
    ways = _WAYS_JUDGED * 2 // 3 if terms.is_mixed else _WAYS_JUDGED
    count = max(_FEWEST_DRAWS, ways >> terms.regular)
    mix = _best_mix(judge, mixes(view, terms, None), math.ceil(count * _SHARE_FOR_A_MIX))
    # Fresh draws, since the mix that won had luck on its side.
    drawn, undrawn, luck = _prospect(judge, *possible_draws(judge.view, *mix, count, seed=1))
    games, assumed = None, judge.assumed
    if deals and undrawn.turns_left:  # On my last turn, games have nothing to add.
        try:
            games = _play_both(view, judge.styles, deals, seed)
            assumed = games.assumed
        except FastTTRError as refusal:
            assumed += no_games(refusal)

    def gained(name: str) -> Estimate:
        gaps = games and games.outcomes[0][name] - games.outcomes[1][name]
        foretold = getattr(drawn, name) - getattr(undrawn, name)
        return points_estimate(foretold, math.hypot(judge.draw_error, luck), gaps)

    gain, lead_gain = gained("points"), gained("lead") if judge.knows_lead else None
    pays = gain.low > 0 and (lead_gain is None or lead_gain.value > judge.draw_error)
    loses = gain.high < 0 or (lead_gain is not None and lead_gain.high < 0)

    error, (after_draw, after_other) = judge.score_error, (None, None)
    if games:
        after_draw, after_other = games.outcomes
    score = points_estimate(float(undrawn.points), error, games and games.outcomes[1]["points"])
    lead = points_estimate(float(undrawn.lead), error, games and games.outcomes[1]["lead"])
    drawing = TurnForecast(
        "draw tickets",
        _finish(drawn, after_draw),
        _moved(score, gain),
        lead_gain and _moved(lead, lead_gain),
    )
    other = TurnForecast(
        "build or take cards", _finish(undrawn, after_other), score, lead_gain and lead
    )
    turns = float((drawn if pays else undrawn).turns_left)
    return DrawAdvice(
        draw=pays,
        close=not (pays or loses),
        gain=gain,
        lead_gain=lead_gain,
        played_gain=games and games_estimate(np.subtract(*(o["points"] for o in games.outcomes))),
        long_tickets=mix[1] if terms.is_mixed else None,
        drawing=drawing,
        other=other,
        turns_left=turns_left(turns, games and games.turns_left[0 if pays else 1]),
        deals=len(games.outcomes[0]) if games else 0,
        assumptions=(*assumed, styles_assumed(judge.styles)),
    )


def _best_mix(judge: Judge, choices: list[tuple[int, int]], count: int) -> tuple[int, int]:
    """The (short, long) sizes that do best on `count` draws each."""
    samples = {mix: possible_draws(judge.view, *mix, count, seed=0)[0] for mix in choices}
    size = max(draws.shape[1] for draws in samples.values())
    if not size:
        raise FastTTRError("there are no tickets left to draw, if the opponents hold their share")
    samples = {mix: draws for mix, draws in samples.items() if draws.shape[1] == size}
    if len(samples) == 1:
        return next(iter(samples))
    points = _by_draw(judge, np.vstack(list(samples.values())))[0].points
    ends = np.cumsum([len(draws) for draws in samples.values()])
    return list(samples)[int(np.argmax([part.mean() for part in np.split(points, ends[:-1])]))]


def _prospect(judge: Judge, draws: Ints, are_all: bool) -> _Prospect:
    drawn, worth = _by_draw(judge, draws)
    undrawn = worth.undrawn
    if judge.view.cards is not None and not undrawn.turns_left.any():
        undrawn = _with_last_move(judge.view, worth)
    luck = 0.0 if are_all else float(drawn.points.std(ddof=1)) / math.sqrt(len(draws))
    return _Prospect(_means(drawn), _means(undrawn), luck)


def _means(ways: Ways) -> Ways:
    return Ways(*(figures.mean() for figures in ways))


def _by_draw(judge: Judge, draws: Ints) -> tuple[Ways, Worth]:
    """What to expect after each draw, and the ways that this is a mean of."""
    fewest = judge.view.board.rules.later_keep
    worth = judge.worth(np.take_along_axis(draws, judge.shortlist(draws, fewest), axis=1), fewest)
    # The highest of several estimates is too high. So each way counts by how likely it is to be
    # the best one in truth.
    points = np.where(worth.is_sensible, worth.kept.points, -np.inf)
    shares = np.exp((points - points.max(axis=1, keepdims=True)) / (_DOUBT * judge.mean_ticket))
    shares /= shares.sum(axis=1, keepdims=True)

    def expected(figures: Floats) -> Floats:
        found: Floats = (shares * np.where(worth.is_sensible, figures, 0)).sum(axis=1)
        return found

    return Ways(*map(expected, worth.kept)), worth


def _with_last_move(view: View, worth: Worth) -> Ways:
    """On my last turn, the best claim or station that I can pay for needs no estimate."""
    me = view.seat
    moves = [with_route(view, payable.id, me) for payable in affordable(view)]
    now = score_of(view, me)
    wild = view.cards.get("locomotive", 0)
    pile = max((count for card, count in view.cards.items() if card != "locomotive"), default=0)
    can_pay = pile + wild >= view._station_price(me)
    if view._stations_left(me) and can_pay and now.tickets_completed < len(view.tickets):
        sites = np.flatnonzero(view._station_owners == FREE)
        moves += [with_station(view, view.board.cities[city], me) for city in sites]
    best = max([now, *(score_of(after, me) for after in moves)], key=lambda score: score.final)
    points, lead = (figures + best.final - now.final for figures in worth.wasted)
    finish = np.full_like(points, best.tickets_completed == len(view.tickets))
    return worth.undrawn._replace(points=points, lead=lead, finish_all=finish)


def _play_both(view: View, styles: tuple[str, ...], deals: int, seed: int) -> Games:
    from fastttr._bots.search.playout import BEST_OTHER

    return play_out(view, [DRAW_TICKETS, BEST_OTHER], styles, deals, seed)


def _finish(ways: Ways, outcomes: Ints | None) -> Estimate:
    hits = None if outcomes is None else outcomes["all_failed"] == 0
    return chance_estimate(round(float(ways.finish_all), 9), hits)


def _moved(points: Estimate, gain: Estimate) -> Estimate:
    return Estimate(points.value + gain.value, points.low + gain.value, points.high + gain.value)
