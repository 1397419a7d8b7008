"""A board and a number of players, checked and compiled into a BOARD record."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.cards import pack_of
from fastttr._board.compiled import Compiled
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE, ROW
from fastttr._board.names import City
from fastttr._game.actions import KEEP
from fastttr._game.keys import write_key
from fastttr._game.layout import (
    BOARD,
    CITY_SLOTS,
    MAX_LENGTH,
    PAIR_SLOTS,
    PASSENGER_SLOTS,
    PLAYER_BITS,
    ROUTE_SLOTS,
    TICKET_SLOTS,
    BoardRecord,
)
from fastttr._queries.inputs import closes_twins
from fastttr._rules.cards import price_of, prices_of
from fastttr._rules.paying import every_payment, is_payment, locomotive_range
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._rules.worth import bonuses_of, places_table, points_of
from fastttr._runtime.records import new_words, record_of

MAX_TICKET_POINTS = 1_000_000
"""With this, every score fits 32 bits."""
_COPIED_RULES = (
    *("trains", "last_round_trains", "starting_cards", "stations"),
    *("first_tickets", "first_long_tickets", "first_keep", "later_tickets", "later_keep"),
    *("mixed_tickets", "most_long_kept", "locomotive_takes_turn", "passengers_per_color"),
    "frozen_row",
)
_compiled: WeakKeyDictionary[Compiled, dict[int, Ints]] = WeakKeyDictionary()


def board_words(board: Board, players: int) -> Ints:
    """The words of the BOARD record. They are shared, so give users' code a copy."""
    players = checked_players(board, players)
    known = _compiled.setdefault(board._compiled, {})
    if players not in known:
        _check_size(board)
        _check_supplies(board, players)
        words = new_words(BOARD)
        for fill in (_fill_routes, _fill_tickets, _fill_places, _fill_rules, _fill_actions):
            fill(record_of(words, BOARD), board, players)
        record_of(words, BOARD).mark = board_mark(board) << PLAYER_BITS | players
        write_key(record_of(words, BOARD), board)
        known[players] = words
    return known[players]


def board_mark(board: Board) -> int:
    """As much of the board's hash as a mark has room for."""
    return int(board._hash[:8], 16) >> PLAYER_BITS


def checked_players(board: Board, players: Any) -> int:
    rules = require_board(board).rules
    fewest = max(2, rules.min_players)
    try:
        return whole_number(players, "players", fewest, rules.max_players)
    except FastTTRError:
        raise FastTTRError(
            f"a game on {quoted(board.name)} takes {fewest} to {rules.max_players} players, "
            f"not {quoted(players)}"
        ) from None


def checked_seed(seed: Any) -> np.uint64:
    return np.uint64(whole_number(seed, "seed", 0, 2**64 - 1))


def waiting_slots(board: Board) -> dict[City, slice]:
    """Each place's stretch of a table's `waiting`."""
    slots, first = {}, 0
    for place, count in board.passengers.items():
        slots[place] = slice(first, first + count)
        first += count
    return slots


def _check_size(board: Board) -> None:
    longest = max((route.length for route in board.routes), default=0)
    for size, limit, what in (
        (len(board.cities), CITY_SLOTS, "cities"),
        (len(board.routes), ROUTE_SLOTS, "routes"),
        (len(board.tickets), TICKET_SLOTS, "tickets"),
        (len(board._compiled.choices.pairs), PAIR_SLOTS, "pairs of cities in their tickets"),
        (sum(board.passengers.values()), PASSENGER_SLOTS, "passengers"),
        (longest, MAX_LENGTH, "cars in one route"),
    ):
        if size > limit:
            raise FastTTRError(
                f"games take boards of up to {limit} {what}, and {quoted(board.name)} has {size:,}"
            )
    for ticket in board.tickets:
        if max(points for *_, points in ticket.choices) > MAX_TICKET_POINTS:
            raise FastTTRError(
                f"games take tickets of up to {MAX_TICKET_POINTS:,} points: {ticket}"
            )


