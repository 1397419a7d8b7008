"""The exact solvers under the rules of the smaller maps: by hand, and against brute force."""

import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings

import fastttr as ttr
from fastttr._solvers.network import best as network_search
from tests.helpers import seeds
from tests.twins import best_network as network_twin
from tests.twins import best_play as play_twin
from tests.twins.scoring import simple_paths

COLORS = ["red", "blue", "green", "gray", "gray"]
NORDIC = {"locomotives_on": ["tunnel", "ferry"], "cards_for_locomotive": 3}
TRIANGLE = [("a", "b", 1), ("b", "c", 1), ("a", "c", 1), ("x", "y", 3)]


def mixed_board(rng, inland=5, routes=8):
    """A few cities with loops and doubles, three border points, and a mix of all the rules."""
    pick = rng.choice
    rules = {
        "trains": rng.randint(6, 16),
        "locomotives_on": rng.sample(["plain", "tunnel", "ferry"], rng.randint(0, 3)),
        "cards_for_locomotive": pick([0, 2, 3]),
        "mountain_points": pick([0, 2]),
        "mandala_points": pick([[], [5, 10, 20], [7, 2]]),
    }
    rules["sets_for_colors"] = rules["trains"] % 2 == 0
    if "ferry" not in rules["locomotives_on"]:
        rules["cards_for_locomotive"] = 0
    pairs = rng.sample(list(combinations(range(inland), 2)), routes - 1)
    pairs += [pick(pairs), *((rng.randrange(inland), inland + i) for i in range(3))]
    tracks = []
    for pair in pairs:
        length, kind = rng.randint(1, 3), pick(["plain", "plain", "tunnel", "ferry"])
        ferry = rng.randint(1, length) if kind == "ferry" else 0
        any_cards = pick([0, 0, 0, 2]) if kind == "plain" else 0
        tunnel, mountains = kind == "tunnel", pick([0, 0, 0, 1])
        tracks.append(ttr.Route(*pair, length, pick(COLORS), ferry, tunnel, mountains, any_cards))
    countries = {"North": [inland, inland + 1], "South": [inland + 2]}
    tickets = [(*rng.sample(range(inland), 2), rng.randint(0, 9)) for _ in range(rng.randint(1, 3))]
    for _ in range(rng.randint(0, 2)):
        start, *ends = rng.sample([*countries, 0, 1, 2], rng.randint(2, 4))
        tickets += [ttr.Ticket.one_of([(start, end, rng.randint(0, 9)) for end in ends])] * pick(
            [1, 2]
        )
    cities = rng.sample(range(inland), inland)
    return ttr.Board(
        tracks,
        tickets,
        cities=range(inland + 3),
        rules=ttr.Rules(**rules),
        countries=countries,
        districts=pick([[], [("Old", 7, cities[:3]), ("New", 2, cities[3 : pick([4, 5])])]]),
        attractions=pick([{}, {city: rng.randint(1, 4) for city in cities[2:]}]),
    )


def advisor_on(board, cards):
    """It holds the whole deck."""

    advisor = ttr.Advisor(board, 2)
    for ticket in range(len(board.tickets)):
        advisor.hold(ticket)
    advisor.set_cards(cards)
    return advisor


def mixed_table(seed):
    rng = random.Random(seed)
    board = mixed_board(rng)
    cards = Counter(rng.choices([*COLORS[:3], "locomotive"], k=rng.randint(2, 12)))
    advisor, mine = advisor_on(board, None), []
    for _ in range(rng.randint(0, 3)):
        free = [state for state in advisor.free_routes() if state.route.trains <= advisor.trains()]
        if free:
            state = rng.choice(free)
            advisor.claim_route(state.id)
            mine.append(state.route)
    advisor.set_cards(cards)
    return advisor, mine, cards


@settings(max_examples=40)
@given(seeds)
def test_networks_agree_with_brute_force(seed):
    rng = random.Random(seed)
    board, trains = mixed_board(rng, routes=7), rng.randint(0, 14)
    owners = [ttr.FREE] * len(board.routes)
    for route, owner in zip(rng.sample(range(6), rng.randint(0, 4)), (0, 0, 1, 0), strict=False):
        owners[route] = owner
    tickets = range(len(board.tickets))
    truth = network_twin.best_score(board, trains, tickets, owners, None)
    best, hurried = (
        ttr.best_network(board, trains, limit, owners=owners, players=4) for limit in (60, 0)
    )
    assert (best.score, best.proven) == (truth, True) and hurried.upper_bound >= truth
    for found in (best, hurried):
        assert network_twin.is_allowed(board, found.routes, trains, owners, None)
        mine = [r for i, r in enumerate(board.routes) if owners[i] == 0 or i in found.routes]
        parts = network_twin.parts(board, mine, board.tickets, can_lose=False)
        assert (found.route_points, found.ticket_points, found.bonus_points) == parts


