"""The bot that picks uniformly among the legal actions, without listing them."""

import numpy as np

from fastttr._board.constants import FREE
from fastttr._board.elimination import LANES
from fastttr._board.graph import Ints
from fastttr._compiler import callback, inner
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
from fastttr._game.layout import ROW, SECOND_CARD, TUNNEL, TURN
from fastttr._game.legal import (
    card_range,
    claim_ways,
    is_legal_choice,
    locomotive_range,
    station_choices,
    station_price,
)
from fastttr._kernels.intrinsics import lowest_bit
from fastttr._kernels.lanes import Lanes, lane_at, lane_sum, zero_lanes
from fastttr._kernels.records import Record
from fastttr._rules.chance import below
from fastttr._rules.paying import LOCOMOTIVE

VERSION = 1


@callback
def random(board: Record, view: Record, memory: Ints, stream: Ints) -> int:
    return random_action(board, view.table, view.mine, stream)


@inner
def random_action(board: Record, table: Record, mine: Record, stream: Ints) -> int:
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


@inner
def _random_turn(board: Record, table: Record, mine: Record, stream: Ints) -> int:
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
    if pick < low_claims:
        return _nth_claim(board, mine, low, 0, pick)
    return _nth_claim(board, mine, high, LANES, pick - low_claims)


@inner
def _nth_claim(board: Record, mine: Record, ways: Lanes, first: int, pick: int) -> int:
    routes = ~np.uint64(zero_lanes(ways))
    while pick >= lane_at(ways, lowest_bit(routes)):
        pick -= lane_at(ways, lowest_bit(routes))
        routes &= routes - np.uint64(1)
    route = first + lowest_bit(routes)
    for color in range(LOCOMOTIVE):
        low, high = locomotive_range(board, mine, route, color)
        if pick < high - low:
            return claim_action(board, route, color, low + pick)
        pick -= max(0, high - low)
    return claim_action(board, route, LOCOMOTIVE, board.length[route])


@inner
def _nth_station(board: Record, table: Record, mine: Record, skipped: int, way: int) -> int:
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
