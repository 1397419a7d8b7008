"""Starting a game, carrying out legal actions, and showing a seat its view."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE, MAX_DRAW, NO_TICKET, TUNNEL_CARDS
from fastttr._board.holdings import HOLDING_FIELDS
from fastttr._game import map_rules
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    DRAW_TICKETS,
    KEEP,
    PASS,
    PAY_TUNNEL,
    claim_of,
    station_of,
)
from fastttr._game.layout import (
    CITY_SLOTS,
    MIX,
    NO_CARD,
    NOT_LAST_ROUND,
    OPENING,
    OPENING_MIX,
    OVER,
    PAYING,
    ROUTE_SLOTS,
    SECOND_CARD,
    SECRET,
    TABLE,
    TICKET_SLOTS,
    TICKETS,
    TUNNEL,
    TURN,
    UNSEEN,
    BoardRecord,
    ClaimRecord,
    SecretRecord,
    StateRecord,
    TableRecord,
    ViewRecord,
)
from fastttr._game.map_rules import ENDS_TURNS, price_to_pay
from fastttr._game.piles import (
    cards_left,
    deal_opening,
    deal_row,
    discard,
    draw_card,
    has_second_card,
    keep_tickets,
    offer_mix,
    offer_tickets,
    spend,
    take_unreplaced,
    tidy_row,
)
from fastttr._graph.twins import close_route, shuts_out
from fastttr._map_rules._rule import NO_ROUTE
from fastttr._rules import hooks
from fastttr._rules.paying import is_paid
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.intrinsics import instruction
from fastttr._runtime.lanes import load, store
from fastttr._runtime.records import clear_record, copy_record
from fastttr._runtime.vectors import LANES

IDLE_ROUNDS = 10
"""A game ends after this many rounds of nothing but passes and tunnels given up."""
MAX_STEPS = 1 << 21
"""No game is longer: under 12,000 turns change anything, with 100 idle steps at most after each."""
SHUFFLES = 0
"""The branch of a game's seed that shuffles. Seat s draws its own numbers from branch 1 + s."""
_USUAL_ROUTES = 2 * LANES


@separate
@inner
def start_game(board: BoardRecord, state: StateRecord, seed: np.uint64) -> None:
    clear_record(state)
    table = state.table
    table.mark = board.mark
    copy_record(state.shown, board.shown)
    state.shown.sharers = 0
    state.stream[0] = branch(seed, SHUFFLES)
    for route in range(ROUTE_SLOTS):
        table.owners[route] = FREE
    for city in range(CITY_SLOTS):
        table.station_owners[city] = FREE
    for i in range(TUNNEL_CARDS):
        table.turned[i] = NO_CARD
    for kind in range(CARD_KINDS):
        state.deck[kind] = board.cards[kind]
        table.deck_size += board.cards[kind]
    for seat in range(board.players):
        blank_secret(board, table, state.secrets[seat], seat)
        table.trains[seat], table.card_counts[seat] = board.trains, board.starting_cards
        if board.starting_locomotives:
            _give_locomotives(state, seat, board.starting_locomotives)
    for seat in range(board.players):
        for _ in range(board.starting_cards):
            state.secrets[seat].hand[draw_card(state)] += 1
    deal_row(state)
    tidy_row(board, state)
    deal_opening(board, state)
    if board.rule_bits:
        map_rules.set_up(board, state)
    table.phase, table.turns_left = OPENING if table.offer_sizes[0] else TURN, NOT_LAST_ROUND
    if board.mixed_tickets and board.first_tickets:
        table.phase = OPENING_MIX


@separate
@inner
def _give_locomotives(state: StateRecord, seat: int, count: int) -> None:
    state.secrets[seat].hand[LOCOMOTIVE] = state.table.seen_cards[seat, LOCOMOTIVE] = count
    state.table.card_counts[seat] += count
    state.deck[LOCOMOTIVE] -= count
    state.table.deck_size -= count