@settings(max_examples=40)
@given(seeds)
def test_plays_agree_with_brute_force(seed):
    (advisor, mine, cards), turns = mixed_table(seed), (None, None, 2)[seed % 3]
    board, free = advisor.board, [state.route for state in advisor.free_routes()]
    scores = {
        frozenset(claims): sum(network_twin.parts(board, [*mine, *claims], board.tickets, True))
        for claims in play_twin.claimable_sets(board.rules, free, cards, advisor.trains())
        if turns is None or len(claims) <= turns
    }
    play, hurried = advisor.best_play(turns), advisor.best_play(turns, time_limit=0)
    assert play.proven and play.score == max(scores.values()) <= hurried.upper_bound
    for found in (play, hurried):
        assert found.score == scores[frozenset(paid.route for paid in found.routes)]
        assert all(play_twin.is_payment(board.rules, p.route, p.pay) for p in found.routes)
        assert sum((Counter(paid.pay) for paid in found.routes), Counter()) <= cards


@settings(max_examples=60)
@given(seeds)
def test_card_paths_agree_with_brute_force(seed):
    advisor, mine, cards = mixed_table(seed)
    board, free = advisor.board, {state.id: state.route for state in advisor.free_routes()}
    a, b = random.Random(seed).sample(board.cities, 2)
    paths = []
    for path in simple_paths(free | {-1 - i: route for i, route in enumerate(mine)}, a, b):
        routes = [free[i] for i in path if i in free]
        if (cars := sum(route.length + route.mountains for route in routes)) <= advisor.trains():
            paths.append((play_twin.further_cards(board.rules, routes, cards), cars))
    found = advisor.card_path(a, b)
    assert (found.further_cards, found.cars) == min(paths, default=(None, None))
    assert (
        found.exact or board.rules.cards_for_locomotive or any(r.any_cards for r in free.values())
    )
    assert sum((Counter(leg.pay) for leg in found.legs), Counter()) <= cards
    for leg in found.legs:
        if not play_twin.takes_wilds(leg.route, board.rules):
            assert leg.pay.get("locomotive", 0) <= leg.route.locomotives


@pytest.mark.slow
def test_polishing_keeps_the_network_legal_and_its_score_true(monkeypatch):
    board = ttr.load_board("switzerland")
    monkeypatch.setattr(network_search, "_SECONDS_BEFORE_POLISH", 0)
    monkeypatch.setattr(network_search, "_TRIES_WITHOUT_GAIN", 1)
    hand, free, scores = range(30, 40), [ttr.FREE] * len(board.routes), []
    found = ttr.best_network(
        board, 12, tickets=hand, progress=lambda score, _: scores.append(score)
    )
    monkeypatch.undo()
    assert found.proven and found.score == ttr.best_network(board, 12, tickets=hand).score
    assert found.score == network_twin.score(board, found.routes, hand) == max(scores)
    assert network_twin.is_allowed(board, found.routes, 12, free, None)


def solved(board, trains):
    """The best network's score. The best play must agree, for a board whose tickets get done."""
    best = ttr.best_network(board, trains)
    play = advisor_on(board.replace(rules={"trains": trains}), {"red": 12}).best_play()
    assert best.proven and play.proven
    assert (play.score, play.bonus_points) == (best.score, best.bonus_points)
    return best.score


def test_a_mountain_takes_a_train_and_scores_but_takes_no_card():
    board = ttr.Board([ttr.Route("a", "b", 2, mountains=2), ("c", "d", 1)])
    assert (solved(board, 3), solved(board, 4)) == (1, 6)  # Not the 7 of a route of length 4.
    advisor = advisor_on(board, {"red": 2})
    assert advisor.best_play().score == 6
    path = advisor.card_path("a", "b")
    assert (path.further_cards, path.cars, path.exact) == (0, 4, True)


def test_a_ticket_scores_its_best_choice_alone():
    routes = [("home", "f1", 1), ("home", "f2", 1), ("home", "i", 2)]
    ticket = ttr.Ticket.one_of([("home", "France", 3), ("home", "Italia", 8)])
    board = ttr.Board(routes, [ticket], countries={"France": ["f1", "f2"], "Italia": ["i"]})
    assert [solved(board, trains) for trains in (1, 2, 4)] == [1 + 3, 2 + 8, 4 + 8]
    assert advisor_on(board, {}).best_play().score == -3


