"""The advisor, through its public calls."""

import json
import random
from itertools import pairwise

import pytest

import fastttr as ttr
from tests.helpers import without_programs

SL, LR, NV, OC = "Saint Louis", "Little Rock", "Nashville", "Oklahoma City"


def cars(advisor):
    return [ticket.cars for ticket in advisor.status()]


def test_the_reference_game():
    routes = [(SL, LR, 2), (SL, NV, 2), (LR, OC, 2), (LR, NV, 3)]
    advisor = ttr.Advisor(ttr.Board(routes, [(SL, OC), (NV, OC), (LR, NV)]))
    offer = advisor.draw()
    assert {(t.points, t.fewest_routes.cost, t.cars) for t in offer.tickets} == {
        (4, 2, 4),
        (5, 2, 5),
        (3, 1, 3),
    }
    with pytest.raises(ttr.FastTTRError, match="2 more must be kept"):
        advisor.keep([])
    worth = [ticket.points for ticket in offer.tickets]
    advisor.keep([worth.index(3), worth.index(4)])
    assert cars(advisor) == [3, 4]
    claim = advisor.claim(LR, f" {SL} ")
    assert (claim.points, claim.cards, cars(advisor)) == (2, 2, [2, 2])
    assert (advisor.claim(SL, NV, player=1).points, cars(advisor)) == (2, [3, 2])
    claim = advisor.claim(LR, NV)
    assert (claim.points, claim.cards, cars(advisor)) == (4, 3, [0, 2])
    advisor.claim(LR, OC, player=ttr.OTHER)
    assert cars(advisor) == [0, None]
    assert [(t.points, t.possible) for t in advisor.draw().tickets] == [(5, False)]
    with pytest.raises(ttr.FastTTRError, match="1 more must be kept"):
        advisor.keep([])
    advisor.keep([0])
    score = advisor.score()
    assert [item.points for item in score.routes + score.tickets] == [2, 4, 3, -4, -5]
    assert (score.total, score.longest_path, score.longest_path_bonus) == (0, 5, 10)
    assert [str(city) for city in advisor.out_of_reach()] == [f"{OC}: cut off"]
    assert [set(group.cities) for group in advisor.groups()] == [{SL, LR, NV}]

    before = advisor.to_dict()
    for a, b, message in [
        ("Nashvile", LR, "unknown city.*Nashville"),
        (NV, OC, "no route"),
        (LR, NV, "you already own"),
        (LR, OC, "an opponent already owns"),
    ]:
        with pytest.raises(ttr.FastTTRError, match=message):
            advisor.claim(a, b)
    assert advisor.to_dict() == before


@pytest.mark.parametrize("players", [None, 2, 3, 4])
def test_double_routes(usa, players):
    advisor = ttr.Advisor(usa, players)
    with pytest.raises(ttr.AmbiguousRouteError) as error:
        advisor.claim("Boston", "New York")
    assert error.value.routes == usa.route_ids("Boston", "New York")
    advisor.claim("Boston", "New York", "red")
    with pytest.raises(ttr.FastTTRError, match="twin"):
        advisor.claim("Boston", "New York", "yellow")
    if players in (2, 3):
        with pytest.raises(ttr.FastTTRError, match="closed"):
            advisor.claim("Boston", "New York", "yellow", player=1)
    else:
        assert usa.routes[advisor.claim("Boston", "New York", player=1).route].color == "yellow"


def test_trains_and_the_last_round(usa):
    advisor = ttr.Advisor(usa.replace(rules={"trains": 14}), names=["Me", "Ann"])
    advisor.hold("Seattle", "Los Angeles")
    assert advisor.last_round_warning() is None
    assert "near" in advisor.claim("Helena", "Duluth").warning
    assert advisor.status()[0].reason == "needs 9 cars with 8 trains left"
    assert "This is the last round" in str(advisor.claim("Duluth", "Toronto"))
    with pytest.raises(ttr.FastTTRError, match="2 trains left"):
        advisor.claim("Denver", "Omaha")
    assert advisor.claim("Denver", "Omaha", player=ttr.OTHER).trains_left == 10


def test_a_station_borrows_one_route_for_all_tickets():
    routes = [("Hub", "A", 1), ("Hub", "B", 1), ("B", "C", 1), ("Hub", "Home", 2)]
    advisor = ttr.Advisor(ttr.Board(routes, rules=ttr.Rules(stations=3)))
    advisor.claim("Hub", "Home")
    for route in range(3):
        advisor.claim_route(route, player=1)
    for city, points in (("A", 3), ("B", 7), ("C", 1)):
        advisor.hold("Home", city, points)
    saves = {(r.ticket.city_b, *sorted(s.city for s in r.stations)) for r in advisor.rescues()}
    assert saves == {("A", "A"), ("A", "Hub"), ("B", "B"), ("B", "Hub"), ("C", "B", "Hub")}
    advisor.build_station("Hub")
    assert [(s.state, len(s.stations)) for s in advisor.status()] == [
        ("open", 0),
        ("done", 0),
        ("open", 1),
    ]
    assert "if a station gives up" in str(advisor.status()[0])
    assert (len(advisor.plan().stations), advisor.plan().give_up[0].points) == (1, 1)
    score = advisor.score()
    assert (score.total, score.longest_path, score.station_points) == (2 + 7 - 3 - 1, 2, 8)
    with pytest.raises(ttr.FastTTRError, match="already have a station"):
        advisor.build_station("Hub", player=1)


