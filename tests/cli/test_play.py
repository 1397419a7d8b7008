"""`fastttr play`, and games told move by move."""

import io
import json
import random
import re
import sys

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._cli.narration import story
from fastttr._cli.play import PlayShell
from tests.helpers import ROOT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FASTTTR_DATA_DIR", str(tmp_path))
    return tmp_path


@pytest.fixture
def play(capsys, monkeypatch):
    def call(arguments, *lines, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["play", *arguments.split()]) == status
        return "".join(capsys.readouterr())

    return call


def typed(game, action):
    """What a person would type for an action, going by its description."""
    words, legal = game.describe(action), game.legal_actions()
    if game.phase in ("opening", "tickets"):
        return " ".join(str(int(place) + 1) for place in game.action_name(action).split()[1:])
    if game.phase not in ("turn", "second card"):
        return str(legal.index(action) + 1)
    if found := re.search(r"face-up (\w+)|from the (deck)", words):
        return f"take {found[1] or found[2]}"
    if found := re.search(r"station at (.*) with (.*)\.", words):
        return f"station {found[1]} pay {found[2]}"
    if found := re.search(r"(?:claims|tries for) (.*) \(\d+ (\w+).*\) with (.*)\.", words):
        # Twins that differ only in their mountains would make it ask.
        twins = {route for route in game.board.routes if str(route).startswith(f"{found[1]} (")}
        is_clear = len({route.color for route in twins}) == len(twins)
        return f"claim {found[1]} {found[2]} pay {found[3]}" if is_clear else None
    return "draw" if "ticket" in words else "pass" if "passes" in words else None


def possessions(game, seat):
    view = game.view(seat)
    return view.cards, view.tickets, view.trains[seat], view.route_points[seat]


@pytest.mark.slow
@pytest.mark.parametrize("name", ttr.list_boards())
def test_a_whole_game_does_what_is_typed_and_keeps_the_bots_secrets(name, monkeypatch, capsys):
    games, rng, run = [], random.Random(1), PlayShell.run

    def lines():
        (game,) = games
        while True:
            actions = game.legal_actions()
            action = next(a for a in rng.sample(actions, len(actions)) if typed(game, a))
            expected = game.copy()
            expected.step(action)
            yield typed(game, action)
            assert possessions(game, 1) == possessions(expected, 1)

    keyboard = lines()
    monkeypatch.setattr(
        PlayShell, "run", lambda it, words: (games.append(it._game), run(it, words))
    )
    monkeypatch.setattr("fastttr._cli.saving.Autosave.save_changes", lambda _: None)
    monkeypatch.setattr("builtins.input", lambda _: next(keyboard))
    assert main(["play", name, "--bots", "greedy", "--order", "2", "--seed", "3"]) == 0
    text, (game,) = capsys.readouterr().out, games
    during, after = text.split("The game is over")
    assert game.is_over and "greedy failed" not in during and "You failed" in after
    assert not re.search(r"Sorry|[Ss]eat \d|greedy draws a card from the deck:", text)
    seen = set(re.findall(r"^\d\. (.*?) \(", during, re.MULTILINE))
    for ticket in game.view(0).tickets:
        assert str(ticket) not in during or str(ticket).split(" (")[0] in seen
    assert [line for line in text.splitlines() if len(line) > 80 and " pay " not in line] == []


@pytest.mark.slow
def test_a_resumed_game_goes_on_as_it_would_have(play):
    lines = ["best", *["take 2 deck"] * 14]
    play("usa --players 3 --seed 5 --save whole", *lines)
    play("usa --players 3 --seed 5 --save halves", *lines[:8], "take deck")
    assert "Take a second card" in play("--resume halves", "take deck", *lines[9:])
    whole, halves = ttr.Game.load("whole"), ttr.Game.load("halves")
    assert (whole.history, whole.turn) == (halves.history, 14 * 3)


def test_an_unsaved_game_is_kept(play, folder):
    text = play("--seed 1", "1 2", "take deck")
    (spare,) = folder.glob("games/*")
    assert str(spare) in text and ttr.Game.load(spare).phase == "second card"


