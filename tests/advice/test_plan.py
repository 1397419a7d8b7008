"""The plan is the best network for points, and nothing is impossible while a station helps."""

import contextlib
import random
from itertools import combinations, pairwise

import pytest

import fastttr as ttr
from fastttr._advice.best_plan import objective_of, table_of
from fastttr._advice.reach import Reach
from fastttr._queries.stations import place_stations
from fastttr._solvers.network.planning import CARD_RATE, POINT, Search
from tests.twins import plans as twin


def small_table(seed):
    """A few routes, with a random mix of the rules that a plan must weigh."""
    rng, cities = random.Random(seed), list("ABCDEF")
    pairs = [*pairwise(cities), *(rng.sample(cities, 2) for _ in range(5))]
    routes = [
        ttr.Route(
            *pair,
            rng.choice([1, 1, 2, 2, 3, 4, 6]),
            rng.choice(["red", "blue", "gray"]),
            mountains=int(rng.random() < 0.1),
        )
        if rng.random() < 0.9
        else ttr.Route(*pair, 2, locomotives=1)
        for pair in pairs
    ]
    tickets = [
        ttr.Ticket(*pair, rng.randint(1, 9)) for pair in rng.sample([*combinations(cities, 2)], 3)
    ]
    if rng.random() < 0.4:
        start, *ends = rng.sample(cities, 4)
        tickets[0] = ttr.Ticket.one_of([(start, end, rng.randint(1, 12)) for end in ends])
    rules = {"trains": rng.randint(6, 18), "stations": rng.choice([0, 1, 2])}
    rules["mandala_points"] = rng.choice([(), (), (5, 10, 20)])
    extras = {}
    if rng.random() < 0.4:
        extras["districts"] = [ttr.District("x", rng.randint(1, 6), tuple(rng.sample(cities, 3)))]
    if rng.random() < 0.4:
        extras["attractions"] = {city: rng.randint(1, 3) for city in rng.sample(cities, 3)}
    advisor = ttr.Advisor(ttr.Board(routes, tickets, rules=rules, **extras), rng.choice([2, 4]))
    for ticket in range(3):
        advisor.hold(ticket)
    for route in rng.sample(range(len(routes)), rng.randint(2, 5)):
        with contextlib.suppress(ttr.FastTTRError):
            advisor.claim_route(route, player=int(rng.random() < 0.8))
    for city in rng.sample(cities, rng.randint(0, 2)):
        with contextlib.suppress(ttr.FastTTRError):
            advisor.build_station(city, player=rng.randint(0, 1))
    if rng.random() < 0.8:
        advisor.set_cards({card: rng.randint(0, 3) for card in ("red", "blue", "locomotive")})
    return advisor


def check_against_brute_force(advisor):
    board, plan, hand = advisor.board, advisor.plan(), advisor.cards or {}
    mine, theirs, built = twin.sides(advisor)

    def score(claims, cities):
        return twin.score(board, advisor.tickets(), [*mine, *claims], theirs, [*built, *cities])

    def effort(claims, cities):
        return twin.effort(board, claims, len(built), len(cities), hand)

    planned = sorted(step.id for step in plan.routes), [s.city for s in plan.stations]
    networks, spent = list(twin.networks(advisor)), effort(*planned)
    assert plan.last_round or "This is" not in (advisor.last_round_warning() or "")
    if plan.last_round:
        turns = one_turn(advisor)
        assert plan.points == max(score(*turn) for turn in turns)
        assert spent[1] <= 1 and not plan.missing_cards
    assert (tuple(planned[0]), tuple(sorted(planned[1], key=board.city_id))) in networks
    assert (plan.exact, plan.points, plan.cars) == (True, score(*planned), spent[0])
    assert plan.missing_cards == (None if advisor.cards is None else spent[2])
    for claims, cities in networks:
        cars = sum(board.routes[i].trains for i in claims)
        if cars <= spent[0] and len(claims) + len(cities) <= spent[1]:
            assert score(claims, cities) <= plan.points or effort(claims, cities)[2] > spent[2]

    def is_possible(ticket):
        return any(
            twin.ticket_points([ticket], [board.routes[i] for i in (*mine, *claims)] + lent) > 0
            for claims, cities in networks
            for lent in twin.borrowings(board, theirs, [*built, *cities])
        )

    impossible = tuple(ticket for ticket in advisor.tickets() if not is_possible(ticket))
    assert plan.impossible == impossible
    assert tuple(s.ticket for s in advisor.status() if s.state == "impossible") == impossible
    for step in () if plan.last_round else plan.routes:
        try:
            advisor.claim_route(step.id, player=1)
        except ttr.FastTTRError:  # That seat has too few trains, or the twin.
            continue
        assert bool(step.lost_tickets) == (not can_complete(advisor, plan.completes))
        advisor.undo()