def test_a_country_cannot_be_crossed():
    routes = [("a", "f1", 1), ("b", "f2", 1), ("a", "b", 3)]
    board = ttr.Board(routes, [("a", "b", 9)], countries={"France": ["f1", "f2"]})
    assert ttr.best_network(board, 2).score == 2


def test_an_attraction_scores_once():
    assert solved(ttr.Board(TRIANGLE, attractions={"a": 5}), 3) == 3 + 5


def test_a_district_must_be_one_network():
    routes = [("a", "b", 1), ("c", "d", 1), ("b", "c", 2)]
    board = ttr.Board(routes, districts=[("Old", 9, ["a", "b", "c", "d"])])
    assert (solved(board, 3), solved(board, 4)) == (3, 4 + 9)


def test_the_mandala_makes_a_needless_route_worth_claiming():
    board = ttr.Board(TRIANGLE, [("a", "b", 2)], rules=ttr.Rules(mandala_points=[5]))
    assert solved(board, 4) == 3 + 2 + 5  # Without it, a-b and x-y are best, with 7.
    assert "5 from the map's own bonuses" in str(ttr.best_network(board, 4))


def test_locomotives_go_only_where_they_may():
    routes = [ttr.Route("a", "b", 2, "red", tunnel=True), ("b", "c", 2, "red"), ("c", "d", 1)]
    board = ttr.Board(routes, rules=ttr.Rules(locomotives_on=["tunnel"]))
    advisor = advisor_on(board, {"red": 2, "locomotive": 3})
    payments = [{"locomotive": 2}, {"red": 2}]
    assert [paid.pay for paid in advisor.best_play().routes] == payments
    path = advisor.card_path("a", "d")
    assert [leg.pay for leg in path.legs] == [*payments, {}]
    assert (path.further_cards, path.exact) == (1, True)


def test_sets_of_any_cards():
    routes = [ttr.Route("a", "b", 2, "red", 1), ttr.Route("c", "d", 3, "blue", any_cards=4)]
    board = ttr.Board(routes, rules=ttr.Rules(**NORDIC))
    advisor = advisor_on(board, {"red": 1, "green": 2, "pink": 1})
    assert [paid.pay for paid in advisor.best_play().routes] == [advisor.cards]
    path = advisor.card_path("a", "b")
    assert not path.exact and "At most 1 further card" in str(path)
    advisor.set_cards({"blue": 2, "red": 1, "green": 3})  # The cards of a set are spent.
    assert advisor.best_play().score == 4


def test_districts_beside_a_station_that_borrows_are_refused():
    rules, districts = ttr.Rules(stations=1), [("Old", 3, ["a", "b"])]
    advisor = advisor_on(ttr.Board(TRIANGLE, rules=rules, districts=districts), None)
    advisor.claim("a", "b", player=1)
    advisor.build_station("a")
    advisor.set_cards({"red": 2})
    with pytest.raises(ttr.FastTTRError, match="does not model districts"):
        advisor.best_play()


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("europe", ("longest path", "unbuilt stations")),
        ("nordic", ("most tickets",)),
        ("switzerland", ("longest path",)),
        ("india", ("longest path",)),
        ("asia", ("most cities",)),
        ("germany", ("most tickets", "passengers")),
        ("newyork", ()),
        ("london", ()),
    ],
)
def test_each_map_names_what_is_left_out(name, left_out):
    board = ttr.load_board(name)
    advisor = ttr.Advisor(board, 2)
    advisor.set_cards({"blue": 4, "locomotive": 1})
    for found in (ttr.best_network(board, 4), advisor.best_play()):
        assert found.proven and found.left_out == left_out
        assert str(found).endswith(f"Bonuses left out: {', '.join(left_out)}.") == bool(left_out)


@pytest.mark.parametrize("seed", range(20))
def test_colours_are_shared_exactly_among_many_gray_routes(seed):
    """The hand is made to pay for the routes with no card to spare, so one card less lacks one."""
    rng = random.Random(seed)
    colors = ["red", "yellow", "green", "blue", "white", "black", "orange", "pink"]
    paid = [(color, rng.randint(2, 6)) for color in colors * 2][:14]
    rng.shuffle(paid)
    routes = [(i, i + 1, length) for i, (_, length) in enumerate(paid)]
    advisor = ttr.Advisor(ttr.Board(routes, [(0, 1)], rules={"trains": 99}), players=2)
    hand = Counter(color for color, length in paid for _ in range(length))
    for lacking in (0, 1):
        advisor.set_cards(hand - Counter(red=lacking))
        path = advisor.card_path(0, len(routes))
        assert (path.further_cards, path.exact) == (lacking, True)