@inner
def blank_secret(board: BoardRecord, table: TableRecord, mine: SecretRecord, seat: int) -> None:
    """A seat with no cards or tickets, at this table."""
    clear_record(mine)
    mine.seat = seat
    for ticket in range(TICKET_SLOTS):
        mine.tickets[ticket], mine.ticket_places[ticket] = NO_TICKET, UNSEEN
    for i in range(MAX_DRAW):
        mine.offer[i] = NO_TICKET
    for route in range(board.route_count):
        mine.open_routes[route] = 1
    for route in range(board.route_count):
        if table.owners[route] != FREE:
            _close(board, mine, route, table.owners[route])
    if board.has_locks:
        map_rules.close_shared(board, table, mine)
        map_rules.renew_seat(board, table, mine)


@inner
def look(state: StateRecord, seat: int, view: ViewRecord) -> None:
    """Fill a VIEW. It is a copy, so nothing hidden can be reached or changed through it."""
    copy_record(view.table, state.table)
    copy_record(view.mine, state.secrets[seat])
    if state.shown.rule_bits:
        map_rules.show_holdings(state, seat, view)


@separate
@inner
def play(board: BoardRecord, state: StateRecord, action: int) -> None:
    """Carry out an action, which must be legal."""
    table = state.table
    mine = state.secrets[table.player]
    if action <= DRAW_BLIND:
        turn_is_over = _take_card(board, state, mine, action)
    elif action >= board.first_set_claim:
        turn_is_over = _play_rare(board, state, mine, action)
    elif action >= board.first_claim[0]:
        turn_is_over = _lay_cards(board, state, mine, claim_of(board, action))
    elif action >= board.first_station:
        turn_is_over = True
        _build_station(board, table, mine, action)
    elif action >= KEEP:
        turn_is_over = table.phase == TICKETS
        keep_tickets(board, state, action - KEEP)
        if not turn_is_over:
            _end_opening_choice(board, table)
    elif action == DRAW_TICKETS:
        turn_is_over, table.phase = False, MIX if board.mixed_tickets else TICKETS
        if table.phase == TICKETS:
            offer_tickets(board, state, table.player, board.later_tickets, False)
    elif table.phase == PAYING:  # A pass.
        turn_is_over = _end_paying(board, state)
    else:
        turn_is_over = True
        if action >= PAY_TUNNEL:
            turn_is_over = _claim(
                board, state, table.tunnel, table.tunnel_extra, action - PAY_TUNNEL
            )
        clear_record(table.tunnel)
        table.tunnel_extra = 0
    if turn_is_over or action <= DRAW_BLIND:
        tidy_row(board, state)
    if turn_is_over:
        _end_turn(board, table, action)
        if board.rule_bits & ENDS_TURNS:
            map_rules.end_turn(board, state, table.phase == OVER)


@inner
def _take_card(board: BoardRecord, state: StateRecord, mine: SecretRecord, action: int) -> bool:
    table = state.table
    is_last = table.phase == SECOND_CARD
    if cards_left(table):
        card = draw_card(state)
        if action != DRAW_BLIND:
            card, table.face_up[action] = table.face_up[action], card
    else:
        card = take_unreplaced(table, action)
    if action != DRAW_BLIND:
        table.seen_cards[mine.seat, card] += 1
        is_last |= (card == LOCOMOTIVE) & board.locomotive_takes_turn
    mine.hand[card] += 1
    table.card_counts[mine.seat] += 1
    table.phase = SECOND_CARD
    return bool(is_last | (not has_second_card(board, table)))


@inner
def _lay_cards(
    board: BoardRecord, state: StateRecord, mine: SecretRecord, claim: ClaimRecord
) -> bool:
    """Claim a route. False if the turn goes on, as when a tunnel asks for more."""
    table = state.table
    if board.tunnel[claim.route]:
        table.tunnel_extra = _turn_cards(state, claim.color)
    if table.tunnel_extra == 0:
        return _claim(board, state, claim, 0, 0)
    table.phase = TUNNEL
    copy_record(table.tunnel, claim)
    seen = table.seen_cards[mine.seat]
    seen[claim.color] = max(seen[claim.color], board.length[claim.route] - claim.locomotives)
    seen[LOCOMOTIVE] = max(seen[LOCOMOTIVE], claim.locomotives)
    return False


