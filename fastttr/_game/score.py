"""Scoring a game's state, by the rules layer."""

from typing import Any

from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.choices import Choices
from fastttr._board.constants import FREE
from fastttr._board.graph import Graph
from fastttr._game.layout import BoardRecord, StateRecord
from fastttr._rules.scoring import NOT_JOINED, Tally, new_tally, score_table
from fastttr._rules.worth import Scoring
from fastttr._runtime.compiler import allocating, inner


@inner
def graph_of(board: BoardRecord) -> Graph:
    first_arc = board.first_arc[: board.city_count + 1]
    return Graph(first_arc, board.arcs[: 2 * board.route_count], board.routes[: board.route_count])


@inner
def scoring_of(board: BoardRecord) -> Scoring:
    return Scoring(
        graph_of(board),
        board.route_points[:],
        Choices(board.first_pair[:], board.pairs[:]),
        board.ticket_points[:],
        board.places[: board.city_count],
        board.bonuses[:],
    )


@allocating
def tally_for(board: BoardRecord) -> Tally:
    return new_tally(graph_of(board), board.ticket_count)


@inner
def score_state(
    board: BoardRecord, state: StateRecord, scores: NDArray[Any], tally: Tally, halt: Ints
) -> bool:
    """`score_table` as if the game ended now. Also fills the state's `completed`."""
    scoring = scoring_of(board)
    owners, holders = state.table.owners[: board.route_count], state.ticket_owners
    stations = state.table.station_owners[: board.city_count]
    passengers = state.table.passengers[:]
    is_exact = score_table(
        scoring, owners, holders[: board.ticket_count], stations, passengers, scores, tally, halt
    )
    for ticket in range(board.ticket_count):
        is_joined = tally.best_choice[ticket] != NOT_JOINED
        state.completed[ticket] = (holders[ticket] != FREE) & is_joined
    return is_exact
