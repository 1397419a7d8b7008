"""What the current player may do. It depends only on what that player sees."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE, ROW
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    DRAW_TICKETS,
    KEEP,
    PASS,
    PAY_TUNNEL,
    claim_action,
    claim_of,
    station_action,
    station_of,
)
from fastttr._game.layout import (
    MAX_LENGTH,
    MIX,
    OPENING,
    OPENING_MIX,
    OVER,
    PAYING,
    ROUTE_SLOTS,
    SECOND_CARD,
    SHAREABLE,
    TICKETS,
    TUNNEL,
    TURN,
    BoardRecord,
    ClaimRecord,
    SecretRecord,
    TableRecord,
)
from fastttr._game.map_rules import price_to_pay
from fastttr._game.piles import card_sources, may_keep, mix_range, tickets_left
from fastttr._map_rules._rule import NO_ROUTE
from fastttr._rules import hooks
from fastttr._rules.paying import (
    Price,
    any_one_color,
    best_color,
    can_lay,
    can_pay_with_sets,
    holds,
    is_affordable,
    locomotive_range,
    own_price,
)
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.intrinsics import lowest_bit
from fastttr._runtime.lanes import (
    Lanes,
    differs,
    excess,
    lane_sum,
    least,
    load,
    most,
    plus,
    splat,
    zero_lanes,
)
from fastttr._runtime.vectors import LANES


@inlined
def is_legal(board: BoardRecord, table: TableRecord, mine: SecretRecord, action: int) -> bool:
    if not 0 <= action < board.action_count:
        return False
    if action <= DRAW_BLIND:
        return can_take_card(board, table, action)
    if action >= board.first_set_claim:
        return is_legal_rare(board, table, mine, action)
    if action >= board.first_claim[0]:
        return bool(table.phase == TURN and _can_claim(board, table, mine, claim_of(board, action)))
    if action >= board.first_station:
        return bool(table.phase == TURN and _can_build(board, table, mine, action))
    if action == PASS:
        return _is_stuck(board, table, mine)
    return is_legal_choice(board, table, mine, action)


@inner
def is_legal_choice(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, action: int
) -> bool:
    """`is_legal` for the actions before the stations. It never allows PASS."""
    if action <= DRAW_BLIND:
        return can_take_card(board, table, action)
    if action == DRAW_TICKETS:
        return bool(table.phase == TURN and tickets_left(table) > 0)
    if action >= KEEP:
        kept = action - KEEP
        if table.phase not in (OPENING, TICKETS) or kept >> table.offer_sizes[table.player]:
            return False
        return may_keep(board, table, mine, kept)
    if table.phase != TUNNEL or action == PASS:
        return False
    return action == BACK_OUT or _can_pay_tunnel(board, table, mine, action - PAY_TUNNEL)


@inlined
def can_take_card(board: BoardRecord, table: TableRecord, action: int) -> bool:
    # Without branches, because random play would mispredict them.
    is_locomotive = (action != DRAW_BLIND) & (table.face_up[min(action, ROW - 1)] == LOCOMOTIVE)
    takes_turn = is_locomotive & board.locomotive_takes_turn
    may_take = (table.phase == TURN) | ((table.phase == SECOND_CARD) & (not takes_turn))
    return bool(may_take & (action < card_sources(board, table)))


@inner
def _can_claim(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, claim: ClaimRecord
) -> bool:
    if not mine.open_routes[claim.route] or board.cars[claim.route] > table.trains[mine.seat]:
        return False
    cards = board.length[claim.route] - claim.locomotives
    return holds(mine.hand, claim.color, cards, claim.locomotives)


@inner
def _can_pay_tunnel(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, locomotives: int
) -> bool:
    laid, cards = table.tunnel, table.tunnel_extra - locomotives
    if cards < 0 or (cards > 0 and laid.color == LOCOMOTIVE):
        return False
    if locomotives and board.prices[laid.route].wilds < board.length[laid.route]:
        return False
    cards += board.length[laid.route] - laid.locomotives
    return holds(mine.hand, laid.color, cards, laid.locomotives + locomotives)


@inner
def station_price(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> int:
    """The cards that my next station takes; 0 if I have none left."""
    built: int = table.stations_built[mine.seat]
    return built + 1 if built < board.stations else 0


@inner
def _can_build(board: BoardRecord, table: TableRecord, mine: SecretRecord, action: int) -> bool:
    city, color, cards = station_of(board, action)
    price = station_price(board, table, mine)
    if price == 0 or cards > price or table.station_owners[city] != FREE:
        return False
    return holds(mine.hand, color, cards, price - cards)


@separate
@inner
def _is_stuck(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> bool:
    if table.phase == PAYING:
        return not can_go_on_paying(board, table, mine)
    if table.phase != TURN or card_sources(board, table) or tickets_left(table):
        return False
    if station_choices(board, table, mine)[0] or has_set_claim(board, table, mine):
        return False
    return count_claims(board, table, mine, 0) == 0


@inner
def count_claims(board: BoardRecord, table: TableRecord, mine: SecretRecord, start: int) -> int:
    """The legal claim actions of the routes from `start` on, which is the start of a vector."""
    count = 0
    for first in range(start, board.route_count, LANES):
        count += lane_sum(claim_ways(board, table, mine, first))
    return count


@inner
def claim_ways(board: BoardRecord, table: TableRecord, mine: SecretRecord, first: int) -> Lanes:
    """The number of ways to pay for each of 64 routes, starting at `first`.

    This is `locomotive_range` for all colours, on vectors. A change to either needs the other.
    """
    length = load(board.length, first)
    locomotives = splat(min(mine.hand[LOCOMOTIVE], MAX_LENGTH) + 1)
    ways = least(excess(locomotives, load(board.all_locomotives, first)), splat(1))
    too_many = least(locomotives, load(board.ceiling, first))
    for color in range(LOCOMOTIVE):
        lacking = excess(length, splat(min(mine.hand[color], MAX_LENGTH)))
        fewest = most(lacking, load(board.floor, color * ROUTE_SLOTS + first))
        ways = plus(ways, excess(too_many, fewest))
    trains = min(table.trains[mine.seat], 2 * MAX_LENGTH)  # Mountains can double a route's cars.
    fits = excess(splat(trains + 1), load(board.cars, first))
    return least(ways, differs(least(fits, load(mine.open_routes, first)), splat(0)))


@inlined
def claim_range(board: BoardRecord, mine: SecretRecord, route: int, color: int) -> tuple[int, int]:
    """`locomotive_range` for a route and my hand."""
    return locomotive_range(board.prices[route], color, mine.hand[color], mine.hand[LOCOMOTIVE])


@inlined
def card_range(mine: SecretRecord, price: int, color: int) -> tuple[int, int]:
    """The cards of a colour that can go into a station: the fewest, and one past the most."""
    hand = mine.hand
    low, high = locomotive_range(any_one_color(price), color, hand[color], hand[LOCOMOTIVE])
    return price + 1 - high, price + 1 - low


@inlined
def station_choices(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> tuple[int, int]:
    """The number of station actions that are legal, and of those for each free city."""
    price = station_price(board, table, mine)
    if price == 0:
        return 0, 0
    ways, cities = 1 if mine.hand[LOCOMOTIVE] >= price else 0, board.city_count
    for color in range(LOCOMOTIVE):
        low, high = card_range(mine, price, color)
        ways += max(0, high - low)
    for seat in range(board.players):
        cities -= table.stations_built[seat]
    return ways * cities, ways


@separate
@inner
def list_legal(board: BoardRecord, table: TableRecord, mine: SecretRecord, actions: Ints) -> int:
    """Fill `actions`, in ascending order. Returns their number."""
    if table.phase > OVER:
        first, stop = rare_range(board, table)
        return _or_pass(actions, _list_rare(board, table, mine, first, stop, actions, 0))
    count = 0
    for action in range(PASS if table.phase in (TURN, SECOND_CARD) else board.first_station):
        actions[count] = action
        count += is_legal_choice(board, table, mine, action)
    if table.phase != TURN:
        return count
    count = _list_stations(board, table, mine, actions, count)
    for first in range(0, board.route_count, LANES):
        routes = ~np.uint64(zero_lanes(claim_ways(board, table, mine, first)))
        while routes:
            count = _list_claims(board, mine, first + lowest_bit(routes), actions, count)
            routes &= routes - np.uint64(1)
    first, stop = board.first_set_claim, board.first_lay
    count = _or_pass(actions, _list_rare(board, table, mine, first, stop, actions, count))
    # What a map's rule offers in a turn is optional, so it keeps nobody from passing.
    first, stop = board.first_rule_action, board.action_count
    return _list_rare(board, table, mine, first, stop, actions, count)


@inlined
def _or_pass(actions: Ints, count: int) -> int:
    if count == 0:
        actions[0] = PASS
    return max(count, 1)


@inner
def _list_rare(
    board: BoardRecord,
    table: TableRecord,
    mine: SecretRecord,
    first: int,
    stop: int,
    actions: Ints,
    count: int,
) -> int:
    for action in range(first, stop):
        actions[count] = action
        count += is_legal_rare(board, table, mine, action)
    return count


@inner
def _list_stations(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, actions: Ints, count: int
) -> int:
    price = station_price(board, table, mine)
    for city in range(board.city_count if price else 0):
        if table.station_owners[city] == FREE:
            for color in range(LOCOMOTIVE):
                low, high = card_range(mine, price, color)
                for cards in range(low, high):
                    actions[count] = station_action(board, city, color, cards)
                    count += 1
            if mine.hand[LOCOMOTIVE] >= price:
                actions[count] = station_action(board, city, LOCOMOTIVE, 0)
                count += 1
    return count


@inner
def _list_claims(
    board: BoardRecord, mine: SecretRecord, route: int, actions: Ints, count: int
) -> int:
    for color in range(LOCOMOTIVE):
        low, high = claim_range(board, mine, route, color)
        for locomotives in range(low, high):
            actions[count] = claim_action(board, route, color, locomotives)
            count += 1
    if is_affordable(board.prices[route], 0, mine.hand[LOCOMOTIVE]):
        actions[count] = claim_action(board, route, LOCOMOTIVE, board.length[route])
        count += 1
    return count


# Which of the actions that only some maps have are legal. They are numbered after the claims.


@separate
@inner
def is_legal_rare(board: BoardRecord, table: TableRecord, mine: SecretRecord, action: int) -> bool:
    if action >= board.first_rule_action:
        return _is_legal_by_rule(board, table, mine, action)
    if action >= board.first_mix:
        low, high = mix_range(board, table)
        return bool(table.phase in (OPENING_MIX, MIX) and low <= action - board.first_mix < high)
    if action >= board.first_lay:
        price, kind = price_to_pay(board, table, mine), action - board.first_lay
        return bool(table.phase == PAYING and can_lay(price, table.laid, mine.hand, kind))
    route = board.set_routes[action - board.first_set_claim]
    return bool(table.phase == TURN and can_claim_with_sets(board, table, mine, route))


@separate
@inner
def _is_legal_by_rule(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, number: int
) -> bool:
    action = board.rule_actions[number - board.first_rule_action]
    if table.phase != action.phase:
        return False
    if action.route != NO_ROUTE:
        if mine.locked_routes[action.route] != SHAREABLE or mine.barred_routes[action.route]:
            return False
        if board.cars[action.route] > table.trains[mine.seat]:
            return False
    if action.fee or action.route != NO_ROUTE:
        held = mine.hand[best_color(action.price.color, mine.hand)]
        is_whole = is_affordable(action.price, held, mine.hand[LOCOMOTIVE])
        # A purchase has an action for each way to pay. A claim has one for both.
        by_itself = is_whole and (action.route != NO_ROUTE or not action.with_sets)
        if not (by_itself or (action.with_sets and _has_sets_for(action.price, table, mine))):
            return False
    return bool(hooks.is_legal(action.rule, board, table, action.choice))


@inlined
def rare_range(board: BoardRecord, table: TableRecord) -> tuple[int, int]:
    """The actions of a phase after OVER: the first, and one past the last."""
    return board.phase_actions[table.phase, 0], board.phase_actions[table.phase, 1]


@inner
def can_go_on_paying(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> bool:
    """Always true, unless a re-deal has given the payer a hand that cannot finish."""
    for kind in range(CARD_KINDS):
        if can_lay(price_to_pay(board, table, mine), table.laid, mine.hand, kind):
            return True
    return False


@inner
def can_claim_with_sets(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, route: int
) -> bool:
    if not mine.open_routes[route] or board.cars[route] > table.trains[mine.seat]:
        return False
    return _has_sets_for(board.prices[route], table, mine)


@inlined
def _has_sets_for(usual: Price, table: TableRecord, mine: SecretRecord) -> bool:
    price, hand = own_price(usual, mine.set_size), mine.hand
    held = hand[best_color(price.color, hand)]
    return can_pay_with_sets(price, held, hand[LOCOMOTIVE], table.card_counts[mine.seat])


@inner
def has_set_claim(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> bool:
    for action in range(board.first_set_claim, board.first_lay):
        if is_legal_rare(board, table, mine, action):
            return True
    return False
