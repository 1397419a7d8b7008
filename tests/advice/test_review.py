"""The review of a finished game: in Python, as a plot, and on the command line."""

import io
import json
import math
import os
import signal
import threading
import time
import xml.etree.ElementTree as ET
from itertools import combinations

import numpy as np
import pytest

import fastttr as ttr
from fastttr._advice.review import _Decision, _Judge
from fastttr._cli.main import main
from fastttr._runtime.halting import NEVER_HALT

NEW_YORK = ttr.load_board("newyork").replace(rules={"trains": 8})
QUICKLY = {"deals": 1, "styles": "planner"}
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def game():
    return ttr.simulate(NEW_YORK, ["planner", "greedy"], 1, seed=1).replay(0)


@pytest.fixture(scope="module")
def review(game):
    return ttr.review(game, 1, deals=2, threads=1)


def after(game, steps):
    position = ttr.Game(game.board, game.players, game.seed)
    for action in game.history[:steps]:
        position.step(action)
    return position


def finished(game):
    bot = ttr.load_bot("planner")
    while not game.is_over:
        game.step(bot.act(game))
    return game


@pytest.mark.parametrize("name", ["europe", "germany"])
def test_the_turns_hold_each_of_the_seats_actions_once(name):
    board = ttr.load_board(name).replace(rules={"trains": 5})
    game = ttr.simulate(board, ["random"] * 3, 1).replay(0)
    turns = ttr.review(game, 0, **QUICKLY).turns
    mine = [action for i, action in enumerate(game.history) if after(game, i).current_player == 0]
    assert [action for turn in turns for action in turn.actions] == mine
    assert [game.history[turn.step] for turn in turns] == [turn.actions[0] for turn in turns]
    assert [turn.turn for turn in turns] == list(range(1 + math.ceil(game.turn / 3)))
    assert {after(game, turn.step).phase for turn in turns[1:]} == {"turn"}


def test_a_review_prints_and_converts(game, review):
    text = str(review)
    assert text.startswith(f"Seat 1 {'won' if game.winners == (1,) else 'lost'} on New York")
    assert "Estimates" in text and max(map(len, text.split("\n"))) <= 80
    assert all(0 < turn.win_chance.value < 1 for turn in review.turns)
    assert json.loads(json.dumps(review.to_dict(), allow_nan=False))["scores"] == game.scores()
    assert {len(column) for column in review.columns().values()} == {len(review.turns)}


def test_a_record_a_file_and_threads_give_the_same_review(game, review, tmp_path):
    reports = []
    again = ttr.review(game.to_dict(), 1, deals=2, threads=3, progress=lambda *r: reports.append(r))
    assert again == review
    assert reports[-1] == (len(review.turns),) * 2
    game.save(tmp_path / "game.json")
    quick = ttr.review(game, 0, **QUICKLY)
    assert ttr.review(tmp_path / "game.json", 0, **QUICKLY) == quick
    assert ttr.review(game, 0, **QUICKLY, seed=1) != quick


def test_neither_secrets_nor_hindsight_change_a_turn(game, review):
    turn = review.turns[2]
    other = after(game, turn.step).redeal(1, seed=3)
    assert other.view(0) != after(game, turn.step).view(0)
    other.step(turn.actions[0])
    turns = ttr.review(finished(other), 1, deals=2).turns
    assert turns[:2] == review.turns[:2]
    assert turns[2].win_chance == turn.win_chance


def test_lost_tickets_and_setbacks_are_printed_and_plotted():
    game = ttr.simulate(NEW_YORK, ["random", "planner"], 1).replay(0)
    review = ttr.review(game, 0, names=["Me", "Ann"], **QUICKLY)
    text, svg = " ".join(str(review).split()), review.plot().svg
    assert review.lost_tickets and review.setbacks and ": Ann claimed" in text
    assert all(lost._move in text and str(lost.ticket) in text for lost in review.lost_tickets)
    assert svg.count('class="lost"') == len({lost.step for lost in review.lost_tickets})
    assert svg.count('class="setback"') == len(review.setbacks)
    assert review.to_dict()["lost_tickets"][0]["cause"] == review.lost_tickets[0].cause


def last_turn(usa, move):
    """Six yellow cards win the game, if they are played."""
    seen = {"players": 2, "turns_left": 1, "cards": {"yellow": 6}, "tickets": []}
    game = ttr.Game.from_observation(usa, seen | {"ticket_counts": [0, 0]})
    game.step(move)
    return ttr.review(finished(game), 0, deals=4)


