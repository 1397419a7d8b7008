"""The mistakes that Ticket to Ride programs are known for, each on a position that invites it."""

import numpy as np
import pytest

from tests.rules.for_rule_mistakes import BLIND, PASS, PLAIN_ROW, TICKETS, Position, claim, counts
from tests.twins.referee import KINDS, LOCOMOTIVE

DOUBLE = [("A", "B", 1, "red"), ("B", "A", 1, "red"), ("B", "C", 1, "red")]
FAR_TICKETS = [("A", city, 2**i) for i, city in enumerate("CDEFGH")]


@pytest.mark.parametrize(("players", "is_open"), [(2, False), (3, False), (4, True), (5, True)])
def test_a_double_route_closes_with_two_or_three_players(players, is_open):
    game = Position(DOUBLE, players=players)
    game.play(claim(0))
    assert game.allows(claim(1)) == is_open
    assert game.allows(claim(2))


@pytest.mark.parametrize("first", [0, 1])
def test_nobody_holds_both_of_a_double(first):
    game = Position(DOUBLE, players=4)
    game.play(claim(first), *[BLIND] * 6)
    assert game.turn == (0, "turn")
    assert not game.allows(claim(1 - first))
    assert game.allows(claim(2))


def test_a_replaced_row_is_checked_again():
    game = Position()
    # The first replacement can only be the five locomotives left in the deck.
    row = [LOCOMOTIVE, LOCOMOTIVE, "red", "red", "red"]
    game.set_cards(deck=[LOCOMOTIVE] * 6, discards=["white"] * 40, row=row)
    game.play(("take", 4))
    assert game.row.count(LOCOMOTIVE) < 3
    assert "white" in game.row


def test_a_row_that_cannot_improve_is_left_alone():
    game = Position()
    game.set_cards(deck=[LOCOMOTIVE] * 30, row=[LOCOMOTIVE, LOCOMOTIVE, "red", "red", "red"])
    game.play(("take", 4))
    assert game.row == [LOCOMOTIVE, LOCOMOTIVE, "red", "red", LOCOMOTIVE]
    assert game.turn == (0, "second card")


def test_a_row_that_will_hardly_ever_improve_is_given_up():
    game = Position()
    game.set_cards(deck=[LOCOMOTIVE] * 1000, row=[LOCOMOTIVE] * 2 + ["red"] * 3)
    game.state["deck"][KINDS.index("red")] = 1
    game.table["deck_size"] += 1
    game.play(("take", 4))
    assert game.row.count(LOCOMOTIVE) >= 3
    assert game.table["deck_size"] + game.table["discard_size"] == 1000


def test_a_reshuffle_neither_loses_nor_doubles_cards():
    game = Position()
    cards = ["pink", "black", "black", "white", "blue", LOCOMOTIVE]
    game.set_cards(deck=cards[:1], discards=cards[1:])
    game.play(*[BLIND] * 6)
    assert np.add(game.hand(0), game.hand(1)).tolist() == counts(cards + ["red"] * 20)
    assert not game.allows(BLIND)


@pytest.mark.parametrize("move", [BLIND, ("take", 0)])
def test_the_turn_ends_when_the_only_card_is_taken(move):
    game = Position()
    game.set_cards(deck=["white"])
    game.play(move)
    assert game.turn == (1, "turn")
    assert sum(game.hand(0)) == 11


def test_a_face_up_locomotive_is_the_only_card_of_its_turn():
    game = Position()
    game.set_cards(deck=["white"] * 9, row=[LOCOMOTIVE, *PLAIN_ROW[1:]])
    game.play(BLIND)
    assert not game.allows(("take", 0))
    game.play(("take", 1), ("take", 0))
    assert game.turn == (0, "turn")


def test_a_locomotive_drawn_blind_is_an_ordinary_card():
    game = Position()
    game.set_cards(deck=[LOCOMOTIVE] * 9)
    game.play(BLIND)
    assert game.turn == (0, "second card")


def test_the_row_is_refilled_between_two_picks():
    game = Position()
    game.play(("take", 2))
    assert game.row == ["red", "orange", "white", "green", "blue"]
    game.play(("take", 2))
    assert game.hand(0) == counts(["red"] * 10 + ["yellow", "white"])


@pytest.mark.parametrize("players", [2, 3, 5])
def test_the_player_who_starts_the_last_round_has_a_last_turn(players):
    game = Position(players=players, trains=3)
    game.play(claim(0), *[BLIND, BLIND] * (players - 1))
    assert game.turn == (0, "turn")
    game.play(BLIND, BLIND)
    assert game.is_over


def test_three_trains_do_not_start_the_last_round():
    game = Position(trains=4)
    game.play(claim(0), *[BLIND] * 8)
    assert not game.is_over


