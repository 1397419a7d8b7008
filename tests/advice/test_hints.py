"""Hints for a Game and in the Advisor, and the guesses at opponents' tickets."""

import io
import json
import os
import random
import signal
import sys
import threading
import time
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

import fastttr as ttr
from fastttr._advice.chances import CALIBRATION_FILE, Trial, _Moments, read_calibration
from fastttr._advice.hint import hint_among
from fastttr._bots.search.playout import OUTCOME
from fastttr._cli.main import main

USA, EUROPE = ttr.load_board("usa"), ttr.load_board("europe")
ROW = ["red", "red", "blue", "green", "locomotive"]
WEST = [("Seattle", "Portland"), ("Portland", "San Francisco"), ("San Francisco", "Los Angeles")]


def a_position_in_each_phase():
    game, rng, found = ttr.Game(EUROPE, 3, 1), random.Random(1), {}
    while not game.is_over:
        found.setdefault(game.phase, game.copy())
        game.step(rng.choice(game.legal_actions()))
    return found | {"over": game}


def at_the_table(players=2, player="someone"):
    advisor = ttr.Advisor(USA, players)
    advisor.hold("Denver", "El Paso")
    for a, b in WEST:
        advisor.claim_route(USA.route_ids(a, b)[0], player=player)
    return advisor


@pytest.mark.slow
@pytest.mark.parametrize("phase", ["opening", "turn", "second card", "tickets", "tunnel"])
def test_a_hint_is_legal_ranked_and_blind_to_secrets(phase):
    game = a_position_in_each_phase()[phase]
    before = game.to_dict()
    hint = ttr.hint(game, 60, deals=8)
    chances = [rated.win_chance.value for rated in hint.actions]
    assert chances[1:] == sorted(chances[1:], reverse=True)
    assert ("shows a higher chance" in hint.verdict) == (max(chances) > chances[0])
    assert hint.best.difference is None
    for rated in hint.actions[1:]:
        gap = rated.difference
        assert gap.value == pytest.approx(rated.win_chance.value - chances[0])
        assert gap.low <= min(0, gap.value) and gap.value <= gap.high
    assert (hint.deals, len(hint.actions)) == (8, min(3, hint.candidates))
    for rated in hint.actions:
        assert rated.action in game.legal_actions()
        assert game.action_id(rated.name) == rated.action
        assert 0 <= rated.win_chance.low <= rated.win_chance.value <= rated.win_chance.high <= 1
    assert hint == ttr.hint(game.redeal(seed=5), 60, deals=8)
    assert hint != ttr.hint(game, 60, deals=8, seed=1)
    assert game.to_dict() == before
    assert str(hint).startswith("Best: ")
    assert "Seat" not in str(hint) and max(map(len, str(hint).split("\n"))) <= 80
    stored = json.loads(json.dumps(hint.to_dict()))
    assert stored["deals"] == 8 and all(rated["reason"] for rated in stored["actions"])


def hint_from(monkeypatch, game, chances, **settings):
    """As if each action's deals had the chances that a function gives for its place and itself."""

    def trial(playout, actions, *_):
        wins = np.array([chances(*each) for each in enumerate(actions)]).T
        return Trial(playout.game, actions, _Moments.of(60_000 * wins), _Moments.of(0 * wins), True)

    monkeypatch.setattr(sys.modules[hint_among.__module__], "_try_in_time", trial)
    return ttr.hint(game, **settings)


def first_turn():
    game = ttr.Game(USA, 2, seed=1)
    game.step("keep 0 1")
    game.step("keep 0 1")
    return game


def test_a_lead_within_noise_is_shown_as_it_is_and_called_close(monkeypatch):
    noise = np.tile([0.3, -0.3], 20)
    hint = hint_from(monkeypatch, first_turn(), lambda i, _: 0.5 + (i > 0) * (noise + i / 500))
    chances = [rated.win_chance.value for rated in hint.actions]
    assert chances[1] > chances[2] > chances[0] and hint.close and not hint.overrules
    assert hint.verdict.startswith("A close call: move 2 shows a higher chance")
    assert hint.actions[1].difference.low < 0 < hint.actions[1].difference.value