def one_turn(advisor):
    built = len(twin.sides(advisor)[2])

    def can_pay(claims, cities):
        hand = advisor.cards
        return hand is None or not twin.effort(advisor.board, claims, built, len(cities), hand)[2]

    single = (way for way in twin.networks(advisor) if len(way[0]) + len(way[1]) <= 1)
    return [way for way in single if can_pay(*way)]


@pytest.mark.parametrize("seed", range(15))
def test_in_the_last_round_the_plan_is_the_best_single_turn(seed):
    advisor = small_table(seed)
    advisor.set_trains(None, theirs=0)
    assert advisor.plan().last_round
    check_against_brute_force(advisor)


def can_complete(advisor, chosen):
    """Whether some network completes all of these at once, each by any choice of its ticket."""
    board, (mine, theirs, built) = advisor.board, twin.sides(advisor)
    tickets = [t for t in advisor.tickets() if any(c.choices[0] in t.choices for c in chosen)]
    return any(
        all(twin.ticket_points([ticket], routes + lent) > 0 for ticket in tickets)
        for claims, cities in twin.networks(advisor)
        for routes in [[board.routes[i] for i in (*mine, *claims)]]
        for lent in twin.borrowings(board, theirs, [*built, *cities])
    )


@pytest.mark.parametrize("seed", range(25))
def test_no_network_scores_more_with_no_more_effort(seed):
    check_against_brute_force(small_table(seed))


def check_the_search_finds_the_most_worth(advisor):
    reach, (mine, theirs, built) = Reach(advisor.view()), twin.sides(advisor)
    board, table = advisor.board, table_of(reach).changed(at_face_value=True, may_lack=None)

    def worth(claims, cities):
        score = twin.score(board, advisor.tickets(), [*mine, *claims], theirs, [*built, *cities])
        cars, turns, missing = twin.effort(
            board, claims, len(built), len(cities), advisor.cards or {}
        )
        return (
            POINT * score - table.rates.car * cars - table.rates.claim * turns - CARD_RATE * missing
        )

    search = Search(table, objective_of(reach, reach.held))
    found = search.best(10**8)
    claims = [route for route in found.routes if table.weights[route] > 0]
    borrows = place_stations(board, table.sites, sorted({*found.routes} - {*claims}))
    cities = {board.cities[city] for city in borrows} - {*built}
    most = max(worth(*network) for network in twin.networks(advisor))
    # The search also charges the least amount for each borrowing, to break ties.
    assert found.is_proven and worth(claims, cities) >= most - board.rules.stations


@pytest.mark.parametrize("seed", range(10))
def test_the_search_finds_the_most_worth(seed):
    check_the_search_finds_the_most_worth(small_table(seed))


@pytest.mark.slow
def test_nor_on_many_more_boards():
    for seed in range(25, 150):
        check_against_brute_force(small_table(seed))
        check_the_search_finds_the_most_worth(small_table(seed))


@pytest.fixture
def edinburgh_lost(europe):
    advisor = ttr.Advisor(europe, 2)
    advisor.hold("Athina", "Edinburgh")
    advisor.claim("Edinburgh", "London", "black", player=1)
    return advisor


def test_a_station_saves_a_ticket_in_every_answer(edinburgh_lost, europe):
    plan = edinburgh_lost.plan()
    lost = europe.route_id("Edinburgh", "London", "black")
    assert plan.to_dict()["stations"] == [{"city": "Edinburgh", "borrows": lost}]
    assert (plan.impossible, plan.give_up, plan.exact) == ((), (), True)
    assert not any(step.lost_tickets for step in plan.routes)
    (status,) = edinburgh_lost.status()
    assert (status.state, len(status.stations)) == ("open", 1)
    assert not edinburgh_lost.out_of_reach()
    edinburgh_lost.set_cards({"red": 1})
    assert len(edinburgh_lost.card_path("Edinburgh", "Paris").stations) == 1
    picture = edinburgh_lost.picture()
    assert "Station to build" in picture.svg and "cut off" not in picture.svg
    assert "build a station" in picture.dot


def test_no_station_helps_once_both_cities_have_one(edinburgh_lost):
    for city in ("Edinburgh", "London"):
        edinburgh_lost.build_station(city, player=1)
    assert edinburgh_lost.plan().impossible == edinburgh_lost.tickets()
    assert edinburgh_lost.status()[0].reason == "cut off"
    assert [lost.city for lost in edinburgh_lost.out_of_reach()] == ["Edinburgh"]


