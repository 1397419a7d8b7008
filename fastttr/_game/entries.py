"""Scoring a game's state by the rules layer, and the engine's calls from Python."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Choices, Graph
from fastttr._board.constants import FREE
from fastttr._game.layout import BoardRecord, StateRecord, board_in, state_in, view_in
from fastttr._game.legal import is_legal, list_legal
from fastttr._game.turns import blank_secret, look, play, start_game
from fastttr._rules.hooks import holdings_in
from fastttr._rules.scoring import NOT_JOINED, Tally, new_tally, score_table
from fastttr._rules.worth import Scoring
from fastttr._runtime.compiler import allocating, inner, kernel

ILLEGAL = -1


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
    holdings = holdings_in(state.table)
    is_exact = score_table(
        scoring, owners, holders[: board.ticket_count], stations, holdings, scores, tally, halt
    )
    for ticket in range(board.ticket_count):
        is_joined = tally.best_choice[ticket] != NOT_JOINED
        state.completed[ticket] = (holders[ticket] != FREE) & is_joined
    return is_exact


# The calls from Python take records as the words that hold them. `legal` has room for every action,
# and one more. It is left holding the legal actions, and their number is returned.


@kernel
def start(board: Ints, state: Ints, seed: np.uint64) -> None:
    start_game(board_in(board), state_in(state), seed)


@kernel
def legal_now(board: Ints, words: Ints, legal: Ints) -> int:
    state = state_in(words)
    return list_legal(board_in(board), state.table, state.secrets[state.table.player], legal)


@kernel
def step(board: Ints, words: Ints, action: int, legal: Ints) -> int:
    """Play an action and list the next ones; or change nothing, and return ILLEGAL."""
    state = state_in(words)
    if not is_legal(board_in(board), state.table, state.secrets[state.table.player], action):
        return ILLEGAL
    play(board_in(board), state, action)
    return legal_now(board, words, legal)


@kernel
def fill_view(state: Ints, seat: int, view: Ints) -> None:
    look(state_in(state), seat, view_in(view))


@kernel
def blank_seat(board: Ints, view: Ints, seat: int) -> None:
    """Empty the secret part of a view, and work out the routes that are open to its seat."""
    blank_secret(board_in(board), view_in(view).table, view_in(view).mine, seat)


@kernel
def score(board: Ints, state: Ints, scores: NDArray[Any], halt: Ints) -> bool:
    return score_state(board_in(board), state_in(state), scores, tally_for(board_in(board)), halt)
