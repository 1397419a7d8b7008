"""`study`, and its result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.lines import wrapped
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._bots.catalog import BotLike
from fastttr._rendering.picture import Picture, render
from fastttr._simulation.chunks import Progress, Workers
from fastttr._simulation.intervals import Estimate, ShareSums, difference, grouped_share
from fastttr._simulation.study import rows
from fastttr._simulation.study.bonuses import bonus_names
from fastttr._simulation.study.by_style import style_tables
from fastttr._simulation.study.counts import Setup, colors_of
from fastttr._simulation.study.lineup import Lineup
from fastttr._simulation.study.printing import name_of
from fastttr._simulation.study.table import Table
from fastttr._simulation.study.tally import Tally, tally_games
from fastttr._simulation.wording import MARGIN_NOTE, brief

SHOWN_ROWS = 10
HEAT_TITLES = {"claimed": "claimed", "claimed_by_winner": "claimed by the winner"}
_PERCENTILES = (5, 25, 50, 75, 95)


@dataclass(frozen=True, repr=False)
class Study(Result):
    """What happened on a board over many games. Every estimate has a 95% interval.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> len(study.tickets), len(study.routes), len(study.seats)
    (30, 100, 2)
    """

    board: str
    bots: tuple[str, ...]
    """One for each seat, or else the styles of the field."""
    versions: tuple[int | None, ...]
    games: int
    seed: int
    overall: Table[rows.OverallRow]
    tickets: Table[rows.TicketRow]
    """In the order of their ids, as are the routes."""
    routes: Table[rows.RouteRow]
    colors: Table[rows.ColorRow]
    chokepoints: Table[rows.ChokepointRow]
    """The worst first: by tickets cut off, and then by cars lost."""
    seats: Table[rows.SeatRow]
    scores: Table[rows.ScoreRow]
    """A row for each score that occurred, from the lowest."""
    bonuses: Table[rows.BonusRow]
    """A row for each bonus that the board has."""
    styles: Table[rows.StyleRow]
    """This table and the next two are empty if all the bots are the same."""
    ticket_styles: Table[rows.TicketStyleRow]
    disagreements: Table[rows.DisagreementRow]
    """The clearest first."""
    is_field: bool
    """Whether the seats were filled from `bots` in every mix."""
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
            self.tickets._with(tickets)._main_part() if tickets else "",
            disagreement_section(self.disagreements),
            str(self.colors),
            f"The routes most often claimed\n{self.routes._with(busiest[:SHOWN_ROWS])}",
            f"The worst chokepoints\n{worst._main_part()}",
        )
        return "\n\n".join(filter(None, sections))

    def _seat_finding(self) -> str:
        seat = max(self.seats, key=lambda row: row.win_rate.value)
        equal_share = f"an equal share of {1 / len(self.seats):.1%}"
        if seat.advantage.low <= 0:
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
    FastTTRError
        For a bad argument, bots that cannot play on this board, or a lost executor.
    BotError
        If a bot raises, or chooses an illegal action.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> study.routes[0].claimed.low <= study.routes[0].claimed.value
    True
    """
    workers = Workers(threads, executor, progress)
    setup, tally = Setup.of(board, Lineup.of(board, bots, styles, players), games, seed), Tally()
    for part in setup.run(workers, partial(tally_games, setup)):
        tally.add(part)
    return study_of(setup, tally)


