"""A study's tables about the styles that played it."""

from collections.abc import Iterator

from fastttr._board.board import Board
from fastttr._simulation.intervals import difference
from fastttr._simulation.match import WIN
from fastttr._simulation.study import rows
from fastttr._simulation.study.counts import Setup
from fastttr._simulation.study.disagreement import Record, disputes
from fastttr._simulation.study.table import Table
from fastttr._simulation.study.tally import Tally
from fastttr._simulation.wording import distinct_labels

_HOLDER_WINS = ("ticket_styles", "holder_win_rate")


def style_tables(
    setup: Setup, tally: Tally
) -> tuple[Table[rows.StyleRow], Table[rows.TicketStyleRow], Table[rows.DisagreementRow]]:
    """They are empty if only one style played."""
    names = distinct_labels(bot.name for bot in setup.styles) if len(setup.styles) > 1 else []
    styles = tuple(
        rows.StyleRow(name, **tally.estimates("styles", i)) for i, name in enumerate(names)
    )
    tickets = tuple(_ticket_styles(setup.board, styles, tally))
    found = sorted(_disagreements(tickets, len(styles), tally), key=lambda row: row.p_value)
    return (
        Table(rows.StyleRow, styles),
        Table(rows.TicketStyleRow, tickets),
        Table(rows.DisagreementRow, tuple(found)),
    )


def _ticket_styles(
    board: Board, styles: tuple[rows.StyleRow, ...], tally: Tally
) -> Iterator[rows.TicketStyleRow]:
    for i, ticket in enumerate(board.tickets):
        face = i, ticket.city_a, ticket.city_b, ticket.points
        choices = ticket.choices if len(ticket.choices) > 1 else ()
        for place, style in enumerate(styles):
            row = i * len(styles) + place
            estimates = tally.estimates("ticket_styles", row)
            rate, usual = estimates["holder_win_rate"], style.holder_win_rate
            edge = difference(rate, usual) if rate and usual else None
            games = _record(tally, row).games
            yield rows.TicketStyleRow(
                *face, style.style, games, edge=edge, choices=choices, **estimates
            )


def _disagreements(
    tickets: tuple[rows.TicketStyleRow, ...], styles: int, tally: Tally
) -> Iterator[rows.DisagreementRow]:
    if not tickets:
        return
    records = [_record(tally, row) for row in range(len(tickets))]
    for dispute in disputes([records[style::styles] for style in range(styles)]):
        first = dispute.ticket * styles
        better, worse = tickets[first + dispute.better], tickets[first + dispute.worse]
        assert better.edge and worse.edge  # Both styles have held the ticket.
        face = better.id, better.city_a, better.city_b, better.points
        sides = better.style, better.edge, worse.style, worse.edge
        yield rows.DisagreementRow(*face, *sides, dispute.p_value, better.choices)


def _record(tally: Tally, row: int) -> Record:
    sums = tally.sums_of(_HOLDER_WINS, row)
    return Record(sums.hits / WIN, sums.trials // WIN)
