"""Each rule of the smaller maps, on a position worked by hand that invites the usual mistake."""

from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit
from fastttr._advice.spending import payments
from fastttr._board.cards import hand_of
from fastttr._game import layout
from fastttr._rules.cards import check_payment
from tests.game.for_engine import check_random_bot_is_uniform, choose, state_of
from tests.rules.for_rule_mistakes import BLIND, LINE, PASS, TICKETS, Position, claim
from tests.twins.referee import KINDS, LOCOMOTIVE, PASSENGERS, numbered_moves

FREE = ttr.FREE
NORDIC = {"locomotives_on": ["tunnel", "ferry"], "cards_for_locomotive": 3}
NO_BONUS = {"longest_path_bonus": 0}
FERRY = [("A", "B", 3, "orange", 1)]


def finals(board, owners, tickets, **more):
    return [score.final for score in ttr.standings(board, owners, tickets, **more).scores]


def lay(*cards):
    return [("lay", card) for card in cards]


# Cards


@pytest.mark.parametrize(("name", "missing"), [("newyork", "yellow"), ("london", "red")])
def test_a_city_map_has_44_cards_in_six_colours(name, missing):
    state = state_of(ttr.Game(ttr.load_board(name), 2))
    table, hands = state["table"], state["secrets"]["hand"].sum(0)
    pack = Counter(dict(zip(KINDS, state["deck"] + table["discards"] + hands, strict=True)))
    pack.update(KINDS[kind] for kind in table["face_up"])
    assert pack.total() == 44
    assert (pack[LOCOMOTIVE], pack["pink"], pack["white"], pack[missing]) == (8, 6, 0, 0)


def test_a_face_up_locomotive_can_be_an_ordinary_card():
    game = Position(locomotive_takes_turn=False)
    game.set_cards(deck=["white"] * 9, row=[LOCOMOTIVE, LOCOMOTIVE, "red", "red", "red"])
    game.play(("take", 0))
    assert game.turn == (0, "second card")
    assert game.allows(("take", 1))


def test_a_row_of_locomotives_can_stay():
    game = Position(replace_row_at=0)
    game.set_cards(deck=[LOCOMOTIVE], discards=["white"] * 9, row=[*[LOCOMOTIVE] * 4, "red"])
    game.play(("take", 4))
    assert game.row == [LOCOMOTIVE] * 5


def test_a_row_that_is_not_frozen_runs_short_and_is_filled_from_the_discards():
    game = Position([("A", "B", 2, "red"), ("B", "C", 1)], frozen_row=False)
    game.set_cards(row=["blue", LOCOMOTIVE, "green", "pink", "black"])
    assert not game.allows(BLIND)
    game.play(("take", 0))
    assert game.row == [LOCOMOTIVE, "green", "pink", "black"]
    assert [place for place in range(5) if game.allows(("take", place))] == [1, 2, 3]
    game.play(("take", 2), ("take", 1), ("take", 1))
    assert (game.row, game.turn) == ([LOCOMOTIVE], (0, "turn"))
    game.play(("claim", 0, "red", 0))
    assert game.row == [LOCOMOTIVE, "red", "red"]


def test_a_turn_ends_when_only_locomotives_are_left_for_the_second_card():
    game = Position(frozen_row=False)
    game.set_cards(row=["blue", "blue", "blue", LOCOMOTIVE, LOCOMOTIVE])
    game.play(("take", 0), ("take", 0), ("take", 0))
    assert game.turn == (0, "turn")


@pytest.mark.parametrize("name", ["newyork", "london"])
def test_every_card_of_a_city_map_can_be_taken(name):
    board = ttr.load_board(name)
    game = ttr.Game(board, 4, seed=1)
    while game.view().face_up:
        view = game.view()
        assert ttr.Game.from_observation(board, view.to_dict()).view() == view
        assert game.redeal(seed=1).view() == view
        game.step(game.legal_actions()[0])
    assert sum(game.view().card_counts) == 44
    with pytest.raises(ttr.FastTTRError, match="the face-up row has 0 cards"):
        game.step("take face-up 0")