def test_the_plan_ranks_routes_by_what_losing_them_costs():
    routes = [
        ("A", "B", 1),
        ("B", "C", 2),
        ("B", "X", 3),
        ("X", "C", 3),
        ("C", "D", 1),
        ("C", "D", 1),
    ]
    advisor = ttr.Advisor(ttr.Board(routes, [("A", "D", 9)]), players=4)
    advisor.hold("A", "D")
    plan = advisor.plan()
    assert (plan.cars, plan.exact) == (4, True)
    ranking = [(r.id, r.extra_cars, r.lost_points) for r in plan.routes]
    assert ranking == [(0, None, 9), (1, 4, 0), (4, 0, 0)]


def test_a_huge_hand_is_exact_on_a_built_in_board(usa):
    advisor = ttr.Advisor(usa, 4)
    for ticket in usa.tickets[:20]:
        advisor.hold(ticket.city_a, ticket.city_b)
    assert advisor.plan().cars <= 45 < ttr.cheapest_network(usa, range(20)).cost == 62
    assert advisor.draw().exact


@pytest.mark.slow
def test_a_huge_hand_gets_a_plan_marked_as_unproven(usa):
    advisor = ttr.Advisor(without_programs(usa), 4)
    for ticket in usa.tickets[:20]:
        advisor.hold(ticket.city_a, ticket.city_b)
    plan = advisor.plan()
    assert not plan.exact and "not proven" in str(plan)
    owners = [0 if i in {r.id for r in plan.routes} else ttr.FREE for i in range(len(usa.routes))]
    assert (ttr.ticket_costs(usa, owners, players=4)[:20] == 0).sum() == len(plan.completes) > 10
    assert not advisor.draw().exact


def test_where_returned_tickets_go(usa, europe):
    advisor = ttr.Advisor(usa, seed=5)
    returned = advisor.draw().tickets[2].ticket
    advisor.keep([0, 1])
    assert usa.tickets[advisor.to_dict()["pile"][0]] == returned
    advisor = ttr.Advisor(europe, seed=5)
    assert [t.ticket.long for t in advisor.draw().tickets] == [True, False, False, False]
    advisor.keep([1, 2])
    assert len(advisor.to_dict()["pile"]) == 46 - 4
    assert not any(t.ticket.long for t in advisor.draw().tickets)


@pytest.fixture
def midgame(europe):
    rng = random.Random(1)
    advisor = ttr.Advisor(europe, names=["Ann", "Me", "Bob", "Cy"], seat=1, seed=2)
    advisor.keep(advisor.draw(deals=0).best.keep)
    for turn in range(28):
        advisor.claim_route(rng.choice(advisor.free_routes()[turn::28]).id, player=turn % 4)
    advisor.build_station("Paris")
    advisor.hold("Lisboa", "Sochi", 30)
    advisor.hold("Kyiv", "Sochi", player="bob")
    advisor.set_cards({"red": 3, "loco": 2})
    advisor.draw()
    return advisor


def answers(advisor):
    questions = "status plan score standings groups out_of_reach rescues affordable"
    results = [getattr(advisor, name)() for name in [*questions.split(), "all_routes"]]
    results += [advisor.pending.by_cars, advisor.card_path("Brest", "Riga")]
    assert all(str(result) and "object at" not in str(result) for result in results)
    return json.dumps([result.to_dict() for result in results], allow_nan=False)


def test_a_position_is_the_same_in_any_order_and_after_saving(midgame, europe, tmp_path):
    position = midgame.to_dict()
    random.Random(0).shuffle(position["routes"])
    midgame.save(tmp_path / "game.json")
    resumed = ttr.Advisor.load(tmp_path / "game.json")
    assert resumed.board == europe
    assert answers(resumed) == answers(ttr.Advisor.from_dict(europe, position)) == answers(midgame)


def test_undo_and_corrections(midgame):
    before = midgame.to_dict()
    midgame.keep([0])
    midgame.unclaim(
        *[getattr(midgame.my_routes()[0].route, end) for end in ("city_a", "city_b")], player="me"
    )
    midgame.drop("Sochi", "Lisboa")
    midgame.remove_station("Paris")
    assert len(midgame.my_routes()) == 6
    for _ in range(4):
        midgame.undo()
    assert midgame.to_dict() == before


