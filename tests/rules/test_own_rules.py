"""Shares, tolls and technologies, on positions worked by hand that invite the usual mistakes."""

import re
import shutil

import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit
from fastttr._cli.main import main
from tests.helpers import ROOT

PENNSYLVANIA, NETHERLANDS, UK = map(ttr.load_board, ("pennsylvania", "netherlands", "uk"))
ERIE = 2


def game_with(board, players, cards, **position):
    return ttr.Game.from_observation(board, {"players": players, "cards": cards, **position})


def names(game, start=""):
    found = map(game.action_name, game.legal_actions())
    return [name for name in found if name.startswith(start)]


def claims(game, a, b):
    return names(game, f"claim {a}-{b} ")


def built(a, b, player, color=None):
    return {"city_a": a, "city_b": b, "player": player} | ({"color": color} if color else {})


def points(board, players, field, **holdings):
    nothing = np.full(len(board.routes), ttr.FREE)
    table = ttr.standings(board, nothing, [[]] * players, **holdings)
    return [getattr(score, field) for score in table.scores]


def wait_for(game, seat):
    while game.current_player != seat:
        game.step("draw blind")


# Shares


def in_erie(*numbers):
    rows = np.zeros((len(numbers), len(PENNSYLVANIA.companies)), int)
    rows[:, ERIE] = numbers
    return rows


def test_the_earliest_share_breaks_a_tie_and_a_player_without_any_gets_nothing():
    """Ann has the shares 2 and 3, Bob 1 and 5, and Cy 4. Fourth place would pay 1."""
    held = {"shares": in_erie(2, 2, 1, 0), "first_shares": in_erie(2, 1, 4, 0)}
    assert points(PENNSYLVANIA, 4, "share_points", **held) == [10, 16, 5, 0]


def test_the_standings_say_what_each_company_paid():
    game = ttr.simulate(PENNSYLVANIA, ["greedy"] * 3, 1).replay(0)
    table = game.standings()
    paid = re.findall(r"(\d+) to seat (\d) \(", " ".join(str(table).split()))
    totals = [sum(int(points) for points, seat in paid if int(seat) == i) for i in range(3)]
    assert totals == [score.share_points for score in table.scores]


def test_the_dummy_takes_a_place_and_scores_nothing():
    held = {"shares": in_erie(3, 1), "first_shares": in_erie(1, 3)}
    held |= {"dummy_shares": in_erie(2)[0], "dummy_first_shares": in_erie(2)[0]}
    assert points(PENNSYLVANIA, 2, "share_points", **held) == [16, 5]


@pytest.mark.parametrize(("players", "phase"), [(2, "dummy share"), (3, "turn")])
def test_a_claim_offers_the_companies_of_its_route(players, phase):
    game = game_with(PENNSYLVANIA, players, {"blue": 6})
    game.step(claims(game, "Albany", "New York")[0])
    assert names(game) == ["take PRR share", "take BO share", "take NYC share", "take no share"]
    game.step("take BO share")
    assert game.phase == phase
    assert game.shares[0].tolist() == [0, 1, 0, 0, 0, 0, 0, 0, 0]
    assert (game.view(1).shares[0], game.view(1).share_counts[0]) == (None, 1)


def test_the_dummy_gets_no_share_unless_the_player_takes_one():
    game = game_with(PENNSYLVANIA, 2, {"blue": 6})
    game.step(claims(game, "Albany", "New York")[0])
    game.step("take no share")
    assert (game.current_player, game.shares_taken.sum()) == (1, 0)


