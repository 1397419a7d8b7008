"""`fastttr simulate`."""

import csv
import io
import json
import re
import shlex
import sys

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._map_rules.passengers import PASSENGER_COLORS

OWN_BOTS = """
import fastttr as ttr
print("loading")

def plain(board, view, memory, stream):
    return ttr.jit.random_action(board, view, stream)

def broken(board, view, memory, stream):
    if view.table.turn > 4:
        raise ValueError("two\\nlines")
    return plain(board, view, memory, stream)

class Thinker:
    def choose(self, *given):
        return plain(*given)

formula = ttr.Bot(plain, '=1+1,"[red]"')
number = 3
"""


@pytest.fixture
def simulate(capsys, tmp_path, monkeypatch):
    """Run the command in a folder that holds bots, and return its output and its errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setenv("FASTTTR_DATA_DIR", str(tmp_path))
    for name in ("own_bots.py", "random.py"):
        (tmp_path / name).write_text(OWN_BOTS)
    (tmp_path / "exits.py").write_text("raise SystemExit(0)")

    def call(line, status=0):
        returned = main(["simulate", *shlex.split(line)])
        out, err = capsys.readouterr()
        assert returned == status, err
        return out, [line for line in err.split("\n") if line and "compiling" not in line]

    yield call
    sys.modules.pop("own_bots", None)


def test_the_bare_command(simulate, usa):
    out, errors = simulate("")
    assert out.startswith(f"{ttr.simulate(usa, ['greedy'] * 2)}\nPlayed in ")
    assert errors == []


def test_the_summary_as_json(simulate, europe):
    printed = json.loads(simulate("--bots random --players 4 europe --games 9 --seed 3 --json")[0])
    assert printed.pop("seconds") > 0
    assert printed == ttr.simulate(europe, ["random"] * 4, 9, 3).summary().to_dict()


@pytest.mark.parametrize("games", [1, 1025])
def test_every_game_is_listed(simulate, usa, tmp_path, games):
    result = ttr.simulate(usa, ["greedy", "random"], games)
    line = f"--bots greedy,random --games {games}"
    text = simulate(f"{line} --format csv")[0]
    columns = {name: cells for name, *cells in zip(*csv.reader(io.StringIO(text)), strict=True)}
    assert columns == {name: list(map(str, cells)) for name, cells in result.columns().items()}
    listed = json.loads(simulate(f"{line} --format json")[0])
    assert [game.pop("game") for game in listed["games"]] == list(range(games))
    for name in listed["games"][0]:
        assert [game[name] for game in listed["games"]] == getattr(result, name).tolist()
    for name in ("games.csv", "games.json"):
        assert str(result) in simulate(f"{line} --output {name}")[0]
    assert (tmp_path / "games.csv").read_text() == text
    assert json.loads((tmp_path / "games.json").read_text())["summary"] == listed["summary"]


@pytest.mark.parametrize("source", ["own_bots", "own_bots.py", "random.py"])
def test_own_bots_and_their_names(simulate, usa, source):
    out, errors = simulate(f"--bots {source}:formula,{source}:plain --games 1 --format csv")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [row["bot"] for row in rows] == ['\'=1+1,"[red]"', "plain"]
    scores = ttr.simulate(usa, ["random"] * 2, 1).scores[0].tolist()
    assert [int(row["score"]) for row in rows] == scores
    assert set(errors) == {"loading"}


def test_a_class_is_a_bot(simulate, usa):
    printed = json.loads(simulate("--bots own_bots.py:Thinker --games 1 --format json")[0])
    assert printed["games"][0]["scores"] == ttr.simulate(usa, ["random"] * 2, 1).scores[0].tolist()


def test_weights_come_from_a_file(simulate, usa, tmp_path):
    eager = ttr.load_bot("planner").with_weights(more_threshold=-50, name="planner@eager")
    eager.save_weights("eager.json")
    out = simulate("--bots planner@eager.json,search:1 --games 2")[0]
    assert out.startswith(str(ttr.simulate(usa, [eager, "search:1"], 2)))
    [error] = simulate("--bots expert@eager.json", status=2)[1]
    assert "eager.json: this is not a file of the expert's weights" in error
    [error] = simulate("--bots planner@eager.json --output eager.json", status=2)[1]
    assert "this command reads it" in error


def test_games_start_from_a_saved_one(simulate, europe):
    game = ttr.simulate(europe, ["greedy"] * 3, 1).replay(0, turn=9)
    game.save("game.json")
    for flags, start in (("", game), ("europe --seat 2", game.view(2))):
        out = simulate(f"{flags} --start game.json --games 5")[0]
        assert out.startswith(str(ttr.simulate(europe, ["greedy"] * 3, 5, start=start)))
    for flags, words in [
        ("usa", "has another board"),
        ("--bots greedy,greedy", "needs 3 bots"),
        ("--seat 3", "seat must be"),
        ("--output game.json", "this command reads it"),
    ]:
        [error] = simulate(f"{flags} --start game.json", status=2)[1]
        assert words in error


def test_narration(simulate, europe):
    game = ttr.simulate(europe, ["greedy", "random"], 18, seed=4).replay(17)
    out = simulate("europe --bots greedy,random --seed 4 --narrate 17")[0]
    told = [line for line in out.splitlines() if line.startswith(("Deal", "Turn"))]
    assert len(told) == len(game.history)
    first = ttr.Game(europe, 2, game.seed).describe(game.history[0])
    assert first.replace("Seat 0", "Deal greedy") in " ".join(out.split())
    assert told[-1].startswith(f"Turn {(game.turn + 1) // 2} ")
    assert re.search(rf"greedy +{game.scores()[0]} ", out) and "random failed" in out
    assert "Game 2000000000 " in simulate("--narrate 2000000000")[0]


def test_narration_calls_no_ticket_cut_off_that_a_station_saves(simulate):
    outs = [simulate(f"europe --bots greedy,random,random --narrate {game}")[0] for game in (0, 1)]
    assert "Only by a station for" in "".join(outs)


def test_narration_tells_how_every_tunnel_ends(simulate):
    steps = simulate("europe --bots random --narrate 0")[0].split("\nTurn")
    lines = [" ".join(step.split()) for step in steps]
    tries = [i for i, line in enumerate(lines) if " tries for " in line]
    free = [i for i, line in enumerate(lines) if "claimed at no extra cost." in line]
    dear = [i - 1 for i, line in enumerate(lines) if "which turned up" in line]
    assert free
    assert dear
    assert sorted(free + dear) == tries


def test_narration_tells_the_opening_mix_and_every_passenger(simulate):
    game = ttr.simulate(ttr.load_board("germany"), ["random", "random"], 1).replay(0)
    out = " ".join(simulate("germany --bots random --narrate 0")[0].split())
    assert "Deal random 1 draws 1 short and 3 long" in out
    assert "With no choice" in out
    told = [out.count(f"a {color} passenger") for color in PASSENGER_COLORS]
    assert told == game.passengers.sum(axis=0).tolist()


def test_a_terminal_gets_a_progress_bar_that_is_then_erased(simulate, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    out, [drawn] = simulate("--games 50")
    _, first, *_, blank, end = drawn.split("\r")
    assert "1 of 50 games" in first
    assert (blank.strip(), end) == ("", "")
    assert "\r" not in out


def test_a_faulty_bot_leaves_a_record_and_spoils_no_file(simulate, tmp_path):
    (tmp_path / "games.csv").write_text("earlier")
    out, (_, error) = simulate("--bots greedy,own_bots:broken --output games.csv", status=2)
    assert "in game 0, the bot 'broken' in seat 1 raised ValueError: two" in error
    game = ttr.Game.load(error.partition(" saved in ")[2])
    assert (game.turn, game.current_player) == (5, 1)
    assert (out, (tmp_path / "games.csv").read_text()) == ("", "earlier")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--bots gredy", "unknown bot 'gredy'"),
        ("--bots greedy,", "--bots takes names"),
        ("--bots own_bots.py", "FILE.py:FUNCTION"),
        ("--bots own_bots:missing", "no attribute 'missing'"),
        ("--bots own_bots:number", "a bot is a name"),
        ("--bots absent.py:bot", "No such file"),
        ("--bots absent:bot", "No module named"),
        ("--bots exits.py:bot", "SystemExit"),
        ("--players 6", "2 to 5 players, not 6"),
        ("--bots greedy,random --players 3", "--players is 3"),
        ("--bots search:0", "rollouts must be"),
        ("--bots greedy@w.json", "has no weights"),
        ("--seat 0", "add --start"),
        ("--games 0", "--games"),
        ("--narrate 0 --format csv", "--narrate cannot"),
        ("--json --format csv", "add --output"),
        ("--games 1000000000 --output absent/games.csv", "cannot write"),
        ("--games 1000000000 --output .", "is a folder"),
    ],
)
def test_refusals(simulate, line, words):
    out, errors = simulate(line, status=2)
    [error] = [error for error in errors if error != "loading"]
    assert words in error
    assert out == ""


def test_games_start_from_the_save_of_advise(usa, tmp_path, capsys):
    advisor, path = ttr.Advisor(usa, 3), str(tmp_path / "table.json")
    advisor.hold("Denver", "El Paso")
    advisor.save(path)
    assert main(["simulate", "--start", path, "--games", "4", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["seats"]) == 3
    assert main(["simulate", "--start", path, "--seat", "1"]) == 2
    assert "only what seat 0 knows" in capsys.readouterr().err
