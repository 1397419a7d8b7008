"""The legal actions as a set of bits, found 64 at a time from tables of what each action costs."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, MAX_DRAW
from fastttr._game.actions import BACK_OUT, DRAW_BLIND, DRAW_TICKETS, KEEP, PASS
from fastttr._game.layout import (
    CITY_SLOTS,
    MAX_LENGTH,
    OVER,
    ROUTE_SLOTS,
    SECOND_CARD,
    TURN,
    BoardRecord,
    SecretRecord,
    TableRecord,
)
from fastttr._game.legal import can_take_card, claim_ways, is_legal_choice, station_price
from fastttr._game.names import station_parts
from fastttr._game.rare_moves import is_legal_rare, rare_range
from fastttr._game.tickets import tickets_left
from fastttr._rules.measures import PASSENGER_KINDS
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import hot, inlined, inner, separate
from fastttr._runtime.intrinsics import bit_count, lowest_bit
from fastttr._runtime.lanes import differs, load, splat, wrapping_plus, zero_lanes
from fastttr._runtime.masks import MASK_BITS, NONE, Mask, bit, has, without_lowest
from fastttr._runtime.records import (
    Record,
    Records,
    dtype_of,
    field,
    new_words,
    record_of,
    record_reader,
)
from fastttr._runtime.vectors import LANES
from fastttr.rl._instructions import keep_bits, store_bits

_MAX_STATIONS = 5
_MOST_RARE_ACTIONS = ROUTE_SLOTS + CARD_KINDS + (MAX_DRAW + 1) + PASSENGER_KINDS
_MOST_ACTIONS = (
    KEEP
    + 2**MAX_DRAW
    + CITY_SLOTS * (LOCOMOTIVE * _MAX_STATIONS + 1)
    + ROUTE_SLOTS * (LOCOMOTIVE * MAX_LENGTH + 1)
    + _MOST_RARE_ACTIONS
)
_SPAN_WORDS = 3
_WORD_BYTES = MASK_BITS // 8
_VECTOR_WORDS = LANES // _WORD_BYTES


def legal_words(action_count: int) -> int:
    """The words of one set of actions: whole vectors, with room for the last span to overhang."""
    return -(-(action_count // MASK_BITS + _SPAN_WORDS) // _VECTOR_WORDS) * _VECTOR_WORDS


_WORDS = legal_words(_MOST_ACTIONS)


class SpanRecord(Record):
    """The actions of one route or city, and the word in which they start."""

    first: Mask = field(np.uint64)
    bits: Ints = field(np.uint64, _SPAN_WORDS)


SPAN = dtype_of(SpanRecord)


class PricesRecord(Record):
    # By the cards in a hand: the actions that take no more of that kind.
    by_color: Ints = field(np.uint64, (LOCOMOTIVE, MAX_LENGTH + 1, _WORDS))
    by_locomotives: Ints = field(np.uint64, (MAX_LENGTH + 1, _WORDS))
    # By a station's price and the locomotives in a hand: the ways to make up that price.
    stations: Ints = field(np.uint64, (_MAX_STATIONS + 1, _MAX_STATIONS + 1, _WORDS))
    routes: Records[SpanRecord] = field(SPAN, ROUTE_SLOTS)
    cities: Records[SpanRecord] = field(SPAN, CITY_SLOTS)


PRICES = dtype_of(PricesRecord)
prices_in = record_reader(PRICES)


def price_words(board: BoardRecord) -> Ints:
    """The PRICES of a BOARD."""
    words = new_words(PRICES)
    prices = record_of(words, PRICES)
    for action in range(board.first_station, board.first_set_claim):
        word, flag = action // MASK_BITS, np.uint64(1 << action % MASK_BITS)
        if action < board.first_claim[0]:
            city, color, cards = station_parts(board, action)
            span, locomotives = prices["cities"][city], 0
            for price in range(max(cards, 1), board.stations + 1):
                prices.stations[price, price - cards :, word] |= flag
        else:
            route, color, locomotives = board["claims"][action - board.first_claim[0]].tolist()
            span, cards = prices["routes"][route], board.length[route] - locomotives
        # An action of locomotives alone takes no cards of the first colour.
        prices.by_color[color if cards else 0, cards:, word] |= flag
        prices.by_locomotives[locomotives:, word] |= flag
        if not span["bits"][0]:
            span["first"] = word
        span["bits"][word - int(span["first"])] |= flag
    return words


@inlined
def find_legal(
    board: BoardRecord, prices: PricesRecord, table: TableRecord, mine: SecretRecord, legal: Ints
) -> None:
    """Fill `legal`. It is empty unless this seat is to act."""
    for word in range(len(legal)):
        legal[word] = NONE
    if table.player != mine.seat:
        return
    if table.phase > OVER:
        _add_rare_phase(board, table, mine, legal)
        return
    if table.phase != TURN and table.phase != SECOND_CARD:
        _add_choices(board, table, mine, legal)
        return
    draws = NONE
    for action in range(DRAW_BLIND + 1):
        draws |= np.uint64(can_take_card(board, table, action)) << np.uint64(action)
    if table.phase == TURN:
        draws |= np.uint64(tickets_left(table) > 0) << np.uint64(DRAW_TICKETS)
        if board.stations:
            _add_stations(board, prices, table, mine, legal)
        _add_routes(board, prices, table, mine, legal)
        _keep_affordable(prices, mine, legal)
        if board.first_set_claim < board.first_lay:
            _add_rare(board, table, mine, board.first_set_claim, board.first_lay, legal)
        if not draws and not _count(legal):
            draws = bit(PASS)
    legal[0] |= draws


@separate
@inner
def _add_choices(board: BoardRecord, table: TableRecord, mine: SecretRecord, legal: Ints) -> None:
    for action in range(BACK_OUT, KEEP + (1 << table.offer_sizes[mine.seat])):
        if is_legal_choice(board, table, mine, action):
            _allow(legal, action)


@separate
@inner
def _add_rare_phase(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, legal: Ints
) -> None:
    first, stop = rare_range(board, table)
    _add_rare(board, table, mine, first, stop, legal)
    if not _count(legal):  # A re-deal can give the payer a hand that cannot finish.
        _allow(legal, PASS)


@separate
@inner
def _add_rare(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, first: int, stop: int, legal: Ints
) -> None:
    for action in range(first, stop):
        if is_legal_rare(board, table, mine, action):
            _allow(legal, action)


@hot
@separate
@inner
def _add_stations(
    board: BoardRecord, prices: PricesRecord, table: TableRecord, mine: SecretRecord, legal: Ints
) -> None:
    price = station_price(board, table, mine)
    if price == 0:
        return
    ways = prices.stations[price, min(mine.hand[LOCOMOTIVE], _MAX_STATIONS)]
    for word in range(len(legal)):
        legal[word] = ways[word]
    for first in range(0, board.city_count, LANES):
        taken = ~np.uint64(zero_lanes(differs(load(table.station_owners, first), splat(FREE))))
        while taken:
            span = prices.cities[first + lowest_bit(taken)]
            for i in range(_SPAN_WORDS):
                legal[span.first + np.uint64(i)] &= ~span.bits[i]
            taken = without_lowest(taken)


@inlined
def _add_routes(
    board: BoardRecord, prices: PricesRecord, table: TableRecord, mine: SecretRecord, legal: Ints
) -> None:
    for first in range(0, board.route_count, LANES):
        routes = ~np.uint64(zero_lanes(claim_ways(board, table, mine, first)))
        while routes:
            span = prices.routes[np.uint64(first + lowest_bit(routes))]
            start = span.first  # Read once: for all LLVM knows, writing to `legal` changes it.
            for i in range(_SPAN_WORDS):
                legal[start + np.uint64(i)] |= span.bits[i]
            routes = without_lowest(routes)


@inlined
def _keep_affordable(prices: PricesRecord, mine: SecretRecord, legal: Ints) -> None:
    for offset in range(0, len(legal) * _WORD_BYTES, LANES):
        affordable = splat(0)
        for color in range(LOCOMOTIVE):  # No action has two colours, so adding unites the sets.
            actions = load(prices.by_color[color, _held(mine, color)], offset)
            affordable = wrapping_plus(affordable, actions)
        keep_bits(legal, offset, affordable)
        keep_bits(legal, offset, load(prices.by_locomotives[_held(mine, LOCOMOTIVE)], offset))


@inlined
def _held(mine: SecretRecord, kind: int) -> np.uint64:
    return np.uint64(min(mine.hand[kind], MAX_LENGTH))


@inlined
def _count(legal: Ints) -> int:
    count = 0
    for word in range(len(legal)):
        count += bit_count(legal[word])
    return count


@inlined
def _allow(legal: Ints, action: int) -> None:
    legal[action // MASK_BITS] |= bit(action % MASK_BITS)


@inlined
def allows(legal: Ints, action: int) -> bool:
    return has(legal[action // MASK_BITS], action % MASK_BITS)


@inlined
def pick_legal(legal: Ints, stream: Ints) -> int:
    """One of the actions, each as likely as any other. There must be one."""
    skipped, word = below(stream, _count(legal)), 0
    while skipped >= bit_count(legal[word]):
        skipped -= bit_count(legal[word])
        word += 1
    bits = legal[word]
    for _ in range(skipped):
        bits = without_lowest(bits)
    action: int = word * MASK_BITS + lowest_bit(bits)
    return action


@inlined
def write_mask(legal: Ints, mask: Ints) -> None:
    whole, rest = len(mask) // MASK_BITS, len(mask) % MASK_BITS
    for word in range(whole):
        store_bits(mask, word * MASK_BITS, legal[word])
    if whole == 0:
        for action in range(rest):
            mask[action] = allows(legal, action)
    elif rest:  # The last vector overlaps the one before, and so stays inside the row.
        last = legal[whole - 1] >> np.uint64(rest) | legal[whole] << np.uint64(MASK_BITS - rest)
        store_bits(mask, len(mask) - MASK_BITS, last)
