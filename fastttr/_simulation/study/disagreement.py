"""Whether styles of play disagree about a ticket.

A strong style wins more with every ticket, so each ticket is measured against the same style's
average ticket, in log odds. Two styles' gaps are compared by Woolf's test. Bonferroni's correction
allows for all the tickets and pairs of styles, so chance alone names a ticket in at most one study
in twenty. Gaps that differ only in size are not reported: a large hand dilutes each of its tickets.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

FALSE_ALARMS = 0.05


class Record(NamedTuple):
    """How one style fared with one ticket."""

    wins: float
    games: int


class Dispute(NamedTuple):
    ticket: int
    better: int
    worse: int
    p_value: float


class _Gap(NamedTuple):
    log_odds: float
    variance: float


def disputes(records: Sequence[Sequence[Record]]) -> Iterator[Dispute]:
    """For each disputed ticket, its clearest pair of styles. `records` is [styles, tickets]."""
    gaps = [_gaps(row) for row in records]
    tests = math.comb(len(gaps), 2) * len(gaps[0])
    for ticket, column in enumerate(zip(*gaps, strict=True)):
        known = [(style, gap) for style, gap in enumerate(column) if gap is not None]
        found = [
            Dispute(ticket, better, worse, tests * _p_value(high, low))
            for (better, high), (worse, low) in permutations(known, 2)
            if high.log_odds > 0 > low.log_odds
        ]
        clearest = min(found, key=lambda dispute: dispute.p_value, default=None)
        if clearest and clearest.p_value < FALSE_ALARMS:
            yield clearest


def _gaps(row: Sequence[Record]) -> list[_Gap | None]:
    wins, games = sum(record.wins for record in row), sum(record.games for record in row)
    if wins in (0, games):
        return [None] * len(row)  # A style that always wins, or never, says nothing of tickets.
    return [_gap(record, wins / games) if record.games else None for record in row]


def _gap(record: Record, usual: float) -> _Gap:
    """The average's own error is left out: it shares this ticket's games, and so only cancels."""
    # One more game, imagined to go as the style's usually do, keeps the odds finite.
    wins, losses = record.wins + usual, record.games - record.wins + (1 - usual)
    return _Gap(math.log(wins / losses * (1 - usual) / usual), 1 / wins + 1 / losses)


def _p_value(one: _Gap, other: _Gap) -> float:
    deviations = abs(one.log_odds - other.log_odds) / math.sqrt(one.variance + other.variance)
    return math.erfc(deviations / math.sqrt(2))
