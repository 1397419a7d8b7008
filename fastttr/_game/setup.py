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
from fastttr._board.holdings import (
    HOLDINGS_SIZE,
    counts_on,
    new_table,
    places_of_count,
    rule_actions,
    rule_bits,
)
from fastttr._game.actions import KEEP
from fastttr._game.keys import write_key
from fastttr._game.layout import (
    BOARD,
    CITY_SLOTS,
    MAX_LENGTH,
    MIX,
    OPENING_MIX,
    PAIR_SLOTS,
    PAYING,
    PLAYER_BITS,
    ROUTE_SLOTS,
    RULE_ACTION_SLOTS,
    TICKET_SLOTS,
    BoardRecord,
)
from fastttr._game.map_rules import CHANGES_SEATS
from fastttr._map_rules import MAP_RULES, PHASE_NAMES
from fastttr._map_rules._rule import NO_ROUTE
from fastttr._queries.inputs import closes_twins
from fastttr._rules.cards import price_of, price_of_action, prices_of
from fastttr._rules.hooks import SHOWS_ROUTES
from fastttr._rules.paying import every_payment, is_payment, locomotive_range
from fastttr._rules.worth import bonuses_of, places_table, points_of
from fastttr._runtime.records import new_words, record_of

MAX_TICKET_POINTS = 1_000_000
"""With this, every score fits 32 bits."""
_COPIED_RULES = (
    *("trains", "last_round_trains", "starting_cards", "stations"),
    *("first_tickets", "first_long_tickets", "first_keep", "later_tickets", "later_keep"),
    *("mixed_tickets", "most_long_kept", "locomotive_takes_turn", "frozen_row"),
    "starting_locomotives",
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
        for fill in (_fill_routes, _fill_tickets, _fill_rules, _fill_actions, _fill_map_rules):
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


def _check_size(board: Board) -> None:
    longest = max((route.length for route in board.routes), default=0)
    for size, limit, what in (
        (len(board.cities), CITY_SLOTS, "cities"),
        (len(board.routes), ROUTE_SLOTS, "routes"),
        (len(board.tickets), TICKET_SLOTS, "tickets"),
        (len(board._compiled.choices.pairs), PAIR_SLOTS, "pairs of cities in their tickets"),
        (len(rule_actions(board)), RULE_ACTION_SLOTS, "actions of their own rules"),
        (longest, MAX_LENGTH, "cars in one route"),
    ):
        if size > limit:
            raise FastTTRError(
                f"games take boards of up to {limit} {what}, and {quoted(board.name)} has {size:,}"
            )
    for rule in board._map_rules:
        rule.check_for_games(board)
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
        (players * rules.starting_hand + ROW, pack_of(rules).sum(), "train card"),
        (players * rules.starting_locomotives, rules.locomotive_cards, "locomotive"),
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


def _fill_rules(record: BoardRecord, board: Board, players: int) -> None:
    rules = board.rules
    for name in _COPIED_RULES:
        record[name] = getattr(rules, name)
    record.players, record.closes_twins = players, closes_twins(board, players)
    record.first_returns_under = rules.first_returns in ("under", "face_up")
    record.later_returns_under = rules.later_returns in ("under", "face_up")
    record.first_returns_shuffled = rules.first_returns == "shuffled"
    record.later_returns_shuffled = rules.later_returns == "shuffled"
    record.replace_row_at = rules.replace_row_at or ROW + 1
    record.cards[:] = pack_of(rules)
    record.returns_face_up = rules.later_returns == "face_up"
    record["places"][: len(board.cities)] = places_table(board)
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
    has_fees = any(action.with_sets for action in rule_actions(board))
    record.first_lay = record.first_set_claim + len(set_routes)
    record.first_mix = record.first_lay + (CARD_KINDS if set_routes or has_fees else 0)
    record.set_claims[set_routes] = range(record.first_set_claim, record.first_lay)
    record.set_cards[:] = np.iinfo(np.uint8).max
    record.set_cards[set_routes] = record.length[set_routes]
    sizes = [rules.cards_for_locomotive, *(price.set_size for price in prices)]
    record.least_set_size = min(filter(None, sizes), default=0)
    record.has_sets_anywhere = bool(set_routes) and "plain" in rules.sets_on
    record.first_rule_action = record.first_mix + (largest_offer + 1 if rules.mixed_tickets else 0)
    record.phase_actions[PAYING] = record.first_lay, record.first_mix
    record.phase_actions[[OPENING_MIX, MIX]] = record.first_mix, record.first_rule_action
    _fill_rule_actions(record, board)


def _fill_rule_actions(record: BoardRecord, board: Board) -> None:
    actions, first = rule_actions(board), int(record.first_rule_action)
    record.action_count = first + len(actions)
    for rule in (each for each in MAP_RULES if each.first_action):
        record[rule.first_action] = first + sum(each.rule.number < rule.number for each in actions)
    for number, (rule, choice, action, with_sets) in enumerate(actions, first):
        phase, price = PHASE_NAMES.index(action.phase), price_of_action(board, action)
        row = price, action.route, choice, rule.number, phase, action.fee, with_sets
        record["rule_actions"][number - first] = row
        if action.route != NO_ROUTE:
            record.rule_claims[action.route] = number
        elif action.phase == "turn":
            record.purchases[record.purchase_count] = number
            record.purchase_count += 1
        else:
            record.phase_actions[phase] = record.phase_actions[phase, 0] or number, number + 1
    in_turn = [each.action for each in actions if each.action.phase == "turn"]
    record.least_fee = min((each.fee for each in in_turn if each.route == NO_ROUTE), default=0)
    record.least_route_fee = min(
        (each.fee for each in in_turn if each.route != NO_ROUTE), default=0
    )


def _fill_map_rules(record: BoardRecord, board: Board, players: int) -> None:
    record.rule_bits = rule_bits(board)
    record.has_locks = bool(record.rule_bits & CHANGES_SEATS or record.rule_claims.any())
    first = stop = 0
    if counts := counts_on(board):
        places = np.concatenate([places_of_count(board, c, players).ravel() for c in counts])
        word = np.dtype(np.int16).itemsize
        first, stop = word * places.min(), word * (places.max() + 1)
    sharers = -1 if record.rule_bits & SHOWS_ROUTES else 0  # A re-deal allows for any.
    record["shown"] = record.rule_bits, first, stop, len(board.routes) * record.has_locks, sharers
    start = new_table(board, np.zeros(HOLDINGS_SIZE, np.int16))
    for rule in board._map_rules:
        rule.fill_terms(board, record)
        record.planner_weights[rule.number] = rule.planner_weights
        rates = record.usual_rates[rule.number]
        if (usual := rule.usual_rates(board)) is not None:
            rates[: len(usual)] = usual
        elif rule.hook("rate"):
            if rule.hook("set_up"):
                rule.hook("set_up")(record, start, np.zeros(1, np.uint64))
            rule.hook("rate")(record, start, 0, rates)