def test_a_blunder_is_found_and_the_best_move_is_left_alone(usa):
    blunder = last_turn(usa, "draw tickets")
    (turn,) = blunder.turns
    assert turn.better.description.startswith("claim") and turn.better.gain.low > 0.5
    assert (turn.turn, turn.better.step, len(turn.actions)) == (1, 0, 2)
    assert 0 < turn.win_chance.value < 0.1
    assert "* Better move: claim" in str(blunder) and "Turn 1 cost the most" in str(blunder)
    assert "gain is a separate estimate" in " ".join(str(blunder).split())
    assert turn.better.reason.startswith("It scores") and "last turn" in turn.better.reason
    assert turn.better.to_dict()["played_reason"] and "As played:" in str(blunder)
    assert blunder.columns()["gain"] == [turn.better.gain.value]
    assert blunder.plot().svg.count('class="better"') == 2  # With the legend's.

    best = last_turn(usa, turn.better.name)
    assert (best.turns[0].better, best.turns[0].win_chance.value) == (None, 1)
    assert "No move that was tried was clearly better" in str(best)


def test_a_move_that_only_seems_better_is_not_reported(game, review, monkeypatch):
    position = after(game, review.turns[1].step)
    row = position.view().face_up
    played, twin = next((a, b) for a, b in combinations(range(5), 2) if row[a] == row[b])
    monkeypatch.setattr(_Judge, "_rival", lambda *_: twin)
    for seed in range(5):
        judge = _Judge(("planner", "hoarder"), np.uint64(seed), 2)
        assert judge._better(_Decision(0, position, position.view(), played), NEVER_HALT) is None


def test_the_plot_has_a_point_for_each_turn_and_names_stay_text(game, review, tmp_path):
    root = ET.fromstring(review.plot()._repr_svg_())
    heights = [float(point.get("cy")) for point in root.iter(f"{SVG}circle")]
    expected = [320 * (1 - turn.win_chance.value) for turn in review.turns]
    assert heights == pytest.approx(expected, abs=0.06)

    record = game.to_dict() | {"board": NEW_YORK.replace(name="<b>&").to_dict()}
    plot = ttr.review(record, 0, **QUICKLY).plot()
    plot.save(tmp_path / "plot.svg")
    assert "<b>&" in ET.parse(tmp_path / "plot.svg").find(f"{SVG}title").text
    with pytest.raises(ttr.FastTTRError, match=r"\.svg or \.png"):
        plot.save(tmp_path / "plot.dot")


@pytest.mark.parametrize(
    "bad",
    [
        *({"game": 3}, {"game": {}}, {"game": ttr.Game(NEW_YORK, 2)}, {"seat": 2}, {"deals": 0}),
        *({"seed": -1}, {"styles": []}, {"threads": 0}, {"progress": 1}),
    ],
)
def test_bad_arguments(game, bad):
    with pytest.raises(ttr.FastTTRError, match=next(iter(bad))):
        ttr.review(**{"game": game, "seat": 0} | bad)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.usefixtures("review")
def test_ctrl_c_stops_a_review(game):
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        ttr.review(game, 0, deals=100_000)
    assert time.monotonic() - began < 5


@pytest.fixture
def run(game, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    game.save("record.json")
    played = game.to_dict() | {"play": {"format": 1, "seat": 1, "bots": ["planner"]}}
    (tmp_path / "played.json").write_text(json.dumps(played))

    def call(line, status=0):
        assert main(line.split()) == status
        return "".join(capsys.readouterr())

    return call


def test_the_command(run, game, tmp_path):
    flags = "--deals 1 --styles planner"
    expected = ttr.review(game, 1, **QUICKLY)
    named = ttr.review(game, 1, **QUICKLY, names=["planner", "You"])
    assert json.loads(run(f"review played.json {flags} --json")) == named.to_dict()
    assert run(f"review record.json --seat 1 {flags} --picture a.svg") == f"{expected}\n"
    assert (tmp_path / "a.svg").read_text("utf-8") == expected.plot().svg


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("record.json", "record.json: say whose turns to review, with --seat 0 to 1"),
        ("record.json --seat 2", "seat must be"),
        ("missing.json", "cannot read missing.json"),
        ("played.json --picture a.dot", ".svg or .png"),
        ("played.json --styles greedy", "unknown style 'greedy'"),
    ],
)
def test_the_command_refuses_in_one_line(run, line, cause):
    (said,) = run(f"review {line}", 2).splitlines()
    assert cause in said


@pytest.mark.slow
def test_play_ends_by_offering_the_review(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    text = run("play --resume played.json --styles planner")
    assert "fastttr review played.json" in text and "Win chance" not in text
    monkeypatch.setattr("fastttr._cli.shell.is_interactive", lambda: True)
    monkeypatch.setattr("fastttr._cli.shell._prepare_input", lambda _: None)
    text = run("play --resume played.json --styles planner")
    assert "Review your turns now?" in text and "Seat 1 " in text and "uncalibrated" in text


def test_play_numbers_turns_as_the_review_does(game, review, tmp_path, monkeypatch, capsys):
    turn, file = review.turns[3], tmp_path / "half.json"
    seating = {"format": 1, "seat": 1, "bots": ["planner"]}
    file.write_text(json.dumps(after(game, turn.step).to_dict() | {"play": seating}))
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert main(["play", "--resume", str(file)]) == 0
    assert f"Turn {turn.turn}." in capsys.readouterr().out
