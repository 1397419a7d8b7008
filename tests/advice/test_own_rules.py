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