def test_the_difference_is_paired_and_measured_from_the_best(monkeypatch):
    luck = np.tile([0.1, 0.7], 200)
    hint = hint_from(monkeypatch, first_turn(), lambda i, _: luck + {1: 0.1, 2: 0.13}.get(i, 0))
    best, second, third = hint.actions
    assert second.win_chance.high > best.win_chance.low and second.difference.high < 0
    gaps = second.difference.value, third.difference.value
    assert gaps == pytest.approx((-0.03, -0.13), abs=0.001)
    assert not hint.close and "clearly won more often" in hint.verdict


@pytest.mark.slow
@pytest.mark.parametrize("name", ["europe", "germany", "london"])
def test_a_hint_starts_from_the_advisors_answer_on_tickets(name, monkeypatch):
    whole = ttr.simulate(ttr.load_board(name), ["hoarder", "long-haul"], 1).replay(0)
    game = ttr.Game(whole.board, 2, whole.seed)
    for action in whole.history:
        if game.phase in ("opening", "tickets") or (game.phase == "turn" and game.turn % 13 == 0):
            advisor = ttr.Advisor.from_game(game)
            hint = hint_from(monkeypatch, game, lambda *_: [0.5, 0.5], count=1)
            for best in (hint.best, advisor.hint(count=1).best):
                if advisor.pending:
                    assert best.name == f"keep {' '.join(map(str, advisor.pending.best.keep))}"
                elif "draw tickets" in map(game.action_name, game.legal_actions()):
                    assert (best.name == "draw tickets") == advisor.should_draw().draw
            assert not hint.overrules
        game.step(action)


@pytest.mark.parametrize("is_open", [False, True])
def test_a_hint_that_overrules_the_advisor_says_so(monkeypatch, is_open):
    game = ttr.Game(USA, 2, seed=1) if is_open else first_turn()
    advised = hint_from(monkeypatch, game, lambda *_: [0.5, 0.5]).best.action
    draw = game.action_id("draw tickets")

    def chances(_, action):
        is_against = action != advised if is_open or advised == draw else action == draw
        return [0.4 + 0.3 * is_against] * 100

    hint = hint_from(monkeypatch, game, chances)
    assert hint.best.action != advised and hint.overrules
    assert hint.verdict.startswith("This overrules the advice")


def test_the_last_move_of_a_game_is_rated_by_its_points():
    seen = {"players": 2, "turns_left": 1, "cards": {"yellow": 6}, "tickets": []}
    hint = ttr.hint(ttr.Game.from_observation(USA, seen | {"ticket_counts": [0, 0]}), 60, deals=4)
    assert hint.best.win_chance.value == 1
    assert hint.best.margin.value == 15 + 10  # Six cars, and the longest path.


def test_a_field_of_planners_is_hinted_like_any_other():
    game = ttr.Game(USA, 2, seed=1)
    hint = ttr.hint(game, 60, deals=8, styles=["planner"])
    assert all(0 < rated.win_chance.value < 1 for rated in hint.actions)
    assert not hint.calibrated and "uncalibrated for a field of planner" in " ".join(
        str(hint).split()
    )


def test_the_styles_change_the_rollouts_and_only_the_usual_mix_is_calibrated():
    game = a_position_in_each_phase()["turn"]
    usual, other = (ttr.hint(game, 60, deals=2, styles=styles) for styles in (None, "hoarder"))
    assert usual.calibrated, "the expert has changed: run python -m bench.fit_hints"
    assert usual.styles == ("expert", "planner", "hoarder", "long-haul")
    assert not other.calibrated and other.actions != usual.actions
    assert "Estimates" in str(usual) and "uncalibrated" not in str(usual)


