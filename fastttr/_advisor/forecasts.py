"""What came of playing a draw out: the results, and how they print."""

import math
from dataclasses import dataclass

from fastttr._base.results import Result, text_table
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._base.wrapping import wrapped_lines
from fastttr._simulation.intervals import Estimate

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
