"""What a learner sees: its observation, and the mask of its legal actions."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE, MAX_DRAW, MAX_SEATS
from fastttr._board.holdings import HOLDINGS_SIZE
from fastttr._game.actions import BACK_OUT, DRAW_BLIND, DRAW_TICKETS, KEEP, PASS
from fastttr._game.layout import (
    CITY_SLOTS,
    MAX_LENGTH,
    OUT,
    OVER,
    PAYING,
    ROUTE_SLOTS,
    RULE_ACTION_SLOTS,
    SECOND_CARD,
    TUNNEL,
    TURN,
    UNSEEN,
    BoardRecord,
    SecretRecord,
    TableRecord,
    board_in,
    view_in,
)
from fastttr._game.legal import (
    can_take_card,
    claim_ways,
    is_legal_choice,
    is_legal_rare,
    rare_range,
    station_price,
)
from fastttr._game.map_rules import FIRST_QUESTIONS
from fastttr._game.names import station_parts
from fastttr._game.piles import row_size, tickets_left
from fastttr._map_rules._rule import NO_ROUTE
from fastttr._rules import hooks
from fastttr._rules.hooks import RULE_COUNT, SHOWS_ROUTES, holdings_in, plays_by
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import hot, inlined, inner, kernel, separate
from fastttr._runtime.intrinsics import (
    MASK_BITS,
    NONE,
    Mask,
    bit,
    bit_count,
    has,
    lowest_bit,
    without_lowest,
)
from fastttr._runtime.lanes import differs, load, splat, wrapping_plus, zero_lanes
from fastttr._runtime.records import (
    Record,
    Records,
    dtype_of,
    field,
    new_words,
    record_of,
    record_reader,
    record_type,
)
from fastttr._runtime.vectors import LANES
from fastttr.rl._instructions import LARGEST, keep_bits, store_bits, store_cards

_RARE_PARTS = (
    *("long_pile_size", "long_counts", "long_offered", "claimed_route", "laid_cards"),
    *("paying_for", "barred_routes"),
)
"""A board has each of these only if it has the rule."""
PARTS = (
    *("routes", "open_routes", "stations", "returned", "removed"),
    *("tickets", "offer", "cards", "face_up", "discards", "seen_cards"),
    *("trains", "route_points", "card_counts", "ticket_counts", "offer_sizes"),
    *("seat", "current_player", "phase", "deck_size", "pile_size", "turns_left", "idle_turns"),
    *("tunnel_route", "tunnel_cards", "tunnel_extra", *_RARE_PARTS, "ticket_costs"),
)
"""In order. Those before "tickets" are written as whole vectors, which overhang their ends: each
part overwrites what the one before spilled, and more than a vector of other parts comes last."""
_MAX_STATIONS = 5
_MOST_RARE_ACTIONS = ROUTE_SLOTS + CARD_KINDS + (MAX_DRAW + 1) + RULE_ACTION_SLOTS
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


# The legal actions as a set of bits, found 64 at a time from tables of what each action costs.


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
        if board.has_locks or board.purchase_count:
            _add_rare(board, table, mine, board.first_rule_action, board.action_count, legal)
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


# The one writer of observations. It is given only the table and one seat's secrets.

STARTS = record_type(
    **dict.fromkeys(PARTS, np.uint32),
    of_rule=(np.uint32, RULE_COUNT),  # Where each rule's own `observed` parts start.
    # The holdings that a seat sees: how many, where each goes, and by seat where each comes from.
    holding_count=np.uint32,
    targets=(np.uint32, HOLDINGS_SIZE),
    sources=(np.uint16, (MAX_SEATS, HOLDINGS_SIZE)),
)
starts_in = record_reader(STARTS)


class StartsRecord(Record):
    """Where each of the PARTS starts in a row."""

    if TYPE_CHECKING:

        def __getattr__(self, part: str) -> Any: ...


@hot
@kernel
def observe(
    board: Ints, starts: Ints, prices: Ints, view: Ints, legal: Ints, row: Ints, mask: Ints
) -> None:
    table, mine = view_in(view).table, view_in(view).mine
    write_observation(board_in(board), starts_in(starts), table, mine, row)
    find_legal(board_in(board), prices_in(prices), table, mine, legal)
    write_mask(legal, mask)


@inlined
def write_observation(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    """Fill every byte of `row`. Ticket costs are left at 0."""
    _write_planes(board, at, table, mine, row)
    for start in range(at.tickets, len(row) - LANES, LANES):
        store_bits(row, start, NONE)
    store_bits(row, len(row) - LANES, NONE)
    for i in range(table.ticket_counts[mine.seat]):
        _put(row, at.tickets + mine.tickets[i], 1)
    for i in range(table.offer_sizes[mine.seat]):
        _put(row, at.offer + i * board.ticket_count + mine.offer[i], 1)
    store_cards(row, at.cards, mine.hand)
    store_cards(row, at.discards, table.discards)
    for place in range(row_size(table)):
        _put(row, at.face_up + place * CARD_KINDS + table.face_up[place], 1)
    _write_seats(board, at, table, mine, row)
    _put(row, at.phase + table.phase, 1)
    _put(row, at.deck_size, table.deck_size)
    _put(row, at.pile_size, table.pile_size)
    _put(row, at.turns_left, max(table.turns_left, 0))
    _put(row, at.idle_turns, table.idle_turns)
    if table.phase == TUNNEL:
        laid = table.tunnel
        _put(row, at.tunnel_route + laid.route, 1)
        _put(row, at.tunnel_cards + laid.color, board.length[laid.route] - laid.locomotives)
        _put(row, at.tunnel_cards + LOCOMOTIVE, laid.locomotives)
        _put(row, at.tunnel_extra, table.tunnel_extra)
    if board.first_set_claim < board.action_count or board.rule_bits:
        _write_rare(board, at, table, mine, row)


@inlined
def seat_after(board: BoardRecord, seat: int, places: int) -> int:
    later: int = seat + places
    return later - board.players if later >= board.players else later


@inlined
def _write_planes(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    routes, cities = board.route_count, board.city_count
    for i in range(board.players):
        _put_matches(row, at.routes + i * routes, table.owners, routes, _seat(board, mine, i))
    _put_matches(row, at.open_routes, mine.open_routes, routes, 1)
    if board.stations:
        for i in range(board.players):
            start = at.stations + i * cities
            _put_matches(row, start, table.station_owners, cities, _seat(board, mine, i))
    for first in range(0, board.ticket_count, LANES):
        places = mine.ticket_places
        elsewhere = _matches(places, first, UNSEEN) | _matches(places, first, OUT)
        store_bits(row, at.returned + first, ~elsewhere)
    _put_matches(row, at.removed, mine.ticket_places, board.ticket_count, OUT)


@inlined
def _write_seats(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    for i in range(board.players):
        seat = _seat(board, mine, i)
        store_cards(row, at.seen_cards + i * CARD_KINDS, table.seen_cards[seat])
        _put(row, at.trains + i, table.trains[seat])
        _put(row, at.route_points + i, table.route_points[seat])
        _put(row, at.card_counts + i, table.card_counts[seat])
        _put(row, at.ticket_counts + i, table.ticket_counts[seat])
        _put(row, at.offer_sizes + i, table.offer_sizes[seat])
        _put(row, at.current_player + i, int(seat == table.player))
    _put(row, at.seat + mine.seat, 1)


@separate
@inner
def _write_rare(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    if board.mixed_tickets:
        _put(row, at.long_pile_size, table.long_pile_size)
        for i in range(board.players):
            _put(row, at.long_counts + i, table.long_counts[_seat(board, mine, i)])
            _put(row, at.long_offered + i, table.long_offered[_seat(board, mine, i)])
    is_buying = table.buying and board.rule_actions[table.buying - 1].route == NO_ROUTE
    if table.phase >= PAYING and not is_buying:
        _put(row, at.claimed_route + table.claimed, 1)
    if table.phase == PAYING:
        store_cards(row, at.laid_cards, table.laid)
    if board.rule_bits:
        _write_rules(board, at, table, mine, row)


@separate
@inner
def _write_rules(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    """`table` may be the game's own, so only the holdings that `at` lists are read."""
    holdings = holdings_in(table)
    if table.buying:
        place = 0
        while place < board.purchase_count:
            if board.purchases[place] == board.first_rule_action + table.buying - 1:
                break
            place += 1
        _put(row, at.paying_for + place, 1)
    for route in range(board.route_count if board.has_locks else 0):
        _put(row, at.barred_routes + route, mine.barred_routes[route])
    for i in range(at.holding_count):
        _put(row, at.targets[i], max(0, holdings[at.sources[mine.seat, i]]))
    for rule in range(RULE_COUNT):
        if plays_by(board.rule_bits, rule):
            is_asking = FIRST_QUESTIONS[rule] <= table.phase < FIRST_QUESTIONS[rule + 1]
            hooks.observe(rule, board, table, row[at.of_rule[rule] :], is_asking)
    if board.rule_bits & SHOWS_ROUTES:
        _write_shared(board, at, table, mine, row)


