"""The bot that picks uniformly among the legal actions, without listing them."""

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, LOCOMOTIVE, ROW
from fastttr._game.actions import BACK_OUT, DRAW_TICKETS, KEEP, PASS, claim_action, station_action
from fastttr._game.layout import (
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
from fastttr._game.piles import card_sources, tickets_left
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import callback, hot, inlined, inner, separate
from fastttr._runtime.lanes import lane_holding, lane_sum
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
    first, stop = rare_range(board, table)
    while True:
        for _ in range(first, stop):
            action = first + below(stream, stop - first)
            if is_legal_rare(board, table, mine, action):
                return action
        if table.phase == PAYING and not can_go_on_paying(board, table, mine):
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
    if total == 0 and not has_set_claim(board, table, mine):
        return PASS
    # Claims with sets are slow to count, so all take part, and an illegal pick is made again.
    with_sets = board.first_lay - board.first_set_claim
    pick = below(stream, total + with_sets)
    while pick >= total:
        if is_legal_rare(board, table, mine, board.first_set_claim + pick - total):
            return int(board.first_set_claim + pick - total)
        pick = below(stream, total + with_sets)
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
