"""Small positions, worked by hand, in which a bot must know a map's rule."""

import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit
from fastttr._board.cards import CARD_NAMES, hand_of, named_cards
from fastttr._bots.planner.notes import NOTES
from fastttr._runtime.records import record_of

BOTS = ["greedy", "hoarder", "long-haul", "planner"]
NO_DEAL = {"first_tickets": 0, "first_keep": 0, "starting_cards": 0, "longest_path_bonus": 0}


def position(routes, tickets=(), cards=None, owned=(), last_turn=False, rules=None, **pieces):
    """The board and the view of a first seat that holds all the tickets. None can be drawn."""
    made = ttr.Board(routes, tickets, rules=ttr.Rules(**NO_DEAL | (rules or {})), **pieces)
    board = jit.board_record(made, 2)
    view = jit.view(jit.new_game(board, 1), 0)
    view.mine.hand[:] = hand_of(cards or {})
    view.mine.tickets[: len(tickets)] = range(len(tickets))
    view.table.card_counts[0], view.table.ticket_counts[0] = view.mine.hand.sum(), len(tickets)
    view.table.pile_size = 0
    for route in owned:
        view.table.owners[route], view.mine.open_routes[route] = 0, 0
    if last_turn:
        view.table.turns_left = 1
    return board, view


def choice(name, board, view, memory=None):
    bot = ttr.load_bot(name)
    action = bot.choose(board, view, bot.memory if memory is None else memory, jit.new_stream(1))
    assert jit.is_legal(board, view, action)
    return action


def route_chosen(name, board, view):
    return jit.claim_of(board, choice(name, board, view))[0]


def route_aimed_at(name, board, view):
    """The planner may go on drawing cards for spare routes, so its plan is asked."""
    if name != "planner":
        return route_chosen(name, board, view)
    return planner_notes(board, view)["plan"]["routes"][0]


def planner_notes(board, view):
    memory = ttr.load_bot("planner").memory
    choice("planner", board, view, memory)
    return record_of(memory, NOTES)


def show(view, *cards):
    view.table.face_up[:] = [CARD_NAMES.index(card) for card in cards]


@pytest.mark.parametrize("name", BOTS)
def test_a_ticket_is_not_only_its_first_choice(name):
    ticket = ttr.Ticket.one_of([("A", "B", 2), ("A", "C", 3)])
    board, view = position([("A", "B", 4, "blue"), ("A", "C", 2, "red")], [ticket], {"red": 2})
    assert route_aimed_at(name, board, view) == 1


@pytest.mark.parametrize("name", BOTS[1:])
def test_one_more_car_is_worth_a_far_better_choice(name):
    ticket = ttr.Ticket.one_of([("A", "B", 2), ("A", "C", 14)])
    board, view = position([("A", "B", 3, "red"), ("A", "C", 4, "red")], [ticket], {"red": 4})
    assert route_aimed_at(name, board, view) == 1


@pytest.mark.parametrize("name", BOTS)
def test_mountains_count_against_the_trains_left(name):
    routes = [
        ttr.Route("A", "B", 2, "red", mountains=2),
        ("A", "C", 1, "red"),
        ("C", "B", 2, "red"),
    ]
    board, view = position(routes, [("A", "B", 9)], {"red": 3}, rules={"mountain_points": 2})
    view.table.trains[0] = 3
    assert route_aimed_at(name, board, view) in (1, 2)


@pytest.mark.parametrize("name", BOTS)
def test_locomotives_do_not_help_with_a_route_that_refuses_them(name):
    rules = {"locomotives_on": ["tunnel"], "locomotive_takes_turn": False}
    cards = {"red": 1, "locomotive": 3}
    board, view = position([("A", "B", 3, "red")], [("A", "B", 9)], cards, rules=rules)
    show(view, "locomotive", "blue", "red", "blue", "blue")
    assert choice(name, board, view) == jit.TAKE_FACE_UP + 2


@pytest.mark.parametrize("name", BOTS)
def test_a_free_locomotive_is_taken_as_a_second_card(name):
    ferry = ttr.Route("A", "B", 3, "red", locomotives=2)
    board, view = position([ferry], [("A", "B", 9)], rules={"locomotive_takes_turn": False})
    show(view, "blue", "locomotive", "blue", "blue", "blue")
    view.table.phase = jit.SECOND_CARD
    assert choice(name, board, view) == jit.TAKE_FACE_UP + 1


