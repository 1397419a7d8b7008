"""What a bot buys under a map's rule before its move, for the routes that it means to claim."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import LOCOMOTIVE
from fastttr._game.actions import NO_ACTION
from fastttr._game.layout import ROUTE_SLOTS, BoardRecord, ViewRecord
from fastttr._game.legal import is_legal_rare
from fastttr._rules import hooks
from fastttr._rules.paying import best_color, is_affordable, own_price
from fastttr._runtime.compiler import inner, separate
from fastttr._runtime.records import Record, field


class ShoppingRecord(Record):
    wanted: Ints = field(np.int8, ROUTE_SLOTS)  # As the hook `action_worth` takes it.
    no_routes: Ints = field(np.int8, ROUTE_SLOTS)
    # The result: the best purchase that those routes call for, and the best of the others.
    needed: int = field(np.int64)
    extra: int = field(np.int64)
    fees: int = field(np.int64)  # Of all that are needed.


@inner
def want_nothing(board: BoardRecord, shopping: ShoppingRecord) -> None:
    for route in range(board.route_count):
        shopping.wanted[route] = 0


@separate
@inner
def list_purchases(board: BoardRecord, view: ViewRecord, shopping: ShoppingRecord) -> None:
    """Whatever my cards are. A purchase is needed if it is worth nothing without the routes."""
    shopping.needed = shopping.extra = NO_ACTION
    shopping.fees, most_needed, most_extra = 0, 0.0, 0.0
    for i in range(board.purchase_count):
        number = board.purchases[i]
        action = board.rule_actions[number - board.first_rule_action]
        if action.with_sets:
            continue
        rule, choice, rates = action.rule, action.choice, board.usual_rates[action.rule]
        worth = hooks.action_worth(rule, board, view.table, choice, rates, shopping.wanted[:])
        if worth <= 0:
            continue
        if hooks.action_worth(rule, board, view.table, choice, rates, shopping.no_routes[:]) <= 0:
            shopping.fees += action.fee
            if worth > most_needed:
                shopping.needed, most_needed = number, worth
        elif worth > most_extra:
            shopping.extra, most_extra = number, worth


@separate
@inner
def purchase(
    board: BoardRecord, view: ViewRecord, number: int, locomotives: int, cards: int
) -> int:
    """The action that buys it with at most these locomotives and other cards, or NO_ACTION."""
    if number == NO_ACTION:
        return NO_ACTION
    action = board.rule_actions[number - board.first_rule_action]
    locomotives = min(locomotives, view.mine.hand[LOCOMOTIVE])
    if action.fee <= locomotives:
        return number if is_legal_rare(board, view.table, view.mine, number) else NO_ACTION
    # Sets come after all the locomotives in hand, so those must all be spare.
    in_sets = (action.fee - locomotives) * own_price(action.price, view.mine.set_size).set_size
    if locomotives < view.mine.hand[LOCOMOTIVE] or in_sets > cards:
        return NO_ACTION
    for i in range(board.purchase_count):
        other = board.rule_actions[board.purchases[i] - board.first_rule_action]
        is_same = other.rule == action.rule and other.choice == action.choice
        if is_same and is_legal_rare(board, view.table, view.mine, board.purchases[i]):
            return int(board.purchases[i])
    return NO_ACTION


@inner
def purchase_to_claim(
    board: BoardRecord, view: ViewRecord, shopping: ShoppingRecord, route: int
) -> int:
    """The one purchase that opens a route and leaves me the cards for it, or NO_ACTION."""
    want_nothing(board, shopping)
    shopping.wanted[route] = 1
    list_purchases(board, view, shopping)
    hand, price = view.mine.hand, board.prices[route]
    if shopping.needed == NO_ACTION:
        return NO_ACTION
    fee = board.rule_actions[shopping.needed - board.first_rule_action].fee
    held = hand[best_color(price.color, hand)]
    if fee < shopping.fees or not is_affordable(price, held, hand[LOCOMOTIVE] - fee):
        return NO_ACTION
    return purchase(board, view, shopping.needed, hand[LOCOMOTIVE], 0)