def line(stations, *more):
    routes = [("A", "B", 1), ("B", "C", 1), *more]
    advisor = ttr.Advisor(ttr.Board(routes, [("A", "C", 9)], rules={"stations": stations}), 2)
    advisor.hold(0)
    return advisor


def test_one_station_does_not_borrow_twice():
    advisor = line(3, ("B", "X", 1))
    for route, city in enumerate("AC"):
        advisor.claim_route(route, player=1)
        advisor.build_station(city, player=1)
    assert advisor.status()[0].state == "impossible"
    advisor.build_station("B")
    assert advisor.status()[0].state == "impossible" and advisor.plan().impossible


@pytest.mark.parametrize(
    ("stations", "words"),
    [(0, "loses A–C (9)"), (1, "1 more station, 1 fewer car, 5 fewer points")],
)
def test_a_route_loses_a_ticket_only_if_no_station_helps(stations, words):
    assert [step.consequence() for step in line(stations).plan().routes] == [words] * 2


def test_the_last_station_cannot_also_save_the_next_loss():
    advisor = line(1)
    advisor.claim("A", "B", player=1)
    assert advisor.plan().routes[0].consequence() == "loses A–C (9)"


def test_a_station_replaces_a_detour():
    advisor = line(1, ("A", "X", 2), ("X", "B", 2), ("Y", "Z", 6))
    advisor.claim("A", "B", player=1)
    assert (advisor.plan().cars, len(advisor.plan().stations)) == (1, 1)


def holding(name, *tickets, players=2):
    advisor = ttr.Advisor(ttr.load_board(name), players)
    for ticket in tickets:
        advisor.hold(*ticket)
    return advisor


def words(answer):
    return " ".join(str(answer).split())


def test_every_answer_names_a_station_that_saves_many_cars():
    advisor = holding("europe", ("Cádiz", "Stockholm"), players=3)
    advisor.claim("Essen", "København", player=1)
    (status,), (rescue,), plan = advisor.status(), advisor.rescues(), advisor.plan()
    assert (status.cars, status.shortcut, plan.cars_without_stations) == (35, rescue, 35)
    assert (rescue.cars, rescue.cars_without, plan.cars) == (18, 35, 18)
    assert "saves 17 cars" in words(status) and "would take 35 cars" in words(plan)


@pytest.mark.parametrize(("detour", "stations"), [(2, 0), (3, 1)])
def test_a_station_that_saves_few_cars_goes_unsaid(detour, stations):
    advisor = line(3, ("A", "X", 1), ("X", "B", detour))
    advisor.claim("A", "B", player=1)
    assert len(advisor.rescues()) == bool(advisor.status()[0].shortcut) == stations


@pytest.mark.parametrize(
    ("name", "ticket"),
    [
        ("europe", ("Cádiz", "Stockholm")),
        ("germany", ("Hamburg", "Köln")),
        ("london", ("Covent Garden", "Hyde Park")),
    ],
)
def test_the_cost_of_a_loss_is_how_the_plan_then_changes(name, ticket):
    advisor = holding(name, ticket, players=3)
    plan = advisor.plan()
    for step in plan.routes:
        advisor.claim_route(step.id, player=1)
        after = advisor.plan()
        advisor.undo()
        assert step.exact and step.extra_stations == len(after.stations)
        assert (step.extra_cars, step.score_change) == (
            after.cars - plan.cars,
            after.points - plan.points,
        )


def test_a_long_plan_still_prices_each_loss():
    advisor = holding("germany", ("Berlin", "München"), ("Hamburg", "Köln"))
    assert sum(step.consequence() == "no more cars" for step in advisor.plan().routes) <= 2


def test_the_last_round_leaves_no_time_for_a_ticket():
    advisor = holding("usa", ("Denver", "Pittsburgh"))
    advisor.set_cards({"red": 5})
    advisor.set_trains(None, theirs=1)
    plan = advisor.plan()
    assert (len(plan.routes), plan.missing_cards, plan.points) == (1, 0, 10 - 11)
    assert "last round" in words(plan) and "no turn for Denver–Pittsburgh" in words(plan)


def test_a_plan_says_if_it_takes_more_turns_than_are_left():
    advisor = holding("usa", ("Seattle", "New York"))
    assert "Time is short" not in words(advisor.plan())
    advisor.set_trains(None, theirs=8)
    assert "Time is short" in words(advisor.plan())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["usa", "germany", "london"])