def test_a_hint_tries_a_ticket_draw_and_no_move_twice():
    games = ttr.simulate(USA, ["planner", "hoarder"], 1, seed=3)
    for turn in (10, 44, 60):
        hint = ttr.hint(games.replay(0, turn=turn), 60, count=16, deals=1)
        assert "draw tickets" in [rated.name for rated in hint.actions]
        assert len({rated._command for rated in hint.actions}) == len(hint.actions)


def test_play_passes_its_styles_to_hints(monkeypatch, capsys):
    monkeypatch.setattr(ttr, "hint", partial(ttr.hint, time_limit=60, deals=2))
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n"))
    assert main(["play", "--styles", "planner"]) == 0
    assert "a field of planner" in " ".join(capsys.readouterr().out.split())


def test_a_hint_takes_the_styles_that_the_advisors_other_answers_do():
    advisor = at_the_table()
    advisor.set_cards({"red": 2})
    advisor.styles = ["hoarder"]
    assert advisor.hint(deals=1).styles == ("hoarder",)
    advisor.draw(styles=["planner"])
    assert advisor.hint(deals=1).styles == ("planner",)


def test_a_rout_is_not_called_certain_while_tickets_are_hidden():
    whole = ttr.simulate(USA, ["planner", "random"], 1).replay(0)
    game, chances = ttr.Game(USA, 2, whole.seed), []
    for action in whole.history:
        if game.view().turns_left is not None:
            chances.append(ttr.hint(game, 60, deals=30).best.win_chance.value)
        game.step(action)
    assert 0.005 < min(chances) < 0.2 and 0.8 < max(chances) < 0.995


@pytest.mark.parametrize("has_ended", [0, 1])
def test_a_better_outcome_never_has_a_lower_chance(has_ended):
    outcomes = np.zeros(21, OUTCOME)
    outcomes["has_ended"] = has_ended
    for verdict, worst in (("win", 0), ("result", -1), ("lead", -192)):
        outcomes[verdict] = np.linspace(worst, max(1, -worst), 21)
    for game in a_position_in_each_phase().values():
        chances, margins = read_calibration().applied(game, outcomes)
        assert (np.diff(chances) >= 0).all() and (np.diff(margins) > 0).all()
        assert 0.01 <= chances[0] < chances[-1] <= 0.99


@pytest.mark.parametrize("damage", [{"format": 2}, {"chance": [1.0]}, {"margin": ["x"] * 6}])
def test_a_damaged_calibration_is_refused_by_name(damage, tmp_path):
    stored = json.loads(CALIBRATION_FILE.read_text("utf-8"))
    (tmp_path / "fit.json").write_text(json.dumps(stored | damage))
    with pytest.raises(ttr.FastTTRError, match=rf"fit\.json: .*{next(iter(damage))}"):
        read_calibration(tmp_path / "fit.json")


def test_hint_and_worth_print_one_lead_and_say_how_i_play_on():
    advisor = at_the_table(2, 1)
    advisor.set_cards({"red": 2})
    advice, hint = advisor.should_draw(), advisor.hint(60, deals=2)
    worth = " ".join(f"{advice} {advice.drawing} {advice.other}".split())
    assert worth.lower().count("lead") == 1 and "your lead" in advice.reason
    assert "play on like the expert" in worth
    assert "play on like an average bot" in " ".join(str(hint).split())


def test_no_time_still_plays_one_deal():
    hint = ttr.hint(ttr.Game(USA, 2), 0)
    assert hint.deals == 1
    assert "±" not in str(hint) and "too few to be sure" in hint.verdict


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_a_hint():
    game = ttr.Game(USA, 2)
    ttr.hint(game, 0)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        ttr.hint(game, 30)
    assert time.monotonic() - began < 5


@pytest.mark.parametrize(
    "bad",
    [
        {"time_limit": -1},
        {"count": 0},
        {"seed": -1},
        {"deals": 0},
        {"game": "usa"},
        {"styles": []},
        {"names": ["Ann"]},
    ],
)
def test_bad_arguments(bad):
    with pytest.raises(ttr.FastTTRError, match="(?i)" + next(iter(bad))):
        ttr.hint(**{"game": ttr.Game(USA, 2)} | bad)


