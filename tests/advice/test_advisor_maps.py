"""The advisor under the rules of the smaller maps."""

import random

import numpy as np
import pytest

import fastttr as ttr
from fastttr._advice.guesses import start_from
from fastttr._advice.spending import payments
from fastttr._board.cards import hand_of, named_cards
from fastttr._map_rules.passengers import with_waiting
from fastttr._rules.cards import check_payment

MURMANSK = ("Lieksa", "Murmansk")


def crossroads(**rules):
    """North is 1 from Hub by N1, and 5 by N2. South is 3 away. The card lists South first."""
    routes = [("Hub", "N1", 1), ("Hub", "Mid", 2), ("Mid", "N2", 3), ("Mid", "S1", 1)]
    card = ttr.Ticket.one_of([("Hub", "South", 2), ("Hub", "North", 6)])
    countries = {"North": ["N2", "N1"], "South": ["S1"]}
    return ttr.Board(routes, [card, card], countries=countries, rules=rules)


def test_a_ticket_with_choices_is_neither_its_first_pair_nor_its_lowest():
    advisor = ttr.Advisor(crossroads(), 2)
    advisor.hold("Hub", "South")
    assert (advisor.status()[0].cars, advisor.plan().cars) == (1, 1)
    assert advisor.plan().routes[0].extra_cars == 4  # To North all the same.
    advisor.claim("Hub", "North", player=1)
    assert [end.cars for end in advisor.status()[0].destinations] == [3, 5]
    advisor.hold("Hub", "North")
    assert [ticket.city_b for ticket in advisor.plan().completes] == ["North", "North"]
    assert not advisor.out_of_reach()  # North can still be reached, though N1 cannot.
    advisor.claim("Mid", "Hub", player=1)
    assert (advisor.status()[0].state, advisor.score().total) == ("impossible", -4)


def test_a_drawn_ticket_counts_its_best_connected_choice():
    advisor = ttr.Advisor(crossroads(), 2)
    offer = advisor.offer([0])
    assert (offer.best.points, offer.best.cars, offer.lower_bound) == (6, 1, False)
    advisor.set_trains(0)
    assert advisor.pending.best.points == 2
    advisor.undo()
    advisor.claim("Hub", "N1")
    assert (advisor.pending.best.points, advisor.pending.lower_bound) == (6, False)
    advisor.keep([0])
    assert str(advisor.status()[0]).startswith("Hub–South (2) or North (6): done, for 6 points")


def test_a_station_borrows_for_the_better_choice():
    advisor = ttr.Advisor(crossroads(stations=1), 2)
    advisor.hold(0)
    advisor.claim("Mid", "South")
    advisor.claim("Hub", "Mid", player=1)
    advisor.claim("Hub", "North", player=1)
    assert [rescue.cars for rescue in advisor.rescues()] == [0] * 4
    advisor.build_station("Hub")
    assert advisor.status()[0].path.cities == ("Hub", "N1")
    assert advisor.score().ticket_points == 6


def test_a_card_path_to_a_country():
    advisor = ttr.Advisor(crossroads(), 2)
    advisor.set_cards({"red": 1})
    assert advisor.card_path("Hub", "North").cities == ("Hub", "N1")


def test_mountains_take_trains_but_no_cards():
    routes = [ttr.Route("A", "B", 2, mountains=2), ttr.Route("B", "C", 2, mountains=1)]
    advisor = ttr.Advisor(ttr.Board(routes, rules={"trains": 6}), 2)
    advisor.set_cards({"red": 4})
    claim = advisor.claim("A", "B")
    assert (claim.points, claim.cards, claim.trains_left) == (6, 2, 2)
    assert not advisor.affordable()
    with pytest.raises(ttr.FastTTRError, match="2 trains left, too few"):
        advisor.claim("B", "C")


def test_a_set_of_any_cards_is_the_last_resort():
    advisor = ttr.Advisor(ttr.load_board("nordic"), 2)
    advisor.set_cards({"red": 8, "blue": 3, "green": 2, "locomotive": 1})
    with pytest.raises(ttr.FastTTRError, match="takes no locomotives"):
        advisor.claim(*MURMANSK, pay={"red": 8, "locomotive": 1})
    assert advisor.claim(*MURMANSK).cards == 12
    assert advisor.cards == {"blue": 1, "locomotive": 1}


def test_the_advisor_can_pay_for_just_what_a_game_allows():
    nordic, rng = ttr.load_board("nordic"), random.Random(0)
    for _ in range(20):
        hand = np.array([rng.choice([0, 0, 1, 2, 7]) for _ in range(9)])
        game = ttr.Game.from_observation(nordic, {"players": 2, "cards": named_cards(hand)})
        names = (game.action_name(action) for action in game.legal_actions())
        claimable = {name.split(" with ")[0] for name in names if name.startswith("claim")}
        found = payments(game.view())
        assert len(found) == len(claimable)
        for route, cards in found.items():
            check_payment(nordic.routes[route], nordic.rules, hand_of(cards))
            assert (hand_of(cards) <= hand).all()