@inner
def _write_shared(
    board: BoardRecord, at: StartsRecord, table: TableRecord, mine: SecretRecord, row: Ints
) -> None:
    """A route that several hold is in the plane of each."""
    for i in range(board.players):
        start, seat = at.routes + i * board.route_count, seat_after(board, mine.seat, i)
        plane = row[start : start + board.route_count].view(np.int8)
        for route in range(len(plane)):
            plane[route] = seat if plane[route] else FREE
        hooks.show_all_routes(board.rule_bits, holdings_in(table), seat, plane)
        for route in range(len(plane)):
            plane[route] = plane[route] != FREE


@inlined
def _seat(board: BoardRecord, mine: SecretRecord, places: int) -> Any:
    return np.uint32(seat_after(board, mine.seat, places))  # Unsigned, as in `_put`.


@inlined
def _matches(values: Ints, first: int, wanted: int) -> Mask:
    return zero_lanes(differs(load(values, first), splat(wanted)))


@inlined
def _put_matches(row: Ints, start: int, values: Ints, count: int, wanted: int) -> None:
    for first in range(0, count, LANES):
        store_bits(row, start + first, _matches(values, first, wanted))


@inlined
def _put(row: Ints, place: int, value: int) -> None:
    row[np.uint64(place)] = min(value, LARGEST)  # Unsigned, which spares a test for wrapping.
