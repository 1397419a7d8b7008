"""The model of draws, asked about a seat's view in a game."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, MAX_SEATS
from fastttr._game.layout import OPENING, OPENING_MIX, ViewRecord
from fastttr._graph.weights import Batch
from fastttr._rules.hooks import holdings_in
from fastttr._runtime.compiler import allocating, inner
from fastttr._values.estimates import ESTIMATE, estimate_rows
from fastttr._values.model import SEAT, STYLES, Model, SeatRecord


@allocating
def estimate_view(
    model: Model,
    view: ViewRecord,
    players: int,
    closes_twins: bool,
    keep_at_least: int,
    shares: NDArray[Any],
    draws: Ints,
    halt: Ints,
) -> tuple[NDArray[Any], Ints]:
    """For some draws [n, k]: an ESTIMATE for each way to keep each, and the best ways."""
    graph, table, me = model.programs.graph, view.table, view.mine.seat
    owners = _one_row(table.owners[: len(graph.routes)], np.int8)
    stations = _one_row(table.station_owners[: len(graph.first_arc) - 1], np.int8)
    held = _one_row(view.mine.tickets[: table.ticket_counts[me]], np.int64)
    no_prices, seats = np.empty((0, 0), np.int32), np.empty(len(draws), SEAT)
    batch = Batch(owners, np.full(1, me, np.int8), closes_twins, no_prices, model.fits_bytes)
    for row in range(len(seats)):
        _read_seat(view, shares, seats[row])
        holdings = holdings_in(table)
        for i in range(len(holdings) if model.terms[0].bonuses[0].rule_bits else 0):
            seats[row].holdings[i] = holdings[i]
        seats[row].players, seats[row].keep_at_least = players, keep_at_least
        seats[row].has_twins = not closes_twins
    estimates = np.empty((len(draws), 1 << draws.shape[1]), ESTIMATE)
    best = np.zeros(len(draws), np.int64)
    estimate_rows(model, batch, stations, seats, draws, held, estimates, best, halt)
    return estimates, best


@allocating
def offer_of(view: ViewRecord) -> Ints:
    """As a batch of one draw."""
    return _one_row(view.mine.offer[: view.table.offer_sizes[view.mine.seat]], np.int64)


@allocating
def _one_row(values: Ints, kind: Any) -> Ints:
    row = np.empty((1, len(values)), kind)
    for i in range(len(values)):
        row[0, i] = values[i]
    return row


@inner
def _read_seat(view: ViewRecord, shares: NDArray[Any], seat: SeatRecord) -> None:
    table = view.table
    for style in range(len(STYLES)):
        seat.shares[style] = shares[style]
    for kind in range(CARD_KINDS):
        seat.cards[kind] = view.mine.hand[kind]
    for player in range(MAX_SEATS):
        seat.trains[player] = table.trains[player]
        seat.card_counts[player] = table.card_counts[player]
        seat.ticket_counts[player] = table.ticket_counts[player]
    seat.is_choosing = table.offer_sizes[view.mine.seat] > 0
    seat.is_opening = seat.is_choosing and table.phase in (OPENING, OPENING_MIX)