def test_two_piles():
    germany = ttr.load_board("germany")
    advisor = ttr.Advisor(germany, 2)
    assert [offered.ticket.long for offered in advisor.draw(3).tickets].count(True) == 3
    advisor.keep([0, 3])
    position = advisor.to_dict()
    assert (len(position["pile"]), position["returned"]) == (87, [])  # They are shuffled in.
    advisor.draw()
    advisor.keep([3])
    under = [seen.ticket.long for seen in advisor.view().returned]
    assert sorted(under) == [False, True, True]
    assert ttr.Advisor.from_dict(germany, advisor.to_dict()).to_dict() == advisor.to_dict()
    with pytest.raises(ttr.FastTTRError, match="no mix to name"):
        ttr.Advisor(ttr.load_board("usa")).draw(1)


def test_the_limit_on_long_tickets():
    advisor = ttr.Advisor(ttr.load_board("europe", "1912-mega"), 2)
    assert not any({0, 1} <= set(option.keep) for option in advisor.draw().options)
    with pytest.raises(ttr.FastTTRError, match="at most 1 long ticket"):
        advisor.keep([0, 1, 2])


def test_passengers_score_once_they_are_named(tmp_path):
    advisor = ttr.Advisor(ttr.load_board("germany"), names=["Me", "Ann"])
    assert advisor.claim("Chemnitz", "Dresden", player="Ann").unknown_passengers == 2
    assert advisor.claim("Chemnitz", "Leipzig").unknown_passengers == 1  # Chemnitz is empty.
    assert "leaves out 3 passengers" in str(advisor.standings())
    advisor.take_passengers({"red": 2}, player="Ann")
    advisor.take_passengers(["red"])
    assert [score.passenger_points for score in advisor.standings().scores] == [10, 20]
    assert "leaves out" not in str(advisor.score())
    advisor.save(tmp_path / "game.json")
    assert ttr.Advisor.load(tmp_path / "game.json").standings() == advisor.standings()
    with pytest.raises(ttr.FastTTRError, match="11 red passengers"):
        advisor.set_passengers({"red": 9})
    assert (advisor.undo(), advisor.passengers()) == ("Undid taking passengers.", {})


def test_a_claim_takes_only_the_passengers_that_still_wait():
    advisor = ttr.Advisor(ttr.load_board("germany"), 2)
    advisor.claim("Chemnitz", "Dresden", player=1)
    with pytest.raises(ttr.FastTTRError, match="at most 1 passenger"):
        advisor.claim("Chemnitz", "Leipzig", passengers=["red", "blue"])
    assert advisor.claim("Chemnitz", "Leipzig", passengers=["red"]).unknown_passengers == 0


def test_a_claim_that_is_taken_back_leaves_no_passengers_to_score():
    advisor = ttr.Advisor(ttr.load_board("germany"), 2)
    advisor.claim("Berlin", "Leipzig", passengers=["red", "blue"])
    with pytest.raises(ttr.FastTTRError, match="at most 0 passengers; set the passengers first"):
        advisor.unclaim("Berlin", "Leipzig")
    advisor.set_passengers([])
    advisor.unclaim("Berlin", "Leipzig")
    assert advisor.score().final == 0


def test_a_hint_has_the_passengers_that_the_routes_explain():
    advisor = ttr.Advisor(ttr.load_board("germany"), 2)
    advisor.claim("Berlin", "Leipzig", passengers=["red", "blue"])
    advisor.set_cards({})
    advisor.take_passengers(["white"], player=1)
    _, game, assumed = start_from(with_waiting(advisor.view(), {"Augsburg": ["green"]}))
    assert game.view().passengers == ({"red": 1, "blue": 1}, {})
    assert game.view().waiting[0].passengers == {"green": 1}
    assert any("cannot have taken 1 passenger" in line for line in assumed)


def test_copies_of_a_card_are_guessed_as_one():
    guesses = ttr.Advisor(ttr.load_board("switzerland"), 2).likely_tickets(count=99).guesses
    assert len(guesses) == len({guess.ticket for guess in guesses}) == 42


@pytest.mark.parametrize(
    "name", ["nordic", "switzerland", "india", "asia", "germany", "newyork", "london"]
)
def test_an_advisor_agrees_with_a_game(name):
    board, rng = ttr.load_board(name), random.Random(1)
    game = ttr.Game(board, 2, 3)
    while game.turn < 24 or game.phase not in ("turn", "over"):
        game.step(rng.choice(game.legal_actions()))
    advisor, seat = ttr.Advisor.from_game(game), game.current_player
    assert ttr.Advisor.from_dict(board, advisor.to_dict()).to_dict() == advisor.to_dict()
    mine, truth = advisor.score(), game.standings().scores[seat]
    assert (mine.total, mine.passenger_points) == (truth.total, truth.passenger_points)
    assert advisor.trains() == game.view().trains[seat]
    held = [ticket.id for ticket in game.view().tickets]
    costs = ttr.ticket_costs(board, game.owners, seat, 2)[held].tolist()
    assert [status.path.cars for status in advisor.status()] == costs
    assert advisor.hint(0).deals == 1
