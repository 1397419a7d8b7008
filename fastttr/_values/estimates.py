"""From positions and draws to the model's inputs, and from its outputs to estimates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import NO_TICKET
from fastttr._graph.weights import Batch, row_of
from fastttr._rules.worth import scoring_from
from fastttr._runtime.compiler import allocating, inlined, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import bit_count, lowest_bit
from fastttr._runtime.networks import ONE, UnitsRecord, round_inputs, score_moves
from fastttr._runtime.records import Record, dtype_of, field
from fastttr._values.map_rules import is_unlearned, rate_claims
from fastttr._values.model import (
    FINISH,
    FINISH_ALL,
    HELD_SHARE,
    INPUTS,
    KEPT_SHARE,
    OUTPUTS,
    POSITION,
    REST,
    SCORE_UNITS,
    THEIR_POINTS,
    TURN_UNIT,
    TURNS_LEFT,
    Model,
    SeatRecord,
)
from fastttr._values.plans import list_hand, make_plans
from fastttr._values.position import (
    describe_board,
    describe_position,
    new_desk,
    settle_trains,
    study_row,
)
from fastttr._values.ways import (
    FACTS,
    HOPELESS,
    SURE,
    UNSURE,
    FactsRecord,
    describe_ways,
    new_way_room,
)

_MOST_WAYS = 1 << 12
_MOST_MARKS = 1 << 21
"""Of the rows that are planned together: their ways, and those times the routes."""


class EstimateRecord(Record):
    points: float = field(np.float64)  # NaN if this way is not allowed.
    finish: float = field(np.float64)  # The kept tickets, or the held ones if none is kept.
    finish_all: float = field(np.float64)
    turns: float = field(np.float64)
    turns_left: float = field(np.float64)  # Mine, after this one.
    lead: float = field(np.float64)  # Over the best opponent.


ESTIMATE, _UNITS = dtype_of(EstimateRecord), dtype_of(UnitsRecord)


@separate
@kernel
def estimate_rows(
    model: Model,
    batch: Batch,
    stations: Ints,
    seats: NDArray[Any],
    draws: Ints,
    held: Ints,
    estimates: NDArray[Any],
    best: Ints,
    halt: Ints,
) -> None:
    """Fill `estimates` [n, 2^k] and `best` [n], for checked input. It changes the n `seats`."""
    ways, routes = estimates.shape[1], batch.owners.shape[1]
    at_once = max(1, min(len(seats), _MOST_WAYS // ways, _MOST_MARKS // (ways * routes)))
    positions, facts = np.empty((at_once, INPUTS), np.int16), np.empty((at_once, ways), FACTS)
    inputs, units = np.empty((at_once, ways, INPUTS), np.int16), np.empty(1, _UNITS)
    outputs = np.empty(ways * OUTPUTS, np.int64)
    for start in range(0, len(seats), at_once):
        some = seats[start : start + at_once]
        owners = _from_row(batch.owners, start, at_once)
        players = _from_row(batch.seats, start, at_once)
        part = Batch(owners, players, batch.close_twins, batch.prices, batch.fits_bytes)
        built, drawn = _from_row(stations, start, at_once), _from_row(draws, start, at_once)
        hands = _from_row(held, start, at_once)
        describe_rows(model, part, built, some, drawn, hands, positions, inputs, facts, halt)
        for i in range(0 if halted(halt) else len(some)):
            score_moves(model.network[0], positions[i], inputs[i], units[0], outputs)
            row = estimates[start + i]
            for way in range(ways):
                alike = _alike_way(facts[i], way)
                _read_outputs(outputs[alike * OUTPUTS :], facts[i, way], row[way])
            _keep_chances_in_order(row)
            best[start + i] = _choose(model, some[i], drawn[row_of(drawn, i)], row)


@allocating
def _from_row(rows: Ints, start: int, count: int) -> Ints:
    return rows if len(rows) == 1 else rows[start : start + count]


@separate
@kernel
def describe_rows(
    model: Model,
    batch: Batch,
    stations: Ints,
    seats: NDArray[Any],
    draws: Ints,
    held: Ints,
    positions: Ints,
    inputs: Ints,
    facts: NDArray[Any],
    halt: Ints,
) -> None:
    """The model's inputs for each row and for each of its ways, and the FACTS of each way."""
    ways = 1 << draws.shape[1]
    scoring = scoring_from(model.programs.graph, len(model.is_long), model.points)
    for row in range(len(seats)):
        settle_trains(model, batch, row, seats[row])
        if is_unlearned(scoring):
            me = batch.seats[row_of(batch.seats, row)]
            rate_claims(model, batch.owners[row_of(batch.owners, row)], me, seats[row])
    plans = make_plans(model, scoring, batch, stations, seats, draws, held, halt)
    desk = new_desk(model, scoring, held.shape[1] + draws.shape[1])
    room = new_way_room(scoring, ways)
    position = np.zeros(1, POSITION)
    describe_board(model, scoring, desk.study[0], position[0])
    for row in range(len(seats)):
        if halted(halt):
            return
        seat, built = seats[row], stations[row_of(stations, row)]
        list_hand(held[row_of(held, row)], draws[row_of(draws, row)], ways - 1, desk.hand)
        study_row(model, scoring, batch, plans.positions, row, built, seat, desk, halt)
        describe_position(model, batch, seat, held.shape[1], desk, position[0])
        round_inputs(position[0].values[:], positions[row])
        owners, routes = batch.owners[row_of(batch.owners, row)], plans.routes[row * ways :]
        cars, sites = plans.cars[row], plans.sites[row_of(plans.sites, row)]
        describe_ways(
            model, scoring, owners, sites, seat, cars, routes, desk, room, facts[row], halt
        )
        for way in range(ways):
            round_inputs(room.inputs[way].values[:], inputs[row, way])


