"""The advisor's count of cards: paying, giving back, and what it remembers of the table."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastttr as ttr

EUROPE = ttr.load_board("europe")
HAND = {"red": 9, "blue": 8, "green": 7, "white": 6, "locomotive": 12}


def at_the_table(cards):
    advisor = ttr.Advisor(EUROPE, names=["Me", "Ann", "Bob"])
    advisor.set_cards(cards)
    return advisor


@given(st.lists(st.integers(0, len(EUROPE.routes) - 1), max_size=3), st.randoms())
def test_corrections_in_any_order_give_back_every_card_even_after_saving(routes, rng):
    advisor = at_the_table(HAND)
    for route in routes:
        if route in [payable.id for payable in advisor.affordable()]:
            advisor.claim_route(route)
    advisor.build_station("Wien")
    built = [state.route for state in advisor.my_routes()]
    assert sum(advisor.cards.values()) == sum(HAND.values()) - sum(r.length for r in built) - 1
    advisor = ttr.Advisor.from_dict(EUROPE, json.loads(json.dumps(advisor.to_dict())))
    rng.shuffle(built)
    for route in built:
        advisor.unclaim(route.city_a, route.city_b)
    advisor.remove_station("Wien")
    assert advisor.cards == HAND


def test_stations_take_one_card_then_two_then_three():
    advisor = at_the_table({"red": 3, "blue": 1, "locomotive": 2})
    advisor.build_station("Wien")
    assert advisor.cards == {"red": 3, "locomotive": 2}
    for bad in ({"red": 1}, {"red": 1, "blue": 1}, {"green": 2}, "free"):
        with pytest.raises(ttr.FastTTRError, match=r"takes 2 cards|cannot pay|cards must be"):
            advisor.build_station("Roma", pay=bad)
    advisor.build_station("Roma", pay={"red": 1, "loco": 1})
    advisor.build_station("Riga")
    assert advisor.cards == {}


def test_cards_can_be_left_alone():
    advisor = at_the_table({"white": 4})
    advisor.build_station("Wien", pay=None)
    advisor.claim("Paris", "Frankfurt", "white")
    advisor.unclaim("Paris", "Frankfurt", refund=False)
    assert advisor.cards == {"white": 1}


def test_cards_are_not_added_to_an_unknown_hand():
    advisor = at_the_table(None)
    with pytest.raises(ttr.FastTTRError, match="do not know your cards"):
        advisor.add_cards({"red": 1})
    assert advisor.cards is None


def test_an_opponents_count_follows_their_payments():
    advisor = at_the_table(None)
    advisor.set_counts("Ann", cards=6)
    advisor.set_counts("Ann", tickets=2)
    advisor.claim("Paris", "Frankfurt", "white", player="Ann")
    advisor.build_station("Wien", player="Ann")
    assert (advisor.card_counts, advisor.ticket_counts) == ([None, 2, None], [None, 2, None])
    advisor.unclaim("Paris", "Frankfurt")
    advisor.remove_station("Wien")
    assert advisor.card_counts[1] == 6
    advisor.set_counts("Ann")
    assert advisor.card_counts == advisor.ticket_counts == [None] * 3


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (lambda a: a.add_cards({"green": 1, "red": -3}), "cannot give up 3 red"),
        (lambda a: a.add_cards({"red": 11}), "has only 12"),
        (lambda a: a.add_cards(["red"]), "cards must be like"),
        (lambda a: a.set_face_up(["red"] * 6), "up to 5"),
        (lambda a: a.set_face_up(["gray"]), "unknown card"),
        (lambda a: a.set_counts("Me", cards=2), "name an opponent"),
        (lambda a: a.set_counts("Bob", cards=2, tickets=47), "Bob cannot hold 47 tickets"),
    ],
)
def test_a_refusal_changes_nothing(move, message):
    advisor = at_the_table({"red": 2})
    before = advisor.to_dict()
    with pytest.raises(ttr.FastTTRError, match=message):
        move(advisor)
    assert advisor.to_dict() == before


def test_the_row_and_the_counts_are_saved(tmp_path):
    advisor = ttr.Advisor(EUROPE)
    advisor.set_face_up(["red", "wild"])
    advisor.set_counts(2, cards=9, tickets=3)
    advisor.save(tmp_path / "game")
    assert json.loads((tmp_path / "game").read_text())["format"] == 4
    loaded = ttr.Advisor.load(tmp_path / "game")
    assert (loaded.face_up, loaded.card_counts) == (("red", "locomotive"), [None, None, 9])
    assert loaded.to_dict() == advisor.to_dict()


@pytest.mark.parametrize("key", ["face_up", "card_counts", "ticket_counts", "paid"])
@pytest.mark.parametrize("value", [7, "x", [[], -1], [{"route": 3, "cards": {}}] * 2])
def test_damage_to_what_is_remembered_is_named(key, value):
    with pytest.raises(ttr.FastTTRError, match=key):
        ttr.Advisor.from_dict(EUROPE, {key: value})
