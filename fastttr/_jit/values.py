"""What draws are worth, in compiled code. The answers are estimates, as in Python."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.constants import CARD_KINDS, FREE, MAX_DRAW, MAX_SEATS, OTHER, UNREACHABLE
from fastttr._board.holdings import HOLDINGS_SIZE
from fastttr._game.layout import OPENING, OPENING_MIX, PLAYER_BITS, ViewRecord
from fastttr._game.values import estimate_view, offer_of
from fastttr._graph.twins import has_few_players
from fastttr._graph.weights import row_of
from fastttr._jit.batches import as_rows, batch_axis, owner_rows, row_count, shaped
from fastttr._jit.queries import points_with_tickets
from fastttr._jit.tables import (
    Tables,
    check_tables,
    draw_rows,
    position_of,
    programs_in,
    ticket_rows,
)
from fastttr._rules.worth import UNKNOWN, scoring_from
from fastttr._runtime.compiler import allocating, exported, inner, kernel
from fastttr._runtime.halting import never_halt
from fastttr._values.estimates import ESTIMATE, estimate_rows
from fastttr._values.model import NOT_KNOWN, SEAT, STYLES, Model

_STYLE_COUNT = len(STYLES)
_MOST_COUNTED = np.iinfo(np.int16).max
_BAD_SHARES = f"shares must be {_STYLE_COUNT} numbers from 0, not all 0: {', '.join(STYLES)}"
_BAD_KEEP = f"keep_at_least must be 0 to {MAX_DRAW}"

Values = tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64], Any]


@exported
@kernel
def draw_values(
    tables: Tables,
    draw: Ints,
    owners: Ints,
    held: Ints,
    player: int | Ints,
    players: int,
    cards: Ints | None = None,
    seat_trains: Ints | None = None,
    card_counts: Ints | None = None,
    ticket_counts: Ints | None = None,
    station_owners: Ints | None = None,
    holdings: Ints | None = None,
    shares: NDArray[Any] | None = None,
    keep_at_least: int | None = None,
) -> Values:
    """As `fastttr.draw_values` at the start of a turn, for one draw of k tickets or a batch.

    The arguments are given as for `jit.draw_costs`, and those after `players` as for a `Position`.
    What is left out is assumed as it is in Python. `holdings` is as `jit.holdings` gives it.
    `shares` takes the place of `styles`: how often
    an opponent plays like expert, planner, hoarder and long-haul.

    Returns
    -------
    points, finish, turns, best
        The fields of `DrawValues`, which are estimates. For one draw, `best` is a number.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> draw, held = np.arange(3), np.arange(3, 5)
    >>> points, finish, turns, best = jit.draw_values(tables, draw, owners, held, 0, 2)
    >>> points.shape, bool(points[best] == points[1:].max())
    ((8,), True)
    """
    sizes = (
        batch_axis(draw, 1) + batch_axis(owners, 1) + batch_axis(held, 1) + batch_axis(player, 0)
    )
    counts = batch_axis(seat_trains, 1) + batch_axis(card_counts, 1) + batch_axis(ticket_counts, 1)
    pieces = batch_axis(cards, 1) + batch_axis(station_owners, 1) + batch_axis(holdings, 1)
    all_sizes = sizes + counts + pieces
    count = row_count(all_sizes)
    if players < 2:
        raise FastTTRError("players must be 2 or more: what a draw is worth depends on the table")
    position, model = position_of(tables, owners, player, players, None), _model_in(tables)
    for owner in position.owners.reshape(position.owners.size):
        if players <= owner != OTHER:
            raise FastTTRError("owners holds a seat that is not at this table")
    fewest = tables.later_keep if keep_at_least is None else keep_at_least | 0
    seats = _new_seats(count, players, position.close_twins, fewest, _checked_shares(shares))
    if cards is not None:
        _fill(seats["cards"], as_rows(cards, 1), CARD_KINDS, 0, _MOST_COUNTED)
    if seat_trains is not None:
        _fill(seats["trains"], as_rows(seat_trains, 1), players, NOT_KNOWN, UNREACHABLE - 1)
    if card_counts is not None:
        _fill(seats["card_counts"], as_rows(card_counts, 1), players, NOT_KNOWN, _MOST_COUNTED)
    if ticket_counts is not None:
        _fill(seats["ticket_counts"], as_rows(ticket_counts, 1), players, NOT_KNOWN, _MOST_COUNTED)
    if holdings is not None:
        _fill_holdings(seats, as_rows(holdings, 1))
    elif tables.terms[0].bonuses[0].rule_bits:
        _fill_holdings(seats, tables.terms["blank"])
    stations = np.full((1, len(tables.first_arc) - 1), FREE, np.int8)
    if station_owners is not None:
        stations = _checked_stations(model, owner_rows(station_owners))
    draws, hands = draw_rows(tables, draw), ticket_rows(tables, held)
    estimates, best = np.empty((count, 1 << draws.shape[1]), ESTIMATE), np.empty(count, np.int64)
    estimate_rows(model, position, stations, seats, draws, hands, estimates, best, never_halt())
    points, finish, turns = _columns(estimates)
    return (
        shaped(points, all_sizes),
        shaped(finish, all_sizes),
        shaped(turns, all_sizes),
        shaped(best, all_sizes),
    )


@exported
@kernel
def offer_values(tables: Tables, view: ViewRecord, shares: NDArray[Any] | None = None) -> Values:
    """`draw_values` for the k tickets that a bot's view offers, with all that the view knows.

    The action that keeps the best of them is `KEEP + best`. With no offer, k is 0, and the one
    column is for the held tickets. `shares` and the results are as for `jit.draw_values`.

    Raises
    ------
    FastTTRError
        For tables of another board, deck or rules, or bad shares.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("usa"), 2)
    >>> view = jit.view(jit.new_game(board, 0), 0)
    >>> points, finish, turns, best = jit.offer_values(jit.tables(board), view)
    >>> jit.is_legal(board, view, jit.KEEP + best)
    True
    """
    check_tables(tables, view)
    table, players, model = view.table, view.table.mark % (1 << PLAYER_BITS), _model_in(tables)
    if not 0 <= view.mine.seat < players <= MAX_SEATS or players < 2:
        raise FastTTRError("this view is of no seat in a game")
    offer = draw_rows(tables, offer_of(view))
    ticket_rows(tables, view.mine.tickets[: table.ticket_counts[view.mine.seat]])
    _checked_stations(model, owner_rows(table.station_owners[: len(tables.first_arc) - 1]))
    fewest = tables.first_keep if table.phase in (OPENING, OPENING_MIX) else tables.later_keep
    closes_twins, field = (
        has_few_players(players, tables.double_routes_from),
        _checked_shares(shares),
    )
    estimates, best = estimate_view(
        model, view, players, closes_twins, fewest, field, offer, never_halt()
    )
    points, finish, turns = _columns(estimates)
    return points[0], finish[0], turns[0], best[0]


@allocating
def _model_in(tables: Tables) -> Model:
    points = points_with_tickets(tables, np.ones(len(tables.is_long), np.bool_))
    for route in range(len(tables.routes)):
        if points[len(points) - len(tables.is_long) - 1 - route] == UNKNOWN:
            raise FastTTRError("the rules give no score for the length of a route")
    return Model(
        programs_in(tables),
        points,
        tables.prices,
        tables.is_tunnel,
        tables.is_long,
        tables.fits_bytes,
        tables.trains,
        tables.last_round_trains,
        tables.most_long_kept,
        tables.terms,
        tables.value_network,
    )


@allocating
def _checked_shares(shares: NDArray[Any] | None) -> NDArray[np.float64]:
    found = np.full(_STYLE_COUNT, 1 / _STYLE_COUNT)
    if shares is not None:
        if len(shares) != _STYLE_COUNT or not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
            raise FastTTRError(_BAD_SHARES)
        for style in range(_STYLE_COUNT):
            found[style] = shares[style] / shares.sum()
    return found


@allocating
def _new_seats(
    count: int, players: int, closes_twins: bool, keep_at_least: int, shares: NDArray[Any]
) -> NDArray[Any]:
    if not 0 <= keep_at_least <= MAX_DRAW:
        raise FastTTRError(_BAD_KEEP)
    seats = np.zeros(count, SEAT)
    for row in range(count):
        seat = seats[row]
        seat.players, seat.keep_at_least, seat.has_twins = players, keep_at_least, not closes_twins
        for style in range(_STYLE_COUNT):
            seat.shares[style] = shares[style]
        for kind in range(CARD_KINDS):
            seat.cards[kind] = NOT_KNOWN
        for i in range(MAX_SEATS):
            seat.trains[i] = seat.card_counts[i] = seat.ticket_counts[i] = NOT_KNOWN
    return seats


@inner
def _fill(column: Ints, given: Ints, size: int, low: int, high: int) -> None:
    if given.shape[1] != size:
        raise FastTTRError("cards must have 9 entries, and trains and counts one for each seat")
    for row in range(len(column)):
        for i in range(size):
            if not low <= given[row_of(given, row), i] <= high:
                raise FastTTRError("cards, seat_trains or a count holds a number out of range")
            column[row, i] = given[row_of(given, row), i] | 0


@inner
def _fill_holdings(seats: NDArray[Any], given: Ints) -> None:
    if given.shape[1] != HOLDINGS_SIZE:
        raise FastTTRError("holdings must be as jit.holdings gives them")
    for row in range(len(seats)):
        for i in range(HOLDINGS_SIZE):
            seats[row].holdings[i] = given[row_of(given, row), i] | 0


@allocating
def _checked_stations(model: Model, stations: Ints) -> Ints:
    scoring = scoring_from(model.programs.graph, len(model.is_long), model.points)
    if stations.shape[1] != len(scoring.places):
        raise FastTTRError("station_owners must have one entry for each city")
    for row in range(len(stations)):
        built = np.zeros(OTHER + 1, np.int64)
        for owner in stations[row]:
            if not FREE <= owner <= OTHER:
                raise FastTTRError("station_owners holds a value that is not FREE, a seat or OTHER")
            built[owner] += owner != FREE
        if built[:OTHER].max() > scoring.bonuses[0].stations:
            raise FastTTRError("a seat has more stations than this board allows")
    return stations


@allocating
def _columns(estimates: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    found = np.empty((3, *estimates.shape))
    for row in range(len(estimates)):
        for way in range(estimates.shape[1]):
            each = estimates[row, way]
            found[0, row, way], found[1, row, way] = each.points, each.finish
            found[2, row, way] = each.turns
    return found[0], found[1], found[2]