@inner
def _alike_way(facts: NDArray[Any], way: int) -> int:
    """The way whose outputs serve this one.

    A kept ticket that is complete or hopeless changes nothing but its own points. So all ways with
    the same other tickets get the same outputs, and their differences are exact.
    """
    done = hopeless = 0
    for i in range(lowest_bit(len(facts)) if way else 0):
        done |= (facts[1 << i].finish == SURE) << i
        hopeless |= (facts[1 << i].finish == HOPELESS and facts[1 << i].kept_open == 0) << i
    return (way & ~hopeless | done) or hopeless & -hopeless


@inlined
def _chance(outputs: Ints, which: int) -> float:
    return float(1 / (1 + np.exp(-outputs[which] / ONE)))


@inner
def _read_outputs(outputs: Ints, facts: FactsRecord, into: EstimateRecord) -> None:
    unit = SCORE_UNITS * facts.unit / ONE
    into.points = facts.points + unit * outputs[REST]
    into.points += facts.held_open * (2 * _chance(outputs, HELD_SHARE) - 1)
    into.points += facts.kept_open * (2 * _chance(outputs, KEPT_SHARE) - 1)
    into.lead, into.turns = into.points - unit * outputs[THEIR_POINTS], facts.turns
    turns_left = max(1.0, TURN_UNIT * facts.stretch * outputs[TURNS_LEFT] / ONE)
    into.turns_left = 0.0 if facts.is_last_turn else turns_left
    into.finish, into.finish_all = facts.finish == SURE, facts.finish_all == SURE
    if facts.finish == UNSURE:
        into.finish = _chance(outputs, FINISH)
    if facts.finish_all == UNSURE:
        into.finish_all = _chance(outputs, FINISH_ALL)


@inner
def _keep_chances_in_order(ways: NDArray[Any]) -> None:
    """More tickets are never more likely to be finished than some of them."""
    for way in range(1, len(ways)):
        left = way if way & (way - 1) else 0
        while left:
            ways[way].finish = min(ways[way].finish, ways[way ^ (left & -left)].finish)
            left &= left - 1
        ways[way].finish_all = min(ways[way].finish_all, ways[way].finish)


@inner
def _choose(model: Model, seat: SeatRecord, draw: Ints, ways: NDArray[Any]) -> int:
    """Strike out the ways that the rules forbid, and give the best of the others."""
    offered = long = 0
    for i in range(len(draw)):
        if draw[i] != NO_TICKET:
            offered, long = offered | 1 << i, long | model.is_long[draw[i]] << i
    most = bit_count(offered & ~long) + min(bit_count(long), model.most_long_kept)
    best, highest = 0, -np.inf
    for way in range(len(ways)):
        is_allowed = bit_count(way) >= min(seat.keep_at_least, most) and not way & ~offered
        if is_allowed and bit_count(way & long) <= model.most_long_kept:
            if ways[way].points > highest:
                best, highest = way, ways[way].points
        elif way or seat.is_choosing:
            ways[way].points = ways[way].lead = np.nan
        if way & ~offered:
            same = ways[way & offered]
            ways[way].finish, ways[way].finish_all = same.finish, same.finish_all
    return best
