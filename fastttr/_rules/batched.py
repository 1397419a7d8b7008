"""`longest_paths` and `final_scores`: scoring many positions at once."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE, OTHER
from fastttr._board.holdings import HOLDINGS_SIZE, checked_array, checked_names, places_of_count
from fastttr._map_rules import COUNTS
from fastttr._map_rules._rule import NO_ROUTE, MapRule
from fastttr._queries.inputs import Query
from fastttr._queries.position import Owners, Position, position_of
from fastttr._queries.rows import INT8, Form, Rows
from fastttr._rules.longest import longest_path
from fastttr._rules.scoring import (
    QUICKLY,
    SLOW_SECONDS,
    gather,
    gather_with_shared,
    new_tally,
    score_table,
)
from fastttr._rules.worth import SCORE, UNKNOWN, Scoring, points_table, scoring_from
from fastttr._runtime.compiler import hot, inlined, inner, kernel
from fastttr._runtime.threads import run_rows

SCORED, HALTED, BAD_OWNER, BAD_HOLDER, BAD_BUILDER, TOO_MANY_STATIONS, NO_POINTS, TOO_BIG = range(8)
PENDING = int(np.iinfo(np.int32).min)
MAX_SCORE = int(np.iinfo(np.int32).max)

Attempt: TypeAlias = Callable[[int, int, Ints, Ints], int]
"""Scores the rows from start to stop into an array, under a halt flag. SCORED or HALTED."""

_SECONDS_PER_PIECE = 6e-8
"""For each route, ticket and city of a row, in a first attempt."""


def longest_paths(
    board: Board,
    owners: Owners,
    players: int | None = None,
    threads: int | None = None,
    **holdings: ArrayLike | None,
) -> NDArray[np.int32]:
    """The cars in each seat's longest continuous path.

    Parameters
    ----------
    board : Board
    owners : Position, or array_like of int [n, routes] or [routes]
        FREE, a seat or OTHER for each route. int8 is fastest. OTHER's routes count for nobody.
        A `Position`, a `View`, an `Advisor` or a list of them brings `players` too.
    players : int
        The seats at the table. It must be given, unless the board takes only one number.
    threads : int, optional
        None uses every core on a big batch.
    **holdings : array_like of int
        As for `final_scores`. They are needed only on a board where several can hold a route.

    Returns
    -------
    ndarray of int32, [n, players], or [players] for one position

    Raises
    ------
    FastTTRError
        If a shape is wrong, an owner is not at the table, or the board does not take this number
        of players.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3), ("C", "D", 4)])
    >>> ttr.longest_paths(board, [0, 0, 1], players=2).tolist()
    [5, 4]
    """
    position = position_of(board, owners, None, players)
    players, graph = _players_of(position), board._compiled.graph
    _add_holdings(position, holdings, players)
    sharing = [
        rule
        for rule in board._map_rules
        if any(action.route != NO_ROUTE for action in rule.actions(board))
    ]
    places, taken = _scored_holdings(position, sharing, players)
    query, bits = Query(position), sum(1 << rule.number for rule in sharing)

    def attempt(start: int, stop: int, paths: Ints, halt: Ints) -> int:
        part = query.owners.part(start, stop, INT8)
        some_taken = taken[start:stop] if len(taken) > 1 else taken
        outcome, row = longest_path_rows(graph, part, bits, places, some_taken, paths, halt)
        if outcome == BAD_OWNER:
            _refuse_owners(query, start + row, players)
        return outcome

    return _score_all(attempt, query, players, threads)


def final_scores(
    board: Board,
    owners: Owners,
    ticket_owners: ArrayLike | None = None,
    players: int | None = None,
    station_owners: ArrayLike | None = None,
    threads: int | None = None,
    **holdings: ArrayLike | None,
) -> NDArray[np.int32]:
    """Each seat's score with all bonuses, as `Game.scores()` gives it.

    An argument without the batch axis serves every row.

    Parameters
    ----------
    board : Board
    owners : Position, or array_like of int [n, routes] or [routes]
        FREE, a seat or OTHER for each route. int8 is fastest. OTHER's routes score for nobody,
        but stations can borrow them. A `Position`, a `View`, an `Advisor` or a list of them brings
        the players, the stations and the holdings too.
    ticket_owners : array_like of int, [n, tickets] or [tickets]
        The seat that holds each ticket, or FREE. It must be given, since a seat does not know the
        others' tickets. Only the rows of `sample_positions` bring their own.
    players : int
        The seats at the table. It must be given, unless the board takes only one number.
    station_owners : array_like of int, [n, cities] or [cities], optional
        The seat that has a station in each city, or FREE. None is none built.
    threads : int, optional
        None uses every core on a big batch.
    **holdings : array_like of int
        What the seats hold under the map's rules, as `Game.holdings` names it, with or without the
        batch axis. All that scores must be given.

    Returns
    -------
    ndarray of int32, [n, players], or [players] if no argument has the batch axis

    Raises
    ------
    FastTTRError
        If an argument that the board needs is left out, a shape is wrong, an owner is not at the
        table, the board does not take this number of players, a seat has too many stations, the
        rules give no points for a seat's route, or a score does not fit 32 bits.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)])
    >>> ttr.final_scores(board, [0, 0], [0], players=2).tolist()
    [21, 0]
    """
    position = position_of(board, owners, None, players)
    players = _players_of(position)
    _add_holdings(position, holdings, players)
    position._add({"station_owners": station_owners})
    known = {name: rows.given for name, rows in position._rows.items()}
    places, taken = _scored_holdings(position, board._map_rules, players)
    if ticket_owners is None and (ticket_owners := known.get("ticket_owners")) is None:
        raise FastTTRError("ticket_owners must be given: the scores need every seat's tickets")
    stations = known.get("station_owners", np.full(len(board.cities), FREE, np.int8))
    holders = _seat_rows(ticket_owners, "ticket_owners", len(board.tickets), "ticket", players)
    builders = _seat_rows(stations, "station_owners", len(board.cities), "city", players)
    query = Query(position, holders, builders)
    compiled, table = board._compiled, _points_with_held_tickets(board, holders)

    def attempt(start: int, stop: int, totals: Ints, halt: Ints) -> int:
        parts = [rows.part(start, stop, INT8) for rows in (query.owners, holders, builders)]
        some_taken = taken[start:stop] if len(taken) > 1 else taken
        outcome, row = final_score_rows(
            compiled.graph, table, parts[0], parts[1], parts[2], places, some_taken, totals, halt
        )
        if outcome not in (SCORED, HALTED):
            _refuse(query, builders, players, start + row, outcome)
        return outcome

    return _score_all(attempt, query, players, threads)


def _add_holdings(position: Position, holdings: dict[str, ArrayLike | None], players: int) -> None:
    for name, given in checked_names(holdings).items():
        checked_array(position.board, COUNTS[name], given, players)  # Its messages know the rules.
    position._add(holdings)


def _scored_holdings(
    position: Position, rules: Iterable[MapRule], players: int
) -> tuple[Ints, Ints]:
    """The places among the holdings that score, and a row of their values for each position."""
    board, places, columns = position.board, [], []
    for count in (c for rule in rules for c in rule.scored(board, players)):
        rows = position._rows.get(count.name)
        numbers = None if rows is None else checked_array(board, count, rows.given, players)
        if numbers is None or (numbers < 0).any():
            whose = " for every seat" if rows is not None and count.by_seat else ""
            raise FastTTRError(
                f"{count.name} must be given{whose}, because they score on this board"
            )
        places += places_of_count(board, count, players).ravel().tolist()
        columns.append(numbers.reshape(len(numbers), math.prod(numbers.shape[1:])))
    size = len(position) if any(len(column) != 1 for column in columns) else 1
    parts = [np.broadcast_to(column, (size, column.shape[1])) for column in columns]
    return np.array(places, np.int64), np.hstack([np.empty((size, 0), int), *parts]).astype(
        np.int16, order="C"
    )


def _players_of(position: Position) -> int:
    """The number of players, which scores cannot do without."""
    rules = position.board.rules
    if position.players is None and rules.min_players != rules.max_players:
        raise FastTTRError(
            f"players must be given: this board seats {rules.min_players} to {rules.max_players}"
        )
    return position.players or rules.max_players


def _seat_rows(value: ArrayLike, name: str, width: int, piece: str, players: int) -> Rows:
    meaning = f"a {piece} has FREE ({FREE}) or a seat (0 to {players - 1})"
    return Rows(value, name, Form((width,), INT8, FREE, players - 1, meaning, piece))


def _points_with_held_tickets(board: Board, holders: Rows) -> Ints:
    """A ticket that prints no points takes a search, so only those in a hand get theirs."""
    table = points_table(board).copy()
    ticket_points = table[len(table) - len(board.tickets) :]
    is_unknown = ticket_points == UNKNOWN
    if is_unknown.any() and holders.array.size:
        for ticket in np.flatnonzero(is_unknown & (holders.array.max(axis=0) >= 0)):
            ticket_points[ticket] = board.tickets[ticket].points
    return table


def _score_all(
    attempt: Attempt, query: Query, players: int, threads: int | None
) -> NDArray[np.int32]:
    """A quick pass over all rows, and then one that Ctrl-C can stop over any that it left."""
    board = query.board
    results = np.full((query.count, players), PENDING, np.int32)
    outcomes = set()

    def quick_work(start: int, stop: int, _halt: Ints) -> None:
        outcomes.add(attempt(start, stop, results[start:stop], QUICKLY))

    def slow_work(start: int, stop: int, halt: Ints) -> None:
        if PENDING in results[start:stop, 0]:
            attempt(start, stop, results[start:stop], halt)

    pieces = len(board.routes) + len(board.tickets) + len(board.cities) + 1
    run_rows(quick_work, query.count, pieces * _SECONDS_PER_PIECE, threads, pieces)
    if HALTED in outcomes:
        run_rows(slow_work, query.count, SLOW_SECONDS, threads, pieces)
    return results if query.batched else results[0]


def _refuse(query: Query, builders: Rows, players: int, row: int, fault: int) -> NoReturn:
    """Name the value that the kernel refused."""
    if fault == BAD_OWNER:
        _refuse_owners(query, row, players)
    if fault == TOO_MANY_STATIONS:
        _check_stations(query.board, builders, row, players)
    if fault == NO_POINTS:
        _check_route_points(query.board, query.owners, row)
    if fault == TOO_BIG:
        raise FastTTRError(f"a score in row {row} is beyond ±{MAX_SCORE:,}; use standings for it")
    query.refuse(row, row + 1)


def _refuse_owners(query: Query, row: int, players: int) -> NoReturn:
    owners = query.owners.row(row)
    if strays := np.flatnonzero((owners >= players) & (owners < OTHER)).tolist():
        route = strays[0]
        raise FastTTRError(
            f"{query.owners.place(row, route)} is seat {owners[route]}, but with "
            f"{counted(players, 'player')} a seat is 0 to {players - 1}"
        )
    query.refuse(row, row + 1)


def _check_stations(board: Board, builders: Rows, row: int, players: int) -> None:
    allowed = board.rules.stations
    for seat in range(players):
        cities = np.flatnonzero(builders.row(row) == seat)
        if len(cities) > allowed:
            raise FastTTRError(
                f"{builders.place(row, int(cities[allowed]))} gives seat {seat} more than the "
                f"{counted(allowed, 'station')} that this board allows"
            )


def _check_route_points(board: Board, owners: Rows, row: int) -> None:
    position = owners.row(row)
    for route in np.flatnonzero((position != FREE) & (position != OTHER)).tolist():
        try:
            board.rules.points_for(board.routes[route].length)
        except FastTTRError as error:
            raise FastTTRError(f"{owners.place(row, route)} is claimed, but {error}") from None


# Kernels that score rows of unchecked int8 owners. An input has a row for each row of the result,
# or one for them all. Only the rows of the result that start with PENDING are worked on, and those
# that were halted stay so. Each kernel returns SCORED, HALTED or a fault, and the fault's row.


@hot
@kernel
def longest_path_rows(
    graph: Graph, owners: Ints, bits: int, places: Ints, held: Ints, paths: Ints, halt: Ints
) -> tuple[int, int]:
    """Fill `paths` [n, players]. `bits` are the rules by which several can hold a route."""
    tally, position = new_tally(graph, 0), np.empty(len(graph.routes), np.int8)
    taken = np.zeros(HOLDINGS_SIZE, np.int16)
    players, outcome = paths.shape[1], SCORED
    for row in range(len(paths)):
        if paths[row, 0] != PENDING:
            continue
        if not _read_row(owners, row, players, OTHER, position):
            return BAD_OWNER, row
        _read_holdings(held, row, places, taken)
        for seat in range(players):
            count = gather(position, seat, tally.routes)
            if bits:
                count = gather_with_shared(bits, taken, position, seat, tally)
            routes = tally.routes[:count]
            cars, is_exact = longest_path(graph, routes, tally.network, tally.group, halt)
            paths[row, seat] = cars
            if not is_exact:
                paths[row, 0], outcome = PENDING, HALTED
                break
    return outcome, 0


@hot
@kernel
def final_score_rows(
    graph: Graph,
    table: Ints,
    owners: Ints,
    ticket_owners: Ints,
    station_owners: Ints,
    places: Ints,
    held: Ints,
    totals: Ints,
    halt: Ints,
) -> tuple[int, int]:
    """Fill `totals` [n, players]. The `points_table` must have the points of every held ticket.

    `held` has rows of the values at these `places` among the holdings.
    """
    tickets = ticket_owners.shape[1]
    scoring, tally = scoring_from(graph, tickets, table), new_tally(graph, tickets)
    players, outcome = totals.shape[1], SCORED
    scores, taken = np.empty(players, SCORE), np.zeros(HOLDINGS_SIZE, np.int16)
    position = np.empty(len(graph.routes), np.int8)
    holders = np.empty(tickets, np.int8)
    builders = np.empty(len(graph.first_arc) - 1, np.int8)
    for row in range(len(totals)):
        if totals[row, 0] != PENDING:
            continue
        if not _read_row(owners, row, players, OTHER, position):
            return BAD_OWNER, row
        if not _read_row(ticket_owners, row, players, FREE, holders):
            return BAD_HOLDER, row
        if not _read_row(station_owners, row, players, FREE, builders):
            return BAD_BUILDER, row
        if _has_too_many_stations(scoring, builders, players):
            return TOO_MANY_STATIONS, row
        if _has_route_without_points(scoring, position):
            return NO_POINTS, row
        _read_holdings(held, row, places, taken)
        if not score_table(scoring, position, holders, builders, taken, scores, tally, halt):
            outcome = HALTED
            continue
        for seat in range(players):
            if abs(scores[seat].total) > MAX_SCORE:
                return TOO_BIG, row
            totals[row, seat] = scores[seat].total
    return outcome, 0


@inner
def _read_row(rows: Ints, row: int, players: int, also_allowed: int, copy: Ints) -> bool:
    """Copy a row, so that no other thread can change it once it is checked."""
    given, is_valid = rows[min(row, len(rows) - 1)], True
    for i in range(len(copy)):
        owner = copy[i] = given[i]
        is_valid &= ((owner >= FREE) & (owner < players)) | (owner == also_allowed)
    return is_valid


@inlined
def _read_holdings(rows: Ints, row: int, places: Ints, holdings: Ints) -> None:
    for i in range(len(places)):
        holdings[places[i]] = rows[min(row, len(rows) - 1), i]


@inlined
def _has_too_many_stations(scoring: Scoring, builders: Ints, players: int) -> bool:
    for seat in range(players):
        built = 0
        for city in range(len(builders)):
            built += builders[city] == seat
        if built > scoring.bonuses[0].stations:
            return True
    return False


@inlined
def _has_route_without_points(scoring: Scoring, owners: Ints) -> bool:
    found = False
    for route in range(len(owners)):
        is_scored = (owners[route] != FREE) & (owners[route] != OTHER)
        found |= is_scored & (scoring.route_points[route] == UNKNOWN)
    return found
