"""When a review says that tickets were lost, and which of the opponents' moves it names."""

import random

import pytest

import fastttr as ttr
from fastttr._advice.hindsight import Hindsight, fates, turns_of
from tests.advice.test_reasons import small_board
from tests.twins.stations import fewest_cars

LINE = [("A", "B", 1), ("B", "C", 2), ("C", "D", 3), ("D", "E", 3), ("E", "F", 3)]


def hindsight(game, seat=0):
    return Hindsight(game, turns_of(game), seat, ["Me", "Ann", "Bob", "Cy", "Di"])


def played(moves, **rules):
    """On a line of cities, where I hold A–C. The rest of the game is spent on taking cards."""
    rules = ttr.Rules(trains=5, first_tickets=1, first_keep=1, last_round_trains=2, **rules)
    board = ttr.Board(LINE, [("A", "C"), ("D", "F"), ("C", "E")], rules=rules)
    seen = {"players": 2, "tickets": [("A", "C")], "cards": {"locomotive": 4}}
    game = ttr.Game.from_observation(board, seen | {"card_counts": [4, 60]})
    for move in moves:
        game.step(next(a for a in game.legal_actions() if game.action_name(a).startswith(move)))
    while not game.is_over:
        game.step("draw blind")
    return hindsight(game)


CARDS = ["draw blind"] * 2


def test_a_ticket_is_cut_off_by_the_claim_that_closes_its_last_way():
    found = played([*CARDS, "claim A-B", *CARDS, "claim E-F"])
    (lost,) = found.lost_tickets
    assert (lost.cause, lost.player, lost.turn, lost.step) == ("cut off", 1, 1, 2)
    assert lost.to_dict()["description"] == "Turn 1: Ann claimed A–B (1 gray). A–C (3) was cut off."
    assert [(each.turn, each.extra_cars) for each in found.setbacks] == [(1, None), (2, 0)]


def test_with_a_station_left_the_same_ticket_lasts_until_time_runs_out():
    found = played([*CARDS, "claim A-B", *CARDS, "claim E-F"], stations=1)
    (lost,) = found.lost_tickets
    assert (lost.cause, lost.player, lost.turn) == ("out of time", 0, 2)
    assert "2 cars and 1 new station" in lost.description
    assert "in need of a station" in found.setbacks[0].description


def test_my_own_claim_can_use_up_the_trains():
    (lost,) = played(["claim E-F"]).lost_tickets
    assert (lost.cause, lost.player, lost.turn) == ("out of trains", 0, 1)


def test_a_last_turn_that_could_have_saved_it_is_the_one_named():
    (lost,) = played(["claim A-B", "claim E-F"]).lost_tickets
    assert (lost.cause, lost.player, lost.turn) == ("out of time", 0, 2)
    assert "only B–C (2 gray), which you could have paid for" in lost.description


def test_tickets_are_lost_when_the_turns_to_come_get_too_few_and_are_told_together():
    rules = ttr.Rules(trains=12, first_tickets=1, first_keep=1, last_round_trains=2)
    far = [(f"X{i}", f"X{i + 1}", 2) for i in range(5)]
    board = ttr.Board(LINE + far, [("B", "E"), ("B", "F"), ("C", "F"), ("A", "B")], rules=rules)
    seen = {"players": 2, "tickets": [("B", "E"), ("C", "F")], "cards": {"locomotive": 9}}
    game = ttr.Game.from_observation(board, seen | {"card_counts": [9, 60]})
    while not game.is_over:  # I take cards for six turns, while Ann lays ten trains.
        names = map(game.action_name, game.legal_actions())
        claim = next((name for name in names if name.startswith("claim X")), "draw blind")
        game.step(claim if game.current_player else "draw blind")
    lost = hindsight(game).lost_tickets
    assert [(each.cause, each.player, each.turn) for each in lost] == [("out of time", 0, 4)] * 2
    assert fates(lost) == [
        "2 tickets ran out of time, with 2 turns of yours to come: "
        "B–E (8) needed 8 cars; C–F (9) needed 9 cars."
    ]


@pytest.mark.parametrize("name", ["london", "nordic", "switzerland"])
def test_a_ticket_that_was_completed_never_counts_as_out_of_time(name):
    game = ttr.simulate(ttr.load_board(name), ["planner"] * 2, 1).replay(0)
    moments = hindsight(game)._moments
    done = [ticket for ticket in moments[-1].held if not moments[-1].cause(ticket)]
    assert done and not any(moment.cause(ticket) for moment in moments[-30:] for ticket in done)


def check(game, seat, with_new_stations):
    board, found = game.board, hindsight(game, seat)
    turns = {turn.step: turn for turn in turns_of(game)}

    def need(ticket, at):
        left = board.rules.stations - list(at.station_owners).count(seat)
        table = at.owners, at.station_owners, seat, game.players
        return fewest_cars(board, ticket, *table, left * with_new_stations)

    failed = [item.ticket for item in game.standings().scores[seat].tickets if not item.completed]
    assert sorted(str(lost.ticket) for lost in found.lost_tickets) == sorted(map(str, failed))
    for lost in found.lost_tickets:
        turn = turns[lost.step]
        before, after = turn.positions[0], turn.after
        assert (lost.player, lost.turn) == (before.current_player, turn.number)
        assert turn.number in (0, before.turn // game.players + 1)
        cars, trains = need(lost.ticket, after), after.view(seat).trains[seat]
        if lost.cause == "station needed elsewhere":
            assert cars == 0
        elif lost.cause == "out of time":
            to_come = sum(t.player == seat and t.step > lost.step for t in turns.values())
            assert to_come == 0 or f"with {to_come} turn" in lost.description or not turn.number
        else:
            assert cars > trains
            if with_new_stations or not board.rules.stations:
                assert (cars == ttr.UNREACHABLE) == (lost.cause == "cut off")
                was_held = lost.ticket in [seen.ticket for seen in before.view(seat).tickets]
                was_lost = need(lost.ticket, before) > before.view(seat).trains[seat]
                assert not (was_held and was_lost) or board.tickets.count(lost.ticket) > 1
    for setback in found.setbacks:
        before, after = turns[setback.step].positions[0], turns[setback.step].after
        assert setback.player == before.current_player != seat
        starts = before.view().turns_left is None and after.view().turns_left is not None
        assert starts == ("last round" in setback.description)
        if "longest path" in setback.description:
            assert not game.standings().scores[seat].longest_path_bonus
        if not board.rules.stations:
            assert all(need(ticket, after) > need(ticket, before) for ticket in setback.tickets)
    return {lost.cause for lost in found.lost_tickets}


@pytest.mark.slow
def test_losses_are_dated_exactly_on_small_boards_with_stations():
    causes = set()
    for seed in range(25):
        board = small_board(random.Random(seed), stations=seed % 3, trains=7)
        causes |= check(ttr.simulate(board, ["random"] * 2, 1, seed=seed).replay(0), 0, True)
    assert {"cut off", "out of trains", "out of time"} <= causes


@pytest.mark.slow
@pytest.mark.parametrize("name", ttr.list_boards())
def test_losses_and_setbacks_are_true_on_every_map(name):
    games = ttr.simulate(ttr.load_board(name), ["random", "hoarder", "planner"], 2)
    assert check(games.replay(0), 0, False) | check(games.replay(1), 1, False)