def test_half_of_all_the_dummys_shares_count_rounded_up():
    """It is not half of each company's."""
    games = ttr.simulate(PENNSYLVANIA, ["random"] * 2, 30, keep_positions=True)
    given = games.shares_taken.sum(axis=1) - games.shares.sum(axis=(1, 2))
    assert (given % 2).any()
    assert games.dummy_shares.sum(axis=1).tolist() == ((given + 1) // 2).tolist()


def test_ontario_cannot_be_crossed():
    """Both routes of each double end at one border point."""
    points = PENNSYLVANIA.countries["Ontario"]
    into = [
        [i for i, r in enumerate(PENNSYLVANIA.routes) if p in (r.city_a, r.city_b)] for p in points
    ]
    assert list(map(len, into)) == [2, 2]
    owners = np.full(len(PENNSYLVANIA.routes), ttr.FREE)
    owners[[routes[0] for routes in into]] = 0
    assert ttr.shortest_path(PENNSYLVANIA, "Buffalo", "Erie", owners, players=4).cars > 0


# Tolls


def test_a_borrower_leaves_the_ranking_and_a_tie_uses_up_the_next_place():
    held = {"coins": [12, 7, 7, 2], "loans": [1, 0, 0, 0]}
    assert points(NETHERLANDS, 4, "toll_points", **held) == [-5, 55, 55, 20]
    assert points(NETHERLANDS, 4, "starting_points", **held) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("beside", "coins", "after", "loans"),
    [
        (False, 30, [26, 10], [0, 0]),
        (True, 30, [26, 14], [0, 0]),
        (True, 4, [0, 14], [0, 0]),
        (True, 3, [3, 14], [1, 0]),  # The borrower keeps the coins, and the bank pays the owner.
    ],
)
def test_a_toll_goes_to_whoever_built_first(beside, coins, after, loans):
    routes = [built("'s-Gravenhage", "Middelburg", 1, "yellow")] * beside
    game = game_with(NETHERLANDS, 2, {"red": 6}, routes=routes, coins=[coins, 10], loans=[0, 0])
    game.step(claims(game, "'s-Gravenhage", "Middelburg")[0])
    assert (game.coins.tolist(), game.loans.tolist()) == (after, loans)
    assert (game.view(1).coins, game.view(1).loans) == ((None, after[1]), tuple(loans))
    assert ttr.Game.from_dict(game.to_dict()).coins.tolist() == after


def test_rejected_tickets_lie_face_up():
    game = ttr.Game(NETHERLANDS, 2)
    rejected = {ticket.id for ticket in game.view(0).offer[3:]}
    game.step("keep 0 1 2")
    assert {ticket.id for ticket in game.view(1).returned} == rejected


# Technologies


def uk_game(cards, *owned, **position):
    return game_with(UK, 2, cards, technologies=[list(owned), []], **position)


IRISH_SEA = ("Wales Concession", "Ireland/France Concession", "Propellers")


def test_a_hand_starts_with_a_locomotive():
    game = ttr.Game(UK, 4)
    for seat in range(4):
        cards = game.view(seat).cards
        assert sum(cards.values()) == 5 and cards["locomotive"] >= 1


@pytest.mark.parametrize("missing", IRISH_SEA)
def test_requirements_add_up(missing):
    game = uk_game({"locomotive": 4}, *set(IRISH_SEA) - {missing})
    assert not claims(game, "Dublin", "Holyhead")
    game.step(f"buy {missing}")
    assert claims(game, "Dublin", "Holyhead")
    assert game.current_player == 0 and not names(game, "buy")


def test_a_ferry_earns_both_bonuses():
    game = uk_game({"locomotive": 2}, *IRISH_SEA, "Boiler Lagging", "Steam Turbines")
    game.step(claims(game, "Dublin", "Holyhead")[0])
    score = game.standings().scores[0]
    assert (score.route_points, score.technology_points) == (2, 1 + 2)


def test_boiler_lagging_pays_only_for_later_claims():
    game = uk_game({"locomotive": 2}, *IRISH_SEA, routes=[built("Dublin", "Holyhead", 0)])
    game.step("buy Boiler Lagging")
    assert game.standings().scores[0].technology_points == 0


def test_the_boiler_does_not_open_routes_of_three():
    def lengths(*owned):
        game = uk_game({"locomotive": 6}, "Scotland Concession", "Propellers", *owned)
        single = (r for r in UK.routes if r.city_a != "Penzance")  # Its twins differ in length.
        return {r.length for r in single if claims(game, r.city_a, r.city_b)}

    assert lengths() == {1, 2}
    assert lengths("Mechanical Stoker") == {1, 2, 3}
    assert {3, 4, 6} & lengths("Superheated Steam Boiler") == {4, 6}