def _check_supplies(board: Board, players: int) -> None:
    rules, long = board.rules, sum(ticket.long for ticket in board.tickets)
    dealt_apart = 0 if rules.mixed_tickets else long
    for needed, present, what in (
        (players * rules.first_tickets, len(board.tickets) - dealt_apart, "ticket"),
        (players * rules.first_long_tickets, long, "long ticket"),
        (players * rules.starting_cards + ROW, pack_of(rules).sum(), "train card"),
    ):
        if needed > present:
            raise FastTTRError(
                f"the deal for {players} players takes {counted(needed, what)}, and "
                f"{quoted(board.name)} has only {present}"
            )


def _fill_routes(record: BoardRecord, board: Board, _players: int) -> None:
    graph, prices, count = board._compiled.graph, prices_of(board), len(board.routes)
    record.city_count, record.route_count = len(board.cities), count
    record["routes"][:count] = graph.routes
    record["arcs"][: len(graph.arcs)] = graph.arcs
    record.first_arc[: len(graph.first_arc)] = graph.first_arc
    record.length[:count], record.color[:count] = prices["length"], prices["color"]
    record.ferry[:count], record["prices"][:count] = prices["ferry"], prices
    record.tunnel[:count] = [route.tunnel for route in board.routes]
    record.cars[:count] = graph.routes["length"]
    record.route_points[:count] = [points_of(route, board.rules) for route in board.routes]
    for i, route in enumerate(board.routes):
        price = price_of(route, board.rules)
        for color in range(LOCOMOTIVE):
            limits = locomotive_range(price, color, price.length, price.length)
            record.floor[color, i], record.ceiling[i] = limits
        pay_alone = is_payment(price, LOCOMOTIVE, price.length)
        record.all_locomotives[i] = price.length if pay_alone else MAX_LENGTH + 1


def _fill_tickets(record: BoardRecord, board: Board, _players: int) -> None:
    record.ticket_count = count = len(board.tickets)
    record.ticket_ends[:count] = board._compiled.tickets
    record.ticket_points[:count] = [ticket.points for ticket in board.tickets]
    record.ticket_is_long[:count] = [ticket.long for ticket in board.tickets]
    first, pairs = board._compiled.choices
    record.first_pair[: count + 1], record["pairs"][: len(pairs)] = first, pairs


def _fill_places(record: BoardRecord, board: Board, _players: int) -> None:
    record["places"][: len(board.cities)] = places_table(board)
    record.passenger_count = sum(board.passengers.values())
    for place, slots in waiting_slots(board).items():
        cities = board._places.city_ids(place)
        record.first_waiting[cities], record.waiting_stop[cities] = slots.start, slots.stop


def _fill_rules(record: BoardRecord, board: Board, players: int) -> None:
    rules = board.rules
    for name in _COPIED_RULES:
        record[name] = getattr(rules, name)
    record.players, record.closes_twins = players, closes_twins(board, players)
    record.first_returns_under = rules.first_returns == "under"
    record.later_returns_under = rules.later_returns == "under"
    record.first_returns_shuffled = rules.first_returns == "shuffled"
    record.later_returns_shuffled = rules.later_returns == "shuffled"
    record.replace_row_at = rules.replace_row_at or ROW + 1
    record.cards[:] = pack_of(rules)
    record["bonuses"][:] = bonuses_of(board)


def _fill_actions(record: BoardRecord, board: Board, _players: int) -> None:
    rules = board.rules
    largest_offer = max(rules.first_tickets + rules.first_long_tickets, rules.later_tickets)
    record.first_station = first = KEEP + 2**largest_offer
    if rules.stations:
        first += len(board.cities) * (LOCOMOTIVE * rules.stations + 1)
    claims: list[tuple[int, int, int]] = []
    prices = [price_of(route, rules) for route in board.routes]
    for route, price in enumerate(prices):
        record.first_claim[route] = first + len(claims)
        claims += [(route, *payment) for payment in every_payment(price)]
    record["claims"][: len(claims)] = claims
    record.first_set_claim = record.first_claim[len(board.routes) :] = first + len(claims)
    set_routes = [route for route, price in enumerate(prices) if price.sets]
    record.set_routes[: len(set_routes)] = set_routes
    record.first_lay = record.first_set_claim + len(set_routes)
    record.first_mix = record.first_lay + (CARD_KINDS if set_routes else 0)
    record.first_passenger = record.first_mix + (largest_offer + 1 if rules.mixed_tickets else 0)
    record.action_count = record.first_passenger + (PASSENGER_KINDS if board.passengers else 0)
