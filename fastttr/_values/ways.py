"""Studying each way to keep a draw, for the model's inputs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, LOCOMOTIVE, NO_TICKET, UNREACHABLE
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._rules.lacking import MOST_ROUTES, cards_lacking
from fastttr._rules.paying import ANY_COLOR, best_color, is_affordable
from fastttr._rules.scoring import NOT_JOINED, gather, score_table
from fastttr._rules.worth import Scoring
from fastttr._runtime.compiler import allocating, inlined, inner
from fastttr._runtime.intrinsics import lowest_bit
from fastttr._runtime.networks import InputsRecord
from fastttr._runtime.records import Record, clear_record, dtype_of, field
from fastttr._values.map_rules import is_unlearned, points_by_rules
from fastttr._values.model import TURN_UNIT, WAY, Model, SeatRecord
from fastttr._values.pace import turns_for, turns_to_lay
from fastttr._values.plans import ME, TURN
from fastttr._values.position import CARS, Desk
from fastttr._values.stations import IDLE, LENDING, hold, place_stations
from fastttr._values.ways_round import NO_WAY, PATH, cost_paths

SURE, UNSURE, HOPELESS = range(3)
_WORST_DETOUR = 8 * TURN
_RISKY_DETOUR = 3 * TURN
_LONG_ROUTE = 5


class FactsRecord(Record):
    """What is known of a way for certain, and turns the network's outputs into answers."""

    points: float = field(np.float64)  # Now, with neither the open tickets nor contested bonuses.
    held_open: float = field(np.float64)  # The points of open tickets that may yet be done.
    kept_open: float = field(np.float64)
    turns: float = field(np.float64)
    unit: float = field(np.float64)
    stretch: float = field(np.float64)
    finish: int = field(np.int8)  # SURE, UNSURE or HOPELESS.
    finish_all: int = field(np.int8)
    is_last_turn: bool = field(np.bool_)


FACTS = dtype_of(FactsRecord)


class WayRoom(NamedTuple):
    inputs: NDArray[Any]
    listed: Ints
    """The routes of each way's plan, one plan after another."""
    first: Ints
    """Where each plan starts there, and where the last ends."""
    paths: NDArray[Any]
    """For each of those routes, the way round it."""
    claims: Ints
    owners: Ints
    stations: Ints


@allocating
def new_way_room(scoring: Scoring, ways: int) -> WayRoom:
    routes, cities = len(scoring.graph.routes), len(scoring.places)
    most = ways * min(routes, cities) + routes + 1  # A plan is a forest.
    return WayRoom(
        np.empty(ways, WAY),
        np.empty(most, np.int64),
        np.empty(ways + 1, np.int64),
        np.empty(most, PATH),
        np.empty(routes, np.int64),
        np.empty(routes, np.int8),
        np.full(cities, FREE, np.int8),
    )


@allocating
def describe_ways(
    model: Model,
    scoring: Scoring,
    owners: Ints,
    sites: Ints,
    seat: SeatRecord,
    cars: Ints,
    routes: Ints,
    desk: Desk,
    room: WayRoom,
    facts: NDArray[Any],
    halt: Ints,
) -> None:
    """Fill `room.inputs` and `facts` for a row that has been studied, from its plans."""
    held, room.first[0] = len(desk.hand) - lowest_bit(len(cars)), 0
    for way in range(len(cars)):
        room.first[way + 1] = room.first[way] + gather(
            routes[way], 1, room.listed[room.first[way] :]
        )
    _ask_ways_round(scoring, room)
    paths = room.paths[: room.first[-1]]
    cost_paths(model.programs, desk.prices, room.listed, paths, True, desk.room, halt)
    for way in range(len(cars)):
        into, plan = room.inputs[way], room.listed[room.first[way] : room.first[way + 1]]
        clear_record(into)
        into.one, into.takes_turn = 1.0, way > 0 and not seat.is_opening
        _describe_tickets(desk, held, way, into, facts[way])
        claims = room.claims[: _describe_plan(model, scoring, owners, seat, plan, desk, room, into)]
        if is_unlearned(scoring):
            facts[way].points += points_by_rules(seat, claims)
        _describe_stations(scoring, owners, sites, plan, desk, room, into)
        _describe_time(model, seat, claims, desk, into, facts[way])
        _describe_cars(cars, way, desk, room.inputs)
        _describe_score(scoring, seat, held, way, claims, desk, room, into)
        _describe_risks(scoring, owners, seat, routes[0], way, desk, room, into)
        _settle_outcome(desk, held, way, cars[way], into, facts[way])
    _compare_ways(room.inputs, facts)