def test_the_atlantic_needs_no_technology():
    game = uk_game({"red": 7, "locomotive": 3})
    game.step(claims(game, "New York", "Southampton")[0])
    assert game.view().route_points[0] == 40


@pytest.mark.parametrize(("owned", "size"), [((), 4), (("Booster",), 3)])
def test_any_cards_buy_a_technology(owned, size):
    cards = ["red", "blue", "green", "white"][:size]
    assert not names(uk_game(dict.fromkeys(cards[1:], 1), *owned), "buy")
    game = uk_game(dict.fromkeys(cards, 1), *owned)
    for action in ("buy Wales Concession with any cards", *(f"lay {card}" for card in cards)):
        game.step(action)
    assert "Wales Concession" in game.view(1).technologies[0]
    assert (game.current_player, game.phase, game.view().cards) == (0, "turn", {})


def test_right_of_way_gives_both_players_the_route():
    ticket = {"city_a": "Aberystwyth", "city_b": "Cardiff"}
    path = ttr.shortest_path(UK, *ticket.values()).routes
    routes = [{"id": route, "player": 1} for route in path]
    game = uk_game({"locomotive": 12}, "Wales Concession", routes=routes, tickets=[ticket])
    for route in (UK.routes[i] for i in path):
        wait_for(game, 0)
        (action,) = claims(game, route.city_a, route.city_b)
        assert action.endswith("by Right of Way")
        game.step(action)
        while game.phase == "paying":
            game.step("lay locomotive")
    assert game.view(0).cards == {"locomotive": 12 - 2 - 4 * len(path)}
    assert game.view(0).trains == (33, 33)
    assert game.standings().scores[0].tickets_completed == 1
    assert "Right of Way" not in game.view(0).technologies[0]
    for seat in (0, 1):
        assert (game.view(seat).position().owners[list(path)] == seat).all()
        assert ttr.longest_paths(UK, game.view(seat)).tolist() == [2, 2]
    assert ttr.longest_paths(UK, game.owners, 2, **game.holdings).tolist() == [2, 2]
    tables, holdings = jit.tables(UK), jit.holdings(jit.from_game(game))
    assert jit.longest_paths(tables, game.owners, 2, holdings).tolist() == [2, 2]
    with pytest.raises(ttr.FastTTRError, match="must be given"):
        ttr.longest_paths(UK, game.owners, 2)
    with pytest.raises(ttr.FastTTRError, match="must be given"):
        jit.longest_paths(tables, game.owners, 2)


@pytest.mark.parametrize(("owned", "lacking"), [((), 1), (("Booster",), 0)])
def test_the_cards_that_lack_allow_for_booster(owned, lacking):
    route = next(i for i, r in enumerate(UK.routes) if (r.city_a, r.city_b) == ("Hull", "Leeds"))
    color = UK.routes[route].color
    others = [other for other in ("red", "blue", "green", "white") if other != color][:3]
    game = uk_game(dict.fromkeys(others, 1) | {color: UK.routes[route].length - 1}, *owned)
    advisor = ttr.Advisor.from_game(game, 0)
    path = advisor.card_path("Hull", "Leeds")
    assert path.further_cards == lacking or not path.exact
    board, state = jit.board_record(UK, 2), jit.from_game(game)
    assert jit.cards_lacking(board, jit.view(state, 0), np.array([route])).sum() == lacking


def test_double_heading_pays_for_completed_tickets_only():
    tickets = [("Aberystwyth", "Cardiff"), ("Aberdeen", "Glasgow")]
    routes = [{"id": i, "player": 0} for i in ttr.shortest_path(UK, *tickets[0]).routes]
    held = [{"city_a": a, "city_b": b} for a, b in tickets]
    game = uk_game({}, "Wales Concession", "Double Heading", routes=routes, tickets=held)
    assert game.standings().scores[0].technology_points == 2


