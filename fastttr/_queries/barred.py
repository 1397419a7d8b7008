"""The routes that a map's rule does not let a seat claim yet."""

from collections.abc import Iterable, Sized

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._board.constants import FREE, MAX_SEATS, OTHER, ROUTE_SLOTS
from fastttr._board.holdings import (
    TERMS,
    as_record,
    blank_holdings,
    new_table,
    places_of_count,
    run_hooks,
    terms_of,
)
from fastttr._queries.inputs import Query
from fastttr._queries.position import Position


def buildable_owners(position: Position) -> Ints:
    """[rows, routes]: OTHER has each free route that is barred, or that a twin has closed."""
    query, twins = Query(position), position.board._compiled.graph.routes["twin"]
    query.owners.check()
    owners = position._array("owners").astype(np.int8)
    is_shut, is_claimed, beside = _barred(position), owners != FREE, twins
    while query.close_twins and (beside != np.arange(len(twins))).any():
        is_shut |= is_claimed[:, beside]
        beside = np.where(beside == np.arange(len(twins)), beside, twins[beside])
    return np.where(is_shut & ~is_claimed, np.int8(OTHER), owners)


def barred_among(position: Position, routes: Iterable[int]) -> tuple[int, ...]:
    """In one position. If it does not say what the seat holds, that is taken to be nothing."""
    if not position.counts_barred_routes:
        return ()
    is_barred = _barred(position, may_assume=True)[0]
    return tuple(route for route in routes if is_barred[route])


def barred_text(barred: Sized) -> str:
    return f"counting {counted(len(barred), 'route')} that cannot be claimed yet"


def _barred(position: Position, may_assume: bool = False) -> Ints:
    """bool[rows, routes]. The hook is asked once for each seat and what it holds."""
    board, seats = position.board, position._array("player")
    rules = [rule for rule in board._map_rules if rule.hook("bar_routes")]
    counts = [count for rule in rules for count in rule.counts if count.name == rule.name]
    columns = [seats[:, np.newaxis]]
    for count in counts:
        known = count.name in position._rows
        own = position._array(count.name)[np.arange(len(seats)), seats] if known else None
        if may_assume:
            nothing = np.zeros((len(seats), *count.shape(board, 1)[1:]), int)
            own = nothing if own is None else own.clip(0)
        if own is None or (own < 0).any():
            raise FastTTRError(f"{count.name} must be given, to tell what the seat can claim")
        columns.append(own.reshape(len(seats), -1 if len(seats) else 0))
    kinds, kind_of_row = np.unique(np.hstack(columns), axis=0, return_inverse=True)
    terms = as_record(terms_of(board, position.players or MAX_SEATS), TERMS)
    barred = np.zeros((len(kinds), ROUTE_SLOTS), np.int8)
    for (seat, *values), row in zip(kinds.tolist(), barred, strict=True):
        holdings = blank_holdings(board)
        places = [places_of_count(board, count, MAX_SEATS)[seat].ravel() for count in counts]
        holdings[np.concatenate(places)] = values
        run_hooks(board, "bar_routes", terms, new_table(board, holdings), seat, row)
    return barred[kind_of_row.ravel(), : len(board.routes)].astype(np.bool_)
