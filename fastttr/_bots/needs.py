"""Sharing out a hand of cards among a bot's routes, in the turns that the game has left."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE
from fastttr._bots.moves import (
    any_claim,
    claim_points,
    is_free,
    richest_claim,
    route_claimed,
    set_claim,
)
from fastttr._bots.plans import PlanRecord, fee_for
from fastttr._bots.purchases import (
    ShoppingRecord,
    list_purchases,
    purchase,
    purchase_to_claim,
    want_nothing,
)
from fastttr._game.actions import NO_ACTION, claim_action, station_action
from fastttr._game.layout import (
    LOCKED,
    NOT_LAST_ROUND,
    ROUTE_SLOTS,
    SHAREABLE,
    BoardRecord,
    ViewRecord,
)
from fastttr._game.legal import is_legal_rare, station_price
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._map_rules._rule import READY
from fastttr._rules.paying import (
    ANY_COLOR,
    NO_PAYMENT,
    any_one_color,
    colored_spaces,
    fewest_locomotives,
    fewest_sets,
    most_locomotives,
    own_price,
    thrifty_payment,
)
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.records import Record, Records, dtype_of, field
from fastttr._values.pace import turns_for, turns_to_lay


class TargetRecord(Record):
    """A route, the colour meant for it, and the cards of that colour still lacking."""

    route: int = field(np.int16)
    color: int = field(np.int8)
    short: int = field(np.int8)


class NeedsRecord(Record):
    spare: Ints = field(np.int64, CARD_KINDS)
    lacking: Ints = field(np.int64, CARD_KINDS)
    total: int = field(np.int64)  # The cards lacking.
    wilds: int = field(np.int64)  # The coloured ones among them that locomotives may replace.
    size: int = field(np.int64)
    targets: Records[TargetRecord] = field(dtype_of(TargetRecord), ROUTE_SLOTS)
    # On a board with locks.
    shopping: ShoppingRecord = field(dtype_of(ShoppingRecord))
    fees: int = field(np.int64)  # The locomotives that are set aside for purchases.


@inner
def share_cards(board: BoardRecord, view: ViewRecord, plan: PlanRecord, needs: NeedsRecord) -> None:
    """Start afresh from a plan's routes. Gray ones come last, and get what is left."""
    for kind in range(CARD_KINDS):
        needs.spare[kind], needs.lacking[kind] = view.mine.hand[kind], 0
    needs.size, needs.total, needs.wilds = plan.size, 0, 0
    needs.fees = 0
    for is_gray in (False, True):
        for i in range(plan.size):
            if (board.color[plan.routes[i]] == ANY_COLOR) == is_gray:
                _reserve(board, needs, _best_twin(board, view, needs, plan.routes[i]), i)
    if board.has_locks:
        reserve_fees(board, view, needs)


@separate
@inner
def reserve_fees(board: BoardRecord, view: ViewRecord, needs: NeedsRecord) -> None:
    """Set locomotives aside for what the targets need under a map's rule."""
    shopping, fees = needs.shopping, 0
    want_nothing(board, shopping)
    for place in range(needs.size):
        target = needs.targets[place]
        shopping.wanted[target.route] = READY if target.short == 0 else 1
        if view.mine.locked_routes[target.route] == SHAREABLE:
            fees += fee_for(board, target.route)
    list_purchases(board, view, shopping)
    _take(needs, LOCOMOTIVE, max(0, fees + shopping.fees - needs.fees))
    needs.fees = max(needs.fees, fees + shopping.fees)


@separate
@inner
def best_purchase(board: BoardRecord, view: ViewRecord, needs: NeedsRecord, is_urgent: bool) -> int:
    """What the targets need, with cards that they do not unless it is urgent; or else an extra."""
    for place in range(needs.size):
        target = needs.targets[place]
        if view.mine.locked_routes[target.route] and _claim_locked(board, view, target) >= 0:
            return NO_ACTION  # That is this turn's purchase.
    held, spare = view.mine.hand[LOCOMOTIVE], 0
    for color in range(LOCOMOTIVE):
        spare += needs.spare[color]
    cards = view.table.card_counts[view.mine.seat] if is_urgent else spare
    action = purchase(board, view, needs.shopping.needed, held, cards)
    if action != NO_ACTION:
        return action
    return purchase(board, view, needs.shopping.extra, needs.spare[LOCOMOTIVE], 0)


@inner
def add_target(board: BoardRecord, needs: NeedsRecord, route: int) -> None:
    _reserve(board, needs, route, needs.size)
    needs.size += 1