def study_of(setup: Setup, tally: Tally) -> Study:
    board, bots, players = setup.board, setup.lineup.bots, setup.lineup.players
    bonuses = (
        rows.BonusRow(name, **tally.estimates("bonuses", i))
        for i, name in enumerate(bonus_names(board))
    )
    chokepoints = sorted(
        _chokepoints(setup, tally), key=lambda row: (-row.tickets_cut_off, -row.cars_lost.value)
    )
    return Study(
        board.name,
        tuple(bot.name for bot in bots),
        tuple(bot.version for bot in bots),
        setup.games,
        setup.seed,
        Table(rows.OverallRow, (rows.OverallRow(**tally.estimates("overall", 0)),)),
        Table(rows.TicketRow, tuple(_tickets(board, tally))),
        Table(rows.RouteRow, tuple(_routes(board, tally))),
        Table(rows.ColorRow, tuple(_colors(board, tally))),
        Table(rows.ChokepointRow, tuple(chokepoints)),
        Table(rows.SeatRow, tuple(_seats(players, tally))),
        Table(rows.ScoreRow, tuple(_scores(players, tally))),
        Table(rows.BonusRow, tuple(bonuses)),
        *style_tables(setup, tally),
        setup.lineup.is_field,
        board,
    )


def seed_and_bots(result: Study) -> str:
    return f"seed {result.seed}: {who_played(result)}. {MARGIN_NOTE}"


def who_played(result: Study) -> str:
    names = ", ".join(result.bots)
    return f"{len(result.seats)} players from a field of {names}" if result.is_field else names


def disagreement_section(table: Table[rows.DisagreementRow]) -> str:
    if not table:
        return ""
    title = "Where styles disagree. Edge: wins with the ticket, less wins with an average one"
    return f"{title}\n{table._with(table.rows[:SHOWN_ROWS])}"


def _holder_wins(ticket: rows.TicketRow) -> float:
    """A ticket that nobody kept comes below all others."""
    return ticket.holder_win_rate.value if ticket.holder_win_rate else -1.0


def heat_title(measure: Any) -> str:
    if not isinstance(measure, str) or measure not in HEAT_TITLES:
        raise FastTTRError(f"a heat map shows {' or '.join(HEAT_TITLES)}, not {quoted(measure)}")
    return HEAT_TITLES[measure]


def _tickets(board: Board, tally: Tally) -> Iterator[rows.TicketRow]:
    for i, ticket in enumerate(board.tickets):
        face = ticket.city_a, ticket.city_b, ticket.points
        choices = ticket.choices if len(ticket.choices) > 1 else ()
        yield rows.TicketRow(i, *face, choices=choices, **tally.estimates("tickets", i))


def _routes(board: Board, tally: Tally) -> Iterator[rows.RouteRow]:
    for i, route in enumerate(board.routes):
        face = route.city_a, route.city_b, route.length, route.color
        yield rows.RouteRow(i, *face, mountains=route.mountains, **tally.estimates("routes", i))


def _colors(board: Board, tally: Tally) -> Iterator[rows.ColorRow]:
    all_cars = sum(route.trains for route in board.routes)
    for i, color in enumerate(colors_of(board)):
        trains = [route.trains for route in board.routes if route.color == color]
        cars, estimates = sum(trains), tally.estimates("colors", i)
        yield rows.ColorRow(color, len(trains), cars, cars / all_cars, **estimates)


def _chokepoints(setup: Setup, tally: Tally) -> Iterator[rows.ChokepointRow]:
    for i, (ids, detours, cut_off) in enumerate(zip(*setup.links, strict=True)):
        route = setup.board.routes[ids[0]]
        yield rows.ChokepointRow(
            route.city_a,
            route.city_b,
            len(ids),
            int(cut_off.sum()),
            int((detours > 0).sum()),
            int(detours.sum()),
            **tally.estimates("chokepoints", i),
        )


def _seats(players: int, tally: Tally) -> Iterator[rows.SeatRow]:
    equal_share = Estimate(1 / players, 1 / players, 1 / players)
    for seat in range(players):
        estimates = tally.estimates("seats", seat)
        advantage = difference(estimates["win_rate"], equal_share)
        yield rows.SeatRow(seat, advantage=advantage, **estimates)


def _scores(players: int, tally: Tally) -> Iterator[rows.ScoreRow]:
    trials = tally.games * players
    for score, hits in sorted(tally.scores.items()):
        sums = ShareSums(hits, trials, tally.score_squares[score], trials * players, hits * players)
        yield rows.ScoreRow(score, hits, tally.winning_scores[score], grouped_share(sums))