@pytest.mark.parametrize("name", ["hoarder", "long-haul"])
def test_a_gray_route_waits_for_a_colour_that_the_pack_has(name):
    board, view = position([("A", "B", 3)], [("A", "B", 9)], rules={"card_colors": ["blue"]})
    show(view, "blue", "blue", "blue", "blue", "blue")
    assert choice(name, board, view) == jit.TAKE_FACE_UP


@pytest.mark.parametrize("name", BOTS)
def test_a_set_is_made_of_the_smallest_piles(name):
    ferry, cards = ttr.Route("A", "B", 3, "red", 1), {"red": 2, "green": 1, "blue": 4, "white": 2}
    board, view = position([ferry], (), cards, last_turn=True, rules={"cards_for_locomotive": 3})
    assert choice(name, board, view) == board.first_set_claim
    view.table.phase, view.table.owners[0], view.mine.open_routes[0] = jit.PAYING, 0, 0
    for _ in range(5):
        card = choice(name, board, view) - board.first_lay
        view.mine.hand[card] -= 1
        view.table.laid[card] += 1
    assert named_cards(view.mine.hand) == {"blue": 4}


@pytest.mark.parametrize("name", BOTS)
def test_the_passenger_taken_is_the_one_that_can_change_a_rank(name):
    rules = {"passengers_per_color": 10, "passenger_points": [20, 10]}
    board, view = position([("A", "B", 1)], owned=[0], rules=rules, passengers={"A": 3})
    view.table.phase, view.table.waiting[:3] = jit.PASSENGER, [0, 1, 2]
    # Far ahead in the first colour, one behind in the second, and far behind in the third.
    view.table.passengers[:2, :3] = [[6, 2, 1], [1, 3, 7]]
    assert choice(name, board, view) == board.first_passenger + 1


@pytest.mark.parametrize("name", BOTS)
@pytest.mark.parametrize(("owned", "best"), [((), 1), ((2,), 0)])
def test_an_attraction_counts_once(name, owned, best):
    routes = [("A", "B", 2, "red"), ("C", "D", 1, "red"), ("D", "E", 1, "blue")]
    board, view = position(routes, (), {"red": 2}, owned, True, attractions={"D": 3})
    assert route_chosen(name, board, view) == best


TRIANGLE = [("A", "B", 1), ("B", "C", 1), ("C", "A", 1), ("D", "E", 3)]
SLOW_BONUSES = {
    "mandala": ({"rules": {"mandala_points": [20]}}, (0, 1), {2}),
    "district": ({"districts": [("Old", 20, ["A", "B", "C"])]}, (0,), {1, 2}),
}


@pytest.mark.parametrize(("bonus", "owned", "best"), SLOW_BONUSES.values(), ids=SLOW_BONUSES)
def test_the_planner_plans_for_a_bonus_and_takes_it_on_its_last_turn(bonus, owned, best):
    board, view = position(TRIANGLE, [("A", "B", 1)], {"red": 3}, owned, **bonus)
    project = planner_notes(board, view)["project"]
    assert (project["size"], project["gain"]) == (1, 20)
    assert project["routes"][0] in best
    view.table.turns_left = 1
    assert route_chosen("planner", board, view) in best
    assert route_chosen("long-haul", board, view) == 3


@pytest.mark.parametrize(("bonus", "best"), [(0, 2), (100, 1)])
def test_the_planner_extends_its_path_only_for_a_bonus(bonus, best):
    routes = [("A", "B", 3), ("B", "C", 3, "red"), ("D", "E", 4, "red")]
    board, view = position(routes, (), {"red": 4}, [0], rules={"longest_path_bonus": bonus})
    assert planner_notes(board, view)["extras"][0] == best


@pytest.mark.parametrize("name", BOTS)
def test_no_more_long_tickets_are_kept_than_the_rules_allow(name):
    games = ttr.simulate(ttr.load_board("europe", tickets="1912-mega"), [name] * 2, games=4)
    for game in map(games.replay, range(games.games)):
        long = game.ticket_owners[[ticket.long for ticket in game.board.tickets]]
        assert np.bincount(long[long != ttr.FREE], minlength=1).max() <= 1