def test_the_random_bot_is_uniform_over_a_short_row():
    position = {"cards": {"blue": 1}, "card_counts": [1, 40]}
    game = ttr.Game.from_observation(ttr.load_board("london"), position)
    assert len(game.view().face_up) == 3
    check_random_bot_is_uniform(game)


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ({"face_up": ["blue"] * 4}, "1 card more"),
        ({"discards": {"blue": 1}}, "3 cards more"),
        ({"card_counts": [1, 42], "face_up": [LOCOMOTIVE], "phase": "second card"}, "no second"),
    ],
)
def test_an_impossible_short_row_is_refused(position, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.Game.from_observation(ttr.load_board("london"), {"card_counts": [1, 40]} | position)


# Paying


def test_locomotives_can_be_barred_from_plain_routes():
    routes = [("A", "B", 2, "red"), ("B", "C", 2, "red", 0, True), ("C", "D", 2, "red", 1)]
    game = Position(routes, locomotives_on=["tunnel"])
    game.set_hand(0, ["red", LOCOMOTIVE, LOCOMOTIVE])
    allowed = [move for move in game.moves if move[0] == "claim" and game.allows(move)]
    # The ferry still takes the locomotive that it shows, but no second one.
    assert allowed == [("claim", 1, "red", 1), ("claim", 1, None, 2), ("claim", 2, "red", 1)]


def test_a_coloured_ferry_takes_only_its_colour():
    game = Position(FERRY)
    game.set_hand(0, ["red", "red", "orange", LOCOMOTIVE, LOCOMOTIVE])
    allowed = [move for move in game.moves if move[0] == "claim" and game.allows(move)]
    assert allowed == [("claim", 0, "orange", 2)]


@pytest.mark.parametrize(
    ("hand", "is_enough"),
    [
        (["orange", "orange", "red", "blue", "white"], True),
        (["orange"] * 5, True),
        (["orange"] * 4, False),  # No card serves both by itself and in the set.
        (["orange", *["red"] * 6], False),  # A set stands for the locomotive, not for a colour.
        (["orange", LOCOMOTIVE, "red", "red", "red"], True),  # The real one takes a colour's place.
    ],
)
def test_any_three_cards_stand_for_a_ferrys_locomotive(hand, is_enough):
    game = Position(FERRY, **NORDIC)
    game.set_hand(0, hand)
    assert game.allows(("claim with sets", 0)) == is_enough


def test_sets_pay_for_the_coloured_spaces_of_a_nordic_ferry():
    nordic, cards = ttr.load_board("nordic"), {"orange": 1, "red": 2, "blue": 2, "black": 2}
    ferry = nordic.route_id("Kristiansand", "Stavanger", "orange")
    game = ttr.Game.from_observation(nordic, {"players": 2, "cards": cards})
    game.step("claim Kristiansand-Stavanger (orange) with any cards")
    for card in Counter(cards).elements():
        game.step(f"lay {card}")
    assert (game.owners[ferry], game.current_player, game.view(0).cards) == (0, 1, {})

    assert payments(game.view(0), hand_of(cards))[ferry] == cards
    check_payment(nordic.routes[ferry], nordic.rules, hand_of(cards))
    check_payment(nordic.routes[ferry], nordic.rules, hand_of({"red": 9}))
    with pytest.raises(ttr.FastTTRError, match="any 3 cards can stand for one card"):
        check_payment(nordic.routes[ferry], nordic.rules, hand_of(cards | {"orange": 0}))


def test_a_player_picks_the_cards_of_a_set_and_cannot_overpay():
    game = Position(FERRY + LINE[1:], **NORDIC)
    game.set_hand(0, ["orange", "orange", "red", "red", "blue", "blue"])
    game.play(("claim with sets", 0), *lay("red", "blue", "blue"))
    assert game.turn == (0, "paying")
    assert [game.allows(move) for move in (*lay("red", "orange"), PASS)] == [False, True, False]
    game.play(*lay("orange", "orange"))
    assert game.turn == (1, "turn")
    assert game.hand(0) == [1, *[0] * 8]
    assert (game.table["trains"][0], game.table["route_points"][0]) == (42, 4)


@pytest.mark.parametrize(
    ("cards", "pays"),
    [
        ({"green": 9}, True),
        ({"green": 7, "red": 5, "locomotive": 3}, True),  # Locomotives count in a set.
        ({"green": 8, "locomotive": 1}, False),  # But not by themselves.
        ({"green": 8, "red": 3}, False),
        ({"green": 9, "red": 4}, False),
    ],
)
def test_any_four_cards_stand_for_one_to_murmansk(cards, pays):
    nordic = ttr.load_board("nordic")
    route = nordic.routes[nordic.route_id("Lieksa", "Murmansk")]
    if pays:
        assert check_payment(route, nordic.rules, hand_of(cards)) is None
    else:
        with pytest.raises(ttr.FastTTRError, match="Lieksa–Murmansk"):
            check_payment(route, nordic.rules, hand_of(cards))


def test_a_redeal_gives_a_payer_a_hand_that_can_finish():
    position = {
        "players": 2,
        "cards": {"green": 8, "red": 4},
    }  # Few hands of twelve cards could pay.
    game = ttr.Game.from_observation(ttr.load_board("nordic"), position)
    game.step("claim Lieksa-Murmansk with any cards")
    for seed in range(5):
        other = game.redeal(1, seed)
        while other.phase == "paying":
            other.step(other.legal_actions()[0])
        assert other.view().card_counts[0] in (0, 3)  # Eight and a set, or nine of a colour.


def test_a_mountain_takes_a_train_and_no_card():
    routes = [("A", "B", 2, "red", 0, False, 1), ("B", "C", 1, "red", 0, False, 1), *LINE[2:]]
    game = Position(routes, trains=4, last_round_trains=0)
    game.play(claim(0), BLIND, BLIND)
    assert (game.table["trains"][0], game.hand(0)[0], game.table["route_points"][0]) == (1, 8, 4)
    assert not game.allows(claim(1))
    assert game.allows(claim(2))


def test_costs_count_mountains_and_the_longest_path_does_not():
    board = ttr.Board([("A", "B", 2, "red", 0, False, 2), ("C", "D", 3)], [("A", "B")])
    assert ttr.ticket_costs(board).tolist() == [4]
    assert ttr.longest_paths(board, [0, 1], players=2).tolist() == [2, 3]


# Tickets

ALPS = ttr.Board(
    [("Bern", "F1", 1), ("Chur", "F2", 1), ("Bern", "I1", 1), ("Bern", "D1", 1)],
    [
        ttr.Ticket.one_of([("Bern", "Italy", 8), ("Bern", "France", 5), ("Bern", "Germany", 11)]),
        ("Bern", "Chur", 9),
        ("France", "Italy", 4),
    ],
    countries={"France": ["F1", "F2"], "Italy": ["I1"], "Germany": ["D1"]},
    rules=NO_BONUS,
)


@pytest.mark.parametrize(
    ("owners", "points"),
    [([FREE] * 4, -5), ([0, FREE, FREE, FREE], 5), ([0, FREE, 0, FREE], 8), ([0, FREE, 0, 0], 11)],
)
def test_the_best_connected_choice_scores_and_the_lowest_is_lost(owners, points):
    (ticket,) = ttr.standings(ALPS, owners, [[0], []]).scores[0].tickets
    assert (ticket.points, ticket.completed) == (points, points > 0)


def test_a_country_cannot_be_crossed():
    assert ttr.standings(ALPS, [0, 0, FREE, FREE], [[1], []]).scores[0].ticket_points == -9
    # France is reached from Chur, and Italy from Bern, but those are not joined.
    assert ttr.standings(ALPS, [FREE, 0, 0, FREE], [[2], []]).scores[0].ticket_points == -4


def test_tickets_come_in_any_mix_that_the_piles_allow():
    tickets = [("A", city, 1, city in "BCD") for city in "BCDEF"]
    game = Position(LINE, tickets, mixed_tickets=True, later_tickets=4)
    game.play(TICKETS)
    assert [long for long in range(5) if game.allows(("mix", long))] == [2, 3]
    game.play(("mix", 3), ("keep", 0b0001))
    assert (game.table["long_pile_size"], game.table["pile_size"]) == (2, 2)


def test_nobody_is_dealt_a_ticket_that_another_returned_in_the_opening():
    game, offered = ttr.Game(ttr.load_board("germany"), 5, seed=3), []
    for _ in range(5):
        game.step("draw 4 long")
    while game.phase == "opening":
        offered += [ticket.id for ticket in game.view().offer]
        game.step("keep 0 1")
    assert len(set(offered)) == 20
    assert not game.view(0).returned  # They are shuffled back, so nobody knows their places.


def test_a_player_of_europe_mega_keeps_at_most_one_long_ticket():
    game = ttr.Game(ttr.load_board("europe", "1912-mega"), 2)
    assert game.action_id("keep 0 2 3") in game.legal_actions()
    with pytest.raises(ttr.FastTTRError, match="at most 1 long"):
        game.step("keep 0 1 2")


# Scoring


def ring(cities):
    return [(a, b, 1) for a, b in pairwise(cities + cities[0])]


def test_a_mandala_takes_two_paths_that_share_no_route_but_may_share_a_city():
    # A figure of eight through C, with a tail to F and a further loop beyond it.
    routes = [*ring("ABC"), *ring("CDE"), ("E", "F", 1), *ring("FGH")]
    tickets = [("A", "E", 0), ("A", "G", 0), ("F", "H", 0), ("A", "B", 0)]
    board = ttr.Board(routes, tickets, rules={"mandala_points": [5, 10]})

    def mandala(hand):
        return ttr.standings(board, [0] * 10, [hand, []]).scores[0].mandala_points

    assert [mandala(hand) for hand in ([0], [1], [0, 1, 2], [0, 2, 3])] == [5, 0, 10, 10]


def test_most_cities_counts_one_network_and_not_its_length():
    routes = [("A", "B", 6), ("C", "D", 6), ("E", "F", 1), ("E", "G", 1)]
    board = ttr.Board(routes, rules={"most_cities_bonus": 10})
    scores = ttr.standings(board, [0, 0, 1, 1], [[], []]).scores
    assert [score.most_cities_bonus for score in scores] == [0, 10]


@pytest.mark.parametrize(
    ("owners", "points"), [([0, FREE, 0], 0), ([0, 0, FREE], 0), ([0, 0, 0], 5), ([0, 1, 0], 0)]
)
def test_a_district_scores_once_and_only_in_one_network(owners, points):
    board = ttr.Board(LINE[:3], districts=[("Soho", 5, ["D", "A", "B"])])
    assert ttr.standings(board, owners, [[], []]).scores[0].district_points == points


def test_an_attraction_scores_once_for_each_player_who_touches_it():
    board = ttr.Board(LINE[:3], attractions={"B": 1, "C": 1, "D": 1})
    scores = ttr.standings(board, [0, 0, 1], [[], []]).scores
    assert [score.attraction_points for score in scores] == [2, 2]


@pytest.mark.parametrize(
    ("reds", "points"),
    [
        ([3, 2, 1], [20, 10, 0]),
        ([3, 3, 1], [20, 20, 0]),  # Nobody is second after a tie for first.
        ([3, 1, 1], [20, 10, 10]),
        ([3, 0, 0], [20, 0, 0]),
    ],
)
def test_passengers_score_by_majorities(reds, points):
    germany = ttr.load_board("germany")
    taken, nothing = np.zeros((3, 6), np.int64), np.full(110, FREE, np.int8)
    taken[:, 0] = reds
    assert finals(germany, nothing, [[]] * 3, passengers=taken) == points
    assert (
        ttr.final_scores(germany, nothing, nothing[:89], 3, passengers=[taken] * 2).tolist()
        == [points] * 2
    )


@pytest.mark.slow
def test_passengers_score_in_compiled_code():
    tables, nothing = jit.tables(ttr.load_board("germany")), np.full(110, FREE, np.int8)
    taken = np.array([[2, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0]], np.int8)
    assert jit.final_scores(tables, nothing, nothing[:89], 2, None, taken).tolist() == [40, 10]


@pytest.mark.parametrize(
    "taken", [[[1] * 5] * 2, [[-1] * 6] * 2, [[6] * 6] * 2, [[0.5] * 6] * 2, 3]
)
def test_impossible_passengers_are_refused(taken):
    with pytest.raises(ttr.FastTTRError, match="passengers"):
        finals(ttr.load_board("germany"), [FREE] * 110, [[], []], passengers=taken)


def test_a_claim_takes_a_passenger_from_each_end_and_a_country_has_one_queue():
    routes = [("A", "F1", 1, "red"), ("A", "F2", 1, "red")]
    places = {"countries": {"France": ["F1", "F2"]}, "passengers": {"A": 3, "France": 1}}
    game = Position(routes, places=places)
    game.table["waiting"][:4] = [PASSENGERS.index(c) for c in ("red", "blue", "blue", "white")]
    game.play(claim(0))
    assert [c for c in PASSENGERS if game.allows(("passenger", c))] == ["red", "blue"]
    game.play(("passenger", "red"), claim(1))  # What is left in A is no choice.
    assert game.turn == (0, "turn")
    assert game.table["passengers"][:2].tolist() == [[1, 0, 0, 0, 0, 1], [0, 0, 0, 0, 1, 0]]


def test_the_longer_path_breaks_a_tie_though_a_third_player_has_the_longest():
    routes = [("A", "B", 2), ("C", "D", 1), ("E", "F", 1), ("G", "H", 3)]
    rules = NO_BONUS | {"tie_breaks": ttr.load_board("nordic").rules.tie_breaks}
    table = ttr.standings(
        ttr.Board(routes, [("A", "H", 9)], rules=rules), [0, 1, 1, 2], [[], [], [0]]
    )
    assert table.winners == (0,)


def test_mountain_routes_break_a_tie_and_not_crossed_spaces():
    routes = [
        ("A", "B", 2, "red", 0, False, 2),
        *[(a, b, 1, "red", 0, False, 1) for a, b in ("CD", "EF")],
    ]
    rules = NO_BONUS | {"tie_breaks": ttr.load_board("asia").rules.tie_breaks}
    table = ttr.standings(ttr.Board(routes, rules=rules), [0, 1, 1], [[], []])
    assert ([score.final for score in table.scores], table.winners) == ([6, 6], (1,))


def test_passengers_break_a_tie():
    taken = [[2, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0]]
    table = ttr.standings(ttr.load_board("germany"), [FREE] * 110, [[], []], passengers=taken)
    assert ([score.final for score in table.scores], table.winners) == ([20, 20], (0,))


# The limits of a game, and the random bot


def long_line(routes):
    cities = layout.CITY_SLOTS
    ends = [(i % cities, (i + 1 + i // cities) % cities) for i in range(routes)]
    return ttr.Board([(a, b, 1) for a, b in ends], rules={"first_tickets": 0, "first_keep": 0})


def test_the_last_route_of_the_largest_board_can_be_claimed():
    board = long_line(layout.ROUTE_SLOTS)
    assert len(board.cities) >= 128
    game = ttr.Game(board, 2)
    game.step(game.legal_actions()[-1])
    assert np.flatnonzero(game.owners == 0).tolist() == [255]
    with pytest.raises(ttr.FastTTRError, match="up to 256 routes"):
        ttr.Game(long_line(layout.ROUTE_SLOTS + 1), 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind"),
    [("nordic", "claim with sets"), ("nordic", "lay"), ("germany", "mix"), (None, "claim")],
)
def test_the_random_bot_is_uniform_over_the_new_moves(name, kind):
    board = ttr.load_board(name) if name else long_line(layout.ROUTE_SLOTS)
    game, rng, moves = ttr.Game(board, 2), Random(0), numbered_moves(board)[0]
    while Counter(moves[action][0] for action in game.legal_actions())[kind] < 2:
        game.step(choose(game, board, rng))
    check_random_bot_is_uniform(game)