def test_no_hint_after_the_end():
    with pytest.raises(ttr.FastTTRError, match="over"):
        ttr.hint(a_position_in_each_phase()["over"])


@pytest.mark.parametrize("players", [2, 4])
def test_the_advisor_says_what_it_assumes(players):
    advisor = at_the_table(players)
    with pytest.raises(ttr.FastTTRError, match="cards"):
        advisor.hint()
    advisor.set_cards({"red": 2})
    hint = advisor.hint(60, deals=4, count=99)
    text = str(hint)
    assert all(part in text for part in ("face-up cards are random", "3 tickets", "4 cards"))
    assert ("someone" in text) == (players == 4)
    assert min(rated.action for rated in hint.actions) == len(ROW)  # The blind draw.


def test_the_last_turn_completes_my_ticket_in_my_name():
    advisor = ttr.Advisor(USA, names=["Ann", "Ben"])
    advisor.hold("New York", "Seattle")
    mine = ["Seattle", "Helena", "Duluth", "Toronto", "Pittsburgh"]
    west = ["Los Angeles", "El Paso", "Houston", "New Orleans", "Miami"]
    north = ["Calgary", "Winnipeg", "Sault St. Marie"]
    for a, b in pairwise(mine):
        advisor.claim(a, b)
    rest = [("Portland", "Salt Lake City"), ("Phoenix", "Denver")]
    for a, b in (*pairwise(west), *pairwise(north), *rest):  # 43 of Ben's 45 trains.
        advisor.claim(a, b, player="Ben")
    advisor.set_cards({"green": 2, "black": 5})
    best = advisor.hint(60, deals=20).best
    assert best.description == "Ann claims New York–Pittsburgh (2 green) with 2 green."
    assert best.reason.startswith("It completes ") and "Seattle" in best.reason


def test_the_advisor_takes_what_i_can_see():
    advisor = at_the_table()
    advisor.set_cards({"red": 2})
    seen = {"face_up": ROW, "card_counts": [None, 9], "ticket_counts": [None, 2]}
    hint = advisor.hint(60, deals=4, count=99, second_card=True, **seen)
    assert len(hint.assumptions) == 1
    assert len(hint.actions) == 4  # Three colours or a blind card; no locomotive, and no claim.
    for bad in ({"face_up": [*ROW, "red"]}, {"card_counts": [1]}, {"ticket_counts": [1, 99]}):
        with pytest.raises(ttr.FastTTRError, match=next(iter(bad))):
            advisor.hint(**bad)
    advisor.hold("Denver", "Miami", 12)
    assert advisor.hint(deals=1).actions  # A ticket of my own joins the deck.


@pytest.mark.slow
@pytest.mark.parametrize("board", [USA, EUROPE])
def test_the_advisor_hints_all_through_a_game(board):
    whole = ttr.simulate(board, ["planner"] * 3, 1).replay(0)
    game = ttr.Game(board, 3, whole.seed)
    for step, action in enumerate(whole.history):
        if game.phase in ("opening", "tickets") or (game.phase == "turn" and step % 5 == 0):
            advisor = ttr.Advisor.from_game(game)
            hint = advisor.hint(0, face_up=game.view().face_up, count=99)
            assert {rated.action for rated in hint.actions} <= set(game.legal_actions())
            assert len(advisor.likely_tickets().guesses) == 10
        game.step(action)