@inner
def _turn_cards(state: StateRecord, color: int) -> int:
    """Turn a tunnel's cards and discard them. Returns how many cost an extra card."""
    table, extra = state.table, 0
    for i in range(TUNNEL_CARDS):
        table.turned[i] = draw_card(state) if cards_left(table) else NO_CARD
    for i in range(TUNNEL_CARDS):
        if table.turned[i] != NO_CARD:
            discard(table, table.turned[i], 1)
            extra += table.turned[i] == color or table.turned[i] == LOCOMOTIVE
    return extra


@inner
def _claim(
    board: BoardRecord, state: StateRecord, claim: ClaimRecord, extra: int, extra_locomotives: int
) -> bool:
    """Pay for a route and take it. False if a map's rule then asks a question."""
    table, route = state.table, claim.route
    mine, locomotives = state.secrets[table.player], claim.locomotives + extra_locomotives
    spend(table, mine, claim.color, board.length[route] + extra - locomotives)
    spend(table, mine, LOCOMOTIVE, locomotives)
    _place_trains(board, state, route)
    if not board.rule_bits:
        return True
    table.claimed = route
    return map_rules.ask_from(board, table, 0)


@separate
@inner
def _play_rare(board: BoardRecord, state: StateRecord, mine: SecretRecord, action: int) -> bool:
    """An action that only some maps have. Returns whether the turn is over."""
    table = state.table
    if action >= board.first_rule_action:
        return _play_by_rule(board, state, action - board.first_rule_action)
    if action >= board.first_mix:
        offer_mix(board, state, action - board.first_mix)
        _end_mix(board, table)
        return False
    if action >= board.first_lay:
        spend(table, mine, action - board.first_lay, 1)
        table.laid[action - board.first_lay] += 1
        return is_paid(price_to_pay(board, table, mine), table.laid) and _end_paying(board, state)
    table.claimed, table.phase = board.set_routes[action - board.first_set_claim], PAYING
    _place_trains(board, state, table.claimed)
    return False


@separate
@inner
def _play_by_rule(board: BoardRecord, state: StateRecord, place: int) -> bool:
    """A route is taken before it is paid for, as usual. A purchase takes effect afterwards."""
    table, action = state.table, board.rule_actions[place]
    if action.phase != TURN:
        return map_rules.answer(board, table, action.rule, action.choice)
    if action.route != NO_ROUTE:
        hooks.play(action.rule, board, table, action.choice)
        owner, table.claimed = table.owners[action.route], action.route
        _place_trains(board, state, action.route)
        table.owners[action.route] = owner
        state.shown.sharers |= 1 << table.player
    if action.with_sets:
        table.buying, table.phase = place + 1, PAYING
    else:
        spend(table, state.secrets[table.player], LOCOMOTIVE, action.fee)
        _buy(board, state, place)
    return False


@separate
@inner
def _buy(board: BoardRecord, state: StateRecord, place: int) -> None:
    """The turn goes on."""
    table, action = state.table, board.rule_actions[place]
    hooks.play(action.rule, board, table, action.choice)
    table.phase = TURN
    tidy_row(board, state)
    if board.has_locks:
        map_rules.renew_seat(board, table, state.secrets[table.player])


@separate
@inner
def _end_paying(board: BoardRecord, state: StateRecord) -> bool:
    table = state.table
    for kind in range(CARD_KINDS):
        table.laid[kind] = 0
    place, table.buying = table.buying - 1, 0
    if place >= 0 and board.rule_actions[place].route == NO_ROUTE:
        _buy(board, state, place)
        return False
    return map_rules.ask_from(board, table, 0)


@inner
def _end_mix(board: BoardRecord, table: TableRecord) -> None:
    """In the opening, every seat is dealt before any returns a ticket."""
    if table.phase == MIX:
        table.phase = TICKETS
    elif table.player + 1 < board.players:
        table.player += 1
    else:
        table.player, table.phase = 0, OPENING


@inlined
def _place_trains(board: BoardRecord, state: StateRecord, route: int) -> None:
    table = state.table
    table.owners[route] = table.player
    table.trains[table.player] -= board.cars[route]
    table.route_points[table.player] += board.route_points[route]
    for seat in range(board.players):
        _close(board, state.secrets[seat], route, table.player)


