"""Choices in the phases that only some maps have: laying cards, a mix of tickets, a passenger."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.rewards import passenger_worth
from fastttr._game.actions import PASS
from fastttr._game.layout import OPENING_MIX, PASSENGER, PAYING, BoardRecord, ViewRecord
from fastttr._game.passengers import boarding_city, colors_waiting
from fastttr._game.tickets import mix_range
from fastttr._rules.measures import PASSENGER_KINDS
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE, colored_spaces, suits
from fastttr._rules.sets import can_lay, fewest_sets
from fastttr._runtime.compiler import inner, separate

_LOCOMOTIVE, _WANTED, _SPARE, _SERVES = range(4)
"""The kinds of card to lay, from the last resort to the first choice."""


@separate
@inner
def rare_action(board: BoardRecord, view: ViewRecord) -> int:
    """A sensible action in any phase after OVER, for a bot that has no plans for its cards."""
    if view.table.phase == PAYING:
        return lay_card(board, view, view.mine.hand[:])
    if view.table.phase == PASSENGER:
        return _best_passenger(board, view)
    # Long tickets need most of a player's trains, so they are for the start.
    long = board.first_tickets // 2 if view.table.phase == OPENING_MIX else 0
    return mix_action(board, view, long)


@inner
def mix_action(board: BoardRecord, view: ViewRecord, long: int) -> int:
    """Draw as near to this many long tickets as the piles allow."""
    fewest, too_many = mix_range(board, view.table)
    return int(board.first_mix + max(fewest, min(long, too_many - 1)))


@inner
def _best_passenger(board: BoardRecord, view: ViewRecord) -> int:
    colors = colors_waiting(board, view.table, boarding_city(board, view.table))
    best, most = 0, -np.inf
    for color in range(PASSENGER_KINDS):
        if colors >> color & 1:
            worth = passenger_worth(board, view, color)
            if worth > most:
                best, most = color, worth
    return int(board.first_passenger + best)


@separate
@inner
def lay_card(board: BoardRecord, view: ViewRecord, spare: Ints) -> int:
    """Pay with the fewest sets, and fill them with `spare` cards, from the smallest pile first."""
    laid, hand, price = view.table.laid, view.mine.hand, board.prices[view.table.claimed]
    color = _paying_color(board, view, spare)
    colored = min(laid[color] + hand[color], colored_spaces(price))
    sets = fewest_sets(price, colored, laid[LOCOMOTIVE] + hand[LOCOMOTIVE])
    best, best_rank = PASS, (-1, 0)
    for kind in range(CARD_KINDS):
        if kind == LOCOMOTIVE:
            use = _SERVES if laid[kind] < price.length - sets - colored else _LOCOMOTIVE
        elif kind == color and laid[kind] < colored:
            use = _SERVES
        else:
            use = _SPARE if spare[kind] else _WANTED
        rank = (use, -int(hand[kind]))
        if rank > best_rank and can_lay(price, laid, hand, kind):
            best, best_rank = board.first_lay + kind, rank
    return best


@inner
def _paying_color(board: BoardRecord, view: ViewRecord, spare: Ints) -> int:
    """The colour that covers most spaces. Of equals, the one begun, and then the most spare."""
    laid, price = view.table.laid, board.prices[view.table.claimed]
    best, best_rank = 0, (-1, 0, 0)
    for color in range(LOCOMOTIVE):
        covered = min(laid[color] + view.mine.hand[color], colored_spaces(price))
        rank = (int(covered), int(laid[color]), int(spare[color]))
        if suits(price, color) and rank > best_rank:
            best, best_rank = color, rank
    return best