def test_mistakes_are_explained_and_play_nothing(play):
    mistakes = {
        "take deck": "choose from the numbered list first",
        "1": "1 more must be kept",
        "1 9": "from 1 to 4",
        "1 2": "You keep",
        "keep 1": "no draw is open",
        "take yellow": "no yellow card is face up",
        "take 3 red": "name one or two",
        "take mauve": "is no card",
        "claim par rom": "no route between Paris and Roma",
        "claim sto pet": "you cannot pay for",
        "claim par die pay red": "takes pink cards",
        "station wien pay 2 red": "takes 1 card",
        "pass": "nothing else to do",
        "draw 3": "takes nothing after it",
        "s": "could be station or status",
        "undo": "is no command",
    }
    answers = play("europe --bots greedy,planner --seed 1 --save game", *mistakes).split("\n> ")
    for answer, words in zip(answers[1:], mistakes.values(), strict=False):
        assert words in " ".join(answer.split())
    assert len(answers) == len(mistakes) + 2 and len(ttr.Game.load("game").history) == 3


def test_a_set_of_any_cards_pays_in_one_line(play, folder):
    rules = ttr.Rules(starting_cards=40, first_tickets=0, first_keep=0)
    routes = [{"city_a": "Ayr", "city_b": "Bath", "length": 12, "color": "red", "any_cards": 2}]
    ttr.save_board(ttr.Board(routes, rules=rules.replace(route_points={12: 9})), "board")
    text = play("board --bots random --seed 1 --save game", "claim a b", "1")
    game = ttr.Game.load("game")
    assert "pick one by one" in text and "Sorry" not in text
    assert (game.owners[0], game.view(0).trains[0]) == (0, 45 - 12)


def test_a_file_never_runs_the_code_that_it_names(play, folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    (folder / "failing_bot.py").write_text("def bot(*_):\n    raise KeyError('no')")
    text = play("--bots failing_bot.py:bot --save game", "1 2", status=2)
    assert "the bot 'bot' raised KeyError" in text
    assert "give --bots" in play("--resume game", status=2)
    assert "greedy keeps" in play("--resume game --bots greedy")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--players 6", "2 to 5 players"),
        ("--bots greedy,random --players 2", "names 2 opponents"),
        ("--order 3", "only 2 play"),
        ("--save game", "already exists"),
        ("--resume game --seed 1", "its own players"),
        ("--resume game --narrate", "finish the game first"),
        ("europe --resume game", "another board"),
        ("--resume advice", "not a game that 'fastttr play' saved"),
        ("--resume newer", "a newer fastttr"),
    ],
)
def test_refusals_leave_the_files_alone(play, folder, usa, line, message):
    play("--save game")
    ttr.Advisor(usa).save("advice")
    before = (folder / "game").read_text()
    (folder / "newer").write_text(json.dumps(json.loads(before) | {"play": {"format": 2}}))
    (only,) = play(line, status=2).splitlines()
    assert message in only and (folder / "game").read_text() == before


@pytest.mark.slow
@pytest.mark.parametrize("name", ttr.list_boards())
def test_a_story_shows_hands_aims_and_failed_tickets(name):
    board = ttr.load_board(name)
    game = ttr.simulate(board, ["greedy", "random"], 1).replay(0)
    lines = "\n".join(story(game, ["Ann", "Bob"])).splitlines()
    assert max(map(len, lines)) <= 80
    text = " ".join(" ".join(lines).split()).replace("– ", "–")
    for card, count in ttr.Game(board, 2, game.seed).view(0).cards.items():
        assert f"{count} {card}" in lines[0]
    assert f"Aim Ann: {game.view(0).tickets[0]}" in text
    assert "Done for Ann" in text and not re.search(r"[Ss]eat \d", text)
    for item in game.standings().scores[1].tickets:
        assert item.completed or str(item.ticket) in text.split("Bob failed")[1]


def test_a_finished_game_can_be_narrated(play, folder, usa):
    game = ttr.simulate(usa, ["greedy", "random"], 1).replay(0)
    seating = {"format": 1, "seat": 0, "bots": ["random"]}
    (folder / "game").write_text(json.dumps(game.to_dict() | {"play": seating}))
    text = play("--resume game --narrate")
    assert "Hand      random: " in text and "You win." in text


def test_a_save_that_names_planner_search_goes_on_against_the_search(play, folder):
    stored = (ROOT / "tests" / "data" / "stored" / "play.json").read_text("utf-8")
    (folder / "game.json").write_text(stored, "utf-8")
    assert "search:1" in play("--resume game.json", "take deck deck")
    before, after = json.loads(stored), json.loads((folder / "game.json").read_text("utf-8"))
    assert (before["play"]["bots"], after["play"]["bots"]) == (["planner-search:1"], ["search:1"])
    assert after["actions"][: len(before["actions"])] == before["actions"]