@inlined
def _best_twin(board: BoardRecord, view: ViewRecord, needs: NeedsRecord, route: int) -> int:
    best, twin = route, board.routes[route].twin
    while twin != route:
        is_alike = board.length[twin] == board.length[route] and board.color[twin] != ANY_COLOR
        is_alike &= board.cars[twin] == board.cars[route]
        if is_alike and is_free(view, twin) and board.color[best] != ANY_COLOR:
            best = twin if needs.spare[board.color[twin]] > needs.spare[board.color[best]] else best
        twin = board.routes[twin].twin
    return best


@inner
def _reserve(board: BoardRecord, needs: NeedsRecord, route: int, place: int) -> None:
    price = board.prices[route]
    wanted, color = colored_spaces(price), board.color[route]
    if color == ANY_COLOR:
        color = _color_for(board, needs, wanted)
    target = needs.targets[place]
    target.route, target.color, target.short = route, color, _take(needs, color, wanted)
    _take(needs, LOCOMOTIVE, price.ferry)
    needs.wilds += min(target.short, price.wilds - price.ferry)


@inlined
def _take(needs: NeedsRecord, kind: int, wanted: int) -> int:
    short: int = max(0, wanted - needs.spare[kind])
    needs.spare[kind] -= wanted - short
    needs.lacking[kind] += short
    needs.total += short
    return short


@inlined
def _color_for(board: BoardRecord, needs: NeedsRecord, wanted: int) -> int:
    """The smallest pile that is enough; or else the largest, of a colour not lacking elsewhere."""
    best, best_rank = 0, -ROUTE_SLOTS * ROUTE_SLOTS
    for kind in range(LOCOMOTIVE):
        spare = needs.spare[kind]
        rank = 2 * ROUTE_SLOTS - spare if spare >= wanted else spare - needs.lacking[kind]
        if rank > best_rank and board.cards[kind]:
            best, best_rank = kind, rank
    return best


@inlined
def cards_to_draw(needs: NeedsRecord) -> int:
    cards: int = needs.total - min(needs.wilds, needs.spare[LOCOMOTIVE])
    return cards


@inlined
def wants_locomotive(needs: NeedsRecord) -> bool:
    """Whether one more would save a card."""
    return bool(needs.lacking[LOCOMOTIVE] or needs.wilds > needs.spare[LOCOMOTIVE])


@inlined
def locomotives_for(board: BoardRecord, view: ViewRecord, target: TargetRecord) -> int:
    """What a target takes now. A gray one leaves the cards that are meant for others."""
    price = board.prices[target.route]
    if price.color == ANY_COLOR:
        return fewest_locomotives(price, colored_spaces(price) - target.short)
    return fewest_locomotives(price, view.mine.hand[target.color])


@inner
def claim_target(board: BoardRecord, view: ViewRecord, needs: NeedsRecord, place: int) -> int:
    target = needs.targets[place]
    price, locomotives = board.prices[target.route], locomotives_for(board, view, target)
    if view.mine.locked_routes[target.route]:
        return _claim_locked(board, view, target)
    if locomotives <= most_locomotives(price, view.mine.hand[LOCOMOTIVE]):
        return claim_action(board, target.route, target.color, locomotives)
    if price.sets and _can_spare_sets(board, view, needs, target):
        return set_claim(board, view, target.route)
    return NO_ACTION


@separate
@inner
def _claim_locked(board: BoardRecord, view: ViewRecord, target: TargetRecord) -> int:
    """Beside its owner, once I hold its own cards."""
    action: int = board.rule_claims[target.route]
    is_ready = action and target.short == 0 and is_legal_rare(board, view.table, view.mine, action)
    return action if is_ready else NO_ACTION


@separate
@inner
def _can_spare_sets(
    board: BoardRecord, view: ViewRecord, needs: NeedsRecord, target: TargetRecord
) -> bool:
    """Whether cards that no target wants can make up for all that this one lacks."""
    price, spare = own_price(board.prices[target.route], view.mine.set_size), 0
    for color in range(LOCOMOTIVE):
        spare += needs.spare[color]
    sets = fewest_sets(price, colored_spaces(price) - target.short, view.mine.hand[LOCOMOTIVE])
    return bool(sets <= price.sets and sets * price.set_size <= spare)


@inner
def build_station(
    board: BoardRecord, view: ViewRecord, plan: PlanRecord, needs: NeedsRecord, is_urgent: bool
) -> int:
    """The plan's next station, paid with spare cards unless it is urgent."""
    if not plan.new_station_count or view.table.station_owners[plan.new_stations[0]] != FREE:
        return NO_ACTION
    return _station_at(board, view, plan.new_stations[0], needs, is_urgent)


