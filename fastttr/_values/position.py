"""Studying a position and its tickets, for the model's inputs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE, MAX_SEATS, NO_TICKET, OTHER
from fastttr._board.holdings import HOLDINGS_SIZE
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._graph.weights import Batch, row_of, weigh_row
from fastttr._rules.lacking import cards_lacking
from fastttr._rules.scoring import NOT_JOINED, QUICKLY, Tally, new_tally, score_table
from fastttr._rules.worth import BONUS_NAMES, NO_CITY, SCORE, Scoring
from fastttr._runtime.compiler import allocating, inner
from fastttr._runtime.networks import InputsRecord
from fastttr._runtime.records import Record, dtype_of, field
from fastttr._values.model import NOT_KNOWN, TURN_UNIT, Model, SeatRecord
from fastttr._values.pace import turns_to_lay
from fastttr._values.stations import hold
from fastttr._values.ways_round import NO_WAY, PATH, PathRoom, cost_paths, new_path_room

CARS = 10.0
_USUAL_TRAINS = 45
_UNITS_IN_A_GAME = 5.6
"""Three mean tickets, and all the trains at the mean points a car: 112 points on the USA board."""
_NEAR_CARS = 6
_LONGEST_PATH, _MOST_TICKETS, _MOST_CITIES = (
    BONUS_NAMES.index(f"{name}_bonus") for name in ("longest_path", "most_tickets", "most_cities")
)


class TicketRecord(Record):
    """One of the held or drawn tickets, by itself."""

    points: int = field(np.int64)  # What it scores now: less than 0 if it is open.
    is_open: bool = field(np.bool_)
    cars: int = field(np.int64)  # NO_WAY if it is cut off.
    price: int = field(np.int64)  # In turns, as in a plan. NO_WAY if no station helps either.
    is_too_late: bool = field(np.bool_)  # This is my last turn, and no move completes it.


class StudyRecord(Record):
    # The board.
    unit: float = field(np.float64)
    stretch: float = field(np.float64)  # Turns and cars count in this, on a very long game.
    points_per_car: float = field(np.float64)
    # The row.
    me: int = field(np.int64)
    trains: int = field(np.int64)
    cards: int = field(np.int64)
    stations_left: int = field(np.int64)
    has_stations: bool = field(np.bool_)  # Built or not.
    is_last_turn: bool = field(np.bool_)
    turns: float = field(np.float64)  # Mine, with this one, before an opponent ends the game.
    their_longest_path: int = field(np.int64)
    their_tickets: int = field(np.int64)
    their_cities: int = field(np.int64)


_TICKET, _STUDY = dtype_of(TicketRecord), dtype_of(StudyRecord)


class Desk(NamedTuple):
    """What is known of the row that is being described, and the room to work it out."""

    study: NDArray[Any]
    tickets: NDArray[Any]
    hand: Ints
    """Their ids: the held ones, and then the draw."""
    scores: NDArray[Any]
    """As if the game ended now, by seat. After those comes room for one more."""
    cars: Ints
    """By route: 0 for mine, and CLOSED."""
    prices: Ints
    """The same in turns, with the routes that stations could borrow."""
    holders: Ints
    rivals: Ints
    """By city: whether an opponent has built there."""
    mine: Ints
    """The same for me."""
    paths: NDArray[Any]
    room: PathRoom
    tally: Tally
    quickly: Ints
    no_holdings: Ints


@allocating
def new_desk(model: Model, scoring: Scoring, hand_size: int) -> Desk:
    graph, deck = scoring.graph, len(model.is_long)
    cities, routes = len(graph.first_arc) - 1, len(graph.routes)
    return Desk(
        np.zeros(1, _STUDY),
        np.empty(hand_size, _TICKET),
        np.empty(hand_size, np.int64),
        np.zeros(MAX_SEATS + 1, SCORE),
        np.empty(routes, np.int64),
        np.empty(routes, np.int64),
        np.full(deck, FREE, np.int8),
        np.empty(cities, np.int8),
        np.empty(cities, np.int8),
        np.empty(hand_size, PATH),
        new_path_room(model.programs),
        new_tally(graph, deck),
        QUICKLY.copy(),
        np.zeros(HOLDINGS_SIZE, np.int16),
    )


@inner
def settle_trains(model: Model, batch: Batch, row: int, seat: SeatRecord) -> None:
    """Fill in the trains that are not known, from the routes."""
    owners, me = batch.owners[row_of(batch.owners, row)], batch.seats[row_of(batch.seats, row)]
    routes = model.programs.graph.routes
    for player in range(seat.players):
        if seat.trains[player] == NOT_KNOWN:
            laid = shared = 0
            for route in range(len(owners)):
                laid += routes[route].length * (owners[route] == player)
                shared += routes[route].length * (owners[route] == OTHER)
            laid += shared // (seat.players - 1) if player != me else 0
            seat.trains[player] = max(0, model.trains - laid)


@inner
def describe_board(model: Model, scoring: Scoring, study: StudyRecord, into: InputsRecord) -> None:
    graph, bonuses, deck = scoring.graph, scoring.bonuses[0], len(model.is_long)
    cars = points = wild = ticket_points = choices = 0
    for route in range(len(graph.routes)):
        cars, points = cars + graph.routes[route].length, points + scoring.route_points[route]
        wild += model.prices[route].wilds == model.prices[route].length
    for ticket in range(deck):
        ticket_points += scoring.ticket_points[ticket]
        choices += scoring.choices.first[ticket + 1] - scoring.choices.first[ticket] > 1
    places = 0.0
    for city in range(len(scoring.places)):
        place = scoring.places[city]
        places += place.attraction + (place.district_points / 3) * (
            place.next_in_district != NO_CITY
        )
    study.points_per_car, ticket_worth = points / max(1, cars), ticket_points / max(1, deck)
    whole_game = 3 * ticket_worth + min(model.trains, cars) * study.points_per_car
    unit = study.unit = max(1.0, whole_game / _UNITS_IN_A_GAME)
    study.stretch = max(1.0, model.trains / (1.2 * _USUAL_TRAINS))
    into.size = model.trains / study.stretch / _USUAL_TRAINS
    into.route_length = cars / max(1, len(graph.routes)) / 3 / study.stretch
    into.ticket_worth = 2 * ticket_worth / unit
    into.wild_share, into.choice_share = wild / max(1, len(graph.routes)), choices / max(1, deck)
    into.longest_path_bonus = bonuses.awards[_LONGEST_PATH].points / unit
    into.most_tickets_bonus = bonuses.awards[_MOST_TICKETS].points / unit
    into.most_cities_bonus = bonuses.awards[_MOST_CITIES].points / unit
    into.mandala_bonus, into.place_points = bonuses.mandala[2] / unit, places / unit / 2
    into.rule_prize = bonuses.learned_prize / unit
    into.station_points = (bonuses.stations > 0) * bonuses.station_points * 4 / unit


@allocating
def study_row(
    model: Model,
    scoring: Scoring,
    batch: Batch,
    priced: Batch,
    row: int,
    stations: Ints,
    seat: SeatRecord,
    desk: Desk,
    halt: Ints,
) -> None:
    """Fill the desk, whose `hand` is set."""
    graph, study, owners = scoring.graph, desk.study[0], batch.owners[row_of(batch.owners, row)]
    me = study.me = batch.seats[row_of(batch.seats, row)]
    weigh_row(graph, batch, row, desk.cars)
    weigh_row(graph, priced, row, desk.prices)
    for city in range(len(desk.rivals)):
        desk.rivals[city] = desk.mine[city] = 0
    for route in range(len(owners)):
        if owners[route] != FREE:
            built = desk.mine if owners[route] == me else desk.rivals
            built[graph.routes[route].city_a] = built[graph.routes[route].city_b] = 1
    hold(desk.hand, me, desk.holders)
    scores, taken = desk.scores[: seat.players], seat.holdings[:]
    score_table(scoring, owners, desk.holders, stations, taken, scores, desk.tally, desk.quickly)
    hold(desk.hand, FREE, desk.holders)
    study.trains, study.is_last_turn = seat.trains[me], False
    study.stations_left = scoring.bonuses[0].stations - scores[me].stations_built
    for player in range(seat.players):
        study.is_last_turn |= seat.trains[player] <= min(model.last_round_trains, model.trains - 1)
    study.has_stations = scoring.bonuses[0].stations > 0
    _study_tickets(model, scoring, desk, halt)
    if study.is_last_turn:
        _study_last_move(model, seat, desk, halt)


@allocating
def _study_tickets(model: Model, scoring: Scoring, desk: Desk, halt: Ints) -> None:
    ends = model.programs.ends.of_ticket
    for i in range(len(desk.hand)):
        ticket, path, number = desk.tickets[i], desk.paths[i], desk.hand[i]
        path.start = path.finish = path.first_free = path.free_count = 0
        path.lost, ticket.points, ticket.is_open = NO_ROUTE, 0, False
        if number != NO_TICKET:
            best, lowest = desk.tally.best_choice[number], scoring.ticket_points[number]
            ticket.is_open = best == NOT_JOINED
            ticket.points = -lowest if ticket.is_open else lowest + best
            if ticket.is_open:
                path.start, path.finish = ends[number, 0], ends[number, 1]
    cost_paths(model.programs, desk.cars, desk.hand, desk.paths, model.fits_bytes, desk.room, halt)
    for i in range(len(desk.hand)):
        desk.tickets[i].cars = desk.paths[i].cost
    is_short = model.fits_bytes and desk.study[0].stretch == 1
    cost_paths(model.programs, desk.prices, desk.hand, desk.paths, is_short, desk.room, halt)
    for i in range(len(desk.hand)):
        desk.tickets[i].price, desk.tickets[i].is_too_late = desk.paths[i].cost, False


@allocating
def _study_last_move(model: Model, seat: SeatRecord, desk: Desk, halt: Ints) -> None:
    """Find the tickets that take more than one claim or station, or cards that I lack."""
    moves, routes = desk.prices.copy(), np.arange(len(desk.prices))
    for route in range(len(moves)):
        if moves[route] > 0:
            moves[route] = moves[route] > 1  # A station that is built lends for a price of 1.
        if desk.cars[route] > 0 and seat.cards[0] != NOT_KNOWN:
            lacking = cards_lacking(model.prices, routes[route : route + 1], seat.cards[:])
            moves[route] += lacking > 0
    cost_paths(model.programs, moves, desk.hand, desk.paths, True, desk.room, halt)
    for i in range(len(desk.hand)):
        desk.tickets[i].is_too_late = desk.paths[i].cost > 1


@inner
def describe_position(
    model: Model, batch: Batch, seat: SeatRecord, held: int, desk: Desk, into: InputsRecord
) -> None:
    """`into` has the board's inputs already. The desk's first tickets are the `held` ones."""
    into.experts, into.planners = seat.shares[0], seat.shares[1]
    into.hoarders, into.long_haulers = seat.shares[2], seat.shares[3]
    into.crowd, into.is_duel = (seat.players - 2) / 2, seat.players == 2
    into.closes_twins, into.is_opening = batch.close_twins, seat.is_opening
    _describe_me(seat, desk, into)
    _describe_held(desk.tickets[:held], desk.hand, desk.study[0], into)
    _describe_pace(model, seat, desk.study[0], into)
    _describe_opponents(model, seat, desk, into)


@inner
def _describe_me(seat: SeatRecord, desk: Desk, into: InputsRecord) -> None:
    study = desk.study[0]
    score, cars = desk.scores[study.me], CARS * study.stretch
    into.hides_cards = seat.cards[0] == NOT_KNOWN
    study.cards = largest = 0
    for kind in range(CARD_KINDS):
        seat.cards[kind] = max(0, seat.cards[kind])
        study.cards += seat.cards[kind]
        largest = max(largest, seat.cards[kind] * (kind != LOCOMOTIVE))
    # Games seldom show larger hands, so the network could make anything of them.
    into.cards, into.locomotives = (
        min(3.0, study.cards / cars),
        min(2.5, seat.cards[LOCOMOTIVE] / 3),
    )
    into.largest_pile = min(1.8, largest / 5)
    into.trains, into.few_trains = study.trains / (2 * cars), min(study.trains, 12) / 6
    into.train_points = (
        min(study.trains, len(desk.cars) * 9) * study.points_per_car / study.unit / 2
    )
    into.stations_left, into.stations_built = study.stations_left / 3, score.stations_built / 2
    into.longest_path = score.longest_path / (2 * cars)
    into.rule_points = score.learned_points / study.unit / 2


@inner
def _describe_held(
    tickets: NDArray[Any], hand: Ints, study: StudyRecord, into: InputsRecord
) -> None:
    into.held = into.held_open = into.held_cars = into.held_most_cars = 0.0
    into.held_open_points = into.held_far_points = 0.0
    into.held_cut_off_points = into.held_near_points = 0.0
    for i in range(len(tickets)):
        ticket, points = tickets[i], -tickets[i].points / study.unit
        into.held += (hand[i] != NO_TICKET) / 4
        if ticket.is_open and ticket.cars == NO_WAY:
            into.held_cut_off_points += points
        elif ticket.is_open:
            cars = ticket.cars / (CARS * study.stretch)
            into.held_open += 1 / 3
            into.held_open_points += points
            into.held_far_points += points * (ticket.cars > study.trains)
            into.held_near_points += points * (ticket.cars <= _NEAR_CARS)
            into.held_cars += cars / 2
            into.held_most_cars = max(into.held_most_cars, cars)


@inner
def _describe_pace(model: Model, seat: SeatRecord, study: StudyRecord, into: InputsRecord) -> None:
    first = second = np.inf
    cars, turns_unit = CARS * study.stretch, TURN_UNIT * study.stretch
    into.hides_card_counts = 0.0
    for player in range(seat.players):
        trains = seat.trains[player]
        if player == study.me:
            continue
        cards = seat.card_counts[player]
        if cards == NOT_KNOWN:
            into.hides_card_counts, cards = 1.0, 0
        turns = turns_to_lay(trains - model.last_round_trains, cards, model.trains)
        if turns < first:
            into.their_trains, into.their_few_trains = trains / (2 * cars), min(trains, 12) / 6
            into.their_cards = cards / cars
        first, second = min(first, turns), min(second, max(first, turns))
    study.turns = 1.0 if study.is_last_turn else 1 + max(0.0, first)
    into.is_last_round, into.urgency = study.is_last_turn, 3 / study.turns
    into.turns = study.turns / turns_unit
    into.next_turns = min(second - first, turns_unit) / turns_unit


@inner
def _describe_opponents(model: Model, seat: SeatRecord, desk: Desk, into: InputsRecord) -> None:
    study, others = desk.study[0], seat.players - 1
    trains = cards = tickets = route_points = free_cars = best = by_rules = 0
    study.their_longest_path = study.their_tickets = study.their_cities = 0
    into.hides_ticket_counts = 0.0
    for player in range(seat.players):
        if player == study.me:
            continue
        score, count = desk.scores[player], max(0, seat.ticket_counts[player])
        if seat.ticket_counts[player] == NOT_KNOWN:
            into.hides_ticket_counts = 1.0
        trains, cards = trains + seat.trains[player], cards + max(0, seat.card_counts[player])
        tickets, route_points = tickets + count, route_points + score.routes
        best, by_rules = max(best, score.total), max(by_rules, score.learned_points)
        study.their_longest_path = max(study.their_longest_path, score.longest_path)
        study.their_cities = max(study.their_cities, score.largest_network)
        study.their_tickets = max(study.their_tickets, count)
    for route in range(len(desk.cars)):
        free_cars += max(0, desk.cars[route])
    cars, laid = CARS * study.stretch, max(1, others * model.trains - trains)
    into.room = min(3.0, free_cars / max(1, trains + study.trains) / 3)
    into.mean_trains, into.mean_cards = trains / others / (2 * cars), cards / others / cars
    into.mean_tickets, into.most_tickets = tickets / others / 3, study.their_tickets / 3
    into.their_longest_path = study.their_longest_path / (2 * cars)
    into.their_cities, into.their_points = study.their_cities / CARS, best / study.unit / 2
    into.their_points_per_car = route_points / laid / max(0.01, study.points_per_car)
    into.their_rule_points = by_rules / study.unit / 2
    into.laid_lead = (trains / others - study.trains) / cars