def test_one_ticket_takes_only_a_detour_that_pays_and_a_card_does_not_upset_it(name):
    board = ttr.load_board(name)
    for ticket in range(0, 20):
        advisor = ttr.Advisor(board, 2)
        advisor.hold(ticket)
        plan = advisor.plan()
        advisor.set_cards({"black": 1})
        extra = plan.cars - plan.fewest_cars
        assert extra <= 3 or sum(plan.gains.values()) >= 3 * extra
        assert abs(advisor.plan().cars - plan.cars) <= 3


def test_a_plan_names_what_its_further_cars_buy():
    routes, district = [("A", "B", 2), ("B", "C", 1)], ttr.District("Soho", 5, ("B", "C"))
    advisor = ttr.Advisor(ttr.Board(routes, [("A", "B", 4)], districts=[district]), 2)
    advisor.hold(0)
    plan = advisor.plan()
    assert (plan.fewest_cars, plan.gains) == (2, {"district Soho": 5, "route points": 1})
    assert "The other 1 buys district Soho (+5), route points (+1)." in words(plan)
    assert plan.routes[-1].consequence() == "1 fewer car, 6 fewer points"


def test_a_better_choice_is_worth_two_more_cars():
    advisor = ttr.Advisor(ttr.load_board("switzerland"), 2)
    for ticket in [("Basel", "Brig"), ("Zürich", "Italia"), ("Bern", "France")]:
        advisor.hold(*ticket)
    plan = advisor.plan()
    assert plan.exact and [t.city_b for t in plan.completes[1:]] == ["Italia", "Italia"]
    assert (plan.cars - plan.fewest_cars, plan.gains["a better choice from Zürich"]) == (2, 8)


def test_london_plans_are_proven_and_beat_the_cheapest_network():
    london, better = ttr.load_board("london"), 0
    for pair in combinations(range(0, 20, 3), 2):
        advisor = ttr.Advisor(london, 2)
        tickets = [advisor.hold(ticket) for ticket in pair]
        plan, cheapest = advisor.plan(), ttr.cheapest_network(london, pair)
        points = twin.score(london, tickets, cheapest.routes, [], [])
        assert plan.exact and plan.points >= points
        better += plan.points > points and plan.cars == cheapest.cost
    assert better


def test_a_plan_on_india_closes_a_loop_for_the_mandala():
    india = ttr.load_board("india")
    advisor = ttr.Advisor(india, 2)
    tickets = [advisor.hold(ticket) for ticket in range(6)]
    plan = advisor.plan()
    routes = [step.id for step in plan.routes]
    without = twin.score(india.replace(rules={"mandala_points": ()}), tickets, routes, [], [])
    assert plan.points == twin.score(india, tickets, routes, [], []) >= without + 20
    assert plan == advisor.plan()


def test_the_plan_uses_my_cards(europe):
    advisor = ttr.Advisor(europe, 2)
    advisor.hold("Pamplona", "Paris", 4)
    for color in ("green", "blue"):
        advisor.set_cards({color: 5})
        plan = advisor.plan()
        assert ([step.route.color for step in plan.routes], plan.missing_cards) == ([color], 0)


def test_spare_trains_stay_out_of_the_plan(usa):
    advisor = ttr.Advisor(usa, 2)
    advisor.set_cards({"red": 6, "yellow": 6, "locomotive": 6})
    assert advisor.plan().routes == ()


def test_a_ticket_that_hardly_pays_is_kept_unless_other_routes_beat_it():
    def plan(points):
        routes = [("A", "B", 2), ("B", "C", 2), ("Y", "Z", 6), ("X", "Y", 4)]
        advisor = ttr.Advisor(ttr.Board(routes, [("A", "C", points)]), 2)
        advisor.hold(0)
        return advisor.plan()

    assert (plan(2).cars, plan(2).exact) == (4, True)  # It gains 8 points, and X–Y only 7.
    assert (plan(1).cars, len(plan(1).give_up)) == (0, 1)


def test_a_board_too_big_for_the_search_gets_an_unproven_plan():
    routes = [(i, i + 1, 1) for i in range(80)]
    advisor = ttr.Advisor(ttr.Board(routes, [(0, 9, 20), (20, 79, 9)], rules={"stations": 1}), 2)
    advisor.hold(0)
    advisor.hold(1)
    advisor.claim(4, 5, player=1)
    plan = advisor.plan()
    assert (plan.cars, len(plan.stations), len(plan.impossible)) == (8, 1, 1)
    assert not plan.exact and "not proven" in str(plan)
    for city in (0, 1, 2, 3, 6, 7, 8):
        advisor.claim(city, city + 1)
    advisor.build_station(4)
    advisor.set_trains(None, theirs=0)
    assert len(advisor.plan().routes) == 1
