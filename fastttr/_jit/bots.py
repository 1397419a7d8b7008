"""What a bot needs, given its board and view. All of it works from Python too.

Each call refuses a view of another board, deck, rules or number of players.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.constants import LOCOMOTIVE, UNREACHABLE
from fastttr._bots import moves
from fastttr._bots.moves import rare_action
from fastttr._bots.plans import best_pair
from fastttr._bots.random import random_action as any_action
from fastttr._game import actions, legal
from fastttr._game.actions import NO_ACTION
from fastttr._game.entries import graph_of
from fastttr._game.layout import NO_CARD, OVER, TURN, BoardRecord, ViewRecord
from fastttr._graph.dijkstra import NO_ROUTE, find_path, new_search
from fastttr._jit.tables import check_view, prices_of
from fastttr._rules.paying import is_payment
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import exported, inlined, inner, kernel

_MOST_CHOICES = 2**32 - 1


@inlined
def _is_to_play(board: BoardRecord, view: ViewRecord) -> bool:
    check_view(board, view)
    return bool(view.mine.seat == view.table.player and view.table.phase != OVER)


@kernel
def legal_actions(board: BoardRecord, view: ViewRecord) -> NDArray[np.int32]:
    """The legal actions, in ascending order; none unless it is this seat's move.

    Parameters
    ----------
    board, view : record
        As a bot is given them.

    Returns
    -------
    ndarray of int32, [actions]

    Raises
    ------
    FastTTRError
        If the view is of another board, deck, rules or number of players.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("usa"), 2)
    >>> view = jit.view(jit.new_game(board, 1), 0)
    >>> (jit.legal_actions(board, view) - jit.KEEP).tolist()  # Two or three of the tickets.
    [3, 5, 6, 7]
    """
    found = np.empty(board.action_count + 1, np.int32)
    count = legal.list_legal(board, view.table, view.mine, found) if _is_to_play(board, view) else 0
    return found[:count]


@kernel
def is_legal(board: BoardRecord, view: ViewRecord, action: int) -> bool:
    """Whether this seat may play an action now.

    `action` may be any integer. `board` and `view` are as for `jit.legal_actions`.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("usa"), 2)
    >>> view = jit.view(jit.new_game(board, 1), 0)
    >>> jit.is_legal(board, view, jit.KEEP + 0b111), jit.is_legal(board, view, jit.DRAW_BLIND)
    (True, False)
    """
    return _is_to_play(board, view) and legal.is_legal(board, view.table, view.mine, action)


@kernel
def random_below(stream: Ints, count: int) -> int:
    """The stream's next number, from 0 to count - 1.

    Parameters
    ----------
    stream : ndarray of uint64, [1]
        The bot's random numbers. It moves on.
    count : int

    Returns
    -------
    int

    Raises
    ------
    FastTTRError
        If the stream is empty, or `count` is not from 1 to 2**32 - 1.

    Examples
    --------
    >>> 0 <= jit.random_below(jit.new_stream(1), 6) < 6
    True
    """
    if len(stream) == 0 or not 0 < count <= _MOST_CHOICES:
        raise FastTTRError("random_below takes a stream, and a count from 1 to 2**32 - 1")
    return below(stream, count)


@exported
@kernel
def random_action(board: BoardRecord, view: ViewRecord, stream: Ints) -> int:
    """A legal action, each as likely as any other; NO_ACTION unless it is this seat's move.

    `board` and `view` are as for `jit.legal_actions`. `stream` is as for `jit.random_below`.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("usa"), 2)
    >>> view = jit.view(jit.new_game(board, 1), 0)
    >>> jit.is_legal(board, view, jit.random_action(board, view, jit.new_stream(1)))
    True
    """
    if len(stream) == 0:
        raise FastTTRError("a stream is a uint64 array of one element")
    if not _is_to_play(board, view):
        return NO_ACTION
    return any_action(board, view.table, view.mine, stream)


@exported
@kernel
def special_action(board: BoardRecord, view: ViewRecord) -> int:
    """A sensible action in the phases that only some maps have, which are those above OVER.

    In PAYING it uses the fewest sets, and fills them from its smallest piles of cards. To a
    rule's question it gives the answer that should gain most. In OPENING_MIX it asks for half long
    tickets, and in MIX for as few as it can.

    It is legal, or else NO_ACTION: in any other phase, or unless it is this seat's move. `board`
    and `view` are as for `jit.legal_actions`.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("germany"), 2)
    >>> view = jit.view(jit.new_game(board, 1), 0)
    >>> int(jit.special_action(board, view) - board.first_mix)  # Two of the four are long.
    2
    """
    if not _is_to_play(board, view) or view.table.phase < OVER:
        return NO_ACTION
    return rare_action(board, view)


@inner
def _check_route(board: BoardRecord, route: int) -> None:
    if not 0 <= route < board.route_count:
        raise FastTTRError("the board has no route with this id")


@kernel
def thrifty_claim(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """The legal claim of a route that spends the fewest locomotives; NO_ACTION if there is none.

    If only sets of any cards can pay, it is the claim with sets, which leads to the PAYING phase.

    `board` and `view` are as for `jit.legal_actions`. `route` is as for `jit.claim_action`.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("usa"), 2)
    >>> view = jit.view(jit.new_game(board, 1), 0)
    >>> jit.thrifty_claim(board, view, 0) == jit.NO_ACTION  # Tickets must be chosen first.
    True
    """
    _check_route(board, route)
    if not _is_to_play(board, view) or view.table.phase != TURN:
        return NO_ACTION
    return moves.any_claim(board, view, route)


@kernel
def claim_action(board: BoardRecord, route: int, color: int, locomotives: int) -> int:
    """The action for this payment, legal now or not; NO_ACTION if it never pays for the route.

    Parameters
    ----------
    board : record
        As a bot is given it.
    route : int
    color : int
        The colour of the cards, from 0 to 7. It is ignored if all of them are locomotives.
    locomotives : int
        How many of the cards are locomotives.

    Returns
    -------
    int

    Raises
    ------
    FastTTRError
        If the board has no such route.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("usa"), 2)
    >>> action = jit.claim_action(board, 0, jit.LOCOMOTIVE, int(board.length[0]))
    >>> jit.claim_of(board, action)[0]
    0
    """
    _check_route(board, route)
    if is_payment(board.prices[route], color, locomotives):
        return actions.claim_action(board, route, color, locomotives)
    return NO_ACTION


@kernel
def claim_of(board: BoardRecord, action: int) -> tuple[int, int, int]:
    """A claim's route, colour and locomotives. For any other action, the route is -1.

    Parameters
    ----------
    board : record
        As a bot is given it.
    action : int

    Returns
    -------
    route, color, locomotives : int
        The colour is LOCOMOTIVE if the claim spends nothing else. It is -1 for a claim with sets,
        whose cards are laid afterwards.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("usa"), 2)
    >>> jit.claim_of(board, jit.DRAW_BLIND)
    (-1, 0, 0)
    """
    if board.first_set_claim <= action < board.first_lay:
        return moves.route_claimed(board, action), NO_CARD, 0
    if not board.first_claim[0] <= action < board.first_set_claim:
        return NO_ROUTE, 0, 0
    claim = actions.claim_of(board, action)
    return int(claim.route), int(claim.color), int(claim.locomotives)


@kernel
def station_action(board: BoardRecord, city: int, color: int, cards: int) -> int:
    """The action that builds a station with `cards` of a colour, and the rest in locomotives.

    Parameters
    ----------
    board : record
        As a bot is given it.
    city : int
    color : int
        From 0 to 7. It is ignored if `cards` is 0.
    cards : int

    Returns
    -------
    int
        The action, legal now or not. NO_ACTION if no station on this board is paid that way.

    Raises
    ------
    FastTTRError
        If the board has no such city.

    Examples
    --------
    >>> europe = ttr.load_board("europe")
    >>> action = jit.station_action(jit.board_record(europe, 2), europe.city_id("Wien"), 0, 1)
    >>> "Wien" in ttr.Game(europe, 2).action_name(action)
    True
    """
    if not 0 <= city < board.city_count:
        raise FastTTRError("the board has no city with this id")
    if board.stations and (cards == 0 or (0 < cards <= board.stations and 0 <= color < LOCOMOTIVE)):
        return actions.station_action(board, city, color, cards)
    return NO_ACTION


@exported
@kernel
def ticket_path(
    board: BoardRecord, view: ViewRecord, ticket: int, weights: Ints | None = None
) -> tuple[int, NDArray[np.int64]]:
    """The cars or `weights` that a ticket still takes, or UNREACHABLE, and the routes to claim.

    A ticket with several choices takes its cheapest. Cars count a route's mountains too.

    Parameters
    ----------
    board, view : record
        As a bot is given them.
    ticket : int
    weights : ndarray of int, [routes], optional
        What each free route costs, in place of its cars.

    Returns
    -------
    cost : int
    routes : ndarray of int64, [steps]
        The routes of a cheapest path, without those that this seat owns.

    Raises
    ------
    FastTTRError
        If the board has no such ticket, or the weights are not whole numbers from 0, one for
        each route.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> view = jit.view(jit.new_game(board, 1), 0)
    >>> cars, routes = jit.ticket_path(board, view, usa.ticket_id("Denver", "El Paso"))
    >>> cars, len(routes)
    (4, 2)
    """
    check_view(board, view)
    if not 0 <= ticket < board.ticket_count:
        raise FastTTRError("the board has no ticket with this id")
    graph = graph_of(board)
    costs, path = np.empty(board.route_count, np.int64), np.empty(board.city_count, np.int64)
    moves.weigh_by_cars(board, view, costs)
    if weights is not None:
        prices, _ = prices_of(graph, weights)
        for route in range(board.route_count):
            if costs[route] > 0:
                costs[route] = prices[0, route]
    search = new_search(graph)
    start, end, _ = best_pair(board, costs, ticket, 0, search)
    size = find_path(graph, costs, end, start, search, path)
    return min(search.distance[start], UNREACHABLE), path[: moves.keep_open(view, path, size)]
