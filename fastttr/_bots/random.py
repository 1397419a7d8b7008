"""The bot that picks uniformly among the legal actions, without listing them."""

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE, MAX_SET, ROW
from fastttr._game.actions import BACK_OUT, DRAW_TICKETS, KEEP, PASS, claim_action, station_action
from fastttr._game.layout import (
    LOCKED,
    OVER,
    PAYING,
    SECOND_CARD,
    TUNNEL,
    TURN,
    BoardRecord,
    SecretRecord,
    TableRecord,
    ViewRecord,
)
from fastttr._game.legal import (
    can_go_on_paying,
    card_range,
    claim_range,
    claim_ways,
    count_claims,
    has_set_claim,
    is_legal_choice,
    is_legal_rare,
    rare_range,
    station_choices,
    station_price,
)
from fastttr._game.map_rules import price_to_pay
from fastttr._game.piles import card_sources, tickets_left
from fastttr._rules.paying import can_lay
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import callback, hot, inlined, inner, separate
from fastttr._runtime.lanes import Lanes, excess, lane_holding, lane_sum, least, load, splat
from fastttr._runtime.vectors import LANES

VERSION = 1


@hot
@callback
def random(board: BoardRecord, view: ViewRecord, memory: Ints, stream: Ints) -> int:
    return random_action(board, view.table, view.mine, stream)


@inlined
def random_action(board: BoardRecord, table: TableRecord, mine: SecretRecord, stream: Ints) -> int:
    if table.phase == TURN:
        return _random_turn(board, table, mine, stream)
    if table.phase > OVER:
        return _random_rare(board, table, mine, stream)
    first, count = KEEP, 1 << table.offer_sizes[table.player]
    if table.phase == SECOND_CARD:
        first, count = 0, ROW + 1
    elif table.phase == TUNNEL:
        first, count = BACK_OUT, KEEP - BACK_OUT
    while True:
        action = first + below(stream, count)
        if is_legal_choice(board, table, mine, action):
            return action


@separate
@inner
def _random_rare(board: BoardRecord, table: TableRecord, mine: SecretRecord, stream: Ints) -> int:
    if table.phase == PAYING:
        return _random_card_to_lay(board, table, mine, stream)
    first, stop = rare_range(board, table)
    while True:
        action = first + below(stream, stop - first)
        if is_legal_rare(board, table, mine, action):
            return action


@inlined
def _random_card_to_lay(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, stream: Ints
) -> int:
    price = price_to_pay(board, table, mine)
    while True:
        for _ in range(CARD_KINDS):
            kind = below(stream, CARD_KINDS)
            if can_lay(price, table.laid, mine.hand, kind):
                return board.first_lay + kind
        if not can_go_on_paying(board, table, mine):
            return PASS


