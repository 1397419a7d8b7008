"""What came of playing a draw out: the results, and how they print."""

import math
from dataclasses import dataclass

from fastttr._advisor.draw_value import DrawValue
from fastttr._base.results import Result, text_table
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._base.wrapping import wrapped_lines
from fastttr._simulation.intervals import Estimate

_MOST_DEALS = 100_000


@dataclass(frozen=True)
class TurnsLeft(Result):
    """How many turns I probably have after this one.

    Examples
    --------
    >>> turns = ttr.Advisor(ttr.load_board("usa")).draw(deals=4).forecast.turns_left
    >>> 20 < turns.fewest <= turns.likely <= turns.most
    True
    """

    likely: int
    """The median."""
    fewest: int
    most: int
    """Eight games in ten lie between `fewest` and this."""

    def __str__(self) -> str:
        spread = "" if self.fewest == self.most else f" ({self.fewest} to {self.most})"
        return f"You probably have {counted(self.likely, 'more turn')}{spread}."


@dataclass(frozen=True)
class KeepForecast(Result):
    """How the games turned out after one way to keep. All are estimates, with 95% intervals.

    Examples
    --------
    >>> way = ttr.Advisor(ttr.load_board("usa")).offer([0], deals=4).forecast.best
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
    >>> offer = ttr.Advisor(ttr.load_board("usa")).draw(deals=4)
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
        best, sentences = self.best, []
        if best.keep:
            them = "it" if len(best.keep) == 1 else "them all"
            sentences.append(f"You finish {them} in about {best.finish.value:.0%} of games.")
        if self.runner_up and self.gain:
            doubt = "" if self.gain.low > 0 else ", which is too close to be sure"
            other = numbered(self.runner_up.keep)
            sentences.append(f"That is {roughly(self.gain, 1)} points better than {other}{doubt}.")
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
    >>> ttr.Advisor(ttr.load_board("usa")).should_draw(deals=4).drawing.move
    'draw tickets'
    """

    move: str
    finish: Estimate
    """The chance that I complete every ticket that I hold at the end."""
    score: Estimate
    """My expected points at the end of the game."""
    lead: Estimate
    """The same, less the best opponent's."""

    def __str__(self) -> str:
        return wrapped_lines(f"If you {self.move}: final score {self.score}, lead {self.lead}.")


@dataclass(frozen=True)
class DrawAdvice(Result):
    """Whether to draw tickets now. If no games could be played out, only `by_cars` is known.

    Examples
    --------
    >>> advice = ttr.Advisor(ttr.load_board("usa")).should_draw(deals=4)
    >>> advice.draw == (advice.gain.value > 0), advice.deals
    (True, 4)
    """

    by_cars: DrawValue
    """What a draw would gain with all the time that it needs, and with nobody in the way."""
    draw: bool | None = None
    gain: Estimate | None = None
    """The points that drawing gains over the other move, on the same deals."""
    drawing: TurnForecast | None = None
    other: TurnForecast | None = None
    """For the expert bot's best other use of the turn."""
    turns_left: TurnsLeft | None = None
    """If I do as advised."""
    deals: int = 0
    assumptions: tuple[str, ...] = ()
    why_no_forecast: str | None = None

    def __str__(self) -> str:
        if not (self.gain and self.drawing and self.other):
            why = [no_forecast(self.why_no_forecast)] if self.why_no_forecast else []
            return wrapped_lines("\n".join([str(self.by_cars), *why]))
        answer = "Yes, draw tickets now." if self.draw else f"No, {self.other.move} instead."
        doubt = ", which is too close to be sure" if self.gain.low <= 0 <= self.gain.high else ""
        amount = roughly(self.gain, 1).removeprefix("-")
        change = f"A draw {'gains' if self.draw else 'loses'} {amount} points{doubt}."
        rows = [
            (way.move[0].upper() + way.move[1:], _chance(way.finish), *map(roughly, figures))
            for way in (self.drawing, self.other)
            for figures in [(way.score, way.lead)]
        ]
        lines = [
            f"{answer} {change} {self.turns_left}",
            text_table(("Move", ">Finish every ticket", ">Final score", ">Lead"), rows),
            f"With time enough and no blocking, a draw's tickets would be worth about "
            f"{self.by_cars.points:.0f} points, for {self.by_cars.extra_cars:.0f} more cars.",
            _method([self.deals], self.assumptions),
        ]
        return wrapped_lines("\n".join(lines))


HEADERS = (">Chance to finish", ">Final score")


def cells(way: KeepForecast) -> tuple[str, str]:
    """What goes under HEADERS."""
    return _chance(way.finish) if way.keep else "", roughly(way.score)


def numbered(keep: tuple[int, ...]) -> str:
    return " + ".join(str(i + 1) for i in keep) or "none"


def roughly(points: Estimate, digits: int = 0) -> str:
    return f"{points.value:z.{digits}f} ± {(points.high - points.low) / 2:.{digits}f}"


def no_forecast(why: str) -> str:
    return f"This counts cars, not time or risk, since no games can be played out: {why}."


def checked_deals(deals: object) -> int | None:
    """An interval takes two deals at least."""
    if deals is None:
        return None
    count = whole_number(deals, "deals", 0, _MOST_DEALS)
    return max(count, 2) if count else 0


def _chance(share: Estimate) -> str:
    return f"{share.value:.0%} ({math.floor(100 * share.low)} to {math.ceil(100 * share.high)})"


def _method(deals: list[int], assumptions: tuple[str, ...]) -> str:
    games = " to ".join(f"{count:,}" for count in sorted({min(deals), max(deals)}))
    return (
        f"Estimates with 95% intervals, from {games} games played out for each.\n"
        f"Assumed: {'; '.join(assumptions)}."
    )
