"""The bot that picks uniformly among the legal actions, without listing them."""

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    DRAW_TICKETS,
    KEEP,
    PASS,
    claim_action,
    station_action,
)
from fastttr._game.cards import cards_left
from fastttr._game.layout import (
    ROW,
    SECOND_CARD,
    TUNNEL,
    TURN,
    BoardRecord,
    SecretRecord,
    TableRecord,
    ViewRecord,
)
from fastttr._game.legal import (
    card_range,
    claim_range,
    claim_ways,
    is_legal_choice,
    station_choices,
    station_price,
)
from fastttr._rules.paying import LOCOMOTIVE
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import callback, inlined, inner
from fastttr._runtime.lanes import lane_holding, lane_sum
from fastttr._runtime.vectors import LANES

VERSION = 1


@callback
def random(board: BoardRecord, view: ViewRecord, memory: Ints, stream: Ints) -> int:
    return random_action(board, view.table, view.mine, stream)


@inlined
def random_action(board: BoardRecord, table: TableRecord, mine: SecretRecord, stream: Ints) -> int:
    if table.phase == TURN:
        return _random_turn(board, table, mine, stream)
    first, count = KEEP, 1 << table.offer_sizes[table.player]
    if table.phase == SECOND_CARD:
        first, count = 0, ROW + 1
    elif table.phase == TUNNEL:
        first, count = BACK_OUT, KEEP - BACK_OUT
    while True:
        action = first + below(stream, count)
        if is_legal_choice(board, table, mine, action):
            return action


@inlined
def _random_turn(board: BoardRecord, table: TableRecord, mine: SecretRecord, stream: Ints) -> int:
    low, high = claim_ways(board, table, mine, 0), claim_ways(board, table, mine, LANES)
    cards, tickets = (DRAW_BLIND + 1) * (cards_left(table) > 0), table.pile_size > 0
    stations, ways_per_city = station_choices(board, table, mine)
    low_claims = lane_sum(low)
    total = cards + tickets + stations + low_claims + lane_sum(high)
    if total == 0:
        return PASS
    pick = below(stream, total)
    if pick < cards + tickets:
        return pick if pick < cards else DRAW_TICKETS
    pick -= cards + tickets
    if pick < stations:
        return _nth_station(board, table, mine, pick // ways_per_city, pick % ways_per_city)
    pick -= stations
    is_high = pick >= low_claims
    lane, way = lane_holding(high if is_high else low, pick - low_claims * is_high)
    return _nth_claim(board, mine, LANES * is_high + lane, way)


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