def test_known_cards_are_spent(usa):
    advisor = ttr.Advisor(usa)
    advisor.set_cards({"red": 5, "blue": 2, "locomotive": 1})
    assert advisor.claim("Atlanta", "Charleston").paid == {"blue": 2}
    with pytest.raises(ttr.FastTTRError, match="takes 2 cards"):
        advisor.claim("Raleigh", "Charleston", pay={"red": 3})
    advisor.claim("Raleigh", "Charleston", pay={"red": 1, "locomotive": 1})
    assert advisor.cards == {"red": 4}


def test_any_damage_to_a_saved_game_is_refused_or_harmless(midgame, tmp_path):
    path = tmp_path / "game.json"
    midgame.save(path)
    text = path.read_text()
    path.write_text(text.replace('"format": 3', '"format": 4', 1))
    with pytest.raises(ttr.FastTTRError, match="newer"):
        ttr.Advisor.load(path)
    path.write_text(text[:-50])
    with pytest.raises(ttr.FastTTRError, match="damaged"):
        ttr.Advisor.load(path)
    rng, refused = random.Random(0), 0
    for _ in range(200):
        node = saved = json.loads(text)
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
                break
            node = node[key]
        node[key] = rng.choice([None, -7, 1.5, "x", [], [[]], {"a": 1}, True, 10**30])
        path.write_text(json.dumps(saved))
        try:
            ttr.Advisor.load(path)
        except ttr.FastTTRError:
            refused += 1
    assert refused > 150


@pytest.fixture
def nine_trains_left(usa):
    advisor = ttr.Advisor(usa, 4)
    for a, b in pairwise(["Seattle", "Helena", "Duluth", "Toronto"]):
        advisor.claim(a, b)
    for a, b in [
        ("Portland", "Salt Lake City"),
        ("Calgary", "Winnipeg"),
        ("Winnipeg", "Sault St Marie"),
    ]:
        advisor.claim(a, b)
    advisor.hold("Denver", "El Paso")
    advisor.hold("New York", "Atlanta")
    return advisor


def test_a_held_ticket_is_given_up_for_better_ones(nine_trains_left):
    drawn = [("Seattle", "New York"), ("Kansas City", "Houston"), ("Vancouver", "Montreal")]
    offer = nine_trains_left.offer(drawn, deals=0)
    assert offer.best.keep == (0, 2)
    assert sorted(ticket.points for ticket in offer.give_up) == [4, 6]


def test_a_plan_gives_up_what_my_trains_cannot_do(nine_trains_left, usa):
    plan = nine_trains_left.plan()
    assert plan.cars <= 9 and [ticket.points for ticket in plan.give_up] == [4]
    advisor = ttr.Advisor(usa, 4)
    for ticket in usa.tickets[:9]:
        advisor.hold(ticket.city_a, ticket.city_b)
    plan = advisor.plan()
    assert plan.give_up and plan.cars <= 45


def test_an_offer_mentions_a_station_that_would_help(europe):
    advisor = ttr.Advisor(europe, 3)
    advisor.claim("Edinburgh", "London", "black", player=1)
    offer = advisor.offer([("Edinburgh", "Paris")])
    assert offer.tickets[0].possible and "station at" in offer.tickets[0].reason
    assert "impossible" not in str(offer) and "cut off" not in str(offer)
    assert offer.forecast.best.finish.value > 0


def test_no_winner_is_named_until_every_ticket_is_known(usa):
    advisor = ttr.Advisor(usa, names=["Me", "Ann"])
    advisor.claim("Helena", "Duluth")
    advisor.claim("Denver", "Omaha", player="Ann")
    assert (advisor.standings().winners, advisor.score().place) == ((), None)
    advisor.hold("Denver", "Omaha", 30, player="Ann")
    assert advisor.standings().winners == ()
    advisor.set_counts("Ann", tickets=2)
    assert advisor.standings().unknown_hands == (1,)
    advisor.hold("Denver", "El Paso", player="Ann")
    table = advisor.standings()
    assert (table.winners, [score.final for score in table.scores]) == ((1,), [25, 33])


def test_standings_refuse_more_routes_than_trains(usa):
    with pytest.raises(ttr.FastTTRError, match="seat 0 owns 309 cars"):
        ttr.standings(usa, [0] * 100, [[], []])


def test_standings_refuse_one_seat_on_both_of_a_double(usa):
    owners = [ttr.FREE] * len(usa.routes)
    first, second = usa.route_ids("Boston", "New York")
    owners[first] = owners[second] = 1
    with pytest.raises(ttr.FastTTRError, match="seat 1 owns two routes between Boston and New"):
        ttr.standings(usa, owners, [[]] * 4)
    owners[first] = 0
    assert ttr.standings(usa, owners, [[]] * 4).winners == (0, 1)
    owners[first] = owners[second] = ttr.OTHER
    assert ttr.standings(usa, owners, [[]] * 4).unassigned_routes == 2