@inner
def _ask_ways_round(scoring: Scoring, room: WayRoom) -> None:
    for way in range(len(room.first) - 1):
        for i in range(room.first[way], room.first[way + 1]):
            path, route = room.paths[i], scoring.graph.routes[room.listed[i]]
            path.start, path.finish, path.lost = route.city_a, route.city_b, room.listed[i]
            path.first_free, path.free_count = (
                room.first[way],
                room.first[way + 1] - room.first[way],
            )


@inlined
def _is_in_hand(desk: Desk, held: int, way: int, place: int) -> bool:
    return bool(desk.hand[place] != NO_TICKET and (place < held or way >> (place - held) & 1))


@inlined
def _is_lost(desk: Desk, place: int, has_turn: bool) -> bool:
    """Whether an open ticket cannot be completed, whatever happens."""
    ticket, study = desk.tickets[place], desk.study[0]
    if ticket.is_too_late or not has_turn:
        return True
    if study.has_stations:
        return bool(ticket.price == NO_WAY and ticket.cars == NO_WAY)
    return bool(ticket.cars > study.trains)


@inner
def _describe_tickets(
    desk: Desk, held: int, way: int, into: InputsRecord, facts: FactsRecord
) -> None:
    study = desk.study[0]
    score, has_turn = desk.scores[study.me], not (study.is_last_turn and into.takes_turn)
    facts.points, facts.held_open, facts.kept_open = _own_points(score), 0.0, 0.0
    facts.unit, facts.stretch, facts.is_last_turn = study.unit, study.stretch, study.is_last_turn
    most_cars = dearest = 0
    for i in range(len(desk.hand)):
        if not _is_in_hand(desk, held, way, i):
            continue
        ticket, points = desk.tickets[i], abs(desk.tickets[i].points) / study.unit
        if not ticket.is_open or _is_lost(desk, i, has_turn):
            facts.points += ticket.points
        elif i < held:
            facts.held_open -= ticket.points
        else:
            facts.kept_open -= ticket.points
        if i < held:
            continue
        into.kept += 1 / 2
        if not ticket.is_open:
            into.kept_done_points += points
            continue
        dearest = max(dearest, min(ticket.price, 255))
        if ticket.cars == NO_WAY:
            into.kept_cut_off_points += points
            continue
        into.kept_open += 1 / 2
        into.kept_open_points += points
        into.kept_far_points += points * (ticket.cars > study.trains)
        into.kept_cars += ticket.cars / (2 * CARS * study.stretch)
        most_cars = max(most_cars, ticket.cars)
    into.kept_most_cars = most_cars / (CARS * study.stretch)
    into.kept_spare_trains = _within((study.trains - most_cars) / 5, 3)
    into.kept_slack = _within((study.turns - into.takes_turn - dearest / TURN) / 5, 3)


@inlined
def _own_points(score: Any) -> int:
    """Those that no opponent can take away, apart from tickets."""
    return int(score.routes + score.station_points + _bonus_points(score) - score.mandala_points)


@inlined
def _bonus_points(score: Any) -> int:
    return int(score.mandala_points + score.district_points + score.attraction_points)