@inlined
def _random_turn(board: BoardRecord, table: TableRecord, mine: SecretRecord, stream: Ints) -> int:
    low, high = claim_ways(board, table, mine, 0), claim_ways(board, table, mine, LANES)
    cards, tickets = card_sources(board, table), tickets_left(table) > 0
    stations, ways_per_city = station_choices(board, table, mine)
    # The first two vectors, which are all of most boards, are kept for the pick.
    low_claims = lane_sum(low)
    claims = low_claims + lane_sum(high)
    further = count_claims(board, table, mine, 2 * LANES) if board.route_count > 2 * LANES else 0
    total = cards + tickets + stations + claims + further
    if total == 0 or board.first_set_claim < board.first_mix or board.purchase_count:
        pick = _pick_among_rare(board, table, mine, total, stream)
        if pick < 0:
            return ~pick
    else:
        pick = below(stream, total)
    if pick < cards + tickets:
        return pick if pick < cards else DRAW_TICKETS
    pick -= cards + tickets
    if pick < stations:
        return _nth_station(board, table, mine, pick // ways_per_city, pick % ways_per_city)
    pick -= stations
    if pick >= claims:
        return _nth_further_claim(board, table, mine, pick - claims)
    is_high = pick >= low_claims
    lane, way = lane_holding(high if is_high else low, pick - low_claims * is_high)
    return _nth_claim(board, mine, LANES * is_high + lane, way)


@separate
@inner
def _pick_among_rare(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, usual: int, stream: Ints
) -> int:
    """One of the `usual` actions by its place among them, or else any other action, inverted.

    The others are slow to count. So all that may be legal take part, and an illegal pick is made
    again.
    """
    passes = usual == 0 and not has_set_claim(board, table, mine)
    if passes and not board.has_locks and not board.purchase_count:
        return ~PASS
    with_sets, shared = board.first_lay - board.first_set_claim, 0
    size = min(mine.set_size or MAX_SET, board.least_set_size)
    cards, locomotives = table.card_counts[mine.seat], mine.hand[LOCOMOTIVE]
    most_fee = locomotives + ((cards - locomotives) // size if size else 0)
    if board.has_sets_anywhere:
        with_sets = _count_likely(board, table, mine, size, False)
    if board.has_locks and most_fee >= board.least_route_fee:
        shared = _count_likely(board, table, mine, size, True)
    purchases = board.purchase_count if most_fee >= board.least_fee else 0
    while True:
        pick = below(stream, usual + with_sets + shared + purchases + passes)
        if pick < usual:
            return pick
        pick -= usual
        if pick < with_sets and board.has_sets_anywhere:
            action = board.set_claims[_nth_likely(board, table, mine, size, False, pick)]
        elif pick < with_sets:
            action = board.first_set_claim + pick
        elif pick < with_sets + shared:
            action = board.rule_claims[
                _nth_likely(board, table, mine, size, True, pick - with_sets)
            ]
        elif pick < with_sets + shared + purchases:
            action = board.purchases[pick - with_sets - shared]
        else:
            return ~PASS
        if is_legal_rare(board, table, mine, action):
            return ~int(action)


@inlined
def _likely(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, size: int, shared: bool, first: int
) -> Lanes:
    """1 for each of 64 routes that I may have enough cards for: with a set, or beside its owner."""
    cards = min(table.card_counts[mine.seat], 200)
    if shared:
        is_mine_to_take = excess(load(mine.locked_routes, first), splat(LOCKED))
        is_mine_to_take = excess(is_mine_to_take, load(mine.barred_routes, first))
        fits = excess(splat(max(0, cards + 1 - board.least_route_fee)), load(board.length, first))
        return least(is_mine_to_take, fits)
    fits = excess(splat(max(0, cards + 2 - size)), load(board.set_cards, first))
    return least(load(mine.open_routes, first), fits)


@inlined
def _count_likely(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, size: int, shared: bool
) -> int:
    count = 0
    for first in range(0, board.route_count, LANES):
        count += lane_sum(_likely(board, table, mine, size, shared, first))
    return count


@inlined
def _nth_likely(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, size: int, shared: bool, n: int
) -> int:
    first, routes = 0, _likely(board, table, mine, size, shared, 0)
    while n >= lane_sum(routes):
        n, first = n - lane_sum(routes), first + LANES
        routes = _likely(board, table, mine, size, shared, first)
    return int(first + lane_holding(routes, n)[0])


@separate
@inner
def _nth_further_claim(board: BoardRecord, table: TableRecord, mine: SecretRecord, n: int) -> int:
    first = 2 * LANES
    ways = claim_ways(board, table, mine, first)
    while n >= lane_sum(ways):
        n, first = n - lane_sum(ways), first + LANES
        ways = claim_ways(board, table, mine, first)
    lane, way = lane_holding(ways, n)
    return _nth_claim(board, mine, first + lane, way)


@inlined
def _nth_claim(board: BoardRecord, mine: SecretRecord, route: int, way: int) -> int:
    # Without branches, which chance would make mispredict.
    chosen, locomotives = LOCOMOTIVE, int(board.length[route])
    for color in range(LOCOMOTIVE):
        low, high = claim_range(board, mine, route, color)
        is_here = (way >= 0) & (way < high - low)
        chosen += is_here * (color - chosen)
        locomotives += is_here * (low + way - locomotives)
        way -= max(0, high - low)
    return claim_action(board, route, chosen, locomotives)


@inner
def _nth_station(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, skipped: int, way: int
) -> int:
    city, price = -1, station_price(board, table, mine)
    while skipped >= 0:
        city += 1
        skipped -= table.station_owners[city] == FREE
    for color in range(LOCOMOTIVE):
        low, high = card_range(mine, price, color)
        if way < high - low:
            return station_action(board, city, color, low + way)
        way -= max(0, high - low)
    return station_action(board, city, LOCOMOTIVE, 0)
