"""A bot's cards and the routes that it means to claim. All of it works from Python too."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE
from fastttr._bots.moves import is_free
from fastttr._game.actions import NO_ACTION, claim_of
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._jit.bots import thrifty_claim
from fastttr._jit.tables import check_view
from fastttr._rules.lacking import SharingRecord, is_exact, name_cards, new_sharing, share_hand
from fastttr._rules.paying import PRICE, holds, own_price
from fastttr._runtime.compiler import allocating, exported, inner, kernel
from fastttr._runtime.intrinsics import instruction
from fastttr._runtime.records import copy_record


@exported
@kernel
def cards_lacking(board: BoardRecord, view: ViewRecord, routes: Ints) -> NDArray[np.int64]:
    """The fewest further cards with which this seat could pay for some routes, by kind.

    The hand is shared out in the best way, under the board's rules for gray routes, ferries,
    locomotives and sets of any cards. The total is exact, and those cards would do. Others may do
    as well: a locomotive in hand is counted for the colour that is lacking most, and a gray route
    for which nothing is left gets a colour that is lacking least. Tunnels' extra cards are not
    counted.

    Parameters
    ----------
    board, view : record
        As a bot is given them.
    routes : ndarray of int, or of bool [routes]
        Route ids, as from `ticket_path`, or a mask, as from `network_routes`. Each counts once, and
        only if it is still open to this seat.

    Returns
    -------
    ndarray of int64, [9]
        The eight colours, and then the locomotives that ferries lack.

    Raises
    ------
    FastTTRError
        If the view is of another board, or the board has no such route. Also if the search is too
        long, which takes dozens of gray routes or ferries and a huge hand.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> view = jit.view(jit.new_game(board, 1), 0)
    >>> cars, routes = jit.ticket_path(board, view, usa.ticket_id("Seattle", "New York"))
    >>> cars - 4 <= int(jit.cards_lacking(board, view, routes).sum()) <= cars
    True
    """
    wanted, prices = _ids_in(_open_among(board, view, routes)), _own_prices(board, view)
    sharing, cards = new_sharing(), np.empty(CARD_KINDS, np.int64)
    name_cards(sharing, board.cards, _lacking(prices, wanted, _hand_of(view), sharing), cards)
    return cards


@exported
@kernel
def sparing_claim(board: BoardRecord, view: ViewRecord, route: int, routes: Ints) -> int:
    """The legal claim of a route that leaves some `routes` lacking the fewest cards.

    Ties go to the fewest locomotives, and then to the colour held least. It is NO_ACTION if there
    is no legal claim. As with `thrifty_claim`, it is the claim with sets only if nothing else pays.

    `routes` may hold `route` itself, or a twin of it: neither is needed afterwards. The arguments
    and errors are as for `jit.cards_lacking`.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("usa"), 2)
    >>> view = jit.view(jit.new_game(board, 1), 0)
    >>> jit.sparing_claim(board, view, 0, np.array([0, 5])) == jit.NO_ACTION  # Tickets first.
    True
    """
    is_wanted, best = _open_among(board, view, routes), thrifty_claim(board, view, route)
    if best == NO_ACTION or best >= board.first_set_claim:
        return best
    twin = board.routes[route].twin
    while twin != route:
        is_wanted[twin], twin = False, board.routes[twin].twin
    is_wanted[route] = False
    wanted, hand, sharing = _ids_in(is_wanted), _hand_of(view), new_sharing()
    prices = _own_prices(board, view)
    best_rank: tuple[int, Any, Any] = (1 << 62, 0, 0)
    for action in range(board.first_claim[route], board.first_claim[route + 1]):
        claim = claim_of(board, action)
        colored = board.length[route] - claim.locomotives
        if holds(hand, claim.color, colored, claim.locomotives):
            _spend(hand, claim.color, colored, claim.locomotives)
            lacking = _lacking(prices, wanted, hand, sharing)
            _spend(hand, claim.color, -colored, -claim.locomotives)
            rank = (lacking, np.int64(claim.locomotives), hand[claim.color])
            if rank < best_rank:
                best, best_rank = action, rank
    return best


@inner
def _spend(hand: Ints, color: int, colored: int, locomotives: int) -> None:
    hand[color] -= colored
    hand[LOCOMOTIVE] -= locomotives


@inner
def _lacking(prices: Any, routes: Ints, hand: Ints, sharing: SharingRecord) -> int:
    count = share_hand(prices, routes, hand, sharing)
    if not is_exact(sharing):
        raise FastTTRError("there are too many ways to share out this hand: give fewer routes")
    return count


@allocating
def _own_prices(board: BoardRecord, view: ViewRecord) -> Any:
    prices = np.empty(board.route_count, PRICE)
    for route in range(board.route_count):
        copy_record(prices[route], board.prices[route])
        prices[route].set_size = own_price(prices[route], view.mine.set_size).set_size
    return prices


@allocating
def _hand_of(view: ViewRecord) -> Ints:
    hand = np.empty(CARD_KINDS, np.int64)
    for kind in range(CARD_KINDS):
        hand[kind] = view.mine.hand[kind]
    return hand


@allocating
def _open_among(board: BoardRecord, view: ViewRecord, routes: Ints) -> NDArray[np.bool_]:
    check_view(board, view)
    is_mask, is_wanted = _is_mask(routes), np.zeros(board.route_count, np.bool_)
    if is_mask and len(routes) != board.route_count:
        raise FastTTRError("a mask of routes must have one entry for each route")
    for i in range(len(routes)):
        route = i if is_mask else np.int64(routes[i] | 0)  # Floats have no `|`, so do not compile.
        if not 0 <= route < board.route_count:
            raise FastTTRError("the board has no route with this id")
        is_wanted[route] = is_free(view, int(route)) and (routes[i] != 0 or not is_mask)
    return is_wanted


@instruction
def _is_mask(_: Any, routes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_constant(types.boolean, routes.dtype == types.boolean)

    return types.boolean(routes), emit


@allocating
def _ids_in(mask: NDArray[np.bool_]) -> Ints:
    ids, count = np.empty(len(mask), np.int64), 0
    for route in range(len(mask)):
        ids[count] = route
        count += mask[route]
    return ids[:count]