def test_likely_tickets_follow_the_routes():
    advisor = at_the_table(3, 1)
    likely = advisor.likely_tickets(1, count=99)
    first = likely.guesses[0].ticket
    assert {first.city_a, first.city_b} == {"Seattle", "Los Angeles"}
    assert sum(guess.chance for guess in likely.guesses) == pytest.approx(3, abs=0.05)
    assert USA.ticket_id("Denver", "El Paso") not in [guess.id for guess in likely.guesses]
    assert str(likely).startswith("Guesses")
    assert json.loads(json.dumps(likely.to_dict()))["guesses"][0]["player"] == 1

    advisor.hold("Seattle", "Los Angeles", player=1)
    rest = advisor.likely_tickets(1, count=99, ticket_counts=[None, 5, 2])
    assert first not in [guess.ticket for guess in rest.guesses]
    assert sum(guess.chance for guess in rest.guesses) == pytest.approx(4, abs=0.05)
    assert not rest.assumptions
    for bad in ({"player": "me"}, {"ticket_counts": [0, 0, 0]}, {"ticket_counts": [0, 20, 20]}):
        with pytest.raises(ttr.FastTTRError, match=r"own tickets|ticket_counts"):
            advisor.likely_tickets(**bad)


@pytest.mark.parametrize("names", [None, ["Me", "Ann"]])
def test_a_hint_speaks_to_me(names):
    advisor = ttr.Advisor(USA, 2, names=names)
    advisor.set_cards({})
    described = {rated.description for rated in advisor.hint(deals=1, count=99).actions}
    assert "You draw a card from the deck." in described


@pytest.mark.parametrize("size", range(5))
@pytest.mark.parametrize("all_held", [False, True])
def test_a_short_row_offers_only_its_own_cards(size, all_held):
    advisor = at_the_table()
    advisor.set_cards({"red": 2})
    counts = [None, 110 - 2 - size if all_held else None]
    hint = advisor.hint(deals=2, count=99, face_up=ROW[:size], card_counts=counts)
    taken = {rated.description for rated in hint.actions if rated.action <= len(ROW)}
    assert taken == {f"You take a face-up {color} card." for color in ROW[:size]}
    assert "the deck is empty" in str(hint)
    assert all_held or f"seat 1 holds {110 - 2 - size} cards" in hint.assumptions


def test_what_is_told_once_serves_every_hint():
    told, asked = at_the_table(), at_the_table()
    for advisor in (told, asked):
        advisor.set_cards({"red": 2})
    told.set_face_up(ROW)
    told.set_counts(1, cards=60, tickets=2)
    seen = {"face_up": ROW, "card_counts": [None, 60], "ticket_counts": [None, 2]}
    assert told.hint(60, deals=3) == asked.hint(60, deals=3, **seen) != asked.hint(60, deals=3)
    assert told.likely_tickets() == asked.likely_tickets(ticket_counts=[None, 2])
    told.add_cards({"red": 9})
    with pytest.raises(ttr.FastTTRError, match="row do not agree: the game has 12 red cards"):
        told.hint()


def test_an_assumed_hand_is_like_mine_if_the_pack_has_room():
    advisor = ttr.Advisor(USA, names=["Me", "Ann", "Bob"])
    advisor.set_cards({"red": 12, "blue": 12})
    assert "Ann holds 24 cards, Bob holds 24 cards" in advisor.hint(deals=1).assumptions
    advisor.set_counts("Ann", cards=75)
    assert "Bob holds 4 cards" in advisor.hint(deals=1).assumptions


def test_a_hint_for_a_draw_keeps_as_many_as_i_must():
    advisor = ttr.Advisor(EUROPE, 2)
    advisor.offer([("Edinburgh", "Paris"), ("Paris", "Wien"), ("Brest", "Venezia")])
    hint = advisor.hint(deals=1, count=99)
    assert min(len(rated.name.split()) - 1 for rated in hint.actions) == 2
    assert "you hold 4 random cards" in hint.assumptions


def test_a_game_with_a_short_row_gets_a_hint_from_its_advisor():
    game = ttr.Game(ttr.load_board("london"), players=2, seed=0)
    while len(game.view().face_up) == 5 or game.phase != "turn":
        game.step(game.legal_actions()[0])
    assert ttr.Advisor.from_game(game).hint(deals=1).actions
