"""The advisor and its prompt on the maps with shares, tolls and technologies."""

import pytest

import fastttr as ttr

MAPS = ["pennsylvania", "netherlands", "uk"]


def advisor_on(name, players=2):
    return ttr.Advisor(ttr.load_board(name), names=["Me", "Ann", "Bob"][:players])


def test_tolls_follow_from_the_order_of_the_claims():
    advisor = advisor_on("netherlands")
    advisor.claim("'s-Gravenhage", "Middelburg", "yellow", player="Ann")
    advisor.claim("'s-Gravenhage", "Middelburg", "red")
    assert advisor.view().coins == (26, 30)
    advisor.unclaim("'s-Gravenhage", "Middelburg", "red")
    assert advisor.view().coins == (30, 26)


def test_a_share_that_is_not_named_keeps_the_standings_open():
    advisor = advisor_on("pennsylvania", 3)
    advisor.claim("Albany", "New York", "blue", take="PRR")
    advisor.claim("Albany", "Syracuse", "red", player="Ann")
    assert advisor.standings().unknown_shares == 1
    with pytest.raises(ttr.FastTTRError, match="no route of Ann gives PRR"):
        advisor.take("PRR", player="Ann")
    advisor.take("NYC", player="Ann")
    table = advisor.standings()
    assert (table.unknown_shares, [score.share_points for score in table.scores]) == (
        0,
        [30, 10, 0],
    )


def test_a_claim_shows_what_its_owner_has_bought():
    advisor = advisor_on("uk")
    advisor.claim("Dublin", "Holyhead", "gray", player="Ann")
    owned = {"Wales Concession", "Ireland/France Concession", "Propellers"}
    assert set(advisor.view().technologies[1]) == owned


def test_a_plan_names_the_technologies_that_it_still_needs():
    advisor = advisor_on("uk")
    advisor.hold("Aberystwyth", "Cardiff")
    assert "Wales Concession" in advisor.plan().needs
    advisor.buy("Wales Concession")
    assert "Wales Concession" not in advisor.plan().needs
    with pytest.raises(ttr.FastTTRError, match="already"):
        advisor.buy("Wales Concession")


def test_right_of_way_is_kept_in_a_save(tmp_path):
    advisor = advisor_on("uk")
    route = advisor.claim("Hull", "Leeds", player="Ann").route
    advisor.claim("Hull", "Leeds", by="Right of Way")
    advisor.save(tmp_path / "game.json")
    again = ttr.Advisor.load(tmp_path / "game.json")
    assert again.view().route_holders == {route: (0, 1)}
    assert ttr.shortest_path(again.board, "Hull", "Leeds", again).cars == 0
    assert len({score.route_points for score in again.standings().scores} - {0}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", MAPS)
def test_an_advisor_takes_over_a_game_and_gives_every_kind_of_advice(name):
    game = ttr.simulate(ttr.load_board(name), ["greedy"] * 3, 1).replay(0, turn=45)
    advisor = ttr.Advisor.from_game(game, 0)
    assert ttr.Advisor.from_dict(game.board, advisor.to_dict()).to_dict() == advisor.to_dict()
    assert not advisor.plan().exact
    assert advisor.should_draw().gain.high > -100
    assert advisor.hint(deals=4).best.action in game.legal_actions()


def test_a_late_answer_names_only_what_is_still_unnamed():
    advisor = advisor_on("pennsylvania")
    advisor.claim("Albany", "New York", "blue", take="PRR")
    advisor.take("BO")  # The dummy's.
    assert (advisor.view().shares[0], advisor.view().shares_taken) == (
        {"PRR": 1},
        {"PRR": 1, "BO": 1},
    )
    with pytest.raises(ttr.FastTTRError, match="named already"):
        advisor.take("NYC")


def test_a_share_that_is_named_late_keeps_its_place_in_a_tie():
    advisor = advisor_on("pennsylvania", 3)
    advisor.claim("Albany", "New York", "blue", player="Ann")
    advisor.claim("Albany", "Syracuse", "red", take="NYC")
    advisor.take("NYC", player="Ann")
    assert advisor.view().first_shares[:2] == ({"NYC": 2}, {"NYC": 1})
    assert advisor.view().share_counts == (1, 1, 0)


def test_correcting_shares_corrects_the_companies_too():
    advisor = advisor_on("pennsylvania", 3)
    advisor.claim("Albany", "New York", "blue", take="PRR")
    advisor.set_holdings(shares={"NYC": 1})
    assert (advisor.view().shares_taken, advisor.view().first_shares[0]) == ({"NYC": 1},) * 2
    advisor.set_holdings(shares={})
    advisor.unclaim("Albany", "New York", "blue")
    view = advisor.view()
    assert (view.shares_taken, view.first_shares[0], view.share_counts) == ({}, {}, (0, 0, 0))


def test_a_claim_that_is_taken_back_loses_only_the_bonus_that_it_earned():
    advisor = advisor_on("uk")
    advisor.claim("Hull", "Leeds")
    advisor.buy("Boiler Lagging")
    advisor.claim("Cambridge", "London", "orange")
    advisor.unclaim("Hull", "Leeds")
    assert advisor.view().claim_bonuses[0] == 1
    advisor.unclaim("Cambridge", "London", "orange")
    assert advisor.view().claim_bonuses[0] == 0


def test_coins_are_forgotten_if_a_correction_hides_what_a_claim_did():
    advisor = advisor_on("netherlands")
    advisor.set_holdings(coins=1)
    advisor.claim("Amsterdam", "Rotterdam", "red")
    advisor.unclaim("Amsterdam", "Rotterdam", "red")
    assert (advisor.view().coins, advisor.view().loans) == ((None, 30), (None, 0))


def test_the_last_turn_may_buy_what_its_claim_needs():
    advisor = advisor_on("uk")
    advisor.buy("Propellers")
    advisor.claim("Hull", "Leeds")
    advisor.set_cards({"locomotive": 3, "yellow": 4})
    advisor.set_trains(theirs=2)
    plan = advisor.plan()
    assert plan.needs == ("Superheated Steam Boiler",)
    assert [item.route.length for item in plan.routes] == [5]
    assert "Best: buy Superheated Steam Boiler" in str(advisor.hint(deals=30))


def test_the_last_plan_takes_no_ruinous_loan():
    advisor = advisor_on("netherlands")
    advisor.set_cards({"red": 4})
    advisor.set_holdings(coins=1)
    advisor.set_holdings(player="Ann", coins=0)
    advisor.set_trains(theirs=2)
    plan = advisor.plan()
    assert [item.route.toll for item in plan.routes] == [1]
    assert "Its tolls come to 1 coin, and you have 1." in str(plan)


def test_a_ticket_that_right_of_way_can_save_is_not_impossible():
    advisor = advisor_on("uk")
    advisor.hold("Hull", "Liverpool")
    advisor.claim("Leeds", "Liverpool")
    for city in ("Leeds", "Newcastle", "Norwich", "Nottingham"):
        advisor.claim("Hull", city, player="Ann")
    advisor.set_cards({"locomotive": 6, "yellow": 2})
    (status,) = advisor.status()
    assert (status.state, status.cars) == ("open", 1)
    assert status.only == "Right of Way on Hull–Leeds (1 yellow), for 4 locomotives more"
    assert not advisor.plan().impossible and "Right of Way" in str(advisor.plan())
    assert not advisor.out_of_reach()
    hint = advisor.hint(count=9, deals=8)
    assert "claim Hull-Leeds by Right of Way" in [action.name for action in hint.actions]
    assert "needs Right of Way" in hint.outlook