@inlined
def _within(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


@inner
def _describe_plan(
    model: Model,
    scoring: Scoring,
    owners: Ints,
    seat: SeatRecord,
    plan: Ints,
    desk: Desk,
    room: WayRoom,
    into: InputsRecord,
) -> int:
    """List the routes to claim in `room.claims`, and count them."""
    study, count, cars, points = desk.study[0], 0, 0, 0
    gray = seat.cards[best_color(ANY_COLOR, seat.cards[:])]
    for i in range(len(plan)):
        route, price = plan[i], model.prices[plan[i]]
        if owners[route] != FREE:
            continue
        room.claims[count], count = route, count + 1
        cars, points = cars + desk.cars[route], points + scoring.route_points[route]
        pile = gray if price.color == ANY_COLOR else seat.cards[price.color]
        into.ready_claims += is_affordable(price, pile, seat.cards[LOCOMOTIVE]) / 4
        into.tunnels += model.is_tunnel[route] / 3
        into.ferries += price.ferry / 3
        into.grays += (price.color == ANY_COLOR) * price.length / CARS
        into.long_routes += (price.length >= _LONG_ROUTE) / 2
    spare = study.trains - cars
    into.claims, into.plan_spare_trains = count / 5 / study.stretch, spare / CARS / study.stretch
    into.route_points = points / study.unit / 2
    into.spare_points = min(spare, 9 * len(owners)) * study.points_per_car / study.unit / 2
    return count


@inner
def _describe_stations(
    scoring: Scoring,
    owners: Ints,
    sites: Ints,
    plan: Ints,
    desk: Desk,
    room: WayRoom,
    into: InputsRecord,
) -> None:
    """It leaves in `room.stations` those that I would have, as far as I have enough."""
    study = desk.study[0]
    if not study.has_stations:
        return
    new = place_stations(scoring.graph, owners, plan, sites, room.stations)
    into.stations, into.lacks_stations = min(new, study.stations_left), new > study.stations_left
    left = study.stations_left
    for city in range(len(sites)):
        if room.stations[city] in (IDLE, LENDING):
            left -= sites[city] == FREE
            room.stations[city] = ME if left >= 0 or sites[city] != FREE else FREE


@inner
def _describe_time(
    model: Model, seat: SeatRecord, claims: Ints, desk: Desk, into: InputsRecord, facts: FactsRecord
) -> None:
    study, stations, cars = desk.study[0], int(into.stations), 0
    lacking = cards_lacking(model.prices, claims[:MOST_ROUTES], seat.cards[:])
    for i in range(len(claims)):
        cars += model.prices[claims[i]].length
        lacking += model.prices[claims[i]].length * (i >= MOST_ROUTES)
    # Stations take whatever cards are left over.
    built = desk.scores[study.me].stations_built
    spare, price = study.cards + lacking - cars, stations * built + stations * (stations + 1) // 2
    lacking += max(0, price - spare)
    facts.turns = turns_for(len(claims) + stations, lacking)
    unit, left = TURN_UNIT * study.stretch, study.turns - into.takes_turn
    rest = max(0, study.trains - cars - model.last_round_trains)
    into.lacking, into.turns = lacking / CARS / study.stretch, facts.turns / unit
    into.slack, into.little_slack = (
        (left - facts.turns) / unit,
        _within((left - facts.turns) / 3, 2),
    )
    into.lateness, into.haste = max(0.0, -into.slack), min(3.0, facts.turns / max(0.5, left))
    into.turns_to_end = (
        facts.turns + turns_to_lay(rest, max(0, spare - price), model.trains)
    ) / unit


@inner
def _describe_cars(all_cars: Ints, way: int, desk: Desk, inputs: NDArray[Any]) -> None:
    study, into = desk.study[0], inputs[way]
    unit, cars = CARS * study.stretch, float(all_cars[way])
    if all_cars[way] in (PAST_THE_LIMIT, UNREACHABLE):
        cars = study.trains - into.plan_spare_trains * unit
    spare = study.trains - cars
    into.cars, into.spare_trains = cars / unit / 2, spare / unit
    into.few_spare_trains, into.overrun = _within(spare / 4, 2), spare < 0
    into.more_cars = 2 * (into.cars - inputs[0].cars)
    into.more_turns = into.turns - inputs[0].turns


@inner
def _describe_score(
    scoring: Scoring,
    seat: SeatRecord,
    held: int,
    way: int,
    claims: Ints,
    desk: Desk,
    room: WayRoom,
    into: InputsRecord,
) -> None:
    """What I would score with the plan built."""
    study, score, now = desk.study[0], desk.scores[-1], desk.scores[desk.study[0].me]
    for route in range(len(room.owners)):
        is_theirs = desk.cars[route] < 0 <= desk.prices[route]
        room.owners[route] = ME if desk.cars[route] == 0 else ME + 1 if is_theirs else FREE
    for i in range(len(claims)):
        room.owners[claims[i]] = ME
    for i in range(len(desk.hand)):
        if _is_in_hand(desk, held, way, i):
            desk.holders[desk.hand[i]] = ME
    taken, scores, tally = desk.no_holdings, desk.scores[-1:], desk.tally
    score_table(
        scoring, room.owners, desk.holders, room.stations, taken, scores, tally, desk.quickly
    )
    hold(desk.hand, FREE, desk.holders)
    for i in range(len(desk.hand)):
        if _is_in_hand(desk, held, way, i):
            best, ticket = tally.best_choice[desk.hand[i]], desk.tickets[i]
            points = scoring.ticket_points[desk.hand[i]]
            if ticket.is_open:
                into.ticket_points += (-points if best == NOT_JOINED else points) / study.unit / 2
            into.choice_points += max(0, best + points - abs(ticket.points)) / study.unit * 2
    cars = CARS * study.stretch
    into.bonus_points = (
        _bonus_points(score) - _bonus_points(now) + now.mandala_points
    ) / study.unit
    into.longest_path = score.longest_path / (2 * cars)
    into.path_lead = (score.longest_path - study.their_longest_path) / (2 * cars)
    into.ticket_lead = (score.tickets_completed - study.their_tickets) / 3
    into.city_lead = (score.largest_network - study.their_cities) / CARS
    into.new_cities = (score.largest_network - now.largest_network) / CARS


@inner
def _describe_risks(
    scoring: Scoring,
    owners: Ints,
    seat: SeatRecord,
    without: Ints,
    way: int,
    desk: Desk,
    room: WayRoom,
    into: InputsRecord,
) -> None:
    """`without` marks the plan for the held tickets alone."""
    graph, study = scoring.graph, desk.study[0]
    spare_trains = into.spare_trains * CARS * study.stretch
    for i in range(room.first[way], room.first[way + 1]):
        route, ends = room.listed[i], graph.routes[room.listed[i]]
        if owners[route] != FREE:
            continue
        more = max(0, min(room.paths[i].cost - desk.prices[route], _WORST_DETOUR))
        loss = more / _WORST_DETOUR
        if ends.twin != route and desk.cars[ends.twin] > 0 and seat.has_twins:
            into.twins += 1 / 4
            more, loss = 0, loss / 4
        is_fatal, is_new = more == _WORST_DETOUR, way > 0 and not without[route]
        into.worst_detour = max(into.worst_detour, 2 * loss)
        into.all_detours += loss / 2
        into.short_detours += loss / ends.spaces
        into.long_detours += loss * (ends.spaces >= _LONG_ROUTE)
        into.near_detours += loss * (desk.rivals[ends.city_a] + desk.rivals[ends.city_b]) / 2
        into.shown_detours += loss * (desk.mine[ends.city_a] + desk.mine[ends.city_b])
        into.fatal_routes += is_fatal / 2
        into.risky_routes += (more >= _RISKY_DETOUR) / 4
        into.detour_overrun += (more > TURN * max(0.0, spare_trains)) / 4
        into.new_worst_detour = max(into.new_worst_detour, 2 * loss * is_new)
        into.new_detours += loss * is_new / 2
        into.new_fatal_routes += is_fatal * is_new / 2


@inner
def _settle_outcome(
    desk: Desk, held: int, way: int, cars: int, into: InputsRecord, facts: FactsRecord
) -> None:
    """Note what needs no estimate."""
    study = desk.study[0]
    has_turn = not (study.is_last_turn and into.takes_turn)
    facts.finish = facts.finish_all = SURE
    has_open_held = False
    for i in range(len(desk.hand)):
        if _is_in_hand(desk, held, way, i) and desk.tickets[i].is_open:
            outcome = HOPELESS if _is_lost(desk, i, has_turn) else UNSURE
            facts.finish_all = max(facts.finish_all, outcome)
            has_open_held |= i < held
            if i >= held or way == 0:
                facts.finish = max(facts.finish, outcome)
            if i >= held and desk.tickets[i].cars == NO_WAY:
                is_blocked = desk.tickets[i].price == NO_WAY or into.lacks_stations
                facts.turns = np.inf if is_blocked else facts.turns
    if cars > study.trains and not study.has_stations:
        facts.finish_all = HOPELESS
        if way == 0 or not has_open_held:
            facts.finish = HOPELESS
    into.is_hopeless, into.is_sure = facts.finish == HOPELESS, facts.finish == SURE


@inner
def _compare_ways(inputs: NDArray[Any], facts: NDArray[Any]) -> None:
    """A player may build only some of the kept tickets, and a plan also serves its subsets."""
    for way in range(len(inputs)):
        into = inputs[way]
        points = into.kept_open_points + into.kept_cut_off_points * (facts[way].turns < np.inf)
        fits = into.plan_spare_trains >= 0 and not into.lacks_stations
        into.fitting_points = points * fits
        into.timely_points = points * (fits and into.little_slack >= 0)
        room = min(into.little_slack + 0.5, into.few_spare_trains + 0.5)
        into.hoped_points = points * fits * (0.5 + 0.5 * _within(room / 2, 1))
    place = 1
    while place < len(inputs):
        for way in range(len(inputs)):
            if way & place:
                into, part = inputs[way], inputs[way ^ place]
                into.fitting_points = max(into.fitting_points, part.fitting_points)
                into.timely_points = max(into.timely_points, part.timely_points)
                into.hoped_points = max(into.hoped_points, part.hoped_points)
                facts[way ^ place].turns = min(facts[way ^ place].turns, facts[way].turns)
        place *= 2
    for way in range(len(inputs)):
        into = inputs[way]
        into.hoped_gain = 2 * into.hoped_points - into.kept_open_points - into.kept_cut_off_points
