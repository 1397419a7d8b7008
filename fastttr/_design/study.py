"""`study`, and its result."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted, wrapped
from fastttr._board.board import Board
from fastttr._board.pieces import Ticket
from fastttr._bots.catalog import BotLike
from fastttr._design import tables
from fastttr._design.counts import (
    Setup,
    StudyTally,
    bonus_names,
    colors_of,
    tournament_of,
)
from fastttr._design.tables import Table, name_of
from fastttr._rendering.picture import Picture, render
from fastttr._simulation.chunks import Progress, Workers
from fastttr._simulation.intervals import (
    MARGIN_NOTE,
    Estimate,
    ShareSums,
    brief,
    difference,
    grouped_share,
)
from fastttr._simulation.match import WIN
from fastttr._simulation.tournament import Performance

SHOWN_ROWS = 10
_HEAT_TITLES = {"claimed": "claimed", "claimed_by_winner": "claimed by the winner"}
_PERCENTILES = (5, 25, 50, 75, 95)
_HOLDER_WINS = ("ticket_styles", "holder_win_rate")
_FALSE_ALARMS = 0.05


@dataclass(frozen=True, repr=False)
class Study(Result):
    """What happened on a board over many games. Every estimate has a 95% interval.

    Attributes
    ----------
    overall : Table of OverallRow
        It has a single row.
    tickets, routes : Table of TicketRow, of RouteRow
        In the order of their ids.
    colors : Table of ColorRow
        A row for each colour that the board's routes or cards have.
    chokepoints : Table of ChokepointRow
        The worst first: by tickets cut off, and then by cars lost.
    seats : Table of Performance
        Its columns are `seat`, `win_rate`, `advantage` and `score`.
    scores : Table of ScoreRow
        A row for each score that occurred, from the lowest.
    bonuses : Table of BonusRow
        A row for each bonus that the board has.
    styles : Table of Performance
        Its columns are `style`, `win_rate`, `score`, `tickets_held`, `completed` and
        `holder_win_rate`. This table and the next two are empty if all the bots are the same.
    ticket_styles : Table of TicketStyleRow
        A row for each ticket and style.
    disagreements : Table of DisagreementRow
        The clearest first.
    bots, versions : tuple
        One for each seat, or else the styles of the field.
    is_field : bool
        Whether the seats were filled from `bots` in every mix.
    board : str
    games, seed : int

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> len(study.tickets), len(study.routes), len(study.seats)
    (30, 100, 2)
    """

    board: str
    bots: tuple[str, ...]
    versions: tuple[int | None, ...]
    games: int
    seed: int
    overall: Table[tables.OverallRow]
    tickets: Table[tables.TicketRow]
    routes: Table[tables.RouteRow]
    colors: Table[tables.ColorRow]
    chokepoints: Table[tables.ChokepointRow]
    seats: Table[Performance[Estimate]]
    scores: Table[tables.ScoreRow]
    bonuses: Table[tables.BonusRow]
    styles: Table[Performance[Estimate | None]]
    ticket_styles: Table[tables.TicketStyleRow]
    disagreements: Table[tables.DisagreementRow]
    is_field: bool
    _board: Board = field(repr=False)

    def heat_map(self, measure: str = "claimed", title: str | None = None) -> Picture:
        """The board, with each route shaded by the percentage of games in which it is claimed.

        Parameters
        ----------
        measure : "claimed" or "claimed_by_winner"
            Any other raises `FastTTRError`.
        title : str, optional
            By default, it says what is shown.
        """
        what = heat_title(measure)
        heat = [100 * getattr(route, measure).value for route in self.routes]
        if title is None:
            title = f"{self.board}: % of {counted(self.games, 'game')} in which a route is {what}"
        return render(self._board, heat=heat, title=title)

    def __str__(self) -> str:
        busiest = sorted(self.routes, key=lambda route: -route.claimed.value)
        tickets = sorted(self.tickets, key=_holder_wins, reverse=True)
        worst = self.chokepoints._with(self.chokepoints.rows[:SHOWN_ROWS])
        percentiles = ", ".join(f"{p}%: {self._percentile(p)}" for p in _PERCENTILES)
        findings = self._seat_finding(), self._ticket_finding(), *self._style_findings("Styles")
        sections = (
            "\n".join(wrapped(line, hanging="  ") for line in findings),
            wrapped(f"{counted(self.games, 'game')} on {self.board}, {seed_and_bots(self)}"),
            str(self.seats),
            str(self.styles) if self.styles else "",
            f"{self.overall}\n{wrapped(f'Percentiles of the scores: {percentiles}.')}",
            str(self.bonuses) if self.bonuses else "",
            self.tickets._with(tickets)._parts()[0] if tickets else "",
            disagreement_section(self.disagreements),
            str(self.colors),
            f"The routes most often claimed\n{self.routes._with(busiest[:SHOWN_ROWS])}",
            f"The worst chokepoints\n{worst._parts()[0]}",
        )
        return "\n\n".join(filter(None, sections))

    def _seat_finding(self) -> str:
        seat = max(self.seats, key=lambda row: row.win_rate.value)
        equal_share = f"an equal share of {1 / len(self.seats):.1%}"
        if seat.win_rate.low <= 1 / len(self.seats):
            return f"Seats: none clearly wins more than {equal_share}."
        return f"Seats: the {name_of(seat)} wins {brief(seat.win_rate)}, against {equal_share}."

    def _ticket_finding(self) -> str:
        """It goes by the ends of the intervals, or a ticket that is seldom kept would lead."""
        rates = [(row.holder_win_rate, name_of(row)) for row in self.tickets if row.holder_win_rate]
        if rates:
            most, best = max(rates, key=lambda pair: pair[0].low)
            least, worst = min(rates, key=lambda pair: pair[0].high)
            if most.low > least.high:
                return (
                    f"Tickets: the holder of {best} wins {brief(most)}, "
                    f"and that of {worst} only {brief(least)}."
                )
        return "Tickets: no holder clearly wins more than another."

    def _style_findings(self, title: str) -> Iterator[str]:
        if self.disagreements:
            row = self.disagreements[0]
            yield (
                f"{title}: they disagree about {counted(len(self.disagreements), 'ticket')}. "
                f"The clearest is {name_of(row)}, which suits {row.better_for} better than "
                f"{row.worse_for}."
            )
        elif self.styles:
            yield f"{title}: these games show no clear disagreement about any ticket."

    def __repr__(self) -> str:
        return f"<Study of {counted(self.games, 'game')} on {self.board}: {', '.join(self.bots)}>"

    def _percentile(self, percent: int) -> int:
        left = percent * self.games * len(self.seats)
        return next(row.score for row in self.scores if (left := left - 100 * row.players) <= 0)


def study(
    board: Board,
    bots: Sequence[BotLike] | None = None,
    games: int = 10_000,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    progress: Progress | None = None,
    styles: Sequence[BotLike] | None = None,
    players: int | None = None,
) -> Study:
    """Play whole games, and count what happens to each ticket, route, colour, seat and bonus.

    The result does not depend on `threads` or `executor`, nor the memory on `games`.

    Parameters
    ----------
    bots : sequence, optional
        One for each seat. Bots that differ take every seat in turn. By default a field of styles
        plays, in every mix, and the result says which tickets they disagree about.
    styles : sequence, optional
        In place of `bots`, the field: up to 16 bots. The default is "expert", "planner", "hoarder"
        and "long-haul".
    players : int, optional
        The seats that the field fills. The default is 2.
    board, games, seed, threads, executor, progress
        As for `simulate`.

    Returns
    -------
    Study
        Its `tickets` and `routes` have a row for each id.

    Raises
    ------
    FastTTRError, BotError
        As for `simulate`.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> study.routes[0].claimed.low <= study.routes[0].claimed.value
    True
    """
    workers = Workers(threads, executor, progress)
    setup = Setup.of(tournament_of(board, bots, styles, players, seed), games)
    return study_of(setup, setup.tournament.run(workers, setup.tally, setup.games))


def study_of(setup: Setup, tally: StudyTally) -> Study:
    tournament, board = setup.tournament, setup.board
    styles = tally.performances("styles", setup.styles) if len(setup.styles) > 1 else []
    ticket_styles = list(_ticket_styles(board, styles, tally))
    rows: dict[str, Iterable[Any]] = {
        "overall": [tables.OverallRow(**tally.estimates("overall", 0))],
        "tickets": _tickets(board, tally),
        "routes": _routes(board, tally),
        "colors": _colors(board, tally),
        "chokepoints": sorted(
            _chokepoints(setup, tally), key=lambda row: (-row.tickets_cut_off, -row.cars_lost.value)
        ),
        "seats": _seats(tournament.players, tally),
        "scores": _scores(tournament.players, tally),
        "bonuses": _bonuses(board, tally),
        "styles": styles,
        "ticket_styles": ticket_styles,
        "disagreements": sorted(
            _disagreements(ticket_styles, len(styles), tally), key=lambda row: row.p_value
        ),
    }
    return Study(
        board.name,
        tuple(bot.name for bot in tournament.bots),
        tuple(bot.version for bot in tournament.bots),
        setup.games,
        tournament.seed,
        **{name: Table(name, tuple(found)) for name, found in rows.items()},
        is_field=not tournament.tables,
        _board=board,
    )


def seed_and_bots(result: Study) -> str:
    return f"seed {result.seed}: {who_played(result)}. {MARGIN_NOTE}"


def who_played(result: Study) -> str:
    names = ", ".join(result.bots)
    return f"{len(result.seats)} players from a field of {names}" if result.is_field else names


def disagreement_section(table: Table[tables.DisagreementRow]) -> str:
    if not table:
        return ""
    title = "Where styles disagree. Edge: wins with the ticket, less wins with an average one"
    return f"{title}\n{table._with(table.rows[:SHOWN_ROWS])}"


def _holder_wins(ticket: tables.TicketRow) -> float:
    """A ticket that nobody kept comes below all others."""
    return ticket.holder_win_rate.value if ticket.holder_win_rate else -1.0


def heat_title(measure: Any) -> str:
    if not isinstance(measure, str) or measure not in _HEAT_TITLES:
        raise FastTTRError(f"a heat map shows {' or '.join(_HEAT_TITLES)}, not {quoted(measure)}")
    return _HEAT_TITLES[measure]


def _face(ticket: Ticket) -> dict[str, Any]:
    """The fields that every row about a ticket has."""
    face = {"city_a": ticket.city_a, "city_b": ticket.city_b, "points": ticket.points}
    return face | {"choices": ticket.choices if len(ticket.choices) > 1 else ()}


def _tickets(board: Board, tally: StudyTally) -> Iterator[tables.TicketRow]:
    for i, ticket in enumerate(board.tickets):
        yield tables.TicketRow(i, **_face(ticket), **tally.estimates("tickets", i))


def _routes(board: Board, tally: StudyTally) -> Iterator[tables.RouteRow]:
    for i, route in enumerate(board.routes):
        face = route.city_a, route.city_b, route.length, route.color
        yield tables.RouteRow(i, *face, mountains=route.mountains, **tally.estimates("routes", i))


def _colors(board: Board, tally: StudyTally) -> Iterator[tables.ColorRow]:
    all_cars = sum(route.trains for route in board.routes)
    for i, color in enumerate(colors_of(board)):
        trains = [route.trains for route in board.routes if route.color == color]
        cars, estimates = sum(trains), tally.estimates("colors", i)
        yield tables.ColorRow(color, len(trains), cars, cars / all_cars, **estimates)


def _chokepoints(setup: Setup, tally: StudyTally) -> Iterator[tables.ChokepointRow]:
    for i, (ids, detours, cut_off) in enumerate(zip(*setup.links, strict=True)):
        route = setup.board.routes[ids[0]]
        yield tables.ChokepointRow(
            route.city_a,
            route.city_b,
            len(ids),
            int(cut_off.sum()),
            int((detours > 0).sum()),
            int(detours.sum()),
            **tally.estimates("chokepoints", i),
        )


def _seats(players: int, tally: StudyTally) -> Iterator[Performance[Estimate]]:
    equal_share = Estimate(1 / players, 1 / players, 1 / players)
    for seat in range(players):
        row = tally.performance("seats", seat, seat=seat)
        yield replace(row, advantage=difference(row.win_rate, equal_share))


def _scores(players: int, tally: StudyTally) -> Iterator[tables.ScoreRow]:
    trials = tally.scores.total()
    for score, hits in sorted(tally.scores.items()):
        sums = ShareSums(hits, trials, tally.score_squares[score], trials * players, hits * players)
        yield tables.ScoreRow(score, hits, tally.winning_scores[score], grouped_share(sums))


def _bonuses(board: Board, tally: StudyTally) -> Iterator[tables.BonusRow]:
    for i, name in enumerate(bonus_names(board)):
        yield tables.BonusRow(name, **tally.estimates("bonuses", i))


def _ticket_styles(
    board: Board, styles: list[Performance[Estimate | None]], tally: StudyTally
) -> Iterator[tables.TicketStyleRow]:
    for i, ticket in enumerate(board.tickets):
        for place, style in enumerate(styles):
            row = i * len(styles) + place
            estimates = tally.estimates("ticket_styles", row)
            rate, usual = estimates["holder_win_rate"], style.holder_win_rate
            edge = difference(rate, usual) if rate and usual else None
            games = _record(tally, row).games
            yield tables.TicketStyleRow(
                i, style=str(style.bot), games=games, edge=edge, **_face(ticket), **estimates
            )


def _disagreements(
    tickets: list[tables.TicketStyleRow], styles: int, tally: StudyTally
) -> Iterator[tables.DisagreementRow]:
    if not tickets:
        return
    records = [_record(tally, row) for row in range(len(tickets))]
    for dispute in disputes([records[style::styles] for style in range(styles)]):
        first = dispute.ticket * styles
        better, worse = tickets[first + dispute.better], tickets[first + dispute.worse]
        assert better.edge and worse.edge  # Both styles have held the ticket.
        face = better.id, better.city_a, better.city_b, better.points
        sides = better.style, better.edge, worse.style, worse.edge
        yield tables.DisagreementRow(*face, *sides, dispute.p_value, better.choices)


def _record(tally: StudyTally, row: int) -> Record:
    sums = tally.sums_of(_HOLDER_WINS, row)
    return Record(sums.hits / WIN, sums.trials // WIN)


# Whether styles of play disagree about a ticket. A strong style wins more with every ticket, so
# each ticket is measured against the same style's average ticket, in log odds. Two styles' gaps are
# compared by Woolf's test. Bonferroni's correction allows for all the tickets and pairs of styles,
# so chance alone names a ticket in at most one study in twenty. Gaps that differ only in size are
# not reported: a large hand dilutes each of its tickets.


class Record(NamedTuple):
    """How one style fared with one ticket."""

    wins: float
    games: int


class _Dispute(NamedTuple):
    ticket: int
    better: int
    worse: int
    p_value: float


class _Gap(NamedTuple):
    log_odds: float
    variance: float


def disputes(records: Sequence[Sequence[Record]]) -> Iterator[_Dispute]:
    """For each disputed ticket, its clearest pair of styles. `records` is [styles, tickets]."""
    gaps = [_gaps(row) for row in records]
    tests = math.comb(len(gaps), 2) * len(gaps[0])
    for ticket, column in enumerate(zip(*gaps, strict=True)):
        known = [(style, gap) for style, gap in enumerate(column) if gap is not None]
        found = [
            _Dispute(ticket, better, worse, tests * _p_value(high, low))
            for (better, high), (worse, low) in permutations(known, 2)
            if high.log_odds > 0 > low.log_odds
        ]
        clearest = min(found, key=lambda dispute: dispute.p_value, default=None)
        if clearest and clearest.p_value < _FALSE_ALARMS:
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