def test_a_second_player_does_not_restart_the_last_round():
    game = Position(players=3, trains=3)
    game.play(claim(0), claim(1), claim(2), claim(3))
    assert game.is_over


def test_tickets_drawn_on_the_last_turn_are_subtracted():
    game = Position(tickets=FAR_TICKETS[:3], trains=3)
    game.play(claim(0), BLIND, BLIND, TICKETS, ("keep", 0b111))
    assert game.is_over
    assert game.scores()["total"].tolist() == [1 + 10 - (1 + 2 + 4), 0]


def test_the_last_ticket_cannot_be_refused():
    game = Position(tickets=FAR_TICKETS[:1])
    game.play(TICKETS)
    assert [bits for bits in range(8) if game.allows(("keep", bits))] == [1]
    game.play(("keep", 1))
    assert not game.allows(TICKETS)


def test_returned_tickets_come_round_again():
    game = Position(tickets=FAR_TICKETS)
    game.play(TICKETS)
    first = game.offer()
    game.play(("keep", 0b010), TICKETS)
    assert not set(game.offer()) & set(first)
    game.play(("keep", 0b111), TICKETS)
    assert game.offer() == [first[0], first[2]]


def winners(scores):
    assert len(set(scores["total"])) == 1
    return np.flatnonzero(scores["place"] == 1).tolist()


def test_a_tie_goes_to_most_tickets_before_the_longest_path():
    tickets = [("A", "B", 5), ("B", "C", 6), ("D", "G", 10)]
    game = Position(tickets=tickets, longest_path_bonus=0)
    assert winners(game.scores([1, 1, -1, 0, 0, 0], tickets=[1, 1, 0])) == [1]


def test_a_tie_goes_next_to_the_longest_path_and_is_then_shared():
    game = Position(longest_path_bonus=0)
    assert winners(game.scores([0, 1, 1, 0, -1])) == [1]
    assert winners(game.scores([0, 0, 1, 1, -1])) == [0, 1]


def test_a_tie_in_europe_goes_to_fewest_stations(europe):
    rules = {"stations": 3, "station_points": 0, "longest_path_bonus": 0}
    game = Position(tie_breaks=europe.rules.tie_breaks, **rules)
    assert winners(game.scores([1, 0, 0, 1], stations=[0])) == [1]


@pytest.mark.parametrize(
    ("pairs", "longest"),
    [
        ("AB BC CA", 3),
        ("AB BC CA CD", 4),
        ("AB BC CA CD DE EC", 6),
        ("AB AC AD", 2),
        ("AB AC AD BC BD CD", 5),
        ("AB BC CA DE", 3),
    ],
)
def test_the_longest_path_may_repeat_cities_but_not_routes(pairs, longest):
    routes = [(a, b, 1) for a, b in pairs.split()]
    assert Position(routes).scores([0] * len(routes))["longest_path"].tolist() == [longest, 0]


@pytest.mark.parametrize(("west", "east"), [(5, 7), (7, 5)])
def test_a_station_borrows_one_route_for_all_tickets(west, east):
    game = Position(tickets=[("A", "B", west), ("B", "C", east)], stations=3)
    mine = game.scores([1, 1], tickets=[0, 0], stations=[-1, 0])[0]
    assert (mine["tickets"], mine["tickets_completed"]) == (7 - 5, 1)


def test_a_borrowed_route_is_no_part_of_the_longest_path():
    game = Position(tickets=[("A", "D", 9)], stations=3)
    mine = game.scores([0, 1, 0], tickets=[0], stations=[-1, 0])[0]
    assert (mine["tickets"], mine["routes"], mine["longest_path"]) == (9, 2, 1)


def test_a_bot_cannot_see_hidden_cards_or_tickets():
    games = [Position(tickets=FAR_TICKETS, seed=seed) for seed in (1, 2)]
    for game, color in zip(games, ("pink", "black"), strict=True):
        game.set_cards(deck=[color] * 20)
        game.play(claim(0), BLIND, BLIND, claim(1), TICKETS)
    one, other = games
    assert one.hand(1) != other.hand(1)
    assert one.offer() != other.offer()
    assert one.view(0) == other.view(0)
    assert one.view(1) != other.view(1)


def test_a_game_in_which_nobody_can_move_ends():
    game = Position()
    assert not game.allows(PASS)
    game.set_cards()
    for seat in range(2):
        game.set_hand(seat, ["white"])
    game.play(PASS)
    assert not game.is_over
    game.play(PASS)
    assert game.is_over


def test_a_game_of_tunnels_given_up_ends():
    game = Position([("A", "B", 1, "red", 0, True)])
    game.set_cards(deck=["red"] * 3)
    game.play(*[claim(0), ("back out",)] * 19)
    assert not game.is_over
    game.play(claim(0), ("back out",))
    assert game.is_over
