"""The two best published styles of play, by Silva and others: `hoarder` and `long-haul`.

They are the yardstick for other bots, so their play is frozen.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import LOCOMOTIVE, ROW
from fastttr._bots.moves import (
    check_memory,
    finish_tunnel,
    is_free,
    last_resort,
    rare_action,
    side_points,
    take_wanted,
    usual_worth,
)
from fastttr._bots.needs import (
    NeedsRecord,
    add_target,
    best_purchase,
    build_station,
    cards_to_draw,
    claim_target,
    last_move,
    locomotives_for,
    reserve_fees,
    share_cards,
    turns_left,
    turns_needed,
    wants_locomotive,
)
from fastttr._bots.plans import POINT, PlanRecord, has_built, is_planned, make_plan, needs_new_plan
from fastttr._game.actions import DRAW_TICKETS, KEEP, NO_ACTION, TAKE_FACE_UP
from fastttr._game.layout import (
    MAX_LENGTH,
    NOT_LAST_ROUND,
    OVER,
    TUNNEL,
    TURN,
    BoardRecord,
    ViewRecord,
)
from fastttr._game.piles import card_sources, may_keep, tickets_left
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._rules.hooks import LEARNED
from fastttr._rules.paying import best_color
from fastttr._runtime.compiler import callback, inner, separate
from fastttr._runtime.records import Record, dtype_of, field, record_reader

VERSION = 1

_ENOUGH_TRAINS = 0.7
"""The hoarder draws tickets until they take this share of its trains."""
_SPARE_TRAINS = 3
_SPARE_TURNS = 3
_LONG = 3
_STATION_CARS = 6
_POINTS_PER_CAR = 2


class SparringMemory(Record):
    plan: PlanRecord = field(dtype_of(PlanRecord))
    needs: NeedsRecord = field(dtype_of(NeedsRecord))


MEMORY = dtype_of(SparringMemory)
_memory_in = record_reader(MEMORY)
_MEMORY_BYTES = MEMORY.itemsize


@callback
def hoarder(board: BoardRecord, view: ViewRecord, memory: Ints, stream: Ints) -> int:
    """Draws tickets for most of its trains, then the cards for all of them, and then builds."""
    check_memory(memory, _MEMORY_BYTES)
    return _choose(board, view, _memory_in(memory), stream, True)


@callback
def long_haul(board: BoardRecord, view: ViewRecord, memory: Ints, stream: Ints) -> int:
    """Connects its first tickets by long routes, and then claims the longest routes left."""
    check_memory(memory, _MEMORY_BYTES)
    return _choose(board, view, _memory_in(memory), stream, False)


@separate
@inner
def _choose(
    board: BoardRecord, view: ViewRecord, notes: SparringMemory, stream: Ints, hoards: bool
) -> int:
    table, plan, needs = view.table, notes.plan, notes.needs
    if table.phase > OVER:
        return rare_action(board, view)
    if table.phase == TUNNEL:
        return finish_tunnel(board, view)
    if not plan.station_cost:
        _set_costs(board, view, plan, hoards)
    if table.offer_sizes[table.player]:
        return _keep(board, view, plan, hoards)
    if needs_new_plan(view, plan) or has_built(view, plan):
        make_plan(board, view, plan, 0, True)
    share_cards(board, view, plan, needs)
    is_hurried = turns_needed(plan, cards_to_draw(needs)) + _SPARE_TURNS >= turns_left(board, view)
    if plan.size == 0 or cards_to_draw(needs) == 0:
        _aim_at_long_route(board, view, plan, needs)
    action = NO_ACTION
    if board.purchase_count:
        reserve_fees(board, view, needs)
        action = best_purchase(board, view, needs, False)
    if action != NO_ACTION:
        return action
    if table.phase == TURN and table.turns_left != NOT_LAST_ROUND:
        action = last_move(board, view, plan, needs)
    elif table.phase == TURN and hoards and not is_hurried and _wants_tickets(board, view, plan):
        action = DRAW_TICKETS
    elif table.phase == TURN:
        action = _build(board, view, notes, hoards and not is_hurried, is_hurried)
    if action == NO_ACTION:
        action = _take_card(board, view, needs)
    return last_resort(board, view, stream) if action == NO_ACTION else action


@inner
def _set_costs(board: BoardRecord, view: ViewRecord, plan: PlanRecord, hoards: bool) -> None:
    plan.station_cost, plan.point_worth = _STATION_CARS * POINT, POINT
    for route in range(board.route_count):
        cars = board.cars[route]
        # The hoarder counts cars, and a little for each turn. The other shuns short routes.
        per_claim = POINT // 2 if hoards else 2 * POINT + POINT * max(0, _LONG - cars)
        per_car = POINT if hoards else POINT // 2
        hurdles = board.ferry[route] + board.tunnel[route]
        gain = int(
            usual_worth(board, view, route, board.rule_bits & ~LEARNED) * POINT / _POINTS_PER_CAR
        )
        plan.route_costs[route] = max(cars, per_car * (cars + hurdles) + per_claim - gain // 2)


@inner
def _keep(board: BoardRecord, view: ViewRecord, plan: PlanRecord, hoards: bool) -> int:
    """The tickets with the most points for each train, of those that fit the trains."""
    seat, best, most = view.mine.seat, 0, -np.inf
    for kept in range(1 << view.table.offer_sizes[seat]):
        if may_keep(board, view.table, view.mine, kept):
            make_plan(board, view, plan, kept, True)
            overrun = max(0, plan.cars + _SPARE_TRAINS - view.table.trains[seat])
            gain = plan.points - 3.0 * (plan.lost + overrun)
            worth = gain / (plan.cars + 1) if hoards else gain - plan.cost / POINT
            if worth > most:
                best, most = kept, worth
    plan.is_made = 0
    return KEEP + best


@inner
def _wants_tickets(board: BoardRecord, view: ViewRecord, plan: PlanRecord) -> bool:
    spare = view.table.trains[view.mine.seat] - plan.cars
    is_early = view.table.trains[view.mine.seat] == board.trains and not plan.lost
    has_room = spare > board.trains * (1 - _ENOUGH_TRAINS)
    return bool(tickets_left(view.table) and is_early and has_room)


@inner
def _aim_at_long_route(
    board: BoardRecord, view: ViewRecord, plan: PlanRecord, needs: NeedsRecord
) -> None:
    """The longest that the spare trains allow, and of those the nearest to being paid for.

    What else a route earns counts as more cars.
    """
    best, best_rank, longest = NO_ROUTE, 0, _longest_open(board, view, plan)
    for route in range(board.route_count):
        cars = board.cars[route]
        fits = is_free(view, route) and cars <= plan.trains - plan.cars
        if fits and not is_planned(board, plan, route):
            held = needs.spare[best_color(board.color[route], needs.spare[:])]
            if board.bonuses[0].has_rare_measures:
                cars += side_points(board, view, route) // _POINTS_PER_CAR
            rank = (cars + min(held, board.length[route])) * MAX_LENGTH + cars
            if cars + 1 >= longest and rank > best_rank:
                best, best_rank = route, rank
    if best != NO_ROUTE:
        add_target(board, needs, best)


@inner
def _longest_open(board: BoardRecord, view: ViewRecord, plan: PlanRecord) -> int:
    longest = 0
    for route in range(board.route_count):
        fits = board.cars[route] <= plan.trains - plan.cars
        # Without a branch, which would be mispredicted.
        longest = max(longest, board.cars[route] * (is_free(view, route) & fits))
    return longest


@inner
def _build(
    board: BoardRecord, view: ViewRecord, notes: SparringMemory, waits: bool, is_hurried: bool
) -> int:
    """The plan's route that takes the fewest locomotives; after the plan, the long route."""
    plan, needs = notes.plan, notes.needs
    short = wilds = 0
    for i in range(plan.size):
        price = board.prices[needs.targets[i].route]
        short += needs.targets[i].short
        wilds += min(needs.targets[i].short, price.wilds - price.ferry)
    is_ready = short <= min(wilds, needs.spare[LOCOMOTIVE])
    if waits and not is_ready and plan.trains == board.trains and card_sources(board, view.table):
        return NO_ACTION
    best, fewest = NO_ACTION, 2 if not (is_ready or is_hurried or plan.size == 0) else board.trains
    for i in range(plan.size or needs.size):
        action = claim_target(board, view, needs, i)
        locomotives = locomotives_for(board, view, needs.targets[i])
        locomotives -= board.ferry[needs.targets[i].route]
        if action != NO_ACTION and locomotives < fewest:
            best, fewest = action, locomotives
    station = build_station(board, view, plan, needs, True)
    return station if station != NO_ACTION and (best == NO_ACTION or plan.size == 0) else best


@inner
def _take_card(board: BoardRecord, view: ViewRecord, needs: NeedsRecord) -> int:
    if board.locomotive_takes_turn:
        takes_locomotive = needs.lacking[LOCOMOTIVE] > 0 and view.table.phase == TURN
    else:
        takes_locomotive = wants_locomotive(needs)
    if takes_locomotive and card_sources(board, view.table):
        for place in range(ROW):
            if view.table.face_up[place] == LOCOMOTIVE:
                return TAKE_FACE_UP + place
    return take_wanted(board, view, needs.lacking[:])