@inner
def _close(board: BoardRecord, mine: SecretRecord, route: int, owner: int) -> None:
    if board.has_locks:
        map_rules.close_with_locks(board, mine, route, owner)
    else:
        is_shut_out = shuts_out(owner, mine.seat, board.closes_twins)
        close_route(board.routes, route, is_shut_out, mine.open_routes)


@inner
def _build_station(board: BoardRecord, table: TableRecord, mine: SecretRecord, action: int) -> None:
    city, color, cards = station_of(board, action)
    table.station_owners[city] = mine.seat
    table.stations_built[mine.seat] += 1
    spend(table, mine, color, cards)
    spend(table, mine, LOCOMOTIVE, table.stations_built[mine.seat] - cards)


@inner
def _end_opening_choice(board: BoardRecord, table: TableRecord) -> None:
    table.opening_kept[table.player] = table.ticket_counts[table.player]
    table.player += 1
    if table.player == board.players:
        table.player, table.phase = 0, TURN


@inner
def _end_turn(board: BoardRecord, table: TableRecord, action: int) -> None:
    table.turn += 1
    table.passes = table.passes + 1 if action == PASS else 0
    table.idle_turns = table.idle_turns + 1 if PASS <= action <= BACK_OUT else 0
    if table.turns_left != NOT_LAST_ROUND:
        table.turns_left -= 1
    elif table.trains[table.player] <= board.last_round_trains:
        table.turns_left = board.players
    stalled = table.passes == board.players or table.idle_turns == IDLE_ROUNDS * board.players
    table.phase = OVER if stalled or table.turns_left == 0 else TURN
    table.player = table.player + 1 if table.player + 1 < board.players else 0


# Renewing a view between the steps of a game, which is much of what a quick game costs.


def _field_copier(kind: np.dtype[Any], first: str, stop: str | None = None) -> Any:
    """A copy of a record's fields from `first` up to `stop`. If short, it needs no call."""
    offsets = {name: place[1] for name, place in (kind.fields or {}).items()}
    start, end = offsets[first], offsets[stop] if stop else kind.itemsize

    def copy(_: Any, target: Any, source: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            to, origin = (cgutils.pointer_add(builder, record, start) for record in args)  # type: ignore[no-untyped-call]
            cgutils.raw_memcpy(builder, to, origin, ir.IntType(64)(end - start), 1)  # type: ignore[no-untyped-call]

        return types.none(target, source), emit

    return instruction(copy)


_copy_counts = _field_copier(TABLE, "player", "long_pile_size")
_copy_rare_rules = _field_copier(TABLE, "long_pile_size", next(iter(HOLDING_FIELDS)))
_copy_hand = _field_copier(SECRET, "tickets", "locked_routes")


@inlined
def look_again(
    board: BoardRecord, state: StateRecord, seat: int, view: ViewRecord, is_mid_move: bool
) -> None:
    """`look`, for a view that has been filled on this board before. It skips what cannot change.

    With `is_mid_move`, the seat has only taken or laid a card since it was shown this view.
    """
    table, mine = state.table, state.secrets[seat]
    # Loops of a fixed length compile to a few moves, and most boards fit the shorter ones.
    for first in range(0, _USUAL_ROUTES, LANES):
        _copy_routes(table, mine, view, first)
    if board.route_count > _USUAL_ROUTES:
        for first in range(_USUAL_ROUTES, ROUTE_SLOTS, LANES):
            _copy_routes(table, mine, view, first)
    if board.stations:
        for first in range(0, CITY_SLOTS, LANES):
            store(view.table.station_owners, first, load(table.station_owners, first))
    _copy_counts(view.table, table)
    _copy_hand(view.mine, mine)
    if board.action_count > board.first_set_claim:
        _copy_rare_rules(view.table, table)
    if state.shown.rule_bits and (not is_mid_move or state.shown.sharers >> seat & 1):
        map_rules.show_holdings(state, seat, view)


@inlined
def _copy_routes(table: TableRecord, mine: SecretRecord, view: ViewRecord, first: int) -> None:
    store(view.table.owners, first, load(table.owners, first))
    store(view.mine.open_routes, first, load(mine.open_routes, first))