@separate
@inner
def _station_at(
    board: BoardRecord, view: ViewRecord, city: int, needs: NeedsRecord, is_urgent: bool
) -> int:
    price = station_price(board, view.table, view.mine)
    color, locomotives = thrifty_payment(any_one_color(price), needs.spare[:])
    if color == NO_PAYMENT and is_urgent:
        color, locomotives = thrifty_payment(any_one_color(price), view.mine.hand)
    if color == NO_PAYMENT:
        return NO_ACTION
    return station_action(board, city, color, price - locomotives)


# How long a game has to run, and what to do with a last turn.


@inner
def turns_left(board: BoardRecord, view: ViewRecord) -> float:
    """A guess at my turns, with this one, before an opponent's trains end the game."""
    table, fewest = view.table, np.inf
    if table.turns_left != NOT_LAST_ROUND:
        return 1.0
    for seat in range(board.players):
        if seat != view.mine.seat:
            cars = table.trains[seat] - board.last_round_trains
            fewest = min(fewest, turns_to_lay(cars, table.card_counts[seat], board.trains))
    return 1.0 + fewest


@inlined
def turns_needed(plan: PlanRecord, cards_to_draw: int) -> float:
    return turns_for(plan.size + plan.new_station_count, cards_to_draw)


@inner
def last_move(board: BoardRecord, view: ViewRecord, plan: PlanRecord, needs: NeedsRecord) -> int:
    """The claim or station that scores most at once, with any tickets that it completes."""
    best, most = richest_claim(board, view, 1), 0
    if best != NO_ACTION:
        most = claim_points(board, view, route_claimed(board, best))
    if most < 0:
        best, most = NO_ACTION, 0
    for i in range(plan.size):
        action = any_claim(board, view, needs.targets[i].route)
        if view.mine.locked_routes[needs.targets[i].route]:
            action = _claim_locked(board, view, needs.targets[i])
        points = claim_points(board, view, plan.routes[i])
        points += completed_by(board, view, plan, plan.routes[i])
        if action != NO_ACTION and points > most:
            best, most = action, points
    action = build_station(board, view, plan, needs, True)
    if action == NO_ACTION:
        return best
    points = completed_by(board, view, plan, NO_ROUTE) - board.bonuses[0].station_points
    return action if points > most else best


@separate
@inner
def last_purchase(
    board: BoardRecord, view: ViewRecord, plan: PlanRecord, needs: NeedsRecord
) -> int:
    """What opens a better last claim than any that is open; or else an extra."""
    extra = purchase(board, view, needs.shopping.extra, needs.spare[LOCOMOTIVE], 0)
    best, most, mine = extra, 0, view.mine
    for route in range(board.route_count):
        points = board.route_points[route] + completed_by(board, view, plan, route)
        if points <= most or board.cars[route] > view.table.trains[mine.seat]:
            continue
        if any_claim(board, view, route) != NO_ACTION:
            best, most = extra, points
        elif mine.locked_routes[route] == LOCKED:
            action = purchase_to_claim(board, view, needs.shopping, route)
            if action != NO_ACTION:
                best, most = action, points
        elif can_claim_beside(board, view, route):
            best, most = board.rule_claims[route], points
    return best


@inner
def can_claim_beside(board: BoardRecord, view: ViewRecord, route: int) -> bool:
    is_shareable = view.mine.locked_routes[route] == SHAREABLE
    return is_shareable and is_legal_rare(board, view.table, view.mine, board.rule_claims[route])


@inner
def completed_by(board: BoardRecord, view: ViewRecord, plan: PlanRecord, route: int) -> int:
    """The swing in points from claiming a planned route or, for NO_ROUTE, from the next station."""
    swing = 0
    for i in range(plan.ticket_count):
        gaps = closed = 0
        for step in range(plan.sizes[0, i]):
            part = plan.paths[0, i, step]
            if plan.weights[part] > 1 or view.table.owners[part] == FREE:
                ends, station = board.routes[part], plan.new_stations[0]
                is_lent = view.table.owners[part] != FREE and station in (ends.city_a, ends.city_b)
                gaps += 1
                closed += part == route or (route == NO_ROUTE and is_lent)
        if gaps == closed == 1:
            swing += 2 * board.ticket_points[plan.tickets[i]] + plan.extra_points[i]
    return swing