def test_a_query_says_whether_it_counts_barred_routes():
    position = uk_game({}, "Wales Concession", "Propellers").view().position()
    path = ttr.shortest_path(UK, "Holyhead", "Dublin", position)
    assert path.barred == path.routes and "cannot be claimed yet" in str(path)
    ticket = UK.ticket_id("Belfast", "Dublin")
    assert position.counts_barred_routes and ttr.ticket_costs(UK, position)[ticket] == 2
    now = position.buildable()
    assert not now.counts_barred_routes and ttr.ticket_costs(UK, now)[ticket] == ttr.UNREACHABLE
    assert ttr.ticket_costs(UK, now)[UK.ticket_id("Aberystwyth", "Cardiff")] == 2


# All three


@pytest.mark.parametrize(
    ("board", "rule"), [(PENNSYLVANIA, "shares"), (NETHERLANDS, "tolls"), (UK, "technologies")]
)
def test_the_exact_solvers_refuse_them_by_name(board, rule):
    advisor = ttr.Advisor(board, players=2)
    advisor.set_cards({"red": 3})
    for solve in (lambda: ttr.best_network(board, trains=5), advisor.best_play):
        with pytest.raises(ttr.FastTTRError, match=f"does not model the rule of {rule}"):
            solve()


BAD_FILES = [
    ("pennsylvania/routes.csv", "PRR BO NYC", "PRR BO NYX", "line 3.*unknown company 'NYX'"),
    ("pennsylvania/companies.csv", "30,21,14,9,6", "30,21,14,9,", "line 2.*no payout for fifth"),
    ("pennsylvania/companies.csv", "Railroad,15", "Railroad,-1", "line 2.*shares"),
    ("netherlands/routes.csv", "pink,0,0,2", "pink,0,0,-2", "line 2.*toll"),
    ("netherlands/toll-bonus.csv", "2,35,0,0", "2,35,0,9", "line 2.*third pays 9, with only 2"),
    ("netherlands/toll-bonus.csv", "4,55,35,20,0,0\n", "", "no row has players = 4"),
    ("netherlands/board.toml", "[0, 1, 2, 3, 4]", "[0, 1]", "starting_points lists 2 seats"),
    ("uk/cities.csv", "57.15,Scotland", "57.15,Scotlnd", "line 2.*unknown region 'Scotlnd'"),
    ("uk/technologies.csv", "Wales Con", "Whales Con", "line 2.*unknown region 'Whales'"),
    ("uk/technologies.csv", "Booster", "Buster", "line 8.*unknown technology 'Buster'"),
]


@pytest.mark.parametrize(("file", "old", "new", "message"), BAD_FILES)
def test_bad_files_are_refused_with_the_file_and_the_key(tmp_path, file, old, new, message):
    name, file = file.split("/")
    path = shutil.copytree(ROOT / "boards" / name, tmp_path / name) / file
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(ttr.FastTTRError, match=f"{file}.*{message}"):
        ttr.load_board(path.parent)


@pytest.mark.filterwarnings("ignore:.*was not read")
@pytest.mark.parametrize(("version", "toll"), [(2, 0), (3, 7)])
def test_an_earlier_folder_keeps_its_own_meaning_for_a_column(tmp_path, capsys, version, toll):
    (tmp_path / "board.toml").write_text(f"format = {version}")
    (tmp_path / "routes.csv").write_text("city_a,city_b,length,toll\nA,B,2,7\n")
    (tmp_path / "tickets.csv").write_text("city_a,city_b,points\nA,B,2\n")
    assert ttr.load_board(tmp_path).routes[0].toll == toll
    main(["check", str(tmp_path)])
    assert ("ignored: toll" in capsys.readouterr().out) == (toll == 0)


def test_a_region_in_another_spelling_is_drawn_as_the_same_one():
    respelt = UK.replace(regions={**UK.regions, "Wick": "SCOTLAND"})
    assert ttr.render(respelt).svg == ttr.render(UK).svg
