"""Where the engine calls the hooks of the maps' rules. No rule is named here."""

from itertools import accumulate

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE
from fastttr._board.holdings import HIDDEN
from fastttr._game.layout import (
    PAYING,
    ROUTE_SLOTS,
    SHAREABLE,
    BoardRecord,
    SecretRecord,
    StateRecord,
    TableRecord,
    ViewRecord,
)
from fastttr._graph.twins import close_route, shuts_out
from fastttr._map_rules import MAP_RULES
from fastttr._map_rules._rule import DONE
from fastttr._rules import hooks
from fastttr._rules.hooks import RULE_COUNT, SHOWS_ROUTES, holdings_in, plays_by, with_hook
from fastttr._rules.paying import Price, own_price
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.lanes import differs, excess, least, load, most, plus, splat, store
from fastttr._runtime.vectors import LANES

FIRST_QUESTIONS = tuple(accumulate((len(rule.questions) for rule in MAP_RULES), initial=PAYING + 1))
"""The phase of each rule's first question."""
ENDS_TURNS, GUESSES = with_hook("end_turn"), with_hook("guess")
CHANGES_SEATS = with_hook("bar_routes") | with_hook("set_size") | SHOWS_ROUTES


@separate
@inner
def set_up(board: BoardRecord, state: StateRecord) -> None:
    for rule in range(RULE_COUNT):
        if plays_by(board.rule_bits, rule):
            hooks.set_up(rule, board, state.table, state.stream[:])
    for seat in range(board.players if board.has_locks else 0):
        renew_seat(board, state.table, state.secrets[seat])


@separate
@inner
def ask_from(board: BoardRecord, table: TableRecord, first: int) -> bool:
    """Tell the rules of a claim, from this one on. False if one of them asks a question."""
    for rule in range(first, RULE_COUNT):
        if plays_by(board.rule_bits, rule):
            table.claimed_end = 0
            question = hooks.after_claim(rule, board, table)
            if question != DONE:
                table.phase = FIRST_QUESTIONS[rule] + question
                return False
    table.claimed = table.claimed_end = 0
    return True


@inner
def answer(board: BoardRecord, table: TableRecord, rule: int, choice: int) -> bool:
    """Returns whether the turn is over."""
    question = hooks.play(rule, board, table, choice)
    if question == DONE:
        return ask_from(board, table, rule + 1)
    table.phase = FIRST_QUESTIONS[rule] + question
    return False


@separate
@inner
def end_turn(board: BoardRecord, state: StateRecord, is_over: bool) -> None:
    for rule in range(RULE_COUNT):
        if plays_by(board.rule_bits & ENDS_TURNS, rule):
            hooks.end_turn(rule, board, state.table, state.stream[:], is_over)


@separate
@inner
def guess_secrets(board: BoardRecord, table: TableRecord, stream: Ints) -> None:
    for rule in range(RULE_COUNT):
        if plays_by(board.rule_bits, rule):
            hooks.guess(rule, board, table, stream)


@inlined
def price_to_pay(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> Price:
    """In the PAYING phase."""
    if table.buying:
        return own_price(board.rule_actions[table.buying - 1].price, mine.set_size)
    return own_price(board.prices[table.claimed], mine.set_size)


# Which routes a seat may claim, on a board with locks.


@separate
@inner
def renew_seat(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> None:
    """Ask again what the seat may claim, and at what price."""
    mine.set_size = 0
    for first in range(0, ROUTE_SLOTS, LANES):
        store(mine.barred_routes, first, splat(0))
    for rule in range(RULE_COUNT):
        if plays_by(board.rule_bits, rule):
            hooks.bar_routes(rule, board, table, mine.seat, mine.barred_routes[:])
            size = hooks.set_size(rule, board, table, mine.seat)
            if size and not 0 < mine.set_size < size:
                mine.set_size = size
    for first in range(0, board.route_count, LANES):
        is_owned = least(differs(load(table.owners, first), splat(FREE)), splat(1))
        is_shut = most(is_owned, load(mine.barred_routes, first))
        later = most(load(mine.open_routes, first), load(mine.locked_routes, first))
        store(mine.open_routes, first, excess(least(later, splat(1)), is_shut))
        store(mine.locked_routes, first, least(later, plus(is_shut, is_shut)))


@separate
@inner
def close_with_locks(board: BoardRecord, mine: SecretRecord, route: int, owner: int) -> None:
    could_have = mine.open_routes[route] or mine.locked_routes[route]
    is_shut_out = shuts_out(owner, mine.seat, board.closes_twins)
    close_route(board.routes, route, is_shut_out, mine.open_routes)
    close_route(board.routes, route, is_shut_out, mine.locked_routes)
    if could_have and owner != mine.seat and board.rule_claims[route]:
        mine.locked_routes[route] = SHAREABLE


@separate
@inner
def close_shared(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> None:
    """For a new seat: close the routes that it holds together with others."""
    shared = mine.barred_routes[: board.route_count]  # `renew_seat` fills it afterwards.
    for route in range(len(shared)):
        shared[route] = FREE
    hooks.show_all_routes(board.rule_bits, holdings_in(table), mine.seat, shared)
    for route in range(len(shared)):
        if shared[route] != FREE:
            close_with_locks(board, mine, route, mine.seat)


@separate
@inner
def show_holdings(state: StateRecord, seat: int, view: ViewRecord) -> None:
    """Copy into a view what the rules add to a game, without what they keep from the seat."""
    held, copy, mine = holdings_in(state.table), holdings_in(view.table), state.secrets[seat]
    shown = state.shown
    for first in range(shown.first_holding, shown.holding_stop, LANES):
        store(copy, first, most(load(held, first), load(HIDDEN[seat], first)))
    for first in range(0, shown.locked_stop, LANES):
        store(view.mine.locked_routes, first, load(mine.locked_routes, first))
        store(view.mine.barred_routes, first, load(mine.barred_routes, first))
    if shown.sharers >> seat & 1:
        hooks.show_all_routes(shown.rule_bits, held, seat, view.table.owners[: shown.locked_stop])
